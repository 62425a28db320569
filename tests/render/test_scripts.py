"""Text in scripts that our own fonts lack."""

import os
import re
from base64 import b64decode
from io import BytesIO
from unicodedata import normalize

import pytest
from fontTools.ttLib import TTFont

from reportgen.document.blocks import Cell, Column, Figure, Paragraph, Row, Span, Table
from reportgen.document.charts import Axis, Line
from reportgen.figures import system_fonts
from reportgen.figures.fonts import missing_characters
from reportgen.render.direction import with_numbers_in_order
from reportgen.render.formats import write
from reportgen.run.files import make_files
from tests.figures.gallery import single
from tests.figures.poppler import pdf_text
from tests.programs import needs
from tests.render.editable_samples import through_libreoffice
from tests.render.pages import holding, say

IN_NO_FONT = "\u0378"  # not assigned by Unicode


def labelled(text):
    return Figure("f", "Figure 1", "A line", single(Axis(text), Axis(), Line((0, 1), (0, 1))))


def require_font(text):
    look = system_fonts.with_fallback_fonts(holding(say(text))).look
    if missing_characters(text, look) and os.environ.get("CI") != "true":
        pytest.skip(f"no installed font has {text}")


@needs("pdftotext")
@pytest.mark.parametrize("block", [say, labelled])
@pytest.mark.parametrize("text", ["工资", "आय", "แรงงาน"])
def test_an_installed_font_sets_what_ours_lack(block, text):
    require_font(text)
    files, failures = make_files(holding(block(f"Pay {text}")), dict, ["html", "pdf", "docx", "tex"])
    assert not failures and text in pdf_text(files["report.pdf"])
    fonts = re.findall(rb"font/ttf;base64,([^)]+)", files["report.html"])
    assert set(map(ord, text)) <= {code for font in fonts for code in TTFont(BytesIO(b64decode(font))).getBestCmap()}


@needs("pdftotext")
@pytest.mark.parametrize("format", ["pdf", "tex"])
@pytest.mark.parametrize("word", ["שכר", "سلم"])
def test_a_right_to_left_label_has_its_first_letter_on_the_right(format, word):
    files = write(holding(labelled(word)), format)
    boxes = pdf_text(files.get("report.pdf") or files["figures/f.pdf"], "-bbox")
    assert f">{word[::-1]}<" in normalize("NFKC", boxes).replace("\u200e", "")  # Poppler lists glyphs from the left


@needs("pdftotext")
@pytest.mark.parametrize("format", ["pdf", "tex"])
def test_a_comparison_after_a_right_to_left_name_keeps_its_order(format):
    files = write(holding(labelled("שכר, 12 to 15")), format)
    boxes = pdf_text(files.get("report.pdf") or files["figures/f.pdf"], "-bbox")
    lefts = [float(re.search(rf'xMin="(\S+)"[^>]*>[^<]*{word}', boxes)[1]) for word in ("ש", "12", "15")]
    assert lefts == sorted(lefts)


@needs("pdftotext")
@pytest.mark.parametrize("format", ["pdf", "docx"])
def test_numbers_after_a_right_to_left_name_keep_their_order_in_prose_and_cells(tmp_path, format):
    table = Table("t", "", "", (Column("", "label"),), (Row((Cell("גיל (31 to 41)"),)),))
    spans = Paragraph((Span("שכר", bold=True), Span(": 12, 15 and more")))
    (tmp_path / f"report.{format}").write_bytes(write(holding(spans, table), format)[f"report.{format}"])
    file = through_libreoffice(tmp_path / "report.docx") if format == "docx" else tmp_path / "report.pdf"
    boxes = pdf_text(file.read_bytes(), "-bbox")
    for words in (("ש", "12", "15"), ("ג", "31", "41")):
        lefts = [float(re.search(rf'xMin="(\S+)"[^>]*>[^<]*{word}', boxes)[1]) for word in words]
        assert lefts == sorted(lefts)


def test_a_right_to_left_sentence_and_an_address_are_left_whole():
    markup = '<a href="שכר-2/report.html">שכר של 12 שקלים, בשעה and</a>'
    assert with_numbers_in_order(markup) == markup


@needs("pdftotext")
@pytest.mark.parametrize("format", ["pdf", "tex"])
def test_arabic_letters_are_joined(format):
    def width(word):
        files = write(holding(labelled(word)), format)
        boxes = pdf_text(files.get("report.pdf") or files["figures/f.pdf"], "-bbox")
        ((left, right),) = re.findall(r'xMin="(\S+)" \S+ xMax="(\S+)" \S+>[^<]*[\u0628\ufe8f-\ufe92]', boxes)
        return float(right) - float(left)

    assert width("ب" * 6) < 3.5 * width("ب")  # its joined forms are a third as wide as its lone one


@needs("pdftotext")
def test_a_fallback_font_leaves_latin_words_whole():
    require_font("工")
    assert "Difference" in pdf_text(write(holding(labelled("Difference 工")), "tex")["figures/f.pdf"])


def test_a_template_s_own_text_gets_a_font_too(tmp_path):
    require_font("草稿")
    (tmp_path / "base.html").write_text('{% extends "reportgen/base.html" %}{% block after %}草稿{% endblock %}')
    assert write(holding(templates=tmp_path), "pdf")


@pytest.mark.parametrize(("block", "refused"), [(say, {"pdf", "tex"}), (labelled, {"pdf", "tex", "docx"})])
def test_only_a_format_that_would_show_a_gap_is_refused(block, refused):
    formats = {"html", "json", "pdf", "docx", "tex", "xlsx"}
    files, failures = make_files(holding(block(f"Pay {IN_NO_FONT}")), dict, formats)
    assert {name.partition(".")[2] for name in files} == formats - refused
    assert failures and all(re.search(r"U\+0378.*Pay.*Install a font.*brand\.font", failure) for failure in failures)
    assert IN_NO_FONT in files["report.html"].decode()


def test_installed_fonts_are_not_searched_when_ours_will_do(monkeypatch):
    monkeypatch.setattr(system_fonts, "_installed", lambda: pytest.fail("searched"))
    assert write(holding(say("Größe ≥ ☃"), labelled("Москва")), "html")
