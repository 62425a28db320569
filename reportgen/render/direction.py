"""Keeps numbers in their order after an Arabic or Hebrew name, in a page that runs from the left."""

import re

_FROM_THE_RIGHT = "[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]"
_TEXT = re.compile(r"<(svg|style)\b.*?</\1>|<[^>]*>|([^<]+)", re.DOTALL)
# A name ends where a number or the element's end comes next, unless that number stands between two of its words.
_NAME_END = re.compile(
    rf"(?<={_FROM_THE_RIGHT})(?!{_FROM_THE_RIGHT}|[ -][0-9.,%]+ {_FROM_THE_RIGHT})(?=(?:&\w+;|\W)*(?:[0-9]|$))"
)


def with_numbers_in_order(markup: str) -> str:
    """HTML or XML with a left-to-right mark after each such name, which would otherwise draw the number into it."""
    if not re.search(_FROM_THE_RIGHT, markup):
        return markup
    return _TEXT.sub(lambda found: _NAME_END.sub("\u200e", found[2]) if found[2] else found[0], markup)
