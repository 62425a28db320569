"""A deck with no slides yet: the theme, master and layouts of a look, which python-pptx has no means to make."""

from typing import NamedTuple

from reportgen.document.blocks import Look
from reportgen.figures.fonts import families
from reportgen.figures.theme import palette
from reportgen.render import slide_type as at
from reportgen.render.logo_image import logo_image
from reportgen.render.office import filled, locale, zipped
from reportgen.render.slide_type import Box, Ruler
from reportgen.render.view import colors

TABLE_STYLE = "{7B1F2C64-52A3-4E0B-9C1D-3E5A8D6F4B20}"
# Readers have not got Lato, in which text is measured. This has much the same letters, and is narrower.
_OFFICE_FONT = "Calibri"
PLACEHOLDERS = {"title": 0, "text": 1, "subtitle": 1, "footer": 11, "number": 12}
PLACEHOLDERS |= {"byline": 13, "caption": 14, "chart": 15, "table": 15, "note": 16, "caution": 17, "small_print": 18}
SIZES = {"cover": 44, "subtitle": 22, "byline": 18, "title": 28, "text": 18, "caption": 16, "caution": 14}
SIZES |= {"note": 12, "small_print": 12}


class Layout(NamedTuple):
    name: str
    boxes: dict[str, Box]


def _layout(name: str, text: Box, exhibit: str = "", box: Box = at.CONTENT) -> Layout:
    """A slide moves these boxes to fit what it holds."""
    boxes = {"title": at.TITLE, "text": text}
    if exhibit:
        box = box.above(76)
        boxes |= {"caption": box._replace(height=22), exhibit: box.below(26).above(20), "note": box.foot(16)}
    boxes |= {"caution": at.CONTENT.above(22).foot(44), "small_print": at.CONTENT.foot(16)}
    return Layout(name, boxes | {"footer": at.FOOTER, "number": at.NUMBER})


LAYOUTS = {
    "cover": Layout("Title Slide", {"title": at.COVER_TITLE, "subtitle": at.COVER_SUBTITLE, "byline": at.COVER_BYLINE}),
    "text": _layout("Title and Text", at.CONTENT.above(76)),
    "beside_chart": _layout("Text and Chart", at.BESIDE.above(76), "chart", at.EXHIBIT),
    "beside_table": _layout("Text and Table", at.BESIDE.above(76), "table", at.EXHIBIT),
    "wide_chart": _layout("Wide Chart", at.CONTENT._replace(height=44), "chart", at.CONTENT.below(52)),
    "wide_table": _layout("Wide Table", at.CONTENT._replace(height=44), "table", at.CONTENT.below(52)),
}


def empty_deck(look: Look, words: dict[str, str]) -> bytes:
    logo, shades = logo_image(look), colors(look)

    def logo_box(box: Box) -> Box | None:
        if not logo:
            return None
        width, height = logo.within(box.width, box.height)
        return Box(box.left + box.width - width, box.top + (box.height - height) / 2, width, height)

    font = families(look)[0].name if look.brand.fonts else _OFFICE_FONT
    data = {
        "colors": {name: color[1:].upper() for name, color in shades.items()},
        "ink": shades["ink"][1:].upper(),
        "palette": list(dict.fromkeys([palette(look)[0], shades["accent"], *palette(look)])),
        "fonts": {"text": font, "heading": font},
        "sizes": SIZES,
        "locale": locale(look),
        "words": words,
        "footer": Ruler(look).shrunk(look.brand.footer, at.FOOTER, (10, 9, 8)),
        "logo": logo_box(at.LOGO),
        "cover_logo": logo_box(at.COVER_LOGO),
        "layouts": len(LAYOUTS),
        "indexes": PLACEHOLDERS,
        "at": {name: value for name, value in vars(at).items() if name.isupper()},
        "table_style": TABLE_STYLE,
    }
    numbers = range(1, len(LAYOUTS) + 1)
    image = {"logo": ("image", "../media/logo.png")} if logo else {}
    master = {"master": ("slideMaster", "../slideMasters/slideMaster1.xml")}
    related = {
        "_rels/.rels": {"rId1": ("officeDocument", "ppt/presentation.xml")},
        "ppt/_rels/presentation.xml.rels": {
            "rId1": ("slideMaster", "slideMasters/slideMaster1.xml"),
            "rId2": ("notesMaster", "notesMasters/notesMaster1.xml"),
            "rId3": ("theme", "theme/theme1.xml"),
            "rId4": ("tableStyles", "tableStyles.xml"),
            "rId5": ("presProps", "presProps.xml"),
            "rId6": ("viewProps", "viewProps.xml"),
        },
        "ppt/slideMasters/_rels/slideMaster1.xml.rels": {
            **{f"layout{n}": ("slideLayout", f"../slideLayouts/slideLayout{n}.xml") for n in numbers},
            "theme": ("theme", "../theme/theme1.xml"),
            **image,
        },
        "ppt/notesMasters/_rels/notesMaster1.xml.rels": {"theme": ("theme", "../theme/theme2.xml")},
        **{f"ppt/slideLayouts/_rels/slideLayout{n}.xml.rels": master | (image if n == 1 else {}) for n in numbers},
    }
    templates = {
        "[Content_Types]": "types",
        "ppt/presentation": "presentation",
        "ppt/presProps": "properties",
        "ppt/viewProps": "view",
        "ppt/tableStyles": "table_styles",
        "ppt/slideMasters/slideMaster1": "master",
        "ppt/notesMasters/notesMaster1": "notes_master",
    }
    parts = {f"{name}.xml": filled(f"pptx/{template}.xml", data) for name, template in templates.items()}
    parts |= {f"ppt/theme/theme{n}.xml": filled("docx/theme.xml", data) for n in (1, 2)}
    for n, layout in enumerate(LAYOUTS.values(), 1):
        parts[f"ppt/slideLayouts/slideLayout{n}.xml"] = filled("pptx/layout.xml", data | layout._asdict())
    parts |= {name: filled("docx/related.xml", {"to": to}) for name, to in related.items()}
    return zipped(parts | ({"ppt/media/logo.png": logo.png} if logo else {}))
