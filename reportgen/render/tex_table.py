"""A booktabs table that stands alone, so that it can be \\input into any manuscript."""

import math

from reportgen.document.blocks import Column, Look, Row, Table
from reportgen.render.editable import first_summary, has_second_header, header_groups
from reportgen.render.grid import GUTTER, INDENT, TYPE_SIZE, Grid, Track, shapes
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
        "landscape": table.landscape,
        "long": table.landscape or grid.line_count() > FLOAT_LINES,
        "size": TYPE_SIZE,
        "least": math.ceil(100 * grid.least),
        "margin": GUTTER / 2,
        "columns": [_column(table, columns, range(place, place + 1)) for place in range(len(columns))],
        "across": _column(table, columns, range(len(columns))),
        "header": _header(table, columns),
        "rows": _body(table, grid),
    }


def _column(table: Table, columns: list[Track], places: range, box: str = "p") -> str:
    alignment = "centering" if table.columns[places[0]].kind == "number" else "raggedright"
    # Rounded down, so that the columns never add up to more than the line.
    least = math.floor(100 * (sum(columns[place].least for place in places) - GUTTER)) / 100
    share = math.floor(1000 * sum(columns[place].share for place in places)) / 1000
    return rf">{{\{alignment}\arraybackslash}}{box}{{\dimexpr{least:g}\tableem+{share:g}\tablespare}}"


def _header(table: Table, columns: list[Track]) -> list[str]:
    def row(cells: list[tuple[str, range]], box: str) -> str:
        spanning = (
            rf"\multicolumn{{{len(places)}}}{{{_column(table, columns, places, box)}}}{{{text}}}"
            for text, places in cells
        )
        return " &\n".join(spanning) + r" \\"

    titles = [(_title(column), range(place, place + 1)) for place, column in enumerate(table.columns)]
    headers = row(titles, "p" if has_second_header(table) else "b")
    groups = header_groups(table)
    rules = "".join(rf"\cmidrule(lr){{{places[0] + 1}-{places[-1] + 1}}}" for text, places in groups if text)
    return [row([(escape(name), places) for name, places in groups], "b"), rules, headers] if groups else [headers]


def _title(column: Column) -> str:
    header = rf"\textit{{{escape(column.header)}}}" if column.italic else escape(column.header)
    return _stack([header, escape(column.below)] if column.below else [header])


def _stack(lines: list[str]) -> str:
    """A second line shares its cell, so it stays under the first however the neighbours wrap."""
    return r"\par ".join([lines[0] or r"\mbox{}", *lines[1:]]) if lines[1:] else lines[0]


def _body(table: Table, grid: Grid) -> list[str]:
    columns = grid.tracks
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
            lines.append(_row(row, grid) + ("*" if held else ""))
    return lines


def _row(row: Row, grid: Grid) -> str:
    cells = [
        _stack(
            [escape(text) if row.role == "summary" else _aligned(text, grid, place) for text in grid.lines(cell, place)]
        )
        for place, cell in enumerate(row.cells[: len(grid.tracks)])
    ]
    return (rf"\leftskip={INDENT:g}em\relax " if row.indented else "") + " & ".join(cells) + r" \\"


def _aligned(text: str, grid: Grid, place: int) -> str:
    """Phantoms make a column's numbers equally wide on each side of where they line up, whatever the font."""
    track = grid.tracks[place]
    parts = grid.split(text, place) if track.whole or track.fraction else None
    if not parts:
        return escape(text)
    before = _phantom(track.whole, parts[0])
    if grid.paired[place]:
        return rf"\mbox{{{before}{_tied(parts[0])}\rlap{{{_tied(parts[1])}}}\phantom{{{_tied(track.fraction)}}}}}"
    return before + _tied(text) + _phantom(track.fraction, parts[1])


def _tied(text: str) -> str:
    return escape(text.replace(" ", "\u00a0"))


def _phantom(room: str, used: str) -> str:
    unused = "".join((shapes(room) - shapes(used)).elements())
    return rf"\phantom{{{_tied(unused)}}}" if unused else ""
