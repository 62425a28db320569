"""One panel's Axes, with the means of drawing that its layers share."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
from matplotlib import rcParams
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.colors import to_hex
from matplotlib.patches import PathPatch
from matplotlib.path import Path
from matplotlib.text import Text
from matplotlib.transforms import Transform, offset_copy
from matplotlib.typing import ColorType
from numpy.typing import ArrayLike, NDArray

from reportgen.document.blocks import Look
from reportgen.document.charts import Histogram, Panel
from reportgen.figures.measure import Type
from reportgen.figures.ratios import ratio_range, shows_ratios
from reportgen.figures.text import TEXT_SIZE, Lettering
from reportgen.figures.theme import mix
from reportgen.figures.ticks import STRIP, axis_range

# Eight series differ in dash and in marker as well as in colour, so they survive grey print.
_MARKERS = (("o", 0.82), ("s", 0.68), ("^", 0.9), ("D", 0.68))  # each with the size that gives it equal weight
_DASHES = (
    (),
    (3.3, 1.3),
    (4, 1.2, 1, 1.2),
    (1.6, 1.1),
    (6.7, 1.7),
    (4, 1.1, 1, 1.1, 1, 1.1),
    (2.3, 2.3),
    (6.7, 1.3, 2, 1.3),
)
_ACROSS = {1: "left", 0: "center", -1: "right"}
_UPRIGHT = {1: "bottom", 0: "center_baseline", -1: "top"}


@dataclass(frozen=True)
class SeriesStyle:
    color: str
    dashes: tuple[float, ...]  # in line widths
    marker: str
    marker_size: float
    hollow: bool


def series(index: int) -> SeriesStyle:
    colors, (marker, scale) = rcParams["axes.prop_cycle"].by_key()["color"], _MARKERS[index % 4]
    size = scale * rcParams["lines.markersize"]
    return SeriesStyle(to_hex(colors[index % len(colors)]), _DASHES[index % 8], marker, size, hollow=index % 8 >= 4)


def tint(color: str, share: float) -> str:
    """A share of a colour, and the rest of the plot's background."""
    return mix(color, to_hex(rcParams["axes.facecolor"], keep_alpha=False), share)


@dataclass(frozen=True)
class Spot:
    """A place for a text: beside a point, on the side that (1, 0) for right or (0, -1) for below names."""

    point: tuple[float, float]
    side: tuple[int, int]
    transform: Transform
    gap: float = 3


class Plot:
    def __init__(self, axes: Axes, panel: Panel, look: Look) -> None:
        self.axes, self.panel, self.look = axes, panel, look
        self.type = Lettering(look)
        self.keys: dict[str, list[Artist]] = {}  # for the legend
        self.column: list[tuple[float, str]] = []  # texts to the right of the plot, by their y
        self.labellers: list[Callable[[], None]] = []  # called once the plot has been given its size
        self.labels: list[Text] = []  # what they wrote
        self.has_strip = any(isinstance(layer, Histogram) for layer in panel.layers)
        for axis, set_scale in ((panel.x, axes.set_xscale), (panel.y, axes.set_yscale)):
            if axis.log:
                set_scale("log")
                axes.minorticks_off()
        if panel.has_rows:
            axes.spines.left.set_visible(False)
            axes.tick_params("y", length=0, pad=6, labelsize=TEXT_SIZE)

    def find_ranges(self) -> None:
        """Once the layers of every plot that shares an axis are drawn."""
        axes = self.axes
        axes.autoscale_view()
        self.x_range = axis_range(self.panel.x, axes.dataLim.intervalx, axes.get_xlim())
        if shows_ratios(self.panel) and not self.panel.x.limits:
            self.x_range = ratio_range(self.x_range)
        self.y_range = axis_range(self.panel.y, axes.dataLim.intervaly, axes.get_ylim())

    def set_limits(self) -> None:
        bottom, top = self.y_range
        if self.has_strip:
            scale = self.axes.yaxis.get_transform()
            low, high = scale.transform(np.array(self.y_range))
            (bottom,) = scale.inverted().transform(np.array([high - (high - low) / (1 - STRIP)]))
        self.axes.set(xlim=self.x_range, ylim=(top, bottom) if self.panel.has_rows else (bottom, top))

    def across(self, values: Sequence[float]) -> list[float]:
        """Where values of x stand, as shares of the plot's width."""
        low, high, *places = self.axes.xaxis.get_transform().transform(np.array([*self.x_range, *values]))
        return [(place - low) / (high - low) for place in places]

    def add_key(self, label: str, sample: Artist) -> None:
        if label.strip():
            self.keys.setdefault(label, []).append(sample)

    def include(self, axis: Literal["x", "y"], values: ArrayLike) -> NDArray[np.float64]:
        """Make room for the finite values. Infinite ones come back as numbers that run off the plot."""
        numbers = np.asarray(values, float)
        finite = numbers[np.isfinite(numbers)]
        self.axes.update_datalim(np.c_[finite, finite], updatex=axis == "x", updatey=axis == "y")
        far = 1000 * (np.abs(finite).max(initial=0) or 1)
        return numbers.clip(-far, far)

    def fill(self, outlines: Iterable[ArrayLike], color: ColorType, zorder: float, **style: object) -> None:
        """Any number of polygons as one shape, which is far quicker to write and to print."""
        paths = (Path(np.vstack([corners, corners[:1]]), closed=True) for corners in map(np.asarray, outlines))
        patch = PathPatch(Path.make_compound_path(*paths), facecolor=color, linewidth=0, zorder=zorder, snap=False)
        patch.set(**style)
        self.axes.add_artist(patch)

    def shifted(self, transform: Transform, across: float, up: float) -> Transform:
        """By so many points."""
        return offset_copy(transform, self.axes.get_figure(root=True), across, up, units="points")

    def write(self, lines: Sequence[str], spot: Spot, type: Type, **style: object) -> Text:
        across, up = spot.side
        transform = self.shifted(spot.transform, across * spot.gap, up * spot.gap / 2)
        text = self.axes.text(*spot.point, "", transform=transform, size=type.size)
        text.set(ha=_ACROSS[across], va=_UPRIGHT[up], **style)
        self.type.fill(text, lines)
        self.labels.append(text)
        return text

    def write_where_free(self, lines: Sequence[str], spots: Iterable[Spot], type: Type, **style: object) -> None:
        """At the first spot that is within the plot's width and clear of other labels, or else nowhere."""
        room = self.axes.bbox.padded(2)
        taken = [label.get_window_extent() for label in self.labels]
        for spot in spots:
            box = self.write(lines, spot, type, **style).get_window_extent()
            if room.x0 <= box.x0 and box.x1 <= room.x1 and room.y0 <= box.y0 and not box.count_overlaps(taken):
                return
            self.labels.pop().remove()


def rectangle(left: float, bottom: float, right: float, top: float) -> list[tuple[float, float]]:
    return [(left, bottom), (right, bottom), (right, top), (left, top)]


def strokes(starts: ArrayLike, ends: ArrayLike) -> NDArray[np.float64]:
    """One coordinate of many separate strokes, for a single line with gaps."""
    return np.column_stack([starts, ends, np.full(np.shape(starts), np.nan)]).ravel()
