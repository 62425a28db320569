"""Whether a text column holds numbers, and with which decimal mark."""

import re
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from reportgen.data.context import MANY_LEVELS, ColumnContext, is_disputed, mostly
from reportgen.data.dates import is_serial
from reportgen.data.numerals import MARKS, OPTIONS, Numerals, other_mark, plain_numbers, take_apart
from reportgen.data.raw import Cells, among, matches
from reportgen.data.values import EUROSTAT_FLAGS

_MARK_NAMES = {mark: name for name, mark in MARKS.items()}
_UNGROUPED = r"[^\d\pL]*[1-9]\d{0,2}\D*"
_GROUPED_BY_POINT = r"[-+]?(?:0|[1-9]\d{0,2}(?:\.\d{3})?)"


def text_numbers(cells: Cells, context: ColumnContext) -> np.ndarray | None:
    """The value of each text, or None if this is not a column of numbers."""
    missing = context.gaps(cells.texts)
    if _file_mark(".", context) == "." and (plain := plain_numbers(cells.texts, missing)) is not None:
        has_whole = matches(cells.texts.filter(plain == np.floor(plain)), _UNGROUPED).any()
        if has_whole and matches(cells.texts.filter(~missing), _GROUPED_BY_POINT).all():
            _ask_beside_ungrouped(cells, matches(cells.texts, r".*\..*") & ~missing, ".", context)
        return plain if not missing.all() or context.kind or len(cells.texts) < 2 else None
    if context.kind != "numeric" and not matches(cells.texts, r"(?s)[^0-9]{0,6}[0-9０-９].*").any():
        return None
    cells = _without_flags(cells, context)
    missing = context.gaps(cells.texts)
    _ask_if_options(cells, missing, context)
    stored = np.full(len(missing), np.nan) if cells.stored is None else cells.stored
    written = ~missing & np.isnan(stored)
    numerals = take_apart(pc.if_else(written, cells.texts, ""))
    numeric = (numerals.fits["."] | numerals.fits[","] | ~written) & ~missing
    with_unit = numerals.has_unit()
    if context.kind is None and with_unit.sum() > MANY_LEVELS and mostly(cells, numeric, missing):
        advice = f"Under `variables`, set {context.setting('type: numeric')} to drop the unit."
        context.refuse(cells, with_unit, "has a unit beside the number", advice)
    if not context.is_declared_numeric:
        numeric &= ~with_unit
    if context.kind != "numeric" and not mostly(cells, numeric, missing):
        return None
    values = np.where(written, numerals.values(_mark(cells, numerals, context)), np.where(missing, np.nan, stored))
    strays = ~missing & (~numeric | np.isnan(values))
    # A short scale whose top is open, such as 0, 1, 2 and 3+, is a set of categories.
    is_short = context.kind is None and len(values) <= MANY_LEVELS
    is_scale = is_short and matches(cells.texts.filter(strays), r"\d+ ?\+").all()
    may_be_dates = context.kind == "date" and not (context.forgives and is_serial(values).any())
    if strays.any() and (context.is_category or may_be_dates or is_scale):
        return None
    context.refuse_strays(cells, strays, "is not a number")
    _check_symbols(cells, numerals, written & ~strays & (values != 0), context)
    return values


def without_codes(values: np.ndarray, context: ColumnContext) -> np.ndarray:
    """Numbers, with those listed under `missing` taken out."""
    if not context.markers:
        return values
    numerals = take_apart(pa.array(context.markers, pa.string()))
    codes = np.where(numerals.fits["."], numerals.values("."), numerals.values(","))
    # A column that was once single precision stores 99.9 as 99.90000153.
    with np.errstate(over="ignore"):
        return np.where(np.isin(values, [*codes, *codes.astype(np.float32)]), np.nan, values)


def _without_flags(cells: Cells, context: ColumnContext) -> Cells:
    """Eurostat's flags look like units, so they are dropped only with some sign that the file is of that kind."""
    flagged = rf"^(:|[-\d.,' ]*\d) {EUROSTAT_FLAGS}$"
    if not matches(cells.texts, flagged).any():
        return cells
    is_partly_flagged = context.is_declared_numeric and matches(cells.texts, r".*\d").any()
    if context.reader.has_flags or is_partly_flagged or context.used_among_numbers(":"):
        return replace(cells, texts=pc.replace_substring_regex(cells.texts, flagged, r"\1"))
    return cells


def _given_mark(context: ColumnContext) -> str | None:
    return MARKS.get(context.settings.decimal or context.spec.decimal or "")


