import re
from base64 import b64decode
from io import BytesIO

import pytest
from fontTools.ttLib import TTFont
from lxml import html
from PIL import Image

from reportgen.document.blocks import Brand, Callout, Cell, Column, Figure, Look, Paragraph, Row, Span, Table
from reportgen.errors import InputError
from tests.figures.gallery import AWKWARD, CHARTS
from tests.render.pages import holding, html_of, report, say

SVG = '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 9 9">{}</svg>'


def parsed(document):
    return html.fromstring(html_of(document).decode())


@pytest.mark.parametrize("template", ["appendix", "brief", "update", "index"])
def test_a_page_is_one_small_accessible_file(template):
    document = report(Look(template=template), models=1)
    page, tree = html_of(document), parsed(document)
    assert page == html_of(document) and len(page) < 400_000
    assert not tree.xpath("//script | //link | //*[@src][not(starts-with(@src, 'data:'))]")
    assert set(re.findall(rb'url\("?(\w+)', page)) == {b"data"}
    ids = tree.xpath("//@id")
    assert len(ids) == len(set(ids))
    assert {link[1:] for link in tree.xpath("//a/@href") if link.startswith("#")} <= set(ids)
    assert bool(tree.xpath("//nav")) == (template in ("appendix", "brief"))
    assert not tree.xpath("//th[not(@scope)] | //tbody/tr[not(th)]")
    for block in document.blocks():
        if isinstance(block, Figure):
            assert tree.xpath(f"//*[@id='{block.anchor}']/*[@role='img']/@aria-label")[0].startswith(block.caption)


def test_text_stays_text():
    table = Table("t", AWKWARD, AWKWARD, (Column(AWKWARD, "label"),), (Row((Cell(AWKWARD),)),), AWKWARD)
    blocks = (say(AWKWARD), Callout(AWKWARD, AWKWARD), table, Figure("f", "", '"quoted"', CHARTS["eight"]))
    tree = parsed(holding(*blocks, title=f"</title>{AWKWARD}", brand=Brand(footer=AWKWARD)))
    assert not tree.xpath("//b")
    assert tree.findtext(".//title") == tree.findtext(".//h1") == f"</title>{AWKWARD}"
    assert tree.body.text_content().count(AWKWARD) == 12


def test_spans_keep_their_spacing_and_only_safe_links():
    links = ["#only", "#dropped", "javascript:alert(1)", " JavaScript:x", "https://example.org/", "north/report.html"]
    spans = (Span("β", italic=True), Span("1"), Span("x", bold=True, code=True))
    tree = parsed(holding(Paragraph(spans), Paragraph(tuple(Span("a", link=link) for link in links))))
    assert html.tostring(tree.find(".//main//p"), encoding=str, with_tail=False) == (
        '<p id="only.1" class="body"><em>β</em>1<strong><code>x</code></strong></p>'
    )
    assert tree.xpath("//main//a/@href") == ["#only", "https://example.org/", "north/report.html"]


def test_embedded_fonts_hold_every_character():
    fonts = re.findall(rb"font/ttf;base64,([^)]+)", html_of(holding(say("Größe ≥ ☃"))))
    covered = {code for font in fonts for code in TTFont(BytesIO(b64decode(font))).getBestCmap()}
    assert set(map(ord, "Größe ≥ ☃")) <= covered


def test_a_brand_reaches_the_page(tmp_path):
    Image.new("RGB", (40, 10)).save(tmp_path / "logo.jpg")
    brand = Brand(tmp_path / "logo.jpg", ("#7a1f3d",), footer="Confidential")
    tree = parsed(holding(Figure("f", "", "A curve", CHARTS["curve"]), template="brief", brand=brand))
    assert tree.xpath("//img/@src")[0].startswith("data:image/jpeg")
    assert "#7a1f3d" in tree.findtext(".//style") and "#7a1f3d" in tree.xpath("//path/@stroke")
    assert tree.findtext(".//footer") == "Confidential"


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("absent.png", None, "can't read"),
        ("broken.png", "text", "not a readable"),
        ("broken.svg", "<svg", "not valid SVG"),
        ("other.svg", "<html/>", "no <svg> root"),
        ("linked.svg", SVG.format('<image href="other.png"/>'), "refers to other.png"),
        ("styled.svg", SVG.format("<style>@import 'other.css';</style>"), "refers to @import"),
    ],
)
def test_a_bad_logo_is_refused(tmp_path, name, content, cause):
    if content:
        (tmp_path / name).write_text(content)
    with pytest.raises(InputError, match=f"brand.logo: .*{cause}"):
        html_of(holding(brand=Brand(logo=tmp_path / name)))


def test_a_logo_may_refer_to_its_own_parts(tmp_path):
    (tmp_path / "logo.svg").write_text(SVG.format("""<use href="#a" fill="url( '#b')"/>"""))
    assert b"image/svg+xml" in html_of(holding(brand=Brand(logo=tmp_path / "logo.svg")))


@pytest.mark.parametrize("name", ["appendix.html", "base.html"])
def test_a_user_s_folder_replaces_single_blocks(tmp_path, name):
    (tmp_path / name).write_text(
        f'{{% extends "reportgen/{name}" %}}'
        "{% block callout %}<aside>{{ part.title }}{{ super() }}</aside>{% endblock %}"
    )
    (tmp_path / "custom.css").write_text("h1 { color: teal }")
    tree = parsed(holding(say("Kept"), Callout("<b>", "Careful"), templates=tmp_path))
    assert tree.findtext(".//aside") == "<b>" and "Careful" in tree.find(".//aside").text_content()
    assert "Kept" in tree.text_content() and "color: teal" in tree.findtext(".//style")


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("{% block title %}{{ titel }}{% endblock %}", "'titel' is undefined"),
        ("{% block title %}{% if %}{% endblock %}", "Expected an expression"),
        ("{% block title %}{{ 1 / 0 }}{% endblock %}", "division by zero"),
        ("{% block title %}{{ title.__class__.__mro__ }}{% endblock %}", "unsafe"),
        ("{% block title %}{% include '../outside.txt' %}{% endblock %}", "there is no template"),
        ("{% block titel %}{% endblock %}", "there is no block 'titel'. Did you mean 'title'"),
    ],
)
def test_a_template_s_error_names_its_file_and_line(tmp_path, line, cause):
    (tmp_path / "appendix.html").write_text('{% extends "reportgen/appendix.html" %}\n' + line)
    with pytest.raises(InputError, match=f"appendix.html, line 2: .*{cause}"):
        html_of(holding(templates=tmp_path))


def test_a_template_that_extends_itself_is_told_the_fix(tmp_path):
    (tmp_path / "appendix.html").write_text('{% extends "appendix.html" %}')
    with pytest.raises(InputError, match="reportgen/NAME"):
        html_of(holding(templates=tmp_path))


def test_a_signed_amount_is_tied_whole():
    page = html_of(holding(say("It is −$11,900.50."), title="−$5")).decode()
    assert '<span class="tied">−$11,900.50</span>.' in page and "<title>−$5</title>" in page
