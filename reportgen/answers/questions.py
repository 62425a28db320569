"""From fitted models to each outcome's findings, with their rivals and cautions."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from reportgen.answers.adjustment import with_adjustment
from reportgen.answers.answer import Answer, Question, Rival
from reportgen.answers.comparison import DIRECTIONS, quoted
from reportgen.answers.multiplicity import with_adjusted_p
from reportgen.answers.roles import with_roles
from reportgen.answers.support import Tie, ties
from reportgen.diagnostics.form import Subgroups
from reportgen.diagnostics.nested import comparable
from reportgen.diagnostics.note import Note
from reportgen.effects.engine import Effect, Model
from reportgen.effects.long_run import long_run
from reportgen.effects.predictions import outside_data
from reportgen.effects.sensitivity import fragility
from reportgen.effects.subgroups import split
from reportgen.study.analysis import Analysis, Study, analyse
from reportgen.threads import in_threads

MOST_FINDINGS = 8
FEWEST_RANKED = 3
# Notes that could change what a reader takes from a finding, so they travel with it.
CAUTIONS = {
    *("masked_subgroups", "missed_curvature", "near_collinearity", "thin_data", "step_beyond_data"),
    *("influential_rows", "unequal_variance", "serial_correlation", "few_events", "few_clusters"),
    *("few_treated_clusters", "pre_trend", "staggered_timing", "weak_instrument", "instruments_disagree"),
    *("perfect_fit", "suspected_missing_code", "missing_main_term", "overdispersion", "rows_dropped"),
    *("proportional_odds", "proportional_hazards", "within_and_between", "few_groups"),
    *("shared_trend", "short_panel"),
}
MUCH_LOST = 0.1


def questions_of(study: Study) -> list[Question]:
    rows = len(study.dataset.rows)
    questions = in_threads(partial(_answered, study), with_roles(study.analyses), rows)
    pairs = [(question, answer) for question in questions for answer in question.answers]
    deepened = iter(in_threads(lambda pair: _deepened(study, *pair), pairs, rows))
    questions = [replace(question, answers=[next(deepened) for _ in question.answers]) for question in questions]
    return with_adjusted_p(questions, study.config.multiplicity) if study.config.multiplicity else questions


def _answered(study: Study, question: Question) -> Question:
    main = question.main
    sources: dict[Analysis, list[str]] = {}  # a predictor that the main model lacks is read from the first that has it
    for analysis in dict.fromkeys((main, *(other for other in question.roles if not other.spec.role))):
        known = {name for earlier in sources for name in earlier.model.variables}
        wanted = analysis.focus if analysis.spec.focus or analysis is main or not main.spec.focus else ()
        sources[analysis] = [name for name in wanted if name not in known]
    found = {name: answer for analysis, names in sources.items() for name, answer in _chosen(study, analysis, names)}
    answers = [answer for answer in found.values() if answer]
    kept = largest_first(answers)[: max(MOST_FINDINGS, len(main.spec.focus))]
    details = {
        other: [_deepened(study, question, a) for _, a in _chosen(study, other, other.focus) if a][:MOST_FINDINGS]
        for other in question.roles
        if (other.spec.detail or other.partitions) and other is not main
    }
    return replace(
        question,
        answers=[answer for answer in answers if answer in kept],
        lesser=[answer for answer in answers if answer not in kept],
        unsupported=[name for name, answer in found.items() if not answer],
        details=details,
    )


def _chosen(study: Study, analysis: Analysis, names: list[str]) -> Iterator[tuple[str, Answer | None]]:
    if analysis.did and analysis.designed & set(names):
        effect = analysis.did.effect
        answer = Answer(analysis, effect, "did", DIRECTIONS[effect.estimate.direction])
        yield effect.moves[-1].variable, answer if effect.estimate.estimable else None
    names = [name for name in names if name not in analysis.designed]
    by_sd = study.config.style == "apa"
    every_tie, ranked, told = ties(analysis.model) if names else [], len(names) >= FEWEST_RANKED, []
    for name in names:
        if tied := tuple(tie.number for tie in every_tie if tie.group == name):
            found = _quoted(_without(study, analysis, name, tied), name, ranked, by_sd)
            yield name, found and replace(found, tied=tied)
            continue
        found = _quoted(analysis, name, ranked, by_sd, next((tie for tie in every_tie if tie.number == name), None))
        if found and found.pair in told and (found.direction != "mixed" or found.shape == "curve"):
            found = replace(found, sides=())  # an interaction's numbers are given from one side
        told += [found.pair] if found and found.pair and found.sides else []
        yield name, found


def _quoted(analysis: Analysis, name: str, ranked: bool, by_sd: bool, tie: Tie | None = None) -> Answer | None:
    """Of unranked categories, the one that moves most. Having been picked, it is clear only if the test of all is."""
    if not analysis.model.is_one_of_many:
        return quoted(analysis, name, ranked, by_sd, tie)
    found = filter(
        None, (quoted(replace(part, notes=analysis.notes), name, ranked, by_sd, tie) for part in analysis.parts)
    )
    if not (best := max(found, key=lambda a: (a.direction != "unclear", abs(a.effect.estimate.value)), default=None)):
        return None
    doubtful = best.finding.test and not best.model.rejects(best.finding.test)
    return replace(best, analysis=analysis, view=best.analysis, direction="unclear" if doubtful else best.direction)


def _without(study: Study, analysis: Analysis, name: str, tied: tuple[str, ...]) -> Analysis:
    """The model less these numbers: one of the config's if it is there, or else a refit."""
    model = analysis.model
    terms = tuple(term.written for term in model.design.terms if set(tied).isdisjoint(term.variables))
    spec = analysis.spec.model_copy(
        update={"focus": (name,), "predict": (), "what_if": (), "score": None, "accuracy": False}
    )
    setup = replace(model.setup, spec=spec, formula=replace(model.setup.formula, terms=terms))
    step = analysis.extends
    serves = step and name in step.findings and set(tied).isdisjoint(step.model.variables)
    if step and serves and not setup.formula.beyond(step.model.setup.formula) and step.spec.absorb == spec.absorb:
        return step
    return analyse(study.config, study.dataset, Model.fitted(setup))


