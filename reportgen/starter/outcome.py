"""Which column to explain, and with which family."""

import shlex
import sys
from dataclasses import dataclass

import numpy as np
import pandas as pd

from reportgen.data.table import DataTable
from reportgen.errors import InputError, listing, suggestion
from reportgen.starter import names
from reportgen.starter.names import says, words
from reportgen.starter.roles import Layout, Role, is_number, is_whole
from reportgen.syntax.tree import quote

MOST_OFFERED = 8
MOST_CLASSES = 6
LARGE_COUNT = 100  # whole numbers beyond this are mostly amounts, such as dollars
SCALES = (
    "none, very low, low, fairly low, mild, medium, middle, average, moderate, fairly high, high, severe, very high",
    "very poor, very bad, poor, bad, fair, average, good, very good, excellent",
    "strongly disagree, disagree, somewhat disagree, neutral, neither agree nor disagree, somewhat agree, agree, "
    "strongly agree",
    "very dissatisfied, dissatisfied, neutral, satisfied, very satisfied",
    "never, rarely, seldom, occasionally, sometimes, often, usually, always",
    "too little, about right, too much",
)


@dataclass(frozen=True)
class Outcome:
    name: str
    family: str = "ols"
    logged: bool = False
    order: tuple[str, ...] = ()  # of ranked words
    survival: tuple[str, ...] = ()  # the time and the event

    @property
    def columns(self) -> tuple[str, ...]:
        return self.survival or (self.name,)

    @property
    def text(self) -> str:
        if self.survival:
            return f"Surv({', '.join(map(quote, self.survival))})"
        return f"log({quote(self.name)})" if self.logged else quote(self.name)


def choose(sample: pd.DataFrame, layout: Layout, columns: list[str], source: str) -> str:
    """The evident outcome, or else the user's choice. `columns` includes those that could not be read."""
    content = [name for name in columns if _is_content(name, sample, layout)]
    possible = [name for name in content if name not in sample or _can_be_modelled(sample[name])]
    if evident := _evident(content, possible):
        return evident
    likeliest = sorted((name for name in possible if name in sample), key=lambda n: -_promise(sample[n], possible))
    if not likeliest:
        raise InputError(f"{source} has no column that looks like an outcome. Name one with --outcome.")
    offered = {name: _summary(sample[name]) for name in likeliest[:MOST_OFFERED]}
    if sys.stdin and sys.stdin.isatty() and sys.stderr.isatty():
        return _asked(offered, columns)
    options = _aligned({f"--outcome {shlex.quote(name)}": summary for name, summary in offered.items()})
    rest = [name for name in possible if name not in offered]
    raise InputError(
        f"which column of {source} is the outcome? Run the command again with one of these, or with any other column:"
        + "".join(f"\n  {option}" for option in options)
        + (f"\nLess likely: {listing(rest)}." if rest else "")
    )


def _is_content(name: str, sample: pd.DataFrame, layout: Layout) -> bool:
    if name in sample:
        return layout.roles[name] in (Role.MEASURE, Role.CATEGORY)
    return not any(says(pattern, name) for pattern in (names.ID, names.CODE, names.PERIOD, names.COORDINATE))


def _can_be_modelled(column: pd.Series) -> bool:
    return is_number(column) or column.nunique() <= MOST_CLASSES


def _evident(content: list[str], possible: list[str]) -> str | None:
    """A name that says so. Or the one usual outcome, if it also stands where files put theirs: first or last."""
    named = [name for name in possible if says(names.OUTCOME, name)]
    # A y may also be an axis, or an economist's symbol for output.
    is_y = bool(content) and (content[0].casefold() == "y" or content[-1].casefold() == "y")
    if not is_y or (len(content) > 2 and {"x", "X"} & set(content)):
        named = [name for name in named if name.casefold() != "y"]
    if named:
        return named[0] if len(named) == 1 else None
    if len(content) == 1 and possible and not says(f"{names.WEIGHT}|{names.NOMINAL}|{names.BACKGROUND}", content[0]):
        return content[0]
    originals = [name for name in content if not names.bases(name) & set(content)]
    usual = [name for name in originals if says(names.USUAL_OUTCOME, name)]
    return usual[0] if len(usual) == 1 and usual[0] in possible and usual[0] in (originals[0], originals[-1]) else None


