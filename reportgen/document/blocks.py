"""The neutral document. Every string is final, literal text: writers escape it and never interpret it."""

from collections.abc import Iterator
from dataclasses import dataclass, field, is_dataclass
from pathlib import Path
from typing import Literal

from reportgen.document.charts import Chart

ParagraphRole = Literal["body", "lead", "aside", "equation", "quote"]
SectionRole = Literal["body", "summary", "finding", "technical"]
Template = Literal["appendix", "brief", "update", "index"]


@dataclass(frozen=True)
class Span:
    """One that links to a table or figure, and whose text is that block's label, is a live reference to it."""

    text: str
    bold: bool = False
    italic: bool = False
    code: bool = False
    link: str = ""  # "#anchor" within the document, an http(s) or mailto address, or a relative path


Text = tuple[Span, ...]


@dataclass(frozen=True)
class Paragraph:
    """`lead` opens a section, `aside` is small print, and `equation` is a displayed line that may wrap at spaces."""

    text: Text
    role: ParagraphRole = "body"


@dataclass(frozen=True)
class Items:
    """A list. In `findings`, each item's first span is a bold headline and the rest supports it."""

    items: tuple[Text, ...]
    role: Literal["bullets", "numbers", "findings"] = "bullets"


@dataclass(frozen=True)
class Callout:
    """A caution set beside the finding that it affects."""

    title: str
    text: str


@dataclass(frozen=True)
class Cell:
    text: str = ""
    value: float | None = None  # the number that `text` rounds
    below: str = ""  # a second line: a standard error or an interval
    below_values: tuple[
        float, ...
    ] = ()  # the one or two numbers that `below` rounds, or else those after `value` in `text`


@dataclass(frozen=True)
class Column:
    """`number` cells align on the decimal mark and never wrap. `label` and `prose` cells wrap."""

    header: str
    kind: Literal["label", "number", "prose"] = "number"
    group: str = ""  # neighbours with the same group share a spanning header
    below: str = ""  # a second line of the header, which wraps between words
    italic: bool = False  # `header` is a statistical symbol


@dataclass(frozen=True)
class Row:
    """A `heading` has one cell that spans the table. The first `summary` row has a rule above it."""

    cells: tuple[Cell, ...]
    role: Literal["body", "heading", "summary"] = "body"
    indented: bool = False


@dataclass(frozen=True)
class Table:
    """The first column names the rows.

    A portrait page holds six `number` columns with second lines, eight without, or ten as narrow as correlations.
    A landscape page holds twelve with second lines, or sixteen without.
    """

    anchor: str  # unique, and safe as a file name: "table-3"
    label: str  # "Table A3"
    caption: str
    columns: tuple[Column, ...]
    rows: tuple[Row, ...]
    note: str = ""
    landscape: bool = False  # on turned pages of its own


@dataclass(frozen=True)
class Figure:
    anchor: str  # unique, and safe as a file name: "figure-2"
    label: str  # "Figure A2"
    caption: str  # the point that the chart makes
    chart: Chart
    note: str = ""  # what the marks are; with the caption it is also the alt text
    table: Table | None = None  # its numbers, for a workbook, which has no charts


@dataclass(frozen=True)
class Section:
    """Nested at most three deep. The first two levels are listed in the contents."""

    anchor: str
    title: str
    blocks: tuple["Block", ...]
    number: str = ""  # "3", "3.1", or none
    role: SectionRole = "body"
    headline: str = ""  # the point that it makes, if that deserves a slide


Block = Paragraph | Items | Callout | Table | Figure | Section


@dataclass(frozen=True)
class Brand:
    logo: Path | None = None
    colors: tuple[str, ...] = ()  # "#rrggbb"
    fonts: tuple[Path, ...] = ()
    footer: str = ""
    style: str | Path = ""  # for charts: the name of one of matplotlib's styles, or a .mplstyle file


@dataclass(frozen=True)
class Look:
    """All that decides how a document and its charts are set."""

    template: Template = "appendix"
    style: Literal["plain", "apa", "aea", "medical"] = "plain"
    paper: Literal["a4", "letter"] = "a4"
    language: str = "en"
    decimal_mark: str = "."
    group_mark: str = ","
    brand: Brand = Brand()
    templates: Path | None = None  # the user's folder, searched before ours
    fallback_fonts: tuple[tuple[Path, ...], ...] = ()  # families for the characters that no other font has


@dataclass(frozen=True)
class Document:
    title: str
    sections: tuple[Section, ...]
    look: Look = Look()
    subtitle: str = ""
    authors: tuple[str, ...] = ()
    date: str = ""
    # For writers: contents, page, continued, standard_error, low, high.
    words: dict[str, str] = field(default_factory=dict)

    def blocks(self) -> Iterator[Block]:
        """Every block in reading order, sections included."""
        pending: list[Block] = list(reversed(self.sections))
        while pending:
            block = pending.pop()
            yield block
            if isinstance(block, Section):
                pending.extend(reversed(block.blocks))

    def anchored(self) -> list[Section | Table | Figure]:
        return [block for block in self.blocks() if isinstance(block, Section | Table | Figure)]

    def tables(self) -> list[Table]:
        return [block for block in self.blocks() if isinstance(block, Table)]

    def charts(self) -> dict[str, Chart]:
        """By the anchors of their figures."""
        return {block.anchor: block.chart for block in self.blocks() if isinstance(block, Figure)}


def strings_in(value: object) -> Iterator[str]:
    """All the text of a document, or of any part of one."""
    if isinstance(value, str):
        yield value
    elif is_dataclass(value):
        yield from strings_in(vars(value))
    elif isinstance(value, tuple | dict):
        for part in value.values() if isinstance(value, dict) else value:
            if not isinstance(part, float):
                yield from strings_in(part)
