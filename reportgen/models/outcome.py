"""The outcome as numbers, and what a model of it can honestly state."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from reportgen.config.variable import VariableConfig
from reportgen.design.columns import Array, Coded, Column, categorical
from reportgen.design.evaluate import evaluate
from reportgen.design.levels import arranged
from reportgen.design.sample import Sample
from reportgen.errors import InputError, listing
from reportgen.models.estimate import Estimate
from reportgen.models.links import LOGIT, Link
from reportgen.models.scales import Scale
from reportgen.syntax.formula import Formula
from reportgen.syntax.tree import Name, Node, show


@dataclass(frozen=True, kw_only=True)
class Meaning:
    """What the linear predictor says of the outcome. Nothing is stated on a scale that is not listed here."""

    kind: str  # in results.json
    link: Link
    scale: Scale  # of the report's sentences
    companions: tuple[Scale, ...] = ()
    reading: Scale  # the most familiar one on which a coefficient alone fixes a comparison
    is_chance: bool = False
    additive: bool = False  # a case is its linear predictor plus an error, so it has an interval and a standard form
    log_unit: float = 0.0  # where the outcome was logged before fitting, the natural logs in one unit of it

    # Keys of the wording.
    method: str
    estimator: str
    subject: str
    agrees: bool = False  # the subject is plural if the outcome is, which "the chance of" and "the number of" are not
    index: str = ""  # what the linear predictor measures, if not the subject
    left_side: str = ""  # of the equation, if not the outcome as fitted
    explanation: str = ""
    ratio: str = ""  # what a coefficient's exponential is, if it is a ratio

    @property
    def interval_link(self) -> Link:
        """On its scale an average prediction's interval is symmetric, and so stays within what is possible."""
        return LOGIT if self.is_chance and self.scale.bends else self.link

    def level(self, index: Estimate) -> Estimate:
        """A value of the linear predictor as a mean, a geometric mean, a probability or an expected count."""
        return index.mapped(lambda x: np.exp(x * self.log_unit) if self.log_unit else self.link.mean(x))


@dataclass(frozen=True, eq=False)
class Outcome:
    meaning: Meaning
    values: Array  # as fitted
    fitted: Node  # what is fitted, in raw variables
    measured: Node  # what sentences speak of: for a log, the thing inside it
    levels: Coded | None = None  # for a binary outcome; the second is modelled
    trials: float = 0.0  # for a share, how many an average row has. They are the rows' weights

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

    def _wrong_levels(self, column: Coded) -> InputError:
        name, shown, text = show(self.node), column.texts, isinstance(column.levels[-1], str)
        if len(shown) == 1:
            return InputError(f"the outcome {name} is '{shown[0]}' in every row, so it can't be modelled.")
        example = f"I({name} == {column.levels[-1]!r})" if text else f"I({name} > {column.levels[0]:g})"
        other = "" if text else " To fit its values as numbers, use family: ols and type: numeric."
        return InputError(
            f"the outcome {name} has {len(shown):,} levels ({listing(shown, 6)}), which {self.family} can't fit. "
            f"Ordered and many-class outcomes are not supported. Model one contrast, such as {example}.{other}"
        )
