"""Marks for curves, observations and reference lines."""

import math
from collections import defaultdict
from itertools import groupby, pairwise

from reportgen.document.charts import Density, Distribution, Line, Points, Rule, Surface
from reportgen.figures.canvas import Canvas, unbroken
from reportgen.figures.layout import has_rows
from reportgen.figures.marks import Box, Mark, Point, Shape, dots, text_block
from reportgen.figures.symbols import curve, markers
from reportgen.figures.theme import MUTED, OBSERVED, WHITE, Series, mix, series

_SHADES = 6


def line(layer: Line, canvas: Canvas) -> list[Mark]:
    paths = [[point for (point,) in run] for run in unbroken(canvas.points(layer.x, layer.y))]
    return [curve(paths, series(canvas.look, layer.series), layer.hypothetical, canvas.clip(paths))]


def band(layer: Line, canvas: Canvas) -> list[Mark]:
    if not layer.low:
        return []
    runs = unbroken(canvas.points(layer.x, layer.low), canvas.points(layer.x, layer.high))
    outlines = [[low for low, _ in run] + [high for _, high in reversed(run)] for run in runs]
    color = series(canvas.look, layer.series).color
    return [Shape(outlines, fill=color, opacity=0.08 if layer.hypothetical else 0.16, clip=canvas.clip(outlines))]


def points(layer: Points, canvas: Canvas) -> list[Mark]:
    shown = canvas.visible(canvas.points(layer.x, layer.y))
    radius = 1.9 if len(shown) < 80 else 1.35
    if layer.series is None:
        on_tint = any(isinstance(other, Surface) for other in canvas.frame.panel.layers)
        return [dots(shown, 2 * radius, mix(MUTED, WHITE, 0.65) if on_tint or len(shown) < 80 else OBSERVED)]
    style = series(canvas.look, layer.series)
    return [*markers(shown, Series(mix(style.color, WHITE, 0.45), (), style.marker, hollow=False), radius)]


def density(layer: Density, canvas: Canvas) -> list[Mark]:
    """One shape for each shade of grey. Shades follow the root of the count, so that sparse cells still show."""
    most = max(map(max, layer.counts)) or 1
    xs, ys = [*map(canvas.frame.x, layer.x_edges)], [*map(canvas.frame.y, layer.y_edges)]
    cells: dict[int, list[list[Point]]] = defaultdict(list)
    for (bottom, top), counts in zip(pairwise(ys), layer.counts, strict=True):
        column = 0
        for shade, run in groupby(math.ceil(_SHADES * math.sqrt(count / most)) for count in counts):
            start, column = column, column + len(list(run))
            if shade:
                cells[shade].append(Box(xs[start], top, xs[column], bottom).corners())
    return [
        Shape(paths, fill=mix(MUTED, WHITE, 0.09 * shade), clip=canvas.clip(paths))
        for shade, paths in sorted(cells.items())
    ]


def distribution(layer: Distribution, canvas: Canvas) -> list[Mark]:
    plot, floor, most = canvas.plot, canvas.frame.floor, max(layer.counts, default=0)
    edges = (min(max(canvas.frame.x(edge), plot.left), plot.right) for edge in layer.edges)
    bins = [
        Box(left + 0.3, floor - max(0.7, (floor - plot.bottom - 3) * count / most), right - 0.3, floor).corners()
        for (left, right), count in zip(pairwise(edges), layer.counts, strict=True)
        if count and right > left
    ]
    return [Shape(bins, fill=OBSERVED)]


def rule(layer: Rule, canvas: Canvas) -> list[Mark]:
    """Its label goes in the first free corner along it."""
    plot, type = canvas.plot, canvas.small
    spots: list[tuple[Point, Point]]
    if layer.x is not None:
        x = canvas.frame.x(layer.x)
        ends = [(x, plot.top), (x, plot.bottom)]
        lines = type.wrap(layer.label, max(x - plot.left, plot.right - x) - 6)
        sides = [(x + 3, 0), (x - 3, 1)][:: 1 if x + 3 + type.widest(lines) <= plot.right else -1]
        spots = [((at, plot.top + row * type.leading), (side, 0)) for row in range(6) for at, side in sides]
        if has_rows(canvas.frame.panel):
            spots.insert(0, ((x, plot.top - 1), (0.5, 1)))
    else:
        y = canvas.frame.y(layer.y or 0)
        ends = [(plot.left, y), (plot.right, y)]
        lines = type.wrap(layer.label, plot.width - 6)
        corners = [(plot.right - 2, 1), (plot.left + 3, 0)]
        spots = [((at, y + 1 - 2 * above), (side, above)) for above in (1, 0) for at, side in corners]
    if len(canvas.visible(ends)) < 2:
        return []
    labels = canvas.place(text_block(lines, at, type, anchor, MUTED) for at, anchor in spots)
    return [Shape([ends], stroke=MUTED, dash=(2.5, 2) if layer.label else ()), *labels]
