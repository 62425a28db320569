"""How well a model does on rows that it was not fitted to. Each fit learns everything afresh from its own rows."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal, NamedTuple

import numpy as np

from reportgen.cases import calibration, measures
from reportgen.cases.calibration import Calibration
from reportgen.cases.folds import Folds, folds_of
from reportgen.cases.inputs import inputs_of
from reportgen.cases.measures import Measures
from reportgen.cases.predictor import Predictor
from reportgen.design.columns import Array, crossed
from reportgen.design.derived import Recipe, behind, relearnt
from reportgen.design.sample import Sample
from reportgen.effects.cases import has_single
from reportgen.effects.engine import Model
from reportgen.errors import InputError

FEWEST_TESTED = 10


class Tested(NamedTuple):
    """Held-out rows. For an outcome with categories, `actual`, `estimate` and `naive` have a line for each."""

    rows: Array  # among the model's
    fold: Array
    actual: Array
    estimate: Array
    naive: Array  # the average of the rows fitted, or of their last period
    eta: Array
    error: Array  # in spreads of a single case
    critical: Array  # the spreads to either end of its range


@dataclass(frozen=True, eq=False)
class Accuracy:
    model: Model  # under imputation, that of the complete rows
    folds: Folds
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


def accuracy(model: Model, complete: Model | None, recipes: Sequence[Recipe], time: str | None) -> Accuracy:
    """An imputed value has learnt from its own row's outcome, so only `complete` rows can be tested fairly."""
    own = complete or model
    found = Accuracy(own, folds_of(own, time))
    parts = [] if own.setup.sample.draws else list(_each_fold(found, behind(own.setup.spec.columns, recipes)[1]))
    if sum(len(part.rows) for part in parts) < (1 if found.folds.scheme == "holdout" else FEWEST_TESTED):
        return found
    tested = Tested(*(np.concatenate(each, axis=-1) for each in zip(*parts, strict=True)))
    found = replace(found, tested=tested)
    found = replace(found, measures=_measures(found, tested))
    return _with_coverage(found, model, tested) if has_single(own) else found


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
    recent = _last_period(found, fitted)
    naive = np.full(len(rows), fitted.observed(recent)) * (np.exp(inputs.offset) if fitted.setup.exposure else 1)
    if found.kind == "category":
        if [part.outcome.key for part in fitted.parts] != [part.outcome.key for part in whole.parts]:
            raise InputError("a category of the outcome has no rows.")
        estimate = np.array([Predictor(part).estimates(inputs) for part in fitted.parts])
        actual = np.array([part.outcome.values[positions] for part in whole.parts])
        naive = np.outer([part.observed(recent) for part in fitted.parts], np.ones(len(rows)))
    error = (whole.outcome.values[positions] - forecast.eta) / forecast.spread
    each = Tested(
        positions,
        np.full(len(rows), fold),
        actual,
        forecast.estimate if estimate is None else estimate,
        naive,
        forecast.eta,
        error,
        np.full(len(rows), predictor.critical),
    )
    known = np.isfinite(forecast.estimate) & ~np.any([*faults.values()], axis=0)
    return Tested(*(part[..., known] for part in each))


def _last_period(found: Accuracy, fitted: Model) -> Array | slice:
    """In a series, the average of all earlier rows would be too easy to beat."""
    if found.folds.scheme != "time" or found.kind != "amount":
        return slice(None)
    periods = fitted.setup.sample.times(found.folds.column)
    return periods.codes == np.argmax(periods.levels)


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
    errors, missed = tested.error[ranged], np.abs(tested.error[ranged]) > tested.critical[ranged]
    inputs = inputs_of(model, found.model.setup.sample.take(tested.rows[ranged]))[0]
    features, plain = calibration.features_of(inputs, tested.eta[ranged]), 1 - float(missed.mean())
    if (by := calibration.failing(model, missed, features)) is None:
        return replace(found, measures=found.measures | {"coverage": plain})
    coverages = {"coverage": calibration.coverage(model, errors, features, by), "uncalibrated_coverage": plain}
    fitted = calibration.calibrated(model, errors, features, by)
    return replace(found, measures=found.measures | coverages, calibration=fitted)
