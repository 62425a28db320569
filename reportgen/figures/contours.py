"""Marks for a surface: tinted bands between labelled contour lines."""

import math
from itertools import pairwise
from typing import Any

from reportgen.document.charts import Surface
from reportgen.figures.canvas import Canvas
from reportgen.figures.marks import Mark, Point, Shape, text_block
from reportgen.figures.scales import numerals, round_values
from reportgen.figures.theme import WHITE, mix, series


def surface(layer: Surface, canvas: Canvas) -> tuple[list[Mark], list[Mark]]:
    """The bands, which lie under everything else, and the lines."""
    from contourpy import contour_generator

    heights = [z for row in layer.z for z in row if math.isfinite(z)]
    if not heights or math.isclose(min(heights), max(heights)):
        return [], []
    levels = round_values(min(heights), max(heights), 9)
    color = series(canvas.look, 0).color
    tracer: Any = contour_generator(layer.x, layer.y, layer.z, line_type="Separate", fill_type="OuterOffset")

    def on_page(vertices: Any) -> list[Point]:
        return canvas.points(*vertices.T.tolist())

    bands: list[Mark] = []
    for index, (low, high) in enumerate(pairwise([-math.inf, *levels, math.inf])):
        polygons = zip(*tracer.filled(low, high), strict=True)
        rings = [on_page(vertices[a:b]) for vertices, offsets in polygons for a, b in pairwise(offsets)]
        bands.append(Shape(rings, fill=mix(color, WHITE, 0.02 + 0.3 * index / len(levels)), clip=canvas.clip(rings)))

    lines: list[list[Point]] = []
    labels: list[Mark] = []
    for level, text in zip(levels, numerals(levels, layer.scale, canvas.look), strict=True):
        for path in map(on_page, tracer.lines(level)):
            lines.append(path)
            outwards = sorted(range(len(path)), key=lambda index: abs(index - len(path) / 2))
            choices = (text_block([text], path[index], canvas.small, (0.5, 0.5)) for index in outwards)
            inside = (choice for choice in choices if len(canvas.visible(choice[0].box.grown(2).corners())) == 4)
            for label in canvas.place(inside):
                labels += [Shape([label.box.grown(1.2).corners()], fill=WHITE), label]
    return bands, [Shape(lines, stroke=color, width=0.8, clip=canvas.clip(lines)), *labels]
