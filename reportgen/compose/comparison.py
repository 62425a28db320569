"""All models side by side."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from reportgen.compose import cells
from reportgen.compose.builder import Builder
from reportgen.config.model import ModelConfig
from reportgen.document.blocks import Block, Cell, Column, Row
from reportgen.effects.engine import Model
from reportgen.study.analysis import Analysis
from reportgen.wording.catalogue import capitalised
from reportgen.wording.models import errors_phrase, fitted_outcome
from reportgen.wording.numbers import places_for
from reportgen.wording.scope import scope
from reportgen.wording.speaker import Speaker

MOST_COLUMNS = {"errors": 6, "intervals": 4}
MOST_LEVELS = 30
BOUNDED = ("r_squared", "adjusted_r_squared", "within_r_squared", "pseudo_r_squared")
UNBOUNDED = ("trials", "sigma", "log_likelihood", "dispersion", "alpha")

# A term's rows, under a heading if it is a category: (heading, row label) to a cell for each model that has it.
Grid = dict[tuple[str, str], dict[int, Cell]]


def comparison(build: Builder, analyses: Sequence[Analysis]) -> Iterator[Block]:
    config = build.config
    beneath: cells.Beneath = config.uncertainty or ("intervals" if config.style == "apa" else "errors")
    tables = -(-len(analyses) // MOST_COLUMNS[beneath])
    size = -(-len(analyses) // tables)
    for standardised in (False, True)[: 1 + config.standardized]:
        for start in range(0, len(analyses), size):
            yield from _tables(build, analyses[start : start + size], beneath, standardised)


def _tables(build: Builder, group: Sequence[Analysis], beneath: cells.Beneath, standardised: bool) -> Iterator[Block]:
    names, speakers = build.names, [Speaker(build.names, analysis.model) for analysis in group]
    models = [analysis.standardised if standardised else analysis.model for analysis in group]
    grids = _grids(build, group, models, beneath)
    # A large category would bury the other terms under pages of mostly empty columns.
    apart = [grid for grid in grids if len(grid) > MOST_LEVELS and _category(grid) and not standardised]
    rows = [row for grid in grids if grid not in apart for row in _rows(grid, range(len(group)))]
    for grid in apart:
        answers = (Cell(build.say("table.yes" if i in _users(grid) else "table.no")) for i in range(len(group)))
        rows.append(Row((Cell(build.say("table.levels_apart", variable=_category(grid))), *answers), "summary"))
    notes = [build.say("table.beneath", intervals=beneath == "intervals")]
    if standardised:
        notes.append(build.say("table.standardized_note"))
    else:
        rows += _summary_rows(build, speakers)
        notes += _model_notes(build, speakers)
    key = "table.standardized" if standardised else "table.comparison"
    caption = build.say(key, models=names.models([analysis.spec for analysis in group]))
    columns = _columns(build, speakers)
    if len(group) == 1 and beneath == "errors" and names.config.style == "plain":  # one line for each term
        columns[1:] = [replace(columns[1], header=build.say(key)) for key in ("column.estimate", "column.error")]
        rows = [
            row if row.role == "heading" else replace(row, cells=(row.cells[0], *_unstacked(row.cells[1])))
            for row in rows
        ]
        del notes[0]
    yield build.table(caption, columns, rows, [*notes, cells.stars_note(names)])
    for grid in apart:
        yield _levels_table(build, grid, [speakers[position] for position in _users(grid)], beneath)


def _columns(build: Builder, speakers: Sequence[Speaker]) -> list[Column]:
    numbered = (Column(f"({build.names.number(s.spec)})", group=capitalised(fitted_outcome(s))) for s in speakers)
    return [Column(build.say("column.term"), "label"), *numbered]


def _levels_table(build: Builder, grid: Grid, speakers: Sequence[Speaker], beneath: cells.Beneath) -> Block:
    rows = [Row(row.cells) for row in _rows(grid, _users(grid)) if row.role == "body"]
    columns, notes = _columns(build, speakers)[1:], [build.say("table.beneath", intervals=beneath == "intervals")]
    if beneath == "errors" and len(speakers) <= MOST_COLUMNS[beneath] // 2:
        # One line for each level halves the pages.
        headers = [build.say("column.estimate"), build.say("column.error")]
        columns, notes = [Column(text, group=speaker.title) for speaker in speakers for text in headers], []
        rows = [Row((row.cells[0], *(part for cell in row.cells[1:] for part in _unstacked(cell)))) for row in rows]
    models = build.names.models([speaker.spec for speaker in speakers])
    caption = build.say("table.levels", models=models, variable=_category(grid))
    columns = [Column(capitalised(_category(grid)), "label"), *columns]
    return build.table(caption, columns, rows, [*notes, cells.stars_note(build.names)])


def _unstacked(cell: Cell) -> tuple[Cell, Cell]:
    return Cell(cell.text, cell.value), Cell(cell.below.strip("()"), next(iter(cell.below_values), None))


def _category(grid: Grid) -> str:
    """The label of the category that all of a grid's rows belong to, if there is one."""
    headings = {heading for heading, _ in grid}
    return headings.pop() if len(headings) == 1 else ""


