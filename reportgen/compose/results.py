"""`results.json`: every number at full precision, under the data's own column names and values."""

import hashlib
import json
import math
from collections.abc import Iterator
from dataclasses import asdict
from typing import Any

import numpy as np

from reportgen.compose.content import Content
from reportgen.compose.latest import latest_fields
from reportgen.compose.request_results import requested
from reportgen.compose.result_fields import Json, at_fields, move_fields, numbers, part_fields, public, raw, raw_number
from reportgen.compose.titles import titles
from reportgen.config.model import FITTING_KEYS
from reportgen.design.columns import moment
from reportgen.design.variables import Variable
from reportgen.diagnostics.form import Subgroups
from reportgen.diagnostics.note import Note
from reportgen.effects.curves import Trace
from reportgen.effects.did import EventStudy, TwoByTwo
from reportgen.effects.engine import Effect, Model
from reportgen.effects.findings import predicted_levels
from reportgen.effects.groups import intraclass_correlations
from reportgen.effects.predictions import Prediction
from reportgen.effects.readings import Reading
from reportgen.effects.sensitivity import EValue, Fragility, fragility
from reportgen.effects.subgroups import Split, split
from reportgen.models.estimate import JointTest
from reportgen.study.analysis import Analysis, Study
from reportgen.study.description import Description
from reportgen.study.summary import described_variables
from reportgen.syntax.tree import Name
from reportgen.version import FORMAT_VERSION, VERSION, library_versions
from reportgen.wording.effects import effect_sentence, reading_sentence, turn_sentence
from reportgen.wording.headlines import KeyFinding
from reportgen.wording.latest import Figures
from reportgen.wording.notes import note_advice, note_text
from reportgen.wording.speaker import Speaker


def provenance(study: Study) -> Json:
    # Paths are left out, so that the hash does not depend on where the files lie.
    paths: Json = {
        "data": {"path"},
        "brand": {"logo", "font"},
        "templates": True,
        "models": {"__all__": {"score": {"path"}}},
    }
    settings = json.dumps(study.config.model_dump(mode="json", exclude=paths), sort_keys=True)
    return {
        "reportgen": VERSION,
        "data": study.dataset.source,
        "data_sha256": study.dataset.digest,
        "config_sha256": hashlib.sha256(settings.encode()).hexdigest(),
        "libraries": library_versions(),
    }


def results(content: Content, group: str | None = None) -> Json:
    study, names = content.study, content.names
    return _plain(
        {
            "format_version": FORMAT_VERSION,
            "title": titles(names, study.dataset, "", group).title if study.config.quoted else study.config.title,
            **({} if group is None else {"group": group}),
            "confidence": study.config.confidence,
            "provenance": provenance(study),
            "period": _period(study),
            "findings": [_finding(Speaker(names, found.answer.model), found) for found in content.findings],
            "descriptives": list(_descriptives(content.description)),
            "variables": [_variable(variable) for variable in described_variables(study)],
            "models": [_model(study, a, Speaker(names, a.model)) | _answered(content, a) for a in study.analyses],
        }
    )


def _finding(speaker: Speaker, found: KeyFinding) -> Json:
    answer, effect = found.answer, found.answer.effect
    raw_effect = answer.raw if answer.is_adjusted else effect
    return {
        "outcome": answer.model.outcome.name,
        "model": answer.analysis.spec.name,
        **_effect(speaker, effect),
        "variable": public(answer.variable),
        "raw_estimate": raw_effect.estimate.value if raw_effect else None,
        "direction": "unclear" if answer.is_undone else answer.direction,
        "adjusted_p_value": answer.adjusted_p,
        "cautions": list(dict.fromkeys(note.code for note in answer.cautions)),
        "headline": found.headline,
        "sentence": " ".join(found.sentences),
    }


