"""An estimate for each of any number of rows. All are spooled, and only counts and the leading few are kept."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import reduce
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from reportgen.cases.calibration import Calibration, features_of
from reportgen.cases.inputs import Fault, Inputs, inputs_of
from reportgen.cases.predictor import NO_TOTAL, Predictor, Total, has_range
from reportgen.cases.reasons import Explainer, Reason
from reportgen.cases.spool import Spool
from reportgen.config.cases import ScoreConfig
from reportgen.design.columns import Array
from reportgen.design.sample import Sample
from reportgen.models.estimate import Estimate

# Ids that a spreadsheet leaves alone as it opens a CSV: short whole numbers, and words that are no date or truth.
PLAIN_ID = r"^(|0|[1-9]\d{0,10}|\pL.*)$"
DATE_OR_TRUTH = r"(?i)^((jan|feb|m[aä]r|apr|ma[iy]|ju[nl]|aug|sep|o[ck]t|nov|de[cz])[a-z]*[-/ .]?\d+|true|false)$"
ALL_LISTED, USUALLY_LISTED = 40, 20
FAR = 0.5  # of a predictor's range
MOST_IN_A_WORKBOOK = 20_000
OUTSIDE_FILTER = "`filter`"


@dataclass(frozen=True, eq=False)
class Batch:
    rows: Sample
    ids: pa.Array
    source: str = ""
    unreadable: Mapping[str, Array] = field(default_factory=dict)  # by column, the rows whose cell is no value
    unfiltered: Array | None = None  # the rows that the model's filters would not keep
    fitted: Array | None = None  # if they are the model's own rows, their positions

    def take(self, rows: Array) -> "Batch":
        unreadable = {name: marks[rows] for name, marks in self.unreadable.items()}
        unfiltered = None if self.unfiltered is None else self.unfiltered[rows]
        return Batch(self.rows.take(rows), self.ids.take(rows), self.source, unreadable, unfiltered)


@dataclass(frozen=True, eq=False)
class Case:
    id: str
    rank: float  # the lowest comes first
    numbers: dict[str, float]  # as in the file of scores
    row: Sample
    inputs: Inputs
    extrapolated: bool
    reasons: Sequence[Reason] = ()


class Example(NamedTuple):
    id: str
    row: Sample


@dataclass(eq=False)
class Scores:
    """Of one quantity, though the file has every category or time."""

    spec: ScoreConfig
    predictor: Predictor
    are_fitted: bool  # the model's own rows, whose outcomes are known
    source: str = ""
    spool: Spool = field(default_factory=Spool)
    count: int = 0
    scored: int = 0
    lowest: float = np.inf
    highest: float = -np.inf
    faults: Counter[Fault] = field(default_factory=Counter)
    examples: dict[Fault | str, Example] = field(
        default_factory=dict
    )  # the first row with each fault, or beyond each variable
    repeated_ids: int = 0
    far: int = 0  # of the extrapolated rows, those left out of the extremes and the total
    extrapolated: int = 0
    beyond: Counter[str] = field(default_factory=Counter)  # by variable
    outside: Counter[str] = field(default_factory=Counter)  # fitted rows above and below their range
    new_groups: int = 0
    has_awkward_ids: bool = False  # which a spreadsheet would change as it opened a CSV
    top: list[Case] = field(default_factory=list)
    sum: Total = NO_TOTAL
    typical_sum: float = 0.0  # of the estimates, which for a logged outcome falls short of the expected total
    noise: float = 0.0  # the variance of the cases' own sum about that

    @property
    def counted(self) -> int:
        return self.scored - self.far

    @property
    def lists_outliers(self) -> bool:
        return self.are_fitted and has_range(self.predictor.model)

    @property
    def needs_workbook(self) -> bool:
        """A CSV can't tell a spreadsheet that 007 is text. Past this size a workbook is too slow to write unasked."""
        return self.has_awkward_ids and self.count <= MOST_IN_A_WORKBOOK

    @property
    def total(self) -> Estimate:
        """With an interval for what these very cases will add up to."""
        return self.predictor.estimate_of(self.sum, self.noise)


