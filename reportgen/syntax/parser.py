"""Text to a tree. Only arithmetic, comparisons and the functions named here exist, so no text can run code."""

import math
import re
from functools import lru_cache

from reportgen.errors import InputError, suggestion
from reportgen.syntax.tree import BINDING, COMPARISONS, PLAIN_NAME, Call, Constant, Name, Node, is_call, show, walk

MAX_LENGTH = 20_000
MAX_DEPTH = 50
MAX_OPERATIONS = 120

# The least and most unnamed arguments of each function, and its named ones.
FUNCTIONS: dict[str, tuple[int, int, tuple[str, ...]]] = {
    **dict.fromkeys(("I", "log2", "log10", "log1p", "exp", "sqrt", "abs", "asinh", "sin", "cos"), (1, 1, ())),
    **dict.fromkeys(("floor", "round", "scale", "center", "missing", "year", "month", "quarter"), (1, 1, ())),
    "log": (1, 1, ("base",)),
    "min": (2, 2, ()),
    "max": (2, 2, ()),
    "ifelse": (3, 3, ()),
    "c": (1, 1000, ()),
    "C": (1, 1, ()),
    "poly": (1, 1, ("degree", "raw")),
    "bs": (1, 1, ("df", "knots", "degree")),
}
SPELLINGS = {"**": "^", "&": "and", "&&": "and", "|": "or", "||": "or", "!": "not", "%in%": "in", "%%": "%"}
ALIASES = {"factor": "C", "as.factor": "C", "ln": "log", "arcsinh": "asinh", "pmin": "min", "pmax": "max"}
ALIASES |= {"is.na": "missing"}
TRUTHS = {"TRUE": 1.0, "True": 1.0, "FALSE": 0.0, "False": 0.0}
TOKEN = re.compile(
    rf"""(?:(?P<number>(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?)|(?P<word>{PLAIN_NAME})|`(?P<name>[^`]+)`
    |(?P<text>'[^']*'|"[^"]*")|(?P<sign>%in%|%%|\*\*|&&|\|\||[=!<>]=|[-+*/^:%()\[\],<>=&|!])|(?P<stray>\S))""",
    re.VERBOSE,
)


@lru_cache(maxsize=1024)
def parse(text: str) -> Node:
    if len(text) > MAX_LENGTH:
        raise InputError(f"this is {len(text):,} characters long and the limit is {MAX_LENGTH:,}. Shorten it.")
    reader = _Reader(text)
    node = reader.expression(0, 0)
    reader.expect("")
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
    lists = [part.args[1] for part in parts if isinstance(part, Call) and part.function == "in"]
    for part in parts:
        if is_call(part, ":", "C", "poly", "bs"):
            raise InputError(f"{show(part)} can only be a term of a formula, not part of a calculation.")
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

    def expect(self, sign: str) -> None:
        if not self.accept(sign):
            raise self.unexpected(f"'{sign}'" if sign else "an operator")

    def unexpected(self, wanted: str) -> InputError:
        word = self.peek()[1]
        fixes = {"=": "Compare with ==.", "": "Complete it.", "#": "Use : for an interaction, and no comment here."}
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
            self.position += 1 + negated
            right = self.expression(BINDING[operator] - (operator == "^"), depth + 1)
            if operator in COMPARISONS and compared:  # 18 <= age < 65
                left = Call("and", (left, Call(operator, (compared, right))))
            else:
                left = Call(operator, (left, right))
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
            return self.function(word, depth)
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

    def function(self, written: str, depth: int) -> Node:
        name = written.removeprefix("np.")
        name = ALIASES.get(name, name)
        if name in ("Surv", "ordered", "cbind"):
            kind = {"Surv": "survival", "ordered": "ordered", "cbind": "many-column"}[name]
            raise InputError(f"{name}() asks for a model of {kind} outcomes, which reportgen does not fit.")
        if name not in FUNCTIONS:
            raise InputError(f"{written}() is not a function that a config can use. {suggestion(name, FUNCTIONS)}")
        least, most, keys = FUNCTIONS[name]
        args, options = self.arguments(")", depth)
        options = dict(zip(keys, args[most:], strict=False)) | options
        if not least <= len(args) <= most + len(keys) or options.keys() - keys:
            usage = ", ".join(["x"] * least + [f"{key}=…" for key in keys])
            fix = " Set a reference level under variables." if name == "C" else ""
            raise InputError(f"{written}() is written as {name}({usage}).{fix}")
        for key, value in options.items():
            if _too_deep(value) or any(isinstance(part, Name) for part in walk(value)):
                raise InputError(f"{key} in {written}() must be a number.")
        return Call(name, args[:most], tuple(options.items()))
