"""Difference-in-differences: two groups in two periods, or an event study over many."""

from dataclasses import dataclass, replace

import numpy as np

from reportgen.config.model import DidConfig
from reportgen.design.panel import COHORT_TIME, EVENT, EVENT_WINDOW, SINCE, TREATMENT, TreatedPanel, controls
from reportgen.effects.engine import Effect, Model
from reportgen.effects.moves import Move
from reportgen.errors import InputError
from reportgen.models.cohorts import CohortFit
from reportgen.models.estimate import Estimate, JointTest
from reportgen.syntax.formula import parse_formula
from reportgen.syntax.tree import Name

MOST_LEADS = 5  # in a test of earlier trends where starts differ. Further ones rest on ever fewer units


@dataclass(frozen=True)
class TwoByTwo:
    group: str
    period: str
    effect: Effect
    means: dict[tuple[int, int], Estimate]  # by group, then period
    changes: tuple[Effect, Effect]  # over time, for the untreated and the treated
    gaps: tuple[Effect, Effect]  # between the groups, before and after

    @property
    def counterfactual(self) -> float:
        """The treated group afterwards, had it moved like the other."""
        before, other_before, other_after = (self.means[cell].value for cell in ((1, 0), (0, 0), (0, 1)))
        return (
            before * other_after / other_before if self.effect.scale.is_percent else before + other_after - other_before
        )


@dataclass(frozen=True)
class EventStudy:
    time: str
    start: float
    reference: float  # the last time before the start
    effect: Effect
    events: dict[float, Estimate]  # by time, on the report's scale
    pre_trend: JointTest | None
    treated_units: int
    units: int
    pooled: bool  # whether the first and last estimates stand for all periods beyond them
    cohorts: dict[float, int]
    stand_in: float | None
    two_way: Estimate | None = None  # where starts differ, and so the times are periods since the start


def two_by_two(model: Model, group: str, period: str) -> TwoByTwo:
    for name in (group, period):
        if name not in model.variables or len(model.variables[name].levels) != 2:
            raise InputError(f"did needs '{name}' to be in the formula and to have exactly two values.")
    if period not in model.design.partners(group):
        raise InputError(f"did needs the interaction of its two columns. Write {group} * {period} in the formula.")
    across, over = Move(group, "between", start=0, end=1), Move(period, "between", start=0, end=1)
    return TwoByTwo(
        group,
        period,
        model.effect({}, (over, across)),
        {(g, p): model.level({group: g, period: p}) for g in (0, 1) for p in (0, 1)},
        (model.effect({group: 0}, (over,)), model.effect({group: 1}, (over,))),
        (model.effect({period: 0}, (across,)), model.effect({period: 1}, (across,))),
    )


def event_study(model: Model, did: DidConfig, panel: TreatedPanel) -> EventStudy:
    if len(panel.cohorts) > 1:
        return _staggered(model, did, panel)
    formula = controls(parse_formula(model.setup.spec.formula), did).plus((Name(EVENT),))
    study = Model.fitted(replace(model.setup, formula=formula, sample=panel.with_events(model.setup.sample)))
    times = [float(level) for level in panel.times.levels]
    codes = [int(level) for level in study.variables[EVENT].levels]
    moves = {code: (Move(EVENT, "between", start=0, end=index),) for index, code in enumerate(codes) if index}
    before = [study.gradient({}, move) for code, move in moves.items() if code < panel.start]
    return EventStudy(
        str(did.time),
        times[panel.start],
        times[panel.start - 1],
        model.effect({}, (Move(TREATMENT, "between", start=0, end=1),)),
        {times[code]: study.estimate({}, move) for code, move in moves.items()},
        study.fit.joint_test(np.array(before)) if before else None,
        panel.treated_units,
        panel.units,
        max(panel.start, len(times) - 1 - panel.start) > EVENT_WINDOW,
        panel.cohorts,
        panel.stand_in,
    )


def _staggered(model: Model, did: DidConfig, panel: TreatedPanel) -> EventStudy:
    # The outer periods rest on the few units that start first or last, however many there are in all.
    se, sample, move = model.problem.se, model.setup.sample, (Move(TREATMENT, "between", start=0, end=1),)
    errors = se.model_copy(update={"kind": "CR2"}) if model.fit.covariance.clusters else se
    full = CohortFit.of(replace(model.setup, errors=errors))
    since = np.asarray(sample.columns[SINCE])
    contrasts = {float(time): full.average(since == time) for time in np.unique(since[np.isfinite(since)])}
    events = {time: model.scale.of(full.fit.estimate(contrast)) for time, contrast in contrasts.items()}
    before = [contrasts[time] for time in events if time < 0 and not events[time].unbounded][-MOST_LEADS:]
    plain = replace(sample, columns={name: values for name, values in sample.columns.items() if name != COHORT_TIME})
    return EventStudy(
        str(did.time),
        0,
        -1,
        model.effect({}, move),
        events,
        full.fit.joint_test(np.array(before)) if before else None,
        panel.treated_units,
        panel.units,
        max(map(abs, contrasts)) == EVENT_WINDOW,
        panel.cohorts,
        panel.stand_in,
        Model.fitted(replace(model.setup, sample=plain)).estimate({}, move),
    )
