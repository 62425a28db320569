"""An Excel workbook: one sheet per table, with numbers as numbers."""

import io
import math
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import count

from xlsxwriter import Workbook
from xlsxwriter.format import Format
from xlsxwriter.worksheet import Worksheet

from reportgen.document.blocks import Cell, Column, Document, Figure, Look, Table
from reportgen.render.editable import file_date, first_summary, has_second_header, header_groups, printable
from reportgen.render.pairs import pair
from reportgen.render.xlsx_numbers import GENERAL, Exact, number_formats

WIDEST = {"label": 48, "number": 26, "prose": 72}  # in characters
LINE_HEIGHT = 15  # in points
PAPER = {"letter": 1, "a4": 9}


@dataclass(frozen=True)
class _Entry:
    """What one cell of a sheet holds. `text` also sizes the column of a number."""

    text: str = ""
    value: float | None = None
    number_format: str = ""


def write_xlsx(document: Document) -> bytes:
    output = io.BytesIO()
    with Workbook(output, {"in_memory": True}) as book:
        title, authors = printable(document.title), printable(", ".join(document.authors))
        book.set_properties({"title": title, "author": authors, "created": file_date()})
        style = cache(lambda **properties: book.add_format(properties))
        tables = list(_tables(document))
        for table in tables:
            sheet = book.add_worksheet(_sheet_name(table.label or table.anchor, book))
            _Sheet(sheet, style, document).fill(table)
        if not tables:  # a workbook must have a sheet
            book.add_worksheet(_sheet_name(title, book)).write_string(0, 0, title, style(bold=True))
    return output.getvalue()


def _tables(document: Document) -> Iterator[Table]:
    for block in document.blocks():
        if isinstance(block, Table):
            yield block
        elif isinstance(block, Figure) and block.table:
            yield replace(block.table, label=block.label, caption=block.caption)


def _sheet_name(label: str, book: Workbook) -> str:
    """Excel allows 31 UTF-16 units, no []:*?/\\ or outer apostrophes, and no two names alike but for case."""
    stem = re.sub(r"[\[\]:*?/\\'\s\U00010000-\U0010ffff]+", " ", printable(label))[:25].strip() or "1"
    taken = {name.lower() for name in book.sheetnames}
    names = (stem if copy == 1 else f"{stem} ({copy})" for copy in count(1))
    return next(name for name in names if name.lower() not in taken)


def _spread(table: Table, document: Document) -> list[tuple[Column, list[_Entry]]]:
    """The sheet's columns: each of the table's, then those that hold the further numbers of its cells."""
    words, look = document.words, document.look
    spread = []
    for index, column in enumerate(table.columns):
        cells = [row.cells[index] if index < len(row.cells) else Cell() for row in table.rows]
        stars = max((cell.text.count("*") for cell in cells if cell.value is not None), default=0)
        extras = []
        kinds = [_further_headers(cell) for cell in cells]
        for keys in sorted(set(kinds), key=lambda keys: (len(keys), keys)):
            seconds = [
                _further(cell, look) if kind == keys else [_Entry()] * len(keys)
                for cell, kind in zip(cells, kinds, strict=True)
            ]
            extras += [(key and words[key], [entries[place] for entries in seconds]) for place, key in enumerate(keys)]
        remarks = [_Entry(_remark(cell)) for cell in cells]
        if any(remark.text for remark in remarks):
            extras.append(("", remarks))
        spread.append((column, [_first_line(cell, look, stars) for cell in cells]))
        spread += [(Column(header, column.kind, column.group), entries) for header, entries in extras]
    return spread


def _first_line(cell: Cell, look: Look, stars: int) -> _Entry:
    if cell.value is None or not math.isfinite(cell.value):
        return _Entry(cell.text)
    text = parts[0] if (parts := pair(cell.text)) else cell.text
    return _Entry(text, cell.value, *number_formats(text, (cell.value,), look, stars))


def _remark(cell: Cell) -> str:
    """What a cell says beyond its value without giving the numbers, as in "1.00 (reference)"."""
    parts = pair(cell.text) if cell.value is not None and math.isfinite(cell.value) else None
    brackets = parts[1] if parts and (cell.below or not cell.below_values) else ""
    return f"{brackets} {'' if cell.below_values else cell.below}".strip()


def _further_headers(cell: Cell) -> tuple[str, ...]:
    """Keys of the words. One number beside another may be a share or an SD, so it has brackets and no header."""
    single = "standard_error" if cell.below or not pair(cell.text) else ""
    return {1: (single,), 2: ("low", "high")}.get(len(cell.below_values), ())


