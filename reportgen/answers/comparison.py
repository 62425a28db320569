"""The one comparison that a finding quotes."""

from dataclasses import replace
from itertools import pairwise

import numpy as np

from reportgen.answers.answer import Answer, Direction
from reportgen.answers.support import Tie, has_rows, thin_levels
from reportgen.design.columns import thinned
from reportgen.design.variables import YEAR, Variable
from reportgen.effects.curves import THIN_ROWS, Stretch
from reportgen.effects.engine import Effect, Model
from reportgen.effects.findings import Finding
from reportgen.effects.moves import At, Move
from reportgen.models.estimate import Estimate
from reportgen.study.analysis import Analysis

MANY_LEVELS = 5
FEW_VALUES = 6
STEEP_POINTS = 30
MOST_BEYOND = 0.15  # of the rows, whose step may end past the data
PERCENTS = np.array([1, 2, 5, 10, 20, 50, 100])
DIRECTIONS: tuple[Direction, ...] = ("unclear", "up", "down")  # by an estimate's direction


def quoted(analysis: Analysis, name: str, ranked: bool, by_sd: bool, tie: Tie | None = None) -> Answer | None:
    """None if the data support no comparison. Numbers that are `ranked` together take steps of like size.

    `by_sd` reads an interaction a standard deviation to either side of its moderator's mean.
    """
    model, finding = analysis.model, analysis.findings[name]
    variable, at = model.variables[name], {}
    if tie:  # the number varies only outside one group, so it is read there
        group = model.variables[tie.group]
        at = {tie.group: int(np.argmax(np.where(np.arange(len(group.levels)) == tie.code, 0, group.shares)))}
        variable = replace(variable, column=variable.values[group.values == at[tie.group]], weights=None)
    if variable.levels:
        answer = _of_levels(analysis, finding)
    elif jumps := [jump for jump in finding.jumps if jump.estimate.std_error > 0]:
        jump = max(jumps, key=_prominence)
        answer = Answer(analysis, jump, "jump", DIRECTIONS[jump.estimate.direction])
    elif finding.curved:
        answer = _of_curve(analysis, finding, variable, at)
    else:
        move = _step(analysis, variable, ranked)
        if model.scale.bends and not variable.spec.has_step:
            middle = finding.realistic[0]  # over so wide a swing in the chance, no step is typical
            leaves = move.kind == "step" and np.mean(variable.values + move.size > variable.high) > MOST_BEYOND
            move = middle.moves[0] if leaves or abs(middle.estimate.value) > STEEP_POINTS else move
        effect = _estimable(model, finding, at, move)
        answer = Answer(analysis, effect, "line", DIRECTIONS[effect.estimate.direction])
        answer = (
            replace(answer, landmarks=_landmarks(model, variable))
            if model.scale.bends and move.kind != "between"
            else answer
        )
    return _moderated(answer, by_sd) if answer and answer.effect.estimate.std_error > 0 else None


def _prominence(effect: Effect) -> tuple[bool, float]:
    """A halving counts as much as a doubling."""
    value = effect.estimate.value
    return bool(effect.estimate.direction), abs(
        np.log1p(max(value / 100, -1 + 1e-12)) if effect.scale.is_percent else value
    )


def _estimable(model: Model, finding: Finding, at: At, move: Move) -> Effect:
    """The average, or where empty cells leave none, the comparison in the commonest cell that allows it."""
    effect = model.effect(at, (move,))
    groups = [model.variables[name] for name in finding.moderators if model.variables[name].levels]
    cells = ({group.name: int(code)} for group in groups for code in np.argsort(-group.shares))
    within = (model.effect({**at, **cell}, (move,)) for cell in cells)
    return effect if effect.estimate.estimable else next((e for e in within if e.estimate.estimable), effect)


def _step(analysis: Analysis, variable: Variable, ranked: bool) -> Move:
    """The author's, or else a round one that fits the data: within fixed effects, and apart from close companions."""
    model, name, chosen = analysis.model, variable.name, variable.spec.model_fields_set
    values = np.log(variable.values) if variable.logged else variable.values
    spread = float(values.std()) or 1.0  # within one group it may not vary, and there is then nothing to estimate
    for column in list(model.problem.absorb.values())[: len(values) == model.count]:
        within = values - (np.bincount(column.codes, values) / np.bincount(column.codes))[column.codes]
        spread = min(spread, 3 * float(within.std()))
    for note in (note for note in analysis.notes if note.code == "near_collinearity"):
        if name in (note.about, *note.facts["others"].names):
            spread = min(spread, float(values.std()) / note.facts["widening"])
    if variable.logged:
        wanted = spread if ranked else min(spread, np.log(1.1))
        percent = PERCENTS[np.argmin(np.abs(np.log(np.log1p(PERCENTS / 100) / wanted)))]
        return Move(name, "percent", variable.spec.percent if "percent" in chosen else float(percent))
    if "step" in chosen or variable.step == YEAR or 0.5 <= spread <= (1 if ranked else 15):
        return Move(name, "step", variable.step)
    if (variable.low, variable.high) == (0, 1) and np.mean(values % 1 == 0) > 0.9:  # on or off, but for part-years
        return Move(name, "step", 1.0)
    power = 10.0 ** np.floor(np.log10(1.5 * spread))
    size = power * max(times for times in (1, 2, 5) if times == 1 or (ranked and times * power <= 1.5 * spread))
    return Move(name, "step", float(f"{max(size, variable.whole):.1g}"))


