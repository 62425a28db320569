"""Mixed models: REML with Satterthwaite's degrees of freedom, and Laplace's approximation for chances and counts."""

from collections.abc import Callable
from dataclasses import replace
from functools import cache, partial

import numpy as np
from scipy import optimize, sparse

from reportgen.design.columns import Array
from reportgen.design.sample import coded
from reportgen.errors import InputError
from reportgen.models.covariance import Covariance, Errors
from reportgen.models.fit import Fit
from reportgen.models.group_effects import GroupEffects, Precision, System
from reportgen.models.likelihood import Law
from reportgen.models.links import Link
from reportgen.models.newton import Basis, Solution
from reportgen.models.problem import Problem
from reportgen.models.sandwich import of_estimates

NOT_CONVERGED = (
    "the mixed model did not converge. Remove a random slope or a grouping, or use || for independent effects."
)


def _derivatives(function: Callable[[Array], Array], point: Array, step: float) -> Array:
    """Central differences, along each parameter in turn."""
    return np.array(
        [(function(point + move) - function(point - move)) / (2 * step) for move in step * np.eye(len(point))]
    )


def _covariance_root(curvature: Array) -> Array:
    """A variance that sits at zero, or that the data can't tell from another, leaves a direction with no curvature."""
    sizes, directions = np.linalg.eigh((curvature + curvature.T) / 2)
    kept = sizes > 1e-8 * sizes[-1]
    return directions[:, kept] / np.sqrt(sizes[kept])


def _minimum(objective: Callable[[Array], tuple[float, Array]], start: Array, guess: Array) -> tuple[Array, Array]:
    """Of minus a log likelihood, and the root of the inverse curvature there. `guess` is such a root to start with."""

    def whitened(point: Array) -> tuple[float, Array]:
        value, gradient = objective(start + guess @ point)
        return value, gradient @ guess

    found = optimize.minimize(whitened, np.zeros(guess.shape[1]), jac=True, method="BFGS", options={"gtol": 1e-4})
    root = _covariance_root(_derivatives(lambda point: whitened(point)[1], found.x, 3e-3))
    if not np.isfinite(found.fun) or np.linalg.norm(found.jac @ root) > 0.05:  # in standard errors
        raise InputError(NOT_CONVERGED)
    return start + guess @ (found.x - root @ (found.jac @ root)), guess @ root


def _effects(
    basis: Basis, system: System, root: Array, scale: float, weights: Array, residual: Array, modes: Array, noise: float
) -> GroupEffects:
    """`weights` and `residual` are each row's information and score, in units of `scale`."""
    loaded = system.by_group(system.columns @ root)
    precision = Precision(loaded.T @ (loaded * weights[:, None]), system.first)

    def net(columns: Array) -> Array:
        """Weighted, and less what the groups would take of them."""
        weighted = columns * weights[:, None]
        return weighted - loaded @ precision.solve(loaded.T @ weighted) * weights[:, None]

    def added(column: Array) -> tuple[float, float, Array]:
        own = net(column[:, None])[:, 0]
        overlap = np.linalg.solve(basis.columns.T @ net(basis.columns), own @ basis.columns)
        information = float(own @ (column - basis.columns @ overlap))
        if information <= 1e-9 * (weights @ column**2):
            return 0.0, np.inf, np.zeros(len(basis.back))
        return float(residual @ column) / information, scale**2 / information, -basis.back @ overlap

    pull = precision.solve(loaded.T @ (basis.problem.design.matrix() * weights[:, None]))
    return GroupEffects(system, root, scale, precision, modes, pull, noise, added)


