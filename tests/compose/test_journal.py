"""The tables that a journal expects, against statsmodels and pandas."""

import io
import re

import numpy as np
import pytest
import statsmodels.formula.api as smf
from openpyxl import load_workbook
from pytest import approx

from reportgen.document.blocks import Figure, Paragraph, Table
from reportgen.errors import InputError
from tests.compose.reports import all_text, build, example, of_kind, restyled, simulated

DATA = simulated()
STEPS = [{"name": "one", "formula": "y ~ x"}, {"name": "two", "formula": "y ~ x + z + kind", "title": "Full"}]
ODDS = {"name": "odds", "formula": "won ~ arm + x", "family": "logit", "focus": "arm"}


def table(report, start):
    return next(found for found in of_kind(report.document, Table) if found.caption.startswith(start))


def rows(found):
    return {row.cells[0].text: row.cells[1:] for row in found.rows}


def texts(cells):
    return [cell.text for cell in cells]


def test_the_first_table_has_each_groups_moments_shares_and_gaps():
    describe = {"by": "arm", "variables": ["x", "gappy", "kind", "size"], "medians": "size"}
    found, groups = rows(table(build("y ~ x", describe=describe), "Characteristics")), DATA.groupby("arm")
    overall, control, pill, smd, missing = found["Gappy, mean (SD)"]
    assert [control.value, pill.value] == approx(groups.gappy.mean()) and missing.value == DATA.gappy.isna().sum()
    assert overall.below_values == approx([DATA.gappy.std()])
    assert smd.value == approx(groups.gappy.mean().diff().iloc[1] / np.sqrt(groups.gappy.var().mean()))
    assert found["Size, median (quartiles)"][0].below_values == approx(DATA["size"].quantile([0.25, 0.75]))
    inside = DATA.kind[DATA.arm == "pill"] == "b"
    assert (found["b"][2].value, *found["b"][2].below_values) == approx((inside.sum(), 100 * inside.mean()))


def test_a_category_has_the_distance_between_its_shares():
    [row] = (
        r
        for r in build("y ~ kind", describe={"by": "arm"}).results["descriptives"]
        if "smd" in r and r["variable"] == "kind"
    )
    sides = [np.column_stack([own.kind == "b", own.kind == "c"]) * 1.0 for _, own in DATA.groupby("arm")]
    gap, spread = sides[1].mean(0) - sides[0].mean(0), sum(np.cov(side.T, ddof=0) for side in sides) / 2
    assert row["smd"] == approx(np.sqrt(gap @ np.linalg.solve(spread, gap)))


def test_weighted_figures_are_marked_and_counts_stay_counts():
    found = table(build({"formula": "y ~ x + arm", "weights": "size"}, describe=True), "Weighted characteristics")
    count, pill = rows(found)["Arm: pill, n (%)"][0], DATA.arm == "pill"
    assert (count.value, *count.below_values) == approx((pill.sum(), 100 * np.average(pill, weights=DATA["size"])))
    assert "weighted by size; counts are not" in found.note


def test_correlations_use_every_pair_that_has_both_values():
    report = build("y ~ x", describe={"variables": ["x", "gappy", "y"], "correlations": True})
    assert [cell.value for cell in rows(table(report, "Correlations"))["3. Y"]] == approx(
        DATA[["x", "gappy"]].corrwith(DATA.y)
    )


def test_the_flow_of_rows_adds_up():
    models = [
        "y ~ x",
        "y ~ gappy",
        {"formula": "y ~ gappy", "filter": "x > 0"},
        {"formula": "y ~ x", "frequency": "visits"},
    ]
    found = table(build(*models, data=DATA), "From the data")
    *steps, used = ([cell.value or 0 for cell in row.cells[1:]] for row in found.rows)
    known = DATA.gappy.notna()
    assert (
        list(np.sum(steps, axis=0)) == used == [len(DATA), known.sum(), (known & (DATA.x > 0)).sum(), DATA.visits.sum()]
    )


def test_by_default_the_focus_comes_first_under_the_models_titles():
    found = table(build(STEPS[0], STEPS[1] | {"focus": "z"}), "Coefficients")
    assert [(column.header, column.below) for column in found.columns[1:]] == [("(1)", ""), ("(2)", "Full")]
    assert found.rows[0].cells[0].text == "Z" and rows(found)["Mean of the outcome"][0].value == approx(DATA.y.mean())


