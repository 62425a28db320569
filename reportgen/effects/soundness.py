"""Whether the default standard errors will do for the effects that a report speaks of."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice, product

from reportgen.config.model import StandardErrors
from reportgen.effects.engine import Model
from reportgen.effects.findings import MOST_DIFFERENCES
from reportgen.effects.moves import Moves, natural_moves
from reportgen.models.estimate import chi_squared_test

MOST_WIDENING = 1.3


def with_sound_errors(model: Model) -> Model:
    """The model itself, or its refit: robust if trials vary too much, and CR2 if that widens an interval greatly."""
    if model.outcome.trials and not (model.setup.spec.se or model.fit.groups) and overdispersion_p(model) < 0.05:
        return Model.fitted(replace(model.setup, errors=StandardErrors(kind="HC3")))
    if model.problem.se.kind or not model.fit.covariance.clusters:
        return model
    corrected = Model.fitted(replace(model.setup, errors=model.problem.se.model_copy(update={"kind": "CR2"})))
    for moves in _comparisons(model):
        gradient = model.gradient({}, moves)
        usual, careful = model.fit.estimate(gradient), corrected.fit.estimate(gradient)
        if careful.high - careful.low > MOST_WIDENING * (usual.high - usual.low):
            return corrected
    return model


def overdispersion_p(model: Model) -> float:
    df = model.fit.df_residual
    return chi_squared_test(model.fit.statistics.get("dispersion", 0) * df, max(df, 1)).p_value


def _comparisons(model: Model) -> Iterator[Moves]:
    did = model.setup.spec.did
    for name in dict.fromkeys([*model.focus, *({did.group} & model.variables.keys() if did else ())]):
        own = natural_moves(model.variables[name])
        if name not in model.absorbed:
            yield from product(own)
        for other in model.design.partners(name):
            yield from islice(product(own, natural_moves(model.variables[other])), MOST_DIFFERENCES)
