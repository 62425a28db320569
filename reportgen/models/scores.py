"""Any model near its estimates, seen as weighted least squares. Every covariance and residual check starts here."""

from dataclasses import dataclass

import numpy as np

from reportgen.design.columns import Array


@dataclass(frozen=True, eq=False)
class Scores:
    """A row's score is its row of `basis` times its `residual`."""

    basis: Array  # the weighted design, with orthonormal columns
    back: Array  # takes the basis's coordinates to coefficients
    residual: Array
    root_weights: Array | None = None
    dispersion: float | None = None  # the variance of a residual, where the family fixes it

    @property
    def leverage(self) -> Array:
        return np.einsum("ij,ij->i", self.basis, self.basis)

    @property
    def unexplained(self) -> float:
        return float(self.residual @ self.residual)

    @property
    def weights(self) -> Array | None:
        return None if self.root_weights is None else self.root_weights**2
