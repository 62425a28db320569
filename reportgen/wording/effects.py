"""One sentence for each effect, turning point and coefficient."""

import math

import numpy as np

from reportgen.answers.support import FEW_ROWS, side_counts
from reportgen.design.columns import Coded
from reportgen.effects.curves import Turn
from reportgen.effects.did import EventStudy, TwoByTwo
from reportgen.effects.engine import Effect
from reportgen.effects.moves import Moves
from reportgen.effects.predictions import outside_data
from reportgen.effects.readings import Reading
from reportgen.models.estimate import Estimate
from reportgen.models.links import IDENTITY
from reportgen.models.scales import INDEX, POINTS, Scale
from reportgen.wording.speaker import Speaker

RATIO = Scale("ratio", "ratio")
UNREAD = {"no_meaning": "reading.no_meaning", "unidentified": "reading.unidentified", "aliased": "reading.aliased"}


def effect_sentence(speaker: Speaker, effect: Effect) -> str:
    slots, estimate, keys = speaker.slots(effect, precise=True), effect.estimate, effect.scale.sentences
    if _is_bare_zero(estimate) and speaker.model.gradient(effect.at, effect.moves).any():
        return speaker.say("change.exact", **slots | {"comparison": " ".join(map(speaker.comparison, effect.moves))})
    if len(effect.moves) == 2:
        slots |= _pair(speaker, effect)
        return speaker.say(keys.shift[slots["clear"]] if estimate.estimable else "interaction.inestimable", **slots)
    if not estimate.estimable or _is_bare_zero(estimate):
        key = "change.fixed" if estimate.estimable else "change.inestimable"
        return speaker.say(key, **slots | {"comparison": slots["difference"]})
    if effect.moves[0].kind == "slope":
        return speaker.say("slope.clear" if estimate.direction else "slope.unclear", **slots)
    if estimate.direction and not effect.scale.is_ratio and speaker.model.is_causal(effect.variable):
        of_levels = bool(speaker.variables[effect.variable].levels)
        return speaker.say("change.caused" if of_levels else "change.causal", hedged=True, **slots)
    if effect.scale.form == "amount" and speaker.model.setup.exposure:
        slots |= {"subject": speaker.whole_subject, "plural": False}
    return speaker.say(keys.change[slots["clear"]], **slots)


def _is_bare_zero(estimate: Estimate) -> bool:
    return estimate.value == estimate.null and not estimate.std_error


def _pair(speaker: Speaker, effect: Effect) -> dict[str, str]:
    first, second = effect.moves
    steady = not effect.averaged
    return {"first": speaker.comparison(first, steady=steady), "second": speaker.comparison(second, steady=False)}


def turn_sentence(speaker: Speaker, turn: Turn) -> str:
    variable, names = speaker.variables[turn.variable], speaker.names
    interval = ""
    if math.isfinite(turn.low) and math.isfinite(turn.high):
        low, high = (names.value(variable, end, bare=True) for end in (turn.low, turn.high))
        interval = speaker.phrase("interval.range", low=low, high=high) if low != high else ""
    key = "curve.turn" if turn.inside else "curve.turn_outside"
    where = speaker.where(turn.at) or (speaker.on_average if speaker.model.design.partners(turn.variable) else "")
    return speaker.say(
        key,
        where=where,
        peak=turn.peak,
        variable=names.label(turn.variable),
        plural=names.is_plural(turn.variable),
        value=names.value(variable, turn.value),
        interval=interval,
        unbounded=not math.isfinite(turn.low),
    )


def reading_sentence(
    speaker: Speaker, reading: Reading, did: TwoByTwo | EventStudy | None = None, retold: bool = False
) -> str:
    """`retold` words a baseline to follow a sentence that names its coefficient."""
    speaker, design = speaker.of(reading.view), speaker.model.design
    term = design.column_terms[reading.column][0]
    if reading.status != "read":
        part = "reading.no_baseline" if reading.status == "no_meaning" and not term.factors else UNREAD[reading.status]
        label = speaker.names.column(design, reading.column, speaker.model.setup.definitions)
        return speaker.say(part, term=label, variables=speaker.names.labels(term.variables))
    sentences = _comparison(speaker, reading) if reading.moves else _baseline(speaker, reading, retold)
    moved = {move.variable for move in reading.moves}
    if moved:
        sentences += [*_outside(speaker, reading, "reading.outside"), small_side(speaker, reading.moves, FEW_ROWS)]
    if isinstance(did, TwoByTwo) and moved and moved | set(reading.at or ()) == {did.group, did.period}:
        role = "did.role_effect" if len(moved) == 2 else "did.role_gap" if did.group in moved else "did.role_change"
        if not any((reading.at or {}).values()):
            sentences.append(speaker.say(role))
    return " ".join(filter(None, sentences))


def _baseline(speaker: Speaker, reading: Reading, retold: bool) -> list[str]:
    model, at = speaker.model, reading.at or {}
    level = model.meaning.level(reading.index)
    where = speaker.where(at, at_zero_offset=bool(model.setup.offset and not model.setup.exposure))
    beyond = outside_data(model, at)[:1]
    slots = speaker.level(level) | ({"interval": ""} if beyond else {}) | speaker.as_level | {"where": where}
    key = "reading.retold" if retold else "reading.baseline" if where else "reading.mean"
    sentences = [speaker.say(key, count=speaker.numbers.count(model.count), **slots)]
    if model.fit.groups and model.fit.response:
        sentences.append(speaker.say("reading.average_group"))
    if model.meaning.is_chance and not 0 <= level.value <= 1:
        sentences.append(speaker.say("reading.impossible"))
    return sentences + _outside(speaker, reading, "reading.outside_retold" if retold else "reading.outside")


