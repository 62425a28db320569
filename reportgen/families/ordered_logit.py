"""Ranked categories, through the log odds of lying above each cutpoint. All cutpoints share their slopes."""

from dataclasses import replace
from functools import partial

import numpy as np

from reportgen.design.columns import Array
from reportgen.design.levels import listed_order
from reportgen.errors import InputError
from reportgen.families import logit
from reportgen.models.blocks import gram
from reportgen.models.family import Family
from reportgen.models.fit import Assumption, Fit, View
from reportgen.models.links import Link
from reportgen.models.newton import Basis, Solution, assumption
from reportgen.models.outcome import LeftSide, Meaning, Outcome
from reportgen.models.problem import Problem
from reportgen.models.sandwich import score_covariance

ODDS_RATIO = replace(logit.ODDS_RATIO, sentences=logit.ODDS._replace(reading=("reading.odds_of", "reading.odds_of")))
# Findings speak of the chance of the upper categories, and each category's own follows.
MEANING = replace(
    logit.MEANING,
    kind="ordered",
    companions=(ODDS_RATIO,),
    reading=ODDS_RATIO,
    method="family.ordered_logit",
    estimator="estimator.ordered_logit",
    subject="subject.at_least",
    event="odds.higher",
    baseline="model.less_cutpoint",
    explanation="model.ordered",
)


def read(meaning: Meaning, left: LeftSide) -> Outcome:
    column = left.many_levels()
    order = listed_order(column, left.spec)
    if left.spec.order and len(order) < len(column.levels):
        unlisted = ", ".join(text for code, text in enumerate(column.texts) if code not in order)
        raise InputError(f"the order of {left.name} leaves out {unlisted}. Add every level, or filter those.")
    if not order and isinstance(column.levels[0], str) and not column.ordered:
        raise InputError(
            f"{left.name} holds words, whose order is unknown. Under variables, list them from lowest to highest:\n"
            f"  {left.name}: {{order: [{', '.join(column.texts)}]}}"
        )
    if not order and not (column.ordered or isinstance(column.levels[0], str)):
        order = np.argsort(np.array(column.levels)).tolist()
    column = column.led_by(order)
    below = np.cumsum(np.bincount(column.codes, left.sample.weights))
    middle = 1 + int(np.argmin(np.abs(below[:-1] / below[-1] - 0.5)))  # the split that halves the rows most nearly
    return Outcome(meaning, 1.0 * (column.codes >= middle), left.node, left.node, column, modelled=middle)


class _Likelihood:
    """The parameters are the slopes of the centred columns, and then the cutpoints."""

    def __init__(self, problem: Problem) -> None:
        assert problem.outcome.levels
        self.basis, self.link, self.y = Basis(problem), problem.outcome.meaning.link, problem.outcome.levels.codes
        self.x, self.weights, self.cuts = self.basis.columns[:, 1:], self.basis.weights, int(self.y.max())
        self.width = self.x.shape[1]

    def start(self) -> Array:
        below = np.cumsum(np.bincount(self.y, self.weights))
        return np.r_[np.zeros(self.width), self.link.index(below[:-1] / below[-1])]

    def _ends(self, parameters: Array) -> tuple[Array, Array, Array]:
        """Each row's chance, and at both ends of its category the density and its slope over that chance."""
        edges, eta = np.r_[-np.inf, parameters[self.width :], np.inf], self.x @ parameters[: self.width]
        ends = np.clip(np.array([edges[self.y] - eta, edges[self.y + 1] - eta]), -36, 36)
        side = np.where(ends[0] > 0, -1, 1)  # the lower tail keeps its digits, and both links are symmetric
        tails = self.link.mean(side * ends)
        chance = side * (tails[1] - tails[0])

        def density(at: Array) -> Array:
            return self.link.derivative(-np.abs(at), self.link.mean(-np.abs(at)))

        return chance, density(ends) / chance, (density(ends + 1e-5) - density(ends - 1e-5)) / 2e-5 / chance

    def _by_cut(self, lower: Array, upper: Array) -> Array:
        """The sums of what each row gives to the cutpoints below and above it."""
        return np.bincount(self.y, lower, self.cuts + 1)[1:] + np.bincount(self.y, upper, self.cuts + 1)[:-1]

    def __call__(self, parameters: Array) -> tuple[float, Array, Array]:
        (chance, (low, high), (low_slope, high_slope)), w = self._ends(parameters), self.weights
        lower, upper, both = w * (low**2 + low_slope), w * (high**2 - high_slope), -w * low * high
        slopes = gram(self.x, np.sqrt(np.maximum(lower + upper + 2 * both, 0)))
        across = -np.array([self._by_cut(x * (lower + both), x * (upper + both)) for x in self.x.T]).reshape(
            -1, self.cuts
        )
        beside = np.diag(np.bincount(self.y, both, self.cuts + 1)[1:-1], 1)
        information = np.block([[slopes, across], [across.T, np.diag(self._by_cut(lower, upper)) + beside + beside.T]])
        return (
            float(w @ np.log(chance)),
            np.r_[w * (low - high) @ self.x, self._by_cut(-w * low, w * high)],
            information,
        )

    def by_predictor(self, parameters: Array) -> Array:
        """Each row's score for the linear predictor of each cutpoint."""
        (low, high), scores, rows = (
            self._ends(parameters)[1],
            np.zeros((len(self.y), self.cuts + 2)),
            np.arange(len(self.y)),
        )
        scores[rows, self.y], scores[rows, self.y + 1] = low, -high
        return scores[:, 1:-1] * self.weights[:, None]

    def row_scores(self, parameters: Array) -> Array:
        scores = self.by_predictor(parameters)
        return np.hstack([self.x * scores.sum(axis=1, keepdims=True), -scores])

    def expected(self, parameters: Array) -> tuple[Array, Array]:
        """Each row's information on each cutpoint's predictor, and on each with the next."""
        eta = self.x @ parameters[: self.width] - parameters[self.width :, None]
        above = self.link.mean(eta)
        density = self.link.derivative(eta, above)
        inverse = self.weights / np.maximum(-np.diff(above, axis=0, prepend=1, append=0), 1e-12)
        return density**2 * (inverse[:-1] + inverse[1:]), -density[:-1] * density[1:] * inverse[1:-1]


