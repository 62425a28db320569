"""Where a table breaks over pages, and where it must not."""

import re

import pytest

from reportgen.document.blocks import Cell, Column, Row, Section, Table
from tests.figures.poppler import pdf_text
from tests.render import editable_samples
from tests.render.pages import holding, pdf_of, say
from tests.render.test_docx import written
from tests.render.test_tex import compiled, save


def levels(count, number=1):
    rows = tuple(Row((Cell(f"Level {number}-{n}"), Cell(f"{n}.125"))) for n in range(count))
    columns = (Column("Name", "label"), Column("Size"))
    return Table(f"table-{number}", f"Table A{number}", f"Caption {number}", columns, rows, f"Note {number}.")


def printed(document, format, folder):
    """The text of each page."""
    if format == "pdf":
        text = pdf_text(pdf_of(document), "-layout")
    elif format == "tex":
        save(document, folder)
        text = compiled(folder, passes=2)
    else:
        (folder / "report.docx").write_bytes(written(document))
        text = editable_samples.pdf_text(editable_samples.through_libreoffice(folder / "report.docx"))
    return [" ".join(page.split()) for page in text.split("\f")[:-1]]


@pytest.mark.parametrize("format", ["pdf", "tex"])
def test_each_further_page_of_a_table_says_so_and_no_other_does(tmp_path, format):
    text = printed(holding(levels(130), *[say("Afterwards.")] * 60), format, tmp_path)
    further = ["Level" in page for page in text[1:]]
    assert further.count(True) >= 2 and not further[-1] and "continued" not in text[0]
    assert [bool(re.search(r"Table A1\.? \(continued\) Name Size", page)) for page in text[1:]] == further


@pytest.mark.parametrize("format", ["pdf", "tex", "docx"])
def test_a_table_that_fits_a_page_is_not_split(tmp_path, format):
    text = printed(holding(*[say("Before.")] * 20, levels(30), *[say("Afterwards.")] * 20), format, tmp_path)
    (page,) = [page for page in text if "Level" in page]
    assert "Table A1. Caption 1" in page and "Note 1." in page


@pytest.mark.parametrize("format", ["pdf", "tex", "docx"])
def test_a_heading_stays_with_the_table_that_opens_its_section(tmp_path, format):
    text = printed(holding(*[say("Before.")] * 22, Section("s", "Estimates", (levels(30),))), format, tmp_path)
    assert any("Estimates Table A1. Caption 1" in page for page in text)


@pytest.mark.parametrize("format", ["pdf", "tex"])
def test_a_caption_stays_with_the_first_rows_and_a_note_with_the_last(tmp_path, format):
    """Tables of many lengths start and end at many heights of the page."""
    counts = dict(enumerate(range(40, 58), 1))
    text = printed(holding(*(levels(count, number) for number, count in counts.items())), format, tmp_path)
    for number, count in counts.items():
        assert any(f"Table A{number}. Caption {number} Name Size Level {number}-0 " in page for page in text)
        assert any(f"Level {number}-{count - 1} {count - 1}.125 Note {number}." in page for page in text)


@pytest.mark.parametrize("format", ["pdf", "tex", "docx"])
def test_no_word_of_a_header_breaks(tmp_path, format):
    groups = ("Attrition", "Arbeitslosenversicherung", "Uptake", "Uptake", "Uptake", "Hospitalisation")
    columns = (Column("", "label"), *(Column(f"({n})", group=group) for n, group in enumerate(groups)))
    rows = (Row((Cell("A label so long that it takes all the room that it is given " * 2), *[Cell("0.1")] * 6)),)
    (page,) = printed(holding(Table("t", "Table 1", "Models", columns, rows)), format, tmp_path)
    assert set(groups) <= set(page.split())
