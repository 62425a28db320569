"""The config's own conditions for publishing."""

import time
from collections.abc import Iterable, Iterator

import numpy as np

from reportgen.compose.result_fields import Json
from reportgen.config.schema import Config, EffectCheck
from reportgen.design.columns import moment
from reportgen.effects.engine import Effect
from reportgen.errors import CheckError, InputError, located, suggestion
from reportgen.study.analysis import Analysis, Study
from reportgen.study.breaks import SIGNS_OF_A_BREAK
from reportgen.study.loading import Dataset
from reportgen.syntax.tree import Name
from reportgen.wording.names import Names
from reportgen.wording.notes import note_text
from reportgen.wording.speaker import Speaker

MOST_LISTED, MOST_ADVICE = 20, 8
SIGNS_OF_MISREADING = ("suspected_missing_code", "id_as_category", *SIGNS_OF_A_BREAK)
CLOSING = "Nothing was published. Look into the data, or change the check."

Failure = tuple[str, str]  # the check or the note's code, and the message


def enforce(failures: Iterable[Failure]) -> None:
    if found := list(failures):
        lines = [message for _, message in found]
        if len(lines) > MOST_LISTED:
            lines[MOST_LISTED:] = [f"{len(lines) - MOST_LISTED:,} more checks failed."]
        raise CheckError("\n".join([*lines, CLOSING]), (check for check, _ in found))


def data_warnings(results: Json) -> list[str]:
    """The notes that suggest the data were misread, which should not wait until someone opens the report."""
    notes = [note for model in results["models"] for note in model["notes"]]
    unscored = (
        f"{scores['file']}: {scores['n'] - scores['scored']:,} of {scores['n']:,} rows have no estimate. "
        "Its `problem` column says why."
        for model in results["models"]
        if (scores := model.get("scores")) and scores["scored"] < scores["n"]
    )
    return [*dict.fromkeys(note["message"] for note in notes if note["code"] in SIGNS_OF_MISREADING), *unscored]


def advice(results: Json) -> list[str]:
    """What the author might do about each note. The document keeps only what bears on belief."""
    notes = {
        note["advice"]: (model["name"], note)
        for model in sorted(results["models"], key=lambda model: model["role"] == "main")  # the last one is kept
        for note in model["notes"]
        if note["advice"]
    }
    lines = [f"Model '{name}': {note['message']} {text}" for text, (name, note) in notes.items()]
    return lines if len(lines) <= MOST_ADVICE else [*lines[:MOST_ADVICE], "The notes in results.json hold more advice."]


def data_failures(config: Config, dataset: Dataset) -> Iterator[Failure]:
    least, oldest, column = config.checks.min_rows, config.checks.max_age_days, config.data.time
    if least is not None and len(dataset.rows) < least:
        yield (
            "min_rows",
            f"{config.place('checks', 'min_rows')}: the data have {len(dataset.rows):,} rows, fewer than {least:,}.",
        )
    if oldest is None or column is None:
        return
    place = config.place("checks", "max_age_days")
    if column not in dataset.dates:
        raise InputError(f"{place}: '{column}' is not read as dates. Under `variables`, give it `type: date`.")
    days = dataset.rows.numbers(Name(column))[dataset.observed]
    if np.isnan(days).all():
        yield "max_age_days", f"{place}: no row has a date in '{column}'."
    # The clock, and not SOURCE_DATE_EPOCH: a fixed date would let stale data pass for ever.
    elif (age := time.time() / 86_400 - np.nanmax(days)) > oldest:
        newest = moment(np.nanmax(days)).date()
        yield (
            "max_age_days",
            f"{place}: the newest row is from {newest}, {age:,.1f} days ago, and the limit is {oldest:g}.",
        )


def group_failures(config: Config, dataset: Dataset) -> Iterator[Failure]:
    """One group's feed can stop while the data as a whole still look full and fresh."""
    if config.by and (config.checks.min_rows or config.checks.max_age_days is not None):
        for group, rows in dataset.split(config.by).items():
            for check, message in data_failures(config, dataset.only(rows)):
                yield check, f"{config.by} '{group}': {message}"


def study_failures(study: Study) -> Iterator[Failure]:
    config, names = study.config, Names(study.config, study.dataset.labels, study.dataset.calendar)
    for analysis in study.analyses:
        for code, failure in _model_failures(names, analysis):
            key = "forbid_notes" if code in config.checks.forbid_notes else code
            yield code, f"{config.place('checks', key)}: model '{analysis.spec.name}' {failure}"
    for index, check in enumerate(config.checks.effects):
        place = config.place("checks", "effects", index)
        with located(place):
            yield from (("effects", f"{place}: {failure}") for failure in _effect_failures(check, study.analyses))


def _model_failures(names: Names, analysis: Analysis) -> Iterator[Failure]:
    checks, used = names.config.checks, analysis.model.count
    if checks.min_rows is not None and used < checks.min_rows:
        yield "min_rows", f"has {used:,} rows, fewer than {checks.min_rows:,}."
    lost = sum(drop.rows for drop in analysis.model.setup.sample.lost)
    if checks.max_dropped is not None and (share := lost / (lost + used)) > checks.max_dropped:
        yield "max_dropped", f"loses {share:.1%} of its rows, more than {checks.max_dropped:.1%}."
    for code, note in {note.code: note for note in analysis.notes if note.code in checks.forbid_notes}.items():
        yield code, f"has the note {code}. {note_text(Speaker(names, analysis.model), note)}"


def _effect_failures(check: EffectCheck, analyses: list[Analysis]) -> Iterator[str]:
    chosen = [analysis for analysis in analyses if check.model in (None, analysis.spec.name)]
    predictors = [name for analysis in chosen for name in analysis.findings]
    if any(analysis.did for analysis in chosen):
        predictors.append("did")
    if check.variable not in predictors:
        raise InputError(f"'{check.variable}' is not a predictor. {suggestion(check.variable, predictors)}")
    low, high = -np.inf if check.min is None else check.min, np.inf if check.max is None else check.max
    for analysis in chosen:
        about = f"in model '{analysis.spec.name}' the effect of '{check.variable}' is"
        for effect in _checked_effects(check, analysis):
            value = effect.estimate.value
            if not effect.estimate.estimable:
                yield f"{about} not estimable."
            elif not low <= value <= high:
                limit = f"below {low:g}" if value < low else f"above {high:g}"
                yield f"{about} {value:.4g} ({effect.scale.name}), {limit}."


def _checked_effects(check: EffectCheck, analysis: Analysis) -> list[Effect]:
    if not (finding := analysis.findings.get(check.variable)):
        return [analysis.did.effect] if analysis.did and check.variable == "did" else []
    if check.level is None:
        return list(finding.changes())
    code = analysis.model.variables[check.variable].parse(check.level)
    if effects := [effect for effect in finding.changes() if effect.moves[0].end == code]:
        return effects
    raise InputError(
        f"'{check.level}' is not a level of '{check.variable}' that is compared with the reference. Name another."
    )
