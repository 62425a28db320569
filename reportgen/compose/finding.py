"""The evidence for one finding, as prose and figures. What the summary has said is not said again."""

from collections.abc import Iterator

from reportgen.answers.answer import Answer
from reportgen.compose import answer_charts, design_charts, effect_charts, model_tables
from reportgen.compose.builder import Builder, Drawing, Pointer
from reportgen.compose.interaction_charts import interaction_chart
from reportgen.compose.subgroup_chart import subgroup_figures
from reportgen.document.blocks import Block
from reportgen.wording import apa, evidence, parts, rivals, scrutiny, shapes
from reportgen.wording.catalogue import capitalised
from reportgen.wording.did import did_sentences
from reportgen.wording.notes import note_text
from reportgen.wording.speaker import Speaker


def title(speaker: Speaker, answer: Answer) -> str:
    if answer.shape == "did":
        return speaker.say("section.did")
    move, label = answer.effect.moves[0], speaker.variables[answer.variable].spec.label
    by_groups = answer.shape == "groups" and all(speaker.named_groups(move)) and not label
    return speaker.short(move) if by_groups else capitalised(speaker.names.label(answer.variable))


def own_chart(speaker: Speaker, answer: Answer) -> Drawing | None:
    if answer.shape == "did" and answer.analysis.did:
        return design_charts.did_chart(speaker, answer.analysis.did)
    if answer.pair and answer.shape != "curve" and (drawing := interaction_chart(speaker, answer.pair)):
        return drawing
    if answer.shape == "levels":
        return answer_charts.levels(speaker, answer)
    if answer.shape == "groups":
        return answer_charts.groups(speaker, answer)
    return effect_charts.curve(speaker, answer, with_slope=speaker.names.config.template == "appendix")


def is_drawable(answer: Answer) -> bool:
    """Where its interval has no bounds, a bare line would look sure."""
    return not (answer.model.fit.anderson_rubin and answer.effect.estimate.unbounded)


def finding_blocks(
    build: Builder, answer: Answer, drawn: bool, explained: bool, technical: bool, named: bool = True
) -> Iterator[Block]:
    speaker, did = Speaker(build.names, answer.model), answer.analysis.did
    drawn &= is_drawable(answer)
    chart = build.figures([own_chart(speaker, answer)] if drawn else [])
    waterfall = build.figures([answer_charts.waterfall(speaker, answer)] if explained else [])
    masked = [note.facts for note in answer.cautions if note.code == "masked_subgroups"]
    subgroups = build.figures(answer_charts.subgroups(speaker, facts["slopes"], facts["overall"]) for facts in masked)
    tables = list(model_tables.did_table(build, speaker, did)) if did and answer.shape == "did" and technical else []
    # An appendix gives the raw figure in prose only where it differs, and two groups' raw levels say it already.
    raw_is_told = any(build.has_printed(evidence.before_adjustment(speaker, answer, way)) for way in (False, True))
    raw_is_told |= (technical or answer.shape in ("groups", "levels")) and not answer.adjustment_matters
    told = did_sentences(speaker, answer.analysis) if answer.shape == "did" else _sentences(speaker, answer, technical)
    first, *rest = [text for text in told if text and not build.has_printed(text)] or [""]
    # A test of an interaction that is not drawn must not seem to be the figure's subject.
    shows_first = bool(answer.pair) or not any(
        first in shapes.dependence(speaker, answer, p)
        for p in answer.interactions
        if answer.variable in (p.first, p.second)
    )
    about = {"variable": build.names.noun(answer.variable), "did": answer.shape == "did"}
    sentences: list[str | Pointer] = [
        first,
        build.pointer("pointer.finding", [*chart, *tables], attaches=shows_first, **about),
        *rest,
        evidence.observed_groups(speaker, answer),
        "" if raw_is_told else evidence.before_adjustment(speaker, answer, spelled_out=True),
        build.pointer("pointer.waterfall", waterfall, attaches=True),
        evidence.within(speaker, answer),
        *rivals.robustness(speaker, answer),
        *(note_text(speaker, note) for note in answer.cautions if note.about),
        build.pointer("pointer.subgroups", subgroups, groups=build.names.labels([f["slopes"].group for f in masked])),
    ]
    lead = title(speaker, answer) if technical and named else ""
    yield from build.paragraph([*sentences, scrutiny.fragility(speaker, answer, technical)], lead=lead)
    yield from (*chart, *tables, *waterfall, *subgroups)
    forest = subgroup_figures(build, speaker, answer)
    by = build.names.labels([found.partition.by.name for found in answer.splits], 12)
    pointer = build.pointer("subgroups.pointer", forest, by=by)
    yield from build.paragraph(
        [pointer, *scrutiny.subgroups(speaker, answer), *scrutiny.subgroup_cautions(speaker, answer)]
    )
    yield from forest


def _sentences(speaker: Speaker, answer: Answer, technical: bool) -> Iterator[str]:
    in_apa = speaker.names.config.style == "apa"
    if answer.shape == "curve":
        yield from shapes.shape(speaker, answer, technical)
    if technical:
        yield evidence.restated(speaker, answer)
        yield apa.coefficient(speaker, answer) if in_apa and not answer.pair else ""
    if not technical or answer.quotes_two_values or (answer.shape == "groups" and not answer.is_adjusted):
        yield evidence.predicted(speaker, answer) or ("" if technical else evidence.observed_ends(speaker, answer))
    yield from evidence.other_scales(speaker, answer, technical)
    yield evidence.unevenness(speaker, answer)
    if answer.shape == "levels":
        yield evidence.observed_levels(speaker, answer)
        yield from shapes.levels(speaker, answer)
    for pair in answer.interactions:
        # Each interaction is told once, with the first of its variables. A brief's findings each tell their own.
        teller = next((name for name in (pair.first, pair.second) if name in answer.analysis.focus), "")
        if answer.variable == teller if technical or not answer.model.rejects(pair.shown_test) else pair is answer.pair:
            yield from shapes.dependence(speaker, answer, pair)
    yield from shapes.sides(speaker, answer)
    yield parts.in_each_part(speaker, answer)  # last, since it changes the subject
    if technical and in_apa:
        yield apa.coefficient(speaker, answer)
        yield apa.slopes_sentence(speaker, answer) if answer.sides or not _is_told_apart(answer) else ""


def _is_told_apart(answer: Answer) -> bool:
    """Whether the moderator is a finding too, which gives the interaction's numbers."""
    return (
        answer.moderator in answer.analysis.focus and answer.pair is not None and answer.variable != answer.pair.first
    )
