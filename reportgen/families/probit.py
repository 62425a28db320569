"""The chance of an event, through the normal distribution. Its coefficients are no familiar ratio."""

from dataclasses import replace
from functools import partial

import numpy as np
from scipy import special

from reportgen.families import logit
from reportgen.models.links import Link
from reportgen.models.scales import INDEX, POINTS

PROBIT = Link(special.ndtr, lambda eta, mean: np.exp(-0.5 * eta * eta) / np.sqrt(2 * np.pi), special.ndtri)
MEANING = replace(
    logit.MEANING,
    link=PROBIT,
    scale=replace(POINTS, through=PROBIT),
    companions=(),
    reading=INDEX,
    method="family.probit",
    estimator="estimator.probit",
    index="index.probit",
    left_side="model.left_side.probit",
    ratio="",
)
FAMILY = replace(
    logit.FAMILY, read=partial(logit.read, MEANING), takes=("trials",), statsmodels=("Probit", "GLM Binomial Probit")
)
