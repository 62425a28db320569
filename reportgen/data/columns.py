"""A stored column becomes numbers, dates or categories, or is refused with its row and the key that settles it."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from reportgen.config.source import DataConfig
from reportgen.data import dates
from reportgen.data.categories import text_categories, value_categories
from reportgen.data.numerals import MARKS, Numerals, other_mark, plain_numbers, take_apart
from reportgen.data.raw import LARGEST_EXACT, SAMPLE_ROWS, Cells, Column, Reader, among, cell_text, matches
from reportgen.data.table import Kind
from reportgen.data.values import ALWAYS_MISSING, USUALLY_MISSING, quoted
from reportgen.errors import InputError

Typed: TypeAlias = np.ndarray | pd.Categorical
_MANY_LEVELS = 12


@dataclass(frozen=True)
class Conversion:
    """The reading of one column."""

    name: str
    kind: Kind | None
    rows: pd.Index
    spec: DataConfig
    reader: Reader
    among_numbers: Callable[[str], bool]  # whether the file uses a marker in some column of numbers
    case_sensitive: bool

    def typed(self, column: Column) -> Typed:
        if not isinstance(column, Cells):
            return self._finished(column)
        if (self.kind is None and column.ordered) or self.kind in ("categorical", "identifier"):
            return self._categories(column)
        values = self._numbers(column)
        if values is None:
            values = self._dates(column)
        return self._words(column) if values is None else self._finished(values[column.codes])

    def measurements(self, column: Column) -> np.ndarray | None:
        """The column if it plainly holds numbers, with no time spent on any other kind."""
        if isinstance(column, Cells):
            values = None if column.ordered else self._numbers(column)
            if values is None:
                return None
            column = values[column.codes]
        if column.dtype.kind != "f" or np.isinf(column).any() or np.isnan(column).all():
            return None
        return self._without_codes(column)

    def _numbers(self, cells: Cells) -> np.ndarray | None:
        """The value of each text, or None if this is not a column of numbers."""
        missing = self._gaps(cells.texts)
        if self._file_mark(".") == "." and (plain := plain_numbers(cells.texts, missing)) is not None:
            return plain if not missing.all() or self.kind or len(cells.texts) < 2 else None
        if self.kind != "numeric" and not matches(cells.texts, r"(?s)[^0-9]{0,6}[0-9０-９].*").any():
            return None
        stored = np.full(len(missing), np.nan) if cells.stored is None else cells.stored
        written = ~missing & np.isnan(stored)
        numerals = take_apart(pc.if_else(written, cells.texts, ""))
        numeric = (numerals.fits["."] | numerals.fits[","] | ~written) & ~missing
        with_unit = numerals.has_unit()
        if self.kind is None and with_unit.sum() > _MANY_LEVELS and self._mostly(cells, numeric, missing):
            self._refuse(
                cells, with_unit, "has a unit beside the number", self._settings("numeric", "to drop the unit")
            )
        if self.kind != "numeric":
            numeric &= ~with_unit
            if not self._mostly(cells, numeric, missing):
                return None
        mark = self._mark(cells, numerals)
        values = np.where(written, numerals.values(mark), np.where(missing, np.nan, stored))
        strays = ~missing & (~numeric | np.isnan(values))
        if strays.any() and self.kind in ("categorical", "identifier", "date"):
            return None
        self._refuse(cells, strays, "is not a number", self._stray_advice())
        self._check_symbols(cells, numerals, written & (values != 0))
        return values

    def _without_codes(self, values: np.ndarray) -> np.ndarray:
        """Numbers, with those listed under `missing` taken out."""
        if not self.spec.missing:
            return values
        numerals = take_apart(pa.array(self.spec.missing, pa.string()))
        codes = np.where(numerals.fits["."], numerals.values("."), numerals.values(","))
        # A single-precision file stores 99.9 as 99.90000153.
        with np.errstate(over="ignore"):
            return np.where(np.isin(values, [*codes, *codes.astype(np.float32)]), np.nan, values)

    def _finished(self, values: np.ndarray) -> Typed:
        if values.dtype.kind == "f":
            values = self._without_codes(values)
            self._refuse_rows(values, np.isinf(values), "is infinite", "Correct it, or leave the cell empty.")
            if self.kind == "date":
                moments = dates.from_numbers(values)
                advice = f"Write it like 2024-01-31, or remove `type: date` from `variables.{self.name}`."
                self._refuse_rows(values, np.isnan(moments) & ~np.isnan(values), "is not a date", advice)
                return moments
        elif self.kind == "numeric":
            raise InputError(f"'{self.name}' holds dates. Remove `type: numeric` from `variables.{self.name}`.")
        return value_categories(values) if self.kind in ("categorical", "identifier") else values

    def _categories(self, cells: Cells) -> pd.Categorical:
        values = self._codes(cells)
        if values is None and not cells.ordered:
            values = self._dates(cells)
        if values is None:
            return self._words(cells)
        levels = value_categories(values, in_order=not cells.ordered)
        return pd.Categorical.from_codes(levels.codes[cells.codes], dtype=levels.dtype, validate=False)

    def _codes(self, cells: Cells) -> np.ndarray | None:
        """Categories that are all plain numbers, provided that nothing is lost by reading them so."""
        missing = self._gaps(cells.texts)
        if not (matches(cells.texts, r"[-+]?\d*[.,]?\d+(?:[eE][-+]\d+)?") | missing).all():
            return None
        try:
            values = self._numbers(cells)
        except InputError:
            return None
        if values is None or (np.abs(values) >= LARGEST_EXACT).any():
            return None
        values = self._without_codes(values)
        present = ~np.isnan(values)
        if (matches(cells.texts, r"0\d+") & present).any():
            merged = len(np.unique(values[present])) < len(cells.texts.filter(present).unique())
            if merged or self.kind == "identifier":
                return None
        return values

    def _dates(self, cells: Cells) -> np.ndarray | None:
        if self.kind != "date" and not dates.might_be_dates(cells.texts[:SAMPLE_ROWS]).any():
            return None
        missing = self._gaps(cells.texts)
        texts = cells.texts.filter(~missing)
        readings = dates.readings(texts, periods=self.kind == "date")
        orders = (self.spec.date_order,) if self.spec.date_order else dates.likely_orders(texts)
        failures = {order: np.isnat(readings[order]).sum() for order in orders}
        best = [order for order in orders if failures[order] == min(failures.values())]
        first, last = (np.full(len(missing), "NaT", dates.MOMENT) for _ in range(2))
        first[~missing], last[~missing] = readings[best[0]], readings[best[-1]]
        strays = np.isnat(first) & ~missing
        twofold = (first != last) & ~np.isnat(first)
        if self.kind != "date" and not self._mostly(cells, ~np.isnat(first), missing):
            return None
        if self.kind in ("categorical", "identifier") and (strays | twofold).any():
            return None
        self._refuse(cells, strays, "is not a date like the others", self._stray_advice())
        advice = "Under `data`, set `date_order: dmy` or `date_order: mdy`."
        self._refuse(cells, twofold, "could have the day or the month first", advice)
        return first

    def _words(self, cells: Cells) -> pd.Categorical:
        missing = among(cells.texts, ALWAYS_MISSING) | self._declared(cells.texts)
        for marker in cells.texts.filter(self._gaps(cells.texts) & ~missing).unique().to_pylist():
            found = among(cells.texts, [marker])
            if marker.lower() != "none" and self.among_numbers(marker):
                missing |= found
            elif marker == "NA" and self.spec.missing is None:
                advice = "Under `data`, set `missing: [NA]` if it is missing, or `missing: []` if it is a name."
                self._refuse(cells, found, "could mean a missing value or a name such as North America", advice)
        return text_categories(cells, missing, self.case_sensitive)

    def _declared(self, texts: pa.Array) -> np.ndarray:
        return among(pc.utf8_lower(texts), [marker.strip().lower() for marker in self.spec.missing or ()])

    def _gaps(self, texts: pa.Array) -> np.ndarray:
        """The texts that stand for a missing number or date."""
        markers = (*ALWAYS_MISSING, *USUALLY_MISSING, *(self.spec.missing or ()))
        return among(pc.utf8_lower(texts), [marker.strip().lower() for marker in markers])

    def _file_mark(self, written: str) -> str | None:
        """The file's decimal mark, for a column that uses `written` and does not show what it means by it."""
        if self.spec.decimal:
            return MARKS[self.spec.decimal]
        marks = self.reader.marks | ({"."} if written == "." and self.reader.point_is_usual else set())
        return next(iter(marks)) if len(marks) == 1 else None

    def _mark(self, cells: Cells, numerals: Numerals) -> str:
        if self.spec.decimal:
            return MARKS[self.spec.decimal]
        votes = {mark: numerals.only(mark).sum() for mark in ".,"}
        if any(votes.values()):
            return max(votes, key=votes.__getitem__)
        used = [mark for mark in ".," if numerals.twofold(mark).any()]
        if not used or (among(numerals.symbols, ["$", "£"]).any() and "," not in self.reader.marks):
            return "."
        if mark := self._file_mark(used[0]):
            return mark
        words = {mark: word for word, mark in MARKS.items()}
        advice = (
            f"Under `data`, set `decimal: {words[used[0]]}` if it has three decimals, "
            f"or `decimal: {words[other_mark(used[0])]}` if it is in the thousands."
        )
        self._refuse(cells, numerals.twofold(used[0]), "could be read in two ways", advice)
        return "."

    def _check_symbols(self, cells: Cells, numerals: Numerals, written: np.ndarray) -> None:
        """Two currencies or units, or percents among plain numbers, are not on one scale."""
        symbols = pc.value_counts(numerals.symbols.filter(written)).to_pylist()
        named = [entry["values"] for entry in sorted(symbols, key=lambda entry: -entry["counts"]) if entry["values"]]
        if not named:
            return
        odd = written & ~among(numerals.symbols, named[:1] if "%" in named else ["", named[0]])
        if "%" in named and cells.stored is not None:
            odd |= np.nan_to_num(cells.stored) != 0
        self._refuse(cells, odd, f"is not in {named[0]}, as other rows are", "Write the whole column in one unit.")

    @staticmethod
    def _mostly(cells: Cells, good: np.ndarray, missing: np.ndarray) -> bool:
        bad = ~good & ~missing
        if not good.any() or good.sum() > _MANY_LEVELS * bad.sum():
            return bool(good.any())
        counts = cells.counts()
        return bool(counts[good].sum() >= counts[bad].sum())

    def _settings(self, kind: str, purpose: str) -> str:
        return f"Under `variables`, set `{self.name}: {{type: {kind}}}` {purpose}."

    def _stray_advice(self) -> str:
        return "Correct it, or list it under `data.missing`. " + self._settings(
            "categorical", "if these are categories"
        )

    def _refuse(self, cells: Cells, texts: np.ndarray, cause: str, advice: str) -> None:
        if texts.any():
            self._refuse_rows(cells.texts.take(cells.codes), texts[cells.codes], cause, advice)

    def _refuse_rows(self, values: np.ndarray | pa.Array, faulty: np.ndarray, cause: str, advice: str) -> None:
        if faulty.any():
            first, others = int(faulty.argmax()), int(faulty.sum()) - 1
            more = f" (and {others:,} more {'row' if others == 1 else 'rows'})" if others else ""
            place = f"{self.reader.source}, row {self.rows[first]}{more}"
            raise InputError(f"{place}: {quoted(cell_text(values[first]))} in '{self.name}' {cause}. {advice}")
