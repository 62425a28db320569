"""The one result that every family returns, however it was solved."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from reportgen.design.columns import Array
from reportgen.models.covariance import Covariance, Errors
from reportgen.models.estimate import NOT_ESTIMABLE, Estimate, JointTest
from reportgen.models.scores import Scores


@dataclass(frozen=True)
class FirstStage:
    term: str
    instruments: tuple[tuple[str, Estimate], ...]
    test: JointTest | None


@dataclass(frozen=True, eq=False)
class Fit:
    beta: Array
    covariance: Covariance
    eta: Array  # each row's linear predictor, with any offset and fixed effects
    null: Array  # directions in which the data say nothing about the coefficients
    aliased: Array  # columns that have no coefficient
    df_residual: int
    statistics: dict[str, float]
    scores: Scores | None  # as large as the data, so kept only until the residuals are checked
    variance: Callable[[Array], Array] | None = None  # up to a factor, where it depends on the mean
    first_stages: tuple[FirstStage, ...] = ()
    overidentification: JointTest | None = None

    @property
    def errors(self) -> Errors:
        return self.covariance.errors

    @property
    def dispersion(self) -> float:
        """Pearson's."""
        assert self.scores
        return self.scores.unexplained / self.df_residual

    def changed(self, change: Array) -> "Fit":
        """The same fit, with these combinations of the coefficients as its coefficients."""
        covariance = self.covariance.changed(change)
        return replace(self, beta=change @ self.beta, covariance=covariance, null=change @ self.null, scores=None)

    def estimate(self, gradient: Array, value: float | None = None) -> Estimate:
        """Of gradient·β, or of a nonlinear `value` with that gradient."""
        return self._estimate(gradient, value) if self.identifies(gradient) else NOT_ESTIMABLE

    def coefficient(self, column: int) -> Estimate:
        return NOT_ESTIMABLE if self.aliased[column] else self._estimate(np.eye(1, len(self.beta), column)[0])

    def _estimate(self, gradient: Array, value: float | None = None) -> Estimate:
        with np.errstate(all="ignore"):
            value = float(gradient @ self.beta if value is None else value)
            classical = float(np.linalg.norm(gradient @ self.covariance.back))
        if not np.isfinite(value + classical):
            return NOT_ESTIMABLE
        # A group whose outcome never varies has no robust variance, and rounding error must not pass for a finding.
        robust = self.errors.kind != "classical"
        rounding = 1e-9 * self.statistics.get("sigma", 0) * classical if robust else 0
        return self.covariance.estimate(gradient, value, rounding)

    def identifies(self, gradient: Array) -> bool:
        null = self.null
        if not np.isfinite(gradient).all():
            return False
        return not null.size or bool(np.all(np.abs(gradient @ null) <= 1e-7 * (np.abs(gradient) @ np.abs(null))))

    def apart(self, columns: Sequence[int]) -> tuple[Array, Array]:
        """What some columns add to all the others: a basis of it among the scores' coordinates, and the fit in that."""
        kept = [column for column in columns if not self.aliased[column]]
        basis, upper = np.linalg.qr(self.covariance.back[kept].T)
        return basis, np.linalg.solve(upper.T, self.beta[kept])

    def joint_test(self, contrasts: Array) -> JointTest | None:
        """That these contrasts are all zero, or as many combinations of them as the data identify."""
        blind = contrasts @ self.null
        if blind.any():
            directions, sizes, _ = np.linalg.svd(blind)
            contrasts = directions[:, np.count_nonzero(sizes > 1e-9 * sizes[0]) :].T @ contrasts
        return self.covariance.test(contrasts, contrasts @ self.beta)
