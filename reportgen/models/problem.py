"""Everything that a family needs in order to fit."""

from dataclasses import dataclass, field

import numpy as np

from reportgen.config.model import Family, StandardErrors
from reportgen.design.columns import Array, Coded
from reportgen.design.matrix import Design
from reportgen.design.outcome import Outcome
from reportgen.errors import InputError, listing


@dataclass(frozen=True, eq=False)
class Problem:
    family: Family
    design: Design
    outcome: Outcome
    se: StandardErrors
    weights: Array | None = None  # scaled to average 1
    offset: Array | None = None
    absorb: dict[str, Coded] = field(default_factory=dict)
    endogenous: tuple[int, ...] = ()  # columns of the design
    instruments: Design | None = None

    @property
    def rows(self) -> int:
        return len(self.outcome.values)

    @property
    def absorbed_parameters(self) -> int:
        return sum(len(column.levels) - 1 for column in self.absorb.values()) + bool(self.absorb)

    def within(self, matrix: Array, weights: Array | None) -> Array:
        """The columns less their fixed effects."""
        if not self.absorb:
            return matrix
        from pyfixest.core.demean import demean

        # The library's tolerance is absolute, so columns go in on a common scale.
        centred = matrix - np.average(matrix, axis=0, weights=weights)
        scale = np.sqrt(np.einsum("ij,ij->j", centred, centred) / len(centred))
        scale[scale == 0] = 1
        centred /= scale
        groups = np.column_stack([column.codes for column in self.absorb.values()]).astype(np.uint64)
        result, converged = demean(centred, groups, np.ones(self.rows) if weights is None else weights, tol=1e-10)
        if not converged:
            raise InputError(
                f"the fixed effects of {listing(self.absorb)} did not converge, because few rows link their groups. "
                "Absorb fewer or coarser columns."
            )
        result *= scale
        return result

    def absorbs(self, name: str) -> bool:
        """Whether the fixed effects leave a variable no variation."""
        values = self.design.variables[name].values.astype(float)
        return bool(self.absorb) and bool(self.within(values[:, None], None).std() < 1e-7 * values.std())
