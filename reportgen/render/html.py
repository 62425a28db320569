"""The report as one HTML file that holds its own styles, fonts and figures."""

from collections.abc import Mapping
from pathlib import Path

import uharfbuzz as hb
from markupsafe import Markup

from reportgen.document.blocks import Document
from reportgen.figures.fonts import face
from reportgen.render.logo import data_uri
from reportgen.render.page_fonts import font_faces, visible_text
from reportgen.render.templating import fill
from reportgen.render.view import view


def write_html(document: Document, wide: Mapping[str, bytes], narrow: Mapping[str, bytes]) -> bytes:
    """Each chart comes as two SVGs by anchor, because a wide one shrunk to a phone's width would be illegible."""
    images = {
        anchor: {"wide": Markup(wide[anchor].decode()), "narrow": Markup(narrow[anchor].decode())} for anchor in wide
    }
    page = fill(document.look, {**view(document), "images": images})
    fonts = font_faces(visible_text(page), document.look, _subset)
    return page.replace("</head>", f"<style>\n{fonts}\n</style>\n</head>", 1).encode()


def _subset(file: Path, characters: set[str]) -> str:
    wanted = hb.SubsetInput()
    wanted.unicode_set.update({ord(character) for character in characters})
    wanted.layout_feature_tag_set.update({int.from_bytes(tag) for tag in (b"tnum", b"lnum", b"smcp")})
    wanted.flags = hb.SubsetFlags.NO_HINTING
    return data_uri("font/ttf", hb.subset(face(file).font.face, wanted).blob.data)
