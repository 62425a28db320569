import re
import subprocess
import time
from dataclasses import replace
from functools import cache
from io import BytesIO
from itertools import combinations
from zipfile import ZipFile

import pytest
from PIL import Image
from pptx import Presentation
from pptx.enum.shapes import PP_PLACEHOLDER
from pptx.util import Pt
from pypdfium2 import PdfDocument

from reportgen.cli import main
from reportgen.document.blocks import Brand, Callout, Cell, Document, Look, Row
from reportgen.document.slides import Deck, Point, Slide
from reportgen.figures.fonts import DEJAVU
from reportgen.figures.slide_chart import LARGEST_TYPE, SMALLEST_TYPE, slide_chart
from reportgen.render.pptx import write_pptx
from tests.compose.reports import example, restyled, simulated
from tests.programs import needs
from tests.render.slide_samples import CAUTION, FIGURE, SENTENCE, forest, hard_slides, table

DOCUMENT = Document("Churn", (), Look("brief"), words={"continued": "continued"})


def written(*slides, document=DOCUMENT):
    return write_pptx(document, Deck(slides, {"title": "Add a title", "text": "Add text"}))


def opened(content):
    return list(Presentation(BytesIO(content)).slides)


@cache
def brief():
    return example("pay-brief").files(["pptx"])[0]["report.pptx"]


def named(slide, name):
    return next(shape for shape in slide.shapes if shape.name == name)


def text_of(slide):
    return " ".join(slide._element.xpath(".//a:t/text()"))


def part(content, name):
    return ZipFile(BytesIO(content)).read(name).decode()


def test_a_deck_is_wide_and_all_of_it_is_in_placeholders():
    deck = Presentation(BytesIO(brief()))
    assert deck.slide_width * 9 == deck.slide_height * 16
    assert deck.core_properties.title == deck.slides[0].shapes.title.text == "What goes with higher pay"
    for number, slide in enumerate(deck.slides, 1):
        assert slide.shapes.title.text
        assert all(shape.is_placeholder for shape in slide.shapes)
        assert all(shape.text_frame.text for shape in slide.shapes if shape.has_text_frame)
        assert len({shape.shape_id for shape in slide.shapes}) == len(slide.shapes)
        if number > 1:
            assert named(slide, "Number").placeholder_format.type == PP_PLACEHOLDER.SLIDE_NUMBER
            assert named(slide, "Footer").text == "An example brief on public data"


def test_a_finding_has_an_undistorted_chart_with_alt_text_and_notes():
    slide = next(slide for slide in opened(brief()) if slide.shapes.title.text == "Hourly pay rises with experience")
    chart = named(slide, "Chart")
    width, height = Image.open(BytesIO(chart.image.blob)).size
    assert chart.width / chart.height == pytest.approx(width / height, rel=0.005)
    assert "by experience" in chart._element.xpath(".//p:cNvPr/@descr")[0]
    assert "34% higher" in named(slide, "Text").text
    assert len(slide.notes_slide.notes_text_frame.text) > len(named(slide, "Text").text)


def test_the_brand_is_in_the_theme_and_the_master():
    assert '<a:dk2><a:srgbClr val="12404F"/>' in part(brief(), "ppt/theme/theme1.xml")
    assert '<a:accent2><a:srgbClr val="C8552B"/>' in part(brief(), "ppt/theme/theme1.xml")
    assert "Logo" in [shape.name for shape in Presentation(BytesIO(brief())).slide_master.shapes]
    assert not any(slide._element.xpath(".//a:srgbClr | .//a:latin") for slide in opened(brief()))
    branded = replace(DOCUMENT, look=Look(brand=Brand(fonts=(DEJAVU.regular,))))
    assert part(written(document=branded), "ppt/theme/theme1.xml").count('typeface="DejaVu Sans"') == 2


def test_the_language_is_set():
    content = restyled(example("cars"), language="de").files(["pptx"])[0]["report.pptx"]
    assert {tag for slide in opened(content) for tag in slide._element.xpath(".//a:rPr/@lang")} == {"de-DE"}


def test_the_same_deck_has_the_same_bytes(monkeypatch):
    slide = Slide("Title", exhibit=FIGURE, notes=("Note",))
    first = written(slide)
    monkeypatch.setattr(time, "time", lambda: 2e9)
    assert written(slide) == first
    assert Presentation(BytesIO(first)).core_properties.modified.year == 1980


def test_text_stays_text():
    typed, shown = '<b>&amp; {{ x }} "q"\x00\x0b\ufffe\ud800z', '<b>&amp; {{ x }} "q" z'
    exhibit = replace(table(), caption=typed, rows=(Row((Cell(typed),)),))
    slide = Slide(typed, (Point(typed),), exhibit, (Callout("Mind", typed),), typed, (typed,))
    document = replace(DOCUMENT, title=typed, authors=(typed,), look=Look(brand=Brand(footer=typed)))
    cover, page = opened(written(slide, document=document))
    assert cover.shapes.title.text == page.notes_slide.notes_text_frame.text == shown
    assert {named(page, name).text for name in ("Title", "Text", "Small Print", "Footer")} == {shown}
    assert named(page, "Table").table.cell(1, 0).text == shown


def test_a_number_stays_after_a_name_that_runs_from_the_right():
    assert opened(written(Slide("חיפה: 12 < 15")))[1].shapes.title.text == "חיפה\u200e: 12 < 15"


