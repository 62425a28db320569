"""Single-case ranges set by the errors in held-out rows, where the model's own miss their coverage."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from scipy import special

from reportgen.cases.inputs import Inputs
from reportgen.design.columns import Array, Values
from reportgen.effects.engine import Model
from reportgen.effects.moves import At

# No header can hold a backtick and be used in a config.
ESTIMATE, WEIGHT = "`estimate`", "`weight`"
FEWEST_ROWS, FEWEST_IN_A_BIN, MOST_BINS, MOST_LEVELS = 100, 30, 8, 30
# A miss must be beyond chance and large enough to matter: as a multiple of the share that should fall outside.
LEVEL, OVERALL, IN_ONE_BIN = 0.001, 1.5, 2.5


@dataclass(frozen=True, eq=False)
class Calibration:
    by: str  # the feature that the spread varies with, if any
    knots: Array
    factors: Array  # on the spread, at those values of the feature
    low: float  # the ends of the range, in spreads
    high: float

    def margins(self, features: Mapping[str, Values]) -> tuple[Values, Values]:
        factors = np.interp(features[self.by or ESTIMATE], self.knots, self.factors)
        return self.low * factors, self.high * factors

    def of_scenario(self, at: At, index: float, weight: float) -> tuple[float, float]:
        low, high = self.margins({**at, ESTIMATE: index, WEIGHT: weight})
        return float(low), float(high)


def features_of(inputs: Inputs, index: Array) -> dict[str, Array]:
    """All that the spread of errors might vary with."""
    return {ESTIMATE: index, **inputs.values, WEIGHT: inputs.weights}


def _bins(model: Model, name: str, values: Array, count: int) -> Array:
    if name in model.variables and model.variables[name].levels:
        return values
    return np.searchsorted(np.unique(np.quantile(values, np.arange(1, count) / count)), values)


def failing(model: Model, missed: Array, features: Mapping[str, Array]) -> str | None:
    """The feature along which coverage fails most plainly, "" if it fails only overall, or None if it holds."""
    expected, count = 1 - model.setup.confidence, len(missed)
    if count < FEWEST_ROWS or (not missed.any() and count * expected < 7):
        return None
    chances = {}
    for name, values in features.items():
        sizes = np.bincount(bins := _bins(model, name, values, 3))
        if not 1 < np.count_nonzero(large := sizes >= FEWEST_IN_A_BIN) <= MOST_LEVELS:
            continue
        rates = np.bincount(bins, missed)[large] / sizes[large]
        mean = np.average(rates, weights=sizes[large])
        if rates.max() > IN_ONE_BIN * expected and mean < 1:
            statistic = np.sum(sizes[large] * (rates - mean) ** 2) / (mean * (1 - mean))
            chances[name] = special.chdtrc(len(rates) - 1, statistic)
    if chances and chances[worst := min(chances, key=chances.__getitem__)] * len(features) < LEVEL:
        return worst
    chance = 2 * min(special.bdtr(missed.sum(), count, expected), special.bdtrc(missed.sum() - 1, count, expected))
    return "" if chance < LEVEL and not expected / OVERALL < missed.mean() < expected * OVERALL else None


def calibrated(model: Model, errors: Array, features: Mapping[str, Array], by: str) -> Calibration:
    """`errors` are in spreads. Each is set against the usual size of its bin, and their quantiles are the ends."""
    knots, factors, scaled = np.zeros(1), np.ones(1), errors
    if by:
        bins = _bins(model, by, features[by], int(np.clip(len(errors) // 100, 3, MOST_BINS)))
        sizes, overall = np.bincount(bins), np.abs(errors).mean()
        knots = np.bincount(bins, features[by])[sizes > 0] / sizes[sizes > 0]
        # Five ordinary errors join each bin, so that a rare level is not judged by its own few.
        factors = ((np.bincount(bins, np.abs(errors)) + 5 * overall) / (sizes + 5) / overall)[sizes > 0]
        scaled = errors / np.interp(features[by], knots, factors)
    tail = (1 - model.setup.confidence) / 2
    low, high = np.quantile(scaled, [tail, 1 - tail], method="weibull")
    return Calibration(by, knots, factors, min(float(low), 0), max(float(high), 0))


def coverage(model: Model, errors: Array, features: Mapping[str, Array], by: str) -> float:
    """Of calibrated ranges, each set without the row that it is tried on."""
    part, inside = np.random.default_rng(0).permutation(len(errors)) % 5, 0
    for held in (part == each for each in range(5)):
        others, own = ({name: values[rows] for name, values in features.items()} for rows in (~held, held))
        low, high = calibrated(model, errors[~held], others, by).margins(own)
        inside += int(np.sum((errors[held] >= low) & (errors[held] <= high)))
    return inside / len(errors)
