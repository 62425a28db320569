"""Scored rows in words: what they come to, which have no estimate, and what sets each apart."""

from collections.abc import Iterator

import numpy as np
from scipy import special

from reportgen.cases.inputs import Fault
from reportgen.cases.reasons import Reason
from reportgen.cases.scores import OUTSIDE_FILTER, Case, Scores
from reportgen.design.columns import Coded, is_missing
from reportgen.design.sample import Sample
from reportgen.diagnostics.residuals import possible
from reportgen.syntax.tree import Name
from reportgen.wording.numbers import PLAIN, places_for
from reportgen.wording.point import Point
from reportgen.wording.speaker import Speaker

FAULTS = {
    "missing": "scores.fault.missing",
    "unreadable": "scores.fault.unreadable",
    "unseen": "scores.fault.unseen",
    "undefined": "scores.fault.undefined",
    "combination": "scores.fault.combination",
}
MOST_FAULTS, MOST_REASONS, SLIGHT = 4, 3, 0.2  # a reason is slight beside the largest


def places(speaker: Speaker, scores: Scores) -> int:
    """For every estimate alike: two digits of a usual range, and whole percents for a chance."""
    if not scores.counted:
        return max((places_for(case.numbers["estimate"], 3) for case in scores.top), default=0)
    if speaker.model.meaning.is_chance:
        return 2 if scores.highest > 0.1 else places_for(scores.highest, 2)
    widths = [np.ptp(ends(speaker, case)) for case in scores.top]
    size = max(abs(scores.lowest), abs(scores.highest))
    found = places_for(float(np.median(widths)), 2) if widths and np.isfinite(widths).all() else places_for(size, 3)
    return min(max(found, places_for(size, 3)), places_for(size, 5))


def ends(speaker: Speaker, case: Case) -> tuple[float, float]:
    """Of the single case where there is such a range, and otherwise of the average, within what is possible."""
    keys = ("pred_low", "pred_high") if "pred_low" in case.numbers else ("conf_low", "conf_high")
    low, high = np.clip([case.numbers[key] for key in keys], *possible(speaker.model))
    return float(low), float(high)


def point(speaker: Speaker, scores: Scores) -> Point:
    count, digits = speaker.numbers.count, places(speaker, scores)

    def level(value: float) -> str:
        return speaker.numbers.amount(value, digits, speaker.level_unit)

    slots: dict[str, object] = {"count": count(scores.counted), "subject": speaker.whole_subject}
    if not scores.counted:
        return Point(speaker.say("scores.none", far=scores.far), list(gaps(speaker, scores)))
    slots |= {
        "lowest": level(scores.lowest),
        "highest": level(scores.highest),
        "chance": speaker.model.meaning.is_chance,
    }
    if scores.lists_outliers:
        return _outliers(speaker, scores)
    if scores.counted == 1:
        case = scores.top[0]
        low, high = map(level, ends(speaker, case)) if np.isfinite(ends(speaker, case)).all() else ("", "")
        single = speaker.say("scores.one_range", low=low, high=high, single="pred_low" in case.numbers)
        return Point(speaker.say("scores.one", id=case.id, **slots), [single, *gaps(speaker, scores)])
    if not (total := _total(speaker, scores)):
        return Point(speaker.say("scores.spread_headline", **slots), list(gaps(speaker, scores)))
    sentences = [speaker.say("scores.total_range", **total), speaker.say("scores.spread", **slots)]
    return Point(speaker.say("scores.total", **slots | total), [*filter(None, sentences), *gaps(speaker, scores)])


def has_total(speaker: Speaker, scores: Scores) -> bool:
    adds, outcome = speaker.adds_up, speaker.model.outcome
    return bool(adds) and not (scores.are_fitted or outcome.trials) and scores.counted > 1


def _total(speaker: Speaker, scores: Scores) -> dict[str, object]:
    if not has_total(speaker, scores):
        return {}
    model, total, chance = speaker.model, scores.total, speaker.model.meaning.is_chance
    unit = PLAIN if chance else speaker.outcome_unit
    # Cases that share a cluster or a period miss together, so their sum has no range that we can stand behind.
    independent = not (model.problem.se.cluster or model.problem.random or speaker.names.config.data.time)
    ranged = independent and np.isfinite(total.high)
    digits = max(places_for(total.high - total.low, 2) if ranged else -99, places_for(total.value, 2 + (not chance)))
    digits = min(digits, 0) if chance or not unit.symbol else digits
    least, most = possible(model)[0], scores.counted if chance else np.inf
    low, high = np.round(np.clip([total.low, total.high], least, most), digits) if ranged else (0, 0)
    return {
        "value": speaker.numbers.amount(total.value, digits, unit, spoken=True),
        "low": speaker.numbers.amount(low, digits, unit, spoken=True) if ranged else "",
        "high": speaker.numbers.amount(high, digits, unit, spoken=True) if ranged else "",
        "total": speaker.events if chance else speaker.total,
        "chance": chance,
    }


def _outliers(speaker: Speaker, scores: Scores) -> Point:
    count, outside = speaker.numbers.count, scores.outside.total()
    slots = {"count": count(scores.scored), "outside": outside and count(outside), "one": outside == 1}
    sides = {side: count(scores.outside[side]) for side in ("above", "below")}
    tail = (1 - speaker.model.setup.confidence) / 2
    too_many = any(special.bdtrc(rows - 1, scores.scored, tail) < 0.005 for rows in scores.outside.values())
    furthest = [speaker.phrase("grammar.quoted", text=case.id) for case in scores.top[:3]] if scores.spec.id else []
    sentences = [
        speaker.say("scores.sides", furthest=speaker.words.joined(furthest), alone=len(furthest) == 1, **sides),
        speaker.say("scores.by_chance", expected=count(max(round(scores.scored * tail), 1)), more=too_many),
    ]
    return Point(speaker.say("scores.outliers", **slots), sentences if outside else [])


