"""Derived columns, and how to compute them again for new or changed rows."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from reportgen.design.bases import freeze_summaries
from reportgen.design.columns import Coded, Column, as_coded, is_missing
from reportgen.design.evaluate import cut_edges, evaluate
from reportgen.design.sample import Sample
from reportgen.errors import InputError
from reportgen.syntax.tree import Call, Node, call, is_call, names, rewrite


@dataclass(frozen=True, eq=False)
class Recipe:
    name: str
    typed: Node
    node: Node  # with the figures that it learnt from the data, such as a mean
    as_category: bool

    @staticmethod
    def learnt(name: str, typed: Node, rows: Sample, as_category: bool) -> "Recipe":
        def with_edges(part: Node) -> Node:
            if not is_call(part, "cut") or len(part.listed("breaks")) > 1:
                return part
            edges = call("c", *cut_edges(part, rows.numbers(part.args[0])))
            return Call("cut", part.args, tuple((dict(part.options) | {"breaks": edges}).items()))

        return Recipe(name, typed, rewrite(freeze_summaries(typed, rows.columns.__getitem__), with_edges), as_category)

    @property
    def needs(self) -> tuple[str, ...]:
        """The columns that new rows must have for it."""
        return names(self.node)

    def column(self, rows: Sample) -> Column:
        return as_coded(computed(self.node, rows)) if self.as_category else computed(self.node, rows)


def computed(node: Node, rows: Sample) -> Column:
    """One value for each row."""
    with np.errstate(all="ignore"):
        result = evaluate(node, rows.columns.__getitem__)
    result = Coded(np.array(0), (result,)) if isinstance(result, str) else result
    if isinstance(result, Coded):
        return replace(result, codes=np.broadcast_to(result.codes, len(rows)))
    # A failed log or root must not pass for a missing value, so it becomes infinite and is refused if it is used.
    present = ~np.any([np.zeros(len(rows), bool), *(is_missing(rows.columns[name]) for name in names(node))], axis=0)
    return np.where(np.isnan(result) & present, np.inf, result)


def behind(columns: Iterable[str], recipes: Sequence[Recipe]) -> tuple[list[str], list[Recipe]]:
    """The file's columns that some columns come from, and the recipes that lead there."""
    needed, used = dict.fromkeys(columns), list[Recipe]()
    for recipe in reversed(recipes):
        if recipe.name in needed:
            del needed[recipe.name]
            needed |= dict.fromkeys(recipe.needs)
            used.insert(0, recipe)
    return list(needed), used


def with_derived(rows: Sample, recipes: Iterable[Recipe]) -> Sample:
    for recipe in recipes:
        rows = rows.with_columns({recipe.name: recipe.column(rows)})
    return rows


def following(changed: Collection[str], recipes: Sequence[Recipe]) -> list[Recipe]:
    """The recipes that must run again once some columns have changed."""
    stale: list[Recipe] = []
    for place, recipe in enumerate(recipes):
        inputs = set(names(recipe.node))
        if recipe.name in changed or inputs.isdisjoint([*changed, *(other.name for other in stale)]):
            continue
        for other in (other for other in recipes[place:] if other.name in inputs):
            raise InputError(
                f"'{recipe.name}' can't be computed again, because data.derive has replaced the file's "
                f"'{other.name}'. Give that derived column a name of its own."
            )
        stale.append(recipe)
    return stale


def relearnt(rows: Sample, recipes: Sequence[Recipe], training: np.ndarray) -> Sample:
    """With any mean, median or bands in its derived columns taken from the `training` rows alone."""
    for place, recipe in enumerate(recipes):
        # One that replaces its own source has nothing left to learn from.
        if recipe.node != recipe.typed and recipe.name not in names(recipe.typed):
            again = Recipe.learnt(recipe.name, recipe.typed, rows.take(training), recipe.as_category)
            rows = with_derived(rows, [again, *following([recipe.name], recipes[place:])])
    return rows
