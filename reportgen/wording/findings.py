"""A predictor's finding as a paragraph. Each item is a sentence, with any that lean on it for their subject."""

from collections.abc import Iterator
from math import isclose

from reportgen.effects.curves import Trace
from reportgen.effects.engine import Effect
from reportgen.effects.findings import Finding, Interaction
from reportgen.models.estimate import JointTest
from reportgen.wording.effects import effect_sentence, is_causal, turn_sentence
from reportgen.wording.numbers import places_of
from reportgen.wording.speaker import Speaker

# More comparisons than this are left to the table, and prose gives the two extremes.
MOST_SPOKEN = 3


def rejects(test: JointTest | None) -> bool:
    return test is not None and test.p_value < 0.05


def extremes(effects: list[Effect]) -> list[Effect]:
    if len(effects) <= MOST_SPOKEN:
        return effects
    ordered = sorted((effect for effect in effects if effect.estimate.estimable), key=lambda e: -e.estimate.value)
    return [*ordered[:1], *ordered[1:][-1:]]


def series(speaker: Speaker, effects: list[Effect]) -> str:
    """The first in full, and the rest as short continuations where those are unambiguous."""
    sentences: list[str] = []
    for previous, effect in zip([None, *effects], effects, strict=False):
        follows = previous and previous.estimate.std_error > 0 and effect.estimate.std_error > 0
        if previous is None or not follows or is_causal(speaker, effect.variable):
            sentences.append(effect_sentence(speaker, effect, hedged=not (previous and previous.estimate.direction)))
            continue
        kind = "again" if effect.moves == previous.moves else "next"
        # After an unclear result, "it" has nothing near to refer to.
        if effect.estimate.direction and not previous.estimate.direction:
            sentences.append(effect_sentence(speaker, effect))
        else:
            sentences.append(
                speaker.say(
                    f"change.{kind}_{'clear' if effect.estimate.direction else 'unclear'}", **speaker.slots(effect)
                )
            )
    return " ".join(sentences)


def finding_sentences(
    speaker: Speaker, finding: Finding, pairs: list[Interaction], told: set[tuple[str, str]], short: bool = False
) -> Iterator[str]:
    """`told` holds the interactions that an earlier paragraph has tested. `short` gives a curve by its shape alone."""
    name, averages = finding.variable, finding.changes()
    if finding.jumps:
        yield series(speaker, list(finding.jumps[:MOST_SPOKEN]))
    if finding.slope:
        yield from _curve(speaker, finding, finding.slope, short)
    if finding.curved and not (short and finding.slope):
        sloping = [effect for effect in finding.changes(name) if effect.estimate.std_error > 0]
        # A step that merely crosses a jump would tell that jump again.
        sloping = [e for e in sloping if not any(isclose(e.estimate.value, j.estimate.value) for j in finding.jumps)]
        yield series(speaker, sloping if len(sloping) <= MOST_SPOKEN else [sloping[0], sloping[-1]])
    if len(averages) > 1:
        yield _category(speaker, finding)
    known = [effect for effect in averages if effect.estimate.estimable] if finding.moderators else averages
    if known and not finding.jumps and not (short and finding.slope):
        yield " ".join([series(speaker, extremes(known)), *_ratio(speaker, finding, averages)])
    if len(known) < len(averages):
        yield from _despite_gaps(speaker, finding, none_known=not known)
    for pair in (pair for pair in pairs if name in (pair.first, pair.second)):
        moderator = speaker.variables[pair.second if name == pair.first else pair.first]
        # With several moderators, those that make no clear difference are left to the table.
        detailed = len(finding.moderators) == 1 or rejects(pair.test)
        effects = finding.changes(moderator.name) if len(finding.moves) == 1 and detailed else []
        effects = [effect for effect in effects if effect.estimate.estimable]
        if moderator.levels and len(effects) > MOST_SPOKEN:
            yield speaker.say(
                "category.across", variable=speaker.names.label(name), moderator=speaker.names.label(moderator.name)
            )
        effects = extremes(effects) if moderator.levels else effects[:1] + effects[1:][-1:]
        tested = ""
        if (pair.first, pair.second) not in told and not (short and len(effects) > 1 and not moderator.levels):
            tested = interaction_sentence(speaker, pair, both_told=len(effects) == len(moderator.levels) == 2)
            told.add((pair.first, pair.second))
        yield f"{series(speaker, effects)} {tested}"
        for trace in (trace for trace in pair.traces if trace.moves[0].variable == name and detailed and not short):
            yield from _ranges(speaker, trace)


def _despite_gaps(speaker: Speaker, finding: Finding, none_known: bool) -> Iterator[str]:
    """Where empty cells leave no average, the comparisons that can still be made."""
    within = [effect for effect in finding.changes(*finding.moderators) if effect.estimate.estimable]
    labels = {"variable": speaker.names.label(finding.variable), "moderators": speaker.names.labels(finding.moderators)}
    yield speaker.say("category.gaps", all=none_known, some=len(within) > MOST_SPOKEN, **labels)
    if len(finding.moves) > 1:
        yield from (effect_sentence(speaker, effect) for effect in extremes(within))


def group_sizes(speaker: Speaker, finding: Finding) -> str:
    """How many cases stand on each side of a comparison of two groups."""
    variable = speaker.variables[finding.variable]
    if len(variable.levels) != 2 or variable.name in speaker.model.design.siblings:
        return ""
    named = len(variable.spec.groups) >= 2
    slots = {}
    for code, side in enumerate(("start", "end")):
        text = speaker.setting(variable.name, code) if named else speaker.where({variable.name: code})
        slots[side] = text.removeprefix(speaker.phrase("grammar.article"))  # "273 self-employed"
        slots[f"{side}_count"] = speaker.numbers.count(variable.counts[code])
    return speaker.say("support.sizes" if named else "support.sizes_plain", **slots)


