import subprocess
from datetime import datetime

import openpyxl
import pytest
from openpyxl.utils.datetime import MAC_EPOCH

from tests.data.helpers import cells, read, refusal
from tests.programs import needs

PERCENT = {"x": {"unit": "%"}}


@pytest.fixture
def save(tmp_path):
    def save(rows, merges=(), formats=(), epoch=None, suffix="xlsx"):
        book = openpyxl.Workbook()
        book.epoch = epoch or book.epoch
        for row in rows:
            book.active.append(row)
        for merge in merges:
            book.active.merge_cells(merge)
        for number, pattern in enumerate(formats, 2):
            book.active.cell(number, 1).number_format = pattern
        book.save(tmp_path / "book.xlsx")
        if suffix != "xlsx":
            profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
            command = ["soffice", profile, "--headless", "--convert-to", suffix, "book.xlsx"]
            subprocess.run(command, cwd=tmp_path, check=True, capture_output=True)
        return tmp_path / f"book.{suffix}"

    return save


@needs("soffice")
@pytest.mark.parametrize("suffix", ["xlsx", "xls", "ods"])
def test_a_merged_value_belongs_to_each_of_its_rows(save, suffix):
    rows = [["Sales by site"], ["site", "y"], ["A", 1], [None, 2], [None, 3], ["B", 4], [], [None, 5]]
    frame = read("site y", path=save(rows, ["A1:B1", "A3:A5", "A6:A7", "B6:B7"], suffix=suffix)).frame
    assert (cells(frame["site"]), cells(frame["y"])) == (["A", "A", "A", "B", None], [1, 2, 3, 4, 5])


def test_merged_headers(save):
    rows = [["site", "staff", "sales"], [None, None, "Q1", "Q2"], ["A", 5, 1, 2], ["B", 6, 3, 4]]
    path = save(rows, ["A1:A2", "B1:B2", "C1:D1"])
    assert read("site Q1 Q2", path=path).frame.values.tolist() == [["A", 1, 2], ["B", 3, 4]]
    assert read("site staff", path=path).frame.values.tolist() == [["A", 5], ["B", 6]]
    assert "columns: {sales: 3}" in refusal(read, "sales", path=path)


def test_percent_cells_follow_the_unit(save):
    path = save([["x"], [0.07], [1.5]], formats=["0%", "0.0%"])
    assert cells(read("x", path=path, variables=PERCENT).frame["x"]) == [7, 150]
    assert cells(read("x", path=path).frame["x"]) == [0.07, 1.5]
    assert cells(read("x", path=path, variables=PERCENT, derive={"x": "x * 100"}).frame["x"]) == [0.07, 1.5]


def test_a_percent_sign_that_is_only_printed_scales_nothing(save):
    path = save([["x"], [0.5], [0.7], [0.9]], formats=['0.0"%"', "0.0\\%", "General"])
    assert cells(read("x", path=path, variables=PERCENT).frame["x"]) == [0.5, 0.7, 0.9]


@needs("soffice")
@pytest.mark.parametrize(("suffix", "second"), [("xlsx", "General"), ("xls", "0%"), ("ods", "0%")])
def test_percents_that_the_formats_do_not_settle(save, suffix, second):
    path = save([["x"], [0.12], [0.5]], formats=["0%", second], suffix=suffix)
    assert "percent_cells: shown" in refusal(read, "x", path=path, variables=PERCENT)
    assert cells(read("x", path=path, variables={"x": {"percent_cells": "shown"}}).frame["x"]) == [12, 50]


@needs("soffice")
def test_serial_dates_count_from_the_workbooks_epoch(save):
    day = datetime(2024, 1, 31)
    rows = [["x", "formatted"], [(day - datetime(1904, 1, 1)).days, day]]
    frame = read("x formatted", path=save(rows, epoch=MAC_EPOCH), kinds={"x": "date"}).frame
    assert cells(frame["x"]) == cells(frame["formatted"]) == [day]
    old = save(rows, epoch=MAC_EPOCH, suffix="xls")
    assert "date_system" in refusal(read, "x", path=old, kinds={"x": "date"})
    assert cells(read("x", path=old, kinds={"x": "date"}, date_system=1904).frame["x"]) == [day]


def test_durations(save):
    path = save([["x"], [1.5], [0.25]], formats=["[h]:mm", "h:mm"])
    assert cells(read("x", path=path, variables={"x": {"unit": "hour"}}).frame["x"]) == [36, 6]
