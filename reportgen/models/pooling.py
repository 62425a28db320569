"""One fit from those of several imputations, by Rubin's rules."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain

import numpy as np

from reportgen.design.columns import Array
from reportgen.errors import InputError
from reportgen.models.covariance import Covariance
from reportgen.models.fit import Assumption, Fit
from reportgen.models.problem import Problem
from reportgen.models.setup import Setup


def fit_imputed(setup: Setup, problem: Problem) -> Fit:
    """The residuals are those of the sample's own imputation. Of the tests of an assumption, it keeps the median."""
    fits, tested = list[Fit](), list[Assumption]()
    for fit in map(setup.family.fit, chain([problem], _further(setup, problem))):
        tested += [fit.assumption()] if fit.assumption else []
        fits.append(_without_rows(fit, fits[0]) if fits else fit)
    tested.sort(key=lambda each: each.test.statistic if each.test else 0)
    return replace(_pooled(fits), assumption=(lambda: tested[len(tested) // 2]) if tested else None)


def _further(setup: Setup, first: Problem) -> Iterator[Problem]:
    """Knots, centres and the outcome's split stay as they are, so that a coefficient means the same in each."""
    for draw in setup.sample.draws:
        problem = replace(setup, sample=replace(setup.sample, columns=setup.sample.columns | draw)).problem()
        if _levels(problem) != _levels(first):
            raise InputError("a level occurs in these rows only where it was imputed. Merge it with another.")
        outcome = replace(problem.outcome, modelled=first.outcome.modelled)
        yield replace(problem, design=replace(problem.design, terms=first.design.terms), outcome=outcome)


def _levels(problem: Problem) -> list[object]:
    columns = (problem.outcome.levels, *problem.design.variables.values())
    return [column and column.levels for column in columns]


def _without_rows(fit: Fit, first: Fit) -> Fit:
    """Its estimates alone. All that is as large as the data is shared with the first."""
    views = tuple(
        replace(ours, fit=_without_rows(own.fit, ours.fit)) for own, ours in zip(fit.views, first.views, strict=True)
    )
    covariance = replace(fit.covariance, clusters=())
    return replace(
        first, beta=fit.beta, further=fit.further, covariance=covariance, statistics=fit.statistics, views=views
    )


def _pooled(fits: Sequence[Fit]) -> Fit:
    first, count = fits[0], len(fits)
    estimates = np.array([fit.blocks.ravel() for fit in fits])
    between = (estimates - estimates.mean(axis=0)).T * np.sqrt((1 + 1 / count) / (count - 1))
    within = np.hstack([fit.covariance.root for fit in fits]) / np.sqrt(count)
    root, undo = np.linalg.qr(np.hstack([within, between]).T).R.T, np.linalg.pinv(first.covariance.back)
    errors = replace(first.errors, imputations=count)
    degrees = partial(_barnard_rubin, first.covariance, undo, undo @ between, undo @ root)
    beta, *further = estimates.mean(axis=0).reshape(first.blocks.shape)
    measures = (key for key in first.statistics if key != "log_likelihood" and all(key in f.statistics for f in fits))
    views = (replace(view, fit=_pooled([fit.views[i].fit for fit in fits])) for i, view in enumerate(first.views))
    return replace(
        first,
        beta=beta,
        further=tuple(further),
        covariance=replace(first.covariance, root=root, errors=errors, degrees=degrees),
        statistics={key: float(np.mean([fit.statistics[key] for fit in fits])) for key in measures},
        views=tuple(views),
    )


def _barnard_rubin(complete: Covariance, undo: Array, between: Array, total: Array, contrasts: Array) -> float:
    """For a joint test, with the average share of the variance that is due to the missing values."""
    shares = np.sum((contrasts @ between) ** 2, axis=1) / np.maximum(np.sum((contrasts @ total) ** 2, axis=1), 1e-300)
    share, df = float(np.clip(shares.mean(), 1e-4, 1 - 1e-4)), complete.df_of(contrasts @ undo)
    observed = (df + 1) / (df + 3) * df * (1 - share) if np.isfinite(df) else np.inf
    return 1 / (share**2 / (between.shape[1] - 1) + 1 / observed)
