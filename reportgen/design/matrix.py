"""A model's variables and terms, and its design matrix for any rows."""

from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from reportgen.config.variable import VariableConfig
from reportgen.design.algebra import log_base, resolve
from reportgen.design.bands import banded, threshold_cuts
from reportgen.design.bases import freeze_scaling, learn_basis
from reportgen.design.columns import Array, Coded, level_text
from reportgen.design.evaluate import Lookup
from reportgen.design.sample import Sample, require_computable
from reportgen.design.terms import Factor, Piece, Rows, Term, dense
from reportgen.design.variables import Variable, discrete_form, exclusive_sets
from reportgen.errors import InputError
from reportgen.syntax.formula import Factors
from reportgen.syntax.tree import Call, Constant, Name, Node, is_call, names, rewrite, show, unwrap

MAX_COLUMNS = 2000
MAX_CELLS = 500_000_000


@dataclass(frozen=True, eq=False)
class Design:
    terms: tuple[Term, ...]
    variables: dict[str, Variable]
    sample: Sample

    @property
    def width(self) -> int:
        return self.terms[-1].columns.stop

    @property
    def has_intercept(self) -> bool:
        return not self.terms[0].factors

    @cached_property
    def rows(self) -> dict[str, Array]:
        return {name: variable.values for name, variable in self.variables.items()}

    @cached_property
    def terms_of(self) -> dict[str, list[Term]]:
        found: dict[str, list[Term]] = {name: [] for name in self.variables}
        for term in self.terms:
            for name in term.variables:
                found[name].append(term)
        return found

    @cached_property
    def column_terms(self) -> list[tuple[Term, tuple[int, ...]]]:
        return [(term, part) for term in self.terms for part in term.parts()]

    @cached_property
    def column_names(self) -> list[str]:
        def label(factor: Factor, index: int) -> str:
            if factor.codes is not None:
                level = self.variables[factor.variables[0]].levels[factor.codes[index]]
                return f"{show(factor.written)}[{level_text(level)}]"
            return show(factor.written) + (f"[{index + 1}]" if factor.basis else "")

        return [":".join(map(label, term.factors, part)) or "Intercept" for term, part in self.column_terms]

    @cached_property
    def categories(self) -> list[tuple[str, ...]]:
        """Sets of 0/1 columns that are read as one category."""
        return exclusive_sets(self.variables)

    @cached_property
    def siblings(self) -> dict[str, tuple[str, ...]]:
        return {name: tuple(other for other in group if other != name) for group in self.categories for name in group}

    def partners(self, name: str) -> tuple[str, ...]:
        """The variables that share a term with this one."""
        return tuple(dict.fromkeys(other for term in self.terms_of[name] for other in term.variables if other != name))

    def lookup(self, rows: Rows) -> Lookup:
        def value(name: str) -> Any:
            column = self.variables[name].column
            return Coded(rows[name], column.levels, column.labels) if isinstance(column, Coded) else rows[name]

        return value

    def pieces(self, rows: Rows, terms: Iterable[Term] | None = None) -> list[Piece]:
        lookup = self.lookup(rows)
        return [piece for term in (self.terms if terms is None else terms) for piece in term.pieces(lookup)]

    def matrix(self) -> Array:
        """For the estimation sample, from the columns as they were stored."""
        columns = self.sample.columns | {name: variable.column for name, variable in self.variables.items()}
        pieces = (piece for term in self.terms for piece in term.pieces(columns.__getitem__, as_stored=True))
        return dense(pieces, len(self.sample), self.width)

    def probe(self, count: int, names: Iterable[str] | None = None) -> dict[str, Array]:
        """Made-up rows that vary every variable independently within its range, for testing identities."""
        random = np.random.default_rng(0)

        def draw(variable: Variable) -> Array:
            if variable.levels:
                return random.permutation(np.arange(count) % len(variable.levels))
            spread = (random.permutation(count) + random.uniform(0.1, 0.9, count)) / count
            return variable.low + spread * (variable.high - variable.low)

        return {name: draw(self.variables[name]) for name in (self.variables if names is None else names)}


