"""Over random models, the numbers within a finding agree with each other and with statsmodels."""

import re

import numpy as np
import pytest
import statsmodels.formula.api as smf
from pytest import approx

from reportgen.answers.questions import questions_of
from reportgen.document.blocks import Figure, Items
from reportgen.document.charts import Estimates
from reportgen.wording.evidence import predicted_ends
from tests.compose.reports import all_text, of_kind, plain
from tests.statistics.helpers import UNFIT_TO_PRINT, build, fit, simulated
from tests.statistics.oracle import random_case


def states(text, value):
    """Whether some number in the text is this one, correctly rounded."""
    printed = re.findall(r"\d+(?:\.(\d+))?", text := text.replace(",", ""))
    numbers = map(float, re.findall(r"\d+(?:\.\d+)?", text))
    return any(
        abs(x - abs(value)) <= max(0.501 * 10.0 ** -len(places), 0.005 * x)
        for x, places in zip(numbers, printed, strict=True)
    )


@pytest.mark.parametrize("seed", range(40))
def test_a_findings_numbers_agree(seed):
    case = random_case(seed)
    report = build(case.frame, **case.settings, template="brief" if seed % 2 else "appendix")
    rows, document = report.results["findings"], report.document
    assert not UNFIT_TO_PRINT.search(all_text(document).partition("SHA-256")[0].partition("Model 1: ")[0])
    printed = [plain(item) for items in of_kind(document, Items) if items.role == "findings" for item in items.items]
    assert printed == [f"{row['headline']}. {row['sentence']}" for row in rows]
    for row in rows:
        clear = np.sign(row["conf_low"]) == np.sign(row["conf_high"])
        assert states(row["sentence"], row["estimate"]), row
        assert row["direction"] not in ("up", "down") or (
            clear and (row["estimate"] > 0) == (row["direction"] == "up")
        ), row
        assert (row["direction"] == "unclear") == bool(re.search("unclear|leave open", row["headline"])), row
    for answer in questions_of(report.study)[0].answers:
        if ends := predicted_ends(answer):
            start, end = (level.value for level in ends)
            implied = {"percent": 100 * (end / start - 1), "points": 100 * (end - start), "units": end - start}
            assert implied[answer.effect.scale.name] == approx(answer.effect.estimate.value), answer.effect
        if answer.contributions:
            index = answer.model.index({}, answer.effect.moves).mapped(
                lambda x, a=answer: x + sum(p.estimate.value for p in a.contributions)
            )
            assert answer.effect.scale.of(index).value == approx(answer.raw.estimate.value)
    for figure in (figure for figure in of_kind(document, Figure) if "most important first" in figure.caption):
        drawn = next(layer for layer in figure.chart.panels[0].layers if isinstance(layer, Estimates)).estimate
        assert all(np.isclose(drawn, row["estimate"]).any() for row in rows)


def test_each_controls_share_is_its_coefficient_times_its_own_slope_on_the_predictor():
    frame = simulated().assign(z=lambda f: f.z + f.d, x=lambda f: f.x - 2 * f.d, y=lambda f: f.y + f.site / 10)
    full = smf.wls("y ~ d + x + z + C(site)", frame, weights=frame.w).fit()
    rows = fit(frame, "y ~ d + x + z", focus="d", weights="w", absorb="site")["decomposition"]
    slopes = {name: smf.wls(f"{name} ~ d", frame, weights=frame.w).fit().params.d for name in "xzy"}
    expected = {name: full.params[name] * slopes[name] for name in "xz"}
    expected["site"] = slopes["y"] - full.params.d - sum(expected.values())
    assert {row["by"]: row["estimate"] for row in rows} == approx(expected)


def test_a_shares_standard_error_is_its_spread_over_samples():
    frames = (simulated(200, seed).assign(z=lambda f: f.z + f.d / 2, y=lambda f: f.z + f.noise) for seed in range(80))
    rows = [fit(frame, "y ~ d + z", focus="d")["decomposition"][0] for frame in frames]
    assert np.mean([row["std_error"] for row in rows]) == approx(np.std([row["estimate"] for row in rows]), rel=0.2)
