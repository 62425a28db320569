"""A delimited file as Python's `csv` sees it: for the first rows, and for files too uneven for Arrow."""

import csv
import gzip
import io
import math
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import chain, islice
from pathlib import Path
from typing import IO, Any, cast

import numpy as np

from reportgen.config.source import DataConfig
from reportgen.data.layout import Row, filled_width
from reportgen.data.raw import cell_text
from reportgen.data.rows import is_note
from reportgen.data.values import is_word
from reportgen.errors import InputError

LONGEST_FIELD = 1 << 24
_BLOCK = 1 << 20
_ENCODINGS = ("utf_8", "utf_16", "cp1252")  # strictest first


class TextFile:
    def __init__(self, path: Path, encoding: str | None) -> None:
        csv.field_size_limit(LONGEST_FIELD)
        self.path = path
        with path.open("rb") as file:
            self.gzipped = file.read(2) == b"\x1f\x8b"
        self.quotes, unusual = self._survey()
        self.encoding = encoding or (_encoding_of(unusual) if unusual else "utf-8")

    def open(self) -> IO[str]:
        return io.TextIOWrapper(self._bytes(), self.encoding, newline="")

    @contextmanager
    def records(self, delimiter: str, strict: bool = False) -> Iterator[Any]:
        with self.open() as file:
            lines = chain([file.readline().removeprefix("\ufeff")], file)
            yield csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=strict)

    def head(self, delimiter: str, count: int) -> list[Row]:
        with self.records(delimiter) as records:
            return [[cell_text(cell) for cell in row] for row in islice(records, count)]

    def evened(self, delimiter: str, names: Row, first_row: int, spec: DataConfig) -> bytes:
        """The rows again, all of one width. Blank lines and notes are padded; any other odd row is refused."""
        evened, number = io.StringIO(), 0
        writer = csv.writer(evened, delimiter=delimiter)
        with self.records(delimiter, strict=bool(self.quotes % 2)) as records:
            try:
                for number, row in enumerate(islice(records, spec.last_row), 1):
                    if number < first_row:
                        continue
                    if len(row) != len(names):
                        row = self._fitted(row if number >= (spec.first_row or 0) else [], number, names, delimiter)
                    writer.writerow(row)
            except csv.Error:
                cause = 'a quotation mark is left open. Close it, and write a mark within quoted text as "".'
                raise InputError(f"{self.path.name}, row {number + 1}: {cause}") from None
        return evened.getvalue().encode()

    def _fitted(self, row: list[str], number: int, names: Row, delimiter: str) -> list[str]:
        width, cells = len(names), [cell_text(cell) for cell in row]
        filled = filled_width(cells)
        if filled and (is_note(cells[0]) or (len(cells) == 1 and is_word(cells[0]))):
            cells = [delimiter.join(cells)]
        elif filled and (filled > width or len(cells) < filled_width(names)):
            advice = (
                f"Put quotation marks around any value that holds {delimiter!r}, or name every column."
                if filled > width
                else "Complete the row. If the data ends above it, set `data.last_row`."
            )
            fields = "is 1 field" if len(cells) == 1 else f"are {len(cells)} fields"
            raise InputError(f"{self.path.name}, row {number}: there {fields}, but the header has {width}. {advice}")
        return (cells + [""] * width)[:width]

    def _bytes(self) -> IO[bytes]:
        return cast(IO[bytes], gzip.open(self.path)) if self.gzipped else self.path.open("rb")

    def _survey(self) -> tuple[int, bytes]:
        """The number of quotation marks, and the first stretch that is more than ASCII."""
        quotes, unusual = 0, b""
        with self._bytes() as file:
            while block := file.read(_BLOCK):
                if not unusual and not block.isascii():
                    block += file.readline(_BLOCK)  # so that it ends with a whole character
                    unusual = block = block + file.read(len(block) % 2 if b"\0" in block else 0)  # in UTF-16 too
                if b'"' in block:
                    quotes += int(np.count_nonzero(np.frombuffer(block, np.uint8) == ord('"')))
        return quotes, unusual


def _encoding_of(unusual: bytes) -> str:
    from charset_normalizer import from_bytes

    # The library's ranking by how natural the text looks takes a table's € for â‚¬, so only ask it what decodes.
    found = from_bytes(unusual, cp_isolation=list(_ENCODINGS), threshold=math.inf, preemptive_behaviour=False)
    # Almost any bytes decode as Windows Western, but another script then comes out as pure noise.
    legible = [match for match in found if match.encoding != "cp1252" or match.chaos < 1]
    possible = [name for match in legible for name in match.could_be_from_charset]
    if not possible:
        raise UnicodeError
    return min(possible, key=_ENCODINGS.index).replace("_", "-")
