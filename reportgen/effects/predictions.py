"""Predictions for scenarios, with confidence and prediction intervals."""

from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import product

import numpy as np

from reportgen.design.algebra import invert
from reportgen.design.columns import Array, categorical, thinned, typed_number
from reportgen.design.dates import typed_as
from reportgen.design.evaluate import numbers
from reportgen.design.levels import level_code
from reportgen.effects.cases import Cases, Groups, cases_of, has_single, means_of, smearing
from reportgen.effects.engine import Model
from reportgen.effects.moves import At
from reportgen.errors import InputError, listing, located, suggestion
from reportgen.models.estimate import NOT_ESTIMABLE, Estimate, critical_value, interval
from reportgen.syntax.tree import Name, names

SCREEN_ROWS = 5000
UNLIKELY_ABSENCE = 7  # with this many rows expected, chance leaves none once in a thousand times
# The ends of a single case's range in spreads, from its values, its linear predictor and its relative weight.
Margins = Callable[[At, float, float], tuple[float, float]]


@dataclass(frozen=True)
class Outside:
    """A value beyond the range seen in the data, or in the group named by `among`."""

    variable: str
    value: float
    low: float
    high: float
    among: At


@dataclass(frozen=True)
class Scenario:
    name: str
    at: At
    filled: tuple[str, ...] = ()
    sizes: Mapping[str, float] = field(default_factory=dict)  # of the columns in the offset
    weight: float | None = None  # a precision weight
    typed: Mapping[str, float | None] = field(default_factory=dict)  # numbers that `at` holds only as their band
    groups: Mapping[str, int] = field(default_factory=dict)  # the known ones, by the name of their grouping


@dataclass(frozen=True)
class Prediction:
    scenario: Scenario
    estimate: Estimate
    single: tuple[float, float] | None  # the interval for one new case
    mean: float | None  # the smearing estimate, for a logged outcome
    outside: tuple[Outside, ...]
    difference: Estimate | None = None  # from the first scenario, on the report's scale
    unseen: tuple[str, ...] = ()  # two variables whose values, each usual, never occur together
    calibrated: bool = False  # `single` was set by the errors in held-out rows


def outside_data(model: Model, at: At) -> tuple[Outside, ...]:
    """A number is judged within the group that it interacts with, since each group has its own line."""
    found = []
    for name, value in at.items():
        if (variable := model.variables[name]).levels:
            continue
        among = {
            other: at[other] for other in model.design.partners(name) if other in at and model.variables[other].levels
        }
        low, high = value_range(model, name, among)
        if not low - 1e-9 * variable.sd <= value <= high + 1e-9 * variable.sd and low <= high:
            found.append(Outside(name, value, low, high, among))
    return tuple(found)


def unseen_pair(model: Model, at: At) -> tuple[str, ...]:
    """Two variables that no row has near these values together, where chance would have given several that do."""

    def near(name: str, rows: Array | slice) -> Array:
        variable = model.variables[name]
        return np.abs(variable.values[rows] - at[name]) <= (0 if variable.levels else variable.sd / 2)

    if len(names := list(at)) < 2:
        return ()
    marks = np.array([near(name, thinned(model.count, SCREEN_ROWS)) for name in names], dtype=np.float32)
    expected = np.outer(marks.sum(axis=1), marks.mean(axis=1))
    for first, second in np.argwhere(np.triu((marks @ marks.T == 0) & (expected >= UNLIKELY_ABSENCE))):
        if not np.any(near(names[first], slice(None)) & near(names[second], slice(None))):
            return names[first], names[second]
    return ()


def value_range(model: Model, name: str, among: At) -> tuple[float, float]:
    if not among:
        return model.variables[name].low, model.variables[name].high
    values = _among(model, name, among)
    return float(values.min(initial=np.inf)), float(values.max(initial=-np.inf))


def _among(model: Model, name: str, among: At) -> Array:
    inside = np.ones(model.count, dtype=bool)
    for other, code in among.items():
        inside &= model.variables[other].values == code
    return model.variables[name].values[inside]


def typed_scenarios(model: Model, elsewhere: Collection[str]) -> list[Scenario]:
    """From the config. A scenario may be shared between models, so it may name a predictor from `elsewhere`."""
    scenarios = []
    for number, typed in enumerate(model.setup.spec.predict, 1):
        with located(f"scenario {number} of predict"):
            scenarios.append(_scenario(model, typed, elsewhere))
    return scenarios


