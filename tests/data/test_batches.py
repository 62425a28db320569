import csv
import gzip
import io
import random
import sqlite3
import tracemalloc
from contextlib import closing
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import numpy as np
import openpyxl
import pandas as pd
import pyreadstat
import pytest

from reportgen.config.source import DataConfig
from reportgen.data import database, textfile
from reportgen.data.reading import open_source
from reportgen.data.table import Wanted
from reportgen.errors import InputError
from tests.data.helpers import cells, opened, refusal

KINDS = {"x": "numeric", "day": "date", "group": "categorical"}


def gathered(source, id_column=None, size=100_000):
    """The values by column and row, the ids, and the unreadable cells, of all batches together."""
    values, ids, unreadable = {}, [], {}
    for batch in source.batches(id_column, size):
        assert 0 < len(batch.table.frame) <= size * 1.1
        for name, column in by_row(batch.table).items():
            values.setdefault(name, {}).update(column)
        for name, texts in batch.unreadable.items():
            unreadable.setdefault(name, {}).update(texts)
        ids += batch.ids.to_pylist() if id_column else []
    return values, ids, unreadable


def by_row(table):
    return {name: dict(zip(column.index, cells(column), strict=True)) for name, column in table.frame.items()}


@pytest.fixture
def source(tmp_path):
    def source(text, names="x", **options):
        (tmp_path / "new.csv").write_text(text)
        return opened(names, kinds=KINDS, path=tmp_path / "new.csv", **options)

    return source


@pytest.fixture
def scored(source):
    """One column's values and unreadable cells, which must be the same for batches of any size."""

    def scored(name, texts, **options):
        text = f"id\t{name}\n" + "".join(f"r{row}\t{text}\n" for row, text in enumerate(texts))
        results = [gathered(source(text, name, **options), "id", size) for size in (1, 3, 1000)]
        assert results[0] == results[1] == results[2]
        values, _, unreadable = results[0]
        return list(values[name].values()), unreadable.get(name, {})

    return scored


@pytest.mark.parametrize("stray", ["ask", "12 sq ft", "12 kg", "1.2 M", "12 in", "inf", "12%", "2,5", "2024-01-05"])
def test_a_stray_among_numbers_stops_no_other_row(scored, stray):
    assert scored("x", ["1.5", stray, "", "2.25", "n/a"]) == ([1.5, None, None, 2.25, None], {3: stray})


def test_units_and_currencies(scored):
    assert scored("x", ["12 kg", "3 kg", "5 lb"], variables={"x": {"type": "numeric"}}) == ([12, 3, None], {4: "5 lb"})
    assert scored("x", ["€5", "$1", "$2", "3"]) == ([None, 1, 2, 3], {2: "€5"})
    assert scored("x", ["5%", "0.5", "7%"]) == ([5, None, 7], {3: "0.5"})
    times = ["1:30:00", "ask", "0:10:00"]
    assert scored("x", times, variables={"x": {"unit": "minute"}}) == ([90, None, 10], {3: "ask"})


@pytest.mark.parametrize("day", ["2024-01-31", "31/01/2024", "31 Jan 2024", "45322", "20240131"])
@pytest.mark.parametrize("stray", ["soon", "2024-02-30", "7"])
def test_a_stray_among_dates_stops_no_other_row(scored, day, stray):
    moment = datetime(2024, 1, 31)
    assert scored("day", [day, stray, day, ""]) == ([moment, None, moment, None], {3: stray})


def test_a_stray_does_not_unsettle_dotted_dates(scored):
    assert scored("day", ["01.02.2024", "offen"]) == ([datetime(2024, 2, 1), None], {3: "offen"})


@pytest.mark.parametrize("name", KINDS)
def test_an_empty_column_and_a_single_row(scored, name):
    assert scored(name, ["", ""]) == ([None, None], {})
    assert scored(name, ["ask"]) == ((["ask"], {}) if name == "group" else ([None], {2: "ask"}))


