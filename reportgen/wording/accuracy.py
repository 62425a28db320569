"""How far to trust a model's estimates, from rows that it was not fitted to."""

from collections.abc import Iterator

import numpy as np

from reportgen.cases.accuracy import Accuracy
from reportgen.cases.calibration import ESTIMATE, WEIGHT
from reportgen.wording.numbers import places_for
from reportgen.wording.point import Point
from reportgen.wording.scope import scope
from reportgen.wording.speaker import Speaker

SCHEMES = {"holdout": "accuracy.by.holdout", "time": "accuracy.by.time", "cluster": "accuracy.by.cluster"}
SCHEMES |= {"rows": "accuracy.by.rows"}
FEW_TESTED, FEW_EVENTS = 50, 20


def point(speaker: Speaker, found: Accuracy) -> Point:
    if not found.tested or not found.measures:
        return Point(speaker.say("accuracy.untestable"), [speaker.say("accuracy.too_few")])
    claim, *support = {"amount": _amounts, "chance": _chances, "category": _categories, "duration": _durations}[
        found.kind
    ](speaker, found)
    rough = found.count < FEW_TESTED or found.rarer_outcomes < FEW_EVENTS
    count = speaker.numbers.count(found.count)
    basis = speaker.say("accuracy.basis", count=count, rows=scope(speaker.names, speaker.spec.holdout), rough=rough)
    if found.beats_naive:
        return Point(claim, [*filter(None, support), basis])
    return Point(speaker.say("accuracy.no_better"), [f"{claim}.", *filter(None, support), basis])


def _miss(speaker: Speaker, value: float) -> str:
    return speaker.numbers.amount(value, places_for(value, 2), speaker.names.difference_unit(speaker.level_unit))


def _amounts(speaker: Speaker, found: Accuracy) -> Iterator[str]:
    measures, share = found.measures, speaker.numbers.share
    slots: dict[str, object] = {"latest": bool(found.guess.time), "rate": bool(speaker.model.setup.exposure)}
    slots |= {"group": found.guess.group and speaker.names.label(found.guess.group)}
    if not speaker.model.meaning.additive and not np.any(speaker.model.outcome.values % 1):
        yield speaker.say("accuracy.mean_miss", miss=_miss(speaker, measures["mean_absolute_error"]))
        yield speaker.say("accuracy.naive_mean", miss=_miss(speaker, measures["naive_mean_absolute_error"]), **slots)
    else:
        in_percent = speaker.model.scale.is_percent and "median_percent_error" in measures
        own, naive = (
            share(measures[f"{whose}median_percent_error"] / 100)
            if in_percent
            else _miss(speaker, measures[f"{whose}median_absolute_error"])
            for whose in ("", "naive_")
        )
        yield speaker.say("accuracy.half", miss=own)
        yield speaker.say("accuracy.naive_half", miss=naive, **slots)
    if "coverage" in measures:
        yield speaker.say("accuracy.coverage", share=share(measures["coverage"]))
    if found.is_biased:
        yield speaker.say(
            "accuracy.biased", miss=_miss(speaker, abs(measures["mean_error"])), up=measures["mean_error"] > 0
        )


def _chances(speaker: Speaker, found: Accuracy) -> Iterator[str]:
    measures, share = found.measures, speaker.numbers.share
    rate, expected = share(measures["rate"]), share(measures["rate"] + measures["mean_error"])
    if "auc" not in measures:
        yield speaker.say("accuracy.all_alike", events=speaker.events, none=not measures["rate"])
        return
    top, caught = measures["top_share"], measures["top_events"]
    yield speaker.say("accuracy.top", tenth=top == 0.1, caught=share(caught), events=speaker.events)
    yield speaker.say(
        "accuracy.top_rate", top=share(min(caught * measures["rate"] / top, 1)), rate=rate, tenth=top == 0.1
    )
    yield speaker.say("accuracy.biased_rate", expected=expected, rate=rate) if found.is_biased else ""


def _categories(speaker: Speaker, found: Accuracy) -> Iterator[str]:
    yield speaker.say("accuracy.right", share=speaker.numbers.share(found.measures["share_right"]))
    yield speaker.say("accuracy.naive_right", share=speaker.numbers.share(found.measures["naive_share_right"]))
    if found.beats_naive and found.measures["share_right"] < found.measures["naive_share_right"] + 0.02:
        yield speaker.say("accuracy.chances_help")


def _durations(speaker: Speaker, found: Accuracy) -> Iterator[str]:
    yield speaker.say("accuracy.pairs", share=speaker.numbers.share(found.measures["concordance"]))
    yield speaker.say("accuracy.naive_pairs")


def method(speaker: Speaker, found: Accuracy) -> Iterator[str]:
    names, count, column = speaker.names, speaker.numbers.count, found.folds.column
    slots = {
        "rows": scope(names, speaker.spec.holdout),
        "variable": names.label(column),
        "once": not found.folds.splits[1:],
    }
    yield speaker.say(SCHEMES[found.folds.scheme], **slots)
    yield speaker.say("accuracy.whole", complete=bool(speaker.model.setup.sample.draws))
    if found.untested:
        yield speaker.say("accuracy.untested", count=count(found.untested), one=found.untested == 1)


def further(speaker: Speaker, found: Accuracy, technical: bool) -> Iterator[str]:
    measures, numbers = found.measures, speaker.numbers
    if "mean_absolute_error" in measures:
        miss, naive = (_miss(speaker, measures[f"{whose}mean_absolute_error"]) for whose in ("", "naive_"))
        told = speaker.say("accuracy.mean_miss", miss=miss) == next(_amounts(speaker, found))
        yield "" if told else speaker.say("accuracy.average_miss", miss=miss, naive=naive)
    if "auc" in measures:
        area = numbers.bounded(measures["auc"], 2) if technical else ""
        yield speaker.say("accuracy.ranked", share=numbers.share(measures["auc"]), area=area)
    if technical and "brier" in measures:
        yield speaker.say(
            "accuracy.brier", own=numbers.bounded(measures["brier"]), naive=numbers.bounded(measures["naive_brier"])
        )
    if found.calibration:
        yield calibrated(speaker, found)


def calibrated(speaker: Speaker, found: Accuracy) -> str:
    assert found.calibration
    by = {ESTIMATE: speaker.phrase("accuracy.its_size"), WEIGHT: speaker.names.noun(speaker.spec.weights or ""), "": ""}
    variable = by.get(found.calibration.by, speaker.names.noun(found.calibration.by))
    share = speaker.numbers.share(found.measures["uncalibrated_coverage"])
    return speaker.say("accuracy.calibrated", variable=variable, share=share)
