"""Prose that names a table or a figure stays linked to it in every format."""

from lxml import html

from reportgen.document.blocks import Figure, Items, Paragraph, Span
from tests.figures.poppler import poppler
from tests.render.editable_samples import CHART, comparison, holding
from tests.render.pages import html_of, pdf_of
from tests.render.test_docx import find, written
from tests.render.test_tex import compiled, save

DOCUMENT = holding(
    Paragraph((Span("See "), Span("Table A3", link="#table-3"), Span(" first."))),
    Items(((Span("Then "), Span("Figure\u00a0A2", link="#figure-2"), Span(", or "), Span("this", link="#table-3")),)),
    comparison("table-3"),
    Figure("figure-2", "Figure A2", "Wages rise", CHART),
)


def test_html_and_pdf_link_to_the_block(tmp_path):
    tree = html.fromstring(html_of(DOCUMENT).decode())
    assert tree.xpath("//a[@class='reference']/@href") == ["#table-3", "#figure-2"]
    page = poppler(pdf_of(DOCUMENT), "pdftohtml", "-xml", "-i", "-stdout", output=[tmp_path / "unused"])
    tree = html.fromstring(page.encode())
    (link,) = tree.xpath("//text[a[contains(., 'Table A3')]]")
    colors = {font.get("id"): font.get("color") for font in tree.iter("fontspec")}
    assert colors[link.get("font")] == "#1c2127"


def test_word_has_a_field_that_points_to_the_caption_s_label():
    content = written(DOCUMENT)
    names = [code.split()[1] for code in find(content, "//w:instrText/text()") if code.split()[0] == "REF"]
    inside = "//w:r[preceding-sibling::w:bookmarkStart[@w:name='{}']][following-sibling::w:bookmarkEnd]/w:t/text()"
    assert ["".join(find(content, inside.format(name))) for name in names] == ["Table A3", "Figure A2"]
    assert find(content, "//w:r[w:rPr/w:rStyle/@w:val='Hyperlink']/w:t/text()") == ["this"]


def test_latex_follows_a_renumbered_table(tmp_path):
    source = save(DOCUMENT, tmp_path)["report.tex"].decode()
    (tmp_path / "report.tex").write_text(source.replace(r"{\thetable}{A3}", r"{\thetable}{B7}"))
    text = compiled(tmp_path, passes=2)
    assert "See Table B7 first." in text and "Then Figure A2, or this" in text
