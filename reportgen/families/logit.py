"""The chance of an event, from two levels or from the share of a row's trials, through the log odds."""

from dataclasses import replace
from functools import partial

import numpy as np
from scipy import special

from reportgen.design.columns import Array, Coded
from reportgen.errors import InputError
from reportgen.models.family import Family
from reportgen.models.fit import Fit
from reportgen.models.likelihood import Law, Likelihood
from reportgen.models.links import LOGIT
from reportgen.models.outcome import LeftSide, Meaning, Outcome
from reportgen.models.problem import Problem
from reportgen.models.scales import POINTS, Scale, Sentences

ODDS = Sentences(
    change=("ratio.unclear", "ratio.clear"),
    shift=("interaction.odds", "interaction.odds"),
    reading=("reading.odds", "reading.odds"),
    shift_reading="reading.interaction_odds",
    aside=("ratio.odds_unclear", "ratio.odds"),
    column="column.odds_ratio",
)
ODDS_RATIO = Scale("odds_ratio", "ratio", sentences=ODDS)
MEANING = Meaning(
    kind="binary",
    link=LOGIT,
    scale=replace(POINTS, through=LOGIT),
    companions=(ODDS_RATIO,),
    reading=ODDS_RATIO,
    is_chance=True,
    method="family.logit",
    estimator="estimator.logit",
    subject="subject.event",
    index="index.logit",
    left_side="model.left_side.logit",
    explanation="model.averaged",
    ratio="ratio_of.odds",
)


def read(meaning: Meaning, left: LeftSide) -> Outcome:
    column, hits, trials = left.column, left.formula.hits, left.sample.weights
    if not hits and (isinstance(column, Coded) or not np.any(column % 1) or column.max() > 1):
        return left.two_levels(meaning)
    if trials is None or np.any(trials % 1):
        raise InputError(
            f"{left.name} is a share, so {left.family} needs each row's whole number of trials. "
            "Name their column as weights, or write cbind(hits, misses). With no trials, use family: ols."
        )
    shares = left.numbers()
    fix = "In cbind(hits, misses), both must be zero or more."
    left.sample.refuse((shares < 0) | (shares > 1), f"the share {left.name} is not between 0 and 1", fix)
    meaning = replace(meaning, kind="share", subject="subject.event" if hits else "subject.count")
    return Outcome(meaning, shares, left.node, hits or left.node, trials=float(trials.mean()))


def _kernel(y: Array, mean: Array) -> Array:
    return y * np.log(mean + 1e-300) + (1 - y) * np.log(1 - mean + 1e-300)


def fit(problem: Problem) -> Fit:
    y, weights, trials = problem.outcome.values, problem.weights, problem.outcome.trials
    law = Law(problem.outcome.meaning.link, lambda mean: mean * (1 - mean), _kernel, (0, 1), 1 / (trials or 1))
    start = np.full(problem.rows, law.link.index(share := np.average(y, weights=weights)))
    if problem.random:
        from reportgen.models.mixed import fit_mixed

        fit = fit_mixed(problem, law, start, noise=lambda means: np.pi**2 / 3)
        return replace(
            fit, statistics={"trials": round(trials * problem.rows), "dispersion": fit.dispersion} if trials else {}
        )
    likelihood = Likelihood(problem)
    fit = likelihood.fit(law, likelihood.maximum(law, start))
    fitted = likelihood.mean_kernel(law, fit.eta)
    statistics = {"pseudo_r_squared": max(float(1 + fitted / (special.entr(share) + special.entr(1 - share))), 0.0)}
    if weights is None:
        statistics["log_likelihood"] = float(fitted) * problem.rows
    if trials:
        statistics["trials"] = round(trials * problem.rows)
        statistics |= {"dispersion": fit.dispersion * trials} if fit.df_residual else {}
    return replace(fit, statistics=statistics)


FAMILY = Family(partial(read, MEANING), fit, takes=("trials", "random"), statsmodels=("Logit", "GLM Binomial Logit"))
