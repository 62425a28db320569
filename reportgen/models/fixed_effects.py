"""Taking fixed effects out of columns, and counting what they cost in degrees of freedom."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

import numpy as np

from reportgen.design.columns import Array, Coded
from reportgen.errors import InputError, listing

if TYPE_CHECKING:
    from within import BatchSolveResult


def demeaned(matrix: Array, effects: Mapping[str, Coded], weights: Array | None) -> Array:
    return np.asarray(_solved(matrix, effects, weights)[0].demeaned) if effects else matrix


def by_level(matrix: Array, effects: Mapping[str, Coded], weights: Array | None) -> list[Array]:
    """What demeaning takes from the columns: a table for each effect, with a row for each of its levels."""
    result, mean = _solved(matrix, effects, weights)
    starts = [result.layout.index(term, 0, 0) for term in range(1, len(effects))]
    first, *others = np.split(np.asarray(result.x), starts)
    return [first + mean, *others]


def _solved(matrix: Array, effects: Mapping[str, Coded], weights: Array | None) -> "tuple[BatchSolveResult, Array]":
    import within

    # The tolerance is relative to a column's size, which its mean must not inflate.
    centred = np.asfortranarray(matrix - (mean := np.average(matrix, axis=0, weights=weights)))
    groups = np.array([column.codes for column in effects.values()], dtype=np.uint32).T
    result = within.solve_batch(groups, centred, weights, within.LsmrOptions(tol=1e-12, maxiter=10_000))
    if not all(result.converged):
        raise InputError(f"the fixed effects of {listing(effects)} did not converge. Absorb fewer or coarser columns.")
    return result, mean


def parameters(effects: Sequence[Array]) -> int:
    """The rank of the dummies of these codes: each one's levels, less what it shares with those before it."""
    return sum(
        int(codes.max()) + 1 - parameters([linked(codes, earlier)[0] for earlier in effects[:index]])
        for index, codes in enumerate(effects)
    )


def linked(codes: Array, other: Array) -> list[Array]:
    """For each level of each, its set among those that rows join. Such a set's dummy lies in both spans."""
    from scipy.sparse import coo_array, csgraph

    levels = int(codes.max()) + 1
    size = levels + int(other.max()) + 1
    links = coo_array((np.ones(len(codes), bool), (codes, levels + other.astype(np.int32))), shape=(size, size))
    return np.split(csgraph.connected_components(links, directed=False)[1], [levels])
