"""Everything that a report says of each predictor, and of each pair that interacts."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations, product
from math import prod

import numpy as np

from reportgen.effects.curves import Trace, Turn, is_quadratic, trace, turning_point
from reportgen.effects.engine import Effect, Model
from reportgen.effects.moves import At, Move, Moves, anchored, breaks, contrast_rows, jumps, natural_moves, touched
from reportgen.models.estimate import Estimate, JointTest
from reportgen.syntax.tree import Name

# Past this many rows, a predictor's moderators are varied one at a time and not in every combination.
MOST_COMBINATIONS = 3000
MOST_DIFFERENCES = 50
MOST_LEVELS = 16


@dataclass(frozen=True)
class Finding:
    variable: str
    moves: Moves
    moderators: tuple[str, ...]
    curved: bool
    effects: tuple[Effect, ...]
    test: JointTest | None  # that all of its coefficients are zero
    realistic: tuple[Effect, ...]  # over the middle half of its values, or for each level
    slope: Trace | None = None
    turns: tuple[Turn, ...] = ()
    jumps: tuple[Effect, ...] = ()

    def changes(self, *conditions: str) -> list[Effect]:
        """The changes on the report's scale where exactly these variables are set."""
        scale = self.realistic[0].scale
        wanted = (effect for effect in self.effects if effect.scale == scale and effect.moves[0].kind != "slope")
        return [effect for effect in wanted if effect.at.keys() == set(conditions)]


@dataclass(frozen=True)
class GroupLine:
    """One group's own equation for the linear predictor, in the number or in its natural log."""

    code: int
    intercept: Estimate
    slope: Estimate


@dataclass(frozen=True)
class Interaction:
    first: str  # a number, if either is
    second: str
    test: JointTest | None
    differences: tuple[Effect, ...]
    traces: tuple[Trace, ...]  # of each one's effect along the other, where that is a number
    lines: tuple[GroupLine, ...]
    shown_test: JointTest | None  # on the report's scale, where `test` is on that of the linear predictor


def find(model: Model, name: str) -> Finding:
    variable, moves = model.variables[name], natural_moves(model.variables[name])
    moderators = tuple(other for other in model.design.partners(name) if _moderates(model, moves, other))
    abrupt = not variable.levels and bool(breaks(model.design, name))
    curved = not variable.levels and (abrupt or model.depends_on(moves, name))
    sloped = not variable.levels and not abrupt and (curved or model.scale.bends)
    conditions = [*moderators, name] if curved else list(moderators)
    effects = [
        effect
        for at in _grids(model, conditions, len(moves))
        for move in ((*moves, Move(name, "slope")) if sloped else moves)
        for effect in _on_each_scale(model, at, (move,))
    ]
    realistic = [effect for effect in effects if effect.scale == model.scale and not effect.at]
    if not variable.levels:
        realistic = [
            model.effect({}, (Move(name, "between", start=variable.quartiles[0], end=variable.quartiles[-1]),))
        ]
    parabola = curved and not abrupt and not model.fit.response and is_quadratic(model, name)
    places = _grids(model, list(moderators), 1) if parabola else ()
    return Finding(
        name,
        moves,
        moderators,
        curved,
        tuple(effects),
        _test(model, moves[:1]),
        tuple(realistic),
        trace(model, (Move(name, "slope"),), name) if curved and not abrupt else None,
        tuple(filter(None, (turning_point(model, name, at) for at in places))),
        tuple(model.effect({}, (move,)) for move in jumps(model.design, name)) if abrupt else (),
    )


def largest_change(finding: Finding) -> Effect | None:
    effects = [effect for effect in (*finding.realistic, *finding.jumps) if effect.estimate.std_error > 0]
    return max(effects, key=lambda effect: abs(effect.estimate.value), default=None)


def predicted_levels(model: Model, finding: Finding) -> dict[float, Estimate]:
    """The average prediction on both sides of the largest change, and at a category's commonest levels."""
    variable, largest = model.variables[finding.variable], largest_change(finding)
    move = largest.moves[0] if largest and variable.levels else finding.realistic[0].moves[0]
    commonest = np.argsort(-variable.shares, kind="stable")[:MOST_LEVELS].tolist() if variable.levels else []
    values = sorted({move.start, move.end, *commonest}) if model.predicts else ()
    levels = {value: model.level(anchored(model.design, {variable.name: value}, (move,))) for value in values}
    return {value: level for value, level in levels.items() if level.estimable}


