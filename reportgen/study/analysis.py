"""Fit each model, and gather its findings and notes."""

from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import count

import numpy as np

from reportgen.cases.accuracy import Accuracy
from reportgen.config.model import ModelConfig
from reportgen.config.schema import Config
from reportgen.design.lags import refuse_repeats, within_time
from reportgen.design.panel import TREATMENT, TreatedPanel, controls, make_panel
from reportgen.design.sample import Sample, estimation_sample, filtered, repeated
from reportgen.design.sides import with_earlier, with_untreated
from reportgen.diagnostics import claims, form, nested, residuals, timing
from reportgen.diagnostics.clusters import cluster_notes
from reportgen.diagnostics.groups import group_notes
from reportgen.diagnostics.note import Note
from reportgen.diagnostics.sample import merged_spellings, sample_notes
from reportgen.effects.centering import centred
from reportgen.effects.did import EventStudy, TwoByTwo, event_study, two_by_two
from reportgen.effects.engine import Model
from reportgen.effects.findings import Finding, Interaction, find, interactions
from reportgen.effects.predictions import Prediction, predict, typed_scenarios, typical_scenarios
from reportgen.effects.readings import Reading, read_coefficients, standardised
from reportgen.effects.soundness import with_sound_errors
from reportgen.effects.subgroups import Partition, partition
from reportgen.errors import InputError
from reportgen.families import family_of
from reportgen.models.fit import Assumption
from reportgen.models.imputation import imputed, with_placeholders
from reportgen.models.setup import Setup
from reportgen.study.latest import Latest, latest
from reportgen.study.loading import Dataset
from reportgen.study.requests import Requests, requests
from reportgen.syntax.formula import parse_formula
from reportgen.syntax.tree import Name, names
from reportgen.threads import in_threads


@dataclass(frozen=True, eq=False)
class Centering:
    model: Model
    readings: list[Reading]


@dataclass(frozen=True, eq=False)
class Analysis:
    model: Model
    readings: list[Reading]
    findings: dict[str, Finding]  # of every predictor
    focus: list[str]  # those that the report speaks of
    interactions: list[Interaction]
    predictions: list[Prediction]
    centering: Centering | None
    standardised: list[Reading] | None
    did: TwoByTwo | EventStudy | None
    partitions: list[Partition]
    notes: list[Note]
    parts: "tuple[Analysis, ...]" = ()  # the findings and predictions for each category, or for each time
    assumption: Assumption | None = None
    complete: Model | None = None  # of the rows in which nothing was imputed
    requests: Requests = field(default_factory=Requests)
    latest: Latest | None = None
    extends: "Analysis | None" = None  # the nearest earlier model that this one only adds to

    @property
    def spec(self) -> ModelConfig:
        return self.model.setup.spec

    @cached_property
    def gain(self) -> nested.Gain | None:
        return nested.gain(self.extends.model, self.model) if self.extends else None

    @property
    def designed(self) -> set[str]:
        """The variables that a difference-in-differences speaks for."""
        return {move.variable for move in self.did.effect.moves} if self.did else set()

    @property
    def spoken(self) -> list[Finding]:
        """The findings that get sentences of their own."""
        return [self.findings[name] for name in self.focus if name not in self.designed]


@dataclass(frozen=True, eq=False)
class Study:
    config: Config
    dataset: Dataset
    analyses: list[Analysis]


def study(config: Config, dataset: Dataset, progress: Callable[[str], None] = lambda _: None) -> Study:
    started = count(1)

    def alone(spec: ModelConfig) -> Analysis | InputError:
        progress(f"Fitting {spec.name} ({next(started)} of {len(config.models)})")
        try:
            setup, panel = set_up(config, spec, dataset)
            return analyse(config, dataset, with_sound_errors(Model.fitted(setup)), panel)
        except InputError as error:
            return InputError(str(error))  # without the traceback, which holds the model's matrices

    analyses: list[Analysis] = []
    refusals: dict[str, str] = {}  # each cause, with the first model that it stops
    # The rows to score come from a file or a connection, which threads can't share.
    found = in_threads(alone, config.models, 0 if dataset.new_rows else len(dataset.rows))
    for index, (spec, analysis) in enumerate(zip(config.models, found, strict=True)):
        if isinstance(analysis, InputError):
            refusals.setdefault(str(analysis), f"{config.place('models', index)}, model '{spec.name}'")
        else:
            analyses.append(_compared(analysis, analyses))
    if refusals:
        raise InputError(
            "\n".join(cause if config.is_place(cause) else f"{place}: {cause}" for cause, place in refusals.items())
        )
    return Study(config, dataset, analyses)


