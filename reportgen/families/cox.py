"""The time to an event, through its hazard, with Efron's rule for ties."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from reportgen.config.variable import UNDESCRIBED
from reportgen.design.columns import Array, Coded, categorical, crossed, typed_number
from reportgen.design.matrix import Design
from reportgen.design.sample import require_computable
from reportgen.design.terms import Factor, Term
from reportgen.design.variables import Variable
from reportgen.errors import InputError, listing
from reportgen.models.family import Family
from reportgen.models.fit import Assumption, Fit, View
from reportgen.models.links import LOG, Link
from reportgen.models.newton import Basis, Solution, assumption
from reportgen.models.outcome import Durations, LeftSide, Meaning, Outcome
from reportgen.models.problem import Problem
from reportgen.models.risk_sets import RiskSets, kaplan_meier
from reportgen.models.sandwich import of_estimates
from reportgen.models.scales import PERCENT, POINTS, Scale, Sentences
from reportgen.syntax.tree import Name, names, show

MOST_STRATA = 50  # that get a baseline of their own, and so adjusted survival


def _as_risk(log_ratio: float, share: float) -> float:
    """VanderWeele's (2017) approximation, which is needed once the event is common."""
    root = np.exp(np.clip(log_ratio, -30, 30) / 2)
    return log_ratio if share <= 0.15 else float(np.log(np.expm1(-np.log(2) * root) / np.expm1(-np.log(2) / root)))


HAZARD = Sentences(
    change=("hazard.unclear", "hazard.clear"),
    shift=("hazard.shift", "hazard.shift"),
    reading=("hazard.reading", "hazard.reading"),
    shift_reading="hazard.shift",
    aside=("hazard.aside", "hazard.aside"),
    column="column.hazard_ratio",
)
HAZARD_RATIO = Scale("hazard_ratio", "ratio", sentences=HAZARD)
MEANING = Meaning(
    kind="time",
    link=LOG,
    scale=PERCENT,
    companions=(HAZARD_RATIO,),
    reading=HAZARD_RATIO,
    has_level=False,
    method="family.cox",
    estimator="estimator.cox",
    subject="subject.hazard",
    event="subject.hazard",
    index="index.count",
    left_side="model.left_side.hazard",
    baseline="model.plus_baseline",
    explanation="model.hazard",
    ratio="ratio_of.hazards",
    as_risk=_as_risk,
)
# The linear predictor of survival to some time is the log of the cumulative hazard.
SURVIVING = Link(
    lambda eta: np.exp(-LOG.mean(eta)),
    lambda eta, mean: -mean * LOG.mean(eta),
    lambda chance: np.log(-np.log(np.clip(chance, 1e-300, 1 - 1e-12))),
)
SURVIVAL = replace(
    MEANING,
    link=SURVIVING,
    scale=replace(POINTS, through=SURVIVING),
    companions=(),
    has_level=True,
    is_chance=True,
    subject="subject.survival",
)


def read(left: LeftSide) -> Outcome:
    formula, sample = left.formula, left.sample
    if not formula.times:
        raise InputError(f"a cox model needs a time and an event. Write Surv(TIME, {left.name}) before the ~.")
    if left.has_offset or () not in formula.terms or not formula.predictors:
        raise InputError("a cox model needs a predictor, and takes no offset(), 0 or -1. Change the right of the ~.")
    for node in formula.times:
        require_computable(node, sample)
        if isinstance(node, Name) and node.name in sample.dates:
            raise InputError(
                f"'{node.name}' holds dates, and Surv() needs lengths of time, as in Surv(last - first, event)."
            )
    *start, end = map(sample.numbers, formula.times)
    name, fix = show(formula.times[-1], str), "Correct or filter those rows."
    sample.refuse(
        end <= start[0] if start else end < 0, f"{name} is {'not after its start' if start else 'negative'}", fix
    )
    events, marker = _events(left)
    time = Variable(name, end, sample.weights, left.spec_of(name))
    return Outcome(
        MEANING, events, left.node, left.node, durations=Durations(start[0] if start else None, time, marker)
    )


