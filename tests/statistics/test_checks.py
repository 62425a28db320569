"""Each check fires on the fault that it names, and a clean model gets no note."""

import re

import numpy as np
import pytest

import reportgen
from tests.statistics.helpers import ROOT, UNFIT_TO_PRINT, codes, fit, sentences, simulated

RANDOM = np.random.default_rng(1)
FRAME = simulated().assign(
    x=lambda f: f.x - 5,
    z=lambda f: f.z - 4,
    row=lambda f: f.index,
    unit=lambda f: f.index // 8,
    year=lambda f: f.index % 8,
    treated=lambda f: 1 * (f.unit < 25),
    other=RANDOM.normal(size=400),
    count=RANDOM.poisson(4, 400),
    lumpy=RANDOM.negative_binomial(1, 0.2, 400),
)
PANEL = {"group": "treated", "unit": "unit", "time": "year", "start": 4}
INSTRUMENTED = {"x": "z + w + other", "y": "x + noise"}
# The columns to change, the formula, and other settings.
# These need series, and are tested with them.
IN_TIME = ("shared_trend", "short_panel", "unusual_latest", "unusual_earlier", "levels_changed")
FAULTS = {
    "rows_dropped": ({"x": FRAME.x.where(FRAME.row > 3)}, "y ~ x", {}),
    "stored_column": ({"z": "x ** 2"}, "y ~ x + z", {}),
    "suspected_missing_code": ({"x": FRAME.x.abs().round().where(FRAME.row > 9, -999)}, "y ~ x", {}),
    "step_beyond_data": ({"x": "x / 100"}, "y ~ x", {}),
    "id_as_category": ({"site": "row // 2"}, "y ~ C(site)", {}),
    "one_row_group": ({"g": FRAME.g.where(FRAME.row > 0, "e")}, "y ~ g", {"se": "HC1"}),
    "skewness": ({"y": "exp(1.5 * noise)"}, "y ~ x", {}),
    "off_the_scale": ({"y": "1 * (x > -0.4) + 1 * (x > 0) + 1 * (x > 0.4)"}, "y ~ x", {}),
    "proportional_odds": ({"y": "(noise > 0) * (1 + 1 * (2 * x + other > 0))"}, "y ~ x", {"family": "ordered_logit"}),
    "proportional_hazards": ({"y": "exp(noise * (0.2 + 2 * d))", "z": 1}, "Surv(y, z) ~ d", {"family": "cox"}),
    "singular_fit": ({"y": "x + 2 * (row % 2) + noise / 9"}, "y ~ x + (1 | unit)", {}),
    "few_groups": ({}, "y ~ x + (1 | g)", {}),
    "within_and_between": ({"x": "unit / 9 + other", "y": "unit / 9 - other + noise"}, "y ~ x + (1 | unit)", {}),
    "few_events": ({"y": "1 * (chance < 0.03)"}, "y ~ x + z", {"family": "logit"}),
    "few_clusters": ({}, "y ~ x", {"se": {"cluster": "year"}}),
    "intercept_outside_data": ({}, "y ~ w", {}),
    "extrapolation": ({}, "y ~ x", {"predict": [{"x": 20}]}),
    "missing_main_term": ({}, "y ~ x + x:z", {}),
    "perfect_fit": ({"y": "2 * x + 1"}, "y ~ x", {}),
    "turning_point_outside_data": ({"y": "(x + 7) ** 2 + noise"}, "y ~ x + I(x^2)", {}),
    "unsupported_turn": ({"y": "0.06 * (x + 3) ** 2 + noise"}, "y ~ x + I(x^2)", {}),
    "thin_data": ({"z": "z + 3 * d", "y": "d * (z - 1.5) * 2 + noise * 6"}, "y ~ d * z", {}),
    "masked_subgroups": ({"y": "x * (2 * d - 1) + noise"}, "y ~ x + d", {}),
    "missed_curvature": ({"y": "x + 0.2 * x ** 2 + noise"}, "y ~ x", {}),
    "near_collinearity": ({"z": "x + other / 5"}, "y ~ x + z", {}),
    "probability_out_of_range": ({"y": "1 * (x + noise > 0)"}, "y ~ x", {}),
    "unequal_variance": ({"d": "1 * (row < 40)", "y": "d + noise * (1 + 6 * d) - d * @offset"}, "y ~ d", {}),
    "influential_rows": ({"x": "x + 60 * (row == 0)", "y": "noise + 25 * (row == 0)"}, "y ~ x", {}),
    "overdispersion": ({}, "lumpy ~ x", {"family": "poisson"}),
    "serial_correlation": ({"y": FRAME.noise.rolling(5, min_periods=1).sum()}, "y ~ x", {"data": {"time": "row"}}),
    "weak_instrument": ({}, "y ~ x", {"instruments": {"x": ["other"]}}),
    "instruments_disagree": (INSTRUMENTED | {"y": "x + 2 * w + noise"}, "y ~ x", {"instruments": {"x": ["z", "w"]}}),
    "few_treated_clusters": ({"treated": "1 * (unit < 2)"}, "y ~ 1", {"did": PANEL}),
    "staggered_timing": ({"d": "1 * (year > unit % 12)"}, "y ~ d", {"absorb": ["unit", "year"]}),
    "pre_trend": ({"y": "noise + treated * year"}, "y ~ 1", {"did": PANEL}),
}
# The columns to change, for y ~ x and then y ~ x + z.
BETWEEN_MODELS = {
    "different_rows": {"z": FRAME.z.where(FRAME.row > 9)},
    "sign_change": {"z": "x + other", "y": "2 * z - x + noise"},
    "collapse": {"z": "x + other", "y": "2 * z + noise"},
}
CLEAN = [
    ({}, "y ~ x + z + d + g", {"data": {"time": "row"}}),
    ({"y": "x * z + noise"}, "y ~ x * z + g", {"se": "HC3"}),
    ({"y": "-0.3 * x ** 2 + noise"}, "y ~ x + I(x^2)", {}),
    ({"y": "1 * (chance < 1 / (1 + exp(-x / 2)))"}, "y ~ x + d", {"family": "logit"}),
    ({}, "count ~ x + g", {"family": "poisson"}),
    ({}, "y ~ x + z + d", {"absorb": ["unit"], "se": {"cluster": "unit"}}),
    (INSTRUMENTED, "y ~ x", {"instruments": {"x": ["z", "w"]}}),
    ({}, "y ~ x + z + d", {"did": PANEL}),
]


