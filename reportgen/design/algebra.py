"""Substituting into expressions, and undoing them."""

import math
from collections.abc import Mapping

import numpy as np

from reportgen.design.columns import Array
from reportgen.design.evaluate import constant
from reportgen.syntax.tree import Call, Name, Node, names, rewrite, unwrap, walk


def resolve(node: Node, definitions: Mapping[str, Node]) -> Node:
    """With every stored column replaced by what it stands for."""

    def substitute(part: Node) -> Node:
        if isinstance(part, Name) and part.name in definitions:
            return resolve(definitions[part.name], definitions)
        return part

    return rewrite(node, substitute)


def invert(node: Node, values: Array | float) -> Array | float | None:
    """The values of an expression's one column that give these results, where the expression can be undone."""
    node = unwrap(node)
    if isinstance(node, Name):
        return values
    if not isinstance(node, Call) or sum(isinstance(part, Name) for part in walk(node)) != 1:
        return None
    side = next(index for index, arg in enumerate(node.args) if names(arg))
    other = constant(node.args[1 - side]) if len(node.args) == 2 and node.function in "+-*/^" else np.nan
    undo = {
        "log": lambda: np.exp(values * np.log(log_base(node) or math.e)),
        "log2": lambda: np.exp2(values),
        "log10": lambda: np.power(10.0, values),
        "log1p": lambda: np.expm1(values),
        "asinh": lambda: np.sinh(values),
        "exp": lambda: np.log(values),
        "sqrt": lambda: np.square(values),
        "negate": lambda: -values,
        "+": lambda: values - other,
        "-": lambda: other - values if side else values + other,
        "*": lambda: np.divide(values, other),
        "/": lambda: np.divide(other, values) if side else values * other,
        "^": lambda: np.log(values) / np.log(other) if side else np.power(values, np.divide(1, other)),
    }.get(node.function)
    with np.errstate(all="ignore"):
        return invert(node.args[side], undo()) if undo else None


def log_base(node: Node) -> float | None:
    if not isinstance(node, Call):
        return None
    if node.function == "log" and node.options:
        return constant(node.options[0][1])
    return {"log": math.e, "log2": 2.0, "log10": 10.0}.get(node.function)