def make_design(
    terms: tuple[Factors, ...],
    sample: Sample,
    definitions: Mapping[str, Node],
    spec_of: Callable[[str], VariableConfig],
    dates: Collection[str] = (),
    two_valued: Collection[str] = (),
    given: tuple[Factors, ...] = (),
) -> Design:
    """`given` are terms that stand beside this design, as a model's do beside its instruments."""
    written = list(dict.fromkeys(factor for term in terms for factor in term))
    sources = [unwrap(resolve(factor, definitions)) for factor in written]
    forced = {*two_valued, *names(*(factor for factor in written if is_call(factor, "C")))}
    unlogged = names(*(rewrite(source, _without_logs) for source in sources))
    variables = {}
    for name in names(*sources):
        column, dummies = discrete_form(name, sample.columns[name], spec_of(name), name in forced)
        cuts = threshold_cuts(name, sources) if isinstance(column, np.ndarray) else ()
        bands = banded(np.asarray(column), cuts, spec_of(name).at) if cuts else None
        column, cuts = (bands, cuts) if bands else (column, ())
        logged = name not in unlogged and isinstance(column, np.ndarray) and column.min() > 0
        variables[name] = Variable(
            name, column, sample.weights, spec_of(name), dummies, bool(logged), name in dates, cuts
        )
        if variables[name].low == variables[name].high:
            only = variables[name].levels[0] if variables[name].levels else variables[name].low
            raise InputError(
                f"'{name}' is {level_text(only)} in all {len(sample):,} rows that this model uses, "
                "so its effect can't be estimated. Remove it from the formula."
            )
    factors = {node: _factor(node, variables, sample, definitions) for node in written}
    design = Design(_coded_terms(terms, factors, given), variables, sample)
    if design.width > MAX_COLUMNS or design.width * len(sample) > MAX_CELLS:
        widest = max(design.terms, key=lambda term: len(term.columns))
        raise InputError(
            f"the model has {design.width:,} coefficients and {len(sample):,} rows. The limits are {MAX_COLUMNS:,} "
            f"coefficients and {MAX_CELLS:,} cells. Its largest term is {widest.name}: absorb it or merge its levels."
        )
    return design


def _without_logs(node: Node) -> Node:
    """Blank out logs of plain products and ratios, where a percent change in a column is a constant shift."""

    def multiplicative(part: Node) -> bool:
        return not isinstance(part, Call) or (is_call(part, "*", "/", "^") and all(map(multiplicative, part.args)))

    return Constant(1.0) if isinstance(node, Call) and log_base(node) and multiplicative(node.args[0]) else node


def _factor(node: Node, variables: Mapping[str, Variable], sample: Sample, definitions: Mapping[str, Node]) -> Factor:
    inner = node.args[0] if isinstance(node, Call) and is_call(node, "C", "poly", "bs") else node
    if is_call(node, "C") and not isinstance(inner, Name):
        raise InputError(f"{show(node)} needs a column inside it. Compute {show(inner)} under data.derive first.")
    if isinstance(inner, Name) and inner.name in variables and not is_call(node, "poly", "bs"):
        levels = len(variables[inner.name].levels)
        if is_call(node, "C") or variables[inner.name].dummies:
            return Factor(node, inner, inner, range(1, levels), width=levels - 1)
    stored = freeze_scaling(unwrap(inner), sample.columns.__getitem__)
    values = sample.numbers(stored)
    if not np.isfinite(values).all():
        require_computable(node, sample)
        sample.refuse(~np.isfinite(values), f"{show(node)} is undefined", "Filter those rows out.")
    factor = Factor(node, stored, unwrap(resolve(stored, definitions)))
    if isinstance(node, Call) and is_call(node, "poly", "bs"):
        basis, width = learn_basis(node, values)
        return replace(factor, basis=basis, width=width)
    return factor


def _coded_terms(
    terms: tuple[Factors, ...], factors: Mapping[Node, Factor], given: tuple[Factors, ...]
) -> tuple[Term, ...]:
    """R's rule: a category drops its reference level where the rest of its term is within an earlier term."""
    built: list[Term] = []
    constant_spanned = () in terms
    for index, nodes in enumerate(terms):
        coded = []
        for node in nodes:
            factor, rest = factors[node], set(nodes) - {node}
            if factor.codes is not None:
                spanned = any(rest <= set(earlier) for earlier in given + terms[:index]) if rest else True
                if not (spanned and constant_spanned):
                    factor = replace(factor, codes=range(factor.width + 1), width=factor.width + 1)
                constant_spanned = True
            coded.append(factor)
        built.append(Term(tuple(coded), built[-1].columns.stop if built else 0))
    return tuple(built)
