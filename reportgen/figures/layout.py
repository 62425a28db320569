"""A chart's plots in a grid of a given width, and of the height that they need. Lengths are in points."""

import math
from io import BytesIO

from matplotlib import rc_context, rcParams
from matplotlib.backend_bases import RendererBase
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.colors import same_color
from matplotlib.figure import Figure

from reportgen.document.blocks import Look
from reportgen.document.charts import Chart
from reportgen.figures.caterpillar import is_caterpillar, least_width
from reportgen.figures.frame import Frame
from reportgen.figures.layers import draw_layer
from reportgen.figures.legend import add_legend
from reportgen.figures.measure import PHONE_WIDTH, WIDTH
from reportgen.figures.plot import Plot

_ROW_GAP, _ROOM_FOR_TEXT = 10, 600
_MOST_GROWTH = 2.6  # beyond which two bars would be blocks


class ChartFigure(Figure):
    def draw(self, renderer: RendererBase) -> None:
        """Hinting, which is read at each drawing, would widen text beyond the margins that were measured."""
        with rc_context({"text.hinting": "none"}):
            super().draw(renderer)

    def _repr_png_(self) -> bytes:
        """A notebook shows a plain Figure only once pyplot has been used."""
        file = BytesIO()
        self.savefig(file, format="png", dpi=144)
        return file.getvalue()


def draw_chart(chart: Chart, look: Look, width: float = WIDTH, height: float = 0) -> Figure:
    """To be called within `styled(look)`. The plots grow towards a `height` that is more than they need."""
    figure = ChartFigure(dpi=72)  # so that its pixels are points
    FigureCanvasAgg(figure)  # measures text, with no help from pyplot or a backend
    columns = _column_count(chart, width)
    plots = _plots(figure, chart, look, columns)
    edge = 2 if same_color(rcParams["figure.facecolor"], "white") else 6
    inner, gutter = width - 2 * edge, 10 if chart.share_y else 20
    room = (inner - gutter * (columns - 1)) / columns
    name_room, scale = room * (columns**0.75 if chart.share_y else 1), _scale(chart)
    frames = [Frame(plot, name_room, scale, not (chart.share_y and n % columns)) for n, plot in enumerate(plots)]

    # Text is wrapped to an estimate of the plots' width, and matplotlib then finds their true one.
    lefts = [max(frame.left for frame in frames[column::columns]) for column in range(columns)]
    sides = lefts[0] + (columns - 1) * max(lefts[1:], default=0) + columns * max(frame.right for frame in frames)
    plot_width = max(room - sides / columns, 20)
    label_room = plot_width + 2 * min(*lefts, *(frame.right for frame in frames))
    one_legend, rises = _has_one_legend(chart, plots), []
    for n, frame in enumerate(frames):
        frame.write_foot(plot_width, label_room if n + columns >= len(plots) or not chart.share_x else None)
        rises.append(frame.write_head(lefts[n % columns], plot_width, has_legend=not one_legend))
    for n, frame in enumerate(frames):
        frame.write_title(plot_width, max(rises[n - n % columns :][:columns]))  # level with the rest of its row

    heights = [max(frame.height for frame in frames[n : n + columns]) for n in range(0, len(frames), columns)]
    figure.set_size_inches(width / 72, (sum(heights) + _ROOM_FOR_TEXT * len(heights)) / 72)
    figure.subplots_adjust(left=0, right=columns * plot_width / width, wspace=0)
    em = rcParams["font.size"]
    figure.tight_layout(pad=edge / em, w_pad=gutter / em, h_pad=_ROW_GAP / em)
    figure.set_layout_engine(None)  # or saving would draw twice
    legend_height = add_legend(figure, plots, inner, figure.transFigure) if one_legend else 0
    _fit_height(figure, heights, legend_height, height)
    for legend in figure.legends:
        legend.set_bbox_to_anchor((edge / width, 1 - (edge + legend_height - 3) / figure.bbox.height))
    for plot in plots:
        for label in plot.labellers:
            label()
    return figure


def _scale(chart: Chart) -> float:
    """Several plots are each lower than one. Those that each repeat their axes give up most."""
    if len(chart.panels) < 3:
        return 1
    return 0.75 if chart.share_x or chart.share_y or len(chart.panels) == 3 else 0.55


def _has_one_legend(chart: Chart, plots: list[Plot]) -> bool:
    """Above the whole chart, a legend seems to belong to the first panel, so it goes there only if it serves all."""
    keys = [set(plot.keys) for plot in plots]
    if chart.share_x or chart.share_y:
        return sum(map(bool, keys)) > 1
    return len(keys) > 1 and all(own == keys[0] for own in keys)


def _column_count(chart: Chart, width: float) -> int:
    """On a phone, only small plots that need no y axis of their own stand side by side."""
    count, has_rows = len(chart.panels), any(panel.has_rows for panel in chart.panels)
    if width <= PHONE_WIDTH:
        columns = min(chart.columns or 2, 2) if chart.share_y and count > 2 and not has_rows else 1
    else:
        columns = min(count, chart.columns or (2 if count == 4 or (has_rows and not chart.share_y) else 3))
    cramped = any(is_caterpillar(panel) and least_width(panel) > width / columns for panel in chart.panels)
    return 1 if cramped else columns


def _plots(figure: Figure, chart: Chart, look: Look, columns: int) -> list[Plot]:
    grid = figure.add_gridspec(math.ceil(len(chart.panels) / columns), columns)
    plots: list[Plot] = []
    for n, panel in enumerate(chart.panels):
        first = plots[0].axes if plots else None
        axes = figure.add_subplot(
            grid[n], sharex=first if chart.share_x else None, sharey=first if chart.share_y else None
        )
        plots.append(Plot(axes, panel, look))
        for layer in panel.layers:
            draw_layer(layer, plots[-1])
    for plot in plots:
        plot.find_ranges()
    for plot in plots:
        plot.set_limits()
    return plots


def _fit_height(figure: Figure, heights: list[float], above: float, wanted: float) -> None:
    """Shrink each row of plots to its height, keeping the margins and adding room `above`."""
    margins, before = figure.subplotpars, figure.bbox.height
    top, bottom = (1 - margins.top) * before + above + 2, margins.bottom * before
    gap = margins.hspace * figure.axes[0].get_position().height * before
    growth = (wanted - top - gap * (len(heights) - 1) - bottom) / sum(heights)
    heights = [height * min(max(growth, 1), _MOST_GROWTH) for height in heights]
    total = round(top + sum(heights) + gap * (len(heights) - 1) + bottom)
    figure.set_figheight(total / 72)
    figure.axes[0].get_gridspec().set_height_ratios(heights)  # type: ignore[union-attr]  # each Axes is in the grid
    figure.subplots_adjust(top=1 - top / total, bottom=bottom / total, hspace=gap * len(heights) / sum(heights))
