"""The intercept-centering appendix."""

from collections.abc import Iterator, Sequence

import numpy as np

from reportgen.compose import cells
from reportgen.compose.builder import Builder
from reportgen.compose.design_charts import centering_chart
from reportgen.document.blocks import Block, Cell, Column, Row
from reportgen.models.estimate import Estimate
from reportgen.study.analysis import Analysis, Centering
from reportgen.wording.catalogue import capitalised
from reportgen.wording.effects import reading_sentence
from reportgen.wording.speaker import Speaker

MOST_UNCHANGED = 6


def centering_section(build: Builder, analyses: Sequence[Analysis]) -> Iterator[Block]:
    centred = [analysis for analysis in analyses if analysis.centering]
    reasons: dict[str, list[Analysis]] = {}
    for analysis in (analysis for analysis in analyses if not analysis.centering):
        continuous = any(not variable.levels for variable in analysis.model.variables.values())
        reasons.setdefault(
            "absorbed" if analysis.model.fixed_effects else "different" if continuous else "nothing", []
        ).append(analysis)
    opening = [build.say("centering.intro"), build.say("centering.invariant")] if centred else []
    for key, group in reasons.items():
        opening.append(
            build.say(f"centering.{key}", models=build.names.models([a.spec for a in group]), one=len(group) == 1)
        )
    yield from build.paragraph(opening)
    # One figure makes the point, and the simplest model makes it best.
    simplest = sorted(centred, key=lambda analysis: len(analysis.model.variables))
    drawings = (centering_chart(Speaker(build.names, analysis.model), analysis) for analysis in simplest)
    yield from build.figures([next(filter(None, drawings), None)])
    for analysis in centred:
        assert analysis.centering
        yield from _model(build, analysis, analysis.centering)


def _model(build: Builder, analysis: Analysis, centering: Centering) -> Iterator[Block]:
    names, model = build.names, analysis.model
    speaker = Speaker(names, model)
    pairs = list(zip(analysis.readings, centering.readings, strict=True))
    labels = [names.column(model.design, raw.column, model.setup.definitions) for raw, _ in pairs]
    moved = [
        not np.isclose(
            a.coefficient.value,
            b.coefficient.value,
            1e-8,
            1e-8 * np.nan_to_num(a.coefficient.std_error),
            equal_nan=True,
        )
        for a, b in pairs
    ]
    sentences = []
    if not pairs[0][0].moves:
        for key, reading, voice in (
            ("raw", pairs[0][0], speaker),
            ("centred", pairs[0][1], Speaker(names, centering.model)),
        ):
            size = cells.stacked(names, reading.coefficient).text
            sentences.append(
                f"{speaker.say(f'centering.{key}', coefficient=size)} {reading_sentence(voice, reading, retold=True)}"
            )
    others = [label for label, changed in zip(labels[1:], moved[1:], strict=True) if changed]
    key = "centering.changed" if others else "centering.only_intercept"
    sentences.append(
        speaker.say(
            key,
            terms=speaker.words.joined([speaker.phrase("grammar.quoted", text=label) for label in others], 6),
            one=len(others) == 1,
        )
    )
    yield from build.paragraph(sentences)
    unchanged = moved.count(False)
    rows = [
        Row((Cell(capitalised(label)), *(cell for reading in pair for cell in _cells(build, reading.coefficient))))
        for label, pair, changed in zip(labels, pairs, moved, strict=True)
        if changed or unchanged <= MOST_UNCHANGED or not any(moved)
    ]
    columns = [Column(build.say("column.term"), "label")]
    columns += [
        Column(build.say(f"column.{part}"), group=build.say(f"column.{side}"))
        for side in ("raw", "centred")
        for part in ("estimate", "error")
    ]
    note = speaker.say("table.centering_note", count=unchanged, one=unchanged == 1) * (len(rows) < len(pairs))
    yield build.table(speaker.say("table.centering"), columns, rows, [note])


def _cells(build: Builder, estimate: Estimate) -> list[Cell]:
    places = cells.coefficient_places(estimate)
    return [cells.number(build.names, value, places) for value in (estimate.value, estimate.std_error)]
