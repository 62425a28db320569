"""How a table folds on a phone, so that its numbers show without scrolling."""

from collections.abc import Iterable, Sequence
from typing import TypedDict

from reportgen.document.blocks import Table
from reportgen.figures.measure import Type

_SCREEN, _PADDING, _LABEL = 26.5, 0.6, 7.0  # ems, as in screen.css


class Fold(TypedDict):
    tracks: str  # CSS for the columns that stay side by side, or none if all do
    places: list[str]  # of each column: "above" or "beneath" its row's numbers, or "" among them


def phone_fold(table: Table, texts: Sequence[Iterable[str]], header_words: Sequence[float], type: Type) -> Fold:
    """Prose drops beneath its row. If the rest is still too wide, so do other words, and then the label goes above."""
    least = []
    for column, cells, header in zip(table.columns, texts, header_words, strict=True):
        lines = [line for text in cells for line in text.split("\n")]
        word = max(header, type.widest(word for line in lines for word in line.split(" "))) / type.size
        floor = 0 if column.kind == "number" else min(type.widest(lines) / type.size, _LABEL)
        least.append(max(word, floor) + _PADDING)
    for dropped, first in ((("prose",), ""), (("prose", "label"), ""), (("prose", "label"), "above")):
        places = [first, *("beneath" if c.kind in dropped and not c.group else "" for c in table.columns[1:])]
        if sum(width for width, place in zip(least, places, strict=True) if not place) <= _SCREEN:
            break
    tracks = ["auto"] * max(places.count(""), 1)
    if not first:
        tracks[0] = f"minmax({least[0]:.1f}em, 1fr)"
    return {"tracks": " ".join(tracks) if any(places) else "", "places": places}
