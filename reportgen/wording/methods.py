"""A methods section ready to paste: what was fitted, how it was tested, and what else was asked of it."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from reportgen.answers.answer import Question
from reportgen.config.model import ModelConfig
from reportgen.effects.did import EventStudy
from reportgen.effects.sensitivity import EValue, Robustness
from reportgen.models.links import LOG
from reportgen.study.analysis import Study
from reportgen.study.description import settings_of
from reportgen.wording.models import errors_phrase, fitted_outcome, method_name, terms_in_words
from reportgen.wording.names import Names
from reportgen.wording.scope import scope
from reportgen.wording.speaker import Speaker

Applies = Mapping[str, object]  # whether each sentence is needed, by its key


def paragraphs(
    study: Study, questions: Sequence[Question], names: Names, cited: Mapping[str, str]
) -> Iterator[Iterator[str]]:
    """`cited` gives each source's short form by its key."""
    models = [analysis.model for analysis in study.analyses]
    weighted = [model.setup.spec for model in models if model.setup.spec.weights and not model.outcome.trials]
    slots = {
        "weighted": weighted and names.models(weighted),
        "one_weighted": len(weighted) == 1,
        "one": len(models) == 1,
        "cases": names.cases,
        "clustered": any(
            m.fit.errors.clusters and not m.fit.errors.corrected and m.fit.covariance.df < np.inf for m in models
        ),
        "logged": any(model.meaning.log_unit for model in models),
        "grouped": any(model.fixed_effects or model.problem.random for model in models),
        "timed": any(model.outcome.durations for model in models),
        "holm_chosen": study.config.multiplicity == "holm",
        "adjusted": bool(study.config.multiplicity),
    }

    def said(applies: Applies) -> Iterator[str]:
        return (names.words.sentence(key, **slots, **cited) for key in applies if applies[key])

    yield (sentence for part in (_fitted(study, questions, names), said(_of_fitting(study))) for sentence in part)
    yield said(_of_findings(study, questions))


def _fitted(study: Study, questions: Sequence[Question], names: Names) -> Iterator[str]:
    for speaker in (Speaker(names, question.main.model) for question in questions):
        if terms := terms_in_words(names, speaker.model, speaker.model.design.terms, speaker.model.fixed_effects, 30):
            slots = {"count": speaker.numbers.count(speaker.model.count), "cases": scope(names, speaker.spec.filter)}
            outcome = names.mention(fitted_outcome(speaker))
            yield speaker.say(
                "methods.terms", outcome=outcome, terms=terms, main=len(study.analyses) > len(questions) == 1, **slots
            )
    alike: dict[tuple[str, str], list[ModelConfig]] = defaultdict(list)
    for speaker in (Speaker(names, analysis.model) for analysis in study.analyses):
        alike[method_name(speaker), errors_phrase(speaker)].append(speaker.spec)
    for (family, errors), specs in alike.items():
        yield names.words.sentence(
            "methods.model", models=names.models(specs), one=len(specs) == 1, family=family, errors=errors
        )


def _of_fitting(study: Study) -> Applies:
    models = [analysis.model for analysis in study.analyses]
    errors = [model.fit.errors for model in models if not model.fit.errors.given]
    return {
        "methods.missing": not any(each.imputations for each in errors),
        "methods.imputed": any(each.imputations for each in errors),
        "methods.survey": any(each.design for each in errors),
        "methods.weights": any(model.setup.spec.weights and not model.outcome.trials for model in models),
        "methods.frequency": any(model.setup.spec.frequency for model in models),
        "methods.absorbed": any(model.fixed_effects for model in models),
        "methods.risk_ratio": any(model.meaning.is_chance and model.meaning.link is LOG for model in models),
        "methods.reml": any(model.fit.groups and not model.fit.response for model in models),
        "methods.laplace": any(model.fit.groups and model.fit.response for model in models),
        "methods.cutpoints": any(model.cutpoints for model in models),
        "methods.durations": any(model.outcome.durations for model in models),
        "methods.survival": any(model.outcome.durations and model.parts for model in models),
        "methods.robust": any(each.kind.startswith("HC") for each in errors),
        "methods.cluster": any(len(each.clusters) == 1 and not each.corrected for each in errors),
        "methods.two_way": any(len(each.clusters) == 2 for each in errors),
        "methods.corrected": any(each.corrected for each in errors),
        "methods.newey_west": any(each.time for each in errors),
        "methods.t": any(
            model.fit.covariance.df < np.inf
            and not (model.fit.errors.corrected or model.fit.covariance.degrees or model.fit.errors.design)
            for model in models
        ),
        "methods.z": any(model.fit.covariance.df == np.inf and not model.fit.errors.imputations for model in models),
        "methods.first_stage": any(model.fit.first_stages for model in models),
        "methods.anderson_rubin": any(model.fit.anderson_rubin for model in models),
        "methods.conditional": any(model.fit.first_stages[1:] for model in models),
        "methods.overidentification": any(model.fit.overidentification for model in models),
        "methods.did": any(analysis.did for analysis in study.analyses),
        "methods.staggered": any(isinstance(a.did, EventStudy) and a.did.two_way for a in study.analyses),
    }


def _of_findings(study: Study, questions: Sequence[Question]) -> Applies:
    answers = [a for question in questions for own in (question.answers, *question.details.values()) for a in own]
    fragile = {type(answer.fragility) for answer in answers if answer.effect.estimate.direction}
    described, apa = settings_of(study.config, questions[0].main.model), study.config.style == "apa"
    detailed = [analysis for question in questions for analysis in question.detailed]
    return {
        "methods.balance": described and described.by,
        "methods.effects": True,
        "methods.raw": any(answer.raw for answer in answers),
        "methods.decomposition": any(answer.is_explained for answer in answers),
        "methods.turn": any(answer.turn is not None for answer in answers),
        "methods.steps": apa and any(analysis.gain for analysis in study.analyses),
        "methods.slopes": apa and any(a.pair and not a.model.variables[a.moderator].levels for a in answers),
        "methods.subgroups": any(answer.splits for answer in answers),
        "methods.robustness_value": Robustness in fragile,
        "methods.e_value": EValue in fragile,
        "methods.smearing": any(row.mean for analysis in detailed for row in analysis.predictions)
        or any(a.requests.what_ifs and a.model.meaning.log_unit for a in study.analyses),
        "methods.multiplicity": study.config.multiplicity,
        "methods.level": True,
    }
