"""The rows that a model uses, with every other row counted by cause."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Literal

import numpy as np

from reportgen.config.model import ModelConfig
from reportgen.config.source import SurveyConfig
from reportgen.design.columns import Array, Coded, Column, categorical, is_missing
from reportgen.design.evaluate import evaluate, numbers
from reportgen.errors import InputError, listing
from reportgen.syntax.formula import parse_formula
from reportgen.syntax.parser import parse
from reportgen.syntax.tree import BASES, LOGICAL, Call, Name, Node, is_call, names, show, unwrap, walk

MOST_CASES = 20_000_000
Cause = Literal[
    "filter",
    "missing",
    "outside",
    "zero_weight",
    "singleton",
    "all_zero",
    "always_treated",
    "all_treated",
    "lead_in",
    "future",
]


@dataclass(frozen=True)
class Dropped:
    cause: Cause
    subject: str  # the filter or the column
    rows: int


@dataclass(frozen=True, eq=False)
class Survey:
    """The whole design, however few of its rows a sample keeps."""

    strata: Array  # of each cluster
    factors: Array  # of each stratum: its sum of squares times this is its variance
    counts: Array  # of the clusters in each stratum, or infinite where they are measured from the overall mean
    config: SurveyConfig


@dataclass(frozen=True, eq=False)
class Sample:
    columns: dict[str, Column]
    row_numbers: Array
    dropped: tuple[Dropped, ...] = ()
    weight: Node | None = None
    dates: frozenset[str] = frozenset()  # the columns that hold days since 1970
    copies: int = 0  # the rows added, or for a frequency of zero removed, so that each is one case
    survey: Survey | None = None
    gaps: dict[str, Array] = field(default_factory=dict)  # the rows in which a column holds an imputed value
    draws: tuple[dict[str, Column], ...] = ()  # those columns in each further imputation

    def __len__(self) -> int:
        return len(self.row_numbers)

    @cached_property
    def weights(self) -> Array | None:
        return self.numbers(self.weight) if self.weight else None

    @property
    def lost(self) -> list[Dropped]:
        """The rows left out for any reason but the user's choice: of a filter, of lags, or to forecast them."""
        return [drop for drop in self.dropped if drop.cause not in ("filter", "lead_in", "future")]

    def numbers(self, node: Node) -> Array:
        return numbers(node, self.columns.__getitem__)

    def times(self, name: str) -> Coded:
        """A complete column as periods in order."""
        periods = categorical(self.columns[name])
        if isinstance(periods.levels[0], str):
            raise InputError(
                f"'{name}' holds text, whose order in time is unknown. Use a column of numbers or dates, "
                f"or for months and quarters such as 2024-03 set variables.{name}.type to date."
            )
        return periods

    def take(self, rows: Array | slice) -> "Sample":
        def taken(columns: Mapping[str, Any]) -> dict[str, Any]:
            return {name: values[rows] for name, values in columns.items()}

        imputed = replace(self, gaps=taken(self.gaps), draws=tuple(map(taken, self.draws)))
        return replace(imputed, columns=taken(self.columns), row_numbers=self.row_numbers[rows])

    def with_columns(self, columns: Mapping[str, Column]) -> "Sample":
        return replace(self, columns={**self.columns, **columns})

    def observed(self, name: str) -> Array:
        """The rows in which a column has a value that was not imputed."""
        return ~self.gaps[name] if name in self.gaps else ~is_missing(self.columns[name])

    def without(self, rows: Array, cause: Cause, subject: str) -> "Sample":
        if not (count := int(np.count_nonzero(rows))):
            return self
        if count == len(self):
            raise InputError(_NOTHING_LEFT[cause].format(subject=subject, rows=f"{count:,}"))
        earlier = sum(drop.rows for drop in self.dropped if (drop.cause, drop.subject) == (cause, subject))
        others = [drop for drop in self.dropped if (drop.cause, drop.subject) != (cause, subject)]
        return replace(self.take(~rows), dropped=(*others, Dropped(cause, subject, earlier + count)))

    def refuse(self, rows: Array, cause: str, fix: str) -> None:
        if np.any(rows):
            raise InputError(self.refusal(rows, cause, fix))

    def refusal(self, rows: Array, cause: str, fix: str) -> str:
        numbers = np.unique(self.row_numbers[rows])
        where = listing(numbers[:5]) + (", …" if len(numbers) > 5 else "")
        return f"{cause} in {np.count_nonzero(rows):,} of {len(self):,} rows (row {where}). {fix}"


_NOTHING_LEFT = {
    "filter": "the filter '{subject}' keeps none of the {rows} rows. Loosen it.",
    "missing": "'{subject}' is missing in all {rows} remaining rows. Leave it out, or check data.missing.",
    "outside": "'{subject}' lies beyond the breaks of its cut() in all {rows} rows. Move them to within the data.",
    "zero_weight": "'{subject}' is zero in all {rows} rows. Use a column of positive values.",
    "singleton": "every value of '{subject}' has one row, so nothing is left to compare. Absorb a coarser column.",
    "all_zero": "the outcome is zero in all {rows} rows, so there is nothing to model.",
    "lead_in": "all {rows} rows lie too early for {subject}. Look back fewer periods, or give more of them.",
    "always_treated": "every unit is treated from its first row on, so none can show a change. Check did.start.",
}


