"""A fitted model applied to rows, a block at a time."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from reportgen.cases.inputs import Inputs, Support
from reportgen.design.columns import Array, Values
from reportgen.design.terms import dense
from reportgen.effects.cases import Absorbed, Cases, cases_of, has_single, means_of, smearing
from reportgen.effects.engine import Model
from reportgen.models.estimate import Estimate, critical_value, interval

BLOCK_CELLS = 400_000


class Forecast(NamedTuple):
    """For each row, and NaN where the data can't estimate it."""

    estimate: Array
    low: Array  # of the average of rows like it
    high: Array
    eta: Array  # the linear predictor
    spread: Array  # of a single case: about that if errors add to it, and otherwise about the estimate. Or NaN


@dataclass(frozen=True, eq=False)
class Total:
    """A weighted sum of expected outcomes."""

    value: float
    gradient: Array
    by_level: Array  # its derivatives by the absorbed effects, each times that effect's standard error

    def __add__(self, other: "Total") -> "Total":
        return Total(self.value + other.value, self.gradient + other.gradient, self.by_level + other.by_level)

    def __mul__(self, factor: float) -> "Total":
        return Total(self.value * factor, self.gradient * factor, self.by_level * factor)

    def __sub__(self, other: "Total") -> "Total":
        return self + other * -1


NO_TOTAL = Total(0.0, np.zeros(1), np.zeros(1))


def has_range(model: Model) -> bool:
    """For a single case. A chance has none, and nor has a count that also varies across random groups."""
    return has_single(model) or bool(model.fit.variance and not (model.meaning.is_chance or model.fit.groups))