def _scenario(model: Model, typed: Mapping[str, str], elsewhere: Collection[str]) -> Scenario:
    spec, definitions = model.setup.spec, model.setup.definitions
    at = {name: model.variables[name].parse(text) for name, text in typed.items() if name in model.variables}
    sized = [name for name in typed if name in (*model.setup.offset_columns, spec.weights)]
    sizes = {name: typed_as(name, typed[name], dated=False) for name in sized}
    for name in sorted(typed.keys() - model.variables.keys() - sizes.keys() - {"name", *model.setup.formula.groupings}):
        if name in definitions:
            raw, value = names(definitions[name]), typed_number(typed[name])
            if set(raw) <= at.keys():
                continue
            if value is None or (undone := invert(definitions[name], value)) is None or not np.isfinite(undone):
                raise InputError(f"'{name}' is computed from {listing(raw)}. Give those in its place.")
            at[raw[0]] = model.variables[raw[0]].parse(repr(float(undone)))
        elif name not in elsewhere:
            raise InputError(f"'{name}' is not a predictor of this model. {suggestion(name, model.variables)}")
    for group in model.design.categories:
        if len(raised := [name for name in group if at.get(name)]) > 1:
            raise InputError(f"{listing(raised)} are never 1 together in the data. Set only one of them to 1.")
    scenario, groups = _completed(model, at, sizes), dict(_known_groups(model, typed))
    for grouping in (each for each in model.problem.random if ":".join(each.columns) in groups):
        members = grouping.groups.codes == groups[":".join(grouping.columns)]
        own = {name: model.rows[name][members] for name in scenario.filled if name in model.variables}
        # What never varies within the named group is the group's own.
        scenario = replace(scenario, at={**scenario.at, **{k: v[0].item() for k, v in own.items() if not np.ptp(v)}})
    if sizes.get(spec.weights or "", 1) <= 0 or not np.isfinite(_offset(model, scenario)):
        raise InputError(f"{listing(f'{name!r}' for name in sizes)} must be a number above zero.")
    name = "" if "name" in model.variables else typed.get("name", "")
    banded = {key: typed_number(typed[key]) for key in at if key in typed and model.variables[key].cuts}
    return replace(
        scenario,
        name=name,
        weight=sizes.get(spec.weights or ""),
        typed=banded,
        groups=groups,
    )


def _known_groups(model: Model, typed: Mapping[str, str]) -> Iterator[tuple[str, int]]:
    for grouping in (each for each in model.problem.random if typed.keys() >= set(each.columns)):
        columns = {name: categorical(model.setup.sample.columns[name]) for name in grouping.columns}
        codes = {
            name: level_code(name, column, model.setup.spec_of(name), typed[name]) for name, column in columns.items()
        }
        if not (rows := np.all([columns[name].codes == code for name, code in codes.items()], axis=0)).any():
            raise InputError(f"no row has these values of {listing(columns)} together. Leave one out for a new group.")
        yield ":".join(grouping.columns), int(grouping.groups.codes[rows.argmax()])


def _offset(model: Model, scenario: Scenario) -> float:
    return float(numbers(model.setup.offset, scenario.sizes.__getitem__)) if model.setup.offset else 0.0


def _completed(model: Model, given: At, known: Mapping[str, float] = {}) -> Scenario:
    lowered = {other: 0 for name in given if given[name] for other in model.design.siblings.get(name, ())}
    at = {name: given.get(name, lowered.get(name, variable.typical)) for name, variable in model.variables.items()}
    medians = {name: np.median(model.setup.sample.numbers(Name(name))) for name in model.setup.offset_columns}
    sizes = {name: known.get(name, float(f"{median:.2g}")) for name, median in medians.items()}
    filled = [*(name for name in at if name not in given), *(name for name in sizes if name not in known)]
    return Scenario("", at, tuple(filled), sizes)


def typical_scenarios(model: Model, focus: list[str]) -> list[Scenario]:
    """The first predictor of interest across its values, and across its first moderator's if they are few."""
    varied = [*focus[:1], *(model.design.partners(focus[0])[:1] if focus else ())]
    values = [model.variables[name].at[:6] for name in varied]
    if len(values) == 2 and len(values[0]) * len(values[1]) > 6:
        values = [few if len(few) < 3 else (few[0], few[-1]) for few in values]
    scenarios = [
        _within_data(model, _completed(model, dict(zip(varied, choice, strict=True)))) for choice in product(*values)
    ]
    return list({tuple(scenario.at.items()): scenario for scenario in scenarios}.values())


