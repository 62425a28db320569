"""Documents and programs for the tests of the Word, LaTeX and Excel writers."""

import os
import random
import shutil
import subprocess

import pytest

from reportgen.document.blocks import (
    Callout,
    Cell,
    Column,
    Document,
    Figure,
    Items,
    Look,
    Paragraph,
    Row,
    Section,
    Span,
    Table,
)
from reportgen.document.charts import Axis, Chart, Line, Panel
from reportgen.figures.drawing import pictures_of
from tests.render.pages import WORDS

GERMAN = {
    "contents": "Inhalt",
    "page": "Seite",
    "continued": "Fortsetzung",
    "standard_error": "SF",
    "low": "Unten",
    "high": "Oben",
}
AWKWARD = (
    "<b>", "a & b", "$5 to $10", "_x", "100%", r"\input{x}", "{{ x }}", "<< x >>", "=1+1", "a--b---c", '"q"', "`q'",
    "[x] y", "* z", "#1 ~ ^ |", ",,a", "!`", "<r>x</r>", "_x0041_", "]]>",
)  # fmt: skip
SYMBOLS = "− × R² m³ β ε Δ ≥ ≤ † ‡ – … € £ · 5\u2009% 5\u00a0km 5\u202f€ „Größe“ 10⁻⁵ x₁ χ² ± ′"
SVG = (
    '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 120 30"><circle cx="15" cy="15" r="15" fill="#7a1f3d"/>'
    '<rect x="36" y="8" width="84" height="14" fill="#d99a00"/></svg>'
)
CURVE = Line((8, 12, 16), (6.1, 8.3, 11.4), (5.5, 8.0, 10.6), (6.7, 8.6, 12.2))
CHART = Chart((Panel(Axis("Years of education"), Axis("Hourly wage", prefix="$"), (CURVE,)),))
SENTENCE = "Each extra year of education goes with a wage 9.1% higher (95% CI 7.4% to 10.8%), for equal experience. "


def number(value, decimals=3, look=Look()):  # noqa: B008
    marks = str.maketrans({".": look.decimal_mark, ",": look.group_mark, "-": "−"})
    return f"{value:,.{decimals}f}".translate(marks)


def comparison(anchor="table-1", models=4, rows=5, look=Look(), intervals=False, scale=3):  # noqa: B008
    draws = random.Random(rows)

    def cell():
        value, error = draws.gauss(0, 1) * 10 ** draws.randrange(scale), draws.random()
        text = number(value, 3, look) + "*" * draws.randrange(4)
        if not intervals:
            return Cell(text, value, f"({number(error, 3, look)})", (error,))
        low, high = value - error, value + error
        return Cell(text, value, f"[{number(low, 3, look)}; {number(high, 3, look)}]", (low, high))

    names = ["Education (years)", "Experience in the labour market since leaving school, squared"]
    body = [Row((Cell(name), *(cell() for _ in range(models)))) for name in names]
    body.append(Row((Cell("Sector (reference: other)"),), "heading"))
    body += [Row((Cell(f"Sector {row}"), *(cell() for _ in range(models))), indented=True) for row in range(rows - 2)]
    body.append(Row((Cell("Observations"), *[Cell(number(1534, 0, look), 1534)] * models), "summary"))
    body.append(Row((Cell("Fixed effects"), *[Cell("Yes")] * models), "summary"))
    groups = ["Hourly wage (log)" if model < 2 else "Union member" for model in range(models)]
    columns = (Column("", "label"), *(Column(f"({model + 1})", group=group) for model, group in enumerate(groups)))
    label = f"Table A{anchor.rpartition('-')[2]}"
    return Table(anchor, label, "Models side by side", columns, tuple(body), "Robust errors in parentheses. * p < .05.")


