"""What an analyst would say next of a finding. Each function gives nothing where it has nothing to add."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from reportgen.answers.answer import Answer, Contribution, Rival
from reportgen.answers.support import FEW_ROWS, has_credible_levels
from reportgen.design.variables import Variable
from reportgen.effects.curves import Stretch, Trace
from reportgen.effects.findings import Interaction
from reportgen.effects.moves import Move, anchored
from reportgen.effects.predictions import value_range
from reportgen.models.estimate import Estimate, rejects
from reportgen.wording.catalogue import capitalised
from reportgen.wording.effects import effect_sentence, turn_sentence
from reportgen.wording.models import departures
from reportgen.wording.numbers import effect_places, places_of
from reportgen.wording.speaker import Speaker

SMALL_GROUP = 30


def overall_level(speaker: Speaker, counted: bool = True) -> str:
    model = speaker.model
    value = speaker.rough(level := model.observed(), level)
    per = speaker.names.one_of(model.setup.exposure) if model.setup.exposure else ""
    slots = {
        "count": speaker.numbers.count(model.count) if counted else "",
        "cases": speaker.names.scope(speaker.spec.filter),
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
    averaged = bool(answer.analysis.findings[answer.variable].moderators) and not effect.at
    slots = speaker.slots(effect, named=answer.shape != "levels") | {"where": speaker.where(effect.at)}
    if averaged and not effect.estimate.direction:  # it belongs after "whether"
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


def _wheres(speaker: Speaker, name: str, start: float, end: float) -> dict[str, str]:
    wheres = {"start_where": speaker.where({name: start}), "end_where": speaker.where({name: end})}
    if speaker.is_flag(name):
        wheres["start_where"] = speaker.phrase("where.the_rest")
    elif not all(speaker.named_groups(Move(name, "between", start=start, end=end))):
        variable = speaker.variables[name]
        value = speaker.names.value(variable, start, quoted=True)
        wheres["start_where"] = speaker.phrase(
            "where.again",
            value=value,
            level=bool(variable.levels) or not (variable.spec.unit or speaker.names.is_plural(name)),
        )
    return wheres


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
    slots |= _wheres(speaker, answer.variable, *ends) | {"where": speaker.where(answer.effect.at)}
    return speaker.say("support.levels", **slots, **speaker.as_level)


def observed_groups(speaker: Speaker, answer: Answer) -> str:
    """The raw level and the size of each of two groups."""
    if answer.shape != "groups" or answer.variable in speaker.model.design.siblings:
        return ""
    variable = speaker.variables[answer.variable]
    start, end = (speaker.model.observed(variable.values == code) for code in (0, 1))
    slots = speaker.levels_apart(start, end) | _wheres(speaker, variable.name, 0, 1)
    slots |= {
        "start_count": speaker.numbers.count(variable.counts[0]),
        "end_count": speaker.numbers.count(variable.counts[1]),
    }
    key = "evidence.observed" if answer.is_adjusted else "support.sizes"
    return speaker.say(key, weighted=bool(speaker.spec.weights), **slots, **speaker.as_level)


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
    found, ends = answer.effect.estimate, predicted_ends(answer) if answer.model.meaning.is_chance else None
    too_far = answer.effect.scale.form == "points" and max(abs(found.low), abs(found.high)) > 100
    return speaker.say("evidence.impossible") if too_far or any(not 0 <= end.value <= 1 for end in ends or ()) else ""


def control_name(speaker: Speaker, part: Contribution) -> str:
    if part.absorbed:
        return speaker.phrase("evidence.lasting", groups=speaker.names.labels(part.names), many=len(part.names) > 1)
    return " × ".join(map(speaker.names.label, part.names))


def before_adjustment(speaker: Speaker, answer: Answer, spelled_out: bool) -> str:
    """The comparison is `spelled_out` where it is not the one just made."""
    if not (raw := answer.raw):
        return ""
    ours, part = answer.effect.estimate, answer.main_control if answer.is_explained else None
    rounded_alike = replace(
        raw.estimate, low=raw.estimate.value - ours.value + ours.low, high=raw.estimate.value - ours.value + ours.high
    )
    control = control_name(speaker, part) if part else ""
    alike = abs(raw.estimate.value - ours.value) <= min(abs(ours.value) / 8, ours.high - ours.low)
    return speaker.say(
        "evidence.raw",
        **speaker.slots(replace(raw, estimate=rounded_alike)) | {"clear": bool(raw.estimate.direction)},
        named=spelled_out,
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
        speaker.phrase("evidence.at", level=speaker.numbers.share(level.value), value=speaker.names.value(variable, x))
        for x, level in answer.landmarks.items()
    ]
    slots = {"points": speaker.words.joined(points), "variable": speaker.names.noun(variable.name)}
    return speaker.say("evidence.uneven", **slots) if points else ""


def small_group(speaker: Speaker, answer: Answer) -> str:
    move, variable = answer.effect.moves[0], speaker.variables[answer.effect.variable]
    if answer.shape not in ("groups", "levels") or speaker.model.outcome.trials:
        return ""
    rows = min(variable.counts[int(code)] for code in (move.end, move.start if move.kind == "between" else move.end))
    few = rows < min(SMALL_GROUP, speaker.model.count / 10)
    return speaker.say("evidence.small_group", count=speaker.numbers.count(rows)) if few else ""


def spread_of_rivals(speaker: Speaker, answer: Answer) -> str:
    rivals = [r for r in answer.rivals if r.role != "placebo" and _is_comparable(answer, r)]
    ends = [end(rivals, key=lambda rival: rival.effect.estimate.value) for end in (min, max)]
    lowest, highest = (speaker.slots(rival.effect)["signed"] for rival in ends)
    low_model, high_model = (rival_name(speaker, rival) for rival in ends)
    slots: dict[str, object] = {"lowest": lowest, "highest": highest, "low_model": low_model, "high_model": high_model}
    slots["difference"] = "" if answer.shape == "did" else speaker.slots(answer.effect)["difference"]
    slots["unclear"] = not any(rival.effect.estimate.direction for rival in rivals)
    return speaker.say("evidence.spread", two=len(rivals) == 2, **slots) if lowest != highest else ""


def _opening(lowest: str, highest: str) -> str:
    """The lower end of a range, less a unit that follows the upper end too."""
    number, *unit = lowest.split(maxsplit=1)
    return number if unit == highest.split(maxsplit=1)[1:] else lowest


def within(speaker: Speaker, answer: Answer) -> str:
    if not (found := answer.variation) or answer.shape == "did" or found.varying == found.groups:
        return ""
    counts = {"varying": speaker.numbers.count(found.varying), "count": speaker.numbers.count(found.groups)}
    labels = {"variable": speaker.names.noun(answer.variable), "groups": speaker.names.many(found.column)}
    return speaker.say("evidence.varying", plural=speaker.names.is_plural(answer.variable), **counts, **labels)


def rival_name(speaker: Speaker, rival: Rival) -> str:
    """A client knows no model by its number, so there an untitled one goes by what it changes."""
    other = Speaker(speaker.names, rival.analysis.model)
    title = other.spec.title or ""
    if title or speaker.names.config.template == "appendix":
        return other.phrase("evidence.numbered", title=title, called=bool(re.search(r"(?i)\bmodel", title)))
    return speaker.phrase("evidence.unnamed", departures=departures(other, speaker))


def robustness(speaker: Speaker, answer: Answer) -> Iterator[str]:
    if checks := [r for r in answer.rivals if r.role == "check" and r.analysis is not answer.analysis]:
        yield _checks(speaker, answer, checks)
    if placebos := [rival for rival in answer.rivals if rival.role == "placebo"]:
        failed = [rival for rival in placebos if rival.effect.estimate.direction]
        names = [
            rival_name(speaker, r) if _same_outcome(answer, r) else Speaker(speaker.names, r.analysis.model).topic
            for r in failed or placebos
        ]
        slots = {"placebos": speaker.words.joined(names, 4), "one": len(names) == 1, "did": answer.shape == "did"}
        key = "evidence.placebo_fails" if failed else "evidence.placebo_passes"
        yield speaker.say(key, variable=speaker.names.noun(answer.variable), **slots)


def _checks(speaker: Speaker, answer: Answer, checks: list[Rival]) -> str:
    """A check that is less precise has not contradicted the finding, so its estimate comes with its verdict."""
    direction = answer.effect.estimate.direction

    def signed(rival: Rival) -> str:
        return str(Speaker(speaker.names, rival.analysis.model).slots(rival.effect)["signed"])

    def named(rivals: Sequence[Rival]) -> str:
        each = [
            speaker.phrase(
                "evidence.check",
                check=rival_name(speaker, r) if _same_outcome(answer, r) else _by_outcome(speaker, r),
                value=signed(r),
                averaged=bool(r.analysis.model.design.partners(answer.variable)) and answer.shape != "did",
            )
            for r in rivals
        ]
        return speaker.words.joined(each, 4)

    others = [rival for rival in checks if rival.effect.estimate.direction != direction]
    comparable = all(_is_comparable(answer, rival) for rival in checks)
    ordered = sorted(checks, key=lambda rival: rival.effect.estimate.value)
    lowest, highest = signed(ordered[0]), signed(ordered[-1])
    key = "evidence.checks_differ" if others else "evidence.checks_agree"
    return speaker.say(
        key if direction else "evidence.checks_of_unclear",
        count=len(checks),
        checks=named(checks) if len(checks) < 3 else "",
        agreeing=len(checks) - len(others),
        unclear=named([rival for rival in checks if not rival.effect.estimate.direction]),
        clear=named([rival for rival in others if rival.effect.estimate.direction]),
        lowest=_opening(lowest, highest) if comparable else "",
        highest=highest,
        alike=all(_is_alike(answer, rival) for rival in checks),
    )


def _by_outcome(speaker: Speaker, rival: Rival) -> str:
    return Speaker(speaker.names, rival.analysis.model).phrase("evidence.by_outcome")


def _is_comparable(answer: Answer, rival: Rival) -> bool:
    return answer.effect.scale.form == rival.effect.scale.form and _same_outcome(answer, rival)


def _is_alike(answer: Answer, rival: Rival) -> bool:
    ours = answer.effect.estimate.value
    return _is_comparable(answer, rival) and abs(rival.effect.estimate.value - ours) <= abs(ours) / 3


def _same_outcome(answer: Answer, rival: Rival) -> bool:
    return rival.analysis.model.outcome.name == answer.model.outcome.name


def spans_most(variable: Variable, stretch: Stretch) -> bool:
    return stretch.low <= variable.quantiles[25] and stretch.high >= variable.quantiles[75]


def _is_partial(variable: Variable, stretches: Sequence[Stretch]) -> bool:
    return any(first.low > variable.quantiles[10] for first in stretches[:1]) or any(
        last.high < variable.quantiles[90] for last in stretches[-1:]
    )


def extent(speaker: Speaker, answer: Answer) -> str:
    """Where a headline's rise or fall is clear, if that leaves out many of the rows."""
    if len(answer.stretches) != 1 or not _is_partial(speaker.variables[answer.variable], answer.stretches):
        return ""
    [stretch] = answer.stretches
    ends = speaker.span(answer.variable, stretch.low, stretch.high)
    return speaker.say("support.extent", up=stretch.direction > 0, variable=speaker.names.noun(answer.variable), **ends)