def _further(cell: Cell, look: Look) -> list[_Entry]:
    text, size = cell.below or (pair(cell.text) or (cell.text,))[-1], len(cell.below_values)
    formats = number_formats(text, cell.below_values, look)
    if _further_headers(cell) == ("",) and ";" not in formats[0] and formats[0] != GENERAL:
        formats = [f'"("{formats[0]}")";"(-"{formats[0]}")"']
    return [
        _Entry(text[: len(text) // size], value, shown) if math.isfinite(value) else _Entry(text)
        for value, shown in zip(cell.below_values, formats, strict=True)
    ]


def _width(column: Column, entries: list[_Entry]) -> float:
    header = min(len(column.header), max([14, *map(len, column.header.split())]))
    header = max([header, *map(len, column.below.split())])
    text = min(max((len(entry.text) for entry in entries), default=0), WIDEST[column.kind])
    # Excel shows #### for a number that doesn't fit, so numbers are never capped.
    number = max((len(entry.text) + 2 for entry in entries if entry.value is not None), default=0)
    return min(max(header, text, number, 8) * 1.05 + 3, 255)


class _Sheet:
    def __init__(self, sheet: Worksheet, style: Callable[..., Format], document: Document) -> None:
        self.sheet, self.style, self.document = sheet, style, document
        self.accent = next(iter(document.look.brand.colors), "#000000")
        self.widths: list[float] = []

    def fill(self, table: Table) -> None:
        spread = _spread(table, self.document)
        body = [index for index, row in enumerate(table.rows) if row.role != "heading"]
        self.widths = [_width(column, [entries[index] for index in body]) for column, entries in spread]
        for place, width in enumerate(self.widths):
            self.sheet.set_column(place, place, width)
        self._across(0, table.label, bold=True, font_color=self.accent)
        self._across(1, table.caption, bold=True)
        top = self._header(replace(table, columns=tuple(column for column, _ in spread)), 2)
        summary = first_summary(table)
        for index, row in enumerate(table.rows):
            rules = {"top": int(index == summary), "bottom": int(index == len(table.rows) - 1)}
            heading = row.role == "heading"
            for place, (column, entries) in enumerate(spread):
                indent = int(row.indented and place == 0)
                align = "right" if column.kind == "number" else "left"
                look = {"align": align, "indent": indent or int(column.kind == "prose"), "italic": heading}
                self._put(top + index, place, entries[index], text_wrap=not heading, valign="top", **look, **rules)
            if not heading:
                texts = (entries[index].text for _, entries in spread)
                self._fit(top + index, max(len(text) / width for text, width in zip(texts, self.widths, strict=True)))
        if table.note:
            self._across(top + len(table.rows) + 1, table.note, font_color="#555555")
        self._set_up_pages(top, table.landscape)

    def _header(self, table: Table, row: int) -> int:
        """Writes the header from `row` down and returns the first row beneath it."""
        groups = header_groups(table)
        for name, places in groups:
            look = {"bold": True, "top": 1, "bottom": int(bool(name)), "align": "center"}
            self._merge(row, places, name, **look)
        row += bool(groups)
        last = row + has_second_header(table)
        self._titles(row, table.columns, bold=True, top=int(not groups), bottom=int(row == last))
        if last > row:
            self._titles(last, [Column(column.below, column.kind) for column in table.columns], valign="top", bottom=1)
        return last + 1

    def _titles(self, row: int, columns: Sequence[Column], **properties: object) -> None:
        for place, column in enumerate(columns):
            look = {"align": "right" if column.kind == "number" else "left", "indent": int(column.kind == "prose")}
            self._put(row, place, _Entry(column.header), italic=column.italic, text_wrap=True, **look, **properties)
        self._fit(row, max(len(column.header) / width for column, width in zip(columns, self.widths, strict=True)))

    def _across(self, row: int, text: str, **properties: object) -> None:
        self._merge(row, range(len(self.widths)), text, valign="top", **properties)

    def _merge(self, row: int, places: range, text: str, **properties: object) -> None:
        properties["text_wrap"] = True
        if len(places) > 1:
            self.sheet.merge_range(row, places[0], row, places[-1], "", self.style(**properties))
        self._put(row, places[0], _Entry(text), **properties)
        self._fit(row, len(text) / sum(self.widths[place] for place in places))

    def _fit(self, row: int, lines: float) -> None:
        """Excel fits no row to a merged cell, and other readers fit none at all."""
        if lines > 0.95:
            self.sheet.set_row(row, min(math.ceil(1.1 * lines) * LINE_HEIGHT, 409))

    def _put(self, row: int, place: int, entry: _Entry, **properties: object) -> None:
        text = printable(entry.text)
        if entry.value is not None:
            properties |= {"num_format": entry.number_format, "text_wrap": False}
            self.sheet.write_number(row, place, Exact(entry.value), self.style(**properties))
        elif not text:
            self.sheet.write_blank(row, place, None, self.style(**properties))
        else:
            # The prefix keeps "=1+1" text even after someone edits the cell.
            self.sheet.write_string(row, place, text, self.style(quote_prefix=text[0] in "=+-@", **properties))

    def _set_up_pages(self, top: int, landscape: bool) -> None:
        sheet, look = self.sheet, self.document.look
        sheet.freeze_panes(top, 1)
        sheet.hide_gridlines(2)
        sheet.repeat_rows(2, top - 1)
        sheet.set_paper(PAPER[look.paper])
        sheet.fit_to_pages(1, 0)
        if landscape or sum(self.widths) > 100:
            sheet.set_landscape()
        # & starts a code, and a footer holds 255 characters.
        footer = printable(look.brand.footer)
        sheet.set_footer(f"&L&K555555{footer[: 230 - min(footer.count('&'), 115)].replace('&', '&&')}&R&P")
