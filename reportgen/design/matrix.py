"""A model's variables and terms, and its design matrix for any rows."""

from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from reportgen.config.variable import VariableConfig
from reportgen.design.algebra import log_base, resolve
from reportgen.design.bands import banded, cut_bands, threshold_cuts
from reportgen.design.bases import freeze_summaries, learn_basis
from reportgen.design.columns import Array, Coded, Column, level_text
from reportgen.design.evaluate import Lookup, cut_edges, evaluate
from reportgen.design.levels import discrete_form
from reportgen.design.patterns import Patterns, patterns_of
from reportgen.design.sample import Sample, require_computable
from reportgen.design.terms import Factor, Piece, Rows, Term, dense
from reportgen.design.variables import Variable, exclusive_sets
from reportgen.errors import InputError
from reportgen.syntax.formula import Factors
from reportgen.syntax.tree import BASES, Call, Constant, Name, Node, is_call, names, rewrite, show, unwrap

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
    def patterns(self) -> Patterns | None:
        """Not with a stored column, which may differ by its rounding between rows that agree in its source."""
        is_exact = all(factor.stored == factor.source for term in self.terms for factor in term.factors)
        columns = [variable.column for variable in self.variables.values()]
        return patterns_of(columns, len(self.sample)) if is_exact else None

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
        def value(name: str) -> Column:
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
    two_valued: Collection[str],
    given: tuple[Factors, ...],
) -> Design:
    """`given` are terms that stand beside this design, as a model's do beside its instruments."""
    written = list(dict.fromkeys(factor for term in terms for factor in term))
    sources = [unwrap(resolve(freeze_summaries(factor, sample.columns.__getitem__), definitions)) for factor in written]
    for factor, source in zip(written, sources, strict=True):
        if not names(source):
            raise InputError(f"{show(factor)} is the same in every row. Remove it from the formula.")
    variables = {name: _variable(name, sources, sample, spec_of(name), name in two_valued) for name in names(*sources)}
    factors = {node: _factor(node, variables, sample, definitions) for node in written}
    design = Design(_coded_terms(terms, factors, given), variables, sample)
    if design.width > MAX_COLUMNS or design.width * len(sample) > MAX_CELLS:
        widest = max(design.terms, key=lambda term: len(term.columns))
        raise InputError(
            f"the model has {design.width:,} coefficients and {len(sample):,} rows. The limits are {MAX_COLUMNS:,} "
            f"coefficients and {MAX_CELLS:,} cells. Its largest term is {widest.name}: absorb it or merge its levels."
        )
    return design


def _variable(name: str, sources: list[Node], sample: Sample, spec: VariableConfig, two_valued: bool) -> Variable:
    uses = [source for source in sources if name in names(source)]
    categories = [use for use in uses if is_call(use, "C")]
    for node in categories:
        spec = _with_typed_levels(spec, node)
    column, dummies = discrete_form(name, sample.columns[name], spec, two_valued or bool(categories))
    variable = Variable(name, column, sample.weights, spec, dummies, is_date=name in sample.dates)
    if isinstance(column, np.ndarray):
        variable = _as_used(variable, uses)
    if variable.low == variable.high:
        only = variable.levels[0] if variable.levels else variable.low
        raise InputError(
            f"'{name}' is {level_text(only)} in all {len(sample):,} rows that this model uses, "
            "so its effect can't be estimated. Remove it from the formula."
        )
    return variable


def _with_typed_levels(spec: VariableConfig, node: Call) -> VariableConfig:
    """What relevel() and factor() say of a category holds for their model alone."""
    order, reference = (
        tuple(level_text(evaluate(value, lambda _: np.nan)) for value in node.listed(key)) for key in ("levels", "ref")
    )
    if order:
        spec = spec.model_copy(update={"order": order, "reference": None})
    return spec.model_copy(update={"reference": reference[0]}) if reference else spec


def _as_used(number: Variable, uses: list[Node]) -> Variable:
    """A number is read in bands, or in percent, if that is all that the formula uses of it."""
    name, values, preferred = number.name, number.values, number.spec.at
    match uses:
        case [Call("cut", (Name(),)) as node]:
            cut, cuts = cut_bands(node, values, preferred)
            edges = cut_edges(node, values)
            return replace(number, column=cut, cuts=cuts, limits=(edges[0], edges[-1]))
    if (cuts := threshold_cuts(name, uses)) and (bands := banded(values, cuts, preferred)):
        return replace(number, column=bands, cuts=cuts)
    return replace(number, logged=name not in names(*(rewrite(use, _without_logs) for use in uses)) and number.low > 0)


def _without_logs(node: Node) -> Node:
    """Blank out logs of plain products and ratios, where a percent change in a column is a constant shift."""

    def multiplicative(part: Node) -> bool:
        return not isinstance(part, Call) or (is_call(part, "*", "/", "^") and all(map(multiplicative, part.args)))

    return Constant(1.0) if isinstance(node, Call) and log_base(node) and multiplicative(node.args[0]) else node


def _factor(node: Node, variables: Mapping[str, Variable], sample: Sample, definitions: Mapping[str, Node]) -> Factor:
    inner = node.args[0] if is_call(node, "C", "cut", *BASES) else node
    variable = variables.get(inner.name) if isinstance(inner, Name) else None
    if is_call(node, "C") and not variable:
        raise InputError(f"{show(node)} needs a column inside it. Compute {show(inner)} under data.derive first.")
    if is_call(node, "cut") and not (variable and variable.cuts):
        raise InputError(f"{show(node)} needs a column of numbers that no other term uses. Move it under data.derive.")
    if variable and not is_call(node, *BASES) and (is_call(node, "C", "cut") or variable.dummies):
        return Factor(node, inner, inner, range(1, len(variable.levels)), width=len(variable.levels) - 1)
    stored = freeze_summaries(unwrap(inner), sample.columns.__getitem__)
    values = sample.numbers(stored)
    if not np.isfinite(values).all():
        require_computable(node, sample)
        sample.refuse(~np.isfinite(values), f"{show(node)} is undefined", "Filter those rows out.")
    factor = Factor(node, stored, unwrap(resolve(stored, definitions)))
    if is_call(node, *BASES):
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
