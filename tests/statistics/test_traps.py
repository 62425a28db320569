"""Cases that common libraries get wrong without a warning, and arithmetic at the edge of precision."""

from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from pytest import approx

from tests.statistics.helpers import build, column, effect, fit, simulated

FRAME = simulated().eval("yes = 1 * (y > 11.5)")


def exact_fit(matrix, y):
    """Coefficients and classical errors by Gauss-Jordan elimination in rationals."""
    x, y = np.array(matrix, dtype=object), np.array([Fraction(value) for value in y])
    width = x.shape[1]
    table = np.column_stack([x.T @ x, np.eye(width, dtype=int).astype(object), x.T @ y])
    for pivot in range(width):
        row = table[pivot] / table[pivot, pivot]
        table = table - np.outer(table[:, pivot], row)
        table[pivot] = row
    residual = y - x @ table[:, -1]
    variances = np.diag(table[:, width:-1]) * (residual @ residual) / (len(y) - width)
    return table[:, -1].astype(float), np.sqrt(variances.astype(float))


@pytest.mark.parametrize(
    ("low", "high", "degree"),
    [(-8.8, -3.1, 10), (0, 20, 5), (1990, 2024, 3), (1e13, 9e13, 2), (1.5e5, 3e6, 2)],
    ids=["like Filip", "like Wampler", "year cubed", "trillions", "like Pontius"],
)
def test_six_digits_on_ill_conditioned_polynomials(low, high, degree):
    random = np.random.default_rng(0)
    x = random.uniform(low, high, 60).round(3)
    y = (np.tanh(6 * (x - x.mean()) / (high - low)) + random.normal(0, 0.01, 60)).round(4)
    beta, errors = exact_fit([[Fraction(value) ** power for power in range(degree + 1)] for value in x], y)
    powers = "".join(f" + I(x^{power})" for power in range(2, degree + 1))
    rows = fit(pd.DataFrame({"x": x, "y": y}), f"y ~ x{powers}")["coefficients"]
    assert column(rows) == approx(beta, rel=1e-6, abs=0)
    assert column(rows, "std_error") == approx(errors, rel=1e-6, abs=0)


def test_nine_digits_on_trending_series_like_longley():
    random, year = np.random.default_rng(0), np.arange(1947.0, 1963)
    trends = {f"x{n}": (10**n * (year - 1900 + random.normal(0, 0.1, 16))).round(1) for n in range(1, 6)}
    frame = pd.DataFrame(trends).assign(year=year, y=(700 * year + random.normal(0, 300, 16)).round())
    beta, errors = exact_fit([[Fraction(1), *map(Fraction, row[:-1])] for row in frame.to_numpy()], frame.y)
    rows = fit(frame, "y ~ x1 + x2 + x3 + x4 + x5 + year")["coefficients"]
    assert [*column(rows), *column(rows, "std_error")] == approx([*beta, *errors], rel=1e-9, abs=0)


def test_a_negative_binomial_converges_on_large_values():
    frame = FRAME.assign(y=np.random.default_rng(0).negative_binomial(3, 3 / (3 + FRAME.x)))
    small, large = (fit(frame.assign(x=frame.x * by), "y ~ x", family="negative_binomial") for by in (1, 50_000))
    assert column(large["coefficients"]) * [1, 50_000] == approx(column(small["coefficients"]), rel=1e-5)


def test_small_integers_do_not_overflow():
    frame = FRAME.assign(k=(FRAME.x * 12).astype("int8"))
    assert column(fit(frame, "y ~ k + I(k**2)")["coefficients"]) == approx(np.polyfit(1.0 * frame.k, frame.y, 2)[::-1])


@pytest.mark.parametrize("levels", [("no", "yes"), (False, True), (1, 2)])
def test_a_binary_outcome_models_its_second_level(levels):
    ours = fit(FRAME.assign(yes=np.array(levels)[FRAME.yes]), "yes ~ x", family="logit")
    assert column(ours["coefficients"]) == approx(smf.logit("yes ~ x", FRAME).fit(disp=0).params.to_numpy())


@pytest.mark.parametrize(
    ("blank", "value", "formula", "settings"),
    [
        ("site", np.nan, "y ~ x", {"se": {"cluster": "site"}}),
        ("w", 0, "y ~ x", {"weights": "w"}),
        ("y", np.nan, "y ~ center(x) * scale(z)", {}),
        ("x", np.nan, "y ~ I(x > 5)", {}),
        ("g", None, "y ~ x * g", {}),
    ],
)
def test_unusable_rows_go_before_anything_is_computed(blank, value, formula, settings):
    frame, kept = FRAME.set_axis([7] * len(FRAME)), (FRAME.z > 3).to_numpy()
    model = fit(frame.assign(**{blank: frame[blank].where(kept, value)}), formula, **settings)
    expected = fit(frame[kept], formula, **settings)
    assert (model["n"], model["dropped"][0]["rows"]) == (kept.sum(), (~kept).sum())
    for field in ("estimate", "std_error"):
        assert column(model["coefficients"], field) == approx(column(expected["coefficients"], field))


