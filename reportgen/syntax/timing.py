"""lag(), diff() and the seasons. Each is a column of its own, named as it is written, so it reads as one variable."""

import re
from typing import NamedTuple

from reportgen.errors import InputError
from reportgen.syntax.tree import TIMED, Call, Constant, Name, Node, is_call, names, rewrite, show, unwrap

SEASONS = ("month", "quarter", "weekday")
MOST_PERIODS = 1000


class Timed(NamedTuple):
    function: str  # lag, diff, growth, year or a season
    column: str
    periods: int = 1

    @property
    def name(self) -> str:
        return f"{self.function}({show(Name(self.column))}{f', {self.periods}' if self.periods > 1 else ''})"

    @property
    def looks_back(self) -> bool:
        return self.function not in (*SEASONS, "year")


def timed(name: str) -> Timed | None:
    if not (found := TIMED.fullmatch(name)):
        return None
    return Timed(found[1], re.sub(r"^`(.*)`$", r"\1", found[2]), int(found[3] or 1))


def is_season(name: str) -> bool:
    return (found := timed(name)) is not None and found.function in SEASONS


def unlagged(name: str) -> str:
    return found.column if (found := timed(name)) and found.function == "lag" else name


def lag_of(name: str) -> int:
    return found.periods if (found := timed(name)) and found.function == "lag" else 0


def looking_back(function: str, inner: Node, count: Node) -> Node:
    """The lag of an expression is that expression of lags, and the difference of logs is the log of a growth factor."""
    if not (isinstance(count, Constant) and count.value in range(1, MOST_PERIODS + 1)):
        raise InputError(f"{function}() looks back 1 to {MOST_PERIODS:,} whole periods, as in {function}(x, 12).")
    inner, periods = unwrap(inner), int(count.value)
    if function == "lag" and names(inner):
        return rewrite(inner, lambda part: _lagged(part.name, periods) if isinstance(part, Name) else part)
    if function == "diff" and is_call(inner, "log", "log2", "log10"):
        return Call(inner.function, (looking_back("growth", inner.args[0], count),), inner.options)
    if not isinstance(inner, Name):
        raise InputError(f"{function}() needs a column inside it. Compute {show(inner)} under data.derive first.")
    return Name(Timed(function, inner.name, periods).name)


def _lagged(name: str, periods: int) -> Name:
    return Name(Timed("lag", unlagged(name), lag_of(name) + periods).name)


def as_category(factor: Node) -> Node:
    """A season as a term of its own is a category, and so is a year within C()."""
    match factor:
        case Call(part, (Name(day),)) if part in SEASONS:
            return Call("C", (Name(Timed(part, day).name),))
        case Call("C", (Call(part, (Name(day),)),), options) if part in (*SEASONS, "year"):
            return Call("C", (Name(Timed(part, day).name),), options)
    return factor
