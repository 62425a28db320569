"""What an analyst would say next of a finding. Each function gives nothing where it has nothing to add."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from reportgen.answers.answer import Answer, Contribution
from reportgen.answers.support import FEW_ROWS, has_credible_levels
from reportgen.diagnostics.residuals import rating_scale
from reportgen.effects.moves import anchored
from reportgen.models.estimate import Estimate
from reportgen.wording import parts
from reportgen.wording.catalogue import capitalised
from reportgen.wording.effects import small_side
from reportgen.wording.numbers import effect_places, places_of
from reportgen.wording.scope import scope
from reportgen.wording.speaker import Speaker

SMALL_GROUP = 30


def overall_level(speaker: Speaker, counted: bool = True) -> str:
    model = speaker.model
    if model.outcome.has_categories or model.outcome.durations:
        return parts.overall(speaker, counted)
    value = speaker.rough(level := model.observed(), level)
    per = speaker.names.one_of(model.setup.exposure) if model.setup.exposure else ""
    slots = {
        "count": speaker.numbers.count(model.count) if counted else "",
        "cases": scope(speaker.names, speaker.spec.filter),
        "per": per,
    }
    trials = speaker.numbers.count(model.fit.statistics["trials"]) if model.outcome.trials else ""
    weighted = bool(speaker.spec.weights) and not trials
    return speaker.say("summary.level", value=value, weighted=weighted, trials=trials, **slots, **speaker.as_level)


def source(speaker: Speaker, answer: Answer) -> str:
    """Where the outcome has no one main model that a reader would assume."""
    known = speaker.spec.title or speaker.names.config.template == "appendix"
    return speaker.say("support.source", variable=speaker.names.noun(answer.variable), known=bool(known))


def restated(speaker: Speaker, answer: Answer) -> str:
    """The estimate once more, with its model."""
    effect = answer.effect
    averaged = bool(answer.finding.moderators) and not effect.at
    slots = speaker.slots(effect, named=answer.shape != "levels") | {"where": speaker.where(effect.at)}
    if averaged and effect.estimate.direction:
        slots["amount"] = speaker.phrase("evidence.average_amount", amount=slots["amount"])
    elif averaged and not effect.estimate.direction:  # it belongs after "whether"
        averaged, slots["where"] = False, speaker.on_average
    clause = speaker.phrase(effect.scale.sentences.change[bool(effect.estimate.direction)], **slots)
    return speaker.say("evidence.estimate", clause=clause, sentence=capitalised(clause), averaged=averaged)


def _ends(answer: Answer) -> tuple[float, float] | None:
    """Two values whose average predictions differ by exactly the quoted comparison. A step starts from a usual one."""
    move, variable = answer.effect.moves[0], answer.model.variables[answer.effect.variable]
    if move.kind == "between":
        return move.start, move.end
    if answer.shape != "line" or answer.effect.averaged or answer.effect.at or variable.is_date:
        return None
    start = variable.quartiles[0]
    end = float(f"{start + move.size if move.kind == 'step' else start * (1 + move.size / 100):.10g}")
    return (start, end) if end <= variable.high else None


def predicted_ends(answer: Answer) -> tuple[Estimate, Estimate] | None:
    model, effect = answer.model, answer.effect
    if not model.predicts or answer.shape == "did" or not (ends := _ends(answer)):
        return None
    start, end = (model.level(anchored(model.design, {**effect.at, effect.variable: x}, effect.moves)) for x in ends)
    return (start, end) if start.estimable and end.estimable and has_credible_levels(model, (start, end)) else None


def predicted(speaker: Speaker, answer: Answer) -> str:
    if (
        not (levels := predicted_ends(answer))
        or not (ends := _ends(answer))
        or answer.variable in speaker.model.design.siblings
    ):
        return ""
    slots = speaker.levels_apart(levels[0].value, levels[1].value)
    slight = abs(levels[1].value - levels[0].value) < abs(levels[0].value) / 50 or not answer.effect.estimate.direction
    if slots["start_level"] == slots["end_level"] or (slight and answer.shape == "line"):
        return ""
    slots |= speaker.sides(answer.variable, *ends) | {"where": speaker.where(answer.effect.at)}
    return speaker.say("support.levels", clear=bool(answer.effect.estimate.direction), **slots, **speaker.as_level)


def observed_groups(speaker: Speaker, answer: Answer) -> str:
    """The raw level and the size of each of two groups."""
    if (
        answer.shape != "groups"
        or answer.variable in speaker.model.design.siblings
        or not speaker.model.meaning.has_level
    ):
        return ""
    variable = speaker.variables[answer.variable]
    start, end = (speaker.model.observed(variable.values == code) for code in (0, 1))
    slots = speaker.levels_apart(start, end) | speaker.sides(variable.name, 0, 1)
    slots |= {
        "start_count": speaker.numbers.count(variable.counts[0]),
        "end_count": speaker.numbers.count(variable.counts[1]),
    }
    key = "evidence.observed" if answer.is_adjusted else "support.sizes"
    grouped = all(speaker.named_groups(answer.effect.moves[0]))
    return speaker.say(key, weighted=bool(speaker.spec.weights), grouped=grouped, **slots, **speaker.as_level)


def observed_ends(speaker: Speaker, answer: Answer) -> str:
    """The raw level below a number's lower quartile and above its upper one."""
    variable = speaker.variables[answer.variable]
    if answer.shape != "line" or answer.effect.at or variable.is_date or not speaker.model.meaning.has_level:
        return ""
    low, high = variable.quartiles[0], variable.quartiles[-1]
    sides = variable.values <= low, variable.values >= high
    if min(map(np.count_nonzero, sides)) < FEW_ROWS:
        return ""
    slots: dict[str, object] = {"low": speaker.names.value(variable, low), "high": speaker.names.value(variable, high)}
    slots |= {"variable": speaker.names.noun(variable.name), "variable_plural": speaker.names.is_plural(variable.name)}
    slots |= speaker.levels_apart(*map(speaker.model.observed, sides)) | speaker.as_level
    return speaker.say("evidence.quarters", weighted=bool(speaker.spec.weights), **slots)


