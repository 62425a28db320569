"""From a problem to its fit."""

from dataclasses import replace

from reportgen.models.fit import Fit
from reportgen.models.instruments import fit_two_stage
from reportgen.models.likelihood import fit_binary, fit_negative_binomial, fit_poisson
from reportgen.models.linear import fit_linear
from reportgen.models.problem import Problem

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