def test_an_author_chooses_the_columns_rows_caption_and_note():
    chosen = {"models": ["two", "one"], "titles": ["B", "A"], "rows": "x", "caption": "Mine", "note": "See text."}
    report = build(*STEPS, tables=[chosen | {"statistics": "observations"}])
    found = table(report, "Mine")
    assert [column.below for column in found.columns[1:]] == ["B", "A"] and found.note.startswith("See text.")
    assert list(rows(found)) == ["X", "Controls", "Observations"] and texts(rows(found)["Controls"]) == ["Yes", "No"]
    assert [cell.value for cell in rows(found)["X"]] == approx(
        [smf.ols(m["formula"], DATA).fit().params.x for m in STEPS[::-1]]
    )
    assert "Controls: z and kind." in found.note and "Coefficients for y" not in all_text(report.document)


def test_a_trial_shows_the_mean_of_its_control_group():
    found = rows(table(build({"formula": "y ~ arm + x", "focus": "arm", "causal": "Random"}), "Coefficients"))
    assert found["Mean of the control group"][0].value == approx(DATA.y[DATA.arm == "control"].mean())


def test_panels_stack_outcomes_beneath_shared_columns():
    models = [{"name": f"{y}{len(x)}", "formula": f"{y} ~ {x}"} for y in ("y", "price") for x in ("x", "x + z")]
    chosen = {
        "panels": {"A. Y": ["y1", "y5"], "B. Price": ["price1", "price5"]},
        "titles": ["Raw", "Adjusted"],
        "rows": "x",
    }
    found = table(build(*models, tables=[chosen]), "Coefficients")
    assert [row.cells[0].text for row in found.rows if row.role == "heading"] == ["A. Y", "B. Price"]
    slopes = [cell.value for row in found.rows if row.cells[0].text == "X" for cell in row.cells[1:]]
    assert slopes == approx([smf.ols(model["formula"], DATA).fit().params.x for model in models])


def test_only_a_table_too_wide_to_stand_is_turned():
    assert [table(build(*["y ~ x"] * count), "Coefficients").landscape for count in (8, 9)] == [False, True]


def test_a_medical_table_sets_crude_beside_adjusted_ratios():
    events, crude, adjusted, p = rows(table(build(ODDS, style="medical"), "Crude and adjusted odds ratios"))["pill"]
    for cell, formula in ((crude, "won ~ arm"), (adjusted, "won ~ arm + x")):
        fit = smf.logit(formula, DATA).fit(disp=0)
        assert (cell.value, *cell.below_values) == approx(np.exp([fit.params.iloc[1], *fit.conf_int().iloc[1]]))
    own = DATA.won[DATA.arm == "pill"]
    assert p.value == approx(fit.pvalues.iloc[1]) and events.text.startswith(f"{own.sum()}/{len(own)} (")


def test_a_ratio_is_for_the_step_that_the_prose_uses():
    report = build(ODDS | {"focus": "x"}, style="medical", variables={"x": {"step": 2}})
    cell = rows(table(report, "Crude and adjusted odds"))["X, per 2"][2]
    assert cell.value == approx(np.exp(2 * smf.logit(ODDS["formula"], DATA).fit(disp=0).params.x))


def test_average_effects_can_stand_in_for_coefficients():
    found = rows(table(build(ODDS, tables=[{"models": "odds", "scale": "effects"}]), "Average differences"))
    margins = smf.logit(ODDS["formula"], DATA).fit(disp=0).get_margeff(dummy=True)
    assert [cell.value for cell in found["pill"]] == approx(
        [100 * margins.margeff[0], 100 * margins.margeff_se[0]], 1e-5
    )


def test_apa_gives_each_steps_fit_and_its_change():
    report = build(*STEPS, style="apa")
    small, large = (smf.ols(model["formula"], DATA).fit() for model in STEPS)
    change, text = large.compare_f_test(small)[0], all_text(report.document).replace("\u00a0", " ")
    assert f"ΔR² = {large.rsquared - small.rsquared:.2f}, F(3, 235) = {change:.2f}".replace("0.", ".", 1) in text
    assert f"F(4, 235) = {large.fvalue:.2f}" in text and f"t(235) = {large.tvalues.x:.2f}, p < .001" in text
    assert {"b", "SE", "t", "p", "F", "R"} <= {
        s.text for p in of_kind(report.document, Paragraph) for s in p.text if s.italic
    }


