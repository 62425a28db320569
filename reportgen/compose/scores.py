"""The leading scored rows, as tables."""

from collections import Counter
from collections.abc import Iterator, Sequence

from reportgen.cases.scores import Case, Scores
from reportgen.compose import cells
from reportgen.compose.builder import Builder
from reportgen.document.blocks import Block, Cell, Column, Row, Table
from reportgen.study.analysis import Analysis
from reportgen.syntax.tree import Name
from reportgen.wording import accuracy
from reportgen.wording import scores as words
from reportgen.wording.catalogue import capitalised
from reportgen.wording.numbers import PLAIN
from reportgen.wording.speaker import Speaker

IN_THE_SUMMARY, MOST_INPUTS = 6, 3


def summary_table(build: Builder, scores: Scores) -> list[Block]:
    return [_table(build, scores, scores.top[:IN_THE_SUMMARY], MOST_INPUTS, reasons=False)] if scores.top else []


def scores_blocks(build: Builder, analysis: Analysis, scores: Scores, summarised: bool) -> Iterator[Block]:
    """If the summary has a table, that gives the cases' own columns."""
    speaker, measured = Speaker(build.names, scores.predictor.model), analysis.requests.accuracy
    inputs = MOST_INPUTS if scores.lists_outliers else 0 if summarised else 2
    repeats = summarised and scores.lists_outliers and len(scores.top) <= IN_THE_SUMMARY
    tables = (
        [_table(build, scores, scores.top, inputs, not scores.lists_outliers)] if scores.top and not repeats else []
    )
    stem = build.config.scores_file(analysis.spec.name)
    slots = {"count": build.numbers.count(scores.count), "source": scores.source, "one": scores.count == 1}
    yield from build.paragraph(
        [
            build.pointer("scores.pointer", tables, reasons=not scores.lists_outliers),
            build.say("scores.file", file=f"{stem}.csv", workbook=scores.needs_workbook and f"{stem}.xlsx", **slots),
            *words.details(speaker, scores),
            accuracy.calibrated(speaker, measured) if measured and measured.calibration else "",
        ]
    )
    yield from tables


def _table(build: Builder, scores: Scores, cases: Sequence[Case], most_inputs: int, reasons: bool) -> Table:
    names, speaker = build.names, Speaker(build.names, scores.predictor.model)
    places, unit, inputs = words.places(speaker, scores), speaker.level_unit, _telling(scores)[:most_inputs]
    rows = []
    for case in cases:
        row = [
            Cell(case.id + ("\u00a0†" if case.extrapolated else "")),
            *(_input(speaker, case, name) for name in inputs),
        ]
        row += [cells.number(names, case.numbers["actual"], places, unit)] if scores.lists_outliers else []
        row += [cells.number(names, case.numbers["estimate"], places, unit)]
        row += cells.interval(names, *words.ends(speaker, case), places, unit)
        rows.append(Row((*row, Cell(capitalised(words.reasons(speaker, case)))) if reasons else tuple(row)))
    single, beside = "pred_low" in cases[0].numbers, PLAIN if unit.symbol or unit.plural == "%" else unit
    columns = [Column(names.heading(scores.spec.id) if scores.spec.id else build.say("scores.column.row"), "label")]
    columns += [_input_column(build, speaker, name) for name in inputs]
    keys = ("scores.column.actual", "column.estimate") if scores.lists_outliers else ("column.estimate",)
    columns += [Column(cells.with_unit(build, build.say(key), beside)) for key in keys]
    columns += build.columns(
        "column.low", "column.high", group="scores.column.range" if single else "scores.column.interval"
    )
    columns += [Column(build.say("scores.column.reasons"), "prose")] if reasons else []
    listed = scores.outside.total() if scores.lists_outliers else scores.scored
    caption = speaker.say(
        "scores.outliers_table" if scores.lists_outliers else "scores.table",
        count=build.numbers.count(len(cases)) if len(cases) < listed else "",
        highest=scores.spec.sort == "highest",
        subject=speaker.whole_subject if speaker.model.meaning.is_chance else speaker.topic,
        explained=reasons,
    )
    scale = speaker.unit(speaker.model.scale)
    notes = [
        speaker.say("scores.range_note" if single else "scores.interval_note", chance=speaker.model.meaning.is_chance),
        speaker.say("scores.reasons_note", points=scale.is_points) if reasons else "",
        speaker.say("scores.flagged") if any(case.extrapolated for case in cases) else "",
    ]
    return build.table(caption, columns, rows, notes)


def _telling(scores: Scores) -> list[str]:
    """The columns that do most to set the listed cases apart."""
    sizes = Counter[str]()
    for case in scores.top:
        sizes.update({reason.column: abs(reason.size) for reason in case.reasons})
    return [name for name, _ in sizes.most_common() if name != scores.spec.id]


def _is_number(speaker: Speaker, name: str) -> bool:
    variable = speaker.variables.get(name)
    return bool(variable and (variable.cuts or not variable.levels) and not variable.is_date)


def _input(speaker: Speaker, case: Case, name: str) -> Cell:
    text, multiple = words.value_of(speaker, case, name, bare=True), speaker.names.unit(name).multiple
    return Cell(text, float(case.row.numbers(Name(name))[0]) * multiple) if _is_number(speaker, name) else Cell(text)


def _input_column(build: Builder, speaker: Speaker, name: str) -> Column:
    label, unit = build.names.heading(name.split(":")[-1]), build.names.unit(name)
    if not _is_number(speaker, name):
        return Column(label, "label")
    calendar = not build.names.unit_of(speaker.variables[name]).grouping
    return Column(cells.with_unit(build, label, PLAIN if unit.symbol or unit.plural == "%" or calendar else unit))