def gaps(speaker: Speaker, scores: Scores) -> Iterator[str]:
    count, failed = speaker.numbers.count, scores.count - scores.scored
    if near := scores.extrapolated - scores.far:
        slots = {"one": near == 1, "all": near == scores.counted > 1, "alone": scores.counted == 1}
        yield speaker.say("scores.extrapolated", count=count(near), **slots)
    if scores.far and scores.counted:
        yield speaker.say("scores.far", count=count(scores.far), one=scores.far == 1)
    if failed:
        yield speaker.say("scores.failed", count=count(failed), one=failed == 1, others=bool(scores.scored))


def details(speaker: Speaker, scores: Scores) -> Iterator[str]:
    count, names = speaker.numbers.count, speaker.names

    def example(key: Fault | str, column: str, rows: int) -> dict[str, object]:
        id, row = scores.examples[key]
        slots = {"id": speaker.phrase("grammar.quoted", text=id), "more": count(rows) if rows > 1 else ""}
        return slots | {
            "variable": names.noun(column),
            "plural": names.is_plural(column),
            "value": _cell(speaker, row, column),
        }

    for found, rows in scores.faults.most_common(MOST_FAULTS):
        yield speaker.say(FAULTS[found.kind], **example(found, found.column, rows))
    for name, rows in [each for each in scores.beyond.most_common() if each[0] in speaker.variables][:MOST_FAULTS]:
        variable = speaker.variables[name]
        ends = speaker.span(name, variable.low, variable.high)
        within = any(speaker.variables[other].levels for other in speaker.model.design.partners(name))
        yield speaker.say("scores.beyond", within=within, **example(name, name, rows), **ends)
    if scores.repeated_ids:
        yield speaker.say("scores.repeated", count=count(scores.repeated_ids), one=scores.repeated_ids == 1)
    for name, key in (("", "scores.unusual"), (OUTSIDE_FILTER, "scores.unfiltered")):
        if rows := scores.beyond[name]:
            yield speaker.say(key, count=count(rows), one=rows == 1)
    if scores.new_groups:
        yield speaker.say("scores.new_groups", count=count(scores.new_groups), one=scores.new_groups == 1)
    if has_total(speaker, scores) and speaker.model.meaning.log_unit:
        excess = scores.sum.value / scores.typical_sum - 1
        yield speaker.say("scores.smeared", excess=speaker.numbers.share(excess)) if excess > 0.001 else ""


def _cell(speaker: Speaker, row: Sample, name: str) -> str:
    if (column := row.columns.get(name)) is None or is_missing(column)[0]:
        return ""
    if isinstance(column, Coded):
        return speaker.phrase("grammar.quoted", text=column.texts[column.codes[0]])
    variable = speaker.variables.get(name)
    if variable and variable.is_date:
        return speaker.names.date(column[0])
    unit = speaker.names.unit_of(variable) if variable and not variable.levels else speaker.names.unit(name)
    return speaker.numbers.exact(column[0], unit, max(places_for(column[0], 4), 0)) if np.isfinite(column[0]) else ""


def value_of(speaker: Speaker, case: Case, name: str, bare: bool = False) -> str:
    """As the row has it, where sentences would round."""
    model, names = speaker.model, speaker.names
    if name not in model.variables:
        groups = {":".join(each.columns): each.groups for each in model.problem.random} | model.problem.absorb
        [code] = case.inputs.groups[name]
        return names.level(name, groups[name], code) if code >= 0 else speaker.phrase("scores.new_group")
    variable, [value] = model.variables[name], case.inputs.values[name]
    if isinstance(variable.column, Coded) and not variable.cuts:
        return speaker.level_alone(variable, value)
    [value] = case.row.numbers(Name(name))
    if variable.is_date:
        return names.date(value)
    if variable.cuts:
        return speaker.numbers.exact(value, names.unit(name), max(places_for(value, 4), 0), bare=bare)
    digits = 0 if variable.whole and not value % 1 else max(places_for(variable.sd, 2), places_for(variable.mean, 3), 0)
    return speaker.numbers.amount(value, min(digits, 6), names.unit_of(variable), bare=bare)


def reasons(speaker: Speaker, case: Case) -> str:
    largest = max((abs(reason.size) for reason in case.reasons), default=0)
    main = [reason for reason in case.reasons[:MOST_REASONS] if abs(reason.size) > SLIGHT * largest]
    return "; ".join(_reason(speaker, case, reason) for reason in main)


def _reason(speaker: Speaker, case: Case, reason: Reason) -> str:
    name, unit, names = reason.column, speaker.unit(speaker.model.scale), speaker.names
    value, variable = value_of(speaker, case, name), speaker.variables.get(name)
    if variable and speaker.is_flag(name):
        setting = speaker.where({name: case.inputs.values[name][0]})
    elif variable and variable.levels and not variable.cuts:
        setting = speaker.setting(name, case.inputs.values[name][0], listed=True)
    elif counted := names.counted(name):
        setting = speaker.phrase("number.with_unit", number=value, unit=counted[value != "1"])
    else:
        setting = speaker.phrase("brief_label.setting", variable=names.label(name.split(":")[-1]), value=value)
    relative = unit.is_points or speaker.model.scale.is_percent
    digits = max(places_for(reason.size, 1), 0) if relative else places_for(reason.size, 2)
    size = speaker.numbers.amount(reason.size, digits, unit, signed=True, bare=True)
    return speaker.phrase("scores.reason", setting=setting, size=size, points=unit.is_points, one=size[1:] == "1")
