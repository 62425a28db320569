"""A model's newest period: what happened, what earlier periods led it to expect, and whether the data look broken."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import takewhile
from typing import NamedTuple

import numpy as np

from reportgen.cases.drivers import Change, change
from reportgen.cases.inputs import Fault
from reportgen.cases.series import Expectations, Outlook, Series
from reportgen.config.model import StandardErrors
from reportgen.design.columns import Array, as_coded
from reportgen.design.lags import Clock
from reportgen.design.sample import Sample
from reportgen.diagnostics.note import Levels, Note
from reportgen.effects.cases import has_single
from reportgen.effects.engine import Model
from reportgen.errors import InputError
from reportgen.models.estimate import critical_value
from reportgen.study.breaks import Breaks, breaks_in
from reportgen.study.requests import told_part

DRAWN_PERIODS, MOST_FORECASTS, MOST_NAMED = 36, 12, 3
SURPRISING_SPREADS, SURPRISING_RATIO = 8, 1.8
FAR = 0.2  # of a predictor's range. A trend always lies a little beyond it
CLASSICAL = StandardErrors(kind="classical")


class Outlier(NamedTuple):
    unit: Levels
    actual: float
    estimate: float


class Forecast(NamedTuple):
    outlook: Outlook
    beyond: tuple[str, ...]  # the predictors that lie well outside the data


@dataclass(frozen=True, eq=False)
class Latest:
    series: Series
    period: float
    expected: Outlook | None = None
    compared: float = np.nan  # the actual figure of the rows that it is for
    obstacle: Fault | None = None  # why some rows have no expectation
    fitted: dict[float, float] = field(default_factory=dict)  # for the earlier periods
    changes: tuple[Change, ...] = ()  # on the period before, and on a year before
    forecasts: tuple[Forecast, ...] = ()
    outliers: tuple[Outlier, ...] = ()
    notes: tuple[Note, ...] = ()
    without_unusual: Model | None = None

    @property
    def actual(self) -> float:
        return self.series.figure(self.series.observed[self.period])

    @property
    def count(self) -> int:
        return len(self.series.observed[self.period])

    @property
    def ahead(self) -> int:
        """The later periods that might be forecast."""
        return min(sum(period > self.period for period in self.series.members), MOST_FORECASTS)

    @property
    def misses(self) -> list[float]:
        """Actual less fitted, over the latest run of periods in which they lie on one side."""
        fitted = self.fitted | (
            {self.period: self.expected.estimate} if self.expected and self.expected.rows == self.count else {}
        )
        gaps = [self.series.figure(self.series.observed[period]) - value for period, value in reversed(fitted.items())]
        return list(takewhile(lambda gap: gap * gaps[0] > 0, gaps))

    @property
    def is_unusual(self) -> bool:
        return any(note.code == "unusual_latest" for note in self.notes)


def latest(model: Model, rows: Sample, clock: Clock, unit: str | None) -> Latest | None:
    """`rows` are all that the model's filter keeps. Times to an event and staged treatments have no such figure."""
    if model.outcome.durations or (model.setup.spec.did and model.setup.spec.did.unit):
        return None
    periods = clock.calendar.periods(rows)
    series = Series(_told(model), rows.take(dated := ~np.isnan(periods)), periods[dated])
    if not series.observed:
        return None
    period = max(series.observed)
    is_earlier, expectations = clock.calendar.periods(model.setup.sample) < period, None
    if earlier := _refit(model, is_earlier):
        expectations = Expectations(series, _told(earlier), series.periods < period)
    broken = breaks_in(series, clock, unit, period, _surprising(series, expectations, period))
    suspect = broken.outcomes | broken.predictors
    is_sound = ~np.isin(model.setup.sample.row_numbers, series.rows.row_numbers[suspect])
    if (is_earlier & ~is_sound).any() and (earlier := _refit(model, is_earlier & is_sound)):
        expectations = Expectations(series, _told(earlier), (series.periods < period) & ~suspect)
    # Shares of a change, or a forecast, would only dress up a broken value.
    basis = None if broken.periods & {period, period - 1} else expectations
    steps = [back for back in dict.fromkeys((1, clock.calendar.per_year)) if back and period - back in series.observed]
    found = Latest(
        series,
        period,
        obstacle=None if earlier else _newly_varying(model, is_earlier),
        changes=tuple(change(series, basis, clock, period - back, period) for back in steps),
        forecasts=() if period in broken.periods else tuple(_forecasts(series, model, is_sound, ~suspect, period)),
        notes=broken.notes,
        without_unusual=None if is_sound.all() else _refit(model, is_sound, model.setup.errors),
    )
    return _with_expectation(found, expectations, broken, unit) if expectations else found


