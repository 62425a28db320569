import re
import warnings
from pathlib import Path

import numpy as np
import pandas as pd

import reportgen

ROOT = Path(__file__).parents[2]
UNFIT_TO_PRINT = re.compile(r"\b(nan|None|inf)\b|\de[-+]\d|[-−]0\.0+(?![\d])|[{}]")


def build(frame, formula, variables=None, data=None, template="appendix", language="en", **model):
    """A report of one model. Any warning is an error, since it would reach the user's terminal."""
    config = {"data": data or {}, "variables": variables or {}, "models": [{"formula": formula, **model}]}
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        report = reportgen.build(config | {"template": template, "language": language}, frame)
        assert report.results
    return report


def fit(frame, formula, **settings):
    return build(frame, formula, **settings).results["models"][0]


def example(name):
    return pd.read_csv(ROOT / "examples" / f"{name}.csv")


def simulated(rows=400, seed=0):
    """Independent columns, with `noise` to build an outcome from."""
    random = np.random.default_rng(seed)
    columns = {
        "x": random.uniform(1, 9, rows),
        "z": random.uniform(2, 6, rows),
        "d": random.integers(0, 2, rows),
        "g": random.choice(["a", "b", "c"], rows),
        "w": random.uniform(0.5, 3, rows),
        "site": random.integers(0, 40, rows),
        "noise": random.normal(size=rows),
        "chance": random.uniform(size=rows),
    }
    return pd.DataFrame(columns).eval("y = 10 + 0.5 * x - 0.4 * z + d + noise")


def effect(model, variable, kind="change", scale=None, level=None, **at):
    return next(
        row
        for row in model["effects"]
        if (row["variable"], row["kind"], row["at"]) == (variable, kind, at)
        and scale in (None, row["scale"])
        and level in (None, row.get("level"))
    )


def column(rows, field="estimate"):
    return np.array([row[field] for row in rows], dtype=float)


def codes(model):
    return {note["code"] for note in model["notes"]}


def sentences(model):
    rows = (*model["coefficients"], *model["centered"], *model["effects"])
    return [row["sentence"] for row in rows] + [note["message"] for note in model["notes"]]
