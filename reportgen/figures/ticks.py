"""The range of an axis, the values that it marks and their labels."""

import math
from collections.abc import Sequence

import numpy as np
from matplotlib.ticker import LogLocator, MaxNLocator

from reportgen.document.blocks import Look
from reportgen.document.charts import Axis

STRIP = 0.125  # the share of a plot's height that a histogram takes

Range = tuple[float, float]


def axis_range(axis: Axis, data: Range, automatic: Range) -> Range:
    """The axis's own limits, or a slot for each named position, or else what matplotlib chose for the data."""
    if axis.limits and axis.limits[0] < axis.limits[1] and (axis.limits[0] > 0 or not axis.log):
        margin = 0 if axis.log else 0.03 * (axis.limits[1] - axis.limits[0])
        return axis.limits[0] - margin, axis.limits[1] + margin
    if not axis.ticks or axis.log:
        return automatic
    first, last = min(axis.ticks)[0], max(axis.ticks)[0]
    half_slot = (last - first) / (len(axis.ticks) - 1) / 2 if last > first else 0.5
    if first - half_slot < data[0] and data[1] < last + half_slot:
        return first - half_slot, last + half_slot
    return min(first, automatic[0]), max(last, automatic[1])


def ticks(axis: Axis, limits: Range, most: int, look: Look) -> tuple[list[float], list[str]]:
    """The axis's named positions, or else at most `most` round numbers, and their labels."""
    low, high = limits
    if axis.ticks:
        named = sorted(tick for tick in axis.ticks if low <= tick[0] <= high)
        return [value for value, _ in named], [name for _, name in named]
    if axis.log and high / low > 5:
        for digits in ((1, 2, 5), (1, 3), (1,)):
            locator = LogLocator(subs=digits, numticks=most + 1 if digits == (1,) else 999)
            values = _within(locator.tick_values(low, high), low, high)
            if len(values) <= most + 1:
                break
        return values, [numerals([value], axis, look)[0] for value in values]
    values = round_values(low, high, most, whole=not axis.grouping)
    return values, numerals(values, axis, look)


def round_values(low: float, high: float, most: int, whole: bool = False) -> list[float]:
    """Multiples of 1, 2 or 5 times a power of ten: as many as are allowed, and never fewer than two."""
    for bins in range(most + 1, 0, -1):
        values = _within(MaxNLocator(bins, steps=[1, 2, 5, 10], integer=whole).tick_values(low, high), low, high)
        if len(values) <= most:
            break
    return values


def _within(values: Sequence[float], low: float, high: float) -> list[float]:
    """Those in range, without the error that a locator's arithmetic leaves in their last digits."""
    places = 2 - math.floor(math.log10(np.diff(values).min())) if len(values) > 1 else 15
    rounded = (float(f"{round(float(value), places):.15g}") for value in values)
    return [value for value in rounded if low <= value <= high]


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