class _Restricted:
    """Sums of products are taken once, so a step costs nothing for each row."""

    def __init__(self, basis: Basis, system: System, response: Array) -> None:
        both = np.column_stack([basis.columns, response])
        weighted = sparse.csr_array(system.z * basis.weights[:, None])
        self.system, self.df = system, len(response) - basis.columns.shape[1]
        self.zz, self.zx, self.xx = system.z.T @ weighted, weighted.T @ both, (both.T * basis.weights) @ both
        self.at = cache(self._at)

    def _at(self, parameters: tuple[float, ...]) -> tuple[float, Array]:
        """The log determinants, and the triangle of the columns and the response with the groups taken out."""
        root = self.system.whole_root(self.system.root(np.array(parameters)))
        precision, loaded = Precision(root.T @ self.zz @ root, self.system.first), root.T @ self.zx
        try:
            upper = np.linalg.cholesky(self.xx - loaded.T @ precision.solve(loaded)).T
        except np.linalg.LinAlgError:
            return np.inf, np.full(self.xx.shape, np.nan)
        return precision.log_determinant + 2 * float(np.log(np.diag(upper)[:-1]).sum()), upper

    def profiled(self, parameters: Array) -> Array:
        log_size, upper = self.at(tuple(parameters))
        return np.nan_to_num(log_size / 2 + self.df * np.log(upper[-1, -1]), nan=1e300)

    def log_variance(self, parameters: Array) -> Array:
        return np.log(self.at(tuple(parameters))[1][-1, -1] ** 2 / self.df)

    def covariance(self, parameters: Array) -> Array:
        back = np.linalg.inv(self.at(tuple(parameters))[1][:-1, :-1])
        return back @ back.T * np.exp(self.log_variance(parameters))


def _satterthwaite(changes: Array, residual_df: int, contrasts: Array) -> float:
    """`changes` are those of the whitened covariance for a standard error in each variance parameter."""
    directions = np.linalg.qr(contrasts.T)[0].T
    each = 2 / (np.sum(np.einsum("ci,pij,cj->cp", directions, changes, directions) ** 2, axis=1) + 2 / residual_df)
    if len(each) == 1 or each.min() <= 2:
        return float(each.min())
    expected = np.sum(each / (each - 2))
    return float(2 * expected / (expected - len(each)))


def fit_linear_mixed(problem: Problem) -> Fit:
    basis = Basis(problem)
    system, x, w = System(basis), basis.columns, basis.weights
    for block in (block for block in system.blocks if block.count * block.width >= problem.rows):
        raise InputError(
            f"{problem.rows:,} rows are too few to tell {block.count * block.width:,} random effects of '{block.name}' "
            "from the residuals. Each group needs more rows than effects."
        )
    # Least squares takes the bulk of the outcome first, so that the sums of products lose no digits.
    plain = (problem.outcome.values - problem.offset) * w @ x / problem.rows
    response = problem.outcome.values - problem.offset - x @ plain
    if response.std() < 1e-9 * problem.outcome.values.std():
        raise InputError("the predictors reproduce the outcome exactly, which leaves the groups nothing. Remove one.")
    restricted, guess = _Restricted(basis, system, response), system.rough_errors()
    if problem.given:  # of one bracket: a root of its covariance, in units of the residuals'
        theirs = np.linalg.inv(system.blocks[0].to_own) @ np.reshape(problem.given.others, system.free.shape)
        parameters, spread = np.arcsinh(np.linalg.qr(theirs.T).R.T[system.free]), 0 * guess
    else:
        parameters, spread = _minimum(
            lambda point: (float(restricted.profiled(point)), _derivatives(restricted.profiled, point, 1e-4)),
            system.start(),
            guess,
        )
    upper, root = restricted.at(tuple(parameters))[1], system.root(parameters)
    sigma, back = float(upper[-1, -1] / np.sqrt(restricted.df)), np.linalg.inv(upper[:-1, :-1])
    shift, loaded = back @ upper[:-1, -1], system.by_group(system.columns @ root)
    precision = Precision(loaded.T @ (loaded * w[:, None]), system.first)
    modes = precision.solve(loaded.T @ (w * (response - x @ shift)))
    residual = response - x @ shift - loaded @ modes
    white = upper[:-1, :-1] / sigma
    changes = np.einsum("pq,pij->qij", spread, white @ _derivatives(restricted.covariance, parameters, 1e-4) @ white.T)
    degrees = partial(_satterthwaite, changes, restricted.df)
    covariance = Covariance(back * sigma, restricted.df, Errors("classical"), back, problem.confidence, degrees=degrees)
    if problem.se.kind != "classical":
        _require_whole_groups(problem)
        covariance = of_estimates(problem, white.T @ white, lambda: x * (w * residual / sigma**2)[:, None])[0]
        covariance = replace(covariance, df=min(covariance.errors.clusters.values()) - 1)
    return replace(
        Solution(basis, plain + shift, covariance).fit([basis.back], problem.outcome.values - residual),
        statistics={"sigma": sigma},
        scores=basis.likelihood.scores(np.sqrt(w), np.sqrt(w) * residual, sigma**2),
        groups=_effects(basis, system, root, sigma, w, w * residual, modes, sigma**2),
    )


