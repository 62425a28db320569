from datetime import datetime

import numpy as np
import pandas as pd
import pytest
from babel.numbers import format_decimal

from reportgen.data.values import parse_moment
from tests.data.helpers import cells, levels, read, refusal


@pytest.mark.parametrize(
    ("texts", "numbers"),
    [
        (["$1,234", "($20)", "-$5", "$ -"], [1234, -20, -5, 0]),
        (["1.234,5 €", "−2,5 €"], [1234.5, -2.5]),
        (["12%", "0.5 %", "0"], [12, 0.5, 0]),
        (["1'234.5", "7-", "１２", "1e3", ".5"], [1234.5, -7, 12, 1000, 0.5]),
        (["12,34,567.5", "1"], [1234567.5, 1]),
        (["1.234", "2.500"], [1.234, 2.5]),
        (["1", "NA", "n/a", ".", "#DIV/0!", "", "—"], [1, *[None] * 6]),
    ],
)
def test_written_numbers(column, texts, numbers):
    assert cells(column(texts)) == numbers


@pytest.mark.parametrize("locale", ["en_US", "de_DE", "fr_FR", "de_CH", "en_IN", "sv_SE"])
def test_numbers_of_any_locale(column, locale):
    random = np.random.default_rng(1)
    numbers = np.round(random.normal(size=200) * 10.0 ** random.integers(0, 9, 200), 2)
    assert cells(column([format_decimal(number, locale=locale) for number in numbers], between=";")) == list(numbers)


def test_numbers_survive_exactly(column):
    random = np.random.default_rng(2)
    numbers = (random.normal(size=1500) * 10.0 ** random.integers(-200, 200, 1500)).tolist()
    assert cells(column(map(repr, numbers))) == numbers
    assert cells(column([repr(number).replace(".", ",") for number in numbers], between=";")) == numbers


def test_a_mark_that_could_be_either_is_settled_by_the_file_or_the_config(column, load):
    assert "decimal: comma" in refusal(column, ["1.234", "987"], between=";")
    assert "decimal: point" in refusal(column, ["1,234", "987"])
    assert cells(column(["1.234"], between=";", decimal="comma")) == [1234]
    assert cells(column(["1.234"], between=";", decimal="point")) == [1.234]
    assert cells(load("x;z\n1.234;2,5\n", "x").frame["x"]) == [1234]
    assert "decimal" in refusal(load, 'x,z\n1.234,"2,5"\n', "x")


@pytest.mark.parametrize("stray", ["about 3", "1,5", "10²", "inf", "1e999", "<5", "3 kg", "5%", "(4", "1.2.3"])
def test_one_stray_value_is_named(column, stray):
    message = refusal(column, ["1.5", "2.5", stray, "4.5"])
    assert "row" in message and "'x'" in message


def test_a_short_scale_with_an_open_top_is_a_category(column):
    assert cells(column(["0", "1", "3+", "2", "1"])) == ["0", "1", "3+", "2", "1"]
    assert "'90+'" in refusal(column, [*map(str, range(40)), "90+"])


def test_units_and_currencies(column):
    weights = [f"{number} kg" for number in range(20)]
    assert "type: numeric" in refusal(column, weights)
    assert cells(column(weights, "numeric")) == list(range(20))
    assert "one unit" in refusal(column, ["$1", "$2", "€3"])
    assert levels(column(["36 months", "60 months"])) == ["36 months", "60 months"]


def test_declared_markers(column):
    assert cells(column(["1", "-200,0", "2,5", "refused"], missing=["-200", "Refused"])) == [1, None, 2.5, None]
    assert cells(column(["a", "NA"], missing=[])) == ["a", "NA"]
    assert cells(column(["a", "NA", "None"], missing=["NA"])) == ["a", None, "None"]
    assert levels(column(["1", "2", "9"], "categorical", missing=["9"])) == [1, 2]


@pytest.mark.parametrize(
    ("texts", "expected"),
    [
        (["b", "Zoo", "Äpfel", "a", "C"], ["a", "Äpfel", "b", "C", "Zoo"]),
        (["25-29", ">35", "<25", "30-35"], ["<25", ">35", "25-29", "30-35"]),
        (["New York", "new  york ", "New York", "Gene\u0300ve", "Genève"], ["Genève", "New York"]),
        (["ja", "Nein"], ["Nein", "ja"]),
        (["TRUE", "false"], ["false", "TRUE"]),
    ],
)
def test_categories_merge_and_sort(column, texts, expected):
    assert levels(column(texts)) == expected


def test_numbers_as_categories(column):
    assert levels(column(["10", "2", "2", "03"], "categorical")) == [2, 3, 10]
    assert levels(column(["01", "1", "2"], "categorical")) == ["01", "1", "2"]
    assert levels(column(["1", "2", "2", "3+"], "categorical")) == ["1", "2", "3+"]
    assert levels(column(["007", "12"], "identifier")) == ["007", "12"]
    assert levels(column(["7", "12", "A3"], "identifier")) == ["12", "7", "A3"]
    assert len(levels(column(["9007199254740992", "9007199254740993"], "identifier"))) == 2


