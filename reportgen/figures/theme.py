"""The colours of a look, shared by its pages and charts."""

import math

from reportgen.document.blocks import Look

INK = "#1c2127"
MUTED = "#59626d"
GRID = "#e4e7eb"
WHITE = "#ffffff"

# Hues after Okabe and Ito, which colour-blind readers can tell apart. Neighbours also differ in lightness.
_JOURNAL = ("#14497a", "#d9690f", "#00815f", "#c873a3", "#333333", "#4aa5dc", "#8a6200", "#8c8c8c")
_BUSINESS = ("#0b3056", "#0f9bb0", "#c4560c", "#c873a3", "#00664c", "#d99a00", "#5b4ba8", "#8c8c8c")


def palette(look: Look) -> tuple[str, ...]:
    """The brand's colours, then ours, with any that could be taken for one of the brand's left to the last."""
    brand, ours = look.brand.colors, _JOURNAL if look.template == "appendix" else _BUSINESS

    def is_alike(color: str) -> bool:
        return any(math.dist(bytes.fromhex(color[1:]), bytes.fromhex(other[1:])) < 75 for other in brand)

    return (*brand, *sorted(ours, key=is_alike))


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
