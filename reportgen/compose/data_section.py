"""Where the rows came from, what they hold, and which were left out."""

from collections.abc import Iterator

import numpy as np

from reportgen.compose import cells
from reportgen.compose.builder import Builder
from reportgen.compose.cells import with_unit
from reportgen.data.table import FRAME_SOURCE
from reportgen.design.variables import Variable
from reportgen.document.blocks import Block, Cell, Column, Row
from reportgen.study.analysis import Study
from reportgen.study.dataset import Dataset
from reportgen.study.summary import described_variables
from reportgen.syntax.parser import parse
from reportgen.wording.catalogue import capitalised
from reportgen.wording.notes import cause_text, note_text
from reportgen.wording.numbers import PERCENT, Unit, places_for
from reportgen.wording.scope import scope
from reportgen.wording.speaker import Speaker

TOLD_WITH_DATA = ("stored_column", "merged_spellings")
MOST_LEVELS = 12
MODELS_PER_TABLE = 6


def data_section(build: Builder, study: Study) -> Iterator[Block]:
    described, flow = list(_described(build, study)), list(_flow(build, study))
    source, *rest = source_sentences(build, study)
    yield from build.paragraph(
        [
            source,
            build.pointer("pointer.variables", described, attaches=True),
            *rest,
            build.pointer("pointer.flow", flow),
        ]
    )
    yield from (*described, *flow)


def _described(build: Builder, study: Study) -> Iterator[Block]:
    variables = described_variables(study)
    if numbers := [variable for variable in variables if not variable.levels]:
        columns = [
            Column(build.say("column.variable"), "label"),
            *build.columns("column.rows", "column.mean", "column.sd"),
        ]
        columns += build.columns("column.min", "column.median", "column.max")
        weighted = any(variable.weights is not None for variable in numbers)
        uneven = len({analysis.model.count for analysis in study.analyses}) > 1
        notes = [build.say("data.numbers_note", weighted=weighted)] if weighted or uneven else []
        yield build.table(build.say("data.numbers"), columns, [_numeric_row(build, v) for v in numbers], notes)
    if rows := [row for variable in variables if variable.levels for row in _level_rows(build, variable)]:
        columns = [
            Column(build.say("column.variable"), "label"),
            Column(build.say("column.rows")),
            Column(build.say("column.share", weighted=any(v.weights is not None for v in variables if v.levels))),
        ]
        yield build.table(build.say("data.categories"), columns, rows)


def source_sentences(build: Builder, study: Study) -> Iterator[str]:
    names, rows, data = build.names, study.dataset.rows, study.dataset
    total = len(rows) + sum(drop.rows for drop in rows.dropped)
    source = build.words.phrase("data.frame") if study.dataset.source == FRAME_SOURCE else study.dataset.source
    yield build.say("data.source", count=build.numbers.count(total), source=source)
    yield filter_sentence(build, data)
    for name, text in data.derived.items():
        yield build.say(
            "data.derived",
            column=names.label(name),
            plural=names.is_plural(name),
            expression=names.expression(parse(text)),
        )
    if not any(drop.cause == "missing" for analysis in study.analyses for drop in analysis.model.setup.sample.dropped):
        yield build.say("data.complete")
    for analysis in study.analyses:
        speaker = Speaker(names, analysis.model)
        yield from (note_text(speaker, note) for note in analysis.notes if note.code in TOLD_WITH_DATA)


def filter_sentence(build: Builder, data: Dataset) -> str:
    if not data.filter:
        return ""
    undecided, count = sum(drop.rows for drop in data.rows.lost), build.numbers.count
    slots = {"count": count(len(data.rows)), "undecided": count(undecided) if undecided else ""}
    slots["total"] = count(len(data.rows) + sum(drop.rows for drop in data.rows.dropped))
    return build.say(
        "data.kept" if data.rows.dropped else "data.all_kept", scope=scope(build.names, data.filter), **slots
    )


def _numeric_row(build: Builder, variable: Variable) -> Row:
    names, unit = build.names, build.names.unit_of(variable)
    label = Cell(with_unit(build, names.label(variable.name), unit))
    plain = Unit(multiple=unit.multiple, grouping=unit.grouping)
    places = max(places_for(variable.sd, 3), round(np.log10(unit.multiple)))
    values = (variable.mean, variable.sd, variable.low, variable.quantiles[50], variable.high)
    numbers = [
        cells.number(names, value, 0 if index > 1 and variable.whole and value.is_integer() else places, plain)
        for index, value in enumerate(values)
    ]
    if variable.is_date:
        numbers = [numbers[1] if index == 1 else Cell(names.date(value)) for index, value in enumerate(values)]
    return Row((label, cells.count(names, len(variable.values)), *numbers))


def _level_rows(build: Builder, variable: Variable) -> Iterator[Row]:
    names, label = build.names, capitalised(build.names.label(variable.name))

    def row(text: str, codes: list[int], indented: bool) -> Row:
        share = cells.number(names, 100 * float(variable.shares[codes].sum()), 1, PERCENT)
        return Row((Cell(text), cells.count(names, int(variable.counts[codes].sum())), share), indented=indented)

    if len(variable.levels) == 2:
        # One share fixes the other.
        yield row(
            build.words.phrase("brief_label.at", variable=label, value=names.value(variable, 1)),
            [1],
            False,
        )
        return
    codes = list(range(len(variable.levels)))
    commonest = sorted(np.argsort(-variable.shares, kind="stable")[: MOST_LEVELS - 2].tolist())
    shown = codes if len(codes) <= MOST_LEVELS else commonest
    yield Row((Cell(label),), "heading")
    yield from (row(names.value(variable, code), [code], True) for code in shown)
    if rest := sorted(set(codes) - set(shown)):
        yield row(build.words.phrase("data.others", count=len(rest)), rest, True)


def _flow(build: Builder, study: Study) -> Iterator[Block]:
    names = build.names
    if not any(analysis.model.setup.sample.lost for analysis in study.analyses):
        return
    for start in range(0, len(study.analyses), MODELS_PER_TABLE):
        group = study.analyses[start : start + MODELS_PER_TABLE]
        lost = [
            {cause_text(names, drop): drop.rows for drop in analysis.model.setup.sample.dropped} for analysis in group
        ]
        used = [analysis.model.count for analysis in group]
        totals = [cells.count(names, n + sum(causes.values())) for n, causes in zip(used, lost, strict=True)]
        rows = [Row((Cell(build.say("data.available")), *totals))]
        for cause in dict.fromkeys(cause for causes in lost for cause in causes):
            counts = (cells.count(names, causes.get(cause, 0)) for causes in lost)
            rows.append(Row((Cell(capitalised(cause)), *counts), indented=True))
        rows.append(Row((Cell(build.say("data.used")), *(cells.count(names, n) for n in used)), "summary"))
        columns = [
            Column(build.say("column.cause"), "label"),
            *(Column(names.model(analysis.spec)) for analysis in group),
        ]
        yield build.table(build.say("data.flow"), columns, rows, [build.say("data.flow_note")])