def test_clustered_predictions_use_the_clusters_degrees_of_freedom():
    frame = FRAME.assign(site=FRAME.site % 10)
    test = smf.ols("y ~ x", frame).fit(cov_type="cluster", cov_kwds={"groups": frame.site}, use_t=True).t_test([1, 3])
    row = fit(frame, "y ~ x", se={"cluster": "site"}, predict=[{"x": 3}])["predictions"][0]
    assert [row["conf_low"], row["conf_high"]] == approx(test.conf_int()[0])


def test_expected_counts_scale_with_exposure():
    scenarios = [{"x": 3, "w": 1}, {"x": 3, "w": 100}]
    rows = fit(FRAME, "y ~ x", family="poisson", exposure="w", predict=scenarios)["predictions"]
    expected = smf.poisson("y ~ x", FRAME, exposure=FRAME.w).fit(disp=0).params @ [1, 3]
    assert column(rows) == approx(np.exp(expected) * np.array([1, 100]))


def test_r_squared_is_omitted_unless_the_model_can_fit_the_mean():
    assert "r_squared" not in fit(FRAME, "y ~ x - 1")["statistics"]
    assert fit(FRAME, "y ~ g - 1")["statistics"]["r_squared"] == approx(smf.ols("y ~ g", FRAME).fit().rsquared)


def test_the_centred_intercept_is_the_prediction_at_the_means():
    expected = smf.ols("y ~ x * z + I(x**2)", FRAME).fit().predict(FRAME[["x", "z"]].mean().to_frame().T)[0]
    assert fit(FRAME, "y ~ x * z + I(x^2)")["centered"][0]["estimate"] == approx(expected)


def test_a_level_that_the_filter_removes_is_not_the_reference():
    means = FRAME.groupby("g").y.mean()
    row = effect(fit(FRAME.astype({"g": "category"}), "y ~ g", filter="g != 'a'"), "g")
    assert (row["reference"], row["estimate"]) == ("b", approx(means["c"] - means["b"]))


@pytest.mark.parametrize("name", ["x-z", "µg per l", "class", "a.b"])
def test_odd_column_names(name):
    model = fit(FRAME.assign(**{name: FRAME.w}), f"y ~ `{name}`")
    assert effect(model, name)["estimate"] == approx(np.polyfit(FRAME.w, FRAME.y, 1)[0])


@pytest.mark.parametrize("term", ["I(x > 8.9)", "I(max(x - 8.9, 0))", "I(k == 7)", "I(town == 't')"])
def test_a_term_that_touches_a_sliver_of_the_data_still_conditions_a_reading(term):
    frame = simulated(2000).assign(k=lambda f: f.site, town=lambda f: [chr(97 + site % 20) for site in f.site])
    analysis = build(frame, f"y ~ d * {term}").study.analyses[0]
    assert analysis.readings[1].at
    assert analysis.findings["d"].changes()[0].averaged


def test_an_empty_cell_of_a_threshold_is_not_an_error():
    frame = FRAME[(FRAME.g != "c") | (FRAME.x < 7)]
    model = fit(frame, "y ~ g * I(x > 7)", variables={"x": {"at": [3, 8]}})
    assert effect(model, "g", level="c", x=8)["estimate"] is None
    below = frame[frame.x < 7].groupby("g").y.mean()
    assert effect(model, "g", level="c", x=3)["estimate"] == approx(below["c"] - below["a"])


def test_rounding_error_is_never_a_finding():
    model = fit(FRAME.assign(yes=FRAME.yes * (FRAME.g == "c")), "yes ~ g")
    assert [effect(model, "g", level="b")[field] for field in ("estimate", "conf_low", "conf_high")] == [0, 0, 0]


@pytest.mark.parametrize("term", ["log(x / z)", "log(x * z / w)"])
def test_a_logged_ratio_is_read_as_a_percent_change(term):
    reading = build(FRAME, f"y ~ {term}").study.analyses[0].readings[1]
    assert ([move.kind for move in reading.moves], reading.multiple) == (["percent"], approx(np.log(1.01)))


def test_a_cube_is_not_read_as_a_slope_at_zero():
    assert build(FRAME, "y ~ I(x^2) + I(x^3)").study.analyses[0].readings[2].status == "no_meaning"


@pytest.mark.parametrize("seed", range(6))
def test_a_negative_binomial_with_a_long_tail_converges(seed):
    random, frame = np.random.default_rng(seed), simulated(120, seed)
    frame["count"] = random.negative_binomial(0.15, 0.15 / (0.15 + np.exp(0.4 * frame.x + frame.noise)))
    model = fit(frame, "count ~ x + z + g", family="negative_binomial")
    mean = np.exp(
        np.column_stack([np.ones(120), frame.x, frame.z, frame.g == "b", frame.g == "c"])
        @ column(model["coefficients"])
    )
    scores = (frame["count"] - mean) / (1 + model["statistics"]["alpha"] * mean)
    assert [scores.sum(), scores @ frame.x, scores @ frame.z] == approx([0, 0, 0], abs=1e-5)


@pytest.mark.parametrize("times", ["MS", "QS", "B", "W"])
def test_newey_west_counts_lags_by_the_calendar(times):
    frame = (
        simulated(120).assign(t=range(120), day=pd.date_range("2001-01-01", periods=120, freq=times)).query("t % 9 < 6")
    )
    by_date, by_number = (fit(frame, "y ~ x", se={"newey_west": time, "lags": 3}) for time in ("day", "t"))
    assert column(by_date["coefficients"], "std_error") == approx(column(by_number["coefficients"], "std_error"))
