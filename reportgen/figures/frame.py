"""The text around one plot, wrapped to fit. Lengths are in points."""

import math
from itertools import pairwise

from matplotlib import rcParams

from reportgen.document.charts import Counts, Histogram
from reportgen.figures.caterpillar import is_caterpillar, is_nameless
from reportgen.figures.counts import CountTable
from reportgen.figures.estimates import is_spread, side_by_side
from reportgen.figures.forest import Outline
from reportgen.figures.legend import add_legend
from reportgen.figures.plot import Plot, Spot
from reportgen.figures.ratios import clear_of_each_other, ratio_ticks, shows_ratios
from reportgen.figures.ticks import STRIP, numerals, ticks


class Frame:
    """Writes a plot's sides at once, and its foot and head when the sides of all plots have left it a width."""

    def __init__(self, plot: Plot, room: float, scale: float, shows_y: bool) -> None:
        """`room` is the width of which a row's name may take a share, and `scale` a share of the usual height."""
        self.plot, small = plot, scale < 1
        axes, panel, body = plot.axes, plot.panel, plot.type.body
        y_type = body if panel.has_rows else plot.type.tick
        values, texts = ticks(panel.y, plot.y_range, 5 if small else 7, plot.look)
        outline = Outline(plot, values, texts, room) if panel.has_rows and panel.y.headings else None
        if outline:  # which writes the names itself, and needs no grid line on a heading
            values = [value for value in values if value not in panel.y.headings]
            texts = [""] * len(values)
        names = [y_type.wrap(text, 0.4 * room) for text in texts]
        plot.type.set_ticks(axes.yaxis, values, names)
        axes.tick_params("y", labelleft=shows_y)
        self.left = y_type.widest(line for name in names for line in name) + 6 if shows_y else 0
        for layer in panel.layers:
            if isinstance(layer, Histogram) and layer.label and shows_y:
                beside = Spot((0, 0.4 * STRIP), (-1, 0), axes.transAxes, gap=5)
                plot.write([layer.label], beside, plot.type.small, color=rcParams["ytick.color"])
                self.left = max(self.left, plot.type.small.width(layer.label) + 5)

        beside_marks = [(y, text) for y, text in plot.column if y not in panel.y.headings]
        self.right = min(body.widest(text for _, text in beside_marks), 0.3 * room) + 9 if beside_marks else 0
        column = [(y, body.wrap(text, self.right - 5)) for y, text in beside_marks]
        for y, lines in column:
            plot.write(lines, Spot((1, y), (-1, 0), axes.get_yaxis_transform(), gap=-self.right), body)
        if outline:
            self.left = outline.left if shows_y else 0
            names = outline.write(self.right, shows_y)

        journal = plot.look.template == "appendix"
        usual = max(scale * (118 if journal else 100), 62)
        self.table = next((CountTable(layer, plot, room) for layer in panel.layers if isinstance(layer, Counts)), None)
        if self.table:  # which would otherwise outweigh its curves
            usual *= 1.35
        self.height = usual / (1 - STRIP) if plot.has_strip else usual
        if panel.has_rows:
            self.height = self._height_of_rows(names, [lines for _, lines in column])

        # Journals turn the y label along its axis. A long one, or a business chart's, reads better above the plot.
        self.heading = panel.y.label if shows_y else ""
        if (journal or small) and not panel.has_rows and 0 < len(lines := body.wrap(self.heading, usual)) <= 2:
            plot.type.fill(axes.set_ylabel("", y=0.5 + STRIP / 2 * plot.has_strip, labelpad=4), lines)
            self.left, self.heading = self.left + len(lines) * body.leading + 3, ""
        if self.table:
            self.left, self.right = max(self.left, self.table.left), max(self.right, self.table.right)

    def _height_of_rows(self, names: list[list[str]], texts: list[list[str]]) -> float:
        name_lines, text_lines = (max(map(len, lines), default=1) for lines in (names, texts))
        layers = side_by_side(self.plot.panel)
        lanes = max(len(layers), 1)
        lane = text_lines * 12.5 if is_spread(layers) else max(9, text_lines * 12.5 / lanes)
        pitch = max(name_lines * self.plot.type.body.leading + 2.5, lanes * lane, 21 - len(names) / 2)
        return max(len(names), 1) * (pitch + 3 * (name_lines > 1 or lanes > 1))

    def _x_ticks(self, most: int) -> tuple[list[float], list[str]]:
        plot, axis = self.plot, self.plot.panel.x
        if not shows_ratios(plot.panel):
            return ticks(axis, plot.x_range, most, plot.look)
        values = ratio_ticks(plot.x_range, most)
        return values, [numerals([value], axis, plot.look)[0] for value in values]

    def write_foot(self, width: float, label_room: float | None) -> None:
        """Numbers thin out until they fit. Names wrap, then turn, and thin out only as a last resort."""
        plot, axes, axis, type = self.plot, self.plot.axes, self.plot.panel.x, self.plot.type.tick
        for most in range(max(4, min(9, int(width / 36))), 1, -1):
            values, texts = self._x_ticks(most)
            places = plot.across(values)
            slot = width * min([1 / max(len(places), 1), *(b - a for a, b in pairwise(places))])
            if axis.ticks or type.widest(texts) + 10 <= slot:
                break
        longest_word = type.widest(word for text in texts for word in text.split(" "))
        # A reader can fill in the numbers of a scale, but not those that name groups.
        groups = is_caterpillar(plot.panel)
        is_scale = bool(self.table) or (all(map(str.isdigit, texts)) and not groups)
        turned = bool(axis.ticks) and longest_word > slot - 5 and not is_scale
        length = 180 if groups and slot < 2 * type.leading else 100  # a second line would cost every other name
        names = [type.wrap(text, length if turned else max(slot - 5, longest_word + 0.01)) for text in texts]
        needed = max((len(name) * type.leading if turned else type.widest(name) + 4 for name in names), default=1)
        stride = math.ceil(needed / slot)
        if stride > 1 and shows_ratios(plot.panel) and 1 in values:
            widths = [type.widest(name) + 4 for name in names]
            kept = clear_of_each_other(values.index(1), [width * place for place in places], widths)
            values, names, stride = [values[n] for n in kept], [names[n] for n in kept], 1
        if groups and is_nameless(plot.panel):
            values, names = [], []
        axes.tick_params("x", labelrotation=90 if turned else 0)
        plot.type.set_ticks(axes.xaxis, values, [[] if index % stride else name for index, name in enumerate(names)])
        if label_room:
            plot.type.fill(axes.xaxis.label, plot.type.body.wrap(axis.label, label_room))
        if self.table:
            self.table.write(self.left, width, stride)

    def write_head(self, left: float, width: float, has_legend: bool) -> float:
        """Upwards from the plot: the y label if it was not turned, and the legend. Returns the height they reach."""
        plot, axes, body = self.plot, self.plot.axes, self.plot.type.body
        rise, whole = 3.0, left + width + self.right
        if lines := body.wrap(self.heading, whole):
            corner = Spot((0, 1), (1, 1), plot.shifted(axes.transAxes, -left, rise + 3), gap=0)
            plot.write(lines, corner, body, color=rcParams["ytick.color"])
            rise += len(lines) * body.leading + 3
        if has_legend:
            # Beside other panels, a legend in the margin could be taken for a neighbour's.
            outdent = left if len(axes.figure.axes) == 1 else 0
            rise += add_legend(axes, [plot], whole - left + outdent, plot.shifted(axes.transAxes, -outdent, rise + 3))
        return rise

    def write_title(self, width: float, rise: float) -> None:
        plot = self.plot
        title = plot.axes.set_title("", loc="left", pad=rise + 3)
        plot.type.fill(title, plot.type.title.wrap(plot.panel.title, width + self.right))
