"""How often an ordinary period is called unusual, how often a broken one is, and whether expected ranges hold.

`python -m tests.benchmarks.alarms` prints the rates for simulated series and panels, and for the example data.
"""

from collections import defaultdict
from pathlib import Path

import numpy as np
import pandas as pd

import reportgen

EXAMPLES = Path(__file__).parents[2] / "examples"
NOISES = {
    "normal": lambda random, size: random.normal(size=size),
    "heavy tails": lambda random, size: random.standard_t(4, size) / np.sqrt(2),
}
SHAPES = {"one series": (1, None), "a panel of 12": (12, "store"), "40 rows a month": (40, None)}


def months(seed, count, stores, noise=NOISES["normal"]):
    """Sales with a season, a trend and shocks that a whole month shares. Many stores do not advertise."""
    random, size = np.random.default_rng(seed), count * stores
    month, store = np.repeat(np.arange(count), stores), np.tile(np.arange(stores), count)
    price = 5 * np.exp(0.1 * random.normal(size=size) + 0.003 * month)
    advertising = np.round(random.exponential(300, size) * (random.uniform(size=size) < 0.7))
    level = (
        7
        + 0.4 * random.normal(size=stores)[store]
        + 0.1 * np.sin(month * np.pi / 6)
        + 0.03 * random.normal(size=count)[month]
    )
    sales = np.round(np.exp(level - np.log(price / 5) + advertising / 5000 + 0.1 * noise(random, size)))
    day = pd.date_range("2020-01-01", periods=count, freq="MS")[month]
    return pd.DataFrame({"day": day, "store": store, "price": price, "advertising": advertising, "sales": sales})


def newest(frame, unit, formula="log(sales) ~ log(price) + advertising", time="day"):
    model = {"formula": formula, "absorb": [unit] if unit else []}
    config = {"template": "update", "data": {"time": time, "unit": unit}, "models": [model]}
    return reportgen.build(config, frame).study.analyses[0].latest


def broken(frame, column, factor, rows=1):
    return frame.assign(**{column: frame[column].where(frame.index < len(frame) - rows, frame[column] * factor)})


def simulated(runs):
    for shape, (stores, unit) in SHAPES.items():
        for name, noise in NOISES.items():
            rates = defaultdict(list)
            for seed in range(runs):
                frame = months(seed, (8, 18, 48)[seed % 3], stores, noise)
                found = newest(frame, unit)
                rates["false alarms"].append(found.is_unusual)
                rates["range holds"] += (
                    [found.expected.low <= found.compared <= found.expected.high] if found.expected else []
                )
                if seed % 5 == 0:
                    rates["one row's sales a tenth"].append(newest(broken(frame, "sales", 0.1), unit).is_unusual)
                    rates["all sales a tenth"].append(newest(broken(frame, "sales", 0.1, stores), unit).is_unusual)
                    rates["price in thousands"].append(newest(broken(frame, "price", 0.001), unit).is_unusual)
            yield f"{shape}, {name}", {key: f"{np.mean(own):.1%}" for key, own in rates.items()}


def real():
    """Each state's series year by year, as it would have come in."""
    frame = pd.read_csv(EXAMPLES / "cigarettes.csv")
    formula = "log(packs) ~ log(price) + log(income)"
    alarms = [
        newest(own[own.year <= year], None, formula, "year").is_unusual
        for _, own in frame.groupby("state")
        for year in range(1969, 1993)
    ]
    return "cigarettes", {"false alarms": f"{sum(alarms)} of {len(alarms)}"}


if __name__ == "__main__":
    for row in (*simulated(600), real()):
        print(*row, flush=True)