def _landmarks(model: Model, variable: Variable) -> dict[float, Estimate]:
    """The chance at a low, a middle and a high value, where it changes far more on one side than on the other."""
    values = sorted({variable.rounded(variable.quantiles[q], variable.sd) for q in (10, 50, 90)})
    levels = [model.level({variable.name: value}) for value in values]
    changes = np.abs(np.diff([level.value for level in levels]))
    slopes = changes / np.diff(np.log(values) if variable.logged else values)
    uneven = len(slopes) == 2 and slopes.max() > 4 * slopes.min() and changes.max() > 0.05
    return dict(zip(values, levels, strict=True)) if uneven else {}


def _of_levels(analysis: Analysis, finding: Finding) -> Answer | None:
    model, name = analysis.model, finding.variable
    variable, thin = model.variables[name], thin_levels(model, name)
    codes = [code for code in range(len(variable.levels)) if code not in thin]
    if len(codes) < 2:
        return None
    # A reference that is only the first name in the alphabet is no yardstick for many levels.
    if (
        len(variable.levels) >= MANY_LEVELS
        and len(codes) > 2
        and not (variable.spec.reference or variable.spec.order or variable.cuts)
    ):
        effects = [model.effect({}, (Move(name, "apart", end=code),)) for code in codes]
    else:
        effects = []
    if not any(effect.estimate.estimable for effect in effects):
        effects = _against(model, finding, codes[0], codes)
    if not effects:
        return None
    test = model.test([(move,) for move in finding.moves]) if finding.moderators else finding.test
    clear = model.rejects(test) or test is None
    if clear and len(codes) > 2 and not any(effect.estimate.direction for effect in effects):
        lowest = min(effects, key=lambda effect: effect.estimate.value)  # the reference lies between the others
        effects = _against(model, finding, int(lowest.moves[0].end), codes) or effects
    effects.sort(key=lambda effect: -effect.estimate.value)
    effect = max(effects, key=_prominence)
    if len(variable.levels) == 2:
        return Answer(analysis, effect, "groups", DIRECTIONS[effect.estimate.direction])
    directions = {effect.estimate.direction for effect in effects if clear} - {0}
    direction = "mixed" if len(directions) > 1 else DIRECTIONS[sum(directions)]
    return Answer(analysis, effect, "levels", direction, levels=tuple(effects), thin=thin, test=test)


def _against(model: Model, finding: Finding, base: int, codes: list[int]) -> list[Effect]:
    moves = (Move(finding.variable, "between", start=base, end=code) for code in codes if code != base)
    effects = (_estimable(model, finding, {}, move) for move in moves)
    return [effect for effect in effects if effect.estimate.std_error > 0]


def _of_curve(analysis: Analysis, finding: Finding, variable: Variable, at: At) -> Answer:
    """Between two values, since a step from every row would leave the data at one end and blur the shape."""
    model, name = analysis.model, variable.name

    def between(start: float, end: float) -> Effect:
        return _estimable(model, finding, at, Move(name, "between", start=start, end=end))

    seen = np.unique(variable.values[thinned(len(variable.values), 5000)]).tolist()
    stretches = _stretches(
        finding, variable, [between(*ends) for ends in pairwise(seen)] if len(seen) <= FEW_VALUES else []
    )
    if ("missed_curvature", name) in {(note.code, note.about) for note in analysis.notes}:
        # A parabola that misses the data turns because it must, so only its best-supported stretch is told.
        stretches = tuple(sorted(stretches, key=lambda stretch: stretch.rows)[-1:])
    directions = {stretch.direction for stretch in stretches}
    turns = [turn.value for turn in finding.turns if turn.inside and not turn.at]
    turns = turns or list(finding.slope.crossings if finding.slope else ())
    turns = [value for value in turns if stretches and stretches[0].high <= value <= stretches[-1].low]
    if len(seen) <= FEW_VALUES:  # the data can't place a turn between them
        turns = [min(seen, key=lambda x: abs(x - value)) for value in turns]
    marks = _marks(variable)
    if len(directions) > 1:  # no comparison may span a turn
        outer = marks if variable.spec.at else [variable.rounded(variable.quantiles[q], variable.sd) for q in (10, 90)]
        candidates = [
            between(*ends)
            for ends in pairwise(
                sorted({outer[0], outer[-1], *(x if x in seen else variable.rounded(x, variable.sd) for x in turns)})
            )
        ]
        effect = max(candidates or [between(marks[0], marks[-1])], key=_prominence)
        turn = turns[0] if len(turns) == 1 and len(stretches) == 2 else None
        return Answer(analysis, effect, "curve", "mixed", stretches, turn)
    effect = between(marks[0], marks[-1])
    if stretches and effect.estimate.direction not in directions and not variable.spec.at:
        effect = max((between(*_usual_part(variable, stretch)) for stretch in stretches), key=_prominence)
    direction = DIRECTIONS[effect.estimate.direction]
    return Answer(
        analysis,
        effect,
        "curve",
        "mixed" if direction == "unclear" and model.rejects(finding.test) else direction,
        stretches,
    )


