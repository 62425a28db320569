"""What kind of model this is, and what its comparisons hold constant."""

from collections import defaultdict
from collections.abc import Container, Iterable, Iterator

from reportgen.design.panel import TREATMENT
from reportgen.design.terms import Term
from reportgen.effects.engine import Model
from reportgen.models.problem import Grouping
from reportgen.study.analysis import Analysis
from reportgen.syntax.tree import Name
from reportgen.syntax.tree import names as columns_of
from reportgen.wording.names import Names
from reportgen.wording.numbers import places_of
from reportgen.wording.scope import scope
from reportgen.wording.speaker import Speaker

MOST_NAMED = 5  # controls that a summary lists


def method_name(speaker: Speaker) -> str:
    name = speaker.phrase("family.two_stage" if speaker.spec.instruments else speaker.model.meaning.method)
    return speaker.phrase("family.mixed", family=name) if speaker.model.problem.random else name


def random_effects(speaker: Speaker) -> str:
    names, by_grouping = speaker.names, defaultdict[tuple[str, ...], list[Grouping]](list)
    for each in speaker.model.problem.random:
        by_grouping[each.columns].append(each)
    parts = [
        speaker.phrase(
            "model.random",
            intercept=any(each.design.has_intercept for each in own),
            slopes=names.labels([name for each in own for name in each.design.variables]),
            independent=len(own) > 1,
            groups=speaker.words.phrase("model.nested").join(names.labels([name]) for name in columns[::-1]),
            count=speaker.numbers.count(len(own[0].groups.levels)),
        )
        for columns, own in by_grouping.items()
    ]
    return speaker.words.joined(parts)


def errors_phrase(speaker: Speaker) -> str:
    errors, names = speaker.model.fit.errors, speaker.names
    clusters = [
        speaker.phrase("errors.cluster_count", variable=names.label(name), count=speaker.numbers.count(count))
        for name, count in errors.clusters.items()
    ]
    kinds = {"classical": "errors.classical", "cluster": "errors.cluster", "newey_west": "errors.newey_west"}
    key = "errors.corrected" if errors.corrected else kinds.get(errors.kind, "errors.robust")
    slots = {
        "kind": errors.kind,
        "clusters": speaker.words.joined(clusters),
        "lags": errors.lags,
        "one": errors.lags == 1,
    }
    if survey := speaker.model.setup.sample.survey:
        key, given = "errors.survey", survey.config
        counts = (("errors.strata", given.strata, "strata"), ("errors.clusters", given.clusters, "clusters"))
        parts = [speaker.phrase(k, count=speaker.numbers.count(errors.design[of])) for k, named, of in counts if named]
        slots["design"] = speaker.words.joined(parts + [speaker.phrase("errors.finite")] * bool(given.population))
    phrase = speaker.phrase("errors.given" if errors.given else key, time=names.label(errors.time), **slots)
    return speaker.phrase("errors.pooled", errors=phrase, count=errors.imputations) if errors.imputations else phrase


def fitted_outcome(speaker: Speaker) -> str:
    outcome = speaker.model.outcome
    if outcome.durations:
        return speaker.phrase("model.time_to")
    return speaker.outcome if outcome.fitted == outcome.measured else speaker.names.expression(outcome.fitted)


def description(speaker: Speaker, main: bool = False) -> str:
    names, spec = speaker.names, speaker.spec
    return speaker.say(
        "model.fitted",
        main=main,
        family=method_name(speaker),
        outcome=names.with_article(fitted_outcome(speaker)),
        count=speaker.numbers.count(speaker.model.count),
        cases=scope(names, spec.filter),
        weights=names.label(spec.weights) if spec.weights else "",
        errors=errors_phrase(speaker),
    )


def departures(speaker: Speaker, main: Speaker) -> str:
    """What a model does that the main one does not, as a clause with no subject."""
    names, spec, theirs = speaker.names, speaker.spec, main.spec
    instruments = columns_of(*sum(spec.instrument_terms, ()))
    own, drops = speaker.model.variables.keys(), _beyond(names, main.model, speaker.model)
    # Whichever list is the shorter.
    few = own < main.model.variables.keys() and 0 < len(own) <= len(main.model.variables.keys() - own)
    few &= not (speaker.model.fixed_effects or main.model.fixed_effects or spec.filter)
    clauses = {
        "departure.outcome": fitted_outcome(speaker) != fitted_outcome(main) and fitted_outcome(speaker),
        "departure.family": speaker.model.meaning.method != main.model.meaning.method and method_name(speaker),
        "departure.adds": _beyond(names, speaker.model, main.model),
        "departure.drops": not few and own and drops,
        "departure.empty": not own and drops,
        "departure.only": few and names.labels(list(own)),
        "departure.random": random_effects(speaker) != random_effects(main) and random_effects(speaker),
        "departure.no_random": main.model.problem.random and not speaker.model.problem.random,
        "departure.strata": speaker.model.problem.strata.keys() != main.model.problem.strata.keys()
        and names.labels([*speaker.model.problem.strata]),
        "departure.no_strata": main.model.problem.strata and not speaker.model.problem.strata,
        "departure.instruments": spec.instruments != theirs.instruments and names.labels(instruments),
        "departure.no_instruments": theirs.instruments and not spec.instruments,
        "departure.filter": spec.filter != theirs.filter and spec.filter and scope(names, spec.filter),
        "departure.no_filter": theirs.filter and not spec.filter,
        "departure.weights": spec.weights != theirs.weights and spec.weights and names.label(spec.weights),
        "departure.no_weights": theirs.weights and not spec.weights,
    }
    said = [speaker.phrase(key, what=what) for key, what in clauses.items() if what]
    if not said and errors_phrase(speaker) != errors_phrase(main):
        said = [speaker.phrase("departure.errors", what=errors_phrase(speaker))]
    listed = any(speaker.words.phrase("grammar.pair", first="", last="") in clause for clause in said) or len(said) > 2
    return speaker.words.phrase("departure.and").join(said) if listed else speaker.words.joined(said)


