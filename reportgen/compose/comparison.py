"""Models side by side."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from reportgen.answers.adjustment import raw_model
from reportgen.compose import cells, table_footer
from reportgen.compose.builder import Builder
from reportgen.compose.estimate_rows import Entry, Line, entries
from reportgen.compose.table_plan import Plan
from reportgen.document.blocks import Cell, Column, Row, Table
from reportgen.effects.readings import read_coefficients
from reportgen.models.estimate import Estimate
from reportgen.study.analysis import Analysis
from reportgen.wording.catalogue import capitalised
from reportgen.wording.models import fitted_outcome
from reportgen.wording.numbers import PERCENT, PLAIN
from reportgen.wording.speaker import Speaker

MOST_LEVELS = 30
MOST_IN_LINE = 3  # columns whose intervals can stand beside their estimates

Grid = dict[Line, dict[int, Entry]]  # each row's entries, by column


def scale_name(build: Builder, plan: Plan) -> str:
    """In the plural."""
    if plan.scale != "ratios":
        return build.words.phrase("table.average_effects" if plan.scale == "effects" else "table.coefficients")
    keys = dict.fromkeys(analysis.model.meaning.ratio for analysis in plan.analyses)
    return build.words.joined([build.words.phrase(key, many=True) for key in keys])


def comparison(build: Builder, plan: Plan) -> Iterator[Table]:
    grids = {heading: _grid(plan, _found(build, plan, panel)) for heading, panel in plan.panels.items()}
    # A large category would bury the other terms under pages of mostly empty columns.
    large = _large_categories(grids.get("", {})) if not plan.settings.rows else {}
    rows: list[Row] = []
    for heading, grid in grids.items():
        rows += [Row((Cell(heading),), "heading")] if heading else []
        rows += _rows(
            build, plan, {line: row for line, row in grid.items() if line.heading not in large}, bool(heading)
        )
        rows += _footer(build, plan, plan.panels[heading], large, last=heading == [*grids][-1])
    notes = [
        re.sub(r"(?<=\w)$", ".", (plan.settings.note or "").strip()),
        *_notes(build, plan),
        *table_footer.notes(build, plan),
        cells.stars_note(build.names),
    ]
    yield build.table(
        plan.settings.caption or _caption(build, plan), _columns(build, plan), rows, notes, plan.landscape
    )
    for heading, grid in large.items():
        yield _levels_table(build, plan, heading, grid)
    if build.config.standardized and plan.scale == "coefficients" and not plan.settings.panels:
        yield _standardised(build, replace(plan, crude=False))


def _found(build: Builder, plan: Plan, panel: Sequence[Analysis]) -> Iterator[Iterable[Entry]]:
    """Each column's entries."""
    if plan.crude:
        main = max(panel, key=lambda analysis: sum(answer.analysis is analysis for answer in plan.answers)).model
        designed = {name for analysis in panel for name in analysis.designed}  # which have no meaning alone
        raws = (raw_model(main, name) for name in main.variables if name not in (*plan.folded, *designed))
        yield [
            entry
            for raw in filter(None, raws)
            for entry in entries(Speaker(build.names, raw), read_coefficients(raw), plan.scale, plan.steps)
            if entry.line.variables
        ]
    for analysis in panel:
        yield entries(Speaker(build.names, analysis.model), analysis.readings, plan.scale, plan.steps)


def _grid(plan: Plan, columns: Iterable[Iterable[Entry]]) -> Grid:
    """The chosen variables first, interactions after main terms, and the intercept last."""
    by_variables: dict[tuple[str, ...], Grid] = defaultdict(lambda: defaultdict(dict))
    for position, found in enumerate(columns):
        for entry in found:
            by_variables[entry.line.variables][entry.line][position] = entry

    def place(variables: tuple[str, ...]) -> tuple[bool, bool, bool, int]:
        chosen = [plan.first.index(name) for name in variables if name in plan.first]
        return not variables, not chosen, len(variables) > 1, min(chosen, default=0)

    shown = (key for key in by_variables if not plan.folded or not set(key) <= set(plan.folded))
    rows = [(line, row) for key in sorted(shown, key=place) for line, row in by_variables[key].items()]
    equations = list(dict.fromkeys(line.equation for line, _ in rows))
    return dict(sorted(rows, key=lambda row: equations.index(row[0].equation)))


