"""The value of an expression. Truth is 1 or 0, and a missing value stays missing, as in R."""

from collections.abc import Callable
from functools import partial, reduce
from itertools import pairwise, starmap
from typing import Any

import numpy as np
import pandas as pd

from reportgen.design.columns import TRUTH, Array, Coded, Level, level_text, typed_number
from reportgen.errors import InputError, listing, suggestion
from reportgen.syntax.tree import Call, Constant, Name, Node, show

Lookup = Callable[[str], Any]
MOST_BANDS = 100


def _calendar(part: str, day: Array) -> Array:
    dates = pd.to_datetime(np.atleast_1d(day), unit="D", errors="coerce")
    return np.asarray(getattr(dates, part), dtype=float).reshape(np.shape(day))


def _and(left: Array, right: Array) -> Array:
    return np.where((left == 0) | (right == 0), 0.0, np.abs(np.sign(left * right)))


def _not(value: Array) -> Array:
    return 1 - np.abs(np.sign(value))


def _mean(values: Array) -> Array:
    # numpy's nanmean, nanstd and nanmedian print a warning when there are too few values.
    return np.nansum(values) / np.sum(~np.isnan(values))


def _sd(values: Array) -> Array:
    return np.sqrt(np.nansum((values - _mean(values)) ** 2) / (np.sum(~np.isnan(values)) - 1))


NUMERIC: dict[str, Callable[..., Any]] = {
    **{"+": np.add, "-": np.subtract, "*": np.multiply, "/": np.divide, "%": np.mod, "^": np.power},
    **{"log": np.log, "log2": np.log2, "log10": np.log10, "log1p": np.log1p, "exp": np.exp, "sqrt": np.sqrt},
    **{"negate": np.negative, "abs": np.abs, "asinh": np.arcsinh, "sin": np.sin, "cos": np.cos},
    **{"floor": np.floor, "round": np.round, "min": np.minimum, "max": np.maximum},
    **{part: partial(_calendar, part) for part in ("year", "month", "quarter")},
    "weekday": lambda day: _calendar("day_of_week", day) + 1,
    **{"and": _and, "not": _not, "or": lambda left, right: _not(_and(_not(left), _not(right)))},
    **{"mean": _mean, "sd": _sd, "median": lambda x: np.nan if np.isnan(x).all() else np.nanmedian(x)},
    **{"center": lambda x: x - _mean(x), "scale": lambda x: (x - _mean(x)) / _sd(x)},
}
ORDERINGS = {"==": np.equal, "<": np.less, "<=": np.less_equal, ">": np.greater, ">=": np.greater_equal}


def numbers(node: Node, lookup: Lookup) -> Any:
    """The value as a float or an array of floats. Impossible arithmetic gives NaN or infinity for callers to refuse."""
    with np.errstate(all="ignore"):
        return _as_numbers(evaluate(node, lookup), node)


def evaluate(node: Node, lookup: Lookup) -> Any:
    match node:
        case Name(name):
            return lookup(name)
        case Constant(value):
            return value
        case Call("I" | "C", (inner,)):
            return evaluate(inner, lookup)
        case Call("missing", (inner,)):
            found = evaluate(inner, lookup)
            return 1.0 * (found.codes < 0 if isinstance(found, Coded) else np.isnan(_as_numbers(found, inner)))
        case Call("in", (left, Call(_, choices))):
            return reduce(np.maximum, (_compare("==", left, choice, lookup) for choice in choices))
        case Call("!=", (left, right)):
            return 1 - _compare("==", left, right, lookup)
        case Call(operator, (left, right)) if operator in ORDERINGS:
            return _compare(operator, left, right, lookup)
        case Call("ifelse", (test, yes, no)):
            return _choose(numbers(test, lookup), evaluate(yes, lookup), evaluate(no, lookup), node)
        case Call("cut", (inner,)):
            return _cut(node, numbers(inner, lookup))
        case Call("log", (inner,), (("base", base),)):
            return np.log(numbers(inner, lookup)) / np.log(numbers(base, lookup))
    assert isinstance(node, Call)
    return NUMERIC[node.function](*(numbers(arg, lookup) for arg in node.args))


def constant(node: Node) -> float:
    value = float(numbers(node, lambda _: np.nan))
    if not np.isfinite(value):
        raise InputError(f"{show(node)} is not a finite number.")
    return value


def is_set(node: Call, option: str, default: bool = False) -> bool:
    return next((bool(constant(value)) for value in node.listed(option)), default)


