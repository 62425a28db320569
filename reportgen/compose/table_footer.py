"""Beneath a table's estimates: its folded controls, its counts and measures of fit, and its notes."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np

from reportgen.compose import cells
from reportgen.compose.builder import Builder
from reportgen.compose.table_plan import Plan
from reportgen.config.model import ModelConfig
from reportgen.document.blocks import Cell
from reportgen.effects.engine import Model
from reportgen.effects.groups import intraclass_correlations
from reportgen.study.analysis import Analysis
from reportgen.wording.catalogue import capitalised
from reportgen.wording.groups import many
from reportgen.wording.models import errors_phrase
from reportgen.wording.numbers import CHANCE, Unit, places_for
from reportgen.wording.scope import scope
from reportgen.wording.speaker import Speaker

BOUNDED = ("r_squared", "adjusted_r_squared", "within_r_squared", "pseudo_r_squared")
COUNTS = ("mean", "observations", "events", "trials", "first_stage")
USUAL = (*COUNTS, "r_squared", "within_r_squared", "pseudo_r_squared", "dispersion", "alpha")
MOST_NAMED = 3

FooterLine = tuple[str, list[Cell]]


def control_groups(build: Builder, plan: Plan) -> dict[str, Sequence[str]]:
    """The author's groups, and the other folded variables by the set of models that has them."""
    named = {name for names in plan.controls.values() for name in names}
    alike: dict[tuple[bool, ...], list[str]] = defaultdict(list)
    for name in (name for name in plan.folded if name not in named):
        alike[tuple(name in analysis.model.variables for analysis in plan.analyses)].append(name)
    groups: dict[str, Sequence[str]] = dict(plan.controls)
    for names in alike.values():
        listed = capitalised(build.words.joined([build.names.label(name) for name in names], MOST_NAMED))
        nameless = len(alike) == 1 and (not named or len(names) > MOST_NAMED)
        groups[build.say("table.controls", other=bool(named)) if nameless else listed] = names
    return groups


def design_lines(build: Builder, plan: Plan, models: Sequence[Model]) -> Iterator[FooterLine]:
    def answer(has: Sequence[bool]) -> Cell:
        return Cell(build.say("table.yes" if all(has) else "table.some" if any(has) else "table.no"))

    estimators = ["estimator.two_stage" if m.problem.instruments else m.meaning.estimator for m in models]
    if len(set(estimators)) > 1 or (plan.scale == "coefficients" and set(estimators) != {"estimator.ols"}):
        yield build.say("table.estimator"), [Cell(build.say(key)) for key in estimators]
    for heading, names in control_groups(build, plan).items():
        yield (
            heading,
            [answer([name in (*m.variables, *m.setup.spec.filter_columns) for name in names]) for m in models],
        )
    for name in dict.fromkeys(name for model in models for name in model.fixed_effects):
        heading = build.say("table.fixed_effects", variable=build.names.label(name))
        yield heading, [answer([name in model.fixed_effects]) for model in models]


def group_lines(build: Builder, plan: Plan, models: Sequence[Model]) -> Iterator[FooterLine]:
    """The spread of each random effect, on the scale of the coefficients, and the number of groups."""
    found = [dict(_of_groups(build, model, plan.scale == "coefficients")) for model in models]
    labels = sorted(dict.fromkeys(key for own in found for key in own), key=lambda key: key[0])
    yield from ((key[1], [own.get(key, Cell()) for own in found]) for key in labels)


def _of_groups(build: Builder, model: Model, with_spreads: bool) -> Iterator[tuple[tuple[int, str], Cell]]:
    """Each row comes with its place among the others."""
    if not (groups := model.fit.groups):
        return
    names, speaker = build.names, Speaker(build.names, model)

    def spread(value: float) -> Cell:
        return (
            cells.number(names, value, max(places_for(value, 3), 0))
            if value > 1e-4 * groups.scale
            else cells.count(names, 0)
        )

    for block, covariance in groups.covariances() if with_spreads else ():
        design, among, sd = block.grouping.design, many(speaker, block.name), np.sqrt(np.diag(covariance))
        slopes = range(design.has_intercept, design.width)
        terms = [""] * design.has_intercept + [names.column(design, i, model.setup.definitions) for i in slopes]
        terms = [build.words.phrase("table.group_term", term=term) for term in terms]
        for i, term in enumerate(terms):
            yield (0, build.say("table.group_sd", term=term, groups=among)), spread(sd[i])
            for j in (j for j in range(i) if min(sd[i], sd[j]) > 0):
                value = covariance[i, j] / sd[i] / sd[j]
                yield (
                    (1, build.say("table.group_correlation", first=terms[j], second=term, groups=among)),
                    Cell(build.numbers.bounded(value, 2), value),
                )
    if with_spreads and "sigma" in model.fit.statistics:
        yield (2, build.say("table.sigma")), spread(model.fit.statistics["sigma"])
    for name, share in intraclass_correlations(model).items():
        yield (3, build.say("table.icc", groups=many(speaker, name))), Cell(build.numbers.bounded(share, 2), share)
        yield (4, capitalised(many(speaker, name))), cells.count(names, groups.counts[name])


