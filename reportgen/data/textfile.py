"""A delimited file as Python's `csv` sees it: for the first rows, and for files too uneven for Arrow."""

import csv
import gzip
import io
import re
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import IO, cast

import numpy as np

from reportgen.config.source import DataConfig
from reportgen.data.layout import Row, filled_width
from reportgen.data.raw import BATCH_ROWS, cell_text
from reportgen.data.rows import is_note
from reportgen.data.values import is_word
from reportgen.errors import InputError

LONGEST_FIELD = 1 << 24
_BLOCK = 1 << 20
_ENDING = 1 << 12
# Given more to choose from, chardet takes the £ and é of a Western table for Cyrillic or Greek.
_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "cp1252")
_records = partial(csv.reader, skipinitialspace=True)


class TextFile:
    def __init__(self, path: Path, encoding: str | None) -> None:
        csv.field_size_limit(LONGEST_FIELD)
        self.path = path
        with path.open("rb") as file:
            self.gzipped = file.read(2) == b"\x1f\x8b"
        self.quotes, beyond_ascii, self._ending = self._survey()
        self.encoding = encoding or (_encoding_of(beyond_ascii) if beyond_ascii else "utf-8")

    def open(self) -> IO[str]:
        return io.TextIOWrapper(self._bytes(), self.encoding, newline="")

    def head(self, delimiter: str, count: int) -> list[Row]:
        with self._lines() as lines:
            return [[cell_text(cell) for cell in row] for row in islice(_records(lines, delimiter=delimiter), count)]

    def rows_from(self, delimiter: str, first_row: int, count: int) -> tuple[int, list[list[str]]]:
        """The number of lines above a row, and some rows from there on."""
        with self._lines() as lines:
            records = _records(lines, delimiter=delimiter)
            for _ in islice(records, first_row - 1):
                pass
            return records.line_num, list(islice(records, count))

    def foot(self, delimiter: str) -> list[list[str]]:
        """The last line that holds anything, where a note would be, unless it may be part of a quoted value."""
        lines = re.split("[\r\n]+", self._ending.decode(self.encoding, "ignore").strip("\r\n"))
        return [] if len(lines) < 2 or lines[-1].count('"') % 2 else list(_records(lines[-1:], delimiter=delimiter))

    def evened(self, delimiter: str, names: Row, first_row: int, spec: DataConfig) -> Iterator[bytes]:
        """The rows again, all of one width. Blank lines and notes are padded; any other odd row is refused."""
        evened, number = io.StringIO(), 0
        writer = csv.writer(evened, delimiter=delimiter)
        with self._lines() as lines:
            records = _records(lines, delimiter=delimiter, strict=bool(self.quotes % 2))
            try:
                for number, row in enumerate(islice(records, spec.last_row), 1):
                    if number < first_row:
                        continue
                    if len(row) != len(names):
                        row = self._fitted(row if number >= (spec.first_row or 0) else [], number, names, delimiter)
                    if not number % BATCH_ROWS and evened.tell():
                        yield evened.getvalue().encode()
                        evened = io.StringIO()
                        writer = csv.writer(evened, delimiter=delimiter)
                    writer.writerow(row)
            except csv.Error:
                cause = 'a quotation mark is left open. Close it, and write a mark within quoted text as "".'
                raise InputError(f"{self.path.name}, row {number + 1}: {cause}") from None
        yield evened.getvalue().encode() or b"\n"

    def _fitted(self, row: list[str], number: int, names: Row, delimiter: str) -> list[str]:
        width, cells = len(names), [cell_text(cell) for cell in row]
        filled = filled_width(cells)
        if filled and (is_note(cells[0]) or (len(cells) == 1 and is_word(cells[0]))):
            cells = [delimiter.join(cells)]
        elif filled and (filled > width or (filled if delimiter == " " else len(cells)) < filled_width(names)):
            advice = (
                f"Put quotation marks around any value that holds {delimiter!r}, or name every column."
                if filled > width
                else "Complete the row."
            )
            fields = "is 1 field" if len(cells) == 1 else f"are {len(cells)} fields"
            raise InputError(
                f"{self.path.name}, row {number}: there {fields}, but the header has {width}. {advice} "
                "If the data ends above it, set `data.last_row`."
            )
        return (cells + [""] * width)[:width]

    @contextmanager
    def _lines(self) -> Iterator[Iterator[str]]:
        with self.open() as file:
            yield chain([file.readline().removeprefix("\ufeff")], file)

    def _bytes(self) -> IO[bytes]:
        return cast(IO[bytes], gzip.open(self.path)) if self.gzipped else self.path.open("rb")

    def _survey(self) -> tuple[int, bytes, bytes]:
        """The number of quotation marks, the first stretch that goes beyond ASCII, and the last bytes."""
        quotes, beyond_ascii, ending = 0, b"", b""
        with self._bytes() as file:
            while block := file.read(_BLOCK):
                if not beyond_ascii and not block.isascii():
                    beyond_ascii = block
                if b'"' in block:
                    quotes += int(np.count_nonzero(np.frombuffer(block, np.uint8) == ord('"')))
                ending = block[-_ENDING:]
        return quotes, beyond_ascii, ending


def _encoding_of(text: bytes) -> str:
    import chardet

    found = chardet.detect(text, max_bytes=len(text), include_encodings=_ENCODINGS, compat_names=False)
    if found["encoding"] is None:
        raise UnicodeError
    return found["encoding"]
