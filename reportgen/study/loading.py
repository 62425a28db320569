"""The columns that a config needs, read once, with derived ones added."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import suppress

import numpy as np
import pandas as pd

from reportgen.cases.scores import Batch
from reportgen.config.schema import Config
from reportgen.config.source import SourceConfig
from reportgen.data.reading import open_source
from reportgen.data.table import DataTable, Kind, Wanted
from reportgen.design.algebra import invert
from reportgen.design.columns import Column, categorical, codes_among, column_of, is_missing
from reportgen.design.lags import Lag
from reportgen.design.sample import Sample, filtered
from reportgen.design.stored import disagreements, recognise
from reportgen.design.survey import with_survey
from reportgen.errors import InputError, listing, located, suggestion
from reportgen.study.dataset import Dataset
from reportgen.study.derivation import Derivation, read_for
from reportgen.study.discretion import owners
from reportgen.study.new_rows import Origin, new_rows
from reportgen.study.shorthand import refuse_stata, spelled_out
from reportgen.syntax.formula import parse_formula
from reportgen.syntax.parser import parse
from reportgen.syntax.tree import Constant, Name, Node, names, unwrap

__all__ = ["Dataset", "load"]


def load(
    typed: Config,
    frame: pd.DataFrame | None = None,
    parameters: Mapping[str, str] | None = None,
    to_score: pd.DataFrame | None = None,
) -> Dataset:
    wanted, given = _wanted(typed, to_score is not None), parameters or {}
    scoring = {name for model in typed.models if model.score for name in _bound(model.score, given)}
    own = {name: value for name, value in given.items() if name not in {*scoring, *typed.quoted}} | _bound(
        typed.data, given
    )
    source = open_source(typed.data, wanted, frame=frame, parameters=own)
    config = spelled_out(typed, source.names)
    if (spelt := _wanted(config, to_score is not None, source.names)) != wanted:
        wanted = spelt
        source = open_source(config.data, wanted, frame=frame, parameters=own)
    refuse_stata(wanted.columns, source.names)
    # The columns behind stored ones are picked from the first rows, so that the rest of a wide file is never read.
    preview: dict[str, Column] = {str(name): values.to_numpy() for name, values in source.preview().items()}
    has_others = preview.keys() - wanted.columns.keys()
    formulas = dict.fromkeys(parse_formula(model.formula) for model in config.models if has_others)
    behind = names(*(node for formula in formulas for node in recognise(formula, preview, shortlist=True).values()))
    time = config.data.time
    if time in wanted.columns and time and time not in preview and config.counts_periods:
        wanted.kinds.setdefault(time, "date")  # words such as 2025-06 can only be meant as months
    table = source.read(extra=[name for name in behind if name not in wanted.columns])
    read = {name: column_of(table, name) for name in map(str, table.frame)}
    dates = frozenset(name for name in read if table.frame[name].dtype.kind == "M")
    made = Derivation(config, Sample(dict(read), table.frame.index.to_numpy(), dates=dates))
    everything, recipes = made.rows, tuple(made.recipes)
    if config.data.survey:
        _refuse_beside_survey(typed)
        with located(config.place("data", "survey")):
            everything = with_survey(everything, config.data.survey)
    columns = everything.columns
    declared, derived = (
        _declared(config, everything),
        {recipe.name: recipe.node for recipe in recipes if not isinstance(recipe, Lag)},
    )
    definitions = {
        model.name: _definitions(config, model.formula, columns, declared, derived) for model in config.models
    }
    for name in config.variables:
        known = {other.casefold() for other in (*columns, *source.names)}
        if name.casefold() not in known:
            hint = suggestion(name, [*columns, *source.names])
            raise InputError(f"{config.place('variables', name)}: {table.source} has no column '{name}'. {hint}")
    with located(config.place("data", "filter")):
        rows = filtered(everything, config.data.filter) if config.data.filter else everything
    printed = [config.data.filter, *config.data.derive.values(), *(t for m in config.models for t in m.conditions)]
    origin = Origin(read, {name: _kind(table, name, wanted) for name in read}, recipes)
    new = {
        model.name: new_rows(config, index, origin, definitions[model.name], to_score, _bound(model.score, given))
        for index, model in enumerate(config.models)
        if model.score and (model.score.has_source or to_score is not None)
    }
    return Dataset(
        rows,
        config,
        table.source,
        table.digest,
        definitions,
        table.labels,
        table.suspects,
        table.merged,
        (*table.remarks, *_merged_remarks(table), *_ungrouped_remarks(config, rows, new.values())),
        owners(everything, config.by, filter(None, printed)) if config.by else {},
        recipes=recipes,
        clock=made.clock if config.counts_periods else None,
        new_rows=new,
        parameters=given,
    )


def _bound(source: SourceConfig, parameters: Mapping[str, str]) -> dict[str, str]:
    """Those that a source's query names."""
    return {
        name: value for name, value in parameters.items() if re.search(rf":{re.escape(name)}\b", source.query or "")
    }


