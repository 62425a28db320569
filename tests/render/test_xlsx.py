import random
from dataclasses import replace
from datetime import datetime
from io import BytesIO

import pytest
from openpyxl import load_workbook

from reportgen.document.blocks import Cell, Column, Look, Row, Table
from reportgen.errors import InputError
from reportgen.render.xlsx import write_xlsx
from tests.render.editable_samples import AWKWARD, comparison, everywhere, holding, report, through_libreoffice

GERMAN = Look(language="de", decimal_mark=",", group_mark=".")


def book(document):
    return load_workbook(BytesIO(write_xlsx(document)))


def column_of(*cells):
    rows = tuple(Row((Cell("x"), cell)) for cell in cells)
    return Table("table-1", "Table 1", "Caption", (Column("Term", "label"), Column("Value")), rows)


def test_each_table_has_a_sheet_with_its_caption_headers_and_note():
    sheets = book(report())
    assert sheets.sheetnames == ["Table A1", "Table A2"]
    sheet = sheets["Table A1"]
    assert [sheet["A1"].value, sheet["A2"].value] == ["Table A1", "Models side by side"]
    assert [cell.value for cell in sheet[4]] == [None, "(1)", "SE", "(2)", "SE", "(3)", "SE", "(4)", "SE"]
    assert sheet["B3"].value == "Hourly wage (log)"
    assert {"B3:E3", "F3:I3"} <= set(map(str, sheet.merged_cells.ranges))
    assert sheet.freeze_panes == "B5"
    assert sheet.cell(sheet.max_row, 1).value.startswith("Robust errors")


def test_intervals_get_two_columns():
    table = comparison(models=1, intervals=True)
    sheet, cell = book(holding(table)).active, table.rows[0].cells[1]
    assert [cell.value for cell in sheet[4]] == [None, "(1)", "Low", "High"]
    assert [cell.value for cell in sheet[5]][1:] == [cell.value, *cell.below_values]


def test_numbers_keep_every_bit():
    draws = random.Random(1)
    values = [draws.gauss(0, 1) * 10.0 ** draws.randint(-30, 30) for _ in range(300)]
    sheet = book(holding(column_of(*(Cell(f"{value:.2f}", value) for value in values)))).active
    assert [cell.value for cell in sheet["B"][3:]] == values


@pytest.mark.parametrize(
    ("text", "value", "look", "expected"),
    [
        ("−0.123", -0.12345, Look(), "0.000"),
        ("6.9%", 6.94, Look(), '0.0"%"'),
        ("−$1,200", -1200.4, Look(), '"$"#,##0'),
        (".042", 0.0421, Look(), ".000"),
        ("1985", 1985, Look(), "0"),
        ("+3.2", 3.21, Look(), "+0.0;-0.0"),
        ("1.2e−07", 1.23e-7, Look(), "0.0E+00"),
        ("1.2 × 10⁻⁷", 1.23e-7, Look(), "0.0E+00"),
        ("$1.2 million", 1234567, Look(), "General"),
        ("1.234,50\u00a0€", 1234.5, GERMAN, '#,##0.00"\u00a0€"'),
        ("1.234", 1234, GERMAN, "#,##0"),
    ],
)
def test_the_format_follows_the_printed_text(text, value, look, expected):
    assert book(holding(column_of(Cell(text, value)), look=look)).active["B4"].number_format == expected


def test_a_spreadsheet_program_shows_what_the_report_prints(tmp_path):
    printed = {"6.9%": 6.94, "< .001": 3e-24, "<0.001": 0, "-$1,200.50": -1200.5, "0.120**": 0.12, "+3": 3.2}
    file = tmp_path / "report.xlsx"
    file.write_bytes(write_xlsx(holding(column_of(*(Cell(*pair) for pair in printed.items()), Cell("=1+1")))))
    as_shown = "csv:Text - txt - csv (StarCalc):44,34,76,1,,0,false,true,true"
    lines = through_libreoffice(file, as_shown).read_text().splitlines()
    assert [line[2:].strip('" ') for line in lines[3:]] == [*printed, "=1+1"]


@pytest.mark.parametrize("text", AWKWARD)
def test_text_stays_text(text):
    cells = [cell for row in book(everywhere([text])).active for cell in row]
    assert [cell.data_type for cell in cells if cell.value == text] == ["s"] * 10


def test_control_characters_and_infinities_are_harmless():
    sheet = book(holding(column_of(Cell("a\x00b\nc\uffff"), Cell("∞", float("inf"))), title="\x01")).active
    assert [sheet["B4"].value, sheet["B5"].value] == ["ab c", "∞"]


def test_sheet_names_are_legal_and_distinct():
    table = column_of(Cell("1", 1))
    tables = [replace(table, label=label) for label in ("Table [a]/1", "table a 1", "'" + "x" * 50)]
    assert book(holding(*tables)).sheetnames == ["Table a 1", "table a 1 (2)", "x" * 24]
    assert book(holding()).sheetnames == ["Title"]


def test_the_date_is_never_the_clocks(monkeypatch):
    monkeypatch.delenv("SOURCE_DATE_EPOCH", raising=False)
    assert write_xlsx(report()) == write_xlsx(report())
    assert book(report()).properties.created == datetime(1980, 1, 1)
    monkeypatch.setenv("SOURCE_DATE_EPOCH", "1700000000")
    assert book(report()).properties.created == datetime(2023, 11, 14, 22, 13, 20)
    monkeypatch.setenv("SOURCE_DATE_EPOCH", "today")
    with pytest.raises(InputError, match="SOURCE_DATE_EPOCH"):
        write_xlsx(report())
