"""Charts of a model's findings. Each returns None where it would tell the reader nothing."""

from collections.abc import Sequence

import numpy as np

from reportgen.compose import observations, plotting
from reportgen.compose.builder import Drawing
from reportgen.compose.plotting import band, difference_axis, floats, outcome_axis, variable_axis, whiskers
from reportgen.design.columns import Coded
from reportgen.design.levels import listed_order
from reportgen.design.variables import Variable
from reportgen.diagnostics.form import Subgroups
from reportgen.document.charts import Axis, Chart, Density, Line, Panel, Rule
from reportgen.effects.curves import Trace, grid
from reportgen.effects.engine import Effect
from reportgen.effects.findings import Finding, predicted_levels
from reportgen.effects.moves import At, Move
from reportgen.models.estimate import Estimate
from reportgen.wording.catalogue import capitalised
from reportgen.wording.speaker import Speaker

MOST_ROWS = 16


def forest(speaker: Speaker, labels: Sequence[str], effects: Sequence[Effect], title: str) -> Chart:
    texts = tuple(speaker.amounts(effect.estimate, effect.scale)["signed_bare"] for effect in effects)
    multiple = speaker.unit(effects[0].scale).multiple
    marks = whiskers(
        range(len(effects)), [effect.estimate for effect in effects], multiple, horizontal=True, texts=texts
    )
    rows = Axis(ticks=tuple((float(row), label) for row, label in enumerate(labels)))
    return Chart((Panel(difference_axis(speaker, title), rows, (Rule(x=0), marks)),))


def overview(speaker: Speaker, findings: Sequence[Finding], fewest: int = 3) -> Drawing | None:
    effects = [
        effect
        for finding in findings
        for effect in (*finding.realistic, *finding.jumps)
        if effect.estimate.std_error > 0 and observations.may_compare(speaker, effect.moves)
    ]
    if len(effects) < fewest:
        return None
    ranked = sorted(effects, key=lambda effect: -abs(effect.estimate.value))[:MOST_ROWS]
    shown = [effect for effect in effects if any(effect is other for other in ranked)]
    chart = forest(
        speaker,
        [speaker.short(effect.moves[0]) for effect in shown],
        shown,
        speaker.say("figure.difference", topic=speaker.bare_topic),
    )
    numbers = any(not speaker.variables[effect.variable].levels for effect in shown)
    note = speaker.say("figure.overview_note", numbers=numbers, cut=len(shown) < len(effects))
    return speaker.say("figure.overview", **speaker.slots(ranked[0])), chart, note


def predictions_along(speaker: Speaker, variable: Variable, x: Sequence[float], at: At) -> list[Estimate]:
    """Predictions, or under fixed effects, which leave no level to predict, differences from a typical value."""
    model = speaker.model.for_curves
    if not model.predicts:
        return [model.estimate(at, (Move(variable.name, "between", start=variable.typical, end=value),)) for value in x]
    return [model.level({**at, variable.name: value}) for value in x]


def fitted_panel(speaker: Speaker, variable: Variable, lines: list[Line], group: Variable | None = None) -> Panel:
    names, beneath = speaker.names, observations.distribution(speaker.names, variable)
    if not speaker.model.predicts:
        y = difference_axis(speaker, speaker.say("figure.relative", value=names.value(variable, variable.typical)))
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


