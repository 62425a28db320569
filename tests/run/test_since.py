import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

import reportgen
from tests.run.project import MODEL, contents, shops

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
    assert "The drivers are as before" in page(project.out)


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
    done = project.build("--since", "then", formats="html")
    assert done.status == 1 and "region 'west' has no rows, though the last run had some" in done.err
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


def test_a_folder_of_runs_gives_the_last_one_before_this(project):
    marked(project)
    for run, rows in (("2025-9", 30), ("2025-10", 40), ("2025-12", 60), ("2025-11", 50)):
        project.data(shops(rows=rows))
        assert project.build("--out", f"runs/{run}", "--since", "runs", formats="html,json").status == 0
    assert "first run" in page(Path("runs/2025-9")) and "ROWS 120 150" in page(Path("runs/2025-11"))
    assert "ROWS 180 150" in reportgen.build("shops.yaml", since="runs").html


def test_a_title_quotes_a_value_from_the_command_line(project):
    project.config(title="Shops of {{ owner }}")
    assert project.build("--set", "owner=A & B").status == 0 and project.results()["title"] == "Shops of A & B"
    assert "--set owner=VALUE" in project.build().err


def test_credentials_reach_no_output(project, monkeypatch):
    with closing(sqlite3.connect("shops.db")) as database:
        shops().to_sql("shops", database)
    monkeypatch.setenv("SHOPS_URL", "sqlite://reader7:s3cret@/shops.db")
    for query, status in (("select * from shops", 0), ("select * from absent", 2)):
        project.config(data={"url": "${SHOPS_URL}", "query": query})
        done = project.build(formats="html,json,tex")
        printed = b"".join([*contents(project.out).values(), done.out.encode(), done.err.encode()])
        assert done.status == status and b"s3cret" not in printed and b"reader7" not in printed