def _answered(content: Content, analysis: Analysis) -> Json:
    """The model's role, and the evidence on its findings."""
    question, model = next(question for question in content.questions if analysis in question.roles), analysis.model
    answers = [a for a in (*question.answers, *question.details.get(analysis, ())) if a.analysis is analysis]
    answers = list({answer.variable: answer for answer in answers}.values())
    # Each focus comparison as a finding quotes it, and as `effects` gives it.
    plain = (e for found in analysis.spoken for e in found.effects if not e.at and e.moves[0].kind != "slope")
    pairs = (*((answer.model, answer.effect) for answer in answers), *((model, effect) for effect in plain))
    effects = {(view.outcome.key, e.moves, e.scale): (view, e) for view, e in pairs}.values()
    adjusted = {(a.effect.moves, split.partition.by.name): split.adjusted_p for a in answers for split in a.splits}
    evidence = {
        "decomposition": [
            {**move_fields(model, answer.effect.moves[0]), "by": ":".join(part.names), **numbers(part.estimate)}
            for answer in answers
            for part in answer.contributions
        ],
        "long_run": [
            {**move_fields(model, built.moves[0]), "scale": built.scale.name, **numbers(built.estimate)}
            for answer in answers
            if answer.long_run and (built := answer.long_run.effect)
        ],
        "subgroups": [
            row
            for parts in analysis.partitions
            for view, effect in effects
            for row in _subgroups(split(parts.like(view), effect), adjusted.get((effect.moves, parts.by.name)))
        ],
        "sensitivity": [
            move_fields(model, effect.moves[0]) | part_fields(view) | _fragility(found)
            for view, effect in effects
            if effect.scale == model.scale and model.is_questioned(effect.variable)
            if (found := fragility(view, effect))
        ],
    }
    asked = next((requested(content.study.config, each) for each in content.replies if each.analysis is analysis), {})
    return {"role": question.roles[analysis]} | {key: rows for key, rows in evidence.items() if rows} | asked


def _subgroups(found: Split, adjusted_p: float | None) -> Iterator[Json]:
    parts = found.partition
    for code, effect in found.effects.items():
        place = {"by": parts.by.name, "group": raw(parts.by, code), "n": parts.by.counts[code]}
        row = (
            move_fields(parts.whole, effect.moves[-1]) | part_fields(parts.whole) | place | {"scale": effect.scale.name}
        )
        yield row | numbers(effect.estimate) | {"test": _test(found.test), "adjusted_p_value": adjusted_p}


def _fragility(found: Fragility) -> Json:
    if isinstance(found, EValue):
        row = {"e_value": found.value, "e_value_interval": found.of_interval}
        return row | ({"control": found.control, "control_e_value": found.of_control} if found.control else {})
    shares = {"control_of_variable": found.of_exposure, "control_of_outcome": found.of_outcome}
    return {"robustness_value": found.value} | ({"control": found.control, **shares} if found.control else {})


def _descriptives(description: Description) -> Iterator[Json]:
    by = description.by
    sizes = [description.model.count, *(by.counts if by else ())]
    groups = [None, *(raw(by, code) for code in range(len(by.levels)))] if by else [None]
    for described in description.variables:
        for part, group, size in zip((described.overall, *described.groups), groups, sizes, strict=True):
            place, count = {"variable": part.name, "group": group}, len(part.values)
            moments = {"mean": part.mean, "sd": part.sd} if count and part.levels in ((), (0.0, 1.0)) else {}
            yield place | {"n": count, "missing": size - count} | moments
            for code in range(len(part.levels) if count else 0):
                yield place | {"level": raw(part, code), "n": part.counts[code], "share": part.shares[code]}
        if by:
            yield {"variable": described.overall.name, "smd": described.smd}


def _period(study: Study) -> list[str] | None:
    """The first and last dates in the data."""
    if (column := study.config.data.time or "") not in study.dataset.dates:
        return None
    days = study.dataset.rows.numbers(Name(column))
    return None if np.isnan(days).all() else [str(moment(end(days)).date()) for end in (np.nanmin, np.nanmax)]


