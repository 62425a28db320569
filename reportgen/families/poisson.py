"""A count, or any amount of zero or more, through the log of its mean."""

from dataclasses import replace

import numpy as np
from scipy import special

from reportgen.models.family import Family
from reportgen.models.fit import Fit
from reportgen.models.likelihood import Law, Likelihood, Point
from reportgen.models.links import LOG
from reportgen.models.outcome import LeftSide, Meaning, Outcome
from reportgen.models.problem import Problem
from reportgen.models.scales import PERCENT, UNITS, Sentences

LAW = Law(LOG, lambda mean: mean, lambda y, mean: special.xlogy(y, mean) - mean, (0, np.inf))
MEANING = Meaning(
    kind="count",
    link=LOG,
    scale=PERCENT,
    companions=(replace(UNITS, through=LOG, sentences=Sentences(aside=("", "ratio.rate"))),),
    reading=PERCENT,
    method="family.poisson",
    estimator="estimator.poisson",
    subject="subject.count",
    index="index.count",
    left_side="model.left_side.count",
)


def read(left: LeftSide) -> Outcome:
    values, fix = left.numbers(), f"A {left.family} model needs zero or more. Use ols."
    left.sample.refuse(values < 0, f"the outcome {left.name} is negative", fix)
    return Outcome(MEANING, values, left.node, left.node)


def maximum(likelihood: Likelihood) -> Point:
    return likelihood.maximum(LAW, np.log((likelihood.y + likelihood.y.mean()) / 2))


def fit(problem: Problem) -> Fit:
    likelihood, y = Likelihood(problem), problem.outcome.values
    fit = likelihood.fit(LAW, maximum(likelihood))
    statistics = {"dispersion": fit.dispersion}
    if problem.weights is None and not np.any(y % 1):
        statistics["log_likelihood"] = float(np.sum(y * fit.eta - np.exp(fit.eta) - special.gammaln(y + 1)))
    return replace(fit, statistics=statistics)


FAMILY = Family(
    read,
    fit,
    takes=("absorb", "exposure"),
    needs_robust=lambda outcome: True,
    needs_events=True,
    statsmodels=("Poisson", "GLM Poisson Log"),
)
