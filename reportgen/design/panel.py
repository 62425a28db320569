"""The treatment of a difference-in-differences over many periods, as columns."""

from dataclasses import dataclass, replace

import numpy as np

from reportgen.config.model import DidConfig
from reportgen.config.variable import VariableConfig
from reportgen.design.columns import Array, Coded, categorical, level_text, typed_number
from reportgen.design.dates import check_dates, typed_as
from reportgen.design.levels import discrete_form
from reportgen.design.sample import Sample
from reportgen.errors import InputError, listing
from reportgen.syntax.formula import Formula
from reportgen.syntax.tree import Name, call, names

# No header can hold a backtick and be used in a config, so these names never clash with a user's.
TREATMENT = "`treatment`"
EVENT = "`event`"
# Periods further than this from the start are pooled, which bounds the size of the event study.
EVENT_WINDOW = 24


@dataclass(frozen=True, eq=False)
class TreatedPanel:
    times: Coded
    start: int  # the code of the first treated time
    treated: Array  # whether each row's unit is ever treated
    treated_units: int
    units: int

    def with_treatment(self, sample: Sample) -> Sample:
        return replace(
            sample, columns=sample.columns | {TREATMENT: 1.0 * self.treated * (self.times.codes >= self.start)}
        )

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


def make_panel(did: DidConfig, sample: Sample, group_spec: VariableConfig) -> TreatedPanel:
    assert did.unit and did.time and did.start
    times, units = sample.times(did.time), categorical(sample.columns[did.unit])
    treated = np.ones(len(sample), dtype=bool)
    if did.group:
        group, _ = discrete_form(did.group, sample.columns[did.group], group_spec, forced=True)
        if not isinstance(group, Coded) or len(group.levels) != 2:
            raise InputError(f"did.group '{did.group}' must have exactly two values: untreated and treated.")
        treated = group.codes == 1
    if did.start in sample.columns:
        check_dates(call(">=", Name(did.time), Name(did.start)), sample.dates, sample.columns)
        starts = sample.numbers(Name(did.start))
        treated &= (starts <= times.levels[-1]) & ~((starts == 0) & (float(times.levels[0]) > 0))
        dates = np.unique(starts[treated])
    elif did.group and typed_number(did.start) is not None:
        dates = np.array([typed_as(did.time, did.start, did.time in sample.dates)])
    else:
        raise InputError(f"did.start '{did.start}' is not a column, so it must be a time, and did needs a group.")
    if len(dates) > 1:
        raise InputError(
            f"treatment starts at {len(dates)} different times ({listing(map(level_text, dates), 5)}). {_STAGGERED}"
        )
    share = np.bincount(units.codes, treated) / np.bincount(units.codes)
    if np.any(share % 1):
        raise InputError(
            f"'{did.group or did.start}' changes over time within a unit. It must mark the same units in every "
            f"period, and did.start says when they are treated. {_STAGGERED}"
        )
    if not 0 < share.sum() < len(share):
        raise InputError(f"{share.sum():.0f} of the {len(share):,} units are treated. Both kinds are needed.")
    start = int(np.searchsorted(np.array(times.levels), dates[0]))
    if not (times.codes[treated] < start).any() or not (times.codes[treated] >= start).any():
        raise InputError(f"treated units need rows both before did.start ({did.start}) and from it on. Check start.")
    return TreatedPanel(times, start, treated, int(share.sum()), len(share))


_STAGGERED = (
    "With staggered starts the two-way estimate compares late units with ones already treated, and is biased. "
    "Fit one model for each start date, filtered to that cohort and the units never treated."
)
