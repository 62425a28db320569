"""Text to a tree. Only arithmetic, comparisons and a few named functions exist, so no text can run code."""

import math
import re
from functools import lru_cache

from reportgen.errors import InputError
from reportgen.syntax.functions import function_call
from reportgen.syntax.tree import (
    BASES,
    BINDING,
    COMPARISONS,
    PLAIN_NAME,
    Call,
    Constant,
    Name,
    Node,
    Truth,
    is_call,
    show,
    walk,
)

MAX_LENGTH = 20_000
MAX_DEPTH = 50
MAX_OPERATIONS = 120

SPELLINGS = {"**": "^", "&": "and", "&&": "and", "|": "or", "||": "or", "!": "not", "%in%": "in", "%%": "%"}
DOUBLED = (("doubled", Constant(1.0)),)  # only in a formula does || differ from |
TRUTHS = {"TRUE": Truth(1), "True": Truth(1), "FALSE": Truth(0), "False": Truth(0)}
TOKEN = re.compile(
    rf"""(?:(?P<number>(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?)
    |(?:[A-Za-z][\w.]{{0,40}}::(?=[\w.]+\())?(?P<word>{PLAIN_NAME})|`(?P<name>[^`]+)`
    |(?P<text>'[^']*'|"[^"]*")|(?P<sign>%in%|%%|\*\*|&&|\|\||[=!<>]=|[-+*/^:%()\[\],<>=&|!])|(?P<stray>\S))""",
    re.VERBOSE,
)


@lru_cache(maxsize=1024)
def parse(text: str) -> Node:
    if len(text) > MAX_LENGTH:
        raise InputError(f"this is {len(text):,} characters long and the limit is {MAX_LENGTH:,}. Shorten it.")
    reader = _Reader(text)
    node = reader.expression(0, 0)
    if not reader.accept(""):
        raise reader.unexpected("an operator")
    return node


def parse_expression(text: str) -> Node:
    """A `filter`, `derive` or `is`."""
    node = parse(text)
    check_arithmetic(node)
    return node


def check_arithmetic(node: Node) -> None:
    """Refuse what has a meaning only in a formula, or only after `in`."""
    if _too_deep(node):
        raise InputError(f"more than {MAX_OPERATIONS} operations are chained. Work out part of it under data.derive.")
    parts = list(walk(node))
    lists = [part.args[1] for part in parts if is_call(part, "in")]
    for part in parts:
        if is_call(part, ":", "C", "offset", "strata", *BASES):
            raise InputError(f"{show(part)} can only be a term of a formula, not part of a calculation.")
        if is_call(part, "cbind", "Surv"):
            raise InputError(f"{show(part)} can only be the whole outcome of a formula.")
        if is_call(part, "c") != any(part is found for found in lists):
            raise InputError(f"{show(part)} is misplaced. Write a list after 'in', as in: region in ['east', 'west'].")


def _too_deep(node: Node) -> bool:
    """`a < b < c` holds b twice, so nested comparisons can also make a tree far wider than its text."""
    level, size = [node], 0
    for _ in range(MAX_OPERATIONS + 1):
        calls = [part for part in level if isinstance(part, Call)]
        level = [inner for part in calls for inner in (*part.args, *dict(part.options).values())]
        size += len(level)
        if not level or size > MAX_LENGTH:
            break
    return bool(level)


class _Reader:
    """Precedence climbing over the tokens of one text."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.tokens = [(str(match.lastgroup), match[str(match.lastgroup)]) for match in TOKEN.finditer(text)]
        self.position = 0

    def peek(self, ahead: int = 0) -> tuple[str, str]:
        index = self.position + ahead
        kind, word = self.tokens[index] if index < len(self.tokens) else ("sign", "")
        return kind, SPELLINGS.get(word, word) if kind == "sign" else word

    def accept(self, sign: str) -> bool:
        found = self.peek() == ("sign", sign)
        self.position += found
        return found

    def unexpected(self, wanted: str) -> InputError:
        word = self.peek()[1]
        fixes = {"=": "Compare with ==.", "": "Complete it.", "#": "Write Stata's a#b as a:b, and a##b as a*b."}
        fix = fixes.get(word, "Put a name with spaces or symbols in backticks, and a text value in straight quotes.")
        found = f"'{word}'" if word else "the end"
        return InputError(f'expected {wanted} but found {found} in "{self.text.strip()[:200]}". {fix}')

    def expression(self, above: int, depth: int) -> Node:
        if depth > MAX_DEPTH:
            raise InputError(f"brackets are nested more than {MAX_DEPTH} deep. Simplify it.")
        left, compared = self.operand(depth), None
        while True:
            kind, word = self.peek()
            negated = word == "not" and self.peek(1)[1] == "in"
            operator = "in" if negated else word
            if kind not in ("sign", "word") or operator in ("not", "negate") or BINDING.get(operator, 0) <= above:
                return left
            doubled = DOUBLED if self.tokens[self.position][1] == "||" else ()
            self.position += 1 + negated
            right = self.expression(BINDING[operator] - (operator == "^"), depth + 1)
            if operator in COMPARISONS and compared:  # 18 <= age < 65
                left = Call("and", (left, Call(operator, (compared, right))))
            else:
                left = Call(operator, (left, right), doubled)
            left = Call("not", (left,)) if negated else left
            compared = right if operator in COMPARISONS else None

    def operand(self, depth: int) -> Node:
        kind, word = self.peek()
        if kind == "stray" or (kind == "sign" and word not in ("(", "[", "-", "+", "not")):
            raise self.unexpected("a column or a value")
        self.position += 1
        following_kind, following = self.peek()
        match kind, word:
            case "number", _ if math.isinf(float(word)):
                raise InputError(f"{word[:30]} is too large a number.")
            case "number", _:
                return Constant(float(word))
            case "text", _:
                return Constant(word[1:-1])
            case "name", _:
                return Name(word)
            case "sign", "(" | "[":
                args, options = self.arguments(")" if word == "(" else "]", depth)
                if options or not args:
                    raise InputError(f'"{self.text[:200]}" has brackets that hold no value. Compare with ==.')
                return args[0] if word == "(" and len(args) == 1 else Call("c", args)
            case "sign", "-" | "+":
                inner = self.expression(BINDING["negate"], depth + 1)
                return Call("negate", (inner,)) if word == "-" else inner
            case _, "not" if kind == "sign" or following_kind != "sign" or following == "(":
                return Call("not", (self.expression(BINDING["not"], depth + 1),))
        if self.accept("("):
            args, options = self.arguments(")", depth)
            if any(map(_too_deep, (*args[1:], *options.values()))):
                raise InputError(f"an argument of {word}() is too long. Work out part of it under data.derive.")
            return function_call(word, args, options)
        return Constant(TRUTHS[word]) if word in TRUTHS else Name(word)

    def arguments(self, closing: str, depth: int) -> tuple[tuple[Node, ...], dict[str, Node]]:
        args: list[Node] = []
        options: dict[str, Node] = {}
        while not self.accept(closing):
            if (args or options) and not self.accept(","):
                raise self.unexpected(f"'{closing}'")
            if self.peek()[0] == "word" and self.peek(1) == ("sign", "="):
                key = self.peek()[1]
                self.position += 2
                options[key] = self.expression(0, depth + 1)
            else:
                args.append(self.expression(0, depth + 1))
        return tuple(args), options