def score(
    scores: Scores, predictors: Sequence[Predictor], batches: Iterable[Batch], calibration: Calibration | None
) -> Scores:
    for batch in batches:
        tables = [_scored(scores, predictor, batch, calibration) for predictor in predictors]
        together = np.arange(len(tables) * len(batch.rows)).reshape(len(tables), -1).T.ravel()
        scores.spool.add(pa.concat_tables(tables).take(together) if tables[1:] else tables[0])
    listed = scores.outside.total() if scores.lists_outliers else scores.scored
    top = scores.top[: scores.spec.top or (ALL_LISTED if listed <= ALL_LISTED else USUALLY_LISTED)]
    explainer = Explainer(scores.predictor)
    scores.top = [replace(case, reasons=explainer.reasons(case.inputs)) for case in top]
    return scores


def _scored(scores: Scores, predictor: Predictor, batch: Batch, calibration: Calibration | None) -> pa.Table:
    model, count = predictor.model, len(batch.rows)
    inputs, faults = inputs_of(model, batch.rows)
    forecast, faulty = predictor.forecast(inputs), _any(faults.values(), count)
    faults = _with_unreadable(faults, batch) | {Fault("combination"): np.isnan(forecast.estimate) & ~faulty}
    known = np.isfinite(forecast.estimate) & ~faulty
    numbers = {"estimate": forecast.estimate, "conf_low": forecast.low, "conf_high": forecast.high}
    if has_range(model):
        margins = calibration.margins(features_of(inputs, forecast.eta)) if calibration else None
        numbers["pred_low"], numbers["pred_high"] = predictor.single(forecast, margins)
    numbers = {name: np.where(known, values, np.nan) for name, values in numbers.items()}
    flags: dict[str, dict[str, Array]] = {}
    if batch.fitted is None:
        beyond = predictor.support.beyond(inputs)
        beyond |= {} if batch.unfiltered is None else {OUTSIDE_FILTER: batch.unfiltered}
        flags["extrapolated"] = {name: marks & known for name, marks in beyond.items()}
        flags["problem"] = {": ".join(filter(None, fault)): marks for fault, marks in faults.items()}
    elif not model.outcome.durations:
        actual = numbers["actual"] = model.outcome.observed[batch.fitted]
        if has_range(model):
            flags["outside"] = {"above": actual > numbers["pred_high"], "below": actual < numbers["pred_low"]}
    if predictor is scores.predictor:
        _tally(scores, batch, inputs, numbers, flags, faults)
    columns = {name: pa.array(values, from_pandas=True) for name, values in numbers.items()}
    texts = {name: _texts(marks, count) for name, marks in flags.items()}
    return pa.table({"id": batch.ids, **_part(predictor, count), **columns, **texts})


def _any(marks: Iterable[Array], count: int) -> Array:
    return reduce(np.logical_or, marks, np.zeros(count, bool))


def _with_unreadable(faults: dict[Fault, Array], batch: Batch) -> dict[Fault, Array]:
    """A cell that could not be read is missing to the model, but its owner should hear which it was."""
    count = len(batch.rows)
    missing = _any((marks for fault, marks in faults.items() if fault.kind == "missing"), count)
    unread = {Fault("unreadable", name): marks & missing for name, marks in batch.unreadable.items()}
    others = ~_any(unread.values(), count)
    return {fault: marks & others if fault.kind == "missing" else marks for fault, marks in faults.items()} | unread


def _part(predictor: Predictor, count: int) -> dict[str, pa.Array]:
    outcome = predictor.model.outcome
    if outcome.has_categories and outcome.levels:
        return {"category": pa.repeat(outcome.levels.texts[outcome.modelled], count)}
    return {} if outcome.time is None else {"time": pa.repeat(float(outcome.time), count)}


def _texts(marks: Mapping[str, Array], count: int) -> pa.Array:
    """For each row, the keys that mark it."""
    shown = {"": "combination", OUTSIDE_FILTER: "filter"}
    parts = [pc.if_else(rows, f"; {shown.get(key, key)}", "") for key, rows in marks.items() if rows.any()]
    return pc.utf8_slice_codeunits(pc.binary_join_element_wise(*parts, ""), 2) if parts else pa.repeat("", count)


