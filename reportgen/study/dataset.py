"""The rows of a report, and all that is known of where they came from."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace

import numpy as np

from reportgen.cases.scores import Batch
from reportgen.config.model import ModelConfig
from reportgen.config.schema import Config
from reportgen.data.table import SuspectCode
from reportgen.design.columns import Array, Level, categorical, is_missing, moment
from reportgen.design.derived import Recipe
from reportgen.design.lags import Clock, Lag
from reportgen.design.levels import listed_order
from reportgen.design.periods import Calendar
from reportgen.design.sample import Sample
from reportgen.study.discretion import Mention, discreet
from reportgen.study.new_rows import of_group
from reportgen.syntax.formula import parse_formula
from reportgen.syntax.tree import Node, names


@dataclass(frozen=True, eq=False)
class Dataset:
    rows: Sample  # after data.filter
    config: Config  # with its shorthand spelled out against these columns
    source: str
    digest: str
    definitions: dict[str, dict[str, Node]]  # of each model's stored columns
    labels: dict[str, str] = field(default_factory=dict)
    suspects: tuple[SuspectCode, ...] = ()
    merged: dict[str, dict[str, tuple[str, ...]]] = field(default_factory=dict)  # by column and level: other spellings
    remarks: tuple[str, ...] = ()  # for the terminal
    owners: dict[Mention, Level | None] = field(default_factory=dict)  # with `by`, the group that a value belongs to
    foreign: frozenset[Mention] = frozenset()  # in one group's rows, the values that belong to the others
    recipes: tuple[Recipe, ...] = ()  # of the derived columns
    new_rows: Mapping[str, Iterable[Batch]] = field(default_factory=dict)  # for each model that scores some
    clock: Clock | None = None  # if anything counts periods
    parameters: Mapping[str, str] = field(default_factory=dict)

    @property
    def dates(self) -> frozenset[str]:
        return self.rows.dates

    @property
    def calendar(self) -> Calendar | None:
        return self.clock.calendar if self.clock else None

    @property
    def observed(self) -> Array:
        """The rows that have some model's outcome. Others may be only to forecast."""
        outcomes = (names(parse_formula(model.formula).outcome) for model in self.config.models)
        return np.any([np.all([self.rows.observed(name) for name in own], axis=0) for own in outcomes], axis=0)

    @property
    def periods(self) -> Array:
        """Those in which an outcome was observed, in order."""
        periods = self.clock.calendar.periods(self.rows)[self.observed] if self.clock else np.zeros(0)
        return np.unique(periods[~np.isnan(periods)])

    def spelled_out(self, typed: ModelConfig) -> ModelConfig:
        return next(model for model in self.config.models if model.name == typed.name)

    def printable(self, expression: str | None) -> str | None:
        return discreet(expression, self.foreign)

    @property
    def filter(self) -> str | None:
        return self.printable(self.config.data.filter)

    @property
    def derived(self) -> dict[str, str]:
        return {name: shown for name, text in self.config.data.derive.items() if (shown := self.printable(text))}

    def split(self, by: str) -> dict[str, Array]:
        """The positions of each group's rows. Rows with no value are in none."""
        column, known = self.rows.columns[by], np.flatnonzero(~is_missing(self.rows.columns[by]))
        groups = categorical(column[known])
        groups = groups.led_by(listed_order(groups, self.config.variable(by)))
        titles = [str(moment(float(day)).date()) for day in groups.levels] if by in self.dates else groups.texts
        parts = np.split(known[np.argsort(groups.codes, kind="stable")], np.cumsum(np.bincount(groups.codes))[:-1])
        return dict(zip(titles, parts, strict=False))

    def only(self, positions: Array) -> "Dataset":
        """One group's rows, with no trace of the others."""
        rows = replace(self.rows.take(positions), dropped=())
        [group] = categorical(rows.columns[by := self.config.by or ""]).levels
        foreign = frozenset(mention for mention, owner in self.owners.items() if owner != group)
        own = {name: of_group(new, by, group) for name, new in self.new_rows.items()}
        recipes = tuple(each.within(by, rows) if isinstance(each, Lag) else each for each in self.recipes)
        return replace(self, rows=rows, foreign=foreign, new_rows=own, recipes=recipes)
