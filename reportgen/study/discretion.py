"""With `by`, a filter or a derived column as one group's report may print it: naming no other group."""

from collections.abc import Collection, Iterable

import numpy as np

from reportgen.design.columns import Level, categorical, is_missing
from reportgen.design.sample import Sample
from reportgen.syntax.parser import parse
from reportgen.syntax.tree import Call, Constant, Name, Node, names, rewrite, show, walk

Mention = tuple[str, Level]  # a column, and a value that an expression compares it with
TRUE, FALSE = Constant(1.0), Constant(0.0)


def owners(rows: Sample, by: str, texts: Iterable[str]) -> dict[Mention, Level | None]:
    """The group of each value mentioned, in the columns whose every value belongs to one group, as branches do."""
    found: dict[Mention, Level | None] = {}
    for name, value in {mention for text in texts for part in walk(parse(text)) for mention in _mentions(part)}:
        known = ~is_missing(rows.columns[name]) & ~is_missing(rows.columns[by])
        values, groups = categorical(rows.columns[name][known]), categorical(rows.columns[by][known])
        if values.lies_within(groups):
            code = values.find(value)
            found[name, value] = None if code is None else groups.levels[groups.codes[np.argmax(values.codes == code)]]
    return found


def discreet(text: str | None, foreign: Collection[Mention]) -> str | None:
    """The expression for rows that have none of the `foreign` values, or None if nothing of it is left."""
    if not text or not any(mention in foreign for part in walk(parse(text)) for mention in _mentions(part)):
        return text
    node = rewrite(parse(text), lambda part: _simplified(_without(part, foreign)))
    return show(node) if names(node) else None


def _mentions(node: Node) -> list[Mention]:
    match node:
        case Call("==" | "!=", (Name(name), Constant(value)) | (Constant(value), Name(name))):
            return [(name, value)]
        case Call("in", (Name(name), Call(_, choices))):
            return [(name, choice.value) for choice in choices if isinstance(choice, Constant)]
    return []


def _without(node: Node, foreign: Collection[Mention]) -> Node:
    hidden = [Constant(value) for name, value in _mentions(node) if (name, value) in foreign]
    match node:
        case Call("in", (column, Call(_, choices))) if hidden:
            kept = tuple(choice for choice in choices if choice not in hidden)
            return Call("in", (column, Call("c", kept))) if kept else FALSE
        case Call(operator) if hidden:
            return FALSE if operator == "==" else TRUE
    return node


def _simplified(node: Node) -> Node:
    match node:
        case Call("not", (Constant(value),)):
            return FALSE if value else TRUE
        case Call("and", (Constant(value), other) | (other, Constant(value))):
            return other if value else FALSE
        case Call("or", (Constant(value), other) | (other, Constant(value))):
            return TRUE if value else other
        case Call("ifelse", (Constant(value), yes, no)):
            return yes if value else no
    return node
