"""The APA's regression table: each model beneath the last, with b, its error, t and p across."""

from collections.abc import Iterator

import numpy as np

from reportgen.compose import cells, table_footer
from reportgen.compose.builder import Builder
from reportgen.compose.estimate_rows import entries
from reportgen.compose.table_plan import Plan
from reportgen.document.blocks import Cell, Column, Row, Table
from reportgen.models.estimate import Estimate, JointTest
from reportgen.study.analysis import Analysis
from reportgen.wording import apa
from reportgen.wording.models import fitted_outcome
from reportgen.wording.speaker import Speaker

MOST_MODELS = 4


def suits(build: Builder, plan: Plan) -> bool:
    """Otherwise the models stand side by side."""
    config, rows = build.config, sum(len(analysis.readings) for analysis in plan.analyses)
    few = len(plan.analyses) <= MOST_MODELS and rows <= 40
    mixed = any(analysis.model.fit.groups for analysis in plan.analyses)  # whose variances need rows of their own
    return config.style == "apa" and few and not (plan.is_authors or config.uncertainty or mixed)


def apa_tables(build: Builder, plan: Plan) -> Iterator[Table]:
    names, analyses = build.names, plan.analyses
    rows = []
    for analysis in analyses:
        heading = build.say("model.heading", number=names.number(analysis.spec), title=analysis.spec.title)
        rows += [Row((Cell(heading),), "heading")] if analyses[1:] else []
        rows += _rows(build, plan, analysis)
    normal = all(analysis.model.fit.covariance.df == np.inf for analysis in analyses)
    columns = [Column(build.say("column.predictor"), "label"), *_symbols(build, "apa.b", "column.error")]
    columns += _symbols(build, "apa.low", "apa.high", group="column.ci")
    columns += [Column("β")] if _shows_betas(plan) else []
    columns += [Column(build.say(analyses[0].model.meaning.ratio, many=False))] if _shows_ratios(plan) else []
    columns += _symbols(build, *(("apa.z",) if normal else ("apa.t", "apa.df")), "column.p")
    rows = [
        Row((*row.cells[:-2], row.cells[-1]), row.role, row.indented) if normal and row.role == "body" else row
        for row in rows
    ]
    speaker = Speaker(names, analyses[-1].model)
    steps = any(analysis.extends in analyses for analysis in analyses)
    caption = build.say("apa.table", outcome=names.mention(fitted_outcome(speaker)), steps=steps)
    counts = build.words.joined([build.numbers.count(n) for n in dict.fromkeys(a.model.count for a in analyses)])
    keys = ("apa.count", "apa.beta_note", "table.standardized_note") if _shows_betas(plan) else ("apa.count",)
    notes = [build.say(key, count=counts, empty=not all(a.standardised for a in analyses)) for key in keys]
    yield build.table(caption, columns, rows, [*notes, *table_footer.notes(build, plan)])
    if steps:
        yield _fits(build, analyses)


def _shows_betas(plan: Plan) -> bool:
    return all(analysis.model.meaning.additive for analysis in plan.analyses) and any(
        a.standardised for a in plan.analyses
    )


def _shows_ratios(plan: Plan) -> bool:
    [first, *others] = {analysis.model.meaning for analysis in plan.analyses}
    return bool(first.ratio) and not (others or first.additive)


def _symbols(build: Builder, *keys: str, group: str = "") -> list[Column]:
    return [Column(build.words.phrase(key), group=group and build.say(group), italic=True) for key in keys]


def _rows(build: Builder, plan: Plan, analysis: Analysis) -> Iterator[Row]:
    speaker, names = Speaker(build.names, analysis.model), build.names
    betas = {entry.line: entry.estimate for entry in entries(speaker, analysis.standardised or (), "coefficients", {})}
    for entry in entries(speaker, analysis.readings, "coefficients", {}):
        line, found = entry.line, entry.estimate
        if found is None or (line.variables and set(line.variables) <= set(plan.folded)):
            continue
        label = line.label
        if line.heading:
            reference = names.value(speaker.variables[line.variables[0]], 0)
            key = "brief_label.between" if analysis.model.design.has_intercept else "brief_label.at"
            label = build.say(key, variable=line.heading, value=line.label, end=line.label, start=reference)
        label = build.words.phrase("brief_label.at", variable=line.equation, value=label) if line.equation else label
        places = apa.places(found)
        numbers = [cells.number(names, value, places) for value in (found.value, found.std_error)]
        numbers += cells.interval(names, found.low, found.high, places)
        if _shows_betas(plan):
            numbers.append(cells.number(names, beta.value, 2) if (beta := betas.get(line)) else Cell())
        if _shows_ratios(plan):
            numbers.append(cells.number(names, np.exp(min(found.value, 300)), 2) if line.variables else Cell())
        yield Row((Cell(label), *numbers, *_test_cells(build, found)), indented=len(plan.analyses) > 1)


def _test_cells(build: Builder, found: Estimate) -> list[Cell]:
    if not 0 < found.std_error < np.inf:
        return [Cell()] * 3
    df = Cell(build.numbers.degrees(found.df), found.df) if np.isfinite(found.df) else Cell()
    return [cells.number(build.names, found.value / found.std_error, 2), df, cells.p_value(build.names, found)]


def _fits(build: Builder, analyses: list[Analysis]) -> Table:
    numbers = build.numbers

    def share(value: float | None) -> Cell:
        return Cell() if value is None else Cell(numbers.bounded(value), value)

    def tested(test: JointTest | None) -> list[Cell]:
        if not test:
            return [Cell()] * 3
        df = [str(test.df), *([numbers.degrees(test.df_denominator)] if np.isfinite(test.df_denominator) else [])]
        p = Cell(numbers.p_value(test.p_value).replace(" ", "\u00a0"), test.p_value)
        return [
            cells.number(build.names, test.statistic, 2),
            Cell(build.words.phrase("grammar.separator").join(df).replace(" ", "\u00a0")),
            p,
        ]

    explains = any("r_squared" in analysis.model.fit.statistics for analysis in analyses)
    rows = []
    for analysis in analyses:
        gain, r_squared = analysis.gain, analysis.model.fit.statistics.get("r_squared")
        whole = [*[share(r_squared)][:explains], *tested(apa.overall_test(analysis.model))]
        change = [*[share(gain.r_squared if gain else None)][:explains], *tested(gain.test if gain else None)]
        rows.append(Row((Cell(build.names.model(analysis.spec)), *whole, *change)))
    statistic = "apa.f" if any(np.isfinite(a.model.fit.covariance.df) for a in analyses) else "apa.chi_squared"
    columns = [Column(build.say("table.model"), "label")]
    for group, explained in (("apa.whole", "table.r_squared"), ("column.change", "apa.r_squared_change")):
        columns += _symbols(build, *[explained][:explains], statistic, "apa.df", "column.p", group=group)
    return build.table(build.say("apa.fits"), columns, rows, [build.say("apa.fits_note")])
