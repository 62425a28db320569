"""A model's rows described, overall and by group: a paper's first table, and its correlations."""

from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np

from reportgen.config.schema import Config
from reportgen.config.tables import DescribeConfig
from reportgen.design.columns import Array, Coded
from reportgen.design.levels import discrete_form
from reportgen.design.panel import TREATMENT
from reportgen.design.variables import Variable
from reportgen.effects.engine import Model
from reportgen.errors import InputError, located
from reportgen.models.estimate import two_sided_p
from reportgen.syntax.tree import names

MOST_GROUPS = 8
LONG_TAIL = 2  # the skewness beyond which a mean describes few of the rows


@dataclass(frozen=True, eq=False)
class Described:
    overall: Variable  # over the rows that have a value
    known: Array  # which rows those are
    groups: tuple[Variable, ...]
    by_median: bool

    @property
    def smd(self) -> float:
        """The standardised difference: of two groups the second less the first, and of more the largest."""
        pairs = [pair for pair in combinations(self.groups, 2) if min(len(each.values) for each in pair) > 1]
        found = [_standardised(*pair) for pair in pairs]
        return np.nan if not found else found[0] if len(self.groups) == 2 else max(map(abs, found))


@dataclass(frozen=True, eq=False)
class Description:
    model: Model
    by: Variable | None
    variables: list[Described]


@dataclass(frozen=True)
class Correlation:
    value: float
    rows: int
    p_value: float  # NaN under weights


def settings_of(config: Config, model: Model) -> DescribeConfig | None:
    """A medical paper describes the groups that it compares, unasked."""
    if config.describe or config.style not in ("medical", "apa"):
        return config.describe
    exposure = model.variables[model.focus[0]] if model.setup.spec.focus and config.style == "medical" else None
    grouped = exposure and 1 < len(exposure.levels) <= 4 and not exposure.cuts and exposure.name != TREATMENT
    return DescribeConfig(by=exposure.name if exposure and grouped else None)


def describe(config: Config, model: Model) -> Description:
    settings = settings_of(config, model) or DescribeConfig()
    instruments = model.problem.instruments.variables if model.problem.instruments else {}
    own = [*model.variables, *instruments, *model.problem.strata, *names(model.outcome.measured)]
    chosen = dict.fromkeys(settings.variables or (name for name in own if name not in (TREATMENT, settings.by)))
    with located(config.place("describe")):
        by, codes = _groups(model, settings.by) if settings.by else (None, np.full(model.count, -1))
        found = [_variable(model, name) for name in chosen]
        for name in set(settings.medians or ()) - {each.name for each, _ in found if not each.levels}:
            raise InputError(f"medians lists '{name}', which is not among the numbers that are described.")
    variables = []
    for overall, known in found:
        groups = tuple(part(overall, codes[known] == code) for code in range(len(by.levels) if by else 0))
        long_tail = settings.medians is None and not overall.levels and abs(overall.skewness) > LONG_TAIL
        by_median = long_tail or overall.is_date or overall.name in (settings.medians or ())
        variables.append(Described(overall, known, groups, by_median))
    return Description(model, by, variables)


def _variable(model: Model, name: str, grouping: bool = False) -> tuple[Variable, Array]:
    sample, modelled = model.setup.sample, model.variables.get(name)
    if modelled and not modelled.cuts and (modelled.levels or not grouping):
        known = sample.observed(name) if name in sample.gaps else np.ones(model.count, bool)
        return modelled if known.all() else part(modelled, known), known
    column, spec = sample.columns[name], model.setup.spec_of(name)
    if not (known := sample.observed(name) & (isinstance(column, Coded) or np.isfinite(column))).any():
        raise InputError(f"'{name}' is missing in all {model.count:,} rows of the main model. Leave it out.")
    weights = None if sample.weights is None else sample.weights[known]
    column = discrete_form(name, column[known], spec, grouping)[0]
    return Variable(name, column, weights, spec, is_date=name in sample.dates), known


def _groups(model: Model, name: str) -> tuple[Variable, Array]:
    """The groups, and each row's code among them."""
    by, known = _variable(model, name, grouping=True)
    if not 1 < len(by.levels) <= MOST_GROUPS:
        raise InputError(
            f"by needs 2 to {MOST_GROUPS} groups, and '{name}' has {len(by.levels):,} in the rows of the main model. "
            f"For a number, add bands under data.derive, as in: band: cut({name}, 3)."
        )
    codes = np.full(model.count, -1)
    codes[known] = by.values
    return by, codes


def part(variable: Variable, rows: Array) -> Variable:
    return replace(
        variable, column=variable.column[rows], weights=None if variable.weights is None else variable.weights[rows]
    )


def _standardised(first: Variable, second: Variable) -> float:
    if len(first.levels) > 2:  # Yang and Dalton's distance between two sets of shares
        gap = second.shares - first.shares
        spread = sum(np.diag(each.shares) - np.outer(each.shares, each.shares) for each in (first, second)) / 2
        return float(np.sqrt(gap @ np.linalg.pinv(spread, 1e-10, hermitian=True) @ gap))
    spread = np.sqrt((first.sd**2 + second.sd**2) / 2)
    return float((second.mean - first.mean) / spread) if spread else np.nan


def correlation(first: Described, second: Described) -> Correlation:
    """Pearson's, over the rows that have both."""
    x, y = first.overall.values[second.known[first.known]], second.overall.values[first.known[second.known]]
    weights = None if first.overall.weights is None else first.overall.weights[second.known[first.known]]
    if len(x) < 3 or not (np.ptp(x) and np.ptp(y)):
        return Correlation(np.nan, len(x), np.nan)
    covariance = np.cov(x, y, aweights=weights)
    value = float(covariance[0, 1] / np.sqrt(covariance[0, 0] * covariance[1, 1]))
    score = value * np.sqrt((len(x) - 2) / max(1 - value**2, 1e-300))
    return Correlation(value, len(x), two_sided_p(score, len(x) - 2) if weights is None else np.nan)
