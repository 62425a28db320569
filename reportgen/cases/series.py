"""An outcome period by period: one row's value, or the total or average of many, and what a model expects of it."""

import re
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from reportgen.cases.inputs import inputs_of
from reportgen.cases.predictor import Predictor
from reportgen.design.columns import Array, codes_among, is_missing
from reportgen.design.derived import computed
from reportgen.design.sample import Sample
from reportgen.effects.cases import has_single
from reportgen.effects.engine import Model
from reportgen.models.estimate import critical_value

PERIODS_FOR_SPREAD = 60
# An average always means something, so a total needs a sign in the outcome's name that it adds up.
SUMMED = re.compile(
    "sales|sold|revenue|turnover|orders|units|volume|quantity|visit|bookings|count|number|total|costs?\\b|spend|profit|"
    "umsatz|absatz|anzahl|menge|kosten|verk[aä]uf"
)
AVERAGED = re.compile(r"median|mean|average|avg|price|\b(rate|ratio|share|per|pro|index)\b|preis|quote|schnitt")


class Outlook(NamedTuple):
    period: float
    rows: int  # that it is for
    estimate: float
    low: float  # of the period's own figure, and not of its average
    high: float


def adds_up(model: Model) -> bool:
    spec = model.setup.spec_of(model.outcome.name)
    words = f"{model.outcome.name} {spec.label or ''}".lower().replace("_", " ")
    counts = not model.meaning.additive and not np.any(model.outcome.values % 1)
    usual = bool(counts or SUMMED.search(words)) and not (AVERAGED.search(words) or model.setup.sample.survey)
    is_amount = not model.meaning.is_chance and model.outcome.name in model.setup.sample.columns
    return is_amount and (usual if spec.total is None else spec.total)


@dataclass(frozen=True, eq=False)
class Series:
    model: Model
    rows: Sample  # with a time, whatever else they lack
    periods: Array

    @cached_property
    def is_total(self) -> bool:
        return adds_up(self.model) and not self.is_single

    @cached_property
    def is_single(self) -> bool:
        return len(np.unique(self.periods)) == len(self.periods)

    @cached_property
    def outcomes(self) -> Array:
        """On their own scale, or NaN."""
        outcome = self.model.outcome
        if outcome.levels:
            column = computed(self.model.setup.formula.outcome, self.rows)
            return np.where(is_missing(column), np.nan, codes_among(column, outcome.levels) == outcome.modelled)
        values = self.rows.numbers(outcome.fitted if outcome.trials else outcome.measured)
        return np.where(np.isfinite(values), values, np.nan)

    @cached_property
    def weights(self) -> Array:
        weight = self.model.setup.sample.weight
        weights = self.rows.numbers(weight) if weight and not (self.is_total or self.is_single) else 1.0
        return np.broadcast_to(np.nan_to_num(weights), len(self.rows))

    @cached_property
    def members(self) -> dict[float, Array]:
        """Each period's rows, in order of time."""
        order = np.argsort(self.periods, kind="stable")
        periods, starts = np.unique(self.periods[order], return_index=True)
        return dict(zip(periods.tolist(), np.split(order, starts[1:]), strict=True))

    @cached_property
    def observed(self) -> dict[float, Array]:
        """Those of them that have an outcome."""
        known = ~np.isnan(self.outcomes) & (self.weights > 0)
        return {period: rows[known[rows]] for period, rows in self.members.items() if known[rows].any()}

    def shares(self, rows: Array) -> Array:
        """What each of some rows counts for in their figure."""
        weights = self.weights[rows] if self.weights[rows].any() else np.ones(len(rows))
        return weights if self.is_total else weights / weights.sum()

    def figure(self, rows: Array) -> float:
        return float(self.shares(rows) @ self.outcomes[rows])


class Expectations:
    """Of a fit to the rows marked as `fitted`, with classical errors."""

    def __init__(self, series: Series, model: Model, fitted: Array) -> None:
        self.series, self.predictor, self.fitted = series, Predictor(model), fitted
        self.inputs, self.faults = inputs_of(model, series.rows)

    def estimable(self, rows: Array) -> Array:
        rows = rows[~np.any([np.zeros(len(rows), bool), *(marks[rows] for marks in self.faults.values())], axis=0)]
        return rows[np.isfinite(self.predictor.estimates(self.inputs[rows]))]

    def _moments(self, rows: Array) -> tuple[float, float, float]:
        """Their expected figure, and its variance from the fit and from the rows, were they independent."""
        predictor, inputs, shares = self.predictor, self.inputs[rows], self.series.shares(rows)
        total, fit = predictor.total(inputs, shares), predictor.fit
        if fit.scores and fit.scores.dispersion and not predictor.model.meaning.is_chance:  # Poisson's errors ignore it
            total = replace(total, gradient=total.gradient * np.sqrt(fit.statistics.get("dispersion", 1.0)))
        trials = self.series.weights[rows] if predictor.model.outcome.trials else 1.0
        noise = float(shares**2 @ (predictor.noise(predictor.estimates(inputs)) / np.maximum(trials, 1)))
        return total.value, predictor.estimate_of(total).std_error ** 2, noise

    def expected(self, rows: Array) -> float:
        if self.series.is_single:
            return float(self.predictor.estimates(self.inputs[rows])[0])
        return self.predictor.total(self.inputs[rows], self.series.shares(rows)).value

    @cached_property
    def _spread(self) -> tuple[float, float]:
        """Rows of one period miss together. This is by what factor in variance, and its degrees of freedom."""
        squares, freedom = 0.0, 0.0
        for every in [*self.series.observed.values()][-PERIODS_FOR_SPREAD:]:
            if len(rows := self.estimable(every[self.fitted[every]])):
                expected, of_fit, noise = self._moments(rows)
                squares += (self.series.figure(rows) - expected) ** 2 / (noise or np.inf)
                freedom += max(1 - of_fit / (noise or np.inf), 0)
        return (max(squares / freedom, 1.0), freedom) if freedom >= 1 else (np.nan, np.nan)

    def outlook(self, period: float, rows: Array) -> Outlook:
        predictor, meaning = self.predictor, self.predictor.model.meaning
        if self.series.is_single and has_single(predictor.model):
            one = predictor.forecast(self.inputs[rows])
            low, high = predictor.single(one)[:, 0]
            return Outlook(period, 1, float(one.estimate[0]), float(low), float(high))
        (value, of_fit, noise), (factor, df) = self._moments(rows), self._spread
        margin = critical_value(df, predictor.model.setup.confidence) * np.sqrt(factor * (of_fit + noise))
        if (meaning.log_unit or not (meaning.additive or meaning.is_chance)) and margin < value:
            return Outlook(period, len(rows), value, value * np.exp(-margin / value), value * np.exp(margin / value))
        least = -np.inf if np.nanmin(self.series.outcomes) < 0 else 0
        low, high = np.clip([value - margin, value + margin], least, 1 if meaning.is_chance else np.inf)
        return Outlook(period, len(rows), value, float(low), float(high))
