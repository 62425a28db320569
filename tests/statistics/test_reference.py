"""Every case that tests/reference/make.R computed in R."""

import json
import re

import pandas as pd
import pytest
from pytest import approx

from tests.statistics.helpers import ROOT, effect, fit

CASES = json.loads((ROOT / "tests/reference/values.json").read_text())["cases"]


def bare(term):
    """R writes genderfemale for gender[female]."""
    return re.sub(r"[\[\]() ]|degree ?=|raw ?= ?\w+", "", term.replace("did", "treatment"))


def same(ours, theirs, fields, tolerance=2e-6, times=1):
    assert [ours[field] for field in fields] == approx([times * theirs[field] for field in fields], rel=tolerance)


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["name"])
def test_matches_r(case):
    frame = pd.read_csv(ROOT / case["data"])
    data = {"derive": case["derive"], "survey": case["survey"] or None}
    model = fit(frame, variables=case["variables"], data=data, **case["model"])
    assert model["n"] == case["n"]
    rows = (row for row in model["coefficients"] if row["estimate"] is not None)
    ours = {bare(":".join(filter(None, [row.get("category"), row["term"]]))): row for row in rows}
    assert len(ours) == len(case["coefficients"])
    for row in case["coefficients"]:
        same(ours[bare(row["term"])], row, ("estimate", "std_error"), case["tolerance"])
        same(ours[bare(row["term"])], row, ("p_value",), 500 * case["tolerance"])
    for name, value in case["extra"].items():
        check_extra(model, name, value)


def check_extra(model, name, value):
    match name:
        case "r_squared" | "adjusted_r_squared" | "within_r_squared" | "log_likelihood" | "dispersion":
            assert model["statistics"][name] == approx(value)
        case "df" | "lags":
            assert model["errors"][name] == value
        case "theta":
            assert 1 / model["statistics"]["alpha"] == approx(value, rel=1e-5)
        case "prediction":
            same(model["predictions"][0], value, ("estimate", "conf_low", "conf_high", "pred_low", "pred_high"))
        case "not_estimable":
            assert [bare(row["term"]) for row in model["coefficients"] if row["estimate"] is None] == value
        case "first_stage_f":
            assert model["first_stages"][0]["test"]["statistic"] == approx(value)
        case "sargan":
            # Under robust errors the test is Hansen's, which has the same degrees of freedom.
            classical = model["errors"]["kind"] == "classical"
            same(model["overidentification"], value, ("df", "statistic", "p_value") if classical else ("df",))
        case "avg_comparisons":
            for row in value:
                level = row["contrast"].split(" - ")[0] if " - " in row["contrast"] else None
                ours = effect(model, row["variable"], scale="points", level=level)
                same(ours, row, ("estimate", "std_error", "conf_low", "conf_high"), 1e-4, times=100)
        case "event_study":
            for ours, row in zip(model["did"]["events"], value, strict=True):
                same(ours, row, ("time", "estimate", "std_error", "p_value"))
        case "last_test":
            same(model["tests"][-1], value, ("statistic", "df_denominator", "p_value"), 1e-5)
        case "spreads":
            assert sorted(row["sd"] for row in model["variance"]) == approx(sorted(value), rel=1e-3)
        case "dfs":
            assert [row["df"] for row in model["coefficients"]] == approx(value, rel=1e-3)
        case "thresholds":
            for ours, row in zip(model["thresholds"], value, strict=True):
                same(ours, row, ("estimate", "std_error"))
        case "drift":
            tests = [row["statistic"] for row in model["tests"] if row["kind"] == "proportional_hazards"]
            assert sorted(tests) == approx(sorted(value), rel=1e-5)
        case "survival":
            same(model["predictions"][0], value, ("estimate", "conf_low", "conf_high"))
        case "reference_time":
            assert model["did"]["reference"] == value
        case "pre_trend":
            assert list(model["did"]["pre_trend"].values()) == approx(list(value.values()))
        case _:
            assert name in ("kept", "theta_std_error")  # a convention that we don't follow; a number we don't print
