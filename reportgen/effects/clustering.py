"""Whether conventional clustered intervals will do for the effects that a report speaks of."""

from collections.abc import Iterator
from itertools import islice, product

from reportgen.effects.engine import Model
from reportgen.effects.findings import MOST_DIFFERENCES
from reportgen.effects.moves import Moves, natural_moves

MOST_WIDENING = 1.3


def with_sound_errors(model: Model) -> Model:
    """The model itself, or its refit with CR2 if that makes any such interval much wider."""
    if model.problem.se.kind or not model.fit.covariance.clusters:
        return model
    corrected = model.refitted(corrected=True)
    for moves in _comparisons(model):
        gradient = model.gradient({}, moves)
        usual, careful = model.fit.estimate(gradient), corrected.fit.estimate(gradient)
        if careful.high - careful.low > MOST_WIDENING * (usual.high - usual.low):
            return corrected
    return model


def _comparisons(model: Model) -> Iterator[Moves]:
    did = model.setup.spec.did
    for name in dict.fromkeys([*model.focus, *({did.group} & model.variables.keys() if did else ())]):
        own = natural_moves(model.variables[name])
        if name not in model.absorbed:
            yield from product(own)
        for other in model.design.partners(name):
            yield from islice(product(own, natural_moves(model.variables[other])), MOST_DIFFERENCES)
