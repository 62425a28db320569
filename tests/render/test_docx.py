import re
from io import BytesIO
from zipfile import ZipFile

import docx
import pytest
from fontTools.ttLib import TTFont
from lxml import etree
from PIL import Image

from reportgen.document.blocks import Brand, Look, Paragraph, Span
from reportgen.errors import InputError
from reportgen.figures.fonts import DEJAVU
from reportgen.render.docx import write_docx
from tests.render.editable_samples import (
    AWKWARD,
    SVG,
    comparison,
    drawn,
    everywhere,
    holding,
    pdf_text,
    report,
    run,
    through_libreoffice,
)

W = {"w": "http://schemas.openxmlformats.org/wordprocessingml/2006/main"}


def written(document):
    return write_docx(document, drawn(document, "png"))


def part(content, name="document"):
    return etree.fromstring(ZipFile(BytesIO(content)).read(f"word/{name}.xml"))


def find(content, path, name="document"):
    return part(content, name).xpath(path, namespaces=W)


@pytest.fixture(scope="module")
def appendix():
    return written(report())


def test_headings_and_captions_have_words_own_styles(appendix):
    styled = [(paragraph.style.name, paragraph.text) for paragraph in docx.Document(BytesIO(appendix)).paragraphs]
    assert ("Title", "What shapes hourly wages") in styled
    assert ("Heading 1", "2\u2002Models") in styled
    assert ("Heading 2", "2.1\u2002Main model") in styled
    assert ("Heading 3", "Checks") in styled
    assert ("Caption", "Table A2. What each coefficient means") in styled
    used = set(find(appendix, "//w:pStyle/@w:val | //w:rStyle/@w:val | //w:tblStyle/@w:val"))
    assert used <= set(find(appendix, "//@w:styleId", "styles"))


def test_captions_count_with_fields_and_every_reference_has_a_bookmark(appendix):
    codes = [code.split() for code in find(appendix, "//w:instrText/text()")]
    assert [code[1] for code in codes if code[0] == "SEQ"] == ["Table", "Table", "Figure"]
    assert {"TOC", "REF"} <= {code[0] for code in codes}
    targets = {code[1] for code in codes if code[0].endswith("REF")} | set(find(appendix, "//@w:anchor"))
    assert targets <= set(find(appendix, "//w:bookmarkStart/@w:name"))
    marks = find(appendix, "//@w:fldCharType")
    assert marks.count("begin") == marks.count("separate") == marks.count("end")


def test_a_caption_out_of_sequence_keeps_its_number():
    assert find(written(holding(comparison("table-7"))), "//w:instrText/text()") == [r" SEQ Table \* ARABIC \r 7 "]


def test_tables_hold_every_cell_and_repeat_their_headers(appendix):
    rows = docx.Document(BytesIO(appendix)).tables[0].rows
    for row, source in zip(rows[2:], comparison().rows, strict=True):
        expected = [f"{cell.text}\n{cell.below}".strip() for cell in source.cells]
        assert [cell.text for cell in row.cells][: len(expected)] == expected
    assert len(find(appendix, "//w:tbl[1]//w:tblHeader")) == 2


def test_figures_have_alt_text(appendix):
    assert find(appendix, "//@descr") == ["Wages rise with education. The band is a 95% confidence interval."]


def test_paper_and_language():
    content = written(holding(look=Look(paper="letter", language="de")))
    section = docx.Document(BytesIO(content)).sections[0]
    assert (section.page_width.inches, section.page_height.inches) == (8.5, 11)
    assert find(content, "//w:lang/@w:val", "styles") == ["de-DE"]


@pytest.mark.parametrize("text", AWKWARD)
def test_text_stays_text(text):
    assert find(written(everywhere([text])), "//w:t/text()").count(text) == 17


def test_control_characters_leave_every_part_well_formed():
    text = "a\x00b\x0b\uffff\ud800c"
    package = ZipFile(BytesIO(written(everywhere([text], Look("brief", brand=Brand(footer=text))))))
    for name in package.namelist():
        if name.endswith((".xml", ".rels")):
            etree.fromstring(package.read(name))


