"""Column widths for Word and LaTeX. Readers change the font, so widths are generous and measured in ems."""

import math
import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cache, reduce
from operator import or_

from reportgen.document.blocks import Cell, Look, Row, Table
from reportgen.figures.measure import Type
from reportgen.render.editable import header_words, printable
from reportgen.render.pairs import after_first_number, has_pairs, pair
from reportgen.render.paper import table_width

TYPE_SIZE = 9  # points
SMALLEST_TYPE = 7  # intervals take two lines sooner than go below this
GUTTER = 1.0  # between two columns
INDENT = 1.0
LONGEST_WORD = 28  # characters; a longer word may break anywhere
_BOLD = 1.06
_ROOM = {"label": (9.0, 22.0), "prose": (15.0, 45.0), "number": (0.0, 9.0)}  # a column's least and ample widths
# Where Latin Modern, which sets the LaTeX, can be wider than the look's own font.
_AT_LEAST = {
    **dict.fromkeys("0123456789*$†‡", 0.53),
    **dict.fromkeys("−+<>=×≤≥±€", 0.8),
    **dict.fromkeys("()", 0.41),
    **dict.fromkeys(" \u00a0", 0.35),
    **dict.fromkeys(".,;[]", 0.29),
    "%": 0.86,
}


@dataclass(frozen=True)
class Track:
    """One column, gutter included. `whole` and `fraction` are the characters to leave room for around the point."""

    least: float
    share: float  # of the width that is left once every column has its least
    whole: str
    fraction: str


def _split_number(text: str, look: Look) -> tuple[str, str] | None:
    """A single number, cut where its decimal mark is or would be. None for an interval or a word."""
    point, group = re.escape(look.decimal_mark), re.escape(look.group_mark)
    match = re.fullmatch(rf"(\W{{0,5}}?(?:\d+(?:{group}\d{{3}})*|(?={point}\d)))((?:{point}\d+)?\W{{0,6}})", text)
    return (match[1], match[2]) if match else None


def shapes(text: str) -> Counter[str]:
    """A number's characters, with every digit counted as a zero because all are equally wide."""
    return Counter(re.sub("[1-9]", "0", text))


class Grid:
    """A table fitted to our page: its `tracks`, and the type `size` and column `widths` in points."""

    def __init__(self, table: Table, look: Look) -> None:
        self.table, self.look = table, look
        self.line = table_width(table, look)
        self.paired = [has_pairs(table, place) for place in range(len(table.columns))]
        self.stacked = False  # whether brackets go beneath their number
        type = Type(look, TYPE_SIZE)
        self._em = cache(lambda character: max(1.03 * type.width(character) / TYPE_SIZE, _AT_LEAST.get(character, 0)))
        words = header_words(table, lambda word: self._longest_word({word}))
        wanted = [self._wanted(place, word, wrap_intervals=False) for place, word in enumerate(words)]
        if sum(track.least for track in wanted) > self.line / SMALLEST_TYPE:
            self.stacked = True
            wanted = [self._wanted(place, word, wrap_intervals=True) for place, word in enumerate(words)]
        self.least = sum(track.least for track in wanted)
        self.size = min(TYPE_SIZE, self.line / self.least)
        spare = self.line / self.size - self.least
        # So far each share is the extra width that its column could use. Any left beyond that is split evenly.
        wishes = sum(track.share for track in wanted)
        surplus = max(spare - wishes, 0.01)
        self.tracks = [replace(t, share=(t.share + surplus / len(wanted)) / (wishes + surplus)) for t in wanted]
        self.widths = [(track.least + track.share * spare) * self.size for track in self.tracks]

    def ems(self, text: str) -> float:
        return sum(map(self._em, printable(text)))

    def lines(self, cell: Cell, place: int) -> list[str]:
        first = (self.stacked and self.paired[place] and pair(cell.text)) or (cell.text,)
        return [*first, cell.below] if cell.below else list(first)

    def split(self, text: str, place: int) -> tuple[str, str] | None:
        """A line, cut where it lines up with the rest of its column. None if it is simply centred."""
        if self.paired[place]:
            return None if self.stacked else after_first_number(text)
        return _split_number(text, self.look)

    def line_count(self) -> float:
        """About how many lines the table takes, with its caption and note."""
        total = self.ems(self.table.caption + self.table.note) * self.size / self.line
        for row in self.table.rows:
            widths = [width / self.size - GUTTER for width in ([self.line] if row.role == "heading" else self.widths)]
            lines = (
                sum(math.ceil(self.ems(text) / max(width, 1) - 0.01) for text in (cell.text, cell.below))
                for cell, width in zip(row.cells, widths, strict=False)
            )
            total += 0.3 + max([1, *lines])
        return total

    def _wanted(self, place: int, header_word: float, wrap_intervals: bool) -> Track:
        column = self.table.columns[place]
        rows = [row for row in self.table.rows if row.role != "heading"]
        texts = {text for row in rows for text in self._texts(row, place)}
        indent = INDENT if place == 0 and any(row.indented for row in rows) else 0
        floor, ceiling = _ROOM[column.kind]
        widest = max(map(self.ems, texts), default=0) + indent
        least = max(1, min(widest, floor), self._longest_word(texts) + indent, header_word)
        whole = fraction = ""
        if column.kind == "number":
            aligned = {text for row in rows if row.role == "body" for text in self._texts(row, place)}
            parts = [part for text in aligned if (part := self.split(text, place))]
            whole, fraction = _room_for(before for before, _ in parts), _room_for(after for _, after in parts)
            if self.paired[place]:  # what follows a number has too many kinds of character to leave room for each
                fraction = max((after for _, after in parts), key=lambda after: (self.ems(after), after), default="")
            least = max(least, self.ems(whole + fraction), 0 if wrap_intervals else widest)
            ceiling = max(ceiling, widest)
        ample = min(max(widest, _BOLD * self.ems(column.header), self.ems(column.below)), ceiling)
        return Track(least + GUTTER, max(ample - least, 0), whole, fraction)

    def _longest_word(self, texts: set[str]) -> float:
        return _BOLD * max((self.ems(word[:LONGEST_WORD]) for text in texts for word in text.split(" ")), default=0)

    def _texts(self, row: Row, place: int) -> list[str]:
        return [text for cell in row.cells[place : place + 1] for text in self.lines(cell, place)]


def _room_for(parts: Iterable[str]) -> str:
    return "".join(sorted(reduce(or_, map(shapes, parts), Counter()).elements()))
