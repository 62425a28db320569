from dataclasses import replace

import pytest

from reportgen.document.blocks import Look
from reportgen.figures.measure import PHONE_WIDTH, WIDTH
from tests.figures.gallery import ARMS, CHARTS, survival
from tests.figures.poppler import pdf_text
from tests.figures.test_drawing import LOOKS, assert_legible, drawn, picture

pytestmark = pytest.mark.filterwarnings("error")


@pytest.mark.parametrize("width", [WIDTH, PHONE_WIDTH])
@pytest.mark.parametrize("name", [name for name in CHARTS if name.startswith("survival")])
def test_counts_stand_under_labelled_ticks_with_a_sample_of_each_curve(name, width):
    *curves, table = CHARTS[name].panels[0].layers
    figure = drawn(CHARTS[name], width=width)
    figure.draw_without_rendering()
    (axes,) = figure.axes
    cells = [text for text in axes.texts if text.get_horizontalalignment() == "center"]
    columns = sorted({cell.get_position()[0] for cell in cells})
    assert columns[0] == 0 and len(columns) >= (9 if width == WIDTH else 3)
    assert [cell.get_text() for cell in cells] == [row[table.x.index(x)] for _, row in table.rows for x in columns]
    ticks = {tick.get_position()[0]: tick.get_window_extent() for tick in axes.get_xticklabels() if tick.get_text()}
    for cell in cells:
        box = cell.get_window_extent()
        assert box.intervalx.mean() == pytest.approx(ticks[cell.get_position()[0]].intervalx.mean(), abs=0.1)
        assert box.y1 < axes.xaxis.label.get_window_extent().y0
    colors = [line.get_color() for line in axes.lines]
    assert colors[len(curves) :] == (colors[: len(curves)] if len(curves) > 1 else [])


@pytest.mark.parametrize("names", [("",), ARMS[2:], ("A", "B"), ARMS])
@pytest.mark.parametrize("times", [(0, 5), (0, 0.5, 1, 1.5, 2, 2.5), tuple(range(0, 121, 6))])
def test_large_counts_are_legible(names, times):
    for look, width in zip(LOOKS, (PHONE_WIDTH, WIDTH), strict=True):
        assert_legible(drawn(survival(names, 1_000_000, times), look, width))


def test_each_panel_has_its_own_table():
    chart = CHARTS["survival of three"]
    assert_legible(drawn(replace(chart, panels=chart.panels * 2)))


def test_the_table_is_in_the_pdf():
    printed = pdf_text(picture(CHARTS["survival of six"], Look(), "pdf"))
    assert "Number at risk" in printed and printed.count("1,000,000") == 6
