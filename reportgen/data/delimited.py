"""CSV and its relatives. The two ends of the file show its layout, and then Arrow parses it."""

import csv
import gzip
import re
import zlib
from collections.abc import Collection, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import cached_property
from itertools import islice
from pathlib import Path
from statistics import mode

import numpy as np
import pyarrow as pa
from pyarrow import csv as arrow_csv

from reportgen.config.source import DataConfig
from reportgen.data.failures import as_damage
from reportgen.data.layout import Header, Row, filled_width, find_header, names_and_first_row, rows_to_search
from reportgen.data.numerals import MARKS, OPTIONS, marks_seen
from reportgen.data.raw import (
    LARGEST_EXACT,
    SAMPLE_ROWS,
    Cells,
    Column,
    FileReader,
    Restart,
    among,
    from_dictionary,
    in_tables,
    is_mostly_distinct,
    matches,
    text_cells,
)
from reportgen.data.table import Wanted
from reportgen.data.textfile import LONGEST_FIELD, TextFile
from reportgen.data.values import ALWAYS_MISSING, USUALLY_MISSING
from reportgen.errors import InputError

_DELIMITERS = ",;\t| "
_GAPS = (*ALWAYS_MISSING, *USUALLY_MISSING, *map(str.upper, USUALLY_MISSING), "None")
_CODED_TEXT = pa.dictionary(pa.int32(), pa.string())
_MOST_RETRIES = 2


