"""What was missing, and what was put in its place."""

from collections.abc import Iterator

import numpy as np

from reportgen.compose import cells
from reportgen.compose.builder import Builder
from reportgen.design.columns import Coded
from reportgen.document.blocks import Block, Cell, Column, Row
from reportgen.effects.engine import Model
from reportgen.study.analysis import Study
from reportgen.wording.numbers import PERCENT, Unit, places_for


def imputed_blocks(build: Builder, study: Study, technical: bool) -> Iterator[Block]:
    """Of the model that has the most."""
    models = [analysis.model for analysis in study.analyses if analysis.model.setup.sample.draws]
    if not (model := max(models, key=lambda each: len(each.setup.sample.gaps), default=None)):
        return
    names, gaps = build.names, model.setup.sample.gaps
    raw, tables = [name for name in gaps if name not in model.setup.definitions], []
    if technical:
        columns = [Column(build.say("column.variable"), "label")]
        columns += build.columns("column.rows", "imputed.share", group="imputed.missing")
        columns += build.columns("imputed.observed", "imputed.imputed", group="column.mean")
        rows = [_row(build, model, name) for name in raw]
        notes = [build.say("imputed.note")]
        if not any(row.cells[-1].text for row in rows):
            columns, rows, notes = columns[:-2], [Row(row.cells[:-2]) for row in rows], []
        tables = [build.table(build.say("imputed.table"), columns, rows, notes)]
    incomplete = int(np.count_nonzero(np.any([*gaps.values()], axis=0)))
    sentence = build.say(
        "imputed.kept",
        rows=build.numbers.count(incomplete),
        share=build.numbers.share(incomplete / model.count),
        variables=build.words.either([names.labels([name]) for name in raw]),
        count=model.fit.errors.imputations,
        one=incomplete == 1,
    )
    yield from build.paragraph(
        [sentence, build.pointer("imputed.pointer", tables, attaches=True), build.say("imputed.assumption")]
    )
    yield from tables


def _row(build: Builder, model: Model, name: str) -> Row:
    names, sample, unit = build.names, model.setup.sample, build.names.unit(name)
    gap, column = sample.gaps[name], sample.columns[name]
    variable, means = model.variables.get(name), [Cell(), Cell()]
    has_levels = variable.levels if variable else model.outcome.levels
    if not (isinstance(column, Coded) or has_levels or name in sample.dates):
        drawn = np.mean([np.asarray(draw[name])[gap].mean() for draw in (sample.columns, *sample.draws)])
        places, plain = max(places_for(column.std(), 3), 0), Unit(multiple=unit.multiple, grouping=unit.grouping)
        means = [cells.number(names, float(mean), places, plain) for mean in (column[~gap].mean(), drawn)]
    missing = (cells.count(names, int(gap.sum())), cells.number(names, 100 * float(gap.mean()), 1, PERCENT))
    return Row((Cell(cells.with_unit(build, names.label(name), unit)), *missing, *means))
