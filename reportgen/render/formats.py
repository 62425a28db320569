"""A document as the files of one format. Each writer is imported only when it is asked for."""

from contextlib import suppress
from typing import Literal

from reportgen.document.blocks import Document, Figure
from reportgen.errors import OutputError
from reportgen.figures.system_fonts import with_fallback_fonts


def write(document: Document, format: str) -> dict[str, bytes]:
    document = with_fallback_fonts(document)
    match format:
        case "html":
            from reportgen.render.html import write_html

            return {"report.html": write_html(document, _drawn(document, "svg"))}
        case "pdf":
            from reportgen.render.pdf import write_pdf

            return {"report.pdf": write_pdf(document)}
        case "docx":
            from reportgen.render.docx import write_docx

            return {"report.docx": write_docx(document, _drawn(document, "png"))}
        case "tex":
            from reportgen.render.tex import write_tex

            return write_tex(document, _drawn(document, "pdf"))
    from reportgen.render.xlsx import write_xlsx

    return {"report.xlsx": write_xlsx(document)}


def warm_up() -> None:
    """Load all that a PDF needs. A missing library is reported later, by the write that needs it."""
    from reportgen.render import pdf

    with suppress(OutputError):
        pdf.warm_up()


def _drawn(document: Document, format: Literal["svg", "pdf", "png"]) -> dict[str, bytes]:
    from reportgen.figures.drawing import draw

    figures = (block for block in document.blocks() if isinstance(block, Figure))
    return {figure.anchor: draw(figure.chart, document.look, format) for figure in figures}
