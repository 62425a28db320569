"""Which of a model's columns look broken in its latest period or just before, as rows and as notes."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from reportgen.cases.inputs import columns_of
from reportgen.cases.series import Series
from reportgen.design.columns import Array, as_coded
from reportgen.design.lags import Clock
from reportgen.diagnostics import breaks
from reportgen.diagnostics.breaks import Oddity, Track
from reportgen.diagnostics.note import Amount, Levels, Note, Period, labels
from reportgen.effects.engine import Model
from reportgen.syntax.timing import timed
from reportgen.syntax.tree import names

SIGNS_OF_A_BREAK = ("unusual_latest", "unusual_earlier", "levels_changed")  # note codes


@dataclass(frozen=True, eq=False)
class Breaks:
    outcomes: Array  # marks on the series' rows
    predictors: Array  # with the rows that look back to a marked one
    periods: set[float]
    notes: tuple[Note, ...]


def breaks_in(series: Series, clock: Clock, unit: str | None, period: float, surprising: Array) -> Breaks:
    odd, model = dict(_oddities(series, clock, unit, period, surprising)), series.model
    marks = {
        name: np.isin(np.arange(len(series.rows)), np.concatenate([found.rows for found in own]))
        for name, own in odd.items()
        if name and own
    }

    def marked(name: str) -> Array:
        if not (made := timed(name)) or not made.looks_back or _source(name) not in marks:
            return marks.get(name, np.zeros(len(series.rows), bool))
        own = marked(made.column)
        earlier = np.append(own, False)[clock.earlier(series.rows, series.rows, made.periods)]
        return earlier if made.function == "lag" else earlier | own

    outcomes, predictors = (
        np.any([np.zeros(len(series.rows), bool), *map(marked, columns)], axis=0)
        for columns in (names(model.outcome.fitted), columns_of(model)[0])
    )
    notes = (*_odd_notes(series, odd, unit, period), *_level_notes(series, unit, period))
    return Breaks(outcomes, predictors, {found.period for own in odd.values() for found in own}, notes)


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
    yield "", breaks.odd_counts(periods[~np.isnan(series.outcomes[kept])], clock.calendar.gathers)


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
        facts |= {"others": len(found.rows) - 1 or None, "several": not series.is_single, "who": None}
        if unit and found.kind == "row" and not series.is_single:
            column = as_coded(series.rows.columns[unit])
            facts["who"] = Levels(unit, column, [column.codes[found.rows[0]]])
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
                facts = {"levels": Levels(name, column, codes), "when": Period(period)}
                yield Note("levels_changed", facts | {"count": len(codes)}, about=name, variant=variant)