def test_eleven_rows_of_seven_columns_are_one_table_with_its_caution():
    (slide,) = opened(written(Slide("At risk", (Point(SENTENCE, gist=""),), table(), (CAUTION,))))[1:]
    grid = named(slide, "Table").table
    assert [cell.text for cell in grid.rows[11].cells] == [cell.text for cell in table().rows[10].cells]
    assert CAUTION.text in named(slide, "Caution").text


def test_a_long_table_runs_on_under_its_header():
    slides = opened(written(Slide("At risk", exhibit=table(30))))[1:]
    firsts = [[row.cells[0].text for row in named(slide, "Table").table.rows] for slide in slides]
    assert {names[0] for names in firsts} == {"Customer"}
    assert [name for names in firsts for name in names[1:]] == [row.cells[0].text for row in table(30).rows]
    assert slides[1].shapes.title.text == "At risk (continued)"


def test_a_crowded_summary_keeps_every_headline_and_its_caveat_on_each_slide():
    summary = hard_slides()[0]
    slides = opened(written(summary))[1:]
    assert all(point.headline in " ".join(map(text_of, slides)) for point in summary.points)
    assert {named(slide, "Small Print").text for slide in slides} == {summary.small_print}


def test_cautions_too_long_for_their_slide_are_named_on_it_and_follow():
    first, *rest = opened(written(Slide("Sales", exhibit=FIGURE, cautions=(CAUTION,) * 9)))[1:]
    assert CAUTION.title in named(first, "Caution").text
    assert " ".join(map(text_of, rest)).count(CAUTION.text) == 9


def test_a_tall_chart_keeps_its_text():
    (slide,) = opened(written(Slide("Sales", (Point(SENTENCE),), forest(18), (CAUTION,))))[1:]
    assert named(slide, "Text").text == SENTENCE


def test_what_no_slide_could_show_is_whole_in_the_notes():
    (slide,) = opened(written(Slide(SENTENCE * 9, exhibit=replace(FIGURE, note="Word " * 900))))[1:]
    assert slide.shapes.title.text.endswith("…")
    assert all(text in slide.notes_slide.notes_text_frame.text for text in (SENTENCE * 9, "Word " * 899))


def test_no_shape_leaves_its_slide_or_covers_another():
    for slide in (*opened(brief()), *opened(written(*hard_slides()))):
        boxes = [(shape.left, shape.top, shape.left + shape.width, shape.top + shape.height) for shape in slide.shapes]
        assert all(0 <= left < right <= Pt(960) and 0 <= top < foot <= Pt(540) for left, top, right, foot in boxes)
        for one, other in combinations(boxes, 2):
            assert min(one[2], other[2]) <= max(one[0], other[0]) or min(one[3], other[3]) <= max(one[1], other[1])


def test_a_chart_fills_its_space_and_its_type_shrinks_only_to_fit():
    roomy, tight = (slide_chart(forest(rows).chart, Look("brief"), 560, 330) for rows in (6, 14))
    assert (roomy.width, roomy.height, roomy.type_size) == pytest.approx((560, 330, LARGEST_TYPE), rel=0.01)
    assert SMALLEST_TYPE <= tight.type_size < LARGEST_TYPE
    assert tight.height <= 330.01


@needs("soffice")
def test_in_impress_all_text_stays_within_its_shapes(tmp_path):
    # Every machine has this font. Shrinking is turned off, since PowerPoint does none on opening a file.
    document = replace(DOCUMENT, look=Look(brand=Brand(fonts=DEJAVU.files, footer="Confidential")))
    content = written(*hard_slides(), document=document)
    with ZipFile(BytesIO(content)) as source, ZipFile(tmp_path / "deck.pptx", "w") as copy:
        for name in source.namelist():
            copy.writestr(name, source.read(name).replace(b"normAutofit", b"noAutofit"))
    command = ["soffice", f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}", "--convert-to", "pdf"]
    subprocess.run([*command, "deck.pptx"], cwd=tmp_path, check=True, capture_output=True, timeout=180)
    for slide, page in zip(opened(content), PdfDocument(tmp_path / "deck.pdf"), strict=True):
        for shape in (shape for shape in slide.shapes if shape.name != "Chart"):
            left, top = shape.left.pt, 540 - shape.top.pt
            found = page.get_textpage().get_text_bounded(left, top - shape.height.pt, left + shape.width.pt, top)
            wanted = "".join(shape._element.xpath(".//a:t/text()"))
            assert sorted(re.findall("[a-zA-Z]", found)) == sorted(re.findall("[a-zA-Z]", wanted)), wanted


def test_the_command_writes_a_deck_for_each_group(tmp_path):
    simulated().to_csv(tmp_path / "rows.csv", index=False)
    (tmp_path / "a.yaml").write_text("data: rows.csv\ntemplate: brief\nby: arm\nmodels: [{formula: y ~ x}]")
    assert (
        main(["build", str(tmp_path / "a.yaml"), "--format", "pptx", "--out", str(tmp_path / "out"), "--jobs", "1"])
        == 0
    )
    assert "pill" in opened((tmp_path / "out/pill/report.pptx").read_bytes())[0].shapes.title.text


def test_save_writes_a_deck(tmp_path):
    assert example("cars").save(tmp_path / "out", "pptx") == [tmp_path / "out/report.pptx"]
