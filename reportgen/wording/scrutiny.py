"""What a referee asks of a finding next: whether it differs by subgroup, how fragile it is, and how many were tried."""

from collections.abc import Iterator

from reportgen.answers.answer import Answer
from reportgen.effects.sensitivity import EValue
from reportgen.effects.subgroups import Split
from reportgen.wording.speaker import Speaker


def subgroups(speaker: Speaker, answer: Answer) -> Iterator[str]:
    """Only the test of a difference speaks of one. That one group's interval is clear and another's not does not."""
    for found in (found for found in answer.splits if found.differs):
        voice, by = speaker.including(found.partition.by), found.partition.by
        ordered = sorted(found.effects, key=lambda code: found.effects[code].estimate.value)
        first, second = (
            voice.phrase(
                "subgroups.side",
                **voice.amounts(found.effects[code].estimate, found.effects[code].scale),
                is_ratio=found.effects[code].scale.is_ratio,
                where=voice.where({by.name: code}),
            )
            for code in (ordered[0], ordered[-1])
        )
        scale = found.effects[ordered[0]].scale
        slots = {"first": first, "second": second, "extremes": len(ordered) > 2, "test": p_text(speaker, found)}
        ratio = speaker.phrase(speaker.model.meaning.ratio, many=False) if scale.is_ratio else ""
        yield speaker.say("subgroups.differ", by=speaker.names.noun(by.name), ratio=ratio, **slots)
    if alike := [found for found in answer.splits if found.test and not found.differs]:
        by_names = speaker.words.either([speaker.names.labels([found.partition.by.name]) for found in alike])
        yield speaker.say(
            "subgroups.alike",
            variable=speaker.names.noun(answer.variable),
            by=by_names,
            others=len(alike) < len(answer.splits),
            test=p_text(speaker, alike[0]) if len(alike) == 1 else "",
        )


def p_text(speaker: Speaker, found: Split) -> str:
    if not found.test or not speaker.words.texts["test.f"]:
        return ""
    return speaker.phrase(
        "subgroups.p", p=speaker.numbers.p_phrase(found.p_value), adjusted=found.adjusted_p is not None
    )


def subgroup_cautions(speaker: Speaker, answer: Answer) -> Iterator[str]:
    alike = [found for found in answer.splits if found.test and not found.differs]
    closest = min(alike, key=lambda found: found.test.p_value if found.test else 1, default=None)
    if closest and alike[1:] and (test := p_text(speaker, closest)):
        by_name = speaker.names.noun(closest.partition.by.name)
        yield speaker.say("subgroups.tests", by=by_name, test=test, others=len(alike) < len(answer.splits))
    if any(len({effect.estimate.direction for effect in found.effects.values()}) > 1 for found in alike):
        yield speaker.say("subgroups.no_evidence")
    for found in answer.splits:
        voice, by = speaker.including(found.partition.by), found.partition.by
        if lacking := [voice.where({by.name: code}) for code in range(len(by.levels)) if code not in found.effects]:
            yield speaker.say("subgroups.lacking", where=speaker.words.either(lacking))
        if count := answer.model.count - len(by.values):
            yield speaker.say("subgroups.ungrouped", count=speaker.numbers.count(count), by=speaker.names.noun(by.name))


def fragility(speaker: Speaker, answer: Answer, technical: bool) -> str:
    """An unclear finding has nothing to erase."""
    if not (found := answer.fragility) or not answer.effect.estimate.direction or answer.is_undone:
        return ""
    names, numbers = speaker.names, speaker.numbers
    slots = {"control": found.control and names.noun(found.control), "enough": found.control_suffices}
    if found.control and not technical:
        return speaker.say("fragility.plain", variable=names.noun(answer.variable), **slots)
    if isinstance(found, EValue):
        values = {"value": found.value, "limit": found.of_interval, "of_control": found.of_control}
        texts = {key: numbers.fixed(value, 2 if value < 3 else 1 if value < 20 else 0) for key, value in values.items()}
        slots["blurs"] = found.of_control > found.of_interval
        return speaker.say(
            "fragility.ratio", variable=names.noun(answer.variable), absence=found.of_absence, **texts, **slots
        )
    shares = {"value": found.value, "of_exposure": found.of_exposure, "of_outcome": found.of_outcome}
    texts = {
        key: numbers.share(value) if value >= 0.001 else speaker.phrase("fragility.slight")
        for key, value in shares.items()
    }
    return speaker.say(
        "fragility.linear",
        variable=names.noun(found.exposure),
        outcome=names.with_article(speaker.outcome),
        **texts,
        **slots,
    )


def multiplicity(speaker: Speaker, answer: Answer) -> str:
    if answer.adjusted_p is None or answer.direction == "unclear":
        return ""
    return speaker.say("multiplicity.verdict", undone=answer.is_undone, p=speaker.numbers.p_phrase(answer.adjusted_p))
