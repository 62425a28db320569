"""A column's value some periods earlier, by the calendar and within a unit."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from reportgen.config.model import ModelConfig
from reportgen.design.columns import Array, Coded, Column, is_missing
from reportgen.design.derived import Recipe
from reportgen.design.periods import Calendar
from reportgen.design.sample import Sample
from reportgen.syntax.formula import parse_formula
from reportgen.syntax.timing import Timed, timed
from reportgen.syntax.tree import Call, Name, call, names


@dataclass(frozen=True)
class Clock:
    """Where a row stands: in which period, and in which series."""

    calendar: Calendar
    units: tuple[str, ...]  # the columns that tell series apart

    def keys(self, rows: Sample, back: int = 0) -> pd.MultiIndex:
        units = (rows.columns[name] for name in self.units)
        codes = [unit.codes if isinstance(unit, Coded) else unit for unit in units]
        return pd.MultiIndex.from_arrays([self.calendar.periods(rows) - back, *codes])

    def placed(self, rows: Sample) -> Array:
        return ~np.any([is_missing(rows.columns[name]) for name in (self.calendar.column, *self.units)], axis=0)

    def earlier(self, rows: Sample, among: Sample, back: int) -> Array:
        """For each row, the position `among` some others of the one so many periods before it, or −1."""
        keys = self.keys(among)
        usable = np.flatnonzero(self.placed(among) & ~keys.duplicated(keep=False))
        return np.append(usable, -1)[keys[usable].get_indexer(self.keys(rows, back))]

    def repeats(self, rows: Sample) -> Array:
        return self.keys(rows).duplicated(keep=False) & self.placed(rows)


@dataclass(frozen=True, eq=False)
class Lag(Recipe):
    made: Timed
    clock: Clock
    history: Sample

    @property
    def needs(self) -> tuple[str, ...]:
        return self.clock.calendar.column, *self.clock.units

    def column(self, rows: Sample) -> Column:
        """From these rows where they have it, so that a change carries forward, and otherwise from the data."""
        found = self._from(rows, self.history)
        if (
            self.made.column not in rows.columns
            or rows.columns[self.made.column] is self.history.columns[self.made.column]
        ):
            return found
        own = self._from(rows, rows)
        if isinstance(own, Coded) and isinstance(found, Coded):
            return replace(own, codes=np.where(own.codes < 0, found.codes, own.codes))
        return np.where(is_missing(own), np.asarray(found), np.asarray(own))

    def within(self, by: str, group: Sample) -> "Lag":
        """With the history of one group alone."""
        own, every = (
            column.codes if isinstance(column, Coded) else column
            for column in (group.columns[by], self.history.columns[by])
        )
        return replace(self, history=self.history.take(np.flatnonzero(every == own[0])))

    def _from(self, rows: Sample, among: Sample) -> Column:
        places, values = self.clock.earlier(rows, among, self.made.periods), among.columns[self.made.column]
        if isinstance(values, Coded):
            return replace(values, codes=np.append(values.codes, -1)[places])
        return np.append(values, np.nan)[places]


def recipe_of(made: Timed, clock: Clock | None, rows: Sample) -> Recipe:
    own, earlier = Name(made.column), Name(Timed("lag", made.column, made.periods).name)
    if made.function != "lag":
        node = {"diff": call("-", own, earlier), "growth": call("/", own, earlier)}.get(made.function)
        return Recipe(made.name, node or call(made.function, own), node or call(made.function, own), not node)
    assert clock
    inputs = (made.column, clock.calendar.column, *clock.units)
    node = Call("lag", tuple(map(Name, inputs)))
    return Lag(
        made.name,
        node,
        node,
        False,
        made,
        clock,
        Sample({name: rows.columns[name] for name in inputs}, rows.row_numbers),
    )


def refuse_repeats(recipes: Iterable[Recipe]) -> None:
    """Asked of each report's own rows, so that one group's double load stops no other."""
    if lag := next((recipe for recipe in recipes if isinstance(recipe, Lag)), None):
        series = f" within the same {' and '.join(lag.clock.units)}" if lag.clock.units else ""
        fix = (
            "If they were loaded twice, remove the copies. If they are separate series, name that column as data.unit."
        )
        lag.history.refuse(
            lag.clock.repeats(lag.history), f"{lag.name} needs one row for each period, but periods repeat{series}", fix
        )


def within_time(rows: Sample, model: ModelConfig, calendar: Calendar, forecasts: bool) -> Sample:
    """Without the rows that only supply the first lags, and any that lie ahead of the last known outcome."""
    reach = max(model.columns, key=_reach)
    rows = rows.without(calendar.periods(rows) < _reach(reach), "lead_in", reach) if _reach(reach) else rows
    outcome, periods = names(parse_formula(model.formula).outcome), calendar.periods(rows)
    known = np.all([rows.observed(name) for name in outcome], axis=0) & ~np.isnan(periods)
    return rows.without(periods > periods[known].max(), "future", outcome[0]) if forecasts and known.any() else rows


def _reach(name: str) -> int:
    return made.periods + _reach(made.column) if (made := timed(name)) and made.looks_back else 0
