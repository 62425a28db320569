"""Transforms that learn from the estimation sample, then apply unchanged to any other value."""

from collections.abc import Callable
from typing import Any

import numpy as np

from reportgen.design.columns import Array
from reportgen.design.evaluate import Lookup, constant, numbers
from reportgen.errors import InputError
from reportgen.syntax.tree import Call, Node, call, is_call, names, rewrite, show

Basis = Callable[[Any], list[Any]]
MAX_BASIS = 50


def freeze_scaling(node: Node, lookup: Lookup) -> Node:
    """`center(x)` and `scale(x)` as plain arithmetic with the sample's mean and standard deviation."""

    def freeze(part: Node) -> Node:
        if not (isinstance(part, Call) and is_call(part, "center", "scale") and names(part)):
            return part
        values = numbers(part.args[0], lookup)
        with np.errstate(all="ignore"):
            centred = call("-", part.args[0], values.mean())
            return centred if part.function == "center" else call("/", centred, values.std(ddof=1) or 1.0)

    return rewrite(node, freeze)


def learn_basis(node: Call, values: Array) -> tuple[Basis, int]:
    """The columns of `poly` or `bs` as R defines them, and how many there are."""
    degree = _count(node, "degree", default=1 if node.function == "poly" else 3, least=1)
    if node.function == "bs":
        return _spline(node, values, degree)
    if is_raw(node):
        return (lambda x: [x**power for power in range(1, degree + 1)]), degree
    if len(np.unique(values)) <= degree:
        raise InputError(f"{show(node)} needs more than {degree} distinct values. Lower the degree.")
    return _orthogonal(values, degree), degree


def is_raw(node: Node) -> bool:
    """Whether a `poly` asks for plain powers."""
    return isinstance(node, Call) and any(key == "raw" and constant(value) for key, value in node.options)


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

    def basis(x: Any) -> list[Any]:
        columns = [0.0, first]
        for shift, below, size in steps:
            columns.append(((x - shift) * columns[-1] - below * columns[-2]) / size)
        return columns[2:]

    return basis


def _spline(node: Call, values: Array, degree: int) -> tuple[Basis, int]:
    from scipy.interpolate import BSpline

    if given := dict(node.options).get("knots"):
        listed = given.args if isinstance(given, Call) and given.function == "c" else (given,)
        inner = np.sort([constant(knot) for knot in listed])
    else:
        pieces = _count(node, "df", default=degree, least=degree) - degree + 1
        inner = np.quantile(values, np.arange(1, pieces) / pieces)
    low, high = values.min(), values.max()
    if low == high or len(inner) > MAX_BASIS or np.any((inner <= low) | (inner >= high)):
        raise InputError(
            f"{show(node)} has a knot at or beyond the ends of the data ({low:g} and {high:g}). "
            "Lower df, or give knots between them."
        )
    count = len(inner) + degree
    spline = BSpline(np.r_[[low] * (degree + 1), inner, [high] * (degree + 1)], np.eye(count + 1)[:, 1:], degree)
    return (lambda x: list(np.moveaxis(spline(x), -1, 0))), count
