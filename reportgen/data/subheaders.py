"""Rows between the header and the data: units, questions, and what survey tools add."""

import re
from collections.abc import Sequence

from reportgen.data.raw import RawRows
from reportgen.data.values import is_figure, is_word

MOST_EXTRA_HEADERS = 3
_GLANCE = 30
_WIDEST_JUDGED = 60
_QUALTRICS = re.compile(r"""\{["']ImportId["']""")
_SURVEYMONKEY = ("Response", "Open-Ended Response")


def extra_header_rows(in_use: RawRows, sample: RawRows, names: Sequence[str]) -> int:
    """How many rows to pass over. The signs may be in the columns in use, or in any others."""
    leading = RawRows(sample.rows, dict(list(sample.columns.items())[:_WIDEST_JUDGED]))
    glanced = range(min(len(sample.rows), len(in_use.rows), _GLANCE))  # `last_row` may have cut those in use short
    whole, part = ([block.texts(row) for row in glanced] for block in (leading, in_use))
    filled = [row for row, texts in enumerate(whole) if any(texts)]
    count = 0
    for place, row in enumerate(filled[:MOST_EXTRA_HEADERS]):
        later = filled[place + 1 :]
        if any(map(_QUALTRICS.match, whole[row])):
            return row + 1
        if count == place and (
            set("".join(whole[row])) <= set("-–—")  # a rule, or units for columns that have none
            or _continues_header(whole[row], [whole[at] for at in later], names)
            or any(_describes_figures(rows[row], [rows[at] for at in later]) for rows in (whole, part))
        ):
            count += 1
    return filled[count - 1] + 1 if count else 0


def _continues_header(row: list[str], below: list[list[str]], names: Sequence[str]) -> bool:
    """SurveyMonkey's row of answer types, and rows that say a column's name again."""
    once = [(text, name) for at, (text, name) in enumerate(zip(row, names, strict=False)) if _is_once(text, at, below)]
    if not row[0] and (_letters(names[0]) == "respondentid" or any(text in _SURVEYMONKEY for text, _ in once)):
        return True
    echoes = sum(is_word(text) and _letters(text) == _letters(name) for text, name in once)
    return echoes > 1 and not any(map(is_figure, row))


def _is_once(text: str, position: int, below: list[list[str]]) -> bool:
    return all(row[position] != text for row in below)


def _letters(text: str) -> str:
    return re.sub(r"[\W_]", "", text.casefold())


def _describes_figures(row: list[str], below: list[list[str]]) -> bool:
    """Units or questions: no figures, and words above the columns of figures."""
    if any(map(is_figure, row)):
        return False
    words = [
        text
        for position, text in enumerate(row)
        if is_word(text) and 2 * sum(is_figure(later[position]) for later in below) > len(below)
    ]
    # With a name or category beside it, one word is more likely a stray value in a row of data.
    alone = len(words) == sum(map(is_word, row)) and len(row) > 1
    unit = r"[(\[].*[)\]]" + (r"|\D{1,12}" if alone else "")
    return len(set(words)) > 1 or any(re.fullmatch(unit, word) for word in words)
