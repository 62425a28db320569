"""Taking fixed effects out of columns, and counting what they cost in degrees of freedom."""

from collections.abc import Mapping, Sequence

import numpy as np

from reportgen.design.columns import Array, Coded
from reportgen.errors import InputError, listing


def demeaned(matrix: Array, effects: Mapping[str, Coded], weights: Array | None) -> Array:
    if not effects:
        return matrix
    import within

    # The tolerance is relative to a column's size, which its mean must not inflate.
    centred = np.asfortranarray(matrix - np.average(matrix, axis=0, weights=weights))
    groups = np.array([column.codes for column in effects.values()], dtype=np.uint32).T
    result = within.solve_batch(groups, centred, weights, within.LsmrOptions(tol=1e-12, maxiter=10_000))
    if not all(result.converged):
        raise InputError(f"the fixed effects of {listing(effects)} did not converge. Absorb fewer or coarser columns.")
    return np.asarray(result.demeaned)


def parameters(effects: Sequence[Array]) -> int:
    """The rank of the dummies of these codes: each one's levels, less what it shares with those before it."""
    return sum(
        int(codes.max()) + 1 - parameters([_linked(codes, earlier) for earlier in effects[:index]])
        for index, codes in enumerate(effects)
    )


def _linked(codes: Array, other: Array) -> Array:
    """For each level, its set among those that the other's levels join. Such a set's dummy lies in both spans."""
    from scipy.sparse import coo_array, csgraph

    levels = int(codes.max()) + 1
    size = levels + int(other.max()) + 1
    links = coo_array((np.ones(len(codes), bool), (codes, levels + other.astype(np.int32))), shape=(size, size))
    return csgraph.connected_components(links, directed=False)[1][:levels]
