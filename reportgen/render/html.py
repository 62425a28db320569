"""The report as one HTML file that holds its own styles, fonts and figures."""

from collections.abc import Mapping
from pathlib import Path

import uharfbuzz as hb
from markupsafe import Markup

from reportgen.document.blocks import Document, Figure
from reportgen.figures.fonts import face
from reportgen.figures.layout import PHONE_WIDTH
from reportgen.figures.scene import compose
from reportgen.figures.svg import to_svg
from reportgen.render.logo import data_uri
from reportgen.render.page_fonts import font_faces
from reportgen.render.templating import fill
from reportgen.render.view import view


def write_html(document: Document, figures: Mapping[str, bytes]) -> bytes:
    look = document.look
    # Shrunk to a phone's width a chart would be illegible, so each is also laid out afresh for one.
    images = {
        block.anchor: {
            "wide": Markup(figures[block.anchor].decode()),
            "narrow": Markup(to_svg(compose(block.chart, look, PHONE_WIDTH), look).decode()),
        }
        for block in document.blocks()
        if isinstance(block, Figure)
    }
    page = fill(look, {**view(document), "images": images})
    fonts = font_faces(page, look, _subset)
    return page.replace("</head>", f"<style>\n{fonts}\n</style>\n</head>", 1).encode()


def _subset(file: Path, characters: set[str]) -> str:
    wanted = hb.SubsetInput()
    wanted.unicode_set.update({ord(character) for character in characters})
    wanted.layout_feature_tag_set.update({int.from_bytes(tag) for tag in (b"tnum", b"lnum", b"smcp")})
    wanted.flags = hb.SubsetFlags.NO_HINTING
    return data_uri("font/ttf", hb.subset(face(file).font.face, wanted).blob.data)
