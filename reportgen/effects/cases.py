"""Single cases, many at a time: their linear predictors, their means and the gradients of those."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations

import numpy as np

from reportgen.design.columns import Array, Values
from reportgen.effects.engine import Model
from reportgen.models import fixed_effects

Groups = Mapping[str, Array]  # codes of absorbed and random groups, with −1 for one that the data lack


@dataclass(frozen=True, eq=False)
class Cases:
    """The first linear predictor holds the effects of any known groups."""

    etas: Array  # by predictor and case
    rows: Array  # of the design
    gradients: Array  # of the first predictor
    own_variance: Array  # of the known groups' effects
    new_variance: Array  # across the random groups that a case leaves open


class Absorbed:
    """The fixed effects that demeaning took out, recovered for their known groups."""

    def __init__(self, model: Model) -> None:
        self.model, fit, self.groups = model, model.fit, model.problem.absorb
        self.weights = np.ones(model.count) if model.problem.weights is None else model.problem.weights
        if fit.variance:
            mean, slopes = model.respond(fit.eta[None])
            self.weights = self.weights * slopes[0] ** 2 / fit.variance(mean)
        self.dispersion = fit.statistics.get("dispersion") or fit.statistics["sigma"] ** 2
        both = np.column_stack([model.design.matrix(), fit.eta - model.offset])
        self.tables = dict(zip(self.groups, fixed_effects.by_level(both, self.groups, self.weights), strict=True))
        # Of each level's own mean. Its sum over several effects is exact where they are balanced.
        self.variances = {
            name: self.dispersion / np.bincount(column.codes, self.weights) for name, column in self.groups.items()
        }

    def added_to(self, cases: Cases, codes: Groups) -> Cases:
        """A case is its groups' average, plus what sets it apart from that average."""
        averages = np.sum([table[codes[name]] for name, table in self.tables.items()], axis=0)
        gradients = cases.rows - averages[:, :-1]
        gradients[:, 0] = 0  # the intercept, which no effect leaves any of
        own = np.sum([variances[codes[name]] for name, variances in self.variances.items()], axis=0)
        return replace(
            cases,
            etas=cases.etas + averages[:, -1] - averages[:, :-1] @ self.model.fit.beta,
            gradients=gradients,
            own_variance=own - (len(self.tables) - 1) * self.dispersion / self.weights.sum(),
        )

    @cached_property
    def _links(self) -> dict[tuple[str, str], list[Array]]:
        pairs = combinations(self.groups, 2)
        return {(a, b): fixed_effects.linked(self.groups[a].codes, self.groups[b].codes) for a, b in pairs}

    def are_linked(self, codes: Groups) -> Array:
        """Two effects can be added only if some chain of rows joins their levels."""
        return np.all([left[codes[a]] == right[codes[b]] for (a, b), (left, right) in self._links.items()], axis=0)


def cases_of(model: Model, rows: Array, offset: Values, codes: Groups) -> Cases:
    etas, groups, none = model.fit.blocks @ rows.T, model.fit.groups, np.zeros(len(rows))
    etas[0] += offset
    if not groups:
        return Cases(etas, rows, rows, none, none)
    shift, gradients, variance = groups.known(rows, codes)
    is_new = {name: np.broadcast_to(codes.get(name, -1), len(rows)) < 0 for name in groups.counts}
    if model.fit.further:
        etas[1:] *= [is_new[block.name] for block in groups.system.blocks for _ in range(block.width)]
    etas[0] += shift
    across = (new * np.sum((groups.loadings([name]) @ rows.T) ** 2, axis=0) for name, new in is_new.items())
    return Cases(etas, rows, gradients, variance, sum(across, none))


def means_of(model: Model, cases: Cases) -> tuple[Array, Array, Array]:
    """Their gradients, their values, and their derivatives by the first predictor."""
    means, slopes = model.respond(cases.etas)
    further = (slope[:, None] * cases.rows for slope in slopes[1:])
    return np.hstack([slopes[0][:, None] * cases.gradients, *further]), means, slopes[0]


def has_single(model: Model) -> bool:
    """Under instruments the error is tied to the predictors, so its spread says nothing about one new case."""
    return model.meaning.additive and not model.problem.instruments


def smearing(model: Model) -> float:
    """What takes a logged outcome's typical value to its mean."""
    return float(model.shares @ np.exp((model.outcome.values - model.fit.eta) * model.meaning.log_unit))
