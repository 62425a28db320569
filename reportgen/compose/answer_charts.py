"""Charts of the comparisons that findings quote. Each gives None where it would tell the reader nothing."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate

import numpy as np

from reportgen.answers.answer import Answer, Rival
from reportgen.answers.questions import largest_first
from reportgen.compose import observations
from reportgen.compose.builder import Drawing
from reportgen.compose.parts import category_chart
from reportgen.compose.plotting import difference_axis, floats, forest, marks, outcome_axis, rows_axis, whiskers
from reportgen.design.columns import Coded
from reportgen.design.levels import listed_order
from reportgen.diagnostics.form import Subgroups
from reportgen.document.charts import Chart, Estimates, Layer, Panel
from reportgen.effects.engine import Effect
from reportgen.wording import evidence
from reportgen.wording.models import departures
from reportgen.wording.names import Names
from reportgen.wording.numbers import effect_places
from reportgen.wording.speaker import Speaker

MOST_ROWS, MOST_CONTROLS, MOST_PANELS = 14, 6, 4


def _forest(speaker: Speaker, labels: Sequence[str], *layers: Layer) -> Panel:
    return forest(difference_axis(speaker), labels, *layers)


def ranking(speaker: Speaker, answers: Sequence[Answer], fewest: int) -> Drawing | None:
    if speaker.model.outcome.has_categories:
        return category_chart(speaker, largest_first(answers))
    drawable = (a for a in answers if a.shape != "did" and observations.may_compare(speaker, a.effect.moves))
    if len(shown := largest_first(drawable)[:MOST_ROWS]) < fewest:
        return None
    layers = [marks(speaker, dict(enumerate(answer.effect for answer in shown)))]
    if raw := {row: answer.raw for row, answer in enumerate(shown) if answer.raw}:
        before = replace(marks(speaker, raw), low=(), high=(), texts=(), series=1, label=speaker.say("figure.raw"))
        layers = [replace(layers[0], label=speaker.say("figure.adjusted")), before]
    labels = [
        " ".join([speaker.short(answer.effect.moves[0]), speaker.where(answer.effect.at)]).strip() for answer in shown
    ]
    sizes = [abs(answer.effect.estimate.value) for answer in shown if answer.direction != "unclear"]
    uneven = sizes != sorted(sizes, reverse=True)
    note = speaker.say("figure.overview_note", cut=len(shown) < len(answers), uneven=uneven)
    return speaker.say("figure.overview"), Chart((_forest(speaker, labels, *layers),)), note


def waterfall(speaker: Speaker, answer: Answer) -> Drawing | None:
    """From the raw estimate to the adjusted. Percentages don't add, so each step takes its share of the way."""
    if not (raw := answer.raw) or not observations.may_compare(speaker, raw.moves):
        return None
    parts = sorted(answer.contributions, key=lambda part: -abs(part.estimate.value))
    steps = {evidence.control_name(speaker, part): part.estimate.value for part in parts}
    if len(steps) > MOST_CONTROLS:
        rest = [steps.pop(name) for name in list(steps)[MOST_CONTROLS - 1 :]]
        steps[speaker.phrase("figure.other_controls", count=len(rest))] = sum(rest)
    distance, unit = answer.effect.estimate.value - raw.estimate.value, speaker.unit(raw.scale)
    sizes = [distance * size / sum(steps.values()) for size in steps.values()]
    ends, places = list(accumulate(sizes, initial=raw.estimate.value)), effect_places(answer.effect.estimate)[0]
    step_unit = speaker.names.difference_unit(unit)
    texts = tuple(
        speaker.numbers.amount(round(size, places), places, step_unit, signed=True, bare=True) for size in sizes
    )
    moves = Estimates(
        floats(range(1, len(ends))), floats(ends[1:], unit.multiple), series=1, horizontal=True, bars=True, texts=texts
    )
    totals = replace(marks(speaker, {0: raw, len(ends): answer.effect}), bars=True)
    labels = [speaker.say("figure.raw"), *steps, speaker.say("figure.adjusted")]
    panel = _forest(speaker, labels, totals, replace(moves, base=floats(ends[:-1], unit.multiple)))
    caption = speaker.say("figure.waterfall", difference=speaker.slots(answer.effect)["difference"])
    return caption, Chart((panel,)), speaker.say("figure.waterfall_note", proportional=raw.scale.is_percent)


def rivals(names: Names, answers: Sequence[Answer]) -> Drawing | None:
    """Each finding's estimate in every model that makes the same comparison in the same units."""
    found: dict[Answer, list[Rival]] = {}
    for answer in answers:
        same = [r for r in answer.rivals if r.effect.scale.form == answer.effect.scale.form]
        same = [
            r
            for r in same
            if r.effect.scale.form != "amount" or r.analysis.model.outcome.fitted == answer.model.outcome.fitted
        ]
        if len(same) > 1 and observations.may_compare(Speaker(names, answer.model), answer.effect.moves):
            found[answer] = same
    checked = any(rival.role in ("check", "placebo") for same in found.values() for rival in same)
    if not (found := dict(sorted(found.items(), key=lambda item: -len(item[1]))[: MOST_PANELS if checked else 2])):
        return None
    speaker = Speaker(names, next(iter(found)).model)
    roles = {rival.analysis: rival for same in found.values() for rival in same}
    order = sorted(roles, key=lambda analysis: names.number(analysis.spec))
    labels, panels = [_rival_label(speaker, roles[analysis]) for analysis in order], []
    for answer, same in found.items():
        voice, effects = Speaker(names, answer.model), {order.index(rival.analysis): rival.effect for rival in same}
        own = marks(voice, {(row := order.index(answer.analysis)): effects.pop(row)})
        panel = _forest(voice, labels, own, replace(marks(voice, effects), series=1))
        title = voice.say("section.did") if answer.shape == "did" else voice.short(answer.effect.moves[0])
        panels.append(replace(panel, title=title))
    caption = speaker.say(
        "figure.rivals",
        one=len(found) == 1,
        did=all(answer.shape == "did" for answer in found),
        variables=names.words.joined(
            [speaker.phrase("figure.the_did") if a.shape == "did" else names.labels([a.variable]) for a in found]
        ),
    )
    return caption, Chart(tuple(panels), share_y=True, columns=min(len(panels), 2)), speaker.say("figure.intervals")


