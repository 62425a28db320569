"""Subgroups, sensitivity, multiplicity and frequencies, each against a computation of its own."""

import numpy as np
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from pytest import approx
from scipy import stats

import reportgen
from reportgen.errors import InputError
from tests.compose.reports import all_text
from tests.statistics.helpers import build, column, fit, simulated

FRAME = simulated().eval("yes = 1 * (y > 11.5)")


def test_each_subgroup_is_the_model_refitted_without_what_it_fixes():
    frame = FRAME.assign(in_a=1 * (FRAME.g == "a") * (FRAME.z > 4), low=1 * (FRAME.site < 20) * (FRAME.g != "c"))
    frame["high"] = (frame.g == "b") * (1 - frame.low)
    rows = fit(frame, "y ~ d * g + x + in_a + low + high", focus="d", subgroups="g")["subgroups"]
    own = [smf.ols("y ~ d + x + in_a + low + high", part).fit() for _, part in frame.groupby("g")]
    assert column(rows) == approx([each.params.d for each in own])
    assert column(rows, "conf_low") == approx([each.conf_int()[0].d for each in own])


def test_a_stored_product_with_the_grouping_column_goes_too():
    rows = fit(FRAME.eval("both = x * d"), "y ~ x + d + both", focus="x", subgroups="d")["subgroups"]
    assert column(rows) == approx([np.polyfit(part.x, part.y, 1)[0] for _, part in FRAME.groupby("d")])


def test_two_subgroups_are_compared_as_by_welchs_t():
    rows = fit(FRAME, "y ~ x + z", focus="x", subgroups="d")["subgroups"]
    (first, second), sizes = rows, column(rows, "n") - 2  # so that a sample of that size has the same df
    p_value = stats.ttest_ind_from_stats(
        *(
            x
            for row, n in zip((first, second), sizes, strict=True)
            for x in (row["estimate"], row["std_error"] * n**0.5, n)
        ),
        equal_var=False,
    ).pvalue
    assert first["test"]["p_value"] == approx(p_value)


def test_subgroups_that_share_clusters_are_compared_as_one_interacted_model_would():
    frame = FRAME.assign(y=FRAME.y + FRAME.x * np.sin(FRAME.site))
    [row, *_] = fit(frame, "y ~ x + z", focus="x", subgroups="d", se={"cluster": "site", "kind": "CR1"})["subgroups"]
    joint = smf.ols("y ~ (x + z) * d", frame).fit(cov_type="cluster", cov_kwds={"groups": frame.site}, use_t=True)
    assert row["test"]["statistic"] == approx(joint.tvalues["x:d"] ** 2, 0.01)


def test_clear_here_and_unclear_there_is_not_read_as_a_difference():
    frame = FRAME.assign(few=FRAME.index < 14, y=FRAME.noise + FRAME.d / 2)
    frame["y"] -= frame.groupby(["few", "d"]).noise.transform("mean")
    report = build(frame, "y ~ d", subgroups="few")
    rows, text = report.results["models"][0]["subgroups"], all_text(report.document)
    assert sorted(row["conf_low"] > 0 for row in rows) == [False, True]
    assert "no clear variation" in text and "not in itself evidence" in text and "varies with" not in text


def test_a_real_difference_reaches_the_summary():
    frame = FRAME.assign(y=FRAME.noise + FRAME.d * (1 + 2 * (FRAME.g == "b")))
    assert "varies with g" in build(frame, "y ~ d", subgroups="g").results["findings"][0]["sentence"]


def test_a_group_that_cannot_be_fitted_stops_no_other():
    frame = FRAME.assign(d=FRAME.d * (FRAME.g != "a"))
    report = build(frame, "y ~ d + x", focus="d", subgroups="g")
    assert [row["group"] for row in report.results["models"][0]["subgroups"]] == ["b", "c"]
    assert "no estimate where g is “a”" in all_text(report.document)


def test_a_control_that_the_focus_determines_is_never_dropped_in_silence():
    frame = FRAME.assign(z=FRAME.z.where(FRAME.g != "a", 2 * FRAME.d))
    assert [row["group"] for row in fit(frame, "y ~ d + z", focus="d", subgroups="g")["subgroups"]] == ["b", "c"]


@pytest.mark.parametrize("seed", range(3))
def test_a_confounder_as_strong_as_the_robustness_value_erases_the_estimate(seed):
    frame = simulated(seed=seed).eval("x = x + z")
    [row] = fit(frame, "y ~ x + z + d", focus="x", se="HC1")["sensitivity"]
    parts = [smf.ols(formula, frame).fit().resid for formula in ("x ~ z + d", "y ~ x + z + d", "w ~ y + x + z + d")]
    of_x, of_y, neither = (part / np.linalg.norm(part) for part in parts)
    share = row["robustness_value"]
    hidden = share**0.5 * of_x + (1 - share) ** 0.5 * (share**0.5 * of_y + (1 - share) ** 0.5 * neither)
    assert smf.ols("y ~ x + z + d + hidden", frame.assign(hidden=hidden)).fit().params.x == approx(0, abs=1e-9)

    def partial(formula):
        found = smf.ols(formula, frame).fit()
        return found.tvalues.z**2 / (found.tvalues.z**2 + found.df_resid)

    assert row["control"] == "z"
    assert (row["control_of_variable"], row["control_of_outcome"]) == approx(
        (partial("x ~ z + d"), partial("y ~ x + z + d"))
    )


