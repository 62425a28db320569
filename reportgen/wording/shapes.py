"""What no single comparison says: the shape of a curve, the test of a category, and an interaction."""

from collections.abc import Iterator, Sequence

from reportgen.answers.answer import Answer
from reportgen.design.variables import Variable
from reportgen.effects.curves import Stretch, Trace
from reportgen.effects.findings import Interaction
from reportgen.effects.predictions import value_range
from reportgen.wording.effects import effect_sentence, turn_sentence
from reportgen.wording.speaker import Speaker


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
    named = {
        "variable": speaker.names.noun(answer.variable),
        "variable_plural": speaker.names.is_plural(answer.variable),
    }
    return speaker.say("support.extent", up=stretch.direction > 0, **named, **ends)


def shape(speaker: Speaker, answer: Answer, technical: bool) -> Iterator[str]:
    name, stretches = answer.variable, answer.stretches
    variable, finding = speaker.variables[name], answer.finding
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
        yield speaker.say(
            "curve.test", clear=speaker.model.rejects(finding.test), test=speaker.numbers.test(finding.test), **slots
        )


def levels(speaker: Speaker, answer: Answer) -> Iterator[str]:
    variable, test = speaker.variables[answer.variable], answer.test
    slots: dict[str, object] = {
        "count": speaker.words.counted(len(variable.levels)),
        "variable": speaker.names.label(variable.name),
    }
    slots["averaged"] = bool(answer.finding.moderators)
    if tested := speaker.numbers.test(test):
        yield speaker.say(
            "category.differs" if speaker.model.rejects(test) else "category.may_differ", test=tested, **slots
        )
    if answer.thin:
        thin = [speaker.phrase("grammar.quoted", text=speaker.names.value(variable, code)) for code in answer.thin]
        yield speaker.say("category.thin", levels=speaker.words.joined(thin, 5), one=len(thin) == 1, **slots)


def sides(speaker: Speaker, answer: Answer) -> Iterator[str]:
    """Of more than two groups, these are the extremes, and a reader must not take them for neighbours."""
    if answer.sides:
        wheres = speaker.sides(answer.moderator, *(side.at[answer.moderator] for side in answer.sides[::-1]))
        first, second = (
            speaker.phrase("evidence.side", **speaker.slots(side) | {"where": wheres[key]})
            for side, key in zip(answer.sides, ("end_where", "start_where"), strict=True)
        )
        extremes = len(speaker.variables[answer.moderator].levels) > 2
        difference = "" if answer.shape == "groups" else speaker.slots(answer.effect)["difference"]
        yield speaker.say("evidence.sides", first=first, second=second, extremes=extremes, difference=difference)


def dependence(speaker: Speaker, answer: Answer, pair: Interaction) -> Iterator[str]:
    """Whether an interaction is clear on the scale that is shown, and where along a number the direction is."""
    name, names = answer.variable, speaker.names
    other = pair.second if name == pair.first else pair.first
    if pair.shown_test:
        key = "interaction.depends" if speaker.model.rejects(pair.shown_test) else "interaction.may_depend"
        yield speaker.say(
            key, first=names.noun(name), second=names.noun(other), test=speaker.numbers.test(pair.shown_test)
        )
    differences = [effect for effect in pair.differences if effect.scale == speaker.model.scale]
    if len(differences) == 1 and speaker.model.rejects(pair.shown_test) and speaker.variables[pair.first].levels:
        yield effect_sentence(speaker, differences[0])
    misfit = any(note.code == "missed_curvature" and note.about == other for note in answer.analysis.notes)
    if speaker.model.rejects(pair.shown_test) and answer.shape != "curve" and not misfit:
        for trace in (trace for trace in pair.traces if trace.moves[0].variable == name):
            yield from _clear_ranges(speaker, trace)


def _clear_ranges(speaker: Speaker, trace: Trace) -> Iterator[str]:
    along, move = speaker.variables[trace.along], trace.moves[0]
    slots: dict[str, object] = {
        "variable": speaker.names.noun(move.variable),
        "moderator": speaker.names.noun(along.name),
    }
    slots["moderator_plural"] = speaker.names.is_plural(along.name)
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
