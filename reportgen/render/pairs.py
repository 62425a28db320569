"""A number with others in brackets on its line, such as "1.43 (1.12 to 1.83)" or "1,163 (74.3%)".

Counts and means share such a column, and their decimal marks would scatter the brackets. So all of its numbers line
up where the first one ends, which is also on the decimal mark if they have as many decimals.
"""

import re

from reportgen.document.blocks import Table

_FIRST = r"[^\w(\[]{0,5}?\d+(?:[.,'’\u00a0\u2009\u202f]\d+)*"
_PAIR = re.compile(rf"({_FIRST}[^\w(\[]{{0,6}}?)[ \u00a0]([(\[].+[)\]][*†‡]*)")
_CUT = re.compile(rf"({_FIRST})(\W{{0,6}}|\W{{0,7}}[(\[].+)")


def pair(text: str) -> tuple[str, str] | None:
    """The first number with its signs, and the brackets with what they hold."""
    match = _PAIR.fullmatch(text)
    return (match[1], match[2]) if match else None


def has_pairs(table: Table, place: int) -> bool:
    cells = (cell for row in table.rows if row.role == "body" for cell in row.cells[place : place + 1])
    return table.columns[place].kind == "number" and any(pair(cell.text) for cell in cells)


def after_first_number(text: str) -> tuple[str, str] | None:
    """A pair or a single number, cut where it lines up in a column of pairs."""
    match = _CUT.fullmatch(text)
    return (match[1], match[2]) if match else None
