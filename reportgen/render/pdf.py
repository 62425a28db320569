"""The report as a tagged PDF, set by WeasyPrint."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from io import StringIO
from threading import Lock
from types import ModuleType

from reportgen.document.blocks import Cell, Column, Document, Figure, Paragraph, Row, Section, Span, Table
from reportgen.document.charts import Axis, Chart, Panel
from reportgen.errors import OutputError
from reportgen.render.plates import Plates
from reportgen.render.templating import fill
from reportgen.render.view import view

# Pango's font map, WeasyPrint's log and the garbage collector are each shared by all threads.
_TYPESETTER_LOCK = Lock()


def write_pdf(document: Document) -> bytes:
    """Charts are drawn straight into the PDF, because WeasyPrint's drawing of SVG would add a third to the time."""
    with sole_typesetter() as typesetter:
        plates = Plates(document)
        page = fill(document.look, {**view(document, "print"), "images": plates.stand_ins()})
        return typesetter.typeset(page, document.look, plates.insert)


def warm_up() -> None:
    """Set a tiny report, which loads WeasyPrint, the fonts and the templates ahead of a real one."""
    blocks = (
        Paragraph((Span("1"), Span("1", bold=True), Span("1", italic=True))),
        Table("table", "1", "1", (Column("1"),), (Row((Cell("1"),)),), "1"),
        Figure("figure", "1", "1", Chart((Panel(Axis(), Axis(), ()),))),
    )
    write_pdf(Document("1", (Section("section", "1", blocks),), words={"contents": ""}))


@contextmanager
def sole_typesetter() -> Iterator[ModuleType]:
    """The `typesetter` module, which one thread uses at a time."""
    with _TYPESETTER_LOCK, _collector_paused():
        yield _load_typesetter()


def _load_typesetter() -> ModuleType:
    try:
        with redirect_stdout(StringIO()), redirect_stderr(StringIO()):  # WeasyPrint prints a banner if it can't load
            from reportgen.render import typesetter
    except OSError:
        raise OutputError(
            "A PDF needs Pango: install it with `apt install libpango-1.0-0 libpangoft2-1.0-0 libharfbuzz-subset0` "
            "(Debian, Ubuntu), `brew install pango` (macOS) or `conda install -c conda-forge pango`."
        ) from None
    return typesetter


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