def _require_whole_groups(problem: Problem) -> None:
    clusters = coded(problem.design.sample.columns, problem.se.cluster).values()
    if len(clusters) != 1 or not all(each.groups.lies_within(by) for each in problem.random for by in clusters):
        raise InputError(
            "a mixed model's rows are not independent, so its robust errors need one cluster column that holds "
            "every group whole. Remove se, or give such a column."
        )


class _Laplace:
    """The parameters are the coefficients of the basis, and then those of Λ."""

    def __init__(self, basis: Basis, system: System, law: Law) -> None:
        self.basis, self.system, self.law, self.y = basis, system, law, basis.problem.outcome.values
        self.trials, self.width = basis.weights / (law.dispersion or 1), basis.columns.shape[1]
        self.modes = np.zeros(system.size)  # each step starts from the last one's

    def weights(self, eta: Array) -> Array:
        return self.trials * self.law.variance(self.law.link.mean(eta))

    def _penalised(self, eta: Array, modes: Array) -> float:
        return float(modes @ modes / 2 - self.trials @ self.law.kernel(self.y, self.law.link.mean(eta)))

    def at_modes(self, parameters: Array) -> tuple[Array, sparse.csr_array, Precision]:
        """The linear predictor with each group's likeliest effects, ZΛ, and A."""
        fixed = self.basis.columns @ parameters[: self.width] + self.basis.problem.offset
        loaded = self.system.by_group(self.system.columns @ self.system.root(parameters[self.width :]))
        if not self._penalised(fixed + loaded @ self.modes, self.modes) < self._penalised(fixed, 0 * self.modes):
            self.modes = 0 * self.modes
        for _ in range(100):
            eta = fixed + loaded @ self.modes
            precision = Precision(loaded.T @ (loaded * self.weights(eta)[:, None]), self.system.first)
            step = precision.solve(loaded.T @ (self.trials * (self.y - self.law.link.mean(eta))) - self.modes)
            if not (largest := np.abs(move := loaded @ step).max()) > 1e-9:
                break
            floor = self._penalised(eta, self.modes) if largest > 0.1 else np.inf
            shares = (
                share
                for share in 0.5 ** np.arange(30)
                if floor == np.inf or self._penalised(eta + share * move, self.modes + share * step) <= floor
            )
            self.modes = self.modes + next(shares, 0) * step
        return eta, loaded, precision

    def gradients(self, parameters: Array) -> tuple[float, Array, Array]:
        """Minus the log likelihood, and its derivatives by each row's fixed predictor and by its row of ZΛ."""
        eta, loaded, precision = self.at_modes(parameters)
        places, w, residual = self.system.places, self.weights(eta), self.trials * (self.y - self.law.link.mean(eta))
        rows = loaded.data.reshape(places.shape)
        spread = np.einsum("nij,nj->ni", precision.among(places), rows)
        # The determinant moves with the weights: directly, and by way of the modes.
        direct = (self.weights(eta + 1e-4) - self.weights(eta - 1e-4)) / 4e-4 * np.einsum("ni,ni->n", rows, spread)
        through = precision.solve(loaded.T @ direct)
        by_eta = direct - residual - w * (loaded @ through)
        by_rows = by_eta[:, None] * self.modes[places] + w[:, None] * spread + residual[:, None] * through[places]
        return self._penalised(eta, self.modes) + precision.log_determinant / 2, by_eta, by_rows

    def __call__(self, parameters: Array) -> tuple[float, Array]:
        with np.errstate(all="ignore"):
            try:
                value, by_eta, by_rows = self.gradients(parameters)
            except np.linalg.LinAlgError:  # a trial step went absurdly far
                return np.inf, np.zeros(len(parameters))
        by_root = (self.system.columns.T @ by_rows)[self.system.free] * np.cosh(parameters[self.width :])
        return value, np.r_[by_eta @ self.basis.columns, by_root]


