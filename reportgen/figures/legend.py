"""A legend that fits a given width."""

from collections.abc import Sequence

from matplotlib import rcParams
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.transforms import Transform

from reportgen.figures.plot import Plot


def add_legend(owner: Axes | Figure, plots: Sequence[Plot], width: float, transform: Transform) -> float:
    """One entry for each distinct label, standing on the point (0, 1) of `transform`. Returns its height in points."""
    samples = {label: tuple(artists) for plot in plots for label, artists in plot.keys.items()}
    if not samples:
        return 0
    type, body = plots[0].type, plots[0].type.body
    sample = body.size * (rcParams["legend.handlelength"] + rcParams["legend.handletextpad"])
    gap = body.size * rcParams["legend.columnspacing"]
    labels = [body.wrap(label, width - sample) for label in samples]
    widths = [sample + body.widest(lines) + gap for lines in labels]
    columns = len(labels) if sum(widths) <= width + gap else max(1, int((width + gap) / max(widths)))
    legend = owner.legend(  # type: ignore[call-overload]  # a tuple of samples is drawn as one
        list(samples.values()),
        [""] * len(labels),
        ncols=columns,
        loc="lower left",
        bbox_to_anchor=(0, 1),
        bbox_transform=transform,
    )
    for text, lines in zip(legend.get_texts(), labels, strict=True):
        type.fill(text, lines)
    return legend.get_window_extent().height + 4
