"""Stata and SPSS files. Their declared missing codes arrive as missing, and their labels apart from their codes."""

import re
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path

import numpy as np
import pyreadstat

from reportgen.data.categories import fold
from reportgen.data.failures import as_damage
from reportgen.data.raw import MOMENT, SAMPLE_ROWS, Column, FileReader, cell_text, from_objects, span, widened
from reportgen.data.table import Wanted

Values = list[str | float | None]
_SPSS_EPOCH = np.datetime64("1582-10-14", "us")
_SPSS_DATE = re.compile(r"([AEJS]?DATE|DATETIME|YMDHMS|MOYR|QYR|WKYR)[\d.]*")
_SPSS_DURATION = re.compile(r"[DM]?TIME[\d.]*")
_STATA_EPOCH = np.datetime64("1960-01-01", "us")
_STATA_DATE = re.compile(r"%-?(?:t(?P<unit>[cCdwmqhy])|d)(?P<mask>.*)")
_MONTHS_IN = {"m": 1, "q": 3, "h": 6, "y": 12}
# Each of these months began after a leap second, which %tC counts.
_AFTER_LEAP_SECONDS = np.array(
    [f"{year}-01" for year in (*range(1973, 1981), 1988, 1990, 1991, 1996, 1999, 2006, 2009, 2017)]
    + [f"{year}-07" for year in (1972, 1981, 1982, 1983, 1985, 1992, 1993, 1994, 1997, 2012, 2015)],
    MOMENT,
)


class Labelled(FileReader):
    def __init__(self, path: Path, encoding: str | None, wanted: Wanted) -> None:
        super().__init__(path)
        self._encoding = encoding
        # A column that is numeric only by way of its unit may hold times of day.
        timed = {fold(name) for name, settings in wanted.settings.items() if settings.unit and not settings.type}
        self._plain_numbers = {fold(name) for name, kind in wanted.kinds.items() if kind == "numeric"} - timed
        head, self._about = self._load(row_limit=SAMPLE_ROWS)
        self._fields = self._about.column_names
        self.names = [cell_text(name) for name in self._fields]
        self.sample = {position: self._column(name, head) for position, name in enumerate(self._fields)}
        self.labels, self.value_labels = {}, {}
        for position, name in enumerate(self._fields):
            if label := cell_text(self._about.column_names_to_labels.get(name)):
                self.labels[position] = " ".join(label.split())
            # Stata's own missing values, .a to .z, can be labelled too.
            holds_text = self._about.readstat_variable_types[name] == "string"
            self.value_labels[position] = {
                code.strip() if isinstance(code, str) else float(code): " ".join(label.split())
                for code, label in self._about.variable_value_labels.get(name, {}).items()
                if isinstance(code, str) == holds_text and label.strip()
            }

    def read(self, positions: Sequence[int], verbatim: Collection[int] = ()) -> dict[int, Column]:
        return self._rows(positions)

    def pieces(self, positions: Sequence[int], verbatim: Collection[int], size: int) -> Iterator[dict[int, Column]]:
        with self.path.open("rb") as file:
            is_compressed = self.path.suffix.lower() != ".dta" and any(file.read(76)[72:])  # by SPSS's header
        if is_compressed:  # ReadStat would go through it from the top for each piece
            yield from super().pieces(positions, verbatim, size)
            return
        start = 0
        while len((piece := self._rows(positions, start, size))[positions[0]]):
            yield piece
            start += size

    def _rows(self, positions: Sequence[int], start: int = 0, count: int = 0) -> dict[int, Column]:
        values, _ = self._load(count, start, [self._fields[position] for position in positions])
        return {position: self._column(self._fields[position], values) for position in positions}

    def _load(
        self, row_limit: int = 0, row_offset: int = 0, usecols: list[str] | None = None
    ) -> tuple[dict[str, Values], pyreadstat.metadata_container]:
        load = pyreadstat.read_dta if self.path.suffix.lower() == ".dta" else pyreadstat.read_sav
        failures = (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, ValueError, OverflowError)
        with as_damage(self.source, *failures, advice=" If its text is in an older encoding, set `data.encoding`."):
            return load(
                self.path,
                encoding=self._encoding,
                output_format="dict",
                disable_datetime_conversion=True,  # it knows only a few of the formats
                row_limit=row_limit,
                row_offset=row_offset,
                usecols=usecols,
            )

    def _column(self, name: str, values: dict[str, Values]) -> Column:
        storage, display = self._about.readstat_variable_types[name], self._about.original_variable_types[name] or ""
        if storage == "string":
            return from_objects(list(values[name]))
        numbers = np.array(values[name], float)
        if _SPSS_DURATION.fullmatch(display):
            return span(numbers)
        if fold(name) not in self._plain_numbers:
            if _SPSS_DATE.fullmatch(display):
                return _SPSS_EPOCH + span(numbers)
            if found := _STATA_DATE.fullmatch(display):
                return _stata_dates(numbers, found["unit"] or "d", found["mask"])
        return widened(numbers.astype(np.float32)) if storage == "float" else numbers


def _stata_dates(counts: np.ndarray, unit: str, mask: str) -> np.ndarray:
    """A period is its first day. Years count from 0, and everything else from 1960."""
    if unit == "d":
        return _STATA_EPOCH + span(np.floor(counts), 86_400)
    if unit == "w":  # every year has 52, from the first of January
        years, weeks = np.divmod(np.floor(counts), 52)
        return _stata_dates(12 * years, "m", mask) + span(weeks, 7 * 86_400)
    if unit in _MONTHS_IN:
        months = np.floor(counts - 1960 * (unit == "y")) * _MONTHS_IN[unit]
        return (np.datetime64("1960-01") + months.astype("timedelta64[M]")).astype(MOMENT)
    elapsed = span(counts, 0.001)
    shows_only_time = mask and not re.search("CC|YY|JJJ|NN|DD|MON", mask.upper())
    if shows_only_time and not (np.abs(elapsed) > np.timedelta64(365, "D")).any():
        return elapsed
    moments = _STATA_EPOCH + elapsed
    if unit == "C":
        leaps = np.sort(_AFTER_LEAP_SECONDS) + np.arange(len(_AFTER_LEAP_SECONDS)).astype("timedelta64[s]")
        moments -= np.searchsorted(leaps, moments, "right").astype("timedelta64[s]")
    return moments
