"""Landscape pages, fuller headers and numbers with brackets, in each format."""

import random
import re
from dataclasses import replace
from io import BytesIO

import docx
import pytest
from lxml import html

from reportgen.document.blocks import Figure, Look, Section
from reportgen.render.pairs import pair
from tests.figures.gallery import CHARTS
from tests.figures.poppler import pdf_text
from tests.render.editable_samples import through_libreoffice
from tests.render.journal_samples import baseline, correlations, journal, models
from tests.render.pages import SENTENCE, holding, html_of, pdf_of, say
from tests.render.test_docx import written
from tests.render.test_floats import filled
from tests.render.test_pdf import pages, words
from tests.render.test_tex import compiled, save
from tests.render.test_xlsx import book


def as_pdf(document, route, folder):
    if route == "pdf":
        return pdf_of(document)
    if route == "docx":
        (folder / "report.docx").write_bytes(written(document))
        return through_libreoffice(folder / "report.docx").read_bytes()
    save(document, folder)
    compiled(folder, route, passes=2)
    return (folder / "report.pdf").read_bytes()


def turned(pdf):
    """Whether each page holds text that runs further across than a portrait page's does."""
    sheets = html.fromstring(pdf_text(pdf, "-bbox")).iter("page")
    return [max(float(word.get("xmax")) for word in sheet) > 620 for sheet in sheets]


@pytest.mark.parametrize("route", ["pdf", "docx", "pdflatex", "xelatex", "lualatex"])
def test_landscape_tables_have_turned_pages_of_their_own_with_every_number(tmp_path, route):
    document = journal(Look(paper="letter" if route == "xelatex" else "a4"))
    pdf = as_pdf(document, route, tmp_path)
    text = pages(pdf, "-layout")
    wide = [page for page, is_turned in zip(text, turned(pdf), strict=True) if is_turned]
    assert len(wide) == 4 and "One more year" not in "".join(wide)
    assert "Table A6" in wide[0] and "(12)" in wide[1] and "Table A7" in wide[2]
    assert re.search("4 Last table.*Table A8", wide[3]) and wide[3] == text[-1]
    assert route == "docx" or "continued" in wide[1]
    assert all(len(page) > len("Journal tables Portrait tables 10") for page in text), "no page is blank"
    cells = [cell for row in document.tables()[5].rows for cell in row.cells[1:]]
    assert all(cell.text in wide[0] + wide[1] and cell.below in wide[0] + wide[1] for cell in cells)
    assert " ".join(wide).count("Occupation") == 3 + 3 + 2 + 3, "no word of a header is broken"


def test_text_fills_the_page_before_a_landscape_table_whose_head_names_its_own_section():
    one = Section("one", "First part", (models(1, 12, landscape=True), say("Afterwards.")))
    two = Section("two", "Second part", (say(SENTENCE * 3),) * 14)
    pdf = pdf_of(replace(holding(), sections=(one, two)))
    first, second, _ = pages(pdf, "-layout")
    assert turned(pdf) == [False, True, False] and filled(pdf)[0] > 0.8
    assert "First part Afterwards. Second part" in first
    assert second.startswith("Hourly wages First part Table A1") and second.endswith(" 2")


@pytest.mark.parametrize("seed", range(4))
def test_any_mix_with_landscape_tables_keeps_its_order_and_leaves_no_page_bare(seed):
    draws, sections = random.Random(seed), []
    for n in range(1, 6):
        floats = [models(n, 8, 4, n % 2 == seed % 2), Figure(f"figure-{n}", f"Figure A{n}", "Rows", CHARTS["overview"])]
        blocks = [*floats, *(say(SENTENCE * draws.randrange(2, 9)) for _ in range(4))]
        draws.shuffle(blocks)
        sections.append(Section(f"s{n}", "Part", tuple(blocks)))
    sections.append(Section("methods", "Methods", (say(SENTENCE * 3),) * 8))
    pdf = pdf_of(replace(holding(), sections=tuple(sections)))
    for name in ("Table A", "Figure A"):
        assert re.findall(rf"{name}(\d+)\.", " ".join(pages(pdf))) == list("12345")
    # A page may end early where the next block is a table that opens a section, since tables keep their order.
    assert min(share for share, wide in zip(filled(pdf), turned(pdf), strict=False) if not wide) > 1 / 3


