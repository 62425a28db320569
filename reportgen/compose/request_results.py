"""A model's `accuracy`, `scores` and `what_if` in results.json."""

from collections.abc import Iterator

from reportgen.cases.accuracy import Accuracy
from reportgen.cases.scores import Scores
from reportgen.compose.result_fields import Json, numbers, part_fields
from reportgen.config.schema import Config
from reportgen.wording.point import Point
from reportgen.wording.requests import Replies


def requested(config: Config, replies: Replies) -> Json:
    asked, row = replies.analysis.requests, Json()
    if asked.accuracy and replies.accuracy:
        row["accuracy"] = _accuracy(asked.accuracy) | _said(replies.accuracy)
    if asked.scores and replies.scores:
        file = f"{config.scores_file(replies.analysis.spec.name)}.csv"
        row["scores"] = {"file": file} | _scores(asked.scores) | _said(replies.scores)
    return row | ({"what_if": list(_what_ifs(replies))} if asked.what_ifs else {})


def _said(point: Point) -> Json:
    return {"headline": point.headline, "sentence": " ".join(point.sentences)}


def _accuracy(found: Accuracy) -> Json:
    row = {"n": found.count, "untested": found.untested, "scheme": found.folds.scheme, "by": found.folds.column or None}
    return row | found.measures | {"calibrated": found.calibration is not None}


def _scores(scores: Scores) -> Json:
    row: Json = {"n": scores.count, "scored": scores.scored, "extrapolated": scores.extrapolated}
    row["problems"] = [
        {"kind": kind, "column": name or None, "n": n} for (kind, name), n in scores.faults.most_common()
    ]
    if scores.lists_outliers:
        row |= {side: scores.outside[side] for side in ("above", "below")}
    row["top"] = [
        {"id": case.id, **case.numbers, "reasons": {reason.column: reason.size for reason in case.reasons[:5]}}
        for case in scores.top
    ]
    return row | part_fields(scores.predictor.model)


def _what_ifs(replies: Replies) -> Iterator[Json]:
    for found, point in zip(replies.analysis.requests.what_ifs, replies.what_ifs, strict=True):
        for shift in found.shifts:
            time = shift.model.outcome.time
            yield {
                "name": found.spec.name or None,
                **part_fields(shift.model),
                **({} if time is None else {"time": time}),
                "n": found.count,
                "changed": found.moved,
                "before": shift.before,
                "after": shift.after,
                **numbers(shift.difference),
                "percent": shift.percent and numbers(shift.percent),
                "extrapolated": [name or "combination" for name in found.beyond],
                **_said(point),
            }
