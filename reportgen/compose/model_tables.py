"""The equation and tables of one model."""

import re
from collections.abc import Iterator
from itertools import groupby

from reportgen.answers.answer import Answer
from reportgen.answers.questions import is_caution
from reportgen.compose import cells
from reportgen.compose.builder import Builder
from reportgen.compose.cells import with_unit
from reportgen.compose.parts import parts_table
from reportgen.document.blocks import Block, Cell, Column, Paragraph, Row, Span, Table
from reportgen.effects.did import EventStudy, TwoByTwo
from reportgen.effects.engine import Effect
from reportgen.effects.findings import Finding, Interaction
from reportgen.effects.readings import Reading
from reportgen.models.estimate import Estimate
from reportgen.study.analysis import Analysis
from reportgen.syntax.tree import Name, call
from reportgen.wording.catalogue import capitalised
from reportgen.wording.did import event_heading, event_label, time_text
from reportgen.wording.effects import reading_sentence
from reportgen.wording.models import fitted_outcome, stage_label
from reportgen.wording.notes import note_text
from reportgen.wording.numbers import MINUS, PLAIN, Unit, effect_places, places_of
from reportgen.wording.speaker import Speaker

EQUATION_TERMS, MOST_EQUATIONS = 12, 3
MOST_CONDITIONS = 36
# A category's levels all read alike, so past this many the first stands for the rest.
MOST_READ_LEVELS = 12


def readings(build: Builder, analysis: Analysis) -> Iterator[Block]:
    speaker = Speaker(build.names, analysis.model)
    table = _readings_table(build, speaker, analysis)
    absorbed = (
        ""
        if analysis.model.predicts
        else speaker.say("model.no_intercept", timed=bool(analysis.model.outcome.durations))
    )
    yield from build.paragraph([absorbed, build.pointer("pointer.readings", [table], model=speaker.title)])
    slopes = [reading for reading in analysis.readings if not reading.is_cutpoint]
    equations = [list(own) for _, own in groupby(slopes, lambda reading: reading.view)] or [[]]
    yield from (_equation(speaker.of(own[0].view if own else None), own) for own in equations[:MOST_EQUATIONS])
    yield table


def effects_tables(build: Builder, analysis: Analysis, answers: list[Answer]) -> Iterator[Block]:
    """Where no one coefficient gives a predictor's effect."""
    speaker = Speaker(build.names, analysis.model)
    findings = [analysis.findings[answer.variable] for answer in answers if answer.shape != "did"]
    yield from parts_table(build, speaker, analysis, answers)
    if speaker.model.outcome.has_categories:
        return
    if findings := [
        f for f in findings if f.curved or f.moderators or (speaker.model.scale.bends and len(f.moves) > 1)
    ]:
        yield _effects_table(build, speaker, findings)
    for pair in analysis.interactions:
        if pair.first in (finding.variable for finding in findings):
            yield from _lines_table(build, speaker, pair)


