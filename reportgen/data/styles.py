"""What an .xlsx file says of how its numbers are shown. calamine gives only their values."""

import re
import warnings
import zipfile
from contextlib import closing
from pathlib import Path

from reportgen.data.merges import is_open_document
from reportgen.data.raw import SAMPLE_ROWS, Styles

_LITERAL = re.compile(r'"[^"]*"|[\\_*].')  # a % among these is only printed, and scales nothing


def read_styles(path: Path, sheet: str, first_row: int) -> Styles:
    if is_open_document(path):
        return Styles("1900", None)
    import openpyxl

    formats: dict[int, set[bool]] = {}
    try:
        with (
            warnings.catch_warnings(action="ignore"),
            path.open("rb") as file,
            closing(openpyxl.load_workbook(file, read_only=True, data_only=True)) as book,
        ):
            book[sheet].reset_dimensions()  # some programs state them wrongly
            for row in book[sheet].iter_rows(first_row, first_row + SAMPLE_ROWS):
                for position, cell in enumerate(row):
                    if cell.data_type == "n" and cell.value:
                        formats.setdefault(position, set()).add("%" in _LITERAL.sub("", cell.number_format))
            return Styles("1904" if book.epoch.year == 1904 else "1900", formats)
    except (zipfile.BadZipFile, OSError, LookupError, TypeError, ValueError):
        return Styles(None, None)  # another format, or styles that can't be read
