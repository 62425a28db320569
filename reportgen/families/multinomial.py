"""Unranked categories, through the log odds of each against the first."""

from dataclasses import replace
from functools import partial
from itertools import combinations_with_replacement

import numpy as np
from scipy import special

from reportgen.design.columns import Array
from reportgen.design.levels import arranged
from reportgen.families import logit, ordered_logit
from reportgen.models.blocks import gram
from reportgen.models.family import Family
from reportgen.models.fit import Fit, View
from reportgen.models.links import LOGIT
from reportgen.models.newton import Basis, Solution
from reportgen.models.outcome import LeftSide, Outcome
from reportgen.models.problem import Problem

# A category's chance does not depend on the reference, and can move against its coefficient, so findings speak of it.
MEANING = replace(
    logit.MEANING,
    kind="nominal",
    companions=(),
    reading=ordered_logit.ODDS_RATIO,
    method="family.multinomial",
    estimator="estimator.multinomial",
    subject="subject.category",
    event="odds.versus",
    explanation="model.nominal",
)
EQUATION = replace(MEANING, subject="subject.versus")


def read(left: LeftSide) -> Outcome:
    column = arranged(left.name, left.many_levels(), left.spec)
    return Outcome(MEANING, 1.0 * (column.codes == 1), left.node, left.node, column)


def _chances(etas: Array) -> Array:
    """Of every category, from the log odds of all but the first."""
    return special.softmax(np.vstack([np.zeros(etas.shape[1]), etas]), axis=0)


def _one_category(code: int, etas: Array) -> tuple[Array, Array]:
    chances = _chances(etas)
    return chances[code], chances[code] * ((np.arange(1, len(chances)) == code)[:, None] - chances[1:])


def fit(problem: Problem) -> Fit:
    outcome, basis = problem.outcome, Basis(problem)
    assert outcome.levels
    x, w, y, count = basis.columns, basis.weights, outcome.levels.codes, len(outcome.levels.levels) - 1
    chosen = y == np.arange(1, count + 1)[:, None]

    def objective(parameters: Array) -> tuple[float, Array, Array]:
        chances = _chances(parameters.reshape(count, -1) @ x.T)
        p, information = chances[1:], np.zeros((count, x.shape[1], count, x.shape[1]))
        for j, k in combinations_with_replacement(range(count), 2):
            block = gram(x, np.sqrt(w * p[j] * (1 - p[j]))) if j == k else -gram(x, np.sqrt(w * p[j] * p[k]))
            information[j, :, k] = information[k, :, j] = block
        value = float(w @ np.log(chances[y, np.arange(len(y))]))
        return value, ((chosen - p) * w @ x).ravel(), information.reshape(len(parameters), -1)

    totals, maps = np.bincount(y, w), [np.kron(row, basis.back) for row in np.eye(count)]
    start = np.outer(np.log(totals[1:] / totals[0]), w @ x / len(y)).ravel()
    parameters, value, information = basis.maximum(objective, start, maps)
    etas = parameters.reshape(count, -1) @ x.T
    chances = _chances(etas)
    residuals = (chosen - chances[1:]) * w
    covariance, row_scores = basis.errors(
        maps, information, lambda: np.hstack([x * each[:, None] for each in residuals])
    )
    solution = Solution(basis, parameters, covariance)
    whole, views = replace(solution.fit(maps, etas[0]), peers=count), []
    for code in range(count + 1):
        own = replace(outcome, values=1.0 * (y == code), modelled=code)
        views.append(
            View("part", own, replace(whole, eta=LOGIT.index(chances[code]), response=partial(_one_category, code)))
        )
        if code:
            views.append(
                View("equation", replace(own, meaning=EQUATION), solution.fit([maps[code - 1]], etas[code - 1]))
            )
    root = np.sqrt(np.maximum(w * chances[1] * (1 - chances[1]), 1e-15))
    statistics = {"pseudo_r_squared": max(1 - value / float(totals @ np.log(totals / totals.sum())), 0.0)}
    return replace(
        views[1].fit,
        statistics=statistics | ({"log_likelihood": value} if problem.weights is None else {}),
        scores=basis.likelihood.scores(root, residuals[0] / root, 1.0),
        row_scores=row_scores,
        reported=slice(0),
        views=tuple(views),
    )


FAMILY = Family(read, fit, statsmodels=("MNLogit",))
