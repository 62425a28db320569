"""The latest period: its figure, its expectation, its drivers and forecasts, and signs that it is broken."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from pytest import approx

from tests.benchmarks.alarms import SHAPES, broken, months, newest
from tests.compose.reports import all_text
from tests.statistics.helpers import UNFIT_TO_PRINT, build

FORMULA = "log(sales) ~ log(price) + advertising"


def update(frame, formula=FORMULA, unit=None, data=None, **settings):
    return build(frame, formula, data={"time": "day", "unit": unit, **(data or {})}, template="update", **settings)


def latest(*arguments, **settings):
    return update(*arguments, **settings).results["models"][0]["latest"]


def test_one_series_is_predicted_from_the_earlier_periods():
    frame = months(0, 30, 1)
    result, found = smf.ols("np.log(sales) ~ np.log(price) + advertising", frame[:-1]).fit(), latest(frame, se="HC1")
    theirs = np.exp(result.get_prediction(frame[-1:]).summary_frame().iloc[0])
    assert (found["period"], found["actual"]) == ("June 2022", frame.sales.iloc[-1])
    assert [found[key] for key in ("estimate", "pred_low", "pred_high")] == approx(
        [*theirs[["mean", "obs_ci_lower", "obs_ci_upper"]]]
    )
    month, year = found["changes"]
    assert (month["before"], year["before"], year["since"]) == (
        frame.sales.iloc[-2],
        frame.sales.iloc[-13],
        "June 2021",
    )
    assert sum(month["drivers"].values()) == approx(np.diff(np.exp(result.predict(frame[-2:])))[0])


def test_a_panel_adds_up_and_shares_its_change_among_drivers_and_units():
    frame = months(0, 10, 12)[:-1]  # one store has closed
    old, new = (frame[frame.day == day].set_index("store") for day in frame.day.unique()[-2:])
    result = smf.ols("sales ~ price + advertising + C(store)", frame[frame.day < frame.day.max()]).fit()
    report = update(frame, "sales ~ price + advertising", "store", absorb="store")
    found = report.results["models"][0]["latest"]
    assert (found["kind"], found["actual"]) == ("total", new.sales.sum())
    assert found["estimate"] == approx(result.predict(new.reset_index()).sum())
    [change] = found["changes"]
    assert change["drivers"]["price"] == approx(result.params.price * (new.price - old.price).sum())
    assert change["rows"] == -old.sales[11]
    assert "no rows for store 11" in report.warnings[0]


def test_many_rows_in_a_period_are_averaged_unless_they_add_up():
    frame = months(0, 10, 40).assign(score=lambda d: d.sales / 100)
    frame["day"] += pd.to_timedelta(frame.store % 28, "D")
    last = frame[frame.day >= "2020-10-01"]
    assert latest(frame, "score ~ price", data={"period": "month"})["actual"] == approx(last.score.mean())
    summed = latest(frame, "score ~ price", data={"period": "month"}, variables={"score": {"total": True}})
    assert (summed["actual"], summed["period"]) == (approx(last.score.sum()), "October 2020")


def test_rows_with_no_outcome_yet_are_forecast():
    frame = months(0, 30, 1)
    ahead = frame.assign(sales=frame.sales.where(frame.index < 28))
    theirs = np.exp(
        smf.ols("np.log(sales) ~ np.log(price) + advertising", frame[:28])
        .fit()
        .get_prediction(frame[28:])
        .summary_frame()
    )
    report = update(ahead)
    found = report.results["models"][0]["latest"]
    assert [each["pred_high"] for each in found["forecasts"]] == approx(list(theirs.obs_ci_upper))
    assert found["period"] == "April 2022" and "rows_dropped" not in set(report.notes.code)
    assert "The forecast for sales in May 2022" in all_text(report.document)


@pytest.mark.parametrize("shape", SHAPES)
def test_ranges_hold_and_alarms_are_rare_and_catch_what_is_broken(shape):
    stores, unit = SHAPES[shape]
    found = [newest(months(seed, 18, stores), unit) for seed in range(1000, 1040)]
    assert sum(each.expected.low <= each.compared <= each.expected.high for each in found) >= 34
    assert sum(each.is_unusual for each in found) <= 1
    for column, *fault in (("sales", 0.1, 1 if unit else stores), ("price", 1000), ("price", 0.001)):
        assert [note.about for note in newest(broken(months(1, 18, stores), column, *fault), unit).notes] == [column]


def test_a_broken_value_is_caught_before_its_lag_is_used_and_again_a_month_later():
    frame = broken(months(0, 20, 1), "price", 0.001)
    assert "price is 0.00" in update(frame, "log(sales) ~ log(lag(price))").warnings[0]
    later = pd.concat([frame, months(0, 21, 1)[-1:]], ignore_index=True)
    assert [note.code for note in newest(later, None).notes] == ["unusual_earlier"]
    assert newest(broken(later, "price", 0.001), None).is_unusual


def test_a_partial_load_and_a_new_category_are_named():
    frame = months(0, 10, 40).assign(kind=lambda d: np.where(d.store % 2, "mall", "street"))
    assert "the number of rows is 10, against 40" in update(frame[:-30]).warnings[0]
    renamed = frame.assign(kind=frame.kind.where((frame.day < frame.day.max()) | (frame.kind == "mall"), "high street"))
    new, gone = update(renamed, f"{FORMULA} + kind").warnings
    assert "“high street” for the first time" in new and "no rows for kind “street”" in gone


@pytest.mark.parametrize("language", ["en", "de"])
@pytest.mark.parametrize(
    ("formula", "settings"),
    [
        ("sales ~ price", {"family": "poisson", "absorb": "store"}),
        ("I(sales > 1100) ~ price", {"family": "logit"}),
        ("band ~ price", {"family": "ordered_logit"}),
        ("band ~ price", {"family": "multinomial"}),
        ("log(sales) ~ price + (1 | store)", {}),
        ("log(sales) ~ price + lag(log(sales))", {"weights": "price"}),
        ("diff(sales) ~ diff(price)", {}),
        ("sales ~ price", {"absorb": "day"}),
        ("sales ~ price", {"instruments": {"price": "cost"}}),
        ("sales ~ 1", {}),
    ],
)
def test_every_kind_of_model_has_a_latest_period(formula, settings, language):
    frame = months(0, 15, 12).assign(band=lambda d: np.digitize(d.sales, [900, 1400]), cost=lambda d: d.price.round())
    report = update(frame, formula, "store", language=language, **settings)
    found, text = report.results["models"][0]["latest"], all_text(report.document)
    assert found["headline"] in text and not UNFIT_TO_PRINT.search(text)
    if settings.get("absorb") != "day":
        assert found["pred_low"] <= found["estimate"] <= found["pred_high"]


def test_a_broken_month_is_kept_out_of_what_later_ones_expect():
    frame = months(0, 30, 1)
    frame.loc[28, "price"] *= 1000
    assert latest(frame)["estimate"] == approx(
        np.exp(smf.ols("np.log(sales) ~ np.log(price) + advertising", frame[:28]).fit().predict(frame[29:]).item())
    )
    assert latest(frame, "log(sales) ~ log(lag(price))")["estimate"] is None


def test_a_week_cut_short_and_a_forecast_from_a_slip_are_named():
    frame = months(0, 70, 1).assign(day=pd.date_range("2024-01-01", periods=70))
    assert "number of rows is 5, against 7" in update(frame[:-2], data={"period": "week"}).warnings[0]
    ahead = broken(frame, "price", 3).assign(sales=frame.sales.where(frame.index < 69))
    assert "rests on values unlike any in the data" in all_text(update(ahead).document)
