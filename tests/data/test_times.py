import subprocess
import sys
from datetime import date, datetime, timedelta

import pandas as pd
import pyreadstat
import pytest

from tests.data.helpers import cells, read, refusal
from tests.run.project import ROOT


def test_a_two_digit_year_in_the_future_is_asked_about(column):
    born = ["14/03/60", "15/05/87"]
    assert "earliest_year" in refusal(column, born)
    assert cells(column(born, earliest_year=1920)) == [datetime(1960, 3, 14), datetime(1987, 5, 15)]
    assert cells(column(["14/03/99", "15/05/21"])) == [datetime(1999, 3, 14), datetime(2021, 5, 15)]


STATA_DAYS = (date(2020, 7, 1) - date(1960, 1, 1)).days
SPSS_SECONDS = (date(2020, 7, 1) - date(1582, 10, 14)).days * 86_400


@pytest.mark.parametrize(
    ("suffix", "display", "stored"),
    [
        *(("dta", display, STATA_DAYS) for display in ("%td", "%tdnn/dd/CCYY", "%d", "%-tdCCYY-NN-DD")),
        ("dta", "%tc", STATA_DAYS * 86_400_000),
        ("dta", "%tC", STATA_DAYS * 86_400_000 + 27_000),
        ("dta", "%tm", 60 * 12 + 6),
        ("dta", "%tq", 60 * 4 + 2),
        ("dta", "%th", 60 * 2 + 1),
        ("dta", "%tw", 60 * 52 + 26),
        *(("sav", display, SPSS_SECONDS) for display in ("DATE11", "ADATE10", "MOYR8", "QYR8", "WKYR10", "JDATE7")),
    ],
)
def test_stata_and_spss_dates(tmp_path, suffix, display, stored):
    write = pyreadstat.write_dta if suffix == "dta" else pyreadstat.write_sav
    write(pd.DataFrame({"x": [float(stored), None]}), tmp_path / f"a.{suffix}", variable_format={"x": display})
    assert cells(read("x", path=tmp_path / f"a.{suffix}").frame["x"]) == [datetime(2020, 7, 1), None]


@pytest.mark.parametrize("frequency", ["D", "M", "Q"])
def test_a_period_is_its_first_day(tmp_path, frequency):
    frame = pd.DataFrame({"x": pd.PeriodIndex(["2020-07-01", None], freq=frequency)})
    frame.to_parquet(tmp_path / "a.parquet")
    for where in ({"path": tmp_path / "a.parquet"}, {"frame": frame}):
        assert cells(read("x", **where).frame["x"]) == [datetime(2020, 7, 1), None]


def test_a_period_is_read_by_a_process_that_has_not_met_one(tmp_path):
    pd.DataFrame({"x": pd.PeriodIndex(["2020Q3"], freq="Q")}).to_parquet(tmp_path / "a.parquet")
    code = f"from tests.data.helpers import read; print(read('x', path={str(tmp_path / 'a.parquet')!r}).frame)"
    assert "2020-07-01" in subprocess.check_output([sys.executable, "-c", code], text=True, cwd=ROOT)


@pytest.mark.parametrize("text", ["1:30:00", "0 days 01:30:00", "PT1H30M", "1h 30min"])
def test_a_duration_is_a_number_in_its_unit(column, text):
    assert "x: {unit: minute}" in refusal(column, [text])
    assert cells(column([text, ""], settings={"unit": "minute"})) == [90, None]


def test_stored_durations():
    frame = pd.DataFrame({"x": [timedelta(hours=36), None]})
    assert cells(read("x", frame=frame, variables={"x": {"unit": "day"}}).frame["x"]) == [1.5, None]


def test_hours_or_minutes_first(column):
    assert "clock: m:ss" in refusal(column, ["1:30"], settings={"unit": "second"})
    assert cells(column(["1:30"], settings={"unit": "second", "clock": "m:ss"})) == [90]
    assert cells(column(["1:30"], settings={"unit": "second", "clock": "h:mm"})) == [5400]


def test_times_in_several_zones_are_put_on_one_clock(load, column):
    times = ["2024-01-15T12:00:00+01:00", "2024-01-15T12:00:00-05:00"]
    table = load("\n".join(["x", *times]), "x")
    assert cells(table.frame["x"]) == [datetime(2024, 1, 15, 11), datetime(2024, 1, 15, 17)]
    assert "UTC" in table.remarks[0]
    assert cells(column(times, time_zone="Asia/Tokyo")) == [datetime(2024, 1, 15, 20), datetime(2024, 1, 16, 2)]
    assert "time_zone" in refusal(column, [*times, "2024-01-15T12:00:00"])


def test_daylight_saving_is_one_zone(column):
    times = ["2024-01-15T12:00:00+01:00", "2024-07-15T12:00:00+02:00"]
    assert cells(column(times)) == [datetime(2024, 1, 15, 12), datetime(2024, 7, 15, 12)]
