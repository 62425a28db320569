import re
import subprocess
import sys
import zlib
from dataclasses import replace
from functools import cache

import pytest
from lxml import html
from PIL import Image, ImageChops

from reportgen.document.blocks import Brand, Cell, Column, Figure, Look, Row, Section, Table
from reportgen.errors import InputError
from reportgen.figures.fonts import DEJAVU
from reportgen.render.formats import warm_up
from tests.figures.gallery import AWKWARD, CHARTS, LONG
from tests.figures.poppler import pdf_pages, pdf_text, poppler
from tests.render.pages import FINDINGS, SENTENCE, Parts, holding, pdf_of, report, say


@cache
def typical(template):
    document = report(Look(template=template), models=1)
    return document, pdf_of(document)


def pages(pdf, *options):
    return [" ".join(page.split()) for page in pdf_text(pdf, *options).split("\f")[:-1]]


def words(pdf):
    """Each word with its left and right edge."""
    found = html.fromstring(pdf_text(pdf, "-bbox")).iter("word")
    return [(word.text.strip(), float(word.get("xmin")), float(word.get("xmax"))) for word in found]


def test_the_contents_give_true_pages_and_findings_start_on_the_first():
    document, pdf = typical("appendix")
    text = pages(pdf, "-raw")
    assert "Each year of education goes with" in text[0]
    for section in document.blocks():
        if isinstance(section, Section) and section.number:
            heading = f"{section.number} {section.title}"
            listed = re.search(rf"{re.escape(heading)} (\d+)", pages(pdf, "-layout")[0])
            assert heading in text[int(listed[1]) - 1]
    assert all(document.title in page for page in text)


@pytest.mark.parametrize("template", ["appendix", "brief", "update"])
def test_it_is_tagged_searchable_and_set_only_in_our_fonts(template):
    _, pdf = typical(template)
    structure = poppler(pdf, "pdfinfo", "-struct")
    assert all(tag in structure for tag in ("H1", "TH", "Figure"))
    assert "Union member vs not" in pdf_text(pdf)
    assert all(re.search("SourceSerif|Lato", line) for line in poppler(pdf, "pdffonts").splitlines()[2:])
    assert len(poppler(pdf, "pdfimages", "-list").splitlines()) == 2, "charts are vectors"


@pytest.mark.parametrize("template", ["appendix", "brief"])
def test_no_page_but_the_last_is_a_third_blank(template):
    for page in pdf_pages(typical(template)[1], 20)[:-1]:
        body = page.crop((0, 0, page.width, page.height * 0.92))
        assert ImageChops.invert(body).getbbox()[3] > body.height * 2 / 3


@pytest.mark.parametrize("paper", ["a4", "letter"])
def test_a_brief_s_first_page_holds_its_title_and_a_full_summary(paper):
    document = report(Look(template="brief", paper=paper))
    findings = replace(FINDINGS, items=(*FINDINGS.items, FINDINGS.items[0]))
    chart = Figure("f", "Figure 1", LONG, CHARTS["waterfall"], SENTENCE)
    summary = replace(document.sections[0], blocks=(say(SENTENCE * 2, "lead"), findings, chart, say(LONG, "aside")))
    first, second, *_ = pages(pdf_of(replace(document, sections=(summary, *document.sections[1:3]))))
    assert document.title in first and "Research unit" in first and "Adjusted gap" in first
    assert first.endswith(LONG) and "Contents" not in first and "Figure A1" in second


def test_an_update_is_short_and_has_no_contents():
    update = pages(typical("update")[1])
    assert len(update) <= 2 and "One more year" in update[0] and "Contents" not in update[0]