def _beyond(names: Names, model: Model, other: Model) -> str:
    """A variable that is wholly new is named once, however many terms it has."""
    new, implied = (
        model.setup.formula.beyond(other.setup.formula),
        {*other.setup.spec.filter_columns, *other.fixed_effects, *other.problem.strata},
    )
    terms = [term for term in model.design.terms if term.written in new and not set(term.variables) <= implied]
    groups = [name for name in model.fixed_effects if name not in other.fixed_effects]
    return terms_in_words(names, model, terms, groups, 6, whole=model.variables.keys() - other.variables.keys())


def terms_in_words(
    names: Names, model: Model, terms: Iterable[Term], groups: Iterable[str], most: int, whole: Container[str] = ()
) -> str:
    """With the fixed effects of some `groups`. A `whole` variable stands for all of its own terms."""
    parts = []
    for term in (term for term in terms if term.factors):
        if len(term.factors) > 1:
            parts.append(names.words.phrase("model.interaction", variables=names.labels(term.variables)))
        elif len(term.variables) == 1 and term.variables[0] in whole:
            parts.append(names.labels(term.variables))
        else:
            label = names.mention(names.factor(model.design, term.factors[0], None, model.setup.definitions))
            parts.append(names.words.phrase("model.curve", variable=label) if term.factors[0].basis else label)
    if groups := list(groups):
        parts.append(names.words.phrase("model.fixed_effects", groups=names.labels(groups)))
    return names.words.joined(list(dict.fromkeys(parts)), most)


def conditions(speaker: Speaker, analysis: Analysis) -> Iterator[str]:
    """Said once for each model, so that its findings need not repeat them."""
    names, spec, model = speaker.names, speaker.spec, speaker.model
    controls = [name for name in analysis.findings if name not in (*analysis.focus, TREATMENT)]
    if len(analysis.spoken) + bool(analysis.did) > 1:
        yield speaker.say("model.held", one=len(analysis.findings) == 2)
    elif controls:
        yield speaker.say("model.held_focus", controls=names.labels(controls, 12), many=len(controls) > MOST_NAMED)
    if groups := [*model.fixed_effects]:
        each = speaker.phrase("model.and_within").join(names.labels([name]) for name in groups)
        yield speaker.say("model.within", groups=names.labels(groups), each=each, one=len(groups) == 1)
    if model.problem.random:
        yield speaker.say("model.mixed", effects=random_effects(speaker), averaged=bool(model.fit.response))
    if durations := model.outcome.durations:
        marked = isinstance(model.outcome.measured, Name)
        condition = "" if marked else names.expression(model.outcome.measured)
        value, column = durations.event, columns_of(model.outcome.measured)[0]
        yield speaker.say("model.event", column=column if marked else "", value=value, condition=condition)
        yield speaker.say("model.strata", groups=names.labels([*model.problem.strata])) if model.problem.strata else ""
        yield speaker.say("model.intervals") if durations.start is not None else ""
    if model.meaning.explanation and (model.variables or not model.scale.through):
        yield speaker.say(model.meaning.explanation, parts=bool(model.parts))
    if trials := model.fit.statistics.get("trials"):
        yield speaker.say("model.trials", count=speaker.numbers.count(trials))
    if exposure := model.setup.exposure:
        yield speaker.say("model.exposure", exposure=names.expression(exposure), per=names.one_of(exposure))
    elif offset := model.setup.offset:
        yield speaker.say("model.offset", offset=names.expression(offset))
    if spec.instruments:
        instruments = columns_of(*sum(spec.instrument_terms, ()))
        endogenous = names.labels(model.setup.raw(tuple(spec.instruments)))
        yield speaker.say(
            "model.instruments", variables=endogenous, instruments=names.labels(instruments), one=len(instruments) == 1
        )


def instrument_tests(speaker: Speaker) -> Iterator[str]:
    fit = speaker.model.fit
    for stage in (stage for stage in fit.first_stages if stage.test):
        slots = {"term": stage_label(speaker, stage.term), "conditional": len(fit.first_stages) > 1}
        yield speaker.say("model.first_stage", test=speaker.numbers.test(stage.test), **slots)
    found = fit.anderson_rubin and fit.anderson_rubin.estimate
    if found and not (found.unbounded or fit.first_stages[0].is_weak):  # under a weak one it is the finding's own
        low, high = (speaker.numbers.fixed(end, max(places_of(found), 0)) for end in (found.low, found.high))
        yield speaker.say("model.anderson_rubin", low=low, high=high)
    if test := fit.overidentification:
        yield speaker.say("model.overidentified", clear=speaker.model.rejects(test), test=speaker.numbers.test(test))


def stage_label(speaker: Speaker, column_name: str) -> str:
    """A column of the design or of the instruments."""
    model = speaker.model
    design = next(d for d in (model.design, model.problem.instruments) if d and column_name in d.column_names)
    return speaker.names.column(design, design.column_names.index(column_name), model.setup.definitions)
