"""A model's config and rows, from which it can be fitted, or fitted again with a change."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace

from reportgen.config.model import ModelConfig, StandardErrors
from reportgen.config.variable import VariableConfig
from reportgen.design.algebra import log_base, resolve
from reportgen.design.columns import Array, crossed
from reportgen.design.matrix import Design, make_design
from reportgen.design.sample import Sample, absorbed_columns, coded, informative, require_computable
from reportgen.errors import InputError
from reportgen.models.family import Family
from reportgen.models.outcome import LeftSide, Outcome
from reportgen.models.problem import Grouping, Problem
from reportgen.syntax.formula import Factors, Formula
from reportgen.syntax.tree import Call, Name, Node, call, names, unwrap


@dataclass(frozen=True, eq=False)
class Setup:
    spec: ModelConfig
    family: Family
    formula: Formula
    sample: Sample
    definitions: Mapping[str, Node]  # of stored columns
    spec_of: Callable[[str], VariableConfig]
    confidence: float
    errors: StandardErrors | None = None  # where a first fit showed the default to be unsound

    @property
    def offset(self) -> Node | None:
        return call("log", Name(self.spec.exposure)) if self.spec.exposure else self.formula.offset

    @property
    def offset_columns(self) -> tuple[str, ...]:
        return names(self.offset) if self.offset else ()

    @property
    def exposure(self) -> Node | None:
        """What a count is a rate per unit of."""
        if self.offset is None or "exposure" not in self.family.takes:
            return None
        if isinstance(self.offset, Call) and log_base(self.offset) == math.e:
            return self.offset.args[0]
        return call("exp", self.offset)

    def of_rows(self, rows: Sample) -> "Setup":
        """For some of its rows, less any that their fixed effects would then fit exactly."""
        events = self.formula.outcome if self.family.needs_events else None
        return replace(self, sample=informative(rows, absorbed_columns(self.spec), events))

    def raw(self, columns: tuple[str, ...]) -> tuple[str, ...]:
        """The variables behind some columns."""
        return names(*(resolve(Name(name), self.definitions) for name in columns))

    def problem(self) -> Problem:
        spec, sample, formula = self.spec, self.sample, self.formula
        require_computable(formula.outcome, sample, is_outcome=True)
        node, outcome_spec = unwrap(resolve(formula.outcome, self.definitions)), self.spec_of(names(formula.outcome)[0])
        outcome = self.family.read(
            LeftSide(formula, node, sample, outcome_spec, spec.family, bool(self.offset), self.spec_of)
        )
        absorb = coded(sample.columns, absorbed_columns(spec))
        design = self.design((formula.plus(()) if absorb else formula).terms)
        endogenous = set(self.raw(tuple(spec.instruments)))
        excluded = spec.instrument_terms
        if clash := (endogenous | set(names(formula.outcome))) & set(self.raw(names(*sum(excluded, ())))):
            raise InputError(f"'{min(clash)}' is endogenous or the outcome, so it can't be in an instrument.")
        weights = sample.weights
        return Problem(
            design,
            outcome,
            self.errors or spec.se or self.default_errors(outcome),
            self.confidence,
            None if weights is None else weights / weights.mean(),
            self._offsets(design),
            absorb,
            tuple(column for term in design.terms if endogenous & set(term.variables) for column in term.columns),
            self.design(((), *excluded), given=formula.terms) if excluded else None,
            coded(sample.columns, formula.strata),
            tuple(
                Grouping(each.groups, crossed([sample.columns[name] for name in each.groups]), self.design(each.terms))
                for each in formula.random
            ),
        )

    def _offsets(self, design: Design) -> Array | float:
        if self.offset is None:
            return 0.0
        if not self.exposure and (both := set(self.raw(names(self.offset))) & design.variables.keys()):
            raise InputError(
                f"'{min(both)}' is both a predictor and in the offset, which hides part of its effect. Remove one."
            )
        require_computable(self.offset, self.sample)
        return self.sample.numbers(self.offset)

    def design(self, terms: tuple[Factors, ...], given: tuple[Factors, ...] = ()) -> Design:
        did = self.spec.did
        two_valued = (did.group, did.period) if did and did.group and did.period else ()
        exogenous = tuple(term for term in given if not set(names(*term)) & set(self.spec.instruments))
        return make_design(terms, self.sample, self.definitions, self.spec_of, two_valued, exogenous)

    def default_errors(self, outcome: Outcome) -> StandardErrors:
        spec = self.spec
        if self.sample.survey:
            return StandardErrors(kind="HC0")  # any sandwich, since the design takes its place
        if spec.did and spec.did.unit:
            return StandardErrors(cluster=(spec.did.unit,))
        robust = (spec.weights and not outcome.trials) or self.family.needs_robust(outcome)
        return StandardErrors(kind=self.family.robust if robust and not self.formula.random else "classical")
