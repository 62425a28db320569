"""The two forms of a column during analysis: floats (dates are days since 1970), or codes into levels."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from reportgen.data.table import DataTable
from reportgen.data.values import parse_moment

Array = NDArray[Any]
Values = Array | float  # one for each row, or one for all
Level = float | str
DAY = np.timedelta64(1, "D")
EPOCH = np.datetime64("1970-01-01")
TRUTH = {"no": 0.0, "n": 0.0, "false": 0.0, "nein": 0.0, "yes": 1.0, "y": 1.0, "true": 1.0, "ja": 1.0}


@dataclass(frozen=True, eq=False)
class Coded:
    """A code of -1 is missing."""

    codes: Any
    levels: tuple[Level, ...]
    labels: tuple[str, ...] = ()  # value labels stored in the file
    ordered: bool = False  # the source ranks its words

    def __getitem__(self, rows: Array | slice) -> "Coded":
        return replace(self, codes=self.codes[rows])

    @property
    def texts(self) -> tuple[str, ...]:
        """Each level as its file shows it."""
        return self.labels or tuple(map(level_text, self.levels))

    def spread(self, per_level: Sequence[float] | Array) -> Array:
        """One number for each level, as one for each row."""
        return np.append(np.asarray(per_level, dtype=float), np.nan)[self.codes]

    def reordered(self, order: Sequence[int] | Array) -> "Coded":
        """With only these levels, in this order."""
        recode = np.full(len(self.levels) + 1, -1, dtype=np.int32)
        recode[np.asarray(order)] = np.arange(len(order))
        labels = tuple(self.labels[code] for code in order) if self.labels else ()
        return Coded(recode[self.codes], tuple(self.levels[code] for code in order), labels, self.ordered)

    def led_by(self, first: Sequence[int]) -> "Coded":
        """With these levels moved to the front."""
        order = list(dict.fromkeys([*first, *range(len(self.levels))]))
        return self if order == sorted(order) else self.reordered(order)

    def lies_within(self, outer: "Coded") -> bool:
        """Whether each level occurs in only one level of another complete column, as towns do in counties."""
        home = np.zeros(len(self.levels), dtype=outer.codes.dtype)
        home[self.codes] = outer.codes
        return bool(np.all(home[self.codes] == outer.codes))

    def find(self, typed: Level) -> int | None:
        """The code of the level that a user means: as typed, in another case, by its label, or as the same number."""
        if typed in self.levels:
            return self.levels.index(typed)
        for choices in (self.labels, self.levels):
            if alike := [code for code, choice in enumerate(choices) if same_level(choice, typed)]:
                return alike[0] if len(alike) == 1 else None  # where case tells levels apart, it must match
        return None


Column = Array | Coded


def column_of(table: DataTable, name: str) -> Column:
    series = table.frame[name]
    if isinstance(series.dtype, pd.CategoricalDtype):
        levels = tuple(series.cat.categories.tolist())
        stored = table.value_labels.get(name)
        labels = tuple(stored.get(level, level_text(level)) for level in levels) if stored else ()
        return Coded(series.cat.codes.to_numpy(), levels, labels, bool(series.cat.ordered))
    return days(series) if series.dtype.kind == "M" else series.to_numpy()


def days(moments: Collection[object]) -> Array:
    return (pd.DatetimeIndex(moments).tz_localize(None).to_numpy() - EPOCH) / DAY


def moment(day: float) -> pd.Timestamp:
    return pd.Timestamp(EPOCH + np.timedelta64(round(day * 86_400), "s"))


def categorical(column: Column) -> Coded:
    """A complete column as codes, with only the levels that occur."""
    if isinstance(column, Coded):
        present = np.flatnonzero(np.bincount(column.codes, minlength=len(column.levels)))
        return column if len(present) == len(column.levels) else column.reordered(present)
    return as_coded(column)


def as_coded(column: Column) -> Coded:
    """It may have gaps."""
    if isinstance(column, Coded):
        return column
    codes, levels = pd.factorize(column, sort=True)
    return Coded(codes.astype(np.int32), tuple(levels.tolist()))


def crossed(columns: Sequence[Column]) -> Coded:
    """Each combination of some complete columns that occurs."""
    first, *others = map(categorical, columns)
    for other in others:
        pairs = categorical(first.codes.astype(np.int64) * len(other.levels) + other.codes)
        sides = np.divmod(np.array(pairs.levels, dtype=np.int64), len(other.levels))
        left, right = first.texts, other.texts
        first = Coded(pairs.codes, tuple(f"{left[i]}:{right[j]}" for i, j in zip(*sides, strict=True)))
    return first


def codes_among(column: Column, known: Coded) -> Array:
    """Each row's code among another column's levels, or −1. A level may differ by case, spaces or its label."""
    codes, levels = (column.codes, column.levels) if isinstance(column, Coded) else pd.factorize(column)
    exact = {level: code for code, level in enumerate(known.levels)}
    found = [exact.get(level, -1) for level in levels]
    if -1 in found:
        alike: dict[Level, int] = {}
        for code, spelling in (*enumerate(known.levels), *enumerate(known.labels)):
            key = _plainly(spelling)
            alike[key] = code if alike.get(key, code) == code else -1
        found = [
            code if code >= 0 else alike.get(_plainly(level), -1) for code, level in zip(found, levels, strict=True)
        ]
    return np.array([*found, -1], dtype=np.int32)[codes]


def _plainly(level: Level) -> Level:
    text = " ".join(level_text(level).casefold().split())
    return float(text) if re.fullmatch(r"-?\d{1,15}(\.\d+)?", text) else TRUTH.get(text, text)


def is_missing(column: Column) -> Array:
    return column.codes < 0 if isinstance(column, Coded) else np.isnan(column)


def typed_number(text: Level) -> float | None:
    """A number, a yes or no, or a date, as typed in a config."""
    try:
        value = float(text)
    except ValueError:
        word = str(text).strip().casefold()
        if word in TRUTH:
            return TRUTH[word]
        return None if (date := parse_moment(word.upper())) is None else float(days([date])[0])
    return value if np.isfinite(value) else None


def same_level(level: Level, typed: Level) -> bool:
    if isinstance(level, str):
        ours, theirs = (" ".join(level_text(value).casefold().split()) for value in (level, typed))
        return ours == theirs or (ours in TRUTH and TRUTH[ours] == typed_number(typed))
    return level == typed_number(typed)


def level_text(level: Level) -> str:
    return level if isinstance(level, str) else f"{level:.15g}"


def thinned(count: int, most: int) -> Array | slice:
    """All rows, or a fixed pseudo-random choice of them when there are more than `most`."""
    return slice(None) if count <= most else np.sort(np.random.default_rng(0).choice(count, most, replace=False))
