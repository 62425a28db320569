"""The example's job, month after month into one folder of runs, with one fault after another."""

import html
import json
import re
import runpy
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pypdfium2
import pytest

from tests.run.project import ROOT

FAULTS = {
    "2025-02": "update sales set sold = sold / 10 where month = '2025-02' and region = 'east'",
    "2025-03": "update sales set price = price / 1000 where month = '2025-03' and region = 'south' and store = 4",
    "2025-04": "delete from sales where month = '2025-04' and region = 'west'",
    "2025-05": "drop table sales",
}


@pytest.fixture
def month(project):
    Path("examples").mkdir()
    shutil.copytree(ROOT / "configs", "configs")
    write = runpy.run_path(ROOT / "examples" / "make_sales.py")["write"]

    def run(name, fault="", formats="html,json"):
        write(Path("examples/sales.db"))  # last month's fault has been mended
        with closing(sqlite3.connect("examples/sales.db")) as database, database:
            database.execute(fault)
        options = [
            "--format",
            formats,
            "--jobs",
            1,
            "--set",
            f"month={name}",
            "--out",
            f"runs/{name}",
            "--since",
            "runs",
        ]
        return project.run("build", "configs/monthly.yaml", *options)

    return run


def text(path):
    page = re.sub(r"(?s)<(style|svg)\b.*?</\1>|<[^>]+>", " ", Path("runs", path).read_text(encoding="utf-8"))
    return " ".join(html.unescape(page).split())


def test_six_months_with_a_fault_in_each_of_four(month):
    january = month("2025-01")
    assert (january.status, january.err) == (0, "") and "first run" in text("2025-01/east/report.html")

    february = month("2025-02", FAULTS["2025-02"])
    assert february.status == 0 and re.search(r"region 'east': In February 2025, sales are \d\d packs", february.err)
    assert re.search(r"In brief Check the data", text("2025-02/east/report.html"))
    assert "The data for East look wrong" in text("2025-02/index.html")
    assert "The drivers are as before" in text("2025-02/north/report.html")

    march = month("2025-03", FAULTS["2025-03"])
    assert march.status == 0 and re.search(r"region 'south': .* price is \$0.00\d+ for store 4", march.err)
    assert "has moved only because of the unusual values" in text("2025-03/south/report.html")
    assert "252 store-months, against 228" in text("2025-03/east/report.html")  # January's, since February's was broken

    april = month("2025-04", FAULTS["2025-04"])
    assert april.status == 1 and "region 'west' has no rows after March 2025" in april.err
    assert "West: There are no rows after March 2025" in text("2025-04/index.html")
    assert not Path("runs/2025-04/west").exists() and Path("runs/2025-04/north").exists()

    assert month("2025-05", FAULTS["2025-05"]).status == 2

    june = month("2025-06")
    assert (june.status, june.err) == (0, "") and "up to date" in month("2025-06").out
    assert "288 store-months, against 264" in text("2025-06/east/report.html")
    assert "288 store-months, against 252" in text("2025-06/west/report.html")
    assert re.search(
        r"June 2025 Total sales lay above the expected range in North.* North Above", text("2025-06/index.html")
    )

    assert "no new rows" in month("2025-07").err and "no new rows" in text("2025-07/east/report.html")


def test_a_failed_check_withholds_one_group(month):
    done = month("2025-06", "update sales set price = null where region = 'east' and store < 3")
    assert done.status == 1 and "region 'east' is withheld" in done.err and "max_dropped" in done.err
    assert "East: Its report is held back" in text("2025-06/index.html") and "max_dropped" not in text(
        "2025-06/index.html"
    )
    assert sorted(path.parent.name for path in Path("runs").glob("*/*/results.json")) == ["north", "south", "west"]
    assert month("2025-05", "update sales set price = null where store < 3").status == 3


def test_the_update_is_one_page_that_names_its_period(month):
    month("2025-05", formats="json")
    month("2025-06", formats="json,pdf")
    assert json.loads(Path("runs/2025-06/north/results.json").read_bytes())["title"] == "Sales in June 2025: North"
    for path in Path("runs/2025-06").glob("*/report.pdf"):
        with closing(pypdfium2.PdfDocument(path)) as pages:
            assert len(pages) == 1
