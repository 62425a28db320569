"""The findings that open a report."""

from collections.abc import Iterator

from reportgen.compose.builder import Builder, Pointer
from reportgen.compose.content import Content
from reportgen.compose.outcome_section import callouts
from reportgen.document.blocks import Block, Items, Span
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
    opening = [*levels, build.say("summary.held", controls=named) if several else "", pointer]
    yield from build.paragraph(opening, "lead")
    items = tuple(
        (Span(f"{found.headline}. ", bold=True), *build.spans(build.fresh(found.sentences)))
        for found in content.findings
    )
    if items:
        yield Items(items, "findings")
    for question, speaker in zip(content.questions, mains, strict=True):
        if not speaker.variables:
            yield from build.paragraph(
                [speaker.say("support.mean", **speaker.as_level, **speaker.level(speaker.model.level({})))]
            )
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
    left_out = [a for q in content.questions for a in (*q.answers, *q.lesser) if a not in answers]
    clear, unclear = (
        [a.variable for a in left_out if (a.direction != "unclear") == wanted] for wanted in (True, False)
    )
    slots = {"clear": build.names.labels([*dict.fromkeys(clear)], 6), "one": len(set(clear)) == 1}
    slots |= {"unclear": build.names.labels([*dict.fromkeys(unclear)], 6), "mixed": any(assumed)}
    closing = {"model.association": not all(assumed), "summary.interval": True, "summary.more": bool(left_out)}
    yield from build.paragraph((build.say(key, **slots) for key in closing if closing[key]), "aside")
