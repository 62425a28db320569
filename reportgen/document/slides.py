"""A document as slides. How much of a slide's text fits, and whether it needs a second slide, is for the writer."""

from dataclasses import dataclass, field

from reportgen.document.blocks import Callout, Figure, Table


@dataclass(frozen=True)
class Point:
    """A paragraph, or an item of a list. Those with headlines are numbered."""

    text: str
    headline: str = ""
    gist: str | None = None  # what must stay on a crowded slide, if not the whole text. The notes have all of it
    bullet: bool = False


@dataclass(frozen=True)
class Slide:
    title: str
    points: tuple[Point, ...] = ()
    exhibit: Figure | Table | None = None
    cautions: tuple[Callout, ...] = ()  # never left to the notes
    small_print: str = ""
    notes: tuple[str, ...] = ()  # paragraphs for the speaker


@dataclass(frozen=True)
class Deck:
    """What follows the title slide. The title and the look are the document's."""

    slides: tuple[Slide, ...]
    words: dict[str, str] = field(default_factory=dict)  # what an empty placeholder says: title, text
