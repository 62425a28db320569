"""The client brief."""

from collections.abc import Iterator

from reportgen.compose import design_charts, effect_charts
from reportgen.compose.builder import Builder, Drawing, Outline
from reportgen.compose.commentary import commentary
from reportgen.compose.comparison import comparison
from reportgen.compose.data_section import source_sentences
from reportgen.compose.interaction_charts import interaction_chart
from reportgen.compose.methods import methods_section
from reportgen.compose.model_section import TOLD_ELSEWHERE, callouts
from reportgen.compose.predictions import predictions_section
from reportgen.compose.results import Json
from reportgen.compose.summary import largest, summary_section
from reportgen.document.blocks import Block, Items, Span, Text
from reportgen.study.analysis import Study
from reportgen.wording import models
from reportgen.wording.did import did_sentences
from reportgen.wording.findings import finding_sentences, group_sizes
from reportgen.wording.headlines import SERIOUS, Lead, leads, sized_headline
from reportgen.wording.notes import note_text, note_title
from reportgen.wording.speaker import Speaker

MOST_FINDINGS = 5


def brief(build: Builder, study: Study, results: Json) -> Outline:
    every = leads(build.names, study.analyses)
    top = largest(every, MOST_FINDINGS)
    with_scenarios = [analysis for analysis in study.analyses if analysis.spec.predict]
    told: set[tuple[str, str]] = set()
    return {
        "summary": lambda: summary_section(build, study, top, len(top) < len(every), in_levels=True),
        "commentary": lambda: [
            block for analysis in (None, *study.analyses) for block in commentary(build, study, analysis)
        ],
        "findings": lambda: (
            s for lead in top for s in build.section(sized_headline(lead), _finding(build, lead, told), "finding")
        ),
        "predictions": lambda: predictions_section(build, with_scenarios, spoken=True),
        "caveats": lambda: _caveats(build, study, top),
        "methods": lambda: _technical(build, study, results),
    }


def _finding(build: Builder, lead: Lead, told: set[tuple[str, str]]) -> Iterator[Block]:
    speaker, analysis, finding = lead.speaker, lead.analysis, lead.finding
    if finding:
        sentences = finding_sentences(speaker, finding, analysis.interactions, told, short=True)
        yield from build.paragraph([*sentences, group_sizes(speaker, finding)])
    else:
        yield from build.paragraph(did_sentences(speaker, analysis))
    yield from build.figures([_drawing(lead)])
    yield from callouts(
        build, speaker, (note for note in analysis.notes if note.about == lead.effect.variable and note.code in SERIOUS)
    )


def _drawing(lead: Lead) -> Drawing | None:
    speaker, finding = lead.speaker, lead.finding
    if finding is None:
        return design_charts.did_chart(speaker, lead.analysis.did) if lead.analysis.did else None
    if lead.pair and (drawing := interaction_chart(speaker, lead.pair)):
        return drawing
    if speaker.variables[finding.variable].levels:
        return effect_charts.levels(speaker, finding)
    return effect_charts.curve(speaker, finding, with_slope=False)


def _caveats(build: Builder, study: Study, top: list[Lead]) -> Iterator[Block]:
    items: list[Text] = []
    cautions: dict[str, list[str]] = {}
    for analysis in [
        a for a in study.analyses if a.spec.predict or any(lead.analysis is a for lead in top)
    ] or study.analyses:
        speaker = Speaker(build.names, analysis.model)
        items += [
            (Span(text),) for sentence in models.conditions(speaker, analysis) if (text := build.fresh([sentence]))
        ]
        for note in (note for note in analysis.notes if note.code not in TOLD_ELSEWHERE):
            cautions.setdefault(note_title(speaker, note), []).append(note_text(speaker, note))
    for title, texts in cautions.items():
        if text := build.fresh(texts):
            items.append((Span(f"{title}. ", bold=True), Span(text)))
    yield from build.paragraph([build.say("summary.scope")])
    if items:
        yield Items(tuple(items))


def _technical(build: Builder, study: Study, results: Json) -> Iterator[Block]:
    described = (
        text
        for analysis in study.analyses
        for text in models.description(Speaker(build.names, analysis.model), analysis)
    )
    yield from build.paragraph([*source_sentences(build, study), *described])
    yield from comparison(build, study.analyses)
    yield from methods_section(build, study, results)
