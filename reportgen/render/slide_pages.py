"""Fits a slide's text and exhibit to one page, or to more if nothing else will do. Lengths are in points."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import accumulate, product

from reportgen.document.blocks import Callout, Document, Figure, Table
from reportgen.document.slides import Point, Slide
from reportgen.figures.slide_chart import SMALLEST_TYPE, SlideChart, slide_chart
from reportgen.render import slide_type as at
from reportgen.render.slide_table import SlideTable, shared_out, table_parts
from reportgen.render.slide_type import Box, Passage, Ruler

_GAP = 12
_MOST_LINES = 3  # of a point that has a gist to stand for it
_TALLEST_CAUTIONS, _TALLEST_OPENING = 120, 96  # beneath an exhibit, and above one
Texts = dict[str, tuple[Box, list[Passage]]]  # by the name of their placeholder


@dataclass
class Page:
    layout: str
    texts: Texts = field(default_factory=dict)
    exhibit: tuple[Box, SlideChart | SlideTable] | None = None
    description: str = ""  # of the exhibit, for those who can't see it
    notes: Sequence[str] = ()


def cover(document: Document, ruler: Ruler) -> Page:
    byline = " · ".join(filter(None, [", ".join(document.authors), document.date]))
    texts = {
        "title": (at.COVER_TITLE, ruler.shrunk(document.title, at.COVER_TITLE, range(44, 15, -4), bold=True)),
        "subtitle": (at.COVER_SUBTITLE, ruler.shrunk(document.subtitle, at.COVER_SUBTITLE, range(22, 11, -2))),
        "byline": (at.COVER_BYLINE, ruler.shrunk(byline, at.COVER_BYLINE, range(18, 9, -2))),
    }
    return Page("cover", {name: (box, [passage]) for name, (box, passage) in texts.items() if passage.text})


def pages_of(slide: Slide, ruler: Ruler, continued: str) -> list[Page]:
    fitter = _Fitter(slide, ruler)
    pages = fitter.exhibit_pages(slide.exhibit) if slide.exhibit else fitter.text_pages(slide.points, slide.cautions)
    for number, page in enumerate(pages):
        title = f"{slide.title} ({continued})" if number else slide.title
        heading = ruler.shrunk(title, at.TITLE.above(8), range(28, 13, -2), bold=True)  # two lines are set smaller
        page.texts |= {"title": (at.TITLE, [heading]), **fitter.small_print}
        page.notes = slide.notes
        if any(passage.text.endswith("…") for _, passages in page.texts.values() for passage in passages):
            page.notes = (slide.title, *slide.notes, page.description, slide.small_print)  # what was cut short
    return pages


class _Fitter:
    def __init__(self, slide: Slide, ruler: Ruler) -> None:
        self.slide, self.ruler, self.room = slide, ruler, at.CONTENT
        self.small_print: Texts = {}
        if slide.small_print:
            box, passages = self._note(slide.small_print, self.room)
            self.small_print, self.room = {"small_print": (box, passages)}, self.room.above(box.height + _GAP / 2)

    def text_pages(self, points: Sequence[Point], cautions: Sequence[Callout]) -> list[Page]:
        """Smaller type is better than less text, and less text than a second page."""
        width, warnings = self.room.width, _warnings(cautions, 14)
        room = self.room.height - self._band_height(warnings)
        is_brief = all(len(self.ruler.lines(Passage(point.text, 18), width)) <= _MOST_LINES for point in points)
        sizes = (20, 18, 17, 16) if sum(bool(point.headline) for point in points) > 2 else (24, 22, 20, 18, 17)
        for kept, size in product([points] * is_brief + [_gists(points)], sizes):
            passages = [passage for group in _passages(kept, size) for passage in group]
            if self.ruler.height(passages, width) <= room:
                return [self._text_page(passages, warnings)]
        groups: list[tuple[list[Passage], list[Passage]]] = []
        half = self.room._replace(width=width - 2 * at.CAUTION_INSETS[0], height=self.room.height / 2 - _GAP)
        for group in _passages(_gists(points), 18):
            pieces = [piece for passage in group for piece in self.ruler.pieces(passage, half)]
            groups += [(group, [])] if pieces == group else [([piece], []) for piece in pieces]
        groups += [([], [piece]) for warning in warnings for piece in self.ruler.pieces(warning, half)]
        heights = [self._band_height(band) or self.ruler.height(text, width) + text[0].before for text, band in groups]
        return [
            self._text_page(*([passage for n in part for passage in groups[n][side]] for side in (0, 1)))
            for part in shared_out(heights, self.room.height)
        ]

    def _text_page(self, passages: list[Passage], warnings: list[Passage]) -> Page:
        box = self.room.above(self._band_height(warnings))
        air = min(int((box.height - self.ruler.height(passages, box.width)) / (len(passages) or 1)), 10)
        passages = [each if each.kind == "support" else replace(each, before=each.before + air) for each in passages]
        text = {"text": (box, passages)} if passages else {}
        band = self._band(warnings)
        if warnings and not passages:
            band = {"caution": (band["caution"][0]._replace(top=self.room.top), warnings)}
        return Page("text", text | band)

    def exhibit_pages(self, exhibit: Figure | Table) -> list[Page]:
        points, cautions = self.slide.points, self.slide.cautions
        # Cautions too long to stand beneath the exhibit are named there, and follow in full.
        names = [Callout(". ".join(dict.fromkeys(caution.title for caution in cautions)), "")]
        choices = [_warnings(cautions, 14), _warnings(cautions, 12), _warnings(names, 14), []]
        warnings = next(choice for choice in choices if self._band_height(choice) <= _TALLEST_CAUTIONS)
        deferred = () if warnings in choices[:2] else cautions
        room = self.room.above(self._band_height(warnings))
        pages: list[Page] = []
        for layout, text, box in self._arrangements(exhibit, room):
            shared = self._exhibited(exhibit, layout, box)
            if not _is_legible(shared):  # which is no reason to part it from its text, if it is no better alone
                pages = pages or self._exhibited(exhibit, "wide", room)
            runs_on = len(pages) > 1 and layout == "wide"  # with or without its text
            if (len(shared) == 1 or runs_on) and (_is_legible(shared) or _type_size(shared) > 0.95 * _type_size(pages)):
                shared[0].texts["text"], pages, points = text, shared, ()
                break
        pages = pages or self._exhibited(exhibit, "wide", room)
        for page in pages:
            page.texts |= self._band(warnings)
        return pages + (self.text_pages(points, deferred) if _gists(points) or deferred else [])

    def _arrangements(self, exhibit: Figure | Table, room: Box) -> Iterator[tuple[str, tuple[Box, list[Passage]], Box]]:
        """The ways to set the text with the exhibit, from the best: a layout, the text in it, and the room left."""
        points = self.slide.points
        beside, above = at.BESIDE._replace(height=room.height), room._replace(height=_TALLEST_OPENING)
        is_wide = isinstance(exhibit, Table) or len(exhibit.chart.panels) > 1
        shorter = ([*points[:whole], *_gists(points[whole:])] for whole in range(len(points), -1, -1))
        versions = [version for version in dict.fromkeys(map(tuple, shorter)) if version]
        for box in (above, beside) if is_wide else (beside, above):
            sizes = (20, 18, 16) if box is beside else (18, 16)
            for version, size in [*product(versions, sizes), *product(versions[-1:], [14])]:
                joined = version if box is beside else [Point(" ".join(point.text for point in version))]
                passages = [passage for group in _passages(joined, size) for passage in group]
                if (height := self.ruler.height(passages, box.width)) > box.height:
                    continue
                if box is beside:
                    yield "beside", (box, passages), at.EXHIBIT._replace(height=room.height)
                else:
                    yield "wide", (box._replace(height=height), passages), room.below(height + _GAP)
                break

    def _exhibited(self, exhibit: Figure | Table, layout: str, box: Box) -> list[Page]:
        """With its caption and its note. A table may run on."""
        head: Texts = {}
        opening = box.top - self.room.top
        if (name := exhibit.caption.removesuffix(".")) != self.slide.title:
            caption = self.ruler.shrunk(name, box._replace(height=54), (16, 14, 12), bold=True)
            height = self.ruler.height([caption], box.width)
            head, box = {"caption": (box._replace(height=height), [caption])}, box.below(height + _GAP / 2)
        note_box, note = self._note(exhibit.note, box)
        box = box.above(note_box.height + _GAP / 2) if exhibit.note else box
        parts: Sequence[SlideChart | SlideTable]
        if isinstance(exhibit, Figure):
            parts = [slide_chart(exhibit.chart, self.ruler.look, box.width, box.height)]
        else:
            parts = table_parts(exhibit, self.ruler, box)
        pages, description = [], f"{name}. {exhibit.note}".strip()
        for part in parts:
            width = part.width if isinstance(part, SlideChart) else sum(part.widths)
            placed = box._replace(width=width, height=part.height)
            foot = {"note": (note_box._replace(top=placed.bottom + _GAP / 2), note)} if exhibit.note else {}
            kind = "chart" if isinstance(exhibit, Figure) else "table"
            pages.append(Page(f"{layout}_{kind}", head | foot, (placed, part), description))
        return [pages[0], *(_raised(page, opening) for page in pages[1:])]

    def _note(self, text: str, box: Box) -> tuple[Box, list[Passage]]:
        passage = self.ruler.shrunk(text, box.foot(76), (12, 11, 10, 9))
        return box.foot(self.ruler.height([passage], box.width)), [passage]

    def _band_height(self, warnings: list[Passage]) -> float:
        """With the gap above it."""
        across, down = at.CAUTION_INSETS
        return self.ruler.height(warnings, self.room.width - 2 * across) + 2 * down + _GAP if warnings else 0

    def _band(self, warnings: list[Passage]) -> Texts:
        return {"caution": (self.room.foot(self._band_height(warnings) - _GAP), warnings)} if warnings else {}


def _raised(page: Page, by: float) -> Page:
    """Into the room that text takes on a table's first page."""
    texts = {name: (box._replace(top=box.top - by), passages) for name, (box, passages) in page.texts.items()}
    exhibit = page.exhibit and (page.exhibit[0]._replace(top=page.exhibit[0].top - by), page.exhibit[1])
    return replace(page, texts=texts, exhibit=exhibit)


def _type_size(pages: list[Page]) -> float:
    return min(page.exhibit[1].type_size for page in pages if page.exhibit)


def _is_legible(pages: list[Page]) -> bool:
    return len(pages) == 1 and _type_size(pages) > 0.98 * SMALLEST_TYPE


def _gists(points: Sequence[Point]) -> list[Point]:
    short = (point if point.gist is None else replace(point, text=point.gist) for point in points)
    return [point for point in short if point.text or point.headline]


def _passages(points: Sequence[Point], size: float) -> list[list[Passage]]:
    """Those of each point."""
    groups, numbers = [], accumulate(bool(point.headline) for point in points)
    for point, number in zip(points, numbers, strict=True):
        if point.headline:
            support = [Passage(point.text, size - 2, "support", 1)] if point.text else []
            groups.append([Passage(point.headline, size, "headline", 0.4 * size, number=int(number)), *support])
        else:
            groups.append([Passage(point.text, size, "bullet" if point.bullet else "plain", 0.6 * size)])
    return groups


def _warnings(cautions: Sequence[Callout], size: float) -> list[Passage]:
    return [Passage(caution.text, size, before=4, opening=f"{caution.title}.") for caution in cautions]
