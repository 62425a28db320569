"""The axes and layers that a model's charts share."""

from collections.abc import Iterable, Sequence

import numpy as np

from reportgen.design.columns import Array, thinned
from reportgen.design.variables import Variable
from reportgen.document.charts import Axis, Density, Distribution, Estimates, Layer, Line, Numbers, Points
from reportgen.effects.engine import Scale
from reportgen.models.fit import Estimate
from reportgen.wording.catalogue import capitalised
from reportgen.wording.names import Names
from reportgen.wording.numbers import Unit
from reportgen.wording.speaker import Speaker

MOST_POINTS = 600
BINNED_ROWS = 100_000


def floats(values: Iterable[float] | Array, multiple: float = 1.0) -> Numbers:
    return tuple((np.fromiter(values, float) * multiple).tolist())


def axis(names: Names, label: str, unit: Unit, **settings: object) -> Axis:
    """Signs go on the ticks, and a unit that is a word goes in the label."""
    before, _, after = names.numbers.money(unit.symbol, "\0").partition("\0")
    word = names.words.phrase("column.points") if unit.is_points else unit.plural
    if unit.plural == "%":
        before, _, after = names.words.phrase("number.percent", number="\0").partition("\0")
    elif not unit.symbol:
        before = after = ""
    if word and word not in ("%", label):
        label = names.words.phrase("column.with_unit", label=label, unit=word)
    return Axis(capitalised(label), before, after, grouping=unit.grouping, **settings)  # type: ignore[arg-type]


def shown_range(variable: Variable) -> tuple[float, float]:
    """All of it, unless a few far values would squeeze the rest into a corner."""
    scale = np.log if variable.logged else float
    low, high = variable.quantiles[1], variable.quantiles[99]
    reach = scale(high) - scale(low)
    if len(variable.values) < 200 or not reach:
        return variable.low, variable.high
    return (
        low if scale(low) - scale(variable.low) > reach else variable.low,
        high if scale(variable.high) - scale(high) > reach else variable.high,
    )


def uses_log_axis(variable: Variable) -> bool:
    low, high = shown_range(variable)
    return variable.logged and high / low > 30


def variable_axis(names: Names, variable: Variable) -> Axis:
    label = names.label(variable.name)
    if variable.levels:
        ticks = tuple((float(code), names.value(variable, code)) for code in range(len(variable.levels)))
        return Axis(capitalised(label), ticks=ticks)
    if variable.is_date:
        return Axis(
            capitalised(label),
            ticks=tuple((day, names.date(day)) for day in floats(np.linspace(*shown_range(variable), 4).round())),
        )
    return axis(names, label, names.unit_of(variable), log=uses_log_axis(variable))


def outcome_axis(speaker: Speaker, limits: tuple[float, float] | None = None) -> Axis:
    return axis(speaker.names, speaker.bare_topic, speaker.level_unit, limits=limits)


def difference_axis(speaker: Speaker, label: str, scale: Scale | None = None) -> Axis:
    return axis(speaker.names, label, speaker.unit(scale or speaker.model.scale))


def _columns(estimates: Sequence[Estimate], multiple: float) -> list[Numbers]:
    return [floats((getattr(found, part) for found in estimates), multiple) for part in ("value", "low", "high")]


def band(x: Numbers, estimates: Sequence[Estimate], multiple: float, shaded: bool = True, **style: object) -> Line:
    return Line(x, *_columns(estimates, multiple)[: 3 if shaded else 1], **style)  # type: ignore[arg-type]


def whiskers(positions: Sequence[float], estimates: Sequence[Estimate], multiple: float, **style: object) -> Estimates:
    known = [(position, found) for position, found in zip(positions, estimates, strict=True) if found.estimable]
    places = floats(position for position, _ in known)
    return Estimates(places, *_columns([found for _, found in known], multiple), **style)  # type: ignore[arg-type]


def _edges(variable: Variable, count: int) -> Array:
    low, high = shown_range(variable)
    if uses_log_axis(variable):
        return np.geomspace(low, high, count + 1)
    if variable.whole:
        # Whole numbers get bins that each hold the same count of them, or stripes would appear.
        width = np.ceil((high - low + 1) / count / 1.5)
        return np.arange(low - 0.5, high + width, width)
    return np.linspace(low, high, count + 1)


def distribution(names: Names, variable: Variable) -> Distribution:
    edges = _edges(variable, 40)
    counts = np.histogram(variable.values[thinned(len(variable.values), BINNED_ROWS)], edges)[0]
    return Distribution(floats(edges, names.unit_of(variable).multiple), floats(counts))


def cloud(x: Array, y: Array, x_edges: Array, y_edges: Array) -> Points | Density:
    """Dots, or counts on a grid once there are many, so that a file's size does not grow with its rows."""
    if len(x) <= MOST_POINTS:
        inside = (x >= x_edges[0]) & (x <= x_edges[-1]) & (y >= y_edges[0]) & (y <= y_edges[-1])
        return Points(floats(x[inside]), floats(y[inside]))
    counts = np.histogram2d(y, x, (y_edges, x_edges))[0]
    return Density(floats(x_edges), floats(y_edges), tuple(map(floats, counts)))


def scatter(names: Names, x: Variable, y: Variable) -> Points | Density:
    rows, across, up = thinned(len(x.values), BINNED_ROWS), names.unit_of(x).multiple, names.unit_of(y).multiple
    return cloud(x.values[rows] * across, y.values[rows] * up, _edges(x, 40) * across, _edges(y, 28) * up)


def observed(
    speaker: Speaker, variable: Variable, lines: Sequence[Line], group: Variable | None = None
) -> tuple[list[Layer], tuple[float, float] | None]:
    """The data behind some fitted lines, and limits for y if a long tail would flatten the lines."""
    model, names = speaker.model, speaker.names
    rows, across = thinned(model.count, BINNED_ROWS), names.unit_of(variable).multiple
    x, y = variable.values[rows], model.outcome.values[rows]
    if model.outcome.kind == "binary":
        if group:
            return [], None
        bins = np.searchsorted(
            np.unique(np.quantile(x, np.linspace(0, 1, int(np.clip(len(x) // 25, 4, 20)) + 1)[1:-1])), x
        )
        counts = np.bincount(bins)
        means = [np.bincount(bins, values)[counts > 0] / counts[counts > 0] for values in (x, y)]
        return [Points(floats(means[0], across), floats(means[1], 100))], None
    y = model.outcome.observed[rows] * speaker.level_unit.multiple
    if model.problem.offset is not None:
        y = y / np.exp(model.problem.offset[rows])
    fitted = np.array([value for line in lines for value in line.y if np.isfinite(value)] or [y.mean()])
    low, high = np.quantile(y, [0.01, 0.99])
    low = min(low if len(y) > 200 and low - y.min() > (high - low) / 2 else y.min(), fitted.min())
    high = max(high if len(y) > 200 and y.max() - high > (high - low) / 2 else y.max(), fitted.max())
    limits = (
        (float(low - 0.04 * (high - low)), float(high + 0.04 * (high - low)))
        if low > y.min() or high < y.max()
        else None
    )
    x_edges, y_edges = _edges(variable, 40) * across, np.linspace(low, high, 29)
    if group and len(x) <= MOST_POINTS:
        members = [group.values[rows] == code for code in range(len(group.levels))]
        dots = [cloud(x[inside] * across, y[inside], x_edges, y_edges) for inside in members]
        return [
            Points(found.x, found.y, series) for series, found in enumerate(dots) if isinstance(found, Points)
        ], limits
    return [cloud(x * across, y, x_edges, y_edges)], limits
