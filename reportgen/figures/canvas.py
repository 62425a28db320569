"""One plot while it is drawn: its frame, and the room that text has already taken."""

import math
from collections.abc import Iterable, Sequence
from itertools import groupby

from reportgen.figures.layout import TEXT_SIZE, Frame
from reportgen.figures.marks import Box, Label, Point
from reportgen.figures.measure import Type


class Canvas:
    def __init__(self, frame: Frame) -> None:
        self.frame, self.look, self.plot = frame, frame.look, frame.plot
        self.type, self.small = Type(frame.look, TEXT_SIZE), Type(frame.look, TEXT_SIZE - 1)
        self._taken = [label.box for label in frame.labels]

    def points(self, xs: Sequence[float], ys: Sequence[float]) -> list[Point]:
        return list(zip(map(self.frame.x, xs), map(self.frame.y, ys), strict=True))

    def visible(self, points: Iterable[Point]) -> list[Point]:
        room = self.plot.grown(0.5)
        return [point for point in points if room.contains(*point)]

    def clip(self, paths: Iterable[Iterable[Point]]) -> Box | None:
        """Clipping is slow to print, so only what strays outside the plot is clipped."""
        room = self.plot.grown(0.5)
        return None if all(room.contains(*point) for path in paths for point in path) else self.plot

    def place(self, choices: Iterable[list[Label]]) -> list[Label]:
        """The first choice that stays within the panel and clear of other text, or else nothing."""
        room = self.frame.outer.grown(0.5)
        for labels in choices:
            boxes = [label.box for label in labels]
            within = all(room.contains(*corner) for box in boxes for corner in box.corners())
            if within and not any(box.overlaps(other) for box in boxes for other in self._taken):
                self._taken += boxes
                return labels
        return []


def unbroken(*tracks: Sequence[Point]) -> list[list[tuple[Point, ...]]]:
    """The stretches over which none of the parallel tracks has a NaN."""
    steps = groupby(zip(*tracks, strict=True), lambda step: not any(math.isnan(x + y) for x, y in step))
    return [list(run) for whole, run in steps if whole]
