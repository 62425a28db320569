"""The size of a page, and the width that it gives a table. Lengths are in points."""

from reportgen.document.blocks import Look, Table
from reportgen.figures.measure import WIDTH

PAPER = {"a4": (595.3, 841.9), "letter": (612.0, 792.0)}
LANDSCAPE_MARGIN = 54  # at each side


def landscape_width(look: Look) -> float:
    return PAPER[look.paper][1] - 2 * LANDSCAPE_MARGIN


def table_width(table: Table, look: Look) -> float:
    return landscape_width(look) if table.landscape else WIDTH
