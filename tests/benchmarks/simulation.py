"""Coverage of 95% intervals, and false alarms from each check, over well-specified models.

Run with `python -m tests.benchmarks.simulation [REPEATS] [WORD]`, where WORD picks designs by name.
Exits 1 if a figure misses its target.
"""

import sys
from collections import Counter, defaultdict
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from functools import partial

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
LATENT = {"ordered_logit": special.expit, "ordered_probit": special.ndtr}
CUTS = np.array([-np.inf, -0.7, 0.3, 1.1, np.inf])
APPEAL = np.array([0, 1, -0.5])  # each unranked category's multiple of the index
MOMENT, LEVEL_SD, SLOPE_SD = 0.5, 0.6, 0.4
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
    random: str = ""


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
    Design("Mixed, linear", {}, SIZES, random=" + (1 | site)"),
    Design("Mixed, linear with slopes", {}, SIZES[1:], random=" + (x | site)"),
    Design("Mixed, logit", {"family": "logit"}, SIZES[1:], random=" + (1 | site)"),
    Design("Mixed, Poisson", {"family": "poisson"}, SIZES[1:], random=" + (1 | site)"),
    Design("Ordered logit", {"family": "ordered_logit"}),
    Design("Ordered probit", {"family": "ordered_probit"}),
    Design("Multinomial", {"family": "multinomial"}),
    Design("Cox", {"family": "cox"}, outcome="Surv(time, y)"),
    Design("Diff-in-diff, 50 units", {"did": {"group": "treated", "unit": "site", "time": "t", "start": 4}}, (400,)),
]


def index(x, z, d):
    return BETA[0] + BETA[1] * x + BETA[2] * z + BETA[3] * d + BETA[4] * z**2


def chances(family, eta):
    """Of each category."""
    if family in LATENT:
        return np.diff(LATENT[family](np.subtract.outer(CUTS, eta)), axis=0)
    return special.softmax(np.multiply.outer(APPEAL, eta), axis=0)


def true_mean(design, outcome):
    family = design.settings.get("family")
    if outcome.has_categories:
        return lambda eta: chances(family, eta)[outcome.modelled]
    if outcome.durations:
        return lambda eta: np.exp(-MOMENT * np.exp(eta))
    mean = MEANS.get(family, np.exp if design.outcome != "y" else lambda eta: eta)
    nodes, weights = np.polynomial.hermite_e.hermegauss(30 if design.random else 1)
    return lambda eta: mean(np.add.outer(eta, LEVEL_SD * nodes)) @ weights / weights.sum()


def group_effect(design, x, site, random):
    levels, slopes = random.normal(size=(2, 50))[:, site]
    return LEVEL_SD * levels + SLOPE_SD * slopes * x * ("x" in design.random) if design.random else 0


def draw(design, rows, random):
    settings, family = design.settings, design.settings.get("family")
    u, v, error = random.normal(size=(3, rows))
    z, d, w = random.uniform(-2, 2, rows), 1.0 * random.integers(0, 2, rows), random.uniform(0.5, 3, rows)
    x = 0.6 * u + 0.6 * v + 0.5 * (error if "instruments" in settings else random.normal(size=rows))
    site, t = np.arange(rows) % 50, 1.0 * (np.arange(rows) // 50)
    eta, times = index(x, z, d) + group_effect(design, x, site, random), {}
    if settings.get("se") == "HC3":
        error *= 0.5 + 0.5 * np.abs(x)
    if "weights" in settings:
        error /= np.sqrt(w)
    if "clusters" in design.name or "did" in settings:
        error += random.normal(0, 0.5, 50)[site]
    if family in ("logit", "probit"):
        y = 1.0 * (random.uniform(size=rows) < MEANS[family](eta))
    elif family in (*LATENT, "multinomial"):
        y = 1.0 * np.sum(random.uniform(size=rows) > np.cumsum(chances(family, eta), axis=0), axis=0)
    elif family == "cox":
        lasted, followed = random.exponential(np.exp(-eta)), random.uniform(0, 3, rows)
        y, times = 1.0 * (lasted < followed), {"time": np.minimum(lasted, followed)}
    elif family:
        y = 1.0 * random.poisson(np.exp(eta) * (1 if family == "poisson" else random.gamma(1.5, 1 / 1.5, rows)))
    else:
        y = eta + error if design.outcome == "y" else np.exp(eta + error)
    columns = {"y": y, "x": x, "z": z, "d": d, "w": w, "u": u, "v": v, "t": t, "treated": 1.0 * (site < 25)}
    return columns | times | {"site": Coded(site, tuple(map(float, range(50))))}


def covered(design, analysis, columns, random):
    """For each kind of interval, whether each one holds the truth."""
    truths = dict(zip(("Intercept", "x", "z", "d", "I(z^2)"), BETA, strict=True))
    for reading in (reading for reading in analysis.readings if not reading.is_cutpoint):
        times = APPEAL[reading.view.outcome.modelled] if reading.view else 1
        truth = truths.get(analysis.model.design.column_names[reading.column], 0)
        yield "coefficients", reading.coefficient, times * truth
    for part in analysis.parts or [analysis]:
        yield from _covered_in_units(design, part, columns, random)
    for turn in analysis.findings["z"].turns if design.settings.get("family") != "multinomial" else ():
        # Where the data don't bound the turn, the report claims no interval.
        yield "turning points", (turn.low, turn.high) if np.isfinite(turn.low) else (-np.inf, np.inf), PEAK


def _covered_in_units(design, analysis, columns, random):
    model, family, mean = analysis.model, design.settings.get("family"), true_mean(design, analysis.model.outcome)
    rows = {name: columns[name] for name in "xzd"}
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
            errors = random.normal(0, spread, 10) + group_effect(design, SCENARIO["x"], np.arange(10), random)
            for case in mean(index(**SCENARIO) + errors):
                yield "one case", prediction.single, case


def simulate(design, repeats):
    random = np.random.default_rng([*design.name.encode()])
    scenario = SCENARIO | ({"w": 2} if "weights" in design.settings else {})
    models = [
        {"formula": f"{design.outcome} ~ {TERMS}{design.random}", "name": "m", "predict": [scenario], **design.settings}
    ]
    data = {} if "did" in design.settings else {"time": "order"}
    config = load_config({"data": data, "variables": {"time": {"at": [MOMENT]}}, "models": models})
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


def main(repeats=600, word=""):
    everything, coverage, alarms, repeats = defaultdict(list), {}, {}, int(repeats)
    designs = [design for design in DESIGNS if word in design.name]
    with ProcessPoolExecutor() as pool:
        results = list(pool.map(partial(simulate, repeats=repeats), designs))
    for design, (hits, counts) in zip(designs, results, strict=True):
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
    sys.exit(main(*sys.argv[1:]))