def _file_mark(written: str, context: ColumnContext) -> str | None:
    """The file's decimal mark, for a column that uses `written` and does not show what it means by it."""
    marks = context.reader.marks | ({"."} if written == "." and context.reader.point_is_usual else set())
    return _given_mark(context) or (next(iter(marks)) if len(marks) == 1 else None)


def _mark(cells: Cells, numerals: Numerals, context: ColumnContext) -> str:
    if given := _given_mark(context):
        return given
    counts = cells.counts()
    votes = {mark: counts[numerals.only(mark)].sum() for mark in ".,"}
    if context.forgives and is_disputed(votes.values()):
        for each in votes:
            _ask_for_mark(cells, numerals.ambiguous(each), each, context)
    if any(votes.values()):
        return max(votes, key=votes.__getitem__)
    written = next((mark for mark in ".," if numerals.ambiguous(mark).any()), None)
    if written is None:
        return "."
    in_dollars = among(numerals.symbols, ["$", "£"]).any() and "," not in context.reader.marks
    mark = "." if in_dollars else _file_mark(written, context)
    if mark is None:
        _ask_for_mark(cells, numerals.ambiguous(written), written, context)
    elif mark == written:
        _ask_beside_ungrouped(cells, numerals.ambiguous(written), written, context)
    return mark or "."


def _ask_beside_ungrouped(cells: Cells, ambiguous: np.ndarray, written: str, context: ColumnContext) -> None:
    """Whatever the rest of the file does, 1.200 beside 850 may well be 1200."""
    if not _given_mark(context) and (matches(cells.texts, _UNGROUPED) & ~context.gaps(cells.texts)).any():
        _ask_for_mark(cells, ambiguous, written, context)


def _ask_for_mark(cells: Cells, ambiguous: np.ndarray, written: str, context: ColumnContext) -> None:
    section = f"variables.{context.name}" if context.reader.marks else "data"
    advice = (
        f"Under `{section}`, set `decimal: {_MARK_NAMES[written]}` if it has three decimals, "
        f"or `decimal: {_MARK_NAMES[other_mark(written)]}` if it is in the thousands."
    )
    context.refuse(cells, ambiguous, "could be read in two ways", advice)


def _ask_if_options(cells: Cells, missing: np.ndarray, context: ColumnContext) -> None:
    """Answers to "select all that apply", such as 1,3, look like decimals."""
    if _given_mark(context) or context.kind == "numeric" or not (matches(cells.texts, OPTIONS) | missing).all():
        return
    answers = [list(map(int, re.findall(r"\d+", text))) for text in cells.texts.filter(~missing).unique().to_pylist()]
    lists = [options for options in answers if len(options) > 1]
    if any(len(set(options)) < len(options) or 0 in options[1:] for options in lists):
        return
    has_points = "." in context.reader.marks
    if not has_points and (all(options[1:] == [5] for options in lists) or any(0 in options for options in lists)):
        return  # halves, or tenths of a unit
    ascending = all(options == sorted(options) for options in lists)
    if not ascending and max(map(max, lists)) > 9 and not has_points:
        return
    some_single, repeating = len(lists) < len(answers), cells.counts()[~missing].sum() >= 2 * len(answers)
    if (has_points or context.reader.point_is_usual) + ascending + some_single + repeating >= 2:
        advice = context.either("type: categorical", "it lists options", "decimal: comma", "it is one number")
        context.refuse(cells, matches(cells.texts, ".*,.*"), "could be a decimal or a list of answers", advice)


def _check_symbols(cells: Cells, numerals: Numerals, written: np.ndarray, context: ColumnContext) -> None:
    """Two currencies or units, or percents among plain numbers, are not on one scale."""
    marked = written & ~among(numerals.symbols, [""])
    if not marked.any():
        return
    symbols, counts = numerals.symbols.filter(marked).dictionary_encode(), cells.counts()
    uses = np.bincount(symbols.indices.to_numpy(), counts[marked])
    named = symbols.dictionary.take(np.argsort(-uses, kind="stable")).to_pylist()
    percents = marked & among(numerals.symbols, ["%"])
    figures = written if cells.stored is None else written | ~np.isnan(cells.stored)
    if context.forgives and percents.any() and 2 * counts[percents].sum() <= counts[figures].sum():
        context.refuse_strays(cells, percents, "is a percent, unlike most rows")
        return _check_symbols(cells, numerals, written & ~percents, context)
    odd = written & ~among(numerals.symbols, named[:1] if "%" in named else ["", named[0]])
    if "%" in named and cells.stored is not None:
        odd |= np.nan_to_num(cells.stored) != 0
    advice = "Write the whole column in one unit."
    context.reject(cells, cells.rows_where(odd), f"is not in {named[0]}, as other rows are", advice)
