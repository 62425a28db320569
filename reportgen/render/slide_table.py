"""A table's columns and rows measured for a slide, and shared among slides if need be. Lengths are in points."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from reportgen.document.blocks import Cell, Row, Table
from reportgen.render.editable import header_groups, header_words
from reportgen.render.slide_type import Box, Passage, Ruler

SIZES = (18, 16, 14, 13, 12)
SECOND_LINE = 0.85  # of the size
MARGIN, PADDING, INDENT = 0.5, 0.25, 1  # in ems: at a cell's sides, above and below, and before an indented row
_WIDEST_WORD, _PROSE = 12, 14  # in ems: a longer word may break, and sentences need so much


class Line(NamedTuple):
    """A row of the header or the body. Each cell comes with the columns that it spans."""

    cells: list[tuple[Cell, range]]
    role: str
    indented: bool = False
    height: float = 0


@dataclass(frozen=True)
class SlideTable:
    table: Table
    type_size: float
    widths: list[float]
    lines: list[Line]

    @property
    def height(self) -> float:
        return sum(line.height for line in self.lines)


def _whole(table: Table, ruler: Ruler, box: Box) -> SlideTable | None:
    """In the largest type at which it fits, with its rows opened up if there is room."""
    for size in SIZES:
        if sum(_least_widths(table, ruler, size)) <= box.width:
            measured = _measured(table, ruler, size, box)
            if measured.height <= box.height:
                air = min((box.height - measured.height) / len(measured.lines), 0.6 * size)
                return replace(measured, lines=[line._replace(height=line.height + air) for line in measured.lines])
    return None


def table_parts(table: Table, ruler: Ruler, box: Box) -> list[SlideTable]:
    """Each has the header, and about as many rows as the others."""
    if whole := _whole(table, ruler, box):
        return [whole]
    for size in range(SIZES[-1], 5, -1):  # until the columns fit, and any one row
        measured = _measured(table, ruler, size, box)
        head = [line for line in measured.lines if line.role == "header"]
        body, room = measured.lines[len(head) :], box.height - sum(line.height for line in head)
        if sum(_least_widths(table, ruler, size)) <= box.width and all(line.height <= room for line in body):
            break
    groups: list[list[Line]] = []
    for line in body:  # a heading stays with its first row
        if groups and groups[-1][-1].role == "heading":
            groups[-1].append(line)
        else:
            groups.append([line])
    parts = shared_out([sum(line.height for line in group) for group in groups], room)
    return [replace(measured, lines=head + [line for n in part for line in groups[n]]) for part in parts]


def shared_out(heights: Sequence[float], room: float) -> list[list[int]]:
    """The items of each slide: as few slides as will do, filled evenly."""

    def filled(limit: float) -> list[list[int]]:
        parts: list[list[int]] = [[]]
        for index, height in enumerate(heights):
            if parts[-1] and sum(heights[n] for n in parts[-1]) + height > limit:
                parts.append([])
            parts[-1].append(index)
        return parts

    fewest = len(filled(room))
    return next(parts for share in range(10, 21) if len(parts := filled(room * share / 20)) <= fewest)


def indent(table: Table, place: int, indented: bool = False) -> float:
    """Words that follow numbers would otherwise run into them."""
    if not place:
        return INDENT * indented
    return INDENT * (table.columns[place].kind != "number" and table.columns[place - 1].kind == "number")


def _full_widths(table: Table, ruler: Ruler, size: float) -> list[float]:
    """Those at which no cell of the body wraps."""
    widths = [0.0] * len(table.columns)
    for row in (row for row in table.rows if row.role != "heading"):
        for place, cell in enumerate(row.cells):
            # An interval gets room to spare, since a line may break after a minus sign.
            width = max(ruler.width(cell.text, size), ruler.width(cell.below, size * SECOND_LINE, bold=True))
            widths[place] = max(widths[place], width + size * indent(table, place, row.indented))
    return [width + 2 * MARGIN * size for width in widths]


def _least_widths(table: Table, ruler: Ruler, size: float) -> list[float]:
    headers = header_words(table, lambda word: ruler.width(word, size, bold=True))
    widths = []
    for place, full in enumerate(_full_widths(table, ruler, size)):
        kind, cells = table.columns[place].kind, (cell for row in table.rows for cell in row.cells[place : place + 1])
        longest = max((ruler.width(word, size) for cell in cells for word in cell.text.split(" ")), default=0)
        wrapped = _PROSE * size if kind == "prose" else min(max(longest, 6 * size), _WIDEST_WORD * size)
        body = full if kind == "number" else min(full, wrapped + (2 * MARGIN + INDENT) * size)
        widths.append(max(body, min(headers[place], _WIDEST_WORD * size) + (2 * MARGIN + indent(table, place)) * size))
    return widths


def _widths(table: Table, ruler: Ruler, size: float, room: float) -> list[float]:
    """Spare room goes to headers of over two lines, then to cells that would wrap, then to headers, then to all."""
    widths = _least_widths(table, ruler, size)
    headers = [ruler.width(column.header, size, bold=True) + 2 * MARGIN * size for column in table.columns]
    for wishes in ([0.7 * width for width in headers], _full_widths(table, ruler, size), headers):
        lacks = [max(wish - width, 0) for wish, width in zip(wishes, widths, strict=True)]
        share = min(max(room - sum(widths), 0) / (sum(lacks) or 1), 1)
        widths = [width + share * lack for width, lack in zip(widths, lacks, strict=True)]
    stretch = min(room / sum(widths), 2.2)
    return [width * stretch for width in widths]


def _measured(table: Table, ruler: Ruler, size: float, box: Box) -> SlideTable:
    widths, count = _widths(table, ruler, size, box.width), len(table.columns)
    names = tuple(Cell(column.header, below=column.below) for column in table.columns)
    lines = [_line(Row(names), count)._replace(role="header"), *(_line(row, count) for row in table.rows)]
    if groups := header_groups(table):
        lines.insert(0, Line([(Cell(name), places) for name, places in groups], "header"))

    def height(line: Line, cell: Cell, places: range) -> float:
        room = sum(widths[n] for n in places) - (2 * MARGIN + indent(table, places[0], line.indented)) * size
        first = Passage(cell.text or "-", size, "bold" if line.role in ("header", "heading") else "plain")
        return ruler.height([first, replace(first, text=cell.below, size=size * SECOND_LINE)], room)

    tall = [line._replace(height=max(height(line, *c) for c in line.cells) + 2 * PADDING * size) for line in lines]
    return SlideTable(table, size, widths, tall)


def _line(row: Row, count: int) -> Line:
    if row.role == "heading":
        return Line([(row.cells[0], range(count))], row.role)
    cells = (*row.cells, *[Cell()] * (count - len(row.cells)))
    return Line([(cell, range(place, place + 1)) for place, cell in enumerate(cells)], row.role, row.indented)