class Delimited(FileReader):
    laid_out = True
    sample: dict[int, Cells]

    def __init__(self, path: Path, spec: DataConfig, wanted: Wanted) -> None:
        super().__init__(path)
        self._spec = spec
        self._with_strays: set[int] = set()  # columns that began as plain numbers and did not go on so
        with self._explaining():
            self._file = TextFile(path, spec.encoding)
            self._find_table(wanted)
            self._take_sample()
        if not spec.encoding and not self._file.encoding.startswith("utf"):
            advice = "If its letters come out wrong, set `data.encoding`."
            self.remarks = (f"{self.source} is not Unicode, and was read as {self._file.encoding}. {advice}",)

    def read(self, positions: Sequence[int], verbatim: Collection[int] = ()) -> dict[int, Column]:
        types = {position: self._type(position, position in verbatim) for position in positions}
        with self._explaining():
            parsed = self._parse(types).columns
            columns = {position: _column(parsed.pop(0)) for position in types}
        pa.default_memory_pool().release_unused()
        long_ids = [at for at, column in columns.items() if isinstance(column, np.ndarray) and _is_long(column)]
        return columns | self.read(long_ids, long_ids) if long_ids else columns

    def pieces(self, positions: Sequence[int], verbatim: Collection[int], size: int) -> Iterator[dict[int, Column]]:
        types = {at: self._type(at, at in verbatim or at in self._with_strays) for at in positions}
        with self._explaining():
            try:
                tables = in_tables(self._stream(types), size)
                yield from _one_ahead(dict(zip(types, map(_piece, table.columns), strict=True)) for table in tables)
            except pa.ArrowInvalid as error:
                # Text is slower than numbers and evening slower still, so each is kept for the files that need it.
                numeric = {at for at, kind in types.items() if pa.types.is_primitive(kind)}
                blamed = numeric & {int(at) for at in re.findall(r"In CSV column #(\d+)", str(error))}
                if not blamed and not self._suits_arrow:
                    raise
                self._with_strays |= numeric if len(self._with_strays) >= _MOST_RETRIES and blamed else blamed
                self._suits_arrow &= bool(blamed)
                raise Restart from None

    def _find_table(self, wanted: Wanted) -> None:
        spec, count = self._spec, rows_to_search(self._spec)
        with self._file.open() as file:
            opening = "".join(islice(file, count))
        if opening.count("\0") > len(opening) / 3:
            raise UnicodeError
        delimiters = spec.delimiter or [mark for mark in _DELIMITERS if mark in opening or mark == ","]
        heads = {delimiter: self._file.head(delimiter, count) for delimiter in delimiters}
        spaced = heads.get(" ", [])
        if opening.startswith('"') and {len(row) - len(spaced[0]) for row in spaced[1:]} == {1}:
            spaced[0] = ["", *spaced[0]]  # R's write.table gives its row names no heading
        found = {key: header for key, rows in heads.items() if (header := find_header(rows, wanted, spec))}
        if " " in found and len(found) > 1:
            header = found.pop(" ")
            rival = max(found, key=found.__getitem__)
            is_one_column = filled_width(heads[rival][found[rival].index]) == 1 and not found[rival].required
            if _is_set_out_by_spaces(spaced, header) and (header > found[rival] or is_one_column):
                found = {" ": header}
        if not found:
            raise InputError(f"{self.source} is empty{' at `data.header`' if opening.strip() else ''}. Check the file.")
        self._delimiter = max(found, key=found.__getitem__)
        rows, header = heads[self._delimiter], found[self._delimiter]
        self.names, self.first_row = names_and_first_row(rows, header, spec, self.source)
        self.point_is_usual = self._delimiter in ", "
        self.has_flags = re.search(r"(?i)\\time|\bgeo\b|\d \t", opening) is not None
        self._suits_arrow = f'{self._delimiter} "' not in opening and not self._file.quotes % 2
        self._suits_arrow &= not (self._delimiter == " " and "  " in opening)

    def _take_sample(self) -> None:
        self._lines_above, rows = self._file.rows_from(self._delimiter, self.first_row, SAMPLE_ROWS)
        # A delimiter may end the header and not the rows, or the rows and not the header.
        usual = mode([len(row) for row in rows if row] or [0])
        if filled_width(self.names) <= usual < len(self.names):
            self.names = self.names[:usual]
        width = len(self.names)
        foot = self._file.foot(self._delimiter) if len(rows) == SAMPLE_ROWS else []
        self._suits_arrow &= {len(row) for row in (*rows, *foot) if row} == {width}
        flat = pa.array([cell for row in rows for cell in (row + [""] * width)[:width]], pa.string())
        texts = text_cells(flat).texts
        self.sample = {
            position: Cells(np.arange(len(rows)), texts.take(np.arange(position, len(texts), width)))
            for position in range(width)
        }
        self.marks = marks_seen(texts[:20_000])
        likely = self.marks | ({"."} if self.point_is_usual else set())
        self._mark = MARKS[self._spec.decimal] if self._spec.decimal else min(likely) if len(likely) == 1 else None

    def _type(self, position: int, verbatim: bool) -> pa.DataType:
        """Plain numbers are left to the parser. Until the decimal mark is known, only whole numbers are plain."""
        mark, texts = self._mark, self.sample[position].texts
        written = texts.filter(~among(texts, _GAPS))
        plain = rf"-?\d*(?:[{mark}]\d*)?(?:[eE][-+]?\d+)?" if mark else r"-?\d+"
        # 1.200 beside 850, and 1,3 beside 2, are for the whole column's spelling to settle.
        doubtful = mark and matches(written, rf"-?[1-9]\d{{0,2}}(?:[{mark}]\d{{3}})?|0|{OPTIONS}").all()
        if len(written) and not verbatim and not doubtful and matches(written, plain).all():
            return pa.float64() if mark else pa.int64()
        return pa.string() if is_mostly_distinct(self.sample[position]) else _CODED_TEXT

    def _parse(self, types: dict[int, pa.DataType]) -> pa.Table:
        try:
            return self._table(types)
        except pa.ArrowInvalid:
            # The middle of the file is unlike its ends, so nothing is assumed of its rows or values.
            self._suits_arrow = False
            return self._table({position: self._type(position, verbatim=True) for position in types})

    def _table(self, types: dict[int, pa.DataType]) -> pa.Table:
        with self._bytes() if self._suits_arrow else pa.BufferReader(self._evened) as stream:
            return arrow_csv.read_csv(stream, *self._options(types))

    def _stream(self, types: dict[int, pa.DataType]) -> Iterator[pa.RecordBatch]:
        if self._suits_arrow:
            with self._bytes() as stream:
                yield from arrow_csv.open_csv(stream, *self._options(types))
        else:
            for part in self._evened_parts():
                yield from arrow_csv.read_csv(pa.BufferReader(part), *self._options(types)).to_batches()

    def _bytes(self) -> pa.NativeFile:
        return pa.input_stream(self.path, compression="gzip" if self._file.gzipped else None)

    def _options(self, types: dict[int, pa.DataType]) -> tuple[object, ...]:
        names = [str(position) for position in range(len(self.names))]
        if self._suits_arrow:
            encoding = self._file.encoding.removesuffix("-sig")  # Arrow passes over the mark itself
            reading = arrow_csv.ReadOptions(column_names=names, skip_rows=self._lines_above, encoding=encoding)
        else:
            reading = arrow_csv.ReadOptions(column_names=names, block_size=2 * LONGEST_FIELD)
        parsing = arrow_csv.ParseOptions(
            delimiter=self._delimiter, newlines_in_values=self._file.quotes > 0, ignore_empty_lines=False
        )
        converting = arrow_csv.ConvertOptions(
            column_types={str(position): kind for position, kind in types.items()},
            include_columns=[str(position) for position in types],
            null_values=_GAPS,
            decimal_point=self._mark or ".",
        )
        return reading, parsing, converting

    def _evened_parts(self) -> Iterator[bytes]:
        return self._file.evened(self._delimiter, self.names, self.first_row, self._spec)

    @cached_property
    def _evened(self) -> bytes:
        return b"".join(self._evened_parts())

    @contextmanager
    def _explaining(self) -> Iterator[None]:
        try:
            with as_damage(self.source, csv.Error, pa.ArrowException, EOFError, zlib.error, gzip.BadGzipFile):
                yield
        except UnicodeError:
            advice = (
                "If it is a text file, set `data.encoding`, such as cp1250 or utf-16-le, or save it again as UTF-8."
            )
            tried = self._spec.encoding or "UTF-8, UTF-16 or Windows Western"
            raise InputError(f"{self.source} is not {tried} text. {advice}") from None


