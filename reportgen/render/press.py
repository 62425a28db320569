"""WeasyPrint, shut off from the network and the disk, and made to fail where it would leave a gap."""

import logging
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import cache
from logging.handlers import BufferingHandler
from pathlib import Path
from typing import Any

from weasyprint import CSS, HTML
from weasyprint.text.fonts import FontConfiguration
from weasyprint.urls import URLFetcher, URLFetcherResponse

from reportgen.document.blocks import Look
from reportgen.errors import InputError
from reportgen.render.page_fonts import font_faces

FIGURE = "figure:"


def typeset(page: str, text: str, look: Look, figures: Mapping[str, bytes]) -> bytes:
    """`text` is all that the page and its figures say."""
    fonts = _fonts(look.brand.fonts)
    faces = font_faces(text, look, lambda file, _: file.resolve().as_uri())
    CSS(string=faces, font_config=fonts, url_fetcher=URLFetcher(allowed_protocols={"file"}))  # registers them
    fetcher = _Fetcher(figures)
    with _logged_errors() as errors:
        pdf = HTML(string=page, url_fetcher=fetcher).write_pdf(font_config=fonts, pdf_tags=True)
    if fetcher.failure:
        raise fetcher.failure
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


class _Fetcher(URLFetcher):
    """Serves the figures and data: URIs, and nothing else."""

    def __init__(self, figures: Mapping[str, bytes]) -> None:
        super().__init__(allowed_protocols={"data"})
        self.figures = figures
        self.failure: Exception | None = None

    def fetch(self, url: str, headers: Any = None) -> URLFetcherResponse:
        if not url.startswith(FIGURE):
            return super().fetch(url, headers)
        try:
            return URLFetcherResponse(url, self.figures[url.removeprefix(FIGURE)], {"Content-Type": "image/svg+xml"})
        except Exception as error:  # WeasyPrint would log it and carry on
            self.failure = self.failure or error
            raise


@contextmanager
def _logged_errors() -> Iterator[list[logging.LogRecord]]:
    handler, logger = BufferingHandler(capacity=10**9), logging.getLogger("weasyprint")
    handler.setLevel(logging.ERROR)
    logger.addHandler(handler)
    try:
        yield handler.buffer
    finally:
        logger.removeHandler(handler)
