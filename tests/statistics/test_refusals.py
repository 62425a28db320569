"""What can't be estimated is refused with its cause, and nothing else goes wrong on odd data."""

import numpy as np
import pandas as pd
import pytest

from reportgen.errors import InputError
from tests.statistics.helpers import UNFIT_TO_PRINT, build, fit, sentences, simulated

FRAME = simulated(240).assign(
    yes=lambda f: 1 * (f.y > 11.5),
    double=lambda f: 2 * f.x + f.z,
    same=1.0,
    count=lambda f: np.round(f.y),
    unit=lambda f: f.index // 6,
    year=lambda f: f.index % 6,
    treated=lambda f: 1 * (f.unit < 15),
    start=lambda f: np.where(f.treated, 2 + f.unit % 2, np.nan),
    name=lambda f: [f"p{row}" for row in f.index],
    never_in_c=lambda f: f.yes * (f.g != "c"),
    above=lambda f: 1 * (f.x > 5),
)
PANEL = {"group": "treated", "unit": "unit", "time": "year", "start": 3}
REFUSALS = [
    ("y ~ x + z + double", {}, "double is redundant.*x.*z"),
    ("yes ~ x + z + double", {"family": "logit"}, "redundant"),
    ("y ~ d + other - 1", {"data": {"derive": {"other": "1 - treated", "d": "treated"}}}, "exactly one of"),
    ("y ~ x + same", {}, "'same' is 1 in all"),
    ("y ~ x + I(x > 0)", {}, "same in every row"),
    ("y ~ g * I(x > 0)", {}, "same in every row"),
    ("same ~ x", {}, "can't be modelled"),
    ("scale(y) ~ x", {"filter": "name == 'p0'"}, "undefined"),
    ("y ~ name", {}, "too few"),
    ("y ~ log(noise)", {}, "zero or less.*row"),
    ("log(yes) ~ x", {}, "poisson"),
    ("y ~ sqrt(noise)", {}, "undefined"),
    ("y ~ I(x / d)", {}, "undefined"),
    ("y ~ v", {"data": {"derive": {"v": "log(noise)"}}}, "can't be computed"),
    ("yes ~ x", {"family": "gamma"}, "above zero.*poisson"),
    ("y ~ x", {"exposure": "w"}, "Use family: gamma or negative_binomial or poisson"),
    ("yes ~ x", {"family": "logit", "absorb": ["unit"]}, "absorb fixed effects without bias"),
    ("count ~ x", {"family": "poisson", "instruments": {"x": ["z"]}}, "Use family: ols"),
    ("cbind(yes, count) ~ x", {}, "Use family: logit or probit"),
    ("cbind(count, year - count) ~ x", {"family": "logit"}, "not between 0 and 1"),
    ("cbind(yes, count) ~ x", {"family": "logit", "weights": "w"}, "Remove weights"),
    ("chance ~ x", {"family": "logit"}, "whole number of trials"),
    ("y ~ log(g)", {}, "holds text"),
    ("y ~ x + x**2", {}, r"I\(x\^2\)"),
    ("y ~ x^2", {}, r"I\(x\^2\)"),
    ("y ~ absent", {}, "absent"),
    ("y ~ poly(d, 2)", {}, "distinct values"),
    ("y ~ bs(x, knots = c(20))", {}, "knot"),
    ("above ~ x", {"family": "logit"}, "separation.*x"),
    ("never_in_c ~ x + g", {"family": "logit"}, "separation.*g"),
    ("never_in_c ~ x + g", {"family": "probit"}, "separation.*g"),
    ("never_in_c ~ x + g", {"family": "poisson"}, "separation.*g"),
    ("g ~ x", {"family": "logit"}, "ordered_logit or multinomial"),
    ("g ~ x", {}, "ordered_logit or multinomial"),
    ("y ~ x", {"family": "cox"}, r"Surv\(TIME, y\)"),
    ("Surv(y, yes) ~ x", {}, "family: cox"),
    ("Surv(y, year) ~ x", {"family": "cox"}, "which value is the event"),
    ("Surv(noise, yes) ~ x", {"family": "cox"}, "negative"),
    ("Surv(y, z, yes) ~ x", {"family": "cox"}, "not after its start"),
    ("Surv(y, never_in_c) ~ x + g", {"family": "cox"}, "separation.*g"),
    ("Surv(y, yes) ~ g + strata(g)", {"family": "cox"}, "only in strata"),
    ("g ~ x", {"family": "ordered_logit"}, "order is unknown"),
    ("g ~ x", {"family": "ordered_logit", "variables": {"g": {"order": ["a", "b", "c", "d"]}}}, "'d'"),
    ("I(above + (x > 7)) ~ x", {"family": "ordered_probit"}, "separation.*x"),
    ("I(never_in_c + d) ~ x + g", {"family": "multinomial"}, "separation.*g"),
    ("g ~ x", {"family": "multinomial", "se": "HC3"}, "leverage"),
    ("y ~ x + (1 | same)", {}, "one value"),
    ("y ~ x + (1 | name)", {}, "too few"),
    ("y ~ x + (z | unit)", {}, "needs an average"),
    ("y ~ x + (1 | unit)", {"se": {"cluster": "year"}}, "every group whole"),
    ("treated ~ x + (1 | unit)", {"family": "logit"}, "separation"),
    ("y ~ x + (1 | unit)", {"family": "gamma"}, "logit or ols or poisson"),
    ("noise ~ x", {"family": "poisson"}, "negative"),
    ("y ~ x", {"family": "negative_binomial"}, "whole number"),
    ("count ~ x", {"family": "negative_binomial"}, "poisson"),
    ("count ~ x", {"family": "poisson", "exposure": "d"}, "exposure"),
    ("y ~ x", {"weights": "noise"}, "negative"),
    ("y ~ x", {"filter": "x > 100"}, "keeps none"),
    ("y ~ x", {"filter": "x"}, "not true or false"),
    ("y ~ x", {"se": {"cluster": "same"}}, "one value"),
    ("y ~ x", {"se": {"newey_west": "year"}}, "repeat"),
    ("y ~ x", {"se": {"newey_west": "z", "lags": 500}}, "too many"),
    ("y ~ x", {"absorb": ["unit", "year"], "se": "HC3"}, "leverages"),
    ("y ~ x + treated", {"absorb": ["unit"]}, "treated has no variation"),
    ("y ~ x", {"absorb": ["name"]}, "one row"),
    ("y ~ x + z", {"instruments": {"x": ["z"]}}, "adds nothing"),
    ("y ~ x + I(x^2)", {"instruments": {"x": ["w"]}}, "endogenous"),
    ("y ~ x", {"instruments": {"x": ["y"]}}, "outcome"),
    ("y ~ d + yes", {"did": {"group": "d", "period": "yes"}}, "interaction"),
    ("y ~ d * x", {"did": {"group": "d", "period": "g"}}, "two values"),
    ("y ~ x", {"absorb": ["unit"], "impute": 5}, "ignore the groups"),
    ("y ~ x", {"did": PANEL | {"group": "d"}}, "changes over time"),
    ("y ~ x", {"did": PANEL | {"start": 0}}, "before"),
    ("y ~ x", {"focus": ["z"]}, "not a predictor"),
    ("y ~ g", {"predict": [{"g": "unseen"}]}, "no level 'unseen'"),
    ("y ~ log(x)", {"predict": [{"x": 0}]}, "above zero"),
    ("y ~ x", {"predict": [{"xx": 1}]}, "not a predictor"),
    ("y ~ z", {"variables": {"z": {"is": "log(x)"}}}, "is not log"),
]