class Predictor:
    def __init__(self, model: Model) -> None:
        self.model, self.fit = model, model.fit

    @cached_property
    def absorbed(self) -> Absorbed | None:
        return Absorbed(self.model) if self.model.problem.absorb else None

    @cached_property
    def support(self) -> Support:
        return Support(self.model)

    @cached_property
    def to_mean(self) -> float:
        return smearing(self.model) if self.model.meaning.log_unit else 1.0

    @cached_property
    def critical(self) -> float:
        """Where each contrast has its own degrees of freedom, every row takes those of the average row."""
        covariance = self.fit.covariance
        df = covariance.df_of(self.fit.padded(self.model.gradient({}))[None]) if not self.absorbed else covariance.df
        return critical_value(df, covariance.confidence)

    @cached_property
    def has_precision_weights(self) -> bool:
        """Whether the residuals are likelier if heavy rows vary less. Sampling weights say nothing of one row."""
        if (weights := self.model.problem.weights) is None or not self.model.meaning.additive:
            return False
        squares = (self.model.outcome.values - self.fit.eta) ** 2
        return bool(np.mean(weights * squares) / np.exp(np.mean(np.log(weights))) < np.mean(squares))

    def _blocks(self, inputs: Inputs) -> Iterator[tuple[slice, Cases]]:
        design = self.model.design
        size = max(BLOCK_CELLS // len(self.fit.covariance.root), 500)
        for rows in (slice(start, start + size) for start in range(0, max(len(inputs), 1), size)):
            own = inputs[rows]
            with np.errstate(all="ignore"):
                matrix = dense(design.pieces(own.values), len(own), design.width)
            known = np.isfinite(matrix).all(axis=1)
            matrix[~known] = 0
            cases = cases_of(self.model, matrix, own.offset, own.groups)
            if self.absorbed:
                cases, known = self.absorbed.added_to(cases, own.groups), known & self.absorbed.are_linked(own.groups)
            if self.model.meaning.has_level and (null := self.fit.null).size:
                known &= np.all(np.abs(cases.gradients @ null) <= 1e-7 * (np.abs(matrix) @ np.abs(null)) + 1e-9, axis=1)
            cases.etas[0, ~known] = np.nan
            yield rows, cases

    def level(self, eta: Values) -> Array:
        """A value of the linear predictor on the outcome's own scale."""
        meaning = self.model.meaning
        with np.errstate(all="ignore"):
            return np.exp(np.multiply(eta, meaning.log_unit)) if meaning.log_unit else meaning.link.mean(eta)

    def _estimates(self, cases: Cases) -> Array:
        return self.model.respond(cases.etas)[0] if self.fit.response else self.level(cases.etas[0])

    def estimates(self, inputs: Inputs) -> Array:
        """With no intervals."""
        return np.concatenate([self._estimates(cases) for _, cases in self._blocks(inputs)])

    def forecast(self, inputs: Inputs) -> Forecast:
        blocks = [self._forecast(cases, inputs.weights[rows]) for rows, cases in self._blocks(inputs)]
        return Forecast(*map(np.concatenate, zip(*blocks, strict=True)))

    def _forecast(self, cases: Cases, weights: Array) -> Forecast:
        fit, index, gradients, own = self.fit, cases.etas[0], cases.gradients, cases.own_variance
        centre, link = index, None
        if fit.response:  # the interval is taken on a scale that keeps it within what is possible
            (gradients, means, slopes), link = means_of(self.model, cases), self.model.meaning.interval_link
            centre = link.index(means)
            stretch = 1 / np.maximum(np.abs(link.derivative(centre, link.mean(centre))), 1e-300)
            gradients, own = gradients * stretch[:, None], own * (slopes * stretch) ** 2
        variance = fit.covariance.errors_of(fit.padded(gradients)) ** 2 + own
        variance[np.isinf(variance)] = np.nan
        level, margin = link.mean if link else self.level, self.critical * np.sqrt(variance)
        ends = level(centre - margin), level(centre + margin)
        estimates, spread = self._estimates(cases), np.nan * index
        if has_single(self.model):
            spread = np.sqrt(variance + self._noise(cases, weights))
        elif has_range(self.model):
            spread = np.sqrt(variance * estimates**2 + self.noise(estimates))
        return Forecast(estimates, np.minimum(*ends), np.maximum(*ends), index, spread)

    def single(self, forecast: Forecast, margins: tuple[Values, Values] | None = None) -> Array:
        """The ends of each case's range. A count or a cost takes those of a gamma with its mean and its variance."""
        ends = margins or (-self.critical, self.critical)
        if self.model.meaning.additive:
            return np.array([self.level(forecast.eta + end * forecast.spread) for end in ends])
        third = forecast.spread / forecast.estimate / 3  # Wilson and Hilferty's cube root, held where it would turn
        found = [
            forecast.estimate * np.maximum(1 - np.minimum(third, 1) ** 2 + end * np.minimum(third, 1), 0) ** 3
            for end in ends
        ]
        return np.array(found) if self._has_fractions else np.round(found)

    @cached_property
    def _has_fractions(self) -> bool:
        return bool(np.any(self.model.outcome.values % 1))

    def _noise(self, cases: Cases, weights: Array) -> Array:
        return self.fit.statistics["sigma"] ** 2 / (weights if self.has_precision_weights else 1) + cases.new_variance

    def noise(self, estimates: Array) -> Array:
        """The variance of each case about its mean."""
        model, fit = self.model, self.fit
        if model.meaning.is_chance:
            return np.abs(estimates * (1 - estimates))
        if model.meaning.log_unit:
            return estimates**2 * self._ratio_variance
        if fit.variance:
            return fit.variance(estimates) * fit.statistics.get("dispersion", 1.0)
        return np.full(len(estimates), fit.statistics["sigma"] ** 2)

    @cached_property
    def _ratio_variance(self) -> float:
        """Of a logged outcome over its typical value."""
        return float(self.model.shares @ (self.level(self.model.outcome.values - self.fit.eta) - self.to_mean) ** 2)

    def _expected(self, cases: Cases) -> tuple[Array, Array, Array]:
        """As `means_of`. A logged outcome counts at its mean, and not at its typical value."""
        (gradients, means, slopes), log_unit = means_of(self.model, cases), self.model.meaning.log_unit
        if not log_unit:
            return gradients, means, slopes
        means = self.to_mean * np.exp(means * log_unit + cases.new_variance * log_unit**2 / 2)
        return gradients * (means * log_unit)[:, None], means, means * log_unit

    def slopes(self, inputs: Inputs) -> Array:
        """Of each row's expected outcome, by its linear predictor."""
        return np.concatenate([self._expected(cases)[2] for _, cases in self._blocks(inputs)])

    def total(self, inputs: Inputs, worth: Array) -> Total:
        total = NO_TOTAL
        for rows, cases in self._blocks(inputs):
            gradients, means, slopes = self._expected(cases)
            levels = (
                np.bincount(inputs.groups[name][rows], worth[rows] * slopes, len(variances)) * np.sqrt(variances)
                for name, variances in (self.absorbed.variances.items() if self.absorbed else ())
            )
            total += Total(float(worth[rows] @ means), worth[rows] @ gradients, np.concatenate([[0], *levels]))
        return total

    def estimate_of(self, total: Total, variance: float = 0.0) -> Estimate:
        """`variance` is any beyond that of the model's estimates."""
        found = self.fit.estimate(total.gradient, total.value)
        if not (variance := variance + float(total.by_level @ total.by_level)) or not np.isfinite(found.std_error):
            return found
        return interval(found.value, float(np.sqrt(found.std_error**2 + variance)), found.df, found.confidence)
