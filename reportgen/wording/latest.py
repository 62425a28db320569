"""The newest period in words: its figure, against the model and against earlier periods, and what comes next."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property

import numpy as np

from reportgen.cases.drivers import Change, Driver
from reportgen.cases.series import Outlook
from reportgen.study.latest import Latest
from reportgen.syntax.timing import is_season
from reportgen.wording.numbers import PERCENT, places_for
from reportgen.wording.point import Point
from reportgen.wording.speaker import Speaker

MOST_DRIVERS, MOST_FORECASTS, SLIGHT = 3, 3, 0.1  # a share is slight beside the largest
LONG_RUN = 7  # by chance, once in 64


def expected_places(actual: float, width: float, is_chance: bool) -> int:
    """For an expectation and its range, here and on the index page."""
    size = max(abs(actual), width if width > 0 else 0)
    return (
        max(3, places_for(size, 2))
        if is_chance
        else min(max(places_for(size, 3), places_for(width, 2) if width > 0 else -99), places_for(size, 6))
    )


def percent_places(percent: float) -> int:
    return 0 if abs(percent) >= 10 else 1


class Figures:
    """One model's figures for periods, all to the same digits."""

    def __init__(self, speaker: Speaker, latest: Latest) -> None:
        self.speaker, self.latest, self.series, self.names = (
            speaker.of(latest.series.model),
            latest,
            latest.series,
            speaker.names,
        )
        self.unit, self.is_chance = self.speaker.level_unit, latest.series.model.meaning.is_chance

    @cached_property
    def places(self) -> int:
        expected = self.latest.expected
        return expected_places(self.latest.actual, expected.high - expected.low if expected else np.nan, self.is_chance)

    @cached_property
    def exact_places(self) -> int:
        """One row's value or a total is a fact, and a whole one is given in full."""
        known = (self.latest.actual, *(change.before for change in self.latest.changes))
        if self.is_chance:
            return max(3, places_for(max(known), 2))
        if not (self.series.is_single or self.series.is_total):
            return max(self.places, *(places_for(value, 3) for value in known))
        most = min(places_for(self.latest.actual, 7), max(self.places + 1, 0))
        return next((p for p in range(0, most) if all(round(value, p) == round(value, 6) for value in known)), most)

    def level(self, value: float, bare: bool = False) -> str:
        return self.speaker.numbers.amount(value, self.places, self.unit, bare=bare, spoken=True)

    def actual(self, value: float) -> str:
        return self.speaker.numbers.amount(value, self.exact_places, self.unit, spoken=True)

    def gap(self, value: float, signed: bool = True, bare: bool = False) -> str:
        unit, value = self.names.difference_unit(self.unit), round(value, self.exact_places)
        return self.speaker.numbers.amount(
            value if signed else abs(value), self.exact_places, unit, signed=signed, bare=bare, spoken=True
        )

    def relative(self, now: float, before: float) -> str:
        """In percent, where that has a meaning."""
        if self.unit.plural == "%" or before <= 0 or now < 0:
            return self.gap(round(now, self.exact_places) - round(before, self.exact_places), signed=False)
        percent = abs(100 * (now / before - 1))
        return self.speaker.numbers.amount(percent, percent_places(percent), PERCENT)

    def is_explained(self, change: Change) -> bool:
        return bool(change.drivers) and round(change.now, self.exact_places) != round(change.before, self.exact_places)

    @property
    def subject(self) -> dict[str, object]:
        speaker, series = self.speaker, self.series
        if self.is_chance:
            return {
                "figure": speaker.phrase("latest.share", events=speaker.events)
                if speaker.model.outcome.has_categories
                else speaker.event("latest.rate", "latest.rate_level"),
                "plural": False,
            }
        if series.is_single:
            return {"figure": self.names.mention(speaker.outcome), "plural": speaker.outcome_plural}
        figure = speaker.total if series.is_total else speaker.phrase("subject.level", plural=speaker.outcome_plural)
        return {"figure": figure, "plural": speaker.outcome_plural}

    def driver(self, driver: Driver) -> str:
        if len(driver) == 1 and driver[0] in self.series.model.problem.absorb and not is_season(driver[0]):
            return self.speaker.phrase("latest.mix", variable=self.names.label(driver[0]))
        return " × ".join(map(self._driver, driver))

    def _driver(self, name: str) -> str:
        if is_season(name):
            return self.speaker.phrase("latest.weekday" if name.startswith("weekday") else "latest.season")
        is_trend = (
            self.names.is_time(name) and name in self.speaker.variables and not self.speaker.variables[name].levels
        )
        return self.speaker.phrase("latest.trend") if is_trend else self.names.noun(name)

    @property
    def of_rows(self) -> str:
        unit = self.names.config.data.unit
        return self.speaker.phrase("latest.rows", units=self.names.many(unit) if unit else "")


