"""An outcome with several categories, or with times to an event: its level, and a finding in each of its parts."""

from collections.abc import Iterator

import numpy as np

from reportgen.answers.answer import Answer
from reportgen.effects.engine import Effect, Model
from reportgen.effects.moves import anchored
from reportgen.models.risk_sets import kaplan_meier
from reportgen.study.analysis import Analysis
from reportgen.wording.numbers import effect_places
from reportgen.wording.scope import scope
from reportgen.wording.speaker import Speaker

MOST_LISTED = 5


def overall(speaker: Speaker, counted: bool) -> str:
    model, numbers = speaker.model, speaker.numbers
    slots = {"count": numbers.count(model.count) if counted else "", "cases": scope(speaker.names, speaker.spec.filter)}
    if durations := model.outcome.durations:
        time = lead_time(model)
        chance = kaplan_meier(durations, model.outcome.values, model.problem.weights).at(time or 0)
        slots |= {
            "events": numbers.count(model.outcome.values.sum()),
            "chance": "" if time is None else numbers.share(float(chance)),
        }
        return speaker.say(
            "parts.events",
            fatal=speaker.is_fatal,
            periods=durations.start is not None,
            time=speaker.moment(time or 0),
            **slots,
        )
    shares = np.bincount(model.outcome.whole, model.shares)
    codes = (
        range(len(shares)) if len(shares) <= MOST_LISTED else sorted(np.argsort(-shares, kind="stable")[:3].tolist())
    )
    listed = [
        speaker.phrase("parts.share", level=speaker.category(code), share=numbers.share(shares[code])) for code in codes
    ]
    weighted, plural = bool(speaker.spec.weights), speaker.outcome_plural
    return speaker.say(
        "parts.shares",
        shares=speaker.words.joined(listed),
        weighted=weighted,
        plural=plural,
        outcome=speaker.names.with_article(speaker.outcome),
        **slots,
    )


def lead_time(model: Model) -> float | None:
    """Of the times at which survival is taken, the one that sentences quote."""
    return model.parts[len(model.parts) // 2].outcome.time if model.parts else None


def in_each_part(speaker: Speaker, answer: Answer) -> str:
    if not answer.parts:
        return ""
    if answer.model.outcome.has_categories:
        return _by_category(speaker, answer) if answer.direction != "unclear" else ""
    time = lead_time(answer.model)
    return next(
        (_survival(speaker.of(model), effect) for model, effect in answer.parts if model.outcome.time == time), ""
    )


def shift(speaker: Speaker, answer: Answer, effect: Effect, bare: bool) -> str:
    """To the places of the finding itself, so that the categories visibly sum to zero."""
    places = effect_places(answer.effect.estimate)[0]
    return speaker.numbers.amount(effect.estimate.value, places, speaker.unit(effect.scale), signed=True, bare=bare)


def _by_category(speaker: Speaker, answer: Answer) -> str:
    """Of many, those that fall and rise most."""
    others = [
        (model, effect)
        for model, effect in answer.parts
        if model.outcome.key != answer.model.outcome.key or not answer.view
    ]
    if cut := len(others) > MOST_LISTED:
        others = [end(others, key=lambda part: part[1].estimate.value) for end in (min, max)]
    listed = [
        speaker.phrase(
            "parts.category",
            level=speaker.category(model.outcome.modelled),
            value=shift(speaker, answer, effect, bare=bool(place)),
            clear=bool(effect.estimate.direction),
        )
        for place, (model, effect) in enumerate(others)
    ]
    return speaker.say("parts.categories", changes=speaker.words.joined(listed), others=bool(answer.view), cut=cut)


def _survival(speaker: Speaker, effect: Effect) -> str:
    model, move = speaker.model, effect.moves[0]
    slots = speaker.slots(effect) | dict.fromkeys(("start_level", "end_level", "start_where", "end_where"), "")
    if move.kind == "between" and move.variable not in model.design.siblings:
        ends = (
            model.level(anchored(model.design, {**effect.at, move.variable: x}, effect.moves))
            for x in (move.start, move.end)
        )
        slots |= speaker.levels_apart(*(end.value for end in ends)) | speaker.sides(move.variable, move.start, move.end)
    return speaker.say("parts.survival", **slots)


def assumption(speaker: Speaker, analysis: Analysis) -> Iterator[str]:
    if (found := analysis.assumption) and found.test:
        failing = list(dict.fromkeys(name for term in found.failing for name in term.variables))
        rest = [name for name in analysis.model.setup.spec.focus or speaker.variables if name not in failing]
        named = {"failing": speaker.names.labels(failing), "rest": speaker.names.labels(rest)}
        rejected = analysis.model.rejects(found.test)
        yield speaker.say(f"assumption.{found.kind}", rejected=rejected, test=speaker.numbers.test(found.test), **named)
