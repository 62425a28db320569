"""Marks for estimates: markers or bars, their whiskers and the text beside them."""

import math
from collections.abc import Iterator
from itertools import pairwise

from reportgen.document.charts import Estimates
from reportgen.figures.canvas import Canvas
from reportgen.figures.layout import side_by_side
from reportgen.figures.marks import Box, Label, Mark, Point, Shape, text_block
from reportgen.figures.symbols import bars, markers
from reportgen.figures.theme import INK, series


def estimates(layer: Estimates, canvas: Canvas) -> list[Mark]:
    frame, style = canvas.frame, series(canvas.look, layer.series)
    across, along = (frame.y, frame.x) if layer.horizontal else (frame.x, frame.y)

    def point(place: float, value: float) -> Point:
        reach = min(max(along(value), min(along.start, along.end) - 5), max(along.start, along.end) + 5)
        return (reach, place) if layer.horizontal else (place, reach)

    group = side_by_side(frame.panel) or [layer]
    centres = sorted(
        {across(p) for other in frame.panel.layers if isinstance(other, Estimates) for p in other.position}
    )
    slot = min((b - a for a, b in pairwise(centres)), default=abs(across.end - across.start))
    lane = min(
        slot * (0.68 if layer.bars and len(group) == 1 else 0.8) / len(group), 46 if layer.bars or layer.texts else 11
    )
    shift = (group.index(layer) - (len(group) - 1) / 2) * lane
    places = [across(position) + shift for position in layer.position]
    tips = [point(place, value) for place, value in zip(places, layer.estimate, strict=True)]
    spans = [
        (point(place, low), point(place, high))
        for place, low, high in zip(places, layer.low or layer.estimate, layer.high or layer.estimate, strict=True)
    ]

    whiskers = [span for span in spans if layer.low and not math.isnan(sum(span[0] + span[1]))]
    marks: list[Mark] = [
        Shape(whiskers, stroke=INK if layer.bars else style.color, width=1.1, clip=canvas.clip(whiskers))
    ]
    if layer.bars:
        boxes = [
            Box(*point(place - lane / 2 + 0.4, 0), *point(place + lane / 2 - 0.4, value))
            for place, value in zip(places, layer.estimate, strict=True)
            if not math.isnan(value)
        ]
        marks.insert(0, bars(boxes, style, canvas.clip(box.corners() for box in boxes)))
    else:
        marks += markers(canvas.visible(tips), style)
    for text, tip, span in zip(layer.texts, tips, spans, strict=False):
        ends = [end for end in (tip, *span) if not math.isnan(sum(end))]
        if ends:
            hangs = layer.bars and tip[1] > frame.y(0)
            choices = _beside(text, ends, canvas) if layer.horizontal else _around(text, ends, hangs, canvas)
            marks += canvas.place(choices)
    return marks


def _beside(text: str, ends: list[Point], canvas: Canvas) -> Iterator[list[Label]]:
    """A column to the right of the plot, where no whisker can cross it."""
    right = canvas.frame.outer.right - 1
    yield text_block(canvas.type.wrap(text, right - canvas.plot.right - 4), (right, ends[0][1]), canvas.type, (1, 0.5))


def _around(text: str, ends: list[Point], hangs: bool, canvas: Canvas) -> Iterator[list[Label]]:
    x, heights = ends[0][0], [y for _, y in ends]
    if not hangs:
        yield text_block([text], (x, max(min(heights), canvas.plot.top) - 3), canvas.type, (0.5, 1))
    yield text_block([text], (x, max(heights) + 3), canvas.type, (0.5, 0))
    yield text_block([text], (x + 6, heights[0]), canvas.type, (0, 0.5))
    yield text_block([text], (x - 6, heights[0]), canvas.type, (1, 0.5))
