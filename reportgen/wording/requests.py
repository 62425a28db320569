"""What a client asked for, as the items that open a summary."""

from collections.abc import Collection
from dataclasses import dataclass

from reportgen.diagnostics.note import Note
from reportgen.study.analysis import Analysis
from reportgen.study.requests import told_part
from reportgen.wording import accuracy, scores, what_if
from reportgen.wording.names import Names
from reportgen.wording.point import Point
from reportgen.wording.speaker import Speaker


@dataclass(frozen=True, eq=False)
class Replies:
    analysis: Analysis
    what_ifs: list[Point]
    scores: Point | None
    accuracy: Point | None

    @property
    def leads(self) -> bool:
        """Accuracy that nobody asked for follows the findings."""
        spec = self.analysis.spec
        return bool(spec.what_if or spec.score or spec.holdout or spec.accuracy)

    @property
    def points(self) -> list[Point]:
        return [*self.what_ifs, *filter(None, (self.scores, self.accuracy))]


def replies(names: Names, analysis: Analysis, several: bool, told: Collection[Note]) -> Replies:
    """If `several` models were asked, each reply says whose it is. The summary's findings have `told` some cautions."""
    asked, speaker, part = analysis.requests, Speaker(names, analysis.model), told_part(analysis.model)

    def named(point: Point) -> Point:
        return point._replace(sentences=[*point.sentences, speaker.say("accuracy.whose")]) if several else point

    changes = [(found.changes, found.spec.rows, found.count) for found in asked.what_ifs]
    what_ifs = [
        what_if.point(
            what_if.Totals(names, found, found.shifts[part]),
            what_if.doubts(speaker, analysis, found, told),
            repeats=changes[place] in changes[:place][-1:],
        )
        for place, found in enumerate(asked.what_ifs)
    ]
    if what_ifs:  # the premise closes the last, since it holds for them all
        premises = dict.fromkeys(what_if.premise(speaker, found) for found in asked.what_ifs if found.moved)
        what_ifs[-1].sentences.extend(filter(None, premises))
    return Replies(
        analysis,
        list(map(named, what_ifs)),
        named(scores.point(speaker.of(asked.scores.predictor.model), asked.scores)) if asked.scores else None,
        named(accuracy.point(speaker, asked.accuracy)) if asked.accuracy else None,
    )
