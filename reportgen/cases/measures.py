"""How well estimates match what happened, for each kind of outcome."""

import numpy as np

from reportgen.design.columns import Array, thinned
from reportgen.models.outcome import Durations

Measures = dict[str, float]
ROWS_FOR_A_TENTH, MOST_PAIRED = 200, 3000


def of_amounts(actual: Array, estimate: Array, naive: Array) -> Measures:
    found = {"mean_error": float(np.mean(estimate - actual))}
    for prefix, guess in (("", estimate), ("naive_", naive)):
        errors = np.abs(guess - actual)
        found |= {f"{prefix}mean_absolute_error": errors.mean(), f"{prefix}median_absolute_error": np.median(errors)}
        if actual.min() > 0:
            found[f"{prefix}median_percent_error"] = 100 * np.median(errors / actual)
    return found


def gains(shares: Array, trials: Array, estimate: Array) -> tuple[Array, Array]:
    """The share of all trials, and of all events, from the highest estimate down. Ties are taken together."""
    codes = np.unique(-estimate, return_inverse=True)[1]
    cases, events = (np.r_[0, np.cumsum(np.bincount(codes, each))] for each in (trials, trials * shares))
    return cases / cases[-1], events / events[-1]


def of_chances(shares: Array, trials: Array, estimate: Array, naive: Array) -> Measures:
    def brier(chances: Array) -> float:
        return float(np.average(shares * (1 - chances) ** 2 + (1 - shares) * chances**2, weights=trials))

    rate, mean = (float(np.average(each, weights=trials)) for each in (shares, estimate))
    found = {"rate": rate, "mean_error": mean - rate, "brier": brier(estimate), "naive_brier": brier(naive)}
    if not 0 < rate < 1:
        return found
    (cases, events), top = gains(shares, trials, estimate), 0.1 if len(shares) >= ROWS_FOR_A_TENTH else 1 / 3
    auc = float(np.trapezoid(events, (cases - rate * events) / (1 - rate)))
    return found | {"auc": auc, "top_share": top, "top_events": float(np.interp(top, cases, events))}


def of_categories(happened: Array, estimate: Array, naive: Array) -> Measures:
    """Each is by category and row."""
    found = {}
    for prefix, chances in (("", estimate), ("naive_", naive)):
        found[f"{prefix}share_right"] = float(np.mean(chances.argmax(axis=0) == happened.argmax(axis=0)))
        found[f"{prefix}brier"] = float(np.mean(np.sum((chances - happened) ** 2, axis=0)))
    return found


def of_durations(durations: Durations, events: Array, rows: Array, risks: Array, sets: Array) -> Measures:
    """Harrell's concordance, among pairs of one set: risks from different fits or strata can't be compared."""
    some = thinned(len(rows), MOST_PAIRED)
    rows, risks, sets = rows[some], risks[some], sets[some]
    end, first = durations.end.values[rows], np.flatnonzero(events[rows])[:, None]
    paired = ((end > end[first]) | ((end == end[first]) & (events[rows] == 0))) & (sets == sets[first])
    if durations.start is not None:
        paired &= durations.start[rows] < end[first]
    return {"concordance": float(np.mean(np.sign(risks[first] - risks)[paired]) + 1) / 2} if paired.any() else {}
