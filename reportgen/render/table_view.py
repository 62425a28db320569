"""A table as plain data for the templates, with the column widths and type size at which it fits the page.

Fixed widths spare WeasyPrint from measuring every cell, and no table can then overflow.
"""

import re
from collections.abc import Iterable, Sequence

from reportgen.document.blocks import Cell, Column, Look, Table
from reportgen.figures.measure import WIDTH, Type
from reportgen.render.alignment import PADDING, aligned
from reportgen.render.editable import has_second_header, header_groups, header_words
from reportgen.render.pairs import has_pairs, pair
from reportgen.render.paper import table_width
from reportgen.render.phone_table import phone_fold

_SIZE = 8.6  # points, as in print.css
_PADDING = 1.1 * _SIZE  # both sides of a cell, as in common.css, and a little to spare
_INDENT, _LEADING, _ROW_PADDING = _SIZE, 1.27 * _SIZE, 0.72 * _SIZE
_LEGIBLE = 7.2
_SMALLEST = 5.5  # below this size, a header's words break sooner than the type shrinks
_WHOLE = 610  # the height in points up to which a table, with its caption and note, is sure to fit a page


def table_view(table: Table, look: Look) -> dict[str, object]:
    type, bold = Type(look, _SIZE, tabular=True), Type(look, _SIZE, bold=True, tabular=True)
    indent = _INDENT if any(row.indented for row in table.rows) else 0
    words, line = header_words(table, bold.width), table_width(table, look)
    # Sooner than make the type too small, an interval takes two lines, and then a header's word does.
    for stacked, longest, size in ((False, WIDTH, _LEGIBLE), (True, WIDTH, _SMALLEST), (True, 60, 0)):
        shown = [_shown(table, index, type, look, stacked) for index in range(len(table.columns))]
        limits = [
            [
                width + _PADDING + indent * (index == 0)
                for width in _limits(column, shown[index].values(), min(words[index], longest), type, bold)
            ]
            for index, column in enumerate(table.columns)
        ]
        least, ideal = zip(*limits, strict=True)
        if _SIZE * line / sum(least) >= size:
            break
    widths, shrinking = _shared(least, ideal, line), max(sum(least) / line, 1)

    rows = [_row(table, index, shown) for index in range(len(table.rows))]
    return {
        "columns": [
            {**vars(column), "width": f"{width / line:.2%}"}
            for column, width in zip(table.columns, widths, strict=True)
        ],
        "groups": _groups(table),
        "hanging": has_second_header(table),
        "rows": rows,
        "landscape": table.landscape,
        "ems": {"least": f"{sum(least) / _SIZE:.1f}", "ideal": f"{sum(ideal) / _SIZE:.1f}"},
        "phone": phone_fold(table, [texts.values() for texts in shown], words, type),
        "size": f"{_SIZE / shrinking:.2f}pt" if shrinking > 1 else "",
        "short": not table.landscape and _fits_a_page(table, shown, [width * shrinking for width in widths], type),
    }


def _shown(table: Table, index: int, type: Type, look: Look, stacked: bool) -> dict[Cell, str]:
    """The text of each of a column's cells, with its second line, and with numbers aligned."""
    roles = {row.cells[index]: row.role for row in table.rows if row.role != "heading" and index < len(row.cells)}
    texts = {cell: f"{cell.text}\n{cell.below}" if cell.below else cell.text for cell in roles}
    if table.columns[index].kind != "number" or index == 0:
        return texts
    lines = {cell: _stacked(text) if stacked else text.split("\n") for cell, text in texts.items()}
    paired = has_pairs(table, index)
    if paired and stacked:
        return {cell: "\n".join(lines[cell]) for cell in lines}
    # A count beneath estimates is centred, as in a journal, and does not push them aside.
    counts = {
        cell for cell, role in roles.items() if role == "summary" and (paired or look.decimal_mark not in cell.text)
    }
    counts |= {cell for cell in roles if paired and cell.value is None and not pair(cell.text)}
    padded = aligned([line for cell in lines if cell not in counts for line in lines[cell]], type, look, paired)
    return {cell: "\n".join(padded.get(line, line) for line in lines[cell]) for cell in lines}


