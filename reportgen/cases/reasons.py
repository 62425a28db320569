"""What sets one case's estimate apart: how it would differ if one of its values were like those of all the rows."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from reportgen.cases.inputs import Inputs
from reportgen.cases.predictor import Predictor
from reportgen.design.columns import Array, thinned
from reportgen.models.estimate import NOT_ESTIMABLE

MOST_VALUES, SAMPLE_ROWS = 50, 20_000


class Reason(NamedTuple):
    column: str
    size: float  # on the model's scale


class Explainer:
    def __init__(self, predictor: Predictor) -> None:
        self.predictor, model = predictor, predictor.model
        groups = {":".join(each.columns): each.groups for each in model.problem.random} | model.problem.absorb
        columns = {**model.rows, **{name: column.codes for name, column in groups.items()}}
        rows = thinned(model.count, SAMPLE_ROWS)
        self.usual = {
            name: _spread_of(values[rows], model.shares[rows], discrete=values.dtype.kind != "f")
            for name, values in columns.items()
        }

    def reasons(self, case: Inputs) -> list[Reason]:
        """Of one row, the largest first."""
        usual = {name: own for name, own in self.usual.items() if name in case.values or name in case.groups}
        ends = np.cumsum([1, *(len(values) for values, _ in usual.values())])
        copies, parts = case[np.zeros(ends[-1], int)], dict(zip(usual, map(slice, ends, ends[1:]), strict=False))
        for name, (values, _) in usual.items():
            for columns in (own for own in (copies.values, copies.groups) if name in own):
                columns[name][parts[name]] = values
        model, estimates = self.predictor.model, self.predictor.estimates(copies)
        if model.scale.is_percent:
            estimates = np.log(estimates) / model.scale.logs
        found = []
        for name, (_, shares) in usual.items():
            if (known := np.isfinite(others := estimates[parts[name]])).any():
                found.append((name, estimates[0] - np.average(others[known], weights=shares[known])))
        found.sort(key=lambda reason: -abs(reason[1]))
        return [Reason(name, model.scale.of(replace(NOT_ESTIMABLE, value=gap)).value) for name, gap in found]


def _spread_of(values: Array, shares: Array, discrete: bool) -> tuple[Array, Array]:
    """Values that stand for a column, and the share of each."""
    distinct, codes = np.unique(values, return_inverse=True)
    if len(distinct) <= MOST_VALUES * (20 if discrete else 1):
        return distinct, np.bincount(codes, shares)
    places = (np.arange(MOST_VALUES) + 0.5) / MOST_VALUES
    return np.quantile(values, places, weights=shares, method="inverted_cdf").astype(values.dtype), 1 + 0 * places
