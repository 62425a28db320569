import math
import random
import subprocess
import sys
from dataclasses import replace
from io import BytesIO
from itertools import combinations
from xml.etree import ElementTree

import matplotlib.style
import numpy as np
import pytest
from matplotlib.text import Text
from PIL import Image, ImageChops, ImageStat

from reportgen.document.blocks import Brand, Look
from reportgen.document.charts import Axis, Chart, Estimates, Histogram, Line, Panel, Points, Rule
from reportgen.errors import InputError, OutputError
from reportgen.figures import drawing
from reportgen.figures.drawing import pictures_of
from reportgen.figures.layout import draw_chart
from reportgen.figures.measure import PHONE_WIDTH, WIDTH
from reportgen.figures.plot import series
from reportgen.figures.style import styled
from reportgen.figures.theme import darkened
from tests.figures.gallery import AWKWARD, CHANGE, CHARTS, JOBS, LONG, named, rows, single
from tests.figures.poppler import pdf_pages, pdf_text

pytestmark = pytest.mark.filterwarnings("error")  # matplotlib only warns of a layout that failed
LOOKS = (Look(), Look(template="brief"))


def picture(chart, look, kind):
    drawing.last_drawn.clear()
    return pictures_of({"f": chart}, look, kind)["f"]


def drawn(chart, look=LOOKS[0], width=WIDTH):
    with styled(look):
        return draw_chart(chart, look, width)


def texts(chart, look=LOOKS[0]):
    return [node.text for node in ElementTree.fromstring(picture(chart, look, "svg")).findall(".//{*}text")]


def labels(figure):
    figure.draw_without_rendering()
    return [text for text in figure.findobj(Text) if text.get_visible() and text.get_text()]


def assert_legible(figure):
    boxes = [(label.get_text(), label.get_window_extent().padded(-0.6)) for label in labels(figure)]
    for text, box in boxes:
        assert all(figure.bbox.contains(*corner) for corner in box.corners()), text
    for (a, box), (b, other) in combinations(boxes, 2):
        assert not box.overlaps(other), (a, b)


@pytest.mark.parametrize("name", CHARTS)
def test_no_text_is_clipped_or_overlaps(name):
    for look in LOOKS:
        for width in (WIDTH, PHONE_WIDTH):
            assert_legible(drawn(CHARTS[name], look, width))


@pytest.mark.parametrize("seed", range(40))
def test_any_magnitude_and_any_label_is_legible(seed):
    rng = random.Random(seed)

    def values():
        scale = 10 ** rng.uniform(-9, 14)
        centre = scale * rng.choice((0, 1, -3, 1000))
        return tuple(sorted(centre + scale * rng.gauss(0, 1) for _ in range(9)))

    x, y = (Axis(LONG[: rng.randrange(80)] * rng.randrange(3), prefix=rng.choice(("", "$"))) for _ in "xy")
    xs, ys = values(), values()
    layers = Line(xs, ys, label=LONG * rng.randrange(3)), Rule(x=rng.choice(xs), label=LONG[:30])
    chart = single(x, y, *layers, *[Histogram(xs, (1,) * 8)] * (seed % 2))
    assert_legible(drawn(chart, rng.choice(LOOKS), rng.choice((WIDTH, PHONE_WIDTH))))


@pytest.mark.parametrize("log", [False, True])
def test_a_point_is_drawn_where_its_ticks_are(log):
    chart = single(Axis(log=log), Axis(suffix="%"), Line((1, 100), (0, 40)), Points((20,), (30,)))
    figure = drawn(chart, Look())
    (axes,) = figure.axes
    x, y = axes.transData.transform(axes.lines[-1].get_xydata()[0])
    across, up = (next(t.get_window_extent() for t in labels(figure) if t.get_text() == text) for text in ("20", "30%"))
    assert x == pytest.approx((across.x0 + across.x1) / 2, abs=0.1) and up.y0 < y < up.y1