def points(figures: Figures) -> Iterator[Point]:
    yield _what_happened(figures)
    if explained := [change for change in figures.latest.changes if figures.is_explained(change)]:
        yield _why(figures, explained)
    if figures.latest.forecasts:
        yield _forecast(figures)


def verdict(latest: Latest) -> int | None:
    """+1 above the expected range, −1 below it, 0 within it."""
    if not (expected := latest.expected) or not np.isfinite(expected.high):
        return None
    return int(latest.compared > expected.high) - int(latest.compared < expected.low)


def _ranged(figures: Figures, outlook: Outlook) -> dict[str, str]:
    known = np.isfinite(outlook.high)
    ends = {"low": figures.level(outlook.low, bare=True), "high": figures.level(outlook.high, bare=True)}
    return {"estimate": figures.level(outlook.estimate)} | {key: text if known else "" for key, text in ends.items()}


def _what_happened(figures: Figures) -> Point:
    speaker, latest, names = figures.speaker, figures.latest, figures.names
    whole, side = latest.expected and latest.expected.rows == latest.count, verdict(latest)
    slots = figures.subject | {"when": names.when(latest.period)}
    headline = speaker.say(
        "latest.headline",
        actual=figures.actual(latest.actual),
        judged=whole and side is not None,
        outside=side,
        up=side == 1,
        suspect=latest.is_unusual,
        **slots,
    )
    sentences = [
        speaker.say("latest.moves", moves=speaker.words.joined([_move(figures, each) for each in latest.changes]))
    ]
    if latest.changes and (both := latest.changes[0].alike):
        alike = _move(figures, replace(latest.changes[0], before=both[0], now=both[1]))
        sentences.append(speaker.say("latest.alike", move=alike, units=names.many(names.config.data.unit or "")))
    sentences += [*_expected(figures), _run_of_misses(figures)]
    for outlier in latest.outliers:
        who = names.members(outlier.unit.name, outlier.unit.column, outlier.unit.codes)
        own = {
            key: speaker.rough(value, value)
            for key, value in (("actual", outlier.actual), ("estimate", outlier.estimate))
        }
        sentences.append(speaker.say("latest.outlier", who=who, **own))
    return Point(headline, [*filter(None, sentences)])


def _move(figures: Figures, change: Change) -> str:
    moved = figures.actual(change.now) != figures.actual(change.before)
    return figures.speaker.phrase(
        "latest.move" if moved else "latest.level_with",
        amount=figures.relative(change.now, change.before),
        up=change.now > change.before,
        since=figures.names.period(change.since),
        when=figures.names.when(change.since),
        before=figures.actual(change.before),
    )


def _run_of_misses(figures: Figures) -> str:
    """Where errors carry over, a miss on the same side is no surprise, and a forecast will share it."""
    if len(misses := figures.latest.misses) < LONG_RUN:
        return ""
    slots = {"count": figures.speaker.words.counted(len(misses)), "periods": figures.names.periods(2)}
    return figures.speaker.say("latest.misses", up=misses[0] > 0, ahead=bool(figures.latest.forecasts), **slots)


