"""The phrases that say what is compared with what, and where."""

import re
from collections import defaultdict

from reportgen.design.columns import Coded, typed_number
from reportgen.design.panel import TREATMENT
from reportgen.design.variables import YEAR, Variable
from reportgen.effects.moves import At, Move
from reportgen.effects.readings import Reading
from reportgen.wording.numbers import MINUS, PERCENT, PLAIN, Unit
from reportgen.wording.subjects import Subjects

MOST_CLAUSES = 6
PROPER_NAME = re.compile("[A-Z][a-z]{2}")  # Chicago can stand for its cases, and “3rd” or N can't
CATCH_ALL = ("where.others_zero", "where.others_mean", "where.others_reference")


class Comparisons(Subjects):
    def step(self, move: Move) -> str:
        if move.kind == "percent" or (move.kind == "bend" and self.variables[move.variable].logged):
            return self.numbers.exact(move.size, PERCENT)
        if self.variables[move.variable].is_date and move.size == YEAR:
            return self.numbers.exact(1, self._year)
        return self.numbers.exact(move.size, self._step_unit(move.variable))

    @property
    def _year(self) -> Unit:
        return self.numbers.unit(self.words.phrase("grammar.one_year"))

    def _step_unit(self, name: str) -> Unit:
        if self.variables[name].is_date:
            return self.numbers.unit(self.words.phrase("grammar.day"))
        if not self.names.unit_of(self.variables[name]).grouping:
            return self._year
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

    def comparison(self, move: Move, *, steady: bool = True, comparative: bool = False, named: bool = True) -> str:
        """`steady` says that every step does the same. `comparative` is for use after "higher" or "lower".

        A level, or a step with a unit, need not be `named` by its variable where that has just been named.
        """
        name, variable = move.variable, self.variables[move.variable]
        slots = {
            "variable": self.names.noun(name),
            "plural": self._is_plural(name),
            "comparative": comparative,
            "named": named,
        }
        if name == TREATMENT:
            return self.phrase("comparison.treatment", **slots)
        if move.kind == "apart":
            group = self.level_phrase(name, move.end, named)
            alone = group == self.names.value(variable, move.end, quoted=True) or group.endswith(tuple("0123456789"))
            where = self.phrase("comparison.at_level", group=group) if alone else self.where({name: move.end})
            return self.phrase("comparison.apart", group=group, where=where, **slots)
        if move.kind == "jump" or (move.kind == "between" and not variable.levels):
            key = "comparison.jump" if move.kind == "jump" else "comparison.between"
            key = "comparison.times" if self.names.is_time(name) and move.kind == "between" else key
            return self.phrase(key, date=variable.is_date, **self.ends(move), **slots)
        if move.kind == "between":
            return self._between_levels(move, slots)
        if move.kind == "step" and (variable.is_date or not self.names.unit_of(variable).grouping):
            amount = (
                self.phrase("comparison.a_year")
                if self.step(move) == self.numbers.exact(1, self._year)
                else self.step(move)
            )
            return self.phrase("comparison.later", amount=amount, time=self.names.is_time(name), **slots)
        if move.kind == "step" and (forms := self.names.counted(name)):
            many = "" if move.size == 1 else f"{self.numbers.exact(move.size, PLAIN)} {forms[1]}"
            amount = self.numbers.exact(move.size, PLAIN)
            return self.phrase("comparison.counted", one=forms[0], many=many, amount=amount, steady=steady, **slots)
        unit = self._step_unit(name)
        single = unit.singular if unit.is_word and unit.multiple == move.size == 1 else ""
        if unit == PLAIN and move.size == 1 and move.kind != "percent":
            single = self.words.phrase("grammar.unit")
        measure = self.words.phrase("grammar.measure", unit=unit.plural)
        measured = slots | {"variable": self.names.noun(name).removeprefix(measure)}
        if move.kind == "slope":
            return self.phrase(
                "comparison.slope", unit=single or (self.step(move) if unit != PLAIN else ""), **measured
            )
        if single and not steady and move.kind == "step" and not self.names.label(name).startswith(single):
            return self.phrase("comparison.once_unit", unit=single, **measured)
        plain = unit == PLAIN and move.size > 1 and move.kind == "step"
        amount = f"{self.step(move)} {self.words.phrase('grammar.units')}" if plain else self.step(move)
        if (move.kind, move.size) == ("percent", 100):
            return self.phrase("comparison.doubled", **slots)
        if move.kind == "percent" or not steady:
            return self.phrase("comparison.higher", amount=amount, **slots)
        crowded = named and (" of " in str(measured["variable"]) or " " in unit.singular)
        countable = (single or unit.is_word or unit.symbol) and not crowded
        if not countable or variable.is_date or self.names.label(name) in (unit.singular, unit.plural):
            return self.phrase("comparison.each_plain", amount=amount, **slots)
        return self.phrase(
            "comparison.each_unit" if single else "comparison.each",
            unit=single,
            amount=self.step(move),
            **measured | {"named": named or not unit.is_word},
        )

    def _between_levels(self, move: Move, slots: dict[str, object]) -> str:
        name, variable = move.variable, self.variables[move.variable]
        end, start = self.named_groups(move)
        bare = slots | {"variable": self.names.label(name)}
        if end:
            return self.phrase("comparison.groups", start=self.echoed(start, end), end=end, **slots)
        if name in self.model.design.siblings:
            members = next(group for group in self.model.design.categories if name in group)
            quoted = [self.phrase("grammar.quoted", text=self.names.label(member)) for member in members]
            return self.phrase(
                "comparison.member", members=self.words.joined(quoted), count=self.words.counted(len(members)), **bare
            )
        if self.is_flag(name) and move.end:
            return self.phrase("comparison.flag", **slots | {"variable": self.names.thing(name)})
        assert isinstance(variable.column, Coded)
        first = variable.levels[0]
        dated = self.names.is_time(name) and (
            variable.is_date or (self.names.value(variable, 0)[:4].isdigit() and len(self.names.value(variable, 0)) > 3)
        )
        if self.names.is_month(name, variable.column) or (dated and not variable.cuts):
            return self.phrase("comparison.times", date=variable.is_date, **self.ends(move, quoted=False), **slots)
        numbered = not (variable.column.labels or isinstance(first, str))
        alone = not slots["named"] and all(PROPER_NAME.match(end) for end in self.ends(move).values())
        if variable.cuts or variable.spec.levels or self.is_yes_or_no(name) or not (numbered or alone):
            return self.phrase("comparison.between", **self.ends(move), **slots)
        return self.phrase("comparison.named", numbered=numbered, **self.ends(move), **bare)

    def echoed(self, group: str, after: str) -> str:
        """After "workers who smoke", "workers who do not" become "those who do not"."""
        noun, _, rest = group.partition(" ")
        qualified = rest.partition(" ")[0] in self.words.listed("grammar.qualifiers") or re.match(
            r"\w+ (by|in|on|with) ", rest
        )
        those = self.words.phrase("grammar.those")
        return f"{those} {rest}" if those and qualified and after.startswith(f"{noun} ") else group

    def sides(self, name: str, start: float, end: float) -> dict[str, str]:
        """Where two values hold, for a sentence that gives the end first."""
        variable, (after, group) = self.variables[name], self.named_groups(Move(name, "between", start=start, end=end))
        if self.is_flag(name) and end:
            again = self.phrase("where.the_rest")
        elif group:
            again = self.phrase("where.groups", groups=self.echoed(group, after))
        else:
            plural, value = self._is_plural(name), self.names.value(variable, start, quoted=True)
            if relative := start in variable.around_mean != variable.at and self.names.config.style == "apa":
                value = self._anchor(name, start, crowded=False)
            level = bool(variable.levels) or relative or not (variable.spec.unit or plural)
            again = self.phrase("where.again", value=value, level=level, plural=plural)
        return {"start_where": again, "end_where": self.where({name: end})}

    def is_yes_or_no(self, name: str) -> bool:
        column = self.variables[name].column
        return isinstance(column, Coded) and [typed_number(text) for text in column.texts] == [0, 1]

    def _is_plural(self, name: str) -> bool:
        """The bare name of a category is a name, whatever its ending."""
        return self.names.is_plural(name) and bool(self.variables[name].spec.label or not self.variables[name].levels)

    def is_flag(self, name: str) -> bool:
        return self.names.is_thing(name) and not self.variables[name].cuts and self.is_yes_or_no(name)

    def level_phrase(self, name: str, code: float, named: bool = False) -> str:
        """One level, to follow "for". A bare number would not do."""
        value = self.names.value(self.variables[name], code, quoted=True)
        return self._group(name, code) or self.phrase(
            "comparison.level",
            variable=self.names.label(name),
            value=value,
            named=named or not PROPER_NAME.match(value),
        )

    def action(self, move: Move) -> str:
        label = self.names.noun(move.variable)
        end, start = self.named_groups(move)
        if end:
            return self.phrase("action.groups", start=start, end=end)
        if move.kind in ("between", "jump"):
            return self.phrase(
                "action.jump" if move.kind == "jump" else "action.between", variable=label, **self.ends(move)
            )
        return self.phrase("action.step", variable=label, amount=self.step(move))

    def short(self, move: Move) -> str:
        """A comparison as the name of a row."""
        label, variable = self.names.label(move.variable), self.variables[move.variable]
        if move.kind == "apart":
            return self.say("brief_label.apart", variable=label, end=self.names.value(variable, move.end))
        if move.kind == "jump":
            return self.say("brief_label.jump", variable=label, **self.ends(move))
        if move.kind != "between":
            return self.say("brief_label.step", variable=label, amount=self.step(move))
        if not variable.levels:
            ends = self.span(move.variable, move.start, move.end, "start", "end")
            return self.say("brief_label.range", variable=label, **ends)
        key = "brief_label.groups" if all(self.named_groups(move)) else "brief_label.between"
        return self.say(
            "brief_label.flag" if self.is_flag(variable.name) else key, variable=label, **self.ends(move, quoted=False)
        )

    def setting(self, name: str, value: float, listed: bool = False) -> str:
        """A variable at a value. Within a list, a colon would be one mark too many."""
        variable = self.variables[name]
        if group := self._group(name, value):
            return group
        if self.names.config.style == "apa" and value in variable.around_mean != variable.at:
            sign = "" if value == variable.mean else "+" if value > variable.mean else MINUS
            return self.phrase(
                "brief_label.sd", variable=self.names.label(name), value=self.names.value(variable, value), sign=sign
            )
        key = "brief_label.setting" if listed else "brief_label.at"
        return self.phrase(key, variable=self.names.label(name), value=self.names.value(variable, value, quoted=listed))

    def level_name(self, variable: Variable, code: float) -> str:
        """For a legend or a row. A bare "1" or "yes" says nothing, so it comes with its variable."""
        telling = variable.spec.levels or variable.spec.groups or len(variable.levels) > 2
        return self.names.value(variable, code) if telling else self.setting(variable.name, code)

    def level_alone(self, variable: Variable, code: float) -> str:
        """Beneath a heading that names the variable."""
        if self.is_flag(variable.name):
            return self.phrase("table.yes" if code else "table.no")
        return self.names.value(variable, code)

    def term(self, reading: Reading) -> str:
        """A coefficient's name, within its own equation."""
        if reading.is_cutpoint and (view := self.of(reading.view)):
            lower, upper = (view.category(view.model.outcome.modelled + shift, quoted=False) for shift in (-1, 0))
            return self.phrase("model.cutpoint", lower=lower, upper=upper)
        return self.names.column(self.model.design, reading.column, self.model.setup.definitions)

    def equation(self, reading: Reading) -> str:
        """Which one a coefficient belongs to, if the model has several."""
        if not reading.view or reading.is_cutpoint:
            return ""
        return self.say(
            "brief_label.groups", end=self.of(reading.view).category(quoted=False), start=self.category(0, quoted=False)
        )

    def full_term(self, reading: Reading) -> str:
        equation = self.equation(reading)
        return (
            self.phrase("brief_label.at", variable=equation, value=self.term(reading))
            if equation
            else self.term(reading)
        )

    def second_level(self, variable: Variable) -> str:
        """What is counted of a variable with two levels."""
        plain = self.is_yes_or_no(variable.name) and not (variable.spec.levels or variable.spec.groups)
        known = variable.spec.label or not isinstance(variable.levels[0], float)
        return (
            self.names.heading(variable.name)
            if plain and known and not self.names.is_kind(variable.name)
            else self.setting(variable.name, 1)
        )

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
        flags = {
            name: self.phrase("where.flag", variable=self.names.thing(name), marked=at[name])
            for name in at
            if self.is_flag(name) and len(at) <= MOST_CLAUSES
        }
        if len(at) == len(flags) == 1 and not at_zero_offset:
            return "".join(flags.values())
        groups = {name: group for name in at if (group := self._group(name, at[name]))}
        if len(groups) > 1:  # no phrase joins any two names of groups well, but a bare code is worse
            groups = {name: group for name, group in groups.items() if self._is_bare_code(name, at[name])}
        if len(at) == 1 and not groups and not at_zero_offset and (only := self.variables[next(iter(at))]).levels:
            value = self.names.value(only, at[only.name], quoted=True)
            return self.phrase("where.conditions", clauses=self.clause([only.name], value))
        # Only where every variable is set can a clause speak of "every other" one.
        crowded = len(at) > MOST_CLAUSES and len(at) >= len(self.variables) - 1
        by_value: dict[str, list[str]] = defaultdict(list)
        for name in (name for name in at if name not in {*groups, *flags}):
            by_value[self._anchor(name, at[name], crowded)].append(name)
        if {"where.others_zero", "where.others_mean"} <= by_value.keys():
            for name in by_value.pop(min(CATCH_ALL[:2], key=lambda key: len(by_value[key]))):
                by_value[self._anchor(name, at[name], crowded=False)].append(name)
        clauses = [self.clause(names, text) for text, names in by_value.items() if text not in CATCH_ALL]
        named = {
            bool(self.variables[name].levels)
            for name in at
            if not any(name in by_value.get(key, ()) for key in CATCH_ALL)
        }
        clauses += [self.phrase(key, other=(key == CATCH_ALL[2]) in named) for key in by_value if key in CATCH_ALL]
        if at_zero_offset:
            clauses.append(self.phrase("where.no_offset"))
        # A clause that lists variables has its own "and", so a comma keeps the clauses apart.
        if len(clauses) == 2 and any(len(names) > 1 for text, names in by_value.items() if text not in CATCH_ALL):
            clauses[0] += self.words.phrase("where.pause")
        among = self.names.all_of([*groups.values()])
        if flags:
            among = f"{among or self.names.cases} {self.words.joined([*flags.values()])}"
        key = "where.both" if among and clauses else "where.groups" if among else "where.conditions"
        return self.phrase(key, groups=among, clauses=self.words.joined(clauses, 200)) if among or clauses else ""

    def _is_bare_code(self, name: str, code: float) -> bool:
        return self.names.value(self.variables[name], code, quoted=True).isdigit()

    def clause(self, names: list[str], value: str) -> str:
        plural = len(names) > 1 or self._is_plural(names[0])
        return self.phrase("where.clause", variable=self.names.labels(names, 200), value=value, plural=plural)

    @property
    def on_average(self) -> str:
        return self.phrase("where.averaged")

    def _anchor(self, name: str, value: float, crowded: bool) -> str:
        """A value's text, or the key of a clause that covers many variables at once."""
        variable = self.variables[name]
        if variable.levels and (value or self.names.value(variable, value) != "0"):
            return "where.others_reference" if crowded and not value else self.names.value(variable, value, quoted=True)
        if not variable.levels and abs(abs(value - variable.mean) - variable.sd) < 1e-12 * variable.sd:
            return self.phrase(
                "where.sd",
                value=self.names.value(variable, value),
                above=value > variable.mean,
                plural=self.names.is_plural(name),
            )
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
