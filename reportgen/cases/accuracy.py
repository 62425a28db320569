"""How well a model does on rows that it was not fitted to. Each fit learns everything afresh from its own rows."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal, NamedTuple

import numpy as np
import pandas as pd

from reportgen.cases import calibration, measures
from reportgen.cases.calibration import Calibration
from reportgen.cases.folds import Folds, folds_of
from reportgen.cases.inputs import inputs_of
from reportgen.cases.measures import Measures
from reportgen.cases.predictor import Predictor, has_range
from reportgen.config.source import DataConfig
from reportgen.design.columns import Array, as_coded, codes_among, crossed, is_missing
from reportgen.design.derived import Recipe, behind, relearnt
from reportgen.design.sample import Sample
from reportgen.effects.engine import Model
from reportgen.errors import InputError
from reportgen.syntax.tree import Name

FEWEST_TESTED = 10


class Tested(NamedTuple):
    """Held-out rows. For an outcome with categories, `actual`, `estimate` and `naive` have a line for each."""

    rows: Array  # among the model's
    fold: Array
    actual: Array
    estimate: Array
    naive: Array
    missed: Array  # by the model's own range for a single case
    eta: Array
    error: Array  # in spreads of a single case


class Guess(NamedTuple):
    """The naive one is the average of the fitted rows: of a case's own `group`, and in its last period of `time`."""

    group: str = ""
    time: str = ""


@dataclass(frozen=True, eq=False)
class Accuracy:
    model: Model  # under imputation, that of the complete rows
    folds: Folds
    guess: Guess = Guess()  # noqa: RUF009 (a tuple can't be changed)
    tested: Tested | None = None  # unless too few rows could be
    measures: Measures = field(default_factory=dict)
    calibration: Calibration | None = None

    @property
    def kind(self) -> Literal["amount", "chance", "category", "duration"]:
        outcome = self.model.outcome
        if outcome.durations or outcome.has_categories:
            return "duration" if outcome.durations else "category"
        return "chance" if outcome.meaning.is_chance else "amount"

    @property
    def count(self) -> int:
        return len(self.tested.rows) if self.tested else 0

    @property
    def untested(self) -> int:
        """Held-out rows that have a level the other rows lack, or whose fit failed."""
        return sum(len(test) for _, test in self.folds.splits) - self.count

    @property
    def rarer_outcomes(self) -> float:
        """The events or the non-events among the tested rows, whichever are fewer."""
        if not self.tested or self.kind in ("amount", "category"):
            return self.count
        events = float(self.model.outcome.values[self.tested.rows] @ self.trials)
        return events if self.kind == "duration" else min(events, self.trials.sum() - events)

    @property
    def beats_naive(self) -> bool:
        """By more than two standard errors."""
        if not (tested := self.tested):
            return False
        if self.kind in ("chance", "duration"):
            share, rarer = self.measures.get("auc", self.measures.get("concordance", 0)), self.rarer_outcomes
            others = self.trials.sum() - rarer if self.kind == "chance" else np.inf
            return bool(rarer and share - 0.5 > 2 * np.sqrt((1 / rarer + 1 / others) / 12))
        own, naive = (np.abs(np.atleast_2d(guess - tested.actual)) for guess in (tested.estimate, tested.naive))
        gain = np.sum(naive**2 - own**2 if self.kind == "category" else naive - own, axis=0)
        return bool(gain.mean() > 2 * gain.std() / np.sqrt(len(gain)))

    @property
    def is_biased(self) -> bool:
        """Whether the estimates ran clearly and materially high or low, as where the level has moved since."""
        if not (tested := self.tested) or self.kind not in ("amount", "chance"):
            return False
        logged = self.model.meaning.log_unit
        errors = np.log(tested.estimate / tested.actual) if logged else tested.estimate - tested.actual
        material = 0.2 * (self.measures["rate"] if self.kind == "chance" else np.abs(errors).mean())
        clear = abs(errors.mean()) > max(3 * errors.std() / np.sqrt(len(errors)), material)
        return bool(clear and errors.mean() * self.measures["mean_error"] > 0)

    @property
    def trials(self) -> Array:
        return self.model.trials[self.tested.rows if self.tested else slice(0)]


def accuracy(model: Model, complete: Model | None, recipes: Sequence[Recipe], data: DataConfig) -> Accuracy:
    """An imputed value has learnt from its own row's outcome, so only `complete` rows can be tested fairly."""
    own = complete or model
    found = Accuracy(own, folds_of(own, data.time))
    found = replace(found, guess=_guess(found, data))
    parts = [] if own.setup.sample.draws else list(_each_fold(found, behind(own.setup.spec.columns, recipes)[1]))
    if sum(len(part.rows) for part in parts) < (1 if found.folds.scheme == "holdout" else FEWEST_TESTED):
        return found
    tested = Tested(*(np.concatenate(each, axis=-1) for each in zip(*parts, strict=True)))
    found = replace(found, tested=tested)
    found = replace(found, measures=_measures(found, tested))
    return _with_coverage(found, model, tested) if has_range(own) else found


