"""Labels and values that a sentence must take without strain."""

import numpy as np
import pandas as pd
import pytest

from tests.compose.reports import all_text
from tests.statistics.helpers import build, simulated

FRAME = simulated().assign(
    diet=lambda f: f.site % 3 + 1,
    month=lambda f: f.index % 12 + 1,
    date=pd.date_range("1990-01-01", periods=400, freq="W"),
    count=lambda f: f.x.round(),
    yes=lambda f: 1 * (f.y > 11.5),
    place=lambda f: np.where(f.d, "Green_Hills", "Old_Town"),
    gappy=lambda f: f.z.where(f.index > 9),
)
SEX = {"d": {"groups": {0: "men", 1: "women"}}, "yes": {"groups": {0: "non-smokers", 1: "smokers"}}}


def counted(label, unit=None):
    return {"variables": {"count": {"label": label, "unit": unit}}}


@pytest.mark.parametrize(
    ("formula", "settings", "phrase"),
    [
        ("y ~ C(diet)", {}, "for diet 3 than for diet 1"),
        ("y ~ x", {"filter": "d == 1 and z > 3", "variables": SEX}, "Among women with z above 3, y rises"),
        ("I(y + month) ~ C(month)", {}, "in June than in January"),
        ("y ~ date", {"data": {"derive": {"y": "y - year(date)"}}}, "Y has fallen over time. It is"),
        ("y ~ date", {"data": {"derive": {"y": "y - year(date)"}}}, "lower a year later"),
        ("y ~ count", counted("number of young children"), "for each additional young child "),
        ("y ~ count", counted("cigarettes per day", "cigarette"), "for each additional cigarette per day "),
        ("count ~ y", counted("calls to support", "call"), "Calls to support are 0."),
        ("yes ~ x", {"variables": {"yes": {"label": "war resumes"}}}, "The chance of “war resumes” rises"),
        ("log(y) ~ x", {"variables": {"y": {"label": "home sales"}}}, "home sales are typically"),
        ("y ~ d", {"variables": {"d": {"label": "the incentive"}}, "causal": "Random"}, "The incentive raises y"),
        ("y ~ d", {"variables": {"d": {"label": "insurance"}}}, "with insurance than without"),
        ("y ~ d", {"variables": {"d": {"label": "sex"}}}, "when sex is 1 rather than 0"),
        ("y ~ x", {"variables": {"x": {"label": "crime rate"}}}, "rises with the crime rate"),
        (
            "I(y - x^2) ~ x + I(x^2)",
            {"variables": {"x": {"unit": "year"}}},
            "bends downward: with each further year of x",
        ),
        ("y ~ x * d", {"variables": {"y": {"label": "average weight"}}}, "observations, the average weight is"),
        ("y ~ x + z + d", {"template": "brief"}, "Each finding is adjusted for the others"),
        ("log(y) ~ d", {"variables": SEX}, "% higher for women than for men."),
        ("y ~ center(x) + place", {"data": {"filter": "not missing(gappy)"}}, "observations with a value for gappy"),
        ("y ~ center(x) + place", {}, "Centered x"),
        ("y ~ place", {}, "when place is Old Town rather than Green Hills"),
        (
            "y ~ count",
            counted("average number of rooms", "room"),
            "when the average number of rooms is 1 higher",
        ),
        ("y ~ x + d", {"variables": {"d": {"label": "asthma"}}}, "for observations without asthma where x is zero"),
        ("y ~ x", {"filter": "d == 0", "variables": {"d": {"label": "asthma"}}}, "Among observations without asthma"),
        (
            "y ~ gappy",
            {"template": "brief"},
            "Of 400 observations, 10 (2.5%) are left out for lack of a value for gappy",
        ),
        ("count ~ x", counted("articles published") | {"family": "poisson"}, "average number of articles published"),
        ("type ~ x", {"data": {"derive": {"type": "yes"}}}, "The chance that type is 1 rises"),
        ("y ~ x", {"variables": {"x": {"unit": "mph"}}}, "when x is 1 mph higher"),
        ("y ~ d", {"variables": {"d": {"label": "having a child"}}}, "with a child than without"),
        ("y ~ x * z", {}, "unit of x. The data have no such case: z runs from"),
        ("I(y + x * diet) ~ x * C(diet)", {}, "unit of x, the difference ranges from +"),
        ("count ~ d", {"family": "poisson", "exposure": "month", "variables": {"month": {"unit": "day"}}}, "per day."),
        ("y ~ x", {"filter": "g in ['a', 'b']"}, "observations whose g is “a” or “b”"),
        ("y ~ x", {"filter": "d == 1"}, "observations with d = 1"),
        ("y ~ x", {"filter": "d == 1", "variables": {"d": {"label": "asthma"}}}, "Among observations with asthma"),
        ("y ~ x", {"filter": "year >= 1995", "data": {"derive": {"year": "year(date)"}}}, "observations from 1995 on"),
        ("y ~ x", {"data": {"derive": {"x": "100 * z"}}}, "when x is 100 units higher"),
        ("log(y) ~ x + I(x^2)", {}, "percentage points"),
        ("y ~ chance", {}, "when chance is 0.1 higher."),
    ],
)
def test_the_phrase_fits(formula, settings, phrase):
    assert phrase in all_text(build(FRAME, formula, **settings).document)
