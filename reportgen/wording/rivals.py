"""Whether a finding holds in the other models: its steps, checks and placebos."""

import re
from collections.abc import Iterator, Sequence

from reportgen.answers.answer import Answer, Rival
from reportgen.wording.models import departures
from reportgen.wording.numbers import PLAIN
from reportgen.wording.speaker import Speaker


def spread_of_rivals(speaker: Speaker, answer: Answer) -> str:
    rivals = [r for r in answer.rivals if r.role != "placebo" and _is_comparable(answer, r)]
    ends = [end(rivals, key=lambda rival: rival.effect.estimate.value) for end in (min, max)]
    ends = rivals if len(rivals) == 2 else ends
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


def rival_name(speaker: Speaker, rival: Rival) -> str:
    """A client knows no model by its number, so there an untitled one goes by what it changes."""
    other = Speaker(speaker.names, rival.analysis.model)
    title = other.spec.title or ""
    if title or speaker.names.config.template == "appendix":
        return other.phrase("evidence.numbered", title=title, called=bool(re.search(r"(?i)\bmodel", title)))
    return speaker.phrase("evidence.unnamed", departures=departures(other, speaker))


def robustness(speaker: Speaker, answer: Answer) -> Iterator[str]:
    if answer.analysis.complete and answer.complete and answer.complete.estimate.estimable:
        count = speaker.numbers.count(answer.analysis.complete.count)
        slots = {
            "estimate": speaker.signed(answer.complete),
            "difference": speaker.slots(answer.complete)["difference"],
        }
        yield speaker.say("evidence.complete_cases", count=count, **slots)
    if checks := [r for r in answer.rivals if r.role == "check" and r.analysis is not answer.analysis]:
        yield _checks(speaker, answer, checks)
    direction = answer.effect.estimate.direction
    steps = [r for r in answer.rivals if r.role == "step" and r.effect.estimate.direction * direction < 0]
    if steps and not (answer.raw and answer.raw.estimate.direction == -direction):  # or the raw figure says it
        yield speaker.say("evidence.step_reverses", check=_named(speaker, answer, steps[-1:]))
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
    direction, ours = answer.effect.estimate.direction, answer.effect.estimate.value or 1.0

    others = [rival for rival in checks if rival.effect.estimate.direction != direction]
    comparable = all(_is_comparable(answer, rival) for rival in checks)
    ordered = sorted(checks, key=lambda rival: rival.effect.estimate.value)
    lowest, highest = _signed(speaker, ordered[0]), _signed(speaker, ordered[-1])
    key = "evidence.checks_differ" if others else "evidence.checks_agree"
    return speaker.say(
        key if direction else "evidence.checks_of_unclear",
        count=speaker.words.counted(len(checks)),
        checks=_named(speaker, answer, checks) if len(checks) < 3 else "",
        agreeing=speaker.words.counted(agreeing) if (agreeing := len(checks) - len(others)) else "",
        unclear=_named(speaker, answer, [rival for rival in checks if not rival.effect.estimate.direction]),
        clear=_named(speaker, answer, [rival for rival in others if rival.effect.estimate.direction]),
        lowest=_opening(lowest, highest) if comparable else "",
        highest=highest,
        alike=all(_is_alike(answer, rival) for rival in checks),
        shrinks=any(_is_comparable(answer, r) and not 0.6 < r.effect.estimate.value / ours < 1 / 0.6 for r in checks),
    )


def _signed(speaker: Speaker, rival: Rival) -> str:
    return str(Speaker(speaker.names, rival.analysis.model).slots(rival.effect)["signed"])


def _named(speaker: Speaker, answer: Answer, rivals: Sequence[Rival]) -> str:
    each = [
        speaker.phrase(
            "evidence.check",
            check=rival_name(speaker, r) if _same_outcome(answer, r) else _by_outcome(speaker, r),
            value=_signed(speaker, r),
            absolute=answer.effect.scale.is_percent
            and r.effect.scale.form == "amount"
            and speaker.outcome_unit == PLAIN,
            averaged=bool(r.analysis.model.design.partners(answer.variable)) and answer.shape != "did",
        )
        for r in rivals
    ]
    return speaker.words.joined(each, 4)


def _by_outcome(speaker: Speaker, rival: Rival) -> str:
    return Speaker(speaker.names, rival.analysis.model).phrase("evidence.by_outcome")


def _is_comparable(answer: Answer, rival: Rival) -> bool:
    return answer.effect.scale.form == rival.effect.scale.form and _same_outcome(answer, rival)


def _is_alike(answer: Answer, rival: Rival) -> bool:
    ours = answer.effect.estimate.value
    return _is_comparable(answer, rival) and abs(rival.effect.estimate.value - ours) <= abs(ours) / 3


def _same_outcome(answer: Answer, rival: Rival) -> bool:
    return rival.analysis.model.outcome.name == answer.model.outcome.name