def _stacked(text: str) -> list[str]:
    """Brackets go beneath their number, and any other interval breaks after its comma."""
    return [part for line in text.split("\n") for part in pair(line) or re.split("(?<=[,;]) ", line)]


def _limits(column: Column, texts: Iterable[str], header_word: float, type: Type, bold: Type) -> tuple[float, float]:
    """The least width that a column can do with, and the most that it has use for."""
    lines = [line for text in texts for line in text.split("\n")]
    content, header = type.widest(lines), bold.widest((column.header, column.below))
    if column.kind == "number":
        least = max(content, header_word)
        return least, max(least, min(header, 70))
    word = min(type.widest(word for line in lines for word in line.split(" ")), 110)
    floor, ceiling = (150, 420) if column.kind == "prose" else (72, 220)
    least = max(min(content, floor), word, header_word)
    return least, max(least, min(max(content, header), ceiling))


def _shared(least: Sequence[float], ideal: Sequence[float], line: float) -> list[float]:
    """Widths that fill the page: shrunk with the type, part of the way to ideal, or ideal with equal extra."""
    if sum(least) >= line:
        return [width * line / sum(least) for width in least]
    if sum(ideal) <= line:
        return [width + (line - sum(ideal)) / len(ideal) for width in ideal]
    share = (line - sum(least)) / (sum(ideal) - sum(least))
    return [low + share * (high - low) for low, high in zip(least, ideal, strict=True)]


def _fits_a_page(table: Table, shown: list[dict[Cell, str]], widths: Sequence[float], type: Type) -> bool:
    """By an estimate on the high side."""

    def lines(text: str, width: float) -> int:
        return sum(len(type.wrap(line, width)) for line in text.split("\n"))

    height = 55 + _LEADING * lines(f"{table.caption}\n{table.note}", WIDTH)
    for row in table.rows:
        cells = zip(row.cells, shown, widths, strict=False)
        tallest = max((lines(texts.get(cell, ""), width - _PADDING) for cell, texts, width in cells), default=1)
        height += _LEADING * max(tallest, 1) + _ROW_PADDING
        if height > _WHOLE:
            return False
    return True


def _groups(table: Table) -> list[dict[str, object]]:
    """The upper row of a header that has two, in which a column without a group stands for itself or is blank."""
    cells: list[dict[str, object]] = []
    for name, places in header_groups(table):
        column = table.columns[places[0]]
        if name or (column.kind == "number" and has_second_header(table)):
            cells.append({"header": name, "kind": "group", "span": len(places)})
        else:
            cells.append({**vars(column), "span": 1})
    return cells


def _padded_pair(text: str) -> tuple[str, ...]:
    """A pair's two parts between the spaces that align it, which a phone drops if it stacks them."""
    if " " not in text or "\n" in text or not (parts := pair(bare := text.strip(PADDING))):
        return ()
    before, _, after = text.partition(bare)
    return before, *parts, after


def _row(table: Table, index: int, shown: list[dict[Cell, str]]) -> dict[str, object]:
    row, following = table.rows[index], len(table.rows) - index - 1
    classes = {
        row.role: row.role != "body",
        "ruled": row.role == "summary" and index > 0 and table.rows[index - 1].role != "summary",
        "last": following == 0,
        "indented": row.indented,
        # No page ends after a heading or a lone first row, or starts with a lone last row or amid the summary.
        "held": following > 0 and (index == 0 or following == 1 or row.role != "body"),
    }
    if row.role == "heading":
        cells: list[dict[str, object]] = [{"kind": "label", "text": row.cells[0].text}]
    else:
        columns = zip(row.cells, table.columns, shown, strict=False)
        cells = [
            {"kind": column.kind, "text": texts[cell], "pair": _padded_pair(texts[cell])}
            for cell, column, texts in columns
        ]
    return {"role": row.role, "classes": " ".join(name for name, on in classes.items() if on), "cells": cells}
