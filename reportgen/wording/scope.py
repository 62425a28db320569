"""The cases that a filter keeps, in words where its conditions are simple."""

from functools import reduce

from reportgen.design.columns import Coded
from reportgen.syntax.parser import parse
from reportgen.syntax.tree import Call, Constant, Name, Node, is_call, names, unwrap
from reportgen.wording.names import Names

# The keys for a comparison of any column, and of a calendar year.
COMPARISONS = {
    "==": ("condition.is", "when.is"),
    "in": ("condition.is", "when.is"),
    "!=": ("condition.is_not", "when.is_not"),
    ">": ("condition.above", "when.above"),
    "<": ("condition.below", "when.below"),
    ">=": ("condition.at_least", "when.at_least"),
    "<=": ("condition.at_most", "when.at_most"),
}


def scope(voice: Names, text: str | None) -> str:
    words, groups, things, times, rest = voice.words, [], [], [], []
    for part in _conjuncts(unwrap(parse(text))) if text else ():
        match part:
            case Call("==", (Name(name), Constant(level))) if group := voice.group(name, Coded(None, (level,)), 0):
                groups.append(group)
            case Call("==", (Name(name), Constant(0 | 1 as has))) if voice.is_thing(name) and not voice.is_time(name):
                things.append(("grammar.having_thing" if has else "grammar.lacking", voice.thing(name)))
            case Call(sign, (Name(name), Constant(float(year)))) if (
                sign in COMPARISONS and voice.is_time(name) and year in range(1500, 2200)
            ):
                times.append(words.phrase(COMPARISONS[sign][1], value=f"{year:.0f}"))
            case _:
                rest.append(part)
    cases = voice.all_of(groups) or voice.cases
    for key, thing in things:
        cases = words.phrase(key, cases=cases, thing=voice.words.phrase("grammar.name", label=thing))
    terse = all(is_call(part, "<", "<=", ">", ">=", "not") for part in rest)
    clauses = [_clause(voice, part, terse) for part in rest]
    conditions = words.joined(clauses, 200)
    if not all(clauses):
        conditions = voice.expression(reduce(lambda left, right: Call("and", (left, right)), rest))
    slots = {"conditions": conditions, "simple": all(clauses) and not terse, "when": words.joined(times)}
    return words.phrase("grammar.scope", cases=cases, **slots)


def _conjuncts(node: Node) -> list[Node]:
    match node:
        case Call("and", both):
            return [part for side in both for part in _conjuncts(side)]
    return [node]


def _clause(voice: Names, node: Node, terse: bool) -> str:
    """Nothing, unless it compares one column with values."""
    match node:
        case Call("==", (Name(name), Constant(0 | 1))) if not voice.config.variable(name).label:
            return ""  # "whose female is 1" would be worse than the code
        case Call("not", (Call("missing", (Name(name),)),)):
            key, values = "condition.known", [""]
        case Call("in", (Name(name), Call(_, choices))) if not names(*choices):
            key, values = "condition.is", [value_text(voice, name, choice) for choice in choices]
        case Call(sign, (Name(name), other)) if sign in COMPARISONS and not names(other):
            key, values = COMPARISONS[sign][0], [value_text(voice, name, other)]
        case _:
            return ""
    value = voice.words.either(values)
    return voice.words.phrase(key, variable=voice.label(name), plural=voice.is_plural(name), value=value, terse=terse)


def value_text(voice: Names, name: str, node: Node) -> str:
    spec = voice.config.variable(name)
    match node:
        case Constant(float(number)) if spec.unit and not spec.levels:
            return voice.numbers.exact(number, voice.unit(name))
        case Constant(level) if isinstance(level, str) or spec.levels:
            return voice.level(name, Coded(None, (level,)), 0, quoted=True)
    return voice.expression(node)