def test_thirty_long_rows_arrive_whole_and_in_order():
    names = [f"{LONG} {n}" for n in range(30)]
    layer = rows(names, horizontal=True)
    chart = single(CHANGE, named(names), layer)
    figure = drawn(chart, Look())
    assert_legible(figure)
    assert " ".join(names) in " ".join(texts(chart))
    beside = sorted(figure.axes[0].texts, key=lambda label: -label.get_window_extent().y0)
    assert [label.get_text() for label in beside] == list(layer.texts)
    assert figure.get_figheight() > 2 * drawn(CHARTS["overview"]).get_figheight()


@pytest.mark.parametrize("bars", [False, True])
def test_every_estimate_keeps_its_text_on_a_phone(bars):
    names, text = ("a", "b", "c"), "+1,234.5% (from 1,000.1% to 2,000.9%)"
    layers = [replace(rows(names, horizontal=True, bars=bars, series=n), texts=(text,) * 3) for n in range(3)]
    figure = drawn(single(CHANGE, named(names), *layers), Look(), PHONE_WIDTH)
    assert_legible(figure)
    assert " ".join(label.get_text() for label in labels(figure)).replace("\n", " ").count(text) == 9


def test_a_waterfall_s_bars_float_and_are_joined_end_to_start():
    (axes,) = drawn(CHARTS["waterfall"]).axes
    bars = sorted((bar.get_center()[1], bar.get_x(), bar.get_x() + bar.get_width()) for bar in axes.patches)
    assert np.allclose(bars, [(0, 0, -12), (1, -12, -3.9), (2, -3.9, -3.8), (3, -3.8, -4.5), (4, 0, -4.5)])
    joins = axes.lines[-1].get_xydata().reshape(-1, 3, 2)[:, :2]
    assert np.allclose(joins[:, :, 0].T, [-12, -3.9, -3.8, -4.5])
    assert joins[:, :, 1].round().tolist() == [[0, 1], [1, 2], [2, 3], [3, 4]]


def test_layers_on_rows_of_their_own_stand_on_them_and_share_a_column_of_texts():
    (axes,) = drawn(CHARTS["checks"]).axes
    assert sorted(y for line in axes.lines if line.get_marker() != "None" for y in line.get_ydata()) == [0, 1, 2]
    assert len(axes.texts) == 3 and len({round(text.get_window_extent().x1) for text in axes.texts}) == 1


def test_nan_leaves_a_gap_and_an_unbounded_interval_is_clipped():
    line = Line((0, 1, 2, 3, 4), (0, 1, math.nan, 3, 4), (-math.inf,) * 5, (5,) * 5)
    figure = drawn(single(Axis(), Axis(), line, Estimates((1,), (math.nan,), (0,), (math.inf,))), Look())
    assert_legible(figure)
    curve = ElementTree.fromstring(picture(single(Axis(), Axis(), line), Look(), "svg")).find(".//*[@stroke='#14497a']")
    assert [word for word in curve.get("d").split() if word.isalpha()] == list("MLML")
    assert -1 < figure.axes[0].get_ylim()[0] < 0 and 5 < figure.axes[0].get_ylim()[1] < 6


@pytest.mark.parametrize(
    "layer",
    [
        Line((1, 2), (3, 4)),
        Estimates((1, 2), (3, 4)),
        Estimates((1, 2), (3, 4), texts=("a", "b"), horizontal=True),
        Estimates((1, 2), (3, 4), texts=("a", "b"), horizontal=True, bars=True),
    ],
)
@pytest.mark.parametrize("log", [False, True])
def test_an_estimate_with_no_interval_is_drawn_alone(layer, log):
    unknown = replace(layer, low=(math.nan,) * 2, high=(math.nan,) * 2)
    alone, with_nan = (single(Axis(log=log), Axis(), each) for each in (layer, unknown))
    assert picture(with_nan, Look(), "png") == picture(alone, Look(), "png")
    assert b"nan" not in picture(with_nan, Look(), "svg")


