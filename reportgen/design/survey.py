"""A sample survey's strata and clusters, and the variance of a total over them."""

from dataclasses import replace

import numpy as np

from reportgen.config.source import SurveyConfig
from reportgen.design.columns import Array, Coded, categorical, crossed, is_missing
from reportgen.design.sample import Sample, Survey
from reportgen.errors import InputError, listing
from reportgen.syntax.tree import Name

CLUSTER = "`cluster`"  # each row's, numbered through the whole design. No column of a user's can have this name


def with_survey(sample: Sample, config: SurveyConfig) -> Sample:
    for name in config.columns:
        fix = "The design must cover every row, so give them a value or take them out of the data."
        sample.refuse(is_missing(sample.columns[name]), f"'{name}' is missing", fix)
    strata = categorical(sample.columns[config.strata] if config.strata else np.zeros(len(sample)))
    clusters = crossed([strata, sample.columns[config.clusters]]).codes if config.clusters else np.arange(len(sample))
    home = np.zeros(clusters.max() + 1, np.intp)
    home[clusters] = strata.codes
    counts = np.bincount(home).astype(float)
    unsampled = 1 - _sampled(sample, config.population, strata, counts) if config.population else np.ones(len(counts))
    lone = (counts == 1) & (unsampled > 0)
    if lone.any() and not config.lone_cluster:
        named = listing(np.array(strata.texts)[lone], 5)
        raise InputError(
            f"{f'{config.strata} {named}' if config.strata else 'the survey'} has only one "
            f"{'cluster' if config.clusters else 'row'}, which shows no variance. Merge it with a like stratum, or set "
            "lone_cluster: center, which is cautious, or lone_cluster: certain if it was sure to be chosen."
        )
    factors = unsampled * np.where(lone, config.lone_cluster == "center", counts / np.maximum(counts - 1, 1))
    if not factors.any():
        raise InputError("every stratum was sampled whole, so there is no sampling error. Remove population.")
    survey = Survey(home, factors, np.where(lone, np.inf, counts), config)
    return replace(sample, columns=sample.columns | {CLUSTER: clusters.astype(np.intp)}, survey=survey)


def _sampled(sample: Sample, name: str, strata: Coded, counts: Array) -> Array:
    """The share of each stratum."""
    values, each = sample.numbers(Name(name)), np.zeros(len(counts))
    each[strata.codes] = values
    sample.refuse(~np.isclose(values, each[strata.codes]), f"'{name}' varies within a stratum", "Give each one value.")
    with np.errstate(divide="ignore"):
        shares = each if each.max() <= 1 else counts / each
    cause = f"'{name}' is less than the number sampled from its stratum"
    sample.refuse(~((shares >= 0) & (shares <= 1))[strata.codes], cause, "With clusters, it counts clusters.")
    return shares


def sizes(sample: Sample) -> tuple[int, int]:
    """How many strata and clusters hold any of these rows."""
    assert sample.survey
    present = np.bincount(np.asarray(sample.columns[CLUSTER]), minlength=len(sample.survey.strata)) > 0
    return int(np.count_nonzero(np.bincount(sample.survey.strata[present]))), int(np.count_nonzero(present))


def design_covariance(sample: Sample, basis: Array, residual: Array) -> Array:
    """Of the summed scores. A cluster with none of these rows counts as zero, which makes a filter a subpopulation."""
    survey, clusters = sample.survey, np.asarray(sample.columns[CLUSTER])
    assert survey
    sums = np.array([np.bincount(clusters, column * residual, len(survey.strata)) for column in basis.T])
    for row in sums:
        row -= (np.bincount(survey.strata, row) / survey.counts)[survey.strata]
    return (sums * survey.factors[survey.strata]) @ sums.T