@pytest.mark.parametrize(
    "pattern",
    ["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%y", "%d.%m.%Y", "%Y/%m/%d", "%d %b %Y", "%B %d, %Y", "%d-%b-%y", "%d%b%Y",
     "%Y-%m-%dT%H:%M:%S+02:00", "%m/%d/%Y %I:%M %p", "%a, %d %b %Y %H:%M:%S GMT"],
)  # fmt: skip
def test_spellings_of_dates(column, pattern):
    moments = pd.date_range("1998-01-01", periods=60, freq="3719h")
    expected = moments if "%M" in pattern else moments.normalize()
    assert cells(column([moment.strftime(pattern) for moment in moments])) == list(expected)


def test_day_or_month_first(column):
    assert "date_order" in refusal(column, ["01/02/2024", "01/03/2024"])
    assert cells(column(["01/02/2024"], date_order="mdy")) == [datetime(2024, 1, 2)]
    assert cells(column(["01/02/2024"], date_order="dmy")) == [datetime(2024, 2, 1)]
    assert "'2024-02-30'" in refusal(column, ["2024-02-28", "2024-02-29", "2024-02-30"])


@pytest.mark.parametrize("text", ["2024-04", "Apr 2024", "2024Q2", "04/2024", "20240401", "45383"])
def test_declared_dates(column, text):
    assert cells(column([text], "date")) == [datetime(2024, 4, 1)]


def test_months_are_categories_unless_declared(column):
    assert levels(column(["2024-02", "2024-01"])) == ["2024-01", "2024-02"]
    assert levels(column(["13/02/2024", "20/01/2024"], "categorical")) == ["2024-01-20", "2024-02-13"]


def test_dates_in_a_config():
    assert parse_moment("2024-03-01T08:30+01:00") == datetime(2024, 3, 1, 8, 30)
    assert [parse_moment(text) for text in ("2024", "today", "2024-13-01", "01/02/2024")] == [None] * 4


def suspects(values):
    return {code.value: code.rows for code in read("x", frame=pd.DataFrame({"x": values})).suspects}


def test_missing_codes_are_pointed_out():
    assert suspects([*range(18, 66), 999]) == {999: 1}
    assert suspects([1, 2, 3, 4, 5, 98, 99, 99]) == {98: 1, 99: 2}
    assert suspects([*range(2, 1500, 7), -200, -200]) == {-200: 2}
    assert suspects([1, 2, 3, 4, 5, -9]) == {-9: 1}


def test_ordinary_values_are_not():
    assert not any(map(suspects, [range(100), [-1, 0, 1], range(-9, 10), [199, 299, 399, 999, 999, 999], [0, 99]]))
    random = np.random.default_rng(3)
    for _ in range(100):
        assert not suspects(np.round(random.normal(random.uniform(-20, 120), random.uniform(1, 30), 300)))


def test_a_point_beside_short_whole_numbers_may_group_thousands(column):
    assert "decimal: comma" in refusal(column, ["850", "1.200"])
    assert "decimal" in refusal(column, [*(f"{number / 1000:.3f}" for number in range(1000, 2500)), "850"])
    assert cells(column(["850", "1.200"], settings={"decimal": "comma"})) == [850, 1200]
    assert cells(column(["850", "1.200", "1.25"])) == [850, 1.2, 1.25]


def test_ticked_boxes_are_not_decimals(column):
    answers = ["1", "1,3", "2", "2,3"]
    assert "type: categorical" in refusal(column, answers)
    assert all("type: categorical" in refusal(column, other) for other in (["1,2", "2,3"], ["3,1", "2"]))
    assert cells(column(answers, "categorical")) == answers
    assert cells(column(answers, settings={"decimal": "comma"})) == [1, 1.3, 2, 2.3]
    assert cells(column(["1,5", "2", "2,5"], between=";")) == [1.5, 2, 2.5]


def test_single_precision_keeps_its_decimals(tmp_path):
    frame = pd.DataFrame({"x": np.array([0.2, 99.9], "float32")})
    frame.to_parquet(tmp_path / "a.parquet")
    frame.to_stata(tmp_path / "a.dta")
    for where in ({"frame": frame}, {"path": tmp_path / "a.parquet"}, {"path": tmp_path / "a.dta"}):
        assert cells(read("x", **where).frame["x"]) == [0.2, 99.9]


def test_eurostat_flags_and_colons(load):
    content = "unit,geo\\TIME_PERIOD\t2020 \t2021 \nPC,AT\t5.5 b\t: \nPC,BE\t: c\t6.25 ep\nPC,BG\t4 \t3.5 \n"
    frame = load(content, "2020 2021").frame
    assert (cells(frame["2020"]), cells(frame["2021"])) == ([5.5, None, 4], [None, 6.25, 3.5])
