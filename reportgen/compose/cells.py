"""Numbers as table cells."""

from collections.abc import Sequence
from typing import Literal

from reportgen.compose.builder import Builder, finite
from reportgen.document.blocks import Cell
from reportgen.models.estimate import Estimate
from reportgen.wording.catalogue import capitalised
from reportgen.wording.names import Names
from reportgen.wording.numbers import PLAIN, Unit, effect_places, places_for

Beneath = Literal["errors", "intervals"]
STARS = {"aea": (0.1, 0.05, 0.01), "apa": (0.05, 0.01, 0.001), "plain": (0.05, 0.01, 0.001)}


def shows_stars(names: Names) -> bool:
    return names.config.style == "apa" if names.config.stars is None else names.config.stars


def stars_note(names: Names) -> str:
    if not shows_stars(names):
        return ""
    levels = enumerate(STARS[names.config.style], 1)
    bounds = (("*" * count, names.numbers.bounded(level, 3 if level < 0.01 else 2)) for count, level in levels)
    keys = (f"{stars}\u00a0{names.words.phrase('test.p_small', value=bound)}" for stars, bound in bounds)
    return names.words.phrase("grammar.separator").join(keys) + "."


def number(names: Names, value: float, places: int, unit: Unit = PLAIN, signed: bool = False) -> Cell:
    if finite(value) is None:
        return Cell(names.words.phrase("table.not_estimable"))
    return Cell(names.numbers.amount(value, places, unit, signed=signed, bare=True), value * unit.multiple)


def count(names: Names, value: int) -> Cell:
    return Cell(names.numbers.count(value), value)


def p_value(names: Names, estimate: Estimate) -> Cell:
    text = names.numbers.p_value(estimate.p_value).replace(" ", "\u00a0")
    return Cell(text, finite(estimate.p_value)) if estimate.estimable else Cell()


def interval(names: Names, low: float, high: float, places: int, unit: Unit = PLAIN) -> tuple[Cell, Cell]:
    if finite(low) is None:
        return Cell(), Cell()
    return number(names, low, places, unit), number(names, high, places, unit)


def coefficient_places(estimate: Estimate) -> int:
    """Three decimals where they suffice, as journals print them, and otherwise two digits of the standard error."""
    if not estimate.std_error > 1e-9 * abs(estimate.value):
        return max(places_for(estimate.value, 4), 0)
    needed = places_for(estimate.std_error, 2)
    return max(needed, 3) if needed > 0 else max(needed + 1, 0)


def stacked(
    names: Names,
    estimate: Estimate,
    beneath: Beneath = "errors",
    unit: Unit | None = None,
    starred: bool = False,
    beside: Sequence[Estimate] = (),
) -> Cell:
    """An estimate over its standard error or interval, to as many places as those `beside` it.

    With no unit it is a coefficient.
    """
    places = max(
        coefficient_places(found) if unit is None else max(effect_places(found)[1], places_for(found.value, 1))
        for found in (estimate, *beside)
    )
    top = number(names, estimate.value, places, unit or PLAIN)
    if top.value is None:
        return top
    levels = STARS[names.config.style] if starred and shows_stars(names) else ()
    stars = "".join("*" for level in levels if estimate.p_value < level)
    values = (estimate.std_error,) if beneath == "errors" else (estimate.low, estimate.high)
    parts = [number(names, value, places, unit or PLAIN) for value in values]
    inner = names.words.phrase("grammar.separator").join(part.text for part in parts)
    below = f"({inner})" if beneath == "errors" else f"[{inner}]"
    return Cell(top.text + stars, top.value, below, tuple(part.value for part in parts if part.value is not None))


def with_unit(build: Builder, label: str, unit: Unit) -> str:
    name = build.words.phrase("column.points") if unit.is_points else unit.name
    return capitalised(
        build.words.phrase("column.with_unit", label=label, unit=name) if name and name != label else label
    )