def _equation(speaker: Speaker, readings: list[Reading]) -> Paragraph:
    model, names = speaker.model, speaker.names
    key = "model.left_side.rate" if model.setup.exposure else model.meaning.left_side
    left = speaker.phrase(key) if key else fitted_outcome(speaker)
    parts: list[tuple[str, str, str]] = []  # a sign, a number and a name
    for term in dict.fromkeys(model.design.column_terms[reading.column][0] for reading in readings):
        if len(term.columns) > 3:
            label = " × ".join(
                names.factor(model.design, factor, None, model.setup.definitions) for factor in term.factors
            )
            parts.append(("+", speaker.phrase("model.level_effects", variable=label), ""))
            continue
        for column in (column for column in term.columns if not model.fit.aliased[column]):
            found = model.fit.coefficient(column)
            size = speaker.numbers.fixed(abs(found.value), cells.coefficient_places(found))
            indices = model.design.column_terms[column][1]
            labels = (
                names.factor(model.design, f, i, model.setup.definitions)
                for f, i in zip(term.factors, indices, strict=True)
            )
            label = " × ".join(f"[{text}]" if re.search("[:<>≤≥=≠]", text) else text for text in labels)
            parts.append((MINUS if found.value < 0 else "+", size, label))
    if len(parts) > EQUATION_TERMS:
        parts[EQUATION_TERMS - 1 :] = [
            ("+", speaker.phrase("model.more_terms", count=len(parts) - EQUATION_TERMS + 1), "")
        ]
    if model.fixed_effects:
        parts.append(("+", speaker.phrase("model.fixed_terms"), ""))
    if key := "model.plus_groups" if model.problem.random else model.meaning.baseline:
        sign, _, text = speaker.phrase(key).partition(" ")
        parts.append((sign, text, ""))
    spans = [Span(left, italic=True), Span(" = ")]
    for position, (sign, size, label) in enumerate(parts):
        spans.append(Span((f" {sign}\u00a0" if position else sign.strip("+")) + size))
        if label:
            spans += [
                Span("\u00a0×\u00a0"),
                Span(label.replace(" ", "\u00a0") if len(label) < 40 else label, italic=True),
            ]
    return Paragraph(tuple(spans), "equation")


def _estimate_columns(build: Builder, header: str) -> list[Column]:
    return [
        Column(header),
        *build.columns("column.low", "column.high", group="column.ci"),
        Column(build.words.phrase("column.p")),
    ]


def _estimate_cells(build: Builder, estimate: Estimate, unit: Unit) -> tuple[Cell, ...]:
    names, (own, places) = build.names, effect_places(estimate)
    ends = cells.interval(names, estimate.low, estimate.high, places, unit)
    return (cells.number(names, estimate.value, own, unit), *ends, cells.p_value(names, estimate))


def difference_header(build: Builder, speaker: Speaker) -> str:
    unit = speaker.unit(speaker.model.scale)
    return with_unit(
        build, build.say("column.difference"), PLAIN if unit.plural in ("", "%") and not unit.is_points else unit
    )


def table_effects(speaker: Speaker, finding: Finding) -> list[Effect]:
    """The average, then every combination of conditions if they are few, or else one condition at a time."""
    conditions = [*finding.moderators, finding.variable] if finding.curved else list(finding.moderators)
    detailed = finding.changes(*conditions) if conditions else []
    chosen = any(speaker.variables[name].spec.at or speaker.variables[name].levels for name in conditions)
    if not (0 < len(detailed) <= MOST_CONDITIONS and chosen):
        detailed = [effect for name in conditions for effect in finding.changes(name)]
    if speaker.names.config.style == "apa" and not (finding.curved or chosen):
        places = ({name: value} for name in conditions for value in speaker.variables[name].around_mean)
        detailed = [speaker.model.effect(at, (move,)) for at in places for move in finding.moves]
    if finding.jumps and not any(effect.estimate.std_error for effect in detailed):
        return list(finding.jumps)
    return [*finding.jumps, *finding.changes(), *(detailed if len(finding.moves) <= MOST_CONDITIONS else ())]


