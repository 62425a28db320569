"""One outcome in an appendix: its models, each finding with its evidence, and whether the answer holds."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import groupby

from reportgen.answers.answer import Answer, Question
from reportgen.answers.questions import is_caution
from reportgen.compose import answer_charts, effect_charts, model_tables
from reportgen.compose.builder import Builder
from reportgen.compose.commentary import commentary
from reportgen.compose.content import Content
from reportgen.compose.estimate_tables import estimate_tables
from reportgen.compose.finding import finding_blocks
from reportgen.compose.groups import group_blocks
from reportgen.compose.survival import survival_blocks
from reportgen.diagnostics.note import Note
from reportgen.document.blocks import Block, Section
from reportgen.study.analysis import Analysis
from reportgen.wording import apa, evidence, models, parts, rivals
from reportgen.wording.catalogue import capitalised
from reportgen.wording.notes import note_text, note_title
from reportgen.wording.speaker import Speaker

# These bear on how to read a model's table, though not on its findings.
OF_THE_MODEL = (
    "few_clusters",
    "one_row_group",
    "id_as_category",
    "probability_out_of_range",
    "different_rows",
    "singular_fit",
    "off_the_scale",
)
ROLES = {"step": "role.step", "check": "role.check", "placebo": "role.placebo"}
MOST_CURVES, MOST_WATERFALLS = 2, 1


def outcome_section(build: Builder, content: Content, question: Question, anchor: str) -> list[Section]:
    speaker = Speaker(build.names, question.main.model)
    shared = sum(other.main.model.outcome.name == question.main.model.outcome.name for other in content.questions) > 1
    title = capitalised(speaker.bare_topic) + (f": {question.main.spec.title or speaker.title}" if shared else "")
    return build.section(title, _blocks(build, content, question, speaker), anchor=anchor)


def callouts(build: Builder, speaker: Speaker, notes: list[Note]) -> Iterator[Block]:
    for _, run in groupby(notes, lambda note: note.code):
        alike = list(run)
        yield from build.callout(note_title(speaker, alike[0]), (note_text(speaker, note) for note in alike))


def _blocks(build: Builder, content: Content, question: Question, speaker: Speaker) -> Iterator[Block]:
    main = question.main
    pointers, tables = ([], []) if build.config.sections else estimate_tables(build, content, question)
    others = list(_other_models(speaker, question))
    level = "" if build.has_printed(evidence.overall_level(speaker, counted=False)) else evidence.overall_level(speaker)
    described = models.description(speaker, main=bool(others))
    opening = [level, described, *models.conditions(speaker, main)]
    if len(others) > 2:  # too many for one paragraph
        yield from build.paragraph(opening)
    yield from build.paragraph([*opening, *others, *pointers])
    if build.config.style == "apa":
        steps = (analysis for analysis, role in question.roles.items() if role in ("step", "main"))
        yield from build.paragraph(apa.fit_sentence(Speaker(build.names, step.model), step) for step in steps)
    yield from tables
    for analysis in question.roles:
        yield from commentary(build, content.study, analysis)
    yield from _findings(build, main, question.answers, question.lesser)
    if question.unsupported:
        slots = {"variables": build.names.labels(question.unsupported), "one": len(question.unsupported) == 1}
        yield from build.paragraph([speaker.say("evidence.unsupported", **slots)])
    figures = build.figures([answer_charts.rivals(build.names, question.answers)])
    leading = max(question.answers, key=lambda answer: len(answer.rivals), default=None)
    spread = rivals.spread_of_rivals(Speaker(build.names, leading.model), leading) if leading and figures else ""
    yield from build.paragraph(
        [spread, build.pointer("pointer.rivals", figures, attaches=True), *_others_cautions(build, question)]
    )
    yield from figures
    for other, answers in question.details.items():
        voice = Speaker(build.names, other.model)
        blocks = [
            *build.paragraph([models.description(voice), *models.conditions(voice, other)]),
            *_findings(build, other, answers, []),
        ]
        yield from build.section(
            build.say("model.heading", number=build.names.number(other.spec), title=other.spec.title), blocks
        )


def _other_models(main: Speaker, question: Question) -> Iterator[str]:
    checks = [other.spec for other, role in question.roles.items() if role == "check"]
    for other, role in ((other, role) for other, role in question.roles.items() if other is not question.main):
        speaker, among = Speaker(main.names, other.model), role == "check" and len(checks) > 1
        if among and other.spec == checks[0]:
            yield main.say("role.checks", models=main.names.models(checks))
        departures = models.departures(speaker, main)
        yield speaker.say(ROLES["step" if among else role], title=other.spec.title, departures=departures)


def _others_cautions(build: Builder, question: Question) -> Iterator[str]:
    """Only those that the main model does not have too."""
    known, found = {note.code for note in question.main.notes if not note.about}, defaultdict(list)
    for other in (other for other in question.roles if other not in question.detailed):
        speaker, codes = Speaker(build.names, other.model), {note.code for note in other.notes}
        for note in other.notes:
            told = note.code in known or (note.code == "rows_dropped" and "different_rows" in codes)
            if is_caution(note) and not (note.about or told) and question.roles[other] != "step":
                found[note.code].append((speaker, note))
            elif note.code == "different_rows" and not note.facts["slight"]:  # it names its models
                yield note_text(speaker, note)
    for (speaker, note), *more in found.values():
        yield speaker.say("evidence.in_model", caution=note_text(speaker, note))
        if more:
            yield build.say("evidence.same_caution", models=build.names.models([other.spec for other, _ in more]))


def _findings(build: Builder, analysis: Analysis, answers: list[Answer], lesser: list[Answer]) -> Iterator[Block]:
    speaker = Speaker(build.names, analysis.model)
    notes = [note for note in analysis.notes if note.code in OF_THE_MODEL or (is_caution(note) and not note.about)]
    yield from callouts(build, speaker, [note for note in notes if not note.facts.get("slight")])
    own = [answer for answer in answers if answer.analysis is analysis]
    yield from build.paragraph(parts.assumption(speaker, analysis))
    yield from survival_blocks(build, speaker, own)
    ranking = build.figures(
        [answer_charts.ranking(speaker, [*own, *(a for a in lesser if a.analysis is analysis)], fewest=3)]
    )
    yield from build.paragraph(
        [build.pointer("pointer.ranking", ranking, categories=speaker.model.outcome.has_categories)]
    )
    yield from ranking
    curved = [answer for answer in answers if answer.shape in ("curve", "jump") or answer.pair][:MOST_CURVES]
    straight = [answer for answer in own if answer.shape == "line" and not answer.pair]
    if len(straight) == 1 and not curved:  # it goes with its finding
        curved, straight = straight, []
    lines = build.figures([effect_charts.lines(speaker, straight)] if len(straight) > 1 else [])
    explained = [answer for answer in answers if answer.is_explained][:MOST_WATERFALLS]
    for answer in answers:
        # The ranking already shows a comparison of groups, and a few levels.
        drawn = answer in curved or answer.shape == "did" or len(answer.levels) > (3 if ranking else 0)
        drawn |= answer.shape == "groups" and len(answers) == 1 and answer not in explained
        drawn &= answer in curved or not speaker.model.outcome.has_categories  # each category's change is drawn already
        yield from finding_blocks(build, answer, drawn=drawn, explained=answer in explained, technical=True)
    stages = list(model_tables.first_stage_table(build, speaker))
    tables = list(model_tables.effects_tables(build, analysis, own))
    pointers = [
        build.pointer("pointer.lines", lines),
        build.pointer("pointer.effects", tables),
        build.pointer("pointer.first_stage", stages),
    ]
    yield from build.paragraph([*pointers, *models.instrument_tests(speaker)])
    yield from (*lines, *tables, *stages)
    yield from group_blocks(build, speaker, own, technical=True)