def _expected(figures: Figures) -> Iterator[str]:
    speaker, latest, count = figures.speaker, figures.latest, figures.speaker.numbers.count
    periods = figures.names.periods(2)
    if expected := latest.expected:
        part = expected.rows < latest.count
        slots = {
            "part": part and count(latest.count - expected.rows),
            "count": count(latest.count),
            "actual": figures.actual(latest.compared),
        }
        yield speaker.say(
            "latest.expected", periods=periods, adjusted=bool(speaker.variables), **slots, **_ranged(figures, expected)
        )
    elif fault := latest.obstacle:
        yield speaker.say("latest.obstacle", variable=figures.names.noun(fault.column), missing=fault.kind == "missing")
    elif not any(note.code.startswith("unusual") for note in latest.notes):
        yield speaker.say("latest.too_early", periods=periods)


def shares(figures: Figures, change: Change) -> dict[str, float]:
    """The larger drivers by name, and last what is unexplained, under "". As printed, they add up to the change."""
    largest, places = max(map(abs, (*change.drivers.values(), change.rows, change.unexplained))), figures.exact_places
    named = [(driver, size) for driver, size in change.drivers.items() if abs(size) >= SLIGHT * largest][:MOST_DRIVERS]
    found: dict[str, float] = {}
    for driver, size in named:
        found[figures.driver(driver)] = found.get(figures.driver(driver), 0) + size
    rest = sum(change.drivers.values()) - sum(size for _, size in named)
    found |= {figures.speaker.phrase("latest.others", some=bool(named)): rest, figures.of_rows: change.rows}
    found = {name: round(size, places) for name, size in found.items() if round(size, places)}
    return found | {"": round(change.now, places) - round(change.before, places) - sum(found.values())}


def _why(figures: Figures, changes: list[Change]) -> Point:
    speaker, sentences = figures.speaker, []
    for change in changes:
        own = shares(figures, change)
        parts = [
            speaker.phrase("latest.part", amount=figures.gap(size, bare=True), driver=name)
            for name, size in own.items()
        ]
        slots = {"amount": figures.gap(sum(own.values()), signed=False), "up": change.now > change.before}
        since = figures.names.period(change.since)
        key = "latest.shares" if len(own) > 1 else "latest.no_shares"
        sentences.append(speaker.say(key, parts=speaker.words.joined(parts), since=since, **slots))
    own = shares(figures, first := changes[0])
    total = first.now - first.before
    lead = max(own, key=lambda name: own[name] / total)
    slots = {"driver": lead, "partly": own[""] / total < 0.5, "up": total > 0}
    return Point(speaker.say("latest.why", since=figures.names.period(first.since), **slots), sentences)


def _forecast(figures: Figures) -> Point:
    speaker, latest, names = figures.speaker, figures.latest, figures.names
    first, *later = (each.outlook for each in latest.forecasts)
    slots = figures.subject | _ranged(figures, first) | {"when": names.when(first.period)}
    others = [
        speaker.phrase("latest.later", when=names.when(each.period), **_ranged(figures, each))
        for each in (later if len(later) < MOST_FORECASTS else (later[0], later[-1]))
    ]
    count = speaker.numbers.count(first.rows) if figures.series.is_total and first.rows != latest.count else ""
    beyond = list(dict.fromkeys(name for each in latest.forecasts for name in each.beyond))
    sentences = [
        speaker.say("latest.forecast_range", count=count, **slots),
        speaker.say("latest.beyond", others=speaker.words.joined(others)),
        speaker.say("latest.extrapolated", variables=names.labels(beyond), one=len(beyond) == 1) if beyond else "",
        speaker.say("latest.no_further", periods=names.periods(2)) if len(latest.forecasts) < latest.ahead else "",
    ]
    return Point(
        speaker.say("latest.forecast", doubtful=bool(latest.forecasts[0].beyond), **slots), [*filter(None, sentences)]
    )
