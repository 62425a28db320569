import re
from collections import Counter

import numpy as np
import pandas as pd
import pytest

from reportgen.document.blocks import Figure, Items, Table
from reportgen.errors import InputError
from tests.compose.reports import (
    EXAMPLES,
    all_text,
    build,
    example,
    of_kind,
    plain,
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


def test_a_nested_model_tells_only_what_is_new():
    models = next(s for s in build("y ~ x", "y ~ x + z").document.sections if s.anchor == "models")
    second = " ".join(plain(block.text) for block in models.blocks[1].blocks if hasattr(block, "role"))
    assert "Model 2 adds z to Model 1." in second
    assert "unit of z" in second and "unit of x" not in second


def test_sections_are_dropped_and_reordered_and_numbered_as_they_stand():
    document = build("y ~ x", sections=["comparison", "summary", "data"], prefix="S").document
    assert [(s.number, s.anchor) for s in document.sections] == [("1", "comparison"), ("2", "summary"), ("3", "data")]
    assert [table.label for table in of_kind(document, Table)] == ["Table S1", "Table S2"]
    assert of_kind(document, Table)[0].caption == "Coefficients of Model 1"


def test_a_section_of_another_template_is_refused():
    with pytest.raises(InputError, match="appendix has no 'caveats'"):
        assert build("y ~ x", sections=["caveats"]).document


def test_apa_has_stars_intervals_reference_rows_and_no_leading_zero():
    table = coefficients(build("y ~ x + arm", style="apa"))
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
    table = next(table for table in tables if table.caption.startswith("Standardised"))
    assert row(table, "X")[0].value == pytest.approx(data.x.corr(data.y))


def test_the_brief_ranks_five_findings_by_size_and_not_by_p_value():
    rng = np.random.default_rng(3)
    data = pd.DataFrame(rng.normal(size=(2000, 6)), columns=list("abcdef"))
    data["rare"] = (np.arange(2000) < 5) * 1
    data["y"] = data @ np.array([0.2, 1.0, -0.8, 0.6, 0.1, 0.4, 2.5]) + rng.normal(size=2000)
    report = build("y ~ a + b + c + d + e + f + rare", data=data, template="brief")
    p = report.coefficients.set_index("term").p_value
    assert p["rare"] > p["a"]
    findings = next(items for items in of_kind(report.document, Items) if items.role == "findings")
    assert [re.search(r"\b(rare|[a-f])\b", item[0].text)[1] for item in findings.items] == ["rare", "b", "c", "d", "f"]
    sections = [section for section in report.document.sections if section.role == "finding"]
    assert [sum(isinstance(block, Figure) for block in section.blocks) for section in sections] == [1] * 5


def test_controls_stay_out_of_the_findings():
    report = build({"formula": "y ~ x + z", "focus": ["x"]})
    assert not any("unit of z" in text for text in sentences(report.document))
    assert "unit of z" in all_text(report.document)
