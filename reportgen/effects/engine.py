"""The one engine. Every estimate is a weighted sum of predictions, with its variance from that sum's gradient."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from reportgen.design.columns import Array
from reportgen.design.panel import COHORT_TIME, TREATMENT
from reportgen.design.terms import Factor, Piece, Rows, Term, combine, dense, totals
from reportgen.design.variables import standard_deviation
from reportgen.effects.moves import (
    At,
    Moves,
    Setting,
    alike,
    anchored,
    contrast_rows,
    searching_rows,
    settings,
    touched,
    without_rounding,
)
from reportgen.errors import InputError, suggestion
from reportgen.models.blocks import BLOCK_ROWS, blocks, part
from reportgen.models.cohorts import fit_by_cohort
from reportgen.models.estimate import Estimate, JointTest
from reportgen.models.fit import Fit
from reportgen.models.links import IDENTITY
from reportgen.models.pooling import fit_imputed
from reportgen.models.problem import Problem
from reportgen.models.scales import Scale
from reportgen.models.setup import Setup
from reportgen.syntax.timing import is_season, lag_of, unlagged
from reportgen.syntax.tree import names

# Curves under a link average over this many rows, spread evenly along the linear predictor.
CURVE_ROWS = 2000


@dataclass(frozen=True)
class Effect:
    moves: Moves
    at: At
    scale: Scale
    estimate: Estimate
    averaged: bool = False  # it differs from row to row

    @property
    def variable(self) -> str:
        return self.moves[0].variable


def _within(rows: slice, setting: Setting) -> Setting:
    return part(setting[0], rows), {name: part(values, rows) for name, values in setting[1].items()}


class Model:
    """A fitted model, and the rows over which its effects are averaged."""

    def __init__(self, setup: Setup, problem: Problem, fit: Fit, chosen: Array | slice = slice(None)) -> None:
        self.setup, self.problem, self.fit = setup, problem, fit
        self.design, self.outcome, self.variables = problem.design, problem.outcome, problem.design.variables
        self.meaning, self.scale = problem.outcome.meaning, problem.outcome.meaning.scale
        self.fixed_effects = {name: len(column.levels) for name, column in problem.absorb.items()}
        # Otherwise a level needs a group's own effect or a baseline, and only differences remain.
        self.predicts = not problem.absorb and self.meaning.has_level
        self.rows: Rows = {name: values[chosen] for name, values in self.design.rows.items()}
        self.offset = problem.offset if isinstance(problem.offset, float) else problem.offset[chosen]
        self.count = len(problem.outcome.values[chosen])
        self._chosen = chosen
        self._weights = problem.weights if isinstance(chosen, slice) else None
        self._averages: dict[Hashable, Array] = {}
        self._levels: dict[Hashable, Estimate] = {}

    @staticmethod
    def fitted(setup: Setup) -> "Model":
        problem = setup.problem()
        if COHORT_TIME in setup.sample.columns and TREATMENT in problem.design.variables:
            return Model(setup, problem, fit_by_cohort(setup, problem))
        return Model(setup, problem, fit_imputed(setup, problem) if setup.sample.draws else setup.family.fit(problem))

    def without_scores(self) -> "Model":
        """They are as large as the data, and only the checks need them."""
        light = Model(self.setup, self.problem, replace(self.fit, scores=None, row_scores=None, assumption=None))
        light._averages = self._averages
        return light

    def _views(self, role: str) -> "list[Model]":
        views = (view for view in self.fit.views if view.role == role)
        return [
            Model(self.setup, replace(self.problem, outcome=v.outcome, design=v.design or self.design), v.fit)
            for v in views
        ]

    @cached_property
    def parts(self) -> "list[Model]":
        """The chance of each category, or of survival to each time."""
        return self._views("part")

    @cached_property
    def equations(self) -> "list[Model]":
        return self._views("equation")

    @cached_property
    def cutpoints(self) -> "list[Model]":
        return self._views("cutpoint")

    @property
    def is_one_of_many(self) -> bool:
        """Whether it speaks of one category where the others have coefficients of their own."""
        return self.fit.peers > 1

    def like(self, other: "Model") -> "Model | None":
        """Speaking of the quantity that another fit does, if both have several and this one has that one."""
        if self.outcome.key == other.outcome.key or not self.fit.views:
            return self
        found = (
            view for view in (*self.parts, *self.cutpoints, *self.equations) if view.outcome.key == other.outcome.key
        )
        return next(found, None if self.is_one_of_many or other.outcome.has_categories else self)

    @cached_property
    def for_curves(self) -> "Model":
        """Over fewer rows, since a curve takes hundreds of averages."""
        if self.count <= CURVE_ROWS or not self.scale.through:
            return self
        order = np.argsort(self.fit.eta)
        spaced = np.searchsorted(np.cumsum(self.shares[order]), (np.arange(CURVE_ROWS) + 0.5) / CURVE_ROWS)
        return Model(self.setup, self.problem, self.fit, order[spaced])

    @cached_property
    def _pooled(self) -> "Model | None":
        """With one row for each pattern of predictors, and so the same averages."""
        if not (isinstance(self._chosen, slice) and (patterns := self.problem.patterns)):
            return None
        pooled = Model(self.setup, self.problem, self.fit, patterns.examples)
        pooled.shares = patterns.sums(self._weights) / self.count
        return pooled

    @cached_property
    def _blocks(self) -> "list[tuple[slice, Model]]":
        """The rows in parts that stay in cache, each with its share of the whole."""
        found = []
        for rows in blocks(self.count):
            chosen = rows if isinstance(self._chosen, slice) else self._chosen[rows]
            block = Model(self.setup, self.problem, self.fit, chosen)
            block.shares = self.shares[rows]
            found.append((rows, block))
        return found

    @cached_property
    def shares(self) -> Array:
        return np.full(self.count, 1 / self.count) if self._weights is None else self._weights / self.count

    @cached_property
    def outcome_sd(self) -> float:
        return standard_deviation(self.outcome.values, self.problem.weights)

    @property
    def trials(self) -> Array:
        """How many cases each row holds."""
        weights = self.setup.sample.weights
        return weights if self.outcome.trials and weights is not None else np.ones(self.count)

    @cached_property
    def probe(self) -> dict[str, Array]:
        return searching_rows(self.design)

    @cached_property
    def spreads(self) -> Array:
        """How much each column varies, as a yardstick for rounding error."""
        with np.errstate(all="ignore"):
            spreads = dense(self.design.pieces(self.design.probe(32)), 32, self.design.width).std(axis=0)
        return np.where(spreads > 0, spreads, 1.0)

    def is_constant(self, at: At, moves: Moves) -> bool:
        """Whether a comparison is the same for every row on the scale of the linear predictor."""
        rows = contrast_rows(self.design, self.probe, at, moves)
        return alike(rows[0], rows, self.spreads)

    def depends_on(self, moves: Moves, name: str) -> bool:
        shuffled = self.probe | {name: np.roll(self.probe[name], 1)}
        first, second = (contrast_rows(self.design, rows, {}, moves) for rows in (self.probe, shuffled))
        return not alike(first, second, self.spreads)

    def gradient(self, at: At, moves: Moves = ()) -> Array:
        """The average contrast vector L, so that the comparison on the linear predictor is Lβ."""
        total, anchors = np.zeros(self.design.width), anchored(self.design, at, moves)
        pinned = {*anchors, *(move.variable for move in moves if move.kind in ("between", "jump"))}
        terms = touched(self.design, moves)
        if anchors and not moves:  # only the anchored variables' terms differ from the sample's average row
            total, terms = self._average_row.copy(), [term for term in terms if not pinned.isdisjoint(term.variables)]
        for term in terms:
            # Factors that are the same in every row come out of the average, which is then reused along a curve.
            varying = {name for f in term.factors if not pinned.issuperset(f.variables) for name in f.variables}
            fixed = tuple(factor for factor in term.factors if varying.isdisjoint(factor.variables))
            rest = tuple(factor for factor in term.factors if factor not in fixed)
            if any(name in factor.variables for factor in rest for other in fixed for name in other.variables):
                fixed, rest = (), term.factors
            block = np.ones(())
            for some in filter(None, (fixed, rest)):
                shape = [factor.width if factor in some else 1 for factor in term.factors]
                block = block * self._average(some, anchors, moves).reshape(shape, order="F")
            total[term.start : term.columns.stop] = block.ravel(order="F")
        return total

    @cached_property
    def _average_row(self) -> Array:
        return self.gradient({})

    def _average(self, factors: tuple[Factor, ...], anchors: At, moves: Moves) -> Array:
        """The contrast in a product of factors, averaged over the rows."""
        term = Term(factors, 0)
        at = {name: anchors[name] for name in term.variables if name in anchors}
        moves = tuple(move for move in moves if move.variable in term.variables)
        if (key := (factors, *at.items(), moves)) not in self._averages:
            total = np.zeros(len(term.columns))
            with np.errstate(all="ignore"):
                for weight, changed in settings(self.design, self.rows, at, moves):
                    pieces = self.design.pieces({**self.rows, **changed}, [term])
                    shares = self.shares * weight if np.ndim(weight) else self.shares
                    mean = totals(pieces, shares, len(total), float(shares.sum()) if np.ndim(weight) else 1.0)
                    total += mean if np.ndim(weight) else weight * mean
            self._averages[key] = total
        return self._averages[key]

    def _totals(self, pieces: list[Piece], weights: Array) -> Array:
        return np.concatenate([totals(pieces, row, self.design.width, float(row.sum())) for row in weights])

    def index(self, at: At, moves: Moves = ()) -> Estimate:
        return self.fit.estimate(self.gradient(at, moves))

    @cached_property
    def _observed(self) -> dict[Term, list[Piece]]:
        return {term: self.design.pieces(self.rows, [term]) for term in self.design.terms}

    @cached_property
    def _etas(self) -> Array:
        """Each linear predictor of the rows in their raw variables, the first with any offset and fixed effects."""
        if self.fixed_effects:
            return self.fit.eta[None, self._chosen]
        etas = self._combined([piece for own in self._observed.values() for piece in own])
        etas[0] += self.offset
        return etas

    def _combined(self, pieces: list[Piece]) -> Array:
        etas = np.empty((1 + len(self.fit.further), self.count))
        for eta, beta in zip(etas, (self.fit.beta, *self.fit.further), strict=True):
            eta[:] = combine(pieces, beta)
        return etas

    def respond(self, etas: Array) -> tuple[Array, Array]:
        """The mean of some rows, and its derivative by each of their linear predictors."""
        if self.fit.response:
            return self.fit.response(etas)
        mean = self.meaning.link.mean(etas[0])
        return mean, self.meaning.link.derivative(etas[0], mean)[None]

    def average(self, weighted: list[Setting]) -> tuple[Array, float]:
        """A weighted sum of average means: its gradient, and its value."""
        if self.count > BLOCK_ROWS:
            found = [block.average([_within(rows, each) for each in weighted]) for rows, block in self._blocks]
            return np.sum([gradient for gradient, _ in found], axis=0), sum(value for _, value in found)
        terms = list(dict.fromkeys(term for name in weighted[0][1] for term in self.design.terms_of[name]))
        rest = self._etas - self._combined([piece for term in terms for piece in self._observed[term]])
        value, gradient = 0.0, np.zeros(len(rest) * self.design.width)
        slopes = np.zeros(rest.shape)  # of the comparison in each row's linear predictors
        with np.errstate(all="ignore"):
            for weight, changed in weighted:
                pieces, shares = self.design.pieces({**self.rows, **changed}, terms), self.shares * weight
                mean, derivatives = self.respond(rest + self._combined(pieces))
                value += np.einsum("i,i", shares, mean)
                derivatives = derivatives * shares
                gradient += self._totals(pieces, derivatives)
                slopes += derivatives
            fixed = [piece for term, pieces in self._observed.items() if term not in terms for piece in pieces]
            return gradient + self._totals(fixed, slopes), value

    def linearised(self, at: At, moves: Moves, scale: Scale) -> tuple[Array, float | None]:
        """A comparison before its last conversion: its gradient, and its value unless that is the gradient times β."""
        if not scale.through or (
            scale.pooled and len(moves) == 1 and not self.fit.response and self.is_constant(at, moves)
        ):
            return self.gradient(at, moves), None
        if self._pooled:
            return self._pooled.linearised(at, moves, scale)
        weighted = settings(self.design, self.rows, at, moves)
        if not scale.pooled:
            return self.average(weighted)
        if len(moves) == 1 and np.ndim(weighted[0][0]):  # a slope, whose weights differ from row to row
            change_gradient, change = self.average(weighted)
            mean_gradient, mean = self.average([(0.5, changed) for _, changed in weighted])
            parts, value = [change_gradient / mean, -change * mean_gradient / mean**2], change / mean
        else:
            sides = [(np.mean(weight), *self.average([(1.0, changed)])) for weight, changed in weighted]
            with np.errstate(all="ignore"):
                parts = [weight * gradient / mean for weight, gradient, mean in sides]
                value = float(sum(weight * np.log(mean) for weight, _, mean in sides))
        return without_rounding(parts, 1e-12), value

    def estimate(self, at: At, moves: Moves, scale: Scale | None = None) -> Estimate:
        scale = scale or self.scale
        return scale.of(self.fit.estimate(*self.linearised(at, moves, scale)), instant=moves[0].kind == "slope")

    def test(self, comparisons: Sequence[Moves]) -> JointTest | None:
        """That all are zero on the report's scale, leaving out any that can't be estimated."""
        rows = [self.linearised({}, moves, self.scale) for moves in comparisons]
        known = [
            (self.fit.padded(row), row @ self.fit.beta if x is None else x)
            for row, x in rows
            if self.fit.identifies(row)
        ]
        return self.fit.covariance.test(*map(np.array, zip(*known, strict=True))) if known else None

    def rejects(self, test: JointTest | None) -> bool:
        return test is not None and test.p_value < 1 - self.setup.confidence

    def effect(self, at: At, moves: Moves, scale: Scale | None = None) -> Effect:
        scale = scale or self.scale
        pinned = {*at, *(move.variable for move in moves if move.kind == "between")}
        averaged = bool(self.variables.keys() - pinned) if scale.bends else not self.is_constant(at, moves)
        return Effect(moves, dict(at), scale, self.estimate(at, moves, scale), averaged)

    def level(self, at: At) -> Estimate:
        """The average prediction with some variables set. Under an exposure it is per unit of that."""
        if self.meaning.link is IDENTITY:
            offset = float(np.sum(self.shares * self.offset)) if self.setup.offset else 0.0
            return self.meaning.level(self.index(at).mapped(lambda x: x + offset) if offset else self.index(at))
        exposure = float(np.sum(self.shares * np.exp(self.offset))) if self.setup.exposure else 1.0
        if (key := tuple(at.items())) not in self._levels:
            over = self._pooled or self
            self._levels[key] = self.fit.estimate(*over.average(settings(self.design, over.rows, at, ())))
        return self.within_bounds(self._levels[key]).mapped(lambda value: value / exposure)

    def within_bounds(self, mean: Estimate) -> Estimate:
        """With an interval that holds only what is possible."""
        link = self.meaning.interval_link
        return mean.mapped(link.index).symmetric().mapped(link.mean)

    def mean_as_fitted(self, rows: Array | slice = slice(None)) -> float:
        chosen = rows if isinstance(rows, slice) or rows.dtype != bool else np.flatnonzero(rows)  # which picks faster
        mean = float((shares := self.shares[chosen]) @ self.outcome.values[chosen] / shares.sum())
        return 0.0 if abs(mean) < 1e-12 * np.abs(self.outcome.values[:100]).max() else mean  # as of a centred outcome

    def observed(self, rows: Array | slice = slice(None)) -> float:
        """The raw average of the outcome in some rows, taken as `level` takes that of predictions."""
        mean = self.mean_as_fitted(rows)
        if self.setup.exposure:
            mean *= float(self.shares[rows].sum() / (self.shares * np.exp(self.offset))[rows].sum())
        return float(np.exp(mean * self.meaning.log_unit)) if self.meaning.log_unit else mean

    @cached_property
    def focus(self) -> list[str]:
        """The variables that the report speaks of."""
        spec, raw = self.setup.spec, self.setup.raw
        for name in (name for name in spec.focus if not set(raw((name,))) <= self.variables.keys()):
            raise InputError(f"focus names '{name}', which is not a predictor. {suggestion(name, self.variables)}")
        if TREATMENT in self.variables:
            return [TREATMENT, *raw(spec.focus)]
        sides = (spec.did.group, spec.did.period) if spec.did else ()
        designed = tuple(name for name in sides if name in self.variables) or tuple(spec.instruments)
        # Seasons are controls. So are the lags of the outcome and of a predictor, which its long run speaks for.
        firsts = {unlagged(name): name for name in sorted(self.variables, key=lag_of, reverse=True)}
        firsts |= {name: name for name in names(self.outcome.fitted)}
        drivers = [name for name in self.variables if not is_season(name) and firsts[unlagged(name)] == name]
        return list(raw(spec.focus or designed) or drivers or self.variables)

    def is_questioned(self, name: str) -> bool:
        """Whether the config singles a predictor out, so that a reader will ask how fragile its finding is."""
        spec = self.setup.spec
        return spec.sensitivity and not spec.did and name in self.setup.raw(spec.focus or tuple(spec.instruments))

    def is_causal(self, name: str) -> bool:
        spec = self.setup.spec
        claimed = self.setup.raw(spec.focus or tuple(spec.instruments))
        return bool(spec.causal) and (name in claimed or not (claimed or spec.did))

    @cached_property
    def absorbed(self) -> frozenset[str]:
        """Variables that can only be moderators, because fixed effects have taken their own variation."""
        alone = {term.variables[0] for term in self.design.terms if len(term.variables) == 1}
        absorbed = (name for name in self.variables if name not in alone and self.problem.absorbs(name))
        return frozenset({*absorbed, *self.variables.keys() & {*self.problem.strata, ":".join(self.problem.strata)}})
