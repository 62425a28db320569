"""Over random formulas and data, each number is the comparison of predictions that it claims to be."""

import os

import numpy as np
import pytest
from pytest import approx

from reportgen.models.estimate import critical_value
from tests.statistics.helpers import UNFIT_TO_PRINT, build, column, fit, sentences, simulated
from tests.statistics.oracle import OUTCOMES, random_case

SEEDS = range(int(os.environ.get("SEEDS", 48)))


def raw(model, name, value):
    levels = model.variables[name].levels
    return levels[int(value)] if levels else value


def described(model, at, moves):
    """Anchors and moves in the data's own values."""

    def points(move):
        size, name, h = move.size, move.variable, 1e-5
        factor = 1 + size / 100
        if move.kind == "between":
            return lambda x: [(1, raw(model, name, move.end)), (-1, raw(model, name, move.start))]
        if move.kind == "bend" and model.variables[name].logged:
            return lambda x: [(1, x * factor), (-2, x), (1, x / factor)]
        return {
            "step": lambda x: [(1, x + size), (-1, x)],
            "percent": lambda x: [(1, x * factor), (-1, x)],
            "slope": lambda x: [(0.5 / h, x + h), (-0.5 / h, x - h)],
            "bend": lambda x: [(1, x + size), (-2, x), (1, x - size)],
            "jump": lambda x: [(1, move.start + 1e-9), (-1, move.start - 1e-9)],
        }[move.kind]

    anchors = {name: raw(model, name, value) for name, value in at.items()}
    return anchors, [(move.variable, points(move)) for move in moves]


def check_readings(case, model, readings):
    for reading in (reading for reading in readings if reading.status == "read"):
        values, error = case.compare(*described(model, reading.at, reading.moves))
        # A reading holds for every row, not only on average.
        assert np.abs(values - reading.index.value).max() < 1e-4 * error, reading
        assert reading.index.std_error == approx(error, rel=1e-4), reading


def check_effect(case, model, effect):
    through_link = effect.scale.name in ("points", "units")
    values, error = case.compare(*described(model, effect.at, effect.moves), through_link)
    logs = 1 if case.family == "poisson" else OUTCOMES[case.outcome][1]
    instant = effect.moves[0].kind == "slope"
    rescale = {
        "units": lambda value: value,
        "points": lambda value: 100 * value,
        "odds_ratio": np.exp,
        "percent": lambda value: 100 * (value * logs if instant else np.expm1(value * logs)),
    }[effect.scale.name]
    value, row_error = case.shares @ values, error
    if case.family == "poisson" and effect.scale.name == "percent":
        value, error = case.log_ratio(*described(model, effect.at, effect.moves))
    expected = rescale(value + np.array([0, -1, 1]) * critical_value(model.fit.covariance.df, 0.95) * error)
    found = effect.estimate
    assert [found.value, found.low, found.high] == approx(expected, rel=1e-4, abs=1e-4 * found.std_error + 1e-9), effect
    assert effect.averaged or np.ptp(values) <= 1e-4 * row_error + 1e-9, effect


@pytest.mark.parametrize("seed", SEEDS)
def test_numbers_are_the_comparisons_that_they_describe(seed):
    case = random_case(seed)
    report = build(case.frame, **case.settings)
    analysis = report.study.analyses[0]
    model = analysis.model
    check_readings(case, model, analysis.readings)
    check_readings(case, model, analysis.centering.readings if analysis.centering else [])
    effects = [effect for found in analysis.findings.values() for effect in (*found.effects, *found.jumps)]
    effects += [found.realistic[0] for found in analysis.findings.values()]
    for effect in effects + [effect for pair in analysis.interactions for effect in pair.differences]:
        if effect.estimate.estimable:
            check_effect(case, model, effect)
        else:
            assert {"g", "h"} <= model.variables.keys(), effect
    for turn in (turn for found in analysis.findings.values() for turn in found.turns if turn.inside):
        anchors, _ = described(model, turn.at, ())
        near = [case.compare(anchors | {turn.variable: turn.value * by}, [])[0] @ case.shares for by in (0.99, 1, 1.01)]
        assert (np.argmax(near) if turn.peak else np.argmin(near)) == 1
    assert not [text for text in sentences(report.results["models"][0]) if UNFIT_TO_PRINT.search(text)]


