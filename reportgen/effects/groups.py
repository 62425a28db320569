"""How much the groups of a mixed model differ: in their level, in each slope, and as a share of all variation."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from reportgen.design.columns import Array, thinned
from reportgen.design.terms import dense
from reportgen.effects.engine import Model
from reportgen.effects.moves import Moves, natural_moves
from reportgen.models.estimate import Estimate, critical_value, interval

MOST_DRAWN = 200


@dataclass(frozen=True, eq=False)
class Spread:
    """Of the linear predictor in an average row, or of one comparison, across the groups of one grouping."""

    grouping: str
    moves: Moves  # none for the level
    contrast: Array
    centre: float
    sd: float
    reach: float  # within which most groups lie, by the report's confidence

    @property
    def ends(self) -> tuple[float, float]:
        return self.centre - self.reach, self.centre + self.reach


def spreads(model: Model, steps: dict[str, Moves]) -> Iterator[Spread]:
    """`steps` are the comparisons that findings quote."""
    groups, normal = model.fit.groups, critical_value(np.inf, model.setup.confidence)
    offset = float(np.sum(model.shares * model.offset)) if not model.setup.exposure else 0.0
    for name in groups.counts if groups else ():
        assert groups
        designs = [each.design for each in model.problem.random if ":".join(each.columns) == name]
        sloped = dict.fromkeys(variable for design in designs for variable in design.variables)
        compared = [steps.get(variable) or natural_moves(model.variables[variable])[:1] for variable in sloped]
        for moves in [(), *compared][not any(design.has_intercept for design in designs) :]:
            contrast = model.gradient({}, moves)
            sd = float(np.linalg.norm(groups.loadings([name]) @ contrast))
            yield Spread(
                name, moves, contrast, float(contrast @ model.fit.beta) + (0 if moves else offset), sd, normal * sd
            )


def intraclass_correlations(model: Model) -> dict[str, float]:
    """Each grouping's share of the variance that the predictors leave. With slopes, it is averaged over the rows."""
    if not (groups := model.fit.groups):
        return {}
    rows = np.arange(model.count)[thinned(model.count, 20_000)]
    matrix = dense(
        model.design.pieces({name: values[rows] for name, values in model.rows.items()}), len(rows), model.design.width
    )
    variances = {name: float(np.sum((matrix @ groups.loadings([name]).T) ** 2)) / len(rows) for name in groups.counts}
    return {name: variance / (sum(variances.values()) + groups.noise) for name, variance in variances.items()}


def each_group(model: Model, spread: Spread, codes: Array) -> dict[int, Estimate]:
    """From lowest to highest. Of too many, an even selection."""
    groups, fit = model.fit.groups, model.fit
    assert groups
    ranked = codes[np.argsort(groups.each(spread.grouping, spread.contrast)[codes], kind="stable")]
    found = {}
    for code in ranked[np.unique(np.linspace(0, len(ranked) - 1, MOST_DRAWN).round().astype(int))].tolist():
        [shift], [gradient], [variance] = groups.known(spread.contrast[None], {spread.grouping: np.array([code])})
        error = np.sqrt(fit.covariance.error(fit.padded(gradient)) ** 2 + variance)
        found[code] = interval(spread.centre + shift, error, np.inf, model.setup.confidence)
    return found
