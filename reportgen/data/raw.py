"""Columns as a file stores them, before anything is decided about their meaning."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date
from decimal import Decimal
from functools import cached_property
from pathlib import Path
from typing import TypeVar

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from reportgen.data.digest import file_digest
from reportgen.data.table import ValueLabels
from reportgen.data.values import number_text
from reportgen.data.zones import ZONED, zoned

SAMPLE_ROWS = 1000
BATCH_ROWS = 100_000
LARGEST_EXACT = 2**53
MOMENT, SPAN = "datetime64[us]", "timedelta64[us]"
_PADDING = " \t\r\n\0\x1a\u00a0\u202f\u3000\u200b\ufeff"
_NUMBER_TYPES = (float, int, Decimal, np.floating, np.integer)
_T = TypeVar("_T")


@dataclass(frozen=True)
class Cells:
    """A text column. Rows point into `texts`, so a value that repeats is converted once."""

    codes: np.ndarray
    texts: pa.Array  # trimmed, with "" for an empty cell
    stored: np.ndarray | None = None  # beside each text, the number that the file stores for it, or NaN
    categorical: bool = False  # whether the source declares these to be categories, which keep its order
    ordered: bool = False  # and whether it says that this order means something
    weights: np.ndarray | None = None  # in a batch, how many rows of the whole source each text stands for

    def __len__(self) -> int:
        return len(self.codes)

    def __getitem__(self, rows: np.ndarray | slice) -> "Cells":
        codes = self.codes[rows]
        used = np.bincount(codes, minlength=len(self.texts)) > 0
        return replace(
            self,
            codes=(np.cumsum(used, dtype=np.int32) - 1)[codes],
            texts=self.texts.filter(used),
            stored=None if self.stored is None else self.stored[used],
        )

    def rows_where(self, texts: np.ndarray) -> np.ndarray:
        """A flag for each row, from a flag for each text."""
        return np.full(len(self), texts.any()) if texts.all() or not texts.any() else texts[self.codes]

    def counts(self) -> np.ndarray:
        return np.bincount(self.codes, minlength=len(self.texts)) if self.weights is None else self.weights


Column = Cells | np.ndarray  # an array is float64, MOMENT, SPAN or ZONED


@dataclass(frozen=True)
class RawRows:
    """Some columns, by their position in the file."""

    rows: pd.Index
    columns: dict[int, Column]

    def filled(self) -> np.ndarray:
        """The number of cells that are not empty in each row."""
        counts = np.zeros(len(self.rows), np.int16)
        for column in self.columns.values():
            counts += is_filled(column)
        return counts

    def texts(self, row: int) -> list[str]:
        return [text_at(column, row) for column in self.columns.values()]

    def take(self, keep: np.ndarray) -> "RawRows":
        if keep.all():
            return self
        return RawRows(self.rows[keep], {position: column[keep] for position, column in self.columns.items()})

    def __getitem__(self, rows: slice) -> "RawRows":
        return RawRows(self.rows[rows], {position: column[rows] for position, column in self.columns.items()})

    def followed_by(self, below: "RawRows") -> "RawRows":
        columns = {position: joined([column, below.columns[position]]) for position, column in self.columns.items()}
        return RawRows(self.rows.append(below.rows), columns)


class Restart(Exception):
    """Later rows showed that earlier pieces were read amiss. Whatever raises this will do better the next time."""


def restarting(attempt: Callable[[], _T]) -> _T:
    while True:
        with suppress(Restart):
            return attempt()


@dataclass(frozen=True)
class Styles:
    """How a source shows its numbers. Each field is None if the source keeps that to itself."""

    date_system: str | None  # the year from which serial dates count
    percent_formats: dict[int, set[bool]] | None  # by column, whether its first numbers are formatted as percents


class Reader(ABC):
    """One format's way to its columns."""

    source: str
    names: list[str]
    sample: Mapping[int, Column]  # the first rows of every column
    first_row = 1
    marks: frozenset[str] = frozenset()  # the decimal marks that the file is seen to use
    point_is_usual = True  # whether 1.234 is a decimal unless something says otherwise
    laid_out = False  # whether people arranged the rows, and may have added totals and notes
    has_flags = False  # whether it is laid out as Eurostat's files are, with letters after some numbers
    remarks: tuple[str, ...] = ()  # for the terminal
    labels: Mapping[int, str] = {}
    value_labels: Mapping[int, ValueLabels] = {}

    @abstractmethod
    def read(self, positions: Sequence[int], verbatim: Collection[int] = ()) -> dict[int, Column]:
        """Whole columns. Those in `verbatim` keep their spelling, where the file holds text."""

    def pieces(self, positions: Sequence[int], verbatim: Collection[int], size: int) -> Iterator[dict[int, Column]]:
        """The columns of `read`, at most `size` rows at a time. This may raise `Restart`."""
        columns = self.read(positions, verbatim)
        for start in range(0, len(columns[positions[0]]), size):
            yield {position: column[start : start + size] for position, column in columns.items()}

    def hold(self) -> None:  # noqa: B027
        """Take in the whole of a source that arrives as a stream, so that it can be read in any order."""

    @abstractmethod
    def digest(self) -> str:
        """The SHA-256 of the data."""

    @cached_property
    def styles(self) -> Styles:
        return Styles("1900", {})


