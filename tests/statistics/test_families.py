"""Every family, found by its file, states only what its predictions bear out, in one shape and in every template."""

import ast
import json
import re
from itertools import product

import numpy as np
import pandas as pd
import pytest
from pytest import approx

from reportgen.errors import InputError
from reportgen.families import FAMILIES
from tests.compose.reports import all_text
from tests.statistics.helpers import ROOT, UNFIT_TO_PRINT, build, column, effect, fit, sentences, simulated

OUTCOMES = ("y", "log(y)", "log10(y)", "sqrt(y)", "yes", "count", "cbind(count, y_whole)", "rating", "Surv(w, yes)")
# What each scale claims of the predictions after and before a move, over the rows.
CLAIMS = {
    "units": lambda after, before, mean: mean(after - before),
    "points": lambda after, before, mean: 100 * mean(after - before),
    "percent": lambda after, before, mean: 100 * np.expm1(mean(np.log(after / before))),
    "ratio of means": lambda after, before, mean: 100 * (mean(after) / mean(before) - 1),
    "risk_ratio": lambda after, before, mean: mean(after) / mean(before),
    "hazard_ratio": lambda after, before, mean: mean(after / before),
    "odds_ratio": lambda after, before, mean: mean(after / (1 - after) / (before / (1 - before))),
}
READINGS = {
    r"odds ratio .* is ([\d.]+)": "odds_ratio",
    r" is ([\d.]+)% higher": "percent",
    r" is ([\d.]+) percentage points": "points",
}
PANEL = {"group": "treated", "unit": "site", "time": "year", "start": 3}
VARIANTS = {
    "poisson": ("count", "percent", {"family": "poisson", "exposure": "w"}),
    "absorb": ("y", "units", {"absorb": ["site", "year"], "se": {"cluster": "site"}}),
    "poisson absorb": ("count", "percent", {"family": "poisson", "absorb": ["site"]}),
    "gamma absorb": ("y", "percent", {"family": "gamma", "absorb": ["site"], "exposure": "w"}),
    "instruments": ("y", "units", {"instruments": {"x": ["push"]}}),
    "weights": ("y", "units", {"weights": "w"}),
    "weighted logit": ("yes", "points", {"family": "logit", "weights": "w"}),
    "panel did": ("y", "units", {"did": PANEL}),
}


