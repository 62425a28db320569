"""A model's newest period: what happened, what earlier periods led it to expect, and whether the data look broken."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from reportgen.cases.drivers import Change, change
from reportgen.cases.inputs import Fault, columns_of
from reportgen.cases.series import Expectations, Outlook, Series
from reportgen.config.model import StandardErrors
from reportgen.design.columns import Array, as_coded
from reportgen.design.lags import Clock
from reportgen.design.sample import Sample
from reportgen.diagnostics import breaks
from reportgen.diagnostics.breaks import Oddity, Track
from reportgen.diagnostics.note import Amount, Levels, Note, Period, labels
from reportgen.effects.cases import has_single
from reportgen.effects.engine import Model
from reportgen.errors import InputError
from reportgen.models.estimate import critical_value
from reportgen.study.requests import told_part
from reportgen.syntax.timing import timed
from reportgen.syntax.tree import names

DRAWN_PERIODS, MOST_FORECASTS, MOST_NAMED = 36, 12, 3
SURPRISING_SPREADS, SURPRISING_RATIO = 8, 3
SIGNS_OF_A_BREAK = ("unusual_latest", "unusual_earlier", "levels_changed")  # note codes
CLASSICAL = StandardErrors(kind="classical")


class Outlier(NamedTuple):
    unit: Levels
    actual: float
    estimate: float


@dataclass(frozen=True, eq=False)
class Latest:
    series: Series
    period: float
    expected: Outlook | None = None
    compared: float = np.nan  # the actual figure of the rows that it is for
    obstacle: Fault | None = None  # why some rows have no expectation
    fitted: dict[float, float] = field(default_factory=dict)  # for the earlier periods
    changes: tuple[Change, ...] = ()  # on the period before, and on a year before
    forecasts: tuple[Outlook, ...] = ()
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
    period, fitted_periods = max(series.observed), clock.calendar.periods(model.setup.sample)
    earlier = _refit(model, fitted_periods < period)
    expectations = Expectations(series, _told(earlier), period - 1) if earlier else None
    odd = dict(_oddities(series, clock, unit, period, _surprising(series, expectations, period)))
    suspect = {name: found.rows for name, own in odd.items() for found in own if found.period == period and name}
    notes = (*_odd_notes(series, odd, unit, period), *_level_notes(series, unit, period))
    # Shares of a change would only dress up a broken value.
    basis = None if any(found.period >= period - 1 for own in odd.values() for found in own) else expectations
    steps = dict.fromkeys(filter(None, (1, clock.calendar.per_year)))
    found = Latest(
        series,
        period,
        changes=tuple(
            change(series, basis, clock, period - back, period) for back in steps if period - back in series.observed
        ),
        forecasts=tuple(_forecasts(series, model, period)),
        notes=notes,
        without_unusual=_without(model, series, suspect),
    )
    return _with_expectation(found, expectations, suspect, unit) if expectations else found


def _told(model: Model) -> Model:
    return model.parts[told_part(model)] if model.parts else model


def _refit(model: Model, rows: Array | slice, errors: StandardErrors | None = CLASSICAL) -> Model | None:
    if len(sample := model.setup.sample.take(rows)) > 1:
        with suppress(InputError):  # too few rows, or too little variety
            return Model.fitted(replace(model.setup.of_rows(sample), errors=errors))
    return None


def _without(model: Model, series: Series, suspect: dict[str, Array]) -> Model | None:
    if not suspect:
        return None
    numbers = series.rows.row_numbers[np.concatenate([*suspect.values()])]
    return _refit(model, ~np.isin(model.setup.sample.row_numbers, numbers), model.setup.errors)


def _with_expectation(found: Latest, expectations: Expectations, suspect: dict[str, Array], unit: str | None) -> Latest:
    series, every = found.series, found.series.observed[found.period]
    rows = expectations.estimable(every)
    sound = np.setdiff1d(rows, np.concatenate([np.zeros(0, int), *suspect.values()]))
    # If every row is suspect, a broken outcome can still be set beside what was expected. A broken predictor can't.
    rows = sound if len(sound) or suspect.keys() - set(names(series.model.outcome.measured)) else rows
    obstacle = next((fault for fault, marks in expectations.faults.items() if marks[every].any()), None)
    drawn = {period: expectations.estimable(own) for period, own in [*series.observed.items()][-DRAWN_PERIODS:-1]}
    fitted = {p: expectations.expected(own) for p, own in drawn.items() if len(own) == len(series.observed[p])}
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


def _forecasts(series: Series, model: Model, period: float) -> Iterator[Outlook]:
    """From all the rows so far, for each later period whose every row has its predictors."""
    ahead = {later: rows for later, rows in series.members.items() if later > period}
    if ahead and (whole := _refit(model, slice(None))):
        expectations = Expectations(series, _told(whole), period)
        for later, rows in [*ahead.items()][:MOST_FORECASTS]:
            if len(expectations.estimable(rows)) == len(rows):
                yield expectations.outlook(later, rows)


def _surprising(series: Series, expectations: Expectations | None, period: float) -> Array:
    marks = np.zeros(len(series.rows), bool)
    if expectations and has_single(expectations.predictor.model):
        estimates, errors = _errors(expectations, rows := expectations.estimable(series.observed[period]))
        with np.errstate(all="ignore"):
            far = np.abs(np.log(series.outcomes[rows] / estimates)) > np.log(SURPRISING_RATIO)
        marks[rows] = far & (np.abs(errors) > SURPRISING_SPREADS)
    return marks


def _source(name: str) -> str:
    return _source(made.column) if (made := timed(name)) and made.looks_back else name


def _categories(model: Model) -> list[str]:
    return [name for name, variable in model.variables.items() if variable.levels and not variable.cuts]


def _oddities(
    series: Series, clock: Clock, unit: str | None, period: float, surprising: Array
) -> Iterator[tuple[str, list[Oddity]]]:
    """By column, and under "" for the number of rows. A lag's own column is judged now, before the model meets it."""
    model, kept = series.model, np.flatnonzero(series.periods <= period)
    rows, periods, outcome = series.rows.take(kept), series.periods[kept], names(model.outcome.fitted)
    units, before = None, None
    if not clock.repeats(rows).any():
        units = as_coded(rows.columns[unit]).codes if unit else np.zeros(len(rows), int)
        before = clock.earlier(rows, rows, 1)
    categories = {*model.problem.absorb, *_categories(model), *(outcome if model.outcome.levels else ())}
    numbers = [name for name in (*outcome, *columns_of(model)[0]) if name not in categories]
    for name in dict.fromkeys(_source(name) if _source(name) in rows.columns else name for name in numbers):
        if name not in rows.dates and isinstance(values := rows.columns[name], np.ndarray):
            found = breaks.oddities(
                Track(values, periods, units, before), surprising[kept] if name in outcome else None
            )
            yield name, [replace(each, rows=kept[each.rows]) for each in found]
    yield "", breaks.odd_counts(periods[~np.isnan(series.outcomes[kept])])


