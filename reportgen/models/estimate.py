"""A number with its interval, and a test of several at once."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import SupportsFloat

import numpy as np
from scipy import special


@dataclass(frozen=True)
class Estimate:
    """The value is NaN where the data can't estimate it, and the error infinite where they can't bound it."""

    value: float
    low: float
    high: float
    std_error: float
    p_value: float
    null: float = 0.0  # the value that means no difference
    df: float = np.inf  # infinite for z
    confidence: float = np.nan

    @property
    def estimable(self) -> bool:
        return bool(np.isfinite(self.value))

    @property
    def unbounded(self) -> bool:
        return self.std_error == np.inf and np.isnan(self.low)

    @property
    def direction(self) -> int:
        """+1 or −1 where the interval excludes no difference, otherwise 0."""
        return int(self.low > self.null) - int(self.high < self.null)

    def symmetric(self) -> "Estimate":
        """With an interval that is symmetric on the present scale."""
        margin = np.nan if self.unbounded else critical_value(self.df, self.confidence) * self.std_error
        return replace(self, low=self.value - margin, high=self.value + margin)

    def mapped(self, function: Callable[[float], SupportsFloat]) -> "Estimate":
        """Through a monotonic function, with the standard error by the delta method."""
        with np.errstate(all="ignore"):
            low, high = sorted(float(function(end)) for end in (self.low, self.high))
            nudge = 1e-5 * self.std_error
            slope = abs(float(function(self.value + nudge)) - float(function(self.value - nudge))) / 2e-5
            value, null = float(function(self.value)), float(function(self.null))
        return replace(self, value=value, low=low, high=high, std_error=np.inf if self.unbounded else slope, null=null)


NOT_ESTIMABLE = Estimate(np.nan, np.nan, np.nan, np.nan, np.nan)


@dataclass(frozen=True)
class JointTest:
    """F where `df_denominator` is finite, otherwise chi-squared."""

    statistic: float
    df: int
    df_denominator: float
    p_value: float


def critical_value(df: float, confidence: float) -> float:
    return float(special.stdtrit(df, (1 + confidence) / 2) if np.isfinite(df) else special.ndtri((1 + confidence) / 2))


def two_sided_p(score: float, df: float) -> float:
    return float(2 * (special.stdtr(df, -abs(score)) if np.isfinite(df) else special.ndtr(-abs(score))))


def interval(value: float, error: float, df: float, confidence: float) -> Estimate:
    if error == np.inf:
        return Estimate(value, np.nan, np.nan, error, np.nan)
    margin, p_value = critical_value(df, confidence) * error, two_sided_p(value / error if error else np.nan, df)
    return Estimate(value, value - margin, value + margin, error, p_value, df=df, confidence=confidence)


def chi_squared_test(statistic: float, df: int) -> JointTest:
    return JointTest(statistic, df, np.inf, float(special.chdtrc(df, statistic)))


def f_test(statistic: float, df: int, df_denominator: float) -> JointTest:
    return JointTest(statistic, df, df_denominator, float(special.fdtrc(df, df_denominator, statistic)))