def _large_categories(grid: Grid) -> dict[str, Grid]:
    found: dict[str, Grid] = defaultdict(dict)
    for line in (line for line in grid if line.heading and not line.equation):
        found[line.heading][line] = grid[line]
    return {heading: levels for heading, levels in found.items() if len(levels) > MOST_LEVELS}


def _is_in_line(plan: Plan) -> bool:
    return plan.beneath == "intervals" and plan.scale != "coefficients" and plan.width + plan.crude <= MOST_IN_LINE


def _is_unstacked(build: Builder, plan: Plan) -> bool:
    """One model has room for its errors beside its estimates."""
    return plan.width + plan.crude == 1 and plan.beneath == "errors" and build.config.style == "plain"


def _shows_p(plan: Plan) -> bool:
    """Of the last column, where there is room."""
    return _is_in_line(plan) and plan.width == 1


def _counts_events(analysis: Analysis) -> bool:
    outcome = analysis.model.outcome
    return bool(outcome.levels or outcome.durations) and not (outcome.has_categories or analysis.spec.weights)


def _shows_events(plan: Plan) -> bool:
    return _shows_p(plan) and all(_counts_events(analysis) for analysis in plan.analyses) and not plan.settings.panels


def _cell(build: Builder, plan: Plan, entry: Entry | None, beside: Sequence[Estimate] = ()) -> Cell:
    if entry is None or entry.estimate is None:
        return Cell(build.words.phrase("table.reference") if entry else "")
    if _is_in_line(plan):
        places = max(cells.places_in_table(found, entry.unit) for found in (entry.estimate, *beside))
        return cells.inline(build.names, entry.estimate, entry.unit or PLAIN, places)
    return cells.stacked(build.names, entry.estimate, plan.beneath, entry.unit, starred=True, beside=beside)