def _usual_part(variable: Variable, stretch: Stretch) -> tuple[float, float]:
    """Without the data's extremes, which would flatter the comparison, unless nothing else is left."""
    least, most = (variable.rounded(variable.quantiles[q], variable.sd) for q in (10, 90))
    low, high = max(stretch.low, least), min(stretch.high, most)
    return (low, high) if low < high else (stretch.low, stretch.high)


def _marks(variable: Variable) -> tuple[float, ...]:
    """The author's `at`, their `step` or `percent` from a usual value, or else the quartiles."""
    chosen, low = variable.spec.model_fields_set, variable.quartiles[0]
    if len(variable.at) > 1 and variable.spec.at:
        return variable.at
    if ("percent" if variable.logged else "step") in chosen:
        return low, low * (1 + variable.spec.percent / 100) if variable.logged else low + variable.step
    return variable.quartiles


def _stretches(finding: Finding, variable: Variable, neighbours: list[Effect]) -> tuple[Stretch, ...]:
    """Where the curve clearly rises or falls. With few values, it is judged only from each to the next."""
    found: list[Stretch] = []
    for effect in (effect for effect in neighbours if effect.estimate.direction):
        move, direction = effect.moves[0], effect.estimate.direction
        joins = bool(found) and (found[-1].high, found[-1].direction) == (move.start, direction)
        found.append(Stretch(found.pop().low if joins else move.start, move.end, direction, THIN_ROWS))
    for stretch in finding.slope.solid if finding.slope and not neighbours else ():
        low, high = max(stretch.low, variable.low), min(stretch.high, variable.high)
        # A parabola must turn, so a sliver at one end says more of the formula than of the data.
        if stretch.rows >= len(variable.values) / 4 or (
            high - low > (variable.high - variable.low) / 10 and stretch.rows >= len(variable.values) / 50
        ):
            found.append(Stretch(*variable.inward(low, high), stretch.direction, stretch.rows))
    return tuple(found)


def _moderated(answer: Answer, by_sd: bool) -> Answer:
    """With the clearest interaction on the scale that is shown, and its extremes where both have rows and differ."""
    model, name, moves = answer.model, answer.variable, answer.effect.moves
    pairs = [p for p in answer.interactions if name in (p.first, p.second) and model.rejects(p.shown_test)]
    if not pairs or answer.effect.at or moves[0].kind == "apart":
        return answer
    paired = replace(answer, pair=min(pairs, key=lambda pair: pair.shown_test.p_value if pair.shown_test else 1))
    ends = (moves[0].start, moves[0].end) if moves[0].kind == "between" else ()
    moderator = model.variables[paired.moderator]
    places = ({moderator.name: value} for value in (moderator.around_mean if by_sd else moderator.at))
    sides = [model.effect(at, moves) for at in places if has_rows(model, name, ends, at)]
    sides = sorted((side for side in sides if side.estimate.std_error > 0), key=lambda side: side.estimate.value)
    extremes = (sides[0], sides[-1]) if len(sides) > 1 else ()
    paired = replace(paired, is_uniform=all(e.estimate.direction == answer.effect.estimate.direction for e in extremes))
    if extremes:
        low, high = (side.at[paired.moderator] for side in extremes)
        differ = model.estimate({}, (*moves, Move(paired.moderator, "between", start=low, end=high))).direction
        extremes = extremes if differ else ()
    opposed = {side.estimate.direction for side in extremes} == {-1, 1}
    direction = "mixed" if opposed or answer.direction == "unclear" else answer.direction
    return replace(paired, sides=tuple(sorted(extremes, key=_prominence, reverse=True)), direction=direction)
