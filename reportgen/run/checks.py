"""The config's own conditions for publishing."""

import time
from collections.abc import Iterable, Iterator

import numpy as np

from reportgen.config.schema import Config, EffectCheck
from reportgen.design.columns import moment
from reportgen.errors import CheckError, InputError, located, suggestion
from reportgen.study.analysis import Analysis, Study
from reportgen.study.loading import Dataset
from reportgen.syntax.tree import Name
from reportgen.wording.catalogue import built_in


def enforce(failures: Iterable[str]) -> None:
    if found := list(failures):
        raise CheckError("\n".join([*found, "Nothing was published. Look into the data, or change the check."]))


def data_failures(config: Config, dataset: Dataset) -> Iterator[str]:
    checks, column = config.checks, config.data.time
    if checks.min_rows is not None and len(dataset.rows) < checks.min_rows:
        yield f"{config.place('checks', 'min_rows')}: the data have {len(dataset.rows):,} rows, fewer than {checks.min_rows:,}."
    if checks.max_age_days is None:
        return
    place = config.place("checks", "max_age_days")
    if not column or column not in dataset.dates:
        raise InputError(f"{place}: this needs data.time to name a column of dates.")
    days = dataset.rows.numbers(Name(column))
    if np.isnan(days).all():
        yield f"{place}: no row has a date in '{column}'."
    # The clock, and not SOURCE_DATE_EPOCH: a fixed date would let stale data pass for ever.
    elif (age := time.time() / 86_400 - np.nanmax(days)) > checks.max_age_days:
        yield f"{place}: the newest row is from {moment(np.nanmax(days)).date()}, {age:,.1f} days ago, and the limit is {checks.max_age_days:g}."


def study_failures(study: Study) -> Iterator[str]:
    config, checks = study.config, study.config.checks
    codes = [key.split(".")[1] for key in built_in("en") if key.startswith("note.") and key.endswith(".title")]
    for code in (code for code in checks.forbid_notes if code not in codes):
        raise InputError(
            f"{config.place('checks', 'forbid_notes')}: '{code}' is not a note code. {suggestion(code, codes)}"
        )
    for analysis in study.analyses:
        name, used = analysis.spec.name, analysis.model.count
        if checks.min_rows is not None and used < checks.min_rows:
            yield f"{config.place('checks', 'min_rows')}: model '{name}' has {used:,} rows, fewer than {checks.min_rows:,}."
        lost = sum(drop.rows for drop in analysis.model.setup.sample.dropped if drop.cause != "filter")
        if checks.max_dropped is not None and (share := lost / (lost + used)) > checks.max_dropped:
            yield f"{config.place('checks', 'max_dropped')}: model '{name}' loses {share:.1%} of its rows, more than {checks.max_dropped:.1%}."
        for code in dict.fromkeys(note.code for note in analysis.notes if note.code in checks.forbid_notes):
            yield f"{config.place('checks', 'forbid_notes')}: model '{name}' has the note {code}."
    for index, check in enumerate(checks.effects):
        place = config.place("checks", "effects", index)
        with located(place):
            yield from (f"{place}: {failure}" for failure in list(_effect_failures(check, study.analyses)))


def _effect_failures(check: EffectCheck, analyses: list[Analysis]) -> Iterator[str]:
    models = {analysis.spec.name: analysis for analysis in analyses}
    if check.model and check.model not in models:
        raise InputError(f"no model is named '{check.model}'. {suggestion(check.model, models)}")
    chosen = [models[check.model]] if check.model else analyses
    predictors = [name for analysis in chosen for name in (*analysis.findings, *["did"] * bool(analysis.did))]
    if check.variable not in predictors:
        raise InputError(f"'{check.variable}' is not a predictor. {suggestion(check.variable, predictors)}")
    for analysis in chosen:
        effects = [analysis.did.effect] if analysis.did and check.variable == "did" else []
        if finding := analysis.findings.get(check.variable):
            variable = analysis.model.variables[check.variable]
            effects = [e for e in finding.changes() if not check.level or e.moves[0].end == variable.parse(check.level)]
            if not effects:
                raise InputError(
                    f"'{check.level}' is not a level of '{check.variable}' that is compared with the reference."
                )
        low, high = -np.inf if check.min is None else check.min, np.inf if check.max is None else check.max
        for effect in (effect for effect in effects if not low <= effect.estimate.value <= high):
            found = f"{effect.estimate.value:.4g} ({effect.scale})" if effect.estimate.estimable else "not estimable"
            yield f"in model '{analysis.spec.name}' the effect of '{check.variable}' is {found}, outside {low:g} to {high:g}."