def _is_set_out_by_spaces(rows: Sequence[Row], header: Header) -> bool:
    """Spaces are in all kinds of text, so they part fields only if nothing else does and the rows line up."""
    names, below = rows[header.index], [filled_width(row) for row in rows[header.index + 1 :] if any(row)]
    if filled_width(names) < 2 or any(re.search(r"[;\t|]|\D,|,\D|,$", name) for name in names):
        return False
    return mode(below or [0]) == filled_width(names)


def _column(array: pa.ChunkedArray) -> Column:
    if array.type == _CODED_TEXT:
        return from_dictionary(array)
    if array.type == pa.string():
        return text_cells(array.combine_chunks())
    return array.cast(pa.float64(), safe=False).to_numpy()


def _piece(array: pa.ChunkedArray) -> Column:
    # A slice still has the dictionary of all the rows that it was cut from.
    return _column(array)[:] if array.type == _CODED_TEXT else _column(array)


def _one_ahead(pieces: Iterator[dict[int, Column]]) -> Iterator[dict[int, Column]]:
    """Parsing releases the interpreter's lock, so the next piece is parsed while this one is looked at."""
    with ThreadPoolExecutor(1) as beside:
        coming = beside.submit(next, pieces, None)
        while (piece := coming.result()) is not None:
            coming = beside.submit(next, pieces, None)
            yield piece


def _is_long(numbers: np.ndarray) -> bool:
    """Whether these may be ids, which need every digit."""
    return max(np.fmax.reduce(numbers, initial=0), -np.fmin.reduce(numbers, initial=0)) >= LARGEST_EXACT