def cut_edges(node: Call, values: Array) -> Array:
    """As in R, one number asks for that many bands of equal width."""
    edges = np.unique([numbers(edge, lambda _: np.nan) for edge in node.listed("breaks")])
    if len(edges) > 1:
        return edges
    if edges[0] not in range(2, MOST_BANDS + 1):
        raise InputError(f"{show(node)} needs 2 to {MOST_BANDS} bands, or their edges as in c(0, 5, 10).")
    low, high = np.fmin.reduce(values), np.fmax.reduce(values)
    inner = np.linspace(low, high, int(edges[0]) + 1)[1:-1]
    return np.r_[low - (high - low) / 1000, inner, high + (high - low) / 1000]


def _cut(node: Call, values: Array) -> Coded:
    """A value beyond the outer edges is in no band."""
    edges, right = cut_edges(node, values), is_set(node, "right", default=True)
    codes = np.searchsorted(edges, values, side="left" if right else "right") - 1
    if is_set(node, "include.lowest"):
        codes = np.where(values == edges[0], 0, np.where(values == edges[-1], len(edges) - 2, codes))
    form = "({:g}, {:g}]" if right else "[{:g}, {:g})"
    typed = [level_text(evaluate(label, lambda _: np.nan)) for label in node.listed("labels")]
    if len(set(typed)) not in (0, len(edges) - 1):
        raise InputError(f"{show(node)} makes {len(edges) - 1} bands. Give as many different labels, or none.")
    levels = tuple(typed or starmap(form.format, pairwise(edges)))
    return Coded(np.where(codes < len(edges) - 1, codes, -1), levels, ordered=True)


def is_text(value: object) -> bool:
    return isinstance(value, str) or (isinstance(value, Coded) and any(isinstance(x, str) for x in value.levels[:1]))


def _as_numbers(value: Any, node: Node) -> Any:
    if isinstance(value, str):
        if (number := typed_number(value)) is None:
            raise InputError(f"{show(node)} is text where a number or a date such as '2024-01-31' is needed.")
        return number
    if not isinstance(value, Coded):
        return value
    if not is_text(value):
        return value.spread(np.array(value.levels))
    if all(str(level).casefold() in TRUTH for level in value.levels):
        return value.spread([TRUTH[str(level).casefold()] for level in value.levels])
    raise InputError(
        f"{show(node)} holds text ({listing(value.levels, 4)}), so it can't be used as a number. "
        f"Compare it with a level, as in {show(node)} == {value.levels[0]!r}."
    )


def _compare(operator: str, left_node: Node, right_node: Node, lookup: Lookup) -> Any:
    if operator == "==" and isinstance(left_node, Constant):
        left_node, right_node = right_node, left_node
    left, right = evaluate(left_node, lookup), evaluate(right_node, lookup)
    if operator == "==" and isinstance(left, Coded):
        if isinstance(right_node, Constant):
            return left.spread(np.arange(len(left.levels)) == _code(left, right, left_node))
        if is_text(left) and isinstance(right, Coded):
            right, left = right.spread(_codes_in(left, right)), left.spread(np.arange(len(left.levels)))
    left, right = _as_numbers(left, left_node), _as_numbers(right, right_node)
    return np.where(np.isnan(left) | np.isnan(right), np.nan, ORDERINGS[operator](left, right))


def _codes_in(column: Coded, other: Coded) -> list[int]:
    codes = {level: code for code, level in enumerate(column.levels)}
    return [codes.get(level, -1) for level in other.levels]


def _code(column: Coded, typed: Level, node: Node) -> int:
    """A level may be absent from this month's data, but one that nearly matches another is a typing error."""
    if (code := column.find(typed)) is not None:
        return code
    hint = suggestion(level_text(typed), column.texts)
    misspelt = isinstance(typed, str) and hint.startswith("Did") and not any(sign.isdigit() for sign in typed)
    if misspelt or (is_text(column) != isinstance(typed, str) and typed_number(column.levels[0]) is None):
        raise InputError(f"{show(node)} is never {typed!r}. {hint}")
    return -1


def _choose(test: Any, yes: Any, no: Any, node: Node) -> Any:
    if not (is_text(yes) or is_text(no)):
        return np.where(np.isnan(test), np.nan, np.where(test != 0, _as_numbers(yes, node), _as_numbers(no, node)))
    if not (is_text(yes) and is_text(no)):
        raise InputError(f"{show(node)} mixes text and numbers. Make both results text, or both numbers.")
    yes, no = (Coded(np.array(0), (side,)) if isinstance(side, str) else side for side in (yes, no))
    both = Coded(None, tuple(sorted({*yes.levels, *no.levels}, key=lambda level: (level.casefold(), level))))
    codes = _choose(test, yes.spread(_codes_in(both, yes)), no.spread(_codes_in(both, no)), node)
    return Coded(np.nan_to_num(codes, nan=-1).astype(np.int32), both.levels)
