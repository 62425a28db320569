"""The data behind a chart: as rows, or as averages from which no one row can be read back."""

from collections.abc import Sequence

import numpy as np

from reportgen.answers.support import side_counts
from reportgen.compose.plotting import floats, shown_range, uses_log_axis
from reportgen.design.columns import Array, thinned
from reportgen.design.variables import Variable
from reportgen.document.charts import Density, Histogram, Layer, Line, Panel, Points
from reportgen.effects.moves import Moves
from reportgen.wording.catalogue import capitalised
from reportgen.wording.names import Names
from reportgen.wording.speaker import Speaker

FEWEST_ROWS = 5
MOST_POINTS = 600
BINNED_ROWS = 100_000
FLATTENED = 0.3  # a line that spans less than this share of the rows' range is drawn over averages instead


def may_draw(names: Names, rows: int) -> bool:
    """A figure for fewer rows than this comes close to giving one row's outcome."""
    return names.config.shows_rows or rows >= FEWEST_ROWS


def may_compare(speaker: Speaker, moves: Moves) -> bool:
    return all(may_draw(speaker.names, rows) for rows in side_counts(speaker.model, moves))


def _pooled(counts: Array) -> Array:
    """For each of some neighbouring bins, the run that it joins so that every run has enough rows."""
    runs, run, held = [], 0, 0
    for count in counts:
        runs.append(run)
        run, held = (run + 1, 0) if held + count >= FEWEST_ROWS else (run, held + count)
    return np.minimum(runs, max(run - 1, 0))


def bins(x: Array, count: int) -> Array:
    """Each row's bin among about `count` of equal size along x. Equal values stay together."""
    codes = np.searchsorted(np.unique(np.quantile(x, np.linspace(0, 1, max(count, 1) + 1)[1:-1])), x)
    return _pooled(np.bincount(codes))[codes]


def averages(codes: Array, values: Array, weights: Array | None = None) -> Array:
    weights = np.ones(len(codes)) if weights is None else weights
    means = np.bincount(codes, values * weights) / np.maximum(np.bincount(codes, weights), 1e-300)
    return means[np.bincount(codes) >= FEWEST_ROWS]


def _edges(variable: Variable, count: int) -> Array:
    low, high = shown_range(variable)
    if uses_log_axis(variable):
        return np.geomspace(low, high, count + 1)
    if variable.whole:
        # Whole numbers get bins that each hold the same count of them, or stripes would appear.
        width = np.ceil((high - low + 1) / count / 1.5)
        return np.arange(low - 0.5, high + width, width)
    return np.linspace(low, high, count + 1)


def distribution(names: Names, variable: Variable) -> Histogram:
    edges = _edges(variable, 40)
    counts = np.histogram(variable.values[thinned(len(variable.values), BINNED_ROWS)], edges)[0]
    if not names.config.shows_rows:
        runs = _pooled(counts)
        counts = (np.bincount(runs, counts) / np.bincount(runs))[runs]
    return Histogram(floats(edges, names.unit_of(variable).multiple), floats(counts), capitalised(names.cases))


def cloud(x: Array, y: Array, x_edges: Array, y_edges: Array) -> Points | Density:
    """Dots, or counts on a grid once there are many, so that a file's size does not grow with its rows."""
    if len(x) <= MOST_POINTS:
        inside = (x >= x_edges[0]) & (x <= x_edges[-1]) & (y >= y_edges[0]) & (y <= y_edges[-1])
        return Points(floats(x[inside]), floats(y[inside]))
    counts = np.histogram2d(y, x, (y_edges, x_edges))[0]
    return Density(floats(x_edges), floats(y_edges), tuple(map(floats, counts)))


