"""WeasyPrint, shut off from the network and the disk, and made to fail where it would leave a gap."""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from logging.handlers import BufferingHandler
from pathlib import Path

import pydyf
from weasyprint import CSS, HTML
from weasyprint.text.fonts import FontConfiguration
from weasyprint.urls import URLFetcher

from reportgen.document.blocks import Look
from reportgen.errors import InputError
from reportgen.figures.fonts import check_glyphs
from reportgen.render.page_fonts import font_faces, visible_text


def typeset(page: str, look: Look, finish: Callable[[pydyf.PDF], None]) -> bytes:
    """`finish` may change the PDF before it is written."""
    check_glyphs(visible_text(page), look)
    fonts = _fonts(look.brand.fonts)
    faces = font_faces(page, look, lambda file, _: file.resolve().as_uri())
    CSS(string=faces, font_config=fonts, url_fetcher=URLFetcher(allowed_protocols={"file"}))  # registers them
    with _logged_errors() as errors:
        html = HTML(string=page, url_fetcher=URLFetcher(allowed_protocols={"data"}))
        pdf = html.write_pdf(font_config=fonts, pdf_tags=True, finisher=lambda _, pdf: finish(pdf))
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
