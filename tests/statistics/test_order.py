"""Which level comes first, and which side of a difference-in-differences is which, is known or asked."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx

from reportgen.errors import InputError
from tests.statistics.helpers import effect, fit, simulated

FRAME = simulated().assign(late=lambda f: f.site % 2, y=lambda f: f.noise + 3 * f.d * f.late)
MEANS = FRAME.groupby(["d", "late"]).y.mean()
TRUTH = MEANS[1, 1] - MEANS[1, 0] - MEANS[0, 1] + MEANS[0, 0]


def did(groups=(0, 1), periods=(0, 1), group="arm", period="when", **settings):
    frame = FRAME.assign(**{group: np.array(groups)[FRAME.d], period: np.array(periods)[FRAME.late]})
    return fit(frame, f"y ~ {group} * {period}", did={"group": group, "period": period}, **settings)["did"]["estimate"]


@pytest.mark.parametrize(
    "groups", [("untreated", "treated"), ("placebo", "drug"), ("Control", "Active"), ("no", "yes"), (False, True)]
)
def test_the_untreated_group_is_known_by_its_word(groups):
    assert did(groups=groups) == approx(TRUTH)


@pytest.mark.parametrize(
    "periods",
    [
        ("before", "after"),
        ("Pre", "Post"),
        ("baseline", "a year on"),
        (1992, 1993),
        ("Nov 1992", "Feb 1993"),
        tuple(pd.to_datetime(["2020-12-01", "2021-02-01"])),
    ],
)
def test_the_earlier_period_is_known_by_its_word_or_time(periods):
    assert did(periods=periods) == approx(TRUTH)


@pytest.mark.parametrize(
    ("settings", "column", "first"),
    [
        ({"groups": ("PA", "NJ")}, "arm", "PA"),
        ({"groups": (2, 1)}, "arm", "2"),
        ({"periods": ("spring", "autumn")}, "when", "spring"),
        ({"groups": (1, 0), "group": "control"}, "control", "1"),
        ({"periods": (1, 0), "period": "pre"}, "pre", "1"),
    ],
)
def test_any_other_side_is_asked_for(settings, column, first):
    with pytest.raises(InputError, match=f"{column}.*reference"):
        did(**settings)
    assert did(**settings, variables={column: {"reference": first}}) == approx(TRUTH)


def test_a_panel_takes_the_treated_group_by_its_word():
    frame = FRAME.assign(
        unit=FRAME.index // 4, year=FRAME.index % 4, arm=np.where(FRAME.index < 200, "drug", "placebo")
    )
    frame["y"] = frame.noise + 3 * (frame.arm == "drug") * (frame.year >= 2)
    means = frame.groupby([frame.arm, frame.year >= 2]).y.mean().unstack().diff(axis=1)[True]
    found = fit(frame, "y ~ 1", did={"group": "arm", "unit": "unit", "time": "year", "start": 2})["did"]
    assert found["estimate"] == approx(means["drug"] - means["placebo"])


@pytest.mark.parametrize(
    ("formula", "variables"),
    [
        ("y ~ g", {"g": {"order": ["c", "a", "b"]}}),
        ("y ~ relevel(factor(g), ref='c')", {}),
        ("y ~ factor(g, levels=c('c', 'a', 'b'))", {}),
    ],
)
def test_order_sets_the_reference_and_the_rows(formula, variables):
    model, means = fit(FRAME, formula, variables=variables), FRAME.groupby("g").y.mean()
    assert [row["estimate"] for row in model["coefficients"]] == approx([means.c, means.a - means.c, means.b - means.c])
    assert effect(model, "g", level="a")["reference"] == "c"


def test_an_order_must_name_every_level():
    with pytest.raises(InputError, match="leaves out b"):
        fit(FRAME, "y ~ g", variables={"g": {"order": ["c", "a"]}})