def _tally(
    scores: Scores,
    batch: Batch,
    inputs: Inputs,
    numbers: dict[str, Array],
    flags: dict[str, dict[str, Array]],
    faults: dict[Fault, Array],
) -> None:
    predictor, count, estimate = scores.predictor, len(batch.rows), numbers["estimate"]
    known, extrapolated = np.flatnonzero(~np.isnan(estimate)), _any(flags.get("extrapolated", {}).values(), count)
    scores.source = batch.source
    scores.count += count
    scores.scored += len(known)
    scores.repeated_ids += count - len(pc.unique(batch.ids)) if count <= MOST_IN_A_WORKBOOK else 0
    # A value far outside the data is likelier a slip than a record, so it must not set a headline or lead a list.
    far = (
        _any(predictor.support.beyond(inputs, FAR).values(), count) & extrapolated
        if extrapolated.any()
        else extrapolated
    )
    scores.far += int(far.sum())
    counted = known[~far[known]]
    scores.lowest = estimate[counted].min(initial=scores.lowest)
    scores.highest = estimate[counted].max(initial=scores.highest)
    scores.extrapolated += int(extrapolated.sum())
    scores.beyond += {name: int(marks.sum()) for name, marks in flags.get("extrapolated", {}).items()}
    scores.outside += {side: int(marks.sum()) for side, marks in flags.get("outside", {}).items()}
    scores.new_groups += int(_any((codes < 0 for codes in inputs.groups.values()), count)[known].sum())
    scores.faults += {fault: int(marks.sum()) for fault, marks in faults.items()}
    marked: list[tuple[Fault | str, Array]] = [*faults.items(), *flags.get("extrapolated", {}).items()]
    for key, marks in marked:
        if marks.any() and key not in scores.examples:
            first = np.array([marks.argmax()])
            scores.examples[key] = Example(batch.ids[first[0]].as_py(), batch.rows.take(first))
    scores.has_awkward_ids = scores.has_awkward_ids or _are_awkward(batch.ids)
    if batch.fitted is None and len(counted):
        scores.sum += predictor.total(inputs[counted], np.ones(len(counted)))
        scores.typical_sum += float(estimate[counted].sum())
        scores.noise += float(predictor.noise(estimate[counted]).sum())
    ranks = np.where(far, np.inf, _ranks(scores, numbers, flags))
    candidates, most = np.flatnonzero(~np.isnan(ranks)), scores.spec.top or ALL_LISTED
    if len(candidates) > most:
        candidates = candidates[ranks[candidates] <= np.partition(ranks[candidates], most)[most]]
    for row in candidates[np.argsort(ranks[candidates], kind="stable")[:most]]:
        own, one = {name: float(values[row]) for name, values in numbers.items()}, np.array([row])
        case = Case(batch.ids[row].as_py(), ranks[row], own, batch.rows.take(one), inputs[one], extrapolated[row])
        scores.top.append(case)
    scores.top = sorted(scores.top, key=lambda case: case.rank)[:most]


def _are_awkward(ids: pa.Array) -> bool:
    plain = pc.all(pc.match_substring_regex(ids, PLAIN_ID), min_count=0).as_py()
    return not plain or bool(pc.any(pc.match_substring_regex(ids, DATE_OR_TRUTH)).as_py())


def _ranks(scores: Scores, numbers: dict[str, Array], flags: dict[str, dict[str, Array]]) -> Array:
    """NaN for a row that is not to be listed. Those outside their range go by how many of its margins they are out."""
    if "outside" not in flags:
        return numbers["estimate"] * (-1 if scores.spec.sort == "highest" else 1)
    scale = np.log if scores.predictor.model.meaning.log_unit else np.asarray
    actual, estimate, low, high = (scale(numbers[name]) for name in ("actual", "estimate", "pred_low", "pred_high"))
    with np.errstate(all="ignore"):
        margins = np.abs((actual - estimate) / (np.where(actual > estimate, high, low) - estimate))
    return np.where(_any(flags["outside"].values(), len(actual)), -margins, np.nan)