def truth(sample: Sample, text: str) -> Array:
    """1 where a condition holds, 0 where it fails, and NaN where a value is missing."""
    node = unwrap(parse(text))
    holds = np.broadcast_to(sample.numbers(node), len(sample))
    if not is_call(node, *LOGICAL) and np.any((holds != 0) & (holds != 1) & ~np.isnan(holds)):
        raise InputError(f"the filter '{text}' is not true or false. Write a comparison, such as {text} > 0.")
    return holds


def filtered(sample: Sample, text: str, shown: str | None = None) -> Sample:
    """`shown` is the filter as the report prints it, where that differs."""
    keep = truth(sample, text)
    undecided = np.isnan(keep[keep != 0])
    sample = sample.without(keep == 0, "filter", shown or text)
    for name in names(parse(text)):
        absent = undecided & is_missing(sample.columns[name])
        sample, undecided = sample.without(absent, "missing", name), undecided[~absent]
    return sample.without(undecided, "filter", shown or text)


def repeated(sample: Sample, name: str) -> Sample:
    """One row for each case, so that every count, error and check is what the cases themselves would give."""
    sample = sample.without(is_missing(sample.columns[name]), "missing", name)
    if isinstance(counts := sample.columns[name], Coded):
        raise InputError(f"the frequency '{name}' holds categories. Use a column of whole numbers.")
    fix = "For sampling or precision weights, use weights."
    sample.refuse(~(counts >= 0) | (counts != np.round(counts)), f"the frequency '{name}' is not a count", fix)
    if not 0 < (total := counts.sum()) <= MOST_CASES:
        raise InputError(
            f"the frequency '{name}' sums to {total:,.0f} cases, and the limits are 1 and {MOST_CASES:,}. "
            "For more, model the counts themselves, with cbind(hits, misses) or exposure."
        )
    cases = sample.take(np.repeat(np.arange(len(sample)), counts.astype(int)))
    return replace(cases, copies=len(cases) - len(sample))


def estimation_sample(everything: Sample, model: ModelConfig, raw: Iterable[str], needs_events: bool) -> Sample:
    """Complete cases of the model's columns and of the `raw` columns that its stored ones stand for."""
    formula = parse_formula(model.formula)
    sample = replace(everything, weight=Name(model.weights) if model.weights else formula.trials)
    used = dict.fromkeys((*model.columns, *raw))
    for name in used:
        sample = sample.without(is_missing(sample.columns[name]), "missing", name)
    for name in used:
        if isinstance(values := sample.columns[name], np.ndarray):
            fix = "Its derive takes a log or root of too small a value, or divides by zero. Filter those rows out."
            sample.refuse(np.isinf(values), f"'{name}' can't be computed", fix)
    for factor in dict.fromkeys(sum(formula.terms, ())):
        if is_call(factor, "cut"):
            sample = sample.without(evaluate(factor, sample.columns.__getitem__).codes < 0, "outside", names(factor)[0])
    if sample.weight:
        weights, name = sample.numbers(sample.weight), show(sample.weight, str)
        sample.refuse(weights < 0, f"the weight '{name}' is negative", "Correct or filter those rows.")
        sample = sample.without(weights == 0, "zero_weight", name)
    if model.exposure:
        cause = f"the exposure '{model.exposure}' is zero or less"
        sample.refuse(sample.numbers(Name(model.exposure)) <= 0, cause, f"Add filter: {model.exposure} > 0.")
    return informative(sample, absorbed_columns(model), formula.outcome if needs_events else None)


def absorbed_columns(model: ModelConfig) -> tuple[str, ...]:
    panel = (model.did.unit, model.did.time) if model.did else ()
    return tuple(dict.fromkeys((*filter(None, panel), *model.absorb)))


def informative(sample: Sample, absorbed: tuple[str, ...], events: Node | None) -> Sample:
    """Without rows that their own fixed effect fits exactly. Dropping some can leave others alone, so repeat."""
    before = 0
    while before != len(sample):
        before = len(sample)
        for name in absorbed:
            codes = categorical(sample.columns[name]).codes
            if events:
                empty = np.bincount(codes, np.abs(sample.numbers(events)))[codes] == 0
                sample, codes = sample.without(empty, "all_zero", name), codes[~empty]
            sample = sample.without(np.bincount(codes)[codes] == 1, "singleton", name)
    return sample


def require_computable(node: Node, sample: Sample, is_outcome: bool = False) -> None:
    """Refuse a log, root or division that fails, naming the innermost part at fault."""
    for part in reversed(list(walk(node))):
        if not isinstance(part, Call) or not names(part) or is_call(part, "I", "C", "cut", "c", "ifelse", *BASES):
            continue
        failed = ~np.isfinite(sample.numbers(part))
        inner = show(part.args[-1] if part.function == "/" else part.args[0])
        if part.function.startswith("log") and part.function != "log1p":
            fix = f"Use {inner} as it is, or add filter: {inner} > 0, which changes who the results describe."
            if is_outcome:
                fix += f" For an amount with zeros, family: poisson on {inner} also gives percent changes."
            sample.refuse(failed, f"{show(part)} is undefined: {inner} is zero or less", fix)
        sample.refuse(failed, f"{show(part)} is undefined or too large", f"Check {inner} there, or filter them out.")


def coded(columns: Mapping[str, Column], group_names: Iterable[str]) -> dict[str, Coded]:
    return {name: categorical(columns[name]) for name in group_names}
