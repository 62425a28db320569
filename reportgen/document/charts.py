"""A chart as data: panels of layers, with no colours, sizes or drawing library."""

import unicodedata
from dataclasses import dataclass
from typing import Literal

Numbers = tuple[float, ...]
Picture = Literal["svg", "phone_svg", "pdf", "png"]  # the kinds of file that a chart becomes


@dataclass(frozen=True)
class Axis:
    label: str = ""
    prefix: str = ""  # around each tick's number: "$", "%"
    suffix: str = ""
    ticks: tuple[tuple[float, str], ...] = ()  # named positions, for categories and periods
    limits: tuple[float, float] | None = None
    log: bool = False
    grouping: bool = True  # off for calendar years
    headings: Numbers = ()  # the positions among `ticks` that head the rows beneath them

    @property
    def is_money(self) -> bool:
        return any(unicodedata.category(sign) == "Sc" for sign in self.prefix + self.suffix)


@dataclass(frozen=True)
class Line:
    """A curve with an optional interval band. Layers of one `series` share a colour, dash and marker."""

    x: Numbers
    y: Numbers  # NaN leaves a gap
    low: Numbers = ()  # NaN leaves a gap in the band alone
    high: Numbers = ()
    label: str = ""
    series: int = 0
    hypothetical: bool = False  # a counterfactual or an extrapolation, drawn dotted


@dataclass(frozen=True)
class Estimates:
    """Markers with interval whiskers. Whiskers run along y, or along x when `horizontal`."""

    position: Numbers
    estimate: Numbers
    low: Numbers = ()  # NaN leaves that estimate without a whisker
    high: Numbers = ()
    label: str = ""
    series: int = 0
    horizontal: bool = False
    bars: bool = False  # if horizontal, bars from zero in place of markers
    texts: tuple[str, ...] = ()  # if horizontal, printed beside each estimate
    base: Numbers = ()  # where bars start, if not at zero. Their panel is then a waterfall


@dataclass(frozen=True)
class Points:
    """Observations behind a curve: a few hundred at most. `series` None is neutral grey."""

    x: Numbers
    y: Numbers
    series: int | None = None


@dataclass(frozen=True)
class Density:
    """Many observations as counts on a grid: `counts[row][column]`, rows along y."""

    x_edges: Numbers
    y_edges: Numbers
    counts: tuple[Numbers, ...]


@dataclass(frozen=True)
class Histogram:
    """The spread of the x variable, as a low strip beneath the plot."""

    edges: Numbers
    counts: Numbers
    label: str = ""  # what is counted, in a word or two


@dataclass(frozen=True)
class Surface:
    """Labelled contours of `z[row][column]`, rows along y."""

    x: Numbers
    y: Numbers
    z: tuple[Numbers, ...]
    scale: Axis  # the label and number format of z


@dataclass(frozen=True)
class Rule:
    """A thin reference line at one x or one y."""

    x: float | None = None
    y: float | None = None
    label: str = ""  # of a line at one x


@dataclass(frozen=True)
class Counts:
    """A table beneath the x axis, such as a Kaplan–Meier plot's numbers at risk. Row i belongs to series i."""

    title: str
    x: Numbers
    rows: tuple[tuple[str, tuple[str, ...]], ...]  # a label, and one text for each x


Layer = Line | Estimates | Points | Density | Histogram | Surface | Rule | Counts


@dataclass(frozen=True)
class Panel:
    """With horizontal estimates, y ticks name the rows and position 0 is at the top."""

    x: Axis
    y: Axis
    layers: tuple[Layer, ...]
    title: str = ""

    @property
    def has_rows(self) -> bool:
        return any(isinstance(layer, Estimates) and layer.horizontal for layer in self.layers)


@dataclass(frozen=True)
class Chart:
    """Any number of panels, in a grid that fills row by row.

    Facets share an axis: it then has one range, and is named only at the grid's edge, so every panel must give the
    same `Axis`. Facets have one legend, as do panels that all have the same labels. Otherwise each has its own.
    """

    panels: tuple[Panel, ...]
    share_x: bool = False
    share_y: bool = False
    columns: int | None = None  # by default up to three, and fewer on a phone
