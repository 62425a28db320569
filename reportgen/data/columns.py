"""A stored column becomes numbers, dates or categories, or is refused with its row and the key that settles it."""

from datetime import date

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from reportgen.data import dates
from reportgen.data.categories import value_categories
from reportgen.data.context import ColumnContext, is_disputed, mostly
from reportgen.data.durations import in_unit, text_durations
from reportgen.data.numbers import text_numbers, without_codes
from reportgen.data.percents import as_shown
from reportgen.data.raw import LARGEST_EXACT, MOMENT, SAMPLE_ROWS, Cells, Column, matches
from reportgen.data.table import TypedColumn, Values
from reportgen.data.values import parse_moment
from reportgen.data.words import word_categories
from reportgen.data.zones import ZONED, zoned
from reportgen.errors import InputError

_LONG_ID = 1e15  # a level of more digits than this is not printed in full
_LOST_DIGITS = "has lost the last digits of an id, so different ids may have run together"


def typed(column: Column, context: ColumnContext) -> TypedColumn:
    column = as_shown(column, context)
    if not isinstance(column, Cells):
        return TypedColumn(_finished(column, context))
    if context.is_category or (context.kind is None and column.categorical):
        return _categories(column, context)
    may_be_times = context.kind == "numeric" and not context.is_declared_numeric and context.settings.unit
    values = text_durations(column, context) if may_be_times else None
    if values is None:
        values = text_numbers(column, context)
    if values is not None and context.kind is None and _run_together(column, values):
        remark = (
            f"'{context.name}' holds whole numbers too long to tell apart as numbers, so they were read as ids. "
            f"If they are amounts, set {context.setting('type: numeric')} under `variables`."
        )
        return TypedColumn(word_categories(column, context).values, remark=remark)
    if values is None:
        values = _dates(column, context)
    if values is None and not context.settings.has_levels:
        values = text_durations(column, context)
    if values is None:
        return word_categories(column, context)
    return TypedColumn(_finished(values.take(column.codes), context, column))


def measurements(column: Column, context: ColumnContext) -> np.ndarray | None:
    """The column if it plainly holds numbers, with no time spent on any other kind."""
    column = as_shown(column, context)
    if isinstance(column, Cells):
        values = None if column.categorical else text_numbers(column, context)
        if values is None:
            return None
        column = values[column.codes]
    if column.dtype.kind != "f" or np.isinf(column).any() or np.isnan(column).all():
        return None
    return without_codes(column, context)


def _finished(values: np.ndarray, context: ColumnContext, written: Cells | None = None) -> Values:
    if values.dtype.kind == "m":
        if not context.is_category:
            return without_codes(in_unit(values, values if written is None else written, context), context)
    elif values.dtype.kind == "f":
        values = without_codes(values, context)
        context.reject(values, np.isinf(values), "is infinite", "Correct it, or leave the cell empty.")
        if context.kind == "date":
            return _numbers_as_dates(values, context)
        if context.kind == "identifier":
            context.refuse_rows(values, np.abs(values) >= LARGEST_EXACT, _LOST_DIGITS, _lost_digits_advice(context))
    elif context.kind == "numeric":
        raise InputError(f"'{context.name}' holds dates. Remove `type: numeric` from `variables.{context.name}`.")
    elif listed := [moment for moment in map(parse_moment, context.markers) if moment]:
        values = values.copy()
        clock = values["clock"] if values.dtype == ZONED else values
        clock[np.isin(clock, np.array(listed, MOMENT))] = np.datetime64("NaT")
    return value_categories(values) if context.is_category else values


def _lost_digits_advice(context: ColumnContext) -> str:
    return f"Export the ids as text. If they are whole, set {context.setting('type: categorical')} under `variables`."


def _numbers_as_dates(numbers: np.ndarray, context: ColumnContext) -> np.ndarray:
    serial = dates.is_serial(numbers)
    system = context.spec.date_system or (context.reader.styles.date_system if serial.any() else "1900")
    if system is None:
        advice = "Under `data`, set `date_system: 1900`, or `date_system: 1904` if the workbook's options say so."
        context.refuse_rows(numbers, serial, "could count days from 1900 or from 1904", advice)
    moments = dates.from_numbers(numbers, system or "1900")
    advice = f"Write it like 2024-01-31, or remove `type: date` from `variables.{context.name}`."
    context.reject(numbers, np.isnan(moments) & ~np.isnan(numbers), "is not a date", advice)
    return moments


