"""Comparisons as data. A variable is anchored at a value or moved, and that gives weighted sets of rows."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import product
from math import prod
from typing import Literal

import numpy as np

from reportgen.design.columns import Array, Values
from reportgen.design.matrix import Design
from reportgen.design.terms import Rows, Term, dense
from reportgen.design.variables import Variable
from reportgen.syntax.tree import LOGICAL, Call, Name, is_call, names, walk

At = Mapping[str, float]  # values of numbers, codes of levels
Setting = tuple[Values, dict[str, Values]]  # a weight, and the variables that it overrides


@dataclass(frozen=True)
class Move:
    """`step` adds `size`, `percent` multiplies, and `between` goes from `start` to `end`.

    `apart` sets the level `end` against the sample as it is.
    `slope` is the derivative, `bend` is how a step or percent move changes when repeated, and `jump` crosses `start`.
    """

    variable: str
    kind: Literal["step", "percent", "between", "apart", "slope", "bend", "jump"]
    size: float = 1.0
    start: float = 0.0
    end: float = 0.0

    def points(self, variable: Variable, x: Values) -> list[tuple[Values, Values]]:
        """Weights and values, starting from x."""
        nudge: Values = 1e-4 * variable.sd if not variable.levels else 0.0
        match self.kind:
            case "between":
                return [(1.0, self.end), (-1.0, self.start)]
            case "apart":
                return [(1.0, self.end), (-1.0, x)]
            case "jump":
                return [(1.0, self.start + 1e-5 * nudge), (-1.0, self.start - 1e-5 * nudge)]
            case "percent":
                return [(1.0, x * (1 + self.size / 100)), (-1.0, x)]
            case "bend" if variable.logged:
                return [(1.0, x * (1 + self.size / 100)), (-2.0, x), (1.0, x / (1 + self.size / 100))]
            case "bend":
                size = max(self.size, 100 * nudge)
                weight = (self.size / size) ** 2
                return [(weight, x + size), (-2 * weight, x), (weight, x - size)]
            case "step" if self.size >= nudge / 10:
                return [(1.0, x + self.size), (-1.0, x)]
        # A slope, or a step so small beside the values (a dollar in trillions) that adding it would lose digits.
        if 0 < variable.low < variable.sd:
            nudge = np.where(x > 0, np.minimum(nudge, 1e-4 * np.abs(x)), nudge)[()]
        middle = x + self.size / 2 * (self.kind == "step")
        return [(self.size / (2 * nudge), middle + nudge), (-self.size / (2 * nudge), middle - nudge)]


Moves = tuple[Move, ...]


def natural_moves(variable: Variable) -> Moves:
    """The changes that a report speaks of."""
    if variable.levels:
        return tuple(Move(variable.name, "between", start=0, end=code) for code in range(1, len(variable.levels)))
    if variable.logged:
        return (Move(variable.name, "percent", variable.spec.percent),)
    return (Move(variable.name, "step", variable.step),)


def anchored(design: Design, at: At, moves: Moves) -> dict[str, float]:
    """Among 0/1 columns that form one category, raising one lowers the rest."""
    raised = (*(name for name in at if at[name]), *(move.variable for move in moves))
    return {other: 0 for name in raised for other in design.siblings.get(name, ())} | dict(at)


def settings(design: Design, rows: Rows, at: At, moves: Moves) -> list[Setting]:
    anchors = anchored(design, at, moves)
    starts = {**rows, **anchors}
    stencils = [move.points(design.variables[move.variable], starts[move.variable]) for move in moves]
    return [
        (
            prod(weight for weight, _ in corner),
            anchors | {m.variable: x for m, (_, x) in zip(moves, corner, strict=True)},
        )
        for corner in product(*stencils)
    ]


def touched(design: Design, moves: Moves) -> list[Term]:
    """The terms that don't cancel."""
    if not moves:
        return list(design.terms)
    moved = {move.variable for move in moves}
    return [term for term in design.terms_of[moves[0].variable] if moved <= set(term.variables)]


def contrast_rows(design: Design, rows: Rows, at: At, moves: Moves) -> Array:
    """The contrast's vector for each row apart."""
    count, terms = len(next(iter(rows.values()), [0])), touched(design, moves)
    with np.errstate(all="ignore"):
        parts = [
            np.reshape(weight, (-1, 1)) * dense(design.pieces({**rows, **changed}, terms), count, design.width)
            for weight, changed in settings(design, rows, at, moves)
        ]
        return without_rounding(parts, 1e-15)


def without_rounding(parts: list[Array], share: float) -> Array:
    """Their sum. What cancels down to this share of them is zero, or it could pass for a tiny contrast."""
    total = np.sum(parts, axis=0)
    return np.where(np.abs(total) < share * np.abs(parts).sum(axis=0), 0, total)


def alike(first: Array, second: Array, spreads: Array) -> bool:
    """Whether contrast vectors are equal, judged in units of each column's spread."""
    size = np.abs(first / spreads).max()
    return bool(np.isfinite(size) and np.all(np.abs((first - second) / spreads) <= 1e-6 * size))


def breaks(design: Design, name: str) -> list[Call]:
    """The operations that make a variable's terms jump, so that they have no slope."""
    parts = (part for term in design.terms_of[name] for factor in term.factors for part in walk(factor.source))
    abrupt = (*LOGICAL, "floor", "round", "%", "year", "month", "quarter")
    return [part for part in parts if isinstance(part, Call) and is_call(part, *abrupt) and name in names(part)]


def compared_with(design: Design, name: str, *operators: str) -> list[float]:
    """The constants that the formula compares a number with."""
    constants = (
        float(design.sample.numbers(value))
        for part in breaks(design, name)
        if part.function in operators
        for side, other in (part.args, part.args[::-1])
        if side == Name(name) and not names(other)
        for value in (other.args if isinstance(other, Call) and other.function == "c" else (other,))
    )
    return sorted(set(constants))


def jumps(design: Design, name: str) -> Moves:
    """A move across each threshold that the formula compares the variable with."""
    return tuple(Move(name, "jump", start=value) for value in compared_with(design, name, "<", "<=", ">", ">="))


def searching_rows(design: Design) -> dict[str, Array]:
    """Made-up rows for testing that a comparison is the same everywhere.

    A kink or threshold may touch only a sliver of a variable's range, and `g == 'z'` only one of its levels, so the
    rows visit the ends, the quantiles, both sides of each threshold, and every level that an expression could name.
    """

    def landmarks(variable: Variable) -> list[float]:
        name, margin = variable.name, 1e-3 * variable.sd
        # A little inside the data, where roots and logs have a slope.
        inside = np.array([variable.low, *variable.quantiles.values(), variable.high]) * 0.997 + 0.003 * variable.mean
        sides = [move.start + side for move in jumps(design, name) for side in (-margin, margin)]
        return [*inside, *sides, *compared_with(design, name, "==", "!=", "in")]

    marks = {name: landmarks(variable) for name, variable in design.variables.items() if not variable.levels}
    computed = {name for term in design.terms for f in term.factors if f.codes is None for name in f.variables}
    needed = (len(marks.get(name, design.variables[name].levels)) for name in computed)
    count = 2 * max(needed, default=0) + 6
    rows, random = design.probe(count), np.random.default_rng(0)
    for name, values in marks.items():
        rows[name][random.choice(count, 2 * len(values), replace=False)] = values * 2
    return rows
