"""Surveys, imputation, staggered starts and weak instruments. R's numbers for them are in test_reference.py."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from pytest import approx
from scipy import special, stats

import reportgen
from reportgen.config.loader import load_config
from reportgen.errors import InputError
from reportgen.study.analysis import study
from reportgen.study.loading import load
from tests.compose.reports import all_text
from tests.statistics.helpers import UNFIT_TO_PRINT, build, codes, column, effect, example, fit, simulated

SURVEY = {"weights": "w", "strata": "stratum", "clusters": "site"}
DID = {"unit": "sid", "time": "year", "start": "start"}
OUTCOMES = {
    "ols": "log(y)",
    "logit": "yes",
    "poisson": "count",
    "ordered_logit": "rating",
    "multinomial": "rating",
    "cox": "Surv(w, yes)",
}


@pytest.fixture(scope="module")
def frame():
    frame = simulated()
    rating = np.digitize(frame.y + 3 * frame.chance, [12, 14])
    return frame.assign(stratum=frame.site // 5, yes=1 * (frame.y > 11.5), count=frame.y.round(), rating=rating)


@pytest.fixture(scope="module")
def patchy(frame):
    random = np.random.default_rng(5)
    return frame.assign(**{name: frame[name].mask(random.uniform(size=len(frame)) < 0.15) for name in "xdg"})


def analysed(frame, formula, **model):
    config = load_config({"data": {}, "models": [{"formula": formula, **model}]})
    return study(config, load(config, frame)).analyses[0]


@pytest.mark.parametrize("language", ["en", "de"])
@pytest.mark.parametrize("family", OUTCOMES)
def test_a_survey_and_imputation_reach_every_family(patchy, family, language):
    for template in ("appendix", "brief"):
        settings = {"data": {"survey": SURVEY}, "family": family, "template": template, "language": language}
        report = build(patchy, f"{OUTCOMES[family]} ~ x * d + g", impute=3, focus="x", subgroups="g", **settings)
        [model] = report.results["models"]
        assert (model["n"], model["errors"]["kind"], model["errors"]["imputations"]) == (400, "survey", 3)
        assert model["complete_cases"]["n"] == len(patchy.dropna())
        assert all(row["df"] < 40 - 8 for row in model["coefficients"])
        assert not UNFIT_TO_PRINT.search(all_text(report.document).partition("SHA-256")[0])


def test_a_group_of_by_is_the_same_subpopulation_as_a_filter(frame):
    config = {"data": {"survey": SURVEY}, "models": [{"formula": "y ~ x"}], "by": "g"}
    [grouped] = reportgen.build(config, frame, group="b").results["models"]
    filtered = fit(frame, "y ~ x", data={"survey": SURVEY}, filter="g == 'b'")
    assert column(grouped["coefficients"], "conf_low") == approx(column(filtered["coefficients"], "conf_low"))


@pytest.mark.parametrize(
    ("survey", "model", "cause"),
    [
        ({"strata": "site", "clusters": "stratum"}, {}, "only one cluster.*lone_cluster"),
        ({"weights": "w", "strata": "stratum", "population": "x"}, {}, "varies within a stratum"),
        ({"weights": "w", "strata": "d", "population": "d"}, {"se": "HC1"}, "Remove se"),
        ({"clusters": "x"}, {"weights": "z"}, "Remove weights"),
        ({}, {}, "at least one"),
    ],
)
def test_a_design_that_cannot_be_used_is_refused(frame, survey, model, cause):
    with pytest.raises(InputError, match=cause):
        fit(frame, "y ~ x", data={"survey": survey}, **model)


def test_pooling_follows_rubin_and_barnard(patchy):
    model = analysed(patchy, "y ~ x + z", impute=7).model
    sample = model.setup.sample
    fits = [smf.ols("y ~ x + z", patchy.assign(x=draw["x"])).fit() for draw in (sample.columns, *sample.draws)]
    slopes = np.array([each.params["x"] for each in fits])
    between = (1 + 1 / 7) * slopes.var(ddof=1)
    total = np.mean([each.bse["x"] ** 2 for each in fits]) + between
    share = between / total
    df = 1 / (share**2 / 6 + 1 / (398 / 400 * 397 * (1 - share)))
    found = model.fit.coefficient(1)
    assert (found.value, found.std_error, found.df) == approx((slopes.mean(), np.sqrt(total), df))


def test_imputation_repeats_keeps_what_was_observed_and_recomputes_stored_terms(patchy):
    data = patchy.assign(square=patchy.x**2)
    sample = analysed(data, "y ~ x + square + g", impute=4).model.setup.sample
    for draw in (sample.columns, *sample.draws):
        assert draw["square"] == approx(draw["x"] ** 2)
        assert np.array_equal(draw["x"][data.x.notna()], data.x.dropna())
    assert build(data, "y ~ x + g", impute=4).html == build(data, "y ~ x + g", impute=4).html


def test_imputation_keeps_an_interaction_and_a_category():
    random, frame = np.random.default_rng(2), simulated(6000)
    frame["y"] = (frame.x - 5) * (2 * frame.d - 1) + 2 * (frame.g == "b") + frame.noise
    for name in "xg":
        frame[name] = frame[name].mask(random.uniform(size=6000) < 0.6 * special.expit(frame.y / 2))
    found = {row["term"]: row["estimate"] for row in fit(frame, "y ~ x * d + g", impute=5)["coefficients"]}
    assert [found[term] for term in ("x:d", "g[b]", "g[c]")] == approx([2, 2, 0], abs=0.15)


def test_imputation_keeps_a_curve():
    frame = simulated(6000).eval("y = 0.3 * (x - 5) ** 2 + z + noise")
    model = fit(frame.assign(x=frame.x.mask(frame.chance < 0.35)), "y ~ x + I(x^2) + z", impute=5)
    assert column(model["coefficients"])[2:] == approx([0.3, 1], abs=0.03)


@pytest.mark.parametrize("seed", [*range(47), 312])
def test_odd_data_give_a_report_or_a_refusal(seed):
    random = np.random.default_rng(seed)
    frame = simulated(random.choice([12, 25, 60]), seed).eval("site = site % 6").eval("stratum = site % 2")
    frame = frame.assign(yes=1 * (frame.y > 11.5), count=frame.y.round() - 7, rating=np.digitize(frame.y, [10.5, 12.5]))
    frame = frame.assign(**{name: frame[name].mask(random.uniform(size=len(frame)) < 0.15) for name in "xg"})
    family, terms = (
        list(OUTCOMES)[seed % 6],
        random.choice(["x", "x * d", "g + log(z)", "x + I(x^2) + g", "d + (x | site) + x"]),
    )
    settings = [{}, {"impute": 2}, {"data": {"survey": SURVEY}}, {"se": {"cluster": "site"}}][random.integers(4)]
    settings |= {"template": random.choice(["appendix", "brief"]), "language": random.choice(["en", "de"])}
    try:
        report = build(frame, f"{OUTCOMES[family]} ~ {terms}", family=family, **settings)
    except InputError as error:
        assert "models[1]" in str(error) or "data.survey" in str(error)
    else:
        assert not UNFIT_TO_PRINT.search(all_text(report.document).partition("SHA-256")[0])


def test_with_nothing_missing_impute_changes_nothing(frame):
    assert fit(frame, "y ~ x + g", impute=5)["coefficients"] == fit(frame, "y ~ x + g")["coefficients"]


def test_a_flag_of_treated_periods_gives_the_starts_unless_it_switches_off():
    castle = example("castle").eval("on = 1 * (year >= start)")
    assert fit(castle, "homicide ~ 1", did=DID | {"start": "on"})["did"] == fit(castle, "homicide ~ 1", did=DID)["did"]
    with pytest.raises(InputError, match="switched off again"):
        fit(castle.assign(on=castle.on * (castle.year < 2010)), "homicide ~ 1", did=DID | {"start": "on"})


@pytest.mark.parametrize("language", ["en", "de"])
def test_the_last_cohort_stands_in_where_every_unit_is_treated(language):
    castle = example("castle").assign(start=lambda d: d.start.fillna(2010).mask(d.sid == 1, 1990))
    report = build(castle, "homicide ~ 1", did=DID, language=language)
    by_hand = castle.query("year < 2010 and sid != 1").assign(start=lambda d: d.start.mask(d.start == 2010))
    [model] = report.results["models"]
    assert model["did"] == fit(by_hand, "homicide ~ 1", did=DID)["did"]
    assert [drop["cause"] for drop in model["dropped"]] == ["always_treated", "all_treated"]
    assert ("No unit stays untreated" if language == "en" else "Keine Einheit bleibt") in all_text(report.document)


def instrumented(strength):
    z, other, error, own, control = np.random.default_rng(4).normal(size=(5, 300))
    x = strength * (z + other) + 0.8 * error + 0.6 * own
    return pd.DataFrame({"y": x + control + error, "x": x, "z": z, "other": other, "control": control})


@pytest.mark.parametrize(("se", "covariance"), [("classical", "nonrobust"), ("HC1", "HC1")])
@pytest.mark.parametrize("instruments", [["z"], ["z", "other"]])
def test_the_anderson_rubin_interval_ends_where_its_test_rejects(instruments, se, covariance):
    frame = instrumented(0.3)
    model = fit(frame, "y ~ x + control", instruments={"x": instruments}, se=se)
    found = model["anderson_rubin"]
    for value, p_value in ((found["conf_low"], 0.05), (found["conf_high"], 0.05), (0, found["p_value"])):
        rest = frame.assign(rest=frame.y - value * frame.x)
        theirs = smf.ols(f"rest ~ control + {' + '.join(instruments)}", rest).fit(cov_type=covariance, use_t=True)
        assert theirs.f_test(instruments).pvalue == approx(p_value, rel=1e-5)
    reduced = smf.ols(f"y ~ control + {' + '.join(instruments)}", frame).fit()
    assert column(model["reduced_form"]) == approx(reduced.params[instruments].to_numpy())


@pytest.mark.parametrize(("strength", "bounded"), [(0.04, True), (0.0, False)])
def test_a_weak_first_stage_rests_the_finding_on_that_interval(strength, bounded):
    report = build(instrumented(strength), "y ~ x + control", instruments={"x": ["z"]})
    [model] = report.results["models"]
    assert codes(model) & {"weak_instrument", "few_clusters"} == {"weak_instrument"}
    assert (model["anderson_rubin"]["conf_low"] is not None) == bounded
    assert effect(model, "x")["conf_low"] == approx(model["anderson_rubin"]["conf_low"])
    assert "Anderson" in all_text(report.document)


def test_two_terms_that_the_instruments_move_alike_have_a_weak_conditional_f():
    frame = instrumented(1.0).assign(twin=lambda d: d.x + np.random.default_rng(3).normal(size=300))
    model = fit(frame, "y ~ x + twin", instruments={"x": ["z"], "twin": ["other"]})
    predicted = smf.ols("twin ~ z + other", frame).fit().fittedvalues
    share = stats.linregress(predicted, frame.x).slope
    rest = smf.ols("rest ~ z + other", frame.assign(rest=frame.x - share * frame.twin)).fit()
    assert model["first_stages"][0]["test"]["statistic"] == approx(2 * rest.fvalue)
    assert "weak_instrument" in codes(model)


def test_cohorts_of_one_unit_widen_the_interval_and_do_not_remove_it():
    castle = example("castle")
    castle["start"] = castle.start.mask(castle.sid == 4, 2002).mask(castle.sid == 5, 2003).mask(castle.sid == 6, 2004)
    ours, plain = (
        fit(castle, "homicide ~ 1", did=DID, se=se)["did"] for se in (None, {"cluster": "sid", "kind": "CR1"})
    )
    assert ours["estimate"] == approx(plain["estimate"])
    assert plain["std_error"] < ours["std_error"] < 2 * plain["std_error"]
