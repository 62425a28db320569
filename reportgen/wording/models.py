"""What kind of model this is, and what its comparisons hold constant."""

from collections.abc import Iterator

from reportgen.design.panel import TREATMENT
from reportgen.study.analysis import Analysis
from reportgen.syntax.tree import names as columns_of
from reportgen.wording.findings import rejects
from reportgen.wording.speaker import Speaker


def method_name(speaker: Speaker) -> str:
    return speaker.phrase("family.two_stage" if speaker.spec.instruments else speaker.model.meaning.method)


def errors_phrase(speaker: Speaker) -> str:
    errors, names = speaker.model.fit.errors, speaker.names
    clusters = [
        speaker.phrase("errors.cluster_count", variable=names.label(name), count=speaker.numbers.count(count))
        for name, count in errors.clusters.items()
    ]
    key = "given" if errors.given else "robust" if errors.kind.startswith("HC") else errors.kind
    key = "corrected" if errors.corrected else key
    slots = {
        "kind": errors.kind,
        "clusters": speaker.words.joined(clusters),
        "lags": errors.lags,
        "one": errors.lags == 1,
    }
    return speaker.phrase(f"errors.{key}", time=names.label(errors.time), **slots)


def fitted_outcome(speaker: Speaker) -> str:
    outcome = speaker.model.outcome
    return speaker.outcome if outcome.fitted == outcome.measured else speaker.names.expression(outcome.fitted)


def description(speaker: Speaker, analysis: Analysis) -> Iterator[str]:
    names, spec, model = speaker.names, speaker.spec, speaker.model
    yield speaker.say(
        "model.fitted",
        family=method_name(speaker),
        outcome=fitted_outcome(speaker),
        count=speaker.numbers.count(model.count),
        filter=names.filter(spec.filter),
        weights=names.label(spec.weights) if spec.weights else "",
        errors=errors_phrase(speaker),
    )
    if (smaller := analysis.extends) and (added := _added(speaker, analysis, smaller)):
        yield speaker.say("model.extends", terms=speaker.words.joined(added), other=names.model(smaller.spec))


def _added(speaker: Speaker, analysis: Analysis, smaller: Analysis) -> list[str]:
    model, new = analysis.model, analysis.model.setup.formula.beyond(smaller.model.setup.formula)
    added = [
        " × ".join(speaker.names.factor(model.design, factor, None, model.setup.definitions) for factor in term.factors)
        for term in model.design.terms
        if term.factors and term.written in new
    ]
    groups = [name for name in model.fixed_effects if name not in smaller.model.fixed_effects]
    return added + [speaker.phrase("model.fixed_effects", groups=speaker.names.labels(groups))] * bool(groups)


def conditions(speaker: Speaker, analysis: Analysis) -> Iterator[str]:
    """Said once for each model, so that its findings need not repeat them."""
    names, spec, model = speaker.names, speaker.spec, speaker.model
    others = [name for name in analysis.findings if name not in analysis.focus]
    if len(analysis.spoken) + bool(analysis.did) > 1:
        yield speaker.say(
            "model.held", one=len(analysis.findings) == 2, variables=names.labels([*analysis.findings], 12)
        )
    if others:
        yield speaker.say("model.held_focus", controls=names.labels([name for name in others if name != TREATMENT], 12))
    if model.fixed_effects:
        yield speaker.say(
            "model.within", groups=names.labels([*model.fixed_effects]), one=len(model.fixed_effects) == 1
        )
    if model.meaning.explanation and (model.variables or not model.scale.through):
        yield speaker.say(model.meaning.explanation)
    if trials := model.fit.statistics.get("trials"):
        yield speaker.say("model.trials", count=speaker.numbers.count(trials))
    if exposure := model.setup.exposure:
        yield speaker.say("model.exposure", exposure=names.expression(exposure))
    elif offset := model.setup.offset:
        yield speaker.say("model.offset", offset=names.expression(offset))
    if spec.causal:
        yield speaker.say("model.causal", assumption=spec.assumption)
    if spec.instruments:
        instruments = columns_of(*sum(spec.instrument_terms, ()))
        endogenous = names.labels(model.setup.raw(tuple(spec.instruments)))
        yield speaker.say(
            "model.instruments", variables=endogenous, instruments=names.labels(instruments), one=len(instruments) == 1
        )


def instrument_tests(speaker: Speaker) -> Iterator[str]:
    fit = speaker.model.fit
    for stage in (stage for stage in fit.first_stages if stage.test):
        yield speaker.say(
            "model.first_stage", term=stage_label(speaker, stage.term), test=speaker.numbers.test(stage.test)
        )
    if test := fit.overidentification:
        yield speaker.say("model.overidentified", clear=rejects(test), test=speaker.numbers.test(test))


def stage_label(speaker: Speaker, column_name: str) -> str:
    """A column of the design or of the instruments."""
    model = speaker.model
    design = next(d for d in (model.design, model.problem.instruments) if d and column_name in d.column_names)
    return speaker.names.column(design, design.column_names.index(column_name), model.setup.definitions)
