"""Coverage of 95% intervals, and false alarms from each check, over well-specified models.

Run with `python -m tests.benchmarks.simulation [REPEATS]`. Exits 1 if a figure misses its target.
"""

import sys
from collections import Counter, defaultdict
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import special

from reportgen.config.loader import load_config
from reportgen.design.columns import Coded
from reportgen.design.sample import Sample
from reportgen.study.analysis import study
from reportgen.study.loading import Dataset

SIZES = (100, 400, 1600)
BETA = np.array([0.2, 0.3, 0.3, 0.4, -0.25])  # intercept, x, z, d, z²
PEAK = -BETA[2] / (2 * BETA[4])
SCENARIO = {"x": 0.5, "z": -0.5, "d": 1}
TERMS = "x + z + d + I(z^2)"
MEANS = {"logit": special.expit, "probit": special.ndtr, "poisson": np.exp, "negative_binomial": np.exp}
# These state a fact about the sample or the estimates, so they can't be false.
FACTS = {"few_events", "probability_out_of_range", "unsupported_turn", "turning_point_outside_data", "rows_dropped"}
# These are 5% tests that the report prints in any case, so they alarm that often by design.
FACTS |= {"pre_trend", "instruments_disagree"}


@dataclass(frozen=True)
class Design:
    name: str
    settings: dict
    sizes: tuple = SIZES
    outcome: str = "y"


DESIGNS = [
    Design("OLS, classical", {}),
    Design("OLS, logged outcome", {}, outcome="log(y)"),
    Design("OLS, unequal variances, HC3", {"se": "HC3"}),
    Design("OLS, precision weights", {"weights": "w", "se": "classical"}),
    Design("OLS, 50 clusters", {"se": {"cluster": "site"}}, SIZES[1:]),
    Design("Fixed effects, 50 clusters", {"absorb": ["site"], "se": {"cluster": "site"}}, SIZES[1:]),
    Design("Two-stage least squares", {"instruments": {"x": ["u", "v"]}}),
    Design("Logit", {"family": "logit"}),
    Design("Probit", {"family": "probit"}),
    Design("Poisson, HC1", {"family": "poisson"}),
    Design("Negative binomial", {"family": "negative_binomial"}, SIZES[1:]),
    Design("Diff-in-diff, 50 units", {"did": {"group": "treated", "unit": "site", "time": "t", "start": 4}}, (400,)),
]


def index(x, z, d):
    return BETA[0] + BETA[1] * x + BETA[2] * z + BETA[3] * d + BETA[4] * z**2


