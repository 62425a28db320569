"""One model's voice: its subjects and comparisons, with the amounts that complete a sentence."""

from typing import Any

from reportgen.effects.engine import Effect
from reportgen.models.estimate import Estimate
from reportgen.models.scales import Scale
from reportgen.wording.comparisons import Comparisons
from reportgen.wording.numbers import CHANCE, PERCENT, PLAIN, POINTS, Unit, effect_places, level_places, places_for


class Speaker(Comparisons):
    def unit(self, scale: Scale) -> Unit:
        """Of a difference."""
        units = {"amount": self.names.difference_unit(self.outcome_unit), "percent": PERCENT, "points": POINTS}
        return units.get(scale.form, PLAIN)

    def amounts(self, estimate: Estimate, scale: Scale) -> dict[str, Any]:
        """Every way in which a sentence may quote an estimate."""
        unit = self.unit(scale)
        own, places = effect_places(estimate, 2 if scale.is_ratio and estimate.value < 10 else None)
        number = self.numbers.amount

        def between(key: str, low: float, high: float) -> str:
            if estimate.unbounded:
                return self.words.phrase("interval.none")
            ends = [number(end, places, unit, bare=True) for end in (low, high)]
            return (
                self.words.phrase(f"interval.{key}", low=ends[0], high=ends[1])
                if ends[0] != ends[1] or key == "span"
                else ""
            )

        signed_interval = between("range", estimate.low, estimate.high)
        return {
            "amount": number(abs(estimate.value), own, unit),
            "signed": number(estimate.value, own, unit, signed=True),
            "signed_bare": number(estimate.value, own, unit, signed=True, bare=True),
            "ratio": number(estimate.value, own, unit),
            "interval": between("range", *sorted(map(abs, (estimate.low, estimate.high)))),
            "span": between("span", abs(estimate.low), abs(estimate.high)),
            "signed_interval": signed_interval,
            "ratio_interval": signed_interval,
            "up": estimate.value > estimate.null,
            "clear": bool(estimate.direction),
            "proportional": scale.is_percent,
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
        low, high = (
            self.numbers.amount(end, places, self.level_unit, bare=True) for end in (estimate.low, estimate.high)
        )
        interval = self.words.phrase("interval.range", low=low, high=high) if low != high else ""
        return {"value": self.numbers.amount(estimate.value, places, self.level_unit), "interval": interval}

    def rough(self, value: float, spread: float, bare: bool = False) -> str:
        """A predicted value with no interval, to the precision that a spread of such values deserves."""
        return self.numbers.amount(
            value, max(places_for(spread, 2), places_for(max(abs(value), spread), 3)), self.level_unit, bare=bare
        )

    def slots(self, effect: Effect) -> dict[str, Any]:
        move = effect.moves[0]
        steady = not effect.averaged and move.variable not in effect.at
        groups = move.kind == "between" and bool(self.variables[move.variable].levels) and not effect.at
        return self.amounts(effect.estimate, effect.scale) | {
            "subject": self.full_subject if groups else self.subject,
            "variable": self.names.label(move.variable),
            "comparison": self.comparison(move, steady=steady, comparative=True),
            "difference": self.comparison(move, steady=steady),
            "group": self.named_groups(move)[0],
            "action": self.action(move),
            "where": self.where(effect.at) or (self.on_average if effect.averaged else ""),
        }