def set_up(config: Config, typed: ModelConfig, dataset: Dataset) -> tuple[Setup, TreatedPanel | None]:
    spec = dataset.spelled_out(typed)
    formula, definitions, panel = parse_formula(spec.formula), dataset.definitions[spec.name], None
    refuse_repeats(dataset.recipes)
    rows, shown = rows_of(spec, dataset), dataset.printable(spec.filter)
    rows = within_time(rows, spec, dataset.clock.calendar, config.follows_latest) if dataset.clock else rows
    family, rows = family_of(spec), with_placeholders(rows, spec, definitions) if spec.impute else rows
    sample = estimation_sample(rows, spec, names(*definitions.values()), family.needs_events)
    variables = dict(config.variables)
    if spec.did:
        for name, settled in ((spec.did.group, with_untreated), (spec.did.period, with_earlier)):
            if name:
                variables[name] = settled(name, sample.columns[name], config.variable(name))
    spec_of = config.model_copy(update={"variables": variables}).variable
    if spec.did and spec.did.unit:
        panel, sample = make_panel(spec.did, sample, spec_of(spec.did.group or ""))
        formula = controls(formula, spec.did).plus((Name(TREATMENT),))
    spec = spec.model_copy(update={"filter": shown})
    setup = Setup(spec, family, formula, sample, definitions, spec_of, config.confidence)
    return replace(setup, sample=imputed(setup)) if spec.impute else setup, panel


def rows_of(typed: ModelConfig, dataset: Dataset) -> Sample:
    """One for each case that the model's filter keeps, whatever it lacks."""
    spec = dataset.spelled_out(typed)
    rows = repeated(dataset.rows, spec.frequency) if spec.frequency else dataset.rows
    return filtered(rows, spec.filter, dataset.printable(spec.filter)) if spec.filter else rows


def analyse(config: Config, dataset: Dataset, model: Model, panel: TreatedPanel | None = None) -> Analysis:
    spec = model.setup.spec
    did: TwoByTwo | EventStudy | None = None
    if spec.did and panel:
        did = event_study(model, spec.did, panel)
    elif spec.did and spec.did.group and spec.did.period:
        did = two_by_two(model, spec.did.group, spec.did.period)
    elsewhere = {name for other in dataset.config.models for name in parse_formula(other.formula).predictors}
    elsewhere |= {name for other in dataset.config.models for name in parse_formula(other.formula).groupings}
    light = model.without_scores()
    continuous = any(not variable.levels for variable in model.variables.values())
    recentred = centred(light) if continuous and model.predicts else None
    readings, scaled = read_coefficients(light), centred(light, standardised=True) if config.standardized else None
    parts, complete = tuple(_predicted(part, elsewhere) for part in light.parts), _complete_cases(model.setup)
    _require_times(light)
    asked = requests(config, dataset, light, complete)
    analysis = replace(
        next((part for part in parts if part.model.outcome.key == light.outcome.key), None)
        or _predicted(light, elsewhere, asked.accuracy),
        model=light,
        readings=readings,
        centering=Centering(recentred, read_coefficients(recentred)) if recentred else None,
        standardised=standardised(light, scaled, readings) if scaled else None,
        did=did,
        partitions=[partition(light, name) for name in spec.subgroups],
        parts=parts,
        assumption=model.fit.assumption() if model.fit.assumption else None,
        complete=complete,
        requests=asked,
    )
    notes = list(_notes(config, dataset, model, analysis))
    newest = (
        latest(light, rows_of(spec, dataset), dataset.clock, config.data.unit)
        if dataset.clock and config.follows_latest
        else None
    )
    return replace(analysis, notes=[*(newest.notes if newest else ()), *notes], latest=newest)


