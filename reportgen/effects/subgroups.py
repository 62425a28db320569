"""A model fitted again within each group of a column, and whether a comparison differs between those groups."""

from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from reportgen.design.columns import Array, categorical
from reportgen.design.levels import discrete_form
from reportgen.design.sample import estimation_sample
from reportgen.design.variables import Variable
from reportgen.effects.engine import Effect, Model
from reportgen.effects.moves import Move
from reportgen.effects.predictions import outside_data
from reportgen.effects.soundness import with_sound_errors
from reportgen.errors import InputError, RedundantError, SeparationError
from reportgen.models.estimate import JointTest, chi_squared_test, f_test
from reportgen.models.sandwich import score_covariance
from reportgen.models.scores import Scores
from reportgen.syntax.tree import Constant, Name, Node, names, rewrite, show

MOST_GROUPS = 12
POSITION = "`position`"  # of a row in the whole sample. No column of a user's can have this name


@dataclass(frozen=True, eq=False)
class Partition:
    whole: Model
    by: Variable  # over the rows that have a value
    models: dict[int, Model]  # by code, for the groups in which the model can be fitted
    scores: dict[int, Scores | None]  # where the groups may share clusters or times

    def like(self, view: Model) -> "Partition":
        models = {code: model.like(view) for code, model in self.models.items()}
        return Partition(view, self.by, {code: model for code, model in models.items() if model}, self.scores)


@dataclass(frozen=True, eq=False)
class Split:
    """One comparison in each group that can make it."""

    partition: Partition
    effects: dict[int, Effect]
    test: JointTest | None  # that it is the same in all of them, on the scale that is shown
    adjusted_p: float | None = None

    @property
    def p_value(self) -> float:
        return self.adjusted_p if self.adjusted_p is not None else self.test.p_value if self.test else np.nan

    @property
    def differs(self) -> bool:
        return self.p_value < 1 - self.partition.whole.setup.confidence


def partition(model: Model, name: str) -> Partition:
    column, spec = model.setup.sample.columns[name], model.setup.spec_of(name)
    known = np.flatnonzero(model.setup.sample.observed(name))
    if not 1 < (count := len(categorical(column[known]).levels)) <= MOST_GROUPS:
        raise InputError(
            f"subgroups needs 2 to {MOST_GROUPS} groups, and '{name}' has {count:,} in the rows that this model uses. "
            f"For a number, add bands under data.derive, as in: band: cut({name}, 3)."
        )
    by = Variable(
        name, discrete_form(name, column[known], spec, True)[0], None, spec, is_date=name in model.setup.sample.dates
    )
    models = {}
    for code in range(count):
        with suppress(InputError):  # the report then says that this group has no estimate
            models[code] = _within(model, known[by.values == code])
    shared = bool(model.fit.errors.clusters or model.fit.errors.lags or model.fit.errors.design)
    scores = {
        code: (own.fit.row_scores or own.fit.scores) if shared and not own.fit.groups else None
        for code, own in models.items()
    }
    return Partition(model, by, {code: own.without_scores() for code, own in models.items()}, scores)


def _within(model: Model, positions: Array) -> Model:
    """Without the controls that these rows leave constant or redundant."""
    setup, sample = model.setup, model.setup.sample.take(positions)
    sample = replace(sample, columns=sample.columns | {POSITION: positions})
    sample = estimation_sample(sample, setup.spec, (), setup.family.needs_events)
    levels = {name: categorical(sample.columns[name]).levels for name in (*setup.formula.predictors, *model.variables)}
    fixed = {name for name in levels if len(levels[name]) == 1}
    numbers: dict[Node, Node] = {
        Name(name): Constant(levels[name][0]) for name in fixed if not isinstance(levels[name][0], str)
    }

    def pinned(node: Node) -> Node:
        return rewrite(node, lambda part: numbers.get(part, part))

    stored = {name: pinned(node) for name, node in setup.definitions.items()}
    setup = replace(setup, definitions={name: node for name, node in stored.items() if fixed.isdisjoint(names(node))})
    terms = [
        tuple(pinned(factor) for factor in term if not set(names(factor)) <= fixed) for term in setup.formula.terms
    ]
    formula = replace(setup.formula, terms=()).plus(*terms)
    spec = setup.spec.model_copy(update={"focus": tuple(name for name in setup.spec.focus if name not in fixed)})
    while True:
        try:
            return with_sound_errors(Model.fitted(replace(setup, spec=spec, sample=sample, formula=formula)))
        except SeparationError as error:  # in the limit these rows are fitted exactly, and the rest decide
            if error.variables & set(model.focus) or all(error.rows):
                raise
            return _within(model, np.asarray(sample.columns[POSITION])[~np.array(error.rows)])
        except RedundantError as error:
            kept = tuple(term for term in formula.terms if ":".join(map(show, term)) != error.term)
            if kept == formula.terms or (len(error.others) > 1 and error.others & set(model.focus)):
                raise
            formula = replace(formula, terms=kept)


