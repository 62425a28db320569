"""Marginal-effect figures: the prediction along a number, over the data behind it."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from reportgen.answers.answer import Answer
from reportgen.answers.support import has_credible_levels
from reportgen.compose import observations, plotting
from reportgen.compose.builder import Drawing
from reportgen.compose.parts import part_name
from reportgen.compose.plotting import band, difference_axis, floats, outcome_axis, variable_axis
from reportgen.design.columns import Array
from reportgen.design.variables import Variable
from reportgen.document.charts import Axis, Chart, Density, Line, Panel, Rule
from reportgen.effects.curves import Trace, grid
from reportgen.effects.moves import At, Move
from reportgen.effects.predictions import value_range
from reportgen.models.estimate import Estimate
from reportgen.wording.speaker import Speaker

MOST_PANELS, MOST_BANDS, MOST_LINES = 3, 4, 6
STEEP = 300  # past this rise in percent, an even axis would flatten every fall


def predictions_along(speaker: Speaker, variable: Variable, x: Sequence[float], at: At) -> list[Estimate]:
    """Predictions, or under fixed effects, which leave no level to predict, differences from a typical value."""
    model = speaker.model.for_curves
    if not model.predicts:
        return [model.estimate(at, (Move(variable.name, "between", start=variable.typical, end=value),)) for value in x]
    return [model.level({**at, variable.name: value}) for value in x]


def _as_ratio(line: Line) -> Line:
    y, low, high = (tuple(max(1 + percent / 100, 1e-6) for percent in part) for part in (line.y, line.low, line.high))
    return replace(line, y=y, low=low, high=high)


def fitted_panel(speaker: Speaker, variable: Variable, lines: list[Line], group: Variable | None = None) -> Panel:
    names, beneath = speaker.names, observations.distribution(speaker.names, variable)
    if not speaker.model.predicts:
        typical = names.value(variable, variable.typical)
        if speaker.model.scale.is_percent and any(end > STEEP for line in lines for end in (*line.y, *line.high)):
            y = Axis(speaker.say("figure.relative_ratio", value=typical), log=True)
            return Panel(variable_axis(names, variable), y, (Rule(y=1), *map(_as_ratio, lines), beneath))
        y = difference_axis(speaker, speaker.say("figure.relative", value=typical))
        return Panel(variable_axis(names, variable), y, (Rule(y=0), *lines, beneath))
    many = group is not None and len(group.levels) > 3
    data, limits = ([], None) if many else observations.observed(speaker, variable, lines, group)
    return Panel(variable_axis(names, variable), outcome_axis(speaker, limits), (*data, *lines, beneath))


def curve_multiple(speaker: Speaker) -> float:
    return (speaker.level_unit if speaker.model.predicts else speaker.unit(speaker.model.scale)).multiple


def trace_panel(speaker: Speaker, trace: Trace) -> Panel:
    names, variable, move = speaker.names, speaker.variables[trace.along], trace.moves[0]
    low, high = plotting.shown_range(variable)
    x, estimates = trace.x, list(trace.estimates)
    if (low, high) != (variable.low, variable.high):
        x = grid(variable, low, high)
        estimates = [speaker.model.for_curves.estimate({trace.along: value}, trace.moves) for value in x]
    label = (
        speaker.say("figure.slope", difference=speaker.comparison(move))
        if move.kind == "slope"
        else speaker.short(move)
    )
    line = band(floats(x, names.unit_of(variable).multiple), estimates, speaker.unit(speaker.model.scale).multiple)
    return Panel(
        variable_axis(names, variable),
        difference_axis(speaker, label),
        (Rule(y=0), line, observations.distribution(names, variable)),
    )


def _each_category(speaker: Speaker, answer: Answer, x: Array) -> Panel:
    """Of many, the commonest."""
    variable, parts = speaker.variables[answer.variable], answer.analysis.model.parts
    commonest = sorted(parts, key=lambda part: -part.observed())[:MOST_LINES]
    voices, across = (
        [speaker.of(part) for part in parts if part in commonest],
        floats(x, speaker.names.unit_of(variable).multiple),
    )
    lines = [
        band(
            across,
            predictions_along(voice, variable, list(x), answer.effect.at),
            100,
            len(voices) <= MOST_BANDS,
            label=part_name(voice),
            series=series,
        )
        for series, voice in enumerate(voices)
    ]
    beneath = observations.distribution(speaker.names, variable)
    return Panel(variable_axis(speaker.names, variable), outcome_axis(speaker), (*lines, beneath))


def _along(speaker: Speaker, answer: Answer) -> Panel | None:
    variable, at = speaker.variables[answer.variable], answer.effect.at
    low, high = value_range(speaker.model, variable.name, at) if at else plotting.shown_range(variable)
    x, jumps = grid(variable, low, high, 25), answer.finding.jumps
    if edges := [jump.moves[0].start + side * 1e-6 * variable.sd for jump in jumps for side in (-1, 1)]:
        x = np.sort(np.r_[x, [edge for edge in edges if x[0] < edge < x[-1]]])
    if speaker.model.outcome.has_categories:
        return _each_category(speaker, answer, x)
    estimates = predictions_along(speaker, variable, list(x), at)
    credible = not speaker.model.predicts or has_credible_levels(speaker.model, estimates)
    if not (credible and all(found.estimable for found in estimates)):
        return None
    line = band(floats(x, speaker.names.unit_of(variable).multiple), estimates, curve_multiple(speaker))
    return fitted_panel(speaker, variable, [line])


def _drawing(speaker: Speaker, names: list[str], fitted: list[Panel], slope: Panel | None = None) -> Drawing:
    if speaker.model.outcome.has_categories and (levels := speaker.model.outcome.levels):
        slots = {"variables": speaker.names.labels(names), "outcome": speaker.names.with_article(speaker.outcome)}
        note = speaker.say(
            "parts.curves_note", bands=len(levels.levels) <= MOST_BANDS, cut=len(levels.levels) > MOST_LINES
        )
        return speaker.say("parts.curves", **slots), Chart(tuple(fitted)), note
    predicts, layers = speaker.model.predicts, [panel.layers[0] for panel in fitted]
    caption = speaker.say("figure.curve", variables=speaker.names.labels(names), predicted=predicts, **speaker.as_level)
    note = speaker.say(
        "figure.curve_note",
        observed=predicts,
        averaged=observations.are_averages(speaker, fitted),
        dense=any(isinstance(layer, Density) for layer in layers),
        slope=slope is not None,
        trimmed=any(panel.y.limits for panel in fitted),
    )
    return caption, Chart((*fitted, slope) if slope else tuple(fitted)), note


def curve(speaker: Speaker, answer: Answer, with_slope: bool) -> Drawing | None:
    if not (panel := _along(speaker, answer)):
        return None
    slope = answer.finding.slope if with_slope and not answer.effect.at else None
    return _drawing(speaker, [answer.variable], [panel], trace_panel(speaker, slope) if slope else None)


def lines(speaker: Speaker, answers: Sequence[Answer]) -> Drawing | None:
    """Several straight lines, side by side."""
    panels = {a.variable: panel for a in answers[:MOST_PANELS] if (panel := _along(speaker, a))}
    return _drawing(speaker, list(panels), list(panels.values())) if panels else None
