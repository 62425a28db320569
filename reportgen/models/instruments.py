"""Two-stage least squares, with its first stages and overidentification test."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from reportgen.design.columns import Array
from reportgen.errors import InputError, listing
from reportgen.models.anderson_rubin import anderson_rubin
from reportgen.models.covariance import Covariance
from reportgen.models.estimate import JointTest, chi_squared_test, f_test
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
    regress, own = partial(_regression, problem, basis, back[len(exogenous) :]), matrix[:, endogenous]
    stages = tuple(_stage(name, labels, *regress(column)) for name, column in zip(term_names, own.T, strict=True))
    fit = replace(
        fit,
        first_stages=stages,
        reduced_form=_stage("", labels, *regress(response)),
        overidentification=_overidentification(problem, fit, basis),
    )
    if len(endogenous) > 1:
        tests = _conditional_tests(regress, own, (basis.T @ own)[len(exogenous) :])
        return replace(fit, first_stages=tuple(replace(s, test=t) for s, t in zip(stages, tests, strict=True)))
    if not 0 < (usual := fit.coefficient(endogenous[0])).std_error < np.inf:
        return fit
    found = anderson_rubin(
        lambda a, b: regress(a * response + b * own[:, 0]), usual, fit.covariance.back[endogenous[0]]
    )
    return replace(fit, anderson_rubin=found)


def _regression(problem: Problem, basis: Array, back: Array, values: Array) -> tuple[Array, Covariance]:
    """Of one column on all the instruments: the coefficients of the excluded ones."""
    coordinates, root_weights = basis.T @ values, None if problem.weights is None else np.sqrt(problem.weights)
    scores = Scores(basis, back, values - basis @ coordinates, root_weights)
    return back @ coordinates, sandwich(problem, problem.se, scores)


def _stage(term: str, labels: list[str], beta: Array, covariance: Covariance) -> FirstStage:
    each = np.eye(len(beta))
    estimates = [covariance.estimate(unit, float(unit @ beta)) for unit in each]
    return FirstStage(term, tuple(zip(labels, estimates, strict=True)), covariance.test(each, beta))


def _conditional_tests(
    regress: Callable[[Array], tuple[Array, Covariance]], columns: Array, moved: Array
) -> Iterator[JointTest | None]:
    """Sanderson and Windmeijer's (2016): what the instruments move in each column beyond what they move in the rest."""
    instruments, count = moved.shape
    for column in range(count):
        others = np.arange(count) != column
        shares = np.linalg.lstsq(moved[:, others], moved[:, column], rcond=None)[0]
        beta, covariance = regress(columns[:, column] - columns[:, others] @ shares)
        test, df = covariance.test(np.eye(instruments), beta), instruments - count + 1
        yield test and f_test(test.statistic * instruments / df, df, test.df_denominator)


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
