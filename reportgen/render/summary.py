"""Whether a brief's summary gets a page to itself, judged from a rough estimate of its height in brief.css."""

import math

from reportgen.document.blocks import Block, Figure, Items, Look, Paragraph, Section, Table, Text
from reportgen.document.charts import Chart
from reportgen.figures.measure import WIDTH, Type

_PAGE = {"a4": 717, "letter": 668}  # points between the margins
_HEADING = 40


def summary_page(summary: Section, look: Look) -> str:
    """CSS classes. A short summary is spread out. One that is very short, or may run over, shares its page."""
    filled = (_HEADING + sum(_height(block, look) for block in summary.blocks)) / _PAGE[look.paper]
    if not 0.42 < filled < 0.95:
        return ""
    return "own-page roomy" if filled < 0.68 else "own-page"


def _height(block: Block, look: Look) -> float:
    def lines(text: Text, size: float, indent: float = 0) -> int:
        return len(Type(look, size).wrap("".join(span.text for span in text), WIDTH - indent))

    match block:
        case Paragraph(role="lead"):
            return 17 * lines(block.text, 11.8) + 13
        case Paragraph():
            return 14.2 * lines(block.text, 9.8) + 6
        case Items(role="findings"):
            return sum(16 * lines(item[:1], 13.4, 30) + 14.2 * lines(item[1:], 9.8, 30) + 24 for item in block.items)
        case Items():
            return sum(14.2 * lines(item, 9.8, 15) + 3 for item in block.items)
        case Figure():
            return _chart_height(block.chart) + 75
        case Table():
            return 20 * len(block.rows) + 95
        case Section():
            return _HEADING + sum(_height(part, look) for part in block.blocks)
        case _:
            return 55


def _chart_height(chart: Chart) -> float:
    tallest = max(20 * len(panel.y.ticks) if panel.has_rows else 125 for panel in chart.panels)
    return (tallest + 35) * math.ceil(len(chart.panels) / (chart.columns or 3))
