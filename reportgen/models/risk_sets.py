"""Who is at risk when each event happens, as running sums. Also Kaplan and Meier's curve, which needs no more."""

from dataclasses import dataclass

import numpy as np

from reportgen.design.columns import Array
from reportgen.models.outcome import Durations


class RiskSets:
    """A slot is a time with an event, within a stratum. A row is at risk in the slots from `first` to before `last`."""

    def __init__(self, start: Array | None, end: Array, events: Array, strata: Array | int = 0) -> None:
        times = np.unique(end[events])
        base = np.asarray(strata, dtype=np.int64) * (len(times) + 1)

        def places(values: Array) -> Array:
            return base + np.searchsorted(times, values, side="right")

        slots = np.unique(places(end)[events])
        self.times, self.strata = times[slots % (len(times) + 1) - 1], slots // (len(times) + 1)
        self.first = np.searchsorted(
            slots, places(np.full(len(end), -np.inf) if start is None else start), side="right"
        )
        self.last = np.searchsorted(slots, places(end), side="right")
        self.events = np.flatnonzero(events)
        self.slot = self.last[self.events] - 1  # of each event

    def at_risk(self, values: Array) -> Array:
        """The sum over each slot's rows, taken from the end, where the sums are small."""
        size = len(self.times) + 1
        return np.cumsum((np.bincount(self.last, values, size) - np.bincount(self.first, values, size))[::-1])[-2::-1]

    def of_events(self, values: Array) -> Array:
        """The sum in each slot, of one value for each event."""
        return np.bincount(self.slot, values, len(self.times))

    def while_at_risk(self, values: Array) -> Array:
        """For each row, the sum of one value for each slot."""
        running = np.r_[0, np.cumsum(values)]
        return running[self.last] - running[self.first]


@dataclass(frozen=True, eq=False)
class Survival:
    """From each of the `times` on. The error is Greenwood's, of the log of the chance."""

    times: Array
    chances: Array
    errors: Array

    def at(self, times: Array | float) -> Array:
        return np.r_[1, self.chances][np.searchsorted(self.times, times, side="right")]

    @property
    def median(self) -> float:
        """NaN if over half outlast the data."""
        return float(np.r_[self.times[self.chances <= 0.5 + 1e-12], np.nan][0])


def kaplan_meier(
    durations: Durations, events: Array, weights: Array | None = None, rows: Array | slice = slice(None)
) -> Survival:
    start, end, events = (
        None if durations.start is None else durations.start[rows],
        durations.end.values[rows],
        events[rows] > 0,
    )
    sets, w = RiskSets(start, end, events), np.ones(len(end)) if weights is None else weights[rows]
    at_risk, lost = sets.at_risk(w), sets.of_events(w[sets.events])
    hazard = np.minimum(lost / at_risk, 1)
    with np.errstate(divide="ignore", invalid="ignore"):
        variance = np.cumsum(hazard / (1 - hazard) * sets.at_risk(w**2) / at_risk**2)
    return Survival(sets.times, np.cumprod(1 - hazard), np.sqrt(variance))