def test_the_last_row_settles_the_first(scored):
    assert scored("x", ["1.200", "850", "2,5"])[0] == [1200, 850, 2.5]
    assert scored("day", ["01/02/2024", "01/13/2024"])[0] == [datetime(2024, 1, 2), datetime(2024, 1, 13)]
    assert scored("day", ["2024-01-05T12:00+01:00", "2024-01-05T12:00-05:00"])[0][0] == datetime(2024, 1, 5, 11)
    assert scored("group", ["01", "2", "3+"])[0] == ["01", "2", "3+"]
    assert scored("group", ["male", "Male", "Male"])[0] == ["Male"] * 3


def test_doubtful_levels_are_left_as_written(scored):
    assert scored("group", ["CO", "Co", "NA", "EU"])[0] == ["CO", "Co", "NA", "EU"]


@pytest.mark.parametrize(
    ("name", "texts", "message"),
    [
        ("x", ["850", "1.200"], "row 3: '1.200' in 'x' could be read in two ways"),
        ("x", ["1.5", "2,5", "3.5", "1,200"], "row 5: '1,200' in 'x' could be read in two ways"),
        ("day", ["", "01/02/2024"], "row 3: '01/02/2024' in 'day' could have the day or the month first"),
        ("day", ["13/01/2024", "14/01/2024", "01/15/2024", "01/02/2024"], "row 5: '01/02/2024'"),
    ],
)
def test_what_could_be_read_in_two_ways_is_refused(scored, name, texts, message):
    assert message in refusal(scored, name, texts)


def test_ids_are_as_the_file_shows_them(source):
    ids = ["007", "1234567890123456789", "12", "", "NA", "1.50", "null"]
    text = "Key,x\n" + "".join(f"{each},{row}\n" for row, each in enumerate(ids))
    assert gathered(source(text), "key", 2)[1] == ids
    assert gathered(source("x,z\n007,a\n1.50,b\n"), "x")[:2] == ({"x": {2: 7, 3: 1.5}}, ["007", "1.50"])
    assert next(source(text).batches(None)).ids is None
    assert "no column 'keys'. Did you mean 'Key'?" in refusal(gathered, source(text), "keys")
    assert "no rows" in refusal(gathered, source("id,x\n"), "id")


def test_an_optional_column_is_read_if_present(tmp_path):
    (path := tmp_path / "new.csv").write_text("x,group\n1,a\n")
    source = open_source(DataConfig(path=path), Wanted({"x": "here"}, ("group", "day"), KINDS))
    assert gathered(source)[0] == {"x": {2: 1}, "group": {2: "a"}}
    assert source.digest() == source.read().digest


def test_a_late_stray_among_plain_numbers(source):
    text = "id,x\n" + "".join(f"{row},{row}.5\n" for row in range(150_000)) + "007,ask\n8,1\n"
    values, ids, unreadable = gathered(source(text), "id")
    assert unreadable == {"x": {150_002: "ask"}} and ids[-2:] == ["007", "8"]
    assert list(values["x"].values()) == [*(np.arange(150_000) + 0.5), None, 1]


def stored(kind, frame, folder):
    path = folder / f"new.{kind}"
    if kind == "frame":
        return {"frame": frame}
    if kind == "db":
        with closing(sqlite3.connect(path)) as connection:
            frame.to_sql("new", connection, index=False)
        return {"url": f"sqlite:///{path}", "query": "select * from new"}
    if kind == "parquet":
        frame.to_parquet(path, row_group_size=700)
    elif kind == "xlsx":
        frame.to_excel(path, index=False)
    elif kind == "dta":
        pyreadstat.write_dta(frame, path)
    else:
        pyreadstat.write_sav(frame, path, compress=kind == "zsav")
    return {"path": path}


