"""The fields that rows of `results.json` share."""

import math
from dataclasses import replace
from typing import Any

from reportgen.design.columns import Level, moment
from reportgen.design.panel import TREATMENT
from reportgen.design.variables import Variable
from reportgen.effects.engine import Model
from reportgen.effects.moves import At, Move
from reportgen.models.estimate import Estimate
from reportgen.syntax.tree import quote

Json = dict[str, Any]


def public(name: str) -> str:
    """A column that reportgen made itself, without the backticks that keep it apart from the user's."""
    return TREATMENT.strip("`") if name in (TREATMENT, quote(TREATMENT)) else name


def raw(variable: Variable, value: float) -> Level:
    return raw_number(variable, variable.levels[int(value)] if variable.levels else value)


def raw_number(variable: Variable, found: Level) -> Level:
    if isinstance(found, str) or not math.isfinite(found):
        return found
    if variable.is_date and abs(found) < 2_000_000:
        return moment(found).isoformat().removesuffix("T00:00:00")
    return int(found) if float(found).is_integer() and abs(found) < 1e15 else found


def at_fields(model: Model, at: At) -> Json:
    durations, time = model.outcome.durations, model.outcome.time
    when = {durations.end.name: raw(durations.end, time)} if durations and time is not None else {}
    return {name: raw(model.variables[name], value) for name, value in at.items()} | when


def part_fields(model: Model) -> Json:
    """Which category a chance is of. An ordered model's own is that of a category and those above it."""
    outcome = model.outcome
    if not (outcome.has_categories and outcome.levels):
        return {}
    level = outcome.levels.levels[outcome.modelled]
    return {
        "category": int(level) if isinstance(level, float) and level.is_integer() else level,
        "or_above": bool(model.cutpoints),
    }


def numbers(estimate: Estimate) -> Json:
    ends = {"conf_low": estimate.low, "conf_high": estimate.high}
    return {"estimate": estimate.value, "std_error": estimate.std_error, "p_value": estimate.p_value, **ends}


def estimate_of(row: Json) -> Estimate:
    """A row's numbers, read back."""
    fields = ("estimate", "conf_low", "conf_high", "std_error", "p_value")
    found = Estimate(*(math.nan if row[field] is None else row[field] for field in fields))
    return replace(found, std_error=math.inf) if found.estimable and math.isnan(found.low) else found


def move_fields(model: Model, move: Move) -> Json:
    variable = model.variables[move.variable]
    fields: Json = {"variable": public(move.variable)}
    if move.kind == "between":
        return fields | {"level": raw(variable, move.end), "reference": raw(variable, move.start)}
    if move.kind == "apart":
        return fields | {"level": raw(variable, move.end), "reference": None}
    if move.kind == "jump":
        return fields | {"threshold": move.start}
    return fields | ({} if move.kind == "slope" else {move.kind: move.size})
