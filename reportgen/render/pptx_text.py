"""Writes measured text and tables into python-pptx's shapes."""

from collections.abc import Sequence
from html import escape, unescape
from typing import Any

from pptx.enum.dml import MSO_THEME_COLOR
from pptx.enum.text import MSO_ANCHOR, PP_ALIGN
from pptx.oxml.ns import qn
from pptx.oxml.xmlchemy import OxmlElement
from pptx.util import Pt

from reportgen.render.direction import with_numbers_in_order
from reportgen.render.editable import has_second_header, printable
from reportgen.render.pairs import has_pairs
from reportgen.render.pptx_master import TABLE_STYLE
from reportgen.render.slide_table import MARGIN, PADDING, SECOND_LINE, SlideTable, indent
from reportgen.render.slide_type import INDENTS, Passage


def add_run(paragraph: Any, text: str, locale: str, size: float | None = None) -> Any:
    """Returns its font."""
    run = paragraph.add_run()
    run.text = unescape(with_numbers_in_order(escape(printable(text), quote=False)))
    run.font.size = size and Pt(size)
    run._r.get_or_add_rPr().set("lang", locale)
    return run.font


def write_passages(frame: Any, passages: Sequence[Passage], locale: str, usual_size: float) -> None:
    """What the layout already says is not said again, so that a change to the layout reaches the slide."""
    first_number = next((passage.number for passage in passages if passage.number), 1)
    for index, passage in enumerate(passages):
        paragraph = frame.add_paragraph() if index else frame.paragraphs[0]
        size = None if passage.size == usual_size else passage.size
        if passage.before:
            paragraph.space_before = Pt(passage.before if index else 0)
        if passage.opening:
            _stress(add_run(paragraph, f"{passage.opening} ", locale, size))
        font = add_run(paragraph, passage.text, locale, size)
        if passage.kind == "support":
            paragraph.level = 1
        elif passage.kind == "bullet":
            _mark(paragraph, INDENTS["bullet"], "a:buChar", char="•")
        elif passage.kind == "headline":
            _mark(paragraph, INDENTS["headline"], "a:buAutoNum", type="arabicPeriod", startAt=str(first_number))
            _stress(font)


def _stress(font: Any) -> None:
    font.bold, font.color.theme_color = True, MSO_THEME_COLOR.TEXT_2


def _mark(paragraph: Any, hang: float, tag: str, **attributes: str) -> None:
    properties, mark = paragraph._p.get_or_add_pPr(), OxmlElement(tag)
    properties.attrib.update({"marL": str(Pt(hang)), "indent": str(-Pt(hang))})
    mark.attrib.update(attributes)
    properties.append(mark)


def write_table(grid: Any, measured: SlideTable, locale: str) -> None:
    table, size = measured.table, measured.type_size
    grid._tbl.tblPr.find(qn("a:tableStyleId")).text = TABLE_STYLE
    for column, width in zip(grid.columns, measured.widths, strict=True):
        column.width = Pt(width)
    sides = [_side(measured, place) for place in range(len(table.columns))]
    for index, (row, line) in enumerate(zip(grid.rows, measured.lines, strict=True)):
        row.height, is_header = Pt(line.height), line.role == "header"
        for cell in row.cells:  # an empty cell would otherwise be as high as a line of 18 points
            cell.text_frame.paragraphs[0]._p.get_or_add_endParaRPr().set("sz", str(round(100 * size)))
            cell.margin_right = Pt(MARGIN * size)
            cell.margin_top = cell.margin_bottom = Pt(PADDING * size)
            cell.vertical_anchor = MSO_ANCHOR.TOP if is_header and has_second_header(table) else MSO_ANCHOR.MIDDLE
            if is_header and index:  # a table's style knows only one row of headers
                cell.fill.solid()
                cell.fill.fore_color.theme_color = MSO_THEME_COLOR.TEXT_2
        for content, places in line.cells:
            cell = row.cells[places[0]]
            if len(places) > 1:
                cell.merge(row.cells[places[-1]])
            cell.margin_left = Pt((MARGIN + indent(table, places[0], line.indented)) * size)
            for second, text in enumerate([content.text, content.below] if content.below else [content.text]):
                paragraph = cell.text_frame.add_paragraph() if second else cell.text_frame.paragraphs[0]
                paragraph.alignment = PP_ALIGN.CENTER if is_header and len(places) > 1 else sides[places[0]]
                if not text:
                    continue
                font = add_run(paragraph, text, locale, round(size * SECOND_LINE, 1) if second else size)
                if is_header:
                    font.bold, font.color.theme_color = not second, MSO_THEME_COLOR.BACKGROUND_1
                    font.italic = (table.columns[places[0]].italic and len(places) == 1) or None
                elif line.role == "heading":
                    _stress(font)


def _side(measured: SlideTable, place: int) -> PP_ALIGN:
    table = measured.table
    if table.columns[place].kind != "number":
        return PP_ALIGN.LEFT
    stacked = any(cell.below for row in table.rows for cell in row.cells[place : place + 1])
    return PP_ALIGN.CENTER if stacked or has_pairs(table, place) or table.columns[place].group else PP_ALIGN.RIGHT
