"""What the sample says of each raw variable, and the values at which a report reads it."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from math import comb, lgamma

import numpy as np

from reportgen.config.variable import VariableConfig
from reportgen.design.bands import Cut, band_of
from reportgen.design.columns import Array, Coded, Column, Level, thinned
from reportgen.design.dates import typed_as
from reportgen.design.levels import level_code
from reportgen.errors import InputError, RedundantError, listing
from reportgen.syntax.tree import quote

YEAR = 365.25


@dataclass(frozen=True, eq=False)
class Variable:
    """A discrete variable's values are codes into its levels, and code 0 is the reference."""

    name: str
    column: Column
    weights: Array | None
    spec: VariableConfig
    dummies: bool = False  # its bare name in a formula stands for dummy columns, not for a number
    logged: bool = False  # it enters only through its log
    is_date: bool = False
    cuts: tuple[Cut, ...] = ()  # the thresholds between its levels, if it is a number read in bands
    limits: tuple[float, float] = (-np.inf, np.inf)  # the outer edges of those bands

    @property
    def step(self) -> float:
        """One day is too small a step for dates that span years."""
        long_run = self.is_date and self.high - self.low > 3 * YEAR and "step" not in self.spec.model_fields_set
        return YEAR if long_run else self.spec.step

    @property
    def levels(self) -> tuple[Level, ...]:
        return self.column.levels if isinstance(self.column, Coded) else ()

    @property
    def values(self) -> Array:
        return self.column.codes if isinstance(self.column, Coded) else self.column

    @cached_property
    def counts(self) -> Array:
        return np.bincount(self.values, minlength=len(self.levels))

    @cached_property
    def shares(self) -> Array:
        totals = self.counts if self.weights is None else np.bincount(self.values, self.weights, len(self.levels))
        return totals / totals.sum()

    @cached_property
    def low(self) -> float:
        return float(self.values.min())

    @cached_property
    def high(self) -> float:
        return float(self.values.max())

    @cached_property
    def mean(self) -> float:
        mean = float(np.average(self.values, weights=self.weights))
        return mean if abs(mean) > 1e-12 * (self.high - self.low) else 0.0  # a centred column's is rounding error

    @cached_property
    def sd(self) -> float:
        return standard_deviation(self.values, self.weights)

    @cached_property
    def whole(self) -> bool:
        # The first rows settle it for nearly every column that is not whole.
        return all(np.array_equal(part, np.round(part)) for part in (self.values[:100], self.values))

    @cached_property
    def quantiles(self) -> dict[int, float]:
        percents = np.array([1, 10, 25, 50, 75, 90, 99])
        if self.weights is None:
            # As np.quantile, which would search the sorted values again and take twice as long.
            ordered, (shares, below) = np.sort(self.values), np.modf(percents / 100 * (len(self.values) - 1))
            low, high = (ordered.take(below.astype(int) + step, mode="clip").astype(float) for step in (0, 1))
            found = low + shares * (high - low)
        else:
            found = np.quantile(self.values, percents / 100, weights=self.weights, method="inverted_cdf")
        return dict(zip(percents.tolist(), found.tolist(), strict=True))

    @cached_property
    def centre(self) -> float:
        """Where centering puts zero: the reference level, the mean, or the geometric mean."""
        if self.levels:
            return 0
        return float(np.exp(np.average(np.log(self.values), weights=self.weights))) if self.logged else self.mean

    @cached_property
    def quartiles(self) -> tuple[float, ...]:
        """Round values near the quartiles. Where most rows have one value, that value and the median of the rest."""
        q = self.quantiles
        near = [q[25], q[50], q[75]]
        if q[25] == q[75] and self.low < self.high:
            near = sorted([q[50], float(np.quantile(self.values[self.values != q[50]], 0.5, method="nearest"))])
        values = sorted({self.rounded(value, near[-1] - near[0]) for value in near})
        return tuple(values) if len(values) > 1 else (self.low, self.high)

    def rounded(self, value: float, spread: float) -> float:
        """The roundest number near a value that lies within the data."""
        if spread <= 0:
            return value
        coarsest = int(np.ceil(-np.log10(spread / 3)))
        for places in range(coarsest, coarsest + 12):
            candidate = round(value, min(places, 0) if self.whole else places) + 0.0
            if self.low <= candidate <= self.high and abs(candidate - value) <= max(spread / 8, 0.5 * self.whole):
                return candidate
        return value

    def inward(self, low: float, high: float) -> tuple[float, float]:
        """A range with round ends that claims no more than the exact one."""
        places = int(np.ceil(-np.log10(min(self.sd, high - low or self.sd) / 3)))
        unit = 10.0 ** -(min(places, 0) if self.whole else places)
        start = low if low == self.low else round(float(np.ceil(low / unit) * unit), places + 1) + 0.0
        end = high if high == self.high else round(float(np.floor(high / unit) * unit), places + 1) + 0.0
        return (start, end) if start < end else (low, high)

    @cached_property
    def at(self) -> tuple[float, ...]:
        """The values, or the codes, at which curves and interactions are read."""
        if self.spec.at:
            return tuple(sorted({self.parse(text) for text in self.spec.at}))
        return tuple(range(len(self.levels))) if self.levels else self.quartiles

    @cached_property
    def around_mean(self) -> tuple[float, ...]:
        """The mean and a standard deviation to either side, where the data reach, unless the config gives `at`."""
        values = tuple(x for sign in (-1, 0, 1) if self.low <= (x := self.mean + sign * self.sd) <= self.high)
        return self.at if self.levels or self.spec.at or len(values) < 2 else values

    @cached_property
    def skewness(self) -> float:
        deviations = self.values[thinned(len(self.values), 200_000)] - self.values.mean()
        squares = deviations * deviations
        return float(np.mean(squares * deviations) / np.mean(squares) ** 1.5) if squares.any() else 0.0

    @property
    def typical(self) -> float:
        if self.levels:
            return int(np.argmax(self.shares))
        return self.rounded(self.quantiles[50], self.quartiles[-1] - self.quartiles[0])

    def parse(self, text: str) -> float:
        """A value typed in the config, as a number or a code."""
        if isinstance(self.column, Coded) and not self.cuts:
            return level_code(self.name, self.column, self.spec, text)
        value = typed_as(self.name, text, self.is_date)
        if not self.limits[0] <= value <= self.limits[1]:
            raise InputError(f"{text} is beyond the breaks at which '{self.name}' is cut. Give a value within them.")
        if self.logged and value <= 0:
            raise InputError(f"'{self.name}' is logged, so it can't be {text}. Give a value above zero.")
        return int(band_of(self.cuts, value)) if self.cuts else value