def readings(anchor="table-2"):
    columns = (Column("Term", "label"), Column("Estimate"), Column("95% CI"), Column("p"), Column("Reading", "prose"))
    rows = (
        ("Education", Cell("9.1%", 9.0712), "[7.4, 10.8]", Cell("< .001", 3e-24), SENTENCE),
        ("Female", Cell("−$1,222.50", -1222.5), "[−1,628.3, −816.1]", Cell(".042", 0.0421), "Women earn less."),
    )
    body = tuple(Row(tuple(cell if isinstance(cell, Cell) else Cell(cell) for cell in row)) for row in rows)
    return Table(anchor, "Table A2", "What each coefficient means", columns, body)


def report(look=Look(), extra=()):  # noqa: B008
    findings = tuple(
        (Span(headline, bold=True), Span(" " + SENTENCE))
        for headline in ("Education pays 9% a year.", "Women earn 22% less.", "Experience levels off.", "Unions pay.")
    )
    links = (Span(SENTENCE * 3 + "See "), Span("Table A1", link="#table-1"), Span(" and "))
    links += (Span("the data", link="https://example.org/a_b?c=1&d=%20#e"), Span(" in "), Span("wages.csv", code=True))
    equation = (Span("log(wage) = β"), Span("₀"), Span(" + "), Span("x", italic=True), Span(" + ε"))
    model = (
        Paragraph(equation, "equation"),
        readings(),
        Callout("Few workers have under 8 years", SENTENCE * 2),
        Figure("figure-1", "Figure A1", "Wages rise with education", CHART, "The band is a 95% confidence interval."),
        Section("checks", "Checks", (Items(((Span(SYMBOLS),), (Span(SENTENCE * 2),))),)),
    )
    summary = (Paragraph((Span(SENTENCE),), "lead"), Items(findings, "findings"))
    closing = (Items(((Span("One"),), (Span("Two"),)), "numbers"), Paragraph((Span(SENTENCE),), "quote"))
    sections = (
        Section("summary", "Summary", summary, "", "summary"),
        Section("comparison", "The models compared", (Paragraph(links), comparison(look=look)), "1"),
        Section("models", "Models", (Section("main", "Main model", model, "2.1"),), "2"),
        Section("methods", "Methods", (*closing, Paragraph((Span(SENTENCE),), "aside"), *extra), "3", "technical"),
    )
    words = GERMAN if look.language == "de" else WORDS
    return Document("What shapes hourly wages", sections, look, "Evidence from 1985", ("Pay Team",), "May 2026", words)


def holding(*blocks, look=Look(), title="Title"):  # noqa: B008
    return Document(title, (Section("only", "Only", blocks),), look, words=WORDS)


def everywhere(texts, look=Look()):  # noqa: B008
    """Each text in every place that holds one."""
    blocks = []
    for index, text in enumerate(texts):
        rows = (Row((Cell(text), Cell(text))), Row((Cell(text),), "heading"), Row((Cell(text), Cell("1", 1, text))))
        table = Table(
            f"table-{index}", f"Table {index}", text, (Column(text, "label"), Column(text, group=text)), rows, text
        )
        inside = (Paragraph((Span(text),)), Items(((Span(text),),)), Callout(text, text), table)
        blocks.append(Section(f"part-{index}", text, inside))
    return Document(" ".join(texts[:9]), tuple(blocks), look, texts[0], (texts[-1],), texts[0], WORDS)


def drawn(document, format):
    return pictures_of(document.charts(), document.look, format)


def run(program, *arguments, folder):
    if not shutil.which(program) and os.environ.get("CI") != "true":
        pytest.skip(f"{program} is not installed")
    return subprocess.run(
        [program, *arguments], cwd=folder, capture_output=True, text=True, errors="replace", timeout=180
    )


def through_libreoffice(file, format="pdf"):
    profile = f"-env:UserInstallation={(file.parent / 'profile').as_uri()}"
    run("soffice", profile, "--headless", "--convert-to", format, file.name, folder=file.parent)
    return file.with_suffix("." + format.partition(":")[0])


def pdf_text(file):
    return run("pdftotext", "-layout", file.name, "-", folder=file.parent).stdout