def _odd_notes(series: Series, odd: dict[str, list[Oddity]], unit: str | None, period: float) -> Iterator[Note]:
    for name, found in ((name, own[-1]) for name, own in odd.items() if own):
        ends = {"value": found.value, "low": found.low, "high": found.high}
        facts: dict[str, object] = {key: Amount(name, value) for key, value in ends.items()}
        facts |= {
            "variable": labels(name),
            "when": Period(found.period),
            "up": bool(found.value > found.high),
            "steady": bool(found.low == found.high),
        }
        facts |= {"others": len(found.rows) - 1 or None, "several": not series.is_single, "kind": None, "who": None}
        if unit and found.kind == "row" and not series.is_single:
            column = as_coded(series.rows.columns[unit])
            facts |= {"kind": labels(unit), "who": Levels(unit, column, [column.codes[found.rows[0]]])}
        if found.period == period:
            yield Note("unusual_latest", facts, about=name, variant="" if found.kind == "row" else found.kind)
        elif name:
            yield Note("unusual_earlier", facts, about=name)


def _level_notes(series: Series, unit: str | None, period: float) -> Iterator[Note]:
    model, kept = series.model, np.concatenate([*series.observed.values()])
    for name in dict.fromkeys([*filter(None, [unit]), *_categories(model), *model.problem.absorb]):
        column = as_coded(series.rows.columns[name])[kept]
        new, gone = breaks.comings_and_goings(column, series.periods[kept], is_unit=name == unit)
        for variant, codes in (("", new), ("gone", gone)):
            if codes and not timed(name):
                facts = {"variable": labels(name), "levels": Levels(name, column, codes), "when": Period(period)}
                yield Note("levels_changed", facts | {"count": len(codes)}, about=name, variant=variant)
