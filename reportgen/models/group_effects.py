"""Random effects as one sparse system, and what a fitted one says of each group and of a new one.

As in lme4, the effects are Λu, where u has unit variance and the precision of u given the data is A = Λ′Z′WZΛ + I.
"""

from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph

from reportgen.design.columns import Array
from reportgen.errors import InputError, listing
from reportgen.models.newton import Basis
from reportgen.models.problem import Grouping

MOST_CROSSED, MOST_PAIRS = 2000, 50_000_000


@dataclass(frozen=True, eq=False)
class Block:
    """One bracket of the formula, with its columns made orthogonal and of unit variance."""

    grouping: Grouping
    columns: Array
    to_own: Array  # takes effects in those columns to effects in the columns as written
    in_design: Array  # those columns as combinations of the fixed design's
    start: int  # among all the effects

    @property
    def name(self) -> str:
        return ":".join(self.grouping.columns)

    @property
    def width(self) -> int:
        return self.columns.shape[1]

    @property
    def count(self) -> int:
        return len(self.grouping.groups.levels)

    def places(self, codes: Array) -> Array:
        return self.start + np.asarray(codes, dtype=np.int64)[:, None] * self.width + np.arange(self.width)


class System:
    """The grouping with the most levels comes first, since its part of A falls into small blocks."""

    def __init__(self, basis: Basis) -> None:
        problem, self.blocks, self.size = basis.problem, list[Block](), 0
        for grouping in sorted(problem.random, key=lambda each: (-len(each.groups.levels), each.columns)):
            self.blocks.append(block := _block(basis, grouping, self.size))
            self.size += block.count * block.width
        self.first = sum(block.count * block.width for block in self.blocks if block.name == self.blocks[0].name)
        self.columns = np.hstack([block.columns for block in self.blocks])
        self.places = np.hstack([block.places(block.grouping.groups.codes) for block in self.blocks])
        self.z = self.by_group(self.columns)
        self.free = np.tril(sparse.block_diag([np.ones((block.width,) * 2) for block in self.blocks]).toarray()) > 0
        self._refuse_if_too_crossed()

    def by_group(self, values: Array) -> sparse.csr_array:
        """A row's values, each in the column of its own group's effect."""
        rows, width = values.shape
        return sparse.csr_array((values.ravel(), self.places.ravel(), np.arange(rows + 1) * width), (rows, self.size))

    def _refuse_if_too_crossed(self) -> None:
        rows, width = self.places.shape
        links = sparse.coo_array(
            (np.ones(rows * width, bool), (np.repeat(self.places[:, 0], width), self.places.ravel())), (self.size,) * 2
        )
        sets = csgraph.connected_components(links, directed=False)[1]
        largest, others = (np.bincount(part, minlength=sets.max() + 1) for part in np.split(sets, [self.first]))
        if others.max() > MOST_CROSSED or largest @ others > MOST_PAIRS:
            names = listing(dict.fromkeys(block.name for block in self.blocks[1:]))
            raise InputError(
                f"{others.max():,} effects of {names} cross the {largest.max():,} of {self.blocks[0].name}. "
                f"The limits are {MOST_CROSSED:,} effects outside the largest grouping, and {MOST_PAIRS:,} pairs. "
                "Use coarser groups, or absorb."
            )

    def root(self, parameters: Array) -> Array:
        """Λ for one row's effects. A parameter is the arcsinh of an entry, so that large ones move as logs do."""
        root = np.zeros(self.free.shape)
        root[self.free] = np.sinh(parameters)
        return root

    def start(self) -> Array:
        return 0.7 * np.eye(len(self.free))[self.free]

    def rough_errors(self) -> Array:
        """Of the parameters, from the number of groups that bear on each."""
        counts = np.repeat([block.count for block in self.blocks], [block.width for block in self.blocks])
        return np.diag(counts[np.nonzero(self.free)[0]] ** -0.5)

    def by_block(self, root: Array) -> Iterator[tuple[Block, Array]]:
        ends = np.cumsum([block.width for block in self.blocks])
        return (
            (block, root[end - block.width : end, end - block.width : end])
            for block, end in zip(self.blocks, ends, strict=True)
        )

    def whole_root(self, root: Array) -> sparse.csr_array:
        return sparse.block_diag(
            [sparse.kron(sparse.eye_array(b.count), own, "csr") for b, own in self.by_block(root)], "csr"
        )


def _block(basis: Basis, grouping: Grouping, start: int) -> Block:
    name, rows, written = ":".join(grouping.columns), basis.problem.rows, grouping.design.matrix()
    if len(grouping.groups.levels) < 2:
        raise InputError(
            f"'{name}' has one value in the rows used, and random effects need several. Remove its bracket."
        )
    upper = np.linalg.qr(written / np.sqrt(rows), mode="r")
    if not np.all(np.abs(np.diag(upper)) > 1e-9 * np.linalg.norm(upper, axis=0)):
        raise InputError(f"the random effects of '{name}' repeat one another. Remove one.")
    to_own = np.linalg.inv(upper)
    columns = written @ to_own
    shares = (basis.columns.T * basis.weights) @ columns / rows
    if np.abs(basis.columns @ shares - columns).max() > 1e-6:
        terms = listing(term.name for term in grouping.design.terms)
        raise InputError(
            f"what varies by '{name}' ({terms}) needs an average too. Add it to the formula outside the bracket."
        )
    return Block(grouping, columns, to_own, basis.back @ shares, start)