def _deepened(study: Study, question: Question, answer: Answer) -> Answer:
    rivals = [Rival(other, role, e) for other, role in question.roles.items() if (e := _again(answer, other))]
    about = {"", *(move.variable for move in answer.effect.moves)}
    cautions = tuple(_restepped(n, answer) for n in answer.analysis.notes if n.about in about and is_caution(n))
    if answer.effect.estimate.unbounded:  # it has no interval that could be too narrow
        cautions = tuple(note for note in cautions if note.code != "few_clusters" or note.variant)
    shown = answer.as_ratio if study.config.speaks_in_ratios else answer.effect
    parts = tuple(
        (part.model, part.model.effect(answer.effect.at, answer.effect.moves)) for part in answer.analysis.parts
    )
    answer = replace(answer, parts=tuple((model, effect) for model, effect in parts if effect.estimate.std_error > 0))
    splits = tuple(
        split(parts.like(answer.model), shown) for parts in answer.analysis.partitions if parts.by.name not in about
    )
    complete = answer.analysis.complete and answer.analysis.complete.like(answer.model)
    if complete and all(comparable(answer.model, complete, name) for name in {*about, *answer.effect.at} - {""}):
        answer = replace(answer, complete=complete.effect(answer.effect.at, answer.effect.moves))
    fragile = fragility(answer.model, answer.effect) if answer.model.is_questioned(answer.variable) else None
    answer = replace(answer, long_run=long_run(answer.model, answer.effect))
    return replace(with_adjustment(answer), rivals=tuple(rivals), splits=splits, fragility=fragile, cautions=cautions)


