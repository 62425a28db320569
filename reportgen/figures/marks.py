"""A chart reduced to polylines and lines of text, in points from the top left, ready for any file format."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from reportgen.figures.measure import Type
from reportgen.figures.theme import INK

Point = tuple[float, float]


class Box(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def height(self) -> float:
        return self.bottom - self.top

    def corners(self) -> list[Point]:
        return [(self.left, self.top), (self.right, self.top), (self.right, self.bottom), (self.left, self.bottom)]

    def overlaps(self, other: "Box") -> bool:
        return (
            self.left < other.right and other.left < self.right and self.top < other.bottom and other.top < self.bottom
        )

    def contains(self, x: float, y: float) -> bool:
        return self.left <= x <= self.right and self.top <= y <= self.bottom

    def grown(self, by: float) -> "Box":
        return Box(self.left - by, self.top - by, self.right + by, self.bottom + by)


@dataclass(frozen=True)
class Shape:
    """Many polylines in one style. They are closed if there is a fill."""

    paths: Sequence[Sequence[Point]]
    fill: str = ""
    opacity: float = 1  # of the fill
    stroke: str = ""
    width: float = 0.6
    dash: tuple[float, ...] = ()
    round: bool = False  # the ends of strokes
    clip: Box | None = None


@dataclass(frozen=True)
class Label:
    """One line of text that starts at a point on its baseline and runs to the right, or upwards if `turned`."""

    text: str
    x: float
    y: float
    type: Type
    color: str = INK
    turned: bool = False

    @property
    def box(self) -> Box:
        length, ascent, descent = self.type.width(self.text), self.type.size * 0.76, self.type.size * 0.22
        if self.turned:
            return Box(self.x - ascent, self.y - length, self.x + descent, self.y)
        return Box(self.x, self.y - ascent, self.x + length, self.y + descent)


Mark = Shape | Label


@dataclass(frozen=True)
class Scene:
    width: float
    height: float
    shapes: Sequence[Shape]
    labels: Sequence[Label]  # over the shapes


def dots(points: Sequence[Point], diameter: float, color: str) -> Shape:
    """A stroke of almost no length with round ends is a dot, at a fraction of the cost of a circle."""
    return Shape([((x, y), (x + 0.1, y)) for x, y in points], stroke=color, width=diameter, round=True)


def text_block(
    lines: Sequence[str], at: Point, type: Type, anchor: Point = (0, 0), color: str = INK, turned: bool = False
) -> list[Label]:
    """Lines around a point. The anchor runs from (0, 0), the text's own top left, to (1, 1), its bottom right."""
    labels = []
    for row, line in enumerate(lines):
        along = -anchor[0] * type.width(line)
        down = (row - anchor[1] * len(lines)) * type.leading + type.size * 0.93
        x, y = (at[0] + down, at[1] - along) if turned else (at[0] + along, at[1] + down)
        labels.append(Label(line, x, y, type, color, turned))
    return labels
