"""The outcome as numbers, and the scale on which its changes can honestly be stated."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

import numpy as np

from reportgen.config.model import Family
from reportgen.config.variable import VariableConfig
from reportgen.design.algebra import log_base, resolve
from reportgen.design.columns import Array, Coded, categorical
from reportgen.design.evaluate import evaluate
from reportgen.design.levels import arranged
from reportgen.design.sample import Sample, require_computable
from reportgen.errors import InputError, listing
from reportgen.syntax.tree import Call, Constant, Name, Node, is_call, show, unwrap, walk

# `transformed` has no honest way back to the variable's own units.
Kind = Literal["level", "log", "transformed", "binary", "count"]


@dataclass(frozen=True, eq=False)
class Outcome:
    kind: Kind
    values: Array  # as fitted
    fitted: Node  # what is fitted, in raw variables
    quantity: Node  # what sentences speak of: for a log, the thing inside it
    log_unit: float = 1.0  # natural logs in one unit of the fitted scale
    levels: Coded | None = None  # for a binary outcome; the second is modelled

    @property
    def name(self) -> str:
        return show(self.quantity, str)

    @property
    def observed(self) -> Array:
        """On the scale of the quantity."""
        return np.exp(self.values * self.log_unit) if self.kind == "log" else self.values


def make_outcome(
    written: Node, family: Family, sample: Sample, definitions: Mapping[str, Node], spec: VariableConfig
) -> Outcome:
    require_computable(written, sample, counts_hint=True)
    node, name = unwrap(resolve(written, definitions)), show(written)
    with np.errstate(all="ignore"):
        column = evaluate(written, sample.columns.__getitem__)
    if isinstance(column, Coded) or family in ("logit", "probit"):
        return _binary(node, categorical(column), family, spec)
    sample.refuse(~np.isfinite(column), f"{name} is undefined", "Filter those rows out.")
    if column.min() == column.max():
        raise InputError(f"the outcome {name} is {column[0]:g} in all {len(sample):,} rows, so it can't be modelled.")
    if family != "ols":
        sample.refuse(column < 0, f"the outcome {name} is negative", f"A {family} model needs zero or more. Use ols.")
        if family == "negative_binomial":
            sample.refuse(column % 1 != 0, f"{name} is not a whole number", "Use family: poisson for an amount.")
        return Outcome("count", column, node, node)
    if np.all((column == 0) | (column == 1)):
        return _binary(node, categorical(column), family, spec)
    if (base := log_base(node)) and isinstance(node, Call) and not _shifted(node.args[0]):
        return Outcome("log", column, node, node.args[0], float(np.log(base)))
    return Outcome("level" if isinstance(node, Name) else "transformed", column, node, node)


def _shifted(node: Node) -> bool:
    """Whether a constant is added, as in log(1 + y), whose changes are not percentages of y."""
    sums = [part for part in walk(node) if isinstance(part, Call) and is_call(part, "+", "-")]
    return any(isinstance(arg, Constant) for part in sums for arg in part.args)


def _binary(node: Node, column: Coded, family: Family, spec: VariableConfig) -> Outcome:
    name, shown = show(node), column.texts
    if len(shown) == 1:
        raise InputError(f"the outcome {name} is '{shown[0]}' in every row, so it can't be modelled.")
    if len(shown) > 2 or family not in ("ols", "logit", "probit"):
        text = isinstance(column.levels[-1], str)
        example = f"I({name} == {column.levels[-1]!r})" if text else f"I({name} > {column.levels[0]:g})"
        other = "" if text else " To fit its values as numbers, use family: ols and type: numeric."
        raise InputError(
            f"the outcome {name} has {len(shown):,} levels ({listing(shown, 6)}), which {family} can't fit. "
            f"Ordered and many-class outcomes are not supported. Model one contrast, such as {example}.{other}"
        )
    if isinstance(node, Name):
        column = arranged(name, column, spec)
    return Outcome("binary", column.codes.astype(float), node, node, levels=column)
