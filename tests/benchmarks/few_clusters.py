"""How often a true null is called clear when the predictor varies in few of 50 clusters.

Run with `python -m tests.benchmarks.few_clusters [REPEATS]`. Exits 1 if any design passes 10%.
"""

import sys

import numpy as np
import pandas as pd
from scipy import special

from reportgen.config.loader import load_config
from reportgen.effects.engine import Model
from reportgen.effects.moves import natural_moves
from reportgen.effects.soundness import with_sound_errors
from reportgen.errors import InputError
from reportgen.study.analysis import set_up
from reportgen.study.loading import load

SITES, YEARS, TREATED = 50, 10, (1, 2, 3, 5, 10, 25)
BY_SITE = {"se": {"cluster": "site"}}
DESIGNS = {
    "A flag": {"formula": "y ~ treated + x", **BY_SITE},
    "A number": {"formula": "y ~ dose + x", **BY_SITE},
    "Clusters of uneven size": {"formula": "y ~ treated + x", "filter": "year < size", **BY_SITE},
    "Weights": {"formula": "y ~ treated + x", "weights": "w", **BY_SITE},
    "Two-way clusters": {"formula": "y ~ treated + x", "se": {"cluster": ["site", "year"]}},
    "Diff-in-diff": {"formula": "y ~ x", "did": {"group": "treated", "unit": "site", "time": "year", "start": 5}},
    "Logit": {"formula": "yes ~ treated + x", "family": "logit", **BY_SITE},
    "Poisson": {"formula": "count ~ treated + x", "family": "poisson", **BY_SITE},
}


def draw(treated, random):
    site, year = np.divmod(np.arange(SITES * YEARS), YEARS)
    shock = random.normal(size=SITES)[site] + 0.3 * random.normal(size=(SITES, YEARS)).cumsum(axis=1).ravel()
    x, noise = random.normal(size=(2, len(site)))
    columns = {"site": site, "year": year, "x": x, "treated": 1 * (site < treated), "y": shock + x + noise}
    columns |= {
        "dose": (site < treated) * random.uniform(1, 3, SITES)[site],
        "size": random.integers(2, 11, SITES)[site],
    }
    columns |= {"w": random.lognormal(0, 0.7, SITES)[site], "yes": random.binomial(1, special.expit(0.5 * (shock + x)))}
    return pd.DataFrame(columns | {"count": random.poisson(np.exp(1 + 0.3 * (shock + x)))})


def is_called_clear(config, frame):
    try:
        model = with_sound_errors(Model.fitted(set_up(config, config.models[0], load(config, frame))[0]))
    except InputError:
        return False  # separation, where the one treated site never varies
    return bool(model.effect({}, natural_moves(model.variables[model.focus[0]])).estimate.direction)


def main(repeats):
    random, rates = np.random.default_rng(0), {}
    for name, model in DESIGNS.items():
        config = load_config({"data": {}, "models": [model]})
        rates[name] = {
            count: 100 * np.mean([is_called_clear(config, draw(count, random)) for _ in range(repeats)])
            for count in TREATED
        }
    table = pd.DataFrame(rates).T
    print(table.round(1).to_string())
    return int(table.max(axis=None) > 10)


if __name__ == "__main__":
    sys.exit(main(int(sys.argv[1]) if sys.argv[1:] else 2000))
