"""The intercept-centering appendix."""

from collections.abc import Iterator, Sequence

from reportgen.compose import cells
from reportgen.compose.builder import Builder
from reportgen.compose.design_charts import centering_chart
from reportgen.document.blocks import Block, Cell, Column, Row
from reportgen.models.estimate import Estimate
from reportgen.study.analysis import Analysis, Centering
from reportgen.wording.catalogue import capitalised
from reportgen.wording.effects import reading_sentence
from reportgen.wording.speaker import Speaker

MOST_UNCHANGED = 3


def centering_section(build: Builder, analyses: Sequence[Analysis]) -> Iterator[Block]:
    centred = [analysis for analysis in analyses if analysis.centering]
    continuous = [a for a in analyses if any(not variable.levels for variable in a.model.variables.values())]
    unmoved = [a.spec for a in continuous if a.model.predicts and not a.centering]
    opening = [build.say("centering.intro"), build.say("centering.invariant")] if centred else []
    # One figure makes the point, and the simplest model makes it best.
    firsts = ((a, a.readings[0], a.centering.readings[0]) for a in centred if a.centering)
    moved = [analysis for analysis, raw, now in firsts if _lies_apart(raw.index, now.index)]
    simplest = sorted(moved, key=lambda analysis: len(analysis.model.variables))
    drawings = (centering_chart(Speaker(build.names, analysis.model), analysis) for analysis in simplest)
    figures = build.figures([next(filter(None, drawings), None)])
    different = unmoved and build.say("centering.different", models=build.names.models(unmoved), one=len(unmoved) == 1)
    yield from build.paragraph([*opening, build.pointer("pointer.centering", figures, attaches=True), different or ""])
    yield from figures
    for analysis in centred:
        assert analysis.centering
        yield from _model(build, analysis, analysis.centering)


def _model(build: Builder, analysis: Analysis, centering: Centering) -> Iterator[Block]:
    names, model = build.names, analysis.model
    speaker = Speaker(names, model)
    pairs = list(zip(analysis.readings, centering.readings, strict=True))
    labels = [speaker.full_term(raw) for raw, _ in pairs]
    moved = [_has_moved(build, raw.coefficient, centred.coefficient) for raw, centred in pairs]
    sentences = []
    if several := any(raw.view for raw, _ in pairs):
        sentences.append(speaker.say("centering.several", cutpoints=bool(model.cutpoints)))
    elif not pairs[0][0].moves:
        raw, centred = (cells.stacked(names, reading.coefficient).text for reading in pairs[0])
        retold = reading_sentence(Speaker(names, centering.model), pairs[0][1], retold=True)
        sentences.append(f"{speaker.say('centering.centred', raw=raw, coefficient=centred, moved=moved[0])} {retold}")
    slopes = (bool(model.design.column_terms[raw.column][0].factors) for raw, _ in pairs)
    others = [label for label, changed, slope in zip(labels, moved, slopes, strict=True) if changed and slope]
    key = "centering.changed" if others else "centering.only_intercept"
    terms = speaker.words.joined([speaker.phrase("grammar.quoted", text=label) for label in others], 6)
    sentences.append(speaker.say(key, terms=terms, one=len(others) == 1))
    unchanged = moved.count(False)
    rows = [
        Row((Cell(capitalised(label)), *(cell for reading in pair for cell in _cells(build, reading.coefficient))))
        for label, pair, changed in zip(labels, pairs, moved, strict=True)
        if changed or unchanged <= MOST_UNCHANGED
    ]
    columns = [Column(build.say("column.term"), "label")]
    for side in ("column.raw", "column.centred"):
        columns += build.columns("column.estimate", "column.error", group=side)
    note = speaker.say("table.centering_note", count=unchanged, one=unchanged == 1) if len(rows) < len(pairs) else ""
    tables = [build.table(speaker.say("table.centering"), columns, rows, [note])] if others or several else []
    yield from build.paragraph([*sentences, build.pointer("pointer.centered", tables, attaches=True)])
    yield from tables


def _lies_apart(raw: Estimate, centred: Estimate) -> bool:
    """Far enough for a figure to show."""
    return abs(raw.value - centred.value) > centred.std_error / 4


def _has_moved(build: Builder, raw: Estimate, centred: Estimate) -> bool:
    return cells.stacked(build.names, raw).text != cells.stacked(build.names, centred, beside=[raw]).text


def _cells(build: Builder, estimate: Estimate) -> list[Cell]:
    places = cells.coefficient_places(estimate)
    return [cells.number(build.names, value, places) for value in (estimate.value, estimate.std_error)]
