"""A number that enters a model only through thresholds, as in I(age >= 65) or cut(), is read as their groups."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from reportgen.design.columns import Array, Coded, categorical, typed_number
from reportgen.design.evaluate import constant, cut_edges, evaluate, is_set
from reportgen.errors import InputError
from reportgen.syntax.tree import Call, Name, Node, names, show, walk


class Cut(NamedTuple):
    value: float
    inclusive: bool  # whether the value itself belongs to the band above


def threshold_cuts(name: str, sources: Sequence[Node]) -> tuple[Cut, ...]:
    """In order, or none if the variable is also used in any other way."""
    parts, cuts = [part for source in sources if name in names(source) for part in walk(source)], []
    for part in parts:
        if isinstance(part, Call) and part.function in ("<", "<=", ">", ">=") and Name(name) in part.args:
            first = part.args[0] == Name(name)
            if not names(other := part.args[first]):
                cuts.append(Cut(constant(other), (part.function in ("<", ">=")) == first))
    if len(cuts) != parts.count(Name(name)):
        return ()
    return tuple(sorted(set(cuts), key=lambda cut: (cut.value, not cut.inclusive)))


def band_of(cuts: Sequence[Cut], values: Array | float) -> Array:
    return np.sum([(np.greater_equal if cut.inclusive else np.greater)(values, cut.value) for cut in cuts], axis=0)


def banded(values: Array, cuts: Sequence[Cut], preferred: Sequence[str]) -> Coded | None:
    """Each band's level is a value that lies within it, the user's if they gave one. None if a band is empty."""
    codes = band_of(cuts, values).astype(np.int32)
    if not np.bincount(codes, minlength=len(cuts) + 1).all():
        return None
    edges = [cut.value for cut in cuts]
    beyond = [edges[0] - max(1, 1e-9 * abs(edges[0])), edges[-1] + max(1, 1e-9 * abs(edges[-1]))]
    typed = [number for text in preferred if (number := typed_number(text)) is not None]
    choices = np.array([*typed, *edges, *beyond, *((low + high) / 2 for low, high in pairwise(edges))])
    return Coded(codes, tuple(choices[np.unique(band_of(cuts, choices), return_index=True)[1]].tolist()))


def cut_bands(node: Call, values: Array, preferred: Sequence[str]) -> tuple[Coded, tuple[Cut, ...]]:
    """The bands of a cut() that hold rows, and the thresholds between them."""
    every = evaluate(node, lambda _: values)
    edges = cut_edges(node, values)[np.unique(every.codes)[1:]]
    cuts = tuple(Cut(float(edge), not is_set(node, "right", default=True)) for edge in edges)
    if not cuts or (bands := banded(values, cuts, preferred)) is None:
        raise InputError(f"{show(node)} puts every row in one band. Move its breaks to within the data.")
    return replace(bands, labels=tuple(map(str, categorical(every).levels)) if node.listed("labels") else ()), cuts
