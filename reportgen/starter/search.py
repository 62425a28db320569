"""Forward selection by least squares, which ranks columns well enough for any family and takes no iterations."""

from collections.abc import Mapping

import numpy as np
import pandas as pd


def standardised(values: pd.Series | np.ndarray) -> np.ndarray:
    """As a matrix of one column with length 1, in which a gap is the mean."""
    numbers = np.asarray(values, float)
    known = np.isfinite(numbers)
    centred = np.where(known, numbers - (numbers[known].mean() if known.any() else 0), 0)
    return (centred / (np.linalg.norm(centred) or 1))[:, None]


def indicators(values: pd.Series) -> np.ndarray:
    """Orthonormal columns that span the differences between levels."""
    codes, levels = pd.factorize(values)
    dummies = [standardised(np.where(codes < 0, np.nan, codes == code)) for code in range(1, len(levels))]
    return np.linalg.qr(np.hstack(dummies))[0] if dummies else np.zeros((len(values), 1))


class Search:
    """Holds what is left of the target, and of each block of columns, once the chosen blocks are taken out."""

    def __init__(self, target: np.ndarray, blocks: Mapping[str, np.ndarray]) -> None:
        self._target, self._blocks = target, dict(blocks)
        self._taken: list[np.ndarray] = []
        self._total = float(np.sum(target**2)) or 1.0

    @property
    def unexplained(self) -> float:
        return float(np.sum(self._target**2)) / self._total

    def novelty(self, name: str) -> float:
        """The share of a block that the chosen ones don't already hold."""
        return float(np.sum(self._blocks[name] ** 2) / self._blocks[name].shape[1])

    def gains(self) -> dict[str, float]:
        """The share of what is unexplained that each block would explain."""
        return {name: self._gain(block) for name, block in self._blocks.items()}

    def gain(self, newcomer: np.ndarray) -> float:
        for basis in self._taken:
            newcomer = newcomer - basis @ (basis.T @ newcomer)
        return self._gain(newcomer)

    def _gain(self, block: np.ndarray) -> float:
        return float(np.sum((_basis(block).T @ self._target) ** 2) / (np.sum(self._target**2) or 1))

    def drop(self, name: str) -> None:
        del self._blocks[name]

    def take(self, name: str) -> None:
        basis = _basis(self._blocks.pop(name))
        self._taken.append(basis)
        self._target = self._target - basis @ (basis.T @ self._target)
        for other, block in self._blocks.items():
            self._blocks[other] = block - basis @ (basis.T @ block)


def _basis(block: np.ndarray) -> np.ndarray:
    sizes, directions = np.linalg.eigh(block.T @ block)
    kept = sizes > 1e-10
    return block @ (directions[:, kept] / np.sqrt(sizes[kept]))
