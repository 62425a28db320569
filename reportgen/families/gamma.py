"""An amount above zero whose spread grows with its mean, such as a cost, through the log of that mean."""

from dataclasses import replace

import numpy as np

from reportgen.families import poisson
from reportgen.models.family import Family
from reportgen.models.fit import Fit
from reportgen.models.likelihood import Law, Likelihood
from reportgen.models.links import LOG
from reportgen.models.outcome import LeftSide, Outcome
from reportgen.models.problem import Problem

MEANING = replace(
    poisson.MEANING,
    kind="amount",
    method="family.gamma",
    estimator="estimator.gamma",
    subject="subject.level",
    agrees=True,
    ratio="ratio_of.means",
)


def read(left: LeftSide) -> Outcome:
    values, fix = left.numbers(), "For an amount with zeros, family: poisson also gives percent changes."
    left.sample.refuse(values <= 0, f"a gamma model needs {left.name} above zero, and it is zero or less", fix)
    return Outcome(MEANING, values, left.node, left.node)


def fit(problem: Problem) -> Fit:
    from statsmodels.genmod.families import Gamma, links

    gamma, likelihood = Gamma(links.Log()), Likelihood(problem)
    law = Law(LOG, gamma.variance, gamma.loglike_obs, (0, np.inf), dispersion=None, curvature=np.divide)
    fit = likelihood.fit(law, likelihood.maximum(law, np.log(problem.outcome.values)))
    return replace(fit, statistics={"dispersion": fit.dispersion})


FAMILY = Family(read, fit, takes=("absorb", "exposure"), statsmodels=("GLM Gamma Log",))
