"""Where each part of a chart goes. Text is measured first, and the plots take the room that is left."""

import math
from dataclasses import dataclass, replace
from itertools import pairwise

from reportgen.document.blocks import Look
from reportgen.document.charts import Chart, Distribution, Estimates, Line, Panel, Rule
from reportgen.figures.legend import legend
from reportgen.figures.marks import Box, Label, Mark, text_block
from reportgen.figures.measure import Type
from reportgen.figures.scales import Scale, Tick, scales, ticks
from reportgen.figures.theme import MUTED

WIDTH = 446.4  # 6.2 inches
PHONE_WIDTH = 264.0
TEXT_SIZE = 8.5
_GUTTER = 20
_STRIP = 17


@dataclass(frozen=True)
class Frame:
    """One panel's place on the page, with its title and the text of its axes."""

    panel: Panel
    look: Look
    outer: Box
    plot: Box
    floor: float  # the x axis, which lies below the plot if a distribution comes between
    x: Scale
    y: Scale
    x_ticks: list[float]
    y_ticks: list[float]
    labels: list[Label]


@dataclass(frozen=True)
class Layout:
    width: float
    height: float
    legend: list[Mark]
    frames: list[Frame]


def size(chart: Chart, look: Look) -> tuple[float, float]:
    """Width and height in inches."""
    layout = arrange(chart, look)
    return layout.width / 72, layout.height / 72


def arrange(chart: Chart, look: Look, width: float = WIDTH) -> Layout:
    """Panels stand side by side, or one under another where the width is a phone's."""
    key, top = legend(chart, look, Type(look, TEXT_SIZE), width)
    frames = []
    for row in [chart.panels] if width >= WIDTH else [(panel,) for panel in chart.panels]:
        each = (width - _GUTTER * (len(row) - 1)) / len(row)
        drafts = [_Draft(panel, look, index * (each + _GUTTER), each, top) for index, panel in enumerate(row)]
        plot_top, plot_height = max(draft.plot_top for draft in drafts), max(draft.plot_height for draft in drafts)
        frames += [draft.frame(plot_top, plot_height) for draft in drafts]
        top = max(frame.outer.bottom for frame in frames) + 10
    return Layout(width, math.ceil(top - 9), key, frames)


def has_rows(panel: Panel) -> bool:
    return any(isinstance(layer, Estimates) and layer.horizontal for layer in panel.layers)


def side_by_side(panel: Panel) -> list[Estimates]:
    """Layers of estimates that share positions and so must make room for each other, unless lines join them."""
    layers = [layer for layer in panel.layers if isinstance(layer, Estimates)]
    positions = [position for layer in layers for position in set(layer.position)]
    joined = any(isinstance(layer, Line) for layer in panel.layers)
    return layers if len(set(positions)) < len(positions) and not joined else []


