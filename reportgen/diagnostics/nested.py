"""Checks across models that a reader will compare."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cache

import numpy as np

from reportgen.diagnostics.note import Note, labels
from reportgen.effects.engine import Effect, Model
from reportgen.effects.findings import Finding
from reportgen.errors import InputError
from reportgen.syntax.formula import Factors
from reportgen.syntax.tree import names

COLLAPSE = 1 / 3
MOST_REFITS = 12


def same_outcome(first: Model, second: Model) -> bool:
    return (first.outcome.fitted, first.meaning) == (second.outcome.fitted, second.meaning)


def nests(small: Model, large: Model) -> bool:
    """Whether the larger model only adds terms or fixed effects to the smaller."""
    a, b = small.setup.spec, large.setup.spec
    same_kind = all(getattr(a, key) == getattr(b, key) for key in ("filter", "weights", "instruments", "did"))
    same_kind &= small.setup.offset == large.setup.offset
    inside = not small.setup.formula.beyond(large.setup.formula) and set(a.absorb) <= set(b.absorb)
    return same_outcome(small, large) and same_kind and inside


def different_rows(earlier: Model, model: Model) -> Iterator[Note]:
    """Models filtered differently are meant to differ, so only lost rows count."""
    rows, other = model.setup.sample.row_numbers, earlier.setup.sample.row_numbers
    if earlier.setup.spec.filter == model.setup.spec.filter and not np.array_equal(rows, other):
        yield Note("different_rows", {"rows": len(rows), "other_rows": len(other), "other": earlier.setup.spec})


def shifts(small: Model, before: dict[str, Finding], large: Model, after: dict[str, Finding]) -> Iterator[Note]:
    """A clear effect that reverses or collapses, and the one addition that alone takes it furthest."""
    added = large.setup.formula.beyond(small.setup.formula)
    refits = cache(
        lambda: [(culprit, model.without_scores()) for culprit, model in _one_at_a_time(small, large, added)]
    )
    for name in (name for name in after if name in before and comparable(small, large, name)):
        if not (shifted := list(_shifted(before[name], large, after[name]))):
            continue
        kept, old, new = min(
            shifted, key=lambda row: (row[0] >= 0 or not row[2].estimate.direction, -abs(row[1].estimate.value))
        )
        results = {
            culprit: model.estimate({}, old.moves).value / old.estimate.value
            for culprit, model in refits()
            if comparable(small, model, name)
        }
        facts = {"comparison": old.moves[0], "before": old, "after": new, "other": small.setup.spec}
        culprit = min(results, key=results.__getitem__, default=())
        if culprit and results[culprit] < (1 + kept) / 2:
            facts["culprit"] = labels(*(other for other in culprit if other != name or len(culprit) == 1))
        code = "sign_change" if kept < 0 and new.estimate.direction else "collapse"
        yield Note(code, {"culprit": None} | facts, about=name)


def comparable(first: Model, second: Model, name: str) -> bool:
    """Whether a variable's moves mean the same in both."""
    return first.variables[name].levels == second.variables[name].levels


def _shifted(before: Finding, large: Model, after: Finding) -> Iterator[tuple[float, Effect, Effect]]:
    """The share that is left of each effect that has fallen away, with the effect before and after."""
    same = {effect.moves: effect for effect in after.changes()}
    for old in (effect for effect in before.changes() if effect.estimate.direction):
        # Adding x beside log(x) turns a percent change into a step, and the two can't be compared.
        new = same.get(old.moves) or large.effect({}, old.moves)
        kept = new.estimate.value / old.estimate.value
        # A change within the noise of the first estimate is no news.
        if kept < COLLAPSE and abs(new.estimate.value - old.estimate.value) > 2 * old.estimate.std_error:
            yield kept, old, new


def _one_at_a_time(small: Model, large: Model, added: list[Factors]) -> Iterator[tuple[tuple[str, ...], Model]]:
    """The smaller model on the larger one's rows, with each addition alone."""
    spec, formula = small.setup.spec, small.setup.formula
    steps = [(large.setup.raw(names(*term)), formula.plus(term), spec) for term in added]
    for column in (column for column in large.setup.spec.absorb if column not in spec.absorb):
        steps.append(((column,), formula, spec.model_copy(update={"absorb": (*spec.absorb, column)})))
    for culprit, wider, wider_spec in steps[:MOST_REFITS]:
        if len(steps) == 1 and large.count == small.count:
            yield culprit, large
            continue
        try:
            yield culprit, Model.fitted(replace(large.setup, formula=wider, spec=wider_spec))
        except InputError:
            continue  # an addition that can't stand without the others
