"""Checks on a mixed model's groups."""

from collections.abc import Iterator

import numpy as np

from reportgen.diagnostics.form import column_of, lone_terms
from reportgen.diagnostics.note import Note, labels
from reportgen.effects.engine import Effect, Model
from reportgen.effects.moves import natural_moves
from reportgen.models.estimate import interval, two_sided_p

FEW_GROUPS = 10
SINGULAR = 1e-3  # a spread this far below a residual's is on the boundary
LEVEL = 0.01


def group_notes(model: Model, focus: list[str]) -> Iterator[Note]:
    if not (groups := model.fit.groups):
        return
    for block, root in groups.system.by_block(groups.root):
        if np.linalg.svd(root, compute_uv=False)[-1] < SINGULAR:
            facts = {"groups": labels(*block.grouping.columns), "slopes": bool(block.grouping.design.variables)}
            yield Note("singular_fit", facts)
    for name, count in groups.counts.items():
        if count < FEW_GROUPS:
            yield Note("few_groups", {"groups": labels(*name.split(":")), "count": count})
    yield from _within_and_between(model, focus)


def _within_and_between(model: Model, focus: list[str]) -> Iterator[Note]:
    """Mundlak's test, of whether a group's mean of a predictor adds to a row's own value."""
    groups, lone = model.fit.groups, lone_terms(model, focus)
    assert groups
    groupings = {each.columns: each.groups for each in model.problem.random if each.design.has_intercept}
    for name, term in lone.items():
        values, moves = column_of(model, term, slice(None)), natural_moves(model.variables[name])
        contrast = model.gradient({}, moves)
        for columns, by in groupings.items():
            means = (np.bincount(by.codes, values) / np.bincount(by.codes))[by.codes]
            if min(means.std(), (values - means).std()) < 1e-6 * values.std():
                continue
            gap, variance, pull = groups.added(means - means.mean())
            df = max(len(by.levels) - 2, 1)
            if two_sided_p(gap / np.sqrt(variance), df) < LEVEL / len(lone) / len(groupings):
                pooled, scale, sides = model.fit.estimate(contrast), model.meaning.reading, {}
                for side, change in (("within", contrast @ pull), ("between", contrast @ pull + contrast[term.start])):
                    error = np.sqrt(pooled.std_error**2 + change**2 * variance)
                    found = interval(pooled.value + change * gap, error, min(pooled.df, df), model.setup.confidence)
                    sides[side] = Effect(moves, {}, scale, scale.of(found))
                facts = {
                    "variable": labels(name),
                    "groups": labels(*columns),
                    "comparison": moves[0],
                    "ratio": scale.is_ratio,
                }
                yield Note("within_and_between", facts | sides, about=name)
