import pytest

from reportgen.figures.measure import PHONE_WIDTH, WIDTH
from tests.figures.gallery import SUBJECTS, caterpillar
from tests.figures.test_drawing import assert_legible, drawn

pytestmark = pytest.mark.filterwarnings("error")


@pytest.mark.parametrize("width", [WIDTH, PHONE_WIDTH])
@pytest.mark.parametrize("panels", [1, 2, 3])
@pytest.mark.parametrize(("count", "names"), [(18, SUBJECTS), (18, ()), (60, ()), (200, ())])
def test_each_group_keeps_its_whisker_and_its_name(count, names, panels, width):
    figure = drawn(caterpillar(count, panels, names), width=width)
    assert_legible(figure)
    for axes in figure.axes:
        _, whiskers, markers = axes.lines
        pitch = axes.bbox.width / (axes.get_xlim()[1] - axes.get_xlim()[0])
        assert 0.3 < whiskers.get_linewidth() < 0.6 * pitch
        assert 2 * whiskers.get_linewidth() < markers.get_markersize() < max(pitch, 1.5)
        assert sorted(label.get_text() for label in axes.get_xticklabels()) == list(names)