def _category(speaker: Speaker, finding: Finding) -> str:
    variable = speaker.variables[finding.variable]
    slots = {"count": len(variable.levels), "variable": speaker.names.label(variable.name)}
    key = "category.differs" if rejects(finding.test) else "category.may_differ"
    text = speaker.say(key, test=speaker.numbers.test(finding.test), **slots) if finding.test else ""
    if len(finding.moves) > MOST_SPOKEN:
        text += " " + speaker.say(
            "category.extremes", reference=speaker.names.value(variable, 0, quoted=not variable.spec.groups), **slots
        )
    return text.strip()


def _ratio(speaker: Speaker, finding: Finding, averages: list[Effect]) -> Iterator[str]:
    effect = averages[0]
    if len(averages) > 1 or not effect.estimate.estimable:
        return
    for other in finding.companions(effect):
        slots = speaker.slots(other)
        if effect.scale.is_percent:
            ratio = effect.estimate.mapped(lambda percent: 1 + percent / 100)
            slots |= {"ratio": speaker.numbers.fixed(ratio.value, places_of(ratio)), "count": slots["signed"]}
        if key := other.scale.sentences.aside[slots["clear"]]:
            yield speaker.say(key, **slots)


def _curve(speaker: Speaker, finding: Finding, slope: Trace, short: bool) -> Iterator[str]:
    label = speaker.names.label(finding.variable)
    sentences = []
    for index, stretch in enumerate(slope.solid):
        key = "throughout" if len(slope.stretches) == 1 else "then" if index else "stretch"
        ends = speaker.span(slope.along, stretch.low, stretch.high)
        where = speaker.on_average if finding.moderators else ""
        sentences.append(
            speaker.say(
                f"curve.{key}",
                variable=label,
                variable_plural=speaker.names.is_plural(finding.variable),
                up=stretch.direction > 0,
                where=where,
                **ends,
            )
        )
    for stretch in (stretch for stretch in slope.clear if stretch not in slope.solid):
        few = {"rows": stretch.rows, "one": stretch.rows == 1, "variable_plural": speaker.names.is_plural(slope.along)}
        ends = speaker.span(slope.along, stretch.low, stretch.high)
        sentences.append(speaker.say("curve.thin", variable=label, up=stretch.direction > 0, **few, **ends))
    if not slope.clear:
        sentences.append(speaker.say("curve.never_clear", variable=label))
    elif len(slope.stretches) > 1 and not (slope.stretches[0].direction and slope.stretches[-1].direction):
        sentences.append(speaker.say("curve.otherwise", variable=label))
    yield " ".join(sentences)
    by_group = [turn for turn in finding.turns if len(turn.at) == 1 and speaker.variables[next(iter(turn.at))].levels]
    for turn in by_group if 0 < len(by_group) <= MOST_SPOKEN else [turn for turn in finding.turns if not turn.at]:
        if turn.inside or not short:
            yield turn_sentence(speaker, turn)
    if finding.test and finding.test.df > 1 and not finding.turns:
        yield speaker.say(
            "curve.test", variable=label, clear=rejects(finding.test), test=speaker.numbers.test(finding.test)
        )


def interaction_sentence(speaker: Speaker, pair: Interaction, both_told: bool) -> str:
    """One coefficient is stated with its interval. Several are tested together."""
    differences = [effect for effect in pair.differences if effect.scale == speaker.model.scale]
    if len(differences) == 1 and (pair.test is None or pair.test.df == 1):
        found = differences[0].estimate
        if both_told and found.std_error > 0:
            return speaker.say(
                "interaction.two" if found.direction else "interaction.two_unclear", **speaker.slots(differences[0])
            )
        return effect_sentence(speaker, differences[0])
    if pair.test is None:
        return ""
    key = "interaction.depends" if rejects(pair.test) else "interaction.may_depend"
    if speaker.model.scale.through:
        key = "interaction.depends_link" if rejects(pair.test) else "interaction.may_depend_link"
    labels = {"first": speaker.names.label(pair.first), "second": speaker.names.label(pair.second)}
    tested = speaker.say(key, test=speaker.numbers.test(pair.test), index=speaker.index_subject, **labels)
    # Between two categories no other sentence says what the dependence is, so its largest clear part is given.
    clear = [effect for effect in differences if effect.estimate.direction and speaker.variables[pair.first].levels]
    if not (clear and rejects(pair.test)):
        return tested
    return f"{tested} {effect_sentence(speaker, max(clear, key=lambda effect: abs(effect.estimate.value)))}"


def _ranges(speaker: Speaker, trace: Trace) -> Iterator[str]:
    name, along, names = trace.moves[0].variable, speaker.variables[trace.along], speaker.names
    slots = {"variable": names.label(name), "moderator": names.label(along.name), "plural": names.is_plural(along.name)}
    ranges = [
        speaker.phrase(
            "interaction.range", up=stretch.direction > 0, **speaker.span(along.name, stretch.low, stretch.high)
        )
        for stretch in trace.clear
    ]
    key = "never_clear" if not ranges else "clear_throughout" if len(trace.stretches) == 1 else "clear_range"
    comparison, up = speaker.comparison(trace.moves[0], steady=False), trace.stretches[0].direction > 0
    yield speaker.say(f"interaction.{key}", ranges=speaker.words.joined(ranges), comparison=comparison, up=up, **slots)
    if speaker.variables[name].levels:
        values = speaker.words.joined([names.value(along, value) for value in trace.crossings])
        yield speaker.say("interaction.cross" if values else "interaction.no_cross", values=values, **slots)
