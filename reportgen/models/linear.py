"""Ordinary and weighted least squares, with or without fixed effects."""

import numpy as np

from reportgen.design.columns import Array
from reportgen.design.variables import standard_deviation
from reportgen.models.blocks import overwritten
from reportgen.models.factor import Factored, factor, prepared
from reportgen.models.fit import Fit
from reportgen.models.problem import Problem
from reportgen.models.sandwich import sandwich
from reportgen.models.scores import Scores


def fit_linear(problem: Problem) -> Fit:
    matrix, response, spreads = prepared(problem)
    factored = factor(problem, matrix, response, spreads)
    return linear_fit(problem, factored, matrix, response, regressors=matrix)


def linear_fit(problem: Problem, factored: Factored, matrix: Array, response: Array, regressors: Array) -> Fit:
    """`regressors` are the columns that were factored: the matrix itself, or its first-stage predictions.

    They are overwritten.
    """
    beta = factored.back @ factored.projection
    root_weights = None if problem.weights is None else np.sqrt(problem.weights)
    root, y = 1.0 if root_weights is None else root_weights, problem.outcome.values
    residual = (y - problem.given.eta) * root if problem.given else response - matrix @ beta
    basis = overwritten(regressors, factored.back)
    scores = Scores(basis, factored.back, residual, root_weights)
    df = problem.rows - basis.shape[1] - problem.absorbed_parameters
    covariance, statistics = sandwich(problem, problem.se, scores), _statistics(problem, scores, response, df)
    return Fit(
        beta,
        covariance,
        y - residual if root_weights is None else y - residual / root,
        factored.null,
        factored.aliased,
        df,
        statistics,
        scores,
        least_squares=True,
    )


def _statistics(problem: Problem, scores: Scores, response: Array, df: int) -> dict[str, float]:
    unexplained, y = scores.unexplained, problem.outcome.values - problem.offset
    statistics = {"sigma": float(np.sqrt(unexplained / df))}
    # R² compares a model with the mean, so it is left out where the model can't fit the mean, and under instruments.
    if (problem.absorb or problem.design.has_intercept or _spans_mean(scores)) and not problem.instruments:
        total = standard_deviation(y, problem.weights) ** 2 * (len(y) - 1)
        statistics["r_squared"] = max(1 - unexplained / total, 0.0)
        statistics["adjusted_r_squared"] = 1 - unexplained / total * (len(y) - 1) / df
        if problem.absorb and response.any():
            statistics["within_r_squared"] = 1 - unexplained / float(response @ response)
    return statistics


def _spans_mean(scores: Scores) -> bool:
    ones = np.ones(len(scores.basis)) if scores.root_weights is None else scores.root_weights
    return bool(np.isclose(np.sum((ones @ scores.basis) ** 2), ones @ ones, 1e-9))
