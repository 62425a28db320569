"""Terms as functions from rows of raw variables to columns of the design matrix."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from math import prod
from typing import Any

import numpy as np

from reportgen.design.bases import Basis
from reportgen.design.columns import Array
from reportgen.design.evaluate import Lookup, numbers
from reportgen.syntax.tree import Node, names, show

# A column index and its value. Either may be one for all rows or one for each, so a category of 500 levels is one
# piece and a variable that is held at a value costs nothing.
Piece = tuple[Any, Any]
Rows = Mapping[str, Any]


@dataclass(frozen=True, eq=False)
class Factor:
    written: Node  # as in the formula
    stored: Node  # its value in the file's columns, which the fit uses
    source: Node  # its value in raw variables, which readings use
    codes: range | None = None  # for dummies, the levels that have a column
    basis: Basis | None = None
    width: int = 1

    @cached_property
    def variables(self) -> tuple[str, ...]:
        return names(self.source)

    def pieces(self, lookup: Lookup, as_stored: bool = False) -> list[Piece]:
        if self.codes is not None:
            codes = lookup(self.variables[0]).codes
            if self.width == 1:
                return [(0, 1.0 * (codes == self.codes[0]))]
            return [(np.maximum(codes, self.codes[0]).astype(np.intp) - self.codes[0], 1.0 * (codes >= self.codes[0]))]
        values = numbers(self.stored if as_stored else self.source, lookup)
        return list(enumerate(self.basis(values))) if self.basis else [(0, values)]


@dataclass(frozen=True, eq=False)
class Term:
    factors: tuple[Factor, ...]
    start: int

    @cached_property
    def columns(self) -> range:
        return range(self.start, self.start + prod(factor.width for factor in self.factors))

    @cached_property
    def variables(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(name for factor in self.factors for name in factor.variables))

    @property
    def written(self) -> tuple[Node, ...]:
        return tuple(factor.written for factor in self.factors)

    @property
    def name(self) -> str:
        return ":".join(map(show, self.written)) or "Intercept"

    def parts(self) -> Iterator[tuple[int, ...]]:
        """For each column, its position within each factor. The first factor varies fastest, as in R."""
        return (part[::-1] for part in product(*(range(factor.width) for factor in reversed(self.factors))))

    def pieces(self, lookup: Lookup, as_stored: bool = False) -> list[Piece]:
        if not self.factors:
            return [(self.start, 1.0)]
        pieces = [(self.start + column, value) for column, value in self.factors[0].pieces(lookup, as_stored)]
        stride = self.factors[0].width
        for factor in self.factors[1:]:
            more = factor.pieces(lookup, as_stored)
            pieces = [(column + stride * offset, value * other) for offset, other in more for column, value in pieces]
            stride *= factor.width
        return pieces


def dense(pieces: Iterable[Piece], rows: int, width: int) -> Array:
    matrix = np.zeros((rows, width), order="F")
    for column, value in pieces:
        matrix[np.arange(rows) if np.ndim(column) else slice(None), column] = value
    return matrix


def combine(pieces: Iterable[Piece], beta: Array) -> Any:
    """The matrix times a vector."""
    return sum(beta[column] * value for column, value in pieces)


def totals(pieces: Iterable[Piece], weights: Array, width: int, weight_sum: float) -> Array:
    """The weighted sum of the matrix's rows."""
    result = np.zeros(width)
    for column, value in pieces:
        if np.ndim(column):
            result += np.bincount(column, weights * value, width)
        else:
            result[column] += np.einsum("i,i", weights, value) if np.ndim(value) else weight_sum * value
    return result
