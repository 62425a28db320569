"""Two-stage least squares, with its first stages and overidentification test."""

from dataclasses import replace

import numpy as np

from reportgen.design.columns import Array
from reportgen.errors import InputError, listing
from reportgen.models.estimate import JointTest, chi_squared_test
from reportgen.models.factor import REDUNDANT, ROUNDING, factor, independent, prepared, triangle
from reportgen.models.fit import FirstStage, Fit
from reportgen.models.linear import linear_fit
from reportgen.models.problem import Problem
from reportgen.models.sandwich import sandwich, score_covariance
from reportgen.models.scores import Scores


def fit_two_stage(problem: Problem) -> Fit:
    assert problem.instruments
    matrix, response, spreads = prepared(problem)
    aliased = factor(problem, matrix, response, spreads).aliased
    endogenous = [column for column in problem.endogenous if not aliased[column]]
    exogenous = [column for column in np.flatnonzero(~aliased) if column not in endogenous]
    labels = problem.instruments.column_names[1:]  # after the intercept, which is there for the coding of categories
    term_names = [problem.design.column_names[column] for column in endogenous]
    if len(labels) < len(endogenous):
        raise InputError(
            f"{len(endogenous)} terms are endogenous ({listing(term_names)}) and there are only {len(labels)} "
            "instruments. Add one for each square or interaction, such as I(z^2) or z:x."
        )
    excluded, _, excluded_spreads = prepared(replace(problem, design=problem.instruments))
    instruments = np.column_stack([matrix[:, exogenous], excluded[:, 1:]])
    upper = triangle(instruments, response)
    floors = ROUNDING * np.linalg.norm(upper[:, :-1], axis=0)
    floors[len(exogenous) :] = REDUNDANT * (
        excluded[:, 1:].std(axis=0) * np.sqrt(problem.rows) if excluded_spreads is None else excluded_spreads[1:]
    )
    kept, reduced = independent(upper, floors)
    if idle := [label for index, label in enumerate(labels, len(exogenous)) if index not in kept]:
        raise InputError(
            f"the instrument {listing(idle)} adds nothing to the other predictors, instruments and fixed effects. "
            "An instrument must be left out of the formula and vary on its own."
        )
    if problem.rows - problem.absorbed_parameters <= len(kept):
        raise InputError(f"{problem.rows:,} rows are too few for {len(labels)} instruments. Use fewer.")
    back = np.linalg.inv(reduced[:-1, :-1])
    basis = instruments @ back
    predicted = matrix.copy(order="F")
    predicted[:, endogenous] = basis @ (basis.T @ matrix[:, endogenous])
    fit = linear_fit(problem, factor(problem, predicted, response, spreads), matrix, response, regressors=predicted)
    stages = [
        _first_stage(problem, name, matrix[:, column], basis, back[len(exogenous) :], labels)
        for name, column in zip(term_names, endogenous, strict=True)
    ]
    return replace(fit, first_stages=tuple(stages), overidentification=_overidentification(problem, fit, basis))


def _first_stage(
    problem: Problem, term: str, values: Array, basis: Array, back: Array, labels: list[str]
) -> FirstStage:
    coordinates, root_weights = basis.T @ values, None if problem.weights is None else np.sqrt(problem.weights)
    covariance = sandwich(problem, problem.se, Scores(basis, back, values - basis @ coordinates, root_weights))
    beta, each = back @ coordinates, np.eye(len(back))
    estimates = [covariance.estimate(unit, float(unit @ beta)) for unit in each]
    return FirstStage(term, tuple(zip(labels, estimates, strict=True)), covariance.test(each, beta))


def _overidentification(problem: Problem, fit: Fit, basis: Array) -> JointTest | None:
    """Sargan's test, or under robust errors the score test that equals Hansen's J."""
    assert fit.scores
    used, residual = fit.scores.basis, fit.scores.residual
    if not (spare := basis.shape[1] - used.shape[1]):
        return None
    unused = basis @ np.linalg.svd(basis.T @ used)[0][:, -spare:]
    moments = unused.T @ residual
    if problem.se.kind == "classical":
        covariance = np.eye(spare) * (residual @ residual) / (problem.rows - problem.absorbed_parameters)
    else:
        covariance = score_covariance(problem.design.sample, problem.se, unused, residual)[0]
    if np.linalg.eigvalsh(covariance)[0] <= 1e-12 * np.trace(covariance):
        return None
    return chi_squared_test(float(moments @ np.linalg.solve(covariance, moments)), spare)
