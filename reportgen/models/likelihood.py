"""Likelihood models, by Newton's method on an orthonormal design."""

from collections.abc import Callable
from contextlib import suppress
from copy import copy
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from reportgen.design.columns import Array, thinned
from reportgen.design.terms import Term
from reportgen.errors import InputError, SeparationError, listing
from reportgen.models.blocks import blocks, gram, overwritten, part
from reportgen.models.factor import factor, prepared
from reportgen.models.fit import Fit
from reportgen.models.links import Link
from reportgen.models.problem import Problem
from reportgen.models.sandwich import sandwich
from reportgen.models.scores import Scores

MAX_ITERATIONS = 100
SAMPLE_ROWS = 25_000
TINY = 1e-15


@dataclass(frozen=True)
class Law:
    """How an outcome varies about its mean."""

    link: Link
    variance: Callable[[Array], Array]
    kernel: Callable[[Array, Array], Array]  # the part of each row's log likelihood that depends on its mean
    bounds: tuple[float, float]  # the values that an outcome can take and its mean can only approach
    dispersion: float | None = 1.0  # the factor on the variance, or None to estimate it
    # Observed over expected information. Where outliers put it far from 1, steps that ignore it go round in circles.
    curvature: Callable[[Array, Array], Array] | None = None


class Point(NamedTuple):
    gamma: Array  # the coefficients of the orthonormal columns
    eta: Array


class _Separation(Exception):
    """A direction that improves some rows and worsens none proves that the likelihood has no maximum."""

    def __init__(self, direction: Array, rows: Array) -> None:
        self.direction, self.rows = direction, rows


