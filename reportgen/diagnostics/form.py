"""Checks on the form of a model: terms that it lacks, and terms that it can't tell apart."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np

from reportgen.design.columns import Array, thinned
from reportgen.design.terms import Term
from reportgen.diagnostics.note import Average, Note, Value, labels
from reportgen.effects.engine import Effect, Model
from reportgen.effects.moves import breaks, natural_moves
from reportgen.errors import InputError
from reportgen.models.estimate import two_sided_p
from reportgen.models.sandwich import score_covariance
from reportgen.models.scores import Scores
from reportgen.syntax.tree import Call, Constant, Node, call, names, shortened, show, unwrap

SCREEN_ROWS = 20_000
MOST_GROUPS = 12
CURVATURE_LEVEL = 0.01
CURVATURE_SHARE = 0.01  # of the unexplained variation, so that a large sample is not told of a trivial bend
MISFIT_SHARE = 0.05  # the same for a parabola, which is never exact
INFLATION = 10
FEWEST_ON_A_SIDE = 5  # of a step, or its average would come close to giving one row's outcome


@dataclass(frozen=True, eq=False)
class Subgroups:
    """The model with one more interaction, and the slopes that it shows."""

    model: Model
    group: str
    slopes: tuple[Effect, ...]


def missing_main_terms(model: Model) -> Iterator[Note]:
    def parts_of(term: Term) -> list[Node]:
        return list(dict.fromkeys(part for factor in term.factors for part in _multiplicands(factor.source)))

    present = {frozenset(map(_core, parts_of(term))) for term in model.design.terms}
    for term in model.design.terms:
        parts = parts_of(term)
        wanted = [set(some) for some in combinations(parts, len(parts) - 1)] if len(parts) > 1 else []
        match parts:
            case [Call("^", (base, Constant(float(power))))] if power in (2, 3, 4):
                wanted = [{base if power == 2 else call("^", base, power - 1)}]
        written = {_multiplicands(f.source)[0]: f.written for f in term.factors if len(_multiplicands(f.source)) == 1}
        for lower in wanted:
            left_out = [f for f in term.factors if not set(_multiplicands(f.source)) & lower]
            # In g + g:x each group has its own slope, so x alone is not missing.
            spanned = any(factor.codes and factor.codes[0] == 0 for factor in left_out)
            if not (frozenset(map(_core, lower)) in present or spanned or set(names(*lower)) <= model.absorbed):
                missing = ":".join(sorted(show(written.get(part, shortened(part)), str) for part in lower))
                yield Note("missing_main_term", {"term": term.name, "missing": missing}, about=term.variables[0])


def _multiplicands(node: Node) -> list[Node]:
    match node:
        case Call("*", args):
            return [part for arg in args for part in _multiplicands(arg)]
        case Call("/", (top, Constant())):
            return _multiplicands(top)
    return [] if isinstance(node, Constant) else [node]


def _core(node: Node) -> Node:
    """A shifted copy of a variable, or an indicator of one of its levels, is the same main term as the variable."""
    match node:
        case Call("-" | "+" | "==" | "/", (inner, Constant())):
            return _core(inner)
        case Call("^", (base, power)):
            return Call("^", (_core(base), power))
    return node


def lone_terms(model: Model, focus: list[str]) -> dict[str, Term]:
    """Predictors with one coefficient and no other term."""
    terms = {name: model.design.terms_of[name] for name in focus}
    return {
        name: own[0] for name, own in terms.items() if len(own) == len(own[0].variables) == len(own[0].columns) == 1
    }


def column_of(model: Model, term: Term, rows: Array | slice) -> Array:
    return model.design.pieces({name: model.rows[name][rows] for name in term.variables}, [term])[0][1]


def masked_subgroups(model: Model, scores: Scores, focus: list[str]) -> Iterator[Note]:
    """Screen each lone slope within each group from the residuals, then refit the likeliest few to be sure."""
    lone = lone_terms(model, focus)
    groups = {
        name: next(term for term in model.design.terms_of[name])
        for name, variable in model.variables.items()
        if 1 < len(variable.levels) <= MOST_GROUPS and variable.counts.min() >= 5 and name not in model.design.siblings
    }
    groups = {name: term for name, term in groups.items() if len(term.factors) == 1 == len(term.variables)}
    if not lone or not groups or model.problem.instruments or model.is_one_of_many:
        return
    rows = thinned(model.count, SCREEN_ROWS)
    x = np.column_stack([column_of(model, term, rows) for term in lone.values()])
    root = np.ones(len(x)) if scores.root_weights is None else scores.root_weights[rows]
    residual, beta = scores.residual[rows], model.fit.beta[[term.start for term in lone.values()]]
    leads, tests = [], 0
    for group in groups:
        slopes_seen = []
        for code in range(len(model.variables[group].levels)):
            inside = model.rows[group][rows] == code
            if inside.any():
                spread = (x[inside] - np.average(x[inside], 0, root[inside] ** 2)) * root[inside, None]
                size = np.maximum(np.linalg.norm(spread, axis=0), 1e-300)
                slopes_seen.append((beta * size + residual[inside] @ spread / size) / residual.std())
        strengths = np.minimum(np.max(slopes_seen, axis=0), -np.min(slopes_seen, axis=0))
        leads += [(strength, name, group) for name, strength in zip(lone, strengths, strict=True) if name != group]
        tests += len(slopes_seen) * len(lone.keys() - {group})
    for _, name, group in sorted((lead for lead in leads if lead[0] > 2), reverse=True)[:3]:
        added = lone[name].written + groups[group].written
        try:
            wider = Model.fitted(replace(model.setup, formula=model.setup.formula.plus(added)))
        except InputError:
            continue  # a group with too little variation to have its own slope
        moves = natural_moves(model.variables[name])
        slopes = [wider.effect({group: code}, moves) for code in range(len(model.variables[group].levels))]
        indices = [wider.index(slope.at, moves) for slope in slopes]
        if {np.sign(found.value) for found in indices if found.p_value < 0.05 / tests} == {-1, 1}:
            found = Subgroups(wider.without_scores(), group, tuple(slopes))
            facts = {
                "variable": labels(name),
                "group": labels(group),
                "overall": model.effect({}, moves),
                "comparison": moves[0],
            }
            term = ":".join(map(show, added))
            yield Note(
                "masked_subgroups", facts | {"slopes": found, "term": term}, about=name, refit=model.without_scores()
            )


def missed_curvature(model: Model, scores: Scores, focus: list[str]) -> Iterator[Note]:
    """A score test of the next power of each number that enters as a line or a parabola."""
    numbers = (name for name in focus if not (model.variables[name].levels or breaks(model.design, name)))
    own = {name: [term for term in model.design.terms_of[name] if term.variables == (name,)] for name in numbers}
    degrees = {name: sum(len(term.columns) for term in terms) for name, terms in own.items()}
    lone = {name: own[name][0] for name in own if degrees[name] in (1, 2)}
    problem, df = model.problem, model.fit.df_residual - 1
    if problem.instruments or df < 3:
        return
    root, residual = scores.root_weights, scores.residual
    unexplained = residual @ residual
    together = int(np.clip(1_000_000 // model.count, 1, 64))  # which shares a pass over the basis, and costs memory
    for start in range(0, len(lone), together):
        batch = list(lone.items())[start : start + together]
        centred = {name: (x := column_of(model, term, slice(None))) - x.mean() for name, term in batch}
        squares = np.array([x * x if degrees[name] == 1 else x * x * x for name, x in centred.items()])
        if problem.absorb:
            squares = np.ascontiguousarray(problem.within(squares.T, scores.weights).T)
        if root is not None:
            squares *= root
        before = np.sqrt(np.einsum("ij,ij->i", squares, squares))
        squares -= (squares @ scores.basis) @ scores.basis.T
        for (name, term), square, size in zip(batch, squares, before, strict=True):
            if (left := np.linalg.norm(square)) <= 1e-6 * size:
                continue
            score = float(square @ residual) / left
            if score**2 < (CURVATURE_SHARE if degrees[name] == 1 else MISFIT_SHARE) * unexplained:
                continue
            variance = scores.dispersion or (unexplained - score**2) / df
            if problem.se.kind != "classical":
                se = problem.score_errors
                variance = score_covariance(model.design.sample, se, square[:, None] / left, residual)[0][0, 0]
            p_value = two_sided_p(score / np.sqrt(max(variance, 1e-300)), model.fit.covariance.df)
            if p_value < CURVATURE_LEVEL / len(lone):
                yield _misfit(model, term, score) if degrees[name] == 1 else _poor_curve(name)


def _poor_curve(name: str) -> Note:
    return Note("missed_curvature", {"variable": labels(name)}, name, "curve")


def _misfit(model: Model, term: Term, score: float) -> Note:
    [name] = term.variables
    slope = model.index({}, natural_moves(model.variables[name])).value
    facts = {"variable": labels(name), "term": show(call("I", call("^", unwrap(term.written[0]), 2)))}
    return Note(
        "missed_curvature",
        facts | {"steepens": bool(score * slope > 0), "bends": model.scale.bends} | _sharpest_step(model, term),
        name,
    )


def _sharpest_step(model: Model, term: Term) -> dict[str, object]:
    """Where the raw outcome changes most, and its average on either side, if a step fits far better than the term."""
    variable, rows = model.variables[term.variables[0]], thinned(model.count, 10 * SCREEN_ROWS)
    x, y, no_step = variable.values[rows], model.outcome.values[rows], dict.fromkeys(("cut", "below", "above"))
    if model.is_one_of_many or not model.meaning.has_level:
        return no_step
    cuts = {variable.rounded(cut, variable.sd) for cut in np.quantile(x, np.linspace(0.05, 0.95, 19), method="nearest")}
    cuts = {cut for cut in cuts if FEWEST_ON_A_SIDE <= np.count_nonzero(x >= cut) <= len(x) - FEWEST_ON_A_SIDE}
    gains = {cut: np.sum(y[x >= cut] - y.mean()) ** 2 / np.var(x >= cut) for cut in sorted(cuts)}
    fitted = column_of(model, term, rows)
    line = np.sum((y - y.mean()) * (fitted - fitted.mean())) ** 2 / np.var(fitted)
    if max(gains.values(), default=0) <= 1.25 * line:
        return no_step
    above = variable.values >= (cut := max(gains, key=gains.__getitem__))
    return {
        "cut": Value(variable, cut),
        "below": Average(model.observed(~above)),
        "above": Average(model.observed(above)),
    }


def near_collinearity(model: Model, scores: Scores, focus: list[str]) -> Iterator[Note]:
    """Variance inflation of each predictor's first column from the other predictors' first terms."""
    design = model.design
    if model.problem.instruments or not design.has_intercept:
        return
    kept = np.flatnonzero(~model.fit.aliased)
    upper = np.zeros((len(kept), design.width))
    upper[:, kept] = np.linalg.inv(scores.back[kept])
    # Squares and products are left out, since they are bound to track the variables that they are made of.
    firsts = {name: terms[0] for name, terms in design.terms_of.items() if len(terms[0].variables) == 1}
    owners = [(name, column) for name, term in firsts.items() for column in term.columns if column in kept]
    if len(firsts) < 2 or not owners:
        return
    columns = upper[int(not model.fit.aliased[0]) :, [column for _, column in owners]]
    columns /= np.linalg.norm(columns, axis=0)
    precision = np.linalg.pinv(columns.T @ columns, hermitian=True)
    inflation = {
        name: (float(precision[index, index]), index)
        for index, (name, _) in enumerate(owners)
        if len(firsts[name].columns) == 1 and name not in design.siblings and precision[index, index] > INFLATION
    }
    told: set[str] = set()
    for name, (size, index) in sorted(inflation.items(), key=lambda item: -item[1][0]):
        if name in focus and name not in told:
            overlap = np.abs(precision[index]) * (np.arange(len(owners)) != index)
            others = [owners[other][0] for other in np.argsort(-overlap)[:4] if overlap[other] > overlap.max() / 3]
            told |= set(others)
            facts = {"variable": labels(name), "others": labels(*others), "widening": float(np.sqrt(size))}
            yield Note("near_collinearity", facts, about=name)
