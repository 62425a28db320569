"""The columns that a config makes from those of its file: derived ones, lags, differences and seasons."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace
from functools import cached_property

import numpy as np

from reportgen.config.schema import Config
from reportgen.design.columns import Array
from reportgen.design.dates import check_dates, is_date
from reportgen.design.derived import Recipe
from reportgen.design.lags import Clock, recipe_of
from reportgen.design.periods import Calendar
from reportgen.design.sample import Sample
from reportgen.errors import InputError, located
from reportgen.syntax.formula import parse_formula
from reportgen.syntax.parser import parse
from reportgen.syntax.timing import Timed, timed
from reportgen.syntax.tree import Name, Node, names


def read_for(name: str, config: Config, header: Collection[str]) -> Iterator[str]:
    """The columns behind a name. A file's own `month(s)` is no function."""
    if name in header or not (made := timed(name)):
        yield name
        return
    if made.looks_back and not config.data.time:
        raise InputError(f"{name} needs to know each row's period. Name the column of dates or years as data.time.")
    yield from read_for(made.column, config, header)


class Derivation:
    """No expression may take a number for a date."""

    def __init__(self, config: Config, rows: Sample) -> None:
        self.config, self.rows, self.recipes = config, rows, list[Recipe]()
        for name, text in config.data.derive.items():
            with located(config.place("data", "derive", name)):
                self._derive(name, parse(text))
        with located(config.place("data", "filter")):
            self._prepare([parse(config.data.filter or "1")])
        for index, model in enumerate(config.models):
            formula, asked = parse_formula(model.formula), (name for each in model.what_if for name in each.columns)
            with located(config.place("models", index)):
                columns = map(Name, (*model.columns, *model.subgroups, *asked))
                self._prepare([*map(parse, model.conditions), formula.outcome, *formula.factors, *columns])
        with located(config.place("describe")):
            self._prepare(map(Name, config.describe.columns if config.describe else ()))

    @cached_property
    def clock(self) -> Clock | None:
        data = self.config.data
        if not data.time:
            return None
        with located(self.config.place("data", "time")):
            calendar = Calendar.of(self.rows, data.time, data.period)
            if calendar.form == "number" and calendar.first >= 10_000 and 28 <= calendar.step <= 366:
                _refuse_serial_dates(data.time, np.array(self.rows.times(data.time).levels), calendar.step)
            return Clock(calendar, tuple(dict.fromkeys(filter(None, (self.config.by, data.unit)))))

    def _derive(self, name: str, node: Node) -> None:
        if self.config.variable(name).missing:
            raise InputError(f"'{name}' is computed, so it has no markers. List `missing` under its source column.")
        self._prepare([node])
        recipe = Recipe.learnt(name, node, self.rows, self.config.variable(name).type == "categorical")
        if not names(recipe.node):
            raise InputError("this would be the same in every row. Compute it from a column.")
        self._add(recipe, is_date(node, self.rows.dates))

    def _prepare(self, nodes: Iterable[Node]) -> None:
        for node in dict.fromkeys(nodes):
            for name in names(node):
                self._make(name)
            check_dates(node, self.rows.dates, self.rows.columns)

    def _make(self, name: str) -> None:
        if name in self.rows.columns or not (made := timed(name)):
            return
        self._make(made.column if made.function == "lag" or not made.looks_back else Timed("lag", *made[1:]).name)
        recipe = recipe_of(made, self.clock if made.looks_back else None, self.rows)
        check_dates(recipe.node, self.rows.dates, self.rows.columns)
        self._add(replace(recipe, name=name), made.function == "lag" and made.column in self.rows.dates)

    def _add(self, recipe: Recipe, dated: bool) -> None:
        dates = self.rows.dates | {recipe.name} if dated else self.rows.dates - {recipe.name}
        self.rows = replace(self.rows.with_columns({recipe.name: recipe.column(self.rows)}), dates=dates)
        self.recipes.append(recipe)


def _refuse_serial_dates(name: str, times: Array, step: float) -> None:
    """Months and years that are counted in days are of uneven length."""
    if np.any(np.diff(times) % step):
        raise InputError(
            f"'{name}' holds numbers such as {times.min():.0f}, which look like a spreadsheet's dates. "
            f"Set variables.{name}.type to date, or number the periods evenly."
        )