def split(parts: Partition, effect: Effect) -> Split:
    linearised = {}
    for code, model in parts.models.items():
        moves = tuple(filter(None, (_translated(move, parts.whole, model) for move in effect.moves)))
        known = all(name in model.variables and _is_alike(name, parts.whole, model) for name in effect.at)
        if len(moves) == len(effect.moves) and known:
            gradient, value = model.linearised(effect.at, moves, effect.scale)
            # Rows that a control separates add nothing to an average difference in chance.
            share = model.count / parts.by.counts[code] if effect.scale.bends and model.meaning.is_chance else 1
            linearised[code] = share * gradient, None if value is None else share * value
    found = {code: parts.models[code].fit.estimate(*line) for code, line in linearised.items()}
    found = {code: estimate for code, estimate in found.items() if estimate.std_error > 0}
    effects = {code: replace(effect, estimate=effect.scale.of(estimate)) for code, estimate in found.items()}
    if len(found := {code: estimate for code, estimate in found.items() if not estimate.unbounded}) < 2:
        return Split(parts, effects, None)
    values, errors, df = np.array([(each.value, each.std_error, each.df) for each in found.values()]).T
    correlation = _correlation(parts, {code: linearised[code][0] for code in found})
    return Split(parts, effects, _welch(values, errors, df, correlation))


def _is_alike(name: str, whole: Model, part: Model) -> bool:
    return whole.variables[name].levels == part.variables[name].levels


def _translated(move: Move, whole: Model, part: Model) -> Move | None:
    """The same move in a group's own codes, if the group has rows on both of its sides."""
    if not (variable := part.variables.get(move.variable)):
        return None
    levels, ends = whole.variables[move.variable].levels, (move.start, move.end)
    if not levels:
        beyond = move.kind == "between" and any(outside_data(part, {move.variable: end}) for end in ends)
        return None if variable.levels or beyond else move
    wanted = [levels[int(end)] for end in (ends if move.kind == "between" else ends[1:])]
    codes = [variable.levels.index(level) for level in wanted if level in variable.levels]
    if len(codes) < len(wanted) or (variable.counts[codes].min() < 2 and not part.outcome.trials):
        return None
    return replace(move, start=codes[0], end=codes[-1])


def _correlation(parts: Partition, gradients: dict[int, Array]) -> Array:
    """Groups share no rows, so their estimates are independent unless they share clusters or neighbouring times."""
    loads = np.zeros((parts.whole.count, len(gradients)))
    for place, (code, gradient) in enumerate(gradients.items()):
        model = parts.models[code]
        if not (scores := parts.scores[code]):
            return np.eye(len(gradients))
        rows = np.asarray(model.setup.sample.columns[POSITION])
        loads[rows, place] = scores.basis @ (model.fit.padded(gradient) @ model.fit.covariance.back) * scores.residual
    covariance = score_covariance(parts.whole.setup.sample, parts.whole.problem.se, loads, np.ones(len(loads)))[0]
    spread = np.sqrt(np.abs(np.diag(covariance)))
    return covariance / np.outer(spread, spread)


def _welch(values: Array, errors: Array, df: Array, correlation: Array) -> JointTest | None:
    """Welch's (1951) test that estimates with unequal errors are equal."""
    count = len(values)
    gaps = np.diff(np.eye(count), axis=0)
    covariance = gaps @ (correlation * np.outer(errors, errors)) @ gaps.T
    if not np.linalg.eigvalsh(covariance)[0] > 0:
        return None
    chi_squared = float(gaps @ values @ np.linalg.solve(covariance, gaps @ values))
    if not (noise := float(np.sum((1 - errors**-2 / np.sum(errors**-2)) ** 2 / df))):
        return chi_squared_test(chi_squared, count - 1)
    statistic = chi_squared / (count - 1) / (1 + 2 * (count - 2) / (count**2 - 1) * noise)
    independent = np.allclose(correlation, np.eye(count))
    return f_test(statistic, count - 1, (count**2 - 1) / (3 * noise) if independent else float(df.min()))
