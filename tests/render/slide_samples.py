"""Slides that are hard to fit."""

from reportgen.document.blocks import Callout, Cell, Column, Figure, Row, Table
from reportgen.document.charts import Axis, Chart, Estimates, Panel
from reportgen.document.slides import Point, Slide

SENTENCE = "Customers on a monthly contract leave 14 percentage points more often (plausible range 11 to 17). "
CAUTION = Callout("Few cases", "Only 12 customers are in this group, so the range may be too narrow.")


def forest(rows):
    places = tuple(map(float, range(rows)))
    marks = Estimates(places, places, tuple(p - 1 for p in places), tuple(p + 1 for p in places), horizontal=True)
    names = Axis(ticks=tuple((place, f"Region number {place:.0f}") for place in places))
    return Figure("figure-1", "Figure 1", "Sales by region", Chart((Panel(Axis("Sales"), names, (marks,)),)), "A note.")


FIGURE = forest(5)


def table(rows=11, reason="Monthly contract, four calls and no add-ons"):
    numbers = [Column(name) for name in ("Rank", "Chance of leaving", "Low", "High", "Revenue at stake")]
    cells = [
        (f"Customer {7000 + n}", str(n + 1), f"{91 - n}%", "62%", "97%", f"${1200 - 40 * n:,}", reason)
        for n in range(rows)
    ]
    columns = (Column("Customer", "label"), *numbers, Column("Main reasons", "prose"))
    body = tuple(Row(tuple(map(Cell, row))) for row in cells)
    return Table("table-1", "Table 1", "The customers most at risk", columns, body, "Ranges are 95% intervals.")


def grouped_table():
    columns = (Column("Comparison", "label"), *(Column(name, group="Difference in sales") for name in ("Then", "Now")))
    row = Row((Cell("Price, +10%"), Cell("−12.5%", below="(−15.0 to −9.9)"), Cell("−9.1%")), indented=True)
    return Table("table-2", "Table 2", "Then and now", columns, (Row((Cell("Prices"),), "heading"), row, row))


def hard_slides():
    opening = (Point(SENTENCE, gist=""),)
    answers = tuple(Point(SENTENCE * 4, f"Answer {n}: {SENTENCE[:60]}", SENTENCE * 2) for n in range(8))
    return (
        Slide("Summary", (Point(SENTENCE * 2), *answers), None, (CAUTION,) * 2, SENTENCE * 3),
        Slide("Ten customers hold a third of the risk", opening, table(), (CAUTION,)),
        Slide("Long reasons", opening, table(reason=SENTENCE), (CAUTION,)),
        Slide("Very long reasons", opening, table(2, SENTENCE * 25), (CAUTION,)),
        Slide("A small table", opening, grouped_table()),
        Slide(SENTENCE * 2, (Point(SENTENCE),) * 3, FIGURE, (CAUTION,) * 9),
        Slide("Many rows", (Point(SENTENCE),), forest(18), (CAUTION,)),
        Slide("One long paragraph", (Point(SENTENCE * 24),)),
    )
