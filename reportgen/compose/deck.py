"""A report as slides, in its own sentences."""

from reportgen.compose.content import Content
from reportgen.document.blocks import Callout, Document
from reportgen.document.slides import Deck, Point, Slide


def deck(content: Content, document: Document) -> Deck:
    caution = content.names.words.phrase("slides.caution")
    return Deck(
        tuple(
            Slide(found.headline, tuple(map(Point, found.sentences)), cautions=(Callout(caution, ""),))
            for found in content.findings
        )
    )
