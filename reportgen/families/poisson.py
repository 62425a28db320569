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
from reportgen.models.scales import PERCENT, POINTS, UNITS, Scale, Sentences

LAW = Law(LOG, lambda mean: mean, lambda y, mean: special.xlogy(y, mean) - mean, (0, np.inf))
ABSOLUTE = Sentences(aside=("", "ratio.rate"))
MEANING = Meaning(
    kind="count",
    link=LOG,
    scale=replace(PERCENT, through=LOG, pooled=True),
    companions=(replace(UNITS, through=LOG, sentences=ABSOLUTE),),
    reading=PERCENT,
    method="family.poisson",
    estimator="estimator.poisson",
    subject="subject.count",
    index="index.count",
    left_side="model.left_side.count",
    ratio="ratio_of.rates",
)
RISK = Sentences(
    change=("risk.unclear", "risk.clear"),
    shift=("risk.shift", "risk.shift"),
    aside=("risk.aside", "risk.aside"),
    column="column.risk_ratio",
)
# Of two levels, with no exposure, the mean is a chance and its ratio a risk ratio.
CHANCE = replace(
    MEANING,
    companions=(
        Scale("risk_ratio", "ratio", LOG, pooled=True, sentences=RISK),
        replace(POINTS, through=LOG, sentences=ABSOLUTE),
    ),
    is_chance=True,
    subject="subject.event",
    left_side="model.left_side.chance",
    ratio="ratio_of.risks",
)


def read(left: LeftSide) -> Outcome:
    if not (left.has_offset or left.formula.random) and left.is_binary:
        return left.two_levels(CHANCE)
    return read_counts(left)


def read_counts(left: LeftSide) -> Outcome:
    values, fix = left.numbers(), f"A {left.family} model needs zero or more. Use ols."
    left.sample.refuse(values < 0, f"the outcome {left.name} is negative", fix)
    return Outcome(MEANING, values, left.node, left.node)


def maximum(likelihood: Likelihood) -> Point:
    return likelihood.maximum(LAW, np.log((likelihood.y + likelihood.y.mean()) / 2))


def fit(problem: Problem) -> Fit:
    y = problem.outcome.values
    if problem.random:
        from reportgen.models.mixed import fit_mixed

        problem.design.sample.refuse(
            y % 1 != 0, f"{problem.outcome.name} is not a whole number", "Model its log with ols."
        )
        fit = fit_mixed(problem, LAW, np.log((y + y.mean()) / 2), noise=lambda means: float(np.log1p(1 / means.mean())))
        return replace(fit, statistics={"dispersion": fit.dispersion})
    likelihood = Likelihood(problem)
    fit = likelihood.fit(LAW, maximum(likelihood))
    statistics = {"dispersion": fit.dispersion}
    if problem.weights is None and not np.any(y % 1):
        statistics["log_likelihood"] = float(np.sum(y * fit.eta - np.exp(fit.eta) - special.gammaln(y + 1)))
    return replace(fit, statistics=statistics)


FAMILY = Family(
    read,
    fit,
    takes=("absorb", "exposure", "random"),
    needs_robust=lambda outcome: True,
    needs_events=True,
    statsmodels=("Poisson", "GLM Poisson Log"),
)