class Likelihood:
    def __init__(self, problem: Problem) -> None:
        self.problem, self.y = problem, problem.outcome.values
        self.weights: Array | float = 1.0 if problem.weights is None else problem.weights
        matrix, response, spreads = prepared(problem)
        self.factored = factor(problem, matrix, response, spreads)
        # Orthonormal columns keep the normal equations well conditioned, whatever the units.
        self.columns = overwritten(matrix, self.factored.back)
        if problem.weights is not None:
            self.columns /= np.sqrt(problem.weights)[:, None]

    def maximum(self, law: Law, eta: Array, is_near: bool = False) -> Point:
        """`eta` is where to start."""
        if self.problem.given:
            return Point(self.factored.projection, self.problem.given.eta)
        try:
            point = self._by_pattern(law, eta) or (None if is_near else self._from_sample(law, eta))
            point = point or self._climb(law, eta, self.columns)
        except _Separation as separation:
            terms, rows = self._culprits(law, eta, separation)
            culprits = listing([term.name for term in terms] or self.problem.absorb)
            cause = (
                f"separation: the estimates would be infinite, because {culprits} "
                f"{'together predict' if len(terms) > 1 else 'predicts'} {self.problem.outcome.name} exactly"
            )
            fix = "Merge or filter out the levels where the outcome never varies, drop the term, or use family: ols."
            message = self.problem.design.sample.refusal(rows, cause, fix)
            raise SeparationError(message, (name for term in terms for name in term.variables), rows.tolist()) from None
        if point is None:
            raise InputError(
                "the model did not converge, usually because some terms nearly separate the outcomes. "
                "Remove rare levels or high powers, or use family: ols."
            )
        return point

    def fit(self, law: Law, point: Point) -> Fit:
        problem, factored = self.problem, self.factored
        root, working = self.linearised(law, point.eta, observed=False)
        scores = self.scores(root, root * working, law.dispersion)
        covariance = sandwich(problem, problem.se, scores, normal=True)
        df = problem.rows - len(point.gamma) - problem.absorbed_parameters
        beta = factored.back @ point.gamma
        return Fit(beta, covariance, point.eta, factored.null, factored.aliased, df, {}, scores, law.variance)

    def scores(self, root: Array, residual: Array, dispersion: float | None) -> Scores:
        """Of the least-squares problem with these root weights."""
        columns = self.problem.within(self.columns, root**2)
        back = np.linalg.inv(np.linalg.cholesky(gram(columns, root))).T
        basis = (back.T @ columns.T).T
        basis *= root[:, None]
        return Scores(basis, self.factored.back @ back, residual, root, dispersion)

    def linearised(self, law: Law, eta: Array, observed: bool) -> tuple[Array, Array]:
        """The root weights and the residuals of the nearest least-squares problem."""
        root, working = np.empty(len(eta)), np.empty(len(eta))
        for rows in blocks(len(eta)):
            y, mean = self.y[rows], law.link.mean(eta[rows])
            derivative = np.maximum(law.link.derivative(eta[rows], mean), TINY)
            curvature = law.curvature(y, mean) if observed and law.curvature else 1.0
            weights = part(self.weights, rows) * curvature
            root[rows] = derivative * np.sqrt(weights / np.maximum(law.variance(mean), TINY))
            working[rows] = (y - mean) / derivative / curvature
        return root, working

    def mean_kernel(self, law: Law, eta: Array) -> float:
        """The log likelihood per row, less what does not depend on the means."""
        with np.errstate(all="ignore"):
            kernels = ((rows, law.kernel(self.y[rows], law.link.mean(eta[rows]))) for rows in blocks(len(eta)))
            return sum(float(np.sum(part(self.weights, rows) * kernel)) for rows, kernel in kernels) / len(eta)

    def _by_pattern(self, law: Law, eta: Array) -> Point | None:
        """The likelihood is linear in the outcome, so the patterns' totals have the same maximum as the rows."""
        if not (patterns := self.problem.patterns):
            return None
        pooled = copy(self)
        pooled.weights = patterns.sums(self.problem.weights)
        pooled.y, start = (patterns.sums(self.weights * each) / pooled.weights for each in (self.y, law.link.mean(eta)))
        with suppress(_Separation):  # whose message is about the rows
            point = pooled._climb(law, law.link.index(start), self.columns[patterns.examples])
            return point and Point(point.gamma, point.eta[patterns.of_rows])
        return None

    def _from_sample(self, law: Law, eta: Array) -> Point | None:
        """The same maximum in half the steps, since a fit to some of the rows is already near it."""
        problem = self.problem
        if problem.absorb or problem.rows < 8 * SAMPLE_ROWS:
            return None
        rows, few = thinned(problem.rows, SAMPLE_ROWS), copy(self)
        few.problem = replace(problem, offset=part(problem.offset, rows))
        few.y, few.weights = self.y[rows], part(self.weights, rows)
        with suppress(_Separation):  # which a sample may show where all the rows do not
            near = few._climb(law, eta[rows], self.columns[rows])
            return near and self._climb(law, problem.offset + self.columns @ near.gamma, self.columns, near.gamma)
        return None

    def _climb(self, law: Law, eta: Array, design: Array, start: Array | None = None) -> Point | None:
        """Without coefficients to `start` from, `eta` is only a guess, which the first step brings into the model."""
        problem, gamma = self.problem, np.zeros(design.shape[1]) if start is None else start
        for iteration in range(0 if start is None else 1, MAX_ITERATIONS):
            root, move = self.linearised(law, eta, observed=True)
            columns, left = design, eta - problem.offset
            left += move
            if problem.absorb:
                both = problem.within(np.column_stack([columns, left]), root**2)
                columns, left = both[:, :-1], both[:, -1]
            try:
                back = np.linalg.inv(np.linalg.cholesky(gram(columns, root))).T
            except np.linalg.LinAlgError:
                return None
            left -= columns @ gamma
            root *= root  # in place, as below, since each array is as long as the data
            root *= left
            shift = back @ (back.T @ (root @ columns))
            move -= left
            move += np.matmul(columns, shift, out=root)
            largest = _largest(move)
            if iteration and largest < 1e-8 * max(1.0, _largest(eta)):
                return Point(gamma + shift, eta + move)
            if iteration > 5:
                self._check_direction(law, shift, move)
                self._check_direction(law, gamma, eta - problem.offset)
            share = self._safe_share(law, eta, move) if iteration and largest > 1 else 1.0
            move *= share
            eta, gamma = np.add(eta, move, out=move), gamma + share * shift
        return None

    def _safe_share(self, law: Law, eta: Array, move: Array) -> float:
        """The largest share of a step that raises the likelihood."""
        floor = (now := self.mean_kernel(law, eta)) - 1e-9 * abs(now)
        shares = (0.5**halvings for halvings in range(20))
        return next((share for share in shares if self.mean_kernel(law, eta + share * move) >= floor), 0.5**20)

    def _check_direction(self, law: Law, direction: Array, move: Array) -> None:
        gain = np.where(self.y == law.bounds[0], -move, np.where(self.y == law.bounds[1], move, -np.abs(move)))
        if gain.max() > 1e-2 and gain.min() > -1e-6 * gain.max():
            raise _Separation(direction, gain > 1e-4 * gain.max())

    def _culprits(self, law: Law, start: Array, found: _Separation) -> tuple[list[Term], Array]:
        """A set of terms that separates the outcomes and has none to spare, and the rows that it fits exactly."""
        design = self.problem.design
        matrix = self.problem.within(design.matrix(), None)
        sizes = np.abs(self.factored.back @ found.direction) * matrix.std(axis=0)

        def separated(terms: list[Term]) -> Array | None:
            every = [*design.terms[: design.has_intercept], *terms]
            columns = [column for term in every for column in term.columns if not self.factored.aliased[column]]
            try:
                self._climb(law, start, np.linalg.qr(matrix[:, columns])[0])
            except _Separation as separation:
                return separation.rows
            return None

        ranked = sorted((term for term in design.terms if term.factors), key=lambda term: -sizes[term.columns].max())
        count = next((count for count in range(1, len(ranked)) if separated(ranked[:count]) is not None), len(ranked))
        terms, rows = ranked[:count], found.rows
        for term in [None, *ranked[: count - 1][::-1]]:
            fewer = [other for other in terms if other is not term]
            if (exact := separated(fewer)) is not None:
                terms, rows = fewer, exact
        return terms, rows


def _largest(values: Array) -> float:
    return float(max(values.max(), -values.min()))
