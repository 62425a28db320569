"""The rows that a model is asked to score, read as its own were."""

import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
import pyarrow as pa

from reportgen.cases.scores import Batch
from reportgen.config.cases import ScoreConfig
from reportgen.config.model import ModelConfig
from reportgen.config.schema import Config
from reportgen.config.source import DataConfig, SourceConfig
from reportgen.data import table as data
from reportgen.data.reading import open_source
from reportgen.design.algebra import invert, resolve
from reportgen.design.columns import Array, Coded, Column, Level, codes_among, column_of, level_text
from reportgen.design.derived import Recipe, behind, with_derived
from reportgen.design.evaluate import is_text
from reportgen.design.sample import Sample, truth
from reportgen.errors import InputError
from reportgen.syntax.formula import parse_formula
from reportgen.syntax.parser import parse
from reportgen.syntax.tree import Name, Node, names

_OF_DATA = re.compile(rf"`data`|\bdata(?=\.(?:{'|'.join(SourceConfig.model_fields)})\b)")


@dataclass(frozen=True, eq=False)
class Origin:
    """How the model's own columns came about."""

    columns: Mapping[str, Column]  # as in the file
    kinds: Mapping[str, data.Kind]
    recipes: tuple[Recipe, ...]


def new_rows(
    config: Config,
    index: int,
    origin: Origin,
    stored: Mapping[str, Node],
    frame: pd.DataFrame | None,
    parameters: Mapping[str, str],
) -> Iterable[Batch]:
    """The source is opened now, so that a wrong path does not wait for the fit. Its rows are read as they are scored,
    unless they must first be shared among groups."""
    model, place = config.models[index], config.place("models", index, "score")
    assert model.score
    spec = model.score
    own = [Recipe(name, node, node, False) for name, text in spec.derive.items() for node in [parse(text)]]
    required, optional = _columns(model, config, stored)
    required += names(parse(spec.filter or "1"))
    # A raw column may be absent where a stored one, such as its log, gives it back.
    undone = {names(node)[0]: name for name, node in stored.items() if invert(node, 1.0) is not None}
    optional += [*(raw for raw in required if raw in undone), *undone.values()]
    needed, recipes = behind([name for name in required if name not in undone], [*own, *origin.recipes])
    optional += [name for recipe in recipes for name in names(recipe.node)]  # what a lag is of, in these rows too
    further, more_recipes = behind(optional, [*own, *origin.recipes])
    kinds = {name: origin.kinds.get(name, "numeric") for name in (*needed, *further)}
    optional_only = tuple(name for name in further if name not in needed)
    wanted = data.Wanted(dict.fromkeys(needed, place), optional_only, kinds, (config.by or "",), config.variables)
    with _as_score(place):
        source = open_source(_as_data(spec, config.data), wanted, frame=frame, parameters=parameters)
    recipes = [recipe for recipe in (*own, *origin.recipes) if recipe in (*recipes, *more_recipes)]

    def batches() -> Iterator[Batch]:
        with _as_score(place):
            for read in source.batches(spec.id):
                rows = _with_raw(_as_sample(read.table, origin, recipes), undone, stored, required)
                yield _batch(read, rows, spec, [config.data.filter, model.filter])

    return list(batches()) if config.by else batches()


def of_group(batches: Iterable[Batch], by: str, group: Level) -> list[Batch]:
    """By the exact value, since two clients' names may differ only by case."""

    def members(column: Column) -> Array:
        if isinstance(column, Coded):
            return np.flatnonzero(column.spread([level == group for level in column.levels]) == 1)
        return np.flatnonzero(column == group)

    return [batch.take(members(batch.rows.columns[by])) for batch in batches]


def _as_data(spec: ScoreConfig, fitted: DataConfig) -> DataConfig:
    """What a value means must not differ between the two sources, unless the config says so."""
    inherited = {"missing", "time_zone", *(["url"] if spec.query else [])} - spec.model_fields_set
    return fitted.model_copy(update={key: getattr(spec, key) for key in SourceConfig.model_fields.keys() - inherited})


def _columns(model: ModelConfig, config: Config, stored: Mapping[str, Node]) -> tuple[list[str], list[str]]:
    """Those that a row must have, and those that it may."""
    formula = parse_formula(model.formula)
    inputs = names(*(resolve(factor, stored) for factor in formula.factors), *filter(None, [formula.offset]))
    required = [*inputs, *formula.strata, *model.absorb, *filter(None, [model.exposure, config.by])]
    conditions = (parse(text) for text in (config.data.filter, model.filter) if text)
    return required, [*formula.groupings, *filter(None, [model.weights]), *names(*conditions)]


@contextmanager
def _as_score(place: str) -> Iterator[None]:
    """The readers' advice speaks of `data`."""
    try:
        yield
    except InputError as error:
        message = _OF_DATA.sub(lambda found: found[0].replace("data", "score"), str(error))
        raise InputError(message if message.startswith(place) else f"{place}: {message}") from None


def _as_sample(table: data.DataTable, origin: Origin, recipes: Iterable[Recipe]) -> Sample:
    columns = {name: _aligned(column_of(table, name), origin.columns.get(name)) for name in map(str, table.frame)}
    rows = Sample(columns, table.frame.index.to_numpy())
    for recipe in recipes:
        rows = with_derived(rows, [recipe] if rows.columns.keys() >= set(recipe.needs) else [])
    return rows


def _aligned(column: Column, known: Column | None) -> Column:
    """With the model's levels and then any others, so that an expression means the same whichever rows there are."""
    if not (isinstance(column, Coded) and isinstance(known, Coded)):
        return column
    codes = codes_among(replace(column, codes=np.arange(len(column.levels))), known)
    unseen = [column.levels[code] for code in np.flatnonzero(codes < 0)]
    codes[codes < 0] = len(known.levels) + np.arange(len(unseen))
    extra = (level_text(level) if is_text(known) else np.inf if isinstance(level, str) else level for level in unseen)
    labels = (*known.labels, *map(level_text, unseen)) if known.labels else ()
    return Coded(np.append(codes, -1)[column.codes], (*known.levels, *extra), labels, known.ordered)


def _with_raw(rows: Sample, undone: Mapping[str, str], stored: Mapping[str, Node], required: list[str]) -> Sample:
    for raw in (raw for raw in required if raw not in rows.columns):
        if (name := undone[raw]) not in rows.columns:
            raise InputError(f"the rows have no column '{raw}' or '{name}'. Add one.")
        rows = rows.with_columns({raw: np.asarray(invert(stored[name], rows.numbers(Name(name))))})
    return rows


def _batch(read: data.Batch, rows: Sample, spec: ScoreConfig, filters: Iterable[str | None]) -> Batch:
    ids = pa.array(rows.row_numbers).cast(pa.string()) if read.ids is None else read.ids
    unreadable = {name: np.isin(rows.row_numbers, list(cells)) for name, cells in read.unreadable.items()}
    checked = [text for text in filters if text and rows.columns.keys() >= set(names(parse(text)))]
    unfiltered = np.any([truth(rows, text) == 0 for text in checked], axis=0) if checked else None
    batch = Batch(rows, ids, read.table.source, unreadable, unfiltered)
    return batch.take(np.flatnonzero(truth(rows, spec.filter) == 1)) if spec.filter else batch
