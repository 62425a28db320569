"""A total before and after a change, in words."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace
from typing import Any

from reportgen.answers.questions import is_caution
from reportgen.cases.what_if import Shift, WhatIf
from reportgen.design.columns import Coded
from reportgen.diagnostics.note import Note
from reportgen.models.estimate import Estimate
from reportgen.models.scales import PERCENT, UNITS
from reportgen.study.analysis import Analysis
from reportgen.syntax.parser import parse
from reportgen.syntax.tree import Call, Constant, Name, Node, unwrap
from reportgen.wording.catalogue import capitalised
from reportgen.wording.names import Names
from reportgen.wording.notes import note_text
from reportgen.wording.numbers import PERCENT as PERCENT_UNIT
from reportgen.wording.numbers import PLAIN, Unit, effect_places, places_for
from reportgen.wording.point import Point
from reportgen.wording.scope import scope, value_text
from reportgen.wording.speaker import Speaker


class Totals:
    """One quantity under one change."""

    def __init__(self, names: Names, found: WhatIf, shift: Shift) -> None:
        self.speaker, self.found, self.spec = Speaker(names, shift.model), found, found.spec
        self.names, self.counts = names, shift.model.meaning.is_chance
        # A total of marks or of rates would mean nothing.
        self.is_average = not (self.speaker.adds_up or self.spec.worth or self.spec.label)
        size = found.count if self.is_average else 1
        gap = shift.difference.mapped(lambda total: total / size)
        self.shift = replace(shift, before=shift.before / size, after=shift.after / size, difference=gap)

    @property
    def name(self) -> str:
        return self.spec.name or capitalised(self.changes)

    @property
    def changes(self) -> str:
        return self.names.words.joined([_change(self.names, *each) for each in self.found.changes.items()], 20)

    @property
    def label(self) -> str:
        speaker, worth = self.speaker, self.spec.worth and self.names.expression(parse(self.spec.worth))
        if self.spec.label and not self.found.shifts[1:]:
            return self.spec.label
        if self.is_average:
            return speaker.phrase("subject.level", plural=speaker.outcome_plural)
        if self.counts:
            return speaker.phrase("what_if.of_events", events=speaker.events, worth=self.spec.label or worth)
        return speaker.phrase("what_if.of_amounts", total=speaker.total, worth=worth)

    @property
    def is_named_for_its_total(self) -> bool:
        return self.name.casefold() in self.label.casefold()

    @property
    def unit(self) -> Unit:
        worth = unwrap(parse(self.spec.worth or "1"))
        if self.spec.unit:
            return self.names.numbers.unit(self.spec.unit)
        if self.counts:
            return self.names.unit(worth.name) if isinstance(worth, Name) else PLAIN
        return PLAIN if self.spec.worth else self.speaker.outcome_unit

    @property
    def has_percent(self) -> bool:
        return (
            self.shift.percent is not None
            and self.speaker.model.outcome.observed.min() >= 0
            and self.unit.plural != "%"
        )

    @property
    def leads_with_percent(self) -> bool:
        """Money and a number of cases speak for themselves."""
        plain = (
            self.unit.symbol
            or (self.counts and not self.spec.worth)
            or (self.is_average and not self.shift.model.scale.is_percent)
        )
        return self.has_percent and not plain

    @property
    def lead(self) -> Estimate:
        return self.shift.percent if self.leads_with_percent and self.shift.percent else self.shift.difference

    @property
    def places(self) -> int:
        """The same for both totals and their difference, so that the three agree."""
        gap = self.shift.difference
        return effect_places(gap)[0] if gap.value else places_for(self.shift.before, 3)

    @property
    def ends(self) -> tuple[float, float]:
        """Before and after, rounded so that they differ by the difference as it is printed."""
        before = round(self.shift.before, self.places)
        return before, before + round(self.shift.difference.value, self.places)

    @property
    def slots(self) -> dict[str, Any]:
        shift, speaker = self.shift, self.speaker
        gap = speaker.amounts(shift.difference, UNITS, unit=self.names.difference_unit(self.unit))
        percent = speaker.amounts(shift.percent, PERCENT) if shift.percent and self.has_percent else {"amount": ""}
        lead, other = (percent, gap) if self.leads_with_percent else (gap, percent)
        ends = dict(zip(("before", "after"), self.ends, strict=True))
        totals = {key: self.names.numbers.amount(end, self.places, self.unit, spoken=True) for key, end in ends.items()}
        name = capitalised(self.changes) if self.is_named_for_its_total else self.name
        return lead | totals | {"other": other["amount"], "total": self.label, "name": name}


def _change(names: Names, column: str, node: Node) -> str:
    def said(key: str, **slots: object) -> str:
        return names.words.phrase(key, variable=names.noun(column), **slots)

    own = Name(column)
    match node:
        case Call("*", (left, Constant(float(by))) | (Constant(float(by)), left)) if left == own and 0 < by < 2:
            return said("what_if.by", amount=names.numbers.exact(abs(100 * by - 100), PERCENT_UNIT, 6), up=by > 1)
        case Call("*", (left, Constant(2)) | (Constant(2), left)) if left == own:
            return said("what_if.doubled", up=True)
        case Call("/", (left, Constant(2))) if left == own:
            return said("what_if.doubled", up=False)
        case Call("+" | "-" as sign, (left, Constant(float(by)))) if left == own and by > 0:
            unit = names.difference_unit(names.unit(column))
            return said("what_if.by", amount=names.numbers.exact(by, unit), up=sign == "+")
        case Call("min" | "max" as end, (left, Constant() as limit) | (Constant() as limit, left)) if left == own:
            return said("what_if.limited", value=value_text(names, column, limit), cap=end == "min")
    return said("what_if.set", value=value_text(names, column, node))


def _group(names: Names, found: WhatIf) -> str:
    """Whom the rows are to be like, where that is the whole change."""
    match list(found.changes.items()):
        case [(column, Constant(level))]:
            return names.group(column, Coded(None, (level,)), 0) or ""
    return ""


def point(totals: Totals, doubts: Iterable[str], repeats: bool) -> Point:
    """One that `repeats` the change before it, for another total, leaves out what that one has said."""
    speaker, found, slots = totals.speaker, totals.found, totals.slots | _rows(totals.names, totals.found)
    if not found.moved:
        return Point(speaker.say("what_if.nothing", **slots), [speaker.say("what_if.unmoved", **slots)])
    slots |= {"changes": totals.changes, "group": _group(totals.names, found), "same": repeats}
    slots |= {"number": totals.counts and not found.spec.worth, "average": totals.is_average}
    sentences = [speaker.say("what_if.totals", **slots), *([] if repeats else [*_cautions(speaker, found), *doubts])]
    sentences += [_others(totals)] if found.shifts[1:] and speaker.model.outcome.has_categories else []
    leans = abs(totals.lead.value) > totals.lead.std_error
    key = "what_if.headline" if slots["clear"] else "what_if.leaning" if leans else "what_if.open"
    return Point(speaker.say(key, **slots), sentences)


def _others(totals: Totals) -> str:
    """Every other category's change, since one alone says nothing of where its cases come from."""
    others = [
        Totals(totals.names, totals.found, each) for each in totals.found.shifts if each.model is not totals.shift.model
    ]
    others.sort(key=lambda each: -abs(each.shift.difference.value))
    parts = [
        each.speaker.phrase(
            "what_if.category",
            level=each.speaker.category(),
            **each.speaker.amounts(each.shift.difference, UNITS, unit=each.unit),
        )
        for each in others
    ]
    return totals.speaker.say("what_if.others", parts=totals.names.words.joined(parts, 6))


