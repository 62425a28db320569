"""Where the rows came from, what they hold, and which were left out."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from reportgen.compose import cells
from reportgen.compose.builder import Builder
from reportgen.compose.cells import with_unit
from reportgen.compose.content import Content
from reportgen.compose.description import description_blocks
from reportgen.compose.imputed import imputed_blocks
from reportgen.data.table import FRAME_SOURCE
from reportgen.design.sample import Dropped
from reportgen.design.variables import Variable
from reportgen.document.blocks import Block, Cell, Column, Row
from reportgen.study.analysis import Analysis, Study
from reportgen.study.dataset import Dataset
from reportgen.study.description import settings_of
from reportgen.study.summary import described_variables
from reportgen.syntax.parser import parse
from reportgen.syntax.tree import is_call
from reportgen.syntax.tree import names as columns_of
from reportgen.wording.catalogue import capitalised
from reportgen.wording.notes import cause_text, note_text
from reportgen.wording.numbers import PERCENT, Unit, places_for
from reportgen.wording.scope import scope
from reportgen.wording.speaker import Speaker

TOLD_WITH_DATA = ("stored_column", "merged_spellings")
MOST_LEVELS = 12
MODELS_PER_TABLE = 6


def data_section(build: Builder, content: Content) -> Iterator[Block]:
    study, flow = content.study, list(_flow(build, content.study))
    by_groups = settings_of(build.config, content.questions[0].main.model)
    described = [] if by_groups else list(_described(build, study))
    pointers = [build.pointer("pointer.flow", flow), build.pointer("pointer.variables", described)]
    yield from build.paragraph([*source_sentences(build, study), *pointers])
    yield from (*flow, *described, *(description_blocks(build, content) if by_groups else ()))
    yield from imputed_blocks(build, study, technical=True)


def _described(build: Builder, study: Study) -> Iterator[Block]:
    variables = described_variables(study)
    speaker = Speaker(build.names, study.analyses[0].model).including(*variables)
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
    if rows := [row for variable in variables if variable.levels for row in _level_rows(build, speaker, variable)]:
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
    counts = list(dict.fromkeys(a.spec.frequency for a in study.analyses if a.spec.frequency))
    yield build.say(
        "data.counted" if counts else "data.source",
        count=build.numbers.count(total),
        source=source,
        frequency=names.labels(counts),
    )
    yield filter_sentence(build, data)
    samples = [analysis.model.setup.sample for analysis in study.analyses]
    if not any(sample.draws or any(drop.cause == "missing" for drop in sample.dropped) for sample in samples):
        yield build.say("data.complete", filtered=bool(data.filter))
    for name, text in data.derived.items():
        yield build.say(
            "data.banded" if is_call(parse(text), "cut") else "data.derived",
            variable=names.labels(columns_of(parse(text))),
            column=names.noun(name),
            plural=names.is_plural(name),
            expression=text if name in columns_of(parse(text)) else names.expression(parse(text)),
        )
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


def _level_rows(build: Builder, speaker: Speaker, variable: Variable) -> Iterator[Row]:
    names, label = build.names, capitalised(build.names.label(variable.name))

    def row(text: str, codes: list[int], indented: bool) -> Row:
        share = cells.number(names, 100 * float(variable.shares[codes].sum()), 1, PERCENT)
        return Row((Cell(text), cells.count(names, int(variable.counts[codes].sum())), share), indented=indented)

    if len(variable.levels) == 2:
        # One share fixes the other.
        yield row(capitalised(speaker.second_level(variable)), [1], False)
        return
    codes = list(range(len(variable.levels)))
    commonest = sorted(np.argsort(-variable.shares, kind="stable")[: MOST_LEVELS - 2].tolist())
    shown = codes if len(codes) <= MOST_LEVELS else commonest
    yield Row((Cell(label),), "heading")
    yield from (row(names.value(variable, code), [code], True) for code in shown)
    if rest := sorted(set(codes) - set(shown)):
        yield row(build.words.phrase("data.others", count=len(rest)), rest, True)


def _flow(build: Builder, study: Study) -> Iterator[Block]:
    """From the file to each model. Models that leave out the same rows share a column."""
    names = build.names
    alike: dict[tuple[int, tuple[Dropped, ...]], list[Analysis]] = defaultdict(list)
    for analysis in study.analyses:
        alike[analysis.model.setup.sample.copies, analysis.model.setup.sample.dropped].append(analysis)
    if len(alike) == 1 and all(drop.cause == "filter" for drop in study.analyses[0].model.setup.sample.dropped):
        return
    groups = list(alike.values())
    for part in (groups[start : start + MODELS_PER_TABLE] for start in range(0, len(groups), MODELS_PER_TABLE)):
        samples = [analyses[0].model.setup.sample for analyses in part]
        changes = [
            ({build.say("data.copies"): sample.copies} if sample.copies else {})
            | {capitalised(cause_text(names, drop)): -drop.rows for drop in sample.dropped}
            for sample in samples
        ]
        totals = (len(sample) - sum(own.values()) for sample, own in zip(samples, changes, strict=True))
        rows = [Row((Cell(build.say("data.available")), *(cells.count(names, total) for total in totals)))]
        for cause in dict.fromkeys(cause for own in changes for cause in own):
            counts = (cells.number(names, own[cause], 0, signed=True) if cause in own else Cell() for own in changes)
            rows.append(Row((Cell(cause), *counts), indented=True))
        rows.append(
            Row((Cell(build.say("data.used")), *(cells.count(names, len(each)) for each in samples)), "summary")
        )
        headers = (names.models([analysis.spec for analysis in analyses]) for analyses in part)
        columns = [Column(capitalised(names.cases), "label"), *map(Column, headers)]
        notes = [build.say("data.flow_note")] if any(len(own) > 1 for own in changes) else []
        yield build.table(build.say("data.flow"), columns, rows, notes)
