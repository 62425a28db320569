"""The order of a category's levels, and the level that a user means by what they type."""

import numpy as np

from reportgen.config.variable import VariableConfig
from reportgen.design.columns import Coded, Column, categorical
from reportgen.errors import InputError, listing, suggestion

MAX_LEVELS = 1000


def find_level(column: Coded, spec: VariableConfig, text: str) -> int | None:
    labelled = [value for value, label in (*spec.levels.items(), *spec.groups.items()) if label == text]
    return next((code for typed in (text, *labelled) if (code := column.find(typed)) is not None), None)


def level_code(name: str, column: Coded, spec: VariableConfig, text: str) -> int:
    if (code := find_level(column, spec, text)) is not None:
        return code
    hint = suggestion(text, column.texts)
    choices = f" {suggestion('', column.texts)}" if hint.startswith("Did") else ""
    raise InputError(f"'{name}' has no level '{text}' in the rows that this model uses. {hint}{choices}")


def listed_order(column: Coded, spec: VariableConfig) -> list[int]:
    """The codes of the levels that `order` lists. One that these rows lack is no mistake."""
    return list(dict.fromkeys(code for text in spec.order if (code := find_level(column, spec, text)) is not None))


def arranged(name: str, column: Coded, spec: VariableConfig) -> Coded:
    """In the config's order, with the reference first."""
    first = listed_order(column, spec)
    if spec.order and (unlisted := [text for code, text in enumerate(column.texts) if code not in first]):
        raise InputError(f"the order of '{name}' leaves out {listing(unlisted)}. Add every level, or filter those.")
    if spec.reference and len(column.levels) > 1:
        first.insert(0, level_code(name, column, spec, spec.reference))
    return column.led_by(first)


def discrete_form(name: str, column: Column, spec: VariableConfig, forced: bool) -> tuple[Column, bool]:
    """The column, coded with its reference first if it is discrete, and whether it stands for dummies."""
    if isinstance(column, np.ndarray):
        binary = bool(np.all((column == 0) | (column == 1)))
        declared = spec.type != "numeric" and spec.has_levels
        if not (binary or declared or forced):
            return column, False
        dummies = declared and not binary
    else:
        dummies = True
    found = categorical(column)
    if len(found.levels) > MAX_LEVELS:
        raise InputError(
            f"'{name}' has {len(found.levels):,} levels and the limit is {MAX_LEVELS:,}. "
            "If it identifies units such as firms or people, list it under absorb."
        )
    ordered = arranged(name, found, spec)
    return ordered, dummies or ordered.levels != found.levels