def _run_together(cells: Cells, values: np.ndarray) -> bool:
    """Whether different whole numbers have become the same float."""
    long = np.abs(values) >= LARGEST_EXACT
    if not long.any() or not matches(cells.texts.filter(~np.isnan(values)), r"[-+]?\d+").all():
        return False
    return len(np.unique(values[long])) < len(cells.texts.filter(long).unique())


def _categories(cells: Cells, context: ColumnContext) -> TypedColumn:
    if context.kind == "identifier":
        rounded = matches(cells.texts, r"\d(?:[.,]\d+)?[eE]\+(?:1[1-9]|[2-9]\d)")
        context.refuse(cells, rounded, _LOST_DIGITS, _lost_digits_advice(context))
    values = _codes(cells, context)
    if values is None and not cells.categorical:
        values = _dates(cells, context)
    if values is None:
        return word_categories(cells, context)
    levels = value_categories(values, in_order=not cells.categorical)
    return TypedColumn(pd.Categorical.from_codes(levels.codes[cells.codes], dtype=levels.dtype, validate=False))


def _codes(cells: Cells, context: ColumnContext) -> np.ndarray | None:
    """Categories that are all plain numbers, provided that nothing is lost by reading them so."""
    if not (matches(cells.texts, r"[-+]?\d*[.,]?\d+(?:[eE][-+]\d+)?") | context.gaps(cells.texts)).all():
        return None
    try:
        values = text_numbers(cells, context)
    except InputError:
        return None
    if values is None or (np.abs(values) >= _LONG_ID).any():
        return None
    values = without_codes(values, context)
    present = ~np.isnan(values)
    padded = (matches(cells.texts, r"0\d+") & present).any()
    if padded and context.kind == "identifier":
        return None
    # 01 and 1 are different codes, and so are 1.1 and 1.10, but 1 and 1.0 are not.
    telling = present if padded else present & matches(cells.texts, r".*[.,]0*[1-9]\d*")
    return None if len(np.unique(values[telling])) < len(cells.texts.filter(telling).unique()) else values


def _dates(cells: Cells, context: ColumnContext) -> np.ndarray | None:
    spec, is_declared = context.spec, context.kind == "date"
    if not is_declared and not dates.might_be_dates(cells.texts[:SAMPLE_ROWS]).any():
        return None
    missing = context.gaps(cells.texts)
    texts = pc.if_else(missing, None, cells.texts)
    readings, offsets = dates.readings(texts, is_declared, spec.earliest_year or dates.USUAL_EARLIEST_YEAR)
    fits = {order: ~np.isnat(moments) for order, moments in readings.items()}
    orders = (spec.date_order,) if spec.date_order else dates.likely_orders(texts.filter(fits["dmy"] | fits["mdy"]))
    telling = fits[orders[0]] != fits[orders[-1]]
    votes = {order: cells.counts()[telling & fits[order]].sum() if telling.any() else 0 for order in orders}
    best = sorted(orders, key=lambda order: -votes[order])
    first, last = readings[best[0]], readings[best[-1]]
    strays = np.isnat(first) & ~missing
    is_settled = any(votes.values()) and not is_disputed(votes.values())
    ambiguous = (first != last) & ~np.isnat(first) & ~np.isnat(last) & (not is_settled)
    if not is_declared and not mostly(cells, ~np.isnat(first), missing):
        return None
    if context.is_category and (strays | ambiguous).any():
        return None
    context.refuse_strays(cells, strays, "is not a date like the others")
    advice = "Under `data`, set `date_order: dmy` or `date_order: mdy`."
    context.refuse(cells, ambiguous, "could have the day or the month first", advice)
    if not spec.earliest_year:
        _ask_for_century(cells, first, best[0], context)
    if np.isnat(offsets).all():
        return first
    return zoned(first, offsets)


def _ask_for_century(cells: Cells, moments: np.ndarray, order: str, context: ColumnContext) -> None:
    """Next year is near enough for a due date. Any later, and a two-digit year is as likely a year of birth."""
    this_year = date.today().year
    doubtful = moments >= np.datetime64(str(this_year + 2))
    if doubtful.any():
        earlier, _ = dates.readings(cells.texts.filter(doubtful), context.kind == "date", 1900)
        doubtful[doubtful] = earlier[order] != moments[doubtful]
    advice = (
        f"Under `data`, say where two-digit years begin: `earliest_year: {this_year - 99}` if all are in the past, "
        "or `earliest_year: 2000` if all are in this century."
    )
    context.refuse(cells, doubtful, "has a two-digit year that could be in either century", advice)
