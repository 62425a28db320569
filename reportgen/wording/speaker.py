"""One model's voice: its subjects and comparisons, with the amounts that complete a sentence."""

import math
from typing import Any

from reportgen.effects.engine import Effect
from reportgen.models.estimate import Estimate
from reportgen.models.scales import Scale
from reportgen.wording.comparisons import Comparisons
from reportgen.wording.numbers import (
    CHANCE,
    PERCENT,
    PLAIN,
    POINTS,
    Unit,
    effect_places,
    level_places,
    places_for,
    places_of,
)

LONG_UNIT = 10  # characters. A longer one is said once in a range
MOST_PERCENT = 10_000  # beyond this an end of an interval means only that nothing bounds it


class Speaker(Comparisons):
    def unit(self, scale: Scale) -> Unit:
        """Of a difference."""
        units = {"amount": self.names.difference_unit(self.outcome_unit), "percent": PERCENT, "points": POINTS}
        return units.get(scale.form, PLAIN)

    def amounts(
        self, estimate: Estimate, scale: Scale, precise: bool = False, unit: Unit | None = None
    ) -> dict[str, Any]:
        """Every way in which a sentence may quote an estimate."""
        unit = unit or self.unit(scale)
        least = 3 if estimate.low > 0.98 and estimate.high < 1.02 else 2  # or all three would print as 1.00 or 1.01
        own, places = effect_places(estimate, least if scale.is_ratio and estimate.value < 10 else None, precise)
        places = own if scale.is_ratio else places

        def number(value: float, places: int, signed: bool = False, bare: bool = False) -> str:
            if scale.is_percent and abs(value) >= MOST_PERCENT:
                return self.words.phrase(
                    "number.over", number=self.numbers.amount(MOST_PERCENT, 0, unit, signed=signed)
                )
            return self.numbers.amount(value, places, unit, signed=signed, bare=bare, spoken=True)

        def between(key: str, low: float, high: float) -> str:
            if estimate.unbounded:
                return self.words.phrase("interval.none")
            ends = [number(end, places, bare=True) for end in (low, high)]
            return (
                self.words.phrase(key, low=ends[0], high=ends[1])
                if ends[0] != ends[1] or key != "interval.range"
                else ""
            )

        wordy = unit.is_points or len(unit.plural) > LONG_UNIT
        low, high = number(abs(estimate.low), places), number(abs(estimate.high), places, bare=wordy)
        signed_interval = between("interval.range", estimate.low, estimate.high)
        return {
            "amount": number(abs(estimate.value), own),
            "signed": number(estimate.value, own, signed=True),
            "signed_bare": number(estimate.value, own, signed=True, bare=True),
            "ratio": number(estimate.value, own),
            "interval": between("interval.range", *sorted(map(abs, (estimate.low, estimate.high)))),
            "span": between("interval.span", abs(estimate.low), abs(estimate.high)),
            "anywhere": "" if estimate.unbounded else self.words.phrase("interval.allowed", low=low, high=high),
            "allowed": ""
            if estimate.unbounded
            else self.words.phrase("interval.allowed", low=number(abs(estimate.low), places, bare=wordy), high=high),
            "signed_interval": signed_interval,
            "ratio_interval": signed_interval,
            "up": estimate.value > estimate.null,
            "clear": bool(estimate.direction),
            "proportional": scale.is_percent,
            "relative": scale.is_percent and (self.model.meaning.is_chance or self.outcome_unit.plural == "%"),
        }

    def signed(self, effect: Effect) -> str:
        """An estimate and its interval, for the middle of a sentence."""
        slots = self.amounts(effect.estimate, effect.scale)
        return slots["signed"] + (f" ({slots['signed_interval']})" if slots["signed_interval"] else "")

    @property
    def level_unit(self) -> Unit:
        return CHANCE if self.model.meaning.is_chance else self.outcome_unit

    def level(self, estimate: Estimate, places: int | None = None) -> dict[str, Any]:
        """A predicted value of the outcome, and its interval."""
        places = level_places(estimate) if places is None else places
        if self.model.meaning.is_chance:
            places = min(places, max(places_of(estimate), places_for(estimate.value, 2)))
        low, high = (
            self.numbers.amount(end, places, self.level_unit, bare=True) for end in (estimate.low, estimate.high)
        )
        interval = self.words.phrase("interval.range", low=low, high=high) if low != high else ""
        return {"value": self.numbers.amount(estimate.value, places, self.level_unit), "interval": interval}

    def rough(self, value: float, spread: float, bare: bool = False) -> str:
        """A predicted value with no interval, to the precision that a spread of such values deserves."""
        return self.numbers.amount(
            value,
            max(places_for(spread, 2), places_for(max(abs(value), spread), 3)),
            self.level_unit,
            bare=bare,
            spoken=True,
        )

    def levels_apart(self, start: float, end: float) -> dict[str, str]:
        """Two levels of the outcome, with the digits that a reader needs to find their difference again."""
        largest, gap = max(abs(start), abs(end)), end - start
        places = max(places_for(gap, 2) if gap else 0, places_for(largest, 2), min(places_for(largest, 3), 0))
        coarse = places - round(math.log10(self.level_unit.multiple)) <= 0
        blurred = abs(round(end, places) - round(start, places) - gap) > 0.01 * abs(gap)
        places = min(places + (coarse and blurred), places_for(largest, 5))
        ends = {"start_level": start, "end_level": end}
        return {key: self.numbers.amount(value, places, self.level_unit, spoken=True) for key, value in ends.items()}

    def slots(self, effect: Effect, precise: bool = False, named: bool = True) -> dict[str, Any]:
        move = effect.moves[0]
        steady = move.variable not in effect.at and not (
            effect.averaged and self.model.depends_on((move,), move.variable)
        )
        return self.amounts(effect.estimate, effect.scale, precise) | {
            "variable": self.names.noun(move.variable),
            "comparison": self.comparison(move, steady=steady, comparative=True, named=named),
            "difference": self.comparison(move, steady=steady),
            "group": self.named_groups(move)[0],
            "action": self.action(move),
            "where": self.where(effect.at) or (self.on_average if effect.averaged else ""),
        }
