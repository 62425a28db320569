"""The user's own words for columns, levels, values and terms."""

import re
from collections.abc import Mapping, Sequence
from itertools import pairwise

from babel.dates import format_date, get_day_names, get_month_names, get_quarter_names

from reportgen.config.model import ModelConfig
from reportgen.config.schema import Config
from reportgen.design.algebra import resolve
from reportgen.design.bands import Cut
from reportgen.design.bases import is_raw
from reportgen.design.columns import Coded, level_text, moment, same_level
from reportgen.design.matrix import Design
from reportgen.design.panel import TREATMENT
from reportgen.design.periods import SECONDS, Calendar
from reportgen.design.terms import Factor
from reportgen.design.variables import Variable
from reportgen.errors import located
from reportgen.syntax.timing import Timed, is_season, timed
from reportgen.syntax.tree import Call, Constant, Name, Node, rewrite, shortened, show, unwrap
from reportgen.wording.catalogue import Catalogue, capitalised, check_override, is_retired
from reportgen.wording.numbers import MINUS, SUPERSCRIPTS, Numbers, Unit, places_for

SIGNS = {" == ": " = ", " >= ": " ≥ ", " <= ": " ≤ ", " * ": " × "}
TIMED = {"lag": "timed.lag", "diff": "timed.diff", "growth": "timed.growth", "year": "timed.year"}
TIMED |= {"month": "timed.month", "quarter": "timed.quarter", "weekday": "timed.weekday"}
PERIODS = {"day": "period.day", "week": "period.week", "month": "period.month", "quarter": "period.quarter"}
PERIODS |= {"year": "period.year", "period": "period.period"}
NUMERAL = re.compile(r"(?<![\0\w])\d+(?:\.\d+)?(?:e[-+]\d+)?")
INTERVAL = re.compile(r"([(\[])(-?\d+(?:\.\d+)?), ?(-?\d+(?:\.\d+)?)([)\]])")
OPERATOR = re.compile(r"\b(?:and|or|not|in|missing)\b")


def _head(words: list[str], prepositions: list[str]) -> str:
    """The word before any preposition or participle: "days" in "days of leave" and in "days worked"."""
    ends = (before for before, word in pairwise(words) if word in prepositions or re.search("..[^e]ed$", word))
    return next(ends, words[-1])