def shape(speaker: Speaker, answer: Answer, technical: bool) -> Iterator[str]:
    name, stretches = answer.variable, answer.stretches
    variable, finding = speaker.variables[name], answer.analysis.findings[name]
    slots = {"variable": speaker.names.noun(name), "variable_plural": speaker.names.is_plural(name)}
    slots |= {"where": speaker.on_average if finding.moderators else ""}
    whole = len(stretches) == 1 and (stretches[0].low, stretches[0].high) == (variable.low, variable.high)
    for index, stretch in enumerate(stretches):
        key = "curve.throughout" if whole else "curve.then" if index else "curve.stretch"
        yield speaker.say(key, up=stretch.direction > 0, **speaker.span(name, stretch.low, stretch.high), **slots)
    untold = finding.slope is not None and len(finding.slope.clear) > len(stretches)  # too small or doubtful to tell
    if _is_partial(variable, stretches) and not untold:
        yield speaker.say("curve.otherwise", **slots)
    if answer.turn is not None and technical:
        near = (turn for turn in finding.turns if not turn.at and turn.value == answer.turn)
        yield from (turn_sentence(speaker, turn) for turn in near)
    if not stretches and finding.test and finding.test.df > 1:
        yield speaker.say("curve.test", clear=rejects(finding.test), test=speaker.numbers.test(finding.test), **slots)