def _outside(speaker: Speaker, reading: Reading, key: str) -> list[str]:
    """That the place where a coefficient holds is not in the data, if it is not."""
    for outside in outside_data(speaker.model, reading.at or {}):
        name, ends = outside.variable, speaker.span(outside.variable, outside.low, outside.high)
        named = {"variable": speaker.names.noun(name), "plural": speaker.names.is_plural(name)}
        return [speaker.say(key, among=speaker.where(outside.among), **ends, **named)]
    return []


def small_side(speaker: Speaker, moves: Moves, enough: int) -> str:
    """That one side of a comparison of levels has fewer rows than are `enough`, and under a tenth of them all."""
    rows = min(side_counts(speaker.model, moves), default=enough)
    few = rows < min(enough, speaker.model.count / 10) and not speaker.model.outcome.trials
    return speaker.say("evidence.small_group", count=speaker.numbers.count(rows)) if few else ""


def _scale(speaker: Speaker, reading: Reading) -> Scale:
    """Higher interactions have a plain reading only where differences add, and bends also where they multiply."""
    meaning = speaker.model.meaning
    simple = len(reading.moves) < 3 and not any(move.kind in ("slope", "bend") for move in reading.moves)
    simple |= len(reading.moves) == 1 and meaning.reading.is_percent
    return meaning.reading if simple or (meaning.link is IDENTITY and not meaning.log_unit) else INDEX


def _comparison(speaker: Speaker, reading: Reading) -> list[str]:
    scale, moves = _scale(speaker, reading), reading.moves
    found = scale.of(reading.index, instant=moves[0].kind in ("slope", "bend"))
    # A rate in percent changes by points.
    effect = Effect(moves, reading.at or {}, POINTS if moves[0].kind == "bend" and scale.is_percent else scale, found)
    slots = speaker.slots(effect) | ({"subject": speaker.index_subject, "plural": False} if scale == INDEX else {})
    if _is_bare_zero(reading.coefficient):
        return [effect_sentence(speaker, effect)] if len(moves) < 3 else _comparison_withheld(speaker, reading)
    bends = [move for move in moves if move.kind == "bend"]
    if len(moves) > 2 or (bends and len(moves) == 2):
        *inner, last = sorted(moves, key=lambda move: move.kind != "bend")
        if last.kind == "bend" or (bends and len(inner) > 1):
            return _comparison_withheld(speaker, reading)
        variables = speaker.names.labels([move.variable for move in inner])
        steps = "; ".join(
            speaker.phrase("brief_label.step", variable=speaker.names.label(m.variable), amount=speaker.step(m))
            if m.kind == "bend"
            else speaker.comparison(m, steady=False)
            for m in inner
        )
        last_text = speaker.comparison(last, steady=False)
        return [
            speaker.say(
                "reading.higher_order", bend=bool(bends), variables=variables, steps=steps, last=last_text, **slots
            )
        ]
    if len(moves) == 2 and scale != INDEX and (sides := _both_sides(speaker, effect)):
        return [speaker.say("reading.sides", **slots | sides | _pair(speaker, effect))]
    if len(moves) == 2 and scale.is_percent:  # a reader would add a percent to the percent that it multiplies
        ratio = speaker.amounts(effect.estimate.mapped(lambda percent: 1 + percent / 100), RATIO)
        return [speaker.say("reading.interaction_ratio", **slots | ratio | _pair(speaker, effect))]
    if len(moves) == 2:
        return [speaker.say(scale.sentences.shift_reading, **slots | _pair(speaker, effect))]
    if moves[0].kind in ("slope", "bend"):
        step = speaker.step(moves[0])
        unit = (
            step.removeprefix("1 ") if step.startswith("1 ") else speaker.phrase("grammar.unit") if step == "1" else ""
        )
        return [
            speaker.say(
                "reading.bend" if bends else "reading.slope", step=step, unit=unit, index=scale == INDEX, **slots
            )
        ]
    sentences = [speaker.say(scale.sentences.reading[bool(effect.estimate.direction)], **slots)]
    in_percents = moves[0].kind == "percent" and scale.is_percent and not effect.at
    if in_percents and np.isclose(reading.multiple * scale.logs, np.log1p(moves[0].size / 100)):
        sentences.append(speaker.say("reading.elasticity"))
    if moves[0].kind == "between" and not isinstance(speaker.variables[moves[0].variable].column, Coded):
        sentences.append(speaker.say("reading.depends_on_start"))
    return sentences


def _both_sides(speaker: Speaker, effect: Effect) -> dict[str, object]:
    """An interaction with a category is plainest as the same comparison in each of two groups."""
    model, (first, second), scale = speaker.model, effect.moves, effect.scale
    if second.kind != "between" or first.variable in model.absorbed or second.variable in model.design.siblings:
        return {}
    found = [model.effect({**effect.at, second.variable: code}, (first,), scale) for code in (second.start, second.end)]
    start, end = (speaker.amounts(side.estimate, scale)["ratio" if scale.is_ratio else "signed"] for side in found)
    if start == end or any(side.averaged or not side.estimate.std_error > 0 for side in found):
        return {}
    slots = {
        "start_value": start,
        "end_value": end,
        "ratio": scale.is_ratio,
        "logged": scale.is_ratio or scale.is_percent,
    }
    return slots | speaker.sides(second.variable, second.start, second.end)


def _comparison_withheld(speaker: Speaker, reading: Reading) -> list[str]:
    """A bend within a higher interaction has an exact reading that no reader could follow."""
    return [reading_sentence(speaker, Reading(reading.column, reading.coefficient, "no_meaning"))]
