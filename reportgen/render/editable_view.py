"""The page templates' data, as the Word and LaTeX templates need it."""

from collections.abc import Iterator
from typing import Any

from reportgen.document.blocks import Document
from reportgen.render.view import view

TALLEST_FIGURE = 560  # points, which leaves room on a Letter page for a caption and a note


def editable_view(document: Document) -> dict[str, Any]:
    data = view(document, "print")
    colors = data["colors"]
    return data | {
        "branded": colors.pop("branded"),
        "colors": {name: color[1:].upper() for name, color in colors.items()},
        "contents": [entry for column in data["contents"] for entry in column],
        "addresses": list(dict.fromkeys(_addresses(data["sections"]))),
    }


def _addresses(parts: list[dict[str, Any]]) -> Iterator[str]:
    """The links that lead out of the document."""
    for part in parts:
        texts = [part["text"]] if part["kind"] == "paragraph" else part.get("entries", [])
        yield from (span["link"] for text in texts for span in text if span["link"][:1] not in ("", "#"))
        yield from _addresses(part.get("blocks", []))