def standard_deviation(values: Array, weights: Array | None) -> float:
    deviations = values - np.average(values, weights=weights)
    deviations *= deviations
    return float(np.sqrt(np.average(deviations, weights=weights) * len(values) / max(len(values) - 1, 1)))


def exclusive_sets(variables: Mapping[str, Variable]) -> list[tuple[str, ...]]:
    """Sets of 0/1 columns that are never 1 together, where chance would not explain it."""
    flags = [name for name, variable in variables.items() if variable.levels == (0.0, 1.0) and not variable.cuts]
    if len(flags) < 2:
        return []
    ones = np.column_stack([variables[name].values for name in flags]).astype(np.float32)
    overlap, rows = ones.T @ ones, len(ones)
    sets: list[list[int]] = []
    for index in range(len(flags)):
        home = next((members for members in sets if not overlap[index, members].any()), None)
        sets.append([index]) if home is None else home.append(index)

    def log_chance(members: list[int]) -> float:
        """Of no overlap at all, were the columns shuffled."""
        counts = [float(overlap[index, index]) for index in members]
        alone = sum(lgamma(rows + 1) - lgamma(rows - count + 1) for count in counts)
        return lgamma(rows + 1) - lgamma(rows - sum(counts) + 1) - alone

    def convincing(members: list[int]) -> bool:
        tried = comb(len(flags), 2) if len(members) == 2 else len(flags) ** min(len(members), 4)
        return len(members) > 1 and log_chance(members) + np.log(tried) < np.log(1e-3)

    for members in sets:
        if sum(variables[flags[index]].counts[1] for index in members) == rows:
            raise RedundantError(
                f"exactly one of {listing(flags[index] for index in members)} is 1 in every row, so none can change "
                "alone. Leave one out as the reference and keep the intercept, or use one column that holds them all.",
                quote(flags[members[-1]]),
                (flags[index] for index in members),
            )
    return [tuple(flags[index] for index in members) for members in sets if convincing(members)]