def _each_fold(found: Accuracy, recipes: Sequence[Recipe]) -> Iterator[Tested]:
    setup, folds = found.model.setup, found.folds
    for number, (fit, test) in enumerate(folds.splits):
        try:
            rows = relearnt(setup.sample, recipes, fit)
            yield _tested(found, Model.fitted(setup.of_rows(rows.take(fit))), rows.take(test), test, number)
        except InputError as error:
            if folds.scheme == "holdout":
                raise InputError(f"without those rows, {error}") from None


def _tested(found: Accuracy, fitted: Model, rows: Sample, positions: Array, fold: int) -> Tested:
    inputs, faults = inputs_of(fitted, rows)
    predictor, whole = Predictor(fitted), found.model
    forecast, estimate, actual = predictor.forecast(inputs), None, whole.outcome.observed[positions]
    naive = _naive(found.guess, fitted, rows) * (np.exp(inputs.offset) if fitted.setup.exposure else 1)
    if found.kind == "category":
        if [part.outcome.key for part in fitted.parts] != [part.outcome.key for part in whole.parts]:
            raise InputError("a category of the outcome has no rows.")
        estimate = np.array([Predictor(part).estimates(inputs) for part in fitted.parts])
        actual = np.array([part.outcome.values[positions] for part in whole.parts])
        naive = np.outer([part.observed() for part in fitted.parts], np.ones(len(rows)))
    error = (whole.outcome.values[positions] - forecast.eta) / forecast.spread
    low, high = predictor.single(forecast)
    each = Tested(
        positions,
        np.full(len(rows), fold),
        actual,
        forecast.estimate if estimate is None else estimate,
        naive,
        (whole.outcome.observed[positions] < low) | (whole.outcome.observed[positions] > high),
        forecast.eta,
        error,
    )
    known = np.isfinite(forecast.estimate) & ~np.any([*faults.values()], axis=0)
    return Tested(*(part[..., known] for part in each))


def _guess(found: Accuracy, data: DataConfig) -> Guess:
    """For a series or for groups, the overall average would be too easy to beat."""
    model, columns = found.model, found.model.setup.sample.columns
    if found.kind != "amount":
        return Guess()
    time = data.time if data.time and not is_missing(columns[data.time]).any() else ""
    times = model.setup.sample.numbers(Name(time)) if time else None
    ahead = times is not None and all(times[fit].max() < times[test].min() for fit, test in found.folds.splits)
    groups = (name for name in (data.unit, *model.problem.absorb) if name and name != data.time)
    return Guess(next(groups, ""), time if ahead else "")


def _naive(guess: Guess, fitted: Model, rows: Sample) -> Array:
    sample = fitted.setup.sample
    times = sample.numbers(Name(guess.time)) if guess.time else np.zeros(fitted.count)
    overall = fitted.observed(times == times.max())
    if not guess.group:
        return np.full(len(rows), overall)
    groups = as_coded(sample.columns[guess.group])
    last = np.flatnonzero((times == pd.Series(times).groupby(groups.codes).transform("max")) & (groups.codes >= 0))
    sizes = sample.numbers(fitted.setup.exposure)[last] if fitted.setup.exposure else 1
    totals, counts = (
        np.bincount(groups.codes[last], fitted.shares[last] * each, len(groups.levels))
        for each in (fitted.outcome.values[last], sizes)
    )
    with np.errstate(all="ignore"):
        means = np.exp(totals / counts * fitted.meaning.log_unit) if fitted.meaning.log_unit else totals / counts
    return np.nan_to_num(np.append(means, np.nan)[codes_among(rows.columns[guess.group], groups)], nan=overall)


def _measures(found: Accuracy, tested: Tested) -> Measures:
    outcome, strata = found.model.outcome, found.model.problem.strata
    if outcome.durations:
        sets = crossed([tested.fold, *(column[tested.rows] for column in strata.values())]).codes
        return measures.of_durations(outcome.durations, outcome.values, tested.rows, tested.eta, sets)
    if found.kind == "chance":
        return measures.of_chances(tested.actual, found.trials, tested.estimate, tested.naive)
    measure = measures.of_categories if found.kind == "category" else measures.of_amounts
    return measure(tested.actual, tested.estimate, tested.naive)


def _with_coverage(found: Accuracy, model: Model, tested: Tested) -> Accuracy:
    if not (ranged := np.isfinite(tested.error)).any():
        return found
    errors, missed = tested.error[ranged], tested.missed[ranged]
    inputs = inputs_of(model, found.model.setup.sample.take(tested.rows[ranged]))[0]
    features, plain = calibration.features_of(inputs, tested.eta[ranged]), 1 - float(missed.mean())
    if not model.meaning.additive or (by := calibration.failing(model, missed, features)) is None:
        return replace(found, measures=found.measures | {"coverage": plain})
    coverages = {"coverage": calibration.coverage(model, errors, features, by), "uncalibrated_coverage": plain}
    fitted = calibration.calibrated(model, errors, features, by)
    return replace(found, measures=found.measures | coverages, calibration=fitted)
