"""Everything that a family needs in order to fit."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from reportgen.config.model import StandardErrors
from reportgen.design.columns import Array, Coded
from reportgen.design.matrix import Design
from reportgen.design.patterns import Patterns
from reportgen.models import fixed_effects
from reportgen.models.covariance import Covariance
from reportgen.models.outcome import Outcome

NOT_THE_BEST = (
    "its estimates are not the best fit, so it is penalised or did not converge. "
    "Describe the model in a config and use reportgen.build."
)


@dataclass(frozen=True, eq=False)
class Given:
    """A fit made elsewhere, which stands in for solving."""

    eta: Array
    others: tuple[float, ...]  # its parameters beyond the coefficients
    # Where there are several linear predictors, the coefficients of each in turn.
    coefficients: Array = field(default_factory=lambda: np.zeros(0))
    covariance: Covariance | None = None


@dataclass(frozen=True, eq=False)
class Grouping:
    """The groups across which the columns of a small design have random effects."""

    columns: tuple[str, ...]
    groups: Coded
    design: Design


@dataclass(frozen=True, eq=False)
class Problem:
    design: Design
    outcome: Outcome
    se: StandardErrors
    confidence: float
    weights: Array | None = None  # scaled to average 1
    offset: Array | float = 0.0
    absorb: dict[str, Coded] = field(default_factory=dict)
    endogenous: tuple[int, ...] = ()  # columns of the design
    instruments: Design | None = None
    strata: dict[str, Coded] = field(default_factory=dict)
    random: tuple[Grouping, ...] = ()
    given: Given | None = None

    @property
    def rows(self) -> int:
        return len(self.outcome.values)

    @property
    def patterns(self) -> Patterns | None:
        """Of the rows that must have one linear predictor."""
        return None if self.absorb or np.ndim(self.offset) else self.design.patterns

    @property
    def score_errors(self) -> StandardErrors:
        """For a sum of scores, which keeps any clusters or lags and takes no correction for leverage."""
        return self.se if self.se.cluster or self.se.newey_west else StandardErrors(kind="HC0")

    @cached_property
    def absorbed_parameters(self) -> int:
        return fixed_effects.parameters([column.codes for column in self.absorb.values()])

    def within(self, matrix: Array, weights: Array | None) -> Array:
        """The columns less their fixed effects."""
        return fixed_effects.demeaned(matrix, self.absorb, weights)

    def absorbs(self, name: str) -> bool:
        """Whether the fixed effects leave a variable no variation."""
        values = self.design.variables[name].values.astype(float)
        return bool(self.absorb) and bool(self.within(values[:, None], None).std() < 1e-7 * values.std())
