"""Where things stand on a slide, and how much room its text takes. Lengths are in points."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

from reportgen.document.blocks import Look
from reportgen.figures.fonts import face, families
from reportgen.figures.measure import Type
from reportgen.render.editable import printable


class Box(NamedTuple):
    left: float
    top: float
    width: float
    height: float

    @property
    def bottom(self) -> float:
        return self.top + self.height

    def below(self, taken: float) -> "Box":
        return self._replace(top=self.top + taken, height=self.height - taken)

    def above(self, taken: float) -> "Box":
        return self._replace(height=self.height - taken)

    def foot(self, height: float) -> "Box":
        return self.below(self.height - height)


SLIDE = Box(0, 0, 960, 540)
TITLE, CONTENT = Box(48, 18, 864, 70), Box(48, 114, 864, 380)
BESIDE, EXHIBIT = CONTENT._replace(width=272), CONTENT._replace(left=352, width=560)
FOOTER, LOGO, NUMBER = Box(48, 503, 680, 26), Box(744, 505, 120, 22), Box(872, 503, 40, 26)
COVER_TITLE, COVER_SUBTITLE, COVER_BYLINE = Box(72, 56, 816, 196), Box(72, 290, 816, 92), Box(72, 424, 560, 92)
COVER_BAND, COVER_LOGO = Box(0, 0, 960, 400), Box(668, 442, 220, 56)
CAUTION_INSETS = (14, 8)  # at the sides, and above and below
INDENTS = {"bullet": 20, "headline": 32, "support": 32}
# The share of a line that is filled, plain and bold: a machine that lacks the font may show one as wide as DejaVu Sans.
_FILLED = {False: 0.85, True: 0.76}


@dataclass(frozen=True)
class Passage:
    """A paragraph as it is set."""

    text: str
    size: float
    kind: Literal["plain", "bold", "bullet", "headline", "support"] = "plain"
    before: float = 0  # the space above it, unless it comes first
    opening: str = ""  # in bold, on its first line
    number: int = 0  # of a headline


class Ruler:
    """PowerPoint does not fit text to its box when it opens a file, so we must."""

    def __init__(self, look: Look) -> None:
        self.look = look
        font = face(families(look)[0].regular).font
        extents = font.get_font_extents("ltr")
        self.leading = max(1.22, (extents.ascender - extents.descender + extents.line_gap) / font.face.upem)

    def width(self, text: str, size: float, bold: bool = False) -> float:
        return Type(self.look, size, bold).width(printable(text)) / _FILLED[bold] + 0.01

    def lines(self, passage: Passage, width: float) -> list[str]:
        bold = passage.kind in ("bold", "headline")
        # A bold opening is a little wider than it is measured here.
        text = printable(f"{passage.opening}{'n' * (len(passage.opening) // 12)} {passage.text}")
        return Type(self.look, passage.size, bold).wrap(text, (width - INDENTS.get(passage.kind, 0)) * _FILLED[bold])

    def height(self, passages: Sequence[Passage], width: float) -> float:
        text = sum(len(self.lines(passage, width)) * passage.size for passage in passages)
        return text * self.leading + sum(passage.before for passage in passages[1:])

    def pieces(self, passage: Passage, box: Box) -> list[Passage]:
        """Cut between words, if it is too long for the box."""
        most = max(int(box.height / (passage.size * self.leading)), 1)
        if len(self.lines(passage, box.width)) <= most:
            return [passage]
        whole = replace(passage, text=f"{passage.opening} {passage.text}", opening="")
        lines = self.lines(whole, box.width)
        return [replace(whole, text=" ".join(lines[n : n + most])) for n in range(0, len(lines), most)]

    def shrunk(self, text: str, box: Box, sizes: Iterable[float], bold: bool = False) -> Passage:
        """In the first size that fits. Only text that no slide could show is cut short."""
        for size in sizes:
            passage = Passage(text, size, "bold" if bold else "plain")
            if self.height([passage], box.width) <= box.height:
                return passage
        return replace(passage, text=self.pieces(passage, box)[0].text[:-3].rstrip() + "…")
