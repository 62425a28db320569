"""The page on which each bookmark of a Word file will fall, for the contents to show until they are updated.

A field keeps only the text of its last result, and Word prompts before it updates one on opening. So the pages are
worked out here, from the file's own XML and styles. Lengths are in points.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache
from xml.etree.ElementTree import Element, fromstring

from reportgen.document.blocks import Look
from reportgen.render.docx_lines import Format, LineSetter

_TWIP, _EIGHTH = 1 / 20, 1 / 8


@dataclass
class _Line:
    """What a page cannot divide: a line of text, or a row of a table."""

    height: float
    before: float = 0  # the larger of this and the last line's `after` stands between them
    after: float = 0
    held: bool = False  # on the page of the next
    header: float = 0  # repeated above it at the top of a page
    bookmarks: list[str] = field(default_factory=list)


def bookmark_pages(body: bytes, styles: bytes, look: Look) -> dict[str, int]:
    reader, pages, last = _Reader(_parsed(styles), look), dict[str, int](), 0
    for blocks, settings in _sections(_parsed(body)[0]):
        size, margins = (_attributes(settings, name) for name in ("pgSz", "pgMar"))
        width = _TWIP * (int(size["w"]) - int(margins["left"]) - int(margins["right"]))
        height = _TWIP * (int(size["h"]) - int(margins["top"]) - int(margins["bottom"]))
        first = last + 1
        for page, line in _paginated([line for block in blocks for line in reader.lines(block, width)], height):
            last = first + page
            pages |= dict.fromkeys(line.bookmarks, last)
    return pages


def _parsed(xml: bytes) -> Element:
    """Without Word's prefix, which every name would otherwise need."""
    return fromstring(re.sub(rb"(?<=[</ ])w:(?=\w+[ />=])", b"", xml))


def _attributes(element: Element, path: str) -> dict[str, str]:
    found = element.find(path)
    return {} if found is None else found.attrib


def _sections(body: Element) -> Iterator[tuple[list[Element], Element]]:
    blocks: list[Element] = []
    for block in body:
        blocks += block.findall("sdtContent/p") or [block]
        if (settings := block if block.tag == "sectPr" else block.find("pPr/sectPr")) is not None:
            yield blocks, settings
            blocks = []


def _paginated(lines: list[_Line], height: float) -> Iterator[tuple[int, _Line]]:
    """Each line with its page, from zero. Lines that are held together turn the page together."""
    page, used, after, chained = 0, 0.0, 0.0, False
    for index, line in enumerate(lines):
        gap = max(after, line.before)
        if index and used + gap + (line.height if chained else _chain_height(lines, index)) > height:
            page, used, gap = page + 1, line.header, 0
        used, after, chained = used + gap + line.height, line.after, line.held
        yield page, line


def _chain_height(lines: list[_Line], index: int) -> float:
    total = lines[index].height
    while lines[index].held and index + 1 < len(lines):
        index += 1
        total += max(lines[index - 1].after, lines[index].before) + lines[index].height
    return total


class _Reader:
    def __init__(self, styles: Element, look: Look) -> None:
        self.styles = {style.get("styleId", ""): style for style in styles.iter("style")}
        self.default = Format().changed(*styles.findall("docDefaults/*/*"))
        self.style, self.setter = cache(self._style), LineSetter(look)

    def _style(self, name: str) -> Format:
        style = self.styles[name]
        base = _attributes(style, "basedOn").get("val")
        return (self.style(base) if base else self.default).changed(style.find("pPr"), style.find("rPr"))

    def lines(self, block: Element, width: float) -> list[_Line]:
        if block.tag == "bookmarkStart":
            return [_Line(0, held=True, bookmarks=[block.attrib["name"]])]
        return self._paragraph(block, width) if block.tag == "p" else self._table(block) if block.tag == "tbl" else []

    def _paragraph(self, paragraph: Element, width: float) -> list[_Line]:
        format = self.style(_attributes(paragraph, "pPr/pStyle").get("val", "Normal")).changed(paragraph.find("pPr"))
        runs = []
        for run in paragraph.iter("r"):
            named = self.styles.get(_attributes(run, "rPr/rStyle").get("val", ""))
            runs.append((run, format.changed(None if named is None else named.find("rPr"), run.find("rPr"))))
        lines = [_Line(height, held=format.keep_lines) for height in self.setter.heights(runs, format, width)]
        # No page takes only the first line of a paragraph, or only the last.
        lines[0].held = lines[max(len(lines) - 2, 0)].held = True
        lines[-1].held = format.keep_next
        lines[0].before, lines[-1].after = format.before, format.after
        lines[0].height += format.borders
        lines[0].bookmarks = [mark.attrib["name"] for mark in paragraph.iter("bookmarkStart")]
        return lines

    def _table(self, table: Element) -> list[_Line]:
        style = self.styles.get(_attributes(table, "tblPr/tblStyle").get("val", ""), table)
        margins = {
            side.tag: _TWIP * int(side.attrib["w"])
            for one in (style, table)
            for side in one.findall("tblPr/tblCellMar/*")
        }
        rules = {side.tag: _EIGHTH * int(side.attrib["sz"]) for side in style.findall("tblPr/tblBorders/*")}
        rows, header = list[_Line](), 0.0
        for row in table.iter("tr"):
            cells = [self._cell(cell, margins["left"] + margins["right"]) for cell in row.iter("tc")]
            height = max(cell.height for cell in cells) + margins.get("top", 0) + margins.get("bottom", 0)
            height += rules.get("insideH" if rows else "top", 0)
            rows.append(_Line(height, held=cells[0].held, header=header))
            header += height if row.find("trPr/tblHeader") is not None else 0
        rows[-1].height += rules.get("bottom", 0)
        return rows

    def _cell(self, cell: Element, margins: float) -> _Line:
        width = _TWIP * int(_attributes(cell, "tcPr/tcW")["w"]) - margins
        lines = [line for paragraph in cell.iter("p") for line in self._paragraph(paragraph, width)]
        height, after = sum(_EIGHTH * int(rule.get("sz", 0)) for rule in cell.findall("tcPr/tcBorders/*")), 0.0
        for line in lines:
            height, after = height + max(after, line.before) + line.height, line.after
        return _Line(height + after, held=lines[-1].held)
