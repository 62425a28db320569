"""How a word processor breaks a paragraph into lines, and how high it makes them. Lengths are in points."""

import re
from dataclasses import dataclass, replace
from functools import cache
from typing import Any
from xml.etree.ElementTree import Element

from reportgen.document.blocks import Look
from reportgen.figures.fonts import face, families
from reportgen.figures.measure import Type

_LIST_INDENT = 17  # about that of each list in numbering.xml
_ITALIC = 0.93  # of the width of upright text
_EMU = 12700
_PIECES = re.compile(r"[^ \n]*?[-–—/](?=[^\W\d]) *|[^ \n]+ *| +|\n")  # a line may end after each


@dataclass(frozen=True)
class Format:
    """The properties of a paragraph or a run that decide the room it takes."""

    size: float = 10
    bold: bool = False
    italic: bool = False
    spacing: float = 1  # in lines
    before: float = 0
    after: float = 0
    indents: float = 0
    borders: float = 0  # above and beneath, with their padding
    keep_next: bool = False
    keep_lines: bool = False

    def changed(self, *properties: Element | None) -> "Format":
        changes = {
            key: value
            for group in properties
            if group is not None
            for one in group
            for key, value in _read(one).items()
        }
        return replace(self, **changes) if changes else self


def _read(element: Element) -> dict[str, Any]:
    values = element.attrib
    match element.tag:
        case "sz":
            return {"size": int(values["val"]) / 2}
        case "b" | "i" | "keepNext" | "keepLines":
            name = {"b": "bold", "i": "italic", "keepNext": "keep_next", "keepLines": "keep_lines"}[element.tag]
            return {name: values.get("val") != "0"}
        case "spacing":
            gaps = {side: int(values[side]) / 20 for side in ("before", "after") if side in values}
            return gaps | ({"spacing": int(values["line"]) / 240} if "line" in values else {})
        case "ind":
            return {"indents": sum(int(values.get(side, 0)) for side in ("left", "right")) / 20}
        case "numPr":
            return {"indents": _LIST_INDENT}
        case "pBdr":
            rules = (rule.attrib for rule in element if rule.tag in ("top", "bottom"))
            return {"borders": sum(int(rule["sz"]) / 8 + int(rule["space"]) for rule in rules)}
    return {}


class LineSetter:
    def __init__(self, look: Look) -> None:
        font = face(families(look)[0].regular).font
        extents = font.get_font_extents("ltr")
        self.single = (extents.ascender - extents.descender + extents.line_gap) / font.face.upem
        self.ems = cache(lambda text, bold: Type(look, 1, bold).width(text))

    def heights(self, runs: list[tuple[Element, Format]], paragraph: Format, width: float) -> list[float]:
        """One for each line."""
        count, used, room, size = 1, 0.0, width - paragraph.indents, 0.0
        for run, format in runs:
            if (picture := run.find("drawing/*/{*}extent")) is not None:
                return [int(picture.attrib["cy"]) / _EMU]
            text = "\n" if run.find("br") is not None else run.findtext("t", "")
            scale, size = format.size * (_ITALIC if format.italic else 1), max(size, format.size if text else 0)
            for piece in _PIECES.findall(text):
                if piece == "\n" or (used and used + scale * self.ems(piece.rstrip(" "), format.bold) > room):
                    count, used = count + 1, 0
                used += scale * self.ems(piece.rstrip("\n"), format.bold)
        return [(size or paragraph.size) * self.single * paragraph.spacing] * count
