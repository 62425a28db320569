"""The few columns that tell most about the outcome."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from reportgen.starter import names
from reportgen.starter.leaks import SAME, leaks, rank_correlation
from reportgen.starter.names import says
from reportgen.starter.outcome import Outcome, is_better_logged
from reportgen.starter.roles import MOST_LEVELS, Layout, Role, is_number
from reportgen.starter.search import Search, indicators, standardised
from reportgen.syntax.tree import quote

MOST_PREDICTORS = 6
MOST_COEFFICIENTS = 16
MOST_REFUSALS = 20
MOST_ROWS_LOST = 0.15
LEAST_NOVELTY = 0.15  # a variance inflation of about 7
CHARGE = 4.0  # for one coefficient, about what significance at 5% asks
LEAST_GAIN = 0.002  # of what is unexplained. In many rows, far less is significant
CURVE_GAIN = 0.02  # of all the variance. A curve is harder to read, so it must earn more
NEXT_BEST = 6


@dataclass(frozen=True)
class Term:
    name: str
    levels: int = 0  # if it enters as a category
    logged: bool = False
    curved: bool = False

    @property
    def text(self) -> str:
        name = quote(self.name)
        return f"log({name})" if self.logged else f"{name} + I({name}^2)" if self.curved else name

    @property
    def coefficients(self) -> int:
        return max(self.levels - 1, 1) + self.curved


@dataclass
class Selection:
    terms: list[Term] = field(default_factory=list)
    stands_out: bool = False  # whether any of them does better than chance
    next_best: list[str] = field(default_factory=list)
    leaks: list[str] = field(default_factory=list)
    gappy: list[str] = field(default_factory=list)
    separating: list[str] = field(default_factory=list)
    labels: list[str] = field(default_factory=list)  # ids, codes, coordinates and categories of many levels


def select(
    frame: pd.DataFrame, sample: pd.DataFrame, layout: Layout, outcome: Outcome, fits: Callable[[list[Term]], bool]
) -> Selection:
    """The `sample` ranks the columns. The whole `frame` decides which are safe, since one row can stop a build."""
    usable = [name for name in layout.roles if name not in outcome.columns and _is_usable(sample[name], layout)]
    labels = layout.having(Role.ID, Role.CODE, Role.COORDINATE, Role.CATEGORY)
    found = Selection(labels=[name for name in labels if name not in (*usable, layout.cluster)])
    usable = [name for name in usable if not _is_transform(name, sample)]
    found.gappy = [name for name in usable if sample[name].isna().mean() > MOST_ROWS_LOST]
    usable = [name for name in usable if name not in found.gappy]
    # With nothing else to go on, a close relation is what the data are about.
    suspects = [name for name in usable if name != layout.time]
    found.leaks = leaks(sample, outcome, suspects) if len(usable) > 1 else []
    target = _target(sample, outcome)
    terms = {name: _term(frame[name], sample[name], layout, target) for name in usable if name not in found.leaks}
    search = Search(target, {name: _block(sample[name], term) for name, term in terms.items()})
    room, refusals = _room(sample, outcome), 0
    merits = _merits(search, terms, target)
    while merits and len(found.terms) < MOST_PREDICTORS and refusals < MOST_REFUSALS:
        # What an experiment varied is its point, even if it had no effect.
        name = max(merits, key=lambda name: (says(names.TREATMENT, name) and not found.terms, merits[name]))
        if merits[name] <= 0 and found.terms:
            break
        merit, trial = merits.pop(name), [*found.terms, terms[name]]
        if sample[[term.name for term in trial]].isna().any(axis=1).mean() > MOST_ROWS_LOST:
            found.gappy.append(name)
        elif found.terms and sum(term.coefficients for term in trial) > room:
            found.next_best.append(name)
        elif _separates(frame, outcome, trial, layout):
            found.separating.append(name)
        elif fits(trial):
            found.terms, found.stands_out = trial, found.stands_out or merit > 0
            search.take(name)
            merits = _merits(search, terms, target)
            continue
        else:
            refusals += 1
        search.drop(name)
    found.next_best = [*found.next_best, *sorted(merits, key=merits.__getitem__, reverse=True)][:NEXT_BEST]
    if name := _most_curved(sample, found.terms, layout, search):
        trial = [replace(term, curved=term.name == name) for term in found.terms]
        found.terms = trial if sum(term.coefficients for term in trial) <= room and fits(trial) else found.terms
    return found


def _most_curved(sample: pd.DataFrame, terms: list[Term], layout: Layout, search: Search) -> str:
    """The measure whose square adds most, if it adds a good deal. One with a long tail would bend to its outliers."""
    plain = [sample[term.name] for term in terms if layout.roles[term.name] is Role.MEASURE and not term.logged]
    gains = {
        str(column.name): search.gain(standardised(standardised(column)[:, 0] ** 2))
        for column in plain
        if column.nunique() >= 10 and abs(column.skew()) < 1.5
    }
    best = max(gains, key=gains.__getitem__, default="")
    gain = gains.get(best, 0)
    return best if gain * search.unexplained > CURVE_GAIN and gain * len(sample) > 3 * CHARGE else ""


def _is_usable(column: pd.Series, layout: Layout) -> bool:
    name, levels = str(column.name), column.nunique()
    role = layout.roles[name]
    if role is Role.MEASURE or name == layout.time or (role is Role.TIME and is_number(column)):
        return levels > 1
    is_label = role in (Role.CATEGORY, Role.CODE, Role.SEASON, Role.ID) and name != layout.cluster
    return is_label and 1 < levels <= min(MOST_LEVELS, max(len(column) // 4, 2))


def _is_transform(name: str, sample: pd.DataFrame) -> bool:
    """A stored log, square or product, such as lwage or agesq. The columns that it was made from read better."""
    if says(names.PRODUCT, name) and all(part in sample for part in name.split("_x_")):
        return True
    return any(base in sample and rank_correlation(sample[name], sample[base]) > SAME for base in names.bases(name))


def _target(sample: pd.DataFrame, outcome: Outcome) -> np.ndarray:
    """The outcome on a scale that suits least squares."""
    y = sample[outcome.name]
    if outcome.survival:  # each row's events, less those expected in its time
        time, event = (sample[name] for name in outcome.survival)
        hazard = (event / time.rank(method="max", ascending=False)).groupby(time).sum().cumsum()
        return standardised(event - time.map(hazard))
    if outcome.order:
        return standardised(y.astype(str).map(outcome.order.index))
    if outcome.family in ("logit", "multinomial"):
        return indicators(y)
    return standardised(np.log(y) if outcome.logged else np.log1p(y) if outcome.family == "poisson" else _numbers(y))


def _numbers(column: pd.Series) -> pd.Series:
    return (column - column.min()) / pd.Timedelta(days=1) if column.dtype.kind == "M" else column


def _term(column: pd.Series, sample: pd.Series, layout: Layout, target: np.ndarray) -> Term:
    name, levels = str(column.name), sample.nunique()
    role = layout.roles[name]
    if role not in (Role.MEASURE, Role.TIME) or (levels == 2 and is_number(column) and column.nunique() == 2):
        return Term(name, levels)
    if role is Role.TIME or levels < 10 or not is_better_logged(sample, 1) or column.min() <= 0:
        return Term(name)
    plain, logged = (np.sum((standardised(values).T @ target) ** 2) for values in (sample, np.log(sample)))
    return Term(name, logged=bool(logged > plain))


def _block(column: pd.Series, term: Term) -> np.ndarray:
    return indicators(column) if term.levels else standardised(np.log(column) if term.logged else _numbers(column))


def _room(sample: pd.DataFrame, outcome: Outcome) -> int:
    """How many coefficients the rows, or the rarest kind of event, can bear."""
    cases = len(sample)
    if outcome.survival:
        cases = int(sample[outcome.survival[1]].sum())
    elif outcome.family in ("logit", "multinomial"):
        cases = int(sample[outcome.name].astype(object).value_counts().min())
    return min(MOST_COEFFICIENTS, max(cases // 10, 2 if len(sample) >= 16 else 1))


def _merits(search: Search, terms: dict[str, Term], target: np.ndarray) -> dict[str, float]:
    """The gain in log likelihood, less a charge for each coefficient and for how many columns had a try."""
    rows, equations = target.shape
    charge, tries = max(CHARGE, rows * LEAST_GAIN) * equations, 2 * np.log(max(len(terms) / 10, 1))
    return {
        name: -rows * equations * np.log(max(1 - gain, 1e-12)) - charge * terms[name].coefficients - tries
        for name, gain in search.gains().items()
        if search.novelty(name) > LEAST_NOVELTY
    }


def _separates(frame: pd.DataFrame, outcome: Outcome, terms: list[Term], layout: Layout) -> bool:
    """Whether some level would have a row to itself, or lack one of the outcome's values."""
    needed = [*outcome.columns, *(term.name for term in terms), *filter(None, [layout.cluster])]
    complete = frame[needed].notna().all(axis=1).to_numpy()
    y = frame[outcome.columns[-1]][complete]
    classes = pd.factorize(y)[0] if outcome.family in ("logit", "multinomial") else np.zeros(len(y), int)
    counted = (y > 0).to_numpy() if outcome.family in ("poisson", "cox") else None
    for term in (term for term in terms if term.levels):
        codes, levels = pd.factorize(frame[term.name][complete])
        width = classes.max(initial=0) + 1
        cells = np.bincount(codes * width + classes, counted, len(levels) * width)
        if not 1 < len(levels) <= 2 * MOST_LEVELS or cells.min() == 0 or np.bincount(codes).min() < 2:
            return True
    return False
