import gzip
import hashlib
import subprocess
import sys
from unittest.mock import patch

import numpy as np
import pandas as pd
import pyarrow.csv
import pytest

from tests.data.helpers import cells, levels, opened, read, refusal

CLEAN = "pay,hours,town\n1200.5,38,Genève\n-950.25,20,Zürich\n3100,41,Basel\n"
HEADER, BODY = CLEAN.split("\n", 1)
SEMICOLONS = CLEAN.replace(",", ";").replace(".", ",")
SAVED_AS = {
    "bom": CLEAN.encode("utf-8-sig"),
    "windows": SEMICOLONS.replace("\n", "\r\n").encode("cp1252"),
    "utf-16": CLEAN.replace(",", "\t").encode("utf-16"),
    "gzip": gzip.compress(CLEAN.encode()),
    "old mac": CLEAN.replace("\n", "\r"),
    "bars": CLEAN.replace(",", "|"),
    "spaces": CLEAN.replace(",", " "),
    "aligned": "".join("{:>9} {:>6}   {:<8}\n".format(*line.split(",")) for line in CLEAN.splitlines()),
    "spaces and decimal commas": SEMICOLONS.replace(";", " "),
    "write.table": '"pay" "hours" "town"\n"1" 1200.5 38 "Genève"\n"2" -950.25 20 "Zürich"\n"3" 3100 41 "Basel"\n',
    "footnotes under numbers": CLEAN + ",,\nLatest is an estimate,March is provisional,\n",
    "qualtrics": f"{HEADER}\nYour pay?,Hours in 2024,Town\n"
    + ",".join(['"{""ImportId"":""QID1""}"'] * 3)
    + f"\n{BODY}",
    "titles": 'Payroll,,\n"Made on\nMonday",2024,\n\n' + CLEAN,
    "sep line": "sep=;\n" + SEMICOLONS,
    "units": f"{HEADER}\n(USD),(weekly),\n{BODY}",
    "no units": f"{HEADER}\n-,-,\n{BODY}",
    "shouting": f" PAY , Hours , TOWN \n{BODY}",
    "gaps": CLEAN.replace("Zürich\n", "Zürich\n\n,,\n   \n") + ",,\n\n",
    "footnote": CLEAN + "\nSource: payroll, 2024\n",
    "rows end in a delimiter": f"{HEADER}\n" + BODY.replace("\n", ",\n"),
    "header ends in a delimiter": f"{HEADER},\n{BODY}",
    "spaces before quotes": CLEAN.replace(",Basel", ', "Basel"'),
    "empty first column": "".join(f",{line}\n" for line in CLEAN.splitlines()),
}


@pytest.mark.parametrize("way", SAVED_AS)
def test_every_way_of_saving_gives_the_same_table(load, tmp_path, way):
    frame = load(SAVED_AS[way], "pay hours town").frame
    assert frame.to_dict("list") == {
        "pay": [1200.5, -950.25, 3100],
        "hours": [38, 20, 41],
        "town": ["Genève", "Zürich", "Basel"],
    }
    assert [name.lower() for name in opened(path=tmp_path / "data.csv").names] == ["pay", "hours", "town"]


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
@pytest.mark.parametrize("word", ["Genève", "São Paulo", "Müller’s", "Ærø", "£ and €", "Ñ", "€3 each or two for five"])
def test_accents_are_decoded_wherever_they_first_appear(load, encoding, word):
    for filler in (1, 300_000):
        content = ("y,t\n" + "1,a\n" * filler + f"2,{word}\n").encode(encoding)
        assert load(content, "t").frame["t"].iloc[-1] == word


def test_an_encoding_that_is_not_unicode_is_named(load):
    [remark] = load(CLEAN.encode("cp1252"), "pay").remarks
    assert "cp1252" in remark and "data.encoding" in remark
    assert not any(load(CLEAN.encode(encoding), "pay").remarks for encoding in ("utf-8", "utf-8-sig", "utf-16"))


def test_another_encoding_can_be_named(load):
    assert levels(load("y,t\n1,Москва\n".encode("cp1251"), "t", encoding="cp1251").frame["t"]) == ["Москва"]
    assert "data.encoding" in refusal(load, CLEAN.encode("cp1252"), "pay", encoding="utf-8")
    joined = ("y,t\n1,é\n" + "1,a\n" * 300_000).encode() + "2,é\n".encode("cp1252")
    assert "data.encoding" in refusal(load, joined, "t")


def test_utf_16_without_a_mark_needs_its_name(load):
    assert "data.encoding" in refusal(load, CLEAN.encode("utf-16-le"), "pay")
    assert len(load(CLEAN.encode("utf-16-le"), "pay", encoding="utf-16-le").frame) == 3


def test_rows_are_numbered_as_a_spreadsheet_shows_them(load):
    assert list(load("Title\n\ny,x\n1,2\n\n3,4\n", "y x").frame.index) == [4, 6]


