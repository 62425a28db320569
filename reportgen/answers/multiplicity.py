"""P-values adjusted for how many were looked at: the findings of all outcomes, and apart from them their subgroups."""

import math
from collections.abc import Mapping
from dataclasses import replace
from typing import TypeVar

from reportgen.answers.answer import Answer, Question

METHODS = {"holm": "holm", "bh": "fdr_bh"}  # as statsmodels names them
Tested = TypeVar("Tested")


def with_adjusted_p(questions: list[Question], method: str) -> list[Question]:
    answers = [answer for question in questions for answer in (*question.answers, *question.lesser)]
    detailed = [answer for question in questions for own in question.details.values() for answer in own]
    of_answers = _adjusted({answer: answer.p_value for answer in answers}, method)
    of_splits = _adjusted({split: split.p_value for answer in (*answers, *detailed) for split in answer.splits}, method)

    def adjusted(own: list[Answer]) -> list[Answer]:
        return [
            replace(
                answer,
                adjusted_p=of_answers.get(answer),
                splits=tuple(replace(split, adjusted_p=of_splits.get(split)) for split in answer.splits),
            )
            for answer in own
        ]

    return [
        replace(
            question,
            answers=adjusted(question.answers),
            lesser=adjusted(question.lesser),
            details={analysis: adjusted(own) for analysis, own in question.details.items()},
        )
        for question in questions
    ]


def _adjusted(p_values: Mapping[Tested, float], method: str) -> dict[Tested, float]:
    from statsmodels.stats.multitest import multipletests

    if len(known := {key: p for key, p in p_values.items() if math.isfinite(p)}) < 2:
        return {}
    return dict(zip(known, multipletests(list(known.values()), method=METHODS[method])[1].tolist(), strict=True))
