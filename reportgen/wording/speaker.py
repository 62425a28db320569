"""The phrases in which one model's comparisons are stated: what is compared, where, and by how much."""

from collections import defaultdict
from functools import cached_property
from typing import Any

from reportgen.design.columns import TRUTH, Coded
from reportgen.design.variables import YEAR
from reportgen.effects.engine import Effect, Model, Scale
from reportgen.effects.moves import At, Move
from reportgen.models.fit import Estimate
from reportgen.syntax.tree import Name
from reportgen.wording.names import Names
from reportgen.wording.numbers import CHANCE, PERCENT, PLAIN, POINTS, Unit, effect_places, level_places, places_for

MOST_CLAUSES = 6
CATCH_ALL = ("where.others_zero", "where.others_mean", "where.others_reference")


class Speaker:
    def __init__(self, names: Names, model: Model) -> None:
        self.names, self.model, self.words, self.numbers = names, model, names.words, names.numbers
        self.spec, self.variables, outcome = model.setup.spec, model.variables, model.outcome
        plain = isinstance(outcome.quantity, Name)
        self.title = names.model(self.spec)
        self.outcome = names.label(outcome.name) if plain else names.expression(outcome.quantity)
        self.outcome_unit = names.unit(outcome.name) if plain else PLAIN
        self.outcome_plural = plain and names.is_plural(outcome.name)
        # "The chance of …" and "the number of …" are singular whatever they count.
        self.plural = self.outcome_plural and outcome.kind in ("level", "log")
        self._derived = outcome.kind == "binary" or bool(self.spec.exposure)  # a chance or a rate
        self.topic_plural = self.outcome_plural and not self._derived

    def say(self, key: str, /, **slots: Any) -> str:
        return self.words.sentence(key, **self._common | slots)

    def phrase(self, key: str, /, **slots: Any) -> str:
        return self.words.phrase(key, **self._common | slots)

    @cached_property
    def _common(self) -> dict[str, Any]:
        about = {"subject": self.subject, "topic": self.topic, "outcome": self.outcome, "event": self._event("odds")}
        return about | {
            "plural": self.plural,
            "model": self.title,
            "cases": self.names.cases,
            "adjusted": len(self.variables) > 1,
        }

    def _event(self, prefix: str) -> str:
        outcome = self.model.outcome
        if outcome.levels is None:
            return ""
        spec, level = self.names.config.variable(outcome.name), outcome.levels.levels[1]
        affirmative = level == 1 or TRUTH.get(str(level).casefold()) == 1
        if not isinstance(outcome.quantity, Name) or (affirmative and spec.label and not spec.levels):
            return self.words.phrase(f"{prefix}.event", outcome=self.outcome)
        named = self.names.level(outcome.name, outcome.levels, 1, quoted=True)
        return self.words.phrase(f"{prefix}.event_level", outcome=self.outcome, level=named, plural=self.outcome_plural)

    @cached_property
    def subject(self) -> str:
        kind: str = self.model.outcome.kind
        if kind == "binary":
            return self._event("subject")
        if kind == "level" and self.outcome.partition(" ")[0].lower() in self.words.listed("subject.average_word"):
            kind = "plain"
        counted = self.outcome_plural and not self.outcome_unit.symbol
        return self.words.phrase(
            f"subject.{'rate' if self.spec.exposure else kind}", outcome=self.outcome, plural=counted
        )

    @property
    def full_subject(self) -> str:
        """For comparisons of groups, where a ratio of geometric means could pass for one of means."""
        logged = self.model.outcome.kind == "log"
        return (
            self.words.phrase("subject.geometric", outcome=self.outcome, plural=self.plural) if logged else self.subject
        )

    @cached_property
    def topic(self) -> str:
        return self.subject if self._derived else self.names.mention(self.outcome)

    @property
    def bare_topic(self) -> str:
        """With no article, for an axis."""
        return self.subject.removeprefix(self.words.phrase("grammar.article")) if self._derived else self.outcome

    @property
    def index_subject(self) -> str:
        """What the linear predictor measures."""
        link, kind = self.model.fit.link.name, self.model.outcome.kind
        if kind == "log":
            return (
                self.phrase("index.log")
                if self.model.outcome.log_unit == 1
                else self.names.expression(self.model.outcome.fitted)
            )
        key = f"index.{kind if kind == 'count' else link}"
        return self.subject if link == "identity" else self.phrase(key, rate=bool(self.spec.exposure))

    def step(self, move: Move) -> str:
        if move.kind == "percent" or (move.kind == "bend" and self.variables[move.variable].logged):
            return self.numbers.exact(move.size, PERCENT)
        if self.variables[move.variable].is_date and move.size == YEAR:
            return self.numbers.exact(1, self.numbers.unit(self.words.phrase("grammar.one_year")))
        return self.numbers.exact(move.size, self._step_unit(move.variable))

    def _step_unit(self, name: str) -> Unit:
        if self.variables[name].is_date:
            return self.numbers.unit(self.words.phrase("grammar.day"))
        return self.names.difference_unit(self.names.unit(name))

    def ends(self, move: Move, quoted: bool = True) -> dict[str, str]:
        variable = self.variables[move.variable]
        return {
            key: self.names.value(variable, value, quoted=quoted)
            for key, value in (("start", move.start), ("end", move.end))
        }

    def span(self, name: str, low: float, high: float, first: str = "low", second: str = "high") -> dict[str, str]:
        """The two ends of a range, with the unit said once."""
        variable = self.variables[name]
        return {first: self.names.value(variable, low, bare=True), second: self.names.value(variable, high)}

    def comparison(self, move: Move, *, steady: bool = True, comparative: bool = False) -> str:
        """`steady` says that every step does the same. `comparative` is for use after "higher" or "lower"."""
        name, variable = move.variable, self.variables[move.variable]
        slots = {"variable": self.names.label(name), "plural": self.names.is_plural(name), "comparative": comparative}
        if move.kind in ("between", "jump"):
            if name in self.model.design.siblings and not self._compared_group(move):
                members = next(group for group in self.model.design.categories if name in group)
                return self.phrase(
                    "comparison.member",
                    members=self.words.joined(
                        [self.phrase("grammar.quoted", text=self.names.label(m)) for m in members]
                    ),
                    **slots,
                )
            if group := self._compared_group(move):
                return self.phrase("comparison.groups", start=self._group(name, move.start), end=group, **slots)
            return self.phrase(f"comparison.{move.kind}", **self.ends(move), **slots)
        if move == Move(name, "step") and (one := self.names.counted(name)):
            return self.phrase("comparison.counted", one=one, steady=steady, **slots)
        unit = self._step_unit(name)
        single = unit.singular if unit.is_word and unit.multiple == move.size == 1 else ""
        if unit == PLAIN and move.size == 1 and move.kind != "percent":
            single = self.words.phrase("grammar.unit")
        measure = self.words.phrase("grammar.measure", unit=unit.plural)
        measured = slots | {"variable": self.names.label(name).removeprefix(measure)}
        if move.kind == "slope":
            return self.phrase(
                "comparison.slope", unit=single or (self.step(move) if unit != PLAIN else ""), **measured
            )
        if single and not steady and move.kind == "step" and not self.names.label(name).startswith(single):
            return self.phrase("comparison.once_unit", unit=single, **measured)
        if move.kind == "percent" or not steady:
            return self.phrase("comparison.higher", amount=self.step(move), **slots)
        if (unit == PLAIN and not single) or variable.is_date or self.names.label(name) in (unit.singular, unit.plural):
            return self.phrase("comparison.each_plain", amount=self.step(move), **slots)
        return self.phrase(
            "comparison.each_unit" if single else "comparison.each", unit=single, amount=self.step(move), **measured
        )

    def action(self, move: Move) -> str:
        label = self.names.label(move.variable)
        if group := self._compared_group(move):
            return self.phrase("action.groups", start=self._group(move.variable, move.start), end=group)
        if move.kind in ("between", "jump"):
            return self.phrase(f"action.{move.kind}", variable=label, **self.ends(move))
        return self.phrase("action.step", variable=label, amount=self.step(move))

    def short(self, move: Move) -> str:
        """A comparison as the name of a row."""
        label, variable = self.names.label(move.variable), self.variables[move.variable]
        if move.kind in ("between", "jump"):
            if move.kind == "between" and not variable.levels:
                return self.say(
                    "brief_label.range",
                    variable=label,
                    **self.span(move.variable, move.start, move.end, "start", "end"),
                )
            key = "groups" if all(self._group(move.variable, code) for code in (move.start, move.end)) else move.kind
            return self.say(f"brief_label.{key}", variable=label, **self.ends(move, quoted=False))
        return self.say("brief_label.step", variable=label, amount=self.step(move))

    def setting(self, name: str, value: float, listed: bool = False) -> str:
        """A variable at a value. Within a list, a colon would be one mark too many."""
        variable = self.variables[name]
        if group := self._group(name, value):
            return group
        key = "brief_label.setting" if listed else "brief_label.at"
        return self.phrase(key, variable=self.names.label(name), value=self.names.value(variable, value, quoted=listed))

    def _group(self, name: str, code: float) -> str | None:
        column = self.variables[name].column
        return self.names.group(name, column, int(code)) if isinstance(column, Coded) else None

    def _compared_group(self, move: Move) -> str:
        """The group that a move leads to, if it compares two named groups."""
        between = move.kind == "between"
        return (between and self._group(move.variable, move.start) and self._group(move.variable, move.end)) or ""

    def where(self, at: At) -> str:
        groups = {name: group for name in at if (group := self._group(name, at[name]))}
        # Only where every variable is set can a clause speak of "every other" one.
        crowded = len(at) > MOST_CLAUSES and len(at) >= len(self.variables) - 1
        by_value: dict[str, list[str]] = defaultdict(list)
        for name in (name for name in at if name not in groups):
            by_value[self._anchor(name, at[name], crowded)].append(name)
        if {"where.others_zero", "where.others_mean"} <= by_value.keys():
            for name in by_value.pop(min(CATCH_ALL[:2], key=lambda key: len(by_value[key]))):
                by_value[self._anchor(name, at[name], crowded=False)].append(name)
        clauses = [self.clause(names, text) for text, names in by_value.items() if text not in CATCH_ALL]
        clauses += [self.phrase(key) for key in by_value if key in CATCH_ALL]
        # A clause that lists variables has its own "and", so a comma keeps the clauses apart.
        if len(clauses) == 2 and any(len(names) > 1 for text, names in by_value.items() if text not in CATCH_ALL):
            clauses[0] += self.words.phrase("where.pause")
        among = self.words.joined(list(groups.values()), 200)
        if len(groups) > 1:
            among = self.phrase("where.all_groups", groups=among)
        key = "where.both" if groups and clauses else "where.groups" if groups else "where.conditions"
        return self.phrase(key, groups=among, clauses=self.words.joined(clauses, 200)) if at else ""

    def clause(self, names: list[str], value: str) -> str:
        plural = len(names) > 1 or self.names.is_plural(names[0])
        return self.phrase("where.clause", variable=self.names.labels(names, 200), value=value, plural=plural)

    @property
    def on_average(self) -> str:
        return self.phrase("where.averaged", probability=self.model.outcome.kind == "binary")

    def _anchor(self, name: str, value: float, crowded: bool) -> str:
        """A value's text, or the key of a clause that covers many variables at once."""
        variable = self.variables[name]
        if variable.levels and (value or self.names.value(variable, value) != "0"):
            return "where.others_reference" if crowded and not value else self.names.value(variable, value, quoted=True)
        if value == variable.centre and value not in variable.at and not variable.levels:
            slots = {"plural": self.names.is_plural(name), "logged": variable.logged}
            return (
                "where.others_mean"
                if crowded
                else self.phrase("where.mean", value=self.names.value(variable, value), **slots)
            )
        if value == 0 and not variable.is_date:
            return "where.others_zero" if crowded else self.phrase("where.zero")
        return self.names.value(variable, value)

    def unit(self, scale: Scale) -> Unit:
        """Of a difference."""
        units = {"units": self.names.difference_unit(self.outcome_unit), "percent": PERCENT, "points": POINTS}
        return units.get(scale, PLAIN)

    def amounts(self, estimate: Estimate, scale: Scale) -> dict[str, Any]:
        """Every way in which a sentence may quote an estimate."""
        unit = self.unit(scale)
        own, places = effect_places(estimate, 2 if scale == "odds_ratio" and estimate.value < 10 else None)
        number = self.numbers.amount

        def between(key: str, low: float, high: float) -> str:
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
            "proportional": scale == "percent",
        }

    def signed(self, effect: Effect) -> str:
        """An estimate and its interval, for the middle of a sentence."""
        slots = self.amounts(effect.estimate, effect.scale)
        return slots["signed"] + (f" ({slots['signed_interval']})" if slots["signed_interval"] else "")

    @property
    def level_unit(self) -> Unit:
        return CHANCE if self.model.outcome.kind == "binary" else self.outcome_unit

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
            "group": self._compared_group(move),
            "action": self.action(move),
            "where": self.where(effect.at) or (self.on_average if effect.averaged else ""),
        }
