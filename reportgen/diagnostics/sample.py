"""Checks on the rows and columns that a model was given."""

from collections.abc import Iterable, Iterator, Mapping, Sequence

import numpy as np

from reportgen.config.variable import UNDESCRIBED
from reportgen.data.table import SuspectCode
from reportgen.design.columns import categorical
from reportgen.design.variables import Variable
from reportgen.diagnostics.note import Labels, Note, Share, Value, labels
from reportgen.effects.engine import Model
from reportgen.models.scales import UNITS
from reportgen.syntax.tree import Name, shortened, show

EVENTS_PER_COEFFICIENT = 10
SKEWNESS = 3


def sample_notes(model: Model, suspects: Iterable[SuspectCode]) -> Iterator[Note]:
    sample = model.setup.sample
    if lost := sample.lost:
        count = sum(drop.rows for drop in lost)
        total, only_gaps = count + len(sample), all(drop.cause == "missing" for drop in lost)
        facts = {"rows": count, "total": total, "share": Share(count / total), "causes": lost}
        facts["filtered"] = any(drop.cause == "filter" and drop not in lost for drop in sample.dropped)
        facts["alone"] = labels(lost[0].subject) if [drop.cause for drop in lost] == ["singleton"] else None
        yield Note(
            "rows_dropped",
            facts | {"missing": Labels(tuple(drop.subject for drop in lost), either=True) if only_gaps else None},
        )
    for name, node in model.setup.definitions.items():
        yield Note("stored_column", {"column": name, "meaning": show(shortened(node), str)})
    for group in model.design.categories:
        yield Note("stored_column", {"columns": labels(*group)}, variant="category")
    for suspect in suspects:
        values = sample.columns[suspect.column] if suspect.column in model.setup.spec.columns else None
        if isinstance(values, np.ndarray) and (rows := int(np.count_nonzero(values == suspect.value))):
            facts = {"column": suspect.column, "value": f"{suspect.value:.12g}", "rows": rows}
            yield Note("suspected_missing_code", facts, about=suspect.column)
    yield from _thin_groups(model)
    yield from _skewness(model)
    yield from _few_events(model)


def merged_spellings(model: Model, merged: Mapping[str, Mapping[str, Sequence[str]]]) -> Iterator[Note]:
    for name in (name for name in model.setup.spec.columns if name in merged):
        present = categorical(model.setup.sample.columns[name]).levels
        if levels := [level for level in merged[name] if level in present]:
            facts = {"variable": labels(name), "level": levels[0], "spelling": merged[name][levels[0]][0]}
            yield Note("merged_spellings", facts, about=name)


def _thin_groups(model: Model) -> Iterator[Note]:
    for name, variable in model.variables.items():
        if not variable.levels:
            if not variable.logged and variable.spec.step > variable.high - variable.low:
                ends = {"low": Value(variable, variable.low), "high": Value(variable, variable.high)}
                yield Note("step_beyond_data", {"variable": labels(name), **ends}, about=name)
        elif model.outcome.trials:
            continue  # one row may hold many trials
        elif len(variable.levels) > max(model.count / 3, 15):
            facts = {"variable": labels(name), "levels": len(variable.levels), "rows": model.count}
            yield Note("id_as_category", facts, about=name)
        elif len(alone := np.flatnonzero(variable.counts == 1)):
            facts = {
                "variable": labels(name),
                "levels": [Value(variable, int(code)) for code in alone],
                "count": len(alone),
            }
            yield Note("one_row_group", facts, about=name)


def _skewness(model: Model) -> Iterator[Note]:
    """A hint to consider a log, which is never applied because it changes what is estimated."""
    outcome = model.outcome
    could_log = model.scale == UNITS and isinstance(outcome.fitted, Name) and outcome.values.min() >= 0
    if could_log and (skew := Variable(outcome.name, outcome.values, None, UNDESCRIBED).skewness) > SKEWNESS:
        yield Note("skewness", {"variable": labels(outcome.name), "skewness": skew}, variant="outcome")
    for name, variable in model.variables.items():
        as_is = all(
            f.source == Name(name) for t in model.design.terms_of[name] for f in t.factors if name in f.variables
        )
        if as_is and not variable.levels and variable.low > 0 and (skew := variable.skewness) > SKEWNESS:
            yield Note("skewness", {"variable": labels(name), "skewness": skew}, about=name, variant="predictor")


def _few_events(model: Model) -> Iterator[Note]:
    if model.meaning.is_chance or model.outcome.durations:
        trials, values = model.setup.sample.weights if model.outcome.trials else 1, model.outcome.values
        events = round(min(np.sum(trials * side) for side in (values, 1 - values)[: 1 + model.meaning.is_chance]))
        events = int(np.bincount(model.outcome.whole).min()) if model.is_one_of_many else events
        coefficients = int(np.count_nonzero(~model.fit.aliased))
        slopes = coefficients - (model.design.has_intercept and not model.fit.aliased[0])
        if events < EVENTS_PER_COEFFICIENT * max(slopes, 1):
            kind = {"timed": bool(model.outcome.durations), "several": model.is_one_of_many}
            yield Note("few_events", {"events": events, "coefficients": coefficients} | kind)
