"""Signs that a period's data are broken: a value far outside its history, or a category that came or went."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

import numpy as np

from reportgen.design.columns import Array, Coded

FEWEST_EARLIER, FEWEST_ROWS = 4, 30  # periods of history, or else rows of it
# However steady the history, a value that is out by less than this factor is only news. A count of rows is held closer,
# and closest where a period gathers dates, since it may then be cut short.
OF_VALUES, OF_COUNTS, OF_GATHERED = 1.8, 1.3, 1.05
RECENT = 3  # earlier periods that are judged too, so that one broken month does not hide the next
STEADY, EXPECTED_ROWS = 6, 7


@dataclass(frozen=True, eq=False)
class Oddity:
    kind: Literal["row", "average", "count"]
    period: float
    rows: Array  # positions, the furthest out first
    value: float
    low: float  # of the history
    high: float


@dataclass(frozen=True, eq=False)
class Track:
    """Some values in time. Where each belongs to one series, `units` says which, and `before` where the last one is."""

    values: Array
    periods: Array
    units: Array | None = None
    before: Array | None = None
    least: float = OF_VALUES


def oddities(track: Track, surprising: Array | None = None) -> list[Oddity]:
    """In the last period and just before. A row that a model finds `surprising` need only leave its own range."""
    known = np.isfinite(track.values)
    if found := list(_in_rows(track, known, surprising)):
        return found
    periods, codes = np.unique(track.periods[known], return_inverse=True)
    values = track.values[known]
    if len(periods) == len(values):
        return []
    logged = values.min() > 0  # so that one large row does not move it
    means = np.bincount(codes, np.log(values) if logged else values) / np.bincount(codes)
    return list(_of_periods("average", np.exp(means) if logged else means, periods, track.periods))


def odd_counts(periods: Array, gathered: bool) -> list[Oddity]:
    """A partial load, or one that ran twice. The first of gathered periods is often cut short."""
    distinct, counts = (each[gathered:] for each in np.unique(periods, return_counts=True))
    if not len(counts) or np.median(counts) < 5:
        return []
    return list(_of_periods("count", counts.astype(float), distinct, periods, OF_GATHERED if gathered else OF_COUNTS))


def _of_periods(
    kind: Literal["average", "count"], values: Array, periods: Array, of_rows: Array, least: float = OF_VALUES
) -> Iterator[Oddity]:
    track = Track(values, periods, np.zeros(len(values), int), np.arange(len(values)) - 1, least)
    for found in _in_rows(track, np.ones(len(values), bool), None):
        yield Oddity(kind, found.period, np.flatnonzero(of_rows == found.period), found.value, found.low, found.high)


def _in_rows(track: Track, known: Array, surprising: Array | None) -> Iterator[Oddity]:
    trusted, periods = known.copy(), np.unique(track.periods)
    for place in range(max(len(periods) - 1 - RECENT, 1), len(periods)):
        past, now = (
            trusted & (track.periods < periods[place]),
            np.flatnonzero(known & (track.periods == periods[place])),
        )
        if not len(now) or past.sum() < (FEWEST_EARLIER if place >= FEWEST_EARLIER else FEWEST_ROWS):
            continue
        distances, (low, high) = _distances(track, trusted, past, now), _own_range(track, past, now)
        if surprising is not None:
            distances = np.maximum(distances, 1e-9 * surprising[now])
        odd = (distances > 0) & ~((track.values[now] >= low) & (track.values[now] <= high))
        if odd.any():
            order = np.flatnonzero(odd)[np.argsort(-distances[odd], kind="stable")]
            trusted[now[order]], first = False, order[0]
            yield Oddity("row", float(periods[place]), now[order], track.values[now[first]], low[first], high[first])


def _distances(track: Track, trusted: Array, past: Array, now: Array) -> Array:
    """How far each row lies beyond what is believable, as a level or as a step from the period before."""
    history, values = track.values[past], track.values
    if logged := min(history.min(), values[now].min()) >= 0:
        values = np.log(np.maximum(values, 0) + _cushion(history))
    distances = _beyond(values[now], values[past], np.log(track.least) if logged else None)
    if track.before is not None:
        steps = np.where((track.before >= 0) & trusted[track.before], values - values[track.before], np.nan)
        if len(earlier := steps[past & ~np.isnan(steps)]) >= FEWEST_EARLIER:
            jumps = _beyond(steps[now], earlier, 0 if logged else None) * (
                np.abs(steps[now]) > np.log(track.least) if logged else 1
            )
            distances = np.fmax(distances, jumps)
    return distances


def _cushion(history: Array) -> float:
    """Added before taking logs, which swing widely for zeros and small counts."""
    if not history.all():
        return float(np.median(history[history > 0])) if history.any() else 1.0
    return float(history.min() / 100 if np.any(history % 1) else 1)


def _beyond(values: Array, history: Array, least: float | None) -> Array:
    """The margin is a share of the history's range: more where that is short, where many are tried, or with no logs."""
    low, high = history.min(), history.max()
    share = 0.5 + 15 / len(history) + 0.1 * np.log10(len(values))
    margin = (2 * share * (high - low) or np.inf) if least is None else max(share * (high - low), least)
    return np.maximum(low - values, values - high) - margin


def _own_range(track: Track, past: Array, now: Array) -> tuple[Array, Array]:
    """That of each row's own series, or of all if it has none."""
    history = track.values[past]
    if track.units is None:
        return np.full(len(now), history.min()), np.full(len(now), history.max())
    low, high = np.full((2, track.units.max() + 2), np.nan)
    np.fmin.at(low, track.units[past], history)
    np.fmax.at(high, track.units[past], history)
    return np.nan_to_num(low[track.units[now]], nan=history.min()), np.nan_to_num(
        high[track.units[now]], nan=history.max()
    )


def comings_and_goings(column: Coded, periods: Array, is_unit: bool) -> tuple[list[int], list[int]]:
    """The codes of levels that are new in the last period, and of those that it lacks, where that is not routine."""
    known = column.codes >= 0
    distinct, places = np.unique(periods, return_inverse=True)
    if len(distinct) < 2:
        return [], []
    first, recent = np.full(len(column.levels), len(distinct)), np.zeros((STEADY + 1, len(column.levels)))
    np.minimum.at(first, column.codes[known], places[known])
    ages = len(distinct) - 1 - places
    near = known & (ages <= STEADY)
    np.add.at(recent, (ages[near], column.codes[near]), 1)
    earlier = recent[1 : len(distinct)]
    new = np.flatnonzero(first == len(distinct) - 1)
    if is_unit:
        return new.tolist(), np.flatnonzero((earlier[0] > 0) & (recent[0] == 0)).tolist()
    if np.all(np.count_nonzero(earlier, axis=1) <= 1):  # it is the same for a whole period, as a year is
        return [], []
    # A level that is new just after others were, or so early, is only a rare one turning up.
    routine = len(distinct) < 3 or np.any((first >= max(len(distinct) - 1 - STEADY, 1)) & (first < len(distinct) - 1))
    steady = (earlier > 0).all(axis=0) & (earlier.sum(axis=0) / earlier.sum() * recent[0].sum() >= EXPECTED_ROWS)
    return [] if routine else new.tolist(), np.flatnonzero(steady & (recent[0] == 0)).tolist()
