"""Least squares: of a number, its log, another transform of it, or two levels."""

from dataclasses import replace

import numpy as np

from reportgen.design.algebra import log_base
from reportgen.models.family import Family
from reportgen.models.fit import Fit
from reportgen.models.instruments import fit_two_stage
from reportgen.models.linear import fit_linear
from reportgen.models.links import IDENTITY
from reportgen.models.outcome import LeftSide, Meaning, Outcome
from reportgen.models.problem import Problem
from reportgen.models.scales import PERCENT, POINTS, UNITS
from reportgen.syntax.tree import Call, Constant, Name, Node, is_call, walk

LEVEL = Meaning(
    kind="level",
    link=IDENTITY,
    scale=UNITS,
    reading=UNITS,
    additive=True,
    method="family.ols",
    estimator="estimator.ols",
    subject="subject.level",
    agrees=True,
)
# There is no honest way back to the variable's own units.
TRANSFORMED = replace(
    LEVEL, kind="transformed", subject="subject.transformed", agrees=False, explanation="model.transformed"
)
LOGGED = replace(
    LEVEL,
    kind="log",
    subject="subject.log",
    index="index.log",
    explanation="model.logged",
    ratio="ratio_of.typical_values",
)
CHANCE = Meaning(
    kind="binary",
    link=IDENTITY,
    scale=POINTS,
    reading=POINTS,
    is_chance=True,
    method="family.linear_probability",
    estimator="estimator.linear_probability",
    subject="subject.event",
    left_side="model.left_side.identity",
)


def read(left: LeftSide) -> Outcome:
    if left.is_binary:
        return left.two_levels(CHANCE)
    node = left.node
    if (base := log_base(node)) and isinstance(node, Call) and not _is_shifted(node.args[0]):
        percent = replace(PERCENT, logs=float(np.log(base)))
        meaning = replace(LOGGED, scale=percent, reading=percent, log_unit=percent.logs)
        return Outcome(meaning, left.numbers(), node, node.args[0])
    return Outcome(LEVEL if isinstance(node, Name) else TRANSFORMED, left.numbers(), node, node)


def _is_shifted(node: Node) -> bool:
    """Whether a constant is added, as in log(1 + y), whose changes are not percentages of y."""
    return any(isinstance(arg, Constant) for part in walk(node) if is_call(part, "+", "-") for arg in part.args)


def fit(problem: Problem) -> Fit:
    if problem.random:
        from reportgen.models.mixed import fit_linear_mixed

        return fit_linear_mixed(problem)
    return fit_two_stage(problem) if problem.instruments else fit_linear(problem)


FAMILY = Family(
    read,
    fit,
    takes=("absorb", "instruments", "random"),
    needs_robust=lambda outcome: outcome.meaning.is_chance,
    statsmodels=("OLS", "WLS", "MixedLM", "GLM Gaussian Identity"),
)