@pytest.mark.parametrize("count", [11, 20])
def test_long_contents_do_not_push_the_findings_back(count):
    parts = [tuple(Section(f"s{n}-{m}", "Part", ()) for m in range(4)) for n in range(count)]
    sections = (Section("s", "Summary", (FINDINGS,)), *(Section(f"s{n}", LONG, parts[n]) for n in range(count)))
    document = replace(holding(title=LONG, paper="letter"), sections=sections, subtitle=LONG)
    assert "Each year of education" in pages(pdf_of(document))[0]


def test_a_summary_of_one_finding_shares_its_page():
    document = typical("brief")[0]
    summary = replace(document.sections[0], blocks=(replace(FINDINGS, items=FINDINGS.items[:1]),))
    assert "Figure" in pages(pdf_of(replace(document, sections=(summary, document.sections[1]))))[0]


@pytest.mark.parametrize("template", ["appendix", "brief"])
@pytest.mark.parametrize("mark", ".,")
def test_decimal_marks_line_up(template, mark):
    """Every number ends in `.250`, so Poppler's right edges show where the marks are."""
    group = "," if mark == "." else "."
    texts = [text.replace(".", mark).replace("_", group) for text in ("1.250", "−12.250", ".250", "1_234.250")]
    cells = [Cell(texts[0] + " ***", below=f"( {texts[1]} )"), Cell(texts[2] + " †"), Cell(texts[3]), Cell("Yes")]
    table = Table("t", "", "", (Column("", "label"), Column("b")), tuple(Row((Cell("x"), cell)) for cell in cells))
    pdf = pdf_of(holding(table, template=template, decimal_mark=mark, group_mark=group))
    edges = [right for text, _, right in words(pdf) if text.endswith("250")]
    assert len(edges) == 4 and max(edges) - min(edges) < 0.5


def test_a_long_table_arrives_whole_with_its_header_on_every_page():
    rows = tuple(Row((Cell(f"Level {n}"), Cell(f"{n}.125"))) for n in range(200))
    text = pages(pdf_of(holding(Table("t", "Table 1", "Levels", (Column("Name", "label"), Column("Size")), rows))))
    assert re.findall(r"(\d+)\.125", " ".join(text)) == [str(n) for n in range(200)]
    assert all("Name" in page and "Size" in page for page in text) and "Level 0" in text[0]


@pytest.mark.parametrize(("paper", "width"), [("a4", 595.3), ("letter", 612)])
def test_nothing_overflows_the_margins(paper, width):
    wide = Cell("−12,345,678.901***", below="[−12,345,678.9, 23,456,789.0]")
    table = Table("t", "", LONG, (Column("", "label"), *[Column(LONG)] * 6), (Row((Cell("x" * 90), *[wide] * 6)),))
    blocks = (say("y" * 300), table, Parts().models(6, [LONG * 3]))
    pdf = pdf_of(holding(*blocks, title=LONG * 3, paper=paper, brand=Brand(footer=LONG * 2)))
    found, margin = words(pdf), (width - 6.2 * 72) / 2 - 1
    assert [word for word in found if word[1] < margin or word[2] > width - margin] == []
    assert sum(text == wide.text for text, _, _ in found) == 6


def test_text_stays_text_in_running_heads_and_footers():
    title = '<b> "a" \\ {{ x }} $5'
    text = pages(pdf_of(holding(*[say(LONG * 9)] * 9, title=title, brand=Brand(footer=AWKWARD))))
    assert title in text[1] and AWKWARD in text[1]


@pytest.mark.parametrize(
    ("style", "caption"), [("plain", "Table A1. Pred"), ("apa", "Table A1\nPred"), ("aea", "Table A1—Pred")]
)
def test_caption_conventions(style, caption):
    assert caption in pdf_text(pdf_of(holding(Parts().scenarios(), style=style)))


