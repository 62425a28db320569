"""Checks across models that a reader will compare."""

from collections.abc import Iterator

import numpy as np

from reportgen.diagnostics.note import Note, labels
from reportgen.effects.engine import Model
from reportgen.effects.findings import Finding
from reportgen.errors import InputError
from reportgen.syntax.formula import Factors
from reportgen.syntax.tree import names

COLLAPSE = 1 / 3
MOST_REFITS = 12


def same_outcome(first: Model, second: Model) -> bool:
    return (first.outcome.fitted, first.problem.family) == (second.outcome.fitted, second.problem.family)


def nests(small: Model, large: Model) -> bool:
    """Whether the larger model only adds terms or fixed effects to the smaller."""
    a, b = small.setup.spec, large.setup.spec
    same_kind = all(
        getattr(a, key) == getattr(b, key) for key in ("filter", "weights", "instruments", "exposure", "did")
    )
    terms = {frozenset(term) for term in large.setup.formula.terms}
    inside = all(frozenset(term) in terms for term in small.setup.formula.terms) and set(a.absorb) <= set(b.absorb)
    return same_outcome(small, large) and same_kind and inside


def different_rows(earlier: Model, model: Model) -> Iterator[Note]:
    """Models filtered differently are meant to differ, so only lost rows count."""
    rows, other = model.setup.sample.row_numbers, earlier.setup.sample.row_numbers
    if earlier.setup.spec.filter == model.setup.spec.filter and not np.array_equal(rows, other):
        yield Note("different_rows", {"rows": len(rows), "other_rows": len(other), "other": earlier.setup.spec})


def shifts(small: Model, before: dict[str, Finding], large: Model, after: dict[str, Finding]) -> Iterator[Note]:
    """A clear effect that reverses or collapses, and the one addition that alone takes it furthest."""
    known = {frozenset(term) for term in small.setup.formula.terms}
    added = [term for term in large.setup.formula.terms if frozenset(term) not in known]
    for name in (name for name in after if name in before and len(after[name].moves) == len(before[name].moves) == 1):
        old, new = before[name].changes()[0], after[name].changes()[0]
        # Adding x beside log(x) turns a percent change into a step, and the two can't be compared.
        new = new if new.moves == old.moves else large.effect({}, old.moves)
        kept = new.estimate.value / old.estimate.value if old.estimate.direction else np.nan
        # A change within the noise of the first estimate is no news.
        if not (kept < COLLAPSE and abs(new.estimate.value - old.estimate.value) > 2 * old.estimate.std_error):
            continue
        results = {}
        for culprit, model in _one_at_a_time(small, large, added):
            results[culprit] = model.estimate({}, old.moves).value / old.estimate.value
        facts = {"comparison": old.moves[0], "before": old, "after": new, "other": small.setup.spec}
        culprit = min(results, key=results.__getitem__, default=())
        if culprit and results[culprit] < (1 + kept) / 2:
            facts["culprit"] = labels(*(other for other in culprit if other != name or len(culprit) == 1))
        code = "sign_change" if kept < 0 and new.estimate.direction else "collapse"
        yield Note(code, {"culprit": None} | facts, about=name)


def _one_at_a_time(small: Model, large: Model, added: list[Factors]) -> Iterator[tuple[tuple[str, ...], Model]]:
    """The smaller model on the larger one's rows, with each addition alone."""
    spec, formula = small.setup.spec, small.setup.formula
    steps = [(large.setup.raw(names(*term)), formula.plus(term), spec) for term in added]
    for column in (column for column in large.setup.spec.absorb if column not in spec.absorb):
        steps.append(((column,), formula, spec.model_copy(update={"absorb": (*spec.absorb, column)})))
    for culprit, wider, wider_spec in steps[:MOST_REFITS]:
        try:
            yield (
                culprit,
                large
                if len(steps) == 1 and large.count == small.count
                else large.refitted(formula=wider, spec=wider_spec),
            )
        except InputError:
            continue  # an addition that can't stand without the others
