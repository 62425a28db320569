"""What a model's sentences are about: its outcome as an average, a chance, a rate or a linear predictor."""

from functools import cached_property
from typing import Any

from reportgen.design.columns import TRUTH
from reportgen.effects.engine import Model
from reportgen.syntax.tree import Name
from reportgen.wording.names import Names
from reportgen.wording.numbers import PLAIN


class Subjects:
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
        self._derived = outcome.kind == "binary" or bool(model.setup.exposure)  # a chance or a rate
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
            f"subject.{'rate' if self.model.setup.exposure else kind}", outcome=self.outcome, plural=counted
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
        return self.subject if link == "identity" else self.phrase(key, rate=bool(self.model.setup.exposure))