def _promise(column: pd.Series, possible: list[str]) -> float:
    name, place = str(column.name), possible.index(column.name)
    signs = [
        (5, says(names.OUTCOME, name)),
        (3, says(names.USUAL_OUTCOME, name)),
        (1.5, says(names.LIKELY_OUTCOME, name)),
        (2.5, place == 0),
        (1.5, place == len(possible) - 1),
        (1, any(name in names.bases(other) and other.endswith(name) for other in possible)),
        (2, len(name) > 3 and sum(name in other for other in possible) > 3),  # a total, with its parts
        (1, is_number(column) and column.nunique() > 10),
        (-3, any(says(pattern, name) for pattern in (names.BACKGROUND, names.TREATMENT, names.WEIGHT, names.UNIT))),
        (-4, says(f"^start$|{names.FROM_A_MODEL}|{names.PRODUCT}", name)),
        (-3, bool(names.bases(name) & set(possible))),
        (-1, column.isna().mean() > 0.3),
    ]
    return sum(points for points, holds in signs if holds) - place / len(possible)


def _summary(column: pd.Series) -> str:
    if is_number(column) and column.nunique() > 2:
        ends = (f"{end:,.0f}" if abs(end) >= 1000 else f"{end:.3g}" for end in (column.min(), column.max()))
        return " to ".join(ends)
    levels = column.dropna().drop_duplicates().sort_values()
    return listing((f"{level:g}" if isinstance(level, float) else " ".join(level.split())[:20] for level in levels), 4)


def _aligned(rows: dict[str, str]) -> list[str]:
    return [f"{left:{max(map(len, rows))}}  ({right})" for left, right in rows.items()]


def _asked(offered: dict[str, str], columns: list[str]) -> str:
    numbered = {str(number): name for number, name in enumerate(offered, 1)}
    answers = {name.casefold(): name for name in columns} | numbered
    rows = _aligned({f"{number}. {name}": offered[name] for number, name in numbered.items()})
    print("Which column should the report explain?", *rows, sep="\n  ", file=sys.stderr)
    while True:
        print("Type its number, or any column's name: ", end="", file=sys.stderr, flush=True)
        if not (line := sys.stdin.readline()):
            print(file=sys.stderr)
            raise InputError("no outcome was chosen. Name one with --outcome.")
        if (answer := line.strip().casefold()) in answers:
            return answers[answer]
        if answer and not answer.isdecimal():
            print(f"There is no column '{line.strip()}'. {suggestion(answer, columns)}", file=sys.stderr)


def modelled(name: str, table: DataTable, layout: Layout) -> Outcome:
    frame = table.frame
    values = frame[name].dropna()
    if survival := _survival(name, frame, layout):
        return Outcome(name, "cox", survival=survival)
    levels = values.nunique()
    if levels == 2:
        return Outcome(name, "logit")
    if levels < 2 or values.dtype.kind == "M":
        return Outcome(name)
    if not is_number(values):
        labels = table.value_labels.get(name, {})
        named = [labels[code] for code in sorted(values.unique()) if code in labels]
        if values.cat.ordered or (len(named) == levels and _ranked(named) in (tuple(named), tuple(named[::-1]))):
            return Outcome(name, "ordered_logit")
        order = _ranked(list(map(str, values.unique())))
        return Outcome(name, "ordered_logit" if order else "multinomial", order=order)
    low, skew = values.min(), values.skew()
    if is_whole(values):
        if levels <= MOST_CLASSES and says(names.NOMINAL, name):
            return Outcome(name, "multinomial")
        if low == 1 and values.max() == levels <= 7 and len(values) >= 10 * levels:
            return Outcome(name, "ordered_logit")
        if low == 0 and skew > 0.75 and values.median() < LARGE_COUNT:
            return Outcome(name, "poisson")
    return Outcome(name, logged=is_better_logged(values, 0.75))


def is_better_logged(values: pd.Series, skew: float) -> bool:
    """Whether positive values have a long upper tail, which their logs lack."""
    if says(names.LOGGED, str(values.name)):
        return False
    return bool(values.min() > 0 and values.skew() > skew and abs(np.log(values).skew()) < 0.75 * values.skew())


def _ranked(levels: list[str]) -> tuple[str, ...]:
    for scale in (scale.split(", ") for scale in SCALES):
        if all(" ".join(words(level)) in scale for level in levels):
            return tuple(sorted(levels, key=lambda level: scale.index(" ".join(words(level)))))
    return ()


def _survival(name: str, frame: pd.DataFrame, layout: Layout) -> tuple[str, ...]:
    """A duration and a 0/1 event, if the outcome is one of them."""
    numbers = [other for other in (name, *layout.having(Role.MEASURE)) if is_number(frame[other])]
    times = [other for other in numbers if says(names.DURATION, other)]
    events = [other for other in numbers if says(names.EVENT, other) and set(frame[other].dropna()) == {0, 1}]
    if name in times:
        times = [name]
    elif name in events:
        events = [name]
    else:
        return ()
    is_plain = len(times) == len(events) == 1 and frame[times[0]].min() > 0 and not says("^(start|stop)$", times[0])
    return (times[0], events[0]) if is_plain else ()
