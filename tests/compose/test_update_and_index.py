from dataclasses import replace

import pytest

from reportgen.compose.index import GroupResult, compose_index, group_result
from reportgen.document.blocks import Items, Table
from reportgen.wording.names import Names
from tests.compose.reports import all_text, build, of_kind, restyled, sentences, simulated


def updated(before, now, **settings):
    return restyled(replace(now, previous=before.results), template="update", **settings).document


def test_an_update_tells_which_conclusion_changed():
    data = simulated()
    before, now = build("y ~ x + z", data=data[:200]), build("y ~ x + z", data=data.assign(z=-data.z))
    document = updated(before, now)
    assert sentences(document)[:2] == [
        "Of 2 estimates followed since the last run, 1 changed its conclusion.",
        "Model 1 now uses 240 observations, against 200 before.",
    ]
    _, then, after, verdict = of_kind(document, Table)[0].rows[1].cells
    assert [then.value, after.value] == pytest.approx([r.coefficients.estimate[2] for r in (before, now)])
    assert verdict.text == "was negative, now positive"
    assert "Die Richtung war negativ und ist jetzt positiv." in sentences(updated(before, now, language="de"))


def test_an_update_says_when_nothing_or_the_model_changed():
    before = build("y ~ x")
    assert "The data are the same as in the last run." in sentences(updated(before, before))
    assert "Model 1 itself has changed (formula)" in all_text(updated(before, build("y ~ x + z")))
    renamed = updated(before, build({"name": "other", "formula": "y ~ x"}))
    assert "is no longer in the report" in all_text(renamed)
    assert "first run" in sentences(restyled(before, template="update").document)[0]


@pytest.mark.parametrize(
    ("language", "lead"),
    [
        ("en", "There is a report for 2 of the 3 values of kind."),
        ("de", "Für 2 der 3 Werte von „kind“ wurde ein Bericht erstellt."),
    ],
)
def test_the_index_links_and_compares_the_groups(language, lead):
    data = simulated()
    reports = {kind: build("y ~ x", data=data[data.kind == kind]) for kind in "ab"}
    groups = {kind: group_result(f"{kind} 1/report.html", report.results) for kind, report in reports.items()}
    config = reports["a"].study.config.model_copy(update={"by": "kind", "language": language})
    document = compose_index(Names(config), groups | {"c": GroupResult(failure="Too few rows.")}, ungrouped=2)
    assert sentences(document)[0] == lead
    assert [item[0].link for item in of_kind(document, Items)[0].items] == ["a%201/report.html", "b%201/report.html"]
    assert "c: Too few rows." in all_text(document)
    values = [row.cells[2].value for row in of_kind(document, Table)[0].rows]
    assert values == pytest.approx([report.coefficients.estimate[1] for report in reports.values()])