@pytest.mark.parametrize("kind", ["frame", "db", "parquet", "xlsx", "dta", "sav", "zsav"])
def test_every_source_gives_the_rows_of_read(kind, tmp_path, monkeypatch):
    monkeypatch.setattr(database, "BATCH_ROWS", 400)
    rows = np.arange(1200)
    frame = pd.DataFrame(
        {
            "id": rows * 1.0,
            "name": [f"{row:05}" for row in rows],
            "x": np.where(rows < 450, np.nan, rows / 8),
            "day": pd.Timestamp("2024-01-01") + pd.to_timedelta(rows, "h"),
            "group": np.where(rows < 450, np.nan, rows // 300),
        }
    )
    options = stored(kind, frame, tmp_path) | {"kinds": KINDS}
    whole, source = opened("x day group", **options).read(), opened("x day group", **options)
    assert gathered(source, "id", 170) == (by_row(whole), list(map(str, rows)), {})
    assert source.digest() == whole.digest
    assert gathered(source, "name", 500)[1] == list(frame["name"])


def test_stored_zones_are_judged_together(tmp_path):
    hours = pd.date_range("2024-03-01", periods=1500, freq="h", tz="Europe/Berlin")
    options = stored("parquet", pd.DataFrame({"day": hours, "group": hours}), tmp_path) | {"kinds": KINDS}
    assert gathered(opened("day group", **options), size=100)[0] == by_row(opened("day group", **options).read())


def test_a_query_may_change_type_on_the_way(tmp_path, monkeypatch):
    monkeypatch.setattr(database, "BATCH_ROWS", 2)
    rows = [(1, 1.5, 1), (2, 2, 2), (2**62 + 1, "12%", "3+"), (None, None, None), (5, 0.25, 1)]
    with closing(sqlite3.connect(tmp_path / "new.db")) as connection, connection:
        connection.execute("create table new (id, x, 'group')")
        connection.executemany("insert into new values (?, ?, ?)", rows)
    source = opened("x group", kinds=KINDS, url=f"sqlite:///{tmp_path}/new.db", query="select * from new")
    values, ids, unreadable = gathered(source, "id")
    assert ids == ["1", "2", "4611686018427387905", "", "5"] and unreadable == {"x": {3: "12%"}}
    assert list(values["x"].values()) == [1.5, 2, None, None, 0.25]
    assert list(values["group"].values()) == ["1", "2", "3+", None, "1"]


def test_strays_in_a_workbook(tmp_path):
    book = openpyxl.Workbook()
    day = datetime(2024, 1, 5)
    for row in [("id", "x", "day"), (12, 1.234, day), ("007", "ask", day), (13.0, 5, "soon")]:
        book.active.append(row)
    book.save(tmp_path / "new.xlsx")
    assert gathered(opened("x day", kinds=KINDS, path=tmp_path / "new.xlsx"), "id", 1) == (
        {"x": {2: 1.234, 3: None, 4: 5}, "day": {2: day, 3: day, 4: None}},
        ["12", "007", "13"],
        {"x": {3: "ask"}, "day": {4: "soon"}},
    )


def test_memory_does_not_grow_with_the_rows(source):
    def peak(count):
        opened = source("id,x,group\n" + "".join(f"r{row},{row}.5,g{row % 7}\n" for row in range(count)), "x group")
        tracemalloc.start()
        try:
            assert sum(len(batch.ids) for batch in opened.batches("id", 5000)) == count
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    assert peak(200_000) < 1.5 * peak(20_000)


def varied_file(chance):
    """A file, and the keys to read it with. What settles a column often comes in one row only, anywhere."""
    count, pick = chance.choice([3, 40, 900, 1700]), chance.choice

    def column(usual, *rare):
        texts = [usual(row) for row in range(count)]
        for text in chance.sample(rare, chance.randint(0, min(2, len(rare)))):
            texts[pick([0, count - 1, chance.randrange(count)])] = text
        return texts

    def moment(row):
        return datetime(2024, 1, 1) + timedelta(hours=5 * row, minutes=row % 60)

    berlin, number = ZoneInfo("Europe/Berlin"), chance.randint
    x = pick([
        lambda: column(lambda row: str(number(1, 900)), "", "NA", "2.5", "-999"),
        lambda: column(lambda row: f"{chance.gauss(0, 9):.2f}", "", "NA", "$1,200.50"),
        lambda: column(lambda row: f"{number(1, 9)}.{number(100, 999)}", "850", "2,5", "?"),
        lambda: column(lambda row: f"{number(1, 9)},{number(100, 999)}", "850", "0.5", "NA"),
        lambda: column(lambda row: f"{number(1, 99)},{number(0, 9)} %", "", "-"),
    ])()  # fmt: skip
    day = pick([
        lambda: column(lambda row: str(moment(row)), "", "n/a", "5 Jan 2024"),
        lambda: column(lambda row: f"{number(1, 12)}/{number(1, 12)}/2024", pick(["13/1/2024", "1/13/2024"]), ""),
        lambda: column(lambda row: f"{moment(row):%d.%m.%y %H:%M}", "", "01.02.50"),
        lambda: column(lambda row: str(45000 + row / 4), ""),
        lambda: column(
            lambda row: moment(row).replace(tzinfo=UTC).astimezone(berlin).isoformat(),
            "2024-01-05T12:00:00-05:00",
            "2024-01-05 12:00",
        ),
    ])()  # fmt: skip
    group = pick([
        lambda: column(lambda row: pick(["north", "south", "south", "South", "Zürich"]), "", "-", "all", "a\nb"),
        lambda: column(lambda row: pick(["1", "2", "03"]), "3", "4+", ""),
        lambda: column(lambda row: pick(["France", "Spain", "Africa"]), "World"),
        lambda: column(lambda row: pick(["north"] * 20 + ["north total"]), "Total"),
    ])()  # fmt: skip
    header = ["id", "x", "day", "group", "other"]
    rows = [[f"r{row}", *each, "z"] for row, each in enumerate(zip(x, day, group, strict=True))]
    total = str(sum(float(text) for text in x if text.isdigit()))
    for extra in chance.sample(
        [[[]], [header], [[], ["Summary"]], [["", "", "", "", "z"]], [["a"] * 7]], pick([0, 0, 1])
    ):
        at = pick([chance.randrange(count), 200, 201, 399, 400, 600])
        rows[at:at] = extra
    rows += pick([
        [], [], [], [[], ["Source: our own survey"]], [["Total", "1", "", "", ""]], [["", total, "", "", ""]],
        [["last", "", "", "all", "z"]], [[""] * 5] * 900, [[], *[["Note: a long story"]] * 450],
    ])  # fmt: skip
    text = io.StringIO()
    above, units = pick([[], [["New rows"], []]]), pick([[], [], [["", "(kg)", "", "", ""]]])
    csv.writer(text, delimiter=pick(",;\t")).writerows([*above, header, *units, *rows])
    content = text.getvalue().encode(pick(["utf-8", "utf-8", "cp1252", "utf-16"]))
    keys = {"totals": "drop", "repeated_header": "drop", "missing": ["-999"], "time_zone": "Asia/Tokyo"}
    keys = {key: value for key, value in keys.items() if chance.random() < 0.6}
    keys |= pick([{}, {}, {}, {"last_row": count // 2 + 5}, {"first_row": count // 2 + 5}])
    return gzip.compress(content) if chance.random() < 0.2 else content, count, keys


@pytest.mark.parametrize("seed", [*range(80), 376, 833, 980])
def test_batches_of_any_size_equal_read(seed, tmp_path, monkeypatch):
    monkeypatch.setattr(textfile, "BATCH_ROWS", 130)
    chance = random.Random(seed)
    content, count, keys = varied_file(chance)
    (path := tmp_path / "new.csv").write_bytes(content)
    names = chance.choice(["x day group", "x", "day group"])

    def outcome(action):
        try:
            return action(opened(names, kinds=KINDS, path=path, **keys))
        except InputError:
            return None

    whole = outcome(lambda source: (by_row(source.read()), [], {}))
    at_once = outcome(gathered)
    assert outcome(lambda source: gathered(source, size=chance.randint(1, 5) * (1 + count // 20))) == at_once
    assert at_once == whole or (whole is None and at_once[2])  # only a stray lets batches go where read() stops
