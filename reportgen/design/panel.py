"""The treatment of a difference-in-differences over many periods, as columns."""

from dataclasses import dataclass, replace

import numpy as np

from reportgen.config.model import DidConfig
from reportgen.config.variable import VariableConfig
from reportgen.design.columns import Array, Coded, Column, categorical, typed_number
from reportgen.design.dates import check_dates, typed_as
from reportgen.design.levels import MAX_LEVELS, discrete_form
from reportgen.design.sample import Sample
from reportgen.errors import InputError
from reportgen.syntax.formula import Formula
from reportgen.syntax.tree import Name, call, names

# No header can hold a backtick and be used in a config, so these names never clash with a user's.
TREATMENT = "`treatment`"
EVENT = "`event`"
# Where starts differ: a category for each cohort in each period, and the periods since a row's start.
COHORT_TIME, SINCE = "`cohort and period`", "`since`"
# Periods further than this from the start are pooled, which bounds the size of the event study.
EVENT_WINDOW = 24


@dataclass(frozen=True, eq=False)
class TreatedPanel:
    times: Coded
    start: int  # the code of the first treated time
    treated: Array  # whether each row's unit is ever treated
    treated_units: int
    units: int
    cohorts: dict[float, int]  # the number of units that start at each time
    stand_in: float | None  # the start of the last cohort, where it serves as the untreated one

    def with_events(self, sample: Sample) -> Sample:
        """A category whose levels are the codes of times, with untreated rows at the last time before the start."""
        window = np.clip(self.times.codes, self.start - EVENT_WINDOW, self.start + EVENT_WINDOW)
        events = categorical(np.where(self.treated, window, self.start - 1).astype(float))
        events = events.led_by([events.levels.index(self.start - 1)])
        return replace(sample, columns=sample.columns | {EVENT: events})


def controls(formula: Formula, did: DidConfig) -> Formula:
    """Without the design's own columns, which the fixed effects and the treatment stand in for."""
    own = {did.group, did.unit, did.time, did.start}
    return replace(formula, terms=tuple(term for term in formula.terms if not (term and set(names(*term)) <= own)))


def make_panel(did: DidConfig, sample: Sample, group_spec: VariableConfig) -> tuple[TreatedPanel, Sample]:
    """The sample gains the treatment, and loses the rows that can't bear on it."""
    assert did.unit and did.time
    times, units = sample.times(did.time), categorical(sample.columns[did.unit])
    now = times.spread(np.array(times.levels))
    starts, stand_in = _starts(did, sample, group_spec, now, units), None
    if len(np.unique(starts[np.isfinite(starts)])) > 1:
        always = np.bincount(units.codes, now < starts)[units.codes] == 0
        sample, now, starts = sample.without(always, "always_treated", did.unit), now[~always], starts[~always]
        if np.isfinite(starts).all() and starts.min() < starts.max():
            stand_in = float(starts.max())
            sample, starts = sample.without(now >= stand_in, "all_treated", did.time), starts[now < stand_in]
            starts = np.where(starts < stand_in, starts, np.inf)
        times, units = sample.times(did.time), categorical(sample.columns[did.unit])
    treated, first = np.isfinite(starts), np.searchsorted(np.array(times.levels), starts)
    of_units = first[np.unique(units.codes, return_index=True)[1]]
    codes, counts = np.unique(of_units[of_units < len(times.levels)], return_counts=True)
    if not 0 < counts.sum() < len(of_units):
        raise InputError(f"{counts.sum()} of the {len(of_units):,} units are treated. Both kinds are needed.")
    since = times.codes - first
    if not (since[treated] < 0).any() or not (since[treated] >= 0).any():
        raise InputError(f"treated units need rows both before did.start ({did.start}) and from it on. Check start.")
    cohorts = {float(times.levels[code]): int(count) for code, count in zip(codes, counts, strict=True)}
    columns = {TREATMENT: 1.0 * (since >= 0)} | (_cohort_times(first, since, treated) if len(codes) > 1 else {})
    panel = TreatedPanel(times, int(codes[0]), treated, int(counts.sum()), len(of_units), cohorts, stand_in)
    return panel, replace(sample, columns=sample.columns | columns)


def _starts(did: DidConfig, sample: Sample, group_spec: VariableConfig, now: Array, units: Coded) -> Array:
    """When each row's unit is first treated, or infinity."""
    assert did.time and did.start
    if did.start in sample.columns and _is_flag(values := sample.numbers(Name(did.start))) and not _is_flag(now):
        first = np.full(len(units.levels), np.inf)
        np.minimum.at(first, units.codes[values == 1], now[values == 1])
        starts = first[units.codes]
        sample.refuse((values == 0) & (now > starts), f"'{did.start}' has switched off again", _LASTING)
    elif did.start in sample.columns:
        check_dates(call(">=", Name(did.time), Name(did.start)), sample.dates, sample.columns)
        starts = np.where((values <= now.max()) & ~((values == 0) & (now.min() > 0)), values, np.inf)
    elif did.group and typed_number(did.start) is not None:
        starts = np.full(len(sample), typed_as(did.time, did.start, did.time in sample.dates))
    else:
        raise InputError(f"did.start '{did.start}' is not a column, so it must be a time, and did needs a group.")
    if did.group:
        group, _ = discrete_form(did.group, sample.columns[did.group], group_spec, forced=True)
        if not isinstance(group, Coded) or len(group.levels) != 2:
            raise InputError(f"did.group '{did.group}' must have exactly two values: untreated and treated.")
        starts = np.where(group.codes == 1, starts, np.inf)
    if not categorical(units.codes).lies_within(categorical(np.minimum(starts, 1e300))):
        raise InputError(
            f"'{did.group or did.start}' changes over time within a unit. A group or a start must be the same in all "
            "of a unit's rows. For a 0/1 column that marks the treated periods, give it as did.start, with no group."
        )
    return starts


def _is_flag(values: Array) -> bool:
    return bool(np.all((values == 0) | (values == 1)))


def _cohort_times(first: Array, since: Array, treated: Array) -> dict[str, Column]:
    """The reference is the untreated rows, and each cohort's last period before its start."""
    since, last = np.clip(since, -EVENT_WINDOW, EVENT_WINDOW), np.full(first.max() + 1, -EVENT_WINDOW)
    np.maximum.at(last, first[since < 0], since[since < 0])
    own = treated & (since != last[first])
    cells = categorical(np.where(own, first * (2.0 * EVENT_WINDOW + 1) + since + EVENT_WINDOW, -1))
    if len(cells.levels) > MAX_LEVELS:
        raise InputError(
            f"the starts and periods make {len(cells.levels):,} pairs, and the limit is {MAX_LEVELS:,}. "
            "Use longer periods, such as years for months."
        )
    return {COHORT_TIME: cells, SINCE: np.where(own, since, np.nan)}


_LASTING = (
    "A did takes a treatment to last, since the periods after it ends are neither treated nor untouched. "
    "Filter those rows out."
)
