"""A document's charts as matplotlib figures, and as the files that each format needs."""

from collections.abc import Mapping
from io import BytesIO

from matplotlib import rcParams
from matplotlib.figure import Figure

from reportgen.document.blocks import Document, Look, strings_in
from reportgen.document.charts import Chart, Picture
from reportgen.figures.fonts import check_glyphs
from reportgen.figures.layout import draw_chart
from reportgen.figures.measure import PHONE_WIDTH, WIDTH
from reportgen.figures.style import styled
from reportgen.figures.svg import compact
from reportgen.figures.system_fonts import with_fallback_fonts


def figures_of(document: Document) -> dict[str, Figure]:
    """A new Figure for each chart, by its anchor. Each keeps its look whatever matplotlib's settings are later."""
    look = with_fallback_fonts(document).look
    with styled(look):
        return {anchor: draw_chart(chart, look) for anchor, chart in document.charts().items()}


def pictures_of(charts: Mapping[str, Chart], look: Look, kind: Picture) -> dict[str, bytes]:
    """A file for each chart, by its anchor."""
    format, pictures = kind.removeprefix("phone_"), {}
    if format != "svg":
        check_glyphs("\n".join(strings_in(tuple(charts.values()))), look)
    with styled(look):
        for anchor, chart in charts.items():
            rcParams["svg.hashsalt"] = anchor + kind  # gives ids that repeat, and are unique within a page
            figure, file = draw_chart(chart, look, PHONE_WIDTH if kind == "phone_svg" else WIDTH), BytesIO()
            figure.savefig(file, format=format, dpi=240, metadata={"CreationDate": None} if kind == "pdf" else None)
            pictures[anchor] = compact(file.getvalue(), look) if format == "svg" else file.getvalue()
    return pictures
