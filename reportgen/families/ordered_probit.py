"""Ranked categories, as stretches of a normal variable between cutpoints."""

from dataclasses import replace
from functools import partial

from reportgen.families import ordered_logit, probit

MEANING = replace(
    probit.MEANING,
    kind="ordered",
    method="family.ordered_probit",
    estimator="estimator.ordered_probit",
    subject="subject.at_least",
    event="odds.higher",
    index="index.ordered_probit",
    baseline="model.less_cutpoint",
    explanation="model.ordered",
)
FAMILY = replace(ordered_logit.FAMILY, read=partial(ordered_logit.read, MEANING), statsmodels=("OrderedModel norm",))