@pytest.fixture(scope="module")
def frame():
    random, frame = np.random.default_rng(1), simulated()
    frame = frame.assign(site=frame.index // 8, year=frame.index % 8, treated=1 * (frame.index < 160))
    count = random.negative_binomial(3, 3 / (3 + np.exp(0.2 * frame.x)))
    return frame.assign(rating=np.digitize(frame.y + random.logistic(size=len(frame)), [10, 12])).assign(
        yes=1 * (frame.y > 11.5), count=count, y_whole=frame.y.round(), push=frame.x + random.normal(size=len(frame))
    )


def readable(frame, family, random=""):
    """The outcomes that a family does not refuse."""
    for outcome in OUTCOMES:
        try:
            yield outcome, fit(frame, f"{outcome} ~ x * d + g{random}", family=family)
        except InputError:
            continue


def part(row):
    """The category or the time that a row speaks of."""
    return row.get("category"), row["at"].get("w")


def predicted(model, row, grid):
    """The chance of a category or above is the sum of theirs. A hazard is proportional to minus the log of survival."""
    by_part = {}
    for prediction in model["predictions"]:
        by_part.setdefault(part(prediction), []).append(prediction["estimate"])
    parts = list(by_part)
    if row.get("scale") == "odds_ratio" and parts[1:]:  # the same at every cutpoint
        row = row | {"category": parts[-1][0]}
    if part(row) not in parts:
        values = -np.log(by_part[parts[0]])
    else:
        first = parts.index(part(row))
        values = np.sum([by_part[key] for key in parts[first : None if row.get("or_above") else first + 1]], axis=0)
    return pd.Series(values, pd.MultiIndex.from_frame(grid))


@pytest.mark.parametrize(
    ("family", "random"),
    [*product(FAMILIES, [""]), *((name, " + (x | site)") for name in FAMILIES if "random" in FAMILIES[name].takes)],
)
def test_each_quantity_is_the_difference_of_predictions_that_it_names(frame, family, random):
    frame = frame.assign(
        x=frame.x // 3, count=frame["count"].clip(upper=3) if family == "multinomial" else frame["count"]
    )
    grid = pd.DataFrame(product(range(4), (0, 1), "abc"), columns=["x", "d", "g"])
    outcomes = [outcome for outcome, _ in readable(frame, family, random)]
    assert outcomes
    for outcome in outcomes:
        report = build(frame, f"{outcome} ~ x * g + d{random}", family=family, predict=grid.to_dict("records"))
        [model] = report.results["models"]
        weights = frame["count"] + frame.y_whole if "cbind" in outcome else None

        def claim(row, scale, after, before, model=model, weights=weights):
            scale = (
                "ratio of means" if scale == "percent" and model["outcome"]["kind"] not in ("log", "time") else scale
            )
            table = predicted(model, row, grid)
            ends = (table[pd.MultiIndex.from_frame(frame.assign(**at)[["x", "d", "g"]])] for at in (after, before))
            return CLAIMS[scale](*(end.to_numpy() for end in ends), lambda values: np.average(values, weights=weights))

        changes = [row for row in model["effects"] if row["kind"] in ("change", "range")]
        assert len(changes) > 10
        # With random effects an odds ratio is within a group, and predictions are averages over the groups.
        for row in (row for row in changes if not (random and row["scale"] == "odds_ratio")):
            name, at = row["variable"], row["at"]
            start = row.get("reference", at.get(name, frame[name]))
            end = row["level"] if "level" in row else start + row["step"]
            assert row["estimate"] == approx(claim(row, row["scale"], at | {name: end}, at | {name: start})), row
        reading = next(row["sentence"] for row in model["coefficients"] if row["term"] == "d")
        for pattern, scale in READINGS.items() if not random else ():
            for printed in re.findall(pattern, reading)[:1]:
                assert float(printed) == approx(abs(claim({"at": {}}, scale, {"d": 1}, {"d": 0})), rel=0.05), reading


@pytest.mark.parametrize("language", ["en", "de"])
@pytest.mark.parametrize("family", FAMILIES)
def test_each_family_has_its_wording(frame, family, language):
    randoms = ["", " + (x | site)"][: 1 + ("random" in FAMILIES[family].takes)]
    formulas = [f"{left} ~ x * d + g{random}" for random in randoms for left, _ in readable(frame, family, random)]
    for formula, template in product(formulas, ("appendix", "brief", "update")):
        report = build(frame, formula, family=family, template=template, language=language)
        assert not UNFIT_TO_PRINT.search(all_text(report.document).partition("SHA-256")[0])


def test_only_the_families_compare_the_name_of_a_family_a_link_or_a_kind(frame):
    kinds = {model["outcome"]["kind"] for family in FAMILIES for _, model in readable(frame, family)}
    stages = ("design", "models", "effects", "diagnostics", "study", "wording", "compose", "config")
    for path in (path for stage in stages for path in (ROOT / "reportgen" / stage).glob("*.py")):
        for node in (node for node in ast.walk(ast.parse(path.read_text())) if isinstance(node, ast.Compare)):
            texts = {part.value for part in ast.walk(node) if isinstance(part, ast.Constant)}
            assert not texts & {*FAMILIES, "identity", "odds_ratio"}, f"{path.name}, line {node.lineno}"
            if re.search(r"\b(outcome|meaning|link)\b", ast.unparse(node)):
                assert not texts & kinds and "meaning.kind" not in ast.unparse(node), f"{path.name}, line {node.lineno}"


def test_a_table_of_counts_gives_what_its_rows_would(frame):
    table = frame.groupby(["d", "g"]).yes.agg(hits="sum", size="size").reset_index()
    counted, rows = (
        fit(data, f"{outcome} ~ d * g", family="logit")
        for data, outcome in ((table, "cbind(hits, size - hits)"), (frame, "yes"))
    )
    for key, field in product(("coefficients", "effects"), ("estimate", "std_error")):
        assert column(counted[key], field) == approx(column(rows[key], field), rel=1e-6)
    assert not counted["notes"]


@pytest.mark.parametrize("template", ["appendix", "brief", "update"])
@pytest.mark.parametrize("variant", VARIANTS)
def test_each_feature_gives_a_whole_result(frame, variant, template):
    outcome, scale, settings = VARIANTS[variant]
    report = build(frame, f"{outcome} ~ x + z * d + g", template=template, **settings)
    assert report.document
    model = json.loads(json.dumps(report.results, allow_nan=False))["models"][0]
    assert model["n"] == len(frame)
    for rows in (model["coefficients"], model["centered"], model["effects"], model["predictions"]):
        assert np.all((column(rows, "conf_low") < column(rows)) & (column(rows) < column(rows, "conf_high")))
    for row in model["coefficients"]:
        assert (row["p_value"] < 0.05) == (row["conf_low"] * row["conf_high"] > 0)
    assert all(text and not UNFIT_TO_PRINT.search(text) for text in sentences(model))
    assert effect(model, "x", scale=scale)["conf_low"] > 0
    assert all(effect(model, name, scale=scale) for name in "zdg")
    assert effect(model, "z", d=0)["estimate"] != effect(model, "z", d=1)["estimate"]
    assert bool(model["predictions"]) == bool(model["centered"]) == (not model["absorbed"])
    if model["centered"]:
        assert model["centered"][-1]["estimate"] == approx(model["coefficients"][-1]["estimate"])
    robust = variant in ("weights", "weighted logit") or "poisson" in variant
    clustered = variant in ("absorb", "panel did")
    assert model["errors"]["kind"] == ("HC1" if robust else "cluster" if clustered else "classical")


def test_a_named_group_keeps_its_own_value_of_what_never_varies_in_it(frame):
    model = fit(frame, "y ~ x + treated + (1 | site)", predict=[{"site": 0}, {"site": 49}])
    assert [row["at"]["treated"] for row in model["predictions"]] == [1, 0]


def test_events_that_recur_get_no_curve_of_survival(frame):
    frame, formula = frame.eval("stop = year + 1"), "Surv(year, stop, yes) ~ d"
    text = all_text(build(frame, formula, family="cox", se={"cluster": "site"}).document)
    assert "can recur" in text and "Median survival" not in text and "Kaplan–Meier curve" not in text


def test_the_mean_of_a_standardised_outcome_is_plain_zero(frame):
    assert "×10" not in all_text(build(frame, "scale(y) ~ x").document)
