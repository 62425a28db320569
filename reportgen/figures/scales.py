"""From data values to positions along an axis, and the ticks that name them."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from reportgen.document.blocks import Look
from reportgen.document.charts import Axis, Density, Distribution, Estimates, Layer, Line, Panel, Points, Rule, Surface

Tick = tuple[float, str]


@dataclass(frozen=True)
class Scale:
    """`low` lies at `start` on the page and `high` at `end`."""

    low: float
    high: float
    log: bool = False
    start: float = 0
    end: float = 1

    def __call__(self, value: float) -> float:
        if not self.log:
            share = (value - self.low) / (self.high - self.low)
        elif value <= 0:
            share = -math.inf
        else:
            share = math.log(value / self.low) / math.log(self.high / self.low)
        # An unbounded interval runs off the plot, where it is clipped. NaN stays NaN.
        return self.start + min(max(share, -20), 20) * (self.end - self.start)


def scales(panel: Panel) -> tuple[Scale, Scale]:
    """Ranges for x and y that hold every layer."""
    extents = [_extent(layer) for layer in panel.layers]
    filled = any(isinstance(layer, Surface) for layer in panel.layers)
    labelled = [
        layer for layer in panel.layers if isinstance(layer, Estimates) and layer.texts and not layer.horizontal
    ]
    hanging = any(layer.bars and min(layer.estimate) < 0 for layer in labelled)
    return (
        _scale(panel.x, (value for xs, _ in extents for value in xs), (0, 0) if filled else (0.03, 0.03)),
        _scale(
            panel.y,
            (value for _, ys in extents for value in ys),
            (0, 0) if filled else (0.14 if hanging else 0.04, 0.14 if labelled else 0.04),
        ),
    )


def _extent(layer: Layer) -> tuple[Sequence[float], Sequence[float]]:
    match layer:
        case Line():
            return layer.x, (*layer.y, *layer.low, *layer.high)
        case Estimates():
            values = (*layer.estimate, *layer.low, *layer.high, *([0] if layer.bars else []))
            return (values, layer.position) if layer.horizontal else (layer.position, values)
        case Points() | Surface():
            return layer.x, layer.y
        case Density():
            return layer.x_edges, layer.y_edges
        case Distribution():
            return layer.edges, ()
        case Rule():
            return [] if layer.x is None else [layer.x], [] if layer.y is None else [layer.y]


def _scale(axis: Axis, values: Iterable[float], margins: tuple[float, float]) -> Scale:
    named = [position for position, _ in axis.ticks]
    usable = [v for v in axis.limits or (*values, *named) if math.isfinite(v) and (v > 0 or not axis.log)] or [1]
    low, high = min(usable), max(usable)
    if named and not axis.limits and not axis.log:
        half_slot = (max(named) - min(named)) / (len(named) - 1) / 2 if len(named) > 1 else 0.5
        if min(named) - half_slot < low and high < max(named) + half_slot:
            return Scale(min(named) - half_slot, max(named) + half_slot)
    if axis.log:
        low, high = math.log(low), math.log(high)
    if math.isclose(low, high, rel_tol=1e-12):
        spread = abs(low) / 10 or 1
        low, high = low - spread, high + spread
    low, high = low - margins[0] * (high - low), high + margins[1] * (high - low)
    return Scale(math.exp(low), math.exp(high), log=True) if axis.log else Scale(low, high)


def ticks(axis: Axis, scale: Scale, most: int, look: Look) -> list[Tick]:
    """The axis's named positions, or else at most `most` round numbers."""
    if axis.ticks:
        return sorted(tick for tick in axis.ticks if scale.low <= tick[0] <= scale.high)
    if scale.log and scale.high / scale.low > 5:
        values = next(values for values in _log_ladders(scale.low, scale.high) if len(values) <= most + 1)
        return [(value, numerals([value], axis, look)[0]) for value in values]
    values = round_values(scale.low, scale.high, most, whole=not axis.grouping)
    return list(zip(values, numerals(values, axis, look), strict=True))


def round_values(low: float, high: float, most: int, whole: bool = False) -> list[float]:
    """Multiples of 1, 2 or 5 times a power of ten: as many as are allowed, and never fewer than two."""
    power = math.floor(math.log10((high - low) / (most + 1)))
    if whole and high - low >= 2:
        power = max(power, 0)
    values: list[float] = []
    for digit in (1, 2, 5, 10, 20):
        step = digit * 10.0**power
        multiples = range(math.ceil(low / step - 1e-9), math.floor(high / step + 1e-9) + 1)
        if len(multiples) < 2 and values:
            break
        values = [float(f"{multiple * digit}e{power}") for multiple in multiples]
        if len(values) <= most:
            break
    return values


def _log_ladders(low: float, high: float) -> Iterator[list[float]]:
    powers = range(math.floor(math.log10(low)), math.ceil(math.log10(high)) + 1)
    for digits, stride in [((1, 2, 5), 1), ((1, 3), 1), *(((1,), stride) for stride in range(1, len(powers) + 1))]:
        values = (float(f"{digit}e{power}") for power in powers[::stride] for digit in digits)
        yield [value for value in values if low <= value <= high]


def numerals(values: Sequence[float], axis: Axis, look: Look) -> list[str]:
    """Round values with the fewest decimals that show them all, in the look's number format."""
    largest = max(map(abs, values), default=0)
    if largest >= 1e12 or 0 < largest < 1e-6:
        digits = [_scientific(abs(value)) for value in values]
    else:
        decimals = next((n for n in range(15) if all(round(value, n) == value for value in values)), 15)
        decimals += decimals == 1 and axis.is_money
        digits = [f"{abs(value):{',' if axis.grouping else ''}.{decimals}f}" for value in values]
    marks = str.maketrans({".": look.decimal_mark, ",": look.group_mark, "-": "−"})
    return [
        ("−" if value < 0 else "") + axis.prefix + text.translate(marks) + axis.suffix
        for value, text in zip(values, digits, strict=True)
    ]


def _scientific(value: float) -> str:
    mantissa, exponent = f"{value:.12e}".split("e")
    return f"{mantissa.rstrip('0').rstrip('.')}e{int(exponent)}" if value else "0"
