"""The small-sample correction for clustered errors: CR2, with Satterthwaite's degrees of freedom.

It follows Bell and McCaffrey (2002) and Pustejovsky and Tipton (2018), in the fit's weighted, orthonormal basis.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from reportgen.design.columns import Array, Coded
from reportgen.models.fixed_effects import demeaned
from reportgen.models.scores import Scores

# Where no cluster has this much leverage, no CR2 interval is even a quarter wider than the conventional one.
HARMLESS_LEVERAGE = 0.1
# Residuals say nothing of a direction that one cluster fits exactly, so only this share of a variance may lie there.
MOST_UNSEEN = 0.1
MOST_DUMMIES, MOST_DUMMY_CELLS = 300, 20_000_000


@dataclass(frozen=True, eq=False)
class Clusters:
    """Each cluster's rows, rotated onto the eigenvectors of its block of the hat matrix. Few of them remain."""

    rows: Array  # in the basis, then in the fixed effects that cross clusters
    residual: Array
    gain: Array  # 1/√(1 − leverage), or 0 for a row that is fitted exactly
    starts: Array  # of each cluster's rows
    width: int  # of the basis

    @property
    def meat(self) -> Array:
        sums = self._sums(self.gain * self.residual, self.rows)[:, : self.width]
        return sums.T @ sums

    def _sums(self, weights: Array, table: Array) -> Array:
        """Of each cluster's weighted rows. A sparse product is ten times as quick as numpy's reduceat."""
        from scipy.sparse import csr_array

        return csr_array((weights, np.arange(len(weights)), np.append(self.starts, len(weights)))) @ table

    @cached_property
    def _unseen(self) -> Array:
        return self.rows[self.gain == 0, : self.width]

    def can_bound(self, contrasts: Array) -> bool:
        """False for a comparison with one cluster on one side, which even CR2 would call clear most of the time."""
        unseen = np.sum((contrasts @ self._unseen.T) ** 2, axis=1)
        return bool(np.all(unseen <= MOST_UNSEEN * np.sum(contrasts**2, axis=1)))

    def df(self, contrasts: Array) -> float:
        """Of the Wishart distribution with the mean and total variance that these contrasts' covariance has."""
        loads = self.rows[:, : self.width] @ contrasts.T
        sizes, directions = np.linalg.eigh((loads * (self.gain > 0)[:, None]).T @ loads)
        loads = self.gain[:, None] * (loads @ (directions / np.sqrt(sizes)))  # so that the mean is the identity
        own, fitted = (np.stack([self._sums(each, table) for each in loads.T], axis=1) for table in (loads, self.rows))
        overlap = fitted @ fitted.transpose(0, 2, 1)

        def squares(blocks: Array) -> float:
            return float(np.sum(blocks**2) + np.sum(np.trace(blocks, axis1=1, axis2=2) ** 2))

        across = sum(
            np.einsum(pattern, fitted, fitted, fitted, fitted, optimize=("greedy", 10**9))
            for pattern in ("gsk,htk,gtl,hsl->", "gsk,hsk,gtl,htl->")
        )
        return len(contrasts) * (len(contrasts) + 1) / (float(across) - squares(overlap) + squares(own - overlap))


def has_leverage(scores: Scores, by: Coded) -> bool:
    return bool(np.bincount(by.codes, scores.leverage).max() > HARMLESS_LEVERAGE)


def rotated(scores: Scores, by: Coded, absorb: dict[str, Coded]) -> Clusters:
    rows, width = scores.basis.shape
    crossing = [column for column in absorb.values() if not column.lies_within(by)]
    levels = sum(len(column.levels) for column in crossing)
    columns, exact, loss = [scores.basis], 1 - 1e-9, 0.0
    if levels > MOST_DUMMIES or levels * rows > MOST_DUMMY_CELLS:
        exact, loss = 0.9, levels / rows  # too many to spell out, so each row takes an equal part of their leverage
    elif crossing:
        columns.append(_dummies(scores, crossing, {key: e for key, e in absorb.items() if e not in crossing}))
    table = np.column_stack([*columns, scores.residual / np.sqrt(1 - loss)])
    order, sizes = np.argsort(by.codes, kind="stable"), np.bincount(by.codes)
    firsts, parts, counts = np.cumsum(sizes) - sizes, [], []
    for size in np.unique(sizes):  # clusters of one size go through LAPACK together
        blocks = np.asarray(np.linalg.qr(table[order[firsts[sizes == size, None] + np.arange(size)]], mode="r"))
        directions = np.linalg.eigh(blocks[..., :-1] @ blocks[..., :-1].transpose(0, 2, 1))[1]
        parts.append((directions.transpose(0, 2, 1) @ blocks).reshape(-1, table.shape[1]))
        counts += [blocks.shape[1]] * len(blocks)
    table = np.concatenate(parts)
    leverage = np.sum(table[:, :-1] ** 2, axis=1)
    gain = np.where(leverage < exact, 1 / np.sqrt(1 - np.minimum(leverage, exact)), 0)
    return Clusters(table[:, :-1].copy(), table[:, -1], gain, np.cumsum(counts) - counts, width)


def _dummies(scores: Scores, crossing: list[Coded], nested: dict[str, Coded]) -> Array:
    """An orthonormal basis of the fixed effects that cross clusters. Those nested in clusters change nothing."""
    dummies = np.hstack([np.eye(len(column.levels))[column.codes] for column in crossing])
    dummies = demeaned(dummies, nested, scores.weights)
    if scores.root_weights is not None:
        dummies = dummies * scores.root_weights[:, None]
    sizes, directions = np.linalg.eigh(dummies.T @ dummies)
    kept = sizes > 1e-10 * sizes[-1]
    return dummies @ (directions[:, kept] / np.sqrt(sizes[kept]))
