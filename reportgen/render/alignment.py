"""Decimal alignment by padding with spaces, which costs a page nothing: a cell stays one run of text."""

import re
from collections.abc import Sequence

from reportgen.document.blocks import Look
from reportgen.figures.measure import Type
from reportgen.render.pairs import after_first_number

PADDING = "\u2007\u00a0\u200a"  # as wide as a digit, a word space and a hair
_WORD = re.compile(r"[^\W\d]{4}")


def aligned(lines: Sequence[str], type: Type, look: Look, paired: bool = False) -> dict[str, str]:
    """A column's numbers, each padded so that the decimal marks, or its pairs, line up once the lines are centred."""
    group, decimal = re.escape(look.group_mark), re.escape(look.decimal_mark)
    number = re.compile(rf"(?={decimal}?\d)(\d*(?:{group}\d{{3}}(?!\d))*)(?:{decimal}\d+)?(?:e[-−+]?\d+)?")
    sides = {}
    for line in lines:
        if paired:
            if parts := after_first_number(line):
                sides[line] = type.width(parts[0]), type.width(parts[1])
            continue
        found = list(number.finditer(line))
        if len(found) != 1 or _WORD.search(line, 0, found[0].start()):
            continue  # words and intervals are simply centred
        pivot = found[0].end(1)
        sides[line] = type.width(line[:pivot]), type.width(line[pivot:])
    offset = max((left for left, _ in sides.values()), default=0) - max((r for _, r in sides.values()), default=0)
    padded = {}
    for line, (left, right) in sides.items():
        lack = offset - (left - right)
        padded[line] = _blank(lack, type) + line + _blank(-lack, type)
    return padded


def _blank(width: float, type: Type) -> str:
    spaces = ""
    width += type.width(PADDING[-1]) / 2
    for space in PADDING:
        if width > 0 and (each := type.width(space)):
            count, width = divmod(width, each)
            spaces += space * int(count)
    return spaces
