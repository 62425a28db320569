"""A difference-in-differences in words, with its assumption."""

from collections.abc import Iterator
from dataclasses import replace

from reportgen.diagnostics.clusters import can_test_trends
from reportgen.effects.did import EventStudy, TwoByTwo
from reportgen.study.analysis import Analysis
from reportgen.wording.catalogue import capitalised
from reportgen.wording.speaker import Speaker


def did_sentences(speaker: Speaker, analysis: Analysis) -> Iterator[str]:
    did = analysis.did
    if isinstance(did, TwoByTwo):
        control, treated = (speaker.slots(change) for change in did.changes)
        if all(mean.estimable for mean in did.means.values()):
            moved = {"treated": treated["signed"], "control": control["signed"]} | speaker.as_level
            moved["adjusted"] = len(speaker.variables) > 2
            yield speaker.say("did.changes", treated_where=treated["where"], control_where=control["where"], **moved)
        slots = speaker.slots(did.effect)
        yield f"{speaker.say('did.effect', **slots)} {speaker.say('did.assumption', **slots)}"
    elif isinstance(did, EventStudy):
        slots = speaker.slots(did.effect) | {"start": time_text(speaker, did.time, min(did.cohorts), named=True)}
        slots["staggered"] = len(did.cohorts) > 1
        units = {
            "treated": did.treated_units,
            "one": did.treated_units == 1,
            "untreated": did.units - did.treated_units,
        }
        stated = speaker.say("did.panel" if slots["clear"] else "did.panel_unclear", **slots)
        yield f"{stated} {speaker.say('did.panel_assumption', **units)}"
        if did.stand_in is not None:
            yield speaker.say("did.stand_in", start=time_text(speaker, did.time, did.stand_in, named=True))
        key = "did.pre_trend_found" if speaker.model.rejects(did.pre_trend) else "did.pre_trend_unclear"
        key = key if can_test_trends(analysis.model, did) else "did.pre_trend_unreliable"
        yield speaker.say(key if did.pre_trend else "did.pre_trend_none", test=speaker.numbers.test(did.pre_trend))
        if did.two_way:
            ends = (time_text(speaker, did.time, end(did.cohorts), named=True) for end in (min, max))
            slots = dict(zip(("first", "last"), ends, strict=True)) | {"count": len(did.cohorts)}
            slots["cut"] = did.stand_in is not None
            yield speaker.say(
                "did.two_way", estimate=speaker.signed(replace(did.effect, estimate=did.two_way)), **slots
            )


def event_label(speaker: Speaker, did: EventStudy, time: float, named: bool = False) -> str:
    """Where starts differ, a time is the number of periods since the start."""
    return speaker.numbers.fixed(time, 0) if did.two_way else time_text(speaker, did.time, time, named)


def event_heading(speaker: Speaker, did: EventStudy) -> str:
    return speaker.say("did.since") if did.two_way else capitalised(speaker.names.label(did.time))


def time_text(speaker: Speaker, column: str, value: float, named: bool = False) -> str:
    if column in speaker.model.setup.sample.dates:
        return speaker.names.date(value)
    text = f"{value:g}".replace(".", speaker.numbers.decimal_mark)
    return f"{speaker.names.label(column)} {text}" if named and value < 1500 else text
