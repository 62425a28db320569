"""A finding before adjustment, which controls account for the difference, and within what it is compared."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from reportgen.answers.answer import Answer, Contribution, Variation
from reportgen.config.model import StandardErrors
from reportgen.design.columns import Array
from reportgen.design.terms import Term, combine, totals
from reportgen.diagnostics.nested import comparable
from reportgen.effects.engine import Model
from reportgen.effects.moves import Move
from reportgen.errors import InputError
from reportgen.models.estimate import interval
from reportgen.models.sandwich import score_covariance


def with_adjustment(answer: Answer) -> Answer:
    model, name = answer.model, answer.variable
    answer = replace(answer, variation=_variation(model, answer.effect.moves[-1]))
    if answer.shape == "did" or not answer.is_adjusted or answer.effect.at or not (whole := raw_model(model, name)):
        return answer
    if not (raw := whole.like(model)):
        return answer
    effect = raw.effect({}, answer.effect.moves)
    decomposes = model.fit.least_squares and not model.problem.instruments and not model.design.partners(name)
    parts = (
        tuple(_gelbach(model, raw, raw.gradient({}, effect.moves))) if decomposes and effect.estimate.estimable else ()
    )
    return replace(answer, raw=effect if effect.estimate.estimable else None, contributions=parts)


def raw_model(model: Model, name: str) -> Model | None:
    """The same rows, weights and family, with the predictor's own terms alone."""
    setup = model.setup
    own = tuple(term.written for term in model.design.terms_of[name] if term.variables == (name,))
    spec = setup.spec.model_copy(update={"absorb": (), "instruments": {}, "did": None, "focus": ()})
    # Without its random effects, the rows of a group still must not count as independent.
    coarsest = min(model.problem.random, key=lambda each: len(each.groups.levels), default=None)
    errors = StandardErrors(cluster=coarsest.columns[:1], kind="CR1") if coarsest else model.problem.se
    try:
        formula = replace(setup.formula, terms=((), *own), strata=(), random=())
        raw = Model.fitted(replace(setup, spec=spec, formula=formula, errors=errors))
    except InputError:
        return None  # as when the counts then vary too little for a negative binomial
    return raw if own and comparable(raw, model, name) else None


def _gelbach(model: Model, raw: Model, contrast: Array) -> Iterator[Contribution]:
    """Gelbach (2016): each control's part of the fit, regressed on the predictor. They sum exactly, in any order."""
    assert raw.fit.scores
    if not (model.design.has_intercept or model.fixed_effects):
        return
    scores, beta = raw.fit.scores, model.fit.beta
    root = 1.0 if scores.root_weights is None else scores.root_weights
    loads = scores.basis @ (contrast @ scores.back)  # the raw estimate is their product with the weighted outcome
    se = model.problem.score_errors

    def contribution(names: tuple[str, ...], part: Array, gradient: Array, absorbed: bool = False) -> Contribution:
        residual = part * root - scores.basis @ ((part * root) @ scores.basis)
        sampling = max(float(score_covariance(model.design.sample, se, loads[:, None], residual)[0][0, 0]), 0)
        error = np.sqrt(sampling + np.sum((gradient @ model.fit.covariance.root) ** 2))
        found = interval(float(loads @ (part * root)), float(error), model.fit.covariance.df, model.setup.confidence)
        return Contribution(names, found, absorbed)

    def fitted(terms: list[Term]) -> tuple[Array, Array]:
        columns = model.design.sample.columns | {name: variable.column for name, variable in model.variables.items()}
        pieces = [piece for term in terms for piece in term.pieces(columns.__getitem__, as_stored=True)]
        return combine(pieces, beta), totals(pieces, loads * root, len(beta), 0.0)

    controls: dict[tuple[str, ...], list[Term]] = defaultdict(list)
    for term in (term for term in model.design.terms if term.factors and term.variables != tuple(raw.variables)):
        controls[tuple(sorted(term.variables))].append(term)
    yield from (contribution(names, *fitted(terms)) for names, terms in controls.items())
    if model.fixed_effects:
        part, gradient = fitted(list(model.design.terms))
        yield contribution(tuple(model.fixed_effects), model.fit.eta - model.offset - part, gradient, absorbed=True)


def _variation(model: Model, move: Move) -> Variation | None:
    """By the absorbed column with the fewest groups in which the predictor varies, as a share of them."""
    values, found = model.rows[move.variable], []
    if model.variables[move.variable].levels:
        values = values == move.end
    for column, coded in model.problem.absorb.items():
        one_each = np.zeros(len(coded.levels), values.dtype)
        one_each[coded.codes] = values
        varying = np.count_nonzero(np.bincount(coded.codes, values != one_each[coded.codes]))
        found.append(Variation(column, int(varying), len(coded.levels)))
    return min(found, key=lambda each: each.varying / each.groups, default=None)
