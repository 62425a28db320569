"""A chart's SVG as the print template takes it: an image, and any labels to set over it as HTML."""

import re
import unicodedata
from xml.etree.ElementTree import Element, fromstring, tostring

from reportgen.render.logo import data_uri

_TALLEST = 590  # points, which leaves room on the page for a caption and a note
_SHIFTS = {"start": "0", "middle": "-50%", "end": "-100%"}


def print_chart(svg: bytes) -> dict[str, object]:
    """WeasyPrint sets an SVG's text letter by letter from the left, so a script that needs shaping is taken out."""
    root = fromstring(svg)
    width, height = map(float, root.attrib["viewBox"].split()[2:])
    scale, labels = min(1, _TALLEST / height), []
    for element in root.iterfind(".//{*}text"):
        if _needs_shaping(element.text or ""):
            labels.append(_label(element, width, height, scale))
            element.text = ""
    url = data_uri("image/svg+xml", tostring(root) if labels else svg)
    return {"url": url, "width": f"{width * scale:.1f}pt", "labels": labels}


def _needs_shaping(text: str) -> bool:
    """Letters that run from the right, or marks that attach to others, as in Hindi and Thai."""
    return any(unicodedata.bidirectional(c) in ("R", "AL", "AN") or unicodedata.category(c)[0] == "M" for c in text)


def _label(text: Element, width: float, height: float, scale: float) -> dict[str, str]:
    """matplotlib places a text by `x` and `y` or else by a translation, and then may rotate it about that point."""
    transform = {name: values.split() for name, values in re.findall(r"(\w+)\((.*?)\)", text.get("transform", ""))}
    x, y = map(float, transform.get("translate") or (text.attrib["x"], text.attrib["y"]))
    angle, shift = transform.get("rotate", ["0"])[0], _SHIFTS[text.get("text-anchor", "start")]
    size = float(text.attrib["font-size"].removesuffix("px")) * scale
    weight, color = text.get("font-weight", "400"), text.get("fill", "black")
    return {
        "text": text.text or "",
        "place": f"left:{x / width:.2%};top:{y / height:.2%};transform:rotate({angle}deg) translate({shift},-50%)",
        "font": f"font-size:{size:.2f}pt;font-weight:{weight};color:{color}",
    }
