"""What a config asks of a model beyond its findings: its accuracy, its scores, and totals under a change."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from reportgen.cases.accuracy import Accuracy, accuracy
from reportgen.cases.predictor import Predictor
from reportgen.cases.scores import Batch, Scores, score
from reportgen.cases.what_if import WhatIf, what_if
from reportgen.config.cases import ScoreConfig
from reportgen.config.schema import Config
from reportgen.design.columns import Coded
from reportgen.design.levels import level_code
from reportgen.design.sample import truth
from reportgen.effects.engine import Model
from reportgen.errors import InputError, located
from reportgen.study.dataset import Dataset

BATCH_ROWS = 100_000


@dataclass(frozen=True, eq=False)
class Requests:
    accuracy: Accuracy | None = None
    scores: Scores | None = None
    what_ifs: tuple[WhatIf, ...] = ()

    def __len__(self) -> int:
        return len(self.what_ifs) + bool(self.accuracy) + bool(self.scores)


def requests(config: Config, dataset: Dataset, model: Model, complete: Model | None) -> Requests:
    spec, predictors = model.setup.spec, [Predictor(part) for part in model.parts or [model]]
    if (spec.score or spec.what_if) and not predictors[0].model.meaning.has_level:
        raise InputError(
            "with start and stop times, or so many strata, no one survival curve describes a case. "
            f"Remove {'score' if spec.score else 'what_if'}."
        )
    measured, scores, what_ifs, told = None, None, [], predictors[told_part(model)]
    if config.measures_accuracy(spec):
        with located("holdout" if spec.holdout else "accuracy"):
            measured = accuracy(model, complete, dataset.recipes, config.data)
    for number, typed in enumerate(spec.what_if, 1):
        with located(f"what_if '{typed.name or number}'"):
            what_ifs.append(what_if(predictors, typed, dataset.recipes))
    if spec.score:
        new = dataset.new_rows.get(spec.name)
        empty = Scores(spec.score, told, new is None)
        batches = _own_rows(model, spec.score) if new is None else new
        scores = score(empty, predictors, batches, measured.calibration if measured else None)
    return Requests(measured, scores, tuple(what_ifs))


def told_part(model: Model) -> int:
    """Of several quantities, the one that sentences give: the chosen, top or modelled category, or the middle time."""
    if (typed := model.setup.spec.category) is not None:
        if not (model.outcome.has_categories and model.outcome.levels):
            raise InputError("category is for an ordered or multinomial model. Remove it.")
        return level_code(model.outcome.name, model.outcome.levels, model.setup.spec_of(model.outcome.name), typed)
    if model.cutpoints or model.outcome.durations:
        return len(model.parts) - 1 if model.cutpoints else len(model.parts) // 2
    return model.outcome.modelled if model.parts else 0


def _own_rows(model: Model, spec: ScoreConfig) -> Iterator[Batch]:
    """Each once, however many cases it stands for, and none whose values were imputed."""
    sample = model.setup.sample
    kept = ~np.any([np.zeros(len(sample), bool), *sample.gaps.values()], axis=0)
    kept &= truth(sample, spec.filter) == 1 if spec.filter else True
    kept[1:] &= sample.row_numbers[1:] != sample.row_numbers[:-1]
    positions = np.flatnonzero(kept)
    column = sample.columns[spec.id] if spec.id else sample.row_numbers
    names = pa.array(column.texts, pa.string()) if isinstance(column, Coded) else None
    for rows in np.array_split(positions, len(positions) // BATCH_ROWS + 1):
        if isinstance(column, Coded) and names:
            ids = names.take(pa.array(column.codes[rows], mask=column.codes[rows] < 0))
        else:
            ids = pa.array(column[rows], from_pandas=True).cast(pa.string())
        yield Batch(sample.take(rows), ids.fill_null(""), fitted=rows)