def _within_data(model: Model, scenario: Scenario) -> Scenario:
    """A typical case must be one that its group could have, so a value beyond the group gives way to its quartile."""
    at = dict(scenario.at)
    for outside in outside_data(model, at):
        variable = model.variables[outside.variable]
        own = replace(variable, column=_among(model, variable.name, outside.among), weights=None)
        at[variable.name] = own.quartiles[0 if outside.value < outside.low else -1] if own.low < own.high else own.low
    return replace(scenario, at=at)


def _case(model: Model, scenario: Scenario) -> Cases:
    return cases_of(model, model.gradient(scenario.at)[None], _offset(model, scenario), _groups(scenario))


def _groups(scenario: Scenario) -> Groups:
    return {name: np.array([code]) for name, code in scenario.groups.items()}


def _mean(model: Model, case: Cases) -> tuple[Array, float, float]:
    gradients, means, slopes = means_of(model, case)
    return gradients[0], float(means[0]), float(slopes[0])


def _widened(estimate: Estimate, variance: float) -> Estimate:
    return (
        replace(estimate, std_error=float(np.sqrt(estimate.std_error**2 + variance))).symmetric()
        if variance
        else estimate
    )


def predict(model: Model, scenarios: list[Scenario], margins: Margins | None = None) -> list[Prediction]:
    fit, weights = model.fit, model.setup.sample.weights
    continuous, log_unit = has_single(model), model.meaning.log_unit
    to_mean = smearing(model) if continuous and log_unit else None
    predictions: list[Prediction] = []
    for scenario in scenarios:
        case, single = _case(model, scenario), None
        [gradient], [own_variance], [new_variance] = case.gradients, case.own_variance, case.new_variance
        index = _widened(
            fit.estimate(gradient).mapped(partial(np.add, case.etas[0, 0] - gradient @ fit.beta)), own_variance
        )
        estimate = model.meaning.level(index)
        if fit.response:
            gradient, value, slope = _mean(model, case)
            estimate = model.within_bounds(_widened(fit.estimate(gradient, value), slope**2 * own_variance))
        if continuous:
            relative = scenario.weight / weights.mean() if scenario.weight and weights is not None else 1.0
            variance = fit.statistics["sigma"] ** 2 / relative + new_variance
            df = index.df if new_variance else fit.covariance.df
            critical = critical_value(df, model.setup.confidence)
            low, high = index.value + np.sqrt(
                variance + (np.nan if index.unbounded else index.std_error) ** 2
            ) * np.array(margins(scenario.at, index.value, relative) if margins else (-critical, critical))
            spread = model.meaning.level(replace(index, low=low, high=high))
            single = (spread.low, spread.high)
        comparable = predictions and scenario.groups == scenarios[0].groups
        difference = _difference(model, case, _case(model, scenarios[0]), scenario) if comparable else None
        mean = to_mean and to_mean * estimate.value * float(np.exp(new_variance * log_unit**2 / 2))
        outside = outside_data(model, scenario.at)
        unseen = () if outside else unseen_pair(model, scenario.at)
        predictions.append(Prediction(scenario, estimate, single, mean, outside, difference, unseen, bool(margins)))
    return predictions


def _difference(model: Model, case: Cases, base: Cases, scenario: Scenario) -> Estimate:
    fit = model.fit
    if not (fit.identifies(case.rows) and fit.identifies(base.rows)):
        return NOT_ESTIMABLE
    if model.scale.bends or fit.response:
        (gradient, mean, slope), (other, earlier, earlier_slope) = _mean(model, case), _mean(model, base)
        if model.scale.pooled:
            gradient, other, slope, earlier_slope = (
                gradient / mean,
                other / earlier,
                slope / mean,
                earlier_slope / earlier,
            )
            mean, earlier = np.log(mean), np.log(earlier)
        found, contrast = fit.estimate(gradient - other, mean - earlier), slope * case.rows - earlier_slope * base.rows
    else:
        found = fit.estimate((case.gradients - base.gradients)[0], (case.etas - base.etas)[0, 0])
        contrast = case.rows - base.rows
    if variance := fit.groups.known(contrast, _groups(scenario))[2][0] if fit.groups else 0:
        found = interval(found.value, np.sqrt(found.std_error**2 + variance), found.df, found.confidence)
    return model.scale.of(found)
