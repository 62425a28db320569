"""The values of one instrumented coefficient that the instruments don't reject, which holds however weak they are."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from scipy import special

from reportgen.design.columns import Array
from reportgen.models.covariance import Covariance
from reportgen.models.estimate import Estimate, critical_value, f_test, interval, two_sided_p

# From the multiples of the outcome and of the predictor in a column, to the instruments' coefficients for it.
Regression = Callable[[float, float], tuple[Array, Covariance]]


@dataclass(frozen=True, eq=False)
class AndersonRubin:
    estimate: Estimate  # two-stage least squares', with this interval. It is unbounded if the set is, or is empty
    is_empty: bool
    direction: Array  # the coefficient, in the basis of the scores

    def widened(self, usual: Estimate, contrast: Array) -> Estimate:
        """A contrast is a multiple of the coefficient plus an uncorrelated rest. Their margins add as errors do."""
        own, length = self.estimate, float(np.linalg.norm(contrast))
        size = float(contrast @ self.direction / (self.direction @ self.direction))
        if not usual.std_error > 0 or (share := (size * np.linalg.norm(self.direction) / length) ** 2) < 1e-12:
            return usual
        if own.unbounded or share > 1 - 1e-12:
            return replace(own.mapped(lambda value: size * value), value=usual.value)
        rest = (usual.high - usual.value) * np.sqrt(1 - share)
        below, above = np.hypot(rest, size * (np.array([own.low, own.high]) - own.value))[:: 1 if size > 0 else -1]
        score = usual.value / (below if usual.value > 0 else above) * critical_value(usual.df, usual.confidence)
        return replace(usual, low=usual.value - below, high=usual.value + above, p_value=two_sided_p(score, usual.df))


def anderson_rubin(regress: Regression, usual: Estimate, direction: Array) -> AndersonRubin:
    """A candidate is the estimate plus its error times tan(angle), so that the search reaches infinity."""
    (left, covariance), (right, _) = regress(1, -usual.value), regress(0, -usual.std_error)
    roots = (covariance.root, regress(0, usual.std_error)[1].root, regress(1, -usual.value - usual.std_error)[1].root)
    own, other, both = (root @ root.T for root in roots)
    count, df = len(left), covariance.df_of(np.eye(len(left)))
    limit = float(special.fdtri(count, df, usual.confidence))

    def statistic(angles: Array) -> Array:
        cos, sin = np.cos(angles)[:, None, None], np.sin(angles)[:, None, None]
        gaps, variance = cos * left[:, None] + sin * right[:, None], cos**2 * own + sin**2 * other
        return (gaps * (np.linalg.pinv(variance + cos * sin * (both - own - other)) @ gaps)).sum(axis=(1, 2)) / count

    def edge(inside: float, outside: float) -> float:
        for _ in range(45):
            middle = (inside + outside) / 2
            inside, outside = (middle, outside) if statistic(np.array([middle]))[0] <= limit else (inside, middle)
        return usual.value + usual.std_error * float(np.tan(inside))

    angles = np.linspace(-np.pi / 2, np.pi / 2, 1001)
    kept = np.flatnonzero(statistic(angles) <= limit)
    if not len(kept) or kept[0] == 0 or kept[-1] == len(angles) - 1 or count > df:
        return AndersonRubin(interval(usual.value, np.inf, df, usual.confidence), not len(kept), direction)
    at_zero = float(statistic(np.arctan([-usual.value / usual.std_error]))[0])
    low, high = edge(angles[kept[0]], angles[kept[0] - 1]), edge(angles[kept[-1]], angles[kept[-1] + 1])
    found = replace(usual, low=low, high=high, p_value=f_test(at_zero, count, df).p_value)
    return AndersonRubin(found, False, direction)
