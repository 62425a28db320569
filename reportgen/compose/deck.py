"""A report as slides, in its own sentences: the summary, its findings, each section with a headline, and its limits."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from reportgen.compose.content import Content
from reportgen.compose.finding_slide import details_of, exhibit_slide, finding_slides
from reportgen.compose.slide_text import prose, sentences, unreferenced
from reportgen.document.blocks import Block, Callout, Document, Figure, Items, Paragraph, Section, Table, Text
from reportgen.document.slides import Deck, Point, Slide
from reportgen.wording.speaker import Speaker


def deck(content: Content, document: Document) -> Deck:
    is_update, sections = document.look.template == "update", document.sections
    shown = [b.caption for s in sections if s.role == "summary" for b in s.blocks if isinstance(b, Figure)]
    findings = [] if is_update else [s for found in content.findings for s in finding_slides(content, found, shown)]
    drawn = {slide.exhibit.caption for slide in findings if slide.exhibit}
    asked = {point.headline: " ".join(point.sentences) for each in content.replies for point in each.points}
    slides: list[Slide] = []
    for section in sections:
        if not section.headline and (
            section.role == "finding" or section.anchor in ("models", "predictions", "caveats")
        ):
            slides, findings = slides + findings, []
        if section.role == "summary":
            slides += _summary(content, section, drawn, asked.values())
        elif section.anchor == "caveats":
            slides += _limits(content, section, slides)
        elif section.anchor == "commentary":
            slides += _told(section)
        elif section.headline or (is_update and section.role != "technical"):
            slides += _shown(section, asked.get(section.headline, ""))
    words = {key: content.names.words.phrase(f"slides.{key}") for key in ("title", "text")}
    return Deck((*slides, *findings), words)


def _summary(content: Content, section: Section, drawn: set[str], whole: Iterable[str]) -> list[Slide]:
    """The `whole` texts answer what was asked, so they are never cut short."""
    gists = {text: text for text in whole}
    for found in content.findings:
        details = details_of(Speaker(content.names, found.answer.model), found.answer)
        gists[" ".join(found.sentences)] = " ".join(text for text in found.sentences if text not in details)
    first, *rest = _told(section)
    points = tuple(replace(point, gist=gists.get(point.text, point.gist)) for point in first.points)
    return [replace(first, points=points), *(s for s in rest if s.exhibit and s.exhibit.caption not in drawn)]


def _limits(content: Content, section: Section, earlier: list[Slide]) -> list[Slide]:
    """The audience has not got the summary before it, so its caveat about cause is said again."""
    caveats = (content.names.words.sentence("model.association", cases=content.names.cases, mixed=m) for m in (0, 1))
    said = [Point(text) for text in dict.fromkeys(caveats) if text and any(text in s.small_print for s in earlier)]
    first, *rest = _told(section)
    return [replace(first, points=tuple(replace(point, bullet=True) for point in (*said, *first.points))), *rest]


def _told(section: Section) -> list[Slide]:
    """All of its text on a slide, and then its exhibits."""
    blocks = list(_within(section))
    asides = [block for block in blocks if isinstance(block, Paragraph) and block.role == "aside"]
    points = tuple(point for block in blocks if block not in asides for point in _points(block))
    cautions = tuple(block for block in blocks if isinstance(block, Callout))
    notes = tuple(prose(blocks)) if any(point.gist is not None for point in points) else ()
    slide = Slide(section.headline or section.title, points, None, cautions, " ".join(prose(asides)), notes)
    return [slide, *(exhibit_slide(block) for block in blocks if isinstance(block, Figure | Table))]


def _shown(section: Section, answer: str) -> list[Slide]:
    """Its first exhibit beside the summary's `answer`, or else its first paragraph, and then its other exhibits."""
    told, *exhibits = _told(section)
    if not exhibits:
        return [] if answer else [told]  # the summary has said it
    opening = tuple(replace(point, gist="") for point in told.points[:1] if not (point.bullet or point.headline))
    notes = tuple(prose(_within(section)))
    return [
        replace(told, points=(Point(answer),) if answer else opening, exhibit=exhibits[0].exhibit, notes=notes),
        *exhibits[1:],
    ]


def _within(section: Section) -> Iterator[Block]:
    for block in section.blocks:
        yield from _within(block) if isinstance(block, Section) else [block]


def _points(block: Block) -> list[Point]:
    if isinstance(block, Items) and block.role == "findings":
        return [_answer(item) for item in block.items]
    return [Point(text, bullet=isinstance(block, Items)) for text in prose([block])]


def _answer(item: Text) -> Point:
    support = unreferenced(item[1:])
    return Point(support, item[0].text.strip().removesuffix("."), gist="".join(sentences(support)[:1]))
