"""Excel and OpenDocument workbooks, through calamine."""

from collections.abc import Collection, Sequence
from functools import cached_property
from pathlib import Path
from typing import cast

import pyarrow as pa
from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, PasswordError, SheetVisibleEnum

from reportgen.config.source import DataConfig
from reportgen.data.categories import fold
from reportgen.data.failures import raise_if_out_of_memory
from reportgen.data.layout import Header, Row, find_header, names_and_first_row, rows_to_search
from reportgen.data.merges import Range, fill_merged, is_open_document, merged_ranges
from reportgen.data.numerals import marks_seen
from reportgen.data.raw import SAMPLE_ROWS, Column, FileReader, Styles, cell_text, from_objects
from reportgen.data.styles import read_styles
from reportgen.data.table import Wanted
from reportgen.errors import InputError, listing, suggestion

# A sheet is held as a full rectangle, so one stray cell far away could take all the memory there is.
MOST_CELLS = 50_000_000


class Workbook(FileReader):
    point_is_usual = False
    laid_out = True

    def __init__(self, path: Path, spec: DataConfig, wanted: Wanted) -> None:
        super().__init__(path)
        try:
            with path.open("rb") as file, CalamineWorkbook.from_filelike(file) as book:
                sheets = {name: self._sheet(book, name) for name in self._candidates(book, spec.sheet)}
        except PasswordError:
            raise InputError(f"{self.source} is protected by a password. Save a copy without one.") from None
        except CalamineError as error:
            raise_if_out_of_memory(error)
            raise InputError(f"{self.source} is damaged or is not a workbook: {error}. Save it again.") from None
        merges = {name: merged_ranges(path, sheet) for name, sheet in sheets.items()}
        heads = {name: _head(_rows(sheet, merges[name], rows_to_search(spec))) for name, sheet in sheets.items()}
        found = {name: header for name, rows in heads.items() if (header := find_header(rows, wanted, spec))}
        self._sheet_name = name = self._choose(found, sheets, wanted)
        self.names, self.first_row = names_and_first_row(heads[name], found[name], spec, self.source)
        self._rows = _rows(sheets[name], merges[name])[self.first_row - 1 :]
        self.sample = {position: _column(self._rows[:SAMPLE_ROWS], position) for position in range(len(self.names))}
        texts = [cell.strip() for row in self._rows[:200] for cell in row if isinstance(cell, str)]
        self.marks = marks_seen(pa.array(texts, pa.string()))

    def read(self, positions: Sequence[int], verbatim: Collection[int] = ()) -> dict[int, Column]:
        return {position: _column(self._rows, position) for position in positions}

    @cached_property
    def styles(self) -> Styles:
        return read_styles(self.path, self._sheet_name, self.first_row)

    def _candidates(self, book: CalamineWorkbook, given: str | None) -> list[str]:
        if given is None:
            return [sheet.name for sheet in book.sheets_metadata if sheet.visible == SheetVisibleEnum.Visible]
        if named := [name for name in book.sheet_names if fold(name) == fold(given)]:
            return named[:1]
        raise InputError(f"data.sheet: {self.source} has no sheet '{given}'. {suggestion(given, book.sheet_names)}")

    def _sheet(self, book: CalamineWorkbook, name: str) -> CalamineSheet:
        sheet = book.get_sheet_by_name(name, load_merged_cells=not is_open_document(self.path))
        last_row, last_column = sheet.end or (0, 0)
        if (last_row + 1) * (last_column + 1) > MOST_CELLS:
            raise InputError(
                f"{self.source}: the sheet '{name}' spans more than {MOST_CELLS:,} cells. "
                "Delete any stray cells far from the table, or save the data as CSV or Parquet."
            )
        return sheet

    def _choose(self, found: dict[str, Header], sheets: dict[str, CalamineSheet], wanted: Wanted) -> str:
        if not found:
            raise InputError(f"{self.source} is empty. Check the file, and `data.sheet` and `data.header` if given.")
        filled = [name for name, header in found.items() if (sheets[name].end or (0, 0))[0] > header.index]
        complete = [name for name in filled if found[name].required == len(set(map(fold, wanted.columns))) > 1]
        if len(complete) > 1:
            raise InputError(
                f"{self.source}: the sheets {listing(repr(name) for name in complete)} all hold the columns in use. "
                f"Choose one under `data`, such as `sheet: {complete[0]!r}`."
            )

        def likelihood(name: str) -> tuple[float, ...]:
            header = found[name]
            return header.required, header.optional, name in filled, header.likeness * sheets[name].height ** 0.5

        return max(found, key=likelihood)


def _rows(sheet: CalamineSheet, merges: Sequence[Range], count: int | None = None) -> list[list[object]]:
    rows = cast(list[list[object]], sheet.to_python(skip_empty_area=False, nrows=count))
    fill_merged(rows, merges)
    return rows


def _head(rows: list[list[object]]) -> list[Row]:
    return [[cell_text(cell) for cell in row] for row in rows]


def _column(rows: list[list[object]], position: int) -> Column:
    return from_objects([None if (cell := row[position]) == "" else cell for row in rows])