def _moderates(model: Model, moves: Moves, other: str) -> bool:
    """Sharing a term is not enough: in log(x / z), a percent change in x does the same at every z."""
    if any(
        factor.variables == (other,) for term in model.design.terms_of[moves[0].variable] for factor in term.factors
    ):
        return True
    return any(model.depends_on((move,), other) for move in moves)


def _grids(model: Model, names: list[str], moves: int) -> Iterator[At]:
    """Nothing set, then each variable alone, then all of them together."""
    yield {}
    values = {name: model.variables[name].at for name in names}
    for name in names:
        yield from ({name: value} for value in values[name])
    if len(names) > 1 and moves * prod(map(len, values.values())) <= MOST_COMBINATIONS:
        for combination in product(*values.values()):
            at = dict(zip(names, combination, strict=True))
            if not any(at[name] and at.get(other) for name in at for other in model.design.siblings.get(name, ())):
                yield at


def _on_each_scale(model: Model, at: At, moves: Moves) -> Iterator[Effect]:
    yield model.effect(at, moves)
    if any(move.kind == "slope" for move in moves):
        return
    for scale in model.meaning.companions:
        if (model.predicts and not at) if scale.bends else scale.pooled or model.is_constant(at, moves):
            yield model.effect(at, moves, scale)


def _test(model: Model, moves: Moves) -> JointTest | None:
    """That these variables make no difference together, wherever the others stand."""
    terms, moved = touched(model.design, moves), {move.variable for move in moves}
    columns = [column for term in terms for column in term.columns]
    discrete = {name for name in moved if model.variables[name].levels}
    factors = [factor for term in terms for factor in term.factors if discrete & set(factor.variables)]
    if all(factor.codes[0] if factor.codes else isinstance(factor.source, Name) for factor in factors):
        return model.fit.joint_test(np.eye(model.design.width)[columns])
    # Where the reference may have a column too, no difference means equal coefficients, not zero ones.
    choices = list(product(*(natural_moves(model.variables[move.variable]) for move in moves)))
    probe = model.design.probe(max(4 + 3 * len(columns) // len(choices), len(model.probe[moves[0].variable])))
    rows = np.vstack([contrast_rows(model.design, probe, {}, choice) for choice in choices]) / model.spreads
    rows = np.nan_to_num(rows, posinf=0, neginf=0)  # a step may leave a root's or a log's domain
    _, sizes, directions = np.linalg.svd(rows, full_matrices=False)
    spanning = directions[sizes > 1e-8 * sizes[0]]
    return model.fit.joint_test(np.where(np.abs(spanning) > 1e-12, spanning, 0) * model.spreads)


def interactions(model: Model, findings: dict[str, Finding]) -> list[Interaction]:
    pairs = [(name, other) for name, finding in findings.items() for other in finding.moderators]
    pairs += [pair for pair in combinations(sorted(model.absorbed), 2) if pair[1] in model.design.partners(pair[0])]
    order = list(model.variables)
    ranked = (sorted(pair, key=lambda name: (bool(model.variables[name].levels), order.index(name))) for pair in pairs)
    return [_interaction(model, findings, *pair) for pair in dict.fromkeys(map(tuple, ranked))]


def _interaction(model: Model, findings: dict[str, Finding], first: str, second: str) -> Interaction:
    moves = {name: natural_moves(model.variables[name]) for name in (first, second)}
    both = list(product(*moves.values()))
    differences = [effect for pair in both[:MOST_DIFFERENCES] for effect in _on_each_scale(model, {}, pair)]
    traces = [
        trace(model, moves[name], along)
        for name, along in ((first, second), (second, first))
        if name in findings and len(moves[name]) == 1 and not model.variables[along].levels
    ]
    straight = first in findings and not findings[first].curved and not model.variables[first].levels
    lines = (
        _lines(model, first, second) if straight and model.variables[second].levels and not model.is_one_of_many else ()
    )
    test = _test(model, both[0])
    shown = (
        model.test(both)
        if model.scale.through and test and test.df / model.fit.peers == len(both) <= MOST_DIFFERENCES
        else test
    )
    return Interaction(first, second, test, tuple(differences), tuple(traces), lines, shown)


def _lines(model: Model, number: str, group: str) -> tuple[GroupLine, ...]:
    variable = model.variables[number]
    unit = Move(number, "percent", 100 * (math.e - 1)) if variable.logged else Move(number, "step")
    return tuple(
        GroupLine(code, model.index({group: code, number: float(variable.logged)}), model.index({group: code}, (unit,)))
        for code in range(len(model.variables[group].levels))
    )
