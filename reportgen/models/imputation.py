"""Missing values drawn by chained equations. Each is another row's value, matched on its predicted mean."""

from collections.abc import Iterable, Mapping
from dataclasses import replace

import numpy as np

from reportgen.config.model import ModelConfig
from reportgen.design.algebra import resolve
from reportgen.design.columns import Array, Column, is_missing
from reportgen.design.sample import Sample
from reportgen.design.terms import Term, dense
from reportgen.errors import InputError
from reportgen.models.problem import Problem
from reportgen.models.risk_sets import kaplan_meier
from reportgen.models.setup import Setup
from reportgen.syntax.formula import parse_formula
from reportgen.syntax.tree import Name, Node, names

SWEEPS, DONORS, FEWEST_OBSERVED, MOST_LEVELS, MOST_CELLS = 5, 5, 10, 50, 200_000_000


def imputable(spec: ModelConfig, definitions: Mapping[str, Node]) -> list[str]:
    """The raw predictors, and an outcome that is one column. Times, trials, weights and offsets must be known."""
    formula = parse_formula(spec.formula)

    def raw(columns: Iterable[str]) -> tuple[str, ...]:
        return names(*(resolve(Name(name), definitions) for name in columns))

    outcome = raw(names(formula.outcome))
    simple = len(outcome) == 1 and not (formula.times or formula.trials)
    needed = set(spec.columns) - {*formula.predictors, *(names(formula.outcome) if simple else ())}
    needed |= {*spec.grouping_columns, *filter(None, (spec.weights, spec.exposure))}
    return [name for name in dict.fromkeys((*outcome[:simple], *raw(formula.predictors))) if name not in raw(needed)]


def with_placeholders(sample: Sample, spec: ModelConfig, definitions: Mapping[str, Node]) -> Sample:
    """Each gap holds some observed value, so that the model's terms can be built."""
    random, gaps, columns = np.random.default_rng(0), {}, {}
    for name in (name for name in imputable(spec, definitions) if not sample.observed(name).all()):
        gaps[name], donors = ~sample.observed(name), np.flatnonzero(sample.observed(name))
        if len(donors) < FEWEST_OBSERVED:
            raise InputError(f"'{name}' has {len(donors)} values, which are too few to impute from. Leave it out.")
        own = np.where(gaps[name], random.choice(donors, len(sample)), np.arange(len(sample)))
        columns[name] = sample.columns[name][own]
    gaps |= {name: is_missing(sample.columns[name]) for name in definitions if gaps.keys() & names(definitions[name])}
    sample = replace(sample, gaps=gaps)
    return replace(sample, columns=sample.columns | _with_stored(sample, columns, definitions))


def _with_stored(sample: Sample, raw: dict[str, Column], definitions: Mapping[str, Node]) -> dict[str, Column]:
    """With the stored logs, squares and products of these columns computed again."""
    filled = replace(sample, columns=sample.columns | raw)
    stored = (name for name in definitions if name in sample.gaps)
    with np.errstate(all="ignore"):
        values = {name: filled.numbers(resolve(Name(name), definitions)) for name in stored}
    return raw | {name: np.where(sample.gaps[name], values[name], sample.numbers(Name(name))) for name in values}


def imputed(setup: Setup) -> Sample:
    """Its own columns are those of the most typical imputation, since charts and raw figures show them."""
    sample, count = setup.sample, setup.spec.impute or 0
    sample = replace(sample, gaps={name: gap for name, gap in sample.gaps.items() if gap.any()})
    if not sample.gaps:
        return sample
    if count * len(sample.gaps) * len(sample) > MOST_CELLS:
        raise InputError(f"the imputations would hold over {MOST_CELLS:,} values. Lower impute.")
    chain = _Chain(setup.problem(), {name: gap for name, gap in sample.gaps.items() if name not in setup.definitions})
    draws, means = [], []
    for seed in range(count):
        sources = chain.run(np.random.default_rng(seed))
        raw = {name: sample.columns[name][rows] for name, rows in sources.items()}
        draws.append(_with_stored(sample, raw, setup.definitions))
        means.append([chain.values(name)[rows].mean() / chain.values(name).std() for name, rows in sources.items()])
    typical = draws.pop(int(np.argmin(np.square(means - np.mean(means, axis=0)).sum(axis=1))))
    return replace(sample, columns=sample.columns | typical, draws=tuple(draws))


