"""A made-up report of a typical size, in any look, for the HTML and PDF tests."""

import random
from itertools import count, cycle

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
from reportgen.render.formats import write
from tests.figures.gallery import CHARTS, JOBS, LONG, PREDICTORS

WORDS = {
    "contents": "Contents",
    "page": "Page",
    "continued": "continued",
    "standard_error": "SE",
    "low": "Low",
    "high": "High",
}
SENTENCE = (
    "One more year of education goes with a 9.2% higher hourly wage (95% CI 7.5% to 10.9%), comparing workers "
    "of the same gender and experience. "
)
HEADLINES = (
    "Each year of education goes with 9.2% higher pay",
    "Women earn 21% less than men with the same schooling and experience",
    "Pay rises with experience until about 29 years, then levels off",
    "Union members earn 22% more",
)


def say(text, role="body"):
    return Paragraph((Span(text),), role)


def holding(*blocks, title="Hourly wages", **look):
    return Document(title, (Section("only", "Results", blocks),), Look(**look), words=WORDS)


def html_of(document):
    return write(document, "html")["report.html"]


def pdf_of(document):
    return write(document, "pdf")["report.pdf"]


class Parts:
    def __init__(self):
        self.random, self.tables, self.figures = random.Random(2), count(1), count(1)
        self.charts = cycle(list(CHARTS.values())[:9])

    def number(self, digits=3):
        return f"{self.random.gauss(0, 1) * self.random.choice((0.1, 1, 20)):.{digits}f}".replace("-", "−")

    def estimate(self):
        return Cell(self.number() + "*" * self.random.randrange(4), below=f"({self.number().lstrip('−')})")

    def table(self, caption, columns, rows):
        n = next(self.tables)
        note = "Robust standard errors in parentheses. * p < 0.05, ** p < 0.01, *** p < 0.001."
        return Table(f"table-{n}", f"Table A{n}", caption, tuple(columns), tuple(rows), note)

    def models(self, models=5, labels=PREDICTORS):
        columns = [Column(f"({n + 1})", group="Log wage" if n < 3 else "Wage") for n in range(models)]
        rows = [Row((Cell(label), *(self.estimate() for _ in columns))) for label in labels]
        rows += [Row((Cell("Occupation"),), "heading")]
        rows += [Row((Cell(job), *(self.estimate() for _ in columns)), indented=True) for job in JOBS[:3]]
        rows += [
            Row((Cell(name), *(Cell(text) for _ in columns)), "summary")
            for name, text in (("Observations", "1,534"), ("R²", "0.271"), ("Fixed effects", "Yes"))
        ]
        return self.table("All models side by side", [Column("", "label"), *columns], rows)

    def readings(self):
        columns = [Column("Term", "label"), Column("Estimate"), Column("How to read it", "prose")]
        return self.table(
            "How to read each coefficient",
            columns,
            (Row((Cell(p), self.estimate(), Cell(SENTENCE))) for p in PREDICTORS),
        )

    def scenarios(self):
        headers = ("Predicted wage", "SE", "p", "95% confidence interval", "95% prediction interval")
        rows = (
            Row(
                (
                    Cell(job),
                    *(Cell(self.number(2)) for _ in range(3)),
                    *(Cell(f"[{self.number(2)}, {self.number(2)}]") for _ in range(2)),
                )
            )
            for job in JOBS
        )
        return self.table("Predictions for typical workers", [Column("Scenario", "label"), *map(Column, headers)], rows)

    def figure(self):
        n = next(self.figures)
        note = "The line is the fitted value and the band its 95% confidence interval. Dots are workers."
        return Figure(f"figure-{n}", f"Figure A{n}", HEADLINES[n % 4], next(self.charts), note)

    def model(self, n):
        equation = (
            Span("log(wage) = 0.52 + "),
            Span("β", italic=True),
            Span("₁"),
            Span(" × education − 0.0007 × experience²"),
        )
        findings = [
            say(SENTENCE * 2),
            say(SENTENCE * 3),
            self.figure(),
            say(SENTENCE * 2),
            say(SENTENCE),
            self.figure(),
        ]
        return Section(
            f"model-{n}",
            f"Model {n}: wages by education and experience",
            (
                say(SENTENCE * 2, "lead"),
                Paragraph(equation, "equation"),
                Section(f"findings-{n}", "Findings", (*findings, CAUTION, say(SENTENCE, "aside")), f"{n + 2}.1"),
                Section(
                    f"readings-{n}",
                    "Coefficients",
                    (say(SENTENCE), self.readings(), self.models(2), say(SENTENCE * 2)),
                    f"{n + 2}.2",
                ),
                Section(
                    f"predictions-{n}",
                    "Predictions",
                    (say(SENTENCE * 2), self.scenarios(), say(SENTENCE), self.figure()),
                    f"{n + 2}.3",
                ),
            ),
            str(n + 2),
        )


CAUTION = Callout("Few workers have this much experience", f"{LONG}. Read the far end of the curve with care.")
FINDINGS = Items(tuple((Span(f"{line}.", bold=True), Span(f" {SENTENCE}")) for line in HEADLINES), "findings")


def report(look, models=4):
    parts = Parts()
    summary = Section("summary", "Key findings", (say(SENTENCE, "lead"), FINDINGS), role="summary")
    if look.template == "appendix":
        sections = (
            summary,
            Section("data", "Data and sample", (say(SENTENCE * 3), parts.scenarios(), parts.figure()), "1"),
            Section("models", "Models compared", (say(SENTENCE * 2), parts.models(6)), "2"),
            *(parts.model(n + 1) for n in range(models)),
        )
    elif look.template == "brief":
        sections = (
            summary,
            *(
                Section(f"finding-{n}", line, (say(SENTENCE * 2), parts.figure(), *[CAUTION][: n == 2]), role="finding")
                for n, line in enumerate(HEADLINES)
            ),
            Section("scenarios", "Scenarios", (say(SENTENCE), parts.scenarios())),
            Section("caveats", "What to keep in mind", (Items(((Span(SENTENCE),),) * 3),)),
            Section(
                "technical", "Technical notes", (say(SENTENCE * 3), parts.models(), parts.readings()), role="technical"
            ),
        )
    else:
        links = Items(tuple((Span(job, link=f"{job}/report.html"),) for job in JOBS))
        sections = (summary, Section("changes", "What changed", (parts.figure(), parts.scenarios(), CAUTION, links)))
    subtitle = "Evidence from the 1985 Current Population Survey"
    return Document(
        "What goes with higher hourly pay?", sections, look, subtitle, ("Research unit",), "2 January 2027", WORDS
    )
