"""Charts of a model's design and fit: difference-in-differences, residuals and centering."""

from dataclasses import replace

import numpy as np
from scipy import special

from reportgen.compose import observations, plotting
from reportgen.compose.builder import Drawing
from reportgen.compose.plotting import band, floats, outcome_axis, variable_axis, whiskers
from reportgen.design.columns import thinned
from reportgen.document.charts import Axis, Chart, Estimates, Layer, Line, Panel, Points, Rule
from reportgen.effects.did import EventStudy, TwoByTwo
from reportgen.models.estimate import Estimate, critical_value
from reportgen.study.analysis import Analysis
from reportgen.wording.catalogue import capitalised
from reportgen.wording.did import event_heading, event_label
from reportgen.wording.numbers import PERCENT, PLAIN
from reportgen.wording.speaker import Speaker

MOST_PANELS = 4


def did_chart(speaker: Speaker, did: TwoByTwo | EventStudy) -> Drawing | None:
    return _two_by_two(speaker, did) if isinstance(did, TwoByTwo) else _events(speaker, did)


def _two_by_two(speaker: Speaker, did: TwoByTwo) -> Drawing | None:
    if not all(mean.estimable for mean in did.means.values()):
        return None
    group, multiple, layers = speaker.variables[did.group], speaker.level_unit.multiple, list[Layer]()
    for code in (0, 1):
        means = [did.means[code, period] for period in (0, 1)]
        label = speaker.level_name(group, code)
        style = {"label": capitalised(label), "series": 1 - code}
        layers += [band((0.0, 1.0), means, multiple, shaded=False, **style), whiskers((0, 1), means, multiple, **style)]
    path = floats((did.means[1, 0].value, did.counterfactual), multiple)
    layers.append(Line((0.0, 1.0), path, label=speaker.say("figure.counterfactual"), hypothetical=True))
    actual = did.means[1, 1]
    ends = {
        key: speaker.rough(value, actual.high - actual.low)
        for key, value in (("counterfactual", did.counterfactual), ("actual", actual.value))
    }
    panel = Panel(variable_axis(speaker.names, speaker.variables[did.period]), outcome_axis(speaker), tuple(layers))
    slots = speaker.as_level | ends | {"adjusted": len(speaker.variables) > 2}
    return speaker.say("figure.did", **slots), Chart((panel,)), speaker.say("figure.did_note", **slots)


