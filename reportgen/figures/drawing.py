"""A chart as the bytes of an image file."""

from typing import Literal

from reportgen.document.blocks import Look
from reportgen.document.charts import Chart
from reportgen.figures.scene import compose
from reportgen.figures.svg import to_svg


def draw(chart: Chart, look: Look, format: Literal["svg", "pdf", "png"]) -> bytes:
    scene = compose(chart, look)
    if format == "svg":
        return to_svg(scene, look)
    from reportgen.figures.paint import paint  # matplotlib takes longer to import than all the SVGs take to write

    return paint(scene, look, format)
