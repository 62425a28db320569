"""Rows beneath headings, as in a medical journal's forest plot. Lengths are in points."""

from matplotlib import rcParams

from reportgen.figures.measure import Type
from reportgen.figures.plot import Plot, Spot

_INDENT, _GAP = 8, 8


class Outline:
    """The names of rows, from the left. A heading's row has no mark, so its words may reach over the plot."""

    def __init__(self, plot: Plot, places: list[float], names: list[str], room: float) -> None:
        self.plot, self.headings = plot, plot.panel.y.headings
        self.bold = Type(plot.look, plot.type.body.size, bold=True)
        self.remarks = {y: text for y, text in plot.column if y in self.headings}
        self.names: dict[float, list[str]] = {}
        for y, name in zip(places, names, strict=True):
            if y in self.headings:
                self.names[y] = self.bold.wrap(name, 0.9 * room - self._remark_width(y, room) - _GAP)
            else:
                self.names[y] = plot.type.body.wrap(name, 0.4 * room - self._indent(y))
        self.room = room
        widths = (
            self._indent(y) + plot.type.body.widest(name) for y, name in self.names.items() if y not in self.headings
        )
        headings = (self.bold.widest(name) for y, name in self.names.items() if y in self.headings)
        self.left = max([*widths, *(width for width in headings if width <= 0.3 * room)], default=0) + _GAP

    def _indent(self, y: float) -> float:
        return _INDENT if y > min(self.headings) and y not in self.headings else 0

    def _remark_width(self, y: float, room: float) -> float:
        return min(self.plot.type.body.width(self.remarks.get(y, "")), 0.45 * room)

    def write(self, right: float, shows_names: bool) -> list[list[str]]:
        """The names, and the texts of headings up to `right` of the plot. Returns each row's taller text."""
        plot, body, written = self.plot, self.plot.type.body, dict(self.names)
        for y, lines in self.names.items() if shows_names else ():
            type, weight = (self.bold, "bold") if y in self.headings else (body, "normal")
            spot = Spot((0, y), (1, 0), plot.axes.get_yaxis_transform(), gap=self._indent(y) - self.left)
            plot.write(lines, spot, type, weight=weight, bbox=_ground(type.widest(lines) > self.left))
        for y, text in self.remarks.items():
            lines = body.wrap(text, self._remark_width(y, self.room) + 0.01)
            spot = Spot((1, y), (-1, 0), plot.axes.get_yaxis_transform(), gap=-right)
            plot.write(lines, spot, body, bbox=_ground(body.widest(lines) > right))
            written[y] = max(written.get(y, []), lines, key=len)
        return list(written.values())


def _ground(over_plot: bool) -> dict[str, object] | None:
    """Hides the lines that would cross a text."""
    return {"facecolor": rcParams["axes.facecolor"], "linewidth": 0, "pad": 1} if over_plot else None
