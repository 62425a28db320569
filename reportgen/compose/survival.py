"""Events and time at risk by group, and Kaplan–Meier curves with the numbers at risk."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from reportgen.answers.answer import Answer
from reportgen.compose import cells, observations, plotting
from reportgen.compose.builder import Builder, Drawing
from reportgen.compose.plotting import floats
from reportgen.design.columns import Array
from reportgen.design.sample import coded
from reportgen.document.blocks import Block, Cell, Column, Row, Table
from reportgen.document.charts import Chart, Counts, Line, Panel
from reportgen.effects.engine import Model
from reportgen.models.estimate import critical_value
from reportgen.models.outcome import Durations
from reportgen.models.risk_sets import Survival, kaplan_meier
from reportgen.wording.catalogue import capitalised
from reportgen.wording.numbers import CHANCE, PERCENT, Unit, places_for
from reportgen.wording.parts import lead_time
from reportgen.wording.speaker import Speaker

MOST_GROUPS, MOST_BANDS, MOST_STEPS = 6, 3, 150


class Group(NamedTuple):
    name: str
    rows: Array
    curve: Survival


def survival_blocks(build: Builder, speaker: Speaker, answers: Sequence[Answer]) -> Iterator[Block]:
    """By the first finding's groups, or else for all rows together."""
    model = speaker.model
    if not (durations := model.outcome.durations):
        return
    variables = (model.variables.get(answer.variable) for answer in answers)
    by = next((variable for variable in variables if variable and 1 < len(variable.levels) <= MOST_GROUPS), None)
    members = {speaker.say("brief_label.overall"): np.ones(model.count, bool)}
    members |= (
        {capitalised(speaker.level_name(by, code)): by.values == code for code in range(len(by.levels))} if by else {}
    )
    groups = [
        Group(name, rows, kaplan_meier(durations, model.outcome.values, model.problem.weights, rows))
        for name, rows in members.items()
        if observations.may_draw(build.names, int(np.count_nonzero(rows)))
    ]
    named = build.names.noun(by.name) if by else ""
    table = _table(build, speaker, durations, groups, named)
    figures = build.figures([] if _recurs(model) else [_curves(speaker, durations, groups[1:] or groups, named)])
    pointers = [build.pointer("survival.table_pointer", [table], by=named), build.pointer("survival.pointer", figures)]
    yield from build.paragraph(pointers)
    yield from (table, *figures)


def _recurs(model: Model) -> bool:
    """Whether a case can have the event again, so that a curve of all events is not one of survival."""
    if not model.outcome.durations or model.outcome.durations.start is None:
        return False
    clusters = coded(model.setup.sample.columns, model.problem.se.cluster).values()
    return any(np.bincount(by.codes, model.outcome.values).max() > 1 for by in clusters)


def _table(build: Builder, speaker: Speaker, durations: Durations, groups: list[Group], by: str) -> Table:
    names, model, unit = build.names, speaker.model, build.names.unit(durations.end.name)
    plain, time = Unit(multiple=unit.multiple), lead_time(model)
    lengths = durations.end.values - (0 if durations.start is None else durations.start)
    per = 10.0 ** max(np.ceil(np.log10(lengths.sum() * unit.multiple / model.outcome.values.sum())), 0)
    rows: list[Row] = []
    for name, members, curve in groups:
        events, at_risk = int(model.outcome.values[members].sum()), float(lengths[members].sum())
        rate = per * events / at_risk / unit.multiple if at_risk else np.nan
        numbers = [cells.count(names, int(np.count_nonzero(members))), cells.count(names, events)]
        numbers += [cells.number(names, at_risk, max(places_for(at_risk, 3), 0), plain), cells.number(names, rate, 2)]
        reached, places = (
            np.isfinite(curve.median),
            0 if durations.end.whole else max(places_for(durations.end.sd, 3), 0),
        )
        numbers.append(
            cells.number(names, curve.median, places, plain)
            if reached
            else Cell(build.words.phrase("survival.unreached"))
        )
        if time is not None:
            followed = durations.end.values[members].max() >= time
            numbers.append(cells.number(names, float(curve.at(time)), 3, CHANCE) if followed else Cell())
        rows.append(Row((Cell(name), *numbers), "summary" if not rows and groups[1:] else "body"))
    headers = [build.say(key) for key in ("column.rows", "table.events_count")]
    headers += [cells.with_unit(build, build.say("survival.at_risk"), unit)]
    headers += [
        build.say(
            "survival.rate",
            per=build.numbers.count(per) if per > 1 else "",
            unit=unit.plural if per > 1 else unit.singular,
        )
    ]
    headers += [cells.with_unit(build, build.say("survival.median"), unit)]
    headers += [] if time is None else [build.say("survival.to", time=speaker.moment(time))]
    note = speaker.say("survival.note", weighted=bool(speaker.spec.weights), intervals=durations.start is not None)
    columns = [Column(build.say("survival.group"), "label"), *map(Column, headers)]
    filled = build.say("imputed.counts") if model.setup.sample.draws else ""
    if _recurs(model):
        columns, rows = columns[:-1], [replace(row, cells=row.cells[:-1]) for row in rows]
        note = speaker.say("survival.recurring")
    return build.table(speaker.say("survival.table", by=by), columns, [*rows[1:], rows[0]], [note, filled])