def elasticity(speaker: Speaker, answer: Answer) -> str:
    """The number alone."""
    effect, move = answer.effect, answer.effect.moves[0]
    if not (effect.scale.is_percent and move.kind == "percent") or effect.averaged:
        return ""
    found = effect.estimate.mapped(lambda percent: np.log1p(percent / 100) / np.log1p(move.size / 100))
    return speaker.numbers.fixed(found.value, effect_places(found)[0])


def other_scales(speaker: Speaker, answer: Answer, technical: bool) -> Iterator[str]:
    """The same comparison as a ratio or in the outcome's own units. Odds are for technical readers alone."""
    model, effect = answer.model, answer.effect
    for scale in model.meaning.companions if answer.shape != "did" and not answer.pair else ():
        if scale.bends and (not model.predicts or model.setup.exposure or predicted_ends(answer) or answer.levels):
            continue
        if scale.bends and not has_credible_levels(model):
            continue
        if not scale.through and not (
            technical and not answer.quotes_two_values and model.is_constant(effect.at, effect.moves)
        ):
            continue
        slots = speaker.slots(model.effect(effect.at, effect.moves, scale))
        if effect.scale.is_percent and not scale.is_ratio:
            ratio = effect.estimate.mapped(lambda percent: 1 + percent / 100)
            slots |= {"ratio": speaker.numbers.fixed(ratio.value, places_of(ratio)), "count": slots["signed"]}
        if technical:  # it follows the comparison
            slots["difference"] = ""
        if key := scale.sentences.aside[bool(effect.estimate.direction)]:
            yield speaker.say(key, **slots)


def impossible(speaker: Speaker, answer: Answer) -> str:
    scale = (0, 1) if answer.model.meaning.is_chance else rating_scale(answer.model)
    found, ends = answer.effect.estimate, predicted_ends(answer) if scale else None
    too_far = answer.effect.scale.form == "points" and max(abs(found.low), abs(found.high)) > 100
    beyond = scale and any(not scale[0] <= end.value <= scale[1] for end in ends or ())
    return speaker.say("evidence.impossible", chance=answer.model.meaning.is_chance) if too_far or beyond else ""


def control_name(speaker: Speaker, part: Contribution) -> str:
    if part.absorbed:
        return speaker.phrase("evidence.lasting", groups=speaker.names.labels(part.names), many=len(part.names) > 1)
    return " × ".join(map(speaker.names.label, part.names))


def acts(answer: Answer) -> bool:
    """Whether the variable can be said to raise or lower the outcome: a causal number, or a named treatment."""
    variable = answer.model.variables[answer.variable]
    named = bool(variable.spec.label) and not variable.spec.levels  # or the label may fit both arms
    return answer.is_causal and (not variable.levels or (named and variable.levels == (0.0, 1.0)))


