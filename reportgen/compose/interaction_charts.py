"""The chart of an interaction: lines by group, a slope along its moderator with a surface, or cell by cell."""

import numpy as np

from reportgen.answers.support import thin_levels
from reportgen.compose import observations, plotting
from reportgen.compose.builder import Drawing
from reportgen.compose.effect_charts import curve_multiple, fitted_panel, predictions_along, trace_panel
from reportgen.compose.plotting import band, floats, outcome_axis, variable_axis, whiskers
from reportgen.design.variables import Variable
from reportgen.document.charts import Chart, Layer, Panel, Surface
from reportgen.effects.curves import grid
from reportgen.effects.findings import Interaction
from reportgen.effects.predictions import value_range
from reportgen.models.estimate import NOT_ESTIMABLE
from reportgen.wording.speaker import Speaker

MOST_SERIES = 6


def interaction_chart(speaker: Speaker, pair: Interaction) -> Drawing | None:
    first, second = speaker.variables[pair.first], speaker.variables[pair.second]
    if pair.first in speaker.model.absorbed or (first.levels and pair.second in speaker.model.absorbed):
        # Fixed effects hide the first variable's own line, so only the gap along it can be drawn.
        return _moderated(speaker, pair, second, first) if not first.levels else None
    if first.levels:
        return _cells(speaker, first, second)
    return _group_lines(speaker, pair, first, second) if second.levels else _moderated(speaker, pair, first, second)


def _group_lines(speaker: Speaker, pair: Interaction, number: Variable, group: Variable) -> Drawing | None:
    names, (least, most) = speaker.names, plotting.shown_range(number)
    thin = thin_levels(speaker.model, group.name)
    codes = sorted(
        [code for code in np.argsort(-group.shares, kind="stable").tolist() if code not in thin][:MOST_SERIES]
    )
    if len(codes := [code for code in codes if observations.may_draw(names, group.counts[code])]) < 2:
        return None
    lines = []
    for series, code in enumerate(codes):
        low, high = value_range(speaker.model, number.name, {group.name: code})
        x = grid(number, max(low, least), min(high, most), 25)
        style = {"label": speaker.level_name(group, code), "series": series if len(group.levels) > 3 else code}
        estimates = predictions_along(speaker, number, list(x), {group.name: code})
        lines.append(
            band(
                floats(x, names.unit_of(number).multiple), estimates, curve_multiple(speaker), len(codes) <= 3, **style
            )
        )
    panels = [fitted_panel(speaker, number, lines, group), *(trace_panel(speaker, trace) for trace in pair.traces)]
    slots = {
        "variable": names.label(number.name),
        "group": names.label(group.name),
        "predicted": speaker.model.predicts,
    } | speaker.as_level
    note = speaker.say(
        "figure.lines_note",
        bands=len(codes) <= 3,
        gap=len(panels) > 1,
        cut=len(codes) < len(group.levels),
        averaged=observations.are_averages(speaker, panels[:1]),
        **slots,
    )
    return speaker.say("figure.lines", **slots), Chart(tuple(panels)), note


def _moderated(speaker: Speaker, pair: Interaction, first: Variable, second: Variable) -> Drawing | None:
    names, model = speaker.names, speaker.model.for_curves
    if not pair.traces:
        return None
    trace = pair.traces[0]
    panels = [trace_panel(speaker, trace)]
    if model.predicts and names.config.template == "appendix":
        x, y = (grid(variable, *plotting.shown_range(variable), 13) for variable in (second, first))
        z = [
            floats((model.level({second.name: a, first.name: b}).value for a in x), speaker.level_unit.multiple)
            for b in y
        ]
        across, up = floats(x, names.unit_of(second).multiple), floats(y, names.unit_of(first).multiple)
        layers = (observations.scatter(names, second, first), Surface(across, up, tuple(z), outcome_axis(speaker)))
        if np.isfinite(z).all():
            panels.append(Panel(variable_axis(names, second), variable_axis(names, first), layers))
    if not any(found.estimable for found in trace.estimates):
        return None
    slots = {"difference": speaker.comparison(trace.moves[0], steady=False), "moderator": names.label(trace.along)}
    note = speaker.say("figure.moderated_note", surface=len(panels) > 1, averaged=not names.config.shows_rows, **slots)
    return speaker.say("figure.moderated", **slots), Chart(tuple(panels)), note


def _cells(speaker: Speaker, first: Variable, second: Variable) -> Drawing | None:
    names = speaker.names
    across, within = sorted((first, second), key=lambda variable: -len(variable.levels))
    if len(across.levels) > 10 or len(within.levels) > MOST_SERIES or not speaker.model.predicts:
        return None
    positions, layers, values = range(len(across.levels)), list[Layer](), []
    for code in range(len(within.levels)):
        counts = np.bincount(across.values[within.values == code], minlength=len(positions))
        found = [
            speaker.model.level({within.name: code, across.name: other})
            if observations.may_draw(names, rows)
            else NOT_ESTIMABLE
            for other, rows in enumerate(counts)
        ]
        layers.append(
            whiskers(
                positions, found, speaker.level_unit.multiple, label=speaker.setting(within.name, code), series=code
            )
        )
        values += [level.value for level in found if level.estimable]
    if not values:
        return None
    caption = speaker.say(
        "figure.cells", first=names.label(first.name), second=names.label(second.name), **speaker.as_level
    )
    note = speaker.say("figure.intervals")
    return caption, Chart((Panel(variable_axis(names, across), outcome_axis(speaker), tuple(layers)),)), note
