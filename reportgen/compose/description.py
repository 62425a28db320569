"""A paper's first table and its correlations, with what they show."""

from collections.abc import Iterator
from itertools import combinations

import numpy as np

from reportgen.compose import cells
from reportgen.compose.builder import Builder
from reportgen.compose.content import Content
from reportgen.design.variables import Variable
from reportgen.document.blocks import Block, Cell, Column, Row, Table
from reportgen.study.description import Correlation, Described, Description, correlation
from reportgen.syntax.tree import names as columns_of
from reportgen.wording.catalogue import capitalised
from reportgen.wording.numbers import PERCENT, Unit, places_for
from reportgen.wording.speaker import Speaker

IMBALANCE = 0.1  # the usual bar for a standardised difference
MOST_LEVELS = 20
UPRIGHT_GROUPS = 6
UPRIGHT_CORRELATED, MOST_CORRELATED = 11, 15

Pairs = dict[tuple[Described, Described], Correlation]


def description_blocks(build: Builder, content: Content) -> Iterator[Block]:
    found, settings = content.description, build.config.describe
    speaker = Speaker(build.names, found.model).including(found.by, *(each.overall for each in found.variables))
    table, by = _table(build, speaker, found), build.names.noun(found.by.name) if found.by else ""
    slots = {"count": build.numbers.count(found.model.count), "by": by}
    slots["model"] = speaker.title if len({a.model.count for a in content.study.analyses}) > 1 else ""
    yield from build.paragraph([build.pointer("describe.pointer", [table], **slots), *_balance(speaker, found)])
    yield table
    wanted = build.config.style == "apa" if not settings or settings.correlations is None else settings.correlations
    numeric = [each for each in found.variables if len(each.overall.levels) <= 2][:MOST_CORRELATED]
    if wanted and len(numeric) > 1:
        pairs = {pair: correlation(*pair) for pair in combinations(numeric, 2)}
        table = _correlations(build, speaker, numeric, pairs)
        yield from build.paragraph([build.pointer("describe.correlated", [table]), *_strongest(speaker, pairs)])
        yield table


def _is_outcome(speaker: Speaker, described: Described) -> bool:
    return described.overall.name in columns_of(speaker.model.outcome.measured)


def _balance(speaker: Speaker, found: Description) -> Iterator[str]:
    """The outcome is meant to differ, so it is no part of the balance."""
    judged = [each for each in found.variables if np.isfinite(each.smd) and not _is_outcome(speaker, each)]
    if not (found.by and judged):
        return
    largest, apart = max(judged, key=lambda each: abs(each.smd)), [each for each in judged if abs(each.smd) > IMBALANCE]
    names, bar = speaker.names, speaker.numbers.fixed(IMBALANCE, 1)
    slots = {
        "variable": names.noun(largest.overall.name),
        "size": speaker.numbers.fixed(abs(largest.smd), 2),
        "bar": bar,
    }
    outcome = any(_is_outcome(speaker, each) for each in found.variables)
    if not apart:
        yield speaker.say("describe.balanced", outcome=outcome, **slots)
        return
    others = [each.overall.name for each in sorted(apart, key=lambda each: -abs(each.smd))[1:]]
    yield speaker.say(
        "describe.unbalanced", outcome=outcome, values=_in_each_group(speaker, found.by, largest), **slots
    )
    yield (
        speaker.say("describe.also", others=names.labels(others, 6), bar=bar, rest=len(judged) > len(apart))
        if len(judged) > 1
        else ""
    )


def _in_each_group(speaker: Speaker, by: Variable, described: Described) -> str:
    """Of a number in two groups."""
    if len(by.levels) > 2 or described.overall.levels or described.by_median:
        return ""
    variable, unit = described.overall, speaker.names.unit_of(described.overall)
    start, end = (speaker.numbers.amount(group.mean, _places(variable, unit), unit) for group in described.groups)
    return speaker.phrase(
        "describe.means",
        start_level=start,
        end_level=end,
        plural=speaker.names.is_plural(variable.name),
        **speaker.sides(by.name, 0, 1),
    )


def _places(variable: Variable, unit: Unit) -> int:
    return max(places_for(variable.sd, 2 if variable.sd < 10 else 3), round(np.log10(unit.multiple)))


def _table(build: Builder, speaker: Speaker, found: Description) -> Table:
    names, by, model = build.names, found.by, found.model
    gaps = any(not each.known.all() for each in found.variables)
    rows: list[Row] = []
    for each in found.variables:
        ending = [Cell(build.numbers.decimal(each.smd, 2), each.smd) if np.isfinite(each.smd) else Cell()] if by else []
        ending += [cells.count(names, int(np.count_nonzero(~each.known)))] if gaps else []
        rows += (_category_rows if each.overall.levels else _number_rows)(build, speaker, each, ending)

    def column(header: str, count: int, group: str = "") -> Column:
        return Column(
            capitalised(header),
            group=group,
            below=build.words.phrase("describe.size", count=build.numbers.count(count)),
        )

    columns = [Column(build.say("column.variable"), "label"), column(build.say("brief_label.overall"), model.count)]
    if by:
        named = bool(by.spec.groups)
        heading = "" if named else capitalised(names.label(by.name))
        columns += [column(speaker.level_alone(by, code), count, heading) for code, count in enumerate(by.counts)]
        columns.append(Column(build.say("describe.smd")))
    columns += [Column(build.say("describe.missing"))] if gaps else []
    weights, ungrouped = model.setup.spec.weights, model.count - len(by.values) if by else 0
    notes = [
        build.say("describe.weighted", weights=names.label(weights)) if weights else "",
        build.say("describe.known") if gaps else "",
        build.say(
            "describe.ungrouped", count=build.numbers.count(ungrouped), one=ungrouped == 1, by=names.noun(by.name)
        )
        if by and ungrouped
        else "",
        build.say(
            "describe.smd_note",
            two=len(by.levels) == 2,
            many=any(len(each.overall.levels) > 2 for each in found.variables),
        )
        if by
        else "",
    ]
    caption = build.say("describe.caption", by=names.noun(by.name) if by else "", weighted=bool(weights))
    return build.table(caption, columns, rows, notes, landscape=bool(by and len(by.levels) > UPRIGHT_GROUPS))


