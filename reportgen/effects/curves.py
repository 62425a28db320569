"""How an effect or a prediction runs along a variable: its trace, where its direction is clear, and where it turns."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import groupby

import numpy as np

from reportgen.design.columns import Array
from reportgen.design.variables import Variable
from reportgen.effects.engine import Model
from reportgen.effects.moves import At, Move, Moves, alike, contrast_rows
from reportgen.models.estimate import Estimate, critical_value

GRID = 41
THIN_ROWS = 10


@dataclass(frozen=True)
class Stretch:
    """A range of one variable over which an effect's interval lies above zero, below it, or covers it."""

    low: float
    high: float
    direction: int
    rows: int

    @property
    def thin(self) -> bool:
        return self.rows < THIN_ROWS


@dataclass(frozen=True)
class Trace:
    moves: Moves
    along: str
    x: Array
    estimates: tuple[Estimate, ...]
    stretches: tuple[Stretch, ...]
    crossings: tuple[float, ...]  # where the estimate itself changes sign

    @property
    def clear(self) -> tuple[Stretch, ...]:
        return tuple(stretch for stretch in self.stretches if stretch.direction)

    @property
    def solid(self) -> tuple[Stretch, ...]:
        """Those that are clear and rest on more than a few rows, unless a few rows are all there are."""
        return tuple(stretch for stretch in self.clear if not stretch.thin or len(self.stretches) == 1)


@dataclass(frozen=True)
class Turn:
    """A quadratic's peak or trough. The interval is Fieller's, and NaN where the data don't bound it."""

    variable: str
    at: At
    value: float
    low: float
    high: float
    peak: bool
    inside: bool


def grid(variable: Variable, low: float | None = None, high: float | None = None, count: int = GRID) -> Array:
    low, high = variable.low if low is None else low, variable.high if high is None else high
    return np.geomspace(low, high, count) if variable.logged else np.linspace(low, high, count)


def trace(model: Model, moves: Moves, along: str) -> Trace:
    variable = model.variables[along]

    def estimate(value: float) -> Estimate:
        return model.for_curves.estimate({along: value}, moves)

    x = grid(variable)
    estimates = [estimate(value) for value in x]
    # An end where the effect is undefined or zero by construction, as for sqrt(x) at zero, says nothing of direction.
    usable = [index for index, found in enumerate(estimates) if found.std_error > 0]
    runs = [(direction, list(run)) for direction, run in groupby(usable, lambda index: estimates[index].direction)]
    edges, directions = [variable.low], [runs[0][0] if runs else 0]
    for direction, run in runs[1:]:
        left, right = x[run[0] - 1], x[run[0]]
        if directions[-1]:
            edges.append(_boundary(lambda value: estimate(value).direction, left, right))
            directions.append(0)
        if direction:
            edges.append(_boundary(lambda value: estimate(value).direction, right, left))
            directions.append(direction)
    edges.append(variable.high)
    stretches = [
        Stretch(low, high, direction, int(np.count_nonzero((variable.values >= low) & (variable.values <= high))))
        for low, high, direction in zip(edges, edges[1:], directions, strict=False)
    ]
    signs = np.sign([found.value for found in estimates])
    crossings = [
        _boundary(lambda value: np.sign(estimate(value).value), x[index], x[index + 1])
        for index in np.flatnonzero(signs[:-1] * signs[1:] < 0)
    ]
    return Trace(moves, along, x, tuple(estimates), tuple(stretches), tuple(crossings))


def _boundary(state: Callable[[float], float], start: float, end: float) -> float:
    """Where the state at `start` stops holding, on the way to `end`."""
    held = state(start)
    for _ in range(10):
        middle = (start + end) / 2
        start, end = (middle, end) if state(middle) == held else (start, middle)
    return float((start + end) / 2)


def is_quadratic(model: Model, name: str) -> bool:
    """Whether the model is a parabola in the variable, or in its log."""
    rows = contrast_rows(model.design, model.probe, {}, (_bend(model.variables[name]),))
    shuffled = model.probe | {name: np.roll(model.probe[name], 1)}
    again = contrast_rows(model.design, shuffled, {}, (_bend(model.variables[name]),))
    return bool(np.abs(rows / model.spreads).max() > 1e-9) and alike(rows, again, model.spreads)


def _bend(variable: Variable) -> Move:
    return Move(variable.name, "bend", 100 if variable.logged else variable.sd)


def turning_point(model: Model, name: str, at: At) -> Turn | None:
    variable, fit = model.variables[name], model.fit
    centre, bend = variable.centre, _bend(variable)
    (_, above), _, (_, below) = bend.points(variable, centre)
    # With t counted in the bend's steps from the centre, the slope is slope + curvature·t.
    slope = model.gradient(at, (Move(name, "between", start=float(below), end=float(above)),)) / 2
    curvature = model.gradient({**at, name: centre}, (bend,))
    a, b = float(slope @ fit.beta), float(curvature @ fit.beta)
    if not (fit.identifies(slope) and fit.identifies(curvature) and b):
        return None
    # Fieller's quadratic, with the covariance of the two found from the variance of their sum.
    parts = [fit.estimate(gradient) for gradient in (slope, curvature, slope + curvature)]
    critical = critical_value(min(part.df for part in parts[:2]), model.setup.confidence)
    uu, vv, both = ((critical * part.std_error) ** 2 for part in parts)
    square, linear, constant = b * b - vv, a * b - (both - uu - vv) / 2, a * a - uu
    reach = np.sqrt(np.maximum(linear**2 - square * constant, 0))
    steps = np.array([-a / b, *((-linear + sign * reach) / square if square > 0 else np.nan for sign in (-1, 1))])
    with np.errstate(over="ignore"):
        value, low, high = centre * 2**steps if variable.logged else centre + steps * bend.size
    if not np.isfinite(value):
        return None
    return Turn(name, at, float(value), float(low), float(high), b < 0, bool(variable.low < value < variable.high))
