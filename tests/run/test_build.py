import json
import os
import sys
import webbrowser
from functools import partialmethod

import numpy as np
import pytest

import reportgen
from reportgen.study.loading import Dataset
from tests.run.project import MODEL, contents, shops


def test_a_build_writes_the_least_squares_fit(project):
    done = project.build(formats="html,json")
    assert (done.status, done.err) == (0, "") and "report.html" in done.out
    data = shops()
    design = np.column_stack([np.ones(len(data)), data.spend, data.kind == "street"])
    found = [row["estimate"] for row in project.results()["models"][0]["coefficients"]]
    np.testing.assert_allclose(found, np.linalg.lstsq(design, data.sales)[0])


def test_a_rerun_is_skipped_until_an_input_or_an_output_changes(project):
    def skipped(*arguments, **options):
        return "up to date" in project.build(*arguments, **options).out

    assert not skipped() and skipped() and not skipped("--force")
    project.data(shops(seed=2))
    assert not skipped() and skipped()
    (project.folder / "house").mkdir()
    project.config(templates="house")
    assert not skipped() and skipped()
    (project.folder / "house" / "custom.css").write_text("p { color: red }")
    assert not skipped() and skipped()
    (project.out / "results.json").unlink()
    assert not skipped() and not skipped(formats="html")
    assert not (project.out / "results.json").exists()


def test_a_changed_style_file_is_rebuilt(project):
    project.config(brand={"style": "house.mplstyle"})
    for color in ("fdf6e3", "eef6ff"):
        (project.folder / "house.mplstyle").write_text(f"axes.facecolor: {color}")
        assert "Wrote" in project.build(formats="html").out
        assert f'fill="#{color}"' in (project.out / "report.html").read_text(encoding="utf-8")
    assert "up to date" in project.build(formats="html").out


@pytest.mark.parametrize(
    ("keys", "status"),
    [
        ({"titel": "x"}, 2),
        ({"data": "absent.csv"}, 2),
        ({"models": [MODEL, {"formula": "sales ~ absent"}]}, 2),
        ({"models": [MODEL, {"formula": "sales ~ log(spend - 5)"}]}, 2),
        ({"sections": ["changes"]}, 2),
        ({"checks": {"min_rows": 1000}}, 3),
    ],
)
def test_a_failed_build_leaves_the_last_report(project, keys, status):
    project.build(formats="html,json")
    before = contents(project.out.parent)
    project.config(**keys)
    failed = project.build(formats="html,json")
    assert (failed.status, failed.out) == (status, "") and failed.err.startswith("reportgen: ")
    assert contents(project.out.parent) == before


def test_a_report_inside_its_templates_folder_is_not_its_own_input(project):
    project.config(templates=".")
    project.build()
    assert "up to date" in project.build().out


def test_an_output_that_cannot_be_written_is_status_1(project):
    assert project.build("--out", "shops.csv").status == 1


@pytest.mark.parametrize("arguments", [["--format", "pfd"], ["--since", "reports"], ["--set", "month=1"]])
def test_options_that_cannot_apply_are_refused(project, arguments):
    assert project.build(*arguments).status == 2
    assert not project.out.parent.exists()


def test_progress_shows_only_on_a_terminal(project, monkeypatch):
    assert project.build().err == ""
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    shown = project.build("--force").err
    assert "Fitting main" in shown and "\n" not in shown and shown.endswith("\r\x1b[K")


def test_a_suspected_missing_code_is_pointed_out_at_once(project):
    data = shops()
    project.data(data.assign(spend=data.spend.mask(data.index % 9 == 0, -999)))
    done = project.build()
    assert done.status == 0 and "999" in done.err


@pytest.mark.parametrize(("keys", "page"), [({}, "report.html"), ({"by": "region"}, "index.html")])
def test_open_shows_the_first_page(project, monkeypatch, keys, page):
    opened = []
    monkeypatch.setattr(webbrowser, "open", opened.append)
    project.config(**keys)
    project.build("--open", formats="html")
    assert opened == [(project.out / page).as_uri()]


def test_remarks_on_the_source_are_made_once(project, monkeypatch):
    remark = "shops.csv was read as cp1252."
    monkeypatch.setattr(Dataset, "__init__", partialmethod(with_remarks, Dataset.__init__, (remark,)))
    assert project.run("explain", "shops.csv", "sales ~ spend").err == project.build().err == f"reportgen: {remark}\n"
    with pytest.warns(UserWarning, match=remark):
        reportgen.build("shops.yaml")
    project.config(by="region")
    assert project.build().err == f"reportgen: {remark}\n"


def with_remarks(dataset, original, remarks, /, *arguments, **keys):
    original(dataset, *arguments, **keys)
    object.__setattr__(dataset, "remarks", remarks)


def test_schema_prints_a_json_schema(project):
    assert set(json.loads(project.run("schema").out)["required"]) == {"data", "models"}


def test_explain_prints_the_fit_and_writes_nothing(project):
    data, before = shops(), os.listdir()
    data.assign(spend=data.spend.mask(data.index < 13)).to_csv("shops.csv", index=False)
    done = project.run("explain", "shops.csv", "sales ~ spend")
    assert done.status == 0 and os.listdir() == before
    assert f"{np.polyfit(data.spend[13:], data.sales[13:], 1)[0]:.3f}" in done.out
    assert "77" in done.out and "13" in done.out


def test_explain_speaks_of_no_config(project):
    failed = project.run("explain", "shops.csv", "sales ~ spent")
    assert failed.status == 2 and "'spend'" in failed.err and "config" not in failed.err
    failed = project.run("explain", "shops.csv", "sales ~ log(spend - 5)")
    assert failed.status == 2 and "config (" not in failed.err


def test_explain_sends_no_control_characters_to_the_terminal(project):
    project.data(shops().replace({"street": "st\x1b[31mreet"}))
    done = project.run("explain", "shops.csv", "sales ~ kind")
    assert done.status == 0 and "\x1b" not in done.out
