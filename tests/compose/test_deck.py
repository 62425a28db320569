import re
from dataclasses import replace

import pytest

from reportgen.compose import deck as composing
from reportgen.compose.slide_text import unreferenced
from reportgen.document.blocks import Callout, Items, Paragraph, Section, Span, strings_in
from reportgen.wording.notes import note_text
from reportgen.wording.speaker import Speaker
from tests.compose.reports import build, example, of_kind, restyled, unusual
from tests.render.slide_samples import FIGURE, table

REFERENCE = Span("Figure 2", link="#figure-2")


def slides_of(report, document=None):
    return composing.deck(report._content, document or report.document).slides


def test_a_brief_is_its_summary_its_findings_and_its_limits():
    report = example("pay-brief")
    slides, headlines = slides_of(report), [found.headline for found in report._content.findings]
    assert [slide.title for slide in slides] == [
        "Executive summary",
        "Differences in hourly pay, factor by factor",
        "Commentary",
        *headlines,
        report.results["models"][0]["accuracy"]["headline"],
        "What these findings can and cannot say",
    ]
    assert [point.headline for point in slides[0].points if point.headline][:-1] == headlines
    assert all(slide.exhibit and slide.notes for slide in slides if slide.title in headlines)
    assert "do not prove" in slides[0].small_print
    assert "do not prove" in slides[-1].points[0].text


@pytest.mark.parametrize("language", ["en", "de"])
@pytest.mark.parametrize("template", ["brief", "appendix", "update"])
@pytest.mark.parametrize("name", ["unusual", "trial", "survival", "staggered", "choices", "schooling"])
def test_nothing_is_lost_and_nothing_points_to_a_page(name, template, language):
    report = restyled(unusual() if name == "unusual" else example(name), template=template, language=language)
    slides = slides_of(report)
    for slide in slides:
        caption = (slide.exhibit.caption, slide.exhibit.note) if slide.exhibit else ()
        text = "\n".join(strings_in((replace(slide, exhibit=None), caption)))
        assert not re.search(r"(Figure|Table|Abbildung|Tabelle)\s\w?\d|[\ue000-\ue003]|\(\)|; \)", text)
    for found in report._content.findings if template != "update" else ():
        slide = next(slide for slide in slides if slide.title == found.headline)
        cautions = " ".join(caution.text for caution in slide.cautions)
        speaker = Speaker(report._content.names, found.answer.model)
        assert all(note_text(speaker, note) in cautions for note in found.answer.cautions)
        assert all(text in cautions + " ".join(point.text for point in slide.points) for text in found.sentences)


def test_every_causal_finding_states_its_assumption():
    report = build({"formula": "y ~ x + arm", "focus": ["x", "arm"], "causal": "Both were assigned at random"})
    assert ["assigned at random" in slide.cautions[-1].text for slide in slides_of(report)[1:]] == [True, True]


def test_a_check_that_changes_the_size_is_not_left_to_the_notes():
    points = [point for slide in slides_of(example("mortgages"))[1:] for point in slide.points]
    assert [point.gist for point in points if "size depends on the model" in point.text] == [None]
    assert {point.gist for point in points if "The finding holds" in point.text} == {""}


def test_a_section_with_a_headline_is_a_slide_in_its_place():
    report = example("pay-brief")
    blocks = (
        Paragraph((Span("Pay would rise ("), REFERENCE, Span(")."))),
        table(),
        Callout("Few cases", "Only six."),
        Section("inner", "More", (Paragraph((Span("The rest."),)), FIGURE)),
    )
    summary, *others, limits = report.document.sections
    answer = Items(((Span("Pay would rise. ", bold=True), Span("By 5%. That is much.")),), "findings")
    before, after = (Section(name, "What if", blocks, role="finding", headline=name) for name in ("Before", "After"))
    sections = (replace(summary, blocks=(answer, *summary.blocks)), before, *others, after, limits)
    slides = slides_of(report, replace(report.document, sections=sections))
    titles = [slide.title for slide in slides]
    assert titles[2:5] == ["Before", FIGURE.caption, "Commentary"]
    assert titles[-3:-1] == ["After", FIGURE.caption]
    assert (slides[2].exhibit, slides[2].cautions) == (table(), (blocks[2],))
    assert [point.text for point in slides[2].points] == ["Pay would rise."]
    assert slides[2].notes == ("Pay would rise.", "The rest.")
    assert (slides[0].points[0].headline, slides[0].points[0].gist) == ("Pay would rise", "By 5%.")


def test_an_update_shows_all_its_exhibits():
    report = restyled(example("wages"), template="update")
    assert [slide.exhibit for slide in slides_of(report) if slide.exhibit] == report.document.tables()
    assert slides_of(report)[0].title == of_kind(report.document, Section)[0].title


@pytest.mark.parametrize(
    ("parts", "text"),
    [
        (["It rises (", None, "). Then it falls."], "It rises. Then it falls."),
        (["It is 5 (4 to 6; ", None, " and ", None, ")."], "It is 5 (4 to 6)."),
        (["It is 1.5. ", None, " shows St. Louis vs. Boston. It falls."], "It is 1.5. It falls."),
        (["It is so in the U.S. ", None, " shows it."], "It is so in the U.S."),
        ([None, ", ", None, " und ", None, " zeigen es. Es steigt."], "Es steigt."),
    ],
)
def test_references_are_taken_out(parts, text):
    assert unreferenced(tuple(REFERENCE if part is None else Span(part) for part in parts)) == text


def test_no_slide_is_composed_for_another_format():
    report = build("y ~ x")
    report.files(["json", "xlsx"])
    assert "_deck" not in vars(report)
