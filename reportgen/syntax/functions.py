"""The functions that a config may name, and the one form that each call takes however it was spelt."""

import math

from reportgen.errors import InputError, suggestion
from reportgen.syntax.timing import looking_back
from reportgen.syntax.tree import SUMMARIES, Call, Constant, Name, Node, Truth, names, rewrite, show

# The least and most unnamed arguments of each function, and its named ones in R's order.
FUNCTIONS: dict[str, tuple[int, int, tuple[str, ...]]] = {
    **dict.fromkeys(("I", "log2", "log10", "log1p", "exp", "sqrt", "abs", "asinh", "sin", "cos"), (1, 1, ())),
    **dict.fromkeys(("floor", "round", "center", "missing", "year", "month", "quarter", "offset"), (1, 1, ())),
    "weekday": (1, 1, ()),
    **dict.fromkeys(("lag", "diff", "growth"), (1, 1, ("n",))),
    **dict.fromkeys(SUMMARIES, (1, 1, ("na.rm",))),
    "log": (1, 1, ("base",)),
    "scale": (1, 1, ("center", "scale")),
    "cbind": (2, 2, ()),
    "Surv": (2, 3, ()),
    "strata": (1, 6, ()),
    "min": (2, 2, ()),
    "max": (2, 2, ()),
    "ifelse": (3, 3, ()),
    "c": (1, 1000, ()),
    "C": (1, 1, ("levels",)),
    "relevel": (1, 1, ("ref",)),
    "cut": (1, 1, ("breaks", "labels", "include.lowest", "right")),
    "poly": (1, 1, ("degree", "raw")),
    "bs": (1, 1, ("df", "knots", "degree")),
    "ns": (1, 1, ("df", "knots")),
}
ALIASES = {"factor": "C", "as.factor": "C", "ln": "log", "arcsinh": "asinh", "pmin": "min", "pmax": "max"}
ALIASES |= {"is.na": "missing"}
REQUIRED = {"relevel": "ref", "cut": "breaks"}
ELSEWHERE = {"ordered": "Give the column an order under variables", "cluster": "Write se: {cluster: COLUMN}"}
# An option is never a column, so there these names are values.
OPTION_WORDS: dict[Node, Node] = {Name("T"): Constant(Truth(1)), Name("F"): Constant(Truth(0))}
OPTION_WORDS |= {Name(word): Constant(math.inf) for word in ("Inf", "inf")}


def function_call(written: str, args: tuple[Node, ...], named: dict[str, Node]) -> Node:
    name = written.removeprefix("np.")
    name = ALIASES.get(name, name)
    if name in ELSEWHERE:
        raise InputError(f"{name}() is no part of a formula here. {ELSEWHERE[name]}.")
    if name not in FUNCTIONS:
        raise InputError(f"{written}() is not a function that a config can use. {suggestion(name, FUNCTIONS)}")
    least, most, keys = FUNCTIONS[name]
    given = dict(zip(keys, args[most:], strict=False)) | named
    lacking = name in REQUIRED and REQUIRED[name] not in given
    if lacking or not least <= len(args) <= most + len(keys) or given.keys() - keys:
        usage = ", ".join(["x"] * least + [f"{key}=…" for key in keys])
        fix = " Set its reference and its labels under variables." if name == "C" else ""
        raise InputError(f"{written}() is written as {name}({usage}).{fix}")
    options = {key: rewrite(value, lambda part: OPTION_WORDS.get(part, part)) for key, value in given.items()}
    for key, value in options.items():
        if names(value):
            raise InputError(f"{key} in {written}() must be a number, TRUE or FALSE, or text in quotes.")
    return _one_form(Call(name, args[:most], tuple(options.items())))


def _one_form(node: Call) -> Node:
    match node:
        case Call("relevel", (Call("C", inner, levels),), reference):
            return Call("C", inner, levels + reference)
        case Call("relevel", inner, reference):
            return Call("C", inner, reference)
        case Call("lag" | "diff" | "growth" as function, (column,), options):
            return looking_back(function, column, dict(options).get("n", Constant(1.0)))
        case Call("scale", inner, options):
            match [dict(options).get(key, Constant(Truth(1))) for key in ("center", "scale")]:
                case [Constant(Truth(1)), Constant(Truth(scaled))]:
                    return Call("scale" if scaled else "center", inner)
            x = show(inner[0])
            raise InputError(f"scale() always centres on the mean. Write out any other, as in I({x} / sd({x})).")
        case Call(summary, inner) if summary in SUMMARIES:
            return Call(summary, inner)  # missing values are always left out
    return node
