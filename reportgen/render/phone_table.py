"""How a table folds on a phone, so that its numbers show without scrolling."""

from collections.abc import Iterable, Sequence
from typing import TypedDict

from reportgen.document.blocks import Column, Table
from reportgen.figures.measure import Type
from reportgen.render.alignment import PADDING
from reportgen.render.pairs import has_pairs

_SCREEN, _PADDING, _LABEL = 26.5, 0.6, 7.0  # ems, as in screen.css
_TIGHT_SCREEN, _TIGHT_PADDING = 35.7, 0.36  # with the smallest type, and the page's margins given up
_FOLDS = ((("prose",), ""), (("prose", "label"), ""), (("prose", "label"), "above"))


class Fold(TypedDict):
    tracks: str  # CSS for the columns that stay side by side, or none if all do
    places: list[str]  # of each column: "above" or "beneath" its row's numbers, or "" among them
    unbroken: bool  # whether each line of numbers stays one line
    tight: str  # the ems that the screen must hold, if they need smaller type


def phone_fold(table: Table, texts: Sequence[Iterable[str]], header_words: Sequence[float], type: Type) -> Fold:
    """Prose drops beneath its row. If the rest is too wide, so do other words, the label goes above, and type shrinks.

    What is in brackets beneath or beside an estimate wraps only if all that is not enough.
    """
    lines = [[line for text in cells for line in text.split("\n")] for cells in texts]
    bracketed = any(cell.below for row in table.rows for cell in row.cells) or any(
        has_pairs(table, place) for place in range(len(table.columns))
    )
    for unbroken in (True, False) if bracketed else (False,):
        least = [_least(*column, type, unbroken) for column in zip(table.columns, lines, header_words, strict=True)]
        least[0] += 0.3  # a browser may round its letters up, and would then break a word
        for dropped, first in _FOLDS:
            places = [first, *("beneath" if c.kind in dropped and not c.group else "" for c in table.columns[1:])]
            beside = [width for width, place in zip(least, places, strict=True) if not place]
            tracks = [f"minmax({least[0] + _PADDING:.1f}em, 1fr)" if not first else "auto", *["auto"] * len(beside[1:])]
            fold = Fold(tracks=" ".join(tracks) if any(places) else "", places=places, unbroken=unbroken, tight="")
            if sum(beside) + _PADDING * len(beside) <= _SCREEN:
                return fold
        tight = sum(beside) + _TIGHT_PADDING * len(beside)
        fold["tight"] = f"{tight + 0.2:.1f}"
        if tight <= _TIGHT_SCREEN:
            return fold
    # It must scroll, so a landscape table keeps its labels in a column, which can stay in view.
    return Fold(tracks="", places=[""] * len(places), unbroken=True, tight="") if table.landscape else fold


def _least(column: Column, lines: list[str], header_word: float, type: Type, unbroken: bool) -> float:
    """In ems, without padding."""
    if column.kind == "number" and unbroken:
        return max(header_word, type.widest(lines)) / type.size
    words = (word for line in lines for word in (line.strip(PADDING).split(" ") if " " in line else [line]))
    floor = 0 if column.kind == "number" else min(type.widest(lines) / type.size, _LABEL)
    return max(max(header_word, type.widest(words)) / type.size, floor)
