"""Rows that agree in every predictor. A sum over them can be taken once for each pattern, with no loss."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np
import pandas as pd

from reportgen.design.columns import Array, Coded, Column, thinned

FEWEST_ROWS = 5000
ROWS_PER_PATTERN = 4  # with fewer, finding the patterns costs more than it saves


@dataclass(frozen=True, eq=False)
class Patterns:
    examples: Array  # a row of each
    of_rows: Array

    def sums(self, values: Array | None) -> Array:
        """Or how many rows each has."""
        return np.bincount(self.of_rows, values)


def patterns_of(columns: Collection[Column], rows: int) -> Patterns | None:
    """None where the rows are few, or mostly differ."""
    samples = (column[thinned(rows, 2000)] for column in columns if not isinstance(column, Coded))
    if rows < FEWEST_ROWS or any(2 * len(np.unique(sample)) > len(sample) for sample in samples):
        return None
    most, count, codes = rows // ROWS_PER_PATTERN, 1, np.zeros(rows, np.intp)
    for column in columns:
        own, size = (column.codes, len(column.levels)) if isinstance(column, Coded) else _coded(column)
        codes, count = codes * size + own, count * size
        if count > most:
            codes, count = _coded(codes)
        if count > most:
            return None
    examples = np.full(count, -1)
    examples[codes] = np.arange(rows)
    found = examples >= 0
    return Patterns(examples[found], (np.cumsum(found, dtype=np.int32) - 1)[codes])


def _coded(values: Array) -> tuple[Array, int]:
    codes, distinct = pd.factorize(values, size_hint=1024, use_na_sentinel=False)
    return codes, len(distinct)