def test_facets_share_their_ranges_and_are_named_once():
    def facet(top, title):
        return Panel(Axis("Age"), Axis("Pay"), (Line((0, top), (0, top), label="Men"),), title)

    chart = Chart(tuple(facet(10 * n, job) for n, job in enumerate(JOBS, 1)), share_x=True, share_y=True)
    for width, columns in ((WIDTH, 3), (PHONE_WIDTH, 2)):
        figure = drawn(chart, width=width)
        assert all(axes.get_xlim()[1] > 50 and axes.get_ylim()[1] > 50 for axes in figure.axes)
        assert len({round(axes.bbox.x0) for axes in figure.axes}) == columns
        words = [label.get_text() for label in labels(figure)]
        assert [words.count(word) for word in ("Men", "Age", "Pay")] == [1, columns, math.ceil(5 / columns)]
    assert drawn(replace(chart, share_y=False)).axes[0].get_ylim()[1] < 11


def test_a_histogram_is_named_beside_its_strip():
    figure = drawn(CHARTS["curve"])
    (name,) = [label.get_window_extent() for label in labels(figure) if label.get_text() == "Workers"]
    plot = figure.axes[0].bbox
    assert name.x1 < plot.x0 and plot.y0 < name.y0 < name.y1 < plot.y0 + plot.height / 8


@pytest.mark.parametrize("shared", [False, True])
def test_a_legend_stands_over_the_panel_that_it_explains(shared):
    chart = CHARTS["own legends"]
    figure = drawn(replace(chart, panels=chart.panels[:2], share_x=True) if shared else chart)
    assert not figure.legends and figure.axes[0].get_legend() is None
    for axes in figure.axes[1:]:
        legend = axes.get_legend().get_window_extent()
        assert axes.bbox.x0 - 1 < legend.x0 < legend.x1 < axes.bbox.x1


def test_few_rows_and_small_panels_take_little_height():
    def height(chart):
        return drawn(chart).bbox.height

    two, four = (height(single(CHANGE, named(JOBS[:n]), rows(JOBS[:n], horizontal=True))) for n in (2, 4))
    assert two < 80 and two + 30 < four < 120
    assert height(CHARTS["raw beside adjusted"]) < 120
    assert height(CHARTS["four residuals"]) < 230


def test_only_a_chart_that_changed_is_drawn_again(monkeypatch, tmp_path):
    def charts(label):
        gap = Line((0, 1, 2), (0, float("nan"), 2))
        return {"same": single(Axis("Same"), Axis(), gap), "edited": single(Axis(label), Axis(), gap)}

    (style := tmp_path / "house.mplstyle").write_text("axes.facecolor: fdf6e3")
    look, seen = Look(brand=Brand(style=style)), []
    first = pictures_of(charts("Old"), look, "svg")
    monkeypatch.setattr(drawing, "draw_chart", lambda chart, *rest: seen.append(chart) or draw_chart(chart, *rest))
    second = pictures_of(charts("New"), look, "svg")
    assert len(seen) == 1 and second["same"] == first["same"] and b"New" in second["edited"]
    style.write_text("axes.facecolor: 123456")
    assert b"#123456" in pictures_of(charts("New"), look, "svg")["same"]


def test_ticks_follow_the_language_and_years_stay_whole():
    chart = single(Axis(grouping=False), Axis(prefix="$"), Line((1982, 1985), (-2000, 2000)))
    assert {"1982", "1983", "−$2,000", "$0"} <= set(texts(chart))
    german = Look(decimal_mark=",", group_mark=".")
    assert {"0,2", "1,0", "2.000"} <= set(texts(single(Axis(), Axis(), Line((0, 1), (0, 6000))), german))


def test_text_stays_literal_and_searchable():
    assert {AWKWARD, "_group 0 β ≥ Δ"} <= set(texts(CHARTS["eight"]))
    printed = pdf_text(picture(CHARTS["eight"], Look(), "pdf"))
    assert AWKWARD in printed and "_group 7 β ≥ Δ" in printed


