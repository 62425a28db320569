"""Lengths of time and times of day, as numbers in the unit that the config states."""

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from reportgen.data.context import ColumnContext, mostly
from reportgen.data.dates import clock_seconds, digits_or_zero
from reportgen.data.raw import SAMPLE_ROWS, Cells, Column, flags, matches, span

_UNITS = {
    0.001: "millisecond milliseconds ms millisekunde",
    1: "second seconds sec s sekunde sekunden",
    60: "minute minutes min minuten",
    3600: "hour hours hr h stunde stunden std",
    86_400: "day days d tag tage",
    7 * 86_400: "week weeks woche wochen",
    365.25 / 12 * 86_400: "month months monat monate",
    365.25 * 86_400: "year years jahr jahre",
}
_SECONDS_IN = {name: seconds for seconds, names in _UNITS.items() for name in names.split()}
_CLOCK = (
    r"(?i)^(?:(?P<days>-?\d+) days?,? \+?)?(?P<sign>-?)(?P<first>\d+):(?P<second>[0-5]\d)(?::(?P<third>[0-5]\d))?"
    r"(?:[.,](?P<fraction>\d+))? ?(?P<half>[ap]m)?$"
)
# PT1H30M and 1h 30min. A lone "5 min" is a number with a unit.
_SPELT = r"P(?:\d+D)?T(?:[\d.]+[HMS])+|P\d+D|(?:\d+ ?(?:d|days?|h|hrs?|hours?|m|mins?|minutes?|s|secs?|seconds?) ?)+"
_SURELY_SPELT = r"P.*T.*|\d+\D+\d.*"


def text_durations(cells: Cells, context: ColumnContext) -> np.ndarray | None:
    """The length of each text, or None if this is not a column of durations."""
    if not matches(cells.texts[:SAMPLE_ROWS], f"{_CLOCK}|{_SPELT}").any():
        return None
    missing = context.gaps(cells.texts)
    found = pc.extract_regex(cells.texts, _CLOCK)
    days, sign, first, second, third, fraction, half = (part.fill_null("") for part in found.flatten())
    clocked, spelt = flags(found.is_valid()) & ~missing, matches(cells.texts, _SPELT) & ~missing
    if not (clocked | (spelt & matches(cells.texts, _SURELY_SPELT))).any():
        return None
    if not mostly(cells, clocked | spelt, missing):
        return None
    two_parts = clocked & matches(third, "") & matches(half, "") & matches(days, "")
    in_minutes = context.settings.clock == "m:ss" or (two_parts & ~matches(fraction, "")).any()
    if not in_minutes and not context.settings.clock:
        advice = (
            f"Under `variables`, say which, and give a unit: {context.setting('clock: h:mm, unit: hour')} or "
            f"{context.setting('clock: m:ss, unit: minute')}. If these are categories, set `type: categorical` there."
        )
        context.refuse(cells, two_parts, "could be hours and minutes, or minutes and seconds", advice)
    seconds = clock_seconds(first, second, third, half)
    seconds = np.where(two_parts & in_minutes, seconds / 60, seconds)
    seconds += digits_or_zero(pc.binary_join_element_wise(".", fraction, ""))
    seconds = np.where(matches(sign, "-"), -seconds, seconds)
    seconds += np.where(matches(days, "-.*"), -86_400, 86_400) * digits_or_zero(pc.utf8_ltrim(days, "-"))
    lengths = span(np.where(clocked, seconds, np.nan))
    words = pc.replace_substring_regex(cells.texts.filter(spelt), r"(hr|min|sec)s|(d)\b", r"\1\2")
    lengths[spelt] = pd.to_timedelta(pc.replace_substring_regex(words, r"d\b", "D").to_pylist(), errors="coerce")
    context.refuse_strays(cells, np.isnat(lengths) & ~missing, "is not a duration like the others")
    return lengths


def in_unit(lengths: np.ndarray, written: Column, context: ColumnContext) -> np.ndarray:
    seconds = _SECONDS_IN.get((context.settings.unit or "").strip().lower())
    if seconds is None:
        advice = (
            f"Under `variables`, set {context.setting('unit: minute')}, or second, hour, day, week, month or year. "
            "If these are categories, set `type: categorical` there."
        )
        context.refuse_rows(written, ~np.isnat(lengths), "is a time, which needs a unit to be a number", advice)
    return lengths / np.timedelta64(round((seconds or 1) * 1e6), "us")
