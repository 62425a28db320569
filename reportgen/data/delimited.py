"""CSV and its relatives. The first rows show the layout, and Arrow parses the file."""

import csv
import gzip
import io
import re
import zlib
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from itertools import chain, islice
from pathlib import Path
from statistics import mode
from typing import IO, cast

import numpy as np
import pyarrow as pa
from pyarrow import csv as arrow_csv

from reportgen.config.source import DataConfig
from reportgen.data.digest import file_digest
from reportgen.data.layout import Row, filled_width, find_header, names_at, rows_to_search
from reportgen.data.numerals import MARKS, marks_seen
from reportgen.data.raw import (
    SAMPLE_ROWS,
    Cells,
    Column,
    Reader,
    among,
    cell_text,
    from_dictionary,
    matches,
    text_cells,
)
from reportgen.data.rows import is_note
from reportgen.data.table import Wanted
from reportgen.data.values import ALWAYS_MISSING, is_word
from reportgen.errors import InputError

_BLOCK = 1 << 20
_LONGEST_FIELD = 1 << 24
_DELIMITERS = ",;\t|"
_GAPS = (*ALWAYS_MISSING, "NA", "N/A", "n/a", ".")
_CODED_TEXT = pa.dictionary(pa.int32(), pa.string())


class Delimited(Reader):
    def __init__(self, path: Path, spec: DataConfig, wanted: Wanted) -> None:
        super().__init__(path.name, [], laid_out=True)
        csv.field_size_limit(_LONGEST_FIELD)
        self._path, self._spec = path, spec
        with path.open("rb") as file:
            self._gzipped = file.read(2) == b"\x1f\x8b"
        with self._explaining():
            self._quotes, unusual = self._survey()
            self._encoding = spec.encoding or self._encoding_of(unusual)
            self._find_table(wanted)

    def sample(self) -> dict[int, Column]:
        return dict(self._sample)

    def digest(self) -> str:
        return file_digest(self._path)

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
                columns[position] = array.cast(pa.float64(), safe=False).to_numpy()
            del array
            pa.default_memory_pool().release_unused()
        return columns

    def _bytes(self) -> IO[bytes]:
        return cast(IO[bytes], gzip.open(self._path)) if self._gzipped else self._path.open("rb")

    def _text(self) -> IO[str]:
        return io.TextIOWrapper(self._bytes(), self._encoding, newline="")

    def _records(self, file: IO[str], delimiter: str, strict: bool = False) -> "csv._reader":  # type: ignore[name-defined]
        lines = chain([file.readline().removeprefix("\ufeff")], file)
        return csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=strict)

    def _survey(self) -> tuple[int, bytes]:
        """The number of quotation marks, and the first stretch that is more than ASCII."""
        quotes, unusual = 0, b""
        with self._bytes() as file:
            while block := file.read(_BLOCK) + file.readline(_BLOCK):
                if b'"' in block:
                    quotes += np.count_nonzero(np.frombuffer(block, np.uint8) == ord('"'))
                if not unusual and (not block.isascii() or b"\0" in block):
                    unusual = block + file.read(len(block) % 2 if b"\0" in block else 0)  # whole UTF-16 units
        return quotes, unusual

    def _encoding_of(self, unusual: bytes) -> str:
        if not unusual:
            return "utf-8"
        from charset_normalizer import from_bytes

        best = from_bytes(unusual, cp_isolation=["utf_8", "utf_16", "utf_16_le", "utf_16_be", "cp1252"]).best()
        if best is None:
            raise UnicodeError
        return best.encoding.replace("_", "-")

    def _head(self, delimiter: str, count: int) -> list[Row]:
        with self._text() as file:
            return [[cell_text(cell) for cell in row] for row in islice(self._records(file, delimiter), count)]

    def _find_table(self, wanted: Wanted) -> None:
        count = rows_to_search(self._spec.header)
        with self._text() as file:
            opening = "".join(islice(file, count))
        delimiters = self._spec.delimiter or [mark for mark in _DELIMITERS if mark in opening] or ","
        heads = {delimiter: self._head(delimiter, count) for delimiter in delimiters}
        found = {key: header for key, rows in heads.items() if (header := find_header(rows, wanted, self._spec.header))}
        if not found:
            raise InputError(f"{self.source} is empty{' at `data.header`' if opening.strip() else ''}. Check the file.")
        self._delimiter = max(found, key=found.__getitem__)
        index = found[self._delimiter].index
        self.names, self.first_row = names_at(heads[self._delimiter], index), index + 2
        self.point_is_usual = self._delimiter == ","
        self._spaced = f'{self._delimiter} "' in opening
        self._evened: bytes | None = None
        self._take_sample()

    def _take_sample(self) -> None:
        with self._text() as file:
            records = self._records(file, self._delimiter)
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
        return pa.float64() if self._mark else pa.int64()

    def _text_type(self, position: int) -> pa.DataType:
        texts = self._sample[position].texts
        return pa.string() if len(texts.unique()) > 0.9 * SAMPLE_ROWS else _CODED_TEXT

    def _parse(self, types: dict[int, pa.DataType]) -> pa.Table:
        """Parse natively. A column that turns out not to be plain is changed to text in `types`."""
        if self._evened is None and (self._spaced or self._quotes % 2):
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
            stream = pa.input_stream(self._path, compression="gzip" if self._gzipped else None)
            reading = arrow_csv.ReadOptions(column_names=names, skip_rows=self._lines_above, encoding=self._encoding)
        else:
            stream = pa.BufferReader(self._evened or b"\n")
            reading = arrow_csv.ReadOptions(column_names=names, block_size=2 * _LONGEST_FIELD)
        parsing = arrow_csv.ParseOptions(
            delimiter=self._delimiter, newlines_in_values=self._quotes > 0, ignore_empty_lines=False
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
        """The rows again, all of one width. Blank lines and notes are padded; any other odd row is refused."""
        width, evened = len(self.names), io.StringIO()
        writer = csv.writer(evened, delimiter=self._delimiter)
        first, last = self._spec.first_row or 0, self._spec.last_row
        number = self.first_row - 1
        with self._text() as file:
            lines = cast(IO[str], file)
            for _ in islice(lines, self._lines_above):
                pass
            records = self._records(lines, self._delimiter, strict=bool(self._quotes % 2))
            try:
                for number, row in enumerate(records, self.first_row):
                    if last and number > last:
                        break
                    writer.writerow(row if len(row) == width else self._fitted([] if number < first else row, number))
            except csv.Error:
                advice = 'Close it, and write a mark within quoted text as "".'
                raise InputError(f"{self.source}, row {number + 1}: a quotation mark is left open. {advice}") from None
        return evened.getvalue().encode()

    def _fitted(self, row: list[str], number: int) -> list[str]:
        width, cells = len(self.names), [cell_text(cell) for cell in row]
        filled = filled_width(cells)
        if filled and (is_note(cells[0]) or (len(cells) == 1 and is_word(cells[0]))):
            cells = [self._delimiter.join(cells)]
        elif filled and (filled > width or len(cells) < filled_width(self.names)):
            advice = (
                f"Put quotation marks around any value that holds {self._delimiter!r}, or name every column."
                if filled > width
                else "Complete the row. If the data ends above it, set `data.last_row`."
            )
            fields = f"{len(cells)} {'field' if len(cells) == 1 else 'fields'}"
            raise InputError(f"{self.source}, row {number}: there are {fields}, but the header has {width}. {advice}")
        return (cells + [""] * width)[:width]

    @contextmanager
    def _explaining(self) -> Iterator[None]:
        try:
            yield
        except UnicodeError:
            advice = "If it is a text file, set `data.encoding`, such as cp1250, or save it again as UTF-8."
            tried = self._spec.encoding or "UTF-8, UTF-16 or Windows Western"
            raise InputError(f"{self.source} is not {tried} text. {advice}") from None
        except (csv.Error, pa.ArrowException, EOFError, zlib.error, gzip.BadGzipFile) as error:
            raise InputError(f"{self.source} is damaged or is not a table: {error}. Export it again.") from None
