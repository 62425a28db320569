"""Lags, differences and seasons, against pandas and statsmodels, and the checks on series."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from pytest import approx

import reportgen
from reportgen.errors import InputError
from tests.compose.reports import all_text
from tests.statistics.helpers import UNFIT_TO_PRINT, build, codes, column, fit

PANEL = {"time": "day", "unit": "store"}


def panel(seed=0, periods=40, stores=6, freq="MS"):
    random, size = np.random.default_rng(seed), periods * stores
    frame = pd.DataFrame(
        {"t": np.tile(np.arange(periods), stores), "store": np.repeat(list("abcdef")[:stores], periods)}
    )
    frame["day"] = pd.date_range("2019-01-01", periods=periods, freq=freq)[frame.t]
    frame["x"], y = np.exp(random.normal(1, 0.3, size)), np.zeros(size)
    for row in range(size):
        y[row] = 0.6 * y[row - 1] * (row % periods > 0) + 0.5 * frame.x[row] + random.normal(0, 0.2)
    return frame.assign(y=y + 5)


def lagged(frame, name, back=1):
    earlier = frame.set_index(["store", "t"])[name]
    return earlier.reindex(pd.MultiIndex.from_arrays([frame.store, frame.t - back])).to_numpy()


@pytest.mark.parametrize("freq", ["MS", "ME", "QE", "YS", "W", "D", "B"])
def test_a_lag_follows_the_calendar_whatever_the_order_and_the_gaps(freq):
    frame = panel(freq=freq).sample(frac=0.9, random_state=1)
    wide = frame.assign(one=lagged(frame, "x"), three=lagged(frame, "x", 3))
    theirs = smf.ols("y ~ np.log(one) + three", wide[wide.x > 2]).fit()
    ours = fit(frame, "y ~ lag(log(x)) + lag(lag(x), 2)", data=PANEL | {"filter": "x > 2"})
    assert ours["n"] == theirs.nobs
    assert column(ours["coefficients"]) == approx(theirs.params.to_numpy())
    assert [row["term"] for row in ours["coefficients"]][1:] == ["log(lag(x))", "lag(x, 3)"]


@pytest.mark.parametrize("stamp", ["%Y-%m", "%Y%m", "%Y%m%d"])
def test_months_may_be_written_as_they_are_exported(stamp):
    frame = panel()
    written = frame.day.dt.strftime(stamp)
    ours = fit(frame.assign(day=written if "-" in stamp else written.astype(int)), "y ~ lag(x, 12)", data=PANEL)
    assert column(ours["coefficients"]) == approx(smf.ols("y ~ z", frame.assign(z=lagged(frame, "x", 12))).fit().params)


def test_iso_weeks_are_weeks():
    frame = panel(periods=110, freq="W-MON")
    ours = fit(frame.assign(day=frame.day.dt.strftime("%G-W%V")), "y ~ lag(x)", data=PANEL)
    assert column(ours["coefficients"]) == approx(smf.ols("y ~ z", frame.assign(z=lagged(frame, "x"))).fit().params)


def test_differences_of_levels_and_of_logs():
    frame = panel()
    wide = frame.assign(dy=frame.y - lagged(frame, "y"), dlx=np.log(frame.x / lagged(frame, "x")))
    report = build(frame, "diff(y) ~ diff(log(x))", data=PANEL)
    assert report.coefficients.estimate.to_numpy() == approx(smf.ols("dy ~ dlx", wide).fit().params.to_numpy())
    assert "change in y on the month before" in report.findings.headline[0]
    assert "rows_dropped" not in set(report.notes.code)  # the first month only supplies the lag


@pytest.mark.parametrize(
    ("term", "part", "names"),
    [
        ("month", "month", ("June", "Juni")),
        ("quarter", "quarter", ("Q3", "Q3")),
        ("weekday", "day_of_week", ("Friday", "Freitag")),
    ],
)
def test_seasons_are_named_categories_and_controls(term, part, names):
    frame = panel(periods=400, stores=1, freq="D")
    theirs = smf.ols("y ~ C(season) + x", frame.assign(season=getattr(frame.day.dt, part))).fit()
    for language, name in zip(("en", "de"), names, strict=True):
        report = build(frame, f"y ~ {term}(day) + x", language=language)
        assert report.coefficients.estimate.to_numpy() == approx(theirs.params.to_numpy())
        assert list(report.findings.variable) == ["x"]
        assert name in (text := all_text(report.document)) and not UNFIT_TO_PRINT.search(text)
    assert fit(frame, "y ~ x", absorb=f"{term}(day)")["coefficients"][0]["estimate"] == approx(theirs.params.x)


def test_a_lagged_outcome_gives_a_short_and_a_long_run():
    frame = panel()
    theirs = smf.ols("y ~ x + lx + ly", frame.assign(lx=lagged(frame, "x"), ly=lagged(frame, "y"))).fit()
    (_, now, then, carried), report = theirs.params, build(frame, "y ~ x + lag(x) + lag(y)", {"x": {"step": 1}}, PANEL)
    gradient = np.array([0, 1, 1, (now + then) / (1 - carried)]) / (1 - carried)
    [found] = report.results["models"][0]["long_run"]
    assert found["estimate"] == approx((now + then) / (1 - carried))
    assert found["std_error"] == approx(np.sqrt(gradient @ theirs.cov_params() @ gradient))
    assert "lag(y)" not in set(report.findings.variable) and "settles at" in report.findings.sentence[0]


def test_no_long_run_is_given_for_a_series_that_may_never_settle():
    frame = panel().assign(y=lambda d: d.groupby("store").x.cumsum() + d.y / 50)
    report = build(frame, "y ~ x + lag(y)", data=PANEL)
    assert "long_run" not in report.results["models"][0] and "No long run can be given" in report.findings.sentence[0]


def test_a_change_and_new_rows_reach_their_lags():
    frame = panel()
    beta = smf.ols("y ~ x + lx", frame.assign(lx=lagged(frame, "x"))).fit().params
    new = pd.DataFrame(
        {"day": pd.to_datetime(["2022-05-01", "2022-06-01", "2022-09-01"]), "store": "a", "x": [2, 3, 4]}
    )
    model = {"formula": "y ~ x + lag(x)", "score": True, "what_if": [{"rows": "t >= 38", "set": {"x": "x + 1"}}]}
    report = reportgen.build({"data": PANEL, "models": [model]}, frame, score=new)
    assert report.what_if.estimate[0] == approx(6 * (2 * beta.x + beta.lx))
    found = report.scores["model-1"]
    assert found.estimate[:2].to_numpy() == approx([beta @ [1, 2, frame.x[39]], beta @ [1, 3, 2]])
    assert found.problem[2] == "missing: lag(x)"


def test_lags_stay_within_each_group_of_by():
    frame = panel()
    config = {"data": {"time": "day"}, "by": "store", "models": [{"formula": "y ~ lag(x)"}]}
    theirs = smf.ols("y ~ lx", frame.assign(lx=lagged(frame, "x")).query("store == 'c'")).fit()
    assert reportgen.build(config, frame, group="c").coefficients.estimate.to_numpy() == approx(
        theirs.params.to_numpy()
    )


def test_a_column_that_only_looks_like_a_function_is_read_as_it_is():
    frame = panel().rename(columns={"x": "month(s)"})
    assert fit(frame, "y ~ `month(s)`")["n"] == len(frame)


@pytest.mark.parametrize(
    ("formula", "data", "words"),
    [
        ("y ~ lag(x)", {}, "Name the column of dates or years as data.time"),
        ("y ~ lag(x)", {"time": "day"}, "periods repeat.*data.unit"),
        ("y ~ lag(x, 0)", PANEL, "1 to 1,000 whole periods"),
        ("y ~ lag(x, 50)", PANEL, "too early"),
        ("y ~ diff(x + t)", PANEL, "needs a column inside it"),
        ("y ~ month(x)", PANEL, "needs dates"),
    ],
)
def test_time_that_cannot_be_told_is_refused(formula, data, words):
    with pytest.raises(InputError, match=words):
        fit(panel(), formula, data=data)


def test_a_panel_is_checked_for_serial_correlation():
    report = build(panel(), "y ~ x", data=PANEL)
    assert report.notes.set_index("code").advice["serial_correlation"] == "Set se: {cluster: store}."
    assert "serial_correlation" not in codes(fit(panel(), "y ~ x", data=PANEL, se={"cluster": "store"}))
    assert "serial_correlation" not in codes(fit(panel(), "y ~ x + lag(y)", data=PANEL))


def test_two_trending_series_are_warned_of_unless_the_model_allows_for_time():
    frame = panel(stores=1).assign(x=lambda d: d.x + d.t / 4, y=lambda d: d.y + d.t / 3)
    warned = {
        f: "shared_trend" in codes(fit(frame, f, data={"time": "day"}))
        for f in ("y ~ x", "y ~ x + t", "diff(y) ~ diff(x)")
    }
    assert list(warned.values()) == [True, False, False]
    assert "shared_trend" not in codes(fit(panel(stores=1), "y ~ x", data={"time": "day"}))


def test_a_short_panel_with_a_lagged_outcome_is_warned_of():
    assert "short_panel" in codes(fit(panel(periods=8), "y ~ x + lag(y)", data=PANEL, absorb="store"))
    assert "short_panel" not in codes(fit(panel(), "y ~ x + lag(y)", data=PANEL, absorb="store"))


def test_months_saved_as_a_spreadsheets_numbers_are_not_counted_as_plain_ones():
    frame = panel()
    serial = frame.assign(day=(frame.day - pd.Timestamp("1899-12-30")).dt.days)
    with pytest.raises(InputError, match="such as 43466, which look like a spreadsheet's dates"):
        fit(serial, "y ~ lag(x)", data=PANEL)
    dated = fit(serial, "y ~ lag(x)", data=PANEL | {"date_system": "1900"}, variables={"day": {"type": "date"}})
    assert column(dated["coefficients"]) == approx(column(fit(frame, "y ~ lag(x)", data=PANEL)["coefficients"]))


def test_a_first_update_tells_the_caution_that_bears_on_all_its_findings():
    report = build(panel(periods=120, stores=1), "y ~ x", data={"time": "day"}, template="update")
    assert "intervals are probably too narrow" in all_text(report.document)
