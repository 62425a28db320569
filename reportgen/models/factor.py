"""One QR factorisation of a design, with the refusal of redundant terms.

Solvers that square or pseudo-invert the design lose every digit on NIST's Filip problem, and split the effect of a
redundant column in silence.
"""

from dataclasses import dataclass

import numpy as np

from reportgen.design.columns import Array
from reportgen.design.evaluate import numbers
from reportgen.design.matrix import Design
from reportgen.design.terms import Term
from reportgen.errors import InputError, RedundantError, listing
from reportgen.models.blocks import blocks
from reportgen.models.problem import Problem
from reportgen.syntax.tree import LOGICAL, is_call

# A column is redundant when this little of it is left after the earlier ones: R's threshold. Powers and products
# of a variable far from zero, such as a year, leave less and are still sound, so they get the floor of rounding.
REDUNDANT = 1e-7
ROUNDING = 1e-12


@dataclass(frozen=True, eq=False)
class Factored:
    back: Array  # matrix @ back has orthonormal columns
    null: Array
    aliased: Array
    projection: Array  # the response in that basis


def triangle(matrix: Array, response: Array) -> Array:
    """R of the QR factorisation of the matrix beside the response, taken in blocks that stay in cache."""
    width = matrix.shape[1] + 1
    upper = np.zeros((width, width))
    for rows in blocks(len(matrix), max(2048, 8 * width)):
        block = np.empty((width + len(response[rows]), width), order="F")
        block[:width] = upper
        block[width:, :-1], block[width:, -1] = matrix[rows], response[rows]
        upper = np.asarray(np.linalg.qr(block, mode="r"))
    return upper


def independent(upper: Array, floors: Array) -> tuple[list[int], Array]:
    """The columns that add to those before them, and the triangle of those and the last."""
    kept = [column for column in range(len(floors)) if np.linalg.norm(upper[:, column]) > floors[column]]
    while True:
        reduced = np.asarray(np.linalg.qr(upper[:, [*kept, -1]], mode="r"))
        weak = np.flatnonzero(np.abs(np.diag(reduced)[:-1]) <= floors[kept])
        if not len(weak):
            return kept, reduced
        del kept[weak[0]]


def factor(problem: Problem, matrix: Array, response: Array, spreads: Array | None = None) -> Factored:
    """`spreads` gives the columns' norms before fixed effects were taken out."""
    design, upper = problem.design, triangle(matrix, response)
    norms = np.linalg.norm(upper[:, :-1], axis=0)
    if not np.isfinite(norms).all():
        raise InputError("a term is too large to compute with. Rescale its variable, as in I(x / 1000).")
    floors = ROUNDING * norms
    if spreads is not None:
        floors = np.maximum(floors, 1e-8 * spreads)
    varying = np.linalg.norm(upper[int(design.has_intercept) :, :-1], axis=0)
    for term in design.terms:
        if all(design.terms_of[name][0] is term for name in term.variables):
            floors[term.columns] = np.maximum(floors[term.columns], REDUNDANT * varying[term.columns])
    kept, reduced = independent(upper, floors)
    rank, aliased = len(kept), np.isin(np.arange(design.width), kept, invert=True)
    spare = 0 if problem.outcome.trials and problem.se.kind == "classical" else 1  # a row from which to tell the spread
    if problem.rows - problem.absorbed_parameters < rank + spare:
        raise InputError(
            f"{problem.rows:,} rows are too few for {design.width + max(problem.absorbed_parameters - 1, 0):,} "
            "coefficients. Use fewer terms or levels, or more rows. An id column can't be a predictor."
        )
    back = np.zeros((design.width, rank))
    back[kept] = np.linalg.inv(reduced[:rank, :rank])
    # Each dropped column as a combination of the kept ones.
    null = -back @ ((upper[:, :-1] @ back).T @ upper[:, :-1][:, aliased])
    null[(np.abs(null) * norms[:, None] < 1e-6 * norms[aliased]) | (norms <= floors)[aliased]] = 0
    null[aliased, np.arange(null.shape[1])] = 1
    for index, column in enumerate(np.flatnonzero(aliased)):
        _refuse_unless_empty_cell(problem, int(column), np.flatnonzero(null[:, index]))
    if not rank:
        raise InputError("the fixed effects leave nothing to estimate. Add a predictor that varies within them.")
    return Factored(back, null, aliased, reduced[:rank, -1])


def _refuse_unless_empty_cell(problem: Problem, column: int, involved: Array) -> None:
    design = problem.design
    term = design.column_terms[column][0]
    if not term.factors or _has_empty_cell(design, term):
        return
    others = dict.fromkeys(design.column_terms[other][0].name for other in involved if other != column)
    name = design.column_names[column]
    if problem.absorb and not others:
        message = (
            f"{name} has no variation left once the fixed effects of {listing(problem.absorb)} are absorbed. "
            f"Remove {term.name} from the formula (it can stay inside an interaction written with ':'), "
            "or absorb less."
        )
    elif set(others) <= {"Intercept"}:
        message = f"{name} is the same in every row that this model uses. Remove it from the formula."
    else:
        message = (
            f"{name} is redundant: it is an exact combination of {listing([*others, *problem.absorb])}, "
            f"so their effects can't be told apart. Remove {term.name} or one of those."
        )
    raise RedundantError(message, term.name, (name for j in involved for name in design.column_terms[j][0].variables))


def _has_empty_cell(design: Design, term: Term) -> bool:
    """Whether an interaction has a combination of levels with no rows, or too few values for its own slope."""
    discrete = {name: design.variables[name] for name in term.variables if design.variables[name].levels}
    tests = [f for f in term.factors if is_call(f.source, *LOGICAL) and not discrete.keys() >= set(f.variables)]
    if len(term.variables) < 2 or not (discrete or tests):
        return False
    if sum(factor.codes is not None and factor.codes[0] == 0 for factor in term.factors) == len(term.factors):
        return True  # a:b alone has a column for every cell, which is one more than an intercept leaves room for
    codes = [variable.values for variable in discrete.values()]
    codes += [numbers(test.source, design.lookup(design.rows)).astype(int) for test in tests]
    if any(np.ptp(column) == 0 for column in codes):
        return False
    sizes = [len(variable.levels) for variable in discrete.values()] + [2] * len(tests)
    cells = np.ravel_multi_index(codes, sizes)
    if len(np.unique(cells)) < np.prod(sizes):
        return True
    for name in {name for factor in term.factors if factor not in tests for name in factor.variables} - discrete.keys():
        distinct = np.unique(np.column_stack([cells, design.variables[name].values]), axis=0)[:, 0].astype(int)
        needed = 1 + sum(len(own.columns) for own in design.terms_of[name] if own.variables == (name,))
        if np.bincount(distinct).min() < needed:
            return True
    return False


def prepared(problem: Problem) -> tuple[Array, Array, Array | None]:
    """The design and response less fixed effects and times root weights, with the columns' norms beforehand."""
    target = problem.given.eta if problem.given else problem.outcome.values
    matrix, response, spreads = problem.design.matrix(), target - problem.offset, None
    if problem.absorb:
        spreads = matrix.std(axis=0) * np.sqrt(problem.rows)
        both = problem.within(np.column_stack([matrix, response]), problem.weights)
        matrix, response = both[:, :-1], both[:, -1]
        matrix[:, spreads == 0] = 0
    if problem.weights is not None:
        matrix *= np.sqrt(problem.weights)[:, None]
        response = response * np.sqrt(problem.weights)
    return matrix, response, spreads