def _users(grid: Grid) -> list[int]:
    return sorted({position for found in grid.values() for position in found})


def _grids(
    build: Builder, group: Sequence[Analysis], models: Sequence[Model | None], beneath: cells.Beneath
) -> list[Grid]:
    names = build.names
    grids: dict[tuple[int, str], Grid] = defaultdict(lambda: defaultdict(dict))
    for position, (analysis, model) in enumerate(zip(group, models, strict=True)):
        design, definitions = analysis.model.design, analysis.model.setup.definitions
        for reading in (analysis.readings if model is analysis.model else analysis.slopes) if model else ():
            assert model
            term, part = design.column_terms[reading.column]
            # Interactions go after main terms, and the intercept last. A variable's terms stay together.
            grid = grids[min(len(term.variables), 2) or 3, " ".join(sorted(term.variables))]
            key = ("", capitalised(names.column(design, reading.column, definitions)))
            codes = term.factors[0].codes if len(term.factors) == 1 else None
            if codes and (len(codes) > 1 or names.config.style != "plain"):
                variable = design.variables[term.variables[0]]
                heading = names.label(variable.name)
                key = (heading, names.value(variable, codes[part[0]]))
                if codes[0]:
                    grid[heading, names.value(variable, 0)][position] = Cell(build.words.phrase("table.reference"))
            grid[key][position] = cells.stacked(names, model.fit.coefficient(reading.column), beneath, starred=True)
    return [grids[key] for key in sorted(grids, key=lambda key: key[0])]


def _rows(grid: Grid, positions: Sequence[int]) -> Iterator[Row]:
    open_heading = ""
    for (heading, label), found in grid.items():
        if heading and heading != open_heading:
            yield Row((Cell(capitalised(heading)),), "heading")
        open_heading = heading
        yield Row((Cell(label), *(found.get(position, Cell()) for position in positions)), indented=bool(heading))


def _summary_rows(build: Builder, speakers: list[Speaker]) -> list[Row]:
    names, numbers, fits = build.names, build.numbers, [speaker.model.fit for speaker in speakers]
    lines: list[tuple[str, list[Cell]]] = []
    estimators = ["estimator.two_stage" if s.spec.instruments else s.model.meaning.estimator for s in speakers]
    if set(estimators) != {"estimator.ols"}:
        lines.append((build.say("table.estimator"), [Cell(build.say(key)) for key in estimators]))
    for name in dict.fromkeys(name for speaker in speakers for name in speaker.model.fixed_effects):
        answers = [Cell(build.say("table.yes" if name in s.model.fixed_effects else "table.no")) for s in speakers]
        lines.append((build.say("table.fixed_effects", variable=names.label(name)), answers))
    lines.append((build.say("table.observations"), [cells.count(names, speaker.model.count) for speaker in speakers]))
    for key in (key for key in (*BOUNDED, *UNBOUNDED) if any(key in fit.statistics for fit in fits)):
        row = []
        for value in (fit.statistics.get(key) for fit in fits):
            if value is None or key in BOUNDED:
                row.append(Cell() if value is None else Cell(numbers.bounded(value), value))
            else:
                row.append(cells.number(names, value, 0 if isinstance(value, int) else max(places_for(value, 3), 0)))
        lines.append((build.say(f"table.{key}"), row))
    weakest = [min((stage.test.statistic for stage in fit.first_stages if stage.test), default=None) for fit in fits]
    if any(weakest):
        lines.append((build.say("table.first_stage"), [cells.number(names, f, 1) if f else Cell() for f in weakest]))
    return [Row((Cell(label), *row), "summary") for label, row in lines]


def _model_notes(build: Builder, speakers: list[Speaker]) -> Iterator[str]:
    facts: dict[tuple[str, str], list[ModelConfig]] = defaultdict(list)
    for speaker in speakers:
        facts["table.errors", errors_phrase(speaker)].append(speaker.spec)
        if speaker.spec.filter:
            facts["table.filter", scope(build.names, speaker.spec.filter)].append(speaker.spec)
        if speaker.spec.weights:
            facts["table.weights", build.names.label(speaker.spec.weights)].append(speaker.spec)
    for (key, text), specs in facts.items():
        yield build.say(
            key, models=build.names.models(specs), one=len(specs) == 1, errors=text, filter=text, weights=text
        )
    if len({(fitted_outcome(speaker), speaker.model.meaning.link) for speaker in speakers}) > 1:
        yield build.say("table.scales")
