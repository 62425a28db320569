"""A count whose variance is μ + αμ²."""

from dataclasses import replace

import numpy as np
from scipy import special

from reportgen.errors import InputError
from reportgen.families import poisson
from reportgen.models.family import Family
from reportgen.models.fit import Fit
from reportgen.models.likelihood import MAX_ITERATIONS, Law, Likelihood, Point
from reportgen.models.outcome import LeftSide, Outcome
from reportgen.models.problem import Problem

MEANING = replace(poisson.MEANING, method="family.negative_binomial", estimator="estimator.negative_binomial")


def read(left: LeftSide) -> Outcome:
    outcome, fix = poisson.read_counts(left), "Use family: poisson for an amount."
    left.sample.refuse(outcome.values % 1 != 0, f"{left.name} is not a whole number", fix)
    return replace(outcome, meaning=MEANING)


def _law(alpha: float) -> Law:
    return replace(
        poisson.LAW,
        variance=lambda mean: mean + alpha * mean**2,
        kernel=lambda y, mean: special.xlogy(y, mean) - (y + 1 / alpha) * np.log1p(alpha * mean),
        curvature=lambda y, mean: (1 + alpha * y) / (1 + alpha * mean),
    )


def _misfit(log_alpha: float, likelihood: Likelihood, point: Point) -> float:
    from statsmodels.genmod.families import NegativeBinomial

    return -NegativeBinomial(alpha=np.exp(log_alpha)).loglike(likelihood.y, np.exp(point.eta), likelihood.weights)


def _maximum(likelihood: Likelihood) -> tuple[Point, float]:
    """Alternate the coefficients and α, as MASS::glm.nb does."""
    from scipy.optimize import minimize_scalar

    y, point, alpha = likelihood.y, poisson.maximum(likelihood), 0.0
    if given := likelihood.problem.given:
        return point, given.others[0]
    if np.sum(likelihood.weights * ((y - np.exp(point.eta)) ** 2 - y)) <= 0:
        raise InputError(
            f"{likelihood.problem.outcome.name} varies no more than a Poisson count does, so a negative binomial "
            "model has no extra variation to estimate. Use family: poisson."
        )
    for _ in range(MAX_ITERATIONS):
        best = minimize_scalar(_misfit, bounds=(-14, 8), args=(likelihood, point), options={"xatol": 1e-7})
        previous, alpha = alpha, float(np.exp(best.x))
        point = likelihood.maximum(_law(alpha), point.eta, is_near=True)
        if abs(alpha - previous) <= 1e-5 * alpha + 1e-7:
            return point, alpha
    raise InputError("the negative binomial's dispersion did not converge. Use family: poisson, with robust errors.")


def fit(problem: Problem) -> Fit:
    likelihood = Likelihood(problem)
    point, alpha = _maximum(likelihood)
    unweighted = {"log_likelihood": -_misfit(np.log(alpha), likelihood, point)} if problem.weights is None else {}
    return replace(likelihood.fit(_law(alpha), point), statistics={"alpha": alpha, **unweighted})


FAMILY = Family(read, fit, takes=("exposure",), statsmodels=("NegativeBinomial nb2", "GLM NegativeBinomial Log"))
