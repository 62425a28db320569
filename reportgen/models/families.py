"""From a problem to its fit."""

from dataclasses import replace

import numpy as np
from scipy import special

from reportgen.design.columns import Array
from reportgen.errors import InputError
from reportgen.models.fit import Fit
from reportgen.models.instruments import fit_two_stage
from reportgen.models.likelihood import MAX_ITERATIONS, Law, Likelihood
from reportgen.models.linear import fit_linear
from reportgen.models.links import LOG, LOGIT, PROBIT, Link
from reportgen.models.problem import Problem


def _bernoulli(link: Link) -> Law:
    return Law(link, lambda mean: mean * (1 - mean), lambda y, mean: np.log(np.abs(1 - y - mean) + 1e-300), (0, 1))


def _negative_binomial(alpha: float) -> Law:
    return Law(
        LOG,
        variance=lambda mean: mean + alpha * mean**2,
        kernel=lambda y, mean: special.xlogy(y, mean) - (y + 1 / alpha) * np.log1p(alpha * mean),
        bounds=(0, np.inf),
        curvature=lambda y, mean: (1 + alpha * y) / (1 + alpha * mean),
    )


POISSON = Law(LOG, lambda mean: mean, lambda y, mean: special.xlogy(y, mean) - mean, (0, np.inf))


def fit_binary(problem: Problem) -> Fit:
    law, likelihood = _bernoulli(LOGIT if problem.family == "logit" else PROBIT), Likelihood(problem)
    fit = likelihood.fit(law, likelihood.maximum(law, np.zeros(problem.rows)))
    y, weights = problem.outcome.values, problem.weights
    fitted = np.average(law.kernel(y, fit.link.mean(fit.eta)), weights=weights)
    share = np.average(y, weights=weights)
    statistics = {"pseudo_r_squared": max(float(1 + fitted / (special.entr(share) + special.entr(1 - share))), 0.0)}
    if weights is None:
        statistics["log_likelihood"] = float(fitted) * problem.rows
    return replace(fit, statistics=statistics)


def fit_poisson(problem: Problem) -> Fit:
    likelihood = Likelihood(problem)
    fit = likelihood.fit(POISSON, likelihood.maximum(POISSON, _count_start(problem)))
    assert fit.scores
    statistics, y = {"dispersion": fit.scores.unexplained / fit.df_residual}, problem.outcome.values
    if problem.weights is None and not np.any(y % 1):
        statistics["log_likelihood"] = float(np.sum(y * fit.eta - np.exp(fit.eta) - special.gammaln(y + 1)))
    return replace(fit, statistics=statistics)


def fit_negative_binomial(problem: Problem) -> Fit:
    """Alternate the coefficients and the dispersion, as MASS::glm.nb does."""
    from scipy.optimize import minimize_scalar
    from statsmodels.genmod.families import NegativeBinomial

    y, likelihood = problem.outcome.values, Likelihood(problem)
    point, alpha = likelihood.maximum(POISSON, _count_start(problem)), 0.0
    if np.sum(likelihood.weights * ((y - np.exp(point.eta)) ** 2 - y)) <= 0:
        raise InputError(
            f"{problem.outcome.name} varies no more than a Poisson count does, so a negative binomial model has no "
            "extra variation to estimate. Use family: poisson."
        )

    def misfit(log_alpha: float) -> float:
        return -NegativeBinomial(alpha=np.exp(log_alpha)).loglike(y, np.exp(point.eta), likelihood.weights)

    for _ in range(MAX_ITERATIONS):
        best = minimize_scalar(misfit, bounds=(-14, 8), method="bounded", options={"xatol": 1e-7})
        previous, alpha = alpha, float(np.exp(best.x))
        point = likelihood.maximum(_negative_binomial(alpha), point.eta)
        if abs(alpha - previous) <= 1e-5 * alpha + 1e-7:
            extra = {"log_likelihood": -misfit(np.log(alpha))} if problem.weights is None else {}
            return replace(likelihood.fit(_negative_binomial(alpha), point), statistics={"alpha": alpha, **extra})
    raise InputError("the negative binomial's dispersion did not converge. Use family: poisson, with robust errors.")


def _count_start(problem: Problem) -> Array:
    return np.log((problem.outcome.values + problem.outcome.values.mean()) / 2)


ADAPTERS = {
    "ols": fit_linear,
    "logit": fit_binary,
    "probit": fit_binary,
    "poisson": fit_poisson,
    "negative_binomial": fit_negative_binomial,
}


def fit_problem(problem: Problem) -> Fit:
    adapter = fit_two_stage if problem.instruments else ADAPTERS[problem.family]
    return replace(adapter(problem), absorbed={name: len(column.levels) for name, column in problem.absorb.items()})
