"""How strong an unmeasured confounder would have to be to erase a comparison, beside the strongest measured control."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from reportgen.design.columns import Array
from reportgen.effects.engine import Effect, Model
from reportgen.effects.moves import natural_moves, settings
from reportgen.errors import InputError
from reportgen.models.links import IDENTITY


@dataclass(frozen=True)
class Robustness:
    """Cinelli and Hazlett (2020). Each number is a share of the variation that all else in the model leaves."""

    value: float
    exposure: str  # the predictor, or its instrument
    control: str = ""
    of_exposure: float = 0.0
    of_outcome: float = 0.0

    @property
    def control_suffices(self) -> bool:
        """Whether a confounder with the control's two shares could bias the estimate by as much as it is."""
        return self.of_exposure * self.of_outcome * (1 - self.value) >= self.value**2 * (1 - self.of_exposure)


@dataclass(frozen=True)
class EValue:
    """VanderWeele and Ding (2017), from the ratio of average predictions."""

    value: float
    of_interval: float
    control: str = ""
    of_control: float = 1.0  # the E-value of the shift that the control makes
    of_absence: bool = False  # the ratio is of the chances that a common outcome does not occur

    @property
    def control_suffices(self) -> bool:
        return self.of_control >= self.value


Fragility = Robustness | EValue


def fragility(model: Model, effect: Effect) -> Fragility | None:
    if not effect.estimate.std_error > 0 or not model.fit.df_residual:
        return None
    if effect.variable in model.setup.raw(tuple(model.setup.spec.instruments)):
        return _of_reduced_form(model)
    if model.problem.instruments:
        return None
    if model.meaning.link is IDENTITY:
        return _robustness(model, effect) if model.fit.least_squares else None
    return _e_value(model, effect)


def _controls(model: Model, name: str, gradient: Array) -> Iterator[tuple[str, Array, Array]]:
    """For each control, the comparison and the fit in the directions that only it adds to the model."""
    alone = any(term.variables == (name,) for term in model.design.terms)
    own = {name, *model.design.siblings.get(name, ()), *(() if alone else model.design.partners(name))}
    for control in (control for control in model.variables if control not in own):
        basis, fitted = model.fit.apart([column for term in model.design.terms_of[control] for column in term.columns])
        yield control, model.fit.padded(gradient) @ model.fit.covariance.back @ basis, fitted


def _robustness(model: Model, effect: Effect) -> Robustness | None:
    fit, gradient = model.fit, model.gradient(effect.at, effect.moves)
    unexplained, variance = (
        fit.statistics["sigma"] ** 2 * fit.df_residual,
        np.sum((gradient @ fit.covariance.back) ** 2),
    )
    if not (strength := (gradient @ fit.beta) ** 2 / variance) < 1e12 * unexplained:  # a perfect fit
        return None
    strength /= unexplained  # Cohen's f²
    found = Robustness(float(np.sqrt(strength**2 + 4 * strength) - strength) / 2, effect.variable)
    shares = [
        (control, float(along @ along / variance), float(fitted @ fitted / (fitted @ fitted + unexplained)))
        for control, along, fitted in _controls(model, effect.variable, gradient)
    ]
    if not shares:
        return found
    control, of_exposure, of_outcome = max(shares, key=lambda row: row[1] * row[2] / max(1 - row[1], 1e-12))
    return replace(found, control=control, of_exposure=of_exposure, of_outcome=of_outcome)


def _of_reduced_form(model: Model) -> Robustness | None:
    """An instrumented estimate is zero exactly when its one instrument has no link with the outcome."""
    setup, instruments = model.setup, model.problem.instruments
    if not instruments or len(instruments.variables) != 1 or instruments.width != 2:
        return None
    terms = tuple(term.written for term in model.design.terms if term.start not in model.problem.endogenous)
    formula = replace(setup.formula, terms=terms).plus(*setup.spec.instrument_terms)
    try:
        reduced = Model.fitted(replace(setup, formula=formula, spec=setup.spec.model_copy(update={"instruments": {}})))
    except InputError:
        return None
    [name] = instruments.variables
    return _robustness(reduced, reduced.effect({}, natural_moves(reduced.variables[name])[:1]))


def _e_value(model: Model, effect: Effect) -> EValue | None:
    share = float(model.shares @ model.outcome.values)

    def of(log_ratio: float) -> float:
        ratio = np.exp(min(abs(model.meaning.as_risk(log_ratio, share)), 300))
        return float(ratio + np.sqrt(ratio * (ratio - 1)))

    # A ratio of two near certainties is close to 1 however strong the link.
    absence = model.scale.bends and model.observed() > 0.5
    gradient, value = _log_ratio(model, effect, absence)
    if not 0 < (found := model.fit.estimate(gradient, value)).std_error < np.inf:
        return None
    shifts = {
        control: of(float(along @ fitted)) for control, along, fitted in _controls(model, effect.variable, gradient)
    }
    control = max(shifts, key=shifts.__getitem__, default="")
    nearest = min(abs(found.low), abs(found.high)) if found.direction else 0.0
    return EValue(of(found.value), of(nearest), control, shifts.get(control, 1.0), absence)


def _log_ratio(model: Model, effect: Effect, absence: bool) -> tuple[Array, float]:
    """Of the average predictions after and before a move, with its gradient."""
    if not model.scale.through:
        return (contrast := model.gradient(effect.at, effect.moves)), float(contrast @ model.fit.beta)
    gradient, value = np.zeros(()), 0.0
    for weight, changed in settings(model.design, model.rows, effect.at, effect.moves):
        own, mean = model.average([(1.0, changed)])
        own, mean = (-own, 1 - mean) if absence else (own, mean)
        gradient, value = gradient + np.mean(weight) * own / mean, value + np.mean(weight) * np.log(mean)
    return gradient, float(value)