def _rival_label(speaker: Speaker, rival: Rival) -> str:
    other, numbered = Speaker(speaker.names, rival.analysis.model), speaker.names.config.template == "appendix"
    name = other.spec.title or ("" if numbered or rival.role == "main" else departures(other, speaker))
    number = f"({speaker.names.number(other.spec)})" if numbered and name else other.title if numbered else ""
    return speaker.phrase(
        "figure.rival", name=f"{number} {name}".strip(), main=rival.role == "main", placebo=rival.role == "placebo"
    )


def levels(speaker: Speaker, answer: Answer) -> Drawing | None:
    """With too many levels to draw, the highest and the lowest."""
    variable, move = speaker.variables[answer.variable], answer.effect.moves[0]
    effects = [effect for effect in answer.levels if observations.may_compare(speaker, effect.moves)]
    shown = effects if len(effects) <= MOST_ROWS else effects[: MOST_ROWS // 2] + effects[-MOST_ROWS // 2 :]
    if len(shown) < 2:
        return None
    by_code = {int(effect.moves[0].end): effect for effect in shown}
    codes = list(by_code)
    if move.kind == "between":
        codes.insert(sum(effect.estimate.value > 0 for effect in shown), int(move.start))
    if variable.spec.order and isinstance(variable.column, Coded):
        codes.sort(key=listed_order(variable.column, variable.spec).index)
    elif not isinstance(variable.levels[0], str):
        codes.sort(key=variable.levels.__getitem__)
    elif all(numbers := [re.match(r"\d+", str(level)) for level in variable.levels]):  # bands such as 3+ or 10-19
        codes.sort(key=[int(number[0]) for number in numbers if number].__getitem__)
    labels, has_level = [speaker.level_name(variable, code) for code in codes], speaker.model.meaning.has_level
    if has_level:
        means = [speaker.model.observed(variable.values == code) for code in codes]
        labels = [f"{label} ({speaker.rough(mean, np.ptp(means))})" for label, mean in zip(labels, means, strict=True)]
    layers = [marks(speaker, {row: by_code[code] for row, code in enumerate(codes) if code in by_code})]
    if move.kind == "between":
        reference = (speaker.phrase("table.reference"),)
        layers.append(
            Estimates(floats([codes.index(int(move.start))]), (0.0,), series=1, horizontal=True, texts=reference)
        )
    base = speaker.names.value(variable, move.start) if move.kind == "between" else ""
    if base:  # the caption names the variable, and only a bare number needs it again
        base = (
            speaker.level_phrase(variable.name, move.start)
            if base.isdigit()
            else speaker.phrase("grammar.quoted", text=base)
        )
    caption = speaker.say("figure.levels", variable=speaker.names.label(variable.name), reference=base)
    note = speaker.say("figure.levels_note", raw=has_level, cut=len(shown) < len(effects), **speaker.as_level)
    return caption, Chart((_forest(speaker, labels, *layers),)), note


def groups(speaker: Speaker, answer: Answer) -> Drawing | None:
    """The two predictions whose difference is quoted, or where there are none, that difference before and after."""
    variable = speaker.variables[answer.variable]
    if not observations.may_compare(speaker, answer.effect.moves) or speaker.model.outcome.durations:
        return None  # survival curves show two groups better
    if not (ends := evidence.predicted_ends(answer)):
        labels = [speaker.say("figure.raw"), speaker.say("figure.adjusted")]
        caption = speaker.say("figure.before_and_after", difference=speaker.slots(answer.effect)["difference"])
        panel = answer.raw and _forest(speaker, labels, marks(speaker, {0: answer.raw, 1: answer.effect}))
        return (caption, Chart((panel,)), speaker.say("figure.intervals")) if panel else None
    texts = tuple(speaker.levels_apart(ends[0].value, ends[1].value).values())
    bars = replace(whiskers((0, 1), ends, speaker.level_unit.multiple), horizontal=True, bars=True, texts=texts)
    panel = Panel(outcome_axis(speaker), rows_axis([speaker.level_name(variable, code) for code in (0, 1)]), (bars,))
    caption = speaker.say("figure.two_levels", variable=speaker.names.label(variable.name), **speaker.as_level)
    return caption, Chart((panel,)), speaker.say("figure.intervals")


def subgroups(speaker: Speaker, found: Subgroups, overall: Effect) -> Drawing:
    wider, slopes = Speaker(speaker.names, found.model), [slope for slope in found.slopes if slope.estimate.estimable]
    labels = [speaker.say("brief_label.overall"), *(wider.setting(found.group, s.at[found.group]) for s in slopes)]
    slots = {"variable": speaker.names.label(overall.variable), "group": speaker.names.label(found.group)}
    chart = Chart((_forest(speaker, labels, marks(speaker, dict(enumerate([overall, *slopes])))),))
    note = speaker.say("figure.subgroups_note", difference=speaker.comparison(overall.moves[0], steady=False), **slots)
    return speaker.say("figure.subgroups", **slots), chart, note