@pytest.mark.parametrize("route", ["pdf", "docx", "pdflatex"])
def test_brackets_line_up_and_ten_correlations_fit_a_portrait_page(tmp_path, route):
    matrix = correlations()
    pdf = as_pdf(holding(baseline(groups=1), matrix), route, tmp_path)
    found = words(pdf)
    starts = [left for text, left, _ in found if text in ("(74.3%)", "(11.8)", "(33", "(1.12", "(reference)")]
    assert len(starts) == 5 and max(starts) - min(starts) < 1
    assert turned(pdf) == [False]
    assert " ".join(cell.text for cell in matrix.rows[-1].cells) in pages(pdf, "-layout")[0]


def test_headers_have_their_second_lines_and_italics(tmp_path):
    document = holding(baseline(groups=1))
    page = html.fromstring(html_of(document))
    assert page.xpath("//th/i/text()") == ["p"] and page.xpath("//th/div/text()") == ["(n = 1,565)"]
    _, arm, p = docx.Document(BytesIO(written(document))).tables[0].rows[0].cells
    assert arm.text == "Arm 1\n(n = 1,565)" and not arm.paragraphs[0].runs[0].italic and p.paragraphs[0].runs[0].italic
    source = save(document, tmp_path)["tables/table-2.tex"].decode()
    assert r"\textit{p}" in source and r"Arm 1\par (n" in source
    sheet = book(document).active
    assert (sheet["B3"].value, sheet["B4"].value, sheet.freeze_panes) == ("Arm 1", "(n = 1,565)", "B5")
    assert [cell.value for cell in sheet[3] if cell.font.italic] == ["p"]


def test_excel_gives_each_number_of_a_cell_its_own_and_prints_in_landscape():
    sheet = book(holding(replace(baseline(groups=1), landscape=True))).active
    assert [[cell.value for cell in row] for row in sheet["B5:F9"]] == [
        [1163, 74.31, None, None, None],
        [42.81, 11.84, None, None, None],
        [44, None, 33, 53, None],
        [1.431, None, 1.122, 1.834, None],
        [1, None, None, None, "(reference)"],
    ]
    assert [sheet[name].number_format for name in ("B5", "B6", "B8", "E8")] == ["#,##0", "0.0", "0.00", "0.00"]
    assert sheet["C5"].number_format.startswith('"("0.0"%"') and sheet["C3"].value is None
    assert sheet.page_setup.orientation == "landscape"


@pytest.mark.parametrize("text", ["−.42** (.11)", "1.163 (74,3\u00a0%)", "−$5.20 [−7.1, −3.3]", "9.1% (7.4% to 10.8%)"])
def test_signs_and_other_marks_do_not_hide_a_pair(text):
    assert pair(text) == tuple(text.split(" ", 1))


@pytest.mark.parametrize("text", ["(0.42)", "[1.2, 3.4]", "1.2 to 3.4", "Yes (state)", "< .001", "1.2\n(0.3)"])
def test_other_cells_are_not_pairs(text):
    assert pair(text) is None


@pytest.mark.parametrize("route", ["pdf", "docx", "pdflatex"])
def test_sixteen_columns_fit_a_landscape_letter_page(tmp_path, route):
    matrix = replace(correlations(size=16), landscape=True)
    text = pages(as_pdf(holding(matrix, say("Afterwards."), paper="letter"), route, tmp_path), "-layout")
    assert len(text) <= 3 and " ".join(cell.text for cell in matrix.rows[-1].cells) in text[1]
