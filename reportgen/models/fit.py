"""The one result that every family returns, however it was solved."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Literal

import numpy as np

from reportgen.design.columns import Array
from reportgen.design.matrix import Design
from reportgen.design.terms import Term
from reportgen.models.anderson_rubin import AndersonRubin
from reportgen.models.covariance import Covariance, Errors
from reportgen.models.estimate import NOT_ESTIMABLE, Estimate, JointTest
from reportgen.models.outcome import Outcome
from reportgen.models.scores import Scores

if TYPE_CHECKING:  # it needs scipy.sparse, which most models never load
    from reportgen.models.group_effects import GroupEffects


@dataclass(frozen=True)
class FirstStage:
    term: str
    instruments: tuple[tuple[str, Estimate], ...]
    test: JointTest | None  # with several endogenous terms, conditional on the others

    @property
    def is_weak(self) -> bool:
        return self.test is None or self.test.statistic < 10


@dataclass(frozen=True)
class Assumption:
    """A test of what a family takes for granted, as a whole and for each term."""

    kind: str
    test: JointTest | None
    by_term: dict[Term, JointTest]

    @property
    def failing(self) -> dict[Term, JointTest]:
        """At 2.5%, shared among the terms, so that a sound model is seldom doubted."""
        return {term: test for term, test in self.by_term.items() if test.p_value < 0.025 / len(self.by_term)}


@dataclass(frozen=True, eq=False)
class View:
    """Another quantity that the same estimates give, as a fit of its own.

    A `part` is the chance of one category, or of survival to one time. An `equation` has coefficients of its own to
    report, and a `cutpoint` only its intercept, with the opposite sign.
    """

    role: Literal["part", "equation", "cutpoint"]
    outcome: Outcome
    fit: "Fit"
    design: Design | None = None  # if it has further terms


# From some rows' linear predictors, one after another, to their means and the derivatives of those.
Response = Callable[[Array], tuple[Array, Array]]


@dataclass(frozen=True, eq=False)
class Fit:
    """Any `further` linear predictors have the same design. The covariance is of all their coefficients in turn."""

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
    reduced_form: FirstStage | None = None
    anderson_rubin: AndersonRubin | None = None
    overidentification: JointTest | None = None
    least_squares: bool = False
    further: tuple[Array, ...] = ()
    response: Response | None = None  # where the mean takes more than the first predictor, or than its link
    peers: int = 1  # how many of the predictors a term has a coefficient of its own in
    reported: slice = field(default_factory=lambda: slice(None))  # the columns whose coefficients are its own
    views: tuple[View, ...] = ()
    groups: "GroupEffects | None" = None
    row_scores: Scores | None = None  # where `scores` only approximate them, and the errors need them
    assumption: Callable[[], Assumption] | None = None

    @property
    def blocks(self) -> Array:
        return np.array([self.beta, *self.further])

    def padded(self, gradients: Array) -> Array:
        """One that is only as long as the design speaks of the first predictor."""
        missing = len(self.covariance.root) - gradients.shape[-1]
        return (
            np.concatenate([gradients, np.zeros((*gradients.shape[:-1], missing))], axis=-1) if missing else gradients
        )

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
        return replace(
            self,
            beta=change @ self.beta,
            further=tuple(change @ block for block in self.further),
            covariance=self.covariance.changed(np.kron(np.eye(1 + len(self.further)), change)),
            null=change @ self.null,
            scores=None,
            views=tuple(replace(view, fit=view.fit.changed(change)) for view in self.views if view.role != "part"),
        )

    def estimate(self, gradient: Array, value: float | None = None) -> Estimate:
        """Of gradient·β, or of a nonlinear `value` with that gradient."""
        if not self.identifies(gradient):
            return NOT_ESTIMABLE
        found = self._estimate(gradient, value)
        if self.anderson_rubin and self.first_stages[0].is_weak:
            return self.anderson_rubin.widened(found, gradient @ self.covariance.back)
        return found

    def coefficient(self, column: int) -> Estimate:
        return NOT_ESTIMABLE if self.aliased[column] else self._estimate(np.eye(1, len(self.beta), column)[0])

    def _estimate(self, gradient: Array, value: float | None = None) -> Estimate:
        with np.errstate(all="ignore"):
            value, gradient = float(gradient @ self.beta if value is None else value), self.padded(gradient)
            classical = float(np.linalg.norm(gradient @ self.covariance.back))
        if not np.isfinite(value + classical):
            return NOT_ESTIMABLE
        # A group whose outcome never varies has no robust variance, and rounding error must not pass for a finding.
        robust = self.errors.kind != "classical"
        rounding = 1e-9 * self.statistics.get("sigma", 0) * classical if robust else 0
        return self.covariance.estimate(gradient, value, rounding)

    def identifies(self, gradient: Array) -> bool:
        null, gradient = self.null, gradient.reshape(-1, len(self.beta))
        if not np.isfinite(gradient).all():
            return False
        return not null.size or bool(np.all(np.abs(gradient @ null) <= 1e-7 * (np.abs(gradient) @ np.abs(null))))

    def apart(self, columns: Sequence[int]) -> tuple[Array, Array]:
        """What some columns add to all the others: a basis of it among the scores' coordinates, and the fit in that."""
        kept = [peer * len(self.beta) + j for peer in range(self.peers) for j in columns if not self.aliased[j]]
        basis, upper = np.linalg.qr(self.covariance.back[kept].T)
        return basis, np.linalg.solve(upper.T, self.blocks.ravel()[kept])

    def joint_test(self, contrasts: Array) -> JointTest | None:
        """That these contrasts are all zero, or as many combinations of them as the data identify."""
        blind = contrasts @ self.null
        if blind.any():
            directions, sizes, _ = np.linalg.svd(blind)
            contrasts = directions[:, np.count_nonzero(sizes > 1e-9 * sizes[0]) :].T @ contrasts
        contrasts = self.padded(np.kron(np.eye(self.peers), contrasts))
        return self.covariance.test(contrasts, contrasts @ self.blocks.ravel())
