"""Transforms that learn from the estimation sample, then apply unchanged to any other value."""

from collections.abc import Callable
from typing import TYPE_CHECKING

import numpy as np

from reportgen.design.columns import Array
from reportgen.design.evaluate import Lookup, constant, is_set, numbers
from reportgen.errors import InputError
from reportgen.syntax.tree import SUMMARIES, Call, Constant, Node, call, is_call, names, rewrite, show

if TYPE_CHECKING:
    from scipy.interpolate import BSpline

Basis = Callable[[Array], list[Array]]
MAX_BASIS = 50


def freeze_summaries(node: Node, lookup: Lookup) -> Node:
    """`mean(x)`, `scale(x)` and their like as plain arithmetic with the sample's own figures."""

    def freeze(part: Node) -> Node:
        if not (is_call(part, "center", "scale", *SUMMARIES) and names(part)):
            return part
        if part.function in SUMMARIES:
            return Constant(float(numbers(part, lookup)))
        mean, sd = (float(numbers(call(summary, part.args[0]), lookup)) for summary in ("mean", "sd"))
        centred = call("-", part.args[0], mean)
        return centred if part.function == "center" else call("/", centred, sd or 1.0)

    return rewrite(node, freeze)


def learn_basis(node: Call, values: Array) -> tuple[Basis, int]:
    """The columns of `poly`, `bs` or `ns` as R defines them, and how many there are."""
    if node.function == "ns":
        return _natural_spline(node, values)
    degree = _count(node, "degree", default=1 if node.function == "poly" else 3, least=1)
    if node.function == "bs":
        spline = _b_splines(node, values, degree, fewest=degree)
        return (lambda x: list(np.moveaxis(spline(x), -1, 0))), spline.c.shape[1]
    if is_raw(node):
        return (lambda x: [x**power for power in range(1, degree + 1)]), degree
    if len(np.unique(values)) <= degree:
        raise InputError(f"{show(node)} needs more than {degree} distinct values. Lower the degree.")
    return _orthogonal(values, degree), degree


def is_raw(node: Node) -> bool:
    """Whether a `poly` asks for plain powers."""
    return isinstance(node, Call) and is_set(node, "raw")


def _count(node: Call, key: str, default: int, least: int) -> int:
    options = dict(node.options)
    value = constant(options[key]) if key in options and not is_call(options[key], "c") else default
    if value not in range(least, MAX_BASIS + 1):
        raise InputError(f"{key} in {show(node)} must be a whole number from {least} to {MAX_BASIS}.")
    return int(value)


def _orthogonal(values: Array, degree: int) -> Basis:
    """Orthonormal polynomials by their three-term recurrence."""
    steps: list[tuple[float, float, float]] = []
    first = 1 / np.sqrt(len(values))
    previous, current, norm = np.zeros(len(values)), np.full(len(values), first), 0.0
    for _ in range(degree):
        shift = float(values @ current**2)
        following = (values - shift) * current - norm * previous
        steps.append((shift, norm, float(np.linalg.norm(following))))
        norm = steps[-1][2]
        previous, current = current, following / norm

    def basis(x: Array) -> list[Array]:
        columns = [np.zeros(()), np.asarray(first)]
        for shift, below, size in steps:
            columns.append(((x - shift) * columns[-1] - below * columns[-2]) / size)
        return columns[2:]

    return basis


def _natural_spline(node: Call, values: Array) -> tuple[Basis, int]:
    """The combinations of cubic B-splines that don't bend at the ends of the data, continued straight beyond them."""
    spline, ends = _b_splines(node, values, degree=3, fewest=1), (values.min(), values.max())
    spline.c = spline.c @ np.linalg.qr(spline(ends, nu=2).T, mode="complete")[0][:, 2:]

    def basis(x: Array) -> list[Array]:
        inside = np.clip(x, *ends)
        return list(np.moveaxis(spline(inside) + np.expand_dims(x - inside, -1) * spline(inside, nu=1), -1, 0))

    return basis, spline.c.shape[1]


def _b_splines(node: Call, values: Array, degree: int, fewest: int) -> "BSpline":
    """All but the first, which the intercept stands in for. `fewest` is the df that needs no inner knot."""
    from scipy.interpolate import BSpline

    if knots := node.listed("knots"):
        inner = np.sort([constant(knot) for knot in knots])
    else:
        pieces = _count(node, "df", default=fewest, least=fewest) - fewest + 1
        inner = np.quantile(values, np.arange(1, pieces) / pieces)
    low, high = values.min(), values.max()
    if low == high or len(inner) > MAX_BASIS or np.any((inner <= low) | (inner >= high)):
        raise InputError(
            f"{show(node)} has a knot at or beyond the ends of the data ({low:g} and {high:g}). "
            "Lower df, or give knots between them."
        )
    edges = np.r_[[low] * (degree + 1), inner, [high] * (degree + 1)]
    return BSpline(edges, np.eye(len(inner) + degree + 1)[:, 1:], degree)