def test_a_change_in_fit_is_measured_on_the_rows_that_both_models_have():
    [test] = (t for t in build("y ~ x", "y ~ x + gappy").results["models"][1]["tests"] if t["kind"] == "added_terms")
    small, large = (smf.ols(formula, DATA.dropna()).fit() for formula in ("y ~ x", "y ~ x + gappy"))
    assert (test["statistic"], test["r_squared_change"]) == approx(
        (large.compare_f_test(small)[0], large.rsquared - small.rsquared)
    )


def test_apa_probes_an_interaction_a_standard_deviation_to_either_side():
    data = DATA.assign(y=DATA.y + DATA.x * DATA.z)
    text = all_text(build({"formula": "y ~ x * z", "focus": "x"}, data=data, style="apa").document)
    slopes = [
        smf.ols("y ~ x * z", data.assign(z=data.z - data.z.mean() - k * data.z.std())).fit().params.x for k in (-1, 1)
    ]
    found = re.search(r"slope of x is (\S+) where z is 1 SD below its mean .* and (\S+) where it is 1 SD above", text)
    assert [float(number) for number in found.groups()] == approx(slopes, abs=0.005)


@pytest.mark.parametrize("language", ["en", "de"])
@pytest.mark.parametrize("typed", [0.9, "90%", 90])
def test_confidence_reaches_every_sentence(typed, language):
    models = ["y ~ x + I(x^2) + arm * z", ODDS | {"subgroups": "kind"}]
    text = all_text(build(*models, confidence=typed, language=language).document)
    assert re.search("90%[- ](CI|KI)", text) and not re.search("95%[- ](CI|PI|KI|conf|Konf|interval)", text)


def test_confidence_reaches_every_interval_and_verdict():
    data, level = DATA.assign(y=DATA.y + 0.1 * DATA.noise), 0.6
    fit = smf.ols("y ~ x + noise", data).fit()
    assert 0.05 < fit.pvalues.noise < 0.4
    results = build(
        {"formula": "y ~ x + noise", "predict": [{"x": 1, "noise": 0}]}, data=data, confidence=level
    ).results
    frame = fit.get_prediction({"x": [1], "noise": [0]}).summary_frame(1 - level)
    [row] = results["models"][0]["predictions"]
    assert [row[key] for key in ("conf_low", "conf_high", "pred_low", "pred_high")] == approx(frame.iloc[0, 2:])
    assert results["findings"][1]["direction"] != "unclear"


def test_the_methods_cite_what_was_used_and_nothing_else():
    text = all_text(example("cohort").document)
    assert all(
        f"({name}" in text and f"{name}, " in text for name in ("Holm", "Welch", "Austin", "Cinelli", "MacKinnon")
    )
    assert "Benjamini" not in text and "Newey" not in text


def test_a_workbook_has_the_numbers_of_a_forest_plot():
    report = example("trial")
    [figure] = (figure for figure in of_kind(report.document, Figure) if figure.table)
    sheet = load_workbook(io.BytesIO(report.files(["xlsx"])[0]["report.xlsx"]))[figure.label]
    ratios = [row["estimate"] for row in report.results["models"][0]["subgroups"] if row["scale"] == "risk_ratio"]
    numbers = [cell.value for row in sheet for cell in row if isinstance(cell.value, float)]
    assert len(ratios) == 8 and all(np.isclose(numbers, ratio).any() for ratio in ratios)


def test_a_brief_shows_the_tables_that_its_author_asks_for():
    report = restyled(build(*STEPS, describe=True, tables=[{"models": "two", "scale": "effects"}]), template="brief")
    assert [found.caption.split()[0] for found in of_kind(report.document, Table)] == ["Characteristics", "Average"]


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"tables": [{"models": "tow"}]}, "Did you mean 'two'"),
        (
            {"tables": [{"models": "one", "rows": "z"}]},
            r"tables\[1\].*none of this table's models has the predictor 'z'",
        ),
        ({"tables": [{"models": "one", "scale": "ratios"}]}, "no odds, risk or rate ratios. Use scale: effects"),
        ({"tables": [{"models": "one", "titles": ["A", "B"]}]}, "2 titles for 1 columns"),
        ({"tables": [{"panels": {"A": "one", "B": ["one", "two"]}}]}, "as many models"),
        ({"describe": {"by": "noise"}}, "by needs 2 to 8 groups"),
        ({"describe": {"variables": "nois"}}, "describe.*noise"),
        ({"confidence": 0.05}, "confidence"),
    ],
)
def test_mistakes_are_named(settings, words):
    with pytest.raises(InputError, match=words):
        build(*STEPS, **settings).files(["html"])
