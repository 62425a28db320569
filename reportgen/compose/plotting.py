"""The axes and layers that a model's charts share."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from reportgen.design.columns import Array
from reportgen.design.variables import Variable
from reportgen.document.charts import Axis, Estimates, Layer, Line, Numbers, Panel, Rule
from reportgen.effects.engine import Effect
from reportgen.models.estimate import Estimate
from reportgen.wording.catalogue import capitalised
from reportgen.wording.names import Names
from reportgen.wording.numbers import Unit
from reportgen.wording.speaker import Speaker


def floats(values: Iterable[float] | Array, multiple: float = 1.0) -> Numbers:
    return tuple((np.fromiter(values, float) * multiple).tolist())


def axis(names: Names, label: str, unit: Unit, **settings: object) -> Axis:
    """Signs go on the ticks, and a unit that is a word goes in the label."""
    before, _, after = names.numbers.money(unit.symbol, "\0").partition("\0")
    word = names.words.phrase("column.points") if unit.is_points else unit.plural
    if unit.plural == "%":
        before, _, after = names.words.phrase("number.percent", number="\0").partition("\0")
    elif not unit.symbol:
        before = after = ""
    if word and word not in ("%", label):
        label = names.words.phrase("column.with_unit", label=label, unit=word)
    return Axis(capitalised(label), before, after, grouping=unit.grouping, **settings)  # type: ignore[arg-type]


def shown_range(variable: Variable) -> tuple[float, float]:
    """All of it, unless a few far values would squeeze the rest into a corner."""
    scale = np.log if variable.logged else float
    low, high = variable.quantiles[1], variable.quantiles[99]
    reach = scale(high) - scale(low)
    if len(variable.values) < 200 or not reach:
        return variable.low, variable.high
    return (
        low if scale(low) - scale(variable.low) > reach else variable.low,
        high if scale(variable.high) - scale(high) > reach else variable.high,
    )


def uses_log_axis(variable: Variable) -> bool:
    low, high = shown_range(variable)
    return variable.logged and high / low > 30


def variable_axis(names: Names, variable: Variable) -> Axis:
    label = names.label(variable.name)
    if variable.levels:
        ticks = tuple((float(code), names.value(variable, code)) for code in range(len(variable.levels)))
        return Axis(capitalised(label), ticks=ticks)
    if variable.is_date:
        return Axis(
            capitalised(label),
            ticks=tuple((day, names.date(day)) for day in floats(np.linspace(*shown_range(variable), 4).round())),
        )
    return axis(names, label, names.unit_of(variable), log=uses_log_axis(variable))


def outcome_axis(speaker: Speaker, limits: tuple[float, float] | None = None) -> Axis:
    return axis(speaker.names, _measured(speaker), speaker.level_unit, limits=limits)


def _measured(speaker: Speaker) -> str:
    """With no article. The caption says which category a chance is of."""
    return speaker.phrase("figure.chance") if speaker.model.outcome.has_categories else speaker.bare_topic


def difference_axis(speaker: Speaker, label: str = "") -> Axis:
    return axis(
        speaker.names,
        label or speaker.say("figure.difference", topic=_measured(speaker)),
        speaker.unit(speaker.model.scale),
    )


def parts(estimates: Sequence[Estimate], multiple: float) -> list[Numbers]:
    return [floats((getattr(found, part) for found in estimates), multiple) for part in ("value", "low", "high")]


def band(x: Numbers, estimates: Sequence[Estimate], multiple: float, shaded: bool = True, **style: object) -> Line:
    return Line(x, *parts(estimates, multiple)[: 3 if shaded else 1], **style)  # type: ignore[arg-type]


def whiskers(positions: Sequence[float], estimates: Sequence[Estimate], multiple: float, **style: object) -> Estimates:
    known = [(position, found) for position, found in zip(positions, estimates, strict=True) if found.estimable]
    places = floats(position for position, _ in known)
    return Estimates(places, *parts([found for _, found in known], multiple), **style)  # type: ignore[arg-type]


def rows_axis(labels: Iterable[str]) -> Axis:
    return Axis(ticks=tuple((float(row), capitalised(label)) for row, label in enumerate(labels)))


def forest(x: Axis, labels: Iterable[str], *layers: Layer) -> Panel:
    return Panel(x, rows_axis(labels), (Rule(x=0), *layers))


def marks(speaker: Speaker, effects: dict[int, Effect]) -> Estimates:
    """By row, each with its number as the sentences round it."""
    texts = tuple(speaker.amounts(effect.estimate, effect.scale)["signed_bare"] for effect in effects.values())
    estimates, multiple = [effect.estimate for effect in effects.values()], speaker.unit(speaker.model.scale).multiple
    return replace(whiskers(list(effects), estimates, multiple), horizontal=True, texts=texts)
