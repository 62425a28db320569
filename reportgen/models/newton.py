"""Likelihoods with more parameters than one coefficient for each column: their maximum, and a fit made of it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from reportgen.design.columns import Array
from reportgen.design.terms import Term
from reportgen.errors import InputError, listing
from reportgen.models.covariance import Covariance
from reportgen.models.estimate import JointTest, chi_squared_test
from reportgen.models.fit import Assumption, Fit
from reportgen.models.likelihood import Likelihood
from reportgen.models.problem import NOT_THE_BEST, Problem
from reportgen.models.sandwich import of_estimates
from reportgen.models.scores import Scores

MOST_STEPS = 25
MOST_PARAMETERS = 2000

Objective = Callable[[Array], tuple[float, Array, Array]]  # the log likelihood, its gradient and the information


class Basis:
    """A design's columns made orthogonal and of unit variance. Any intercept is the first."""

    def __init__(self, problem: Problem) -> None:
        self.problem, self.likelihood = problem, Likelihood(problem)
        self.factored, size = self.likelihood.factored, np.sqrt(problem.rows)
        self.columns, self.back = self.likelihood.columns * size, self.factored.back * size
        self.weights = np.ones(problem.rows) if problem.weights is None else problem.weights

    def maximum(self, objective: Objective, start: Array, maps: Sequence[Array]) -> tuple[Array, float, Array]:
        """The parameters, log likelihood and information. `maps` take parameters to each predictor's coefficients."""
        if len(start) > MOST_PARAMETERS:
            raise InputError(
                f"the model has {len(start):,} parameters, and the limit is {MOST_PARAMETERS:,}. Use fewer terms."
            )
        if self.problem.given:
            start = np.linalg.lstsq(np.vstack(maps), self.problem.given.coefficients, rcond=None)[0]
            value, gradient, information = objective(start)
            if not 0 <= gradient @ np.linalg.solve(information, gradient) < 0.05**2:  # in standard errors
                raise InputError(NOT_THE_BEST)
            return start, value, information
        point, step = start, np.zeros(len(start))
        value, gradient, information = objective(point)
        for _ in range(MOST_STEPS):
            try:
                np.linalg.cholesky(information)
            except np.linalg.LinAlgError:
                break
            step = np.linalg.solve(information, gradient)
            if np.abs(step).max(initial=0) < 1e-8:
                return point + step, value, information
            for share in 0.5 ** np.arange(20):
                with np.errstate(all="ignore"):
                    tried = objective(point + share * step)
                if tried[0] >= value - 1e-10 * abs(value):
                    point, (value, gradient, information) = point + share * step, tried
                    break
        raise self._refusal(np.array([each @ step for each in maps]))

    def errors(
        self, maps: Sequence[Array], information: Array, row_scores: Callable[[], Array], plain: bool = False
    ) -> tuple[Covariance, Scores | None]:
        ours, scores = of_estimates(self.problem, information, row_scores, plain)
        given = self.problem.given and self.problem.given.covariance
        return replace(given.changed(np.linalg.pinv(np.vstack(maps))), back=ours.back) if given else ours, scores

    def _refusal(self, drift: Array) -> InputError:
        """Near a maximum Newton's steps vanish. If they don't, the terms that they keep moving run off to infinity."""
        design = self.problem.design
        sizes = np.abs(drift).max(axis=0) * design.matrix().std(axis=0)
        names = [term.name for term in design.terms if sizes[term.columns].max() > max(sizes.max() / 5, 1e-4)]
        if not names:
            return InputError("the model did not converge. Remove rare levels or high powers.")
        return InputError(
            f"separation: the estimates would be infinite, because {listing(names)} "
            f"{'together predict' if names[1:] else 'predicts'} {self.problem.outcome.name} exactly in some rows. "
            "Merge the levels in which one of its values never occurs, or drop the term."
        )

    def directions(self, first: int) -> dict[Term, Array]:
        """Each term's columns, as combinations of the basis's from `first` on."""
        kept = np.flatnonzero(~self.factored.aliased)
        upper = np.linalg.inv(self.back[kept])[first:]
        found = {term: upper[:, np.isin(kept, term.columns)] for term in self.problem.design.terms if term.factors}
        return {term: np.linalg.qr(columns)[0] for term, columns in found.items() if columns.size}


@dataclass(frozen=True, eq=False)
class Solution:
    basis: Basis
    parameters: Array
    covariance: Covariance

    def fit(self, maps: Sequence[Array], eta: Array) -> Fit:
        """Of the linear predictors whose coefficients are these combinations of the parameters."""
        beta, *further = (each @ self.parameters for each in maps)
        factored, df = self.basis.factored, self.basis.problem.rows - len(self.parameters)
        covariance = self.covariance.changed(np.vstack(maps))
        return Fit(beta, covariance, eta, factored.null, factored.aliased, df, {}, None, further=tuple(further))


def assumption(kind: str, score: Array, variance: Array, directions: dict[Term, Array]) -> Assumption:
    """Score tests of parameters that the model sets to zero: all of them, and those along each term's directions."""

    def test(along: Array) -> JointTest | None:
        own = along.T @ variance @ along
        if not own.size or not np.linalg.eigvalsh(own)[0] > 1e-10 * np.trace(own):
            return None
        return chi_squared_test(float(score @ along @ np.linalg.solve(own, score @ along)), len(own))

    tests = {term: test(along) for term, along in directions.items()}
    return Assumption(kind, test(np.eye(len(score))), {term: found for term, found in tests.items() if found})
