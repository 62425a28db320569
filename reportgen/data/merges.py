"""Merged cells. A workbook stores the value in the first, and shows it in all."""

import zipfile
from collections.abc import Iterator, Sequence
from pathlib import Path
from xml.etree import ElementTree

from python_calamine import CalamineSheet

Range = tuple[tuple[int, int], tuple[int, int]]  # the row and column of the first cell and of the last
_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"


def is_open_document(path: Path) -> bool:
    if not zipfile.is_zipfile(path):
        return False
    with zipfile.ZipFile(path) as archive:
        return "content.xml" in archive.namelist()


def merged_ranges(path: Path, sheet: CalamineSheet) -> list[Range]:
    return list(_open_document_ranges(path, sheet.name)) if is_open_document(path) else sheet.merged_cell_ranges


def fill_merged(rows: list[list[object]], merges: Sequence[Range]) -> None:
    """A merge that only makes room, as for a title or a taller row, adds no rows or columns of values."""
    if not merges or not rows:
        return
    counts = [len(row) - row.count("") for row in rows]
    in_use = [any(row[column] != "" for row in rows) for column in range(len(rows[0]))]
    for (top, left), (bottom, right) in merges:
        columns = [column for column in range(left, min(right + 1, len(in_use))) if in_use[column]]
        for row in range(top, min(bottom + 1, len(rows))):
            if counts[row] > (row == top):
                for column in columns:
                    rows[row][column] = rows[top][left]


def _open_document_ranges(path: Path, sheet: str) -> Iterator[Range]:
    """calamine lists the merges of every format but this one."""
    with zipfile.ZipFile(path) as archive:
        content = archive.read("content.xml")
    tables = ElementTree.fromstring(content).iter(f"{_TABLE}table") if b"-spanned" in content else ()
    rows = (row for table in tables if table.get(f"{_TABLE}name") == sheet for row in table.iter(f"{_TABLE}table-row"))
    top = 0
    for row in rows:
        left = 0
        for cell in row:
            height, width = _number(cell, "rows-spanned"), _number(cell, "columns-spanned")
            if height * width > 1:
                yield (top, left), (top + height - 1, left + width - 1)
            left += _number(cell, "columns-repeated")
        top += _number(row, "rows-repeated")


def _number(element: ElementTree.Element, of: str) -> int:
    return int(element.get(f"{_TABLE}number-{of}", 1))