def test_a_missing_glyph_is_refused():
    with pytest.raises(OutputError, match=r"'工' \(U\+5DE5\) in '工资'.*brand\.font"):
        picture(single(Axis("工资"), Axis()), Look(), "png")


@pytest.mark.parametrize("name", ["dense", "did", "surface"])
def test_pdf_and_png_show_the_same_picture(name):
    png = Image.open(BytesIO(picture(CHARTS[name], Look(), "png"))).convert("RGB")
    assert png.size == pytest.approx(240 * drawn(CHARTS[name]).get_size_inches(), abs=1)
    (pdf,) = pdf_pages(picture(CHARTS[name], Look(), "pdf"), 240)
    difference = ImageChops.difference(png.resize((60, 24)), pdf.resize((60, 24)))
    assert max(high for _, high in ImageStat.Stat(difference).extrema) < 16


@pytest.mark.parametrize("format", ["svg", "pdf", "png"])
def test_bytes_repeat_whatever_the_caller_s_settings(format):
    first = picture(CHARTS["groups"], Look(), format)
    with matplotlib.rc_context({"axes.facecolor": "red", "font.size": 20, "savefig.bbox": "tight"}):
        assert picture(CHARTS["groups"], Look(), format) == first
    assert b"Date" not in first


def test_eight_series_differ_without_colour_and_take_the_brand_first():
    with styled(Look()):
        styles = [series(index) for index in range(8)]
    assert len({s.dashes for s in styles}) == len({(s.marker, s.hollow) for s in styles}) == 8
    assert b"#7a1f3d" in picture(CHARTS["curve"], Look(brand=Brand(colors=("#7a1f3d",))), "svg")
    # #767676 is the lightest grey that meets WCAG's 4.5 to 1 on white.
    assert darkened("#767676") == "#767676" != darkened("#777777")
    assert darkened("#777777") < "#777777"


def test_a_style_sets_colours_after_the_brand_s():
    (axes,) = drawn(CHARTS["did"], Look(brand=Brand(colors=("#7a1f3d",), style="ggplot"))).axes
    assert np.allclose(axes.get_facecolor()[:3], 0xE5 / 255)
    assert [line.get_color() for line in axes.lines[:2]] == ["#7a1f3d", "#e24a33"]


@pytest.mark.parametrize("name", [name for name in matplotlib.style.available if not name.startswith("_")])
def test_every_built_in_style_is_legible(name):
    assert_legible(drawn(CHARTS["did"], Look(brand=Brand(style=name))))


def test_a_style_file_cannot_change_type_or_run_latex(tmp_path):
    (file := tmp_path / "house.mplstyle").write_text("text.usetex: True\nfont.size: 30\nsvg.fonttype: path\n")
    assert picture(CHARTS["eight"], Look(brand=Brand(style=file)), "svg") == picture(CHARTS["eight"], Look(), "svg")


def test_a_bad_style_is_refused_with_its_cause(tmp_path):
    (tmp_path / "bad.mplstyle").write_text("axes.facecolor: plaid\n")
    causes = {"gplot": "ggplot", "os.path": "not a matplotlib style"}
    causes |= {tmp_path / "absent.mplstyle": "can't read", tmp_path / "bad.mplstyle": "line 1.*plaid"}
    for style, cause in causes.items():
        with pytest.raises(InputError, match=f"brand.style: .*{cause}"):
            drawn(CHARTS["did"], Look(brand=Brand(style=style)))


def test_a_style_file_runs_no_code(tmp_path):
    (file := tmp_path / "house.mplstyle").write_text("axes.prop_cycle: cycler(color=[c for c in 'rgb'])\n")
    with pytest.raises(InputError, match=r"brand\.style"):
        drawn(CHARTS["did"], Look(brand=Brand(style=file)))


def test_a_page_without_charts_does_not_wait_for_matplotlib():
    code = "import sys, tests.render.pages as p; p.html_of(p.holding()); sys.exit('matplotlib' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