def _effects_table(build: Builder, speaker: Speaker, findings: list[Finding]) -> Table:
    unit, rows = speaker.unit(speaker.model.scale), []
    ratio_scale = next((e.scale for finding in findings for e in finding.effects if e.scale.is_ratio), None)
    for finding in findings:
        by_move: dict[object, list[Effect]] = {}
        for effect in table_effects(speaker, finding):
            by_move.setdefault(effect.moves, []).append(effect)
        odds = {(e.moves, tuple(e.at.items())): e.estimate for e in finding.effects if e.scale == ratio_scale}
        for effect in (effect for effects in by_move.values() for effect in effects):
            settings = (speaker.setting(name, value) for name, value in effect.at.items())
            label = speaker.phrase("grammar.separator").join(settings) or speaker.short(effect.moves[0])
            numbers = _estimate_cells(build, effect.estimate, unit)
            if ratio_scale:
                ratio = odds.get((effect.moves, tuple(effect.at.items())))
                numbers += (cells.number(build.names, ratio.value, max(places_of(ratio), 2)) if ratio else Cell(),)
            rows.append(Row((Cell(label), *numbers), indented=bool(effect.at)))
    columns = [
        Column(build.say("column.comparison"), "label"),
        *_estimate_columns(build, difference_header(build, speaker)),
    ]
    columns += [Column(build.say(ratio_scale.sentences.column))] if ratio_scale else []
    notes = [speaker.say("table.effects_note")] if any(row.indented for row in rows) else []
    return build.table(speaker.say("table.effects"), columns, rows, notes)


def _readings_table(build: Builder, speaker: Speaker, analysis: Analysis) -> Table:
    design, rows, cut, heading = speaker.model.design, [], False, ""
    for reading in analysis.readings:
        if speaker.equation(reading) not in ("", heading):
            rows.append(Row((Cell(heading := speaker.equation(reading)),), "heading"))
        term = design.column_terms[reading.column][0]
        if len(term.columns) > MOST_READ_LEVELS and reading.column >= term.start + 2:
            cut = True
            continue
        label = capitalised(speaker.term(reading))
        coefficient = cells.stacked(build.names, reading.coefficient, starred=True)
        later_part = reading.status == "no_meaning" and reading.column > term.start
        meaning = speaker.say("reading.as_above") if later_part else reading_sentence(speaker, reading, analysis.did)
        fragile = (n for n in analysis.notes if n.code in ("influential_rows", "step_beyond_data") and is_caution(n))
        fragile = (note for note in fragile if (note.about,) == term.variables)
        meaning = f"{meaning} {build.fresh(note_text(speaker, note) for note in fragile)}".strip()
        rows.append(Row((Cell(label), coefficient, cells.p_value(build.names, reading.coefficient), Cell(meaning))))
    columns = [
        Column(build.say("column.term"), "label"),
        Column(build.say("column.coefficient")),
        Column(build.words.phrase("column.p")),
        Column(build.say("column.meaning"), "prose"),
    ]
    held = {name for reading in analysis.readings if reading.moves for name in reading.at or ()}
    misfit = [note.about for note in analysis.notes if note.code == "missed_curvature" and note.about in held]
    notes = [
        speaker.say(
            "table.readings_note",
            index=speaker.phrase("index.each") if speaker.model.equations else speaker.index_subject,
            others=len(design.terms) > 2,
            geometric=bool(speaker.model.meaning.log_unit),
            fraction=speaker.model.meaning.reading.form == "points",
        ),
        speaker.say("table.levels_cut") if cut else "",
        speaker.say("table.within_groups") if speaker.model.fit.groups and speaker.model.scale.bends else "",
        speaker.say("table.poor_fit", variables=build.names.labels(misfit)) if misfit else "",
    ]
    return build.table(speaker.say("table.readings"), columns, rows, [*notes, cells.stars_note(build.names)])


def _lines_table(build: Builder, speaker: Speaker, pair: Interaction) -> Iterator[Block]:
    names, number, group = build.names, speaker.variables[pair.first], speaker.variables[pair.second]
    if not any(line.intercept.estimable for line in pair.lines) or len(pair.lines) > MOST_CONDITIONS:
        return
    rows = [
        Row((Cell(names.value(group, line.code)), *(cells.stacked(names, e) for e in (line.intercept, line.slope))))
        for line in pair.lines
    ]
    columns = [
        Column(capitalised(names.label(group.name)), "label"),
        Column(build.say("column.intercept")),
        Column(build.say("column.slope")),
    ]
    x, unit = names.label(number.name), number.spec.unit
    if number.logged:
        x = names.expression(call("log", Name(number.name)))
    elif unit:
        x = build.words.phrase("column.with_unit", label=x, unit=unit)
    note = speaker.say("table.lines_note", index=speaker.index_subject, variable=x, others=len(speaker.variables) > 2)
    yield build.table(speaker.say("table.lines", group=names.label(group.name)), columns, rows, [note])


