"""A booktabs table that stands alone, so that it can be \\input into any manuscript."""

import math

from reportgen.document.blocks import Look, Row, Table
from reportgen.render.editable import first_summary, header_groups
from reportgen.render.grid import GUTTER, INDENT, TYPE_SIZE, Grid, Track, shapes, split_number
from reportgen.render.tex_text import escape

FLOAT_LINES = 48  # a table with more lines than this may not fit a page, so it breaks over pages


def table_values(table: Table, look: Look, continued: str) -> dict[str, object]:
    """What table.tex.j2 needs."""
    grid = Grid(table, look)
    columns = grid.tracks
    return {
        "anchor": table.anchor,
        "caption": table.caption,
        "note": table.note,
        "continued": continued,
        "long": grid.line_count() > FLOAT_LINES,
        "size": TYPE_SIZE,
        "least": math.ceil(100 * grid.least),
        "margin": GUTTER / 2,
        "columns": [_column(table, columns, range(place, place + 1)) for place in range(len(columns))],
        "across": _column(table, columns, range(len(columns))),
        "header": _header(table, columns),
        "rows": _body(table, columns, look),
    }


def _column(table: Table, columns: list[Track], places: range, box: str = "p") -> str:
    alignment = "centering" if table.columns[places[0]].kind == "number" else "raggedright"
    # Rounded down, so that the columns never add up to more than the line.
    least = math.floor(100 * (sum(columns[place].least for place in places) - GUTTER)) / 100
    share = math.floor(1000 * sum(columns[place].share for place in places)) / 1000
    return rf">{{\{alignment}\arraybackslash}}{box}{{\dimexpr{least:g}\tableem+{share:g}\tablespare}}"


def _header(table: Table, columns: list[Track]) -> list[str]:
    def row(cells: list[tuple[str, range]]) -> str:
        spanning = (
            rf"\multicolumn{{{len(places)}}}{{{_column(table, columns, places, 'b')}}}{{{escape(text)}}}"
            for text, places in cells
        )
        return " &\n".join(spanning) + r" \\"

    headers = row([(column.header, range(place, place + 1)) for place, column in enumerate(table.columns)])
    groups = header_groups(table)
    rules = "".join(rf"\cmidrule(lr){{{places[0] + 1}-{places[-1] + 1}}}" for text, places in groups if text)
    return [row(groups), rules, headers] if groups else [headers]


def _body(table: Table, columns: list[Track], look: Look) -> list[str]:
    tall = any(column.kind == "prose" for column in table.columns) or any(
        cell.below for row in table.rows for cell in row.cells
    )
    summary = first_summary(table)
    full_width = _column(table, columns, range(len(columns)))
    lines = []
    for index, row in enumerate(table.rows):
        if index == summary:
            lines.append(r"\midrule")
        elif index and (row.role == "heading" or (tall and row.role == table.rows[index - 1].role == "body")):
            lines.append(r"\addlinespace[0.35em]")
        if row.role == "heading":
            lines.append(rf"\multicolumn{{{len(columns)}}}{{{full_width}}}{{\itshape {escape(row.cells[0].text)}}} \\*")
        else:
            # In a longtable, a star keeps the next row or the note on the same page.
            held = index == 0 or index >= len(table.rows) - 2 or row.role == "summary"
            lines.append(_row(row, columns, look) + ("*" if held else ""))
    return lines


def _row(row: Row, columns: list[Track], look: Look) -> str:
    cells = []
    for cell, track in zip(row.cells, columns, strict=False):
        texts = (cell.text, cell.below)
        first, second = (escape(text) if row.role == "summary" else _aligned(text, track, look) for text in texts)
        # A second line shares its cell, so it stays under its estimate however the label wraps.
        cells.append((first or r"\mbox{}") + rf"\par {second}" if second else first)
    return (rf"\leftskip={INDENT:g}em\relax " if row.indented else "") + " & ".join(cells) + r" \\"


def _aligned(text: str, track: Track, look: Look) -> str:
    """Phantoms make a column's numbers equally wide on each side of the decimal mark, whatever the font."""
    parts = split_number(text, look) if track.whole or track.fraction else None
    if not parts:
        return escape(text)
    before, after = _phantom(track.whole, parts[0]), _phantom(track.fraction, parts[1])
    return before + escape(text.replace(" ", "\u00a0")) + after


def _phantom(room: str, used: str) -> str:
    unused = "".join((shapes(room) - shapes(used)).elements())
    return rf"\phantom{{{escape(unused.replace(' ', chr(0xA0)))}}}" if unused else ""
