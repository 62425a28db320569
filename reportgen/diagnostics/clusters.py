"""Checks on how many clusters a finding really rests on."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from reportgen.design.columns import categorical
from reportgen.diagnostics.note import Note, Value, labels
from reportgen.effects.did import EventStudy, TwoByTwo
from reportgen.effects.engine import Model
from reportgen.effects.findings import Finding
from reportgen.models.clusters import FEW_CLUSTERS

FEW_TREATED = 10
FEW_FOR_A_LEVEL = 5


def cluster_notes(model: Model, findings: dict[str, Finding], did: TwoByTwo | EventStudy | None) -> Iterator[Note]:
    errors = model.fit.errors
    if errors.corrected and model.setup.errors:
        yield Note("few_clusters", {"variable": labels(*errors.clusters)}, variant="corrected")
    elif not errors.corrected:
        few = {name: count for name, count in errors.clusters.items() if count < FEW_CLUSTERS}
        yield from (Note("few_clusters", {"count": count, "variable": labels(name)}) for name, count in few.items())
    if did:
        yield from _few_treated(model, did)
        return
    for name, finding in findings.items():
        if any(effect.estimate.unbounded for effect in finding.effects) and (errors.clusters or errors.given):
            yield Note("few_clusters", {"variable": labels(name)}, name, "negative" if errors.given else "single")
        elif (model.problem.se.kind == "CR1" or model.fit.row_scores) and model.variables[name].levels:
            yield from _narrow_level(model, name)


def can_test_trends(model: Model, study: EventStudy) -> bool:
    return study.treated_units >= FEW_TREATED or model.fit.errors.corrected


def _few_treated(model: Model, did: TwoByTwo | EventStudy) -> Iterator[Note]:
    """Many clusters don't help when the treated rows lie in a few of them."""
    errors = model.fit.errors
    if isinstance(did, EventStudy):
        treated, total = did.treated_units, did.units
    elif errors.clusters:
        name, total = next(iter(errors.clusters.items()))
        treated = len(categorical(model.setup.sample.columns[name][model.rows[did.group] == 1]).levels)
    else:
        return
    if did.effect.estimate.unbounded:
        yield Note(
            "few_treated_clusters", variant="cohorts" if isinstance(did, EventStudy) and did.two_way else "single"
        )
    elif treated < min(FEW_TREATED, total):
        checked = bool(errors.clusters) and model.problem.se.kind != "CR1"
        yield Note("few_treated_clusters", {"count": treated}, variant="checked" if checked else "")


def _narrow_level(model: Model, name: str) -> Iterator[Note]:
    """A level that occurs in few clusters is a small sample, however many clusters the rest of the data have."""
    variable = model.variables[name]
    for cluster, total in model.fit.errors.clusters.items():
        members = categorical(model.setup.sample.columns[cluster]).codes
        counts = np.bincount(pd.unique(variable.values.astype(np.int64) * total + members) // total)
        if counts.min() < min(FEW_FOR_A_LEVEL, total):
            facts = {"variable": labels(name), "level": Value(variable, int(counts.argmin()))}
            yield Note(
                "few_clusters",
                facts | {"count": int(counts.min()), "chosen": bool(model.problem.se.kind)},
                name,
                "level",
            )