class FileReader(Reader):
    def __init__(self, path: Path) -> None:
        self.path, self.source = path, path.name

    def digest(self) -> str:
        return file_digest(self.path)


def matches(texts: pa.Array, pattern: str) -> np.ndarray:
    """Which texts match a regular expression from end to end."""
    return flags(pc.match_substring_regex(texts, f"^(?:{pattern})$"))


def among(texts: pa.Array, choices: Collection[str]) -> np.ndarray:
    return flags(pc.is_in(texts, pa.array(choices, texts.type)))


def flags(booleans: pa.Array) -> np.ndarray:
    return booleans.to_numpy(zero_copy_only=False)


def text_at(column: Column, row: int) -> str:
    return column.texts[column.codes[row]].as_py() if isinstance(column, Cells) else cell_text(column[row])


def row_texts(column: Column) -> pa.Array:
    """Every row's text, with 12 for 12.0 and no time beside a plain date."""
    if isinstance(column, Cells):
        return column.texts.take(column.codes)
    values = pa.array(column["clock"] if column.dtype == ZONED else column, from_pandas=True)
    if pa.types.is_timestamp(values.type):
        return pc.replace_substring_regex(values.cast(pa.string()), r"( 00:00:00)?\.0+$", "").fill_null("")
    try:
        return values.cast(pa.float64()).cast(pa.int64()).cast(pa.string()).fill_null("")
    except pa.ArrowException:  # not all are whole numbers
        return pa.array(map(cell_text, column), pa.string())


def joined(parts: Sequence[Column]) -> Column:
    """Pieces of one column. A query's may differ in type, and an empty one has no type of its own."""
    if len(parts) == 1:
        return parts[0]
    arrays = [part for part in parts if isinstance(part, np.ndarray)]
    if len({array.dtype for array in arrays}) == 1:
        blanks = (part for part in parts if isinstance(part, Cells))
        if not any(is_filled(part).any() for part in blanks):
            kind = arrays[0].dtype
            return np.concatenate(
                [np.full(len(part), None, kind) if isinstance(part, Cells) else part for part in parts]
            )
    cells = list(map(_as_cells, parts))
    starts = np.cumsum([0, *(len(part.texts) for part in cells[:-1])]).tolist()
    stored = None
    if any(part.stored is not None for part in cells):
        stored = np.concatenate(
            [np.full(len(part.texts), np.nan) if part.stored is None else part.stored for part in cells]
        )
    codes = np.concatenate([part.codes + start for part, start in zip(cells, starts, strict=True)])
    return replace(cells[0], codes=codes, texts=pa.concat_arrays([part.texts for part in cells]), stored=stored)


def _as_cells(column: Column) -> Cells:
    if isinstance(column, Cells):
        return column
    return replace(text_cells(row_texts(column)), stored=column if column.dtype.kind == "f" else None)


def is_mostly_distinct(sample: Cells) -> bool:
    """Whether a column's texts, like ids, repeat too seldom to be worth coding."""
    return len(sample.texts.unique()) > 0.9 * SAMPLE_ROWS


def is_filled(column: Column) -> np.ndarray:
    if isinstance(column, Cells):
        return column.rows_where(flags(pc.not_equal(column.texts, "")))
    return ~np.isnan(column["clock"] if column.dtype == ZONED else column)


def cell_text(value: object) -> str:
    if isinstance(value, str):
        return value.strip(_PADDING)
    if isinstance(value, np.void):
        value = value["clock"]
    if pd.isna(value) is True:
        return ""
    if isinstance(value, bool | np.bool_):
        return str(value).lower()
    if isinstance(value, float):
        return number_text(value)
    if isinstance(value, np.timedelta64):
        return str(pd.Timedelta(value))
    return str(value.start_time if isinstance(value, pd.Period) else value)


def text_cells(texts: pa.Array, codes: np.ndarray | None = None) -> Cells:
    trimmed = pc.utf8_trim(texts.cast(pa.string()).fill_null(""), _PADDING)
    return Cells(np.arange(len(texts), dtype=np.int32) if codes is None else codes, trimmed)


def span(counts: np.ndarray, seconds_each: float = 1) -> np.ndarray:
    with np.errstate(invalid="ignore"):
        return np.round(counts * (seconds_each * 1e6)).astype(SPAN)


