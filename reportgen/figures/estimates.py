"""Estimates as markers or bars, with their whiskers and the text beside them."""

from dataclasses import replace
from itertools import compress
from typing import Any

import numpy as np
from matplotlib import rcParams
from matplotlib.lines import Line2D

from reportgen.document.charts import Estimates, Line, Numbers, Panel
from reportgen.figures.caterpillar import is_caterpillar, shrink
from reportgen.figures.plot import Plot, series, strokes, tint
from reportgen.figures.theme import MUTED

_BARS, _WHISKERS = 2.3, 2.4  # in front of lines, and behind the axes


def draw_estimates(layer: Estimates, plot: Plot) -> None:
    axes, style, headings = plot.axes, series(layer.series), plot.panel.y.headings
    plot.column += [
        (place, text) for place, text in zip(layer.position, layer.texts, strict=False) if text and place in headings
    ]
    if headings and {other.series for other in plot.panel.layers if isinstance(other, Estimates)} == {0}:
        style = replace(style, marker="s")  # as is the custom for subgroups
    if headings and not (layer := _without_rows(layer, headings)).position:
        return
    shift, thickness = _lane(layer, plot.panel)
    places, values = np.add(layer.position, shift), np.array(layer.estimate)
    ends = layer.low or layer.estimate, layer.high or layer.estimate
    low, high = plot.include("x" if layer.horizontal else "y", ends)
    flip = -1 if layer.horizontal else 1
    if layer.low:
        outline = (strokes(places, places), strokes(low, high))[::flip]
        color = rcParams["text.color"] if layer.bars else style.color
        whiskers = Line2D(*outline, color=color, linewidth=1.1, solid_capstyle="butt", zorder=_WHISKERS)
        axes.add_artist(whiskers)
    if layer.bars:
        # Lighter than the series' colour, so that a whisker shows against them.
        fill, known = tint(style.color, 0.25 if style.hollow else 0.5), np.isfinite(values)
        starts = np.array(layer.base or np.zeros(len(values)))
        lengths = (values - starts)[known]
        if bars := axes.barh(places[known], lengths, 0.96 * thickness, starts[known], color=fill, zorder=_BARS):
            plot.add_key(layer.label, bars[0])
        if layer.base:
            _connect_bars(plot, 0.48 * thickness)
    else:
        (markers,) = axes.plot(*(places, values)[::flip], style.marker, color=style.color, zorder=_WHISKERS)
        markers.set(markersize=style.marker_size, markerfacecolor=tint(style.color, 0 if style.hollow else 1))
        plot.add_key(layer.label, markers)
        if layer.low and is_caterpillar(plot.panel):
            plot.labellers.append(lambda: shrink(markers, whiskers, _pitch(plot)))

    # In a column of their own, where no whisker can cross them.
    rows = zip(layer.texts, places, values, strict=False)
    plot.column += [(place, text) for text, place, value in rows if np.isfinite(value)]


def _without_rows(layer: Estimates, headings: Numbers) -> Estimates:
    if not headings:
        return layer
    kept = [place not in headings for place in layer.position]
    by_row = {name: values for name, values in vars(layer).items() if isinstance(values, tuple)}
    changes: dict[str, Any] = {name: tuple(compress(values, kept)) for name, values in by_row.items()}
    return replace(layer, **changes)


def _connect_bars(plot: Plot, reach: float) -> None:
    """A thin line from the end of each of a waterfall's bars down the side of the next. `reach` is half a bar."""
    layers = (layer for layer in plot.panel.layers if isinstance(layer, Estimates) and layer.bars)
    places, ends = np.array(sorted(row for bars in layers for row in zip(bars.position, bars.estimate, strict=True))).T
    joins = strokes(ends[:-1], ends[:-1]), strokes(places[:-1] - reach, places[1:] + reach)
    plot.axes.add_artist(Line2D(*joins, color=MUTED, linewidth=0.5, solid_capstyle="butt", zorder=_WHISKERS))
    plot.axes.use_sticky_edges = False  # or the axis would end at a floating bar's start


def side_by_side(panel: Panel) -> list[Estimates]:
    """Layers of estimates that share positions and so must make room for each other, unless lines join them."""
    marked = (_without_rows(layer, panel.y.headings) for layer in panel.layers if isinstance(layer, Estimates))
    layers = [layer for layer in marked if layer.position or not panel.y.headings]
    positions = [position for layer in layers for position in set(layer.position)]
    joined = any(isinstance(layer, Line) for layer in panel.layers)
    return layers if len(set(positions)) < len(positions) and not joined else []


def is_spread(group: list[Estimates]) -> bool:
    """Markers of one row stand close, so that they read as a group, unless several need room for a text."""
    return any(layer.bars for layer in group) or sum(bool(layer.texts) for layer in group) > 1


def _centres(panel: Panel) -> list[float]:
    return sorted({place for layer in panel.layers if isinstance(layer, Estimates) for place in layer.position})


def _pitch(plot: Plot) -> float:
    """The points from one upright estimate to the next."""
    return float(np.diff(plot.across(_centres(plot.panel))).min(initial=1)) * plot.axes.bbox.width


def _lane(layer: Estimates, panel: Panel) -> tuple[float, float]:
    """How far a layer stands from its positions, and the room that it has there, in the units of the axis."""
    group = side_by_side(panel) or [layer]
    centres = _centres(panel)
    slot = np.diff(centres).min() if len(centres) > 1 else 1.0
    share = 0.68 if layer.bars and len(group) == 1 else 0.8 if is_spread(group) or not layer.horizontal else 0.6
    room = slot * share / len(group)
    if not layer.horizontal:  # a few categories across a wide plot should still stand in groups
        room = min(room, slot * len(centres) * 0.03)
    return (group.index(layer) - (len(group) - 1) / 2) * room, room
