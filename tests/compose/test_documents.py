import re
from collections import Counter

import numpy as np
import pandas as pd
import pytest

from reportgen.document.blocks import Figure, Items, Paragraph, Table
from reportgen.errors import InputError
from tests.compose.reports import (
    EXAMPLES,
    all_text,
    build,
    example,
    of_kind,
    restyled,
    sentences,
    simulated,
    unusual,
)


def coefficients(report):
    return next(table for table in of_kind(report.document, Table) if table.caption.startswith("Coefficients"))


def row(table, label):
    return next(row.cells[1:] for row in table.rows if row.cells[0].text == label)


@pytest.mark.parametrize("language", ["en", "de"])
@pytest.mark.parametrize("template", ["appendix", "brief"])
@pytest.mark.parametrize("name", [*EXAMPLES, None])
def test_no_sentence_is_printed_twice(name, template, language):
    document = restyled(example(name) if name else unusual(), template=template, language=language).document
    assert [text for text, count in Counter(sentences(document)).items() if count > 1] == []


def test_an_appendix_has_a_section_for_each_outcome_and_a_step_costs_a_clause():
    document = build("y ~ x", "y ~ x + z", {"formula": "won ~ x", "family": "logit"}).document
    assert [section.title for section in document.sections[2:5]] == [
        "Y",
        "Chance of “won”",
        "How to read the coefficients",
    ]
    clause, spread, formula = (text for text in sentences(document) if "Model 1" in text)
    assert (clause, formula) == ("Model 1 has only x.", "Model 1: y ~ x") and spread.startswith(
        "For each additional unit of x"
    )


def test_detail_gives_another_model_its_readings_predictions_and_centering():
    for detail, count in ((False, 2), (True, 4)):
        tables = of_kind(build({"formula": "y ~ x", "detail": detail}, "y ~ x + z").document, Table)
        assert sum(table.caption.startswith("Model") for table in tables) == count


@pytest.mark.parametrize("template", ["appendix", "brief"])
@pytest.mark.parametrize("name", [*EXAMPLES, None])
def test_prose_refers_to_every_table_and_figure_and_they_are_numbered_in_order(name, template):
    document = restyled(example(name) if name else unusual(), template=template).document
    spans = [span for block in of_kind(document, Paragraph) for span in block.text if span.link.startswith("#")]
    assert {(span.link, span.text) for span in spans} == {
        (f"#{b.anchor}", b.label) for b in of_kind(document, Table | Figure)
    }
    assert [figure.anchor for figure in of_kind(document, Figure)] == [
        f"figure-{n + 1}" for n in range(len(document.charts()))
    ]


@pytest.mark.parametrize("name", [*EXAMPLES, None])
def test_a_brief_is_technical_only_on_request(name):
    report, technical = example(name) if name else unusual(), r"Model \d|Modell \d|[Oo]dds|R²|SHA-256|log\("
    assert not re.findall(technical, all_text(restyled(report, template="brief", commentary=None).document))
    assert re.findall(technical, all_text(restyled(report, template="brief", sections=("methods",)).document))


def test_sections_are_dropped_and_reordered_and_numbered_as_they_stand():
    document = build("y ~ x", sections=["comparison", "summary", "data"], prefix="S").document
    assert [(s.number, s.anchor) for s in document.sections] == [("1", "comparison"), ("2", "summary"), ("3", "data")]
    assert [table.label for table in of_kind(document, Table)] == ["Table S1", "Table S2"]
    assert of_kind(document, Table)[0].caption == "Coefficients for y"


def test_a_section_of_another_template_is_refused():
    with pytest.raises(InputError, match="appendix has no 'caveats'"):
        assert build("y ~ x", sections=["caveats"]).document


def test_apa_has_stars_intervals_reference_rows_and_no_leading_zero():
    table = coefficients(build("y ~ x + arm", style="apa", uncertainty="intervals"))
    assert re.fullmatch(r"\d\.\d{3}\*\*\*\[\d\.\d{3}, \d\.\d{3}\]", row(table, "X")[0].text + row(table, "X")[0].below)
    assert row(table, "control")[0].text == "ref."
    assert re.fullmatch(r"\.\d{3}", row(table, "R²")[0].text)
    assert "* p < .05, ** p < .01, *** p < .001." in table.note.replace("\u00a0", " ")


def test_aea_has_errors_and_stars_only_on_request():
    table = coefficients(build("y ~ x", style="aea"))
    assert re.fullmatch(r"\d\.\d{3}\(0\.\d{3}\)", row(table, "X")[0].text + row(table, "X")[0].below)
    assert "*" not in table.note
    table = coefficients(build("y ~ x", style="aea", stars=True, uncertainty="intervals"))
    assert "* p < 0.10, ** p < 0.05, *** p < 0.01." in table.note.replace("\u00a0", " ")
    assert row(table, "X")[0].below.startswith("[")


@pytest.mark.parametrize(("style", "columns"), [("plain", 3), ("apa", 2)])
def test_a_large_category_gets_a_table_of_its_own(style, columns):
    report = build("y ~ x", "y ~ x + C(lot)", data=simulated().assign(lot=np.arange(240) % 40), style=style)
    main, levels = [table for table in of_kind(report.document, Table) if table.caption.startswith("Coefficients")]
    assert [cell.text for cell in row(main, "Lot (own table)")] == ["No", "Yes"]
    assert (len(levels.rows), len(levels.columns)) == (40, columns)
    assert row(levels, "39")[0].value == report.coefficients.estimate.iloc[-1]


def test_a_lone_standardised_coefficient_is_the_correlation():
    data = pd.DataFrame(np.random.default_rng(2).normal(size=(50, 2)).cumsum(axis=1), columns=["x", "y"])
    tables = of_kind(build("y ~ x", data=data, standardized=True).document, Table)
    table = next(table for table in tables if table.caption.startswith("Standardized"))
    assert row(table, "X")[0].value == pytest.approx(data.x.corr(data.y))


def test_the_brief_ranks_five_findings_by_size_and_not_by_p_value():
    rng = np.random.default_rng(3)
    data = pd.DataFrame(rng.normal(size=(2000, 6)), columns=list("abcdef"))
    data["rare"] = (np.arange(2000) < 10) * 1
    data["y"] = data @ np.array([0.2, 1.0, -0.8, 0.6, 0.1, 0.4, 2.0]) + rng.normal(size=2000)
    report = build("y ~ a + b + c + d + e + f + rare", data=data, template="brief")
    p = report.coefficients.set_index("term").p_value
    assert p["rare"] > p["a"]
    findings = next(items for items in of_kind(report.document, Items) if items.role == "findings")
    assert [re.search(r"\b(rare|[a-f])\b", item[0].text)[1] for item in findings.items] == ["rare", "b", "c", "d", "f"]
    ranking = of_kind(report.document, Figure)[0].chart.panels[0].y.ticks
    assert [re.match("[a-z]+", label.lower())[0] for _, label in ranking] == ["rare", "b", "c", "d", "f", "a", "e"]


def test_controls_stay_out_of_the_findings():
    report = build({"formula": "y ~ x + z", "focus": ["x"]})
    assert not any("unit of z" in text for text in sentences(report.document))
    assert "unit of z" in all_text(report.document)
