"""The findings that open a report."""

from collections.abc import Iterator

from reportgen.compose.builder import Builder
from reportgen.document.blocks import Block, Items, Span
from reportgen.study.analysis import Study
from reportgen.wording.headlines import Lead, headline, support
from reportgen.wording.speaker import Speaker


def largest(leads: list[Lead], most: int) -> list[Lead]:
    """By size over a realistic change, and never by p-value."""
    return sorted(leads, key=lambda lead: -lead.size)[:most]


def summary_section(
    build: Builder, study: Study, chosen: list[Lead], more: bool, in_levels: bool = False
) -> Iterator[Block]:
    speakers = [Speaker(build.names, analysis.model) for analysis in study.analyses]
    counts = {speaker.model.count for speaker in speakers}
    topics = list(dict.fromkeys(speaker.topic for speaker in speakers))
    opening = build.say(
        "summary.lead",
        one=len(speakers) == 1,
        models=len(speakers),
        outcomes=build.words.joined(topics, 5),
        several=len(topics) > 1,
        most=len(counts) > 1,
        count=build.numbers.count(max(counts)),
        ranked=len(chosen) > 1,
    )
    yield from build.paragraph(
        [
            opening,
            build.say("summary.held") * any(len(lead.speaker.variables) > 1 and bool(lead.finding) for lead in chosen),
        ],
        "lead",
    )
    items = [
        (Span(build.fresh([headline(lead)]) + ". ", bold=True), Span(build.fresh([support(lead, in_levels)])))
        for lead in chosen
    ]
    if items := [item for item in items if item[0].text != ". "]:
        yield Items(tuple(items), "findings")
    for speaker in (speaker for speaker in speakers if not speaker.variables and not chosen):
        yield from build.paragraph(
            [speaker.say("support.mean", subject=speaker.full_subject, **speaker.level(speaker.model.level({})))]
        )
    assumed = [bool(lead.analysis.spec.causal or lead.analysis.spec.instruments or not lead.finding) for lead in chosen]
    closing = (
        [build.say("model.association", mixed=any(assumed))] * (not all(assumed))
        + [build.say("summary.interval")]
        + [build.say("summary.more")] * more
    )
    yield from build.paragraph(closing, "aside")
