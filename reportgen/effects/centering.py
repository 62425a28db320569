"""The same fit with its continuous predictors centred, found by a change of basis and never by refitting."""

from dataclasses import replace
from math import prod

import numpy as np

from reportgen.design.columns import Array
from reportgen.design.evaluate import numbers
from reportgen.design.matrix import Design
from reportgen.design.terms import Factor, Term, dense
from reportgen.design.variables import standard_deviation
from reportgen.effects.engine import Model
from reportgen.syntax.tree import LOGICAL, Call, Constant, Node, call, is_call, names


def centred(model: Model, standardised: bool = False) -> Model | None:
    """None where centering would make a different model, as with no intercept or a missing main term."""
    design = model.design
    factors = {
        factor: _centred_factor(design, factor, standardised) for term in design.terms for factor in term.factors
    }
    moved = replace(
        design, terms=tuple(replace(t, factors=tuple(map(factors.__getitem__, t.factors))) for t in design.terms)
    )
    change = np.eye(design.width)
    for term in design.terms:
        if any(factors[factor] is not factor for factor in term.factors):
            if (columns := _in_terms_of(design, moved, term)) is None:
                return None
            change[:, term.columns] = columns
    if standardised and model.meaning.additive:
        change /= standard_deviation(model.outcome.values, model.problem.weights)
    return Model(model.setup, replace(model.problem, design=moved), model.fit.changed(change))


def _centred_factor(design: Design, factor: Factor, standardised: bool) -> Factor:
    if all(design.variables[name].levels for name in factor.variables):
        return factor
    centre = design.lookup({name: design.variables[name].centre for name in factor.variables})
    if basis := factor.basis:
        zeros = basis(numbers(factor.source, centre))
        return replace(factor, basis=lambda x: [column - zero for column, zero in zip(basis(x), zeros, strict=True)])

    def shift(node: Node) -> Node:
        """Centre what squares and products are formed from, and not the squares and products."""
        if is_call(node, *LOGICAL) or all(design.variables[name].levels for name in names(node)):
            return node
        match node:
            case Call("*", args):
                return Call("*", tuple(map(shift, args)))
            case Call("^", (base, Constant(float(power)))) if power > 0 and power.is_integer():
                return call("^", shift(base), power)
            case Call("/", (top, Constant() as bottom)):
                return shift(top) if standardised else call("/", shift(top), bottom)
        shifted = call("-", node, numbers(node, centre))
        if not standardised:
            return shifted
        return call("/", shifted, standard_deviation(numbers(node, design.lookup(design.rows)), design.sample.weights))

    source = shift(factor.source)
    return factor if source == factor.source else replace(factor, source=source)


def _in_terms_of(design: Design, moved: Design, term: Term) -> Array | None:
    """A term's columns as combinations of the centred columns that lie beneath it."""
    discrete = {name: len(design.variables[name].levels) for name in term.variables if design.variables[name].levels}
    beneath = [other for other in moved.terms if set(other.variables) <= set(term.variables)]
    # With no intercept, a category that has a column for every level stands in for it.
    if not design.has_intercept:
        full = (t for t in moved.terms if len(t.factors) == 1 and (t.factors[0].codes or [1])[0] == 0)
        for stand_in in (other for other in full if other not in beneath):
            beneath.append(stand_in)
            discrete[stand_in.variables[0]] = len(stand_in.columns)
    columns = [column for other in beneath for column in other.columns]
    cells = prod(discrete.values())
    count = cells * (3 * len(columns) // cells + 3)
    rows = design.probe(count, names=[*term.variables])
    if discrete:
        rows |= dict(zip(discrete, np.unravel_index(np.arange(count) % cells, list(discrete.values())), strict=True))
    with np.errstate(all="ignore"):
        old = dense(design.pieces(rows, [term]), count, design.width)[:, term.columns]
        new = dense(moved.pieces(rows, beneath), count, design.width)[:, columns]
    if not (np.isfinite(old).all() and np.isfinite(new).all()):
        return None
    norms = np.linalg.norm(new, axis=0)
    norms[norms == 0] = 1
    solved = np.linalg.lstsq(new / norms, old, rcond=None)[0]
    if np.linalg.norm(old - new / norms @ solved) > 1e-9 * np.linalg.norm(old):
        return None
    change = np.zeros((design.width, len(term.columns)))
    change[columns] = np.where(np.abs(solved) > 1e-14 * np.linalg.norm(old, axis=0), solved, 0) / norms[:, None]
    return change
