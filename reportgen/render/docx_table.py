"""An editable Word table: rules only, a header that repeats, and numbers on decimal tabs.

Tables are written here and not in a template because the sandbox is slow over thousands of cells.
"""

from markupsafe import escape

from reportgen.document.blocks import Cell, Column, Look, Row, Table
from reportgen.figures.measure import Type
from reportgen.render.editable import first_summary, has_second_header, header_groups, printable
from reportgen.render.grid import GUTTER, INDENT, TYPE_SIZE, Grid

WHOLE_LINES = 44  # a table no longer than this is kept on one page
WHOLE_PROSE_LINES = 18  # Word has no floats to fill the gap, and a table of sentences loses little by a break
_NO_RULE = '<w:tcBorders><w:bottom w:val="nil"/></w:tcBorders>'
_CENTRED = '<w:jc w:val="center"/>'


def _twips(points: float) -> int:
    return round(points * 20)


def _rule(side: str) -> str:
    return f'<w:tcBorders><w:{side} w:val="single" w:sz="4" w:space="0" w:color="auto"/></w:tcBorders>'


class WordTable:
    def __init__(self, table: Table, look: Look) -> None:
        self.table, self.look = table, look
        self.grid = grid = Grid(table, look)
        self.widths = [_twips(width) for width in grid.widths]
        prose = any(column.kind == "prose" for column in table.columns)
        self.short = not table.landscape and grid.line_count() <= (WHOLE_PROSE_LINES if prose else WHOLE_LINES)
        half_points = max(int(2 * grid.size), 2)
        self.font = Type(look, half_points / 2)
        self.type = f'<w:sz w:val="{half_points}"/>' if grid.size < TYPE_SIZE else ""
        # Each stop centres its column's numbers, as a block, under the header.
        self.stops = [
            _twips((width + grid.size * (grid.ems(track.whole) - grid.ems(track.fraction) - GUTTER)) / 2)
            for track, width in zip(grid.tracks, grid.widths, strict=True)
        ]

    def xml(self) -> str:
        margin = f'w:w="{_twips(self.grid.size * GUTTER / 2)}" w:type="dxa"'
        columns = "".join(f'<w:gridCol w:w="{width}"/>' for width in self.widths)
        summary = first_summary(self.table)
        body = "".join(self._row(row, index, index == summary) for index, row in enumerate(self.table.rows))
        return (
            f'<w:tbl><w:tblPr><w:tblStyle w:val="ReportTable"/><w:tblW w:w="{sum(self.widths)}" w:type="dxa"/>'
            f'{_CENTRED}<w:tblLayout w:type="fixed"/><w:tblCellMar><w:left {margin}/><w:right {margin}/></w:tblCellMar>'
            f'<w:tblLook w:val="0620"/><w:tblCaption w:val="{escape(printable(self.table.label))}"/>'
            f'<w:tblDescription w:val="{escape(printable(self.table.caption))}"/></w:tblPr>'
            f"<w:tblGrid>{columns}</w:tblGrid>{self._header()}{body}</w:tbl>"
        )

    def _header(self) -> str:
        # A group's rule belongs to its paragraph's style, which leaves a gap between one group and the next.
        groups = [
            self._heading(Column(name), places, "TableGroup" if name else "TableHeader", _NO_RULE)
            for name, places in header_groups(self.table)
        ]
        headers = [
            self._heading(
                column, range(place, place + 1), "TableHeader", _rule("bottom"), has_second_header(self.table)
            )
            for place, column in enumerate(self.table.columns)
        ]
        rows = ("".join(cells) for cells in (groups, headers) if cells)
        return "".join(f"<w:tr><w:trPr><w:cantSplit/><w:tblHeader/></w:trPr>{row}</w:tr>" for row in rows)

    def _heading(self, column: Column, places: range, style: str, rule: str, hanging: bool = False) -> str:
        alignment = _CENTRED if self.table.columns[places[0]].kind == "number" else ""
        lines = self._paragraph(style, column.header, alignment, "<w:i/>" * column.italic)
        if column.below:
            lines += self._paragraph(style, column.below, alignment, '<w:b w:val="0"/>')
        return self._cell(places, lines, f'{rule}<w:vAlign w:val="{"top" if hanging and alignment else "bottom"}"/>')

    def _row(self, row: Row, index: int, ruled: bool) -> str:
        left = len(self.table.rows) - 1 - index
        # No row is stranded at either end of a long table, and the last stays with the note.
        together = (self.short or index == 0 or left <= 2 or row.role != "body") and (left or self.table.note)
        keep = "<w:keepNext/>" if together else ""
        if row.role == "heading":
            cells = [self._cell(range(len(self.widths)), self._paragraph("TableSubheading", row.cells[0].text, keep))]
        else:
            rule = _rule("top") if ruled else ""
            padded = row.cells + (Cell(),) * (len(self.widths) - len(row.cells))
            cells = [
                self._cell(range(place, place + 1), self._lines(cell, place, row, keep), rule)
                for place, cell in enumerate(padded)
            ]
        return f"<w:tr><w:trPr><w:cantSplit/></w:trPr>{''.join(cells)}</w:tr>"

    def _lines(self, cell: Cell, place: int, row: Row, keep: str) -> str:
        lines = self.grid.lines(cell, place)
        return "".join(self._paragraph("TableText", text, keep + self._alignment(text, place, row)) for text in lines)

    def _alignment(self, text: str, place: int, row: Row) -> str:
        if self.table.columns[place].kind != "number":
            return f'<w:ind w:left="{_twips(INDENT * self.grid.size)}"/>' if row.indented and place == 0 else ""
        if row.role == "summary" or not (parts := self.grid.split(text, place)):
            return _CENTRED
        if self.grid.paired[place]:
            return f'<w:ind w:left="{max(self.stops[place] - _twips(self.font.width(parts[0])), 0)}"/>'
        if self.look.decimal_mark == ".":
            # In a cell, Word moves to a decimal stop without a tab character.
            return f'<w:tabs><w:tab w:val="decimal" w:pos="{self.stops[place]}"/></w:tabs>'
        # A decimal stop looks for the mark of the reader's computer, not of the document, so a comma gets an indent.
        beyond = _twips(self.grid.size * GUTTER + self.font.width(parts[1]))
        return f'<w:ind w:right="{max(self.widths[place] - self.stops[place] - beyond, 0)}"/><w:jc w:val="right"/>'

    def _paragraph(self, style: str, text: str, properties: str, face: str = "") -> str:
        type = f"<w:rPr>{face}{self.type}</w:rPr>" if face or self.type else ""
        run = text and f'<w:r>{type}<w:t xml:space="preserve">{escape(printable(text))}</w:t></w:r>'
        return f'<w:p><w:pPr><w:pStyle w:val="{style}"/>{properties}</w:pPr>{run}</w:p>'

    def _cell(self, places: range, content: str, properties: str = "") -> str:
        width = sum(self.widths[place] for place in places)
        span = f'<w:gridSpan w:val="{len(places)}"/>' if len(places) > 1 else ""
        return f'<w:tc><w:tcPr><w:tcW w:w="{width}" w:type="dxa"/>{span}{properties}</w:tcPr>{content}</w:tc>'
