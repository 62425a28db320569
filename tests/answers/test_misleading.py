"""Each kind of sentence that could be true of the fit and still mislead its reader."""

import re

import numpy as np
import pandas as pd
import pytest
from pytest import approx

import reportgen
from reportgen.document.blocks import Figure, Table
from reportgen.document.charts import Line, Points
from tests.compose.reports import all_text, of_kind
from tests.statistics.helpers import build, effect, simulated

FRAME = simulated(600).assign(unit=lambda f: f.index // 10, year=lambda f: 2000 + f.index % 10)
RANDOM = np.random.default_rng(5)


def finding(frame, formula, name, **settings):
    rows = build(frame, formula, **settings).results["findings"]
    return next(row | {"text": f"{row['headline']}. {row['sentence']}"} for row in rows if row["variable"] == name)


def text_of(frame, formula, **settings):
    return all_text(build(frame, formula, **settings).document)


def test_a_treatment_is_not_compared_at_a_dose_that_no_control_has():
    frame = FRAME.assign(dose=FRAME.d * FRAME.x, y=FRAME.noise + FRAME.d * (1 + FRAME.x)).drop(columns="x")
    means = frame.groupby("d").y.mean()
    assert finding(frame, "y ~ d + dose", "d")["estimate"] == approx(means[1] - means[0])
    assert finding(frame, "y ~ d + dose", "dose")["at"] == {"d": 1}


def test_a_percent_for_a_count_is_the_ratio_of_the_levels_beside_it():
    frame = FRAME.assign(n=RANDOM.poisson(np.exp(1 + FRAME.d * (FRAME.g == "a") + 1.0 * (FRAME.g == "b"))))
    [model] = build(frame, "n ~ d * g", family="poisson").results["models"]
    without, with_d = (row["estimate"] for row in model["levels"] if "d" in row["at"])
    assert effect(model, "d", scale="percent")["estimate"] == approx(100 * (with_d / without - 1))


def test_many_levels_are_set_against_the_average_and_a_tiny_one_never_leads():
    place = np.where(FRAME.index < 2, "Tiny", [f"P{site:02}" for site in FRAME.site % 20])
    frame = FRAME.assign(place=place, y=FRAME.noise + 9 * (place == "Tiny") + (FRAME.site % 20) / 10)
    report, means = build(frame, "y ~ place", se="HC1", template="brief"), frame.groupby("place").y.mean()
    [row] = report.results["findings"]
    assert "Tiny" not in row["sentence"] and row["estimate"] == approx(means[row["level"]] - frame.y.mean())
    drawn = [label.split()[0] for _, label in of_kind(report.document, Figure)[0].chart.panels[0].y.ticks]
    assert (drawn[0], drawn[-1]) == (means.drop("Tiny").idxmax(), means.idxmin())


def test_a_level_that_is_fitted_exactly_never_leads():
    frame = FRAME.assign(yes=(FRAME.chance < 0.5) * (FRAME.g != "c"))
    assert "“c”" not in finding(frame, "yes ~ g", "g")["text"]


@pytest.mark.parametrize("times", [0.001, 0.1, 1, 5000])
def test_a_step_that_nobody_chose_fits_the_data(times):
    step = finding(FRAME.assign(x=FRAME.x * times), "y ~ x", "x")["step"]
    assert FRAME.x.std() / 16 < step / times < 1.5 * FRAME.x.std()


def test_a_curve_over_a_few_doses_is_read_within_them():
    frame = FRAME.assign(dose=np.resize([0.5, 1, 2], 600)).eval("y = 30 * dose - 8.3 * dose ** 2 + noise")
    row = finding(frame, "y ~ dose + I(dose^2)", "dose")
    assert (row["direction"], row["reference"], row["level"]) == ("up", 0.5, 2)


def test_a_number_that_is_mostly_zero_is_not_moved_across_its_whole_range():
    frame = FRAME.assign(x=np.where(FRAME.index < 60, FRAME.x**2, 0)).eval("y = x + noise")
    assert finding(frame, "y ~ x + I(x^2)", "x")["level"] < frame.x.max() / 2


def test_a_finding_within_units_says_so_gives_the_raw_one_and_counts_the_units_that_vary():
    law = 1 * ((FRAME.unit < 20) | ((FRAME.unit < 45) & (FRAME.year > 2004)))
    frame = FRAME.assign(state=FRAME.unit, law=law, y=FRAME.noise + law + FRAME.unit / 5)
    text = finding(frame, "y ~ law", "law", absorb="state", weights="w")["text"]
    assert (
        text.startswith("Within the same state") and "direction is reversed" in text and "25 states, out of 60" in text
    )


def test_an_adjusted_gap_says_so_and_names_what_accounts_for_the_rest():
    frame = FRAME.assign(rank=FRAME.z - FRAME.d).eval("y = exp(0.2 * rank - 0.05 * d + noise / 10)")
    row = finding(frame, "log(y) ~ d + rank + x", "d", focus="d", template="brief")
    assert row["raw_estimate"] == approx(100 * np.expm1(np.diff(np.log(frame.y).groupby(frame.d).mean())[0]))
    assert re.search(r"Allowing for rank and x.*Before adjustment, it is \d\d.*%; rank accounts", row["text"])


def test_the_authors_percent_is_the_only_one_quoted():
    text = text_of(FRAME, "log(y) ~ log(x)", variables={"x": {"percent": 5}}, template="brief")
    assert set(re.findall(r"x is (\S+) higher", text)) == {"5%"} and "elasticity" in text


def test_a_wrong_shape_and_the_base_rate_are_in_the_summary():
    frame = FRAME.assign(calls=FRAME.x.round()).eval("left = 1 * (chance < 0.1 + 0.6 * (calls >= 8))")
    report = build(frame, "left ~ calls", family="logit", template="brief")
    [row] = report.results["findings"]
    assert row["cautions"] == ["missed_curvature"] and "under 8" in row["sentence"]
    assert f"{100 * frame.left.mean():.1f}%" in all_text(report.document).splitlines()[1]


def test_a_category_leads_with_its_clear_comparison():
    g = np.where(FRAME.index < 12, "far", np.where(FRAME.d, "b", "a"))
    frame = FRAME.assign(g=g, y=np.where(g == "far", np.resize([9, -7], 600), FRAME.noise + 0.4 * FRAME.d))
    assert finding(frame, "y ~ g", "g", se="HC1")["level"] == "b"


def test_an_earlier_trend_that_the_body_finds_is_in_the_summary():
    did, found = {"group": "treated", "unit": "unit", "time": "year", "start": 2005}, []
    for slope in np.linspace(0, 0.3, 12):
        frame = FRAME.assign(treated=1 * (FRAME.unit < 30)).eval(f"y = noise + {slope} * treated * (year - 2000)")
        results = build(frame, "y ~ 1", did=did).results
        found.append((results["models"][0]["did"]["pre_trend"]["p_value"], results["findings"][0]["cautions"]))
    assert all((p < 0.05) == (cautions == ["pre_trend"]) for p, cautions in found) and any(
        0.01 < p < 0.05 for p, _ in found
    )


def test_staggered_adoption_written_by_hand_is_not_called_causal():
    frame = FRAME.assign(law=1 * (FRAME.year > 2000 + FRAME.unit % 12)).eval("y = law + noise")
    row = finding(
        frame,
        "y ~ law",
        "law",
        absorb=["unit", "year"],
        causal="Trends are parallel",
        variables={"law": {"label": "the law"}},
    )
    assert row["cautions"] == ["staggered_timing"] and not re.search("raises|causal", row["text"])


def test_a_poisson_model_of_an_event_gives_a_risk_ratio():
    frame = FRAME.eval("died = 1 * (chance < 0.2 + 0.2 * d)")
    report, risks = build(frame, "died ~ d", family="poisson"), frame.groupby("d").died.mean()
    assert effect(report.results["models"][0], "d", scale="risk_ratio")["estimate"] == approx(risks[1] / risks[0])
    assert not re.search("rate ratio|expected died", all_text(report.document))


def test_an_interaction_is_tested_on_the_scale_that_is_shown():
    cells = pd.DataFrame({"a": [0, 1, 0, 1], "b": [0, 0, 1, 1], "hits": [20, 120, 900, 1000], "n": 2000})
    report = build(cells, "cbind(hits, n - hits) ~ a * b", family="logit")
    assert report.results["models"][0]["tests"][-1]["p_value"] < 0.001
    assert "depends" not in all_text(report.document) and "cannot say whether the link with a varies" in all_text(
        report.document
    )


def test_a_square_that_is_not_clear_makes_no_claim_of_a_curve():
    assert not re.search("changing slope|peak|low point", text_of(FRAME, "y ~ x + I(x^2)"))


def test_a_wavy_curves_shape_is_its_finding():
    frame = FRAME.eval("y = 3 * sin(x * pi / 2) + noise", local_dict={}, resolvers=[{"pi": np.pi}])
    row = finding(frame, "y ~ bs(x, df=8)", "x")
    assert row["direction"] == "mixed" and "not in one direction" in row["headline"] and abs(row["estimate"]) > 4


def test_a_clear_range_is_rounded_inward_and_named_as_the_moderators():
    report = build(FRAME.assign(x=FRAME.x * 1000).eval("y = d * (x - 4321) / 3000 + noise"), "y ~ d * x", focus="d")
    [trace] = [row for row in report.results["models"][0]["ranges"] if row["variable"] == "d"]
    start = re.search(r"Where x is between ([\d,]+) and [\d,.]+, y is clearly higher", all_text(report.document))[1]
    assert 0 <= float(start.replace(",", "")) - trace["stretches"][-1]["low"] < 1000


def test_one_finding_is_not_ranked():
    assert "most important" not in text_of(FRAME, "y ~ x", template="brief")


def test_a_slope_that_fixed_effects_absorb_is_not_drawn_flat():
    frame = FRAME.assign(x=FRAME.unit % 7).eval("y = x + d * x + noise")
    figures = of_kind(build(frame, "y ~ d + d:x", absorb="unit").document, Figure)
    lines = [
        layer
        for figure in figures
        for panel in figure.chart.panels
        for layer in panel.layers
        if isinstance(layer, Line)
    ]
    assert lines and all(np.ptp(line.y) > 0 for line in lines)


def test_a_causal_headline_gives_no_step_of_its_own():
    row = finding(FRAME, "y ~ x", "x", causal="It was random", variables={"x": {"step": 4, "unit": "year"}})
    assert row["headline"] == "An increase in x raises y" and "4 years" in row["sentence"]


def test_impossible_values_are_remarked():
    frame = FRAME.assign(rating=np.clip((FRAME.y - 7).round(), 1, 6), yes=1 * (FRAME.x + 2 * FRAME.d > 3.5))
    assert "runs only from 1 to 6" in text_of(frame, "rating ~ x + d")
    assert (
        "beyond what a chance can be"
        in finding(frame.query("x > 2"), "yes ~ x + I(x^2) + d", "x", variables={"x": {"at": [2.1, 7]}})["text"]
    )


def test_a_scenario_in_a_brief_has_the_range_of_one_case():
    report = build(FRAME, "y ~ x", predict=[{"x": 4}], template="brief")
    [row], text = report.predictions.itertuples(), all_text(report.document)
    low, high = map(
        float,
        re.search(r"for scenario 1\. About 95% of single cases would lie between (\S+) and (\S+)\.", text).groups(),
    )
    assert (low, high) == approx((row.pred_low, row.pred_high), abs=0.01)


def test_a_combination_of_usual_values_that_never_occurs_is_flagged():
    frame = FRAME.assign(z=FRAME.x + FRAME.noise / 2)
    report = build(frame, "y ~ x + z", predict=[{"x": 2, "z": 8}, {"x": 2, "z": 2}])
    assert report.predictions.extrapolated.tolist() == [["x", "z"], []] and "never occur together" in report.html


def test_rows_that_a_filter_cannot_judge_are_counted_once():
    frame = FRAME.assign(z=FRAME.z.where(FRAME.index >= 100))
    kept = (frame.z > 3).sum()
    assert f"keeps the {kept} observations with z above 3; 100 of the others lack" in text_of(
        frame, "y ~ x", data={"filter": "z > 3"}
    )


def test_a_weighted_share_is_marked():
    tables = of_kind(build(FRAME, "y ~ g", weights="w").document, Table)
    assert [column.header for column in tables[1].columns] == ["Variable", "N", "Weighted share"]


def test_an_absurd_end_is_not_printed_as_a_number():
    frame = FRAME.head(12).assign(y=np.exp(8 * FRAME.noise), d=np.resize([0, 1], 12))
    text = text_of(frame, "log(y) ~ d", template="brief")
    assert "beyond 10,000%" in text and not re.search(r"\d{3},\d{3}%|\d\.\d{9}", text)


def test_a_gentle_line_is_drawn_over_averages_and_not_flattened_by_its_rows():
    [figure] = [
        f for f in of_kind(build(FRAME.eval("y = x / 10 + noise"), "y ~ x").document, Figure) if " by x" in f.caption
    ]
    dots = next(layer for layer in figure.chart.panels[0].layers if isinstance(layer, Points))
    assert len(dots.x) <= 20 and "averages" in figure.note


def test_advice_is_for_the_author_alone():
    report = build(FRAME.eval("y = x ** 2 + noise"), "y ~ x")
    [advice] = report.notes.query("code == 'missed_curvature'").advice
    assert "I(x^2)" in advice and "I(x^2)" not in report.html


def test_a_parabola_through_a_plateau_has_no_peak_and_a_true_one_keeps_it():
    x = np.random.default_rng(1).exponential(1, len(FRAME))
    plateau = finding(FRAME.assign(x=x, y=20 * x / (x + 0.2) + FRAME.noise), "y ~ x + I(x^2)", "x")
    assert (plateau["direction"], plateau["cautions"][-1]) == ("up", "missed_curvature")
    assert "peak" not in plateau["text"] and "only a rough guide" in plateau["text"]
    assert (
        "The peak is near 1.9"
        in finding(FRAME.assign(x=x, y=4 * x - x**2 + FRAME.noise), "y ~ x + I(x^2)", "x")["text"]
    )


def test_a_brief_tells_of_its_filter_and_of_an_interaction_that_is_unclear():
    text = text_of(FRAME.eval("y = x + d + noise"), "y ~ x * d", template="brief", data={"filter": "z > 3"})
    assert "observations with z above 3" in text and "cannot say whether the link with x varies with d" in text


def test_a_stretch_that_goes_untold_is_not_called_unclear():
    x = np.random.default_rng(1).exponential(1, len(FRAME))
    text = text_of(FRAME.assign(x=x, y=20 * x / (x + 0.2) + FRAME.noise), "y ~ x + I(x^2)")
    assert "Y rises as x goes from" in text and "At other values" not in text


def test_rows_alone_in_their_group_are_no_difference_of_sample():
    frame = FRAME.assign(unit=np.where(FRAME.index > 2, FRAME.unit, 100 + FRAME.index))
    report = reportgen.build({"models": [{"formula": "y ~ x"}, {"formula": "y ~ x", "absorb": "unit"}]}, frame)
    assert [model["n"] for model in report.results["models"]] == [600, 597]
    assert "different_rows" not in set(report.notes.code)


def test_levels_that_one_far_row_would_carry_away_are_not_quoted():
    counts = np.random.default_rng(2).negative_binomial(1, 1 / (1 + np.exp(FRAME.x / 2 - 2 + FRAME.d)))
    frame = FRAME.assign(n=counts, x=FRAME.x.where(FRAME.index > 0, 35))
    assert "Other things equal" in text_of(frame.iloc[1:], "n ~ d + x", family="negative_binomial")
    assert "Other things equal" not in text_of(frame, "n ~ d + x", family="negative_binomial")


def test_a_step_fits_what_is_left_of_a_predictor_beside_its_twin():
    frame = FRAME.eval("x = 100 * x\nz = x + 10 * z\ny = x + noise")
    assert finding(frame, "y ~ x + z", "x")["step"] <= 10 < finding(frame, "y ~ x", "x")["step"]


def test_an_average_that_does_not_hold_in_every_group_says_so():
    assert "on average, but that depends on d" in finding(FRAME.eval("y = x * d + noise"), "y ~ x * d", "x")["headline"]


def test_a_category_in_an_interaction_is_tested_on_its_average():
    frame = FRAME.assign(d=FRAME.index % 2, g=np.resize([*"aabbcc"], len(FRAME)))
    frame["y"] = frame.noise - frame.groupby(["g", "d"]).noise.transform("mean") + (frame.g == "b") * (2 * frame.d - 1)
    assert "differ on average by no more than chance could explain (F(2,\u00a0594)" in text_of(frame, "y ~ g * d")


def test_a_rise_that_levels_off_says_how_far_it_goes():
    frame = FRAME.head(120).assign(x=np.linspace(0, 10, 120)).eval("y = 2 * x - x ** 2 / 8 + 3 * noise")
    assert "The rise is clear only where x is between 0 and " in finding(frame, "y ~ x + I(x^2)", "x")["text"]


def test_two_groups_are_clearly_apart_only_where_both_have_rows():
    x = np.where(FRAME.d, np.linspace(0, 10, len(FRAME)), np.linspace(0, 6, len(FRAME)))
    text = text_of(FRAME.assign(x=x, y=FRAME.d * x + FRAME.noise), "y ~ d * x", focus="d")
    assert float(re.search(r"Where x is between [\d.]+ and ([\d.]+), y is clearly higher when d", text)[1]) <= 6


def test_a_centred_outcome_averages_zero():
    assert "y is 0." in text_of(FRAME, "scale(y) ~ x").splitlines()[1] + "."


def test_a_caution_quotes_the_step_of_its_finding():
    frame = FRAME.head(40).assign(x=np.r_[2, np.linspace(0, 0.3, 39)], y=np.r_[9, FRAME.noise[1:40]])
    slope = np.polyfit(frame.x[1:], frame.y[1:], 1)[0]
    found = finding(frame, "y ~ x", "x")
    told = re.search(r"Without it, the difference when x is 0.1 higher is ([+−][\d.]+)", found["text"])[1]
    assert found["step"] == 0.1 and float(told.replace("−", "-")) == approx(slope / 10, abs=0.01)


def test_a_caution_never_quotes_one_rows_outcome_as_an_average():
    frame = pd.DataFrame({"x": np.arange(20.0), "y": np.r_[50 + FRAME.noise[:18], 180, 190]})
    text = finding(frame, "y ~ x", "x", template="brief")["text"]
    assert "only an average" in text or "for the rest" in text
    assert "185" not in text


def test_a_few_lost_rows_draw_no_caution_about_different_samples():
    for lost, told in ((3, False), (100, True)):
        frame = FRAME.assign(z=FRAME.z.where(FRAME.index >= lost))
        report = reportgen.build({"models": [{"formula": "y ~ x"}, {"formula": "y ~ x + z"}]}, frame)
        assert ("may come from the sample" in all_text(report.document)) == told


def test_a_step_with_the_opposite_sign_reaches_the_summary():
    frame = FRAME.assign(a=FRAME.x + FRAME.z, b=FRAME.x + FRAME.w).eval("y = x - 3 * a + 3 * b + noise")
    models = [{"formula": "y ~ x + b"}, {"formula": "y ~ x + b + a", "focus": "x"}]
    [row] = reportgen.build({"models": models}, frame).results["findings"]
    assert row["direction"] == "up" and "in Model 1 (−" in row["sentence"]


def test_a_check_of_half_the_size_is_pointed_out():
    frame = FRAME.assign(y=FRAME.noise / 9 + FRAME.x * (1 + 3 * FRAME.d))
    models = [{"formula": "y ~ x"}, {"formula": "y ~ x", "filter": "d == 0"}]
    assert "the size depends" in reportgen.build({"models": models}, frame).results["findings"][0]["sentence"]


def test_fixed_effects_that_replace_a_dummy_only_add_to_the_model():
    models = [{"formula": "y ~ x + late"}, {"formula": "y ~ x", "absorb": ["unit", "year"]}]
    report = reportgen.build({"models": models}, FRAME.assign(late=1 * (FRAME.year > 2004)))
    assert [model["role"] for model in report.results["models"]] == ["step", "main"]


def test_a_caution_about_subgroups_takes_the_step_of_its_finding():
    frame = FRAME.assign(x=50 * FRAME.x, y=FRAME.noise + FRAME.x * np.where(FRAME.g == "a", -1, 2))
    row = finding(frame, "y ~ x + g", "x")
    slope = np.polyfit(*frame.query("g == 'a'")[["x", "y"]].T.values, 1)[0]
    assert row["step"] == 100 and f"is −{-100 * slope:.2f} " in row["text"]


def test_an_average_step_in_a_chance_does_not_run_past_the_data():
    frame = FRAME.assign(dose=FRAME.index % 4 + 1).eval("yes = 1 * (chance < 0.02 * dose ** 2)")
    row = finding(frame, "yes ~ dose", "dose", family="logit")
    assert "step" not in row and 1 <= row["reference"] < row["level"] <= 4


def test_a_headline_does_not_extend_a_rise_to_a_group_without_one():
    frame = FRAME.assign(y=FRAME.noise + FRAME.x * FRAME.d)
    assert "on average, but that depends" in finding(frame, "y ~ d * x", "x")["headline"]


def test_groups_that_share_no_range_of_a_control_draw_a_caution():
    assert "thin_data" in finding(FRAME.assign(x=FRAME.x + 9 * FRAME.d), "y ~ d + x", "d")["cautions"]


def test_findings_on_several_outcomes_are_not_said_to_be_adjusted_for_each_other():
    models = [{"formula": f"{outcome} ~ d + z", "focus": "d"} for outcome in ("y", "x", "w")]
    assert "adjusted for the other predictors in its model" in all_text(
        reportgen.build({"models": models}, FRAME).document
    )


def test_a_treatment_whose_label_fits_both_arms_is_named_by_its_levels():
    variables = {"d": {"label": "gargle", "levels": {0: "water", 1: "licorice"}}}
    assert (
        "licorice rather than water" in finding(FRAME, "y ~ d", "d", variables=variables, causal="Random")["headline"]
    )


def test_a_small_step_does_not_hide_the_strongest_driver():
    frame = simulated(600, seed=3).eval("twin = x + 0.4 * (chance - 0.5) * 4\ny = x + 2.5 * d + 2 * (g == 'a') + noise")
    report = build(frame, "y ~ d + g + x + twin", template="brief")
    assert report.results["findings"][0]["variable"] == "x"
    assert "The order follows the difference over a realistic change" in report.html


def test_a_raw_difference_of_nothing_has_no_direction():
    frame = simulated(400).assign(twin=lambda rows: rows.x + rows.z).eval("y = 3 * x - 3 * twin + noise")
    frame["y"] -= np.polyfit(frame.x, frame.y, 1)[0] * frame.x
    [finding] = build(frame, "y ~ x + twin", focus="x").results["findings"]
    assert "Before adjustment, the estimated difference is close to zero." in finding["sentence"]