def is_told_as_gap(speaker: Speaker, answer: Answer) -> bool:
    """Whether the headline has said which of two groups is higher, and leaves only the size to give."""
    return (
        answer.shape == "groups"
        and answer.direction in ("up", "down")
        and not (acts(answer) or speaker.spec.instruments)
    )


def before_adjustment(speaker: Speaker, answer: Answer, spelled_out: bool) -> str:
    """The comparison is `spelled_out` where it is not the one just made."""
    # An ordered model of one category does not reproduce its raw shares, which are given in its place.
    if not (raw := answer.raw) or (answer.model.cutpoints and answer.shape in ("groups", "levels")):
        return ""
    ours, part = answer.effect.estimate, answer.main_control if answer.is_explained else None
    rounded_alike = replace(
        raw.estimate, low=raw.estimate.value - ours.value + ours.low, high=raw.estimate.value - ours.value + ours.high
    )
    control = control_name(speaker, part) if part else ""
    alike = abs(raw.estimate.value - ours.value) <= min(abs(ours.value) / 8, ours.high - ours.low)
    slots = speaker.slots(replace(raw, estimate=rounded_alike)) | {"clear": bool(raw.estimate.direction)}
    if not alike and not any(digit in str(slots["signed"]) for digit in "123456789"):
        return speaker.say("evidence.raw_none", **slots, named=spelled_out, instruments=bool(speaker.spec.instruments))
    gap = is_told_as_gap(speaker, answer) and not spelled_out
    if gap and raw.estimate.value * ours.value < 0:  # a gap has no sign
        gap, spelled_out = False, True
    if alike and spelled_out and ours.direction and not speaker.spec.instruments:
        return speaker.say("evidence.raw_alike", **slots)
    return speaker.say(
        "evidence.raw",
        **slots,
        same=slots["signed"] == speaker.slots(answer.effect)["signed"],
        named=spelled_out,
        gap=gap,
        instruments=bool(speaker.spec.instruments),
        alike=alike and not spelled_out,
        reverses=raw.estimate.direction * ours.direction < 0,
        control=control if part and part.absorbed else control and speaker.names.mention(control),
        more=bool(part and part.estimate.value / sum(each.estimate.value for each in answer.contributions) > 1.25),
        controls=bool(part and (part.absorbed or speaker.names.is_plural(part.names[0]))),
    )


def unevenness(speaker: Speaker, answer: Answer) -> str:
    variable = speaker.variables[answer.variable]
    points = [
        speaker.phrase(
            "evidence.at",
            level=speaker.numbers.share(level.value),
            value=speaker.names.value(variable, x),
            where=speaker.where({variable.name: x}),
            first=x == min(answer.landmarks),
        )
        for x, level in answer.landmarks.items()
    ]
    slots = {"points": speaker.words.joined(points), "variable": speaker.names.noun(variable.name)}
    return speaker.say("evidence.uneven", **slots) if points else ""


def small_group(speaker: Speaker, answer: Answer) -> str:
    return small_side(speaker, answer.effect.moves, SMALL_GROUP) if answer.shape in ("groups", "levels") else ""


def within(speaker: Speaker, answer: Answer) -> str:
    if not (found := answer.variation) or answer.shape == "did" or found.varying == found.groups:
        return ""
    counts = {"varying": speaker.numbers.count(found.varying), "count": speaker.numbers.count(found.groups)}
    labels = {"variable": speaker.names.noun(answer.variable), "groups": speaker.names.many(found.column), "level": ""}
    if len((variable := speaker.variables[answer.variable]).levels) > 2:
        labels["level"] = speaker.names.value(variable, answer.effect.moves[-1].end, quoted=True)
    return speaker.say("evidence.varying", plural=speaker.names.is_plural(answer.variable), **counts, **labels)


def observed_levels(speaker: Speaker, answer: Answer) -> str:
    """The lowest and highest raw level of a category, where every level has the rows to be quoted."""
    variable = speaker.variables[answer.variable]
    if (
        answer.shape != "levels"
        or answer.thin
        or not speaker.model.meaning.has_level
        or variable.counts.min() < FEW_ROWS
    ):
        return ""
    means = [speaker.model.observed(variable.values == code) for code in range(len(variable.levels))]
    slots = speaker.levels_apart(min(means), max(means))
    slots |= speaker.sides(variable.name, int(np.argmin(means)), int(np.argmax(means)))
    return speaker.say("evidence.observed_levels", weighted=bool(speaker.spec.weights), **slots, **speaker.as_level)
