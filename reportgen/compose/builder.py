"""Makes the blocks of a document, lets prose refer to them, and sees that no sentence is printed twice."""

import math
import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from reportgen.compose.numbering import numbered
from reportgen.compose.titles import Titles
from reportgen.document.blocks import (
    Block,
    Brand,
    Callout,
    Column,
    Document,
    Figure,
    Look,
    Paragraph,
    ParagraphRole,
    Row,
    Section,
    SectionRole,
    Span,
    Table,
    Template,
)
from reportgen.document.charts import Chart
from reportgen.wording.names import Names

Drawing = tuple[str, Chart, str]  # a caption, a chart and a note
# Each section is composed only when its turn comes, so that a sentence stands where it is first needed.
Outline = dict[str, Callable[[], Iterable[Block]]]
REFERENCE = re.compile("\ue002(.*?)\ue003")  # an anchor within a sentence
SYMBOL = re.compile(r"(?<![A-Za-z])(SE|SD|[bdFnNprRtz])(?=²?(?:\(\d[^)]*\))?\u00a0[=<])")
SENTENCE_END = re.compile(r"(?<=[a-zß]{3}\.) (?=[A-ZÄÖÜ])")


class Pointer(NamedTuple):
    """A reference to some tables or figures, if there are any. One that `attaches` joins the sentence before it."""

    marks: str
    sentence: str  # where it stands alone
    attaches: bool


class Builder:
    def __init__(self, names: Names) -> None:
        self.names, self.words, self.numbers, self.config = names, names.words, names.numbers, names.config
        self._printed: set[str] = set()
        self._counts: Counter[str] = Counter()

    def say(self, key: str, /, **slots: object) -> str:
        return self.words.sentence(key, cases=self.names.cases, **slots)

    def fresh(self, sentences: Iterable[str]) -> str:
        """Those not yet printed, as running text."""
        new = [text for text in dict.fromkeys(map(str.strip, sentences)) if text and text not in self._printed]
        self._printed.update(new)
        return " ".join(new)

    def again(self, sentences: Sequence[str]) -> str:
        """Even those printed before, where each item must stand alone."""
        self._printed.update(sentences)
        return " ".join(sentences)

    def has_printed(self, sentence: str) -> bool:
        return sentence in self._printed

    def paragraph(
        self, sentences: Iterable[str | Pointer], role: ParagraphRole = "body", lead: str = ""
    ) -> list[Block]:
        texts: list[str] = []
        for item in sentences:
            if isinstance(item, str):
                texts.append(self.fresh([item]))
            elif item.marks and item.attaches and texts and texts[-1].endswith("."):
                open_end = f"{texts[-1][:-2]}; " if texts[-1].endswith(").") else f"{texts[-1][:-1]} ("
                texts[-1] = f"{open_end}{item.marks})."
            else:
                texts.append(item.sentence)
        spans: list[Span] = []
        for index, part in enumerate(REFERENCE.split(" ".join(filter(None, texts)))):
            spans += [Span("", link=f"#{part}")] if index % 2 else self.spans(part)
        opening = [Span(f"{lead}. ", bold=True)] if lead else []
        return [Paragraph((*opening, *spans), role)] if spans else []

    def spans(self, text: str) -> list[Span]:
        """APA style sets a statistic's symbol in italics."""
        parts = SYMBOL.split(text) if self.config.style == "apa" else [text]
        return [Span(part, italic=bool(index % 2)) for index, part in enumerate(parts) if part]

    def pointer(self, key: str, blocks: Iterable[Block], attaches: object = False, **slots: object) -> Pointer:
        anchors = [f"\ue002{block.anchor}\ue003" for block in blocks if isinstance(block, Table | Figure)]
        marks = self.words.joined(anchors, 200)
        return Pointer(marks, marks and self.say(key, blocks=marks, one=len(anchors) == 1, **slots), bool(attaches))

    def callout(self, title: str, sentences: Iterable[str]) -> list[Block]:
        return [Callout(title, text)] if (text := self.fresh(sentences)) else []

    def columns(self, *keys: str, group: str = "") -> list[Column]:
        """Columns of numbers, by the keys of their headers."""
        return [Column(self.say(key), group=group and self.say(group)) for key in keys]

    def _anchor(self, kind: str) -> str:
        self._counts[kind] += 1
        return f"{kind}-{self._counts[kind]}"

    def table(
        self,
        caption: str,
        columns: Sequence[Column],
        rows: Sequence[Row],
        notes: Iterable[str] = (),
        landscape: bool = False,
    ) -> Table:
        """Notes may repeat, because a table is also used on its own."""
        mark = self.words.phrase("table.not_estimable")
        if any(cell.text == mark or mark in cell.below for row in rows for cell in row.cells[1:]):
            notes = [*notes, self.words.phrase("table.not_estimable_note")]
        note = " ".join(filter(None, notes))
        note = self.words.phrase("apa.note", note=note) if note and self.config.style == "apa" else note
        return Table(self._anchor("table"), "", caption, tuple(columns), tuple(rows), note, landscape)

    def figures(self, drawings: Iterable[Drawing | None]) -> list[Block]:
        new = (drawing for drawing in drawings if drawing and self.fresh([drawing[0]]))
        return [
            Figure(self._anchor("figure"), "", caption, chart, self.fresh(SENTENCE_END.split(note)))
            for caption, chart, note in new
        ]

    def section(
        self, title: str, blocks: Iterable[Block], role: SectionRole = "body", anchor: str = "", headline: str = ""
    ) -> list[Section]:
        if not (blocks := tuple(blocks)):
            return []
        return [Section(anchor or self._anchor("section"), title, blocks, role=role, headline=headline)]

    def document(self, titles: Titles, sections: Iterable[Section], template: Template | None = None) -> Document:
        config, brand = self.config, self.config.brand
        look = Look(
            template or config.template,
            config.style,
            config.paper,
            config.language,
            self.numbers.decimal_mark,
            self.numbers.group_mark,
            Brand(brand.logo, brand.colors, brand.font, brand.footer or "", brand.style_file or brand.style or ""),
            config.templates,
        )
        keys = (
            "writer.contents",
            "writer.page",
            "writer.continued",
            "writer.standard_error",
            "writer.low",
            "writer.high",
        )
        words = {key.removeprefix("writer."): self.words.phrase(key) for key in keys}
        draft = Document(titles.title, tuple(sections), look, titles.subtitle, config.authors, titles.date, words)
        return numbered(draft, lambda key, number: self.words.phrase(key, number=f"{config.prefix}{number}"))


def finite(value: float) -> float | None:
    return float(value) if math.isfinite(value) else None