def _told(model: Model) -> Model:
    return model.parts[told_part(model)] if model.parts else model


def _refit(model: Model, rows: Array | slice, errors: StandardErrors | None = CLASSICAL) -> Model | None:
    if len(sample := model.setup.sample.take(rows)) > 1:
        with suppress(InputError):  # too few rows, or too little variety
            return Model.fitted(replace(model.setup.of_rows(sample), errors=errors))
    return None


def _newly_varying(model: Model, earlier: Array) -> Fault | None:
    """A predictor that had one value until now, as a new law has."""
    steady = (name for name, values in model.rows.items() if earlier.sum() > 1 and not np.ptp(values[earlier]))
    return next((Fault("unseen", name) for name in steady), None)


def _with_expectation(found: Latest, expectations: Expectations, broken: Breaks, unit: str | None) -> Latest:
    series, every = found.series, found.series.observed[found.period]
    rows = (estimable := expectations.estimable(every))[~broken.predictors[estimable]]
    # If every outcome is suspect, they can still be set beside what was expected.
    rows = rows if broken.outcomes[rows].all() else rows[~broken.outcomes[rows]]
    obstacle = next((fault for fault, marks in expectations.faults.items() if marks[every].any()), None)
    drawn = {period: expectations.estimable(own) for period, own in [*series.observed.items()][-DRAWN_PERIODS:-1]}
    fitted = {
        p: expectations.expected(own)
        for p, own in drawn.items()
        if len(own) == len(series.observed[p]) and not broken.predictors[own].any()
    }
    found = replace(found, obstacle=obstacle, fitted=fitted)
    if not len(rows):
        return found
    outliers = tuple(_outliers(expectations, rows, unit)) if unit and not series.is_single else ()
    return replace(
        found, expected=expectations.outlook(found.period, rows), compared=series.figure(rows), outliers=outliers
    )


def _errors(expectations: Expectations, rows: Array) -> tuple[Array, Array]:
    """Each row's estimate, and its error in spreads of a single case."""
    predictor, actual = expectations.predictor, expectations.series.outcomes[rows]
    forecast, log_unit = predictor.forecast(expectations.inputs[rows]), predictor.model.meaning.log_unit
    with np.errstate(all="ignore"):
        return forecast.estimate, ((np.log(actual) / log_unit if log_unit else actual) - forecast.eta) / forecast.spread


def _outliers(expectations: Expectations, rows: Array, unit: str) -> Iterator[Outlier]:
    """The units that miss by more than chance would give even one of so many."""
    model, series = expectations.predictor.model, expectations.series
    column = as_coded(series.rows.columns[unit])
    if has_single(model) and len(np.unique(column.codes[rows])) == len(rows):
        estimates, errors = _errors(expectations, rows)
        bar = critical_value(model.fit.covariance.df, 1 - (1 - model.setup.confidence) / len(rows))
        for place in (place for place in np.argsort(-np.abs(errors))[:MOST_NAMED] if abs(errors[place]) > bar):
            row = rows[place]
            yield Outlier(Levels(unit, column, [column.codes[row]]), series.outcomes[row], estimates[place])


def _forecasts(series: Series, model: Model, fitted: Array, sound: Array, period: float) -> Iterator[Forecast]:
    """From the sound rows so far, for each later period whose every row has its predictors."""
    ahead = {later: rows for later, rows in series.members.items() if later > period}
    if not ahead or not (whole := _refit(model, fitted)):
        return
    expectations = Expectations(series, _told(whole), sound)
    support = expectations.predictor.support
    for later, rows in [*ahead.items()][:MOST_FORECASTS]:
        if len(expectations.estimable(rows)) == len(rows) and sound[rows].all():
            far = support.beyond(expectations.inputs[rows], FAR)
            yield Forecast(expectations.outlook(later, rows), tuple(name for name in far if name))


def _surprising(series: Series, expectations: Expectations | None, period: float) -> Array:
    marks = np.zeros(len(series.rows), bool)
    if expectations and has_single(expectations.predictor.model):
        estimates, errors = _errors(expectations, rows := expectations.estimable(series.observed[period]))
        with np.errstate(all="ignore"):
            far = np.abs(np.log(series.outcomes[rows] / estimates)) > np.log(SURPRISING_RATIO)
        marks[rows] = far & (np.abs(errors) > SURPRISING_SPREADS)
    return marks
