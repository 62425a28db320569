"""How each kind of layer is drawn: one function each, found by the type of its first argument."""

from functools import singledispatch

import numpy as np
from matplotlib import rcParams
from matplotlib.colors import to_hex
from matplotlib.lines import Line2D

from reportgen.document.charts import Counts, Density, Estimates, Histogram, Layer, Line, Points, Rule, Surface
from reportgen.figures.estimates import draw_estimates
from reportgen.figures.plot import Plot, Spot, rectangle, series, strokes, tint
from reportgen.figures.theme import MUTED
from reportgen.figures.ticks import STRIP, numerals, round_values

# From back to front. The grid is at 0.5, and estimates are in front of all these.
TINTS, OBSERVATIONS, BANDS, RULES, LINES = 0.4, 1, 1.2, 1.4, 2
_SHADES = 6


@singledispatch
def draw_layer(layer: Layer, plot: Plot) -> None:
    raise NotImplementedError(type(layer).__name__)


draw_layer.register(Estimates, draw_estimates)


@draw_layer.register
def _counts(layer: Counts, plot: Plot) -> None:
    """It stands outside the plot, so the frame writes it."""


@draw_layer.register
def _line(layer: Line, plot: Plot) -> None:
    style = series(layer.series)
    (line,) = plot.axes.plot(layer.x, layer.y, color=style.color, zorder=LINES, solid_capstyle="butt")
    line.set(dashes=(0.07, 2) if layer.hypothetical else style.dashes)
    line.set_dash_capstyle("round" if layer.hypothetical else "butt")
    plot.add_key(layer.label, line)
    if layer.low:
        low, high = plot.include("y", [layer.low, layer.high])
        lower, upper = np.c_[layer.x, low], np.c_[layer.x, high]
        unbroken = np.ma.clump_unmasked(np.ma.masked_invalid(low + high))
        outlines = (np.vstack([lower[run], upper[run][::-1]]) for run in unbroken)
        plot.fill(outlines, (style.color, 0.08 if layer.hypothetical else 0.16), BANDS)


@draw_layer.register
def _points(layer: Points, plot: Plot) -> None:
    x, y, few = np.array(layer.x), np.array(layer.y), len(layer.x) < 80
    size = 3.8 if few else 2.7
    if layer.series is None:
        on_tint = any(isinstance(other, Surface) for other in plot.panel.layers)
        color, marker = tint(MUTED, 0.65 if few or on_tint else 0.43), "o"
    else:
        color, marker = tint(series(layer.series).color, 0.45), series(layer.series).marker
    if marker != "o" or len(set(layer.x)) < 2:
        plot.axes.plot(x, y, marker, color=color, markersize=size, markeredgewidth=0, zorder=OBSERVATIONS)
        return
    # A very short stroke with round ends is a dot, and prints in a fraction of a marker's time.
    ends = x + 3e-4 * (x if plot.panel.x.log else np.ptp(x))
    (dots,) = plot.axes.plot(strokes(x, ends), strokes(y, y), color=color, zorder=OBSERVATIONS)
    dots.set(linewidth=size, solid_capstyle="round", snap=False)


@draw_layer.register
def _density(layer: Density, plot: Plot) -> None:
    """Each shade lies on the lighter ones. They follow the root of the count, so that sparse cells still show."""
    x, y, counts = plot.include("x", layer.x_edges), plot.include("y", layer.y_edges), np.array(layer.counts)
    for shade in range(_SHADES):
        reached = np.sqrt(counts / (counts.max() or 1)) > shade / _SHADES
        rows, changes = np.nonzero(np.diff(reached, prepend=False, append=False))
        runs = zip(rows[::2], changes[::2], changes[1::2], strict=True)
        cells = (rectangle(x[start], y[row], x[end], y[row + 1]) for row, start, end in runs)
        plot.fill(cells, tint(MUTED, 0.09 * (shade + 1)), OBSERVATIONS)


@draw_layer.register
def _histogram(layer: Histogram, plot: Plot) -> None:
    edges, counts, on_floor = plot.include("x", layer.edges), np.array(layer.counts), plot.axes.get_xaxis_transform()
    if plot.panel.y.limits:  # whatever runs past them must stop short of the strip
        plot.fill([rectangle(0, 0, 1, STRIP)], tint(MUTED, 0), LINES + 0.1, transform=plot.axes.transAxes)
    heights = STRIP * np.maximum(0.04, 0.82 * counts / (counts.max(initial=0) or 1))
    gaps = 0.04 * np.diff(edges)
    bins = zip(edges[:-1] + gaps, edges[1:] - gaps, heights, counts, strict=True)
    bars = (rectangle(left, 0, right, height) for left, right, height, count in bins if count)
    plot.fill(bars, tint(MUTED, 0.43), LINES + 0.2, transform=on_floor)


@draw_layer.register
def _surface(layer: Surface, plot: Plot) -> None:
    axes, z, color = plot.axes, np.ma.masked_invalid(layer.z), series(0).color
    if not z.count() or np.isclose(z.min(), z.max(), atol=0):
        return
    levels = round_values(z.min(), z.max(), 9)
    tints = [tint(color, share) for share in np.linspace(0.02, 0.32, len(levels) + 1)]
    axes.contourf(layer.x, layer.y, z, levels, colors=tints, extend="both", zorder=TINTS)
    contours = axes.contour(layer.x, layer.y, z, levels, colors=color, linewidths=0.8, linestyles="solid")
    axes.grid(False)
    plot.add_key(layer.scale.label, Line2D([], [], color=color, linewidth=0.8))

    def label() -> None:
        """Near the middle of each contour. `clabel` puts some over the edge."""
        backing = {"facecolor": tint(color, 0), "linewidth": 0, "pad": 0.8}
        for text, paths in zip(numerals(levels, layer.scale, plot.look), contours.allsegs, strict=True):
            for path in paths:
                outwards = sorted(range(len(path)), key=lambda index: abs(index - len(path) / 2))
                inside = axes.bbox.padded(-6).contains
                points = (path[index] for index in outwards if inside(*axes.transData.transform(path[index])))
                spots = (Spot(tuple(point), (0, 0), axes.transData) for point in points)
                plot.write_where_free([text], spots, plot.type.small, bbox=backing)

    plot.labellers.append(label)


@draw_layer.register
def _rule(layer: Rule, plot: Plot) -> None:
    axes, type, color = plot.axes, plot.type.small, to_hex(rcParams["ytick.color"])
    line = axes.axhline(layer.y or 0) if layer.x is None else axes.axvline(layer.x)
    line.set(color=color, linewidth=0.6, dashes=(4.2, 3.3) if layer.label else (), zorder=RULES)
    if layer.x is None or not layer.label:
        return
    beside = [((layer.x, top), (across, -1)) for top in np.linspace(1, 0.5, 6) for across in (1, -1)]
    spots = [Spot(point, side, axes.get_xaxis_transform()) for point, side in beside]

    def label() -> None:
        plot.write_where_free(type.wrap(layer.label, axes.bbox.width / 2 - 6), spots, type, color=color)

    plot.labellers.append(label)
