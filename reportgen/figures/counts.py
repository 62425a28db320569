"""A table beneath a plot, such as the numbers at risk. Lengths are in points."""

from itertools import pairwise

from matplotlib.lines import Line2D
from matplotlib.transforms import Affine2D, ScaledTranslation

from reportgen.document.charts import Counts
from reportgen.figures.measure import Type
from reportgen.figures.plot import Plot, Spot, series

_SAMPLE, _GAP, _ROW_GAP = 17, 6, 2


class CountTable:
    """Labels stand beside their rows if they leave the plot most of the width, and otherwise each above its row."""

    def __init__(self, layer: Counts, plot: Plot, room: float) -> None:
        self.layer, self.plot, self.type = layer, plot, plot.type.tick
        self.widths = [self.type.widest(texts[n] for _, texts in layer.rows) for n in range(len(layer.x))]
        self.indent = _SAMPLE + 4 if len(layer.rows) > 1 else 0
        # The outer columns are centred near the ends of the axis, so half of each may lie beyond it.
        first, last = (self.widths[0] / 2, self.widths[-1] / 2) if layer.x else (0.0, 0.0)
        self.label_room = 0.32 * room - self.indent - _GAP - first
        words = (word for label, _ in layer.rows for word in label.split())
        self.beside = self.type.widest(words) <= self.label_room and all(
            len(self.type.wrap(label, self.label_room)) <= 2 for label, _ in layer.rows
        )
        self.left: float = first
        self.right: float = last
        if self.beside:
            lines = (line for label, _ in layer.rows for line in self.type.wrap(label, self.label_room))
            self.left += self.indent + self.type.widest(lines) + _GAP

    def write(self, left: float, width: float, tick_stride: int) -> None:
        """Once the x axis has its text. The table starts `left` of a plot of this `width`."""
        plot, type, layer = self.plot, self.type, self.layer
        foot = plot.axes.xaxis.get_tightbbox()
        depth = (plot.axes.bbox.y0 - foot.y0 if foot else 0) + 3
        bold = Type(plot.look, type.size, bold=True)
        title = bold.wrap(layer.title, left + width)
        self._write(title, -left, depth, weight="bold")
        depth += len(title) * type.leading + _ROW_GAP
        columns = self._columns(width, tick_stride)
        for index, (label, texts) in enumerate(layer.rows):
            lines = type.wrap(label, self.label_room if self.beside else left + width - self.indent)
            self._write(lines, self.indent - left, depth)
            if self.indent:
                self._draw_sample(index, -left, depth + 0.55 * type.leading)
            if not self.beside:
                depth += len(lines) * type.leading
            for n in columns:
                self._write([texts[n]], 0, depth, x=layer.x[n])
            depth += (max(len(lines), 1) if self.beside else 1) * type.leading + _ROW_GAP

    def _columns(self, width: float, tick_stride: int) -> list[int]:
        """As many as fit at even steps, and only beneath ticks that kept their labels."""
        low, high = self.plot.x_range
        shown = [n for n, x in enumerate(self.layer.x) if low <= x <= high]
        places = [width * share for share in self.plot.across(self.layer.x)]
        for stride in range(tick_stride, len(shown), tick_stride):
            pairs = pairwise(shown[::stride])
            if all(places[b] - places[a] >= (self.widths[a] + self.widths[b]) / 2 + _GAP for a, b in pairs):
                return shown[::stride]
        return shown[:1]

    def _write(self, lines: list[str], across: float, depth: float, x: float | None = None, **style: object) -> None:
        """From the plot's left edge, or centred on `x`. Each line is set on its baseline, so that a row is level."""
        plot = self.plot
        origin = plot.axes.transAxes if x is None else plot.axes.get_xaxis_transform()
        for n, line in enumerate(lines):
            transform = plot.shifted(origin, across, -depth - self.type.size - n * self.type.leading)
            spot = Spot((x or 0, 0), (int(x is None), 0), transform, gap=0)
            plot.write([line], spot, self.type, **style).set_verticalalignment("baseline")

    def _draw_sample(self, index: int, across: float, depth: float) -> None:
        axes, style = self.plot.axes, series(index)
        corner = ScaledTranslation(0, 0, axes.transAxes)  # type: ignore[arg-type]  # transAxes is affine
        points = Affine2D().scale(1 / 72) + axes.figure.dpi_scale_trans + corner
        sample = Line2D((across, across + _SAMPLE), (-depth, -depth), color=style.color, solid_capstyle="butt")
        sample.set(dashes=style.dashes, transform=points, clip_on=False)
        axes.add_artist(sample)
