"""Times counted in their own period, so that neighbouring months are 1 apart and a missing one leaves a gap."""

from typing import NamedTuple

import numpy as np

from reportgen.design.columns import Array
from reportgen.design.sample import Sample

# Years with their quarters or months run together, as in 20241, 2024.1, 202401 and 2024.01: the multiple that makes
# them whole, the size of the last part, and the periods in a year.
_RUN_TOGETHER = ((1, 10, 4), (10, 10, 4), (1, 100, 12), (100, 100, 12))


class Timeline(NamedTuple):
    order: Array  # rows from first to last
    periods: Array  # of the rows in that order


def in_time(sample: Sample, name: str) -> Timeline | None:
    """None where a time repeats."""
    times = sample.times(name)
    if len(times.levels) != len(sample):
        return None
    values = np.array(times.levels)
    order = np.argsort(values[times.codes])
    counts = _calendar_counts(np.sort(values)) if name in sample.dates else _plain_counts(np.sort(values))
    # A lower quartile, so that neither many gaps nor a few close pairs decide the period.
    return Timeline(order, (counts - counts[0]) / np.quantile(np.diff(counts), 0.25, method="lower"))


def _calendar_counts(days: Array) -> Array:
    """In months or in working days if the dates fall that way, since those are of uneven length."""
    dates = np.floor(days).astype("datetime64[D]")
    months = dates.astype("datetime64[M]").astype(float)
    if np.all(np.diff(months) > 0):
        return months
    if np.all(np.diff(dates).astype(float) > 0) and np.is_busday(dates).all():
        return np.busday_count(dates[0], dates).astype(float)
    return np.round(days * 86_400)


def _plain_counts(values: Array) -> Array:
    years, rest = np.divmod(values, 10_000)
    months, day = np.divmod(rest, 100)
    if _within(years, 1000, 2999) and _within(months, 1, 12) and _within(day, 1, 31):  # as in 20240131
        starts = (12 * (years - 1970) + months - 1).astype("datetime64[M]").astype("datetime64[D]")
        return _calendar_counts(starts.astype(float) + day - 1)
    for multiple, size, cycle in _RUN_TOGETHER:
        years, part = np.divmod(np.round(values * multiple, 6), size)
        if _within(years, 1000, 2999) and _within(part, 1, cycle):
            return years * cycle + part
    return values


def _within(values: Array, low: int, high: int) -> bool:
    return bool(np.all((values >= low) & (values <= high) & (values % 1 == 0)))