def draw(design, rows, random):
    settings, family = design.settings, design.settings.get("family")
    u, v, error = random.normal(size=(3, rows))
    z, d, w = random.uniform(-2, 2, rows), 1.0 * random.integers(0, 2, rows), random.uniform(0.5, 3, rows)
    x = 0.6 * u + 0.6 * v + 0.5 * (error if "instruments" in settings else random.normal(size=rows))
    site, t = np.arange(rows) % 50, 1.0 * (np.arange(rows) // 50)
    eta = index(x, z, d)
    if settings.get("se") == "HC3":
        error *= 0.5 + 0.5 * np.abs(x)
    if "weights" in settings:
        error /= np.sqrt(w)
    if "clusters" in design.name or "did" in settings:
        error += random.normal(0, 0.5, 50)[site]
    if family in ("logit", "probit"):
        y = 1.0 * (random.uniform(size=rows) < MEANS[family](eta))
    elif family:
        y = 1.0 * random.poisson(np.exp(eta) * (1 if family == "poisson" else random.gamma(1.5, 1 / 1.5, rows)))
    else:
        y = eta + error if design.outcome == "y" else np.exp(eta + error)
    columns = {"y": y, "x": x, "z": z, "d": d, "w": w, "u": u, "v": v, "t": t, "treated": 1.0 * (site < 25)}
    return columns | {"site": Coded(site, tuple(map(float, range(50))))}


def covered(design, analysis, columns, random):
    """For each kind of interval, whether each one holds the truth."""
    model, family = analysis.model, design.settings.get("family")
    mean = MEANS.get(family, np.exp if design.outcome != "y" else lambda eta: eta)
    rows = {name: columns[name] for name in "xzd"}
    truths = dict(zip(("Intercept", "x", "z", "d", "I(z^2)"), BETA, strict=True))
    for reading in analysis.readings:
        yield "coefficients", reading.coefficient, truths.get(model.design.column_names[reading.column], 0)
    for name in "xzd":
        ends = (1, 0) if name == "d" else (rows[name] + 1, rows[name])
        after, before = (index(**rows | {name: end}) for end in ends)
        if model.scale.pooled:
            truth = 100 * (model.shares @ mean(after) / (model.shares @ mean(before)) - 1)
        elif model.scale.is_percent:
            truth = 100 * np.expm1(model.shares @ (after - before))
        else:
            truth = model.shares @ (mean(after) - mean(before)) * (100 if family else 1)
        yield "effects", analysis.findings[name].changes()[0].estimate, truth
    for prediction in analysis.predictions:
        yield "predictions", prediction.estimate, mean(index(**SCENARIO))
        # An interval for one case assumes equal variances, and says so.
        if prediction.single and design.settings.get("se") != "HC3":
            spread = np.hypot(1, 0.5 * ("clusters" in design.name)) / np.sqrt(prediction.scenario.weight or 1)
            for case in mean(index(**SCENARIO) + random.normal(0, spread, 10)):
                yield "one case", prediction.single, case
    for turn in analysis.findings["z"].turns:
        # Where the data don't bound the turn, the report claims no interval.
        yield "turning points", (turn.low, turn.high) if np.isfinite(turn.low) else (-np.inf, np.inf), PEAK


def simulate(design, repeats, random):
    scenario = SCENARIO | ({"w": 2} if "weights" in design.settings else {})
    models = [{"formula": f"{design.outcome} ~ {TERMS}", "name": "m", "predict": [scenario], **design.settings}]
    config = load_config({"data": {} if "did" in design.settings else {"time": "order"}, "models": models})
    hits, alarms = defaultdict(list), Counter()
    for repeat in range(repeats):
        rows = design.sizes[repeat % len(design.sizes)]
        columns = draw(design, rows, random) | {"order": np.arange(float(rows))}
        dataset = Dataset(Sample(columns, np.arange(rows)), config, "simulated", "", definitions={"m": {}})
        analysis = study(config, dataset).analyses[0]
        for kind, ends, truth in covered(design, analysis, columns, random):
            low, high = ends if isinstance(ends, tuple) else (ends.low, ends.high)
            hits[kind].append(low <= truth <= high)
        alarms.update({note.code for note in analysis.notes} - FACTS)
    return hits, alarms


def main(repeats):
    random, everything, coverage, alarms = np.random.default_rng(0), defaultdict(list), {}, {}
    for design in DESIGNS:
        hits, counts = simulate(design, repeats, random)
        coverage[design.name] = {kind: 100 * np.mean(held) for kind, held in hits.items()}
        alarms[design.name] = {code: 100 * count / repeats for code, count in counts.items()}
        for kind, held in hits.items():
            everything[kind] += held
    coverage["All"] = {kind: 100 * np.mean(held) for kind, held in everything.items()}
    rates = pd.DataFrame(alarms).reindex(columns=list(alarms)).fillna(0)
    print(pd.DataFrame(coverage).T.round(1).to_string(na_rep=""), end="\n\n")
    print(pd.DataFrame({"all": rates.mean(axis=1), "worst design": rates.max(axis=1)}).round(1).to_string())
    return int(rates.max(axis=None) > 5 or not all(94 <= share <= 96 for share in coverage["All"].values()))


if __name__ == "__main__":
    sys.exit(main(int(sys.argv[1]) if sys.argv[1:] else 600))
