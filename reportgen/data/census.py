"""A column in miniature, so that each batch of it is read as the whole would be.

The rules that type a column ask only which forms of value it holds, and how often. A census keeps the first cell of
each form, with a count. Every category is a form of its own, but numbers and dates have few however many the rows.
"""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from reportgen.data.columns import typed
from reportgen.data.context import ColumnContext
from reportgen.data.percents import LARGEST_FRACTION
from reportgen.data.raw import Cells, Column, joined, row_texts
from reportgen.data.table import TypedColumn
from reportgen.data.zones import ZONED

_MOST_FORMS = 200_000  # only free text in a column of numbers or dates has more
_MINUTES = r":[0-5]\d(?::[0-5]\d(?:\.\d+)?)?"
# The day shows the order of a date, and the hour matters only beside a zone. A serial date has no use for its fraction.
_TIME_OF_DAY = rf"\d\d?{_MINUTES}$|{_MINUTES}|(\d{{5}}[.,])\d+$"


class Census:
    def __init__(self, context: ColumnContext) -> None:
        self._context = context
        self._forms: dict[object, int] = {}
        self._examples: list[Column] = []
        self._rows: list[np.ndarray] = []
        self._counts = np.zeros(0, int)

    def add(self, column: Column, rows: pd.Index) -> Column:
        """Count some rows, and return what to keep of them: their examples' numbers, if those are just like them."""
        known = len(self._forms)
        if self._context.is_measure and known > _MOST_FORMS:
            return column
        codes, forms, is_exact = _forms(column, self._context)
        places = np.array([self._forms.setdefault(form, len(self._forms)) for form in forms], np.int32)
        if len(self._forms) > known:
            firsts = np.full(len(places), len(codes))
            np.minimum.at(firsts, codes, np.arange(len(codes)))
            firsts = firsts[places >= known]
            self._examples.append(column[firsts])
            self._rows.append(rows.to_numpy()[firsts])
            self._counts = np.pad(self._counts, (0, len(firsts)))
        self._counts[places] += np.bincount(codes, minlength=len(places))
        return places.take(codes) if is_exact else column

    @cached_property
    def whole(self) -> tuple[Column, ColumnContext]:
        """Once all rows are counted, the examples, to be typed in place of the whole column."""
        return self._weighted(self._examples, self._rows)

    def batch(self, kept: Column, rows: pd.Index, whole: TypedColumn) -> tuple[TypedColumn, dict[int, str]]:
        """The values of rows that were counted, and the texts of those that can't be read."""
        column, context = self.whole
        values = whole.values
        if isinstance(kept, np.ndarray) and kept.dtype == np.int32:
            places = kept
        else:
            places = np.arange(len(column), len(column) + len(rows))
            column, context = self._weighted([column, kept], [context.rows, rows])
            values = typed(column, context).values
        values, unreadable = values.take(places), {}
        if context.strays is not None and context.strays.any():
            strays = context.strays[places]
            values[strays] = np.full(1, None, values.dtype)
            unreadable = dict(zip(rows[strays].tolist(), row_texts(column[places[strays]]).to_pylist(), strict=True))
        return replace(whole, values=values), unreadable

    def _weighted(self, parts: list[Column], rows: Sequence[np.ndarray | pd.Index]) -> tuple[Column, ColumnContext]:
        """The examples come first and carry all the weight, so that no rows below them sway a judgement."""
        column = joined(parts)
        if isinstance(column, Cells):
            weights = np.bincount(column.codes[: len(self._counts)], self._counts, len(column.texts))
            column = replace(column, weights=weights)
        numbers = pd.Index(np.concatenate(rows), copy=False)
        return column, replace(self._context, rows=numbers, strays=np.zeros(len(column), bool))


def _forms(column: Column, context: ColumnContext) -> tuple[np.ndarray, Sequence[object], bool]:
    """Each row's place among the distinct forms, those forms, and whether a form stands for just one value."""
    is_exact = not context.is_measure
    if isinstance(column, Cells):
        texts = column.texts if is_exact else _masked(column.texts, context)
        is_exact |= context.kind == "date" and texts.equals(column.texts)
        if column.stored is not None:  # a stored 1.234 says nothing of what the text 1.234 means
            texts = pc.binary_join_element_wise(texts, pc.if_else(np.isnan(column.stored), "", "\0"), "")
        distinct = texts.dictionary_encode()
        return distinct.indices.to_numpy().take(column.codes), distinct.dictionary.to_pylist(), is_exact
    if column.dtype == ZONED:
        clock = column["clock"] if is_exact else column["clock"].astype("datetime64[h]")
        (times, clocks), (zones, offsets) = (pd.factorize(part.view(np.int64)) for part in (clock, column["offset"]))
        codes, pairs = pd.factorize(times * len(offsets) + zones)
        return codes, list(zip(clocks[pairs // len(offsets)], offsets[pairs % len(offsets)], strict=True)), is_exact
    if is_exact:
        codes, values = pd.factorize(column.view(np.int64))
    else:  # stored numbers are alike, except that a large one can't be a percent's fraction
        is_large = np.abs(column) > LARGEST_FRACTION if column.dtype.kind == "f" else False
        codes, values = pd.factorize((~np.isnan(column)).view(np.int8) + is_large, size_hint=3)
    return codes, [(column.dtype.kind, value) for value in values.tolist()], is_exact


def _masked(texts: pa.Array, context: ColumnContext) -> pa.Array:
    """Texts without what no rule looks at. Of a number's digits, that is all but a leading zero."""
    if context.kind == "date":
        return pc.replace_substring_regex(texts, _TIME_OF_DAY, "\\1\a", max_replacements=1)
    _, offsets, data = texts.buffers()
    starts = np.frombuffer(offsets, np.int32)[texts.offset :][: len(texts)]
    letters = np.frombuffer(data or b"", np.uint8)  # a regular expression takes ten times as long
    is_digit = (letters >= ord("0")) & (letters <= ord("9"))
    follows_digit = np.r_[False, is_digit]
    follows_digit[starts] = False
    masked = np.where(is_digit & (follows_digit[:-1] | (letters != ord("0"))), np.uint8(ord("1")), letters)
    return pa.StringArray.from_buffers(len(texts), offsets, pa.py_buffer(masked), offset=texts.offset)
