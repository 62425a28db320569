"""The change between two periods, shared among the predictors that moved."""

from collections import defaultdict
from dataclasses import dataclass, field, replace

import numpy as np

from reportgen.cases.series import Expectations, Series
from reportgen.design.columns import Array
from reportgen.design.lags import Clock
from reportgen.design.terms import combine

Driver = tuple[str, ...]  # a variable, or those of an interaction


@dataclass(frozen=True)
class Change:
    since: float  # the earlier period
    before: float
    now: float
    drivers: dict[Driver, float] = field(default_factory=dict)  # the largest first
    rows: float = 0.0  # of a total, what is due to units that came or went, or to the number of rows
    alike: tuple[float, float] | None = None  # before and now among the units in both periods, if others came or went

    @property
    def unexplained(self) -> float:
        return self.now - self.before - self.rows - sum(self.drivers.values())


def change(series: Series, expectations: Expectations | None, clock: Clock, since: float, period: float) -> Change:
    old, new = series.observed[since], series.observed[period]
    before, now = series.figure(old), series.figure(new)
    found, of_rows = Change(since, before, now), 0.0
    if is_panel := not (series.is_single or clock.repeats(series.rows.take(np.r_[old, new])).any()):
        earlier = clock.earlier(series.rows.take(new), series.rows.take(old), int(period - since))
        pairs = old[earlier[earlier >= 0]], new[earlier >= 0]
        if 0 < len(pairs[0]) < max(len(old), len(new)):
            found = replace(found, alike=(series.figure(pairs[0]), series.figure(pairs[1])))
    if not expectations or expectations.predictor.fit.further:
        return found
    if paired := is_panel and series.is_total:
        of_rows = now - before - (series.outcomes[pairs[1]].sum() - series.outcomes[pairs[0]].sum())
        both = np.all([np.isin(rows, expectations.estimable(rows)) for rows in pairs], axis=0)
        old, new = pairs[0][both], pairs[1][both]
    else:
        if series.is_total:
            of_rows = (len(new) - len(old)) * (now / len(new) + before / len(old)) / 2
        old, new = expectations.estimable(old), expectations.estimable(new)
    if not (len(old) and len(new)):
        return found
    (start, first), (end, last) = (_parts(expectations, rows, paired) for rows in (old, new))
    # The logarithmic mean of the slopes makes the shares add up exactly under a log.
    with np.errstate(all="ignore"):
        slope = np.where(np.isclose(first, last), first, (last - first) / np.log(last / first))
    size = (len(old) + len(new)) / 2 if series.is_total and not paired else 1
    shares = {driver: size * float(np.sum(slope * (end[driver] - start[driver]))) for driver in end}
    moved = sorted((item for item in shares.items() if abs(item[1]) > 1e-9 * abs(now)), key=lambda item: -abs(item[1]))
    return replace(found, drivers=dict(moved), rows=float(of_rows))


def _parts(expectations: Expectations, rows: Array, each: bool) -> tuple[dict[Driver, Array], Array]:
    """Of the linear predictor, with the outcome's slope in it: for `each` row, or on average."""
    predictor, inputs = expectations.predictor, expectations.inputs[rows]
    model, beta = predictor.model, predictor.fit.beta
    parts: dict[Driver, Array] = defaultdict(lambda: np.zeros(len(rows)))
    for term in (term for term in model.design.terms if term.factors):
        parts[term.variables] += combine(model.design.pieces(inputs.values, [term]), beta)
    if model.setup.offset:
        parts[model.setup.offset_columns] += inputs.offset
    for name, table in predictor.absorbed.tables.items() if predictor.absorbed else ():
        parts[name,] += (table[:, -1] - table[:, :-1] @ beta)[inputs.groups[name]]
    slopes = predictor.slopes(inputs) / (predictor.to_mean if expectations.series.is_single else 1)
    if each:
        return parts, slopes
    shares = expectations.series.shares(rows) / expectations.series.shares(rows).sum()
    return {driver: shares @ values for driver, values in parts.items()}, shares @ slopes
