"""How uncertain any contrast of the parameters is."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace

import numpy as np

from reportgen.design.columns import Array
from reportgen.models.clusters import Clusters
from reportgen.models.estimate import Estimate, JointTest, chi_squared_test, f_test, interval

# Residuals say nothing of a direction that one cluster fits exactly, so only this share of a variance may lie there;
# or up to half, where that share is made up from the other clusters.
MOST_UNSEEN, MOST_BORROWED = 0.1, 0.5


@dataclass(frozen=True)
class Errors:
    """Which standard errors a fit has."""

    kind: str  # classical, HC0 to HC3, cluster, newey_west or survey
    clusters: dict[str, int] = field(default_factory=dict)
    time: str = ""
    lags: int = 0
    given: bool = False  # taken from a model fitted elsewhere, whose own name for them is `kind`
    corrected: bool = False  # clustered with CR2, so that each contrast has its own degrees of freedom
    design: dict[str, int] = field(default_factory=dict)  # a survey's strata and clusters among the rows used
    imputations: int = 0


@dataclass(frozen=True, eq=False)
class Covariance:
    """It is root @ root.T less negative @ negative.T, and is never formed, because squaring would lose digits."""

    root: Array
    df: float  # infinite for z
    errors: Errors
    back: Array  # takes a contrast to the basis of the scores
    confidence: float
    clusters: tuple[Clusters, ...] = ()  # where some are large enough to matter
    negative: Array | None = None  # a two-way covariance from elsewhere need not be positive definite
    degrees: Callable[[Array], float] | None = None  # of some contrasts in the basis of `back`, where they differ
    borrows: bool = False  # a cluster that is fitted exactly is taken to vary as the others do

    def changed(self, change: Array) -> "Covariance":
        """Of these combinations of the parameters."""
        negative = None if self.negative is None else change @ self.negative
        return replace(self, root=change @ self.root, back=change @ self.back, negative=negative)

    def error(self, gradient: Array) -> float:
        """Infinite where the covariance says nothing of this contrast."""
        error = float(np.linalg.norm(gradient @ self.root))
        if self.negative is not None:
            variance = error**2 - np.sum((gradient @ self.negative) ** 2)
            return float(np.sqrt(variance)) if variance >= 0 else np.inf
        return np.inf if (widening := self._widening(gradient[None])) == np.inf else error * widening

    def errors_of(self, gradients: Array) -> Array:
        """One for each row."""
        variances = np.sum(np.square(gradients @ self.root), axis=1)
        if self.negative is not None:
            variances -= np.sum(np.square(gradients @ self.negative), axis=1)
            return np.where(variances >= 0, np.sqrt(np.abs(variances)), np.inf)
        unseen = np.max([0 * variances, *(c.unseen(gradients @ self.back) for c in self.clusters)], axis=0)
        return np.where(unseen > MOST_UNSEEN, np.inf, np.sqrt(variances))

    def df_of(self, contrasts: Array) -> float:
        if self.degrees and contrasts.any():
            return self.degrees(contrasts @ self.back)
        if not self.errors.corrected or not contrasts.any():
            return self.df
        return min(clusters.df(contrasts @ self.back) for clusters in self.clusters)

    def estimate(self, gradient: Array, value: float, rounding: float = 0.0) -> Estimate:
        """A value or an error below `rounding` is zero."""
        error = self.error(gradient)
        if error == np.inf:
            return interval(value, error, self.df, self.confidence)
        value, error = (0.0 if abs(number) < max(rounding, 1e-11 * error) else number for number in (value, error))
        return interval(value, error, self.df_of(gradient[None]), self.confidence)

    def test(self, contrasts: Array, values: Array) -> JointTest | None:
        """None where the covariance has too low a rank for the test, as with more restrictions than clusters."""
        count, root = len(values), contrasts @ self.root
        errors = np.linalg.norm(root, axis=1)
        if not count or not errors.all() or count > min(root.shape[1], self.df):
            return None
        directions, sizes, _ = np.linalg.svd(root / errors[:, None], full_matrices=False)
        if sizes[-1] < 1e-12 * sizes[0]:
            return None
        whiten = (directions / sizes).T / errors
        white = whiten @ contrasts
        taken = np.zeros((count, 0)) if self.negative is None else white @ self.negative
        variance = np.eye(count) - taken @ taken.T
        if (widening := self._widening(white)) == np.inf or np.linalg.eigvalsh(variance)[0] <= 0:
            return None
        chi_squared = float(whiten @ values @ np.linalg.solve(variance, whiten @ values)) / widening**2
        df = self.df_of(white)
        if self.errors.corrected:  # Hotelling's T², as an F
            spare = df - count + 1
            return f_test(chi_squared / count * spare / df, count, spare) if spare > 0 else None
        return f_test(chi_squared / count, count, df) if np.isfinite(df) else chi_squared_test(chi_squared, count)

    def _widening(self, contrasts: Array) -> float:
        """For the variance that no residual shows. Infinite where there is too much of it."""
        shares = np.max([np.zeros(len(contrasts)), *(c.unseen(contrasts @ self.back) for c in self.clusters)], axis=0)
        if shares.max() > (MOST_BORROWED if self.borrows else MOST_UNSEEN):
            return np.inf
        return float((1 - shares.mean()) ** -0.5) if self.borrows else 1.0
