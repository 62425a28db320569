import json
import re
from html import unescape

import numpy as np
import pytest
from matplotlib.figure import Figure

import reportgen
from tests.run.project import MODEL, ROOT, shops


def test_a_path_a_dict_and_a_dataframe_agree(tmp_path):
    shops().to_csv(tmp_path / "shops.csv", index=False)
    (tmp_path / "shops.yaml").write_text(json.dumps({"data": "shops.csv", "models": [MODEL]}))
    reports = [
        reportgen.build(str(tmp_path / "shops.yaml")),
        reportgen.build({"data": tmp_path / "shops.csv", "models": [MODEL]}),
        reportgen.build({"models": [MODEL]}, shops()),
    ]
    assert all(report.coefficients.equals(reports[0].coefficients) for report in reports)
    assert reportgen.build(tmp_path / "shops.yaml", shops(rows=10)).results["models"][0]["n"] == 30


def test_frames_hold_the_rows_of_the_results():
    """R gives these for lm(mpg ~ wt * am, mtcars)."""
    report = reportgen.build(ROOT / "configs" / "cars.yaml")
    np.testing.assert_allclose(report.coefficients.estimate, [31.4161, -3.7859, 14.8784, -5.2984], atol=1e-4)
    for name in ("coefficients", "centered", "effects", "predictions", "notes"):
        frame = getattr(report, name)
        assert len(frame) == len(report.results["models"][0][name]) and set(frame.model) == {"model-1"}


def test_an_empty_frame_still_has_its_columns():
    report = reportgen.build({"models": [{"formula": "sales ~ 1"}]}, shops())
    assert report.effects.empty and report.effects.query("kind == 'change' and estimate > 0").empty
    assert list(report.notes.code) == []


def test_the_dataframe_is_left_as_it_was():
    data = shops()
    reportgen.build({"data": {"derive": {"spend": "spend * 2"}}, "models": [MODEL]}, data)
    assert data.equals(shops())


def test_save_and_a_notebooks_display(tmp_path):
    report = reportgen.build({"title": '"Shops" & <b>', "models": [MODEL]}, shops())
    html, results = report.save(tmp_path / "out", "json,html")
    assert json.loads(results.read_bytes()) == report.results
    frame = report._repr_html_()
    assert frame.count("<") == 2
    assert unescape(frame.split('srcdoc="')[1].split('"')[0]) == html.read_text(encoding="utf-8")


def test_figures_are_matplotlib_s_and_the_caller_s_to_change(tmp_path):
    report = reportgen.build(ROOT / "configs" / "cars.yaml")
    page = report.html
    assert list(report.figures) == re.findall(r'<figure id="(.*?)" class="chart"', page) != []
    figure = report.figures["figure-1"]
    assert isinstance(figure, Figure) and figure._repr_png_().startswith(b"\x89PNG")
    figure.axes[0].set_xlabel("Changed")
    report.figures["figure-1"].savefig(tmp_path / "one.svg")
    assert "Changed" in (tmp_path / "one.svg").read_text(encoding="utf-8") and report.html == page


def test_one_group_of_many():
    config = {"by": "region", "models": [MODEL]}
    assert reportgen.build(config, shops(), group="east").results["models"][0]["n"] == 30
    with pytest.raises(reportgen.InputError, match="east, north, west"):
        reportgen.build(config, shops())


@pytest.mark.parametrize(
    ("arguments", "error"),
    [
        (({"models": [MODEL]},), reportgen.InputError),
        (({"models": [MODEL]}, "shops.csv"), reportgen.InputError),
        ((shops(),), reportgen.InputError),
        (({"models": [MODEL], "checks": {"forbid_notes": "typo"}}, shops()), reportgen.InputError),
        (({"models": [MODEL], "checks": {"min_rows": 91}}, shops()), reportgen.CheckError),
    ],
)
def test_failures_are_our_own_errors(arguments, error):
    with pytest.raises(error):
        reportgen.build(*arguments)
