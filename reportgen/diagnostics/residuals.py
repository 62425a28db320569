"""Checks on what a model leaves unexplained."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from reportgen.config.model import StandardErrors
from reportgen.diagnostics.note import Note, Share
from reportgen.effects.engine import Effect, Model
from reportgen.effects.findings import Finding
from reportgen.effects.soundness import overdispersion_p
from reportgen.errors import InputError
from reportgen.models.estimate import chi_squared_test
from reportgen.models.links import IDENTITY
from reportgen.models.sandwich import sandwich
from reportgen.models.scores import Scores

LEVEL = 0.01
MOST_INFLUENTIAL = 3
OVERDISPERSION = 1.5


def is_perfect(model: Model, scores: Scores) -> bool:
    spread = model.outcome.values.std()
    # Where the family fixes the variance, residuals are already standardised.
    return bool(np.sqrt(scores.unexplained / model.count) < 1e-7 * (np.sqrt(spread) if scores.dispersion else spread))


def probability_out_of_range(model: Model) -> Iterator[Note]:
    if model.meaning.is_chance and model.meaning.link is IDENTITY:
        fitted = model.fit.eta
        if rows := int(np.count_nonzero((fitted < -1e-9) | (fitted > 1 + 1e-9))):
            yield Note("probability_out_of_range", {"rows": rows, "share": Share(rows / model.count)})


def off_the_scale(model: Model) -> Iterator[Note]:
    """A straight line does not stop where a short rating scale does."""
    if ends := rating_scale(model):
        fitted = model.fit.eta
        if rows := int(np.count_nonzero((fitted < ends[0] - 1e-9) | (fitted > ends[1] + 1e-9))):
            facts = {"rows": rows, "share": Share(rows / model.count), "least": int(ends[0]), "most": int(ends[1])}
            yield Note("off_the_scale", facts)


def possible(model: Model) -> tuple[float, float]:
    """What the outcome can't pass: the ends of a chance, of a short scale of whole numbers, or zero."""
    if model.meaning.is_chance:
        return 0, 1
    return rating_scale(model) or (0 if model.outcome.observed.min() >= 0 else -np.inf, np.inf)


def rating_scale(model: Model) -> tuple[float, float] | None:
    """The ends of an outcome that is a few whole numbers, with rows at its top."""
    values = model.outcome.values
    if not model.meaning.additive or model.meaning.log_unit or np.any(values[:100] % 1):
        return None
    low, high = float(values.min()), float(values.max())
    return (low, high) if high - low <= 10 and not np.any(values % 1) and np.mean(values == high) > 0.02 else None


def _averages(findings: dict[str, Finding]) -> list[Effect]:
    return [effect for finding in findings.values() for effect in finding.changes() if effect.estimate.estimable]


def unequal_variance(model: Model, scores: Scores, findings: dict[str, Finding]) -> Iterator[Note]:
    """Koenker's test, reported only where robust errors would change a conclusion."""
    fit, problem = model.fit, model.problem
    if fit.errors.kind != "classical" or scores.dispersion or not findings:
        return
    squares = scores.residual**2 - np.mean(scores.residual**2)
    explained = np.sum((squares @ scores.basis) ** 2) / max(squares @ squares, 1e-300)
    if chi_squared_test(model.count * explained, max(scores.basis.shape[1] - (not problem.absorb), 1)).p_value > LEVEL:
        return
    kind = "HC1" if problem.absorb else "HC3"
    covariance = sandwich(problem, StandardErrors.model_validate({"kind": kind}), scores)
    robust = Model(model.setup, problem, replace(fit, covariance=replace(covariance, df=fit.covariance.df)))
    for effect in _averages(findings):
        other = robust.effect({}, effect.moves)
        if other.estimate.direction != effect.estimate.direction:
            facts = {
                "comparison": effect.moves[0],
                "robust": other,
                "kind": kind,
                "clear": bool(other.estimate.direction),
            }
            yield Note("unequal_variance", facts, about=effect.variable, refit=robust.without_scores())
            return


def influential_rows(model: Model, scores: Scores, findings: dict[str, Finding]) -> Iterator[Note]:
    """A finding that is lost, or leaves its interval, without a few rows that each move it by a standard error."""
    free = np.maximum(1 - scores.leverage, 1e-12)
    spread = np.sqrt(scores.unexplained / model.fit.df_residual)
    left_out = np.where(free > 1e-8, scores.residual / free / spread, 0)
    suspects = np.flatnonzero(left_out**2 * (1 - free) > 1)
    refits: dict[tuple[int, ...], Model] = {}
    for effect in _averages(findings) if len(suspects) and not model.is_one_of_many else ():
        direction = model.gradient({}, effect.moves) @ scores.back
        support = np.sign(effect.estimate.value) * left_out[suspects] * (scores.basis[suspects] @ direction)
        order = np.argsort(-support)[:MOST_INFLUENTIAL]
        rows = tuple(sorted(suspects[order[support[order] > np.linalg.norm(direction)]].tolist()))
        if not rows or (rows not in refits and len(refits) >= 3):
            continue
        try:
            sample = model.setup.sample.take(np.delete(np.arange(model.count), rows))
            rest = refits.get(rows) or Model.fitted(replace(model.setup, sample=sample))
        except InputError:
            continue  # the model can't be fitted at all without them, which other notes cover
        refits[rows] = rest
        if (
            rest.variables[effect.variable].levels != model.variables[effect.variable].levels
            or rest.outcome.key != model.outcome.key
        ):
            continue
        without = rest.effect({}, effect.moves)
        found, value = effect.estimate, without.estimate.value
        lost = without.estimate.direction != found.direction if found.direction else not found.low < value < found.high
        if without.estimate.estimable and lost and not found.unbounded:
            numbers = [str(number) for number in np.unique(model.setup.sample.row_numbers[list(rows)])]
            facts = {"count": len(rows), "rows": numbers, "comparison": effect.moves[0], "without": without}
            yield Note("influential_rows", facts, about=effect.variable, refit=rest.without_scores())


def overdispersion(model: Model, scores: Scores) -> Iterator[Note]:
    fit, outcome = model.fit, model.outcome
    dispersion = fit.statistics.get("dispersion", 0.0) if scores.dispersion else 0.0
    counted = outcome.trials or not np.any(outcome.values % 1)
    if dispersion > OVERDISPERSION and counted and overdispersion_p(model) < LEVEL:
        variant = "classical" if fit.errors.kind == "classical" else "robust"
        yield Note(
            "overdispersion",
            {"dispersion": dispersion, "trials": bool(outcome.trials), "mixed": bool(fit.groups)},
            variant=variant,
        )
