"""A chart as marks, from back to front: tints, grid, observations, bands, lines, estimates, axes and text."""

from collections.abc import Callable
from typing import Any

from reportgen.document.blocks import Look
from reportgen.document.charts import Chart, Density, Distribution, Estimates, Line, Points, Rule, Surface
from reportgen.figures import layers
from reportgen.figures.canvas import Canvas
from reportgen.figures.contours import surface
from reportgen.figures.estimates import estimates
from reportgen.figures.layout import WIDTH, Frame, arrange, has_rows
from reportgen.figures.marks import Label, Mark, Scene, Shape
from reportgen.figures.theme import GRID, MUTED

_BACK_TO_FRONT: tuple[tuple[type, Callable[[Any, Canvas], list[Mark]]], ...] = (
    (Density, layers.density),
    (Distribution, layers.distribution),
    (Points, layers.points),
    (Line, layers.band),
    (Rule, layers.rule),
    (Line, layers.line),
    (Estimates, estimates),
)


def compose(chart: Chart, look: Look, width: float = WIDTH) -> Scene:
    layout = arrange(chart, look, width)
    marks = [*layout.legend, *(mark for frame in layout.frames for mark in _panel(frame))]
    labels = [mark for mark in marks if isinstance(mark, Label)]
    shapes = [mark for mark in marks if isinstance(mark, Shape) and mark.paths]
    return Scene(layout.width, layout.height, shapes, labels)


def _panel(frame: Frame) -> list[Mark]:
    canvas, content = Canvas(frame), frame.panel.layers
    surfaces = [surface(layer, canvas) for layer in content if isinstance(layer, Surface)]
    marks = [mark for bands, _ in surfaces for mark in bands] or [_grid(frame)]
    for kind, paint in _BACK_TO_FRONT:
        marks += [mark for layer in content if isinstance(layer, kind) for mark in paint(layer, canvas)]
    return [*marks, *(mark for _, lines in surfaces for mark in lines), _axes(frame), *frame.labels]


def _grid(frame: Frame) -> Shape:
    return Shape([((frame.plot.left, y), (frame.plot.right, y)) for y in frame.y_ticks], stroke=GRID, width=0.5)


def _axes(frame: Frame) -> Shape:
    plot, floor = frame.plot, frame.floor
    paths = [((plot.left, floor), (plot.right, floor)), *(((x, floor), (x, floor + 3)) for x in frame.x_ticks)]
    if frame.look.template == "appendix" and not has_rows(frame.panel):
        paths += [((plot.left, plot.top), (plot.left, floor))]
        paths += [((plot.left - 3, y), (plot.left, y)) for y in frame.y_ticks]
    return Shape(paths, stroke=MUTED)
