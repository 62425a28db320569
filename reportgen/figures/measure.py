"""How wide text is set, so that charts and tables are laid out without a trial drawing."""

import re
from collections.abc import Iterable
from functools import cache

import uharfbuzz as hb

from reportgen.document.blocks import Look
from reportgen.figures.fonts import face, families, share_out

WIDTH = 446.4  # points across the text of a page: 6.2 inches
PHONE_WIDTH = 264.0


class Type:
    """A look's text at one size. It measures in points."""

    LEADING = 1.2

    def __init__(self, look: Look, size: float, bold: bool = False, tabular: bool = False) -> None:
        self.size = size
        self.leading = size * self.LEADING
        self._advances = _advances(look, bold, tabular)

    def width(self, text: str) -> float:
        return self.size * sum(map(self._advances.__getitem__, text))

    def widest(self, texts: Iterable[str]) -> float:
        return max(map(self.width, texts), default=0.0)

    def wrap(self, text: str, room: float) -> list[str]:
        """Break at spaces, and within a word only if it is wider than a line."""
        lines: list[str] = []
        for word in filter(None, re.split("[\0- ]", text)):
            if lines and self.width(f"{lines[-1]} {word}") <= room:
                lines[-1] += f" {word}"
                continue
            lines.append("")
            for character in word:
                if lines[-1] and self.width(lines[-1] + character) > room:
                    lines.append("")
                lines[-1] += character
        return lines


class _Advances(dict[str, float]):
    """Each character's width in ems, measured when first asked for."""

    def __init__(self, look: Look, bold: bool, tabular: bool) -> None:
        self.chain, self.bold, self.tabular = families(look), bold, tabular

    def __missing__(self, character: str) -> float:
        family = next(iter(share_out(character, self.chain, self.bold)), self.chain[0])
        font = face(family.file(self.bold)).font
        # Shaping gives the width of a space that the font has no glyph for, as it will be on the page.
        buffer = hb.Buffer()
        buffer.add_str(character)
        buffer.guess_segment_properties()
        hb.shape(font, buffer, {"tnum": self.tabular, "lnum": self.tabular})
        self[character] = sum(glyph.x_advance for glyph in buffer.glyph_positions) / font.face.upem
        return self[character]


_advances = cache(_Advances)
