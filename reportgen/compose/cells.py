"""Numbers as table cells."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Literal

from reportgen.compose.builder import Builder, finite
from reportgen.document.blocks import Cell
from reportgen.models.estimate import Estimate
from reportgen.wording.catalogue import capitalised
from reportgen.wording.names import Names
from reportgen.wording.numbers import CHANCE, PLAIN, Unit, effect_places, places_for

Beneath = Literal["errors", "intervals"]


def star_levels(names: Names) -> tuple[float, ...]:
    return (0.1, 0.05, 0.01) if names.config.style == "aea" else (0.05, 0.01, 0.001)


def stars(names: Names, p_value: float) -> str:
    return "".join("*" for level in star_levels(names) if p_value < level and shows_stars(names))


def shows_stars(names: Names) -> bool:
    return names.config.style == "apa" if names.config.stars is None else names.config.stars


def stars_note(names: Names) -> str:
    if not shows_stars(names):
        return ""
    levels = enumerate(star_levels(names), 1)
    bounds = (("*" * count, names.numbers.bounded(level, 3 if level < 0.01 else 2)) for count, level in levels)
    keys = (f"{mark}\u00a0{names.words.phrase('test.p_small', value=bound)}" for mark, bound in bounds)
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
    """An estimate over its standard error or interval, to as many places as those `beside` it."""
    places = max(places_in_table(found, unit) for found in (estimate, *beside))
    return over(names, estimate, beneath, unit, places, starred)


def chance(names: Names, estimate: Estimate) -> Cell:
    return over(names, estimate, "intervals", CHANCE, 3, starred=False)


def over(names: Names, estimate: Estimate, beneath: Beneath, unit: Unit | None, places: int, starred: bool) -> Cell:
    top = number(names, estimate.value, places, unit or PLAIN)
    if top.value is None:
        return top
    values = (estimate.std_error,) if beneath == "errors" else (estimate.low, estimate.high)
    parts = [number(names, value, places, unit or PLAIN) for value in values]
    inner = names.words.phrase("grammar.separator").join(part.text for part in parts)
    below = f"({inner})" if beneath == "errors" else f"[{inner}]"
    return Cell(
        top.text + (stars(names, estimate.p_value) if starred else ""),
        top.value,
        below,
        tuple(part.value for part in parts if part.value is not None),
    )


def inline(names: Names, estimate: Estimate, unit: Unit, places: int) -> Cell:
    """An estimate with its interval beside it."""
    first, ends = (
        number(names, estimate.value, places, unit),
        interval(names, estimate.low, estimate.high, places, unit),
    )
    return bracketed(names, replace(first, text=first.text + stars(names, estimate.p_value)), *ends)


def bracketed(names: Names, first: Cell, *others: Cell) -> Cell:
    """A number with one more in brackets, as a mean has its SD, or with the two ends of a range."""
    if not (values := tuple(other.value for other in others if other.value is not None)):
        return first
    inner = (
        names.words.phrase("interval.ends", low=others[0].text, high=others[-1].text) if others[1:] else others[0].text
    )
    return Cell(f"{first.text} ({inner})", first.value, "", values)


def places_in_table(estimate: Estimate, unit: Unit | None) -> int:
    """With no unit it is a coefficient."""
    if unit is None:
        return coefficient_places(estimate)
    if estimate.null == 1:  # a ratio, whose ends must show on which side of 1 they lie
        return max(2 if estimate.value < 10 else 1, min(effect_places(estimate)[1], 4))
    return max(effect_places(estimate)[0], places_for(estimate.value, 1))


def unit_name(build: Builder, unit: Unit) -> str:
    return build.words.phrase("column.points") if unit.is_points else unit.name


def with_unit(build: Builder, label: str, unit: Unit) -> str:
    name = unit_name(build, unit)
    return capitalised(
        build.words.phrase("column.with_unit", label=label, unit=name) if name and name != label else label
    )
