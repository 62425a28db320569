"""How a series is drawn, in a plot and in its legend alike."""

from collections.abc import Sequence

from reportgen.figures.marks import Box, Point, Shape, dots
from reportgen.figures.theme import WHITE, Series, mix


def curve(paths: Sequence[Sequence[Point]], style: Series, hypothetical: bool, clip: Box | None = None) -> Shape:
    dash = (0.1, 3) if hypothetical else style.dash
    return Shape(paths, stroke=style.color, width=1.5, dash=dash, round=hypothetical, clip=clip)


def markers(points: Sequence[Point], style: Series, radius: float = 2.7) -> list[Shape]:
    if not style.marker:
        hole = [dots(points, 2 * radius - 2, WHITE)] if style.hollow else []
        return [dots(points, 2 * radius, style.color), *hole]
    outlines = [[(x + dx * radius, y + dy * radius) for dx, dy in style.marker] for x, y in points]
    if style.hollow:
        return [Shape(outlines, fill=WHITE, stroke=style.color, width=0.9)]
    return [Shape(outlines, fill=style.color)]


def bars(boxes: Sequence[Box], style: Series, clip: Box | None = None) -> Shape:
    """Lighter than the series' colour, so that a whisker shows against them."""
    return Shape(
        [box.corners() for box in boxes], fill=mix(style.color, WHITE, 0.25 if style.hollow else 0.5), clip=clip
    )
