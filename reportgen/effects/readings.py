"""What one coefficient means. A reading is proposed from the term, and kept only if its contrast selects it exactly."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache
from itertools import combinations, islice, product
from typing import Literal

import numpy as np

from reportgen.design.algebra import invert
from reportgen.design.bases import is_raw
from reportgen.design.terms import Term
from reportgen.effects.engine import Model
from reportgen.effects.moves import At, Move, Moves, alike, breaks, contrast_rows, jumps, natural_moves
from reportgen.models.estimate import Estimate
from reportgen.syntax.tree import Call, Constant, Name, is_call, names, walk

MOST_PROPOSALS = 200


@dataclass(frozen=True)
class Reading:
    """A `read` coefficient times `multiple` is the comparison that `moves` and `at` describe."""

    column: int
    coefficient: Estimate
    status: Literal["read", "no_meaning", "unidentified", "aliased"]
    moves: Moves = ()
    at: At | None = None
    multiple: float = 1.0
    view: Model | None = None  # of the equation or the cutpoint that it belongs to, where there are several
    careful: Estimate | None = None  # with the interval that weak instruments call for

    @property
    def is_cutpoint(self) -> bool:
        return self.view is not None and self.view.meaning.baseline != ""

    @property
    def index(self) -> Estimate:
        return (self.careful or self.coefficient).mapped(lambda value: value * self.multiple)


def read_coefficients(model: Model) -> list[Reading]:
    reader, columns = _CoefficientReader(model), range(bool(model.fixed_effects), model.design.width)
    readings = [reader.read(column) for column in columns[model.fit.reported]]
    readings += [replace(reading, view=view) for view in model.equations for reading in read_coefficients(view)]
    for view in model.cutpoints:
        above = _CoefficientReader(view).read(0)
        readings.append(
            replace(above, coefficient=above.coefficient.mapped(np.negative), multiple=-above.multiple, view=view)
        )
    return readings


def standardised(model: Model, scaled: Model, readings: list[Reading]) -> list[Reading]:
    """With the coefficients of the `scaled` model, and without intercepts, which have no standardised form."""
    slopes = (r for r in readings if model.design.column_terms[r.column][0].factors and (r.moves or r.status != "read"))
    return [replace(r, coefficient=(scaled.like(r.view or model) or scaled).fit.coefficient(r.column)) for r in slopes]


class _CoefficientReader:
    def __init__(self, model: Model) -> None:
        self.model, self.design = model, model.design
        self.zero = cache(self._zero)

    def read(self, column: int) -> Reading:
        fit, unit = self.model.fit, np.eye(1, self.design.width, column)[0]
        coefficient = fit.coefficient(column)
        if not fit.identifies(unit):
            return Reading(column, coefficient, "unidentified" if coefficient.estimable else "aliased")
        for at, moves in islice(self.proposals(*self.design.column_terms[column]), MOST_PROPOSALS):
            rows = contrast_rows(self.design, self.model.probe, at, moves)
            multiple = float(rows[0, column])
            if 0 < abs(multiple) < np.inf and alike(multiple * unit, rows, self.model.spreads):
                careful = fit.estimate(np.eye(len(fit.beta))[column]) if fit.anderson_rubin else None
                at = self.needed(at, moves, rows)
                return Reading(column, coefficient, "read", moves, at, multiple, careful=careful)
        return Reading(column, coefficient, "no_meaning")

    def needed(self, at: At, moves: Moves, rows: np.ndarray) -> At:
        """Only the anchors that change the contrast are conditions."""
        kept = dict(at)
        for name in at if moves else ():
            freed = {other: value for other, value in kept.items() if other != name}
            if alike(rows, contrast_rows(self.design, self.model.probe, freed, moves), self.model.spreads):
                kept = freed
        return {name: kept[name] for name in self.design.variables if name in kept}

    def proposals(self, term: Term, part: tuple[int, ...]) -> Iterator[tuple[At, Moves]]:
        """Move as many of the term's variables as possible, and hold the others at the level that the column names."""
        if any(factor.basis and factor.width > 1 and not is_raw(factor.written) for factor in term.factors):
            return
        named = {f.variables[0]: f.codes[index] for f, index in zip(term.factors, part, strict=True) if f.codes}
        # Numbers first, so that a sentence gives the slope and then says how a group shifts it.
        own = sorted(term.variables, key=lambda name: bool(self.design.variables[name].levels))
        held = self.tested_levels(term) | named
        joined = any(len(factor.variables) > 1 for factor in term.factors)
        for count in range(len(own), -1, -1):
            for moved in combinations(own, count):
                if (count == 1 and moved[0] in self.model.absorbed) or (joined and not self.interact(moved)):
                    continue
                sharing = self.design.terms_of[moved[0]] if moved else self.design.terms
                others = {name for t in sharing if set(moved) <= set(t.variables) for name in t.variables}
                anchors = {name: held.get(name, 1) if name in own else self.zero(name) for name in others - set(moved)}
                at = {name: value for name, value in anchors.items() if value is not None}
                for options in product(*(self.moves_for(term, name, named.get(name)) for name in moved)):
                    starts = {move.variable: start for move, start in options if start is not None}
                    yield at | starts, tuple(move for move, _ in options)

    def tested_levels(self, term: Term) -> dict[str, int]:
        """The codes that comparisons such as `g == 'b'` pick out."""
        codes = {}
        for part in (part for factor in term.factors for part in walk(factor.source)):
            match part:
                case Call("==", (Name(name), Constant(level))) if level in self.design.variables[name].levels:
                    codes[name] = self.design.variables[name].levels.index(level)
        return codes

    def interact(self, moved: tuple[str, ...]) -> bool:
        """In log(x / z) the two don't, and their difference of differences would be rounding error."""
        return all(
            any(self.model.depends_on((move,), other) for move in natural_moves(self.design.variables[name]))
            for name, other in combinations(moved, 2)
        )

    def moves_for(self, term: Term, name: str, code: int | None) -> list[tuple[Move, float | None]]:
        """Each with the value that it starts from, if it needs one. The plainest come first."""
        variable = self.design.variables[name]
        if code is not None:
            return [(Move(name, "between", start=0, end=code), None)] if code else []
        options: list[tuple[Move, float | None]] = [(move, None) for move in natural_moves(variable)]
        free = not (variable.levels or variable.logged or variable.is_date or variable.spec.has_step)
        if free and (variable.high - variable.low < 1 or variable.sd > 100):  # one unit is too large or too small
            options = [(Move(name, "step", 10.0 ** np.floor(np.log10(1.5 * variable.sd))), None)]
        if variable.levels:
            neighbours = range(1, len(variable.cuts))  # each threshold's coefficient compares the bands beside it
            return options + [(Move(name, "between", start=band, end=band + 1), None) for band in neighbours]
        options += [(move, None) for move in jumps(self.design, name)]
        options.append((Move(name, "between", start=variable.quartiles[0], end=variable.quartiles[-1]), None))
        if breaks(self.design, name):
            options.insert(1, (Move(name, "slope"), None))
        options.insert(-1, (Move(name, "bend", options[0][0].size), None))
        if (zero := self.zero(name)) is not None:
            # A power is flat at zero, where a numerical slope would find only its own error.
            uses = [part for factor in term.factors for part in walk(factor.source) if name in names(part)]
            if uses.count(Name(name)) == 1 and not any(is_call(part, "^") for part in uses):
                options.append((Move(name, "slope"), zero))
            options.append((Move(name, "bend", options[0][0].size), zero))
        return options

    def _zero(self, name: str) -> float | None:
        """The value at which all of a variable's own factors vanish, if there is one."""
        variable = self.design.variables[name]
        factors = [f for term in self.design.terms_of[name] for f in term.factors if f.variables == (name,)]
        numeric = [factor for factor in factors if factor.codes is None]
        candidates: list[float] = list(range(len(variable.levels)))
        if not variable.levels:
            roots = [invert(part, 0.0) for f in numeric for part in walk(f.source) if isinstance(part, Call)]
            candidates = [
                float(variable.logged),
                variable.centre,
                *(float(root) for root in roots if root is not None),
                variable.low,
            ]

        def size(value: object) -> float:
            lookup = self.design.lookup({name: value})
            with np.errstate(all="ignore"):
                return max((float(np.abs(x).max()) for f in numeric for _, x in f.pieces(lookup)), default=0.0)

        def vanishes(value: float) -> bool:
            """And leaves the model defined, as x / z is not at zero."""
            with np.errstate(all="ignore"):
                pieces = self.design.pieces({**self.model.probe, name: value}, self.design.terms_of[name])
            usual = min(size(self.model.probe[name]), 1e3 * variable.sd + 1)
            return size(value) <= 1e-12 * usual and all(np.isfinite(x).all() for _, x in pieces)

        return next(filter(vanishes, filter(np.isfinite, candidates)), None)