def test_a_row_that_is_empty_only_in_the_wanted_columns_stays(load):
    assert cells(load("y,x,z\n1,2,3\n,,4\n,,\n5,6,7\n", "y x").frame["y"]) == [1, None, 5]


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ("", ["data.csv", "empty"]),
        ("y,x\n", ["data.csv", "no rows"]),
        ("y,x", ["data.csv", "no rows"]),
        ("y,x\n1,2\n3,4,5\n", ["row 3", "3 fields"]),
        ("y,x\n1,2,3\n4,5,6\n", ["row 2", "3 fields"]),
        ("y,x\n1,2\n3\n", ["row 3", "1 field"]),
        ('y,x\n1,a\n2,"b\n3,c\n', ["row 3", "quotation mark"]),
        ("y,x,x\n1,2,3\n", ["'x'", "columns: {x: 2}"]),
        ("y,x\n1,2\ny,x\n3,4\n", ["row 3", "repeated_header"]),
        ("n,y,x\na,1,2\nb,3,4\nTotal,4,6\n", ["row 4", "'Total'", "totals: drop"]),
        ("n,y,x\na,1,2\nb,3,4\nAverage,2,3\n", ["row 4", "'Average'"]),
        ("y,x\n1,2\n3,4\n5,6\n7,8\n16,20\n", ["row 6", "totals"]),
        ("n,y,x\na,1,2\nb,3,4\n,,\nRegions,,\nEast,2,3\n", ["'Regions'", "first_row: 2", "last_row: 3"]),
        ("x,y\nAda,tbd\nBo,2\nCy,3\n", ["row 2", "'tbd'"]),
        ("y,x\n1,a\n2,NA\n", ["row 3", "missing: [NA]"]),
        (gzip.compress(b"y,x\n1,2\n" * 99)[:-12], ["damaged"]),
    ],
)
def test_refusals_name_the_place_and_the_fix(load, content, words):
    message = refusal(load, content, "y x")
    assert all(word in message for word in words), message


def test_keys_settle_the_questions(load):
    totalled = "n,y\na,1\nb,3\nEast Total,4\nc,2\nGrand Total,6\n"
    assert cells(load(totalled, "y", totals="drop").frame["y"]) == [1, 3, 2]
    assert cells(load(totalled, "y", totals="keep").frame["y"]) == [1, 3, 4, 2, 6]
    assert cells(load(totalled, "y", first_row=3, last_row=3).frame["y"]) == [3]
    assert cells(load("y,x\n1,2\ny,x\n3,4\n", "y x", repeated_header="drop").frame["y"]) == [1, 3]
    assert cells(load("y,x,x\n1,2,3\n", "x", columns={"x": 3}).frame["x"]) == [3]
    assert cells(load("y,x\n0,0\ny,x\n3,4\n", "y", header=3).frame["y"]) == [3]
    assert cells(load("y x\n1 2\n", "x", delimiter="space").frame["x"]) == [2]


def test_a_category_called_average_is_data(column):
    assert len(column(["poor", "average", "good", "average"])) == 4


def test_missing_columns_are_reported_together(load):
    first, second = refusal(load, CLEAN, "pya hours twon").splitlines()
    assert first.startswith("config, line 3") and "Did you mean 'pay'?" in first
    assert "Did you mean 'town'?" in second


def test_unwanted_columns_never_stop_a_read(tmp_path):
    path = tmp_path / "data.csv"
    path.write_text("Y,junk,w,w,t,z\n1,2,1,1,NA,-9\n2,oops,1,1,b,5\n3,4,1,1,c,6\n")
    source = opened("y", path=path, missing=["-9"])
    assert {name: cells(values) for name, values in source.preview().items()} == {"y": [1, 2, 3], "z": [None, 5, 6]}
    table = source.read(["junk", "w", "absent", "z"])
    assert list(table.frame) == ["y", "z"]
    assert table.digest == hashlib.sha256(path.read_bytes()).hexdigest()


def test_what_comes_after_the_first_rows_is_still_checked(load):
    plain = "y;x\n" + "1;2\n" * 3000
    assert "row 3002" in refusal(load, plain + "1;1.234\n", "x")
    assert "'two'" in refusal(load, plain + "1;two\n", "x")
    assert load(plain + "1;1,65\n", "x").frame["x"].iloc[-1] == 1.65
    assert np.isnan(load(plain + "1;n.a.\n", "x").frame["x"].iloc[-1])
    assert load("t,x\nNA,1\n" + "a,2\n" * 3000 + "a,NA\n", "t").frame["t"].isna().sum() == 1


def test_absent_sources(tmp_path):
    assert "nowhere.csv" in refusal(read, "y", path=tmp_path / "nowhere.csv")
    assert "can't be read" in refusal(read, "y", path=tmp_path)
    assert "`path`" in refusal(read, "y")


def test_damaged_text_is_read_or_refused(load):
    random = np.random.default_rng(5)
    pieces = [*',;"\n\r\t \0-.1a(%', "NA", "Total", "é", "1,5", "01/02/03", "inf", "1e999"]
    for _ in range(150):
        text = list(CLEAN)
        for place in random.integers(len(HEADER), len(text), random.integers(1, 6)):
            text[place] = pieces[random.integers(len(pieces))]
        try:
            frame = load("".join(text), "pay hours town").frame
        except Exception as error:
            assert type(error).__name__ == "InputError", "".join(text)
        else:
            assert list(frame) == ["pay", "hours", "town"]


