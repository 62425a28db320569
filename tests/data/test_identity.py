import pandas as pd
import pytest

from tests.data.helpers import cells, levels, read, refusal

LONG_IDS = ["9007199254740992", "9007199254740993", "9007199254740994"]


def test_restylings_of_a_word_are_merged_and_recorded(load):
    table = load("y,sex\n1,male\n2,Male\n3,male\n4,MALE\n5,female\n", "sex")
    assert cells(table.frame["sex"]) == ["male"] * 4 + ["female"]
    assert table.merged == {"sex": {"male": ("MALE", "Male")}}


@pytest.mark.parametrize("kind", [None, "categorical", "identifier"])
@pytest.mark.parametrize(
    "texts",
    [["AA", "Aa", "aa"], ["AABB", "AaBb", "aabb"], ["001x0aA", "001x0Aa", "001x0aa"], ["dQwxW", "dqWxw", "kLmnO"]],
)
def test_genotypes_and_ids_stay_apart(column, texts, kind):
    assert cells(column(texts, kind)) == texts


def test_short_codes_in_two_cases_are_asked_about(column):
    codes = ["Co", "CO", "CO", "Ni"]
    assert "x: {case: keep}" in refusal(column, codes)
    assert cells(column(codes, settings={"case": "keep"})) == codes
    assert levels(column(codes, settings={"case": "merge"})) == ["CO", "Ni"]
    assert levels(column(["M", "M", "m", "F"])) == ["F", "M"]


@pytest.mark.parametrize("kind", [None, "categorical", "identifier"])
def test_long_integers_stay_apart(column, kind):
    assert cells(column(LONG_IDS, kind)) == LONG_IDS
    assert column([*range(10**6, 10**6 + 2000), *LONG_IDS], kind).nunique() == 2003
    frame = pd.DataFrame({"x": list(map(int, LONG_IDS))})
    assert cells(read("x", frame=frame, kinds={"x": kind} if kind else {}).frame["x"]) == LONG_IDS


def test_ids_that_a_spreadsheet_has_rounded_are_refused(column):
    assert "last digits" in refusal(column, ["1.23457E+17", "1.23458E+17"], "identifier")


def test_a_missing_code_belongs_to_its_column(load):
    frame = load("age,pulse\n99,99\n40,70\n", "age pulse", variables={"age": {"missing": ["99"]}}).frame
    assert (cells(frame["age"]), cells(frame["pulse"])) == ([None, 40], [99, 70])


def test_na_among_codes_is_asked_about_whatever_the_numbers_do(load):
    content = "y,region,colour\nNA,EU,red\n1,NA,NA\n2,APAC,blue\n"
    assert "region: {missing: []}" in refusal(load, content, "region")
    assert cells(load(content, "colour").frame["colour"]) == ["red", None, "blue"]
    frame = load(content, "y region", variables={"region": {"missing": []}}).frame
    assert (cells(frame["y"]), cells(frame["region"])) == ([None, 1, 2], ["EU", "NA", "APAC"])
    assert cells(load(content, "region", variables={"region": {"missing": ["NA"]}}).frame["region"])[1] is None
