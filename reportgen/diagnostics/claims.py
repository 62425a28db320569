"""Checks on what the findings would lead a reader to believe."""

from collections.abc import Iterable, Iterator
from itertools import permutations

import numpy as np

from reportgen.design.columns import Coded, categorical, thinned
from reportgen.diagnostics.clusters import can_test_trends
from reportgen.diagnostics.form import MOST_GROUPS
from reportgen.diagnostics.note import DesignColumn, Note, Share, Value, labels
from reportgen.effects.curves import THIN_ROWS
from reportgen.effects.did import EventStudy
from reportgen.effects.engine import Model
from reportgen.effects.findings import Finding, Interaction
from reportgen.effects.predictions import Prediction, outside_data, value_range
from reportgen.effects.readings import Reading
from reportgen.models.fit import Assumption


def intercept_outside_data(model: Model, readings: list[Reading]) -> Iterator[Note]:
    for reading in readings[:1]:
        if reading.at and not (reading.moves or reading.is_cutpoint) and (outside := outside_data(model, reading.at)):
            yield Note("intercept_outside_data", {"outside": outside[0]})


def extrapolation(predictions: Iterable[Prediction]) -> Iterator[Note]:
    for number, prediction in enumerate(predictions, 1):
        scenario: dict[str, object] = {"scenario": prediction.scenario.name or str(number)}
        for outside in prediction.outside:
            yield Note("extrapolation", scenario | {"outside": outside})
        if prediction.unseen:
            yield Note("extrapolation", scenario | {"variables": labels(*prediction.unseen)}, variant="combination")


def turning_points(model: Model, findings: Iterable[Finding]) -> Iterator[Note]:
    """A parabola always turns somewhere. It is a real U only if the slopes at both ends of the data say so."""
    for finding in findings:
        turn, variable = next((turn for turn in finding.turns if not turn.at), None), model.variables[finding.variable]
        if turn is None or finding.slope is None:
            continue
        facts = {"variable": labels(finding.variable), "value": Value(variable, turn.value), "peak": turn.peak}
        facts |= {"low": Value(variable, variable.low), "high": Value(variable, variable.high)}
        ends = [
            stretch.direction * (not stretch.thin)
            for stretch in (finding.slope.stretches[0], finding.slope.stretches[-1])
        ]
        if not turn.inside:
            yield Note("turning_point_outside_data", facts, about=finding.variable)
        elif ends[0] * ends[1] != -1:
            yield Note("unsupported_turn", facts, about=finding.variable)


def thin_ranges(model: Model, interactions: Iterable[Interaction]) -> Iterator[Note]:
    """A stretch of a moderator where the direction looks clear but few rows lie, or where one group has none."""
    for interaction in interactions:
        for trace in interaction.traces:
            name, along = trace.moves[0].variable, model.variables[trace.along]
            for stretch in trace.clear if len(trace.stretches) > 1 else ():
                rows, inside = stretch.rows, (along.values >= stretch.low) & (along.values <= stretch.high)
                if model.variables[name].levels:
                    raised = int(model.variables[name].values[inside].sum())
                    rows = min(raised, rows - raised)
                if rows < (3 if model.variables[name].levels else THIN_ROWS):
                    facts = {"variable": labels(name), "moderator": labels(trace.along), "rows": rows}
                    facts |= {"low": Value(along, stretch.low), "high": Value(along, stretch.high)}
                    variant = "group" if model.variables[name].levels else "number"
                    yield Note("thin_data", facts, about=name, variant=variant)


