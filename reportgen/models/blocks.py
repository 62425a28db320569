"""Sums and products over many rows, taken in blocks that stay in cache and need no second copy of a matrix."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from reportgen.design.columns import Array

BLOCK_ROWS = 32_768


def blocks(rows: int, size: int = BLOCK_ROWS) -> Iterator[slice]:
    return (slice(start, start + size) for start in range(0, rows, size))


def part(values: Any, rows: Array | slice) -> Any:
    """One value stands for every row."""
    return values[rows] if np.ndim(values) else values


def gram(matrix: Array, root_weights: Array) -> Array:
    """X′WX."""
    weighted = (matrix[rows] * root_weights[rows, None] for rows in _of_matrix(matrix))
    return np.asarray(sum(block.T @ block for block in weighted))


def overwritten(matrix: Array, by: Array) -> Array:
    """Their product, in the first one's memory."""
    product = matrix[:, : by.shape[1]]
    for rows in _of_matrix(matrix):
        product[rows] = (by.T @ matrix[rows].T).T
    return product


def _of_matrix(matrix: Array) -> Iterator[slice]:
    return blocks(len(matrix), max(8192, 8 * matrix.shape[1]))
