"""What a model's sentences are about: its outcome as an average, a chance, a rate or a linear predictor."""

from copy import copy
from functools import cached_property
from typing import Self

from reportgen.cases.series import adds_up
from reportgen.design.columns import typed_number
from reportgen.design.variables import Variable
from reportgen.effects.engine import Model
from reportgen.syntax.tree import Call, Constant, Name
from reportgen.wording.names import Names
from reportgen.wording.numbers import PLAIN

# How a level is stated, where "the average weight is" would do less well than "weight averages".
VERBS = {"subject.level": "subject.averages", "subject.count": "subject.averages", "subject.log": "subject.typically"}


class Subjects:
    def __init__(self, names: Names, model: Model) -> None:
        self.names, self.model, self.words, self.numbers = names, model, names.words, names.numbers
        self.spec, self.variables, outcome = model.setup.spec, model.variables, model.outcome
        plain = isinstance(outcome.measured, Name)
        self.title = names.model(self.spec)
        self.outcome = names.label(outcome.name) if plain else names.expression(outcome.measured)
        self.outcome = self._event_name if outcome.durations else self.outcome
        self.outcome_unit = names.unit(outcome.name) if plain else PLAIN
        self.outcome_plural = plain and names.is_plural(outcome.name)
        # A chance, a rate or a hazard.
        self._derived = bool(outcome.levels or outcome.durations or model.setup.formula.hits or model.setup.exposure)
        self.plural = self.outcome_plural and not self._derived

    @property
    def _event_name(self) -> str:
        """A label such as "death" names the event, and "status" does not."""
        outcome = self.model.outcome
        spec, durations = self.names.config.variable(outcome.name), outcome.durations
        match outcome.measured:
            case Call("==", (Name(), Constant(str(level)))):
                return self.words.phrase("grammar.quoted", text=level)
        if durations and (level := spec.levels.get(durations.event, "")):
            return self.words.phrase("grammar.quoted", text=level)
        is_kind = self.outcome.lower().split()[-1] in self.words.listed("grammar.kinds")
        return self.outcome if spec.label and not is_kind else self.words.phrase("subject.the_event")

    def of(self, view: Model | None) -> Self:
        """The voice for another quantity of the same fit."""
        return type(self)(self.names, view) if view else self

    def category(self, code: int | None = None, quoted: bool = True) -> str:
        """A level of the outcome: by default, the one that the model speaks of."""
        outcome = self.model.outcome
        assert outcome.levels
        name = self.names.level(outcome.name, outcome.levels, outcome.modelled if code is None else code)
        return self.words.phrase("grammar.quoted", text=name) if quoted and not name.isdigit() else name

    @cached_property
    def _part(self) -> dict[str, object]:
        """The slots that say which category, or which time, the model speaks of."""
        outcome, slots = self.model.outcome, dict[str, object](outcome=self.outcome, plural=self.outcome_plural)
        if outcome.levels:
            slots["outcome"] = self.names.with_article(self.outcome)
            top = outcome.modelled == len(outcome.levels.levels) - 1
            return slots | {"level": self.category(), "reference": self.category(0), "top": top}
        slots["fatal"] = self.is_fatal
        return slots | {"time": "" if outcome.time is None else self.moment(outcome.time)}

    @property
    def is_fatal(self) -> bool:
        """Whether "survival" needs no qualifying."""
        return any(stem in self.outcome.lower() for stem in self.words.listed("grammar.deaths"))

    def moment(self, time: float) -> str:
        assert self.model.outcome.durations
        end = self.model.outcome.durations.end
        text = self.names.value(end, time)
        return text if self.names.unit(end.name).name else self.words.phrase("subject.moment", time=text)

    def including(self, *variables: Variable | None) -> Self:
        """The same voice, able to speak of columns that are not among the model's predictors."""
        wider = copy(self)
        wider.variables = self.variables | {variable.name: variable for variable in variables if variable}
        return wider

    def say(self, key: str, /, **slots: object) -> str:
        return self.words.sentence(key, **self._common | slots)

    def phrase(self, key: str, /, **slots: object) -> str:
        return self.words.phrase(key, **self._common | slots)

    @cached_property
    def _common(self) -> dict[str, object]:
        about = {
            "subject": self.subject,
            "topic": self.topic,
            "outcome": self.outcome,
            "event": self.words.phrase(key, **self._part)
            if (key := self.model.meaning.event)
            else self.event("odds.event", "odds.event_level"),
            "ratio_name": self.model.meaning.ratio and self.words.phrase(self.model.meaning.ratio, many=False),
        }
        return about | {
            "plural": self.plural,
            "model": self.title,
            "cases": self.names.cases,
            "filled": bool(self.model.setup.sample.draws),
            "adjusted": len(self.model.variables) > 1,
        }

    def event(self, key: str, level_key: str) -> str:
        """`key` is for a label that names an event, and `level_key` for a level of any other."""
        outcome = self.model.outcome
        if outcome.levels is None:
            return self.words.phrase(key, outcome=self.outcome, cases=self.names.cases)
        spec, level = self.names.config.variable(outcome.name), outcome.levels.levels[1]
        if not isinstance(outcome.measured, Name):
            return self.words.phrase(key, outcome=self.outcome, cases=self.names.cases)
        named = self.names.level(outcome.name, outcome.levels, 1, quoted=True)
        # "Type" is no event, even if it is 1.
        words = self.outcome.lower().split()
        is_kind = words[-1] in self.words.listed("grammar.kinds") and not words[0].endswith("ing")
        if not is_kind and (typed_number(named) == 1 or (typed_number(level) == 1 and not spec.levels)):
            # A column's name, or a label such as "war resumes", is no noun phrase until it is quoted.
            sure = (
                spec.label and (not self.outcome_plural or self.outcome.split()[0].endswith("ing"))
            ) or self.words.phrase("grammar.capital_nouns")
            return self.words.phrase(
                key,
                cases=self.names.cases,
                outcome=self.outcome if sure else self.words.phrase("grammar.quoted", text=self.outcome),
            )
        return self.words.phrase(
            level_key, cases=self.names.cases, outcome=self.outcome, level=named, plural=self.outcome_plural
        )

    @cached_property
    def subject(self) -> str:
        """Of a difference. That it is one of averages is said once, with the model."""
        level = self.level_subject
        return (
            level
            if self._derived
            else self.words.phrase("subject.changing", outcome=self.names.with_article(self.outcome), level=level)
        )

    @cached_property
    def level_subject(self) -> str:
        if self.model.setup.exposure:
            counted = self.outcome.removeprefix(self.words.phrase("grammar.number_of"))
            return self.words.phrase("subject.rate", outcome=counted)
        return self.whole_subject

    @property
    def whole_subject(self) -> str:
        """Not per unit of any exposure."""
        key, meaning = self.model.meaning.subject, self.model.meaning
        if meaning.event:
            return self.words.phrase(key, **self._part)
        if self.model.outcome.levels:
            return self.event(key, "subject.event_level")
        if self._is_named_average and meaning.log_unit:
            return self.words.phrase("subject.typical_value", outcome=self.names.with_article(self.outcome))
        key = "subject.plain" if self._is_named_average else key
        plural = self.outcome_plural and (meaning.agrees or not self.outcome_unit.symbol)
        return self.words.phrase(key, outcome=self.outcome, plural=plural)

    @property
    def adds_up(self) -> bool:
        """Over cases. Money, counts and events do, and heights and test marks do not."""
        declared = self.names.config.variable(self.model.outcome.name).total
        is_money = bool(self.outcome_unit.symbol and not self.outcome_unit.plural) and declared is not False
        return self.model.meaning.is_chance or is_money or adds_up(self.model)

    @property
    def total(self) -> str:
        """Of an amount, over some rows."""
        is_total = self.outcome.lower().startswith(tuple(self.words.listed("counted.totals")))
        return (
            self.outcome
            if is_total
            else self.phrase("counted.total", article=self.names.with_article(self.outcome) != self.outcome)
        )

    @property
    def events(self) -> str:
        """What a chance counts, in the plural: "cases of churn"."""
        outcome = self.model.outcome
        if outcome.durations:
            return self.phrase("counted.survivors", **self._part)
        return (
            self.phrase("counted.level", **self._part)
            if outcome.has_categories
            else self.event("counted.event", "counted.level")
        )

    @property
    def as_level(self) -> dict[str, object]:
        """The slots of a sentence that gives the outcome's level, and not a difference in it."""
        slots = {"subject": self.level_subject, "plural": self.plural and self.model.meaning.agrees}
        plain = self._derived or self._is_named_average
        key = "subject.is" if plain else VERBS.get(self.model.meaning.subject, "subject.is")
        verb = slots if key == "subject.is" else slots | {"plural": self.plural}
        return slots | {"stated": self.words.phrase(key, outcome=self.names.with_article(self.outcome), **verb)}

    @property
    def _is_named_average(self) -> bool:
        return self.outcome.partition(" ")[0].lower() in self.words.listed("subject.average_word")

    @cached_property
    def topic(self) -> str:
        return self.subject if self._derived else self.names.mention(self.outcome)

    @property
    def bare_topic(self) -> str:
        """With no article, for an axis or a heading."""
        if self.model.outcome.has_categories:
            return self.outcome
        return self.subject.removeprefix(self.words.phrase("grammar.article")) if self._derived else self.outcome

    @property
    def index_subject(self) -> str:
        """What the linear predictor measures."""
        meaning = self.model.meaning
        if meaning.log_unit not in (0, 1):
            return self.names.expression(self.model.outcome.fitted)
        if not meaning.index:
            return self.subject
        return self.phrase(meaning.index, subject=self.level_subject, rate=bool(self.model.setup.exposure))
