"""A finding, and a scenario, for each category of the outcome or at each time."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from reportgen.answers.answer import Answer
from reportgen.compose import cells, observations, plotting
from reportgen.compose.builder import Builder, Drawing
from reportgen.document.blocks import Cell, Column, Row, Table
from reportgen.document.charts import Chart
from reportgen.effects.moves import At, Moves
from reportgen.study.analysis import Analysis
from reportgen.wording.catalogue import capitalised
from reportgen.wording.parts import shift
from reportgen.wording.speaker import Speaker

MOST_PANELS, MOST_LEVELS, UPRIGHT = 4, 12, 5


def part_name(speaker: Speaker) -> str:
    time = speaker.model.outcome.time
    return capitalised(speaker.category(quoted=False) if time is None else speaker.moment(time))


def part_columns(speaker: Speaker, analysis: Analysis) -> list[Column]:
    group = speaker.say("parts.column", timed=bool(analysis.model.outcome.durations))
    return [Column(part_name(speaker.of(part.model)), group=group) for part in analysis.parts]


def category_chart(speaker: Speaker, answers: Sequence[Answer]) -> Drawing | None:
    """One panel for each finding."""
    drawable = [a for a in answers if a.parts and observations.may_compare(speaker, a.effect.moves)]
    if not drawable:
        return None
    labels, panels = [part_name(speaker.of(model)) for model in speaker.model.parts], []
    for answer in drawable[:MOST_PANELS]:
        marks = plotting.marks(speaker, {model.outcome.modelled: effect for model, effect in answer.parts})
        marks = replace(marks, texts=tuple(shift(speaker, answer, effect, bare=True) for _, effect in answer.parts))
        title = " ".join([" × ".join(map(speaker.short, answer.effect.moves)), speaker.where(answer.effect.at)]).strip()
        panels.append(replace(plotting.forest(plotting.difference_axis(speaker), labels, marks), title=title))
    caption = speaker.say("parts.figure", outcome=speaker.names.with_article(speaker.outcome))
    note = speaker.say("parts.figure_note", cut=len(panels) < len(drawable), many=len(panels) > 1)
    return caption, Chart(tuple(panels), share_x=True, share_y=True, columns=min(len(panels), 2)), note


def _comparisons(answer: Answer) -> Iterator[tuple[At, Moves]]:
    levels = sorted(answer.levels, key=lambda effect: effect.moves[0].end)[:MOST_LEVELS]
    return ((effect.at, effect.moves) for effect in levels or [answer.effect])


def parts_table(build: Builder, speaker: Speaker, analysis: Analysis, answers: Sequence[Answer]) -> Iterator[Table]:
    rows = []
    for at, moves in (comparison for answer in answers if analysis.parts for comparison in _comparisons(answer)):
        found = [part.model.effect(at, moves) for part in analysis.parts]
        row = [effect.estimate for effect in found]
        numbers = (
            cells.stacked(build.names, e.estimate, "intervals", speaker.unit(e.scale), beside=row) for e in found
        )
        rows.append(Row((Cell(" ".join([" × ".join(map(speaker.short, moves)), speaker.where(at)]).strip()), *numbers)))
    if rows:
        columns = [Column(build.say("column.comparison"), "label"), *part_columns(speaker, analysis)]
        timed = bool(analysis.model.outcome.durations)
        notes = [build.say("table.beneath", intervals=True), build.say("parts.table_note", timed=timed)]
        yield build.table(speaker.say("parts.table", timed=timed), columns, rows, notes, len(analysis.parts) > UPRIGHT)
