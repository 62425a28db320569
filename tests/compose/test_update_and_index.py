from dataclasses import replace
from itertools import pairwise

import pytest

from reportgen.compose.index import GroupResult, compose_index, group_result
from reportgen.document.blocks import Items, Table
from reportgen.wording.names import Names
from tests.compose.reports import all_text, build, of_kind, restyled, sentences, simulated


def updated(before, now, **settings):
    return restyled(replace(now, previous=before.results), template="update", **settings).document


def test_an_update_tells_only_the_estimate_that_moved_materially():
    data = simulated()
    before, now = build("y ~ x + z", data=data[:200]), build("y ~ x + z", data=data.assign(z=-data.z))
    document = updated(before, now)
    assert "The link between z and y has changed since the last run" in all_text(document)
    assert "The other drivers are as before" in all_text(document)
    [(_, then, after)] = [row.cells for row in of_kind(document, Table)[0].rows]
    assert [then.value, after.value] == pytest.approx([r.coefficients.estimate[2] for r in (before, now)])
    assert "hat sich seit dem letzten Lauf verändert" in all_text(updated(before, now, language="de"))


def test_an_interval_that_only_crosses_zero_is_no_news():
    data = simulated().assign(y=lambda d: d.noise + 0.2 * d.z)
    reports = [build("y ~ z", data=data[:rows]) for rows in range(40, 241, 5)]
    before, now = next(pair for pair in pairwise(reports) if len({r.findings.direction[0] for r in pair}) > 1)
    assert "The drivers are as before" in all_text(updated(before, now)) and not of_kind(updated(before, now), Table)


def test_every_unranked_category_is_followed():
    data, model = simulated(n=900), {"formula": "kind ~ x", "family": "multinomial"}
    moved = data.assign(kind=data.kind.where((data.kind == "b") | (data.x < 0.5), "c"))
    [table] = of_kind(updated(build(model, data=data), build(model, data=moved)), Table)
    assert {row.cells[0].text[0] for row in table.rows} == {"a", "c"}


def test_an_update_says_when_nothing_or_the_model_changed():
    before = build("y ~ x")
    assert "There are no new rows since the last run." in sentences(updated(before, before))
    assert "The model itself has changed (formula)" in all_text(updated(before, build("y ~ x + z")))
    renamed = updated(before, build({"name": "other", "formula": "y ~ x"}))
    assert "is no longer in the report" in all_text(renamed)
    assert "first run" in all_text(restyled(before, template="update").document)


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
    document = compose_index(
        Names(config), reports["a"].study.dataset, groups | {"c": GroupResult(rows=2)}, ungrouped=2
    )
    assert sentences(document)[0] == lead
    assert [item[0].link for item in of_kind(document, Items)[0].items] == ["a%201/report.html", "b%201/report.html"]
    assert "c: The model could not be fitted to its 2 rows." in all_text(document) or language == "de"
    values = [row.cells[2].value for row in of_kind(document, Table)[0].rows]
    assert values == pytest.approx([report.coefficients.estimate[1] for report in reports.values()])