def _predicted(model: Model, elsewhere: Collection[str], measured: Accuracy | None = None) -> Analysis:
    """What follows from one quantity's predictions alone."""
    findings = {name: find(model, name) for name in model.variables if name not in model.absorbed}
    focus = [name for name in model.focus if name in findings]
    scenarios = (typed_scenarios(model, elsewhere) or typical_scenarios(model, focus)) if model.predicts else []
    margins = measured.calibration.of_scenario if measured and measured.calibration else None
    predictions = predict(model, scenarios, margins)
    return Analysis(model, [], findings, focus, interactions(model, findings), predictions, None, None, None, [], [])


def _complete_cases(setup: Setup) -> Model | None:
    if setup.sample.draws:
        with suppress(InputError):  # too few of them
            sample = setup.sample.without(np.any([*setup.sample.gaps.values()], axis=0), "missing", "")
            return Model.fitted(replace(setup, sample=replace(sample, gaps={}, draws=()))).without_scores()
    return None


def _require_times(model: Model) -> None:
    if (durations := model.outcome.durations) and durations.end.spec.at:
        first, end = durations.end.values[model.outcome.values > 0].min(), durations.end
        for time in (time for time in end.at if not first <= time <= end.high):
            raise InputError(
                f"survival at {time:g} is unknown, since the first event is at {first:g} and the data end at "
                f"{end.high:g}. Give variables.{end.name}.at a time between them."
            )


def _notes(config: Config, dataset: Dataset, model: Model, analysis: Analysis) -> Iterator[Note]:
    focus = analysis.focus
    findings = {name: analysis.findings[name] for name in focus}
    yield from sample_notes(model, dataset.suspects)
    yield from merged_spellings(model, dataset.merged)
    yield from claims.intercept_outside_data(model, analysis.readings)
    yield from claims.extrapolation((analysis.parts or [analysis])[0].predictions)
    yield from form.missing_main_terms(model)
    scores = model.fit.scores if model.fit.df_residual else None
    if scores and residuals.is_perfect(model, scores):
        yield Note("perfect_fit")
        return
    yield from claims.turning_points(model, findings.values())
    yield from claims.thin_ranges(model, analysis.interactions)
    yield from claims.poor_overlap(model, analysis.interactions, focus)
    yield from claims.instruments(model)
    yield from claims.unmet_assumption(analysis.assumption, focus)
    yield from group_notes(model, focus)
    yield from claims.staggered_timing(model, [name for name in focus if name != TREATMENT])
    yield from cluster_notes(model, findings, analysis.did)
    if isinstance(analysis.did, EventStudy):
        yield from claims.pre_trend(model, analysis.did)
    if scores is None:
        return
    yield from form.masked_subgroups(model, scores, focus)
    yield from form.missed_curvature(model, scores, focus)
    yield from form.near_collinearity(model, scores, focus)
    yield from residuals.probability_out_of_range(model)
    yield from residuals.off_the_scale(model)
    yield from residuals.unequal_variance(model, scores, findings)
    yield from residuals.influential_rows(model, scores, findings)
    yield from residuals.overdispersion(model, scores)
    yield from timing.serial_correlation(model, scores, config.data.time, config.data.unit, dataset.clock)
    yield from timing.shared_trend(model, scores, config.data.time, config.data.unit, findings)
    yield from timing.short_panel(model, config.data.unit)


def _compared(analysis: Analysis, earlier: Sequence[Analysis]) -> Analysis:
    """With the model that it extends, and what differs between them."""
    model, notes = analysis.model, list(analysis.notes)
    smaller = next((other for other in reversed(earlier) if nested.nests(other.model, model)), None)
    peers = (other for other in reversed(earlier) if nested.same_outcome(other.model, model))
    if peer := smaller or min(peers, key=lambda other: other.model.count != model.count, default=None):
        notes += nested.different_rows(peer.model, model)
    if smaller:
        in_focus = {name: analysis.findings[name] for name in analysis.focus}
        notes += nested.shifts(smaller.model, smaller.findings, model, in_focus)
    return replace(analysis, notes=notes, extends=smaller)
