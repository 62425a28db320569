"""One sandwich over every family's scores. statsmodels gives HC0 when a likelihood model asks for HC1 or HC3."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from reportgen.config.model import StandardErrors
from reportgen.design import survey
from reportgen.design.columns import Array, Coded, categorical
from reportgen.design.periods import in_time
from reportgen.design.sample import Sample, coded
from reportgen.errors import InputError
from reportgen.models import fixed_effects
from reportgen.models.blocks import gram
from reportgen.models.clusters import FEW_CLUSTERS, has_leverage, rotated
from reportgen.models.covariance import Covariance, Errors
from reportgen.models.problem import Problem
from reportgen.models.scores import Scores


def sandwich(problem: Problem, se: StandardErrors, scores: Scores, normal: bool = False) -> Covariance:
    """`normal` asks for z in place of t, as a likelihood has."""
    rows, rank = scores.basis.shape
    df = rows - rank - problem.absorbed_parameters
    if problem.design.sample.survey:
        meat, errors = score_covariance(problem.design.sample, se, scores.basis, scores.residual)
        if (df := errors.design["clusters"] - errors.design["strata"]) < 1:
            raise InputError("these rows lie in one cluster of each stratum, which shows no variance. Use more rows.")
        return Covariance(scores.back @ _root(meat), df, errors, scores.back, problem.confidence)
    if se.cluster:
        covariance = _clustered(problem, se, scores, df)
    elif se.kind == "classical":
        spread = np.sqrt(scores.dispersion or scores.unexplained / df)
        covariance = Covariance(scores.back * spread, df, Errors("classical"), scores.back, problem.confidence)
    else:
        if se.kind in ("HC2", "HC3"):
            scores = _leverage_adjusted(problem, scores, df, power=0.5 if se.kind == "HC2" else 1)
        meat, errors = score_covariance(problem.design.sample, se, scores.basis, scores.residual)
        meat *= rows / df if errors.kind in ("HC1", "newey_west") else 1
        covariance = Covariance(scores.back @ _root(meat), df, errors, scores.back, problem.confidence)
    return replace(covariance, df=np.inf) if normal and not covariance.errors.corrected else covariance


def of_estimates(
    problem: Problem, information: Array, row_scores: Callable[[], Array], plain: bool = False
) -> tuple[Covariance, Scores | None]:
    """For a likelihood whose rows have no leverage to correct by. `plain` clusters take no small-sample factor."""
    se, back = problem.se, np.linalg.inv(np.linalg.cholesky(information)).T
    if se.kind in ("HC2", "HC3", "CR2"):
        raise InputError(
            f"{se.kind} corrects for leverage, which this kind of model lacks. Use HC1, or clusters with no kind."
        )
    if se.kind == "classical":
        return Covariance(back, np.inf, Errors("classical"), back, problem.confidence), None
    scores = Scores(row_scores() @ back, back, np.ones(problem.rows))
    if se.cluster and plain:
        meat, errors = score_covariance(problem.design.sample, se, scores.basis, scores.residual)
        covariance = Covariance(back @ _root(meat), np.inf, errors, back, problem.confidence)
    else:
        covariance = sandwich(problem, se.model_copy(update={"kind": "CR1"}) if se.cluster else se, scores, normal=True)
    fewest = min(covariance.errors.clusters.values(), default=np.inf)
    return replace(covariance, df=fewest - 1) if fewest < FEW_CLUSTERS and not se.kind else covariance, scores


def score_covariance(sample: Sample, se: StandardErrors, basis: Array, residual: Array) -> tuple[Array, Errors]:
    """The covariance of the summed scores, with no small-sample factor."""
    if sample.survey:
        design = dict(zip(("strata", "clusters"), survey.sizes(sample), strict=True))
        return survey.design_covariance(sample, basis, residual), Errors("survey", design=design)
    if se.newey_west:
        return _newey_west(sample, se.newey_west, se.lags, basis * residual[:, None])
    if not se.cluster:
        return gram(basis, residual), Errors(se.kind or "")
    groupings = coded(sample.columns, se.cluster)
    for name in (name for name, by in groupings.items() if len(by.levels) < 2):
        raise InputError(f"'{name}' has one value in the rows used, and clustering needs many. Use se: HC1.")
    meat = sum(_summed(by.codes, basis, residual) for by in groupings.values())
    errors = Errors("cluster", {name: len(by.levels) for name, by in groupings.items()})
    return meat - _counted_twice(list(groupings.values()), basis, residual), errors


def _root(meat: Array) -> Array:
    # Two-way clustering can give a negative variance in some direction, which is set to zero.
    sizes, directions = np.linalg.eigh(meat)
    return directions * np.sqrt(np.where(sizes > 1e-14 * sizes[-1], sizes, 0))


def _leverage_adjusted(problem: Problem, scores: Scores, df: int, power: float) -> Scores:
    if len(problem.absorb) > 1:
        raise InputError("HC2 and HC3 need leverages, which these absorbed effects hide. Use HC1 or clusters.")
    free = 1 - scores.leverage
    for column in problem.absorb.values():
        weights = np.ones(problem.rows) if scores.weights is None else scores.weights
        free -= weights / np.bincount(column.codes, weights)[column.codes]
    # A row that is fitted exactly says nothing about its own variance, so it takes the pooled one.
    adjusted = scores.residual / np.maximum(free, 1e-8) ** power
    return replace(scores, residual=np.where(free > 1e-8, adjusted, np.sqrt(scores.unexplained / df)))


def _clustered(problem: Problem, se: StandardErrors, scores: Scores, df: int) -> Covariance:
    meat, errors = score_covariance(problem.design.sample, se, scores.basis, scores.residual)
    groupings = list(coded(problem.design.sample.columns, se.cluster).values())
    fewest = min(errors.clusters.values())
    sampling = None if problem.outcome.trials else problem.weights
    examined = [by for by in groupings if se.kind == "CR2" or (se.kind is None and has_leverage(scores, by, sampling))]
    clusters = tuple(rotated(scores, by, problem.absorb, sampling) for by in examined)
    if se.kind == "CR2":
        meat = sum(each.meat for each in clusters) - _counted_twice(groupings, scores.basis, scores.residual)
    else:
        nested = [column.codes for column in problem.absorb.values() if any(map(column.lies_within, groupings))]
        free = df + max(fixed_effects.parameters(nested) - 1, 0)
        meat *= fewest / (fewest - 1) * (problem.rows - 1) / free
    errors = replace(errors, corrected=se.kind == "CR2")
    return Covariance(scores.back @ _root(meat), fewest - 1, errors, scores.back, problem.confidence, clusters)


def _summed(codes: Array, basis: Array, residual: Array) -> Array:
    codes = codes.astype(np.intp)
    sums = np.column_stack([np.bincount(codes, column * residual) for column in basis.T])
    return sums.T @ sums


def _counted_twice(groupings: list[Coded], basis: Array, residual: Array) -> Array:
    """Under two-way clusters, the part from rows that share both."""
    if len(groupings) == 1:
        return np.zeros(())
    first, second = groupings
    return _summed(categorical(first.codes.astype(np.int64) * len(second.levels) + second.codes).codes, basis, residual)


def _newey_west(sample: Sample, time: str, lags: int | None, scores: Array) -> tuple[Array, Errors]:
    if (series := in_time(sample, time)) is None:
        raise InputError(
            f"Newey–West errors need one row for each time, and values of '{time}' repeat. "
            "For a panel use se: {cluster: UNIT}, or filter to one series."
        )
    lags = int(4 * (len(sample) / 100) ** (2 / 9)) if lags is None else lags
    if lags >= len(sample):
        raise InputError(f"{lags} lags are too many for {len(sample):,} rows. Lower lags.")
    scores = scores[series.order]
    meat = scores.T @ scores
    for apart in range(1, len(sample) if lags else 0):
        weights = np.maximum(1 - (series.periods[apart:] - series.periods[:-apart]) / (lags + 1), 0)
        if not weights.any():
            break
        lagged = (scores[apart:] * weights[:, None]).T @ scores[:-apart]
        meat += lagged + lagged.T
    return meat, Errors("newey_west", time=time, lags=lags)
