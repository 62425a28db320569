"""WeasyPrint, shut off from the network and the disk, and made to fail where it would leave a gap."""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from logging.handlers import BufferingHandler
from pathlib import Path

from weasyprint import CSS, HTML, Document
from weasyprint.text.fonts import FontConfiguration
from weasyprint.urls import URLFetcher

from reportgen.document.blocks import Look
from reportgen.errors import InputError
from reportgen.figures.fonts import check_glyphs
from reportgen.render.floats import Page
from reportgen.render.page_fonts import font_faces


def typeset(page: str, text: str, look: Look, revise: Callable[[list[Page]], str | None] | None = None) -> bytes:
    """`text` is all that the page and its images print. `revise` sees the layout, and may replace the page."""
    check_glyphs(text, look)
    fonts = _fonts(look.brand.fonts)
    faces = font_faces(text, look, lambda file, _: file.resolve().as_uri())
    CSS(string=faces, font_config=fonts, url_fetcher=URLFetcher(allowed_protocols={"file"}))  # registers them
    options = {"pdf_tags": True, "cache": {}}  # a second layout finds the images already read

    def laid_out(markup: str) -> Document:
        return HTML(string=markup, url_fetcher=URLFetcher(allowed_protocols={"data"})).render(fonts, **options)

    with _logged_errors() as errors:
        document = laid_out(page)
        if revise and (revised := revise([sheet.anchors for sheet in document.pages])):
            document = laid_out(revised)
        pdf = document.write_pdf(**options)
    if errors:
        raise InputError(
            f"{look.templates or look.brand.logo or 'report.pdf'}: {errors[0].getMessage()[:200]}. "
            "A report fetches nothing: embed images as data: URIs, give each alt text, and check that they open."
        )
    return pdf


@cache
def _fonts(brand: tuple[Path, ...]) -> FontConfiguration:
    """One for each brand, since two brands' fonts may share a name."""
    return FontConfiguration()


@contextmanager
def _logged_errors() -> Iterator[list[logging.LogRecord]]:
    handler, logger = BufferingHandler(capacity=10**9), logging.getLogger("weasyprint")
    handler.setLevel(logging.ERROR)
    logger.addHandler(handler)
    try:
        yield handler.buffer
    finally:
        logger.removeHandler(handler)
