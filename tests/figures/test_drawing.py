import math
import random
import subprocess
import sys
from dataclasses import replace
from io import BytesIO
from itertools import combinations
from xml.etree import ElementTree

import pytest
from PIL import Image, ImageChops, ImageStat

from reportgen.document.blocks import Brand, Look
from reportgen.document.charts import Axis, Estimates, Line, Points, Rule
from reportgen.errors import OutputError
from reportgen.figures.drawing import draw
from reportgen.figures.layout import PHONE_WIDTH, WIDTH, size
from reportgen.figures.marks import Box
from reportgen.figures.scene import compose
from reportgen.figures.theme import darkened, series
from tests.figures.gallery import AWKWARD, CHANGE, CHARTS, LONG, named, rows, single
from tests.figures.poppler import pdf_pages, pdf_text

LOOKS = (Look(), Look(template="brief"))


def texts(chart, look=LOOKS[0]):
    return [node.text for node in ElementTree.fromstring(draw(chart, look, "svg")).findall(".//{*}text")]


def assert_legible(scene):
    page = Box(0, 0, scene.width, scene.height).grown(0.6)
    for label in scene.labels:
        assert all(page.contains(*corner) for corner in label.box.corners()), label.text
    for a, b in combinations(scene.labels, 2):
        assert not a.box.overlaps(b.box), (a.text, b.text)
    assert all(math.isfinite(x + y) for shape in scene.shapes for path in shape.paths for x, y in path)


@pytest.mark.parametrize("name", CHARTS)
def test_no_text_is_clipped_or_overlaps(name):
    for look in LOOKS:
        for width in (WIDTH, PHONE_WIDTH):
            assert_legible(compose(CHARTS[name], look, width))


@pytest.mark.parametrize("seed", range(40))
def test_any_magnitude_and_any_label_is_legible(seed):
    rng = random.Random(seed)

    def values():
        scale = 10 ** rng.uniform(-9, 14)
        centre = scale * rng.choice((0, 1, -3, 1000))
        return tuple(sorted(centre + scale * rng.gauss(0, 1) for _ in range(9)))

    x, y = (Axis(LONG[: rng.randrange(80)] * rng.randrange(3), prefix=rng.choice(("", "$"))) for _ in "xy")
    xs, ys = values(), values()
    chart = single(x, y, Line(xs, ys, label=LONG * rng.randrange(3)), Rule(x=rng.choice(xs), label=LONG[:30]))
    assert_legible(compose(chart, rng.choice(LOOKS), rng.choice((WIDTH, PHONE_WIDTH))))


@pytest.mark.parametrize("log", [False, True])
def test_a_point_is_drawn_where_its_ticks_are(log):
    chart = single(Axis(log=log), Axis(suffix="%"), Line((1, 100), (0, 40)), Points((20,), (30,)))
    scene = compose(chart, Look())
    ((x, y), _), *_ = next(shape for shape in scene.shapes if shape.round).paths
    across, up = (next(label.box for label in scene.labels if label.text == text) for text in ("20", "30%"))
    assert x == pytest.approx((across.left + across.right) / 2, abs=0.1)
    assert up.top < y < up.bottom


def test_thirty_long_rows_arrive_whole_and_in_order():
    names = [f"{LONG} {n}" for n in range(30)]
    layer = rows(names, horizontal=True)
    chart = single(CHANGE, named(names), layer)
    scene = compose(chart, Look())
    assert_legible(scene)
    assert " ".join(names) in " ".join(texts(chart))
    beside = sorted((label for label in scene.labels if label.text in layer.texts), key=lambda label: label.y)
    assert [label.text for label in beside] == list(layer.texts)
    assert size(chart, Look())[1] > 2 * size(CHARTS["overview"], Look())[1]


@pytest.mark.parametrize("bars", [False, True])
def test_every_estimate_keeps_its_text_on_a_phone(bars):
    names, text = ("a", "b", "c"), "+1,234.5% (from 1,000.1% to 2,000.9%)"
    layers = [replace(rows(names, horizontal=True, bars=bars, series=n), texts=(text,) * 3) for n in range(3)]
    scene = compose(single(CHANGE, named(names), *layers), Look(), PHONE_WIDTH)
    assert_legible(scene)
    assert " ".join(label.text for label in scene.labels).count(text) == 9


def test_nan_leaves_a_gap_and_an_unbounded_interval_is_clipped():
    line = Line((0, 1, 2, 3, 4), (0, 1, math.nan, 3, 4), (-math.inf,) * 5, (5,) * 5)
    scene = compose(single(Axis(), Axis(), line, Estimates((1,), (math.nan,), (0,), (math.inf,))), Look())
    assert_legible(scene)
    assert [len(path) for shape in scene.shapes if shape.width == 1.5 for path in shape.paths] == [2, 2]
    assert next(shape for shape in scene.shapes if shape.opacity < 1).clip


def test_ticks_follow_the_language_and_years_stay_whole():
    chart = single(Axis(grouping=False), Axis(prefix="$"), Line((1982, 1985), (-2000, 2000)))
    assert {"1982", "1983", "−$2,000", "$0"} <= set(texts(chart))
    german = Look(decimal_mark=",", group_mark=".")
    assert {"0,2", "1,0", "2.000"} <= set(texts(single(Axis(), Axis(), Line((0, 1), (0, 6000))), german))


def test_text_stays_literal_and_searchable():
    assert {AWKWARD, "_group 0 β ≥ Δ"} <= set(texts(CHARTS["eight"]))
    printed = pdf_text(draw(CHARTS["eight"], Look(), "pdf"))
    assert AWKWARD in printed and "_group 7 β ≥ Δ" in printed


def test_a_missing_glyph_is_refused():
    with pytest.raises(OutputError, match=r"'工' \(U\+5DE5\) in '工资'.*brand\.font"):
        draw(single(Axis("工资"), Axis()), Look(), "png")


@pytest.mark.parametrize("name", ["dense", "did", "surface"])
def test_pdf_and_png_show_the_same_picture(name):
    """Poppler and matplotlib are independent painters."""
    png = Image.open(BytesIO(draw(CHARTS[name], Look(), "png"))).convert("RGB")
    assert png.size == pytest.approx([240 * inches for inches in size(CHARTS[name], Look())], abs=1)
    (pdf,) = pdf_pages(draw(CHARTS[name], Look(), "pdf"), 240)
    difference = ImageChops.difference(png.resize((60, 24)), pdf.resize((60, 24)))
    assert max(high for _, high in ImageStat.Stat(difference).extrema) < 16


@pytest.mark.parametrize("format", ["svg", "pdf", "png"])
def test_bytes_repeat(format):
    assert draw(CHARTS["groups"], Look(), format) == draw(CHARTS["groups"], Look(), format)


def test_eight_series_differ_without_colour_and_take_the_brand_first():
    styles = [series(Look(), index) for index in range(8)]
    assert len({s.dash for s in styles}) == len({(s.marker, s.hollow) for s in styles}) == 8
    assert b"#7a1f3d" in draw(CHARTS["curve"], Look(brand=Brand(colors=("#7a1f3d",))), "svg")
    # #767676 is the lightest grey that meets WCAG's 4.5 to 1 on white.
    assert darkened("#767676") == "#767676" != darkened("#777777")
    assert darkened("#777777") < "#777777"


def test_vector_formats_do_not_import_matplotlib():
    code = "import sys, reportgen.figures.drawing, reportgen.render.html; sys.exit('matplotlib' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
