"""Where the table is. The columns that the config wants point to the sheet, the delimiter and the header row."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import zip_longest

from reportgen.config.source import DataConfig
from reportgen.data.categories import fold
from reportgen.data.table import Wanted
from reportgen.data.values import is_figure, is_word, quoted
from reportgen.errors import InputError, listing

HEADER_ROWS = 100
_LOOK_AHEAD = 10
_WIDEST_JUDGED = 40
_PERIOD = re.compile(r"(19|20)\d\d($|[-/])|\d\d?[-/.]\d\d?[-/.]\d")  # these head the columns of a wide table
Row = Sequence[str]


@dataclass(frozen=True, order=True)
class Header:
    """A row that might hold the column names. Of two, the likelier is the greater."""

    required: int
    optional: int
    likeness: float
    earliness: int

    @property
    def index(self) -> int:
        return -self.earliness


def rows_to_search(spec: DataConfig) -> int:
    return (spec.header if isinstance(spec.header, int) else HEADER_ROWS) + _LOOK_AHEAD


def find_header(rows: Sequence[Row], wanted: Wanted, spec: DataConfig) -> Header | None:
    required, optional = set(map(fold, wanted.columns)), set(map(fold, wanted.optional))
    found = {}
    for index in [spec.header - 1] if isinstance(spec.header, int) else range(HEADER_ROWS):
        if index < len(rows) and any(rows[index]):
            names = {fold(cell) for cell in rows[index]} if required or optional else set()
            found[index] = (len(names & required), len(names & optional))
    most = max(found.values(), default=None)
    return max(
        (Header(*counts, _likeness(rows, index), -index) for index, counts in found.items() if counts == most),
        default=None,
    )


def names_and_first_row(rows: Sequence[Row], header: Header, spec: DataConfig, source: str) -> tuple[list[str], int]:
    """A table with no header has empty names, which `data.columns` fills."""
    is_named = isinstance(spec.header, int) or (not spec.header and (header.required or header.optional))
    top = header.index
    while top and sum(map(bool, rows[top - 1])) > any(map(is_word, rows[top - 1])):  # up to a title or a gap
        top -= 1
    is_data = not is_named and (spec.header == "none" or _is_data(rows[top], rows[top + 1 :]))
    if is_data is False:
        return _names_at(rows, header.index), header.index + 2
    if is_data and spec.columns:
        return [""] * len(rows[header.index]), top + 1
    naming = "" if spec.columns else " and name the columns by position, such as `columns: {y: 1, x: 2}`"
    raise InputError(
        f"{source}, row {top + 1}: {listing(map(quoted, rows[top]), 3)} could be data, with no header above. "
        f"Under `data`, set `header: none`{naming}, or `header: {top + 1}` if these are the names."
    )


def _is_data(row: Row, below: Sequence[Row]) -> bool | None:
    """Whether a table's first row is data and not its header, or None if it could be either."""
    columns = zip_longest(*filter(any, below), fillvalue="")
    pairs = list(zip(row, columns, strict=False))
    words = [(cell, column) for cell, column in pairs if is_word(cell)]
    figures = [(cell, column) for cell, column in pairs if is_figure(cell)]
    if any(sum(map(is_figure, column)) > sum(map(is_word, column)) for _, column in words):
        return False
    if len(figures) > 1 and all(_PERIOD.match(cell) and not _mostly_periods(column) for cell, column in figures):
        return False
    if any(column.count(cell) > 1 for cell, column in words):
        return True
    if not words and any(re.fullmatch(r"-?\d*[.,]\d+", cell) for cell, _ in figures):
        return True
    return None if figures else False


def _mostly_periods(column: Row) -> bool:
    return 2 * sum(_PERIOD.match(cell) is not None for cell in column) > len(column)


def _names_at(rows: Sequence[Row], index: int) -> list[str]:
    """The names in a header. Where it spans two rows, a blank takes the name beneath it."""
    below = rows[index + 1] if index + 1 < len(rows) else ()
    later = rows[index + 2 : index + _LOOK_AHEAD]
    continued = not any(map(is_figure, below)) and any(any(map(is_figure, row)) for row in later)
    pairs = zip_longest(rows[index], below[: len(rows[index])] if continued else (), fillvalue="")
    return [" ".join((name or (under if is_word(under) else "")).split()) for name, under in pairs]


def filled_width(row: Row) -> int:
    return next((len(row) - back for back, cell in enumerate(reversed(row)) if cell), 0)


def _likeness(rows: Sequence[Row], index: int) -> float:
    """A header is full, has words where the rows below have figures, and is as wide as they are."""
    row = rows[index]
    below = [later for later in rows[index + 1 : index + _LOOK_AHEAD] if any(later)]
    filled = sum(map(bool, row)) + (len(row) > 2 and not row[0] and all(row[1:]))  # row names have no heading
    heading = sum(
        2 * sum(is_figure(later[place]) for later in below if place < len(later)) > len(below)
        for place, cell in enumerate(row[:_WIDEST_JUDGED])
        if is_word(cell)
    )
    fitting = sum(filled_width(later) <= len(row) and len(later) >= filled_width(row) for later in below)
    return (filled + heading) * (1.5 if 2 * fitting >= len(below) else 0.5)