def _usual_effects(grid: Grid) -> dict[int, list[Estimate]]:
    """For each column, the estimate of middling precision among all in its unit. None of them gets fewer places."""
    known = [
        (position, e)
        for found in grid.values()
        for position, e in found.items()
        if e.estimate and e.estimate.std_error > 0
    ]
    by_unit = {
        unit: sorted((e.estimate for _, e in known if e.unit == unit and e.estimate), key=lambda found: found.std_error)
        for unit in {entry.unit for _, entry in known}
    }
    return {position: [by_unit[entry.unit][(len(by_unit[entry.unit]) - 1) // 2]] for position, entry in known}


def _unstacked(cell: Cell) -> tuple[Cell, Cell]:
    return Cell(cell.text, cell.value), Cell(cell.below.strip("()"), next(iter(cell.below_values), None))


def _events(build: Builder, analysis: Analysis, entry: Entry | None) -> Cell:
    if entry is None or entry.code is None:
        return Cell()
    own = analysis.model.outcome.values[analysis.model.variables[entry.line.variables[0]].values == entry.code]
    events, total = (build.numbers.count(number) for number in (own.sum(), len(own)))
    return Cell(f"{events}/{total} ({build.numbers.amount(100 * own.mean(), 1, PERCENT)})")


def _rows(build: Builder, plan: Plan, grid: Grid, in_panel: bool = False) -> Iterator[Row]:
    open_heading, last = "", plan.width + plan.crude - 1
    usual = _usual_effects(grid) if plan.scale == "effects" else {}
    for line, found in grid.items():
        numbers = [_cell(build, plan, found.get(position), usual.get(position, ())) for position in range(last + 1)]
        if _is_unstacked(build, plan):
            numbers = list(_unstacked(numbers[0]))
        if _shows_p(plan):
            estimate = found[last].estimate if last in found else None
            numbers.append(cells.p_value(build.names, estimate) if estimate else Cell())
        if _shows_events(plan):
            numbers.insert(0, _events(build, plan.analyses[0], found.get(last)))
        if line.equation and line.equation != open_heading:
            yield Row((Cell(open_heading := line.equation),), "heading")
        if in_panel or line.equation:  # whose heading would be lost among those of categories
            label = build.words.phrase("brief_label.at", variable=line.heading, value=line.label)
            if any(entry.estimate for entry in found.values()):
                yield Row((Cell(label if line.heading else line.label), *numbers), indented=True)
            continue
        if line.heading and line.heading != open_heading:
            yield Row((Cell(line.heading),), "heading")
        open_heading = line.heading
        yield Row((Cell(line.label), *numbers), indented=bool(line.heading))


def _footer(build: Builder, plan: Plan, panel: list[Analysis], large: dict[str, Grid], last: bool) -> Iterator[Row]:
    """What all panels share is said once, after the last."""
    designs = [list(table_footer.design_lines(build, plan, [a.model for a in each])) for each in plan.panels.values()]
    design, shared = designs[[*plan.panels.values()].index(panel)], all(each == designs[0] for each in designs)
    lines = [] if shared and plan.settings.panels else design
    for heading, grid in large.items():
        users = {position - plan.crude for found in grid.values() for position in found}
        answers = [Cell(build.say("table.yes" if position in users else "table.no")) for position in range(len(panel))]
        lines = [*lines, (build.say("table.levels_apart", variable=heading), answers)]
    lines = [*lines, *table_footer.group_lines(build, plan, [analysis.model for analysis in panel])]
    lines = [*lines, *table_footer.statistic_lines(build, plan, panel)]
    if plan.settings.panels and build.names.numbers_models:
        lines.append((build.say("table.model"), [Cell(f"({build.names.number(a.spec)})") for a in panel]))

    def row(label: str, numbers: list[Cell]) -> tuple[Cell, ...]:
        before, after = _shows_events(plan) + plan.crude, _shows_p(plan) or _is_unstacked(build, plan)
        return (Cell(label), *[Cell()] * before, *numbers, *[Cell()] * after)

    if not plan.settings.panels:
        yield from (Row(row(*line), "summary") for line in lines)
        return
    yield from (Row(row(*line), indented=True) for line in lines)
    yield from (Row(row(*line), "summary") for line in design if shared and last)


def _outcome(build: Builder, plan: Plan, analysis: Analysis) -> str:
    speaker = Speaker(build.names, analysis.model)
    if plan.scale == "coefficients":
        return capitalised(fitted_outcome(speaker))
    unit = speaker.unit(speaker.model.scale) if plan.scale == "effects" else PLAIN
    return cells.with_unit(build, speaker.outcome, PLAIN if unit == PERCENT else unit)


def _columns(build: Builder, plan: Plan) -> list[Column]:
    names, panels, columns = build.names, list(plan.panels.values()), []
    for position, analysis in enumerate(panels[0]):
        outcomes = {_outcome(build, plan, panel[position]) for panel in panels}
        own = "" if plan.crude and plan.width == 1 else analysis.spec.title or ""  # it must be told from the crude one
        title = plan.settings.titles[position] if plan.settings.titles else own
        numbered = names.numbers_models and len(panels) == 1 and plan.width > 1
        title = title or ("" if numbered else build.say("figure.adjusted" if plan.crude else "column.estimate"))
        header, below = (f"({names.number(analysis.spec)})", title) if numbered else (title, "")
        columns.append(Column(header, group=outcomes.pop() if len(outcomes) == 1 else "", below=below))
    if _is_in_line(plan) and len({column.group for column in columns}) == 1 and not plan.settings.caption:
        meaning, unit = panels[0][0].model.meaning, Speaker(names, panels[0][0].model).unit(panels[0][0].model.scale)
        name = build.say(meaning.ratio, many=False) if plan.scale == "ratios" else build.say("column.difference")
        name = build.words.phrase("grammar.separator").join(
            filter(None, [name, cells.unit_name(build, unit) if plan.scale == "effects" else ""])
        )
        if len({analysis.model.meaning for analysis in plan.analyses}) == 1:  # the caption names the outcome
            columns = [replace(column, group=build.say("table.with_interval", scale=name)) for column in columns]
    group = columns[0].group
    if _is_unstacked(build, plan):
        columns = [Column(build.say(key), group=group) for key in ("column.estimate", "column.error")]
    before = [Column(build.say("column.events"))] if _shows_events(plan) else []
    before += [Column(build.say("column.crude"), group=group)] if plan.crude else []
    after = [Column(build.words.phrase("column.p"))] if _shows_p(plan) else []
    return [
        Column(build.say("column.term" if plan.scale == "coefficients" else "column.variable"), "label"),
        *before,
        *columns,
        *after,
    ]


def _caption(build: Builder, plan: Plan) -> str:
    speakers = [Speaker(build.names, analysis.model) for analysis in plan.analyses]
    outcomes = list(dict.fromkeys(fitted_outcome(s) if plan.scale == "coefficients" else s.outcome for s in speakers))
    specs = sorted(dict.fromkeys(analysis for analysis in plan.analyses), key=lambda a: build.names.number(a.spec))
    several = len(build.config.models) > 1 and build.names.numbers_models
    return build.say(
        "table.comparison",
        scale=scale_name(build, plan),
        outcomes=build.words.joined(list(map(build.names.mention, outcomes))) if len(outcomes) == 1 else "",
        models=build.names.models([a.spec for a in specs]) if several else "",
        crude=plan.crude,
    )


def _notes(build: Builder, plan: Plan) -> Iterator[str]:
    if _is_in_line(plan):
        yield build.say("table.in_line")
    elif not _is_unstacked(build, plan):
        yield build.say("table.beneath", intervals=plan.beneath == "intervals")
    if any(a.model.cutpoints for a in plan.analyses) and plan.scale != "effects":
        yield build.say("table.ordered_note", ratio=plan.scale == "ratios")
    if plan.scale == "effects":
        yield build.say("table.average_effects_note")
    if plan.scale == "ratios" and any(len(t.variables) > 1 for a in plan.analyses for t in a.model.design.terms):
        yield build.say("table.ratios_note")
    if plan.crude:
        yield build.say(
            "table.crude_note", design=any(a.model.fixed_effects or a.spec.instruments for a in plan.analyses)
        )


def _levels_table(build: Builder, plan: Plan, heading: str, grid: Grid) -> Table:
    users = sorted({position for found in grid.values() for position in found if position >= plan.crude})
    analyses = [plan.analyses[position - plan.crude] for position in users]
    numbers = {line: [_cell(build, plan, found.get(position)) for position in users] for line, found in grid.items()}
    titles = [build.names.model(analysis.spec) for analysis in analyses]
    columns, notes = [Column(title) for title in titles], [*_notes(build, plan)][:1]
    if plan.beneath == "errors" and len(users) <= MOST_IN_LINE:  # one line for each level halves the pages
        headers = [build.say("column.estimate"), build.say("column.error")]
        columns, notes = [Column(header, group=title) for title in titles for header in headers], []
        numbers = {line: [part for cell in row for part in _unstacked(cell)] for line, row in numbers.items()}
    rows = [Row((Cell(line.label), *row)) for line, row in numbers.items()]
    models = build.names.models([analysis.spec for analysis in analyses])
    caption = build.say(
        "table.levels",
        scale=scale_name(build, plan),
        models=models,
        variable=build.names.label(next(iter(grid)).variables[0]),
    )
    return build.table(
        caption, [Column(heading, "label"), *columns], rows, [*notes, cells.stars_note(build.names)], plan.landscape
    )


def _standardised(build: Builder, plan: Plan) -> Table:
    found = (entries(Speaker(build.names, a.model), a.standardised or (), "coefficients", {}) for a in plan.analyses)
    caption = build.say("table.standardized", models=build.names.models([analysis.spec for analysis in plan.analyses]))
    notes = [
        *_notes(build, plan),
        build.say("table.standardized_note", empty=not all(a.standardised for a in plan.analyses)),
        cells.stars_note(build.names),
    ]
    return build.table(caption, _columns(build, plan), [*_rows(build, plan, _grid(plan, found))], notes, plan.landscape)
