"""A finding in each subgroup: a forest plot with its numbers, which a workbook gets as a table."""

from dataclasses import replace

import numpy as np

from reportgen.answers.answer import Answer
from reportgen.compose import cells, observations, plotting
from reportgen.compose.builder import Builder
from reportgen.document.blocks import Block, Cell, Column, Figure, Row
from reportgen.document.charts import Axis, Chart, Estimates, Panel, Rule
from reportgen.models.estimate import NOT_ESTIMABLE, Estimate
from reportgen.wording import scrutiny
from reportgen.wording.catalogue import capitalised
from reportgen.wording.speaker import Speaker


def subgroup_figures(build: Builder, speaker: Speaker, answer: Answer) -> list[Block]:
    if not (shown := [effect for found in answer.splits for effect in found.effects.values()]):
        return []
    names, scale = build.names, shown[0].scale
    overall, unit = answer.model.effect(answer.effect.at, answer.effect.moves, scale).estimate, speaker.unit(scale)
    places = cells.places_in_table(overall, unit)
    labels, texts, estimates, rows, headings = [], [], [], [], list[float]()

    def add(label: str, count: int, found: Estimate) -> None:
        number = cells.inline(names, replace(found, p_value=np.nan), unit, places)
        labels.append(
            build.words.phrase(
                "subgroups.row", group=label, count=build.numbers.count(count), lacking=not found.estimable
            )
        )
        texts.append(number.text if found.estimable else "")
        estimates.append(found)
        rows.append(Row((Cell(label), cells.count(names, count), number, Cell()), indented=bool(headings)))

    add(build.say("brief_label.overall"), answer.model.count, overall)
    for found in answer.splits:
        by, voice = found.partition.by, speaker.including(found.partition.by)
        headings.append(float(len(labels)))
        labels.append(names.heading(by.name))
        texts.append(scrutiny.p_text(speaker, found))
        estimates.append(NOT_ESTIMABLE)
        p = Cell(build.numbers.p_value(found.p_value), found.p_value) if found.test else Cell()
        rows.append(Row((Cell(capitalised(labels[-1])), Cell(), Cell(), p)))
        for code, count in enumerate(by.counts.tolist()):
            drawn = code in found.effects and observations.may_draw(names, count)
            add(
                capitalised(voice.level_alone(by, code)),
                count,
                found.effects[code].estimate if drawn else NOT_ESTIMABLE,
            )
    values, low, high = plotting.parts(estimates, unit.multiple)
    marks = Estimates(plotting.floats(range(len(labels))), values, low, high, horizontal=True, texts=tuple(texts))
    ratio = speaker.phrase(answer.model.meaning.ratio, many=False) if scale.is_ratio else ""
    x = Axis(capitalised(ratio), log=True) if ratio else plotting.difference_axis(speaker)
    panel = Panel(x, replace(plotting.rows_axis(labels), headings=tuple(headings)), (Rule(x=overall.null), marks))
    difference = "" if answer.shape == "did" else speaker.slots(answer.effect)["difference"]
    caption = speaker.say("subgroups.caption", ratio=ratio, difference=difference)
    columns = [Column(build.say("subgroups.column"), "label"), Column(build.say("column.rows")), Column(x.label)]
    table = build.table(caption, [*columns, Column(build.say("subgroups.p_column"))], rows)
    figures = build.figures([(caption, Chart((panel,)), speaker.say("subgroups.note"))])
    return [replace(figure, table=table) for figure in figures if isinstance(figure, Figure)]