def test_the_digest_needs_no_data_library():
    code = "import sys, reportgen.data.digest; sys.exit(bool({'numpy', 'pandas', 'pyarrow'} & set(sys.modules)))"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


@pytest.mark.parametrize(
    ("middle", "ending", "parses"),
    [("", "", 1), ("", "7.5,2,\n", 1), ("7.5,2,\n", "", 2), ('7.5,"2,000"\n', "", 2)],
)
def test_only_a_surprise_in_the_middle_costs_a_second_parse(load, middle, ending, parses):
    rows = "".join(f"{number}.5,{1000 + number}\n" for number in range(2000))
    with patch("pyarrow.csv.read_csv", wraps=pyarrow.csv.read_csv) as parse:
        frame = load("y,x\n" + rows + middle + rows + ending, "y x").frame
    assert (frame["y"].iloc[1999], frame["x"].iloc[1999], parse.call_count) == (1999.5, 2999, parses)


def test_many_different_numbers_obey_the_same_rules(column):
    texts = [f"{number // 1000}.{number % 1000:03}" for number in range(1000, 3000)]
    assert cells(column([*texts, "NA"])) == [*map(float, texts), None]
    assert cells(column(texts, settings={"decimal": "comma"})) == list(range(1000, 3000))
    assert "row 2002" in refusal(column, [*texts, "about 3"])


@pytest.mark.parametrize("content", ["1.5,2\n3,4\n5,6\n", "Title\n\n1.5 2\n3 4\n5 6\n", "1,2,a\n3,4,a\n5,6,a\n"])
def test_no_header(load, content):
    assert cells(load(content, "x", columns={"x": 2}).frame["x"]) == [2, 4, 6]
    assert "columns: {y: 1, x: 2}" in refusal(load, content, "x")


def test_a_first_row_that_could_be_either_is_asked_about(load):
    content, columns = "0,1\n3,4\n", {"x": 2}
    assert "header: none" in refusal(load, content, "x", columns=columns)
    assert cells(load(content, "x", columns=columns, header="none").frame["x"]) == [1, 4]
    assert cells(load(content, "x", columns=columns, header=1).frame["x"]) == [4]
    assert cells(load("country,2019,2020\nChad,1,2\n", "x", columns=columns).frame["x"]) == [1]


def test_a_numbered_footnote_is_not_taken_for_data(load):
    content = "y,x\n4,2\n3,4\n5,6\n\n1,Provisional\n"
    assert "last_row: 4" in refusal(load, content, "y")
    assert cells(load(content, "y", last_row=4).frame["y"]) == [4, 3, 5]


def test_rows_after_a_gap_are_data_though_only_the_first_id_is_a_number(load):
    assert cells(load("id,y\n007,4\n\nA2,3\nA3,5\n", "y").frame["y"]) == [4, 3, 5]


def test_a_name_with_a_space_is_one_column(load):
    assert cells(load("body mass\n12\n14\n", "x", columns={"x": 1}).frame["x"]) == [12, 14]


@pytest.mark.parametrize(
    "top",
    [
        "id,likes,plan\n,Response,Response",
        "Respondent ID,likes,plan\n,Coffee,18-24",
        "StartDate,likes,plan\nStart Date,Do you like it?,Plan",
        "id,likes,plan\nid,Do you?,Which?\n{'ImportId': 'id'},{'ImportId': 'QID1'},{'ImportId': 'QID2'}",
    ],
)
def test_the_extra_headers_of_survey_tools(load, top):
    assert cells(load(f"{top}\n1,Yes,A\n2,No,B\n3,No,A\n", "likes plan").frame["likes"]) == ["Yes", "No", "No"]


def test_a_first_answer_is_no_header(load):
    assert len(load("id,smoker,outcome\nA,smoker,Response\nB,no,None\n", "smoker outcome").frame) == 2


@pytest.mark.parametrize(
    "places",
    [
        ["name", "Chad", "World", "South Africa", "Euro area", "High income", "Sub-Saharan Africa"],
        ["geo", "AT", "EU27_2020", "BE", "EA20"],
    ],
)
def test_groups_among_countries(load, places):
    content = f"{places[0]},y\n" + "".join(f"{place},{number}\n" for number, place in enumerate(places[1:]))
    message = refusal(load, content, "y")
    assert all(word in message for word in ("row 3", places[2], "totals: drop"))
    assert cells(load(content, "y", totals="drop").frame["y"]) == [0, 2]
    assert len(load(content, "y", totals="keep").frame) == len(places) - 1


def test_groups_are_found_in_typed_files_too(tmp_path):
    pd.DataFrame({"y": [1, 2, 3], "country": ["Chad", "World", "Peru"]}).to_stata(tmp_path / "a.dta")
    assert "'World'" in refusal(read, "y", path=tmp_path / "a.dta")
    assert len(read("y", path=tmp_path / "a.dta", filter="country != 'World'").frame) == 3


def test_world_among_other_things_is_data(column):
    assert len(column(["Sport", "World", "Business", "Europe"])) == 4
