import errno
from datetime import date, datetime
from decimal import Decimal
from unittest.mock import Mock

import openpyxl
import pandas as pd
import pyarrow as pa
import pyreadstat
import pytest

from reportgen.data.table import SuspectCode
from tests.data.helpers import cells, levels, opened, read, refusal


@pytest.fixture
def workbook(tmp_path):
    def save(**sheets):
        book = openpyxl.Workbook()
        for name, rows in sheets.items():
            sheet = book.create_sheet(name)
            for row in rows:
                sheet.append(row)
        book.save(tmp_path / "book.xlsx")
        return tmp_path / "book.xlsx"

    return save


def test_the_sheet_and_header_are_found(workbook):
    table = [
        ["Export"],
        [],
        [None, "y", "day", "ok", 2021],
        [None, 1.234, date(2024, 1, 2), True, 1],
        [None, "2,5", "2024-01-03", False, "..."],
    ]
    path = workbook(Notes=[["y", "the outcome"], ["day", "when"]], Data=table)
    frame = read("y day ok 2021", path=path).frame
    assert list(frame.index) == [4, 5]
    assert cells(frame["y"]) == [1.234, 2.5]
    assert cells(frame["day"]) == [datetime(2024, 1, 2), datetime(2024, 1, 3)]
    assert levels(frame["ok"]) == ["false", "true"]
    assert cells(frame["2021"]) == [1, None]
    assert opened(path=path).names == ("y", "day", "ok", "2021")


def test_two_sheets_that_fit_need_a_choice(workbook):
    path = workbook(North=[["y", "x"], [1, 2]], South=[["y", "x"], [3, 4]])
    assert "sheet: 'North'" in refusal(read, "y x", path=path)
    assert cells(read("y x", path=path, sheet="south").frame["y"]) == [3]
    assert "Did you mean 'South'?" in refusal(read, "y x", path=path, sheet="Suoth")


def test_a_header_of_two_rows(workbook):
    path = workbook(Data=[[None, "Life", "Income"], ["Country", "(years)", "(USD)"], ["Chad", 52.5, 1364]])
    assert read("Life Income Country", path=path).frame.values.tolist() == [[52.5, 1364, "Chad"]]


@pytest.mark.parametrize(("suffix", "write"), [("dta", pyreadstat.write_dta), ("sav", pyreadstat.write_sav)])
def test_labels(tmp_path, suffix, write):
    path = tmp_path / f"survey.{suffix}"
    frame = pd.DataFrame({"size": [3, 1, 2, 1], "age": [70, 99, 95, 40], "years": [8, 12, 8, 12]})
    codes = {"size": {1: "small", 2: "medium", 3: "large"}, "age": {99: "No answer"}, "years": {8: "8", 12: "12"}}
    write(frame, path, column_labels={"age": "Age in years"}, variable_value_labels=codes)
    table = read("SIZE age years", path=path)
    assert levels(table.frame["SIZE"]) == [1, 2, 3]
    assert table.value_labels == {"SIZE": codes["size"]}
    assert table.labels == {"age": "Age in years"}
    assert table.frame["age"].dtype == table.frame["years"].dtype == "float64"
    assert table.suspects == (SuspectCode("age", 99, 1),)
    assert read("size", path=path, kinds={"size": "numeric"}).frame["size"].dtype == "float64"
    assert list(opened(path=path).preview()) == ["age", "years"]


def test_declared_missing_codes(tmp_path):
    pyreadstat.write_sav(pd.DataFrame({"x": [1.0, 9.0]}), tmp_path / "a.sav", missing_ranges={"x": [9.0]})
    assert cells(read("x", path=tmp_path / "a.sav").frame["x"]) == [1, None]


TYPED = pd.DataFrame(
    {
        "count": pd.array([1, None, 3], "Int8"),
        "flag": pd.array([True, None, False], "boolean"),
        "size": pd.Categorical(["small", "large", None], ["unused", "small", "large"]),
        "grade": pd.Categorical([3, 1, 2], [3, 2, 1]),
        "money": [Decimal("1.10"), None, Decimal("2")],
        "word": pd.array(["b", None, "a"], "string"),
        "when": pd.to_datetime(["2024-01-01 00:30", None, "2024-06-01 00:00"]).tz_localize("Europe/Berlin"),
        "long": [2**60, 2**60 + 1, 5],
        "nested": [[1], [2], []],
    },
    index=[7, 7, 8],
)


@pytest.mark.parametrize("stored", [False, True])
def test_typed_columns(tmp_path, stored):
    TYPED.to_parquet(tmp_path / "a.parquet")
    where = {"path": tmp_path / "a.parquet"} if stored else {"frame": TYPED}
    source = opened("count flag size grade money word when long", kinds={"long": "identifier"}, **where)
    assert cells(source.preview()["count"]) == [1, None, 3]
    frame = source.read().frame
    assert list(frame.index) == [1, 2, 3]
    assert cells(frame["flag"]) == ["true", None, "false"]
    assert levels(frame["size"]) == ["small", "large"]
    assert stored or levels(frame["grade"]) == [3, 2, 1]
    assert cells(frame["money"]) == [1.1, None, 2]
    assert cells(frame["word"]) == ["b", None, "a"]
    assert cells(frame["when"]) == [datetime(2024, 1, 1, 0, 30), None, datetime(2024, 6, 1)]
    assert len(levels(frame["long"])) == 3


def test_a_frame_is_hashed_by_its_rows_and_left_alone():
    frame = pd.DataFrame({"x": [1.0, -9.0], "o": [1, "2.5"]}, index=pd.Index(["a", "b"], name="state"))
    table = read("x o state", frame=frame, missing=["-9"])
    assert cells(table.frame["o"]) == [1, 2.5] and levels(table.frame["state"]) == ["a", "b"]
    assert frame["x"].tolist() == [1, -9]
    assert table.digest == read("x", frame=frame.copy()).digest != read("x", frame=frame.assign(x=0)).digest
    assert "no rows" in refusal(read, "x", frame=frame[:0])


@pytest.mark.parametrize("name", ["a.xlsx", "a.parquet", "a.dta", "a.sav", "a.json"])
def test_damaged_files(tmp_path, name):
    (tmp_path / name).write_bytes(b"PK\x03\x04" * 50 if name == "a.xlsx" else b"\x07\x08" * 50)
    assert name in refusal(read, "y", path=tmp_path / name)


@pytest.mark.parametrize(
    ("name", "reader", "error"),
    [
        ("a.csv", "pyarrow.csv.read_csv", pa.ArrowMemoryError("malloc of size 64 failed")),
        ("a.parquet", "pyarrow.parquet.ParquetFile", pa.ArrowMemoryError("malloc of size 64 failed")),
        ("a.parquet", "pyarrow.parquet.ParquetFile", OSError("Allocation error : not enough memory")),
        ("a.dta", "pyreadstat.read_dta", pyreadstat.ReadstatError("Unable to allocate memory")),
        ("a.xlsx", "reportgen.data.workbook.CalamineWorkbook", OSError(errno.ENOMEM, "Cannot allocate memory")),
    ],
)
def test_running_out_of_memory_is_not_called_damage(tmp_path, monkeypatch, name, reader, error):
    (tmp_path / name).write_bytes(b"PK\x03\x04" if name == "a.xlsx" else b"y\n1\n")
    monkeypatch.setattr(reader, Mock(side_effect=error, **{"from_filelike.side_effect": error}))
    with pytest.raises(MemoryError):
        read("y", path=tmp_path / name)
