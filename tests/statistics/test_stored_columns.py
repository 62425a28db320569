"""A model of ready-made columns reads as the same model written in raw variables."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx

from tests.statistics.helpers import build, codes, column, effect, fit, simulated

FRAME = simulated().assign(x=lambda f: (5 * f.x).round(1), z=lambda f: f.z.round(2), yes=lambda f: 1 * (f.y > 11.5))
PRECISIONS = {
    "exact": lambda values: values,
    "float32": lambda values: values.astype("float32").astype(float),
    "3 decimals": lambda values: values.round(3),
    "5 digits": lambda values: values.map(lambda value: float(f"{value:.5g}")),
}
STORED = {
    "log": (np.log(FRAME.x), "y ~ s", "y ~ log(x)"),
    "log10": (np.log10(FRAME.x), "y ~ s + z", "y ~ log10(x) + z"),
    "logged outcome": (np.log(FRAME.y), "s ~ x", "log(y) ~ x"),
    "square": (FRAME.x**2, "y ~ x + s", "y ~ x + I(x^2)"),
    "square / 100": (FRAME.x**2 / 100, "y ~ x + s", "y ~ x + I(x^2 / 100)"),
    "cube": (FRAME.z**3, "y ~ z + I(z^2) + s", "y ~ z + I(z^2) + I(z^3)"),
    "product": (FRAME.x * FRAME.z, "y ~ x + z + s", "y ~ x * z"),
    "product with a flag": (FRAME.x * FRAME.d, "y ~ x + d + s", "y ~ x * d"),
    "product with a lowered flag": (FRAME.x * (1 - FRAME.d), "y ~ x + d + s", "y ~ x + d + x:I(d == 0)"),
    "product with a level": (FRAME.x * (FRAME.g == "b"), "y ~ x + g + s", "y ~ x + g + x:I(g == 'b')"),
    "centred": (FRAME.x - FRAME.x.mean(), "y ~ s", "y ~ center(x)"),
    "centred square": ((FRAME.x - FRAME.x.mean()) ** 2, "y ~ x + s", "y ~ x + I(center(x)^2)"),
}


def stored(report):
    return report.study.analyses[0].model.setup.definitions


@pytest.mark.parametrize("precision", PRECISIONS)
@pytest.mark.parametrize("kind", STORED)
def test_a_stored_column_reads_as_its_raw_variables(kind, precision):
    values, formula, raw = STORED[kind]
    model, expected = fit(FRAME.assign(s=PRECISIONS[precision](values)), formula), fit(FRAME, raw)
    assert "stored_column" in codes(model)
    ours, theirs = ([row for row in m["effects"] if row["kind"] == "change"] for m in (model, expected))
    assert [(row["variable"], row["scale"], row["at"]) for row in ours] == [
        (row["variable"], row["scale"], row["at"]) for row in theirs
    ]
    assert np.all(np.abs(column(ours) - column(theirs)) < 0.05 * column(theirs, "std_error"))


def test_is_recovers_a_raw_column_that_the_file_lacks():
    frame = pd.DataFrame({"ly": np.log(FRAME.y), "lx": np.log10(FRAME.x)})
    model = fit(frame, "ly ~ lx", variables={"ly": {"is": "log(y)"}, "lx": {"is": "log10(x)"}}, predict=[{"x": 20}])
    slope, intercept = np.polyfit(np.log(FRAME.x), np.log(FRAME.y), 1)
    assert effect(model, "x")["estimate"] == approx(100 * (1.01**slope - 1))
    assert model["predictions"][0]["estimate"] == approx(np.exp(intercept) * 20**slope)


def test_its_own_name_stops_a_column_being_read_as_another():
    assert not stored(build(FRAME.assign(s=np.log(FRAME.x)), "y ~ s", variables={"s": {"is": "s"}}))


@pytest.mark.parametrize("family", ["ols", "logit"])
def test_flags_that_never_overlap_are_one_category(family):
    frame = FRAME.assign(b=1 * (FRAME.g == "b"), c=1 * (FRAME.g == "c"))
    flags, category = (fit(frame, f"yes ~ x + {terms}", family=family) for terms in ("b + c", "g"))
    assert "stored_column" in codes(flags)
    for level in "bc":
        for field in ("estimate", "std_error"):
            assert effect(flags, level)[field] == approx(effect(category, "g", level=level)[field])


def test_the_source_is_found_among_500_columns():
    wide = pd.DataFrame(np.random.default_rng(0).uniform(1, 50, (400, 500))).add_prefix("v")
    frame = pd.concat([wide, pd.DataFrame({"y": FRAME.y, "s": np.log(wide.v317), "t": wide.v5**2})], axis=1)
    assert list(build(frame, "y ~ s + v5 + t + v9").study.analyses[0].findings) == ["v317", "v5", "v9"]


def test_a_raw_column_is_not_read_as_the_square_of_its_stored_root():
    assert not stored(build(FRAME.assign(root=np.sqrt(FRAME.x)), "y ~ x"))
    assert stored(build(FRAME.assign(xsq=FRAME.x**2), "y ~ xsq"))


def test_a_flag_is_not_the_product_of_its_own_copy():
    assert not stored(build(FRAME.eval("some = 1 * (x > 9)\nmany = 1 * (x > 30)\ncopy = many"), "y ~ some + many"))


def test_a_wider_flag_in_the_file_does_not_break_up_a_category():
    frame = FRAME.assign(b=1 * (FRAME.g == "b"), c=1 * (FRAME.g == "c"), either=1 * (FRAME.g != "a"))
    assert not stored(build(frame, "y ~ b + c"))


def test_a_stored_slope_for_each_group_reads_as_an_interaction():
    model = fit(FRAME.eval("on = x * d\noff = x * (1 - d)"), "y ~ d + on + off")
    expected = fit(FRAME, "y ~ d * x")
    assert column(model["tests"], "statistic") == approx(column(expected["tests"], "statistic"))
    assert effect(model, "x", d=0)["estimate"] == approx(effect(expected, "x", d=0)["estimate"])


def test_one_wrong_row_is_enough_to_rule_a_match_out():
    frame = simulated(3000).assign(s=lambda f: f.x**2 + (f.index == 2777))
    assert not stored(build(frame, "y ~ x + s"))


@pytest.mark.parametrize("seed", range(30))
def test_small_files_never_match_by_coincidence(seed):
    random, rows = np.random.default_rng(seed), 6 + seed % 7
    columns = [random.integers(0, top, rows) for top in random.choice([2, 2, 3, 5], 60)]
    frame = pd.DataFrame(np.transpose(columns)).add_prefix("v").assign(y=random.normal(size=rows))
    usable = [name for name in frame.columns[:-1] if frame[name].nunique() > 1]
    second = next(name for name in usable if abs(frame[name].corr(frame[usable[0]])) < 0.9)
    assert "stored_column" not in codes(fit(frame, f"y ~ {usable[0]} + {second}"))


def test_a_flag_is_not_read_through_its_own_change():
    frame = simulated().assign(last=lambda f: f.d.shift(fill_value=0), now=lambda f: f.d * (1 - f["last"]))
    model = fit(frame.assign(change=frame.now - frame["last"]), "y ~ now + last")
    assert model["focus"] == ["now", "last"]
