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
    actual: float
    estimate: float  # or NaN, as the ends may be
    low: float
    high: float
    change: float  # on the period before, as a share of that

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
    last = next((each for each in latest["changes"] if each["periods"] == 1 and each["before"] > 0), None)
    return Standing(
        latest["period"],
        model["outcome"]["name"],
        latest["label"],
        model["outcome"]["kind"] in ("binary", "share", "ordered", "nominal"),
        any(note["code"] == "unusual_latest" for note in model["notes"]),
        latest["overall"],
        estimate,
        low,
        high,
        last["change"] / last["before"] if last else math.nan,
    )


def most_surprising_first(standings: Mapping[str, Standing]) -> dict[str, Standing]:
    def rank(name: str) -> tuple[bool, float]:
        return not standings[name].is_suspect, 1 if math.isnan(size := standings[name].surprise) else -abs(size)

    return {name: standings[name] for name in sorted(standings, key=rank)}


def takeaway(build: Builder, standings: Mapping[str, Standing]) -> Iterator[str]:
    if suspect := [name for name, each in standings.items() if each.is_suspect]:
        yield build.say("groups.suspect", groups=build.words.joined(suspect, MOST_NAMED))
    judged = {name: each for name, each in standings.items() if not (each.is_suspect or math.isnan(each.surprise))}
    if not judged:
        return
    above, below = ([name for name, each in judged.items() if side * each.surprise > 1] for side in (1, -1))
    slots = {"above": build.words.joined(above, MOST_NAMED), "below": build.words.joined(below, MOST_NAMED)}
    slots |= {"figure": next(iter(judged.values())).figure, "groups": build.names.many(build.config.by or "")}
    within = len(judged) - len(above) - len(below)
    counts = {
        "within": within and build.words.counted(within),
        "one": within == 1,
        "every": len(judged) == len(standings),
    }
    yield build.say("groups.outside" if above or below else "groups.within", **slots, **counts)
    if (above or below) and (by_chance := round(len(judged) * (1 - build.config.confidence))):
        yield build.say("groups.by_chance", count=build.numbers.count(by_chance))


def standing_blocks(build: Builder, variable: str, standings: Mapping[str, Standing]) -> Iterator[Block]:
    names, first = build.names, next(iter(standings.values()))
    unit = CHANCE if first.is_chance else names.unit(first.outcome)
    sizes = sorted(abs(each.actual) for each in standings.values())
    exact = max(places_for(sizes[len(sizes) // 2], 3), 0 if unit.multiple == 1 else -99)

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
        places, change = expected_places(each.actual, each.high - each.low), 100 * each.change
        figures = [
            number(each.actual, exact),
            *(number(value, places) for value in (each.estimate, each.low, each.high)),
        ]
        rows.append(Row((Cell(name), Cell(verdict), *figures, number(change, percent_places(change), PERCENT, True))))
    columns = [Column(capitalised(variable), "label"), Column(build.say("groups.column.verdict"), "label")]
    columns += build.columns("latest.actual", "groups.column.expected")
    columns += build.columns("column.low", "column.high", group="scores.column.range")
    columns += [Column(build.say("groups.column.change", period=names.periods(1)))]
    caption = cells.with_unit(build, first.figure, PLAIN if unit.symbol or first.is_chance else unit)
    yield build.table(build.say("groups.standings", figure=caption), columns, rows, [build.say("latest.range")])
