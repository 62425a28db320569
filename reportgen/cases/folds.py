"""Which rows to hold out, so that they stand to the rest as new rows would."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from reportgen.design.columns import Array, Coded, categorical, is_missing, thinned
from reportgen.design.sample import truth
from reportgen.effects.engine import Model
from reportgen.errors import InputError

FOLDS, FOLDS_OF_FEW_ROWS, FEW_ROWS = 5, 10, 500
ENOUGH_TESTED = 5000  # further folds would change no printed digit by much, and each costs a fit
MOST_TESTED, MOST_FITTED = 50_000, 100_000
FEWEST_PERIODS = 4


@dataclass(frozen=True, eq=False)
class Folds:
    scheme: Literal["holdout", "time", "cluster", "rows"]
    column: str  # of the time or the clusters
    splits: list[tuple[Array, Array]]  # the positions of the rows to fit, and of those to test


def folds_of(model: Model, time: str | None) -> Folds:
    sample, holdout = model.setup.sample, model.setup.spec.holdout
    if holdout:
        if not 0 < (held := truth(sample, holdout) == 1).sum() < len(held):
            raise InputError(
                f"'{holdout}' holds in {held.sum():,} of the model's {len(held):,} rows. "
                "It must pick some to test and leave the rest to fit."
            )
        return Folds("holdout", "", [(np.flatnonzero(~held), np.flatnonzero(held))])
    if time and not is_missing(sample.columns[time]).any():
        periods = sample.times(time)
        if len(periods.levels) >= FEWEST_PERIODS and (splits := _forward(periods)) and _known(model, *splits[0]):
            return Folds("time", time, _enough(model, splits))
    for name, clusters in _clusters(model).items():
        if len(clusters.levels) >= FOLDS and _known(model, *(splits := _dealt(clusters.codes, FOLDS))[0]):
            return Folds("cluster", name, _enough(model, splits))
    count = FOLDS_OF_FEW_ROWS if model.count <= FEW_ROWS and not model.problem.random else FOLDS
    return Folds("rows", "", _enough(model, _dealt(np.arange(model.count), count)))


def _clusters(model: Model) -> dict[str, Coded]:
    """The coarsest first."""
    sample = model.setup.sample
    designed = [sample.survey.config.clusters] if sample.survey and sample.survey.config.clusters else []
    found = {name: categorical(sample.columns[name]) for name in (*model.problem.se.cluster, *designed)}
    found |= {grouping.columns[-1]: grouping.groups for grouping in model.problem.random}
    return dict(sorted(found.items(), key=lambda item: len(item[1].levels)))


def _forward(periods: Coded) -> list[tuple[Array, Array]]:
    """The later half of the periods in blocks, the last first, each from all that came before it."""
    times = np.argsort(np.argsort(periods.levels))[periods.codes]
    blocks = np.array_split(np.arange((len(periods.levels) + 1) // 2, len(periods.levels)), FOLDS)
    return [
        (np.flatnonzero(times < block[0]), np.flatnonzero((times >= block[0]) & (times <= block[-1])))
        for block in reversed(blocks)
        if len(block)
    ]


def _dealt(codes: Array, count: int) -> list[tuple[Array, Array]]:
    fold = (np.random.default_rng(0).permutation(codes.max() + 1) % count)[codes]
    needed = min(count, int(fold.max()) + 1, count * ENOUGH_TESTED // len(codes) + 1)
    return [(np.flatnonzero(fold != each), np.flatnonzero(fold == each)) for each in range(needed)]


def _known(model: Model, fitted: Array, tested: Array) -> bool:
    """Whether most tested rows have levels that the fit knows. A year with its own effect can't be held out."""
    coded = [*model.problem.absorb.values(), *(variable.column for variable in model.variables.values())]
    seen = (np.isin(each.codes[tested], each.codes[fitted]) for each in coded if isinstance(each, Coded))
    return all(marks.mean() > 0.5 for marks in seen)


def _enough(model: Model, splits: list[tuple[Array, Array]]) -> list[tuple[Array, Array]]:
    """No more than the measures need. Only effects for many groups gain from more rows to fit."""
    tested = np.cumsum([0, *(len(test) for _, test in splits)])
    most = model.count if model.problem.absorb or model.problem.random else max(MOST_FITTED, 200 * model.design.width)
    return [
        (fit[thinned(len(fit), most)], test[thinned(len(test), MOST_TESTED)])
        for (fit, test), before in zip(splits, tested, strict=False)
        if before < ENOUGH_TESTED
    ]