class _Draft:
    """A panel's own needs, before it is levelled with its neighbour."""

    def __init__(self, panel: Panel, look: Look, left: float, width: float, top: float) -> None:
        self.panel, self.look, self.left, self.width, self.top = panel, look, left, width, top
        self.type, self.small = Type(look, TEXT_SIZE), Type(look, TEXT_SIZE - 0.5)
        self.x, self.y = scales(panel)
        self.rows = has_rows(panel)
        self.plot_height = 118.0 if look.template == "appendix" else 100.0
        self.tick_type = self.type if self.rows else self.small
        self.y_ticks = [
            (value, self.tick_type.wrap(text, width * 0.4)) for value, text in ticks(panel.y, self.y, 7, look)
        ]
        texts = [text for layer in panel.layers if isinstance(layer, Estimates) for text in layer.texts if self.rows]
        self.beside = min(self.type.widest(texts), width * 0.3) + 10 if texts else 2
        if self.rows:
            name_lines = max((len(lines) for _, lines in self.y_ticks), default=1)
            text_lines = max((len(self.type.wrap(text, self.beside - 5)) for text in texts), default=1)
            lanes = max(len(side_by_side(panel)), 1)
            pitch = max(name_lines * self.type.leading + 2.5, lanes * text_lines * 12.5, 21 - len(self.y_ticks) / 2)
            self.plot_height = max(len(self.y_ticks), 1) * (pitch + 3 * (name_lines > 1 or lanes > 1))

        # Journals turn the y label along its axis. A long one, or a business chart's, reads better above the plot.
        self.turned = self.type.wrap(panel.y.label, self.plot_height)
        if look.template != "appendix" or self.rows or len(self.turned) > 2:
            self.turned = []
        bold = Type(look, TEXT_SIZE + 0.5, bold=True)
        self.head = text_block(bold.wrap(panel.title, width), (left, top), bold)
        top += len(self.head) * bold.leading + (3 if self.head else 0)
        above = [] if self.turned else self.type.wrap(panel.y.label, width)
        self.head += text_block(above, (left, top), self.type, color=MUTED)
        named_rule = self.rows and any(isinstance(layer, Rule) and layer.label for layer in panel.layers)
        self.plot_top = top + len(above) * self.type.leading + (7 if above else 4) + (9 if named_rule else 0)

    def frame(self, top: float, height: float) -> Frame:
        panel, right = self.panel, self.left + self.width
        left = self.left + len(self.turned) * self.type.leading + (5 if self.turned else 0)
        left += self.tick_type.widest(line for _, lines in self.y_ticks for line in lines) + 7
        plot = Box(left, top, right - self.beside, top + height)
        floor = plot.bottom + (_STRIP if any(isinstance(layer, Distribution) for layer in panel.layers) else 0)
        x = replace(self.x, start=plot.left, end=plot.right)
        y = replace(self.y, start=plot.top, end=plot.bottom)
        if not self.rows:
            y = replace(y, start=y.end, end=y.start)

        labels = [*self.head]
        labels += text_block(self.turned, (self.left, top + height / 2), self.type, (0.5, 0), turned=True)
        for value, lines in self.y_ticks:
            labels += text_block(lines, (left - 6, y(value)), self.tick_type, (1, 0.5))
        x_ticks, x_labels = self._x_axis(x, floor + 4)
        bottom = max((label.box.bottom for label in x_labels), default=floor) + 3
        title = text_block(
            self.type.wrap(panel.x.label, self.width - 2), ((plot.left + plot.right) / 2, bottom), self.type, (0.5, 0)
        )
        labels += x_labels + [self._inside(label) for label in title]
        outer = Box(self.left, self.top, right, bottom + len(title) * self.type.leading)
        y_ticks = [y(value) for value, _ in self.y_ticks]
        return Frame(panel, self.look, outer, plot, floor, x, y, [x(v) for v, _ in x_ticks], y_ticks, labels)

    def _x_axis(self, x: Scale, top: float) -> tuple[list[Tick], list[Label]]:
        """Numbers thin out until they fit. Names wrap, then turn, and thin out only as a last resort."""
        axis, type, length = self.panel.x, self.small, x.end - x.start
        for most in range(max(4, min(9, int(length / 36))), 1, -1):
            chosen = ticks(axis, x, most, self.look)
            slot = min((x(b) - x(a) for (a, _), (b, _) in pairwise(chosen)), default=length)
            if axis.ticks or type.widest(text for _, text in chosen) + 10 <= slot:
                break
        longest_word = type.widest(word for _, text in chosen for word in text.split(" "))
        turned = longest_word > slot - 5 and bool(axis.ticks) and not all(text.isdigit() for _, text in chosen)
        room = 100 if turned else max(slot - 5, longest_word)
        labels: list[Label] = []
        for value, text in chosen:
            anchor = (1, 0.5) if turned else (0.5, 0)
            lines = text_block(type.wrap(text, room + 0.01), (x(value), top), type, anchor, turned=turned)
            block = [self._inside(label) for label in lines]
            if not any(
                label.box.grown(0.5 if turned else 2).overlaps(other.box) for label in block for other in labels
            ):
                labels += block
        return chosen, labels

    def _inside(self, label: Label) -> Label:
        box = label.box
        return replace(label, x=label.x + max(0, self.left - box.left) - max(0, box.right - self.left - self.width + 1))
