"""Totals under each change, as a table and a chart."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from reportgen.compose import cells, plotting
from reportgen.compose.builder import Builder, Drawing
from reportgen.compose.observations import may_draw
from reportgen.document.blocks import Block, Cell, Column, Row, Table
from reportgen.document.charts import Chart
from reportgen.models.estimate import Estimate
from reportgen.models.scales import PERCENT as PERCENT_SCALE
from reportgen.study.analysis import Analysis
from reportgen.wording.catalogue import capitalised
from reportgen.wording.numbers import PERCENT, Unit, effect_places
from reportgen.wording.speaker import Speaker
from reportgen.wording.what_if import Totals, for_each, premise


def totals_of(build: Builder, analysis: Analysis) -> list[Totals]:
    return [Totals(build.names, found, shift) for found in analysis.requests.what_ifs for shift in found.shifts]


def what_if_blocks(build: Builder, analysis: Analysis) -> Iterator[Block]:
    speaker, totals = Speaker(build.names, analysis.model), totals_of(build, analysis)
    table, figures = _table(build, speaker, totals), build.figures([chart(speaker, totals)])
    pointers = [build.pointer("what_if.pointer", [table]), build.pointer("what_if.chart_pointer", figures)]
    yield from build.paragraph([*pointers, *map(for_each, totals)])
    yield from (table, *figures)


def _label(speaker: Speaker, totals: Totals, alike: bool) -> str:
    return (
        totals.name
        if alike or totals.is_named_for_its_total
        else speaker.say("what_if.row", name=totals.name, total=totals.label)
    )


def _table(build: Builder, speaker: Speaker, every: Sequence[Totals]) -> Table:
    names, rows = build.names, []
    for totals in every:
        shift, unit, between = totals.shift, totals.unit, names.difference_unit(totals.unit)
        gap, percent = cells.number(names, shift.difference.value, totals.places, between, signed=True), Cell()
        if shift.percent and totals.has_percent:
            percent = cells.number(names, shift.percent.value, effect_places(shift.percent)[0], PERCENT, signed=True)
        if totals.leads_with_percent:
            percent = _with_interval(build, percent, totals.lead, PERCENT)
        elif totals.found.moved:
            gap = _with_interval(build, gap, totals.lead, between)
        ends = (cells.number(names, end, totals.places, unit) for end in totals.ends)
        label = cells.with_unit(build, totals.label, replace(unit, symbol=""))
        rows.append(Row((Cell(totals.name), Cell(capitalised(label)), *ends, gap, percent)))
    columns = [Column(build.say(key), "label") for key in ("what_if.column.change", "what_if.column.total")]
    columns += build.columns(
        "what_if.column.before", "what_if.column.after", "column.difference", "what_if.column.percent"
    )
    if not any(totals.has_percent for totals in every):
        columns, rows = columns[:-1], [replace(row, cells=row.cells[:-1]) for row in rows]
    model = speaker.model
    notes = [
        build.say("table.beneath", intervals=True),
        speaker.say("what_if.note", logged=bool(model.meaning.log_unit)),
        speaker.say("what_if.unweighted") if speaker.spec.weights and not model.outcome.trials else "",
        *dict.fromkeys(premise(speaker, totals.found) for totals in every if totals.found.moved),
    ]
    return build.table(speaker.say("what_if.table"), columns, rows, notes)


def _with_interval(build: Builder, cell: Cell, estimate: Estimate, unit: Unit) -> Cell:
    ranged = cells.over(build.names, estimate, "intervals", unit, effect_places(estimate)[1], starred=False)
    return replace(cell, below=ranged.below, below_values=ranged.below_values)


def chart(speaker: Speaker, every: Sequence[Totals]) -> Drawing | None:
    """In percent, so that totals of different things share an axis. One change needs no chart."""
    shown = [
        each for each in every if each.has_percent and each.found.moved and may_draw(speaker.names, each.found.count)
    ]
    percents = [each.shift.percent for each in shown if each.shift.percent]
    if len(shown) < 2:
        return None
    alike = len({each.label for each in shown}) == 1
    texts = tuple(speaker.amounts(percent, PERCENT_SCALE)["signed_bare"] for percent in percents)
    marks = plotting.whiskers(range(len(shown)), percents, 1, horizontal=True, bars=True, texts=texts)
    axis = plotting.axis(speaker.names, speaker.say("what_if.axis", total=shown[0].label if alike else ""), PERCENT)
    panel = plotting.forest(axis, (_label(speaker, each, alike) for each in shown), marks)
    return speaker.say("what_if.figure"), Chart((panel,)), speaker.say("figure.intervals")
