"""The small-sample correction for clustered errors: CR2, with Satterthwaite's degrees of freedom.

It follows Bell and McCaffrey (2002) and Pustejovsky and Tipton (2018), in the fit's weighted, orthonormal basis.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from reportgen.design.columns import Array, Coded
from reportgen.models.blocks import gram
from reportgen.models.fixed_effects import demeaned
from reportgen.models.scores import Scores

# Where no cluster has this much leverage, no CR2 interval is even a quarter wider than the conventional one.
HARMLESS_LEVERAGE = 0.1
FEW_CLUSTERS = 30
MOST_DUMMIES, MOST_DUMMY_CELLS = 300, 20_000_000


@dataclass(frozen=True, eq=False)
class Clusters:
    """Each cluster's rows, rotated onto the eigenvectors of its block of the hat matrix. Few of them remain."""

    scores: Array  # the rows of the basis, by which residuals are multiplied
    fitted: Array  # rows whose products, with these `signs`, are what fitting takes from the errors' covariance
    signs: Array
    residual: Array
    gain: Array  # 1/√(1 − leverage), or 0 for a row that is fitted exactly
    starts: Array  # of each cluster's rows

    @property
    def meat(self) -> Array:
        sums = self._sums(self.gain * self.residual, self.scores)
        return sums.T @ sums

    def _sums(self, weights: Array, table: Array) -> Array:
        """Of each cluster's weighted rows. A sparse product is ten times as quick as numpy's reduceat."""
        from scipy.sparse import csr_array

        return csr_array((weights, np.arange(len(weights)), np.append(self.starts, len(weights)))) @ table

    @cached_property
    def _variances(self) -> tuple[Array, Array]:
        """The part that residuals show, and the part that they can't."""
        seen, unseen = self.scores[self.gain > 0], self.scores[self.gain == 0]
        return seen.T @ seen, unseen.T @ unseen

    def unseen(self, contrasts: Array) -> Array:
        """The share of each one's variance that no residual shows. With one cluster on a side, that is most of it."""
        seen, unseen = (np.sum(contrasts @ part * contrasts, axis=1) for part in self._variances)
        return unseen / np.maximum(seen + unseen, 1e-300)

    def df(self, contrasts: Array) -> float:
        """Of the Wishart distribution with the mean and total variance that these contrasts' covariance has."""
        sizes, directions = np.linalg.eigh(contrasts @ self._variances[0] @ contrasts.T)
        loads = self.gain[:, None] * (self.scores @ (contrasts.T @ directions / np.sqrt(sizes)))  # a mean of identity
        own, fitted = (np.stack([self._sums(each, rows) for each in loads.T], axis=1) for rows in (loads, self.fitted))
        signed = fitted * self.signs
        overlap = signed @ fitted.transpose(0, 2, 1)

        def squares(blocks: Array) -> float:
            return float(np.sum(blocks**2) + np.sum(np.trace(blocks, axis1=1, axis2=2) ** 2))

        across = sum(
            np.einsum(pattern, signed, fitted, signed, fitted, optimize=("greedy", 10**9))
            for pattern in ("gsk,htk,gtl,hsl->", "gsk,hsk,gtl,htl->")
        )
        return len(contrasts) * (len(contrasts) + 1) / (float(across) - squares(overlap) + squares(own - overlap))


def has_leverage(scores: Scores, by: Coded, sampling: Array | None) -> bool:
    basis = scores.basis if sampling is None else _orthonormal(scores.basis * np.sqrt(sampling)[:, None])
    return bool(np.bincount(by.codes, np.einsum("ij,ij->i", basis, basis)).max() > HARMLESS_LEVERAGE)


def rotated(scores: Scores, by: Coded, absorb: dict[str, Coded], sampling: Array | None) -> Clusters:
    """`sampling` weights say nothing of a row's variance, so they are left out of the working model, as in R."""
    (rows, width), basis, residual = scores.basis.shape, scores.basis, scores.residual
    crossing = [column for column in absorb.values() if not column.lies_within(by)]
    levels, exact = sum(len(column.levels) for column in crossing), 1 - 1e-9
    if levels > MOST_DUMMIES or levels * rows > MOST_DUMMY_CELLS:
        # Too many to spell out, so each row takes an equal part of their leverage.
        exact, residual = 0.9, residual / np.sqrt(1 - levels / rows)
    elif crossing:
        basis = np.hstack([basis, _dummies(scores, crossing, {k: e for k, e in absorb.items() if e not in crossing})])
    form = np.eye(basis.shape[1])
    if sampling is not None:
        root = np.sqrt(sampling)[:, None]
        form = np.block([[0 * form, form], [form, -gram(basis, root[:, 0])]])
        basis, residual = np.hstack([basis * root, basis / root]), residual / root[:, 0]
    sizes, directions = np.linalg.eigh(form)
    table, starts = _by_cluster(np.column_stack([basis, residual]), by, form)
    fitted, signs = table[:, :-1] @ (directions * np.sqrt(np.abs(sizes))), np.sign(sizes)
    leverage = fitted**2 @ signs
    gain = np.where(leverage < exact, 1 / np.sqrt(1 - np.minimum(leverage, exact)), 0)
    return Clusters(table[:, :width].copy(), fitted, signs, table[:, -1], gain, starts)


def _by_cluster(table: Array, by: Coded, form: Array) -> tuple[Array, Array]:
    order, sizes = np.argsort(by.codes, kind="stable"), np.bincount(by.codes)
    firsts, parts, counts = np.cumsum(sizes) - sizes, [], []
    for size in np.unique(sizes):  # clusters of one size go through LAPACK together
        blocks = np.asarray(np.linalg.qr(table[order[firsts[sizes == size, None] + np.arange(size)]], mode="r"))
        directions = np.linalg.eigh(blocks[..., :-1] @ form @ blocks[..., :-1].transpose(0, 2, 1))[1]
        parts.append((directions.transpose(0, 2, 1) @ blocks).reshape(-1, table.shape[1]))
        counts += [blocks.shape[1]] * len(blocks)
    return np.concatenate(parts), np.cumsum(counts) - counts


def _dummies(scores: Scores, crossing: list[Coded], nested: dict[str, Coded]) -> Array:
    """An orthonormal basis of the fixed effects that cross clusters. Those nested in clusters change nothing."""
    dummies = np.hstack([np.eye(len(column.levels))[column.codes] for column in crossing])
    dummies = demeaned(dummies, nested, scores.weights)
    return _orthonormal(dummies if scores.root_weights is None else dummies * scores.root_weights[:, None])


def _orthonormal(columns: Array) -> Array:
    sizes, directions = np.linalg.eigh(columns.T @ columns)
    kept = sizes > 1e-10 * sizes[-1]
    return columns @ (directions[:, kept] / np.sqrt(sizes[kept]))