class Names:
    def __init__(
        self, config: Config, file_labels: Mapping[str, str] | None = None, calendar: Calendar | None = None
    ) -> None:
        overrides = {key: text for key, text in config.wording.items() if not is_retired(key, text)}
        for key, text in overrides.items():
            with located(config.place("wording", key)):
                check_override(key, text)
        self.config, self.file_labels, self.calendar = config, file_labels or {}, calendar
        self.words = Catalogue(config.language, config.template, overrides)
        self.numbers = Numbers(self.words, config.language, config.style)
        self.words.common["confidence"] = self.numbers.exact(round(100 * config.confidence, 6), Unit())
        self.cases = config.cases or self.words.phrase("grammar.cases")
        self._units: dict[str, Unit] = {}

    def label(self, name: str) -> str:
        if name == TREATMENT:
            return self.words.phrase("treatment.label")
        if label := self.config.variable(name).label:
            return label
        if made := self._timed(name):
            return self._timed_label(made)
        if stored := self.file_labels.get(name, "").strip():
            # Files capitalise labels as headings, and sentences need them as they would stand mid-sentence.
            titled = all(word[1:] == word[1:].lower() for word in stored.split())
            return stored.lower() if titled and not self.words.phrase("grammar.capital_nouns") else stored
        return re.sub(r"(?<=[^\W_])_(?=[^\W\d_])", " ", name)

    def _timed(self, name: str) -> Timed | None:
        return made if (made := timed(name)) and (self.calendar or not made.looks_back) else None

    def _timed_label(self, made: Timed) -> str:
        first, _, rest = (label := self.label(made.column)).partition(" ")
        bare = rest if rest and first in self.words.listed("grammar.articles") else label
        slots = {
            "one": made.periods == 1,
            "nested": bool(timed(made.column)),
            "periods": self.periods(made.periods),
            "count": self.words.counted(made.periods),
        }
        return self.words.phrase(TIMED[made.function], variable=self.with_article(label), bare=bare, **slots)

    def periods(self, count: int) -> str:
        """The word for one period of the data, or for several."""
        return self.words.phrase(PERIODS[self.calendar.noun if self.calendar else "period"], one=count == 1)

    def period(self, period: float, short: bool = False) -> str:
        assert self.calendar
        start, noun = self.calendar.start(period), self.calendar.noun
        if self.calendar.tick == "number":
            number = self.numbers.exact(start, Unit(grouping=False))
            return (
                number
                if short
                else self.words.phrase("brief_label.setting", variable=self.label(self.calendar.column), value=number)
            )
        if self.calendar.tick == "month":
            pattern = {"year": "y", "quarter": "QQQ y"}.get(noun, "MMM y" if short else "MMMM y")
            return format_date(moment(start), pattern, self.config.language)
        time = f" {moment(start):%H:%M}" if self.calendar.tick == "second" and self.calendar.step < SECONDS else ""
        return (
            self.words.phrase("period.week_of", date=self.date(start))
            if noun == "week" and not short
            else self.date(start) + time
        )

    def when(self, period: float) -> str:
        """With its preposition."""
        dated = self.calendar and self.calendar.tick in ("second", "workday") and self.calendar.noun != "week"
        noun = self.calendar.noun if self.calendar else ""
        slots = {"dated": dated, "year": noun == "year", "week": noun == "week", "plain": noun == "period"}
        return self.words.phrase("period.when", period=self.period(period), **slots)

    def mention(self, label: str) -> str:
        """A label as a name within a sentence, which a language with cases sets in quotation marks."""
        return self.words.phrase("grammar.name", label=self.with_article(label))

    def with_article(self, label: str) -> str:
        """As "number of arrests" and "crime rate" need, and "years of schooling" does not."""
        words, needing = label.split(), self.words.listed("grammar.needs_article")
        if len(words) < 2 or not needing or words[0] in ("the", "a", "an") or self.is_plural_text(label):
            return label
        needs = _head(words, self.words.listed("grammar.prepositions")) in needing or "of" in words[1:3]
        return self.words.phrase("grammar.article") + label if needs else label

    def noun(self, name: str) -> str:
        return self.with_article(self.label(name))

    def heading(self, name: str) -> str:
        """With no article."""
        first, _, rest = self.label(name).partition(" ")
        return capitalised(rest if rest and first in self.words.listed("grammar.articles") else self.label(name))

    def labels(self, names: tuple[str, ...] | list[str], most: int = 8) -> str:
        return self.words.joined([self.mention(self.label(name)) for name in names], most)

    def is_plural(self, name: str) -> bool:
        if (declared := self.config.variable(name).plural) is not None:
            return declared
        if made := self._timed(name):
            return made.function == "lag" and self.is_plural(made.column)
        return self.is_plural_text(self.label(name))

    def is_plural_text(self, label: str) -> bool:
        head = _head(re.split(r"[(,]", label)[0].split() or [""], self.words.listed("grammar.prepositions"))
        plural, singular = (
            tuple(self.words.listed(key)) for key in ("grammar.plural_endings", "grammar.singular_endings")
        )
        # A short name such as `vs` or `ses` is an abbreviation, not a plural.
        return len(head) > 3 and head.lower().endswith(plural) and not head.lower().endswith(singular)

    def _typed_unit(self, name: str) -> Unit:
        if name not in self._units:
            spec = self.config.variable(name)
            self._units[name] = self.numbers.unit(spec.unit, spec.unit_plural)
        return self._units[name]

    def unit(self, name: str) -> Unit:
        """None where the label says it already."""
        unit = self._typed_unit(name)
        return Unit() if self.counted(name) or self.label(name).endswith(f" of {unit.plural}") else unit

    def counted(self, name: str) -> tuple[str, str] | None:
        """Where a label names what it counts, as "doctor visits" and "number of children" do: one of them, and many."""
        unit, label = self._typed_unit(name), self.label(name)
        words = label.removeprefix(self.words.phrase("grammar.number_of")).split()
        if not unit.name and words and len(words) < len(label.split()) and self.is_plural_text(" ".join(words)):
            unit = self.numbers.unit(_head(words, self.words.listed("grammar.prepositions")))
        place = next((index for index, word in enumerate(words) if word == unit.plural), None)
        if place is None and words[-1:] == [unit.singular] and len(words) < len(label.split()):
            place = len(words) - 1
        if place is None or "of" in words[:place] or not unit.is_word or unit.multiple != 1:
            return None
        one, many = (" ".join([*words[:place], form, *words[place + 1 :]]) for form in (unit.singular, unit.plural))
        return one, many

    def one_of(self, exposure: Node) -> str:
        """What a rate is per."""
        if isinstance(exposure, Name):
            unit, counted = self._typed_unit(exposure.name), self.counted(exposure.name)
            if counted or (unit.singular and not unit.symbol and unit.multiple == 1):
                return counted[0] if counted else unit.singular
        return self.words.phrase("grammar.unit_of", variable=self.expression(exposure))

    def is_thing(self, name: str) -> bool:
        """Whether a label names what a case could have or lack, and not a kind or a state."""
        spec = self.config.variable(name)
        state = self.label(name).endswith("ed") and not self.label(name).startswith(("a ", "an "))
        return bool(spec.label) and not (self.is_kind(name) or state or spec.levels or spec.groups or spec.unit)

    def is_kind(self, name: str) -> bool:
        return self.label(name).endswith(tuple(self.words.listed("grammar.not_things")))

    def thing(self, name: str) -> str:
        return self.noun(name).removeprefix(self.words.phrase("grammar.having"))

    def many(self, name: str) -> str:
        """The groups that a column marks, in the plural."""
        unit = self.numbers.unit(self.label(name))
        return self.words.phrase(
            "grammar.groups_of", plural=unit.plural if unit.is_word else "", variable=self.label(name)
        )

    def is_time(self, name: str) -> bool:
        """Whether a column is simply when a row happened."""
        return name == self.config.data.time or self.label(name).lower() in self.words.listed("grammar.times")

    def unit_of(self, variable: Variable) -> Unit:
        """Calendar years are written with no thousands mark."""
        years = variable.whole and variable.low >= 1500 and variable.high <= 2200
        unit = self.unit(variable.name)
        named = f"{unit.singular} {variable.name} {self.label(variable.name)}".lower()
        return (
            Unit(grouping=False)
            if years and not unit.symbol and any(word in named for word in self.words.listed("grammar.year"))
            else unit
        )

    @property
    def numbers_models(self) -> bool:
        """Only an appendix introduces the models by number, so elsewhere they go by their titles."""
        return self.config.template == "appendix" or "methods" in (self.config.sections or ())

    def model(self, spec: ModelConfig) -> str:
        if not (self.config.models[1:] or self.numbers_models):
            return self.words.phrase("model.lone")
        if spec.title and not self.numbers_models:
            return self.words.phrase("model.titled", title=spec.title)
        return self.words.phrase("model.name", number=self.number(spec))

    def number(self, spec: ModelConfig) -> int:
        return [model.name for model in self.config.models].index(spec.name) + 1

    def models(self, specs: list[ModelConfig]) -> str:
        numbers = sorted(map(self.number, specs))
        if len(numbers) > 2 and numbers == list(range(numbers[0], numbers[-1] + 1)):
            return self.words.phrase("table.models_range", first=numbers[0], last=numbers[-1])
        if len(numbers) == 1:
            return self.model(specs[0])
        return self.words.phrase("table.models_list", numbers=self.words.joined(list(map(str, numbers)), most=200))

    def group_title(self, group: str) -> str:
        """One value of the `by` column."""
        return self.level(self.config.by or "", Coded(None, (group,)), 0)

    def date(self, day: float) -> str:
        if abs(day) > 2_000_000:
            return self.numbers.count(day)
        return format_date(moment(day), self.words.texts["number.date"], self.config.language)

    def group(self, name: str, column: Coded, code: int) -> str | None:
        """The plural name of the cases at a level, if the config gives one."""
        return self._listed(self.config.variable(name).groups, column, code)

    def _listed(self, table: Mapping[str, str], column: Coded, code: int) -> str | None:
        known = (column.levels[code], *column.labels[code : code + 1])
        if column.levels[code] in table:
            return table[str(column.levels[code])]
        alike = (typed for typed in table if any(same_level(level, typed) for level in known))
        return next((table[typed] for typed in alike if column.find(typed) == code), None)

    def level(self, name: str, column: Coded, code: int, quoted: bool = False, dated: bool = False) -> str:
        """Within a sentence, raw text that is no name is quoted, since words such as "other" would mislead."""
        if name == TREATMENT:
            return self.words.phrase("treatment.after" if code else "treatment.before")
        spec, level = self.config.variable(name), column.levels[code]
        if label := self._listed(spec.levels, column, code) or (None if quoted else self.group(name, column, code)):
            return label
        if is_season(name) and not isinstance(level, str):
            return self._season(name, int(level))
        if self.is_month(name, column):
            return get_month_names(locale=self.config.language)[int(level)]
        if not (column.labels or isinstance(level, str)):
            return (
                self.date(level)
                if dated
                else level_text(level).replace("-", MINUS).replace(".", self.numbers.decimal_mark)
            )
        if quoted and not column.labels and str(level).casefold() in ("yes", "no"):
            return str(level).lower()
        if band := INTERVAL.fullmatch(str(level)):  # as cut() names its levels
            low, high = (self._numeral(float(end)) for end in (band[2], band[3]))
            return self.words.phrase(
                "band.interval", low=low, high=high, open_below=band[1] == "(", open_above=band[4] == ")"
            )
        text = column.labels[code] if column.labels else re.sub(r"(?<=[^\W\d_])_(?=[^\W_])", " ", str(level))
        return self.words.phrase("grammar.quoted", text=text) if quoted and not text[:1].isupper() else text

    def members(self, name: str, column: Coded, codes: Sequence[int]) -> str:
        """Some levels. Names speak for themselves, and a code needs its column."""
        texts = [self.level(name, column, code, quoted=True) for code in codes]
        joined = self.words.joined(texts, 5)
        named = all(re.match(r"[^\W\d_]{4}", text) for text in texts)
        return joined if named else self.words.phrase("brief_label.setting", variable=self.label(name), value=joined)

    def _season(self, name: str, number: int) -> str:
        locale = self.config.language
        if name.startswith("weekday"):
            return get_day_names(locale=locale)[number - 1]
        return (
            get_month_names("wide", locale=locale)
            if name.startswith("month")
            else get_quarter_names("abbreviated", locale=locale)
        )[number]

    def is_month(self, name: str, column: Coded) -> bool:
        named = set(re.findall(r"[^\W_]+", f"{name} {self.label(name)}".lower())) & set(
            self.words.listed("grammar.month")
        )
        return bool(named) and not column.labels and len(column.levels) > 9 and set(column.levels) <= set(range(1, 13))

    def value(self, variable: Variable, value: float, *, quoted: bool = False, bare: bool = False) -> str:
        if variable.cuts and not (isinstance(variable.column, Coded) and variable.column.labels):
            return self._band(variable, int(value))
        if isinstance(variable.column, Coded):
            return self.level(variable.name, variable.column, int(value), quoted, variable.is_date)
        if variable.is_date:
            return self.date(value)
        short = float(f"{value:.4g}")  # which single precision stores only nearly
        if value in variable.at or abs(value - short) <= 1e-7 * abs(value):
            return self.numbers.exact(value if value in variable.at else short, self.unit_of(variable), bare=bare)
        # A computed value is rounded by the variable's spread, and a mean or an end of the data keeps a digit more.
        digits = 3 if value in (variable.centre, variable.low, variable.high, *variable.around_mean) else 2
        places = max(places_for(variable.sd, 2), places_for(value, digits))
        return self.numbers.amount(value, places, self.unit_of(variable), bare=bare)

    def _band(self, variable: Variable, band: int) -> str:
        def side(key: str, cut: Cut) -> str:
            edge = self.date(cut.value) if variable.is_date else self.numbers.exact(cut.value, self.unit(variable.name))
            return self.words.phrase(key, value=edge, inclusive=cut.inclusive, date=variable.is_date)

        sides = [side("band.above", cut) for cut in variable.cuts[:band][-1:]] + [
            side("band.below", cut) for cut in variable.cuts[band:][:1]
        ]
        return self.words.phrase("band.between", above=sides[0], below=sides[1]) if len(sides) == 2 else sides[0]

    def expression(self, node: Node) -> str:
        """In labels and typeset signs."""
        labels: list[str] = []

        def placeholder(text: str) -> str:
            labels.append(text)
            return f"\0{len(labels) - 1}\0"

        def level(name: str, node: Node) -> Node:
            if isinstance(node, Constant):
                return Name(placeholder(self.level(name, Coded(None, (node.value,)), 0, quoted=True)))
            return node

        def name_levels(part: Node) -> Node:
            match part:
                case Call("==" | "!=" as sign, (Name(name), value)):
                    return Call(sign, (Name(name), level(name, value)))
                case Call("in", (left, Call(_, values))):
                    column = left.name if isinstance(left, Name) else ""
                    return Call("in", (left, Call("", tuple(level(column, value) for value in values))))
                case Call("not", (Call("missing", (Name(name),)),)):
                    return Name(placeholder(self.words.phrase("operator.known", variable=self.label(name))))
                case Call("center" | "scale" as how, (Name(name),)):
                    slots = {"variable": self.label(name), "scaled": how == "scale"}
                    return Name(placeholder(self.words.phrase("operator.centered", **slots)))
            return part

        def name_texts(part: Node) -> Node:
            return level("", part) if isinstance(part, Constant) and isinstance(part.value, str) else part

        # The user's words are lifted out first, so that only operators and numerals are translated.
        node = rewrite(rewrite(shortened(unwrap(node)), name_levels), name_texts)
        text = show(node, lambda name: name if "\0" in name else placeholder(self.label(name)))
        for typed, typeset in (
            SIGNS | {" != ": self.words.phrase("operator.other_than"), ", ": self.words.phrase("grammar.separator")}
        ).items():
            text = text.replace(typed, typeset)
        text = re.sub(r"\^(\d+)(?![.\de])", lambda power: power[1].translate(SUPERSCRIPTS), text)
        text = NUMERAL.sub(lambda found: self._numeral(float(found[0])), text).replace("-", MINUS)
        text = OPERATOR.sub(lambda found: placeholder(self.words.phrase(f"operator.{found[0]}")), text)
        return re.sub("\0(\\d+)\0", lambda found: labels[int(found[1])], text)

    def _numeral(self, value: float) -> str:
        """Four digits may be a year, so they get no thousands mark."""
        return self.numbers.exact(value, Unit(grouping=value >= 10_000))

    def all_of(self, groups: list[str]) -> str:
        """The cases that belong to every one of some groups."""
        if len(groups) < 2:
            return "".join(groups)
        rest, every = self.words.joined(groups[1:], 200), self.words.joined(groups, 200)
        quoted = self.words.joined([self.words.phrase("grammar.quoted", text=group) for group in groups], 200)
        simple = len(groups) == 2 and " " not in groups[1]  # "women who are smokers"
        slots = {"first": groups[0], "rest": rest, "groups": every, "quoted": quoted, "cases": self.cases}
        return self.words.phrase("where.all_groups", simple=simple, **slots)

    def factor(self, design: Design, factor: Factor, index: int | None, definitions: Mapping[str, Node]) -> str:
        """One column of a factor, or the whole factor if `index` is None."""
        variable, node = design.variables[factor.variables[0]], factor.written
        plain = factor.codes is not None or (factor.source == Name(variable.name) and not factor.basis)
        if plain and index is not None and variable.levels and (factor.codes or variable.levels == (0.0, 1.0)):
            code = factor.codes[index] if factor.codes else 1
            if factor.codes or variable.spec.levels or variable.spec.groups:
                return self.words.phrase(
                    "brief_label.at", variable=self.label(variable.name), value=self.value(variable, code)
                )
        if plain:
            return self.label(variable.name)
        if isinstance(node, Name) and self.config.variable(node.name).label:
            return self.label(node.name)
        if factor.basis and isinstance(node, Call):
            inner = self.expression(resolve(node.args[0], definitions))
            if index is None:
                return inner
            if is_raw(node):
                return inner + (str(index + 1).translate(SUPERSCRIPTS) if index else "")
            return self.words.phrase("model.basis", variable=inner, number=index + 1)
        return self.expression(resolve(node, definitions))

    def column(self, design: Design, column: int, definitions: Mapping[str, Node]) -> str:
        term, part = design.column_terms[column]
        factors = [
            self.factor(design, factor, index, definitions) for factor, index in zip(term.factors, part, strict=True)
        ]
        return " × ".join(factors) or self.words.phrase("model.intercept")

    def difference_unit(self, unit: Unit) -> Unit:
        """A difference between percentages is in points."""
        return Unit(multiple=unit.multiple, is_points=True) if unit.plural == "%" else unit