def _events(speaker: Speaker, did: EventStudy) -> Drawing | None:
    # Beside estimates that have intervals, a bare point would look the surest of all.
    events = {time: found for time, found in did.events.items() if not found.unbounded} or did.events
    times = sorted([*events, did.reference])
    after = [found for time, found in events.items() if time >= did.start and found.estimable]
    if not after:
        return None
    marks = whiskers(
        [times.index(time) for time in events], list(events.values()), speaker.unit(did.effect.scale).multiple
    )
    reference = float(times.index(did.reference))
    ticks = tuple(
        (float(index), event_label(speaker, did, time))
        for index, time in enumerate(times)
        if (index - reference) % -(-len(times) // 8) == 0
    )
    layers = (
        Rule(y=0),
        Rule(x=reference + 0.5, label=speaker.say("figure.start")),
        marks,
        Points((reference,), (0.0,)),
    )
    y = plotting.difference_axis(speaker)
    panel = Panel(Axis(event_heading(speaker, did), ticks=ticks), y, layers)
    note = speaker.say(
        "figure.events_note",
        reference="" if did.two_way else event_label(speaker, did, did.reference, True),
        pooled=did.pooled,
        cut=len(events) < len(did.events),
    )
    return speaker.say("figure.events", staggered=bool(did.two_way)), Chart((panel,)), note


def residual_chart(speakers: list[Speaker]) -> Drawing | None:
    """One panel for each model. A lone model also gets the one that sets its residuals against the normal."""
    found = {speaker: panels for speaker in speakers[:MOST_PANELS] if (panels := _residual_panels(speaker))}
    if not found:
        return None
    first = next(iter(found))
    panels = (
        found[first] if len(found) == 1 else [replace(own[0], title=speaker.title) for speaker, own in found.items()]
    )
    kinds = {bool(speaker.model.outcome.levels) for speaker in found}
    slots = {"numbers": False in kinds, "chances": True in kinds, "normal": len(panels) > len(found)}
    note = first.say("figure.residuals_note", averaged=not first.names.config.shows_rows, **slots)
    return first.say("figure.residuals", models=first.names.models([s.spec for s in found])), Chart(tuple(panels)), note


def _residual_panels(speaker: Speaker) -> list[Panel]:
    model = speaker.model
    if not (model.variables or model.fit.groups) or model.count < 10 or not model.meaning.has_level:
        return []
    rows = thinned(model.count, observations.BINNED_ROWS)
    fitted, y = model.meaning.link.mean(model.fit.eta[rows]), model.outcome.values[rows]
    if model.outcome.has_categories:
        return [replace(panel, title=capitalised(speaker.subject)) for panel in _calibration(speaker, fitted, y)]
    if model.outcome.levels:
        return _calibration(speaker, fitted, y)
    counts, logged = model.fit.variance is not None, bool(model.meaning.log_unit)
    trials = model.setup.sample.weights[rows] if model.outcome.trials and model.setup.sample.weights is not None else 1
    residual = (y - fitted) / np.sqrt(model.fit.variance(fitted) / trials) if model.fit.variance else y - fitted
    if residual.std() < 1e-7 * y.std() or not np.ptp(fitted):
        return []
    unit = PLAIN if counts or logged else speaker.outcome_unit
    spread = speaker.names.difference_unit(unit)
    edges = [
        np.linspace(values.min(), values.max(), count) * unit.multiple
        for values, count in ((fitted, 41), (residual, 29))
    ]
    dots, shows_rows = (fitted, residual), speaker.names.config.shows_rows
    if not shows_rows:
        codes = observations.bins(fitted, min(len(fitted) // observations.FEWEST_ROWS, 40))
        dots = observations.averages(codes, fitted), observations.averages(codes, residual)
    cloud = observations.cloud(dots[0] * unit.multiple, dots[1] * unit.multiple, *edges)
    x_axis = plotting.axis(speaker.names, speaker.say("figure.fitted_log" if logged else "figure.fitted"), unit)
    panels = [Panel(x_axis, plotting.axis(speaker.names, speaker.say("figure.residual"), spread), (cloud, Rule(y=0)))]
    if shows_rows and not counts:
        # Evenly spaced in normal scores, so that the tails keep their points however many rows there are.
        scores = special.ndtri((np.arange(len(residual)) + 0.5) / len(residual))
        picked = np.unique(np.searchsorted(scores, np.linspace(scores[0], scores[-1], 80)))
        normal, seen = floats(scores[picked]), floats(np.sort(residual)[picked] / residual.std())
        layers = (Points(normal, seen), Line((normal[0], normal[-1]), (normal[0], normal[-1])))
        panels.append(
            Panel(Axis(speaker.say("figure.normal")), Axis(speaker.say("figure.standardised_residual")), layers)
        )
    return panels


def _calibration(speaker: Speaker, fitted: np.ndarray, y: np.ndarray) -> list[Panel]:
    bands = observations.bins(fitted.round(12), min(len(y) // 20, 10))
    counts = np.bincount(bands)
    predicted, seen = observations.averages(bands, fitted), observations.averages(bands, y)
    if len(seen) < 4 or np.allclose(predicted, seen):
        return []
    # Wilson's interval, which stays within 0 and 1.
    padding = critical_value(np.inf, speaker.model.setup.confidence) ** 2 / counts
    middle, margin = (
        (seen + padding / 2) / (1 + padding),
        np.sqrt(padding * seen * (1 - seen) + padding**2 / 4) / (1 + padding),
    )
    marks = Estimates(
        floats(predicted, 100), floats(seen, 100), floats(middle - margin, 100), floats(middle + margin, 100)
    )
    ends = floats((predicted.min(), predicted.max()), 100)
    x, y_axis = (
        plotting.axis(speaker.names, speaker.say(key), PERCENT)
        for key in ("figure.predicted_chance", "figure.observed_share")
    )
    return [Panel(x, y_axis, (Line(ends, ends, hypothetical=True), marks))]


def centering_chart(speaker: Speaker, analysis: Analysis) -> Drawing | None:
    """The fitted line from the raw intercept's zero to the data, along the variable whose zero lies furthest out."""
    model, names = speaker.model, speaker.names
    raw, centred = analysis.readings[0], analysis.centering.readings[0] if analysis.centering else None
    if not (centred and centred.at and raw.at) or raw.moves or raw.view:
        return None
    zeros = raw.at
    numbers = [
        speaker.variables[name]
        for name in zeros
        if not speaker.variables[name].levels and not speaker.variables[name].is_date
    ]
    if not (
        numbers := [
            variable for variable in numbers if abs(zeros[variable.name] - variable.centre) > 1e-6 * variable.sd
        ]
    ):
        return None
    variable = max(numbers, key=lambda variable: abs(variable.centre - zeros[variable.name]) / variable.sd)
    zero, (low, high), across = zeros[variable.name], plotting.shown_range(variable), names.unit_of(variable).multiple

    def along(x: list[float]) -> list[Estimate]:
        return [model.meaning.level(model.index({**(centred.at or {}), variable.name: value})) for value in x]

    inside, multiple = list(np.linspace(low, high, 25)), speaker.level_unit.multiple
    layers: list[Layer] = [band(floats(inside, across), along(inside), multiple)]
    if not low <= zero <= high:
        beyond = list(np.linspace(zero, low if zero < low else high, 25))
        layers.append(band(floats(beyond, across), along(beyond), multiple, shaded=False, hypothetical=True))
    start = names.value(variable, zero)
    points = ((zero, speaker.say("figure.at_zero", value=start)), (variable.centre, speaker.say("figure.centred")))
    ends = along([value for value, _ in points])
    if not all(np.isfinite([end.low, end.high]).all() for end in ends):
        return None
    for series, ((value, label), end) in enumerate(zip(points, ends, strict=True), 1):
        layers.append(whiskers([value * across], [end], multiple, label=label, series=series))
    x_axis = plotting.axis(names, names.label(variable.name), names.unit_of(variable))
    if not plotting.uses_log_axis(variable):
        layers.append(observations.distribution(names, variable))
    caption = speaker.say("figure.centering", variable=names.label(variable.name), zero=start)
    note = speaker.say("figure.centering_note", others=len(zeros) > 1, dotted=not low <= zero <= high)
    return caption, Chart((Panel(x_axis, outcome_axis(speaker), tuple(layers)),)), note
