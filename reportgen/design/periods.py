"""Times counted in their own period, so that neighbouring months are 1 apart and a missing one leaves a gap."""

from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

import numpy as np
import pandas as pd

from reportgen.design.columns import Array, Coded, is_missing
from reportgen.design.sample import Sample
from reportgen.errors import InputError
from reportgen.syntax.tree import Name

# Years with their quarters or months run together, as in 20241, 2024.1, 202401 and 2024.01: the multiple that makes
# them whole, the size of the last part, and the periods in a year. A plain year has one period.
_RUN_TOGETHER = ((1, 10, 4), (10, 10, 4), (1, 100, 12), (100, 100, 12))
_YEARS = (1, 1, 1)
SECONDS = 86_400
MONDAY = np.datetime64("1970-01-05")

Tick = Literal["month", "workday", "second", "number"]
Form = Literal["date", "day number", "number"] | tuple[int, int, int]
# The ticks in each named period, and how many of it make a year. A year of days or weeks ends on the same weekday.
NAMED: dict[tuple[Tick, float], tuple[str, int]] = {
    ("second", SECONDS): ("day", 364),
    ("second", 7 * SECONDS): ("week", 52),
    ("month", 1): ("month", 12),
    ("month", 3): ("quarter", 4),
    ("month", 12): ("year", 1),
    ("workday", 1): ("day", 260),
    ("workday", 5): ("week", 52),
}


@dataclass(frozen=True)
class Calendar:
    column: str
    form: Form
    tick: Tick  # months and working days are of uneven length, so they are counted as such
    first: float = 0.0  # in ticks
    step: float = 1.0
    gathers: bool = False  # a period holds many dates

    @staticmethod
    def of(sample: Sample, name: str, period: str | None = None) -> "Calendar":
        column = sample.columns[name]
        if is_missing(column).all():
            raise InputError(f"no row has a time in '{name}'. Check the export or query behind it.")
        times = np.sort(replace(sample, columns={name: column[~is_missing(column)]}).times(name).levels)
        form = "date" if name in sample.dates else _form_of(times)
        if period:
            return _gathering(name, form, times, period)
        calendar = Calendar(name, form, "number" if form == "number" else _tick_of(_as_days(times, form)))
        gaps = np.diff(ticks := calendar.ticks(times))
        # A lower quartile, so that many gaps don't decide the period, unless that would put two times into one.
        step = np.quantile(gaps, 0.25, method="lower") if len(gaps) else 1
        step = step if np.all(np.diff(np.round((ticks - ticks[0]) / step))) else gaps.min()
        return replace(calendar, first=float(ticks[0]), step=float(step))

    @property
    def noun(self) -> str:
        return NAMED.get((self.tick, self.step), ("period", 0))[0]

    @property
    def per_year(self) -> int:
        """Or 0, if that is unknown."""
        return NAMED.get((self.tick, self.step), ("", 0))[1]

    def ticks(self, times: Array) -> Array:
        if self.tick == "number":
            return times
        days = _as_days(times, self.form)
        if self.tick == "second":
            return np.round(days * SECONDS)
        dates = np.floor(days).astype("datetime64[D]")
        return (dates.astype("datetime64[M]") if self.tick == "month" else np.busday_count(MONDAY, dates)).astype(float)

    def periods(self, rows: Sample) -> Array:
        """Each row's, counted from the first of the data, or NaN."""
        codes, times = pd.factorize(rows.numbers(Name(self.column)))
        counts = (self.ticks(times) - self.first) / self.step
        return Coded(codes, ()).spread(np.floor(counts) if self.gathers else np.round(counts))

    def start(self, period: float) -> float:
        """As a day since 1970, or as a plain number if the times are no dates."""
        ticks = self.first + period * self.step
        if self.tick == "month":
            return float(np.datetime64(int(ticks), "M").astype("datetime64[D]").astype(float))
        if self.tick == "workday":
            return float(np.busday_offset(MONDAY, int(ticks)).astype(float))
        return ticks / SECONDS if self.tick == "second" else ticks


def _gathering(name: str, form: Form, times: Array, period: str) -> Calendar:
    if form == "number":
        raise InputError(
            f"period needs dates, and '{name}' holds plain numbers. Give it `type: date`, or remove period."
        )
    tick, step = next(key for key, (noun, _) in NAMED.items() if noun == period)
    calendar = Calendar(name, form, tick, step=step, gathers=True)
    anchor = float(MONDAY.astype(float)) * SECONDS if tick == "second" else 0.0
    return replace(calendar, first=anchor + float((calendar.ticks(times[:1])[0] - anchor) // step * step))


def _form_of(times: Array) -> Form:
    years, rest = np.divmod(times, 10_000)
    if _within(years, 1000, 2999) and _within(rest // 100, 1, 12) and _within(rest % 100, 1, 31):  # as in 20240131
        return "day number"
    for multiple, size, cycle in _RUN_TOGETHER:
        years, part = np.divmod(np.round(times * multiple, 6), size)
        if _within(years, 1000, 2999) and _within(part, 1, cycle):
            return multiple, size, cycle
    return _YEARS if _within(times, 1700, 2200) else "number"


def _as_days(times: Array, form: Form) -> Array:
    if form in ("date", "number"):
        return times
    if isinstance(form, tuple):
        multiple, size, cycle = form
        years, part = np.divmod(np.round(times * multiple, 6), size)
        months, day = np.maximum(part - 1, 0) * 12 // cycle, 0
    else:
        years, months, day = times // 10_000, times // 100 % 100 - 1, times % 100 - 1
    return (12 * (years - 1970) + months).astype("datetime64[M]").astype("datetime64[D]").astype(float) + day


def _tick_of(days: Array) -> Tick:
    dates = np.floor(days).astype("datetime64[D]")
    if np.all(np.diff(dates.astype("datetime64[M]")).astype(float) > 0):
        return "month"
    return "workday" if np.all(np.diff(dates).astype(float) > 0) and np.is_busday(dates).all() else "second"


def _within(values: Array, low: int, high: int) -> bool:
    return bool(np.all((values >= low) & (values <= high) & (values % 1 == 0)))


class Timeline(NamedTuple):
    order: Array  # rows from first to last
    periods: Array  # of the rows in that order


def in_time(sample: Sample, name: str) -> Timeline | None:
    """None where a time repeats."""
    if len(sample.times(name).levels) != len(sample):
        return None
    calendar, times = Calendar.of(sample, name), sample.numbers(Name(name))
    ticks = calendar.ticks(times[order := np.argsort(times)])
    # A lower quartile, so that neither many gaps nor a few close pairs decide the period.
    return Timeline(order, (ticks - ticks[0]) / np.quantile(np.diff(ticks), 0.25, method="lower"))