def _kind(table: DataTable, name: str, wanted: Wanted) -> Kind:
    kinds: dict[str, Kind] = {"f": "numeric", "M": "date"}
    return wanted.kinds.get(name) or kinds.get(table.frame[name].dtype.kind, "categorical")


def _ungrouped_remarks(config: Config, rows: Sample, sources: Iterable[Iterable[Batch]]) -> Iterator[str]:
    for new in sources if config.by else ():
        column = rows.columns[by := config.by or ""]
        groups = categorical(column[~is_missing(column)])
        if count := sum(int(np.sum(codes_among(batch.rows.columns[by], groups) < 0)) for batch in new):
            yield f"{count:,} new rows are not scored, because their '{by}' has no report."


def _refuse_beside_survey(config: Config) -> None:
    for index, model in enumerate(config.models):
        formula, survey = parse_formula(model.formula), config.data.survey
        own: dict[str, object] = {"weights": survey and model.weights not in (None, survey.weights), "se": model.se}
        own |= {"frequency": model.frequency, "cbind()": formula.trials, "random effects": formula.random}
        for key in (key for key in own if own[key]):
            raise InputError(
                f"{config.place('models', index)}: data.survey sets the weights and standard errors. Remove {key}."
            )


def _merged_remarks(table: DataTable) -> Iterator[str]:
    for name, levels in table.merged.items():
        readings = (f"{listing(map(repr, spellings), 3)} as {level!r}" for level, spellings in levels.items())
        yield f"{table.source}: '{name}' is read with {listing(readings, 3)}."