def numbers(model, keep=lambda row: True):
    rows = [row for row in model["effects"] if keep(row)]
    return np.array([column(rows, field) for field in ("estimate", "conf_low", "conf_high")])


@pytest.mark.parametrize("seed", SEEDS[::4])
def test_row_order_changes_nothing(seed):
    case = random_case(seed)
    first, second = (fit(frame, **case.settings) for frame in (case.frame, case.frame.sample(frac=1, random_state=1)))
    assert numbers(second) == approx(numbers(first), rel=1e-5, abs=1e-7, nan_ok=True)
    assert [note["code"] for note in second["notes"]] == [note["code"] for note in first["notes"]]


def outcomes(family):
    frame = simulated()
    return frame.assign(y={"ols": frame.y, "poisson": np.round(frame.y)}.get(family, 1 * (frame.y > 11.3)))


@pytest.mark.parametrize("family", ["ols", "logit", "poisson"])
@pytest.mark.parametrize(("times", "plus"), [(1e12, 0), (1e-9, 0), (1, 2000)], ids=["trillions", "tiny", "year"])
def test_units_change_nothing(family, times, plus):
    frame, formula = outcomes(family), "y ~ x * d + I(x^2) + z"

    def results(times, plus):
        variables = {"x": {"step": times, "at": [repr(value * times + plus) for value in (3, 7)]}}
        return fit(frame.assign(x=frame.x * times + plus), formula, family=family, variables=variables)

    def unit_free(row):
        return row["kind"] in ("change", "interaction")

    plain, rescaled = results(1, 0), results(times, plus)
    assert numbers(rescaled, unit_free) == approx(numbers(plain, unit_free), rel=1e-5)
    slopes = (
        numbers(model, lambda row: (row["kind"], row["variable"]) == ("slope", "x")) for model in (plain, rescaled)
    )
    assert next(slopes) == approx(next(slopes) * times, rel=1e-5)
    assert column(rescaled["centered"], "p_value") == approx(column(plain["centered"], "p_value"), rel=1e-4)
    assert column(rescaled["tests"], "statistic") == approx(column(plain["tests"], "statistic"), rel=1e-5)


@pytest.mark.parametrize("family", ["ols", "probit", "poisson"])
def test_centering_and_reference_level_change_no_finding(family):
    frame = outcomes(family)
    plain = fit(frame, "y ~ x * z + x * g", family=family)
    centred = fit(frame, "y ~ center(x) * scale(z) + center(x) * g", family=family)
    assert numbers(centred) == approx(numbers(plain), rel=1e-5)
    relevelled = fit(frame, "y ~ x * z + x * g", family=family, variables={"g": {"reference": "c"}})

    def without_g(row):
        return row["variable"] != "g" and "by" not in row

    assert np.sort(numbers(relevelled, without_g)) == approx(np.sort(numbers(plain, without_g)), rel=1e-5)
    assert column(relevelled["tests"], "statistic") == approx(column(plain["tests"], "statistic"))


@pytest.mark.parametrize("family", ["ols", "logit", "poisson"])
@pytest.mark.parametrize("weights", [None, "w"])
@pytest.mark.parametrize("formula", ["y ~ {x} * {z} * d", "y ~ {x} * g + I({x}^2) + I({x}^3) + {z} + I({z}^2)"])
def test_centred_coefficients_equal_a_refit_on_centred_columns(family, weights, formula):
    frame = outcomes(family)
    means = np.average([frame.x, np.log(frame.z)], axis=1, weights=frame.w if weights else None)
    ours = fit(frame, formula.format(x="x", z="log(z)"), family=family, weights=weights)["centered"]
    by_hand = frame.assign(x=frame.x - means[0], z=np.log(frame.z) - means[1])
    refit = fit(by_hand, formula.format(x="x", z="z"), family=family, weights=weights)["coefficients"]
    for field in ("estimate", "std_error"):
        assert column(ours, field) == approx(column(refit, field), rel=1e-6)