def scatter(names: Names, x: Variable, y: Variable) -> Points | Density:
    """Where the rows lie in two predictors."""
    rows, across, up = thinned(len(x.values), BINNED_ROWS), names.unit_of(x).multiple, names.unit_of(y).multiple
    xs, ys = x.values[rows] * across, y.values[rows] * up
    x_edges, y_edges = _edges(x, 40) * across, _edges(y, 28) * up
    if not names.config.shows_rows:
        side = min(int(np.sqrt(len(xs) / FEWEST_ROWS)), 12)
        codes = bins(xs, side) * (side + 1)
        for strip in np.unique(codes)[::-1]:
            codes[codes == strip] += bins(ys[codes == strip], side)
        xs, ys = averages(codes, xs), averages(codes, ys)
    return cloud(xs, ys, x_edges, y_edges)


def are_averages(speaker: Speaker, panels: Sequence[Panel]) -> bool:
    dots = [sum(len(layer.x) for layer in panel.layers if isinstance(layer, Points)) for panel in panels]
    return any(0 < count <= speaker.model.count / FEWEST_ROWS for count in dots)


def observed(
    speaker: Speaker, variable: Variable, lines: Sequence[Line], group: Variable | None = None
) -> tuple[list[Layer], tuple[float, float] | None]:
    """The data behind some fitted lines, and limits for y if a long tail would flatten the lines."""
    model, rows = speaker.model, np.arange(speaker.model.count)[thinned(speaker.model.count, BINNED_ROWS)]
    members = {code: rows[group.values[rows] == code] for code in range(len(group.levels))} if group else {None: rows}
    if group and model.meaning.is_chance:
        return [], None

    def averaged() -> list[Layer]:
        return [_averaged(speaker, variable, own, series) for series, own in members.items() if len(own)]

    if speaker.model.meaning.is_chance or not speaker.names.config.shows_rows:
        return averaged(), None
    across = speaker.names.unit_of(variable).multiple
    x, y = variable.values * across, model.outcome.observed * speaker.level_unit.multiple / _exposure(speaker)
    fitted = [value for line in lines for value in line.y if np.isfinite(value)]
    low, high = _bulk(y[rows], fitted)
    margin = 0.04 * (high - low)
    limits = (low - margin, high + margin) if low > y[rows].min() or high < y[rows].max() else None
    if np.ptp(fitted or [0]) < FLATTENED * (high - low) and len(rows) >= 8 * FEWEST_ROWS:
        return averaged(), None
    edges = _edges(variable, 40) * across, np.linspace(low, high, 29)
    if len(rows) > MOST_POINTS:
        return [cloud(x[rows], y[rows], *edges)], limits
    dots = ((series, cloud(x[own], y[own], *edges)) for series, own in members.items())
    return [Points(found.x, found.y, series) for series, found in dots if isinstance(found, Points)], limits


def _exposure(speaker: Speaker) -> Array:
    setup = speaker.model.setup
    return setup.sample.numbers(setup.exposure) if setup.exposure else np.ones(len(setup.sample))


def _bulk(y: Array, fitted: list[float]) -> tuple[float, float]:
    """The range of y without a long tail, widened to hold the fitted values."""
    low, high = np.quantile(y, [0.01, 0.99])
    low = min([low if len(y) > 200 and low - y.min() > (high - low) / 2 else y.min(), *fitted])
    high = max([high if len(y) > 200 and y.max() - high > (high - low) / 2 else y.max(), *fitted])
    return float(low), float(high)


def _averaged(speaker: Speaker, variable: Variable, rows: Array, series: int | None) -> Points:
    """Averaged as the line is: with the weights, as logs for a logged outcome, and as a rate under exposure."""
    model, x = speaker.model, variable.values[rows]
    codes = bins(x, int(np.clip(len(x) // 25, min(len(x) // FEWEST_ROWS, 4), 20)))
    weights = None if model.problem.weights is None else model.problem.weights[rows]
    y = averages(codes, model.outcome.values[rows], weights) / averages(codes, _exposure(speaker)[rows], weights)
    x, y = averages(codes, x, weights), np.exp(y * model.meaning.log_unit) if model.meaning.log_unit else y
    return Points(floats(x, speaker.names.unit_of(variable).multiple), floats(y, speaker.level_unit.multiple), series)
