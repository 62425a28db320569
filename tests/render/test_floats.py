"""Text moves up past a table or figure that does not fit the rest of its page."""

import random
import re
from dataclasses import replace

import pytest
from PIL import ImageChops

from reportgen.document.blocks import Cell, Column, Figure, Row, Section, Table
from reportgen.render import pdf
from tests.figures.gallery import CHARTS
from tests.figures.poppler import pdf_pages
from tests.render.pages import SENTENCE, holding, pdf_of, say
from tests.render.test_long_tables import levels
from tests.render.test_pdf import pages

HALF_A_PAGE = [say("Before.")] * 19


def filled(file):
    """How far down its text area each page but the last reaches."""
    bodies = (page.crop((0, page.height * 0.08, page.width, page.height * 0.92)) for page in pdf_pages(file, 20)[:-1])
    return [ImageChops.invert(body).getbbox()[3] / body.height for body in bodies]


def test_text_moves_up_past_a_table_and_a_later_table_does_not():
    later = Section("later", "Later", (say("Opening."), levels(2, 2), say("Closing.")))
    first, second = pages(pdf_of(holding(*HALF_A_PAGE[:14], levels(30), say("Afterwards."), later)))
    assert "Afterwards. Later Opening. Closing." in first and "Table" not in first
    assert re.findall(r"Table A\d", second) == ["Table A1", "Table A2"]


@pytest.mark.parametrize("lines", range(13, 17))
def test_no_table_comes_between_an_equation_and_its_introduction(lines):
    after = (*[say("Afterwards.")] * lines, say("It is:"), say("y = " + "x + " * 90, "equation"), say("Closing."))
    text = pages(pdf_of(holding(*HALF_A_PAGE[:14], levels(30), *after)), "-layout")
    assert any("Itis:y=" in page.replace(" ", "") for page in text)


def test_a_figure_stays_within_its_finding():
    tall = Figure("f", "Figure 1", "Facets", replace(CHARTS["facets"], columns=2))
    one = Section("one", "One", (*HALF_A_PAGE, say("Before."), tall, say("Afterwards.")), role="finding")
    two = Section("two", "Two", (say("Opening."),), role="finding")
    first, second = pages(pdf_of(replace(holding(template="brief"), sections=(one, two))))
    assert "Afterwards." in first and "Figure 1" in second and "Two Opening." in second


def test_a_table_of_sentences_breaks_when_nothing_can_move_up():
    table = Table("t", "Table 1", "Readings", (Column("Reading", "prose"),), (Row((Cell(SENTENCE),)),) * 17)
    first, second = pages(pdf_of(holding(*HALF_A_PAGE, table)))
    assert "Table 1. Readings" in first and "Table 1 (continued)" in second


def test_pages_that_are_full_are_laid_out_once(monkeypatch):
    filled_templates, fill = [], pdf.fill
    monkeypatch.setattr(pdf, "fill", lambda *arguments: filled_templates.append(1) or fill(*arguments))
    assert len(pages(pdf_of(holding(*HALF_A_PAGE, levels(8), *HALF_A_PAGE)))) == 2
    assert len(filled_templates) == 1


def test_a_template_without_ids_is_set_in_its_own_order(tmp_path):
    (tmp_path / "base.html").write_text(
        '{% extends "reportgen/base.html" %}{% block paragraph %}<p>{{ parts.text(part.text) }}</p>{% endblock %}'
    )
    _, second = pages(pdf_of(holding(*HALF_A_PAGE, levels(30), say("Afterwards."), templates=tmp_path)))
    assert "Note 1. Afterwards." in second


@pytest.mark.parametrize("seed", range(6))
def test_any_mix_of_blocks_fills_its_pages_and_keeps_its_order(seed):
    draws, sections = random.Random(seed), []
    for n in range(1, 8):
        chart = CHARTS[draws.choice(("checks", "overview", "models"))]
        floats = [levels(draws.randrange(3, 32), n), Figure(f"figure-{n}", f"Figure A{n}", "Rows", chart)]
        draws.shuffle(floats)
        text = [say(f"Text {3 * n + m}. " + SENTENCE * draws.randrange(1, 5)) for m in range(3)]
        sections.append(Section(f"s{n}", "Part", (text[0], floats[0], text[1], floats[1], text[2])))
    sections.append(Section("methods", "Methods", (say(SENTENCE * 3),) * 8))
    file = pdf_of(replace(holding(), sections=tuple(sections)))
    text = " ".join(pages(file))
    for name, numbers in (("Table A", range(1, 8)), ("Figure A", range(1, 8)), ("Text ", range(3, 24))):
        assert re.findall(rf"{name}(\d+)\.", text) == list(map(str, numbers))
    assert min(filled(file)) > 2 / 3
