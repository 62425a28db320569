"""Any rows in the codes of a fitted model, with what is wrong or unusual about each."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np
import pandas as pd

from reportgen.design.bands import band_of
from reportgen.design.columns import Array, Coded, categorical, codes_among, is_missing
from reportgen.design.sample import Sample
from reportgen.design.terms import Rows
from reportgen.design.variables import Variable
from reportgen.effects.engine import Model
from reportgen.syntax.tree import Name


class Fault(NamedTuple):
    """Why a row has no estimate. `undefined` is a value that the formula can't take, such as a log's zero."""

    kind: Literal["missing", "unreadable", "unseen", "undefined", "combination"]
    column: str = ""


@dataclass(frozen=True, eq=False)
class Inputs:
    """A value at fault is replaced by a usual one, so that it stops no other row."""

    values: dict[str, Array]  # of each variable: numbers, or codes of its levels
    groups: dict[str, Array]  # codes of absorbed and random groups, with −1 for a new one
    offset: Array
    weights: Array  # relative to the model's average, which stands in for a missing one

    def __len__(self) -> int:
        return len(self.offset)

    def __getitem__(self, rows: Array | slice) -> "Inputs":
        values, groups = ({name: each[rows] for name, each in own.items()} for own in (self.values, self.groups))
        return Inputs(values, groups, self.offset[rows], self.weights[rows])


def columns_of(model: Model) -> tuple[list[str], list[str]]:
    """Those that a row must have, and those that it may."""
    setup = model.setup
    own = (column for name in model.variables for column in _columns_behind(model, name))
    groups = (name for grouping in model.problem.random for name in grouping.columns)
    weights = [setup.spec.weights] if setup.spec.weights and model.meaning.additive else []
    return list(dict.fromkeys([*own, *setup.offset_columns, *model.problem.absorb])), [*groups, *weights]


def _columns_behind(model: Model, name: str) -> tuple[str, ...]:
    """Strata are one variable, however many columns they cross."""
    return (name,) if name in model.setup.sample.columns else tuple(model.problem.strata)


def inputs_of(model: Model, rows: Sample) -> tuple[Inputs, dict[Fault, Array]]:
    setup, required = model.setup, columns_of(model)[0]
    faults = {Fault("missing", name): is_missing(rows.columns[name]) for name in required}
    values, groups, offset = {}, {}, np.zeros(len(rows))

    def sound(fault: Fault, found: Array, is_sound: Array, usual: float) -> Array:
        faults[fault] = ~is_sound & ~faults.get(Fault("missing", fault.column), np.False_)
        return found if is_sound.all() else np.where(is_sound, found, usual)

    for name, variable in model.variables.items():
        if variable.levels:
            codes = _codes(model, variable, rows)
            values[name] = sound(Fault("unseen", name), codes, codes >= 0, 0)
        else:
            numbers = rows.numbers(Name(name))
            usable = np.isfinite(numbers) & (numbers > 0 if variable.logged else True)
            values[name] = sound(Fault("undefined", name), numbers, usable, variable.mean)
    for name, column in model.problem.absorb.items():
        codes = codes_among(rows.columns[name], column)
        groups[name] = sound(Fault("unseen", name), codes, codes >= 0, 0)
    for each in (each for each in model.problem.random if rows.columns.keys() >= set(each.columns)):
        groups[":".join(each.columns)] = _joint_codes(model, each.columns, each.groups, rows)
    if setup.offset:
        offset = rows.numbers(setup.offset)
        offset = sound(Fault("undefined", setup.offset_columns[0]), offset, np.isfinite(offset), 0)
    found = {fault: marks for fault, marks in faults.items() if marks.any()}
    return Inputs(values, groups, offset, _weights(model, rows)), found


def _codes(model: Model, variable: Variable, rows: Sample) -> Array:
    assert isinstance(variable.column, Coded)
    if variable.cuts:
        numbers, (low, high) = rows.numbers(Name(variable.name)), variable.limits
        return np.where((numbers >= low) & (numbers <= high), band_of(variable.cuts, numbers), -1)
    return _joint_codes(model, _columns_behind(model, variable.name), variable.column, rows)


def _joint_codes(model: Model, columns: tuple[str, ...], known: Coded, rows: Sample) -> Array:
    if len(columns) == 1:
        return codes_among(rows.columns[columns[0]], known)
    firsts = np.unique(known.codes, return_index=True)[1]
    ours = {name: categorical(model.setup.sample.columns[name]) for name in columns}
    theirs = pd.MultiIndex.from_arrays([codes_among(rows.columns[name], ours[name]) for name in columns])
    return pd.MultiIndex.from_arrays([column.codes[firsts] for column in ours.values()]).get_indexer(theirs)


def _weights(model: Model, rows: Sample) -> Array:
    name, fitted = model.setup.spec.weights, model.setup.sample.weights
    if not name or fitted is None or name not in rows.columns:
        return np.ones(len(rows))
    weights = rows.numbers(Name(name)) / fitted.mean()
    return np.where((weights > 0) & np.isfinite(weights), weights, 1.0)


class Support:
    """Where the data lie: each number's range, within any group that has its own line, and their joint spread."""

    def __init__(self, model: Model) -> None:
        self.model, self.numbers = model, [each for each in model.variables.values() if not each.levels]
        self.ranges = list(self._ranges())
        if len(self.numbers) > 1:
            points = self._points(model.rows)
            self.whiten = np.linalg.pinv(np.linalg.qr(points, mode="r"), 1e-10)
            self.farthest = self._distances(model.rows).max()

    def _ranges(self) -> Iterator[tuple[Variable, str, Array, Array]]:
        for variable in self.numbers:
            yield variable, "", np.array([variable.low]), np.array([variable.high])
            for other in self.model.design.partners(variable.name):
                if self.model.variables[other].levels:
                    ends = pd.Series(variable.values).groupby(self.model.rows[other]).agg(["min", "max"])
                    yield variable, other, ends["min"].to_numpy(), ends["max"].to_numpy()

    def _points(self, values: Rows) -> Array:
        def centred(variable: Variable) -> Array:
            own = values[variable.name]
            return np.log(own / variable.centre) if variable.logged else (own - variable.centre) / variable.sd

        return np.array([centred(variable) for variable in self.numbers]).T

    def _distances(self, values: Rows) -> Array:
        return np.sum(np.square(self._points(values) @ self.whiten), axis=1)

    def beyond(self, inputs: Inputs, margin: float = 1e-9) -> dict[str, Array]:
        """By variable, the rows outside its range by over this share of it. Under "" are those whose values are each
        usual, but not together."""
        found: dict[str, Array] = {}
        for variable, within, lows, highs in self.ranges:
            scale, codes = np.log if variable.logged else np.asarray, inputs.values.get(within, 0)
            own, slack = scale(inputs.values[variable.name]), margin * (scale(variable.high) - scale(variable.low))
            outside = (own < scale(lows)[codes] - slack) | (own > scale(highs)[codes] + slack)
            found[variable.name] = found.get(variable.name, np.False_) | outside
        if len(self.numbers) > 1:
            found[""] = (self._distances(inputs.values) > self.farthest * (1 + 2 * margin) ** 2) & ~np.any(
                [*found.values()], axis=0
            )
        return {name: marks for name, marks in found.items() if marks.any()}
