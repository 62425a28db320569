"""Numbers tables, figures and sections in reading order, and sees that no sentence is printed twice."""

import math
import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import Any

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
# Each section is composed only when its turn comes, so that tables and figures are numbered in reading order.
Outline = dict[str, Callable[[], Iterable[Block]]]
SENTENCE_END = re.compile(r"(?<=[a-zß]{3}\.) (?=[A-ZÄÖÜ])")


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

    def paragraph(self, sentences: Iterable[str], role: ParagraphRole = "body", lead: str = "") -> list[Block]:
        text = self.fresh(sentences)
        opening = (Span(f"{lead}. ", bold=True),) if lead else ()
        return [Paragraph((*opening, Span(text)), role)] if text else []

    def callout(self, title: str, sentences: Iterable[str]) -> list[Block]:
        return [Callout(title, text)] if (text := self.fresh(sentences)) else []

    def _numbered(self, kind: str) -> tuple[str, str]:
        self._counts[kind] += 1
        number = self._counts[kind]
        return f"{kind}-{number}", self.words.phrase(f"writer.{kind}", number=f"{self.config.prefix}{number}")

    def table(self, caption: str, columns: Sequence[Column], rows: Sequence[Row], notes: Iterable[str] = ()) -> Table:
        """Notes may repeat, because a table is also used on its own."""
        mark = self.words.phrase("table.not_estimable")
        if any(cell.text == mark or mark in cell.below for row in rows for cell in row.cells[1:]):
            notes = [*notes, self.words.phrase("table.not_estimable_note")]
        return Table(*self._numbered("table"), caption, tuple(columns), tuple(rows), " ".join(filter(None, notes)))

    def figures(self, drawings: Iterable[Drawing | None]) -> list[Block]:
        new = (drawing for drawing in drawings if drawing and self.fresh([drawing[0]]))
        return [
            Figure(*self._numbered("figure"), caption, chart, self.fresh(SENTENCE_END.split(note)))
            for caption, chart, note in new
        ]

    def section(
        self, title: str, blocks: Iterable[Block], role: SectionRole = "body", anchor: str = ""
    ) -> list[Section]:
        if not (blocks := tuple(blocks)):
            return []
        self._counts["section"] += 1
        return [Section(anchor or f"section-{self._counts['section']}", title, blocks, role=role)]

    def document(
        self, title: str, subtitle: str, sections: Iterable[Section], template: Template | None = None
    ) -> Document:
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
        keys = ("contents", "page", "continued", "standard_error", "low", "high")
        words = {key: self.words.phrase(f"writer.{key}") for key in keys}
        return Document(title, tuple(sections), look, subtitle, config.authors, config.date or "", words)


def numbered(sections: Sequence[Block], above: str = "") -> list[Any]:
    """With numbers on the first two levels."""
    result, count = [], 0
    for block in sections:
        if isinstance(block, Section):
            count += 1
            inner = block.blocks if above else tuple(numbered(block.blocks, f"{count}."))
            block = replace(block, number=f"{above}{count}", blocks=inner)
        result.append(block)
    return result


def finite(value: float) -> float | None:
    return float(value) if math.isfinite(value) else None