def test_only_safe_links_are_kept():
    links = ("https://example.org/a b?c=1&d=2", "javascript:alert(1)", "#nowhere")
    content = written(holding(Paragraph(tuple(Span("x", link=link) for link in links))))
    paragraph = docx.Document(BytesIO(content)).paragraphs[-1]
    assert [link.url for link in paragraph.hyperlinks] == ["https://example.org/a%20b?c=1&d=2"]
    assert paragraph.text == "xxx"


@pytest.mark.parametrize("name", ["logo.png", "logo.jpg", "logo.svg"])
def test_a_brief_carries_the_brand(tmp_path, name):
    logo = tmp_path / name
    logo.write_text(SVG) if name.endswith("svg") else Image.new("RGB", (120, 30), "#7a1f3d").save(logo)
    content = written(holding(look=Look("brief", brand=Brand(logo, ("#7a1f3d",), (DEJAVU.regular,), "Confidential"))))
    image = Image.open(BytesIO(ZipFile(BytesIO(content)).read("word/media/logo.png")))
    assert image.width / image.height == pytest.approx(4, rel=0.01)
    assert image.getpixel((image.width // 8, image.height // 2)) == pytest.approx((0x7A, 0x1F, 0x3D, 255), abs=3)
    assert find(content, "//w:shd/@w:fill") == ["7A1F3D"]
    assert set(find(content, "//@w:ascii", "styles")) == {"DejaVu Sans"}
    assert find(content, "//w:t/text()", "footer")[0] == "Confidential"


def test_a_missing_logo_is_an_error(tmp_path):
    with pytest.raises(InputError, match=r"brand\.logo"):
        written(holding(look=Look(brand=Brand(tmp_path / "absent.png"))))


def test_a_font_whose_licence_forbids_it_is_named_but_not_embedded(tmp_path):
    font = TTFont(DEJAVU.regular)
    font["OS/2"].fsType = 2
    font.save(tmp_path / "restricted.ttf")
    content = written(holding(look=Look(brand=Brand(fonts=(tmp_path / "restricted.ttf",)))))
    assert find(content, "//w:font/@w:name", "fontTable") == ["DejaVu Sans"]
    assert not [name for name in ZipFile(BytesIO(content)).namelist() if "fonts/" in name]


def test_the_date_is_never_the_clocks(monkeypatch):
    monkeypatch.setenv("SOURCE_DATE_EPOCH", "1700000000")
    content = written(report())
    assert content == written(report())
    assert {item.date_time for item in ZipFile(BytesIO(content)).infolist()} == {(2023, 11, 14, 22, 13, 20)}


@pytest.mark.parametrize("look", [Look(), Look(language="de", decimal_mark=",", group_mark=".")])
def test_libreoffice_sets_a_long_table_whole_in_our_font_with_decimals_in_line(tmp_path, look):
    file = tmp_path / "report.docx"
    file.write_bytes(written(holding(comparison(models=1, rows=60, look=look), look=look)))
    pdf = through_libreoffice(file)
    pages = pdf_text(pdf).split("\f")[:-1]
    assert len(pages) > 1 and all("Hourly wage (log)" in page for page in pages)
    assert re.findall(r"Sector (\d+)", "".join(pages)) == [str(row) for row in range(58)]
    assert "SourceSerifPro" in run("pdffonts", pdf.name, folder=tmp_path).stdout
    boxes = run("pdftotext", "-bbox", pdf.name, "-", folder=tmp_path).stdout
    # With three decimals and no stars, numbers of any size end at the same place.
    ends = [float(end) for end in re.findall(rf'xMax="([\d.]+)"[^>]*>−?\d+[{look.decimal_mark}]\d{{3}}<', boxes)]
    assert len(ends) > 8 and max(ends) - min(ends) < 0.5
