"""The client brief: one page that would do alone, then the evidence for each finding, then its limits."""

from collections.abc import Iterator

from reportgen.answers.answer import Answer
from reportgen.compose import answer_charts, what_if
from reportgen.compose.builder import Builder, Outline, Pointer
from reportgen.compose.commentary import all_commentary
from reportgen.compose.content import Content
from reportgen.compose.data_section import filter_sentence, source_sentences
from reportgen.compose.description import description_blocks
from reportgen.compose.estimate_tables import tables_section
from reportgen.compose.finding import finding_blocks, own_chart, title
from reportgen.compose.groups import group_blocks
from reportgen.compose.imputed import imputed_blocks
from reportgen.compose.methods import methods_section
from reportgen.compose.predictions import predictions_section
from reportgen.compose.requests import requested
from reportgen.compose.scores import IN_THE_SUMMARY, summary_table
from reportgen.compose.summary import summary_section
from reportgen.compose.survival import survival_blocks
from reportgen.document.blocks import Block, Items, Span
from reportgen.wording import models, rivals
from reportgen.wording.notes import note_text
from reportgen.wording.requests import Replies
from reportgen.wording.speaker import Speaker


def brief(build: Builder, content: Content) -> Outline:
    study = content.study
    asked, leads = requested(build, content, _scored(content)), any(each.leads for each in content.replies)
    outline: Outline = {
        "summary": lambda: _summary(build, content),
        "commentary": lambda: all_commentary(build, study),
        **(asked if leads else {}),
        "findings": lambda: _findings(build, content),
        "predictions": lambda: predictions_section(build, [a for a in study.analyses if a.spec.predict], spoken=True),
        **asked,
        "data": lambda: description_blocks(build, content) if build.config.describe else (),
        "comparison": lambda: tables_section(build, content) if build.config.tables else (),
        "caveats": lambda: _caveats(build, content),
    }
    return outline | ({"methods": lambda: _technical(build, content)} if build.config.sections else {})


def _scored(content: Content) -> Replies | None:
    """The first model with rows to list. They are the summary's exhibit."""
    return next((each for each in content.replies if (own := each.analysis.requests.scores) and own.top), None)


def _summary(build: Builder, content: Content) -> Iterator[Block]:
    if (scored := _scored(content)) and (scores := scored.analysis.requests.scores):
        table, highest = summary_table(build, scores), scores.spec.sort == "highest"
        pointer = build.pointer(
            "scores.summary_pointer",
            table,
            outliers=scores.lists_outliers,
            highest=highest,
            all=len(scores.top) <= IN_THE_SUMMARY,
        )
        return summary_section(build, content, tuple(table), pointer)
    for each in content.replies:
        speaker = Speaker(build.names, each.analysis.model)
        if figures := build.figures([what_if.chart(speaker, what_if.totals_of(build, each.analysis))]):
            return summary_section(build, content, tuple(figures), build.pointer("what_if.chart_pointer", figures))
    return summary_section(build, content, *_overview(build, content))


def _overview(build: Builder, content: Content) -> tuple[tuple[Block, ...], Pointer | str]:
    """The one chart for all the findings, unless it has been drawn."""
    if not content.findings:
        return (), ""
    first = content.findings[0].answer
    speaker = Speaker(build.names, first.analysis.model)
    drivers = [
        a
        for question in content.questions
        for a in (*question.answers, *question.lesser)
        if a.analysis is first.analysis
    ]
    if drawing := answer_charts.ranking(speaker, drivers, fewest=2):
        key = "pointer.ranking"
    elif first.is_explained:
        key, drawing = "pointer.waterfall", answer_charts.waterfall(speaker, first)
    else:
        key, drawing = "pointer.summary", own_chart(speaker, first)
    figures = build.figures([drawing])
    return tuple(figures), build.pointer(key, figures, categories=first.model.outcome.has_categories)


def _findings(build: Builder, content: Content) -> Iterator[Block]:
    if content.findings[1:]:  # a single finding draws its chart in its own section
        figures, pointer = _overview(build, content)
        yield from build.section(build.say("section.drivers"), [*build.paragraph([pointer]), *figures], "finding")
    for found in content.findings:
        yield from _finding(build, content, found.answer)
    for question in content.questions:
        speaker = Speaker(build.names, question.main.model)
        answers = [found.answer for found in content.findings if found.answer.analysis is question.main]
        yield from build.section(speaker.say("survival.title"), survival_blocks(build, speaker, answers), "finding")
        yield from build.section(speaker.say("spread.title"), group_blocks(build, speaker, answers, False), "finding")


def _finding(build: Builder, content: Content, answer: Answer) -> Iterator[Block]:
    speaker, candidates = (
        Speaker(build.names, answer.model),
        [f.answer for f in content.findings if f.answer.is_explained],
    )
    explained = answer is min(candidates, key=lambda candidate: candidate.shape != "groups", default=None)
    # Two bars add nothing to a sentence that gives both numbers.
    drawn = answer.shape != "groups" or bool(answer.pair)
    blocks = list(finding_blocks(build, answer, drawn, explained, technical=False))
    if any(
        (rival.role != "step" or rival.analysis.spec.title) and rival.analysis is not answer.analysis
        for rival in answer.rivals
    ):
        figures = build.figures([answer_charts.rivals(build.names, [answer])])
        blocks += [
            *build.paragraph(
                [
                    rivals.spread_of_rivals(speaker, answer) if figures else "",
                    build.pointer("pointer.rivals", figures, attaches=True),
                ]
            ),
            *figures,
        ]
    heading = title(speaker, answer)
    if len(content.questions) > 1:
        heading = speaker.say("section.finding", variable=heading, topic=speaker.bare_topic)
    yield from build.section(heading, blocks, "finding")


def _caveats(build: Builder, content: Content) -> Iterator[Block]:
    items = []
    for analysis in dict.fromkeys(
        [*(f.answer.analysis for f in content.findings), *(q.main for q in content.questions)]
    ):
        speaker = Speaker(build.names, analysis.model)
        lost = (note_text(speaker, note) for note in analysis.notes if note.code == "rows_dropped")
        design = speaker.say("model.survey", errors=models.errors_phrase(speaker)) if build.config.data.survey else ""
        said = (*models.conditions(speaker, analysis), design, *lost)
        items += [(Span(text),) for sentence in said if (text := build.fresh([sentence]))]
    yield from build.paragraph([filter_sentence(build, content.study.dataset), build.say("summary.scope")])
    if items:
        yield Items(tuple(items))
    yield from imputed_blocks(build, content.study, technical=False)


def _technical(build: Builder, content: Content) -> Iterator[Block]:
    study = content.study
    described = (models.description(Speaker(build.names, analysis.model)) for analysis in study.analyses)
    yield from build.paragraph([*source_sentences(build, study), *described])
    yield from (
        () if build.config.tables and "comparison" in (build.config.sections or ()) else tables_section(build, content)
    )
    yield from methods_section(build, content)
