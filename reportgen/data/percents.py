"""A workbook stores a cell that shows 12% as 0.12, while `unit: '%'` speaks of the 12."""

from dataclasses import replace

import numpy as np

from reportgen.data.context import ColumnContext
from reportgen.data.raw import Cells, Column

_PERCENT_UNITS = ("%", "percent", "per cent", "pct", "percentage point", "prozent", "prozentpunkt")
LARGEST_FRACTION = 10  # a column that goes beyond 1,000% is in percent already


def as_shown(column: Column, context: ColumnContext) -> Column:
    stored = column.stored if isinstance(column, Cells) else column
    if stored is None or stored.dtype.kind != "f" or not _holds_fractions(column, stored, context):
        return column
    shown = np.array([float(f"{100 * number:.15g}") for number in stored])  # 100 * 0.07 is not quite 7
    return replace(column, stored=shown) if isinstance(column, Cells) else shown


def _holds_fractions(column: Column, stored: np.ndarray, context: ColumnContext) -> bool:
    settings = context.settings
    if settings.percent_cells:
        return settings.percent_cells == "shown"
    # Where `derive` replaces a column, the unit is that of the result.
    if (settings.unit or "").strip().lower() not in _PERCENT_UNITS or context.name in context.spec.derive:
        return False
    shown = context.reader.styles.percent_formats
    formats = None if shown is None else shown.get(context.position, set())
    if formats is not None and len(formats) < 2:
        return formats == {True}
    if formats or not (np.abs(stored) > LARGEST_FRACTION).any():
        advice = context.either("percent_cells: shown", "0.12 means 12%", "percent_cells: stored", "it means 0.12%")
        numbers = ~np.isnan(stored[column.codes] if isinstance(column, Cells) else stored)
        context.refuse_rows(column, numbers, "could be a fraction or a percent", advice)
    return False