def widened(numbers: np.ndarray) -> np.ndarray:
    """Floats as float64, by way of their shortest decimal: single precision holds 0.2 as 0.200000003."""
    if numbers.dtype == np.float32:
        return pa.array(numbers).cast(pa.string()).cast(pa.float64()).to_numpy()
    return numbers.astype(str).astype(float) if numbers.dtype == np.float16 else numbers


def in_tables(batches: Iterator[pa.RecordBatch], size: int) -> Iterator[pa.Table]:
    """Arrow's batches, which are as long as its blocks happen to be, cut to one length."""
    held: list[pa.RecordBatch] = []
    for batch in batches:
        held.append(batch)
        while sum(map(len, held)) >= size:
            table = pa.Table.from_batches(held)
            yield table[:size]
            held = table[size:].to_batches()
    if sum(map(len, held)):
        yield pa.Table.from_batches(held)


def from_dictionary(array: pa.ChunkedArray) -> Cells:
    whole = array.combine_chunks()
    return text_cells(whole.dictionary, whole.indices.to_numpy())


def from_arrow(array: pa.ChunkedArray) -> Column:
    kind = array.type
    if pa.types.is_dictionary(kind):
        whole = array.combine_chunks()
        codes = whole.indices.cast(pa.int32()).fill_null(-1).to_numpy()
        return _declared_categories(whole.dictionary.to_pandas(), codes, kind.ordered)
    if pa.types.is_timestamp(kind) and kind.tz:
        clock, universal = (_moments(moments) for moments in (pc.local_timestamp(array), array))
        return zoned(clock, clock - universal)
    if pa.types.is_timestamp(kind) or pa.types.is_date(kind):
        return _moments(array)
    if pa.types.is_duration(kind):
        return array.cast(pa.duration("us"), safe=False).to_numpy()
    if pa.types.is_floating(kind):
        return widened(array.to_numpy())
    if pa.types.is_integer(kind):
        if all(abs(end or 0) <= LARGEST_EXACT for end in pc.min_max(array).as_py().values()):
            return array.cast(pa.float64()).to_numpy()
        array = array.cast(pa.string())  # long ids would run together as floats
    if array.type in (pa.string(), pa.large_string(), pa.string_view(), pa.bool_()):
        return from_dictionary(array.cast(pa.string()).fill_null("").dictionary_encode())
    return from_objects(array.to_pylist())


def _moments(array: pa.ChunkedArray) -> np.ndarray:
    return array.cast(pa.timestamp("us"), safe=False).to_numpy()


def _declared_categories(levels: pd.Series | pd.Index, codes: np.ndarray, ordered: bool) -> Cells:
    """A code of -1 is missing."""
    listed = _mixed_cells([*(levels.to_numpy() if levels.dtype == np.float32 else levels), None])
    return replace(listed, codes=listed.codes[codes], categorical=True, ordered=ordered)[:]


def from_series(series: pd.Series) -> Column:
    if isinstance(series.dtype, pd.CategoricalDtype):
        return _declared_categories(series.cat.categories, series.cat.codes.to_numpy(), series.cat.ordered)
    if isinstance(series.dtype, pd.PeriodDtype):
        series = series.dt.start_time
    is_plain = series.dtype.kind in "biufMm" and not isinstance(series.dtype, pd.SparseDtype)
    if is_plain or isinstance(series.dtype, pd.StringDtype):
        return from_arrow(pa.table({"values": series})["values"])
    return from_objects(series.tolist())


def from_objects(values: Sequence[object]) -> Column:
    """Python values, which in a sheet or a SQLite column may be of any mix of types."""
    types = set(map(type, values))
    if types <= {str, type(None)}:
        return from_arrow(pa.chunked_array([pa.array(values, pa.string())]))
    if types <= {float, int, Decimal, type(None)}:
        numbers = np.array(values, dtype=float)
        if types <= {float, type(None)} or not (np.abs(numbers) >= LARGEST_EXACT).any():
            return numbers
    elif types <= {date, type(None)}:
        return from_arrow(pa.chunked_array([pa.array(values, pa.date32())]))
    return _mixed_cells(values)


def _is_number(value: object) -> bool:
    return isinstance(value, _NUMBER_TYPES) and not isinstance(value, bool | np.timedelta64)


def _mixed_cells(values: Sequence[object]) -> Cells:
    distinct: dict[tuple[str, bool], int] = {}
    keys = ((cell_text(value), _is_number(value)) for value in values)
    codes = np.fromiter((distinct.setdefault(key, len(distinct)) for key in keys), np.int32, len(values))
    stored = np.array([float(text) if text and is_number else np.nan for text, is_number in distinct])
    return Cells(codes, pa.array([text for text, _ in distinct], pa.string()), stored)