def _parallel_slopes(likelihood: _Likelihood, parameters: Array) -> Assumption:
    """A score test against a model in which each cutpoint has slopes of its own."""
    basis, cuts, width = likelihood.basis, likelihood.cuts, likelihood.width
    problem, columns = basis.problem, basis.columns
    (own, shared), cells = likelihood.expected(parameters), np.eye(cuts)
    information = sum(np.kron(np.outer(cells[k], cells[k]), gram(columns, np.sqrt(own[k]))) for k in range(cuts))
    for k in range(cuts - 1):
        pair = np.outer(cells[k], cells[k + 1])
        information = information - np.kron(pair + pair.T, gram(columns, np.sqrt(-shared[k])))
    intercept, slopes = np.eye(width + 1)[:, :1], np.eye(width + 1)[:, 1:]
    fitted = np.hstack([np.kron(np.ones((cuts, 1)), slopes), np.kron(np.eye(cuts), intercept)])
    freed = np.kron(np.eye(cuts)[:, 1:], slopes)
    freed = freed - fitted @ np.linalg.solve(fitted.T @ information @ fitted, fitted.T @ information @ freed)
    scores, variance = likelihood.by_predictor(parameters), freed.T @ information @ freed
    if problem.se.kind != "classical":
        rows = sum(scores[:, [k]] * (columns @ part) for k, part in enumerate(np.split(freed, cuts)))
        variance = score_covariance(
            problem.design.sample, problem.score_errors, np.asarray(rows), np.ones(problem.rows)
        )[0]
    directions = {term: np.kron(np.eye(cuts - 1), along) for term, along in basis.directions(1).items()}
    return assumption("proportional_odds", (scores.T @ columns).ravel() @ freed, variance, directions)


def _one_category(link: Link, first: bool, signs: Array, etas: Array) -> tuple[Array, Array]:
    """The chance of lying above its lower cutpoint, less that of lying above its upper one."""
    above = link.mean(etas)
    return first + signs @ above, signs[:, None] * link.derivative(etas, above)


def fit(problem: Problem) -> Fit:
    likelihood, outcome = _Likelihood(problem), problem.outcome
    basis, cuts, y, meaning = likelihood.basis, likelihood.cuts, likelihood.y, outcome.meaning
    intercept = np.eye(problem.design.width)[:, :1]
    maps = [np.hstack([basis.back[:, 1:], -intercept * cut]) for cut in np.eye(cuts)]
    parameters, value, information = basis.maximum(likelihood, likelihood.start(), maps)
    covariance, row_scores = basis.errors(maps, information, partial(likelihood.row_scores, parameters))
    solution, eta = Solution(basis, parameters, covariance), likelihood.x @ parameters[: likelihood.width]
    above = [solution.fit([each], eta - cut) for each, cut in zip(maps, parameters[likelihood.width :], strict=True)]
    views = [
        View("cutpoint", replace(outcome, values=1.0 * (y >= code), modelled=code), above[code - 1])
        for code in range(1, cuts + 1)
    ]
    alone = replace(meaning, subject="subject.category", companions=())
    for code in range(cuts + 1):
        sides = [k for k in (code - 1, code) if 0 <= k < cuts]
        response = partial(_one_category, meaning.link, code == 0, np.where(np.array(sides) < code, 1.0, -1.0))
        part = replace(solution.fit([maps[k] for k in sides], eta), response=response)
        views.append(View("part", replace(outcome, meaning=alone, values=1.0 * (y == code), modelled=code), part))
    own, shared = likelihood.expected(parameters)
    root = np.sqrt(np.maximum(own.sum(axis=0) + 2 * shared.sum(axis=0), 1e-15))
    statistics = {"pseudo_r_squared": max(1 - value / likelihood(likelihood.start())[0], 0.0)}
    return replace(
        above[outcome.modelled - 1],
        statistics=statistics | ({"log_likelihood": value} if problem.weights is None else {}),
        scores=basis.likelihood.scores(root, likelihood.by_predictor(parameters).sum(axis=1) / root, 1.0),
        row_scores=row_scores,
        reported=slice(1, None),
        views=tuple(views),
        assumption=partial(_parallel_slopes, likelihood, parameters) if likelihood.width else None,
    )


FAMILY = Family(partial(read, MEANING), fit, statsmodels=("OrderedModel logistic",))