def changed(changes):
    frame, offset = FRAME.copy(), 7 * FRAME.noise[:40].mean() - FRAME.noise[40:].mean() - 0.4
    for name, value in changes.items():
        frame[name] = frame.eval(value, local_dict={"offset": offset}) if isinstance(value, str) else value
    return frame


def two_models(changes, second="y ~ x + z", first="y ~ x"):
    return reportgen.build({"models": [{"formula": first}, {"formula": second}]}, changed(changes))


@pytest.mark.parametrize("code", FAULTS)
def test_a_fault_gets_its_note(code):
    changes, formula, settings = FAULTS[code]
    model = fit(changed(changes), formula, **settings)
    assert code in codes(model)
    assert not any(map(UNFIT_TO_PRINT.search, sentences(model)))


@pytest.mark.parametrize("code", BETWEEN_MODELS)
def test_a_change_between_models_gets_its_note(code):
    notes = two_models(BETWEEN_MODELS[code], "y ~ x + d + z").study.analyses[1].notes
    assert (code, "" if code == "different_rows" else "x") in {(note.code, note.about) for note in notes}


def test_few_treated_clusters_in_two_periods():
    settings = {"did": {"group": "treated", "period": "d"}, "se": {"cluster": "unit"}}
    assert "few_treated_clusters" in codes(fit(changed({"treated": "1 * (unit < 2)"}), "y ~ treated * d", **settings))
    assert "few_treated_clusters" not in codes(fit(FRAME, "y ~ treated * d", **settings))


def test_a_percent_change_is_never_compared_with_a_step():
    report = two_models({"x": "1000 * w", "y": "log(x) + noise / 10"}, "y ~ log(x) + x", "y ~ log(x)")
    assert not codes(report.results["models"][1]) & BETWEEN_MODELS.keys()


@pytest.mark.parametrize(("changes", "formula", "settings"), CLEAN)
def test_a_clean_model_gets_no_note(changes, formula, settings):
    assert not codes(fit(changed(changes), formula, **settings))


def test_a_variables_own_powers_and_products_are_not_collinearity():
    assert "near_collinearity" not in codes(fit(changed({"x": "x + 2000"}), "y ~ x * d + I(x^2)"))


def test_the_manual_lists_exactly_these_codes():
    notes = (ROOT / "docs/statistics.md").read_text().split("## Notes")[1].split("\n## ")[0]
    assert set(re.findall(r"^\| `(\w+)`", notes, re.MULTILINE)) == {
        *FAULTS,
        *BETWEEN_MODELS,
        *IN_TIME,
        "merged_spellings",
    }


@pytest.mark.filterwarnings("ignore:.*is read with")
def test_merged_spellings_are_named():
    frame = FRAME.assign(sex=np.resize(["male", "female", "Male", "female", "male"], len(FRAME)))
    notes = reportgen.build({"models": [{"formula": "y ~ sex"}]}, frame).notes
    assert "“Male” and “male”" in notes.set_index("code").message.get("merged_spellings", "")
