"""Where the table is. The columns that the config wants point to the sheet, the delimiter and the header row."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import zip_longest

from reportgen.data.categories import fold
from reportgen.data.table import Wanted
from reportgen.data.values import is_figure, is_word

HEADER_ROWS = 100
_LOOK_AHEAD = 10
_WIDEST_JUDGED = 40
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


def rows_to_search(header: int | None) -> int:
    return (header or HEADER_ROWS) + _LOOK_AHEAD


def find_header(rows: Sequence[Row], wanted: Wanted, given: int | None) -> Header | None:
    required, optional = set(map(fold, wanted.columns)), set(map(fold, wanted.optional))
    found = {}
    for index in [given - 1] if given else range(HEADER_ROWS):
        if index < len(rows) and any(rows[index]):
            names = {fold(cell) for cell in rows[index]} if required or optional else set()
            found[index] = (len(names & required), len(names & optional))
    most = max(found.values(), default=None)
    return max(
        (Header(*counts, _likeness(rows, index), -index) for index, counts in found.items() if counts == most),
        default=None,
    )


def names_at(rows: Sequence[Row], index: int) -> list[str]:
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
