"""The key above a chart: one entry for each distinct label, in rows that wrap."""

from reportgen.document.blocks import Look
from reportgen.document.charts import Chart, Estimates, Line, Surface
from reportgen.figures.marks import Box, Mark, Shape, text_block
from reportgen.figures.measure import Type
from reportgen.figures.symbols import bars, curve, markers
from reportgen.figures.theme import series

_SAMPLE = 20


def legend(chart: Chart, look: Look, type: Type, width: float) -> tuple[list[Mark], float]:
    """The legend's marks and its height."""
    entries: dict[str, list[Line | Estimates | Surface]] = {}
    for layer in (layer for panel in chart.panels for layer in panel.layers):
        if isinstance(layer, Line | Estimates | Surface):
            label = layer.scale.label if isinstance(layer, Surface) else layer.label
            if label.strip():
                entries.setdefault(label, []).append(layer)
    marks: list[Mark] = []
    x = top = bottom = 0.0
    for label, layers in entries.items():
        lines = type.wrap(label, width - _SAMPLE - 6)
        length = _SAMPLE + 4 + type.widest(lines)
        if x and x + length > width:
            x, top = 0, bottom
        for layer in layers:
            marks += _sample(layer, look, x, top + type.leading / 2)
        marks += text_block(lines, (x + _SAMPLE + 4, top), type)
        x, bottom = x + length + 14, max(bottom, top + len(lines) * type.leading + 2)
    return marks, bottom + 3 if entries else 0


def _sample(layer: Line | Estimates | Surface, look: Look, x: float, y: float) -> list[Shape]:
    stroke = [[(x + 1, y), (x + _SAMPLE, y)]]
    if isinstance(layer, Surface):
        return [Shape(stroke, stroke=series(look, 0).color, width=0.8)]
    style = series(look, layer.series)
    if isinstance(layer, Line):
        return [curve(stroke, style, layer.hypothetical)]
    if layer.bars:
        return [bars([Box(x + 6, y - 3.5, x + _SAMPLE, y + 3.5)], style)]
    return markers([(x + _SAMPLE / 2, y)], style)
