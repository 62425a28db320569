"""A model's rows in a table of estimates: as coefficients, as ratios, or as average effects."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain, groupby
from typing import Literal

import numpy as np

from reportgen.compose.parts import part_name
from reportgen.effects.moves import Move, natural_moves
from reportgen.effects.readings import Reading
from reportgen.models.estimate import Estimate
from reportgen.wording.catalogue import capitalised
from reportgen.wording.numbers import PLAIN, Unit
from reportgen.wording.speaker import Speaker

TableScale = Literal["coefficients", "ratios", "effects"]
Steps = Mapping[str, Move]  # the step that each number's finding quotes


@dataclass(frozen=True)
class Line:
    """The same in every model that has the row."""

    variables: tuple[str, ...]
    label: str
    heading: str = ""  # of a category's levels
    equation: str = ""  # where the model has several


@dataclass(frozen=True)
class Entry:
    line: Line
    estimate: Estimate | None  # None for the reference level
    unit: Unit | None = None  # None for a coefficient
    code: int | None = None  # of the level, where the row is one


def entries(speaker: Speaker, readings: Sequence[Reading], scale: TableScale, steps: Steps) -> Iterator[Entry]:
    if scale == "effects":
        parts = speaker.model.parts if speaker.model.outcome.has_categories else ()
        each = (_under(part_name(voice), _effects(voice, steps)) for voice in map(speaker.of, parts))
        return chain(*each) if parts else _effects(speaker, steps)
    return _by_equation(speaker, readings, partial(_ratios, steps=steps) if scale == "ratios" else _coefficients)


def _by_equation(
    speaker: Speaker, readings: Sequence[Reading], rows: Callable[[Speaker, list[Reading]], Iterator[Entry]]
) -> Iterator[Entry]:
    for equation, run in groupby(readings, speaker.equation):
        own = list(run)
        yield from _under(equation, rows(speaker.of(own[0].view if equation else None), own))


def _under(equation: str, found: Iterator[Entry]) -> Iterator[Entry]:
    return (replace(entry, line=replace(entry.line, equation=equation)) for entry in found)


def _coefficients(speaker: Speaker, readings: Sequence[Reading]) -> Iterator[Entry]:
    for reading in readings:
        if reading.is_cutpoint:
            yield Entry(Line((), capitalised(speaker.term(reading))), reading.coefficient)
        else:
            yield from _of_column(speaker, reading.column, reading.coefficient, None)


def _of_column(speaker: Speaker, column: int, estimate: Estimate, unit: Unit | None) -> Iterator[Entry]:
    names, design = speaker.names, speaker.model.design
    term, part = design.column_terms[column]
    variables, codes = tuple(sorted(term.variables)), term.factors[0].codes if len(term.factors) == 1 else None
    two_named = unit and len(term.variables) == len(term.columns) == 1 and _has_named_sides(speaker, term.variables[0])
    if two_named or (codes and (len(codes) > 1 or names.config.style in ("apa", "aea"))):
        if not codes or codes[0]:
            yield _of_level(speaker, variables[0], 0, None, unit)
        yield _of_level(speaker, variables[0], codes[part[0]] if codes else 1, estimate, unit)
    else:
        label = capitalised(names.column(design, column, speaker.model.setup.definitions))
        label = (
            names.heading(variables[0])
            if len(variables) == len(term.factors) == 1 and speaker.is_flag(variables[0])
            else label
        )
        flag = len(variables) == 1 and len(speaker.variables[variables[0]].levels) == 2
        yield Entry(Line(variables, label), estimate, unit, 1 if flag else None)


def _has_named_sides(speaker: Speaker, name: str) -> bool:
    return len(speaker.variables[name].levels) == 2 and not speaker.is_flag(name)


def _of_level(speaker: Speaker, name: str, code: int, estimate: Estimate | None, unit: Unit | None) -> Entry:
    line = Line((name,), speaker.names.value(speaker.variables[name], code), speaker.names.heading(name))
    return Entry(line, estimate, unit, code)


def _of_number(speaker: Speaker, move: Move) -> Line:
    if move.kind in ("between", "jump"):
        return Line((move.variable,), speaker.short(move))
    slots = {
        "variable": speaker.names.label(move.variable),
        "amount": speaker.step(move),
        "percent": move.kind == "percent",
    }
    return Line((move.variable,), speaker.say("brief_label.per", plain=slots["amount"] == "1", **slots))


def _ratios(speaker: Speaker, readings: Sequence[Reading], steps: Steps) -> Iterator[Entry]:
    """A number's ratio is for its step, since that for one unit may round to 1.00. An intercept's is no ratio."""
    model = speaker.model

    def ratio(index: Estimate) -> Estimate:
        return index.mapped(lambda value: np.exp(value * (model.meaning.log_unit or 1)))

    def stepped(move: Move) -> Move:
        chosen = steps.get(move.variable, move)
        return chosen if chosen.kind == move.kind == "step" or chosen.kind == move.kind == "percent" else move

    for reading in readings:
        term = model.design.column_terms[reading.column][0]
        if not term.factors:
            continue
        variable, own = model.variables[term.variables[0]], model.design.terms_of[term.variables[0]]
        curved = (
            not variable.levels and not model.design.partners(variable.name) and sum(len(t.columns) for t in own) > 1
        )
        if curved and reading.column == own[0].start:  # its coefficients' ratios would mean nothing alone
            move = steps.get(variable.name) or Move(
                variable.name, "between", start=variable.quartiles[0], end=variable.quartiles[-1]
            )
            yield Entry(_of_number(speaker, move), ratio(model.index({}, (move,))), PLAIN)
        elif (
            not curved and all(move.kind in ("step", "percent", "between") for move in reading.moves) and reading.moves
        ):
            moves = tuple(map(stepped, reading.moves))
            if moves[0].kind != "between" and steps.get(variable.name, moves[0]).kind == "between" and len(own) == 1:
                moves = (steps[variable.name],)
            found = ratio(model.index(reading.at or {}, moves))
            numbers = [_of_number(speaker, move) for move in moves if not model.variables[move.variable].levels]
            if len(term.variables) == 1 and numbers:
                yield Entry(numbers[0], found, PLAIN)
            else:
                yield from _of_column(speaker, reading.column, found, PLAIN)
        elif not curved:
            yield from _of_column(speaker, reading.column, ratio(reading.coefficient), PLAIN)


def _effects(speaker: Speaker, steps: Steps) -> Iterator[Entry]:
    model, unit = speaker.model, speaker.unit(speaker.model.scale)
    for name in (name for name in model.variables if name not in model.absorbed):
        variable = model.variables[name]
        if not variable.levels:
            move = steps.get(name) or natural_moves(variable)[0]
            yield Entry(_of_number(speaker, move), model.estimate({}, (move,)), unit)
        elif speaker.is_flag(name):
            line = Line((name,), speaker.names.heading(name))
            yield Entry(line, model.estimate({}, natural_moves(variable)), unit, 1)
        else:
            yield _of_level(speaker, name, 0, None, unit)
            for move in natural_moves(variable):
                yield _of_level(speaker, name, int(move.end), model.estimate({}, (move,)), unit)