def poor_overlap(model: Model, interactions: Iterable[Interaction], focus: list[str]) -> Iterator[Note]:
    """A gap between groups rests on the form of the model wherever one of them has no rows."""
    pairs = {(pair.first, pair.second): 0.5 for pair in interactions}  # each line is extended over every row
    numbers = [name for name, variable in model.variables.items() if not variable.levels]
    two_groups = [name for name in focus if len(model.variables[name].levels) == 2]
    apart = {(number, group): 0.0 for group in two_groups for number in numbers if _are_apart(model, number, group)}
    for (first, second), most in (pairs | apart).items():
        number, group = model.variables[first], model.variables[second]
        if number.levels or second not in focus or not 1 < len(group.levels) <= MOST_GROUPS:
            continue
        ranges = (value_range(model, number.name, {group.name: code}) for code in range(len(group.levels)))
        beyond = [np.mean((number.values < low) | (number.values > high)) for low, high in ranges]
        if max(beyond) > most and group.counts[code := int(np.argmax(beyond))] >= THIN_ROWS:
            facts = {"variable": labels(group.name), "moderator": labels(number.name), "level": Value(group, code)}
            yield Note("thin_data", facts | {"share": Share(float(max(beyond)))}, group.name, "overlap")


def _are_apart(model: Model, number: str, group: str) -> bool:
    """Whether two groups share no range of a number, unless it is constant in one, as a dose is among the untreated."""
    rows = thinned(model.count, 5000)
    first, second = (model.rows[number][rows][model.rows[group][rows] == code] for code in (0, 1))
    if min(len(first), len(second)) < THIN_ROWS or not (np.ptp(first) and np.ptp(second)):
        return False
    return bool(first.max() < second.min() or second.max() < first.min())


def instruments(model: Model) -> Iterator[Note]:
    found = model.fit.anderson_rubin
    variant = "" if not found else "empty" if found.is_empty else "unbounded" if found.estimate.unbounded else "bounded"
    for stage in (stage for stage in model.fit.first_stages if stage.is_weak):
        facts: dict[str, object] = {
            "term": DesignColumn(stage.term),
            "statistic": stage.test.statistic if stage.test else None,
        }
        facts["single"] = len(stage.instruments) == 1
        yield Note("weak_instrument", facts, variant=variant)
    if model.rejects(test := model.fit.overidentification):
        yield Note("instruments_disagree", {"test": test})


def unmet_assumption(assumption: Assumption | None, focus: list[str]) -> Iterator[Note]:
    for term, test in assumption.failing.items() if assumption else ():
        assert assumption
        about = next((name for name in term.variables if name in focus), term.variables[0])
        yield Note(assumption.kind, {"variable": labels(*term.variables), "test": test, "column": term.name}, about)


def pre_trend(model: Model, study: EventStudy) -> Iterator[Note]:
    if model.rejects(study.pre_trend) and can_test_trends(model, study):
        yield Note("pre_trend", {"test": study.pre_trend})


def staggered_timing(model: Model, focus: list[str]) -> Iterator[Note]:
    """A flag that units switch on at different times, under effects for both the unit and the time."""
    many = {name: v.column for name, v in model.variables.items() if isinstance(v.column, Coded) and len(v.levels) > 2}
    effects = [*model.problem.absorb.values(), *many.values()]
    for name in (name for name in focus if len(model.variables[name].levels) == 2):
        for unit, time in permutations(effects[:4], 2):
            if not isinstance(time.levels[0], str) and (count := _starts(model.rows[name] == 1, unit, time)) > 1:
                yield Note("staggered_timing", {"variable": labels(name), "count": count}, about=name)
                break


def _starts(treated: np.ndarray, unit: Coded, time: Coded) -> int:
    """How many different times units switch on at, or none if a switch back is common."""
    times = time.spread(np.array(time.levels))
    first_on, last_off = np.full(len(unit.levels), np.inf), np.full(len(unit.levels), -np.inf)
    np.minimum.at(first_on, unit.codes[treated], times[treated])
    np.maximum.at(last_off, unit.codes[~treated], times[~treated])
    switching = np.isfinite(first_on) & np.isfinite(last_off)
    lasting = switching & (first_on > last_off)
    return len(categorical(first_on[lasting]).levels) if lasting.sum() >= max(0.9 * switching.sum(), 2) else 0
