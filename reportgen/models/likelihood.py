"""Logit, probit, Poisson and negative binomial models, by Fisher scoring on an orthonormal design."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy import special

from reportgen.design.columns import Array
from reportgen.errors import InputError, listing
from reportgen.models.covariance import gram, sandwich
from reportgen.models.factor import Factored, factor, prepared
from reportgen.models.fit import Fit, Solution
from reportgen.models.links import LOG, LOGIT, PROBIT, Link
from reportgen.models.problem import Problem

MAX_ITERATIONS = 100
TINY = 1e-15


@dataclass(frozen=True)
class Distribution:
    link: Link
    variance: Callable[[Array], Array]
    kernel: Callable[[Array, Any], Array]  # the part of each row's log likelihood that depends on its mean


def _bernoulli(link: Link) -> Distribution:
    return Distribution(link, lambda mean: mean * (1 - mean), lambda y, mean: np.log(np.abs(1 - y - mean) + 1e-300))


def _negative_binomial(alpha: float) -> Distribution:
    def kernel(y: Array, mean: Array) -> Array:
        return special.xlogy(y, mean) - (y + 1 / alpha) * np.log1p(alpha * mean)

    return Distribution(LOG, lambda mean: mean + alpha * mean**2, kernel)


POISSON = Distribution(LOG, lambda mean: mean, lambda y, mean: special.xlogy(y, mean) - mean)


def fit_binary(problem: Problem) -> Fit:
    distribution = _bernoulli(LOGIT if problem.family == "logit" else PROBIT)
    fit = _Scoring(problem).fit(distribution, np.zeros(problem.rows))
    y, weights = problem.outcome.values, problem.weights
    fitted = np.average(distribution.kernel(y, fit.link.mean(fit.solution.eta)), weights=weights)
    share = np.average(y, weights=weights)
    statistics = {"pseudo_r_squared": max(float(1 + fitted / (special.entr(share) + special.entr(1 - share))), 0.0)}
    if weights is None:
        statistics["log_likelihood"] = float(fitted) * problem.rows
    return replace(fit, statistics=statistics)


def fit_poisson(problem: Problem) -> Fit:
    fit = _Scoring(problem).fit(POISSON, _count_start(problem))
    statistics, y = {"dispersion": float(np.sum(fit.solution.residual**2)) / fit.df_residual}, problem.outcome.values
    if problem.weights is None and not np.any(y % 1):
        eta = fit.solution.eta
        statistics["log_likelihood"] = float(np.sum(y * eta - np.exp(eta) - special.gammaln(y + 1)))
    return replace(fit, statistics=statistics)


def fit_negative_binomial(problem: Problem) -> Fit:
    """Alternate the coefficients and the dispersion, as MASS::glm.nb does."""
    from scipy.optimize import minimize_scalar
    from statsmodels.genmod.families import NegativeBinomial

    y, scoring = problem.outcome.values, _Scoring(problem)
    weights = 1.0 if problem.weights is None else problem.weights
    fit, alpha = scoring.fit(POISSON, _count_start(problem)), 0.0
    if np.sum(weights * ((y - np.exp(fit.solution.eta)) ** 2 - y)) <= 0:
        raise InputError(
            f"{problem.outcome.name} varies no more than a Poisson count does, so a negative binomial model has no "
            "extra variation to estimate. Use family: poisson."
        )

    def misfit(log_alpha: float) -> float:
        return -NegativeBinomial(alpha=np.exp(log_alpha)).loglike(y, np.exp(fit.solution.eta), weights)

    for _ in range(MAX_ITERATIONS):
        best = minimize_scalar(misfit, bounds=(-14, 8), method="bounded", options={"xatol": 1e-7})
        previous, alpha = alpha, float(np.exp(best.x))
        fit = scoring.fit(_negative_binomial(alpha), fit.solution.eta)
        if abs(alpha - previous) <= 1e-5 * alpha + 1e-7:
            likelihood = {"log_likelihood": -misfit(np.log(alpha))} if problem.weights is None else {}
            return replace(fit, statistics={"alpha": alpha, **likelihood})
    raise InputError("the negative binomial's dispersion did not converge. Use family: poisson, with robust errors.")


def _count_start(problem: Problem) -> Array:
    return np.log((problem.outcome.values + problem.outcome.values.mean()) / 2)


class _Scoring:
    def __init__(self, problem: Problem) -> None:
        self.problem = problem
        self.weights: Any = 1.0 if problem.weights is None else problem.weights
        self.offset: Any = 0.0 if problem.offset is None else problem.offset
        matrix, response, spreads = prepared(problem, problem.outcome.values)
        self.factored: Factored = factor(problem, matrix, response, spreads)
        self.spreads = np.sqrt(np.einsum("ij,ij->j", matrix, matrix))
        # Orthonormal columns keep the normal equations well conditioned, whatever the units.
        self.columns = (self.factored.back.T @ matrix.T).T
        if problem.weights is not None:
            self.columns /= np.sqrt(problem.weights)[:, None]

    def fit(self, distribution: Distribution, eta: Array) -> Fit:
        problem, y, link = self.problem, self.problem.outcome.values, distribution.link
        gamma = np.zeros(self.columns.shape[1])
        for iteration in range(MAX_ITERATIONS):
            mean = link.mean(eta)
            derivative = np.maximum(link.derivative(eta, mean), TINY)
            root = derivative * np.sqrt(self.weights / np.maximum(distribution.variance(mean), TINY))
            working = (y - mean) / derivative
            columns, target = self.columns, eta - self.offset + working
            if problem.absorb:
                both = problem.within(np.column_stack([columns, target]), root**2)
                columns, target = both[:, :-1], both[:, -1]
            try:
                back = np.linalg.inv(np.linalg.cholesky(gram(columns, root))).T
            except np.linalg.LinAlgError:
                break
            shift = back @ (back.T @ ((root**2 * (target - columns @ gamma)) @ columns))
            move = working - (target - columns @ (gamma + shift))
            largest = float(np.abs(move).max())
            if iteration and largest < 1e-8 * max(1.0, float(np.abs(eta).max())):
                basis = (back.T @ columns.T).T
                basis *= root[:, None]
                return self.result(link, gamma + shift, back, basis, root, working - move, eta + move)
            if iteration > 5:
                self.refuse_separation(eta - self.offset, gamma, move, shift)
            share = self.safe_share(distribution, eta, move) if iteration and largest > 1 else 1.0
            eta, gamma = eta + share * move, gamma + share * shift
        raise InputError(
            f"the {problem.family} model did not converge, usually because some terms nearly separate the outcomes. "
            "Remove rare levels or high powers, or use family: ols."
        )

    def result(
        self, link: Link, gamma: Array, back: Array, basis: Array, root: Array, working: Array, eta: Array
    ) -> Fit:
        problem, factored = self.problem, self.factored
        beta, back, residual = factored.back @ gamma, factored.back @ back, root * working
        solution = Solution(beta, back, basis, residual, factored.null, factored.aliased, eta, root, scaled=False)
        covariance_root, _, errors = sandwich(problem, problem.se, basis, residual, scaled=False)
        df_residual = problem.rows - len(gamma) - problem.absorbed_parameters
        return Fit(link, solution, back @ covariance_root, np.inf, df_residual, errors, {})

    def safe_share(self, distribution: Distribution, eta: Array, move: Array) -> float:
        """The largest share of a step that raises the likelihood."""

        def likelihood(share: float) -> float:
            with np.errstate(all="ignore"):
                mean = distribution.link.mean(eta + share * move)
                return float(np.sum(self.weights * distribution.kernel(self.problem.outcome.values, mean)))

        floor = (now := likelihood(0)) - 1e-9 * abs(now)
        return next((0.5**halvings for halvings in range(20) if likelihood(0.5**halvings) >= floor), 0.5**20)

    def refuse_separation(self, eta: Array, gamma: Array, move: Array, shift: Array) -> None:
        """A direction that improves some rows and worsens none proves that the likelihood has no maximum."""
        problem, y = self.problem, self.problem.outcome.values
        binary = problem.outcome.kind == "binary"
        for rows, coordinates in ((move, shift), (eta, gamma))[: 1 + binary]:
            gain = rows * (2 * y - 1) if binary else np.where(y == 0, -rows, -np.abs(rows))
            if gain.max() > 1e-2 and gain.min() > -1e-6 * gain.max():
                sizes = np.abs(self.factored.back @ coordinates) * self.spreads
                terms = [problem.design.column_terms[j][0] for j in np.flatnonzero(sizes > 1e-3 * sizes.max())]
                culprits = listing(dict.fromkeys(term.name for term in terms if term.factors) or problem.absorb)
                problem.design.sample.refuse(
                    gain > 1e-4 * gain.max(),
                    f"separation: the estimates would be infinite, because {culprits} predicts "
                    f"{problem.outcome.name} exactly",
                    "Merge or filter out the levels where the outcome never varies, drop the term, or use family: ols.",
                )
