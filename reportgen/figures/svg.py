"""matplotlib's SVG, made fit to stand in a page beside others and quicker for WeasyPrint to read."""

import re
from collections.abc import Iterator
from itertools import groupby
from xml.etree.ElementTree import Element, SubElement, fromstring, tostring

from reportgen.document.blocks import Look
from reportgen.figures.fonts import css_name, families

_NAMESPACES = re.compile(rb' xmlns(:xlink)?="[^"]*"|(?<= )xlink:(?=href="#)')
_SPARE_DIGITS = re.compile(r"(?<=\.\d\d)\d+")


def compact(svg: bytes, look: Look) -> bytes:
    """The same drawing without its groups, whose ids repeat, and its style sheet, which would apply to the page."""
    original = fromstring(_NAMESPACES.sub(b"", svg))
    root = Element("svg", {name: original.attrib[name] for name in ("width", "height", "viewBox")})
    root.set("xmlns", "http://www.w3.org/2000/svg")
    root.set("font-family", ",".join(map(css_name, families(look))))
    root.set("stroke-linejoin", "round")
    for element in original.iter():
        _shorten(element)
    shapes = {f"#{shape.get('id')}": shape for shape in original.iterfind(".//defs/*[@id]")}
    for axis in original.iterfind(".//g[@id]"):
        if axis.attrib["id"].startswith("matplotlib.axis"):
            axis[:] = _joined_strokes([mark for _, mark in _marks(axis)], shapes)
    SubElement(root, "defs").extend(shapes.values())
    for clip, marks in groupby(_marks(original), lambda mark: mark[0]):
        parent = SubElement(root, "g", {"clip-path": clip}) if clip else root
        parent.extend(element for _, element in marks)
    return tostring(root, encoding="utf-8")


def _marks(group: Element, clip: str = "") -> Iterator[tuple[str, Element]]:
    """All that is drawn, in order, each with its clipping path."""
    for element in group:
        own_clip = element.attrib.pop("clip-path", clip)
        if element.tag == "g":
            yield from _marks(element, own_clip)
        elif element.tag not in ("defs", "metadata"):
            yield own_clip, element


def _joined_strokes(marks: list[Element], shapes: dict[str, Element]) -> list[Element]:
    """An axis with one path for its grid and one for its tick marks, where matplotlib writes one for each."""
    paths: dict[str, Element] = {}
    for mark in (mark for mark in marks if mark.tag != "text"):
        if mark.tag == "use":  # of a stroke from the origin
            x, y, stroke = mark.attrib.pop("x"), mark.attrib.pop("y"), shapes[mark.attrib.pop("href")].attrib["d"]
            mark.set("d", f"M {x} {y} l{stroke.partition('L')[2]}")
        outline = mark.attrib.pop("d")
        path = paths.setdefault(str(mark.attrib), Element("path", mark.attrib, d=""))
        path.attrib["d"] += outline
    return [*paths.values(), *(mark for mark in marks if mark.tag == "text")]


def _shorten(element: Element) -> None:
    """Attributes take the place of CSS, and lengths end at a hundredth of a point."""
    element.tail = None
    for declaration in filter(None, element.attrib.pop("style", "").split("; ")):
        name, _, value = declaration.partition(": ")
        if name != "font-family" and value:
            element.set(name, value)
    if element.get("transform", "").startswith("rotate(-0 "):
        del element.attrib["transform"]
    for name in {"d", "x", "y"} & element.attrib.keys():
        element.set(name, " ".join(_SPARE_DIGITS.sub("", element.attrib[name]).split()))
