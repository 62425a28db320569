"""The report as a tagged PDF, set by WeasyPrint."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from io import StringIO
from threading import Lock
from types import ModuleType

from reportgen.collector import collector_paused
from reportgen.document.blocks import Document
from reportgen.errors import OutputError
from reportgen.render.floats import Page, close_gaps
from reportgen.render.page_fonts import visible_text
from reportgen.render.print_chart import print_chart
from reportgen.render.templating import fill
from reportgen.render.view import turn_headings, view

# Pango's font map, WeasyPrint's log and the garbage collector are each shared by all threads.
_TYPESETTER_LOCK = Lock()


def write_pdf(document: Document, svgs: Mapping[str, bytes]) -> bytes:
    images = {anchor: print_chart(svg) for anchor, svg in svgs.items()}
    data = {**view(document, "print"), "images": images}
    page = fill(document.look, data)
    text = "\n".join(visible_text(markup) for markup in (page, *map(bytes.decode, svgs.values())))

    def without_gaps(pages: list[Page]) -> str | None:
        if not close_gaps(data["sections"], pages):
            return None
        turn_headings(data["sections"])
        return fill(document.look, data)

    with sole_typesetter() as typesetter:
        return typesetter.typeset(page, text, document.look, without_gaps)


@contextmanager
def sole_typesetter() -> Iterator[ModuleType]:
    """The `typesetter` module, which one thread uses at a time."""
    with _TYPESETTER_LOCK, collector_paused():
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
