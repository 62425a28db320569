"""Every family gives the same shape of result, and a document in every template."""

import json

import numpy as np
import pytest
from pytest import approx

from tests.statistics.helpers import UNFIT_TO_PRINT, build, column, effect, sentences, simulated

PANEL = {"group": "treated", "unit": "site", "time": "year", "start": 3}
VARIANTS = {
    "ols": ("y", "units", {}),
    "logged": ("log(y)", "percent", {}),
    "linear probability": ("yes", "points", {}),
    "logit": ("yes", "points", {"family": "logit"}),
    "probit": ("yes", "points", {"family": "probit"}),
    "poisson": ("count", "percent", {"family": "poisson", "exposure": "w"}),
    "negative binomial": ("count", "percent", {"family": "negative_binomial"}),
    "absorb": ("y", "units", {"absorb": ["site", "year"], "se": {"cluster": "site"}}),
    "poisson absorb": ("count", "percent", {"family": "poisson", "absorb": ["site"]}),
    "instruments": ("y", "units", {"instruments": {"x": ["push"]}}),
    "weights": ("y", "units", {"weights": "w"}),
    "weighted logit": ("yes", "points", {"family": "logit", "weights": "w"}),
    "panel did": ("y", "units", {"did": PANEL}),
}


@pytest.fixture(scope="module")
def frame():
    random, frame = np.random.default_rng(1), simulated()
    frame = frame.assign(site=frame.index // 8, year=frame.index % 8, treated=1 * (frame.index < 160))
    count = random.negative_binomial(3, 3 / (3 + np.exp(0.2 * frame.x)))
    return frame.assign(yes=1 * (frame.y > 11.5), count=count, push=frame.x + random.normal(size=len(frame)))


@pytest.mark.parametrize("template", ["appendix", "brief", "update"])
@pytest.mark.parametrize("variant", VARIANTS)
def test_conformance(frame, variant, template):
    outcome, scale, settings = VARIANTS[variant]
    report = build(frame, f"{outcome} ~ x + z * d + g", template=template, **settings)
    assert report.document
    model = json.loads(json.dumps(report.results, allow_nan=False))["models"][0]
    assert model["n"] == len(frame)
    for rows in (model["coefficients"], model["centered"], model["effects"], model["predictions"]):
        assert np.all((column(rows, "conf_low") < column(rows)) & (column(rows) < column(rows, "conf_high")))
    for row in model["coefficients"]:
        assert (row["p_value"] < 0.05) == (row["conf_low"] * row["conf_high"] > 0)
    assert all(text and not UNFIT_TO_PRINT.search(text) for text in sentences(model))
    assert effect(model, "x", scale=scale)["conf_low"] > 0
    assert all(effect(model, name, scale=scale) for name in "zdg")
    assert effect(model, "z", d=0)["estimate"] != effect(model, "z", d=1)["estimate"]
    assert bool(model["predictions"]) == bool(model["centered"]) == (not model["absorbed"])
    if model["centered"]:
        assert model["centered"][-1]["estimate"] == approx(model["coefficients"][-1]["estimate"])
    robust = variant in ("linear probability", "weights", "weighted logit") or "poisson" in variant
    clustered = variant in ("absorb", "panel did")
    assert model["errors"]["kind"] == ("HC1" if robust else "cluster" if clustered else "classical")
