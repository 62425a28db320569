"""Tells a comment from the rest of a value that YAML cut off at ` #`."""

import re
from collections.abc import Iterator

from reportgen.config.keys import is_code, texts
from reportgen.config.mistakes import QUOTE, Mistake
from reportgen.config.reader import BARE_COLOUR, ParsedYaml, bare_colour
from reportgen.errors import InputError
from reportgen.syntax.parser import parse
from reportgen.syntax.tree import PLAIN_NAME


def cut_values(parsed: ParsedYaml, content: object) -> Iterator[Mistake]:
    columns: set[str] = set()
    for path, text in texts(content):
        if is_code(path) or "focus" in path:
            columns.update(re.findall(PLAIN_NAME, text))
        if {"variables", "derive", "instruments", "predict"}.intersection(path):
            columns.update(str(part) for part in path[1:] if isinstance(part, str))
    for path, (kept, rest) in parsed.comments.items():
        if "colors" in path and not kept and (colour := BARE_COLOUR.match(":" + rest)):
            yield Mistake(path, bare_colour(colour[1]))
        elif is_code(path) and kept and _cuts_code(kept, rest, columns if path[-1] == "formula" else None):
            stata = " Stata's a#b is written a:b, a##b is a*b, and i.g is factor(g)." if path[-1] == "formula" else ""
            fix = f"Put quotes around all that you mean, and any comment after them.{stata}"
            yield Mistake(path, f"'#' starts a comment, so '{rest.strip()[:60]}' would be left out. {fix}")
        elif path[-1:] in (("title",), ("subtitle",), ("label",), ("footer",)) and re.match(r" #(\d| of )", rest):
            yield Mistake(path, f"'#' starts a comment, so '{rest.strip()[:60]}' would be left out. {QUOTE}")


def _cuts_code(kept: str, rest: str, columns: set[str] | None) -> bool:
    """Whether the rest reads as more code and not as prose. `columns` is given for a formula."""
    kept, comment = kept.rpartition("~")[2], rest.strip().lstrip("#").partition(" #")[0].strip()
    if not _parses(kept):  # stopped after an operator, or within quotes or backticks
        return _parses(kept + rest) or _parses(f"{kept} {comment}")
    if _parses(f"{kept} {comment}"):  # "+ age" or "and age < 65", but not "and older"
        return bool(re.search(r"^[-+*/:^&|]|[<>=\[]|\w\(", comment))
    # Stata joins terms with # and ##. Two spaces before the sign are the usual mark of a comment.
    if columns is None or not rest.startswith(" #") or not _parses(comment):
        return False
    return rest.startswith(" ##") or comment in columns or bool(re.search(r"[+*]|\w\(|^[ic]\.\w", comment))


def _parses(text: str) -> bool:
    try:
        parse(text)
    except InputError:
        return False
    return True
