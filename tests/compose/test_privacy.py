"""A report that goes to a client gives away no one row, and no other client."""

import json

import numpy as np
import pytest

import reportgen
from reportgen.document.blocks import Figure
from reportgen.document.charts import Points
from tests.compose.reports import build, of_kind, simulated

DATA = simulated(n=120)


def rows_drawn(report):
    """How many rows' outcomes or predictors can be read from the charts."""
    panels = (panel for figure in of_kind(report.document, Figure) for panel in figure.chart.panels)
    drawn = [
        value for panel in panels for dots in panel.layers if isinstance(dots, Points) for value in dots.x + dots.y
    ]
    assert drawn
    return int(np.isin(DATA[["x", "z", "y"]], drawn).any(axis=1).sum())


@pytest.mark.parametrize("formula", ["y ~ x", "y ~ x * arm", "y ~ x * z", "y ~ x + I(x^2) + z"])
def test_a_brief_draws_rows_only_on_request_and_an_appendix_can_decline_to(formula):
    assert rows_drawn(build(formula, data=DATA, template="brief")) == 0
    assert rows_drawn(build(formula, data=DATA, dots="averages")) == 0
    assert rows_drawn(build(formula, data=DATA, template="brief", dots="rows")) > 100
    assert rows_drawn(build(formula, data=DATA)) > 100


def test_dots_are_averages_of_five_rows_or_more():
    data = DATA.head(23)
    [figure] = of_kind(build("y ~ x", data=data, template="brief").document, Figure)
    dots, rest = figure.chart.panels[0].layers[0], data.sort_values("x")
    for x, y in zip(dots.x, dots.y, strict=True):
        size = int(np.argmax(np.isclose(rest.x.expanding().mean(), x))) + 1
        assert size >= 5 and y == pytest.approx(rest.y[:size].mean())
        rest = rest[size:]


def test_one_groups_report_names_no_other():
    data = DATA.assign(
        client=np.resize(["Acme", "Borealis", "Cobalt"], 120), branch=np.resize(["Oslo", "Rome", "Bern"], 120)
    )
    config = {
        "by": "client",
        "data": {"filter": "client != 'Cobalt' and x > -2", "derive": {"v": "ifelse(branch == 'Rome', 2 * z, z)"}},
        "models": [{"formula": "y ~ x + v", "filter": "client in ['Acme', 'Borealis'] and z < 2"}],
    }
    report = reportgen.build(config, data, group="Acme")
    text = report.html + json.dumps(report.results)
    assert not [name for name in ("Borealis", "Cobalt", "Rome") if name in text]
    assert report.results["models"][0]["n"] == len(data.query("client == 'Acme' and x > -2 and z < 2"))
