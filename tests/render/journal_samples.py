"""Tables as journals print them."""

import random
from dataclasses import replace

from reportgen.document.blocks import Cell, Column, Document, Look, Row, Section, Table
from tests.render.editable_samples import comparison, number
from tests.render.pages import SENTENCE, WORDS, say

SPECIFICATIONS = ("Pooled", "State and year effects", "With controls", "Occupation effects")


def models(n=1, count=6, rows=5, landscape=False, **options):
    table = comparison(f"table-{n}", count, rows, **{"scale": 2} | options)
    columns = (replace(column, below=SPECIFICATIONS[i % 4]) for i, column in enumerate(table.columns[1:]))
    return replace(table, columns=(table.columns[0], *columns), landscape=landscape)


def baseline(n=2, groups=3):
    cells = {
        "Women, n (%)": Cell("1,163 (74.3%)", 1163, below_values=(74.31,)),
        "Age, mean (SD)": Cell("42.8 (11.8)", 42.81, below_values=(11.84,)),
        "Hours, median (IQR)": Cell("44 (33 to 53)", 44, below_values=(33, 53)),
        "Odds ratio (95% CI)": Cell("1.43 (1.12 to 1.83)", 1.431, below_values=(1.122, 1.834)),
        "Never smoked": Cell("1.00 (reference)", 1),
        "Missing": Cell("7", 7),
    }
    columns = [Column(f"Arm {group + 1}", below="(n = 1,565)") for group in range(groups)]
    rows = tuple(Row((Cell(name), *[cell] * groups, Cell(".042", 0.042))) for name, cell in cells.items())
    header = (Column("Characteristic", "label"), *columns, Column("p", italic=True))
    return Table(f"table-{n}", f"Table A{n}", "Baseline characteristics", header, rows)


def correlations(n=3, size=10):
    draws = random.Random(1)

    def cell():
        value = draws.uniform(-0.9, 0.9)
        return Cell(number(value, 2).replace("0.", "."), value)

    rows = tuple(
        Row((Cell(f"{row + 1}. Years of schooling"), *(cell() if place < row else Cell() for place in range(size))))
        for row in range(size + 1)
    )
    columns = (Column("Variable", "label"), *(Column(str(place + 1)) for place in range(size)))
    return Table(f"table-{n}", f"Table A{n}", "Correlations", columns, rows)


def journal(look=Look()):  # noqa: B008
    """Landscape tables amid text, one after another, beneath a heading and at the very end."""
    text = say(SENTENCE * 3)
    narrow = (text, models(1), baseline(), correlations(), models(4, 4, intervals=True), baseline(5, 6))
    wide = (say("Before."), models(6, 12, 24, True), models(7, 8, landscape=True), say("Afterwards."), text)
    sections = (
        Section("narrow", "Portrait tables", narrow, "1"),
        Section("wide", "Wide tables", wide, "2"),
        Section("more", "More text", (text,) * 14, "3"),
        Section("last", "Last table", (models(8, 12, landscape=True),), "4"),
    )
    return Document("Journal tables", sections, look, words=WORDS)
