"""The report as a PowerPoint deck. Everything on a slide fills a placeholder of its layout."""

from copy import deepcopy
from dataclasses import replace
from io import BytesIO
from typing import Any
from zipfile import ZipFile

from pptx import Presentation
from pptx.oxml.ns import qn
from pptx.util import Pt

from reportgen.document.blocks import Document
from reportgen.document.slides import Deck
from reportgen.figures.slide_chart import SlideChart
from reportgen.figures.system_fonts import with_fallback_fonts
from reportgen.render.editable import file_date, printable
from reportgen.render.office import locale, zipped
from reportgen.render.pptx_master import LAYOUTS, PLACEHOLDERS, SIZES, empty_deck
from reportgen.render.pptx_text import add_run, write_passages, write_table
from reportgen.render.slide_pages import Page, cover, pages_of
from reportgen.render.slide_type import Box, Ruler

_LONGEST_PROPERTY = 255


def write_pptx(document: Document, deck: Deck) -> bytes:
    # A journal's serif type and thin strokes don't carry across a room.
    look = with_fallback_fonts(replace(document, look=replace(document.look, template="brief")), deck).look
    ruler, presentation = Ruler(look), Presentation(BytesIO(empty_deck(look, deck.words)))
    pages = [cover(document, ruler)]
    pages += [page for slide in deck.slides for page in pages_of(slide, ruler, document.words["continued"])]
    for page in pages:
        _add_slide(presentation, page, locale(look))
    properties = presentation.core_properties
    properties.title = printable(document.title)[:_LONGEST_PROPERTY]
    properties.author = printable(", ".join(document.authors))[:_LONGEST_PROPERTY]
    properties.language, properties.last_modified_by = locale(look), ""
    properties.created = properties.modified = file_date()
    presentation.save(file := BytesIO())
    with ZipFile(file) as package:  # python-pptx dates each part by the clock
        return zipped({name: package.read(name) for name in package.namelist()})


def _add_slide(presentation: Any, page: Page, locale: str) -> None:
    layout, boxes = presentation.slide_layouts[list(LAYOUTS).index(page.layout)], LAYOUTS[page.layout].boxes
    slide = presentation.slides.add_slide(layout)
    for name, usual in boxes.items():
        model = layout.placeholders.get(idx=PLACEHOLDERS[name])
        if name in ("footer", "number"):
            _copy_footer(slide, model, len(presentation.slides))
            continue
        shape = slide.placeholders[PLACEHOLDERS[name]]
        shape.name = model.name
        if name in page.texts:
            box, passages = page.texts[name]
            size = SIZES["cover" if (page.layout, name) == ("cover", "title") else name]
            write_passages(shape.text_frame, passages, locale, size)
            if box != usual:
                _place(shape, box)
        elif name in ("chart", "table"):
            _add_exhibit(shape, page, locale)
        else:
            shape._element.getparent().remove(shape._element)
    for index, text in enumerate(filter(None, page.notes)):
        frame = slide.notes_slide.notes_text_frame
        add_run(frame.add_paragraph() if index else frame.paragraphs[0], text, locale)


def _add_exhibit(placeholder: Any, page: Page, locale: str) -> None:
    assert page.exhibit
    box, exhibit = page.exhibit
    if isinstance(exhibit, SlideChart):
        shape = placeholder.insert_picture(BytesIO(exhibit.png))
        shape.crop_left = shape.crop_right = shape.crop_top = shape.crop_bottom = 0
    else:
        shape = placeholder.insert_table(len(exhibit.lines), len(exhibit.widths))
        write_table(shape.table, exhibit, locale)
    _place(shape, box)
    shape._element.xpath(".//p:cNvPr")[0].set("descr", printable(page.description))


def _place(shape: Any, box: Box) -> None:
    shape.left, shape.top, shape.width, shape.height = map(Pt, box)


def _copy_footer(slide: Any, model: Any, number: int) -> None:
    """python-pptx leaves a layout's footer and slide number off its slides."""
    if not model.text_frame.text:
        return
    element = deepcopy(model._element)
    element.spPr.clear()
    element.xpath(".//p:cNvPr")[0].set("id", str(100 + model.placeholder_format.idx))
    for field in element.iter(qn("a:fld")):
        field.find(qn("a:t")).text = str(number)
    slide.shapes._spTree.append(element)
