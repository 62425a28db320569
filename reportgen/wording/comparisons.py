"""The phrases that say what is compared with what, and where."""

from collections import defaultdict

from reportgen.design.columns import Coded
from reportgen.design.variables import YEAR, Variable
from reportgen.effects.moves import At, Move
from reportgen.wording.numbers import PERCENT, PLAIN, Unit
from reportgen.wording.subjects import Subjects

MOST_CLAUSES = 6
CATCH_ALL = ("where.others_zero", "where.others_mean", "where.others_reference")


class Comparisons(Subjects):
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
            end, start = self.named_groups(move)
            if end:
                return self.phrase("comparison.groups", start=start, end=end, **slots)
            if name in self.model.design.siblings:
                members = next(group for group in self.model.design.categories if name in group)
                return self.phrase(
                    "comparison.member",
                    members=self.words.joined(
                        [self.phrase("grammar.quoted", text=self.names.label(m)) for m in members]
                    ),
                    **slots,
                )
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
        end, start = self.named_groups(move)
        if end:
            return self.phrase("action.groups", start=start, end=end)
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
            key = "groups" if all(self.named_groups(move)) else move.kind
            return self.say(f"brief_label.{key}", variable=label, **self.ends(move, quoted=False))
        return self.say("brief_label.step", variable=label, amount=self.step(move))

    def setting(self, name: str, value: float, listed: bool = False) -> str:
        """A variable at a value. Within a list, a colon would be one mark too many."""
        variable = self.variables[name]
        if group := self._group(name, value):
            return group
        key = "brief_label.setting" if listed else "brief_label.at"
        return self.phrase(key, variable=self.names.label(name), value=self.names.value(variable, value, quoted=listed))

    def level_name(self, variable: Variable, code: float) -> str:
        """For a legend or a row. A bare "1" or "yes" says nothing, so it comes with its variable."""
        telling = variable.spec.levels or variable.spec.groups or len(variable.levels) > 2
        return self.names.value(variable, code) if telling else self.setting(variable.name, code)

    def _group(self, name: str, code: float) -> str | None:
        column = self.variables[name].column
        return self.names.group(name, column, int(code)) if isinstance(column, Coded) else None

    def named_groups(self, move: Move) -> tuple[str, str]:
        """The group that a move leads to and the one that it leaves, if both have names."""
        end, start = (
            self._group(move.variable, code) if move.kind == "between" else "" for code in (move.end, move.start)
        )
        return (end, start) if end and start else ("", "")

    def where(self, at: At, at_zero_offset: bool = False) -> str:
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
        if at_zero_offset:
            clauses.append(self.phrase("where.no_offset"))
        # A clause that lists variables has its own "and", so a comma keeps the clauses apart.
        if len(clauses) == 2 and any(len(names) > 1 for text, names in by_value.items() if text not in CATCH_ALL):
            clauses[0] += self.words.phrase("where.pause")
        among = self.words.joined(list(groups.values()), 200)
        if len(groups) > 1:
            among = self.phrase("where.all_groups", groups=among)
        key = "where.both" if groups and clauses else "where.groups" if groups else "where.conditions"
        return self.phrase(key, groups=among, clauses=self.words.joined(clauses, 200)) if groups or clauses else ""

    def clause(self, names: list[str], value: str) -> str:
        plural = len(names) > 1 or self.names.is_plural(names[0])
        return self.phrase("where.clause", variable=self.names.labels(names, 200), value=value, plural=plural)

    @property
    def on_average(self) -> str:
        return self.phrase("where.averaged", probability=self.model.meaning.is_chance)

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