def marginal_mean(link: Link, etas: Array) -> tuple[Array, Array]:
    """The mean over normal effects, whose variance is the sum of squares of the further predictors."""
    spread = np.sqrt(np.sum(etas[1:] ** 2, axis=0))
    nodes, weights = np.polynomial.hermite_e.hermegauss(int(min(8 + 8 * np.nanmax(spread, initial=0) ** 2, 120)))
    mean, slope, widening = np.zeros((3, len(spread)))
    for node, weight in zip(nodes, weights / weights.sum(), strict=True):
        own = link.mean(eta := etas[0] + node * spread)
        change = weight * link.derivative(eta, own)
        mean, slope, widening = mean + weight * own, slope + change, widening + node * change
    return mean, np.vstack([slope, widening * etas[1:] / np.maximum(spread, 1e-300)])


def fit_mixed(problem: Problem, law: Law, start: Array, noise: Callable[[Array], float]) -> Fit:
    """For a law with its canonical link. `noise` gives a row's variance on that scale from the rows' means."""
    if problem.se.kind != "classical" or (problem.weights is not None and not problem.outcome.trials):
        raise InputError(
            "a mixed model of a chance or a count takes no weights and no se, since its groups model the "
            "clustering. Remove them."
        )
    basis = Basis(problem)
    system, plain = System(basis), basis.likelihood.maximum(law, start)  # which also refuses separation
    laplace, count = _Laplace(basis, system, law), int(system.free.sum())
    first = np.r_[plain.gamma / np.sqrt(problem.rows), system.start()]
    eta, loaded, precision = laplace.at_modes(first)
    weighted = basis.columns * laplace.weights(eta)[:, None]
    information = basis.columns.T @ weighted - (loaded.T @ weighted).T @ precision.solve(loaded.T @ weighted)
    guess = np.pad(system.rough_errors(), (len(first) - count, 0))
    guess[:-count, :-count] = np.linalg.inv(np.linalg.cholesky(information)).T
    parameters, spread = _minimum(laplace, first, guess)
    if np.abs(system.root(parameters[-count:])).max() > 25:
        raise InputError(
            f"separation: {problem.outcome.name} hardly varies within the groups of '{system.blocks[0].name}', so "
            "their spread would be infinite. Use one row for each group, or se: {cluster: …} with no random effects."
        )
    by_eta, eta, root = (
        laplace.gradients(parameters)[1],
        laplace.at_modes(parameters)[0],
        system.root(parameters[-count:]),
    )
    mean, w = law.link.mean(eta), laplace.weights(eta)
    groups = _effects(basis, system, root, 1.0, w, -by_eta, laplace.modes, noise(mean))
    # Each column of Λ is one more linear predictor, so that a mean over the groups has the error of their spread too.
    spread[-count:] *= np.cosh(parameters[-count:, None])
    in_design, (rows, columns) = np.hstack([block.in_design for block in system.blocks]), np.nonzero(system.free)
    maps = [np.hstack([basis.back, np.zeros((len(basis.back), count))])]
    maps += [np.hstack([0 * basis.back, in_design[:, rows] * (columns == column)]) for column in range(len(root))]
    covariance = Covariance(spread, np.inf, Errors("classical"), spread, problem.confidence)
    weight_roots = np.sqrt(np.maximum(w, 1e-15))
    scores = basis.likelihood.scores(weight_roots, laplace.trials * (laplace.y - mean) / weight_roots, 1.0)
    fit = Solution(basis, np.r_[parameters[:-count], root[system.free]], covariance).fit(maps, eta)
    return replace(fit, scores=scores, variance=law.variance, response=partial(marginal_mean, law.link), groups=groups)
