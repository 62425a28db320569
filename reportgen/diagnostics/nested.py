"""Checks across models that a reader will compare."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from reportgen.design.columns import categorical, is_missing
from reportgen.diagnostics.note import Note
from reportgen.effects.engine import Effect, Model
from reportgen.effects.findings import Finding
from reportgen.models.estimate import JointTest
from reportgen.syntax.formula import Factors, Formula
from reportgen.syntax.tree import names

COLLAPSE = 1 / 3
SLIGHT = 0.02  # a share of rows too small to account for a difference between models


def same_outcome(first: Model, second: Model) -> bool:
    return (first.outcome.fitted, first.meaning) == (second.outcome.fitted, second.meaning)


def nests(small: Model, large: Model) -> bool:
    """Whether the larger model only adds terms or fixed effects to the smaller."""
    a, b = small.setup.spec, large.setup.spec
    same_kind = all(
        getattr(a, key) == getattr(b, key) for key in ("filter", "weights", "frequency", "instruments", "did")
    )
    inner, outer = small.setup.formula, large.setup.formula
    same_kind &= (
        small.setup.offset == large.setup.offset and inner.times == outer.times and {*inner.strata} <= {*outer.strata}
    )
    same_kind &= _varying(inner) <= _varying(outer)
    if not (same_outcome(small, large) and same_kind and set(a.absorb) <= set(b.absorb)):
        return False
    return all(_is_absorbed(large, term) for term in small.setup.formula.beyond(large.setup.formula))


def _varying(formula: Formula) -> set[tuple[Factors, tuple[str, ...]]]:
    return {(term, random.groups) for random in formula.random for term in random.terms}


def _is_absorbed(model: Model, term: Factors) -> bool:
    """Whether a term is constant within the groups of one fixed effect, as a dummy for a year is within years."""
    columns = [model.setup.sample.columns[name] for name in names(*term)]
    return not any(is_missing(column).any() for column in columns) and any(
        all(groups.lies_within(categorical(column)) for column in columns) for groups in model.problem.absorb.values()
    )


@dataclass(frozen=True)
class Gain:
    """What a model's further terms add, on its own rows."""

    variables: tuple[str, ...]
    test: JointTest
    r_squared: float | None


def gain(small: Model, large: Model) -> Gain | None:
    """None unless the smaller model is the larger with some of its columns left out."""
    added, fit = large.setup.formula.beyond(small.setup.formula), large.fit
    terms = [term for term in large.design.terms if term.factors and term.written in added]
    columns = [column for term in terms for column in term.columns]
    if small.fixed_effects.keys() != large.fixed_effects.keys() or large.design.width - small.design.width != len(
        columns
    ):
        return None
    if (small.setup.formula.random, small.setup.formula.strata) != (
        large.setup.formula.random,
        large.setup.formula.strata,
    ):
        return None
    if not columns or not (test := fit.joint_test(np.eye(large.design.width)[columns])):
        return None
    change = None
    if fit.statistics.get("r_squared", 1) < 1:
        total = fit.statistics["sigma"] ** 2 * fit.df_residual / (1 - fit.statistics["r_squared"])
        change = float(np.sum(fit.apart(columns)[1] ** 2) / total)
    return Gain(tuple(dict.fromkeys(name for term in terms for name in term.variables)), test, change)


def different_rows(earlier: Model, model: Model) -> Iterator[Note]:
    """Models filtered differently are meant to differ, and a row alone in its group says nothing within it."""
    rows, other = model.setup.sample.row_numbers, earlier.setup.sample.row_numbers
    alone = sum(drop.rows for drop in model.setup.sample.dropped if drop.cause == "singleton")
    same = np.array_equal(rows, other) or (alone and len(other) - len(rows) == alone)
    if earlier.setup.spec.filter == model.setup.spec.filter and not same:
        slight = bool(np.sum(~np.isin(rows, other)) + np.sum(~np.isin(other, rows)) < SLIGHT * len(rows))
        facts = {"rows": len(rows), "other_rows": len(other), "other": earlier.setup.spec, "slight": slight}
        yield Note("different_rows", facts)


def shifts(small: Model, before: dict[str, Finding], large: Model, after: dict[str, Finding]) -> Iterator[Note]:
    """A clear effect that reverses or collapses."""
    if small.outcome.key != large.outcome.key or large.is_one_of_many:
        return
    for name in (name for name in after if name in before and comparable(small, large, name)):
        if shifted := list(_shifted(before[name], large, after[name])):
            kept, old, new = min(
                shifted, key=lambda row: (row[0] >= 0 or not row[2].estimate.direction, -abs(row[1].estimate.value))
            )
            facts = {"comparison": old.moves[0], "before": old, "after": new, "other": small.setup.spec}
            yield Note("sign_change" if kept < 0 and new.estimate.direction else "collapse", facts, about=name)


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
