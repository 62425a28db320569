"""The findings that open a report."""

from collections.abc import Iterator

from reportgen.answers.answer import Answer, Question
from reportgen.compose.builder import Builder, Pointer
from reportgen.compose.content import Content
from reportgen.compose.outcome_section import callouts
from reportgen.document.blocks import Block, Items, Span, Text
from reportgen.wording import groups
from reportgen.wording.evidence import overall_level
from reportgen.wording.speaker import Speaker

MOST_LEVELS = 3


def summary_section(
    build: Builder, content: Content, figures: tuple[Block, ...] = (), pointer: Pointer | str = ""
) -> Iterator[Block]:
    answers = [finding.answer for finding in content.findings]
    mains = [Speaker(build.names, question.main.model) for question in content.questions]
    several = [answer for answer in answers if answer.is_adjusted] if len(answers) > 2 else []
    outcomes = {speaker.model.outcome.name: speaker for speaker in reversed(mains)}.values()
    firsts = [speaker for speaker in mains if speaker in outcomes or speaker.spec.filter][:MOST_LEVELS]
    samples = [(speaker.model.count, speaker.spec.filter, speaker.spec.weights) for speaker in firsts]
    levels = [
        overall_level(firsts[index], counted=sample not in samples[:index]) for index, sample in enumerate(samples)
    ]
    controls = [
        name for answer in several for name in answer.model.variables if name not in {a.variable for a in several}
    ]
    named = build.names.labels(list(dict.fromkeys(controls)), 6)
    shared = len({answer.analysis for answer in several}) == 1
    held = build.say("summary.held", controls=named, shared=shared) if several else ""
    # Where other answers come first, this would seem to speak of them.
    yield from build.paragraph([*levels, "" if any(each.leads for each in content.replies) else held, pointer], "lead")
    first, last = (
        [
            item(build, point.headline, build.again(point.sentences))
            for each in content.replies
            if each.leads == leads
            for point in each.points
        ]
        for leads in (True, False)
    )
    items = (*first, *(item(build, found.headline, build.fresh(found.sentences)) for found in content.findings), *last)
    if items:
        yield Items(items, "findings")
    for question, speaker in zip(content.questions, mains, strict=True):
        if not (speaker.variables or speaker.model.outcome.has_categories):
            yield from build.paragraph(
                [speaker.say("support.mean", **speaker.as_level, **speaker.level(speaker.model.level({})))]
            )
        if speaker.model.fit.groups and not question.answers:
            yield from build.paragraph([groups.shares(speaker)])
        if question.unsupported and (question.main.spec.focus or not question.answers):
            slots = {"variables": build.names.labels(question.unsupported), "one": len(question.unsupported) == 1}
            yield from build.paragraph([speaker.say("evidence.unsupported", **slots)])
    for answer in answers:
        yield from callouts(
            build, Speaker(build.names, answer.model), [note for note in answer.cautions if not note.about]
        )
    yield from figures
    assumed = [
        answer.is_causal or answer.shape == "did" or bool(answer.analysis.spec.instruments) for answer in answers
    ]
    closing = [
        held,
        "" if all(assumed) else build.say("model.association", mixed=any(assumed)),
        build.say(
            "summary.interval",
            ratios=any(
                a.as_ratio is not a.effect
                for a in answers
                if build.config.speaks_in_ratios or not a.model.meaning.has_level
            ),
        ),
        *(
            _left_out(speaker, question, answers, named=len(mains) > 1)
            for question, speaker in zip(content.questions, mains, strict=True)
        ),
    ]
    yield from build.paragraph(closing, "aside")


def item(build: Builder, headline: str, support: str) -> Text:
    return Span(f"{headline}. ", bold=True), *build.spans(support)


def _left_out(speaker: Speaker, question: Question, told: list[Answer], named: bool) -> str:
    if not (rest := [answer for answer in (*question.answers, *question.lesser) if answer not in told]):
        return ""
    clear, unclear = ([a.variable for a in rest if (a.direction != "unclear") == wanted] for wanted in (True, False))
    slots = {
        "clear": speaker.names.labels(clear, 6),
        "unclear": speaker.names.labels(unclear, 6),
        "one": len(clear) == 1,
    }
    return speaker.say("summary.more", topic=speaker.names.with_article(speaker.outcome) if named else "", **slots)
