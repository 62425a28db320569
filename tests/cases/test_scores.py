"""Scores against statsmodels, and what becomes of rows that can't have one."""

import csv
import sqlite3

import numpy as np
import openpyxl
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from pytest import approx

import reportgen
from reportgen.errors import InputError
from tests.compose.reports import all_text
from tests.run.project import MODEL, Project, shops
from tests.statistics.helpers import UNFIT_TO_PRINT, column, simulated

ENDS = ["estimate", "conf_low", "conf_high"]


def rows(count=400, seed=0):
    frame, random = simulated(count, seed), np.random.default_rng(seed + 50)
    frame["y"] += np.sin(frame.site)
    return frame.assign(
        yes=1 * (frame.y + random.logistic(size=count) > 11.5),
        count=random.poisson(frame.w * np.exp(0.2 * frame.x)),
        rating=np.digitize(frame.y + random.logistic(size=count), [10, 12]),
        year=random.integers(2001, 2006, count),
    )


def scored(formula, new, frame=None, config=None, **model):
    models = [{"formula": formula, "name": "m", "score": True, **model}]
    return reportgen.build({"models": models, **(config or {})}, rows() if frame is None else frame, score=new)


def scores(*arguments, **settings):
    return scored(*arguments, **settings).scores["m"]


@pytest.fixture
def project(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    return Project(tmp_path, capsys)


@pytest.mark.parametrize("logged", [False, True])
def test_estimates_and_both_ranges_are_those_of_statsmodels(logged):
    formula, new = ("np.log(y)" if logged else "y") + " ~ x * d + I(z**2) + g", rows(30, 1)
    theirs = smf.ols(formula, rows()).fit().get_prediction(new).summary_frame().drop(columns="mean_se")
    ours = scores(formula.replace("**", "^"), new)[[*ENDS, "pred_low", "pred_high"]]
    assert ours.to_numpy() == approx((np.exp(theirs) if logged else theirs).to_numpy())


def test_counts_follow_the_exposure_of_each_new_row():
    frame, new = rows(), rows(30, 1)
    fit = smf.glm("count ~ x + g", frame, family=sm.families.Poisson(), exposure=frame.w).fit()
    theirs = fit.get_prediction(new, exposure=new.w).summary_frame().drop(columns="mean_se")
    ours = scores("count ~ x + g", new, family="poisson", exposure="w", se="classical")
    assert ours[ENDS].to_numpy() == approx(theirs.to_numpy(), rel=1e-6)


@pytest.mark.parametrize(("formula", "family"), [("count ~ x + log(w)", "poisson"), ("cost ~ log(x)", "gamma")])
def test_counts_and_costs_have_single_case_ranges_that_hold(formula, family):
    frame, new = (
        each.assign(cost=each.x * np.random.default_rng(0).gamma(2, size=len(each)))
        for each in (rows(1000), rows(5000, 1))
    )
    found = scores(formula, new, frame, family=family)
    assert 0.94 < new[formula.split()[0]].between(found.pred_low, found.pred_high).mean() < 0.99


def test_absorbed_groups_are_predicted_as_their_dummies_would_be():
    frame, new = rows(), rows(30, 1)
    theirs = smf.ols("y ~ x + z + C(site)", frame).fit().get_prediction(new).summary_frame().drop(columns="mean_se")
    assert scores("y ~ x + z", new, absorb="site").iloc[:, 1:6].to_numpy() == approx(theirs.to_numpy())
    both = smf.ols("y ~ x + C(site) + C(year)", frame).fit().get_prediction(new).summary_frame()
    ours = scores("y ~ x", new, absorb=["site", "year"])
    assert ours.estimate.to_numpy() == approx(both["mean"].to_numpy())
    assert (ours.conf_high - ours.estimate).to_numpy() == approx(
        (both.mean_ci_upper - both["mean"]).to_numpy(), rel=0.1
    )
    counts = smf.glm("count ~ x + C(site)", frame, family=sm.families.Poisson()).fit().predict(new)
    assert scores("count ~ x", new, absorb="site", family="poisson").estimate.to_numpy() == approx(counts.to_numpy())


def test_effects_that_no_rows_link_are_not_added():
    frame = rows().assign(year=lambda d: d.year + 10 * (d.site >= 20))
    new = pd.DataFrame({"x": [5, 5], "site": [3, 3], "year": [2002, 2012]})
    assert list(scores("y ~ x", new, frame, absorb=["site", "year"]).problem) == ["", "combination"]


def test_a_known_random_group_gets_its_own_effect_and_a_new_one_a_wider_range():
    new = pd.DataFrame({"x": [5, 5, 5], "site": [2, 5, 999]})
    theirs = smf.mixedlm("y ~ x", rows(), groups="site").fit()
    effects = [theirs.random_effects[2].iloc[0], theirs.random_effects[5].iloc[0], 0]
    ours = scores("y ~ x + (1 | site)", new)
    assert ours.estimate.to_numpy() == approx(theirs.predict(new).to_numpy() + effects, rel=1e-4)
    widths = ours.pred_high - ours.pred_low
    assert widths[2] > 1.05 * widths[:2].max()


@pytest.mark.parametrize(
    ("formula", "family"),
    [
        ("yes ~ x + g", "logit"),
        ("yes ~ x + g", "probit"),
        ("yes ~ x + g + (1 | site)", "logit"),
        ("y ~ ns(x, 3) + g", "gamma"),
        ("rating ~ x + g", "ordered_logit"),
        ("rating ~ x + g", "multinomial"),
        ("Surv(w, yes) ~ x + strata(g)", "cox"),
        ("y ~ I(x > 4) + g", "ols"),
    ],
)
@pytest.mark.parametrize(("template", "language"), [("brief", "en"), ("appendix", "de")])
def test_a_row_scores_as_the_same_scenario_predicts(formula, family, template, language):
    cases = [{"x": 2, "g": "a"}, {"x": 7.5, "g": "c"}]
    change = [{"set": {"x": "x + 1"}}, {"set": {"x": "x * 0.9"}, "worth": "z", "rows": "d == 1"}]
    config = {"template": template, "language": language}
    report = scored(formula, pd.DataFrame(cases), config=config, family=family, predict=cases, what_if=change)
    typed, ours = report.results["models"][0]["predictions"], report.scores["m"].sort_values("estimate")
    for field in ENDS:
        assert ours[field].to_numpy() == approx(column(sorted(typed, key=lambda row: row["estimate"]), field), rel=1e-6)
    assert not UNFIT_TO_PRINT.search(all_text(report.document))


def test_a_row_at_fault_is_reported_and_stops_no_other():
    new = pd.DataFrame({"x": ["3", "ask", "", "3", "-1", "30"], "g": ["a", "a", "b", "new", "a", " A"]})
    report = scored("y ~ log(x) + g", new, config={"template": "brief"})
    found = report.scores["m"]
    assert list(found.problem) == ["", "unreadable: x", "missing: x", "unseen: g", "undefined: x", ""]
    assert list(found.estimate.notna()) == [True, False, False, False, False, True]
    assert list(found.extrapolated) == ["", "", "", "", "", "x"]
    text = all_text(report.document)
    assert "For “4”, g is “new”, which the model has never seen" in text
    assert "Another 4 have no estimate" in text and "so far outside the data that we leave it out" in text


def test_values_that_are_usual_alone_but_not_together_are_flagged():
    frame = rows().assign(z=lambda d: d.x + d.noise / 5)
    assert list(scores("y ~ x + z", pd.DataFrame({"x": [2, 2], "z": [2, 8]}), frame).extrapolated) == [
        "",
        "combination",
    ]


def test_derived_and_stored_columns_keep_the_figures_of_the_data():
    frame, new = rows().assign(log_z=lambda d: np.log(d.z)), rows(5, 1)
    data = {"derive": {"centred": "x - mean(x)", "high": "x > median(x)"}, "missing": [-99]}
    theirs = smf.ols(f"y ~ x + I(x > {frame.x.median()}) + np.log(z)", frame).fit().predict(new).to_numpy()
    for given in (new[["x", "z"]], new[["x"]].assign(log_z=np.log(new.z))):
        found = scores("y ~ centred + high + log_z", given, frame, {"data": data})
        assert found.estimate.to_numpy() == approx(theirs)
    assert scores("y ~ centred", pd.DataFrame({"x": [-99, 3]}), frame, {"data": data}).problem[0] == "missing: x"


def test_precision_weights_narrow_a_range_and_sampling_weights_do_not():
    frame, new = rows(), pd.DataFrame({"x": 5, "w": [0.5, 1, 3]})
    precise = frame.assign(y=frame.x + frame.noise / np.sqrt(frame.w))
    theirs = smf.wls("y ~ x", precise, weights=precise.w).fit().get_prediction(new, weights=new.w).summary_frame()
    ours = scores("y ~ x", new, precise, weights="w", se="classical")
    assert ours.pred_high.to_numpy() == approx(theirs.obs_ci_upper.to_numpy())
    assert np.ptp(scores("y ~ x", new, frame.assign(y=frame.x + frame.noise), weights="w").pred_high) == 0


def test_reasons_are_each_value_against_the_average():
    frame = rows()
    report = scored("y ~ x + z + d", pd.DataFrame({"x": [9], "z": [4], "d": [0]}), config={"template": "brief"})
    beta = smf.ols("y ~ x + z + d", frame).fit().params
    [case] = report.results["models"][0]["scores"]["top"]
    assert list(case["reasons"]) == ["x", "d", "z"]
    assert case["reasons"]["x"] == approx(beta.x * (9 - frame.x.mean()), rel=0.01)
    assert case["reasons"]["d"] == approx(-beta.d * frame.d.mean())


def test_the_fitted_rows_list_who_lies_outside_their_range():
    frame = rows().assign(who=[f"p{n}" for n in range(400)])
    frame.loc[7, "y"] += 9
    report = scored("y ~ x + z + d", None, frame, {"template": "brief"}, score={"id": "who"})
    theirs, found = smf.ols("y ~ x + z + d", frame).fit().get_prediction().summary_frame(), report.scores["m"]
    assert list(found.outside == "above") == list(frame.y > theirs.obs_ci_upper)
    assert list(found.outside == "below") == list(frame.y < theirs.obs_ci_lower)
    assert report.results["models"][0]["scores"]["top"][0]["id"] == "p7"
    assert "about 10 would lie on each side" in all_text(report.document)


def test_the_top_is_the_same_across_batches():
    new = rows(250_000, 1)
    report = scored("y ~ x + z", new, score={"top": 5, "sort": "lowest"})
    found, top = report.scores["m"], report.results["models"][0]["scores"]["top"]
    assert len(found) == len(new)
    assert [case["id"] for case in top] == list(found.nsmallest(5, "estimate").id)


def test_the_range_of_a_total_holds_the_cases_own_sum():
    held = 0
    for seed in range(60):
        frame, new = rows(150, seed), rows(40, seed + 100)
        report = scored("log(y) ~ x + z + d", new, frame, {"variables": {"y": {"unit": "USD"}}}, accuracy=False)
        total = report.study.analyses[0].requests.scores.total
        held += total.low <= new.y.sum() <= total.high
    assert held >= 53


def test_ids_stay_text_and_never_run(project):
    ids = ["007", "12345678901234567890", "=1+1", "-5", "1-2", "NA"]
    pd.DataFrame({"code": ids, "spend": 3, "kind": "mall"}).to_csv("new.csv", index=False)
    project.config(models=[MODEL | {"score": {"path": "new.csv", "id": "code"}}])
    assert project.build().status == 0
    with (project.out / "scores-main.csv").open(encoding="utf-8-sig") as file:
        assert [row["id"] for row in csv.DictReader(file)] == [*ids[:2], "'=1+1", *ids[3:]]
    cells = openpyxl.load_workbook(project.out / "scores-main.xlsx").active["A"][1:]
    assert [(cell.value, cell.data_type) for cell in cells] == [(id, "s") for id in ids]


def test_new_rows_make_a_report_out_of_date(project):
    shops(rows=2).to_csv("new.csv", index=False)
    project.config(models=[MODEL | {"score": "new.csv"}])
    assert project.build().status == 0 and "up to date" in project.build().out
    assert not (project.out / "scores-main.xlsx").exists()
    shops(rows=3).assign(spend=[None, *range(1, 9)]).to_csv("new.csv", index=False)
    assert "1 of 9 rows have no estimate" in project.build().err


def test_each_group_sees_only_its_own_new_rows(project):
    new = shops(("east", "west", "south"), rows=2).assign(code=lambda d: d.region + d.index.astype(str))
    new.to_csv("new.csv", index=False)
    project.config(by="region", models=[MODEL | {"score": {"path": "new.csv", "id": "code"}}])
    run = project.build("--jobs", 2, formats="html,json")
    assert run.status == 0 and "2 new rows are not scored" in run.err
    found = {region: list(pd.read_csv(project.out / region / "scores-main.csv").id) for region in shops().region}
    assert found == {"east": ["east0", "east1"], "north": [], "west": ["west2", "west3"]}


def test_a_query_shares_the_database_and_its_parameters(project):
    with sqlite3.connect("shops.db") as connection:
        shops().to_sql("shops", connection)
    connection.close()
    score = {"query": "select * from shops where region = :region", "id": "index"}
    project.config(
        data={"url": "sqlite:///shops.db", "query": "select * from shops"}, models=[MODEL | {"score": score}]
    )
    assert project.build("--set", "region=west").status == 0
    assert list(pd.read_csv(project.out / "scores-main.csv").id) == list(range(60, 90))


@pytest.mark.parametrize(
    ("score", "words"),
    [
        ("gone.csv", r"models\[1\].score.*gone.csv does not exist"),
        ({"path": "new.csv", "id": "cod"}, r"models\[1\].score.*no column 'cod'.*'code'"),
        ("few.csv", r"models\[1\].score.*no column 'kind'"),
    ],
)
def test_a_source_at_fault_is_named(project, score, words):
    shops().assign(code=1).to_csv("new.csv", index=False)
    shops()[["spend", "region"]].to_csv("few.csv", index=False)
    project.config(models=[MODEL | {"score": score}])
    with pytest.raises(InputError, match=words):
        reportgen.build("shops.yaml")
