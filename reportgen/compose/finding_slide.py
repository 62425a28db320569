"""One finding as a slide: the summary's sentences, a chart and its cautions, with the evidence as notes."""

from collections.abc import Collection
from dataclasses import replace

from reportgen.answers.answer import Answer, Rival
from reportgen.compose import answer_charts
from reportgen.compose.builder import Builder
from reportgen.compose.content import Content
from reportgen.compose.finding import finding_blocks, is_drawable, own_chart
from reportgen.compose.outcome_section import callouts
from reportgen.compose.slide_text import prose
from reportgen.compose.survival import survival_blocks
from reportgen.document.blocks import Callout, Figure, Table
from reportgen.document.slides import Point, Slide
from reportgen.wording import evidence, groups, parts, rivals, scrutiny
from reportgen.wording.headlines import MOST_TOLD_IN_FULL, KeyFinding
from reportgen.wording.speaker import Speaker


def finding_slides(content: Content, found: KeyFinding, shown: Collection[str]) -> list[Slide]:
    """Its own, and one for any chart of its subgroups. `shown` has the captions of the summary's figures."""
    answer, build = found.answer, Builder(content.names)  # a slide may be taken out alone, so it starts afresh
    speaker = Speaker(content.names, answer.model)
    cautions = [block for block in callouts(build, speaker, list(answer.cautions)) if isinstance(block, Callout)]
    assumption = speaker.say("support.assumption", assumption=speaker.spec.assumption) if answer.is_causal else ""
    if doubts := build.fresh([evidence.impossible(speaker, answer), assumption]):
        cautions.append(Callout(build.say("slides.caution"), doubts))
    details = details_of(speaker, answer)
    told = list(found.sentences)
    if answer.shape == "groups" and answer.effect.estimate.direction and not answer.pair:
        told.append(evidence.predicted(speaker, answer))  # a gap says little without its two levels
    points = tuple(Point(text, gist="" if text in details else None) for text in told if build.fresh([text]))
    technical = build.config.template == "appendix"
    blocks = list(finding_blocks(build, answer, drawn=False, explained=False, technical=technical, named=False))
    notes = (" ".join(point.text for point in points), *prose(blocks))
    # Among many findings, only the summary's opening says that they are adjusted.
    is_one_of_many = answer.is_adjusted and len(content.findings) > MOST_TOLD_IN_FULL
    held = build.say("summary.held", controls="", shared=False) if is_one_of_many else ""
    if chart := _chart(Builder(content.names), speaker, answer, shown):
        chart, held = replace(chart, note=f"{chart.note} {held}".strip()), ""
    own = Slide(found.headline, points, chart, tuple(cautions), held, notes)
    return [own, *(exhibit_slide(block) for block in blocks if isinstance(block, Figure))]


def exhibit_slide(exhibit: Figure | Table) -> Slide:
    return Slide(exhibit.caption.removesuffix("."), exhibit=exhibit)


def details_of(speaker: Speaker, answer: Answer) -> set[str]:
    """The sentences that add to a finding and don't qualify it, which a crowded slide may leave to its notes."""
    details = {evidence.predicted(speaker, answer), evidence.within(speaker, answer)}
    details |= {parts.in_each_part(speaker, answer), *groups.of_finding(speaker, answer, technical=False)}
    details |= set(groups.of_finding(speaker, answer, technical=True))
    direction = answer.effect.estimate.direction
    if answer.raw and answer.raw.estimate.direction == direction:
        details |= {evidence.before_adjustment(speaker, answer, way) for way in (False, True)}
    if all(_agrees(answer, rival) for rival in answer.rivals):
        details |= set(rivals.robustness(speaker, answer))
    if not any(split.differs for split in answer.splits):
        details |= set(scrutiny.subgroups(speaker, answer))
    return details


def _agrees(answer: Answer, rival: Rival) -> bool:
    if rival.role == "placebo":
        return not rival.effect.estimate.direction
    ours, theirs = answer.effect.estimate, rival.effect.estimate
    alike = rival.role != "check" or abs(theirs.value - ours.value) <= abs(ours.value) / 3
    return alike and theirs.direction == ours.direction


def _chart(build: Builder, speaker: Speaker, answer: Answer, shown: Collection[str]) -> Figure | None:
    drawing = answer_charts.waterfall(speaker, answer) if answer.is_explained else None
    # How a gap between two groups comes about says more than two bars.
    if not (drawing and (drawing[0] in shown or (answer.shape == "groups" and not answer.pair))):
        drawing = (own_chart(speaker, answer) if is_drawable(answer) else None) or drawing
    blocks = build.figures([drawing]) or survival_blocks(build, speaker, [answer])
    return next((block for block in blocks if isinstance(block, Figure)), None)
