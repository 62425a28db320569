"""Many groups' estimates in order of size, as for a mixed model's random effects. Lengths are in points."""

from matplotlib.lines import Line2D

from reportgen.document.charts import Estimates, Line, Panel, Rule
from reportgen.figures.measure import Type
from reportgen.figures.text import TICK_SIZE

_FEW = 12  # so many estimates have room in the narrowest plot
_ROOMY, _TIGHTEST = 8, 1.2  # from one estimate to the next: for marks of full size, and for whiskers to stay apart
_SMALLEST_MARKER = 0.3  # of the full size
_Y_AXIS = 60


def _estimates(panel: Panel) -> list[float]:
    """From left to right."""
    layers = (layer for layer in panel.layers if isinstance(layer, Estimates) and layer.low)
    return [y for _, y in sorted(mark for layer in layers for mark in zip(layer.position, layer.estimate, strict=True))]


def is_nameless(panel: Panel) -> bool:
    return bool(panel.x.ticks) and not any(name for _, name in panel.x.ticks)


def is_caterpillar(panel: Panel) -> bool:
    """Its order, or its lack of names, tells it from estimates over time, whose axis may skip names."""
    has_level = any(isinstance(layer, Rule) and layer.y is not None for layer in panel.layers)
    if panel.has_rows or not has_level or any(isinstance(layer, Line) for layer in panel.layers):
        return False
    values = _estimates(panel)
    return len(values) > _FEW and (is_nameless(panel) or sorted(values) in (values, values[::-1]))


def least_width(panel: Panel) -> float:
    """Of a caterpillar plot with its y axis, if each group is to keep its own whisker and any name."""
    names = 0 if is_nameless(panel) else len(panel.x.ticks)
    return _Y_AXIS + max(_TIGHTEST * len(_estimates(panel)), names * TICK_SIZE * Type.LEADING)


def shrink(markers: Line2D, whiskers: Line2D, pitch: float) -> None:
    """Where markers must touch they form a curve, which shows against paler whiskers, as does the rule behind."""
    share = min(pitch / _ROOMY, 1)
    size = max(share**0.75, _SMALLEST_MARKER)
    markers.set(markersize=size * markers.get_markersize(), markeredgewidth=size * markers.get_markeredgewidth())
    whiskers.set(linewidth=min(whiskers.get_linewidth(), 0.25 + 0.2 * pitch), alpha=0.5 + 0.5 * share)
    for line in (markers, whiskers):
        line.set_snap(False)  # whole pixels would space them unevenly
