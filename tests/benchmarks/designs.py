"""Coverage of 95% intervals in designs where the naive method fails, beside that method's own.

Run with `python -m tests.benchmarks.designs [REPEATS] [NAME …]`. Exits 1 unless each lies within 93 to 97.
"""

import sys

import numpy as np
import pandas as pd
from scipy import special

import reportgen


def fitted(frame, formula, data=None, **model):
    config = {"data": data or {}, "models": [{"formula": formula, **model}]}
    return reportgen.build(config, frame).results["models"][0]


def holds(row, truth):
    """An interval with no ends holds everything."""
    return row["conf_low"] is None or row["conf_low"] <= truth <= row["conf_high"]


def term(model, name):
    return next(row for row in model["coefficients"] if row["term"] == name)


def survey(random):
    """Ten strata of four clusters, sampled at two rates. The slope varies by cluster, and with the rate."""
    cluster = np.repeat(np.arange(40), 25)
    x, rare = random.normal(size=1000), cluster < 20
    y = (np.where(rare, 1.0, 0.0) + random.normal(0, 0.4, 40)[cluster]) * x + random.normal(size=1000)
    frame = pd.DataFrame({"y": y, "x": x, "stratum": cluster // 4, "psu": cluster % 4, "w": np.where(rare, 30, 10)})
    frame["young"] = random.integers(2, size=1000)
    design = {"survey": {"weights": "w", "strata": "stratum", "clusters": "psu"}}
    ours, naive = fitted(frame, "y ~ x", design, filter="young == 1"), fitted(frame, "y ~ x", weights="w")
    return holds(term(ours, "x"), 0.75), holds(term(naive, "x"), 0.75)


def imputation(random):
    """A number and a category are missing more often where the outcome is high."""
    z, kind = random.normal(size=500), random.integers(3, size=500)
    x = 0.5 * z + 0.3 * kind + random.normal(size=500)
    y = 0.6 * x + 0.5 * z + 0.5 * (kind == 1) + random.normal(size=500)
    frame = pd.DataFrame({"y": y, "x": x, "z": z, "kind": np.array(list("abc"))[kind]})
    for name, offset in (("x", 1.5), ("kind", 2.5)):
        frame[name] = frame[name].mask(random.uniform(size=500) < special.expit(y - offset))
    ours, naive = (fitted(frame, "y ~ x + z + kind", sensitivity=False, focus="x", impute=m) for m in (20, None))
    return holds(term(ours, "x"), 0.6), holds(term(naive, "x"), 0.6)


def staggered(random):
    """Four large cohorts, three of one unit, and ten units never treated. The effect grows after each start."""
    unit, time = np.divmod(np.arange(500), 10)
    start = np.where(unit < 3, 3 + 2 * unit, np.array([2, 4, 6, 8, np.nan])[unit % 5])
    effect = 0.5 * np.where(time >= start, time - start + 1, 0)
    noise = random.normal(size=500) + random.normal(0, 0.3, (50, 10)).cumsum(axis=1).ravel()
    frame = pd.DataFrame({"y": effect + unit / 10 + time / 5 + noise, "unit": unit, "time": time, "start": start})
    did = fitted(frame, "y ~ 1", did={"unit": "unit", "time": "time", "start": "start"})["did"]
    truth = effect[effect > 0].mean()
    return holds(did, truth), holds(did["two_way"], truth), did["pre_trend"]["p_value"] >= 0.05


def weak_instrument(random):
    """The first-stage F averages 5, and the predictor shares most of the outcome's error."""
    z, error, own = random.normal(size=(3, 400))
    x = 0.1 * z + 0.9 * error + 0.44 * own
    model = fitted(pd.DataFrame({"y": x + error, "x": x, "z": z}), "y ~ x", instruments={"x": ["z"]}, sensitivity=False)
    return holds(model["effects"][0], 1), holds(term(model, "x"), 1)


DESIGNS = {design.__name__: design for design in (survey, imputation, staggered, weak_instrument)}


def main(repeats=1000, *names):
    missed = False
    for name in names or DESIGNS:
        random = np.random.default_rng(0)
        ours, naive, *quiet = 100 * np.mean([DESIGNS[name](random) for _ in range(int(repeats))], axis=0)
        alarms = "".join(f", false alarms of earlier trends {100 - share:.1f}" for share in quiet)
        print(f"{name}: {ours:.1f}, naive {naive:.1f}{alarms}", flush=True)
        missed |= not 93 <= ours <= 97
    return int(missed)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
