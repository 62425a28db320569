"""One sandwich for every family. statsmodels gives HC0 when a likelihood model asks for HC1 or HC3."""

import numpy as np

from reportgen.config.model import StandardErrors
from reportgen.design.columns import Array, Coded, categorical
from reportgen.design.sample import Sample, coded
from reportgen.errors import InputError
from reportgen.models.fit import Errors
from reportgen.models.problem import Problem


def leverage(basis: Array) -> Array:
    return np.einsum("ij,ij->i", basis, basis)


def sandwich(
    problem: Problem, se: StandardErrors, basis: Array, residual: Array, scaled: bool = True
) -> tuple[Array, float, Errors]:
    """A square root of the covariance in the basis's coordinates, the degrees of freedom for t, and a description."""
    rows, rank = basis.shape
    df = rows - rank - problem.absorbed_parameters
    if se.kind == "classical":
        return np.eye(rank) * (np.sqrt(residual @ residual / df) if scaled else 1), df, Errors("classical")
    if se.kind in ("HC2", "HC3"):
        residual = _leverage_adjusted(problem, basis, residual, df, power=0.5 if se.kind == "HC2" else 1)
    meat, errors = score_covariance(problem.design.sample, se, basis, residual)
    if errors.clusters:
        fewest = min(errors.clusters.values())
        clusters = coded(problem.design.sample.columns, se.cluster).values()
        nested = [column for column in problem.absorb.values() if any(_nested(column, by) for by in clusters)]
        free = df + sum(len(column.levels) - 1 for column in nested)
        return _root(meat * fewest / (fewest - 1) * (rows - 1) / free), fewest - 1, errors
    return _root(meat * (rows / df if errors.kind in ("HC1", "newey_west") else 1)), df, errors


def score_covariance(sample: Sample, se: StandardErrors, basis: Array, residual: Array) -> tuple[Array, Errors]:
    """The covariance of the summed scores, with no small-sample factor."""
    if se.cluster:
        return _clustered(coded(sample.columns, se.cluster), basis, residual)
    if se.newey_west:
        return _newey_west(sample, se.newey_west, se.lags, basis * residual[:, None])
    return gram(basis, residual), Errors(se.kind or "")


def gram(matrix: Array, root_weights: Array) -> Array:
    """X′WX, in blocks that stay in cache."""
    size = max(8192, 8 * matrix.shape[1])
    blocks = (
        matrix[start : start + size] * root_weights[start : start + size, None] for start in range(0, len(matrix), size)
    )
    return np.asarray(sum(block.T @ block for block in blocks))


def _root(meat: Array) -> Array:
    # Two-way clustering can give a negative variance in some direction, which is set to zero.
    sizes, directions = np.linalg.eigh(meat)
    return directions * np.sqrt(np.where(sizes > 1e-14 * sizes[-1], sizes, 0))


def _leverage_adjusted(problem: Problem, basis: Array, residual: Array, df: int, power: float) -> Array:
    if len(problem.absorb) > 1 or (problem.absorb and problem.family != "ols"):
        raise InputError("HC2 and HC3 need leverages, which these absorbed effects hide. Use HC1 or clusters.")
    free = 1 - leverage(basis)
    for column in problem.absorb.values():
        weights = np.ones(problem.rows) if problem.weights is None else problem.weights
        free -= weights / np.bincount(column.codes, weights)[column.codes]
    # A row that is fitted exactly says nothing about its own variance, so it takes the pooled one.
    return np.where(free > 1e-8, residual / np.maximum(free, 1e-8) ** power, np.sqrt(residual @ residual / df))


def _nested(inner: Coded, outer: Coded) -> bool:
    home = np.zeros(len(inner.levels), dtype=outer.codes.dtype)
    home[inner.codes] = outer.codes
    return bool(np.all(home[inner.codes] == outer.codes))


def _clustered(clusters: dict[str, Coded], basis: Array, residual: Array) -> tuple[Array, Errors]:
    def meat(codes: Array) -> Array:
        codes = codes.astype(np.intp)
        sums = np.column_stack([np.bincount(codes, column * residual) for column in basis.T])
        return sums.T @ sums

    for name, column in clusters.items():
        if len(column.levels) < 2:
            raise InputError(f"'{name}' has one value in the rows used, and clustering needs many. Use se: HC1.")
    total = np.asarray(sum(meat(column.codes) for column in clusters.values()))
    if len(clusters) == 2:
        first, second = clusters.values()
        total -= meat(categorical(first.codes.astype(np.int64) * len(second.levels) + second.codes).codes)
    return total, Errors("cluster", {name: len(column.levels) for name, column in clusters.items()})


def time_order(sample: Sample, name: str) -> Array | None:
    """Rows from first to last, or None where a time repeats."""
    times = sample.times(name)
    return np.argsort(times.codes) if len(times.levels) == len(sample) else None


def _newey_west(sample: Sample, time: str, lags: int | None, scores: Array) -> tuple[Array, Errors]:
    if (order := time_order(sample, time)) is None:
        raise InputError(
            f"Newey–West errors need one row for each time, and values of '{time}' repeat. "
            "For a panel use se: {cluster: UNIT}, or filter to one series."
        )
    lags = int(4 * (len(order) / 100) ** (2 / 9)) if lags is None else lags
    if lags >= len(order):
        raise InputError(f"{lags} lags are too many for {len(order):,} rows. Lower lags.")
    scores = scores[order]
    meat = scores.T @ scores
    for lag in range(1, lags + 1):
        lagged = scores[lag:].T @ scores[:-lag]
        meat += (1 - lag / (lags + 1)) * (lagged + lagged.T)
    return meat, Errors("newey_west", time=time, lags=lags)