def _inverse(matrix: sparse.csr_array) -> tuple[sparse.csr_array | Array, float]:
    """With the log of the determinant, block by block. Blocks of one size go through LAPACK together."""
    count, labels = csgraph.connected_components(matrix, directed=False)
    if count <= 1:
        whole = matrix.toarray()
        return np.linalg.inv(whole), float(np.linalg.slogdet(whole)[1])
    order, sizes, entries = np.argsort(labels, kind="stable"), np.bincount(labels), matrix.tocoo()
    starts, place = np.cumsum(sizes) - sizes, np.empty(len(labels), int)
    place[order] = np.arange(len(labels)) - starts[labels[order]]
    parts, log_size = [], 0.0
    for size in np.unique(sizes):
        chosen = sizes == size
        row, column, value = (each[chosen[labels[entries.row]]] for each in (entries.row, entries.col, entries.data))
        blocks = np.zeros((np.count_nonzero(chosen), size, size))
        blocks[np.cumsum(chosen)[labels[row]] - 1, place[row], place[column]] = value
        members = order[starts[chosen, None] + np.arange(size)]
        parts.append((np.linalg.inv(blocks).ravel(), np.repeat(members, size), np.tile(members, size).ravel()))
        log_size += float(np.linalg.slogdet(blocks)[1].sum())
    values, rows, columns = map(np.concatenate, zip(*parts, strict=True))
    return sparse.csr_array((values, (rows, columns)), matrix.shape), log_size


class Precision:
    """A, factored by eliminating the first grouping. What remains is dense only where groupings cross."""

    def __init__(self, crossproduct: sparse.csr_array, first: int) -> None:
        whole = sparse.csr_array(crossproduct + sparse.eye_array(crossproduct.shape[0]))
        self.first, self.is_single = first, first == whole.shape[0]
        inverse, self.log_determinant = _inverse(whole if self.is_single else whole[:first, :first])
        self.leading = sparse.csr_array(inverse)
        if not self.is_single:
            self.link = self.leading @ whole[:first, first:]
            self.rest, log_size = _inverse(whole[first:, first:] - whole[first:, :first] @ self.link)
            self.log_determinant += log_size

    def solve(self, right: Array) -> Array:
        if self.is_single:
            return self.leading @ right
        rest = self.rest @ (right[self.first :] - self.link.T @ right[: self.first])
        return np.concatenate([self.leading @ right[: self.first] - self.link @ rest, rest])

    def among(self, places: Array) -> Array:
        """For each row, the part of A's inverse that belongs to its own effects."""
        first, width = self.first, places.shape[1]
        found = np.empty((len(places), width, width))
        if not len(places):
            return found
        across = None if self.is_single else self.link @ self.rest
        for i, j in zip(*np.triu_indices(width), strict=True):
            row, column = places[:, i], places[:, j]
            if across is None:
                values = self.leading[row, column]
            elif row[0] >= first:
                values = self.rest[row - first, column - first]
            elif column[0] >= first:
                values = -across[row, column - first]
            else:  # the same in every row of a group
                once, spread = np.unique(row, return_index=True, return_inverse=True)[1:]
                through = self.link[column[once]].multiply(across[row[once]]).sum(axis=1)
                values = self.leading[row, column] + through[spread]
            found[:, i, j] = found[:, j, i] = values
        return found


@dataclass(frozen=True, eq=False)
class GroupEffects:
    """Contrasts are in the fixed design's columns, and everything is on the scale of the linear predictor."""

    system: System
    root: Array  # Λ, in units of `scale`
    scale: float
    precision: Precision
    modes: Array  # of u
    pull: Array  # how far the modes fall as each coefficient rises
    noise: float  # the variance of one row about its group's predictor; for a chance or a count, by convention
    # The coefficient of one more column and its variance, with how the other coefficients move as it rises.
    added: Callable[[Array], tuple[float, float, Array]]

    def loadings(self, names: Collection[str] | None = None) -> Array:
        """Rows whose products with a contrast have its variance across these groupings as their sum of squares."""
        blocks = [(b, root) for b, root in self.system.by_block(self.root) if names is None or b.name in names]
        return self.scale * np.hstack([block.in_design @ root for block, root in blocks] or [self.pull[:0].T]).T

    @property
    def counts(self) -> dict[str, int]:
        """From the coarsest grouping down."""
        return {block.name: block.count for block in self.system.blocks[::-1]}

    def covariances(self) -> Iterator[tuple[Block, Array]]:
        """Of each bracket's effects as written."""
        for block, root in self.system.by_block(self.root):
            own = self.scale * block.to_own @ root
            yield block, own @ own.T

    def known(self, contrasts: Array, codes: Mapping[str, Array]) -> tuple[Array, Array, Array]:
        """For each row: what its groups add to its contrast, the contrast that has the coefficients' error, and more
        variance. A group whose code is −1, or is not given, adds nothing."""
        loads, where = [], []
        for block, root in self.system.by_block(self.root):
            own = np.broadcast_to(codes.get(block.name, -1), len(contrasts))
            loads.append(contrasts @ block.in_design @ root * (own >= 0)[:, None])
            where.append(block.places(np.maximum(own, 0)))
        loadings, places = np.hstack(loads), np.hstack(where)
        return (
            np.einsum("ni,ni->n", loadings, self.modes[places]),
            contrasts - np.einsum("ni,nip->np", loadings, self.pull[places]),
            self.scale**2 * np.einsum("ni,nij,nj->n", loadings, self.precision.among(places), loadings),
        )

    def each(self, name: str, contrast: Array) -> Array:
        """What every group of one grouping adds to a contrast."""
        blocks = ((block, root) for block, root in self.system.by_block(self.root) if block.name == name)
        return np.asarray(
            sum(self.modes[b.places(np.arange(b.count))] @ (contrast @ b.in_design @ root) for b, root in blocks)
        )
