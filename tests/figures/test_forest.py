import math
from dataclasses import replace

import pytest

from reportgen.document.charts import Axis, Estimates, Rule
from reportgen.figures.measure import PHONE_WIDTH, WIDTH
from tests.figures.gallery import CHARTS, LONG, SUBGROUPS, named, single
from tests.figures.test_drawing import assert_legible, drawn, labels

pytestmark = pytest.mark.filterwarnings("error")
RATIO = Axis("Odds ratio", log=True)


@pytest.mark.parametrize("width", [WIDTH, PHONE_WIDTH])
def test_rows_stand_beneath_bold_headings_with_their_texts_on_one_line(width):
    figure = drawn(CHARTS["subgroup ratios"], width=width)
    texts = {label.get_text(): label for label in labels(figure)}
    box = {text: label.get_window_extent() for text, label in texts.items()}
    headings = [name for name, row in SUBGROUPS.items() if isinstance(row, str)]
    assert [text for text, label in texts.items() if label.get_weight() == "bold"] == headings
    assert box["All participants"].x0 == pytest.approx(box["Sex"].x0) and box["Women"].x0 > box["Sex"].x0 + 5
    assert box["p for interaction = 0.44"].y0 == pytest.approx(box["Sex"].y0, abs=1)
    assert box["p for interaction = 0.44"].x1 == pytest.approx(box["1.61 (1.15 to 2.25)"].x1)
    assert {"0.5", "1", "2"} <= set(texts) and figure.axes[0].bbox.width > width / 3


def test_a_heading_has_no_mark_and_its_text_moves_no_other():
    y = replace(named((LONG, "Women", LONG)), headings=(0,))
    layer = Estimates((0, 1, 2), (1.1, 1.2, 1.3), horizontal=True, texts=("p = 0.44", "1.2", "1.3"))
    figure = drawn(single(RATIO, y, Rule(x=1), layer), width=PHONE_WIDTH)
    assert_legible(figure)
    assert figure.axes[0].lines[-1].get_xydata().tolist() == [[1.2, 1], [1.3, 2]]
    assert [label.get_text() for label in labels(figure)].count("p = 0.44") == 1


@pytest.mark.parametrize("width", [WIDTH, PHONE_WIDTH])
@pytest.mark.parametrize(
    ("low", "high"),
    [
        *[(0.97, 1.02), (0.8, 1.3), (1.1, 1.9), (0.2, 0.7), (0.04, 30), (1e-3, 500), (1.2, math.inf)],
        *[(1e-5, 1e6), (1e-6, 1e5), (1e-8, 1e3), (1e-3, 1e8), (1e-11, 0.9), (1.1, 1e11), (1e-9, 1e9), (1e-20, 1e20)],
    ],
)
def test_ratios_of_any_spread_have_a_tick_at_one(low, high, width):
    layer = Estimates((0,), (low,), (low,), (high,), horizontal=True, texts=("1.43 (1.12 to 1.83)",))
    figure = drawn(single(RATIO, named(("Former or current smokers",)), Rule(x=1), layer), width=width)
    assert_legible(figure)
    ticks = [label.get_text() for label in figure.axes[0].get_xticklabels()]
    assert "1" in ticks and len(ticks) > 1 and all(ticks)
