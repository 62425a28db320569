"""Accuracy out of sample: its measures, its folds, and ranges that keep their coverage."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from pytest import approx
from scipy import stats

from reportgen.errors import InputError
from tests.cases.test_scores import rows, scored, scores
from tests.compose.reports import all_text
from tests.statistics.helpers import build, fit


def measured(report):
    return report.study.analyses[0].requests.accuracy


def test_a_holdout_is_measured_on_the_scale_of_the_outcome():
    frame = rows()
    fitted, held = frame[frame.year < 2005], frame[frame.year == 2005]
    theirs = np.exp(
        smf.ols("np.log(y) ~ x + g", fitted).fit().get_prediction(held).summary_frame().set_axis(held.index)
    )
    model = fit(frame, "log(y) ~ x + g", holdout="year == 2005")
    found = model["accuracy"]
    assert (model["n"], found["n"]) == (len(frame), len(held))
    assert found["mean_absolute_error"] == approx((theirs["mean"] - held.y).abs().mean())
    assert found["median_percent_error"] == approx(100 * (theirs["mean"] / held.y - 1).abs().median())
    assert found["naive_mean_absolute_error"] == approx((stats.gmean(fitted.y) - held.y).abs().mean())
    assert found["coverage"] == approx(held.y.between(theirs.obs_ci_lower, theirs.obs_ci_upper).mean())


def test_chances_are_ranked_with_ties_shared():
    frame = rows()
    held = frame[frame.year == 2005]
    chances = smf.logit("yes ~ d + g", frame[frame.year < 2005]).fit(disp=0).predict(held).round(12)
    events, others = chances[held.yes == 1], chances[held.yes == 0]
    found = fit(frame, "yes ~ d + g", family="logit", holdout="year == 2005")["accuracy"]
    assert found["auc"] == approx(stats.mannwhitneyu(events, others).statistic / len(events) / len(others))
    assert found["brier"] == approx(((chances - held.yes) ** 2).mean())


def test_concordance_counts_the_pairs_that_can_be_told_apart():
    frame = rows().assign(time=lambda d: (d.w * 20 / d.x).round())
    held = list(frame[frame.year == 2005].itertuples())
    pairs = [(a, b) for a in held for b in held if a.yes and (b.time > a.time or (b.time == a.time and not b.yes))]
    found = fit(frame, "Surv(time, yes) ~ x", family="cox", holdout="year == 2005")["accuracy"]
    assert found["concordance"] == approx(np.mean([a.x > b.x for a, b in pairs]))


@pytest.mark.parametrize(
    "model",
    [
        {"formula": "log(y) ~ ns(x, 4) + scale(z) + cut(w, 3)"},
        {"formula": "y ~ x + high", "absorb": "site"},
        {"formula": "y ~ x + gappy", "impute": 2},
    ],
)
def test_nothing_is_learnt_from_held_out_rows(model):
    """However the other held-out rows change, one row's estimate stays."""
    frame = rows().assign(gappy=lambda d: d.z.where(d.index % 5 > 0))
    frame.loc[1, ["year", "w"]] = 2005, 1.0
    others = (frame.year == 2005) & (frame.index != 1)
    changed = frame.assign(**{name: frame[name].where(~others, 3 * frame[name]) for name in ("x", "y", "z", "w")})
    data = {"derive": {"high": "z > median(z)"}}
    first, second = (
        measured(build(each, **model, data=data, holdout="year == 2005")).tested for each in (frame, changed)
    )
    assert first.estimate[np.argmin(first.rows)] == approx(second.estimate[np.argmin(second.rows)])


def test_folds_keep_clusters_whole_and_go_forward_in_time():
    frame = rows()
    for fitted, tested in measured(build(frame, "y ~ x", se={"cluster": "site"}, accuracy=True)).folds.splits:
        assert set(frame.site[fitted]).isdisjoint(frame.site[tested])
    splits = measured(build(frame, "y ~ x", data={"time": "year"}, accuracy=True)).folds.splits
    assert splits and all(frame.year[fitted].max() < frame.year[tested].min() for fitted, tested in splits)
    absorbed = fit(
        frame, "y ~ x", absorb=["site", "year"], se={"cluster": "site"}, data={"time": "year"}, accuracy=True
    )
    assert absorbed["accuracy"]["scheme"] == "rows"  # no other kind of fold would have known groups


def test_noise_is_not_sold_as_skill():
    random = np.random.default_rng(3)
    frame = pd.DataFrame(random.normal(size=(120, 21))).add_prefix("v").assign(yes=random.integers(0, 2, 120))
    for model in ({"formula": "v0 ~ . - yes"}, {"formula": "yes ~ .", "family": "logit"}):
        assert "did not clearly beat a naive guess" in fit(frame, **model, accuracy=True)["accuracy"]["headline"]


def test_a_brief_that_predicts_has_it_by_default():
    typed = {"predict": [{"x": 3}]}
    assert "accuracy" in fit(rows(), "y ~ x", template="brief", **typed)
    assert "accuracy" not in fit(rows(), "y ~ x", **typed)
    assert "accuracy" not in fit(rows(), "y ~ x", template="brief", accuracy=False, **typed)


@pytest.mark.parametrize("spread", ["x ** 1.5", "1 + 5 * (g == 'b')"])
def test_ranges_that_miss_their_coverage_are_calibrated(spread):
    frame, new = (each.assign(y=each.x + each.noise * each.eval(spread)) for each in (rows(3000), rows(20_000, 1)))
    report = scored("y ~ x + g", new, frame, {"template": "brief"}, predict=[{"x": 8, "g": "b"}])
    found = report.scores["m"]
    inside = new.y.between(found.pred_low, found.pred_high)
    assert inside.groupby(pd.qcut(new.eval(spread).rank(method="first"), 3)).mean().between(0.92, 0.98).all()
    assert "we set them from the test’s errors" in all_text(report.document)
    [typed] = report.results["models"][0]["predictions"]
    assert typed["pred_high"] == approx(scores("y ~ x + g", pd.DataFrame({"x": [8], "g": "b"}), frame).pred_high[0])


def test_sound_ranges_are_left_alone():
    found = [fit(rows(600, seed).eval("y = x + noise"), "y ~ x + z + g", accuracy=True) for seed in range(30)]
    assert not any(model["accuracy"]["calibrated"] for model in found)


@pytest.mark.parametrize(
    ("model", "words"),
    [
        ({"formula": "y ~ x", "holdout": "x > 0"}, "holds in 400 of the model's 400 rows"),
        ({"formula": "y ~ x + d", "holdout": "d == 1"}, "without those rows, 'd' is 0 in all"),
        ({"formula": "y ~ x", "holdout": "d == 1", "instruments": {"x": "z"}}, "instruments estimate an effect"),
    ],
)
def test_a_holdout_that_cannot_work_is_refused(model, words):
    with pytest.raises(InputError, match=words):
        fit(rows(), **model)


def test_the_naive_guess_for_a_panel_is_each_units_last_value():
    frame = rows().assign(site=lambda d: d.index % 40, year=lambda d: 2001 + d.index // 40)
    found = fit(frame, "y ~ x", absorb="site", data={"time": "year", "unit": "site"}, holdout="year == 2010")[
        "accuracy"
    ]
    assert found["naive_mean_absolute_error"] == approx(np.abs(frame.y[360:].to_numpy() - frame.y[320:360]).mean())
