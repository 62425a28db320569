"""Which model answers for an outcome, and whether the answer holds in the others."""

import pytest

from reportgen.errors import InputError
from tests.compose.reports import build, simulated

DATA = simulated()


def roles(*models):
    return [model["role"] for model in build(*models).results["models"]]


def test_the_main_model_ends_the_opening_run_of_additions():
    absorbed = {"formula": "y ~ x + z", "absorb": "unit"}
    assert roles("y ~ x", "y ~ x + z", absorbed, "y ~ x + w1", "y ~ x + w1 + w2") == [
        "step",
        "step",
        "main",
        "check",
        "check",
    ]
    assert roles("y ~ x", {"formula": "y ~ x + z", "filter": "z > 0"}, "won ~ x") == ["main", "check", "main"]


def test_a_causal_model_or_a_named_role_comes_first():
    assert roles("y ~ x + z", {"formula": "y ~ x", "causal": "Random"}, "y ~ x + z + w1") == ["step", "main", "check"]
    assert roles({"formula": "y ~ x", "role": "main"}, "y ~ x + z") == ["main", "check"]
    with pytest.raises(InputError, match="role: main"):
        build({"formula": "y ~ x", "role": "check"})


def test_a_predictor_that_the_main_model_lacks_is_read_from_the_first_without_a_role():
    findings = build("y ~ x", {"formula": "y ~ z", "role": "check"}, "y ~ z + w1", "y ~ z").findings
    assert findings[["variable", "model"]].to_numpy().tolist() == [
        ["x", "model-1"],
        ["z", "model-3"],
        ["w1", "model-3"],
    ]
    assert "comes from Model 3" in findings.sentence[1]


@pytest.mark.parametrize(
    ("check", "verdict"),
    [
        ({"formula": "y ~ x + z", "role": "check"}, "The finding holds in Model 2"),
        (
            {"formula": "y ~ x", "instruments": {"x": "noise"}, "title": "Weak"},
            "The direction is unclear in the “Weak” model",
        ),
        ({"formula": "I(-y) ~ x", "role": "check"}, "The direction reverses in the model of −y"),
        ({"formula": "w2 ~ x", "role": "placebo"}, "The placebo test (w2) finds no clear link"),
        ({"formula": "won ~ x", "role": "placebo"}, "where there should be none"),
    ],
)
def test_a_later_model_never_replaces_the_answer_and_the_summary_says_whether_it_holds(check, verdict):
    [finding] = build({"formula": "y ~ x", "focus": "x"}, check | {"focus": "x"}).results["findings"]
    assert (finding["model"], finding["direction"]) == ("model-1", "up")
    assert verdict in finding["sentence"]
