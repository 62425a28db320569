"""For the index of an update: each group's latest figure against what was expected of it."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from reportgen.compose import cells
from reportgen.compose.builder import Builder
from reportgen.compose.result_fields import Json
from reportgen.document.blocks import Block, Cell, Column, Row
from reportgen.wording.catalogue import capitalised
from reportgen.wording.latest import expected_places, percent_places
from reportgen.wording.numbers import CHANCE, PERCENT, PLAIN, Unit, places_for

MOST_NAMED = 4


@dataclass(frozen=True)
class Standing:
    period: str
    outcome: str
    figure: str  # what it is, in words
    is_chance: bool
    is_suspect: bool
    has_other_rows: bool  # units or categories came or went
    actual: float
    estimate: float  # or NaN, as the ends may be
    low: float
    high: float
    before: float  # in the period before

    @property
    def surprise(self) -> float:
        """In margins of its range, so that beyond ±1 it lies outside."""
        margin = self.high - self.estimate if self.actual > self.estimate else self.estimate - self.low
        return (self.actual - self.estimate) / margin if margin > 0 else math.nan


def standing_of(results: Json) -> Standing | None:
    """Of the first main model."""
    if not (model := next((each for each in results["models"] if each["role"] == "main" and "latest" in each), None)):
        return None
    latest, whole = model["latest"], model["latest"]["actual"] == model["latest"]["overall"]
    estimate, low, high = (
        latest[key] if whole and latest[key] is not None else math.nan for key in ("estimate", "pred_low", "pred_high")
    )
    last = next((each for each in latest["changes"] if each["periods"] == 1), None)
    return Standing(
        latest["period"],
        model["outcome"]["name"],
        latest["label"],
        latest["is_chance"],
        any(note["code"] == "unusual_latest" for note in model["notes"]),
        any(note["code"] == "levels_changed" for note in model["notes"]),
        latest["overall"],
        estimate,
        low,
        high,
        last["before"] if last else math.nan,
    )


def most_surprising_first(standings: Mapping[str, Standing]) -> dict[str, Standing]:
    def rank(name: str) -> tuple[bool, bool, float]:
        return (
            not standings[name].is_suspect,
            not standings[name].has_other_rows,
            1 if math.isnan(size := standings[name].surprise) else -abs(size),
        )

    return {name: standings[name] for name in sorted(standings, key=rank)}


def takeaway(build: Builder, standings: Mapping[str, Standing]) -> Iterator[str]:
    if suspect := [name for name, each in standings.items() if each.is_suspect]:
        yield build.say("groups.suspect", groups=build.words.joined(suspect, MOST_NAMED))
    if changed := [name for name, each in standings.items() if each.has_other_rows]:
        yield build.say("groups.changed", groups=build.words.joined(changed, MOST_NAMED))
    judged = {name: each for name, each in standings.items() if not (each.is_suspect or math.isnan(each.surprise))}
    if not judged:
        return
    above, below = ([name for name, each in judged.items() if side * each.surprise > 1] for side in (1, -1))
    within = [name for name in judged if name not in (*above, *below)]
    slots = {
        key: build.words.joined(own, MOST_NAMED)
        for key, own in {"above": above, "below": below, "within": within}.items()
    }
    if len(within) > MOST_NAMED or len(within) == len(standings) > 2:
        count, groups = build.words.counted(len(within)), build.names.many(build.config.by or "")
        slots["within"] = build.words.phrase(
            "groups.many", count=count, groups=groups, every=len(within) == len(standings)
        )
    figure = next(iter(judged.values())).figure
    yield build.say("groups.outside" if above or below else "groups.within", figure=figure, **slots)
    if (above or below) and (by_chance := round(len(judged) * (1 - build.config.confidence))):
        yield build.say("groups.by_chance", count=build.numbers.count(by_chance))


def standing_blocks(build: Builder, variable: str, standings: Mapping[str, Standing]) -> Iterator[Block]:
    names, first = build.names, next(iter(standings.values()))
    unit = CHANCE if first.is_chance else names.unit(first.outcome)
    sizes = sorted(abs(each.actual) for each in standings.values())
    exact = (
        max(3, places_for(sizes[-1], 2))
        if first.is_chance
        else max(places_for(sizes[len(sizes) // 2], 3), 0 if unit.multiple == 1 else -99)
    )

    def number(value: float, places: int, unit: Unit = unit, signed: bool = False) -> Cell:
        return Cell("–") if math.isnan(value) else cells.number(names, value, places, unit, signed)

    rows = []
    for name, each in standings.items():
        verdict = build.say(
            "groups.verdict",
            suspect=each.is_suspect,
            known=not math.isnan(each.surprise),
            outside=abs(each.surprise) > 1,
            up=each.surprise > 0,
        )
        places, gap = expected_places(each.actual, each.high - each.low, each.is_chance), each.actual - each.before
        if unit.plural == "%" or not each.before > 0:
            change = number(gap, exact, names.difference_unit(unit), signed=True)
        else:
            change = number(100 * gap / each.before, percent_places(100 * gap / each.before), PERCENT, signed=True)
        figures = [
            number(each.actual, exact),
            *(number(value, places) for value in (each.estimate, each.low, each.high)),
        ]
        rows.append(Row((Cell(name + ("\u00a0†" if each.has_other_rows else "")), Cell(verdict), *figures, change)))
    columns = [Column(capitalised(variable), "label"), Column(build.say("groups.column.verdict"), "label")]
    columns += build.columns("latest.actual", "groups.column.expected")
    columns += build.columns("column.low", "column.high", group="scores.column.range")
    since = build.say("groups.column.change", period=names.periods(1))
    columns += [Column(cells.with_unit(build, since, names.difference_unit(unit) if unit.plural == "%" else PLAIN))]
    marked = build.say("groups.changed_note") if any(each.has_other_rows for each in standings.values()) else ""
    caption = cells.with_unit(build, first.figure, PLAIN if unit.symbol or first.is_chance else unit)
    yield build.table(build.say("groups.standings", figure=caption), columns, rows, [build.say("latest.range"), marked])
