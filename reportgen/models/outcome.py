"""The outcome as numbers, and what a model of it can honestly state."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from reportgen.config.variable import VariableConfig
from reportgen.design.columns import Array, Coded, Column, categorical
from reportgen.design.evaluate import evaluate
from reportgen.design.levels import arranged, listed_order
from reportgen.design.sample import Sample
from reportgen.design.variables import Variable
from reportgen.errors import InputError, listing
from reportgen.models.estimate import Estimate
from reportgen.models.links import LOGIT, Link
from reportgen.models.scales import Scale
from reportgen.syntax.formula import Formula
from reportgen.syntax.tree import Name, Node, show

MOST_CATEGORIES = 20


@dataclass(frozen=True, kw_only=True)
class Meaning:
    """What the linear predictor says of the outcome. Nothing is stated on a scale that is not listed here."""

    kind: str  # in results.json
    link: Link
    scale: Scale  # of the report's sentences
    companions: tuple[Scale, ...] = ()
    reading: Scale  # the most familiar one on which a coefficient alone fixes a comparison
    is_chance: bool = False
    has_level: bool = True  # a hazard has none, only ratios
    additive: bool = False  # a case is its linear predictor plus an error, so it has an interval and a standard form
    log_unit: float = 0.0  # where the outcome was logged before fitting, the natural logs in one unit of it

    # Keys of the wording.
    method: str
    estimator: str
    subject: str
    agrees: bool = False  # the subject is plural if the outcome is, which "the chance of" and "the number of" are not
    event: str = ""  # whose odds or hazard it is, if the outcome has more than two levels or has times
    index: str = ""  # what the linear predictor measures, if not the subject
    left_side: str = ""  # of the equation, if not the outcome as fitted
    explanation: str = ""
    baseline: str = ""  # what stands in the equation in place of an intercept
    ratio: str = ""  # what a coefficient's exponential is, if it is a ratio

    # The log of the risk ratio that goes with a log ratio of its means, given the share of rows with an event.
    as_risk: Callable[[float, float], float] = lambda log_ratio, share: log_ratio

    @property
    def interval_link(self) -> Link:
        """On its scale an average prediction's interval is symmetric, and so stays within what is possible."""
        return LOGIT if self.is_chance and self.scale.bends else self.link

    def level(self, index: Estimate) -> Estimate:
        """A value of the linear predictor as a mean, a geometric mean, a probability or an expected count."""
        return index.mapped(lambda x: np.exp(x * self.log_unit) if self.log_unit else self.link.mean(x))


@dataclass(frozen=True, eq=False)
class Durations:
    """Each row is at risk after its start, and up to its end."""

    start: Array | None
    end: Variable
    event: str  # the outcome's value that marks one


@dataclass(frozen=True, eq=False)
class Outcome:
    meaning: Meaning
    values: Array  # as fitted
    fitted: Node  # what is fitted, in raw variables
    measured: Node  # what sentences speak of: for a log, the thing inside it
    levels: Coded | None = None  # for a category
    trials: float = 0.0  # for a share, how many an average row has. They are the rows' weights
    modelled: int = 1  # the level that the meaning speaks of
    durations: Durations | None = None
    time: float | None = None  # at which survival is taken

    @property
    def key(self) -> tuple[str, object]:
        """Which of a fit's quantities this is, in any fit of the same outcome."""
        return self.meaning.subject, self.levels.levels[
            self.modelled
        ] if self.has_categories and self.levels else self.time

    @property
    def has_categories(self) -> bool:
        return self.levels is not None and len(self.levels.levels) > 2

    @property
    def whole(self) -> Array:
        """All that the rows say of the outcome, where `values` mark only one level or the event."""
        return self.durations.end.values if self.durations else self.levels.codes if self.levels else self.values

    @property
    def name(self) -> str:
        return show(self.measured, str)

    @property
    def observed(self) -> Array:
        return np.exp(self.values * self.meaning.log_unit) if self.meaning.log_unit else self.values


@dataclass(frozen=True, eq=False)
class LeftSide:
    """A formula's outcome, for a family to read in one of these ways."""

    formula: Formula
    node: Node  # in raw variables
    sample: Sample
    spec: VariableConfig
    family: str
    has_offset: bool
    spec_of: Callable[[str], VariableConfig]

    @property
    def name(self) -> str:
        return show(self.formula.outcome)

    @cached_property
    def column(self) -> Column:
        with np.errstate(all="ignore"):
            return evaluate(self.formula.outcome, self.sample.columns.__getitem__)

    @property
    def is_binary(self) -> bool:
        """Or else a category with the wrong number of levels."""
        return isinstance(self.column, Coded) or bool(np.all((self.column == 0) | (self.column == 1)))

    def numbers(self) -> Array:
        if isinstance(column := self.column, Coded):
            raise self._wrong_levels(categorical(column))
        self.sample.refuse(~np.isfinite(column), f"{self.name} is undefined", "Filter those rows out.")
        if column.min() == column.max():
            rows = f"all {len(column):,} rows"
            raise InputError(f"the outcome {self.name} is {column[0]:g} in {rows}, so it can't be modelled.")
        return column

    def two_levels(self, meaning: Meaning) -> Outcome:
        column = categorical(self.column)
        if len(column.levels) != 2:
            raise self._wrong_levels(column)
        if isinstance(self.node, Name):
            column = arranged(self.node.name, column, self.spec)
        return Outcome(meaning, column.codes.astype(float), self.node, self.node, column)

    def many_levels(self) -> Coded:
        """In the config's order, every level of which must have rows."""
        column = categorical(self.column)
        if self.has_offset or () not in self.formula.terms:
            raise InputError(
                f"a {self.family} model has its own intercepts and no offset. Remove any offset(), 0 or -1."
            )
        if empty := [
            text
            for text in self.spec.order
            if not listed_order(column, self.spec.model_copy(update={"order": (text,)}))
        ]:
            raise InputError(
                f"the category {listing(map(repr, empty))} of {self.name} has no rows in this model, so its chance "
                "can't be estimated. Remove it from the order, or loosen the filter."
            )
        if not 2 < len(column.levels) <= MOST_CATEGORIES:
            fix = "Use family: logit." if len(column.levels) < 3 else "Merge some, or for a number use family: ols."
            raise InputError(
                f"{self.family} needs 3 to {MOST_CATEGORIES} categories, and {self.name} has {len(column.levels):,} "
                f"({listing(column.texts, 6)}). {fix}"
            )
        return column

    def _wrong_levels(self, column: Coded) -> InputError:
        name, shown, text = show(self.node), column.texts, isinstance(column.levels[-1], str)
        if len(shown) == 1:
            return InputError(f"the outcome {name} is '{shown[0]}' in every row, so it can't be modelled.")
        example = f"I({name} == {column.levels[-1]!r})" if text else f"I({name} > {column.levels[0]:g})"
        other = "" if text else " To fit its values as numbers, use family: ols and type: numeric."
        return InputError(
            f"the outcome {name} has {len(shown):,} levels ({listing(shown, 6)}), which {self.family} can't fit. "
            f"Use family: ordered_logit or multinomial, or model one contrast, such as {example}.{other}"
        )