def levels(speaker: Speaker, answer: Answer) -> Iterator[str]:
    variable, test = speaker.variables[answer.variable], answer.test
    slots = {"count": len(variable.levels), "variable": speaker.names.label(variable.name)}
    slots["averaged"] = bool(answer.analysis.findings[answer.variable].moderators)
    if tested := speaker.numbers.test(test):
        yield speaker.say("category.differs" if rejects(test) else "category.may_differ", test=tested, **slots)
    if answer.thin:
        thin = [speaker.names.value(variable, code, quoted=True) for code in answer.thin]
        yield speaker.say("category.thin", levels=speaker.words.joined(thin, 5), **slots)


def observed_levels(speaker: Speaker, answer: Answer) -> str:
    """The lowest and highest raw level of a category, where every level has the rows to be quoted."""
    variable = speaker.variables[answer.variable]
    if answer.shape != "levels" or answer.thin or variable.counts.min() < FEW_ROWS:
        return ""
    means = [speaker.model.observed(variable.values == code) for code in range(len(variable.levels))]
    slots = speaker.levels_apart(min(means), max(means))
    slots |= _wheres(speaker, variable.name, int(np.argmin(means)), int(np.argmax(means)))
    return speaker.say("evidence.observed_levels", weighted=bool(speaker.spec.weights), **slots, **speaker.as_level)


