"""Whether the data have rows on both sides of a comparison."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from reportgen.design.columns import thinned
from reportgen.effects.engine import Model
from reportgen.effects.moves import At, Moves
from reportgen.effects.predictions import outside_data
from reportgen.models.estimate import Estimate
from reportgen.models.links import LOG

FEW_ROWS = 10
SCREEN_ROWS = 2000
MOST_LEVELS = 12


@dataclass(frozen=True)
class Tie:
    """A number that has one value in a group and never that value elsewhere, as a dose has among the untreated."""

    group: str
    code: int
    number: str


def thin_levels(model: Model, name: str) -> tuple[int, ...]:
    """Those far smaller than the rest, and those that the model fits exactly."""
    variable, y = model.variables[name], model.outcome.whole
    counts, size = variable.counts, len(variable.levels)
    if model.outcome.trials:
        counts = variable.shares * model.outcome.trials * model.count
    thin = (counts < 2) | (counts < min(FEW_ROWS, counts.mean() / 2))
    if size > 2:
        thin |= (variable.shares < 0.1 / size) & (counts < 3 * FEW_ROWS)
        means = np.bincount(variable.values, y) / variable.counts
        varying = np.bincount(variable.values, np.abs(y - means[variable.values])) > 1e-9 * y.std() * variable.counts
        thin |= ~varying & (not model.outcome.trials)
    return tuple(np.flatnonzero(thin).tolist())


def side_counts(model: Model, moves: Moves) -> Iterator[int]:
    """The rows at each level that some comparisons name."""
    for move in (move for move in moves if model.variables[move.variable].levels):
        codes = (move.end,) if move.kind == "apart" else (move.start, move.end)
        yield from (int(model.variables[move.variable].counts[int(code)]) for code in codes)


def has_credible_levels(model: Model, levels: Iterable[Estimate] = ()) -> bool:
    """Under a log link, one far row can carry an average of predictions away from anything that was observed."""
    if model.meaning.link is not LOG or not model.meaning.has_level:
        return True
    calibrated = bool(model.fit.groups) or 0.8 < model.level({}).value / model.observed() < 1.25
    highest = np.max(model.outcome.values / np.exp(model.offset))
    return calibrated and not any(level.value > 3 * highest for level in levels)


def ties(model: Model) -> list[Tie]:
    rows, numbers = thinned(model.count, SCREEN_ROWS), [name for name, v in model.variables.items() if not v.levels]
    if not numbers:
        return []
    table, found = np.column_stack([model.rows[name][rows] for name in numbers]), []
    for name, variable in model.variables.items():
        for code in range(len(variable.levels) if len(variable.levels) <= MOST_LEVELS else 0):
            if len(inside := table[variable.values[rows] == code]) >= FEW_ROWS:
                constant = [(numbers[j], inside[0, j]) for j in np.flatnonzero(np.ptp(inside, axis=0) == 0)]
                found += [
                    Tie(name, code, number)
                    for number, value in constant
                    if np.array_equal(model.rows[number] == value, variable.values == code)
                ]
    return found


def has_rows(model: Model, name: str, sides: tuple[float, ...], at: At) -> bool:
    """Whether each of these values of a variable occurs where one other is set."""
    [(other, value)] = at.items()
    variable, moderator = model.variables[name], model.variables[other]
    if moderator.levels and int(value) in thin_levels(model, other):
        return False
    if moderator.levels and variable.levels:
        counts = np.bincount(variable.values[moderator.values == value], minlength=len(variable.levels))
        return all(counts[int(side)] > 1 for side in sides)
    return not any(outside_data(model, {name: side, **at}) for side in sides)
