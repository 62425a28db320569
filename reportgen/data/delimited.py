"""CSV and its relatives. The first rows show the layout, and Arrow parses the file."""

import csv
import gzip
import re
import zlib
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from statistics import mode

import numpy as np
import pyarrow as pa
from pyarrow import csv as arrow_csv

from reportgen.config.source import DataConfig
from reportgen.data.digest import file_digest
from reportgen.data.failures import as_damage
from reportgen.data.layout import filled_width, find_header, names_at, rows_to_search
from reportgen.data.numerals import MARKS, marks_seen
from reportgen.data.raw import (
    LARGEST_EXACT,
    SAMPLE_ROWS,
    Cells,
    Column,
    Reader,
    among,
    from_dictionary,
    matches,
    text_cells,
)
from reportgen.data.table import Wanted
from reportgen.data.textfile import LONGEST_FIELD, TextFile
from reportgen.data.values import ALWAYS_MISSING
from reportgen.errors import InputError

_DELIMITERS = ",;\t|"
_GAPS = (*ALWAYS_MISSING, "NA", "N/A", "n/a", ".")
_CODED_TEXT = pa.dictionary(pa.int32(), pa.string())


class Delimited(Reader):
    def __init__(self, path: Path, spec: DataConfig, wanted: Wanted) -> None:
        super().__init__(path.name, [], laid_out=True)
        self._spec = spec
        with self._explaining():
            self._file = TextFile(path, spec.encoding)
            self._find_table(wanted)

    def sample(self) -> dict[int, Column]:
        return dict(self._sample)

    def digest(self) -> str:
        return file_digest(self._file.path)

    def read(self, positions: Sequence[int], verbatim: Collection[int] = ()) -> dict[int, Column]:
        types = {
            position: (None if position in verbatim else self._number_type(position)) or self._text_type(position)
            for position in positions
        }
        with self._explaining():
            table = self._parse(types)
        columns: dict[int, Column] = {}
        for position, kind in types.items():
            array, table = table[str(position)], table.drop_columns(str(position))
            if kind == _CODED_TEXT:
                columns[position] = from_dictionary(array)
            elif kind == pa.string():
                columns[position] = text_cells(array.combine_chunks())
            else:
                columns[position] = numbers = array.cast(pa.float64(), safe=False).to_numpy()
                if (np.abs(numbers) >= LARGEST_EXACT).any():  # these may be ids, which need every digit
                    columns |= self.read([position], [position])
            del array
            pa.default_memory_pool().release_unused()
        return columns

    def _find_table(self, wanted: Wanted) -> None:
        count = rows_to_search(self._spec.header)
        with self._file.open() as file:
            opening = "".join(islice(file, count))
        if opening.count("\0") > len(opening) / 3:
            raise UnicodeError
        delimiters = self._spec.delimiter or [mark for mark in _DELIMITERS if mark in opening] or ","
        heads = {delimiter: self._file.head(delimiter, count) for delimiter in delimiters}
        found = {key: header for key, rows in heads.items() if (header := find_header(rows, wanted, self._spec.header))}
        if not found:
            raise InputError(f"{self.source} is empty{' at `data.header`' if opening.strip() else ''}. Check the file.")
        self._delimiter = max(found, key=found.__getitem__)
        index = found[self._delimiter].index
        self.names, self.first_row = names_at(heads[self._delimiter], index), index + 2
        self.point_is_usual = self._delimiter == ","
        self.has_flags = re.search(r"(?i)\\time|\d \t", opening) is not None
        self._spaced = f'{self._delimiter} "' in opening
        self._evened: bytes | None = None
        self._take_sample()

    def _take_sample(self) -> None:
        with self._file.records(self._delimiter) as records:
            for _ in islice(records, self.first_row - 1):
                pass
            self._lines_above = records.line_num
            rows = list(islice(records, SAMPLE_ROWS))
        # A delimiter may end the header and not the rows, or the rows and not the header.
        usual = mode([len(row) for row in rows if row] or [0])
        if filled_width(self.names) <= usual < len(self.names):
            self.names = self.names[:usual]
        width = len(self.names)
        flat = pa.array([cell for row in rows for cell in (row + [""] * width)[:width]], pa.string())
        texts = text_cells(flat).texts
        self._sample: dict[int, Cells] = {
            position: Cells(np.arange(len(rows)), texts.take(np.arange(position, len(texts), width)))
            for position in range(width)
        }
        self.marks = marks_seen(texts[:20_000])
        likely = self.marks | ({"."} if self.point_is_usual else set())
        self._mark = MARKS[self._spec.decimal] if self._spec.decimal else min(likely) if len(likely) == 1 else None

    def _number_type(self, position: int) -> pa.DataType | None:
        """Plain numbers are left to the parser. Until the decimal mark is known, only whole numbers are plain."""
        texts = self._sample[position].texts
        fraction = rf"(?:[{self._mark}]\d*)?(?:[eE][-+]?\d+)?" if self._mark else ""
        gaps = among(texts, _GAPS)
        if gaps.all() or not (gaps | matches(texts, rf"-?\d*{fraction}")).all():
            return None
        if self._mark and (gaps | matches(texts, rf"-?\d{{1,3}}(?:[{self._mark}](?:\d{{3}}|\d\d?))?")).all():
            return None  # 1.200 beside 850, and 1,3 beside 2, are for the whole column's spelling to settle
        return pa.float64() if self._mark else pa.int64()

    def _text_type(self, position: int) -> pa.DataType:
        texts = self._sample[position].texts
        return pa.string() if len(texts.unique()) > 0.9 * SAMPLE_ROWS else _CODED_TEXT

    def _parse(self, types: dict[int, pa.DataType]) -> pa.Table:
        """Parse natively. A column that turns out not to be plain is changed to text in `types`."""
        if self._evened is None and (self._spaced or self._file.quotes % 2):
            self._evened = self._even_rows()
        while True:
            try:
                return self._arrow_table(types)
            except pa.ArrowInvalid as error:
                column = re.match(r"In CSV column #(\d+)", str(error))
                if column and "UTF8" in str(error):
                    raise UnicodeError from None
                if column and types[int(column[1])] in (pa.float64(), pa.int64()):
                    types[int(column[1])] = self._text_type(int(column[1]))
                elif self._evened is None:
                    self._evened = self._even_rows()
                else:
                    raise

    def _arrow_table(self, types: dict[int, pa.DataType]) -> pa.Table:
        names = [str(position) for position in range(len(self.names))]
        if self._evened is None:
            stream = pa.input_stream(self._file.path, compression="gzip" if self._file.gzipped else None)
            reading = arrow_csv.ReadOptions(
                column_names=names, skip_rows=self._lines_above, encoding=self._file.encoding
            )
        else:
            stream = pa.BufferReader(self._evened or b"\n")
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
        with stream:
            return arrow_csv.read_csv(stream, reading, parsing, converting)

    def _even_rows(self) -> bytes:
        return self._file.evened(self._delimiter, self.names, self.first_row, self._spec)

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