def _restepped(note: Note, answer: Answer) -> Note:
    """A caution quotes the step that its finding does."""
    if not note.refit or answer.shape != "line":
        return note
    moves, facts = answer.effect.moves, dict(note.facts)
    if (found := facts.get("slopes")) and moves[0].kind == "step":
        spans = (
            np.ptp(
                np.quantile(
                    answer.model.rows[answer.variable][answer.model.rows[found.group] == slope.at[found.group]],
                    [0.05, 0.95],
                )
            )
            for slope in found.slopes
        )
        if min(spans) < moves[0].size:  # it would leave a subgroup's data, and the caution names its own step
            return note
    for key, fact in note.facts.items():
        if isinstance(fact, Effect):
            facts[key] = note.refit.effect(answer.effect.at, moves)
        elif isinstance(fact, Subgroups):
            facts[key] = replace(fact, slopes=tuple(fact.model.effect(slope.at, moves) for slope in fact.slopes))
    return replace(note, facts=facts | {"comparison": moves[0]})


def is_caution(note: Note) -> bool:
    """Not where the intervals allow for it, few rows were lost, or it concerns a range that no sentence quotes."""
    if note.code == "rows_dropped":
        return bool(note.facts["share"].value > MUCH_LOST)
    if note.code == "step_beyond_data":  # a finding takes a step that fits, unless the author chose one
        return bool(note.facts["low"].variable.spec.has_step)
    return note.code in CAUTIONS and note.variant not in ("corrected", "robust", "number", "group")


def _again(answer: Answer, other: Analysis) -> Effect | None:
    """The answer's own comparison in another model, if that model can make it."""
    effect, model = answer.effect, other.model.like(answer.model)
    if other is answer.analysis:
        return effect
    if model is None:
        return None
    if answer.shape == "did":
        return other.did.effect if other.did and other.did.effect.estimate.estimable else None
    needed = {answer.variable, *effect.at}
    if not needed <= other.findings.keys() or not all(comparable(answer.model, model, name) for name in needed):
        return None
    move = effect.moves[0]
    ends = (move.start, move.end) if move.kind == "between" else ()
    if model.variables.keys() & answer.tied or any(outside_data(model, {move.variable: end}) for end in ends):
        return None
    found = model.effect(effect.at, effect.moves)
    return found if found.estimate.std_error > 0 else None


def standard_size(model: Model, effect: Effect) -> float:
    """In standard deviations of the outcome, so that outcomes on different scales can be ranked together."""
    value, spread = effect.estimate.value, model.outcome_sd
    if effect.scale.is_percent:
        spread *= model.meaning.log_unit or 1 / model.outcome.values.mean()
        spread = spread if model.meaning.has_level else 1
        return float(abs(np.log1p(max(value / 100, -1 + 1e-12))) / spread)
    return float(abs(value) / spread / (100 if model.meaning.is_chance else 1))


def importance(answer: Answer) -> tuple[bool, float]:
    """Clear findings first, and then by size over a realistic change, whatever step is quoted."""
    effect = answer.finding.realistic[0] if answer.shape == "line" and not answer.effect.at else answer.effect
    return answer.direction != "unclear", standard_size(
        answer.model, effect if effect.estimate.estimable else answer.effect
    )


def largest_first(answers: Iterable[Answer]) -> list[Answer]:
    return sorted(answers, key=importance, reverse=True)


def key_findings(questions: list[Question], most: int, ranked: bool) -> list[Answer]:
    """Every outcome's most important finding, and then the most important of the rest."""
    firsts = [max(question.answers, key=importance) for question in questions if question.answers]
    rest = largest_first(a for question in questions for a in question.answers if a not in firsts)
    chosen = [*firsts, *rest][: max(most, len(firsts))]
    own = ([answer for answer in question.answers if answer in chosen] for question in questions)
    return [answer for answers in own for answer in (largest_first(answers) if ranked else answers)]