def _events(left: LeftSide) -> tuple[Array, str]:
    """As R reads them: 1 of 0 and 1, 2 of 1 and 2, or true."""
    column = categorical(left.column)
    numbers = [typed_number(level) for level in column.levels]
    marker = 2 if 2 in numbers and set(numbers) <= {1, 2} else 1
    if not set(numbers) <= {marker - 1, marker}:
        example = column.levels[-1] if isinstance(column.levels[-1], str) else float(column.levels[-1])
        raise InputError(
            f"{left.name} has the values {listing(column.texts, 6)}, and an event is 0 or 1, 1 or 2, or true or false. "
            f"Say which value is the event, as in Surv(TIME, {names(left.node)[0]} == {example!r})."
        )
    if marker not in numbers:
        raise InputError(
            f"{left.name} marks no event in any of the {len(left.sample):,} rows, so there is nothing to model."
        )
    return column.spread([number == marker for number in numbers]), column.texts[numbers.index(marker)]


class _Partial:
    """The partial likelihood at some coefficients. Tied events take turns, with a share of the others gone."""

    def __init__(self, basis: Basis, sets: RiskSets, coefficients: Array) -> None:
        self.x, self.w, self.sets = basis.columns, basis.weights, sets
        self.eta = self.x @ coefficients
        self.risk = self.w * np.exp(self.eta)
        ties, order = np.bincount(sets.slot), np.argsort(sets.slot, kind="stable")
        self.gone = np.empty(len(order))
        self.gone[order] = (np.arange(len(order)) - (np.cumsum(ties) - ties)[sets.slot[order]]) / ties[sets.slot[order]]
        self.event_weight = (sets.of_events(self.w[sets.events]) / ties)[sets.slot]
        self.total = self._at_each_event(self.risk)
        self.means = np.array([self._at_each_event(self.risk * column) for column in self.x.T]).T / self.total[:, None]
        self.hazard = self.event_weight / self.total

    def _at_each_event(self, values: Array) -> Array:
        sets = self.sets
        return sets.at_risk(values)[sets.slot] - self.gone * sets.of_events(values[sets.events])[sets.slot]

    def expected(self, values: Array | float = 1.0) -> Array:
        """For each row, the sum of one value for each event, times the row's share of that event."""
        sets, rates = self.sets, self.hazard * values
        sums = sets.while_at_risk(sets.of_events(rates))
        sums[sets.events] -= sets.of_events(self.gone * rates)[sets.slot]
        return self.risk * sums

    def score(self, factor: Array | float = 1.0) -> Array:
        """`factor` multiplies each event's part, here and in the information."""
        return factor * self.w[self.sets.events] @ self.x[self.sets.events] - factor * self.event_weight @ self.means

    def information(self, factor: Array | float = 1.0) -> Array:
        return (self.x.T * self.expected(factor)) @ self.x - (self.means.T * factor * self.event_weight) @ self.means

    def objective(self) -> tuple[float, Array, Array]:
        events = self.sets.events
        return (
            float(self.w[events] @ self.eta[events] - self.event_weight @ np.log(self.total)),
            self.score(),
            self.information(),
        )

    def row_scores(self) -> Array:
        sets = self.sets
        scores = np.array([self.expected(column) for column in self.means.T]).T - self.x * self.expected()[:, None]
        tied_means = np.array([sets.of_events(column) for column in self.means.T]).T / np.bincount(sets.slot)[:, None]
        scores[sets.events] += self.w[sets.events, None] * (self.x[sets.events] - tied_means[sets.slot])
        return scores


def _steady_ratios(at: _Partial, basis: Basis) -> Assumption:
    """Grambsch and Therneau's score test for a drift in each coefficient along Kaplan and Meier's curve, as cox.zph."""
    outcome = basis.problem.outcome
    assert outcome.durations
    clock = 1 - kaplan_meier(outcome.durations, outcome.values).at(np.nextafter(at.sets.times[at.sets.slot], -np.inf))
    clock -= clock.mean()
    shared = at.information(clock)
    variance = at.information(clock**2) - shared @ np.linalg.solve(at.information(), shared)
    return assumption("proportional_hazards", at.score(clock), variance, basis.directions(0))


def _with_strata(problem: Problem, strata: Coded) -> tuple[Design, Array]:
    """A design with an intercept for each stratum, and the coefficients that raise each stratum's alone."""
    design, count = problem.design, len(strata.levels)
    raising = np.zeros((design.width + count - 1, count))
    raising[0, 0], raising[design.width :] = 1, np.eye(count)[1:] - np.eye(count)[0]
    if count == 1:
        return design, raising
    name = ":".join(problem.strata)
    variable = Variable(name, strata, design.sample.weights, UNDESCRIBED, dummies=True)
    term = Term((Factor(Name(name), Name(name), Name(name), range(1, count), width=count - 1),), design.width)
    return replace(design, terms=(*design.terms, term), variables=design.variables | {name: variable}), raising


