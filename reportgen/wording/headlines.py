"""A finding as the summary gives it: a headline with no number, and the sentences that a reader must not miss."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from reportgen.answers.answer import Answer
from reportgen.study.analysis import Analysis
from reportgen.wording import evidence, groups, parts, rivals, scrutiny, shapes
from reportgen.wording.catalogue import capitalised
from reportgen.wording.models import MOST_NAMED
from reportgen.wording.names import Names
from reportgen.wording.notes import note_text
from reportgen.wording.scope import scope
from reportgen.wording.speaker import Speaker

MOST_TOLD_IN_FULL = 2


class KeyFinding(NamedTuple):
    answer: Answer
    headline: str
    sentences: list[str]


def worded(names: Names, answers: Sequence[Answer], mains: Sequence[Analysis]) -> list[KeyFinding]:
    """What several findings would each say, such as their assumption, is said by the first."""
    found: list[KeyFinding] = []
    for answer in answers:
        speaker, said = Speaker(names, answer.model), {text for earlier in found for text in earlier.sentences}
        alone = sum(other.analysis is answer.analysis for other in answers) == 1
        sentences = list(_support(speaker, answer, in_full=len(answers) <= MOST_TOLD_IN_FULL, alone=alone))
        if [main for main in mains if main.model.outcome.name == answer.model.outcome.name] != [answer.analysis]:
            sentences += [evidence.source(speaker, answer)]
        # Among many findings of one model, the summary's opening says once whom they describe.
        scoped = len(answers) <= MOST_TOLD_IN_FULL or len({other.analysis.spec.filter for other in answers}) > 1
        found.append(
            KeyFinding(answer, headline(speaker, answer, scoped), [t for t in sentences if t and t not in said])
        )
    return found


def headline(speaker: Speaker, answer: Answer, scoped: bool) -> str:
    text = _claim(speaker, answer)
    if speaker.spec.instruments:
        text = speaker.phrase("headline.instrumented", headline=text)
    elif answer.variation and answer.shape != "did":
        group = speaker.names.label(answer.variation.column)
        text = speaker.phrase("headline.within", headline=text, group=group, open=answer.direction == "unclear")
    elif answer.raw and answer.raw.estimate.direction != answer.effect.estimate.direction and answer.adjustment_matters:
        text = speaker.phrase("headline.adjusted", headline=text)
    if answer.is_undone:
        text = speaker.phrase("headline.undone", headline=text)
    if speaker.spec.filter and scoped:
        text = speaker.phrase("headline.scoped", headline=text, cases=scope(speaker.names, speaker.spec.filter))
    return capitalised(text)


def _claim(speaker: Speaker, answer: Answer) -> str:
    name, clear = answer.variable, answer.direction != "unclear"
    variable, (treated, control) = speaker.variables[name], speaker.named_groups(answer.effect.moves[-1])
    slots = speaker.slots(answer.effect) | {"treated": treated, "control": control, "averaged": bool(answer.pair)}
    slots |= {"moderator": speaker.names.noun(answer.moderator), "time": speaker.names.is_time(name)}
    slots |= {"variable_plural": speaker.names.is_plural(name)}
    slots |= {"unsteady": any(note.code == "missed_curvature" for note in answer.cautions)}
    slots |= {"uniform": answer.is_uniform}
    if answer.shape == "did":
        key = "headline.did" if clear else "headline.did_unclear"
    elif not clear:
        key = "headline.open" if answer.shape == "groups" else "headline.unclear"
    elif answer.direction == "mixed" and answer.pair and answer.turn is None:
        key = "headline.depends"
    elif answer.shape == "levels":
        key = "headline.category"
    elif answer.direction == "mixed":
        key = "headline.turns" if answer.turn is not None else "headline.uneven"
        slots["up"] = bool(answer.stretches) and answer.stretches[0].direction > 0
    elif evidence.acts(answer):
        key = "headline.caused" if variable.levels else "headline.causal"
    elif answer.shape in ("groups", "jump"):
        key = "headline.level"
    elif len(answer.stretches) == 1 and not shapes.spans_most(variable, answer.stretches[0]):
        key = "headline.partly"
        slots |= speaker.span(name, answer.stretches[0].low, answer.stretches[0].high)
    else:
        key = "headline.time" if slots["time"] else "headline.number"
    return speaker.phrase(key, **slots)


def _support(speaker: Speaker, answer: Answer, in_full: bool, alone: bool) -> Iterator[str]:
    if answer.turn is not None:
        value = speaker.names.value(speaker.variables[answer.variable], answer.turn)
        yield speaker.say("support.turn", peak=answer.stretches[0].direction > 0, value=value)
    yield _estimate(speaker, answer, _basis(speaker, answer) if in_full else "")
    others = list(filter(None, [*shapes.sides(speaker, answer), parts.in_each_part(speaker, answer)]))
    others += groups.of_finding(speaker, answer, technical=speaker.names.config.template == "appendix")
    if (other := answer.opposite) and answer.direction == "mixed" and not others and other.estimate.direction:
        others = [speaker.say("change.next_clear", **speaker.slots(other, named=False))]
    yield evidence.small_group(speaker, answer) if not others else _ratio(speaker, answer)
    yield from others
    if answer.adjustment_matters or (in_full and not others):
        # "It" must be the outcome of the sentence just before.
        spelled_out = bool(others or evidence.small_group(speaker, answer)) or not answer.effect.estimate.direction
        yield evidence.before_adjustment(speaker, answer, spelled_out)
    yield "" if others else _ratio(speaker, answer)
    yield _long_run(speaker, answer)
    yield scrutiny.multiplicity(speaker, answer)
    two_levels = (answer.shape != "line" or answer.quotes_two_values) and answer.effect.estimate.direction
    if in_full and two_levels and not answer.sides:
        yield evidence.predicted(speaker, answer)
    if answer.view and answer.direction == "unclear" and answer.effect.estimate.direction:
        yield speaker.say("support.picked")
    yield evidence.unevenness(speaker, answer)
    yield shapes.extent(speaker, answer)
    if answer.tied:
        yield speaker.say("support.tied", others=speaker.names.labels(answer.tied))
    if answer.thin:
        yield speaker.say("support.thin", count=speaker.words.counted(len(answer.thin)), one=len(answer.thin) == 1)
    if in_full:
        yield evidence.within(speaker, answer)
    yield from rivals.robustness(speaker, answer)
    yield from scrutiny.subgroups(speaker, answer)
    yield evidence.impossible(speaker, answer)
    if answer.is_causal:
        yield speaker.say("support.assumption", assumption=speaker.spec.assumption)
    elif instruments := answer.model.problem.instruments:
        slots = {
            "instruments": speaker.names.labels([*instruments.variables]),
            "variable": speaker.names.labels([*speaker.spec.instruments]),
        }
        yield speaker.say("support.instrumented", one=len(instruments.variables) == 1, **slots)
    yield from (note_text(speaker, note) for note in answer.cautions if note.about or alone)


def _long_run(speaker: Speaker, answer: Answer) -> str:
    if not (found := answer.long_run):
        return ""
    if not found.effect:
        return speaker.say("long_run.unsettled")
    slots = speaker.amounts(found.effect.estimate, found.effect.scale)
    return speaker.say(
        "long_run.builds",
        carried=found.carries_over,
        level=found.level and speaker.names.noun(found.level),
        period=speaker.names.periods(1),
        **slots,
    )


def _ratio(speaker: Speaker, answer: Answer) -> str:
    has_only_ratios = not answer.model.meaning.has_level and speaker.names.config.template == "appendix"
    if not (speaker.names.config.speaks_in_ratios or has_only_ratios) or (ratio := answer.as_ratio) is answer.effect:
        return ""
    name = speaker.phrase(answer.model.meaning.ratio, many=False)
    return speaker.say("support.ratio", name=name, **speaker.amounts(ratio.estimate, ratio.scale))


def _basis(speaker: Speaker, answer: Answer) -> str:
    """What the estimate holds constant."""
    controls = [name for name in speaker.variables if name not in (answer.variable, *answer.effect.at)]
    if controls or len(speaker.model.fixed_effects) > 1 or speaker.spec.instruments:
        controls += speaker.model.fixed_effects
    if not controls or answer.shape == "did":
        return ""
    named = speaker.names.labels(controls) if len(controls) <= MOST_NAMED else ""
    return speaker.phrase("support.basis", controls=named, count=speaker.words.counted(len(controls)))


def _estimate(speaker: Speaker, answer: Answer, basis: str) -> str:
    """The outcome is the "it" of the headline just before, where that headline has it as its subject."""
    effect, clear = answer.effect, bool(answer.effect.estimate.direction)
    slots = speaker.slots(effect, named=answer.shape not in ("line", "levels"))
    if answer.shape == "did":
        return speaker.say("support.did", **slots)
    averaged = bool(answer.pair) or (effect.averaged and effect.moves[0].kind in ("step", "percent"))
    slots |= {"where": speaker.where(effect.at), "basis": basis, "averaged": averaged}
    # The headline may have said between whom.
    slots["compared"] = (
        answer.shape == "groups" and answer.direction != "mixed" and not (clear and evidence.acts(answer))
    )
    slots["gap"] = evidence.is_told_as_gap(speaker, answer)
    named = (
        evidence.acts(answer)
        or answer.direction == "unclear"
        or (answer.direction == "mixed" and answer.shape != "levels")
    )
    key = "support.estimate" if clear else "support.unclear"
    return speaker.say(
        key, named=named or bool(speaker.spec.instruments), elasticity=evidence.elasticity(speaker, answer), **slots
    )