def statistic_lines(build: Builder, plan: Plan, analyses: Sequence[Analysis]) -> Iterator[FooterLine]:
    names, models = build.names, [analysis.model for analysis in analyses]
    usual = USUAL if plan.scale == "coefficients" else COUNTS
    yield from _adjusted_p(build, plan, analyses)
    for key in usual if plan.settings.statistics is None else plan.settings.statistics:
        if key == "mean":
            if all(model.meaning.has_level and not model.outcome.has_categories for model in models):
                yield _means(build, plan, models)
            continue
        row = []
        for value in (_statistic(model, key) for model in models):
            if value is None or key in BOUNDED:
                row.append(Cell() if value is None else Cell(build.numbers.bounded(value), value))
            else:
                row.append(cells.number(names, value, 0 if isinstance(value, int) else max(places_for(value, 3), 0)))
        if any(cell.text for cell in row):
            yield build.say("table.events_count" if key == "events" else f"table.{key}"), row


def _statistic(model: Model, key: str) -> float | None:
    if key == "first_stage":
        return min((stage.test.statistic for stage in model.fit.first_stages if stage.test), default=None)
    return model.count if key == "observations" else model.fit.statistics.get(key)


def _means(build: Builder, plan: Plan, models: Sequence[Model]) -> FooterLine:
    """As fitted beside coefficients, and as measured beside anything else. A trial's is its control group's."""
    treatments = [
        a.variable for a in plan.answers if a.model.is_causal(a.variable) and a.model.variables[a.variable].levels
    ]
    name = next((name for name in treatments if all(name in model.variables for model in models)), "")
    in_trial = bool(name) and not any(model.setup.spec.did or model.problem.instruments for model in models)
    row = []
    for model in models:
        rows = model.variables[name].values == 0 if in_trial else slice(None)
        mean, unit = model.observed(rows), Unit(multiple=Speaker(build.names, model).outcome_unit.multiple)
        if plan.scale == "coefficients":
            mean, unit = model.mean_as_fitted(rows), Unit()
        elif model.meaning.is_chance:
            unit = CHANCE
        row.append(cells.number(build.names, mean, max(places_for(mean, 3), round(np.log10(unit.multiple))), unit))
    chances = plan.scale != "coefficients" and all(model.meaning.is_chance for model in models)
    logged = {bool(model.meaning.log_unit) and plan.scale != "coefficients" for model in models}
    return build.say("table.mean", control=in_trial, chance=chances, geometric=any(logged), mixed=len(logged) > 1), row


def _adjusted_p(build: Builder, plan: Plan, analyses: Sequence[Analysis]) -> Iterator[FooterLine]:
    found = {(a.variable, a.analysis): a.adjusted_p for a in plan.answers if a.adjusted_p is not None}
    variables = list(
        dict.fromkeys(name for name, analysis in found if analysis in analyses and name not in plan.folded)
    )
    for name in variables:
        values = (found.get((name, analysis)) for analysis in analyses)
        row = [Cell() if p is None else Cell(build.numbers.p_value(p).replace(" ", "\u00a0"), p) for p in values]
        yield build.say("table.adjusted_p", variable=build.names.label(name) if variables[1:] else ""), row


def notes(build: Builder, plan: Plan) -> Iterator[str]:
    speakers = [Speaker(build.names, analysis.model) for analysis in dict.fromkeys(plan.analyses)]
    for heading, names in control_groups(build, plan).items():
        if heading.lower() != build.words.joined([build.names.label(name) for name in names], 200).lower():
            yield build.say(
                "table.controls_note",
                heading=heading,
                controls=build.words.joined([build.names.label(n) for n in names], 40),
            )
    facts: dict[tuple[str, str], list[ModelConfig]] = defaultdict(list)
    for speaker in speakers:
        facts["table.errors", errors_phrase(speaker)].append(speaker.spec)
        if speaker.spec.filter:
            facts["table.filter", scope(build.names, speaker.spec.filter)].append(speaker.spec)
        if speaker.spec.weights:
            facts["table.weights", build.names.label(speaker.spec.weights)].append(speaker.spec)
        if strata := speaker.model.problem.strata:
            facts["table.strata", build.names.labels(list(strata))].append(speaker.spec)
        if instruments := speaker.model.problem.instruments:
            facts["table.instruments", build.names.labels(list(instruments.variables))].append(speaker.spec)
    for (key, text), specs in facts.items():
        slots = dict.fromkeys(("errors", "filter", "weights", "instruments", "strata"), text)
        yield build.say(key, models=build.names.models(specs), one=len(specs) == 1, **slots)
    if plan.scale == "ratios" and any(speaker.model.setup.sample.draws for speaker in speakers):
        yield build.say("imputed.counts")
    scales = ({(a.model.outcome.fitted, a.model.meaning.link) for a in panel} for panel in plan.panels.values())
    if plan.scale == "coefficients" and any(len(each) > 1 for each in scales):
        yield build.say("table.scales")
    if any(answer.adjusted_p is not None for answer in plan.answers):
        yield build.say("table.adjusted_p_note", method=build.words.phrase(f"multiplicity.{build.config.multiplicity}"))
