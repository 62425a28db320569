"""Where a change lasts, what its difference builds up to through a predictor's own lags and those of the outcome."""

from dataclasses import dataclass, replace

import numpy as np

from reportgen.design.terms import Term
from reportgen.effects.engine import Effect, Model
from reportgen.syntax.timing import lag_of, timed, unlagged
from reportgen.syntax.tree import Name, names, rewrite

# Near 1 the long run explodes. A unit root is rejected only at Dickey and Fuller's critical value, here that for 1%.
MOST_CARRIED, UNIT_ROOT = 0.95, 3.5


@dataclass(frozen=True)
class LongRun:
    effect: Effect | None  # none where the outcome may never settle
    carries_over: bool  # the outcome has lags of its own
    level: str = ""  # where both are changes, the outcome's own column, in which a single change adds up to this


def lagged_outcomes(model: Model) -> list[str]:
    own = names(model.outcome.fitted)
    return [name for name in model.variables if unlagged(name) != name and unlagged(name) in own]


def _carried(model: Model) -> list[Term] | None:
    """The outcome's lags, unless one enters in another form than the outcome does."""
    terms = [term for name in lagged_outcomes(model) for term in model.design.terms_of[name]]
    for term in terms:
        [factor, *others] = term.factors
        now = rewrite(factor.source, lambda part: Name(unlagged(part.name)) if isinstance(part, Name) else part)
        if others or factor.basis or now != model.outcome.fitted or not model.meaning.additive:
            return None
    return terms


def long_run(model: Model, effect: Effect) -> LongRun | None:
    """It goes with the first of a predictor's lags, or with the predictor itself."""
    family = sorted((name for name in model.variables if unlagged(name) == unlagged(effect.variable)), key=lag_of)
    carried, first = _carried(model), model.variables[effect.variable]
    if carried is None or not (carried or family[1:]) or effect.at or effect.moves[1:] or model.scale.bends:
        return None
    changes = [timed(name) for name in (unlagged(effect.variable), model.outcome.name)]
    if changes[0] and not changes[1]:  # a change that lasts would be one that is repeated for ever
        return None
    moves = [(replace(effect.moves[0], variable=name),) for name in family]
    alike = all(model.variables[name].levels == first.levels for name in family)
    if effect.variable != family[0] or first.name in lagged_outcomes(model) or not alike:
        return None
    if not all(model.is_constant({}, each) for each in moves):
        return None
    direct, fit = np.sum([model.gradient({}, each) for each in moves], axis=0), model.fit
    carry = np.isin(np.arange(model.design.width), [term.start for term in carried]).astype(float)
    if carried and not abs((kept := fit.estimate(carry)).value) < min(MOST_CARRIED, 1 - UNIT_ROOT * kept.std_error):
        return LongRun(None, True)
    remaining = 1 - carry @ fit.beta
    value = direct @ fit.beta / remaining
    estimate = effect.scale.of(fit.estimate((direct + value * carry) / remaining, value))
    return LongRun(
        replace(effect, estimate=estimate), bool(carried), changes[1].column if changes[0] and changes[1] else ""
    )
