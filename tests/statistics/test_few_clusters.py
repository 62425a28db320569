"""A predictor that varies in few clusters. `tests.benchmarks.few_clusters` measures the error rates."""

import numpy as np
import pytest

from tests.compose.reports import all_text
from tests.statistics.helpers import UNFIT_TO_PRINT, build, codes, effect, fit, simulated

FRAME = simulated().assign(site=lambda f: f.index // 10, year=lambda f: f.index % 10)
CLUSTERS = {"cluster": "site"}


def treated(count):
    return FRAME.assign(
        treated=1 * (FRAME.site < count), y=FRAME.y + np.random.default_rng(1).normal(size=40)[FRAME.site]
    )


@pytest.mark.parametrize(("count", "corrected"), [(2, True), (4, True), (20, False)])
def test_cr2_takes_over_only_where_it_is_much_wider(count, corrected):
    chosen, usual, careful = (
        fit(treated(count), "y ~ treated + x", se=CLUSTERS | kind) for kind in ({}, {"kind": "CR1"}, {"kind": "CR2"})
    )
    assert chosen["coefficients"] == (careful if corrected else usual)["coefficients"]
    assert chosen["errors"]["corrected"] == ("few_clusters" in codes(chosen)) == corrected


def test_only_the_focus_decides():
    assert not fit(treated(2), "y ~ treated + x", se=CLUSTERS, focus=["x"])["errors"]["corrected"]


@pytest.mark.parametrize("template", ["appendix", "brief", "update"])
@pytest.mark.parametrize(
    ("formula", "settings"),
    [
        ("y ~ treated + x", {"se": CLUSTERS}),
        ("y ~ treated * x", {"se": CLUSTERS}),
        ("I(y > 11) ~ treated + x", {"se": CLUSTERS, "family": "logit"}),
        ("y ~ x", {"did": {"group": "treated", "unit": "site", "time": "year", "start": 5}}),
        ("y ~ treated * d", {"se": CLUSTERS, "did": {"group": "treated", "period": "d"}}),
    ],
)
def test_one_cluster_gets_an_estimate_and_no_interval(formula, settings, template):
    report = build(treated(1), formula, template=template, **settings)
    [model] = report.results["models"]
    found = model.get("did") or effect(model, "treated")
    assert found["estimate"] and (found["conf_low"], found["conf_high"], found["p_value"]) == (None, None, None)
    text = all_text(report.document)
    assert "no interval and no test" in text and not UNFIT_TO_PRINT.search(text.replace("{", "").replace("}", ""))
    assert "nan" not in report.html.partition("</style>")[2].lower().replace("provenance", "").partition("base64")[0]
