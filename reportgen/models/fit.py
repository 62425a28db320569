"""The one result that every family returns, and the inference that follows from it."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from scipy import special

from reportgen.design.columns import Array
from reportgen.models.links import Link

CONFIDENCE = 0.95


@dataclass(frozen=True)
class Estimate:
    """A number with its interval. The value is NaN where the data can't estimate it."""

    value: float
    low: float
    high: float
    std_error: float
    p_value: float
    null: float = 0.0  # the value that means no difference

    @property
    def estimable(self) -> bool:
        return bool(np.isfinite(self.value))

    @property
    def direction(self) -> int:
        """+1 or −1 where the interval excludes no difference, otherwise 0."""
        return int(self.low > self.null) - int(self.high < self.null)

    def around(self, critical: float) -> "Estimate":
        """With an interval that is symmetric on the present scale."""
        return replace(self, low=self.value - critical * self.std_error, high=self.value + critical * self.std_error)

    def mapped(self, function: Any) -> "Estimate":
        """Through a monotonic function, with the standard error by the delta method."""
        with np.errstate(all="ignore"):
            low, high = sorted(float(function(end)) for end in (self.low, self.high))
            nudge = 1e-5 * self.std_error
            error = abs(float(function(self.value + nudge)) - float(function(self.value - nudge))) / 2e-5
            return Estimate(float(function(self.value)), low, high, error, self.p_value, float(function(self.null)))


NOT_ESTIMABLE = Estimate(np.nan, np.nan, np.nan, np.nan, np.nan)


@dataclass(frozen=True)
class JointTest:
    """F where `df_denominator` is finite, otherwise chi-squared."""

    statistic: float
    df: int
    df_denominator: float
    p_value: float


@dataclass(frozen=True)
class Errors:
    """Which standard errors a fit has."""

    kind: str  # classical, HC0 to HC3, cluster, or newey_west
    clusters: dict[str, int] = field(default_factory=dict)
    time: str = ""
    lags: int = 0
    given: bool = False  # taken from a model fitted elsewhere, whose own name for them is `kind`


@dataclass(frozen=True, eq=False)
class Solution:
    """A solved model in an orthonormal basis, from which covariances, leverage and checks follow cheaply.

    `basis` has orthonormal columns, a row's score is its row of `basis` times its `residual`, and `back` takes the
    basis's coordinates to coefficients.
    """

    beta: Array
    back: Array
    basis: Array
    residual: Array
    null: Array  # directions in which the data say nothing about the coefficients
    aliased: Array  # columns that have no coefficient
    eta: Array  # the linear predictor, with any offset and fixed effects
    root_weights: Array | None = None  # of the weights under which `basis` is orthonormal
    scaled: bool = True  # whether classical errors estimate a residual variance


@dataclass(frozen=True)
class FirstStage:
    term: str
    instruments: tuple[tuple[str, Estimate], ...]
    test: JointTest | None


@dataclass(frozen=True, eq=False)
class Fit:
    link: Link
    solution: Solution
    root: Array  # the covariance is root @ root.T, which is never formed because squaring would lose digits
    df: float  # infinite for z
    df_residual: int
    errors: Errors
    statistics: dict[str, float]
    absorbed: dict[str, int] = field(default_factory=dict)  # fixed effects and their numbers of levels
    first_stages: tuple[FirstStage, ...] = ()
    overidentification: JointTest | None = None

    @property
    def beta(self) -> Array:
        return self.solution.beta

    @property
    def critical(self) -> float:
        return critical_value(self.df)

    def estimate(self, gradient: Array, value: float | None = None) -> Estimate:
        """Of gradient·β, or of a nonlinear `value` with that gradient."""
        if not self.identifies(gradient):
            return NOT_ESTIMABLE
        with np.errstate(all="ignore"):
            value = float(gradient @ self.beta if value is None else value)
            error = float(np.linalg.norm(gradient @ self.root))
        return self._interval(gradient, value, error) if np.isfinite(value + error) else NOT_ESTIMABLE

    def _interval(self, gradient: Array, value: float, error: float) -> Estimate:
        # A group whose outcome never varies has no robust variance, and rounding error must not pass for a finding.
        if self.errors.kind != "classical" and "sigma" in self.statistics:
            rounding = 1e-9 * self.statistics["sigma"] * np.linalg.norm(gradient @ self.solution.back)
            value, error = (0.0 if abs(number) < rounding else number for number in (value, error))
        return interval(value, error, self.df)

    def identifies(self, gradient: Array) -> bool:
        null = self.solution.null
        if not np.isfinite(gradient).all():
            return False
        return not null.size or bool(np.all(np.abs(gradient @ null) <= 1e-7 * (np.abs(gradient) @ np.abs(null))))

    def coefficient(self, column: int) -> Estimate:
        if self.solution.aliased[column]:
            return NOT_ESTIMABLE
        unit = np.eye(1, len(self.beta), column)[0]
        return self._interval(unit, float(self.beta[column]), float(np.linalg.norm(self.root[column])))

    def joint_test(self, contrasts: Array) -> JointTest | None:
        """That these contrasts are all zero, or as many combinations of them as the data identify."""
        blind = contrasts @ self.solution.null
        if blind.any():
            directions, sizes, _ = np.linalg.svd(blind)
            contrasts = directions[:, np.count_nonzero(sizes > 1e-9 * sizes[0]) :].T @ contrasts
        return wald(contrasts @ self.beta, contrasts @ self.root, self.df)


def critical_value(df: float, confidence: float = CONFIDENCE) -> float:
    return float(special.stdtrit(df, (1 + confidence) / 2) if np.isfinite(df) else special.ndtri((1 + confidence) / 2))


def interval(value: float, error: float, df: float) -> Estimate:
    margin = critical_value(df) * error
    score = -abs(value) / error if error else np.nan
    tail = special.stdtr(df, score) if np.isfinite(df) else special.ndtr(score)
    return Estimate(value, value - margin, value + margin, error, float(2 * tail))


def wald(values: Array, root: Array, df: float) -> JointTest | None:
    """None where the covariance has too low a rank for the test, as with more restrictions than clusters."""
    errors = np.linalg.norm(root, axis=1)
    if not len(values) or not errors.all() or len(values) > min(root.shape[1], df):
        return None
    directions, sizes, _ = np.linalg.svd(root / errors[:, None], full_matrices=False)
    if sizes[-1] < 1e-12 * sizes[0]:
        return None
    count, chi_squared = len(values), float(np.sum((directions.T @ (values / errors) / sizes) ** 2))
    if np.isfinite(df):
        return JointTest(chi_squared / count, count, df, float(special.fdtrc(count, df, chi_squared / count)))
    return chi_squared_test(chi_squared, count)


def chi_squared_test(statistic: float, df: int) -> JointTest:
    return JointTest(statistic, df, np.inf, float(special.chdtrc(df, statistic)))
