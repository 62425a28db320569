"""The nodes of a parsed expression, and ways to print and rewrite them."""

import re
import unicodedata
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import TypeGuard


@dataclass(frozen=True)
class Name:
    name: str


class Truth(float):
    """TRUE or FALSE, which count as 1 and 0 everywhere but in an option that could also take a number."""


@dataclass(frozen=True)
class Constant:
    value: float | str


@dataclass(frozen=True)
class Call:
    """A function or an operator. `options` holds named arguments."""

    function: str
    args: tuple["Node", ...]
    options: tuple[tuple[str, "Node"], ...] = ()

    def listed(self, option: str) -> tuple["Node", ...]:
        """An option's one value or its list of values, or nothing if it is not given."""
        value = dict(self.options).get(option)
        return () if value is None else members(value)


Node = Name | Constant | Call

COMPARISONS = ("==", "!=", "<", "<=", ">", ">=", "in")
LOGICAL = (*COMPARISONS, "and", "or", "not", "missing")
BINDING = {"or": 1, "and": 2, "not": 3, **dict.fromkeys(COMPARISONS, 4), "+": 5, "-": 5, "*": 6, "/": 6, "%": 6}
BINDING |= {":": 7, "negate": 8, "^": 9}
BASES = ("poly", "bs", "ns")
SUMMARIES = ("mean", "median", "sd")
# Hindi and Thai write vowels as marks, which \w leaves out.
_MARKS = "".join(sign for sign in map(chr, range(0x300, 0x3100)) if unicodedata.category(sign)[0] == "M")
PLAIN_NAME = rf"(?:[^\W\d]|\.(?!\d))[\w.{_MARKS}\u200c\u200d]*"
TIMED = re.compile(r"(lag|diff|growth|month|quarter|weekday|year)\((.+?)(?:, (\d+))?\)")


def call(function: str, *args: Node | float) -> Call:
    return Call(function, tuple(arg if isinstance(arg, Node) else Constant(float(arg)) for arg in args))


def is_call(node: Node, *functions: str) -> TypeGuard[Call]:
    return isinstance(node, Call) and node.function in functions


def members(node: Node) -> tuple[Node, ...]:
    """The values of a list, or else the one value."""
    return node.args if is_call(node, "c") else (node,)


def walk(node: Node) -> Iterator[Node]:
    yield node
    if isinstance(node, Call):
        for arg in node.args:
            yield from walk(arg)


def names(*nodes: Node) -> tuple[str, ...]:
    """The columns that the nodes read, in order of first use."""
    return tuple(dict.fromkeys(part.name for node in nodes for part in walk(node) if isinstance(part, Name)))


def rewrite(node: Node, rule: Callable[[Node], Node]) -> Node:
    """Apply a rule to every node, leaves first."""
    if isinstance(node, Call):
        node = Call(node.function, tuple(rewrite(arg, rule) for arg in node.args), node.options)
    return rule(node)


def unwrap(node: Node) -> Node:
    """Without `I()`, which only shields arithmetic from the formula's own operators."""
    return rewrite(node, lambda part: part.args[0] if is_call(part, "I") else part)


def shortened(node: Node) -> Node:
    """With computed constants, such as a mean, rounded for print."""

    def shorten(part: Node) -> Node:
        match part:
            case Constant(float(value)) if not value.is_integer():
                return Constant(float(f"{value:.7g}"))
        return part

    return rewrite(node, shorten)


def quote(name: str) -> str:
    plain = re.fullmatch(PLAIN_NAME, name) and name not in ("TRUE", "True", "FALSE", "False", "not")
    return name if plain else f"`{name}`"


def _written(name: str) -> str:
    return name if TIMED.fullmatch(name) else quote(name)


def show(node: Node, name: Callable[[str], str] = _written, within: int = 0) -> str:
    """The node as it would be typed, with brackets only where they are needed."""
    match node:
        case Name(column):
            return name(column)
        case Constant(str(value)):
            return f'"{value}"' if "'" in value else f"'{value}'"
        case Constant(value):
            return f"{value:.12g}"
        case Call(operator, (operand,)) if operator in BINDING:
            text = show(operand, name, BINDING[operator])
            text = f"-{text}" if operator == "negate" else f"not ({text})" if text.startswith("-") else f"not {text}"
        case Call(operator, (left, right)) if operator in BINDING:
            power, gap = BINDING[operator], "" if operator in "^:" else " "
            first = show(left, name, power + (operator in ("^", *COMPARISONS)))
            text = first + gap + operator + gap + show(right, name, power + 1)
        case Call(operator, args, options):
            inner = [show(arg, name) for arg in args] + [f"{key}={show(value)}" for key, value in options]
            return f"{operator}({', '.join(inner)})"
    return f"({text})" if BINDING[operator] < within else text