def _survival(problem: Problem, basis: Basis, at: _Partial, coefficients: Array, strata: Coded) -> Iterator[View]:
    """At each chosen time, with the log of each stratum's cumulative hazard as a further parameter."""
    outcome, sets, count = problem.outcome, at.sets, len(strata.levels)
    assert outcome.durations
    (design, raising), end, information = _with_strata(problem, strata), outcome.durations.end, at.information()
    # The columns were centred within strata, which each stratum's intercept makes up for.
    centres = (basis.columns - problem.design.matrix() @ basis.back)[np.unique(strata.codes, return_index=True)[1]]
    slopes = np.vstack([basis.back, np.zeros((count - 1, len(coefficients)))]) + raising @ centres
    null = np.vstack([basis.factored.null, np.zeros((count - 1, basis.factored.null.shape[1]))])[:, 1:]
    for time in (time for time in end.at if sets.times.min() <= time <= end.high):
        counted = (sets.times[sets.slot] <= time) * (sets.strata[sets.slot] == np.arange(count)[:, None])
        cumulative = np.maximum(counted @ at.hazard, 1e-12)
        shares = counted / at.total / cumulative[:, None]  # what one more event adds to the log of that
        precision = 1 / np.maximum(shares**2 @ at.event_weight, 1e-12)
        drift = counted * at.hazard @ at.means / cumulative[:, None]

        def row_scores(shares: Array = shares, precision: Array = precision) -> Array:
            own = -np.array([at.expected(share) for share in shares]).T
            own[sets.events] += at.w[sets.events, None] * shares.T
            return np.hstack([at.row_scores(), own * precision])

        joint = np.diag(np.r_[np.zeros(len(coefficients)), precision]) + np.pad(information, (0, count))
        covariance = of_estimates(problem, joint, row_scores, plain=True)[0]
        # The baseline is taken at the estimates, so that it falls as they rise.
        parameters = np.r_[coefficients, np.log(cumulative) + drift @ coefficients]
        own = Solution(basis, parameters, covariance).fit(
            [np.hstack([slopes - raising @ drift, raising])], at.eta + np.log(cumulative)[strata.codes]
        )
        own = replace(own, null=null, aliased=np.r_[False, own.aliased[1:], np.zeros(count - 1, bool)])
        yield View("part", replace(outcome, meaning=SURVIVAL, values=1 - outcome.values, time=time), own, design)


def fit(problem: Problem) -> Fit:
    outcome, durations = problem.outcome, problem.outcome.durations
    assert durations
    strata = (
        crossed(list(problem.strata.values())) if problem.strata else Coded(np.zeros(problem.rows, np.int32), (0.0,))
    )
    for name in (name for name in problem.strata if (name,) in [term.variables for term in problem.design.terms]):
        raise InputError(
            f"'{name}' has a baseline for each of its values, so it has no coefficient. Keep it only in strata()."
        )
    # The baseline takes the place of an intercept in each stratum, as a fixed effect would.
    basis = Basis(replace(problem, absorb={"the strata" if problem.strata else "the baseline": strata}))
    sets = RiskSets(durations.start, durations.end.values, outcome.values > 0, strata.codes)
    start = np.zeros(basis.columns.shape[1])
    coefficients, value, information = basis.maximum(
        lambda b: _Partial(basis, sets, b).objective(), start, [basis.back]
    )
    at = _Partial(basis, sets, coefficients)
    covariance, row_scores = basis.errors([basis.back], information, at.row_scores, plain=True)
    root = np.sqrt(np.maximum(expected := at.expected(), 1e-12))
    # With start and stop a predictor may change over time, and no one curve then describes a case.
    has_curves = durations.start is None and len(strata.levels) <= MOST_STRATA
    has_curves &= problem.strata.keys().isdisjoint(problem.design.variables)  # nor can a case change its stratum
    return replace(
        Solution(basis, coefficients, covariance).fit([basis.back], at.eta),
        statistics={"events": len(sets.events)} | ({"log_likelihood": value} if problem.weights is None else {}),
        scores=basis.likelihood.scores(root, (at.w * outcome.values - expected) / root, 1.0),
        row_scores=row_scores,
        reported=slice(1, None),
        views=tuple(_survival(problem, basis, at, coefficients, strata)) if has_curves else (),
        assumption=partial(_steady_ratios, at, basis),
    )


FAMILY = Family(read, fit, takes=("times",), robust="HC0", statsmodels=("PHReg",))