def _number_rows(build: Builder, speaker: Speaker, described: Described, ending: list[Cell]) -> Iterator[Row]:
    names, variable = build.names, described.overall
    unit = names.unit_of(variable)
    plain, places = Unit(multiple=unit.multiple, grouping=unit.grouping), _places(variable, unit)

    def summary(part: Variable) -> Cell:
        if not len(part.values):
            return Cell()
        if part.is_date:
            return Cell(names.date(part.quantiles[50]))
        values = (
            [part.quantiles[q] for q in (50, 25, 75)]
            if described.by_median
            else [part.mean, part.sd][: len(part.values)]
        )
        whole = described.by_median and variable.whole and all(value.is_integer() for value in values)
        return cells.bracketed(names, *(cells.number(names, value, 0 if whole else places, plain) for value in values))

    key = "describe.median" if described.by_median else "describe.mean"
    label = build.say(key, variable=names.heading(variable.name), unit=unit.name, date=variable.is_date)
    yield Row((Cell(label), *map(summary, (variable, *described.groups)), *ending))


def _category_rows(build: Builder, speaker: Speaker, described: Described, ending: list[Cell]) -> Iterator[Row]:
    names, variable, parts = build.names, described.overall, (described.overall, *described.groups)

    def shares(codes: list[int]) -> Iterator[Cell]:
        for part in parts:
            share = cells.number(names, 100 * part.shares[codes].sum(), 1, PERCENT) if len(part.values) else Cell()
            yield cells.bracketed(names, cells.count(names, int(part.counts[codes].sum())), share)

    if len(variable.levels) == 2:  # one share fixes the other
        yield Row((Cell(build.say("describe.count", variable=speaker.second_level(variable))), *shares([1]), *ending))
        return
    yield Row((Cell(build.say("describe.count", variable=names.label(variable.name))), *[Cell()] * len(parts), *ending))
    codes = list(range(len(variable.levels)))
    shown = (
        codes
        if len(codes) <= MOST_LEVELS
        else sorted(np.argsort(-variable.shares, kind="stable")[: MOST_LEVELS // 2].tolist())
    )
    blanks = [Cell()] * len(ending)
    yield from (Row((Cell(names.value(variable, code)), *shares([code]), *blanks), indented=True) for code in shown)
    if rest := sorted(set(codes) - set(shown)):
        yield Row((Cell(build.words.phrase("data.others", count=len(rest))), *shares(rest), *blanks), indented=True)


def _name(speaker: Speaker, described: Described) -> str:
    variable = described.overall
    return speaker.second_level(variable) if variable.levels else speaker.names.label(variable.name)


def _correlations(build: Builder, speaker: Speaker, numeric: list[Described], pairs: Pairs) -> Table:
    def cell(found: Correlation) -> Cell:
        text = build.numbers.bounded(found.value, 2) + cells.stars(build.names, found.p_value)
        return Cell(text, found.value) if np.isfinite(found.value) else Cell(build.words.phrase("table.not_estimable"))

    rows = []
    for place, each in enumerate(numeric):
        numbers = [cell(pairs[other, each]) for other in numeric[:place]]
        label = Cell(f"{place + 1}. {capitalised(_name(speaker, each))}")
        rows.append(Row((label, *[*numbers, Cell("—"), *[Cell()] * len(numeric)][: len(numeric) - 1])))
    columns = [Column(build.say("column.variable"), "label"), *(Column(str(place)) for place in range(1, len(numeric)))]
    least, most = (build.numbers.count(end(found.rows for found in pairs.values())) for end in (min, max))
    weighted = speaker.model.problem.weights is not None
    binary = any(each.overall.levels for each in numeric)
    note = build.say(
        "describe.correlations_note", least=least if least != most else "", most=most, weighted=weighted, binary=binary
    )
    notes = [note, "" if weighted else cells.stars_note(build.names)]
    return build.table(build.say("describe.correlations"), columns, rows, notes, len(numeric) > UPRIGHT_CORRELATED)


def _strongest(speaker: Speaker, pairs: Pairs) -> Iterator[str]:
    """With the outcome, and among the rest."""
    known = {pair: found for pair, found in pairs.items() if np.isfinite(found.value)}
    for key, count in (("describe.with_outcome", 1), ("describe.among_others", 0)):
        own = [pair for pair in known if sum(_is_outcome(speaker, each) for each in pair) == count]
        if len(own) > 1:
            pair = max(own, key=lambda pair: abs(known[pair].value))
            first, second = (
                speaker.names.mention(speaker.names.label(each.overall.name))
                for each in sorted(pair, key=lambda each: _is_outcome(speaker, each))
            )
            slots = {"others": len(own) < len(known), "plural": speaker.outcome_plural}
            yield speaker.say(key, first=first, second=second, r=speaker.numbers.bounded(known[pair].value, 2), **slots)