def test_a_brand_reaches_every_page(tmp_path):
    Image.new("RGB", (90, 30), "#00ff00").save(tmp_path / "logo.png")
    brand = Brand(tmp_path / "logo.png", ("#7a1f3d",), (DEJAVU.regular, DEJAVU.bold), "Confidential")
    pdf = pdf_of(holding(Figure("f", "", "Bars", CHARTS["overview"]), template="brief", brand=brand))
    for page in pdf_pages(pdf, 100):
        assert {(0, 255, 0), (0x7A, 0x1F, 0x3D)} <= {color for _, color in page.getcolors(10**6)}
    assert all("Confidential" in page for page in pages(pdf))
    assert all("DejaVuSans" in line for line in poppler(pdf, "pdffonts").splitlines()[2:])


def test_a_chart_is_vector_and_searchable_and_no_logo_is_taken_for_it(tmp_path):
    Image.new("L", (311, 116), 128).save(tmp_path / "logo.png")
    pdf = pdf_of(holding(Figure("f", "Figure 1", "Lines", CHARTS["eight"]), brand=Brand(tmp_path / "logo.png")))
    assert [line.split()[3:5] for line in poppler(pdf, "pdfimages", "-list").splitlines()[2:]] == [["311", "116"]]
    assert all(pdf_text(pdf).count(text) == 1 for text in (AWKWARD, "_group 7 β ≥ Δ", "1985"))


@pytest.mark.parametrize(
    "markup", ['<img src="{}" alt="a">', '<img src="other.png" alt="a">', '<link rel="attachment" href="{}">']
)
def test_a_template_cannot_embed_a_file(tmp_path, markup):
    Image.new("RGB", (9, 9)).save(tmp_path / "other.png")
    (tmp_path / "base.html").write_text(
        '{% extends "reportgen/base.html" %}{% block after %}'
        + markup.format((tmp_path / "other.png").as_uri())
        + "{% endblock %}"
    )
    with pytest.raises(InputError, match=r"other\.png.*fetches nothing"):
        pdf_of(holding(templates=tmp_path))


def test_bytes_repeat_and_the_only_date_is_the_source_s(monkeypatch):
    monkeypatch.delenv("SOURCE_DATE_EPOCH", raising=False)
    document = replace(holding(say("Text"), Parts().figure()), authors=("Research unit",))
    first = pdf_of(document)
    warm_up()
    assert pdf_of(document) == first and "Date" not in poppler(first, "pdfinfo")
    monkeypatch.setenv("SOURCE_DATE_EPOCH", "86400")
    assert "1970-01-02" in poppler(pdf_of(document), "pdfinfo", "-isodates")


def test_without_pango_one_line_says_what_to_install():
    code = """
import cffi
from reportgen.errors import OutputError
from reportgen.render.formats import warm_up
from tests.render.pages import holding, pdf_of
def absent(*arguments): raise OSError("cannot load library")
cffi.FFI.dlopen = absent
warm_up()
try: pdf_of(holding())
except OutputError as error: print(error)
"""
    result = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert result.stderr == "" and result.stdout.count("\n") == 1 and "libpango" in result.stdout


def test_sections_are_bookmarked(tmp_path):
    document, pdf = typical("appendix")
    outline = poppler(pdf, "pdftohtml", "-xml", "-i", "-stdout", output=[tmp_path / "unused"])
    titles = [f"{b.number} {b.title}".strip() for b in document.blocks() if isinstance(b, Section)]
    assert re.findall(r"<item page=\S+>(.*)</item>", outline) == [document.title, *titles]


def test_figures_have_alt_text():
    pdf = typical("brief")[1]
    objects = zlib.decompress(re.search(rb"/ObjStm.*?stream\n(.*?)\nendstream", pdf, re.DOTALL)[1])
    assert b"/Alt (Union members earn 22% more. The line is the fitted value" in objects


def test_custom_css_reaches_the_page_margins(tmp_path):
    (tmp_path / "custom.css").write_text(
        '{% if medium == "print" %}@page { @top-left { content: "Draft" } }{% endif %}'
    )
    assert "Draft" in pages(pdf_of(holding(*[say(LONG)] * 60, template="brief", templates=tmp_path)))[1]
