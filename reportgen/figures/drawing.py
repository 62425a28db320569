"""A chart as the bytes of an image file."""

from typing import Literal

from reportgen.document.blocks import Look
from reportgen.document.charts import Chart
from reportgen.figures.scene import compose
from reportgen.figures.svg import to_svg
from reportgen.figures.vector import to_pdf


def draw(chart: Chart, look: Look, format: Literal["svg", "pdf", "png"]) -> bytes:
    scene = compose(chart, look)
    if format == "png":
        from reportgen.figures.raster import to_png  # matplotlib takes longer to import than all the SVGs to write

        return to_png(scene, look)
    return to_svg(scene, look) if format == "svg" else to_pdf(scene, look)
