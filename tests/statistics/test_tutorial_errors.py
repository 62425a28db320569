"""Statements that tutorials often get wrong, each checked against arithmetic on the data."""

import numpy as np
import pytest
import statsmodels.formula.api as smf
from pytest import approx
from scipy.special import expit

from tests.statistics.helpers import build, codes, column, effect, example, fit, simulated

FRAME = simulated().eval("yes = 1 * (y > 11.5)").eval("later = 1 * (chance > 0.5)")


def test_one_percent_moves_a_probability_by_a_hundredth_of_the_log_coefficient():
    beta = np.polyfit(np.log(FRAME.x), FRAME.yes, 1)[0]
    assert effect(fit(FRAME, "yes ~ log(x)"), "x")["estimate"] == approx(100 * beta * np.log(1.01))


def test_a_slope_in_an_interaction_depends_on_the_other_variable():
    beta = smf.ols("y ~ x * z", FRAME).fit().params
    model = fit(FRAME, "y ~ x * z", variables={"x": {"at": [7]}})
    assert effect(model, "z", x=7)["estimate"] == approx(beta["z"] + 7 * beta["x:z"])


def test_diff_in_diff_terms_are_the_gap_before_and_the_change_among_controls():
    means = FRAME.groupby(["d", "later"]).y.mean()
    analysis = build(FRAME, "y ~ d * later", did={"group": "d", "period": "later"}).study.analyses[0]
    _, group, period, both = analysis.readings
    assert (group.at, group.index.value) == ({"later": 0}, approx(means[1, 0] - means[0, 0]))
    assert (period.at, period.index.value) == ({"d": 0}, approx(means[0, 1] - means[0, 0]))
    assert both.index.value == approx(means[1, 1] - analysis.did.counterfactual)


def test_an_interaction_is_the_difference_between_slopes():
    slopes = [np.polyfit(rows.x, rows.y, 1)[0] for _, rows in FRAME.groupby("d")]
    model = fit(FRAME, "y ~ x * d")
    assert [effect(model, "x", d=d)["estimate"] for d in (0, 1)] == approx(slopes)
    assert effect(model, "x", "interaction")["estimate"] == approx(slopes[1] - slopes[0])


def test_a_logged_outcome_compares_geometric_means():
    typical = np.exp(np.log(FRAME.y).groupby(FRAME.d).mean())
    model = fit(FRAME, "log(y) ~ d", predict=[{"d": 1}])
    assert effect(model, "d")["estimate"] == approx(100 * (typical[1] / typical[0] - 1))
    assert model["predictions"][0]["estimate"] == approx(typical[1])
    assert model["predictions"][0]["mean"] == approx(typical[1] * np.mean(FRAME.y / typical[FRAME.d].to_numpy()))


@pytest.mark.parametrize("outcome", ["log(1 + y)", "log1p(y)", "asinh(y)"])
def test_shifted_logs_are_not_percentages(outcome):
    assert effect(fit(FRAME, f"{outcome} ~ x"), "x")["scale"] == "units"


def test_the_intercept_has_every_other_term_at_zero():
    assert build(FRAME, "y ~ d + x + log(z)").study.analyses[0].readings[0].at == {"d": 0, "x": 0, "z": 1}


def test_a_coefficient_weights_subgroups_by_their_variance_and_can_hide_opposite_signs():
    frame = FRAME.assign(x=(FRAME.x - 5) * (1 + 2 * FRAME.d)).eval("y = x * (2 * d - 1) + noise")
    slopes = [np.polyfit(rows.x, rows.y, 1)[0] for _, rows in frame.groupby("d")]
    model = fit(frame, "y ~ x + d")
    weights = frame.groupby("d").x.var(ddof=0) * frame.groupby("d").size()
    assert effect(model, "x")["estimate"] == approx(np.average(slopes, weights=weights))
    assert "masked_subgroups" in codes(model)


@pytest.mark.parametrize("x", [FRAME.x[0], 4.321], ids=["observed", "new"])
def test_both_intervals_exist_at_any_x_and_only_one_is_for_cases(x):
    expected = smf.ols("y ~ x", FRAME).fit().get_prediction(FRAME[:1].assign(x=x)).summary_frame().iloc[0]
    row = fit(FRAME, "y ~ x", predict=[{"x": repr(float(x))}])["predictions"][0]
    assert [row[key] for key in ("conf_low", "conf_high", "pred_low", "pred_high")] == approx(list(expected[2:]))
    near = FRAME.y[abs(FRAME.x - x) < 0.7]
    assert near.between(row["conf_low"], row["conf_high"]).mean() < 0.3
    assert near.between(row["pred_low"], row["pred_high"]).mean() > 0.85


def test_extrapolation_is_named_even_when_its_interval_is_narrow():
    model = fit(FRAME, "y ~ x", predict=[{"x": 5}, {"x": 10}])
    inside, outside = column(model["predictions"], "pred_high") - column(model["predictions"], "pred_low")
    assert outside < 1.02 * inside
    assert [row["extrapolated"] for row in model["predictions"]] == [[], ["x"]]


def test_extrapolation_is_judged_within_the_interacted_group():
    scenarios = [{"wt": 4.5, "am": 0}, {"wt": 4.5, "am": 1}]  # no manual weighs more than 3.57
    rows = fit(example("mtcars"), "mpg ~ wt * am", predict=scenarios)["predictions"]
    assert [row["extrapolated"] for row in rows] == [[], ["wt"]]


def test_a_logit_interaction_in_probability_can_have_the_other_sign():
    frame = simulated(20_000).eval("e = 1 * (z > 4)")
    frame["yes"] = 1 * (frame.chance < expit(0.5 + 1.5 * frame.d + 1.5 * frame.e + 0.8 * frame.d * frame.e))
    shares = 100 * frame.groupby(["d", "e"]).yes.mean()
    model = fit(frame, "yes ~ d * e", family="logit")
    found = effect(model, "d", "interaction", "points")
    assert found["estimate"] == approx(shares[1, 1] - shares[1, 0] - shares[0, 1] + shares[0, 0])
    assert found["conf_high"] < 0 < model["coefficients"][-1]["conf_low"]


def test_skewness_is_a_hint_and_never_changes_the_model():
    frame = FRAME.assign(y=np.exp(1.5 * FRAME.noise))
    model = fit(frame, "y ~ x")
    assert "skewness" in codes(model)
    assert effect(model, "x")["estimate"] == approx(np.polyfit(frame.x, frame.y, 1)[0])
