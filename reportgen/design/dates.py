"""Dates are computed with as days since 1970, so nothing but this check stops one being compared with a number."""

from collections.abc import Collection, Mapping

from reportgen.data.values import parse_moment
from reportgen.design.columns import Column, typed_number
from reportgen.design.evaluate import is_text
from reportgen.errors import InputError
from reportgen.syntax.tree import COMPARISONS, Call, Constant, Name, Node, members, names, show, walk


def is_date(node: Node, dates: Collection[str]) -> bool:
    match node:
        case Name(name):
            return name in dates
        case Constant(str(text)):
            return parse_moment(text.upper()) is not None
        case Call("+" | "-", (left, right)):
            return is_date(left, dates) != is_date(right, dates)  # the gap between two dates is a number
        case Call("I" | "min" | "max" | "mean" | "median" | "floor" | "round" | "ifelse", args):
            return any(is_date(arg, dates) for arg in args)
    return False


def check_dates(node: Node, dates: Collection[str], columns: Mapping[str, Column]) -> None:
    def is_number(part: Node) -> bool:
        column = columns.get(part.name) if isinstance(part, Name) else None
        is_word = isinstance(part, Constant) and typed_number(part.value) is None
        return not (is_text(column) or is_word or is_date(part, dates))

    for part in walk(node):
        match part:
            case Call("year" | "quarter" | "month" | "weekday", (inner,)) if is_number(inner):
                raise InputError(f"{show(part)} needs dates. {_fix(inner)}")
            case Call(operator, (left, right)) if operator in COMPARISONS:
                for other in members(right):
                    for date, number in ((left, other), (other, left)):
                        if is_date(date, dates) and is_number(number):
                            raise InputError(f"{show(part)} compares a date with a plain number. {_fix(number)}")


def _fix(number: Node) -> str:
    if not names(number):
        return "Write the date in quotes, as in '2024-01-31', or compare year() of it."
    return f"If '{names(number)[0]}' holds dates, give it `type: date` under `variables`."


def typed_as(name: str, text: str, dated: bool) -> float:
    """A value typed for a column of numbers or of dates."""
    value = typed_number(text)
    if value is None or is_date(Constant(text), ()) != dated:
        kind, example = ("date", "2024-01-31") if dated else ("number", "1234.5")
        raise InputError(f"'{text}' is not a {kind}, and '{name}' holds {kind}s. Write it as {example}.")
    return value