def test_an_instrumented_estimate_is_as_fragile_as_its_reduced_form():
    frame = FRAME.eval("x = x + 3 * w").eval("y = y + 1.5 * w")
    instrumented = fit(frame, "y ~ x + z", instruments={"x": "w"})["sensitivity"][0]
    assert instrumented["robustness_value"] == approx(
        fit(frame, "y ~ w + z", focus="w")["sensitivity"][0]["robustness_value"]
    )


@pytest.mark.parametrize("family", [sm.families.Poisson(), sm.families.Binomial()])
def test_an_e_value_comes_from_the_ratio_of_average_risks(family):
    [row] = fit(FRAME, "I(y > 12) ~ d + z", family=type(family).__name__, focus="d")["sensitivity"]
    theirs = smf.glm("I(1 * (y > 12)) ~ d + z", FRAME, family=family).fit()
    ratio = theirs.predict(FRAME.assign(d=1)).mean() / theirs.predict(FRAME.assign(d=0)).mean()
    assert (
        row["e_value"] == approx(ratio + np.sqrt(ratio * (ratio - 1))) and 1 < row["e_value_interval"] < row["e_value"]
    )


@pytest.mark.parametrize("method", ["holm", "Benjamini-Hochberg"])
def test_p_values_are_adjusted_across_outcomes_and_the_headline_follows(method):
    effect = np.linspace(0, 0.6, 400)
    marginal = next(
        e for e in effect if smf.ols("m ~ d", FRAME.assign(m=FRAME.noise + e * FRAME.d)).fit().pvalues.d < 0.049
    )
    frame = FRAME.assign(m=FRAME.noise + marginal * FRAME.d)
    models = [{"formula": f"{outcome} ~ d"} for outcome in ("y", "m", "w", "chance")]
    findings = reportgen.build({"models": models, "multiplicity": method}, frame).results["findings"]
    raw = column(findings, "p_value")
    holm = np.minimum(np.maximum.accumulate(np.sort(raw) * [4, 3, 2, 1]), 1)[raw.argsort().argsort()]
    assert column(findings, "adjusted_p_value") == approx(
        holm if method == "holm" else stats.false_discovery_control(raw)
    )
    assert findings[1]["direction"] == "unclear" and "could be chance" in findings[1]["headline"]
    assert findings[0]["direction"] == "up" and "remains clear" in findings[0]["sentence"]


@pytest.mark.parametrize("family", [sm.families.Poisson(), sm.families.Binomial()])
def test_a_frequency_counts_a_row_that_many_times(family):
    counts = FRAME.groupby(["yes", "d", "g"], as_index=False).size()
    counts.loc[0, "size"] = 0
    ours = fit(counts, "yes ~ d + g", family=type(family).__name__, frequency="size", se="classical")
    theirs = smf.glm("yes ~ d + g", counts, family=family, freq_weights=counts["size"]).fit(tol=1e-12)
    assert ours["n"] == counts["size"].sum()
    assert sorted(column(ours["coefficients"], "std_error")) == approx(sorted(theirs.bse), 1e-5)


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"frequency": "w"}, "the frequency 'w' is not a count in 400 of 400 rows"),
        ({"frequency": "huge"}, "limits are 1 and 20,000,000"),
        ({"subgroups": "w", "focus": "x"}, "subgroups needs 2 to 12 groups, and 'w' has 400"),
        ({"subgroups": "g"}, "subgroups needs focus"),
    ],
)
def test_mistakes_are_named(settings, words):
    with pytest.raises(InputError, match=words):
        fit(FRAME.assign(huge=10**9), "y ~ x + z", **settings)


def test_a_control_that_separates_within_a_subgroup_leaves_its_estimate_standing():
    frame = FRAME.assign(rare=1 * (FRAME.site < 3))
    frame.loc[(frame.rare == 1) & (frame.g == "a"), "yes"] = 1
    frame.loc[frame[(frame.rare == 1) & (frame.g != "a")].index[::2], "yes"] = 0
    rows = fit(frame, "yes ~ d + rare", family="logit", focus="d", subgroups="g")["subgroups"]
    own = frame[frame.g == "a"]
    with pytest.warns(Warning):
        limit = smf.logit("yes ~ d + rare", own).fit(disp=0, maxiter=25)
    points = 100 * np.mean(limit.predict(own.assign(d=1)) - limit.predict(own.assign(d=0)))
    assert [row["estimate"] for row in rows if row["group"] == "a"] == approx([points, np.exp(limit.params.d)], 1e-5)


def test_the_e_value_of_a_near_certain_outcome_is_that_of_its_absence():
    frame = FRAME.eval("most = 1 * (y > 9)").eval("few = 1 - most")
    most, few = (fit(frame, f"{name} ~ x", family="logit", focus="x")["sensitivity"][0] for name in ("most", "few"))
    assert most["e_value"] == approx(few["e_value"])


@pytest.mark.parametrize(("slope", "verdict"), [(0.1, "could do so"), (3, "could not do so")])
def test_the_sentence_says_whether_the_strongest_control_would_be_enough(slope, verdict):
    frame = FRAME.assign(x=FRAME.x + FRAME.z).eval("y = @slope * x + z + noise")
    assert verdict in all_text(build(frame, "y ~ x + z", focus="x").document)