def _steps(speaker: Speaker, durations: Durations, group: Group, banded: bool, multiple: float) -> Line:
    """The band is symmetric in the log of the cumulative hazard, and so stays between 0 and 1."""
    curve, last = group.curve, durations.end.values[group.rows].max()
    most = (
        MOST_STEPS
        if speaker.names.config.shows_rows
        else min(len(curve.times) // observations.FEWEST_ROWS + 1, MOST_STEPS)
    )
    kept = np.unique(np.linspace(len(curve.times) - 1, 0, min(len(curve.times), most)).round().astype(int))
    chances, knots = curve.chances[kept], np.r_[0, curve.times[kept], last]
    # A step that stood for several events would overstate survival all along its tread, so those are joined straight.
    stepped = len(kept) == len(curve.times)
    x = np.repeat(knots, 2)[1:-1] if stepped else knots
    with np.errstate(all="ignore"):
        spread = np.exp(critical_value(np.inf, speaker.model.setup.confidence) * curve.errors[kept] / -np.log(chances))
    y, low, high = (
        floats(np.repeat(np.r_[1, part], 2) if stepped else np.r_[1, part, np.r_[1, part][-1]], 100)
        for part in (chances, chances**spread, chances ** (1 / spread))
    )
    return Line(floats(x, multiple), y, low if banded else (), high if banded else ())


def _curves(speaker: Speaker, durations: Durations, groups: list[Group], by: str) -> Drawing:
    names, end = speaker.names, durations.end
    unit, banded = names.unit(end.name), len(groups) <= MOST_BANDS
    power = 10.0 ** np.floor(np.log10(end.high / 4))
    times = np.arange(0, end.high * 1.0001, power * max(size for size in (1, 2, 5) if size * power <= end.high / 4))
    lines = [
        replace(_steps(speaker, durations, group, banded, unit.multiple), series=series)
        for series, group in enumerate(groups)
    ]
    entered = np.full(len(end.values), -np.inf) if durations.start is None else durations.start
    rows = tuple(
        (
            name if groups[1:] else "",
            tuple(
                speaker.numbers.count(
                    np.sum((end.values[own] >= t) & (entered[own] <= t if t == 0 else entered[own] < t))
                )
                for t in times
            ),
        )
        for name, own, _ in groups
    )
    x = floats(times, unit.multiple)
    ticks = tuple((place, speaker.numbers.exact(round(place, 9), Unit())) for place in x)
    across = plotting.axis(names, names.label(end.name), unit, ticks=ticks, limits=(0, end.high * unit.multiple))
    up = plotting.axis(names, speaker.say("survival.axis"), PERCENT, limits=(0, 100))
    panel = Panel(across, up, (*lines, Counts(speaker.say("survival.numbers"), x, rows)))
    return (
        speaker.say("survival.figure", by=by if groups[1:] else ""),
        Chart((panel,)),
        speaker.say("survival.figure_note", bands=banded, pooled=not names.config.shows_rows),
    )
