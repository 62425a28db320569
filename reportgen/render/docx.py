"""The report as a Word file. Its XML parts are the templates in templates/docx."""

import re
from collections import Counter
from collections.abc import Mapping
from io import BytesIO
from typing import Any

from markupsafe import Markup
from PIL import Image

from reportgen.document.blocks import Document, Figure, Items, Look, Section, Table
from reportgen.figures.fonts import families, heading_family
from reportgen.figures.measure import WIDTH
from reportgen.figures.theme import palette
from reportgen.render.docx_fonts import Embedded, embedded
from reportgen.render.docx_pages import bookmark_pages
from reportgen.render.docx_table import WordTable
from reportgen.render.editable import file_date, quoted
from reportgen.render.editable_view import TALLEST_FIGURE, editable_view
from reportgen.render.logo_image import logo_image
from reportgen.render.office import filled, locale, zipped
from reportgen.render.paper import PAPER, landscape_width

# The parts beside document.xml, and the type of each, which is also the name of its template.
_PARTS = {name: name for name in ("styles", "theme", "numbering", "settings", "fontTable", "header", "footer")}
_PARTS |= {"firstHeader": "header", "firstFooter": "footer"}
_PAGE_OF = re.compile(rb'<w:t page-of="(\w+)"/>')  # in the contents, until the pages are known
_LANDSCAPE_PARTS = {"landscapeHeader": "header", "landscapeFooter": "footer"}


def write_docx(document: Document, figures: Mapping[str, bytes]) -> bytes:
    """`figures` holds PNGs by anchor."""
    logo = logo_image(document.look)
    data = _data(document)
    data["sizes"] = {anchor: _figure_size(png) for anchor, png in figures.items()}
    data["logo"] = logo and {"large": logo.within(170, 40), "small": logo.within(90, 20)}
    parts = _PARTS | (_LANDSCAPE_PARTS if data["landscape"] else {})
    body = _with_page_numbers(_with_breaks_tucked_in(_filled("document", data)), _filled("styles", data), document.look)
    fonts = _fonts(document, set(body.decode() + data["footer"]))
    files = [font for styles in fonts.values() for font in styles]
    data["embedded"] = {name: [(font.style, font.key, files.index(font)) for font in fonts[name]] for name in fonts}
    pictures = {data["bookmarks"][anchor]: png for anchor, png in figures.items()}
    pictures |= {"logo": logo.png} if logo else {}
    related = {
        "document": {
            **{name: (type, f"{name}.xml") for name, type in parts.items()},
            **{name: ("image", f"media/{name}.png") for name in pictures},
            **{name: ("hyperlink", quoted(link)) for link, name in data["links"].items()},
        },
        **{name: {"logo": ("image", "media/logo.png")} for name, type in parts.items() if logo and type == "header"},
        "fontTable": {f"font{index}": ("font", f"fonts/font{index}.odttf") for index in range(len(files))},
    }
    return zipped(
        {
            "[Content_Types].xml": _filled("types", {"types": parts}),
            "_rels/.rels": _filled("package", {}),
            "docProps/core.xml": _filled("core", data),
            "word/document.xml": body,
            **{f"word/{name}.xml": _filled(type, data | {"part": name}) for name, type in parts.items()},
            **{f"word/_rels/{name}.xml.rels": _filled("related", {"to": to}) for name, to in related.items() if to},
            **{f"word/media/{name}.png": png for name, png in pictures.items()},
            **{f"word/fonts/font{index}.odttf": font.content for index, font in enumerate(files)},
        }
    )


def _data(document: Document) -> dict[str, Any]:
    look, anchored = document.look, document.anchored()
    data = editable_view(document)
    width, height = PAPER[look.paper]
    page = {"width": width, "height": height, "line": WIDTH, "landscape_line": landscape_width(look)}
    return data | {
        "fonts": {"text": families(look)[0].name, "heading": heading_family(look).name},
        "palette": palette(look),
        "created": f"{file_date():%Y-%m-%dT%H:%M:%SZ}",
        "locale": locale(look),
        "decimal_mark": look.decimal_mark,
        "page": {name: round(20 * points) for name, points in page.items()},
        "tables": {table.anchor: Markup(WordTable(table, look).xml()) for table in document.tables()},
        "lists": [block.role for block in document.blocks() if isinstance(block, Items)],
        "bookmarks": {block.anchor: f"_Ref{9000001 + index}" for index, block in enumerate(anchored)},
        "links": {link: f"link{index}" for index, link in enumerate(data["addresses"])},
        "labels": _labels([block for block in anchored if not isinstance(block, Section)]),
    }


def _with_breaks_tucked_in(body: bytes) -> bytes:
    """A section's settings go in its last paragraph, since an empty one of their own could spill onto a blank page."""
    *pieces, settings, end = re.split(b"(<w:sectPr>.*?</w:sectPr>)", body)
    for index in range(1, len(pieces), 2):
        before, found, after = pieces[index - 1].rpartition(b"</w:pPr>")
        if after.endswith(b"</w:p>"):
            pieces[index - 1 : index + 1] = before + pieces[index], found + after
        else:
            pieces[index] = b"<w:p><w:pPr>%b</w:pPr></w:p>" % pieces[index]
    return b"".join([*pieces, settings, end])


def _with_page_numbers(body: bytes, styles: bytes, look: Look) -> bytes:
    if not _PAGE_OF.search(body):
        return body
    pages = bookmark_pages(body, styles, look)
    return _PAGE_OF.sub(lambda found: b"<w:t>%d</w:t>" % pages[found[1].decode()], body)


def _fonts(document: Document, text: set[str]) -> dict[str, list[Embedded]]:
    used = dict.fromkeys([families(document.look)[0], heading_family(document.look)])
    return {family.name: embedded(family, text) for family in used}


def _labels(captioned: list[Table | Figure]) -> dict[str, dict[str, str]]:
    """Each label cut around its number, with the code of a field that gives the same number when Word updates it."""
    labels = {}
    last: Counter[str] = Counter()
    for block in captioned:
        label = {"before": block.label, "number": "", "code": "", "after": ""}
        if match := re.fullmatch(
            r"(?P<before>(?P<name>[^\W\d]+).*?)(?P<number>[1-9]\d{0,5})(?P<after>\D*)", block.label
        ):
            sequence, number = match["name"], int(match["number"])
            restart = "" if number == last[sequence] + 1 else rf" \r {number}"
            last[sequence] = number
            label |= {**match.groupdict(), "code": rf"SEQ {sequence} \* ARABIC{restart}"}
        labels[block.anchor] = label
    return labels


def _figure_size(png: bytes) -> tuple[float, float]:
    width, height = Image.open(BytesIO(png)).size
    scale = min(WIDTH / width, TALLEST_FIGURE / height)
    return width * scale, height * scale


def _filled(name: str, data: Mapping[str, object]) -> bytes:
    return filled(f"docx/{name}.xml", data)
