"""A chart's text as matplotlib needs it."""

import unicodedata
from collections.abc import Sequence

from matplotlib.axis import Axis, YAxis
from matplotlib.font_manager import get_font
from matplotlib.text import Text

from reportgen.document.blocks import Look
from reportgen.figures.fonts import families
from reportgen.figures.measure import Type

TITLE_SIZE, TEXT_SIZE, TICK_SIZE = 9.0, 8.5, 8.0  # points
_LEFT_TO_RIGHT_MARK = "\u200e"


class Lettering:
    """The sizes of a look's type, and the means of setting lines that they have wrapped."""

    def __init__(self, look: Look) -> None:
        self.title = Type(look, TITLE_SIZE, bold=True)
        self.body, self.tick, self.small = Type(look, TEXT_SIZE), Type(look, TICK_SIZE), Type(look, 7.5)
        # matplotlib spaces lines in multiples of the font's own height, which may be much tighter than our leading.
        font = get_font(families(look)[0].regular)
        metrics = font.get_sfnt_table("OS/2")
        height = (metrics["sTypoAscender"] - metrics["sTypoDescender"]) / font.units_per_EM if metrics else 0
        self._spacing = Type.LEADING / height if height else 1

    def fill(self, text: Text, lines: Sequence[str]) -> None:
        text.set(text=_joined(lines), linespacing=self._spacing if len(lines) > 1 else "normal")

    def set_ticks(self, axis: Axis, values: Sequence[float], labels: Sequence[Sequence[str]]) -> None:
        for tick, lines in zip(axis.set_ticks(values, [_joined(lines) for lines in labels]), labels, strict=False):
            if isinstance(axis, YAxis):  # on the x axis, it would lower a wrapped name out of line with its neighbours
                self.fill(tick.label1, lines)


def _joined(lines: Sequence[str]) -> str:
    """Like the page around it, a line reads from the left even if its first word is Arabic or Hebrew."""
    return "\n".join(_LEFT_TO_RIGHT_MARK + line if _has_right_to_left(line) else line for line in lines)


def _has_right_to_left(text: str) -> bool:
    return any(unicodedata.bidirectional(character) in ("R", "AL") for character in text)
