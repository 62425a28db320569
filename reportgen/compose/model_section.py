"""One model in full: its equation, findings, cautions, figures and coefficients."""

from collections.abc import Iterable, Iterator
from itertools import groupby

from reportgen.compose import design_charts, effect_charts, model_tables
from reportgen.compose.builder import Builder, Drawing
from reportgen.compose.commentary import commentary
from reportgen.compose.interaction_charts import interaction_chart
from reportgen.diagnostics.note import Note
from reportgen.document.blocks import Block, Section
from reportgen.effects.findings import Finding
from reportgen.effects.readings import Reading
from reportgen.models.scales import UNITS
from reportgen.study.analysis import Analysis, Study
from reportgen.wording import models
from reportgen.wording.catalogue import capitalised
from reportgen.wording.did import did_sentences
from reportgen.wording.findings import MOST_SPOKEN, finding_sentences
from reportgen.wording.notes import note_text, note_title
from reportgen.wording.speaker import Speaker

# These are told where they belong: with the data, the intercept or the scenario.
TOLD_WITH_DATA = ("stored_column", "merged_spellings")
TOLD_ELSEWHERE = (*TOLD_WITH_DATA, "intercept_outside_data", "extrapolation")
MOST_CURVES = 4


def model_section(build: Builder, study: Study, analysis: Analysis) -> list[Section]:
    spec = analysis.spec
    named = spec.title or ("" if spec.name == f"model-{build.names.number(spec)}" else capitalised(spec.name))
    title = build.say("model.heading", number=build.names.number(spec), title=named)
    return build.section(title, _blocks(build, study, analysis), anchor=f"model-{build.names.number(spec)}")


def callouts(build: Builder, speaker: Speaker, notes: Iterable[Note]) -> Iterator[Block]:
    for _, run in groupby((note for note in notes if note.code not in TOLD_ELSEWHERE), lambda note: note.code):
        alike = list(run)
        yield from build.callout(note_title(speaker, alike[0]), (note_text(speaker, note) for note in alike))
        for facts in (note.facts for note in alike if note.code == "masked_subgroups"):
            yield from build.figures([effect_charts.subgroups(speaker, facts["slopes"], facts["overall"])])


def _blocks(build: Builder, study: Study, analysis: Analysis) -> Iterator[Block]:
    speaker, did = Speaker(build.names, analysis.model), analysis.did
    findings = analysis.spoken
    new = [finding for finding in findings if not _told_before(analysis, finding)]
    yield from build.paragraph([*models.description(speaker, analysis), *models.conditions(speaker, analysis)])
    yield model_tables.equation(speaker, analysis)
    yield from commentary(build, study, analysis)
    yield from callouts(build, speaker, (note for note in analysis.notes if not note.about))
    if did:
        yield from build.paragraph(did_sentences(speaker, analysis), lead=build.say("section.did"))
        yield from build.figures([design_charts.did_chart(speaker, did)])
        yield from model_tables.did_table(build, speaker, did)
    told: set[tuple[str, str]] = set()
    pairs = [pair for pair in analysis.interactions if {pair.first, pair.second} != analysis.designed]
    for finding in new:
        lead = capitalised(build.names.label(finding.variable))
        yield from build.paragraph(finding_sentences(speaker, finding, pairs, told), lead=lead)
        yield from callouts(build, speaker, (note for note in analysis.notes if note.about == finding.variable))
    if analysis.extends and (old := [finding.variable for finding in findings if finding not in new]):
        other = build.names.model(analysis.extends.spec)
        yield from build.paragraph([speaker.say("model.as_before", variables=build.names.labels(old), other=other)])
    yield from callouts(build, speaker, analysis.notes)
    yield from build.paragraph(models.instrument_tests(speaker))
    yield from model_tables.first_stage_table(build, speaker)
    yield from build.figures(_drawings(speaker, analysis, findings, new))
    unspoken = any(f.curved or f.moderators or len(f.moves) > MOST_SPOKEN for f in findings) or len(new) < len(findings)
    if unspoken or (findings and any(scale.is_ratio for scale in speaker.model.meaning.companions)):
        yield model_tables.effects_table(build, speaker, findings)
    for pair in (pair for pair in pairs if {pair.first, pair.second} & {finding.variable for finding in new}):
        yield from model_tables.lines_table(build, speaker, pair)
    if readings := [reading for reading in analysis.readings if not _read_before(analysis, reading)]:
        yield model_tables.readings_table(build, speaker, analysis, readings)
    yield from build.figures([design_charts.residual_chart(speaker)])


def _told_before(analysis: Analysis, finding: Finding) -> bool:
    """Whether a smaller model has described this predictor in the same form and with the same conclusion."""
    smaller, name = analysis.extends, finding.variable
    if smaller is None or name not in smaller.focus or len(analysis.focus) == 1:
        return False
    before = smaller.findings[name]
    directions = [[effect.estimate.direction for effect in found.changes()] for found in (finding, before)]
    return _same_terms(analysis, smaller, name) and directions[0] == directions[1]


def _same_terms(analysis: Analysis, other: Analysis, name: str) -> bool:
    ours, theirs = ({frozenset(t.written) for t in a.model.design.terms_of.get(name, ())} for a in (analysis, other))
    return ours == theirs


def _read_before(analysis: Analysis, reading: Reading) -> bool:
    if analysis.extends is None or not reading.moves:
        return False
    name, earlier = analysis.model.design.column_names[reading.column], analysis.extends
    same = (other for other in earlier.readings if earlier.model.design.column_names[other.column] == name)
    return any((other.moves, other.at) == (reading.moves, reading.at) for other in same)


def _drawings(
    speaker: Speaker, analysis: Analysis, findings: list[Finding], new: list[Finding]
) -> Iterator[Drawing | None]:
    names, known = {finding.variable for finding in new}, analysis.extends.interactions if analysis.extends else []
    yield effect_charts.overview(speaker, findings)
    numbers = [finding for finding in new if not speaker.variables[finding.variable].levels]
    # A straight line beside the same line in a table adds little, so only the first is drawn.
    bent = speaker.model.scale != UNITS
    drawn = [
        f
        for f in numbers
        if f.curved or (not f.moderators and (f is numbers[0] or bent or speaker.variables[f.variable].logged))
    ]
    drawn = [
        f
        for f in drawn
        if not (f.moderators and (analysis.extends or any(speaker.variables[m].levels for m in f.moderators)))
    ]
    if (smaller := analysis.extends) and smaller.model.predicts == speaker.model.predicts:
        drawn = [finding for finding in drawn if not _same_terms(analysis, smaller, finding.variable)]
    for finding in sorted(drawn, key=lambda finding: not finding.curved)[:MOST_CURVES]:
        yield effect_charts.curve(speaker, finding)
    if len(findings) == 1 and new and not numbers and not new[0].moderators and not analysis.did:
        yield effect_charts.levels(speaker, new[0])
    fresh = [
        p
        for p in analysis.interactions
        if {p.first, p.second} & names and (p.first, p.second) not in {(k.first, k.second) for k in known}
    ]
    for pair in fresh[:MOST_CURVES]:
        yield interaction_chart(speaker, pair)
