"""What a model's sentences are about: its outcome as an average, a chance, a rate or a linear predictor."""

from functools import cached_property

from reportgen.design.columns import TRUTH
from reportgen.effects.engine import Model
from reportgen.syntax.tree import Name
from reportgen.wording.names import Names
from reportgen.wording.numbers import PLAIN


class Subjects:
    def __init__(self, names: Names, model: Model) -> None:
        self.names, self.model, self.words, self.numbers = names, model, names.words, names.numbers
        self.spec, self.variables, outcome = model.setup.spec, model.variables, model.outcome
        plain = isinstance(outcome.measured, Name)
        self.title = names.model(self.spec)
        self.outcome = names.label(outcome.name) if plain else names.expression(outcome.measured)
        self.outcome_unit = names.unit(outcome.name) if plain else PLAIN
        self.outcome_plural = plain and names.is_plural(outcome.name)
        self.plural = self.outcome_plural and model.meaning.agrees and not model.setup.exposure
        self._derived = bool(outcome.levels or model.setup.formula.hits or model.setup.exposure)  # a chance or a rate
        self.topic_plural = self.outcome_plural and not self._derived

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
            "event": self._event("odds.event", "odds.event_level"),
        }
        return about | {
            "plural": self.plural,
            "model": self.title,
            "cases": self.names.cases,
            "adjusted": len(self.variables) > 1,
        }

    def _event(self, key: str, level_key: str) -> str:
        outcome = self.model.outcome
        if outcome.levels is None:
            return self.words.phrase(key, outcome=self.outcome)
        spec, level = self.names.config.variable(outcome.name), outcome.levels.levels[1]
        affirmative = level == 1 or TRUTH.get(str(level).casefold()) == 1
        if not isinstance(outcome.measured, Name) or (affirmative and spec.label and not spec.levels):
            return self.words.phrase(key, outcome=self.outcome)
        named = self.names.level(outcome.name, outcome.levels, 1, quoted=True)
        return self.words.phrase(level_key, outcome=self.outcome, level=named, plural=self.outcome_plural)

    @cached_property
    def subject(self) -> str:
        return (
            self.words.phrase("subject.rate", outcome=self.outcome) if self.model.setup.exposure else self.whole_subject
        )

    @property
    def whole_subject(self) -> str:
        """Not per unit of any exposure."""
        key = self.model.meaning.subject
        named_average = self.outcome.partition(" ")[0].lower() in self.words.listed("subject.average_word")
        if self.model.outcome.levels:
            return self._event(key, "subject.event_level")
        if named_average and self.model.meaning.agrees and not self.model.meaning.log_unit:
            key = "subject.plain"
        return self.words.phrase(key, outcome=self.outcome, plural=self.outcome_plural and not self.outcome_unit.symbol)

    @property
    def full_subject(self) -> str:
        """For comparisons of groups, where a ratio of geometric means could pass for one of means."""
        logged = self.model.meaning.log_unit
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
        meaning = self.model.meaning
        if meaning.log_unit not in (0, 1):
            return self.names.expression(self.model.outcome.fitted)
        return self.phrase(meaning.index, rate=bool(self.model.setup.exposure)) if meaning.index else self.subject
