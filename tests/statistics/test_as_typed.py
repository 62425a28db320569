"""Formulas as users of R and Stata type them."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from pytest import approx

from reportgen.errors import InputError
from tests.statistics.helpers import column, fit, simulated

FRAME = simulated().assign(yes=lambda f: 1 * (f.y > 11.5), day=pd.date_range("2020-01-01", periods=400))


@pytest.mark.parametrize(
    ("typed", "plain"),
    [
        ("y ~ poly(x, 2, raw=T)", "y ~ x + I(x**2)"),
        ("y ~ stats::poly(x, 2, raw = TRUE)", "y ~ x + I(x**2)"),
        ("y ~ scale(x, scale=FALSE)", "y ~ I(x - x.mean())"),
        ("y ~ I((x - mean(x, na.rm=T)) / sd(x))", "y ~ I((x - x.mean()) / x.std())"),
        ("y ~ cut(x, c(0, 3, 6, Inf))", "y ~ pd.cut(x, [0, 3, 6, 99])"),
        ("y ~ cut(site, c(0, 10, 40), right=F)", "y ~ I(1 * (site >= 10))"),
        ("y ~ I(d == T)", "y ~ d"),
    ],
)
def test_r_spellings_fit_the_model_that_they_name(typed, plain):
    assert column(fit(FRAME, typed)["coefficients"]) == approx(smf.ols(plain, FRAME).fit().params.to_numpy())


def test_rows_beyond_a_cut_are_counted():
    assert fit(FRAME, "y ~ cut(x, c(2, 5, 9))")["dropped"] == [
        {"cause": "outside", "subject": "x", "rows": (FRAME.x <= 2).sum()}
    ]


def test_a_dot_stands_for_the_columns_with_no_other_job():
    model = fit(FRAME[["y", "x", "z", "d", "w", "site"]], "y ~ . - z", weights="w", se={"cluster": "site"})
    assert column(model["coefficients"]) == approx(smf.wls("y ~ x + d", FRAME, weights=FRAME.w).fit().params.to_numpy())


@pytest.mark.parametrize(("family", "fitter"), [("binomial", smf.logit), ('binomial(link = "probit")', smf.probit)])
def test_binomial_is_a_logit_unless_it_names_its_link(family, fitter):
    expected = fitter("yes ~ x", FRAME).fit(disp=False).params.to_numpy()
    assert column(fit(FRAME, "yes ~ x", family=family)["coefficients"]) == approx(expected)


@pytest.mark.parametrize("name", ["शिक्षा", "อายุ", "年龄"])
def test_names_in_any_script_need_no_backticks(name):
    model = fit(FRAME.rename(columns={"x": name}), f"y ~ {name}")
    assert model["coefficients"][1]["estimate"] == approx(np.polyfit(FRAME.x, FRAME.y, 1)[0])


@pytest.mark.parametrize(
    ("formula", "settings", "message"),
    [
        ("y ~ i.site", {}, r"Stata.*factor\(site\)"),
        ("y ~ ib3.site", {}, r"relevel\(site, ref=3\)"),
        ("y ~ x", {"filter": "site > '2020-01-01'"}, "compares a date with a plain number.*type: date"),
        ("y ~ x", {"filter": "day > 2020"}, "compares a date with a plain number.*quotes"),
        ("y ~ month(site)", {}, "needs dates"),
        ("y ~ x + offset(x)", {}, "both a predictor and in the offset"),
    ],
)
def test_what_would_be_misread_is_refused_with_its_translation(formula, settings, message):
    with pytest.raises(InputError, match=message):
        fit(FRAME, formula, **settings)
