"""The font faces that a page needs, as CSS."""

import html
import re
from collections.abc import Callable
from itertools import product
from pathlib import Path

from reportgen.document.blocks import Look
from reportgen.figures.fonts import Typeface, css_name, families, heading_family, share_out

_MARKUP = re.compile(r"<style>.*?</style>|<[^>]*>", re.DOTALL)
_FROM_CSS = "0123456789 .•…"  # page numbers, list markers and running heads


def visible_text(page: str) -> str:
    return html.unescape(_MARKUP.sub("\n", page))


def font_faces(text: str, look: Look, source: Callable[[Path, set[str]], str]) -> str:
    """A rule for each face that sets any of a page's text. `source` gives the URL of a file with those characters."""
    wanted = [(families(look), bold, italic) for italic, bold in product((False, True), repeat=2)]
    wanted.append(((heading_family(look),), True, False))
    faces: dict[tuple[Typeface, Path], str] = {}
    for chain, bold, italic in wanted:
        for family, characters in share_out(text + _FROM_CSS, chain, bold, italic).items():
            file = family.file(bold, italic)
            if (family, file) not in faces:
                faces[family, file] = (
                    f"@font-face{{font-family:{css_name(family)};font-weight:{700 if bold else 400};"
                    f"font-style:{'italic' if italic else 'normal'};src:url({source(file, characters)})}}"
                )
    return "\n".join(faces.values())
