"""The report as a tagged PDF, set by WeasyPrint."""

import gc
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from io import StringIO
from types import ModuleType

from reportgen.document.blocks import Document, Figure, Look, Paragraph, Section, Span
from reportgen.document.charts import Estimates, Line, Panel, Rule, Surface
from reportgen.errors import OutputError
from reportgen.render.logo import logo_uri
from reportgen.render.page_fonts import visible_text
from reportgen.render.templating import fill
from reportgen.render.view import view


def write_pdf(document: Document, figures: Mapping[str, bytes]) -> bytes:
    """`figures` holds SVGs by anchor. Each is looked up only when its place on the page is built."""
    look = document.look
    charts = {block.anchor: block.chart for block in document.blocks() if isinstance(block, Figure)}
    with _collector_paused():
        press = _press()
        images = {anchor: {"url": press.FIGURE + anchor} for anchor in charts}
        page = fill(look, {**view(document), "medium": "print", "logo": logo_uri(look.brand.logo), "images": images})
        in_charts = (text for chart in charts.values() for panel in chart.panels for text in _texts(panel))
        return press.typeset(page, "\n".join([visible_text(page), *in_charts]), look, figures)


def warm_up() -> None:
    """Set a one-line report, which loads WeasyPrint, the fonts and the templates ahead of a real one."""
    section = Section("section", "1", (Paragraph((Span("1"),)),))
    write_pdf(Document("1", (section,), Look(), words={"contents": "", "page": ""}), {})


def _press() -> ModuleType:
    try:
        with redirect_stdout(StringIO()), redirect_stderr(StringIO()):  # WeasyPrint prints a banner if it can't load
            from reportgen.render import press
    except OSError:
        raise OutputError(
            "A PDF needs Pango: install it with `apt install libpango-1.0-0 libpangoft2-1.0-0 libharfbuzz-subset0` "
            "(Debian, Ubuntu), `brew install pango` (macOS) or `conda install -c conda-forge pango`."
        ) from None
    return press


def _texts(panel: Panel) -> Iterator[str]:
    """All that a panel can print, so that its fonts are ready before it has been drawn."""
    yield f"{panel.title} −e,"
    for axis in (panel.x, panel.y, *(layer.scale for layer in panel.layers if isinstance(layer, Surface))):
        yield from (axis.label, axis.prefix, axis.suffix, *(name for _, name in axis.ticks))
    yield from (layer.label for layer in panel.layers if isinstance(layer, Line | Estimates | Rule))
    yield from (text for layer in panel.layers if isinstance(layer, Estimates) for text in layer.texts)


@contextmanager
def _collector_paused() -> Iterator[None]:
    """Layout makes a great many objects that all stay alive, so searching them for garbage is time lost."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()
