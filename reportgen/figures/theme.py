"""The colours and strokes of a look, shared by its pages and charts."""

import math
from dataclasses import dataclass

from reportgen.document.blocks import Look

INK = "#1c2127"
MUTED = "#59626d"
OBSERVED = "#b4bac2"
GRID = "#e4e7eb"
WHITE = "#ffffff"

# Hues after Okabe and Ito, which colour-blind readers can tell apart. Neighbours also differ in lightness.
_JOURNAL = ("#14497a", "#d9690f", "#00815f", "#c873a3", "#333333", "#4aa5dc", "#8a6200", "#8c8c8c")
_BUSINESS = ("#0b3056", "#0f9bb0", "#c4560c", "#c873a3", "#00664c", "#d99a00", "#5b4ba8", "#8c8c8c")
_DASHES = (
    (),
    (5, 2),
    (6, 1.8, 1.4, 1.8),
    (2.4, 1.6),
    (10, 2.5),
    (6, 1.6, 1.4, 1.6, 1.4, 1.6),
    (3.5, 3.5),
    (10, 2, 3, 2),
)

# Outlines around the origin, with y downwards. The first series is marked by a dot.
_MARKERS = (
    (),
    ((-0.85, -0.85), (0.85, -0.85), (0.85, 0.85), (-0.85, 0.85)),
    ((0, -1.25), (1.15, 0.8), (-1.15, 0.8)),
    ((0, -1.25), (1.15, 0), (0, 1.25), (-1.15, 0)),
)


@dataclass(frozen=True)
class Series:
    color: str
    dash: tuple[float, ...]
    marker: tuple[tuple[float, float], ...]
    hollow: bool


def palette(look: Look) -> tuple[str, ...]:
    """The brand's colours, then ours, with any that could be taken for one of the brand's left to the last."""
    brand, ours = look.brand.colors, _JOURNAL if look.template == "appendix" else _BUSINESS

    def is_alike(color: str) -> bool:
        return any(math.dist(bytes.fromhex(color[1:]), bytes.fromhex(other[1:])) < 75 for other in brand)

    return (*brand, *sorted(ours, key=is_alike))


def series(look: Look, index: int) -> Series:
    """Eight series differ in dash and in marker as well as in colour, so they survive grey print."""
    colors = palette(look)
    color = darkened(colors[index % len(colors)], contrast=2)
    return Series(color, _DASHES[index % len(_DASHES)], _MARKERS[index % 4], hollow=index % 8 >= 4)


def mix(color: str, other: str, share: float) -> str:
    """`share` of one colour, and the rest of the other."""
    pairs = zip(bytes.fromhex(color[1:]), bytes.fromhex(other[1:]), strict=True)
    return "#" + bytes(round(ours * share + theirs * (1 - share)) for ours, theirs in pairs).hex()


def darkened(color: str, contrast: float = 4.5) -> str:
    """The nearest shade with this WCAG contrast against white, so that a pale brand colour stays legible."""
    while 1.05 / (_luminance(color) + 0.05) < contrast:
        color = mix(color, "#000000", 0.95)
    return color


def _luminance(color: str) -> float:
    channels = (value / 255 for value in bytes.fromhex(color[1:]))
    red, green, blue = (c / 12.92 if c <= 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for c in channels)
    return 0.2126 * red + 0.7152 * green + 0.0722 * blue
