"""Estimates against what happened, in rows that the fit had not seen."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from reportgen.cases.accuracy import Accuracy, Tested
from reportgen.cases.measures import gains
from reportgen.compose import observations
from reportgen.compose.builder import Builder, Drawing
from reportgen.compose.plotting import axis, floats
from reportgen.design.columns import Array
from reportgen.document.blocks import Block
from reportgen.document.charts import Axis, Chart, Estimates, Layer, Line, Panel
from reportgen.models.estimate import critical_value
from reportgen.wording import accuracy
from reportgen.wording.numbers import CHANCE
from reportgen.wording.speaker import Speaker

ROWS_IN_A_BIN, MOST_BINS, GAINS_POINTS = 20, 10, 40


def accuracy_blocks(build: Builder, speaker: Speaker, found: Accuracy) -> Iterator[Block]:
    if not found.tested:
        return
    drawing = _amounts if found.kind == "amount" else _chances
    figures = build.figures([drawing(speaker, found, found.tested)] if found.kind != "duration" else [])
    further = accuracy.further(speaker, found, technical=build.config.template == "appendix")
    yield from build.paragraph([*accuracy.method(speaker, found), *further, build.pointer("accuracy.pointer", figures)])
    yield from figures


def _bins(estimates: Array) -> Array:
    return np.unique(
        observations.bins(estimates, min(len(estimates) // ROWS_IN_A_BIN, MOST_BINS)), return_inverse=True
    )[1]


def _diagonal(low: float, high: float) -> Line:
    return Line((low, high), (low, high), series=1, hypothetical=True)


def _amounts(speaker: Speaker, found: Accuracy, tested: Tested) -> Drawing | None:
    names, unit, as_rows = speaker.names, speaker.level_unit, speaker.names.config.shows_rows
    x, y = tested.estimate * unit.multiple, tested.actual * unit.multiple
    layer: Layer
    if as_rows:
        low, high = np.quantile([x, y], [0.002, 0.998] if len(x) > observations.MOST_POINTS else [0, 1])
        layer = observations.cloud(x, y, np.linspace(low, high, 41), np.linspace(low, high, 29))
    elif (codes := _bins(x)).max() < 2:
        return None
    else:
        scale, back = (np.log, np.exp) if speaker.model.meaning.log_unit else (np.asarray, np.asarray)
        across, up = (back(observations.averages(codes, scale(values))) for values in (x, y))
        lows, highs = np.transpose([np.quantile(y[codes == code], [0.1, 0.9]) for code in range(len(across))])
        layer = Estimates(floats(across), floats(up), floats(np.minimum(lows, up)), floats(np.maximum(highs, up)))
        low, high = across[0] - np.ptp(across) / 10, across[-1] + np.ptp(across) / 10
    sides = (axis(names, speaker.say(key), unit) for key in ("accuracy.axis.estimated", "accuracy.axis.actual"))
    panel = Panel(next(sides), next(sides), (layer, _diagonal(float(low), float(high))))
    return speaker.say("accuracy.figure"), Chart((panel,)), speaker.say("accuracy.figure_note", rows=as_rows)


def _chances(speaker: Speaker, found: Accuracy, tested: Tested) -> Drawing | None:
    """Every category's chances go into one panel."""
    estimate, actual = tested.estimate.ravel(), tested.actual.ravel()
    trials = np.resize(found.trials, len(actual))
    if len(estimate) < 3 * ROWS_IN_A_BIN or not (codes := _bins(estimate)).any():
        return None
    x, y = (observations.averages(codes, values, trials) for values in (estimate, actual))
    low, high = _wilson(y, np.bincount(codes, trials), critical_value(np.inf, speaker.model.setup.confidence))
    marks = Estimates(floats(x, 100), floats(y, 100), floats(low, 100), floats(high, 100))

    def in_percent(key: str, **slots: object) -> Axis:
        return axis(speaker.names, speaker.say(key, **slots), CHANCE)

    diagonal = _diagonal(min(100 * x[0], 0), 100 * float(max(x[-1], min(1.1 * x[-1], 1))))
    panels = [Panel(in_percent("accuracy.axis.chance"), in_percent("accuracy.axis.rate"), (marks, diagonal))]
    if "auc" in found.measures:
        taken = np.linspace(0, 1, min(len(actual) // 50 * 10, GAINS_POINTS) + 1)
        caught = Line(floats(taken, 100), floats(np.interp(taken, *gains(actual, trials, estimate)), 100))
        sides = in_percent("accuracy.axis.taken"), in_percent("accuracy.axis.caught", events=speaker.events)
        panels = [
            replace(panels[0], title=speaker.say("accuracy.panel.calibration")),
            Panel(*sides, (caught, _diagonal(0, 100)), speaker.say("accuracy.panel.gains")),
        ]
    slots = {"gains": len(panels) > 1, "pooled": found.kind == "category"}
    return speaker.say("accuracy.chances", **slots), Chart(tuple(panels)), speaker.say("accuracy.chances_note", **slots)


def _wilson(shares: Array, counts: Array, z: float) -> tuple[Array, Array]:
    centre = (shares + z**2 / (2 * counts)) / (1 + z**2 / counts)
    margin = z * np.sqrt(shares * (1 - shares) / counts + z**2 / (4 * counts**2)) / (1 + z**2 / counts)
    return np.minimum(centre - margin, shares), np.maximum(centre + margin, shares)