def _rows(names: Names, found: WhatIf) -> dict[str, object]:
    return {"count": names.numbers.count(found.count), "rows": scope(names, found.spec.rows), "one": found.count == 1}


def _cautions(speaker: Speaker, found: WhatIf) -> Iterator[str]:
    if found.moved < found.count:
        yield speaker.say("what_if.moved", moved=speaker.numbers.count(found.moved), one=found.moved == 1)
    for name, rows in found.beyond.items():
        slots: dict[str, object] = {"count": speaker.numbers.count(rows), "all": rows == found.count}
        if name in found.variables:
            variable = speaker.variables[name]
            within = any(speaker.variables[other].levels for other in speaker.model.design.partners(name))
            ends = speaker.span(name, variable.low, variable.high)
            yield speaker.say("what_if.beyond", variable=speaker.names.noun(name), within=within, **slots, **ends)
        elif found.variables:
            yield speaker.say("what_if.unusual", **slots)
    if found.unvalued:
        yield speaker.say("what_if.unvalued", count=speaker.numbers.count(found.unvalued), one=found.unvalued == 1)


def doubts(speaker: Speaker, analysis: Analysis, found: WhatIf, told: Collection[Note]) -> Iterator[str]:
    """The cautions on what is changed. Those that the summary's findings give are only pointed to."""
    notes = [note for note in analysis.notes if is_caution(note) and note.about in found.variables]
    for note in notes:
        if note.code == "missed_curvature":
            yield speaker.say("what_if.curved", variable=speaker.names.noun(note.about))
        elif note in told:
            yield speaker.say("what_if.shared_caution", variable=speaker.names.noun(note.about))
        else:
            yield note_text(speaker, note)
    tests = [analysis.findings[name].test for name in found.variables if name in analysis.findings]
    if (
        any(shift.difference.direction for shift in found.shifts)
        and tests
        and not any(map(speaker.model.rejects, tests))
        and not found.spec.worth
    ):
        yield speaker.say("what_if.close_call", variables=speaker.names.labels(found.variables))


def premise(speaker: Speaker, found: WhatIf) -> str:
    """What it takes for the change to bring the difference about."""
    if not found.variables:
        return ""
    if all(map(speaker.model.is_causal, found.variables)):
        return speaker.say("support.assumption", assumption=speaker.spec.assumption)
    return speaker.say("what_if.association")


def for_each(totals: Totals) -> str:
    found, gap = totals.found, totals.shift.difference.value
    if (
        totals.counts
        or totals.is_average
        or totals.spec.worth
        or found.moved < 2
        or not gap
        or totals.leads_with_percent
    ):
        return ""
    amount = totals.names.numbers.amount(
        abs(gap) / found.moved, places_for(gap / found.moved, 2), totals.unit, spoken=True
    )
    slots = {"count": totals.names.numbers.count(found.moved), "amount": amount, "up": gap > 0, "name": totals.name}
    return totals.speaker.say("what_if.each", **slots)
