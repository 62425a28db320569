"""A document as the files of each format. A writer's libraries are imported only when it is asked for."""

from collections import defaultdict
from contextlib import suppress

from reportgen.document.blocks import Cell, Column, Document, Figure, Paragraph, Row, Section, Span, Table
from reportgen.document.charts import Axis, Chart, Panel, Picture
from reportgen.document.slides import Deck
from reportgen.errors import OutputError
from reportgen.figures.system_fonts import with_fallback_fonts


class Writer:
    """Keeps the pictures of a document's charts, so that formats can share them."""

    def __init__(self, document: Document, deck: Deck | None = None, **pictures: dict[str, bytes]) -> None:
        self.document, self.deck = with_fallback_fonts(document), deck
        self.pictures = defaultdict(dict, pictures)

    def draw(self, kind: Picture, part: slice = slice(None)) -> dict[str, bytes]:
        """The pictures so far, by anchor, once that `part` of the charts is among them."""
        drawn = self.pictures[kind]
        if charts := {key: chart for key, chart in list(self.document.charts().items())[part] if key not in drawn}:
            from reportgen.figures.drawing import pictures_of

            drawn |= pictures_of(charts, self.document.look, kind)
        return drawn

    def write(self, format: str) -> dict[str, bytes]:
        match format:
            case "html":
                from reportgen.render.html import write_html

                return {"report.html": write_html(self.document, self.draw("svg"), self.draw("phone_svg"))}
            case "pdf":
                from reportgen.render.pdf import write_pdf

                return {"report.pdf": write_pdf(self.document, self.draw("svg"))}
            case "docx":
                from reportgen.render.docx import write_docx

                return {"report.docx": write_docx(self.document, self.draw("png"))}
            case "tex":
                from reportgen.render.tex import write_tex

                return write_tex(self.document, self.draw("pdf"))
            case "pptx":
                from reportgen.render.pptx import write_pptx

                assert self.deck, "slides are composed apart from the document"
                return {"report.pptx": write_pptx(self.document, self.deck)}
        from reportgen.render.xlsx import write_xlsx

        return {"report.xlsx": write_xlsx(self.document)}


def write(document: Document, format: str) -> dict[str, bytes]:
    return Writer(document).write(format)


def warm_up() -> None:
    """Write a tiny PDF, which loads the libraries, fonts and templates ahead of a real one."""
    blocks = (
        Paragraph((Span("1"), Span("1", bold=True), Span("1", italic=True))),
        Table("table", "1", "1", (Column("1"),), (Row((Cell("1"),)),), "1"),
        Figure("figure", "1", "1", Chart((Panel(Axis(), Axis(), ()),))),
    )
    with suppress(OutputError):  # a missing library is reported by the write that needs it
        write(Document("1", (Section("section", "1", blocks),), words={"contents": "", "continued": ""}), "pdf")
