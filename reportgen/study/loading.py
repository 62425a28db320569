"""The columns that a config needs, read once, with derived ones added."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from reportgen.config.schema import Config
from reportgen.data.reading import open_source
from reportgen.data.table import Kind, SuspectCode, Wanted
from reportgen.design.algebra import invert
from reportgen.design.columns import Coded, Column, categorical, column_of, is_missing, level_text, moment
from reportgen.design.evaluate import evaluate
from reportgen.design.sample import Sample, filtered
from reportgen.design.stored import disagreements, recognise
from reportgen.errors import InputError, located, suggestion
from reportgen.syntax.formula import parse_formula
from reportgen.syntax.parser import parse
from reportgen.syntax.tree import Name, Node, names, unwrap


@dataclass(frozen=True, eq=False)
class Dataset:
    rows: Sample  # after data.filter
    source: str
    digest: str
    labels: dict[str, str] = field(default_factory=dict)
    dates: frozenset[str] = frozenset()
    suspects: tuple[SuspectCode, ...] = ()
    definitions: dict[str, dict[str, Node]] = field(default_factory=dict)  # of each model's stored columns
    remarks: tuple[str, ...] = ()  # for the terminal

    def split(self, by: str) -> dict[str, np.ndarray]:
        """The positions of each group's rows. Rows with no value are in none."""
        column, known = self.rows.columns[by], np.flatnonzero(~is_missing(self.rows.columns[by]))
        groups = categorical(column[known])
        titles = groups.labels or [
            str(moment(float(x)).date()) if by in self.dates else level_text(x) for x in groups.levels
        ]
        parts = np.split(known[np.argsort(groups.codes, kind="stable")], np.cumsum(np.bincount(groups.codes))[:-1])
        return dict(zip(titles, parts, strict=False))

    def only(self, positions: np.ndarray) -> "Dataset":
        """One group's rows, with no trace of the others."""
        return replace(self, rows=replace(self.rows.take(positions), dropped=()))


def load(config: Config, frame: pd.DataFrame | None = None, parameters: Mapping[str, str] | None = None) -> Dataset:
    wanted = _wanted(config)
    source = open_source(config.data, wanted, frame=frame, parameters=parameters or {})
    # The columns behind stored ones are picked from the first rows, so that the rest of a wide file is never read.
    preview: dict[str, Column] = {str(name): values.to_numpy() for name, values in source.preview().items()}
    formulas = dict.fromkeys(parse_formula(model.formula) for model in config.models)
    behind = names(*(node for formula in formulas for node in recognise(formula, preview, hasty=True).values()))
    table = source.read(extra=[name for name in behind if name not in wanted.columns])
    columns = {str(name): column_of(table, str(name)) for name in table.frame}
    dates = frozenset(
        name for name in columns if table.frame[name].dtype.kind == "M" and name not in config.data.derive
    )
    everything = Sample(columns, table.frame.index.to_numpy())
    for name, text in config.data.derive.items():
        with located(config.place("data", "derive", name)):
            columns[name] = _derived(parse(text), everything, config.variable(name).type == "categorical")
    declared = _declared(config, everything)
    definitions = {model.name: _definitions(config, model.formula, columns, declared) for model in config.models}
    for name in config.variables:
        known = {other.casefold() for other in (*columns, *source.names)}
        if name.casefold() not in known:
            hint = suggestion(name, [*columns, *source.names])
            raise InputError(f"{config.place('variables', name)}: {table.source} has no column '{name}'. {hint}")
    with located(config.place("data", "filter")):
        rows = filtered(everything, config.data.filter) if config.data.filter else everything
    return Dataset(rows, table.source, table.digest, table.labels, dates, table.suspects, definitions, table.remarks)


def _wanted(config: Config) -> Wanted:
    places: dict[str, str] = {}
    derived: set[str] = set()

    def need(columns: tuple[str | None, ...], *path: str | int) -> None:
        places.update({name: config.place(*path) for name in columns if name and name not in {*derived, *places}})

    for name, text in config.data.derive.items():
        need(names(parse(text)), "data", "derive", name)
        derived.add(name)
    need(names(parse(config.data.filter or "1")), "data", "filter")
    need((config.data.time,), "data", "time")
    need((config.by,), "by")
    for index, model in enumerate(config.models):
        need(parse_formula(model.formula).columns, "models", index, "formula")
        need(model.filter_columns, "models", index, "filter")
        need(model.columns, "models", index)
    meanings = [parse(spec.stands_for) for name, spec in config.variables.items() if spec.stands_for and name in places]
    starts = [model.did.start for model in config.models if model.did and model.did.start]
    computed_with = {
        *names(*map(parse, filter(None, [*config.data.derive.values(), config.data.filter]))),
        config.data.time,
    }
    for model in config.models:
        times = (model.did.time if model.did else None, model.se.newey_west if model.se else None)
        computed_with |= {
            *parse_formula(model.formula).columns,
            *model.filter_columns,
            model.weights,
            model.exposure,
            *times,
        }
    grouping = [config.by, *(name for model in config.models for name in model.grouping_columns)]
    kinds: dict[str, Kind] = {name: "identifier" for name in grouping if name and name not in computed_with}
    kinds |= {name: spec.type for name, spec in config.variables.items() if spec.type and name not in derived}
    return Wanted(
        places,
        tuple(name for name in (*names(*meanings), *starts) if name not in places),
        kinds,
        (config.by,) if config.by else (),
        config.variables,
    )


def _derived(node: Node, rows: Sample, as_category: bool) -> Column:
    with np.errstate(all="ignore"):
        result = evaluate(node, rows.columns.__getitem__)
    if not names(node):
        raise InputError("this names no column, so it would be the same in every row.")
    if isinstance(result, Coded):
        return result
    # A failed log or root must not pass for a missing value, so it becomes infinite and is refused if it is used.
    present = ~np.any([is_missing(rows.columns[name]) for name in names(node)], axis=0)
    result = np.where(np.isnan(result) & present, np.inf, result)
    if not as_category:
        return result
    codes, levels = pd.factorize(result, sort=True)
    return Coded(codes, tuple(levels.tolist()))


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


def _definitions(config: Config, text: str, columns: dict[str, Column], declared: dict[str, Node]) -> dict[str, Node]:
    formula = parse_formula(text)
    known = {name: node for name, node in declared.items() if name in formula.columns}
    for name in formula.predictors:
        # A column derived from other predictors alone can't be held constant while they move.
        node = unwrap(parse(config.data.derive.get(name, "1")))
        inputs = set(names(node))
        if (
            inputs
            and name not in inputs
            and inputs <= set(formula.predictors)
            and isinstance(columns[name], np.ndarray)
        ):
            known.setdefault(name, node)
    categories = [name for name, spec in config.variables.items() if spec.has_levels]
    found = recognise(formula, columns, [*declared, *known, *categories])
    merged = {name: node for name, node in (found | known).items() if node != Name(name)}
    return {name: merged[name] for name in formula.columns if name in merged}