def _wanted(config: Config, scores_frame: bool, header: Collection[str] = ()) -> Wanted:
    places: dict[str, str] = {}
    derived: set[str] = set()

    def need(columns: tuple[str | None, ...], *path: str | int) -> None:
        with located(config.place(*path)) if header else suppress(InputError):
            read = [column for name in columns if name for column in read_for(name, config, header)]
            places.update({name: config.place(*path) for name in read if name not in derived and name not in places})

    for name, text in config.data.derive.items():
        need(names(parse(text)), "data", "derive", name)
        derived.add(name)
    need(names(parse(config.data.filter or "1")), "data", "filter")
    need((config.data.time,), "data", "time")
    need((config.data.unit,), "data", "unit")
    survey = config.data.survey
    need(survey.columns if survey else (), "data", "survey")
    need((config.by,), "by")
    need(config.describe.columns if config.describe else (), "describe")
    for index, model in enumerate(config.models):
        need(parse_formula(model.formula).columns, "models", index, "formula")
        need(model.filter_columns, "models", index, "filter")
        need(model.columns, "models", index)
        need(model.subgroups, "models", index, "subgroups")
        need(names(parse(model.holdout or "1")), "models", index, "holdout")
        for number, asked in enumerate(model.what_if):
            need((*asked.set, *asked.columns), "models", index, "what_if", number)
        if model.score and not (model.score.has_source or scores_frame):
            need((model.score.id, *names(parse(model.score.filter or "1"))), "models", index, "score")
    meanings = [parse(spec.stands_for) for name, spec in config.variables.items() if spec.stands_for and name in places]
    starts = [model.did.start for model in config.models if model.did and model.did.start]
    computed_with = {
        *names(*map(parse, filter(None, [*config.data.derive.values(), config.data.filter]))),
        config.data.time,
        *(config.describe.variables if config.describe else ()),
    }
    for model in config.models:
        formula = parse_formula(model.formula)
        times = (model.did.time if model.did else None, model.se.newey_west if model.se else None)
        computed_with |= {
            *(name for name in formula.columns if name not in formula.groupings or name in formula.predictors),
            *names(*map(parse, model.conditions)),
            *(name for asked in model.what_if for name in asked.columns),
            model.weights,
            model.frequency,
            model.exposure,
            *times,
        }
    grouping = [config.by, config.data.unit, *(name for model in config.models for name in model.grouping_columns)]
    ids = [model.score.id for model in config.models if model.score and model.score.id in places]
    grouping += ids
    mentioned = [name for model in config.models for asked in model.what_if for name in asked.mentioned]
    grouping += [survey.strata, survey.clusters] if survey else []
    kinds: dict[str, Kind] = {name: "identifier" for name in grouping if name and name not in computed_with}
    kinds |= {name: spec.type for name, spec in config.variables.items() if spec.type and name not in derived}
    return Wanted(
        places,
        tuple(name for name in (*names(*meanings), *starts, *mentioned) if name not in {*places, *derived}),
        kinds,
        tuple(name for name in (config.by, *ids) if name and name not in computed_with - {config.by}),
        config.variables,
    )


def _declared(config: Config, rows: Sample) -> dict[str, Node]:
    """What `is` says of stored columns. A raw column that the file lacks is recovered from the stored one."""
    declared, columns = {}, rows.columns
    for name, spec in config.variables.items():
        if not spec.stands_for or name not in columns:
            continue
        declared[name] = node = unwrap(parse(spec.stands_for))
        if node == Name(name):
            continue
        with located(config.place("variables", name, "is")):
            if name in names(node) or any(name in names(declared.get(other, Name(other))) for other in names(node)):
                raise InputError(f"'{name}' is defined by way of itself. Write it in raw columns.")
            stored, undone = rows.numbers(Name(name)), invert(node, rows.numbers(Name(name)))
            for absent in (other for other in names(node) if other not in columns):
                if undone is None:
                    raise InputError(f"the data have no '{absent}', and it can't be recovered from '{name}'.")
                columns[absent] = np.asarray(undone)
            if undone is not None and isinstance(raw := columns[names(node)[0]], np.ndarray):
                columns[names(node)[0]] = np.where(np.isnan(raw), undone, raw)
            wrong = disagreements(stored, node, {other: columns[other] for other in names(node)})
            rows.refuse(wrong, f"'{name}' is not {spec.stands_for}", "Correct `is`, or remove it.")
    return declared


def _definitions(
    config: Config, text: str, columns: dict[str, Column], declared: dict[str, Node], derived: dict[str, Node]
) -> dict[str, Node]:
    formula = parse_formula(text)
    known = {name: node for name, node in declared.items() if name in formula.columns}
    for name in formula.predictors:
        # A column derived from other predictors alone can't be held constant while they move.
        node = unwrap(derived.get(name, Constant(1.0)))
        inputs = set(names(node))
        if inputs and inputs <= set(formula.predictors) - {name} and isinstance(columns[name], np.ndarray):
            known.setdefault(name, node)
    categories = [name for name, spec in config.variables.items() if spec.has_levels]
    found = recognise(formula, columns, [*declared, *known, *categories])
    merged = {name: node for name, node in (found | known).items() if node != Name(name)}
    return {name: merged[name] for name in formula.columns if name in merged}
