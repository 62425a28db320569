"""The expected total of some rows, before and after a change to their columns."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain

import numpy as np

from reportgen.cases.inputs import Inputs, columns_of, inputs_of
from reportgen.cases.predictor import Predictor
from reportgen.config.cases import WhatIfConfig
from reportgen.design.algebra import invert
from reportgen.design.bases import freeze_summaries
from reportgen.design.columns import Array, Coded, Column, typed_number
from reportgen.design.dates import check_dates, typed_as
from reportgen.design.derived import Recipe, computed, following, with_derived
from reportgen.design.evaluate import is_text
from reportgen.design.levels import find_level, level_code
from reportgen.design.sample import Sample, truth
from reportgen.effects.engine import Model
from reportgen.errors import InputError, listing, located, suggestion
from reportgen.models.estimate import Estimate
from reportgen.syntax.parser import parse, parse_expression
from reportgen.syntax.tree import Constant, Name, Node, names, unwrap

FAULTS = {
    "missing": "'{}' would be missing",
    "unseen": "'{}' would take a value that the model has no estimate for",
    "undefined": "'{}' would take a value that the formula can't",
}


@dataclass(frozen=True, eq=False)
class Shift:
    """In the total of one quantity: the outcome, one of its categories, or survival to one time."""

    model: Model
    before: float
    after: float
    difference: Estimate
    percent: Estimate | None  # where both totals are above zero


@dataclass(frozen=True, eq=False)
class WhatIf:
    spec: WhatIfConfig
    changes: dict[str, Node]
    count: int  # of the rows in the total
    moved: int  # those whose values change
    unvalued: int  # rows left out, because their worth is missing
    variables: tuple[str, ...]  # the model's that change
    beyond: dict[str, int]  # the rows that the change takes outside the data, by variable
    shifts: tuple[Shift, ...]


def what_if(predictors: Sequence[Predictor], spec: WhatIfConfig, recipes: Sequence[Recipe]) -> WhatIf:
    """`predictors` has one for each quantity."""
    model = predictors[0].model
    everything = model.setup.sample
    if not isinstance(model.outcome.measured, Name) and model.meaning.additive and not model.meaning.log_unit:
        raise InputError(f"a total of {model.outcome.name} means nothing. Model the amount itself, or its log.")
    for text in filter(None, (spec.rows, spec.worth)):
        check_dates(parse(text), everything.dates, everything.columns)
    chosen = truth(everything, spec.rows) == 1 if spec.rows else np.ones(model.count, bool)
    worth = freeze_summaries(unwrap(parse(spec.worth or "1")), everything.columns.__getitem__)
    if not (valued := chosen & np.isfinite(everything.numbers(worth))).any():
        cause = f"'{spec.worth}' is missing in all its rows" if chosen.any() else f"'{spec.rows}' holds in no row"
        raise InputError(f"{cause} that the model uses. Change `rows`.")
    changes = {name: _value(model, name, text) for name, text in spec.set.items()}
    before = everything.take(np.flatnonzero(valued))
    after = _changed(model, before, changes, recipes, {*chain(*columns_of(model)), *names(worth)})
    (old, _), (new, faults) = inputs_of(model, before), inputs_of(model, after)
    for fault, rows in faults.items():
        after.refuse(rows, FAULTS[fault.kind].format(fault.column), "Change `set`, or leave those out of `rows`.")
    worths = [rows.numbers(worth) * model.trials[valued] for rows in (before, after)]
    after.refuse(~np.isfinite(worths[1]), f"'{spec.worth}' would be undefined", "Change `set`.")
    differs = {name: new.values[name] != values for name, values in old.values.items()}
    differs |= {name: new.groups[name] != codes for name, codes in old.groups.items()}
    moved = np.any([*differs.values(), new.offset != old.offset, worths[0] != worths[1]], axis=0)
    return WhatIf(
        spec,
        changes,
        len(before),
        int(moved.sum()),
        int(chosen.sum()) - len(before),
        tuple(name for name, rows in differs.items() if rows.any()),
        {name: int(rows.sum()) for name, rows in predictors[0].support.beyond(new).items()},
        tuple(_shift(predictor, (old, worths[0]), (new, worths[1]), after) for predictor in predictors),
    )


def _value(model: Model, name: str, text: str) -> Node:
    """A level is tried first, so that `Male` and `A-1` need no quotes."""
    rows, spec = model.setup.sample, model.setup.spec_of(name)
    with located(f"set.{name}"):
        if isinstance(column := rows.columns[name], Coded) and (code := find_level(column, spec, text)) is not None:
            return Constant(column.levels[code])
        if isinstance(column, np.ndarray):
            labelled = (value for value, label in (*spec.levels.items(), *spec.groups.items()) if label == text)
            if typed_number(typed := next(labelled, text)) is not None:
                return Constant(typed_as(name, typed, name in rows.dates))
        elif is_text(column) and not any(sign in text for sign in "('\"") and text not in rows.columns:
            level_code(name, column, spec, text)  # which names the levels that there are
        node = unwrap(parse_expression(text))
        for unknown in (other for other in names(node) if other not in rows.columns):
            raise InputError(f"the data have no column '{unknown}'. {suggestion(unknown, rows.columns)}")
        check_dates(node, rows.dates, rows.columns)
        return node


def _changed(model: Model, rows: Sample, changes: dict[str, Node], recipes: Sequence[Recipe], used: set[str]) -> Sample:
    """All changes start from the old values. Derived and stored columns then follow."""
    lookup, stored = model.setup.sample.columns.__getitem__, model.setup.definitions
    columns = {name: computed(freeze_summaries(node, lookup), rows) for name, node in changes.items()}
    columns |= dict(_behind_stored(model, columns))
    derived = {recipe.name for recipe in recipes}
    every = [*recipes, *(Recipe(name, node, node, False) for name, node in stored.items() if name not in derived)]
    for name in changes:
        if used.isdisjoint([name, *model.setup.raw((name,)), *(each.name for each in following([name], every))]):
            raise InputError(
                f"set.{name}: neither the model nor `worth` uses '{name}', so changing it would do nothing. "
                f"The model uses: {listing(columns_of(model)[0])}."
            )
    return with_derived(rows.with_columns(columns), following(columns, every))


def _behind_stored(model: Model, columns: dict[str, Column]) -> Iterator[tuple[str, Array]]:
    """The model reads a stored column, such as a log, through the raw one that it stands for."""
    for name, node in model.setup.definitions.items():
        if name in columns and name in model.setup.formula.predictors and columns.keys().isdisjoint(names(node)):
            values = columns[name]
            if isinstance(values, Coded) or (raw := invert(node, values)) is None:
                raise InputError(f"set.{name}: '{name}' is computed from {listing(names(node))}. Set those instead.")
            yield names(node)[0], np.asarray(raw)


def _shift(predictor: Predictor, old: tuple[Inputs, Array], new: tuple[Inputs, Array], rows: Sample) -> Shift:
    before, after = predictor.total(*old), predictor.total(*new)
    if np.isnan(after.value):
        cause = "the change gives a combination of values that the data lack or the formula can't compute"
        rows.refuse(np.isnan(predictor.estimates(new[0])), cause, "Change `set`, or leave those out of `rows`.")
    percent = None
    if min(before.value, after.value) > 0:
        ratio = replace(
            after * (1 / after.value) - before * (1 / before.value), value=np.log(after.value / before.value)
        )
        percent = predictor.estimate_of(ratio).mapped(lambda log: 100 * np.expm1(log))
    return Shift(predictor.model, before.value, after.value, predictor.estimate_of(after - before), percent)
