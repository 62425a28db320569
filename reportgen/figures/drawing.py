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
from reportgen.figures.style import read_style, styled
from reportgen.figures.svg import compact
from reportgen.figures.system_fonts import with_fallback_fonts

# The pictures of the latest document, so that a rebuild under --watch draws only the charts that changed.
last_drawn: dict[Picture, dict[tuple[str, str, str], bytes]] = {}


def figures_of(document: Document) -> dict[str, Figure]:
    """A new Figure for each chart, by its anchor. Each keeps its look whatever matplotlib's settings are later."""
    look = with_fallback_fonts(document).look
    with styled(look):
        return {anchor: draw_chart(chart, look) for anchor, chart in document.charts().items()}


def pictures_of(charts: Mapping[str, Chart], look: Look, kind: Picture) -> dict[str, bytes]:
    """A file for each chart, by its anchor."""
    if not kind.endswith("svg"):
        check_glyphs("\n".join(strings_in(tuple(charts.values()))), look)
    with styled(look):
        # Compared as text, since NaN differs from itself. A style's file may have changed under its name.
        settings, last = repr((look, read_style(look.brand.style))), last_drawn.get(kind, {})
        keys = {anchor: (anchor, repr(chart), settings) for anchor, chart in charts.items()}
        pictures = {name: last.get(key) or _picture(name, charts[name], look, kind) for name, key in keys.items()}
        last_drawn[kind] = {keys[anchor]: picture for anchor, picture in pictures.items()}
    return pictures


def _picture(anchor: str, chart: Chart, look: Look, kind: Picture) -> bytes:
    rcParams["svg.hashsalt"] = anchor + kind  # gives ids that repeat, and are unique within a page
    figure, file = draw_chart(chart, look, PHONE_WIDTH if kind == "phone_svg" else WIDTH), BytesIO()
    format = kind.removeprefix("phone_")
    figure.savefig(file, format=format, dpi=240, metadata={"CreationDate": None} if kind == "pdf" else None)
    return compact(file.getvalue(), look) if format == "svg" else file.getvalue()