def did_table(build: Builder, speaker: Speaker, did: TwoByTwo | EventStudy) -> Iterator[Block]:
    names, unit = build.names, speaker.unit(did.effect.scale)
    if isinstance(did, EventStudy):
        rows = [
            Row((Cell(event_label(speaker, did, time)), *_estimate_cells(build, found, unit)))
            for time, found in sorted(did.events.items())
        ]
        columns = [Column(event_heading(speaker, did), "label")]
        columns += _estimate_columns(build, difference_header(build, speaker))
        reference, notes = event_label(speaker, did, did.reference, named=True), []
        if did.two_way:
            sizes = (
                speaker.phrase("did.cohort", count=count, start=time_text(speaker, did.time, start, named=True))
                for start, count in did.cohorts.items()
            )
            few = {"corrected": bool(speaker.model.fit.covariance.clusters)}
            few["cut"] = any(found.unbounded for found in did.events.values())
            reference, notes = "", [speaker.say("did.cohorts", cohorts=speaker.words.joined([*sizes], 30), **few)]
        yield build.table(speaker.say("table.events", reference=reference), columns, rows, notes)
    elif all(mean.estimable for mean in did.means.values()):
        group, period = speaker.variables[did.group], speaker.variables[did.period]

        def difference(effect: Effect) -> Cell:
            return cells.stacked(names, effect.estimate, "intervals", unit)

        rows = []
        for code in (0, 1):
            means = (
                cells.stacked(
                    names, did.means[code, when], "intervals", speaker.level_unit, beside=[*did.means.values()]
                )
                for when in (0, 1)
            )
            label = speaker.level_name(group, code)
            rows.append(Row((Cell(capitalised(label)), *means, difference(did.changes[code]))))
        rows.append(Row((Cell(build.say("column.gap")), *map(difference, did.gaps), difference(did.effect)), "summary"))
        periods = [
            Column(capitalised(names.value(period, code)), group=capitalised(names.label(did.period)))
            for code in (0, 1)
        ]
        columns = [Column(capitalised(names.label(did.group)), "label"), *periods, Column(build.say("column.change"))]
        note = speaker.say("table.did_note", adjusted=len(speaker.variables) > 2)
        yield build.table(speaker.say("table.did", subject=speaker.level_subject), columns, rows, [note])


def first_stage_table(build: Builder, speaker: Speaker) -> Iterator[Block]:
    if not (stages := speaker.model.fit.first_stages[:6]):
        return
    headers = [capitalised(stage_label(speaker, stage.term)) for stage in stages]
    columns = [Column(header, group=build.say("column.first_stage")) for header in headers]
    columns.append(Column(capitalised(fitted_outcome(speaker)), group=build.say("column.reduced_form")))
    tested, stages = stages, (*stages, *filter(None, [speaker.model.fit.reduced_form]))
    rows = [
        Row(
            (
                Cell(capitalised(stage_label(speaker, term))),
                *(cells.stacked(build.names, stage.instruments[index][1]) for stage in stages),
            )
        )
        for index, (term, _) in enumerate(stages[0].instruments)
    ]
    statistics = (cells.number(build.names, stage.test.statistic, 1) if stage.test else Cell() for stage in tested)
    label = build.say("table.conditional_f" if tested[1:] else "table.first_stage")
    rows.append(Row((Cell(label), *statistics, Cell()), "summary"))
    columns.insert(0, Column(build.say("column.instrument"), "label"))
    yield build.table(speaker.say("table.first_stages"), columns, rows, [build.say("table.beneath", intervals=False)])
