"""When a build is skipped, and when --watch may keep its fit."""

import sqlite3
from contextlib import closing
from pathlib import Path

import pandas as pd
import pytest

from reportgen.config.loader import load_config
from tests.run.project import MODEL, shops


def rebuilds(project):
    """Whether a build does any work. The one after it must not."""
    first, second = project.build(), project.build()
    assert first.status == 0 and "up to date" in second.out
    return "up to date" not in first.out


def test_a_setting_equal_to_its_default_is_a_change(project):
    def slope():
        return next(row["estimate"] for row in project.results()["models"][0]["effects"] if row["kind"] == "change")

    project.data(shops().assign(day=pd.date_range("2010-01-01", periods=90, freq="40D")))
    models = [{"formula": "sales ~ day"}]
    project.config(models=models, variables={"day": {"label": "date"}})
    assert rebuilds(project)
    yearly = slope()
    project.config(models=models, variables={"day": {"label": "date", "step": 1}})
    assert rebuilds(project) and yearly / slope() == pytest.approx(365.25, rel=1e-3)


@pytest.mark.parametrize("library", ["python_calamine", "babel", "xlsxwriter", "tinycss2"])
def test_another_version_of_any_library_is_a_change(project, monkeypatch, library):
    assert rebuilds(project)
    record = Path("site", f"{library}-999.dist-info")
    record.mkdir(parents=True)
    (record / "METADATA").write_text(f"Name: {library}\nVersion: 999\n")
    monkeypatch.syspath_prepend(project.folder / "site")
    assert rebuilds(project)


def test_the_same_rows_from_another_database_are_a_change(project):
    for name in ("first.db", "second.db"):
        with closing(sqlite3.connect(name)) as database:
            shops().to_sql("shops", database)
        project.config(data={"url": f"sqlite:///{name}", "query": "select * from shops"})
        assert rebuilds(project) and project.results()["provenance"]["data"] == name


def test_moving_a_template_is_a_change(project):
    Path("house/a").mkdir(parents=True)
    Path("house/a/custom.css").write_text("p { color: red }")
    project.config(templates="house")
    assert rebuilds(project)
    Path("house/a/custom.css").rename("house/custom.css")
    assert rebuilds(project)


@pytest.mark.parametrize(
    ("keys", "same_fit"),
    [
        ({"title": "Shops", "template": "brief", "language": "de"}, True),
        ({"variables": {"spend": {"label": "outlay"}}}, True),
        ({"variables": {"spend": {"step": 1}}}, False),
        ({"variables": {"spend": {"unit": "%"}}}, False),
        ({"standardized": True}, False),
        ({"data": {"path": "shops.csv", "derive": {"b": "spend", "a": "sales"}}}, False),
    ],
)
def test_a_fit_is_kept_only_where_words_or_looks_change(keys, same_fit):
    base = {"data": {"path": "shops.csv", "derive": {"a": "sales", "b": "spend"}}, "models": [MODEL]}
    assert (load_config(base).computed_from() == load_config(base | keys).computed_from()) == same_fit