def _plain(value: Any) -> Any:
    """Python's own types, with null for anything not finite."""
    if isinstance(value, dict):
        return {public(key): _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    value = value.item() if isinstance(value, np.generic) else value
    return None if isinstance(value, float) and not math.isfinite(value) else value


def _test(test: JointTest | None) -> Json | None:
    return asdict(test) if test else None


def _variable(variable: Variable) -> Json:
    summary: Json = {"name": variable.name, "n": len(variable.values)}
    if not variable.levels:
        ends = {"min": variable.low, "median": variable.quantiles[50], "max": variable.high}
        return summary | {"mean": variable.mean, "sd": variable.sd, **ends}
    levels = enumerate(zip(variable.counts, variable.shares, strict=True))
    return summary | {"levels": [{"level": raw(variable, code), "n": n, "share": share} for code, (n, share) in levels]}


def _effect(speaker: Speaker, effect: Effect, kind: str = "") -> Json:
    model, (first, *rest) = speaker.model, effect.moves
    kind = kind or ("interaction" if rest else first.kind if first.kind in ("slope", "jump") else "change")
    return {
        "kind": kind,
        **move_fields(model, first),
        **({"by": move_fields(model, rest[0])} if rest else {}),
        "scale": effect.scale.name,
        **(part_fields(model) if effect.scale.form == "points" else {}),
        "at": at_fields(model, effect.at),
        **numbers(effect.estimate),
        "label": " × ".join(map(speaker.short, effect.moves)),
        "sentence": effect_sentence(speaker, effect),
    }


def _effects(speaker: Speaker, analysis: Analysis) -> Iterator[Json]:
    for finding in analysis.findings.values():
        yield from (_effect(speaker, effect) for effect in (*finding.effects, *finding.jumps))
        variable = speaker.variables[finding.variable]
        if not variable.levels:
            yield _effect(speaker, finding.realistic[0], "range")
        for turn in finding.turns:
            place = {
                "kind": "turning_point",
                "variable": turn.variable,
                "scale": "units",
                "at": at_fields(speaker.model, turn.at),
            }
            ends = {"estimate": turn.value, "conf_low": turn.low, "conf_high": turn.high}
            yield place | ends | {"peak": turn.peak, "inside": turn.inside, "sentence": turn_sentence(speaker, turn)}
    for pair in analysis.interactions:
        yield from (_effect(speaker, effect) for effect in pair.differences)


def _coefficients(speaker: Speaker, readings: list[Reading], analysis: Analysis) -> list[Json]:
    terms = speaker.model.design.column_names
    return [
        {
            "term": public(terms[reading.column]),
            **({"category": part_fields(reading.view)["category"]} if reading.view else {}),
            **numbers(reading.coefficient),
            "df": reading.coefficient.df,
            "sentence": reading_sentence(speaker, reading, analysis.did),
        }
        for reading in readings
    ]


def _variances(model: Model) -> Iterator[Json]:
    """The residual's is for a weight of 1."""
    groups, weights = model.fit.groups, model.setup.sample.weights
    for block, covariance in groups.covariances() if groups else ():
        sd, terms = np.sqrt(np.diag(covariance)), block.grouping.design.column_names
        correlations = covariance / np.maximum(np.outer(sd, sd), 1e-300)
        for place, term in enumerate(terms):
            row = {"group": block.name, "groups": block.count, "term": term, "sd": sd[place]}
            yield row | {"correlations": dict(zip(terms[:place], correlations[place], strict=False))}
    if groups and "sigma" in model.fit.statistics:
        yield {"group": None, "term": None, "sd": groups.scale * (1 if weights is None else np.sqrt(weights.mean()))}


def _prediction(speaker: Speaker, prediction: Prediction) -> Json:
    scenario, spec, estimate = prediction.scenario, speaker.spec, prediction.estimate
    sizes = {**scenario.sizes, **({spec.weights: scenario.weight} if spec.weights and scenario.weight else {})}
    groupings = {":".join(each.columns): each.groups for each in speaker.model.problem.random}
    row: Json = {
        "name": scenario.name or None,
        **part_fields(speaker.model),
        "at": at_fields(speaker.model, scenario.at)
        | {name: raw_number(speaker.variables[name], x) for name, x in scenario.typed.items() if x is not None}
        | sizes
        | {name: groupings[name].texts[code] for name, code in scenario.groups.items()},
        "filled": scenario.filled,
    }
    row |= {"estimate": estimate.value, "conf_low": estimate.low, "conf_high": estimate.high}
    if prediction.single:
        row |= {"pred_low": prediction.single[0], "pred_high": prediction.single[1]}
    if prediction.mean is not None:
        row["mean"] = prediction.mean
    if prediction.difference:
        row["versus_first"] = {"scale": speaker.model.scale.name, **numbers(prediction.difference)}
    return row | {"extrapolated": [*(outside.variable for outside in prediction.outside), *prediction.unseen]}


def _note(speaker: Speaker, note: Note) -> Json:
    quoted = [_effect(speaker, fact) for fact in note.facts.values() if isinstance(fact, Effect)]
    for found in (fact for fact in note.facts.values() if isinstance(fact, Subgroups)):
        quoted += [_effect(Speaker(speaker.names, found.model), slope) for slope in found.slopes]
    row = {"code": note.code, "variable": public(note.about) or None, "message": note_text(speaker, note)}
    return row | {"advice": note_advice(speaker, note) or None, "effects": quoted}


def _trace(model: Model, trace: Trace) -> Json:
    stretches = [asdict(stretch) for stretch in trace.stretches]
    return {
        **move_fields(model, trace.moves[0]),
        "along": trace.along,
        "stretches": stretches,
        "crossings": trace.crossings,
    }


def _did(speaker: Speaker, did: TwoByTwo | EventStudy) -> Json:
    row = {"scale": did.effect.scale.name, **numbers(did.effect.estimate)}
    if isinstance(did, TwoByTwo):
        cells = [
            {"at": at_fields(speaker.model, {did.group: g, did.period: p}), **numbers(mean)}
            for (g, p), mean in did.means.items()
        ]
        return row | {"means": cells}
    events = [{"time": time, **numbers(estimate)} for time, estimate in sorted(did.events.items())]
    units = {"treated_units": did.treated_units, "units": did.units}
    row["cohorts"] = [{"start": start, "units": count} for start, count in did.cohorts.items()]
    row |= {"two_way": numbers(did.two_way)} if did.two_way else {}
    return row | units | {"reference": did.reference, "events": events, "pre_trend": _test(did.pre_trend)}


def _tests(analysis: Analysis) -> Iterator[Json]:
    tested = [("predictor", [public(name)], finding.test) for name, finding in analysis.findings.items()]
    tested += [("interaction", [pair.first, pair.second], pair.test) for pair in analysis.interactions]
    if found := analysis.assumption:
        tested += [
            (found.kind, [], found.test),
            *((found.kind, list(t.variables), test) for t, test in found.by_term.items()),
        ]
    yield from ({"kind": kind, "variables": names, **asdict(test)} for kind, names, test in tested if test)
    if analysis.extends and (gain := analysis.gain):
        row = {"kind": "added_terms", "variables": gain.variables, "against": analysis.extends.spec.name}
        yield row | asdict(gain.test) | {"r_squared_change": gain.r_squared}


def _model(study: Study, analysis: Analysis, speaker: Speaker) -> Json:
    model, fit, centering = analysis.model, analysis.model.fit, analysis.centering
    specification = analysis.spec.model_dump(
        mode="json", include={"formula", "se", *FITTING_KEYS}, exclude_defaults=True
    )
    specification |= study.config.model_dump(include={"confidence"}, exclude_defaults=True)
    printable = study.config.data.model_copy(update={"filter": study.dataset.filter, "derive": study.dataset.derived})
    data = printable.model_dump(mode="json", include={"filter", "derive", "missing", "survey"}, exclude_defaults=True)
    traces = [finding.slope for finding in analysis.findings.values() if finding.slope]
    views = [(speaker.of(own.model), own) for own in (analysis, *analysis.parts)[model.is_one_of_many :]]
    row = {
        "name": analysis.spec.name,
        "n": model.count,
        "specification": specification | {f"data.{key}": value for key, value in data.items()},
        "outcome": {"name": model.outcome.name, "kind": model.meaning.kind, "scale": model.scale.name},
        "focus": [public(name) for name in analysis.focus],
        "errors": asdict(fit.errors) | {"df": fit.covariance.df},
        "statistics": fit.statistics | {"df_residual": fit.df_residual},
        "absorbed": model.fixed_effects,
        "dropped": [asdict(drop) for drop in model.setup.sample.dropped],
        "coefficients": _coefficients(speaker, [r for r in analysis.readings if not r.is_cutpoint], analysis),
        "centered": _coefficients(Speaker(speaker.names, centering.model), centering.readings, analysis)
        if centering
        else [],
        "effects": [row for voice, own in views for row in _effects(voice, own)],
        "tests": list(_tests(analysis)),
        "ranges": [_trace(model, trace) for trace in (*traces, *(t for p in analysis.interactions for t in p.traces))],
        "group_lines": [
            {
                "variable": p.first,
                "at": at_fields(model, {p.second: line.code}),
                "intercept": numbers(line.intercept),
                "slope": numbers(line.slope),
            }
            for p in analysis.interactions
            for line in p.lines
        ],
        "levels": [
            {**part_fields(own.model), "at": at_fields(own.model, {finding.variable: value}), **numbers(level)}
            for own in analysis.parts or [analysis]
            for finding in own.spoken
            for value, level in predicted_levels(own.model, finding).items()
        ],
        "predictions": [
            _prediction(speaker.of(own.model), found)
            for own in analysis.parts or [analysis]
            for found in own.predictions
        ],
        "notes": [_note(speaker, note) for note in analysis.notes],
    }
    if not centering and model.predicts and all(variable.levels for variable in model.variables.values()):
        row["centered"] = row["coefficients"]
    if analysis.standardised:
        scaled = _coefficients(speaker, analysis.standardised, analysis)
        row["standardized"] = [{key: each[key] for key in each if key not in ("df", "sentence")} for each in scaled]
    if model.cutpoints:
        row["thresholds"] = _coefficients(speaker, [r for r in analysis.readings if r.is_cutpoint], analysis)
    if fit.groups:
        row |= {"variance": list(_variances(model)), "intraclass_correlation": intraclass_correlations(model)}
    if model.setup.sample.draws:
        row["imputed"] = {name: int(gap.sum()) for name, gap in model.setup.sample.gaps.items()}
    if complete := analysis.complete:
        own = enumerate(complete.design.column_names)
        terms = [{"term": term, **numbers(complete.fit.coefficient(i))} for i, term in [*own][complete.fit.reported]]
        row["complete_cases"] = {"n": complete.count, "coefficients": terms}
    if analysis.latest:
        row["latest"] = latest_fields(Figures(speaker, analysis.latest))
    if analysis.did:
        row["did"] = _did(speaker, analysis.did)
    if fit.first_stages:
        row["first_stages"] = [
            {
                "term": s.term,
                "test": _test(s.test),
                "instruments": [{"term": term, **numbers(e)} for term, e in s.instruments],
            }
            for s in fit.first_stages
        ]
        if fit.reduced_form:
            row["reduced_form"] = [{"term": term, **numbers(e)} for term, e in fit.reduced_form.instruments]
        row |= {"anderson_rubin": numbers(fit.anderson_rubin.estimate)} if fit.anderson_rubin else {}
        row["overidentification"] = _test(fit.overidentification)
    return row
