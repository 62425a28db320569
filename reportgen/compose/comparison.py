"""All models side by side."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from reportgen.compose import cells
from reportgen.compose.builder import Builder
from reportgen.config.model import ModelConfig
from reportgen.document.blocks import Block, Cell, Column, Row
from reportgen.effects.engine import Model
from reportgen.study.analysis import Analysis
from reportgen.wording.catalogue import capitalised
from reportgen.wording.models import errors_phrase, family_key, fitted_outcome
from reportgen.wording.numbers import places_for
from reportgen.wording.speaker import Speaker

MOST_COLUMNS = {"errors": 6, "intervals": 4}
BOUNDED = ("r_squared", "adjusted_r_squared", "within_r_squared", "pseudo_r_squared")
UNBOUNDED = ("sigma", "log_likelihood", "dispersion", "alpha")

# A term's rows, under a heading if it is a category: (heading, row label) to a cell for each model that has it.
Grid = dict[tuple[str, str], dict[int, Cell]]


def comparison(build: Builder, analyses: Sequence[Analysis]) -> Iterator[Block]:
    config = build.config
    beneath = config.uncertainty or ("intervals" if config.style == "apa" else "errors")
    tables = -(-len(analyses) // MOST_COLUMNS[beneath])
    size = -(-len(analyses) // tables)
    for standardised in (False, True)[: 1 + config.standardized]:
        for start in range(0, len(analyses), size):
            group = analyses[start : start + size]
            speakers = [Speaker(build.names, analysis.model) for analysis in group]
            columns = [Column(build.say("column.term"), "label")]
            columns += [
                Column(f"({build.names.number(s.spec)})", group=capitalised(fitted_outcome(s))) for s in speakers
            ]
            models = [analysis.standardised if standardised else analysis.model for analysis in group]
            rows = list(_coefficient_rows(build, group, models, beneath))
            notes = [build.say("table.beneath", intervals=beneath == "intervals")]
            if standardised:
                notes.append(build.say("table.standardized_note"))
            else:
                rows += _summary_rows(build, speakers)
                notes += _model_notes(build, speakers)
            caption = build.say(
                f"table.{'standardized' if standardised else 'comparison'}",
                models=build.names.models([a.spec for a in group]),
            )
            yield build.table(caption, columns, rows, [*notes, cells.stars_note(build.names)])


def _coefficient_rows(
    build: Builder, group: Sequence[Analysis], models: Sequence[Model | None], beneath: str
) -> Iterator[Row]:
    names = build.names
    blocks: dict[tuple[int, str], Grid] = defaultdict(lambda: defaultdict(dict))
    for position, (analysis, model) in enumerate(zip(group, models, strict=True)):
        design, definitions = analysis.model.design, analysis.model.setup.definitions
        for reading in analysis.readings if model else ():
            assert model
            term, part = design.column_terms[reading.column]
            # Interactions go after main terms, and the intercept last. A variable's terms stay together.
            block = blocks[min(len(term.variables), 2) or 3, " ".join(sorted(term.variables))]
            key = ("", capitalised(names.column(design, reading.column, definitions)))
            if (
                len(term.factors) == 1
                and (codes := term.factors[0].codes)
                and (len(codes) > 1 or names.config.style != "plain")
            ):
                variable = design.variables[term.variables[0]]
                heading = capitalised(names.label(variable.name))
                key = (heading, names.value(variable, codes[part[0]]))
                if codes[0]:
                    block[heading, names.value(variable, 0)][position] = Cell(build.words.phrase("table.reference"))
            block[key][position] = cells.stacked(names, model.fit.coefficient(reading.column), beneath, starred=True)  # type: ignore[arg-type]
    for _, block in sorted(blocks.items(), key=lambda item: item[0][0]):
        open_heading = ""
        for (heading, label), found in block.items():
            if heading and heading != open_heading:
                yield Row((Cell(heading),), "heading")
            open_heading = heading
            yield Row(
                (Cell(label), *(found.get(position, Cell()) for position in range(len(group)))), indented=bool(heading)
            )


def _summary_rows(build: Builder, speakers: list[Speaker]) -> list[Row]:
    names, numbers, fits = build.names, build.numbers, [speaker.model.fit for speaker in speakers]
    lines: list[tuple[str, list[Cell]]] = []
    if len({family_key(speaker) for speaker in speakers}) > 1 or family_key(speakers[0]) != "ols":
        lines.append((build.say("table.estimator"), [Cell(build.say(f"estimator.{family_key(s)}")) for s in speakers]))
    for name in dict.fromkeys(name for fit in fits for name in fit.absorbed):
        answers = [Cell(build.say("table.yes" if name in fit.absorbed else "table.no")) for fit in fits]
        lines.append((build.say("table.fixed_effects", variable=names.label(name)), answers))
    lines.append((build.say("table.observations"), [cells.count(names, speaker.model.count) for speaker in speakers]))
    for key in (key for key in (*BOUNDED, *UNBOUNDED) if any(key in fit.statistics for fit in fits)):
        row = []
        for value in (fit.statistics.get(key) for fit in fits):
            if value is None or key in BOUNDED:
                row.append(Cell() if value is None else Cell(numbers.bounded(value), value))
            else:
                row.append(cells.number(names, value, max(places_for(value, 3), 0)))
        lines.append((build.say(f"table.{key}"), row))
    weakest = [min((stage.test.statistic for stage in fit.first_stages if stage.test), default=None) for fit in fits]
    if any(weakest):
        lines.append((build.say("table.first_stage"), [cells.number(names, f, 1) if f else Cell() for f in weakest]))
    return [Row((Cell(label), *row), "summary") for label, row in lines]


def _model_notes(build: Builder, speakers: list[Speaker]) -> Iterator[str]:
    facts: dict[tuple[str, str], list[ModelConfig]] = defaultdict(list)
    for speaker in speakers:
        facts["errors", errors_phrase(speaker)].append(speaker.spec)
        if speaker.spec.filter:
            facts["filter", build.names.filter(speaker.spec.filter)].append(speaker.spec)
        if speaker.spec.weights:
            facts["weights", build.names.label(speaker.spec.weights)].append(speaker.spec)
    for (key, text), specs in facts.items():
        yield build.say(f"table.{key}", models=build.names.models(specs), one=len(specs) == 1, **{key: text})
    if len({(fitted_outcome(speaker), speaker.spec.family) for speaker in speakers}) > 1:
        yield build.say("table.scales")