@pytest.mark.parametrize(("formula", "settings", "cause"), REFUSALS)
def test_refusal(formula, settings, cause):
    with pytest.raises(InputError, match=cause):
        fit(FRAME, formula, **settings)


@pytest.mark.parametrize("seed", range(60))
def test_odd_data_give_a_result_or_a_refusal(seed):
    random = np.random.default_rng(seed)
    rows = random.choice([3, 6, 15, 60])
    frame = simulated(rows, seed).assign(
        date=pd.date_range("2020-01-01", periods=rows, freq="W"),
        two=random.choice([3, 7], rows),
        lone=["rare"] + ["usual"] * (rows - 1),
        tiny=random.uniform(0, 1e-7, rows),
        exact=lambda f: 1 + 2 * f.x,
    )
    factors = ["x", "x", "z", "d", "g", "date", "two", "lone", "tiny", "sqrt(x)", "I(tiny / x)", "I(z > 4)", "scale(z)"]
    outcome, family = [("y", "ols"), ("log(y)", "ols"), ("exact", "ols"), ("I(y > 11)", "logit"), ("y", "poisson")][
        seed % 5
    ]
    formula = f"{outcome} ~ {random.choice([' + ', ' * ', ':']).join(random.choice(factors, 2))}"
    try:
        report = build(frame, formula, family=family, se=str(random.choice(["classical", "HC1", "HC3"])))
    except InputError:
        return
    assert not [text for text in sentences(report.results["models"][0]) if UNFIT_TO_PRINT.search(text)]


@pytest.mark.parametrize("others", ["x + z + d", "x * d + z + I(z^2)"])
def test_separation_names_only_the_term_at_fault(others):
    with pytest.raises(InputError, match="because g predicts never_in_c exactly"):
        fit(FRAME, f"never_in_c ~ {others} + g", family="logit")


def test_too_many_crossed_levels_are_refused_before_any_fit():
    random = np.random.default_rng(0)
    frame = simulated(12_000).assign(a=random.integers(2500, size=12_000), b=random.integers(2500, size=12_000))
    with pytest.raises(InputError, match="limits are 2,000 effects"):
        fit(frame, "y ~ x + (1 | a) + (1 | b)")
