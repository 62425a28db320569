"""A logarithmic axis of ratios, which is read from 1."""

import math
from itertools import pairwise

from reportgen.document.charts import Panel, Rule
from reportgen.figures.ticks import Range, round_values

_HALF_TO_DOUBLE = 0.47, 2.13  # with a margin
_SLIGHT = 1.5  # ratios that all lie within this factor of 1 would be lost between a half and double


def shows_ratios(panel: Panel) -> bool:
    marks_one = any(isinstance(layer, Rule) and layer.x == 1 for layer in panel.layers)
    return panel.x.log and marks_one and panel.has_rows and not panel.x.ticks


def ratio_range(limits: Range) -> Range:
    """Both sides of 1 show, even if every estimate is on one."""
    low, high = limits
    if max(high, 1 / low) < _SLIGHT:
        return limits
    return min(low, _HALF_TO_DOUBLE[0]), max(high, _HALF_TO_DOUBLE[1])


def clear_of_each_other(one: int, places: list[float], widths: list[float]) -> list[int]:
    """The labels that fit, by their index, working outwards from that of 1 so that it is never dropped."""
    kept = [one]
    for n in sorted(range(len(places)), key=lambda n: abs(n - one)):
        if all(abs(places[n] - places[other]) >= (widths[n] + widths[other]) / 2 for other in kept):
            kept.append(n)
    return sorted(kept)


def ratio_ticks(limits: Range, most: int) -> list[float]:
    """1 and plain numbers around it: 0.5 and 2 if they are in range, and sparser or finer ones as need be."""
    low, high = limits
    powers = range(math.floor(math.log10(low)), math.ceil(math.log10(high)) + 1)
    if (low > 0.5 or high < 2) and high / low < 5:
        step = min(b - a for a, b in pairwise(round_values(low, high, max(most, 3))))
        ladders = [[round(1 + n * step * stride, 12) for n in range(-most, most + 1)] for stride in (1, 2, 4)]
    else:
        ladders = [[float(f"{digit}e{power}") for power in powers for digit in (1, 2, 5)]]
        ladders += [[float(f"{digit}e{power}") for power in powers for digit in (1, 3)]]
        ladders += [[10.0**power for power in powers if power % stride == 0] for stride in range(1, len(powers))]
    for ladder in ladders:
        if len(values := [value for value in ladder if low <= value <= high]) <= most + 1:
            break
    return values
