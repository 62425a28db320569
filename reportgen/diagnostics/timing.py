"""Checks on rows that follow one another in time."""

from collections.abc import Callable, Iterator, Mapping

import numpy as np

from reportgen.design.columns import Array, Coded, categorical, is_missing
from reportgen.design.lags import Clock
from reportgen.design.periods import in_time
from reportgen.diagnostics.note import Note, labels
from reportgen.effects.engine import Model
from reportgen.effects.findings import Finding
from reportgen.effects.long_run import lagged_outcomes
from reportgen.models.estimate import chi_squared_test
from reportgen.models.scores import Scores
from reportgen.syntax.tree import Name

LEVEL = 0.02  # two-sided, of which only the positive side is told
TRENDING, WANDERING, FEWEST_PERIODS = 0.7, 0.85, 10  # correlations with time, and with the period before
LONG_PANEL = 30


def serial_correlation(
    model: Model, scores: Scores, time: str | None, unit: str | None, clock: Clock | None
) -> Iterator[Note]:
    sample, errors = model.setup.sample, model.fit.errors
    if not time or model.outcome.durations or is_missing(sample.columns[time]).any():  # a hazard's are too skewed
        return
    is_panel = bool(_series(model, unit).any())
    # Clusters by period alone leave out what carries over within a unit.
    if errors.kind in ("newey_west", "survey") or errors.clusters.keys() - ({time} if is_panel else set()):
        return
    if is_panel and clock and not clock.repeats(sample).any():
        earlier = clock.earlier(sample, sample, 1)
        now, before = np.flatnonzero(earlier >= 0), earlier[earlier >= 0]
    elif series := in_time(sample, time):
        adjacent = np.diff(series.periods) < 1.5
        now, before = series.order[1:][adjacent], series.order[:-1][adjacent]
    else:
        return
    pairs = len(now) + 1
    correlation = float(scores.residual[now] @ scores.residual[before] / scores.unexplained * model.count / pairs)
    if correlation > 0.1 and chi_squared_test(pairs * correlation**2, 1).p_value < LEVEL:
        facts = {"correlation": min(correlation, 1.0), "time": labels(time), "column": unit if is_panel else time}
        yield Note("serial_correlation", facts | {"panel": is_panel})


def _series(model: Model, unit: str | None) -> Array:
    """Each row's, as a code."""
    column = model.setup.sample.columns[unit] if unit else None
    return np.zeros(model.count, int) if column is None or is_missing(column).any() else categorical(column).codes


def shared_trend(
    model: Model, scores: Scores, time: str | None, unit: str | None, findings: Mapping[str, Finding]
) -> Iterator[Note]:
    """An outcome and a predictor that both drift will seem linked, unless the model allows for time."""
    sample = model.setup.sample
    if not time or model.outcome.levels or model.outcome.durations or is_missing(sample.columns[time]).any():
        return
    if len(sample.times(time).levels) < FEWEST_PERIODS or lagged_outcomes(model):
        return
    series, times = _series(model, unit), sample.numbers(Name(time))

    def within(values: Array) -> Array:
        return values - (np.bincount(series, values) / np.bincount(series))[series]

    trend = within(times)
    if _allows_for(model, trend, within):
        return
    outcome = model.outcome.values if model.meaning.additive else np.log1p(model.outcome.values)
    order = (
        np.lexsort((times, series)) if len(sample.times(time).levels) * (int(series.max()) + 1) >= model.count else None
    )

    def wanders(values: Array) -> bool:
        return order is not None and _correlation(values[order][1:], values[order][:-1]) > WANDERING

    for name, finding in findings.items():
        variable = model.variables[name]
        if variable.levels or not model.rejects(finding.test):
            continue
        both = within(outcome), within(np.log(variable.values) if variable.logged else variable.values)
        if all(abs(_correlation(each, trend)) > TRENDING for each in both) or all(
            map(wanders, (*both, within(scores.residual)))
        ):
            yield Note("shared_trend", {"variable": labels(name), "column": name, "time": time}, about=name)


def _correlation(first: Array, second: Array) -> float:
    """Of centred values."""
    return float(first @ second / (np.linalg.norm(first) * np.linalg.norm(second) or np.inf))


def _allows_for(model: Model, trend: Array, within: Callable[[Array], Array]) -> bool:
    """Whether one predictor or fixed effect is time itself, or the year."""
    columns = [*model.problem.absorb.values(), *(variable.column for variable in model.variables.values())]
    for column in columns:
        own = (
            (np.bincount(column.codes, trend) / np.bincount(column.codes))[column.codes]
            if isinstance(column, Coded)
            else column
        )
        if _correlation(within(own), trend) > 0.9 and (isinstance(column, Coded) or _is_evenly_spaced(column)):
            return True
    return False


def _is_evenly_spaced(values: Array) -> bool:
    gaps = np.diff(np.unique(values))
    return bool(np.quantile(gaps, 0.8) < 1.15 * gaps.min())


def short_panel(model: Model, unit: str | None) -> Iterator[Note]:
    """Nickell's bias, which is of the order of one over the number of periods."""
    if unit in model.problem.absorb and lagged_outcomes(model):
        periods = round(model.count / model.fixed_effects[unit or ""])
        if periods < LONG_PANEL:
            yield Note("short_panel", {"periods": periods, "variable": labels(unit or "")})
