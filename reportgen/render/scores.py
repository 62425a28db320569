"""Scored rows as a CSV file or a workbook, written a block at a time."""

import codecs
from collections.abc import Iterable, Iterator
from datetime import datetime
from io import BytesIO

import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

SHEET_ROWS = 1_048_575  # beneath a header
FORMULA, NUMBER = r"^[=+@\t\r-]", r"^[+-]\d+(\.\d+)?$"


def write_csv(tables: Iterable[pa.Table]) -> Iterator[bytes]:
    yield codecs.BOM_UTF8  # or Excel takes it for the local code page
    for number, table in enumerate(tables):
        for place, name in enumerate(table.column_names):
            table = table.set_column(place, name, _inert(table[name])) if name in ("id", "category") else table
        csv.write_csv(table, sink := BytesIO(), csv.WriteOptions(include_header=not number))
        yield sink.getvalue()


def _inert(texts: pa.ChunkedArray) -> pa.ChunkedArray:
    """A spreadsheet would run a cell that begins as a formula does, in quotes or not. An apostrophe stops that."""
    runs = pc.and_not(pc.match_substring_regex(texts, FORMULA), pc.match_substring_regex(texts, NUMBER))
    return pc.if_else(runs, pc.binary_join_element_wise("'", texts, ""), texts) if pc.any(runs).as_py() else texts


def write_workbook(tables: Iterable[pa.Table]) -> Iterator[bytes]:
    """Ids are cells of text. Rows past a sheet's limit go on to the next sheet."""
    from xlsxwriter import Workbook

    options = {"constant_memory": True, "strings_to_formulas": False, "strings_to_urls": False}
    with Workbook(sink := BytesIO(), options) as book:
        book.set_properties({"created": datetime(1980, 1, 1)})  # the same bytes on every run
        header, text, count = book.add_format({"bold": True, "bottom": 1}), book.add_format({"num_format": "@"}), 0
        for table in tables:
            for row in zip(*table.to_pydict().values(), strict=True):
                if not count % SHEET_ROWS:
                    sheet = book.add_worksheet()
                    sheet.set_column(0, 0, 20, text)
                    sheet.set_column(1, table.num_columns - 1, 14)
                    sheet.freeze_panes(1, 1)
                    sheet.write_row(0, 0, table.column_names, header)
                sheet.write_string(count % SHEET_ROWS + 1, 0, row[0], text)
                sheet.write_row(count % SHEET_ROWS + 1, 1, row[1:])
                count += 1
    yield sink.getvalue()
