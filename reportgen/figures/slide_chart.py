"""A chart drawn for a space on a slide, in type that can be read across a room. Lengths are in points."""

from io import BytesIO
from typing import NamedTuple

from reportgen.document.blocks import Look, strings_in
from reportgen.document.charts import Chart
from reportgen.figures.fonts import check_glyphs
from reportgen.figures.layout import draw_chart
from reportgen.figures.style import styled
from reportgen.figures.text import TEXT_SIZE

LARGEST_TYPE, SMALLEST_TYPE = 14.0, 10.5
_DOTS_PER_INCH = 216  # a slide is then 2,880 dots wide


class SlideChart(NamedTuple):
    png: bytes
    width: float
    height: float
    type_size: float  # below the smallest only if the chart is too tall for its space


def slide_chart(chart: Chart, look: Look, width: float, height: float) -> SlideChart:
    """Laid out afresh for the space, so that type, strokes and markers all grow together."""
    check_glyphs("\n".join(strings_in(chart)), look)
    size = LARGEST_TYPE
    with styled(look):
        while True:
            scale = size / TEXT_SIZE
            figure = draw_chart(chart, look, width / scale, height / scale)
            share = min(height / (figure.bbox.height * scale), 1)
            if share > 0.98 or size == SMALLEST_TYPE:
                break
            size = max(size * share**0.75, SMALLEST_TYPE)  # with smaller type, fewer labels wrap
        file = BytesIO()
        figure.savefig(file, format="png", dpi=round(_DOTS_PER_INCH * scale * share), metadata={"Software": None})
    return SlideChart(file.getvalue(), width * share, figure.bbox.height * scale * share, size * share)