def curve(speaker: Speaker, finding: Finding, with_slope: bool = True) -> Drawing | None:
    names, model, variable = speaker.names, speaker.model, speaker.variables[finding.variable]
    x = grid(variable, *plotting.shown_range(variable))
    if edges := [jump.moves[0].start + side * 1e-6 * variable.sd for jump in finding.jumps for side in (-1, 1)]:
        x = np.sort(np.r_[x, [edge for edge in edges if x[0] < edge < x[-1]]])
    estimates = predictions_along(speaker, variable, list(x), {})
    if not all(found.estimable for found in estimates):
        return None
    line = band(floats(x, names.unit_of(variable).multiple), estimates, curve_multiple(speaker))
    panels = [fitted_panel(speaker, variable, [line])]
    if finding.slope and with_slope:
        panels.append(trace_panel(speaker, finding.slope))
    values = np.array([found.value for found in estimates])
    slots: dict[str, object] = {
        "variable": names.label(variable.name),
        "variable_plural": names.is_plural(variable.name),
    }
    slots |= speaker.span(variable.name, x[0], x[-1])
    turn = next((turn for turn in finding.turns if not turn.at and x[0] < turn.value < x[-1]), None)
    if not model.predicts:
        whole = model.effect({}, (Move(variable.name, "between", start=x[0], end=x[-1]),))
        caption = speaker.say(
            "figure.curve_relative",
            signed=speaker.slots(whole)["signed"],
            unclear=not whole.estimate.direction,
            **slots,
        )
    elif turn and finding.slope and finding.slope.solid:
        extreme = speaker.rough(model.for_curves.level({variable.name: turn.value}).value, np.ptp(values))
        caption = speaker.say(
            "figure.curve_turns", peak=turn.peak, extreme=extreme, value=names.value(variable, turn.value), **slots
        )
    else:
        first, last = (speaker.rough(values[end], np.ptp(values), bare=not end) for end in (0, -1))
        monotonic = abs(np.sign(np.diff(values)).sum()) == np.count_nonzero(np.diff(values))
        unclear = not (
            model.for_curves.estimate({}, (Move(variable.name, "between", start=x[0], end=x[-1]),)).direction
        )
        caption = speaker.say("figure.curve", first=first, last=last, uneven=not monotonic, unclear=unclear, **slots)
    note = speaker.say(
        "figure.curve_note",
        others=len(speaker.variables) > 1,
        observed=model.predicts,
        binary=model.meaning.is_chance,
        averaged=observations.is_averaged(speaker),
        dense=isinstance(panels[0].layers[0], Density),
        slope=len(panels) > 1,
        trimmed=bool(panels[0].y.limits) or (x[0], x[-1]) != (variable.low, variable.high),
    )
    return caption, Chart(tuple(panels)), note


def levels(speaker: Speaker, finding: Finding) -> Drawing | None:
    """The prediction at each level of a category. Fixed effects leave no level to predict, only differences."""
    names, variable = speaker.names, speaker.variables[finding.variable]
    if not speaker.model.predicts:
        return overview(speaker, [finding], fewest=1)
    found = predicted_levels(speaker.model, finding)
    found = {code: level for code, level in found.items() if observations.may_draw(names, variable.counts[int(code)])}
    if len(found) < 2:
        return None
    order = list(found)
    if variable.spec.order and isinstance(variable.column, Coded):
        order = [code for code in listed_order(variable.column, variable.spec) if code in found]
    elif isinstance(variable.levels[0], str):
        order.sort(key=lambda code: -found[code].value)
    values = [found[code].value for code in order]
    texts = tuple(speaker.rough(value, np.ptp(values)) for value in values)
    estimates, multiple = [found[code] for code in order], speaker.level_unit.multiple
    marks = whiskers(range(len(order)), estimates, multiple, horizontal=True, bars=True, texts=texts)
    ticks = tuple((float(row), capitalised(speaker.level_name(variable, code))) for row, code in enumerate(order))
    if len(variable.levels) == 2 and variable.name not in speaker.model.design.siblings:
        first, second = (speaker.where({variable.name: code}) for code in order)
        caption = speaker.say(
            "figure.two_levels", first=texts[0], second=texts[1], first_where=first, second_where=second
        )
    else:
        lowest, highest = texts[int(np.argmin(values))], texts[int(np.argmax(values))]
        caption = speaker.say("figure.levels", variable=names.label(variable.name), lowest=lowest, highest=highest)
    note = speaker.say("figure.levels_note", others=len(speaker.variables) > 1, cut=len(found) < len(variable.levels))
    return caption, Chart((Panel(outcome_axis(speaker), Axis(ticks=ticks), (marks,)),)), note


def subgroups(speaker: Speaker, found: Subgroups, overall: Effect) -> Drawing:
    wider = Speaker(speaker.names, found.model)
    slopes = [slope for slope in found.slopes if slope.estimate.estimable]
    labels = [
        speaker.say("brief_label.overall"),
        *(wider.setting(found.group, slope.at[found.group]) for slope in slopes),
    ]
    slots = {"variable": speaker.names.label(overall.variable), "group": speaker.names.label(found.group)}
    chart = forest(speaker, labels, [overall, *slopes], speaker.say("figure.difference", topic=speaker.bare_topic))
    note = speaker.say("figure.subgroups_note", difference=speaker.comparison(overall.moves[0], steady=False), **slots)
    return speaker.say("figure.subgroups", **slots), chart, note
