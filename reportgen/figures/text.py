"""A chart's text as matplotlib needs it."""

import re
import unicodedata
from collections.abc import Sequence

from matplotlib import rcParams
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
        self._features = ("-liga",) if rcParams["pdf.fonttype"] == 3 else None  # Type 3 leaves a gap before a ligature

    def fill(self, text: Text, lines: Sequence[str]) -> None:
        text.set(text=_joined(lines), linespacing=self._spacing if len(lines) > 1 else "normal")
        text.set_fontfeatures(self._features)

    def set_ticks(self, axis: Axis, values: Sequence[float], labels: Sequence[Sequence[str]]) -> None:
        ticks = axis.set_ticks(values, [_joined(lines) for lines in labels], fontfeatures=self._features)
        for tick, lines in zip(ticks, labels, strict=False):
            if isinstance(axis, YAxis):  # on the x axis, it would lower a wrapped name out of line with its neighbours
                self.fill(tick.label1, lines)


def _joined(lines: Sequence[str]) -> str:
    return "\n".join(map(_from_the_left, lines))


def _from_the_left(line: str) -> str:
    """A line reads from the left even if it starts with an Arabic or Hebrew name, as does ", 12 to 15" after one."""
    letters = [index for index, letter in enumerate(line) if unicodedata.bidirectional(letter) in ("R", "AL")]
    if not letters:
        return line
    name, rest = line[: letters[-1]], line[letters[-1] :]
    return _LEFT_TO_RIGHT_MARK + name + re.sub("(?=[,:] )", _LEFT_TO_RIGHT_MARK, rest, count=1)
