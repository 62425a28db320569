"""All that a template composes from."""

from dataclasses import dataclass
from functools import cached_property

from reportgen.answers.answer import Question
from reportgen.answers.questions import key_findings, questions_of
from reportgen.study.analysis import Analysis, Study
from reportgen.study.description import Description, describe
from reportgen.wording.headlines import KeyFinding, worded
from reportgen.wording.names import Names
from reportgen.wording.requests import Replies, replies

FEWEST_IN_A_BRIEF, MOST_IN_A_BRIEF, MOST_ELSEWHERE = 2, 5, 8


@dataclass(frozen=True, eq=False)
class Content:
    study: Study

    @cached_property
    def names(self) -> Names:
        return Names(self.study.config, self.study.dataset.labels, self.study.dataset.calendar)

    @cached_property
    def questions(self) -> list[Question]:
        return questions_of(self.study)

    @cached_property
    def findings(self) -> list[KeyFinding]:
        """The summary."""
        brief = self.study.config.template != "appendix"
        room = max(MOST_IN_A_BRIEF - sum(len(analysis.requests) for analysis in self.study.analyses), FEWEST_IN_A_BRIEF)
        chosen = key_findings(self.questions, room if brief else MOST_ELSEWHERE, ranked=brief)
        return worded(self.names, chosen, [question.main for question in self.questions])

    @cached_property
    def replies(self) -> list[Replies]:
        """For each model that was asked for totals, scores or its accuracy. They come before the findings."""
        asked = [analysis for analysis in self.study.analyses if analysis.requests]
        told = [note for found in self.findings for note in found.answer.cautions]
        return [replies(self.names, analysis, len(asked) > 1, told) for analysis in asked]

    @cached_property
    def description(self) -> Description:
        return describe(self.study.config, self.questions[0].main.model)

    @property
    def detailed(self) -> list[Analysis]:
        """Each outcome's main model, and any other that asks for the same detail."""
        return [analysis for question in self.questions for analysis in question.detailed]
