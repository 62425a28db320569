import gzip
import hashlib
import subprocess
import sys

import numpy as np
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
    "titles": 'Payroll,,\n"Made on\nMonday",2024,\n\n' + CLEAN,
    "sep line": "sep=;\n" + SEMICOLONS,
    "units": f"{HEADER}\n(USD),(weekly),\n{BODY}",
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


def test_another_encoding_can_be_named(load):
    assert levels(load("y,t\n1,Москва\n".encode("cp1251"), "t", encoding="cp1251").frame["t"]) == ["Москва"]
    assert "data.encoding" in refusal(load, "y,t\n1,Москва\n2,Казань\n".encode("cp1251"), "t")
    assert "data.encoding" in refusal(load, CLEAN.encode("cp1252"), "pay", encoding="utf-8")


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
