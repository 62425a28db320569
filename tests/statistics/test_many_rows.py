"""Large samples take shorter routes, which must end at statsmodels' numbers."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf

import reportgen
from reportgen import threads
from reportgen.design.columns import Coded
from reportgen.design.patterns import patterns_of

ROWS = 210_000


@pytest.fixture(scope="module")
def many():
    random = np.random.default_rng(5)
    frame = pd.DataFrame({"x": random.normal(size=ROWS), "years": random.integers(8, 20, ROWS) * 1.0})
    frame["g"] = random.choice(["a", "b", "c"], ROWS)
    frame["rare"] = 1.0 * (np.arange(ROWS) < 9)  # which a sample of the rows separates, or lacks
    frame["w"] = random.uniform(0.5, 2, ROWS)
    index = 0.5 * frame.x + 0.1 * (frame.years - 14) + 0.3 * (frame.g == "b")
    frame["event"] = np.where(frame.rare, np.arange(ROWS) % 2, index + random.logistic(size=ROWS) > 1) * 1.0
    frame["count"] = random.poisson(frame.w * np.exp(index))
    return frame


@pytest.mark.parametrize("terms", ["years + g", "x + years", "x + rare"])
@pytest.mark.parametrize("weighted", [False, True])
def test_a_logit_and_its_average_effect(many, terms, weighted):
    model = {"formula": f"event ~ {terms}", "family": "logit"} | ({"weights": "w"} if weighted else {})
    report, weights = reportgen.build({"models": [model]}, many), many.w if weighted else None
    theirs = smf.glm(model["formula"], many, family=sm.families.Binomial(), var_weights=weights).fit(tol=1e-12)
    assert sorted(report.coefficients.estimate) == pytest.approx(sorted(theirs.params), rel=1e-7)
    name = terms.split()[0]
    chances = theirs.fittedvalues
    slope = np.average(chances * (1 - chances), weights=weights) * theirs.params[name]
    effects = report.effects.query("variable == @name and kind == 'slope'")
    assert pytest.approx(100 * slope, rel=1e-6) in list(effects.estimate)


def test_a_poisson_model_with_an_exposure(many):
    model = {"formula": "count ~ x + g", "family": "poisson", "exposure": "w"}
    theirs = smf.glm(model["formula"], many, family=sm.families.Poisson(), exposure=many.w).fit(tol=1e-12)
    ours = reportgen.build({"models": [model]}, many).coefficients
    assert sorted(ours.estimate) == pytest.approx(sorted(theirs.params), rel=1e-7)


def test_separation_is_refused_by_its_rows(many):
    frame = many.assign(event=many.event.where(many.g != "c", 0))
    with pytest.raises(reportgen.InputError, match=r"separation.* g predicts"):
        reportgen.build({"models": [{"formula": "event ~ years + g", "family": "logit"}]}, frame)


def test_threads_change_no_result(many, monkeypatch):
    models = [{"formula": "count ~ x"}, {"formula": "count ~ x + g"}, {"formula": "event ~ x + g", "family": "logit"}]
    shared = reportgen.build({"models": models}, many[:60_000]).results
    monkeypatch.setattr(threads, "FEWEST_ROWS", 10**9)
    alone = reportgen.build({"models": models}, many[:60_000]).results
    assert (shared["models"], shared["findings"]) == (alone["models"], alone["findings"])


@pytest.mark.parametrize("seed", range(5))
def test_patterns_are_the_distinct_rows(seed):
    random = np.random.default_rng(seed)
    numbers, codes = random.integers(5 + 60 * seed, size=9000) / 7, random.integers(3, size=9000)
    found = patterns_of([numbers, Coded(codes, ("a", "b", "c", "unused"))], 9000)
    table = np.column_stack([numbers, codes])
    assert np.array_equal(table[found.examples][found.of_rows], table)
    assert len(found.examples) == len(np.unique(table, axis=0))
    assert patterns_of([random.normal(size=9000)], 9000) is None
