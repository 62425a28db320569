import json
import runpy
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

import reportgen
from tests.run.project import MODEL, ROOT, contents, shops

STORED = Path(__file__).with_name("results-v1.json")


def page(folder):
    return (folder / "report.html").read_text(encoding="utf-8")


def marked(project, **keys):
    """An update whose sentences are replaced by marks, so that the tests don't depend on their wording."""
    wording = {"update.rows": "ROWS {then} {now}.", "update.model_changed": "CHANGED {keys}."}
    project.config(template="update", wording=wording, **keys)


@pytest.mark.parametrize("since", ["then", "then/results.json", STORED])
def test_an_update_gives_the_rows_then_and_now(project, since):
    project.build("--out", "then")
    project.data(shops(rows=40))
    marked(project)
    assert project.build("--since", since, formats="html").status == 0
    assert "ROWS 90 120" in page(project.out) and "CHANGED" not in page(project.out)
    assert "<figure" in page(project.out)


def test_a_changed_model_is_named(project):
    project.build("--out", "then")
    marked(project, models=[MODEL | {"formula": "sales ~ spend"}])
    project.build("--since", "then", formats="html")
    assert "CHANGED formula" in page(project.out)


def test_each_group_is_compared_with_its_own_past(project):
    marked(project, by="region")
    project.data(shops()[5:])
    project.build("--out", "then")
    project.data(shops(regions=("east", "north", "south"), rows=40))
    assert project.build("--since", "then", formats="html").status == 0
    assert "ROWS 25 40" in page(project.out / "east") and "ROWS 30 40" in page(project.out / "north")
    assert "ROWS" not in page(project.out / "south")
    assert "ROWS 25 40" in reportgen.build("shops.yaml", group="east", since="then").html


def test_a_change_in_the_earlier_run_is_a_reason_to_build(project):
    marked(project)
    project.build("--out", "then")
    project.build("--since", "then")
    assert "up to date" in project.build("--since", "then").out
    shutil.copy(STORED, "then/results.json")
    assert "up to date" not in project.build("--since", "then").out


@pytest.mark.parametrize("keys", [{}, {"by": "region"}])
@pytest.mark.parametrize("text", [None, "{", "[]", json.dumps({"format_version": 2, "models": []})])
def test_an_unusable_earlier_run_is_refused(project, text, keys):
    marked(project, **keys)
    if text:
        Path("then/east").mkdir(parents=True)
        Path("then", "east" if keys else "", "results.json").write_text(text)
    failed = project.build("--since", "then")
    assert failed.status == 2 and "--since" in failed.err and not project.out.parent.exists()


def test_the_monthly_example_finds_the_norths_new_promotion(project):
    Path("examples").mkdir()
    shutil.copytree(ROOT / "configs", "configs")
    runpy.run_path(ROOT / "examples" / "make_sales.py")["write"](Path("examples/sales.db"))
    build = ["build", "configs/monthly.yaml", "--format", "html,json", "--jobs", 1]
    assert project.run(*build, "--set", "month=2025-05", "--out", "may").status == 0
    june = [*build, "--set", "month=2025-06", "--out", "june", "--since", "may"]
    assert project.run(*june).status == 0 and "up to date" in project.run(*june).out
    for month, rows, clear in (("may", 60, False), ("june", 72, True)):
        [model] = json.loads(Path(month, "north/results.json").read_bytes())["models"]
        [promotion] = [row for row in model["effects"] if row["variable"] == "promotion"]
        assert (model["n"], promotion["conf_low"] > 0) == (rows, clear)
    assert "<figure" in page(Path("june/north"))


def test_credentials_reach_no_output(project, monkeypatch):
    with closing(sqlite3.connect("shops.db")) as database:
        shops().to_sql("shops", database)
    monkeypatch.setenv("SHOPS_URL", "sqlite://reader7:s3cret@/shops.db")
    for query, status in (("select * from shops", 0), ("select * from absent", 2)):
        project.config(data={"url": "${SHOPS_URL}", "query": query})
        done = project.build(formats="html,json,tex")
        printed = b"".join([*contents(project.out).values(), done.out.encode(), done.err.encode()])
        assert done.status == status and b"s3cret" not in printed and b"reader7" not in printed