class _Chain:
    """Its state is, for each incomplete column, the row whose value each row has."""

    def __init__(self, problem: Problem, gaps: dict[str, Array]) -> None:
        self.problem, self.design, self.gaps = problem, problem.design, gaps
        outcome, self.outcome_name = problem.outcome, next(iter(gaps.keys() - self.design.variables.keys()), None)
        self.outcome = outcome.values[:, None]
        if outcome.levels:
            self.outcome = np.eye(len(outcome.levels.levels))[outcome.levels.codes, 1:]
        elif outcome.durations:  # the event and the cumulative hazard, after White and Royston (2009)
            surviving = kaplan_meier(outcome.durations, outcome.values).at(outcome.durations.end.values)
            self.outcome = np.column_stack([outcome.values, np.log(np.maximum(surviving, 1 / problem.rows))])
        known = [problem.offset, 0.0 if problem.weights is None else np.log(problem.weights)]
        self.known = [np.ones(problem.rows), *(column for column in known if isinstance(column, np.ndarray))]
        for name in (name for name in gaps if self._levels(name) > MOST_LEVELS):
            raise InputError(f"'{name}' has over {MOST_LEVELS} levels, which is too many to impute. Merge some.")

    def _levels(self, name: str) -> int:
        column = self.problem.outcome.levels if name == self.outcome_name else self.design.variables[name]
        return len(column.levels) if column else 0

    def values(self, name: str) -> Array:
        """On the scale that the model uses, or as codes."""
        if name == self.outcome_name:
            return self.problem.outcome.whole
        variable = self.design.variables[name]
        return np.log(variable.values) if variable.logged else variable.values

    def run(self, random: np.random.Generator) -> dict[str, Array]:
        sources = {name: np.arange(self.problem.rows) for name in self.gaps}
        for name, gap in self.gaps.items():
            sources[name][gap] = random.choice(np.flatnonzero(~gap), np.count_nonzero(gap))
        for _ in range(SWEEPS if len(self.gaps) > 1 else 1):
            for name in self.gaps:
                self._draw(name, sources, random)
        return sources

    def _predictors(self, name: str, sources: dict[str, Array]) -> tuple[Array, Array | None]:
        """What a column is predicted from, and its part in the outcome if that is a curve."""
        design, count = self.design, self.problem.rows
        rows = design.rows | {other: design.rows[other][sources[other]] for other in sources.keys() & design.rows}
        outcome = self.outcome[sources[self.outcome_name]] if self.outcome_name else self.outcome
        matrix, own = dense(design.pieces(rows), count, design.width), design.terms_of.get(name, [])
        apart = [column for term in design.terms if term not in own for column in term.columns]
        alone = [column for term in own if term.variables == (name,) for column in term.columns]
        columns = [*self.known, *matrix.T[apart], *(outcome.T if name != self.outcome_name else ())]
        partners = [Term(tuple(f for f in term.factors if name not in f.variables), 0) for term in own]
        partners, is_curve = [term for term in partners if term.factors], len(alone) > 1 and not self._levels(name)
        if not (partners or is_curve):
            return np.array(columns), None
        beta = np.linalg.lstsq(matrix, outcome, rcond=None)[0]
        unexplained = outcome - matrix[:, apart] @ beta[apart]
        for term in partners:  # the column's slope, and so what the outcome says of it, varies with these
            others = dense(design.pieces(rows, [term]), count, len(term.columns))
            columns += [column * part for column in others.T for part in unexplained.T]
        return np.array(columns), matrix[:, alone] @ beta[alone, 0] if is_curve else None

    def _draw(self, name: str, sources: dict[str, Array], random: np.random.Generator) -> None:
        """The donors are a resample of the observed rows, which carries the uncertainty of the equation."""
        (x, curve), values, gap = self._predictors(name, sources), self.values(name), self.gaps[name]
        x[1:] -= x[1:].mean(axis=1, keepdims=True)
        x /= np.sqrt(np.einsum("ij,ij->i", x, x))[:, None] + 1e-300
        pool = np.sort(random.choice(np.flatnonzero(~gap), np.count_nonzero(~gap)))
        wanting, levels = np.flatnonzero(gap), self._levels(name)
        if not levels:
            targets = [values[pool]] if curve is None else [curve[pool], values[pool]]
            sources[name][wanting] = pool[_matched(x[:, pool], targets, x[:, wanting], random)]
        # A category is settled one level at a time: this one, or one of those that remain.
        for level in range(levels - 1):
            if len(wanting):
                target = 1.0 * (values[pool] == level)
                sources[name][wanting] = donors = pool[_matched(x[:, pool], [target], x[:, wanting], random)]
                pool, wanting = pool[target == 0], wanting[values[donors] != level]


def _matched(known: Array, targets: list[Array], unknown: Array, random: np.random.Generator) -> Array:
    """For each unknown row, a known one whose prediction lies near its own. A second target picks among those."""

    def predicted(target: Array) -> list[Array]:
        beta = np.linalg.lstsq(known @ known.T, known @ target, rcond=1e-12)[0]
        noise = 1e-7 * (target.std() or 1)  # breaks ties at random
        return [beta @ rows + random.normal(0, noise, rows.shape[1]) for rows in (known, unknown)]

    theirs, own = predicted(targets[0])
    order, width = np.argsort(theirs), min(DONORS * len(targets) ** 2, len(theirs))
    first = np.searchsorted(theirs[order], own) - (width + random.integers(2, size=len(own))) // 2
    first = np.clip(first, 0, len(order) - width)
    if len(targets) == 1:
        return order[first + random.integers(width, size=len(own))]
    (theirs, own), near = predicted(targets[1]), order[first[:, None] + np.arange(width)]
    return near[np.arange(len(own)), np.abs(theirs[near] - own[:, None]).argmin(axis=1)]