def sides(speaker: Speaker, answer: Answer) -> Iterator[str]:
    """Of more than two groups, these are the extremes, and a reader must not take them for neighbours."""
    if answer.sides:
        first, second = (speaker.phrase("evidence.side", **speaker.slots(side)) for side in answer.sides)
        extremes = len(speaker.variables[answer.moderator].levels) > 2
        yield speaker.say("evidence.sides", first=first, second=second, extremes=extremes)


def dependence(speaker: Speaker, answer: Answer, pair: Interaction) -> Iterator[str]:
    """Whether an interaction is clear on the scale that is shown, and where along a number the direction is."""
    name, names = answer.variable, speaker.names
    other = pair.second if name == pair.first else pair.first
    if pair.shown_test:
        key = "interaction.depends" if rejects(pair.shown_test) else "interaction.may_depend"
        yield speaker.say(
            key, first=names.noun(name), second=names.noun(other), test=speaker.numbers.test(pair.shown_test)
        )
    differences = [effect for effect in pair.differences if effect.scale == speaker.model.scale]
    if len(differences) == 1 and rejects(pair.shown_test) and speaker.variables[pair.first].levels:
        yield effect_sentence(speaker, differences[0])
    if rejects(pair.shown_test) and answer.shape != "curve":
        for trace in (trace for trace in pair.traces if trace.moves[0].variable == name):
            yield from _clear_ranges(speaker, trace)


def _clear_ranges(speaker: Speaker, trace: Trace) -> Iterator[str]:
    along, move = speaker.variables[trace.along], trace.moves[0]
    slots = {"variable": speaker.names.noun(move.variable), "moderator": speaker.names.noun(along.name)}
    slots["comparison"] = speaker.comparison(move, steady=False, comparative=True)
    slots["group"] = speaker.named_groups(move)[0]
    key = "interaction.clear_throughout" if len(trace.stretches) == 1 else "interaction.clear_range"
    # Two groups are compared only where both have rows.
    codes = (move.start, move.end) if speaker.variables[move.variable].levels else ()
    ranges = [value_range(speaker.model, along.name, {move.variable: code}) for code in codes]
    for part in trace.solid:
        lows, highs = zip((part.low, part.high), *ranges, strict=True)
        if max(lows) < min(highs):
            ends = speaker.span(along.name, *along.inward(max(lows), min(highs)))
            last = part is trace.solid[-1]
            yield speaker.say(key, up=part.direction > 0, last=last, shared=bool(codes), **ends, **slots)
