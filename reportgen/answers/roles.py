"""Each outcome's main model, and the part that every other model plays beside it."""

from collections.abc import Sequence
from itertools import pairwise, takewhile

from reportgen.answers.answer import Question, Role
from reportgen.diagnostics.nested import nests
from reportgen.study.analysis import Analysis


def with_roles(analyses: Sequence[Analysis]) -> list[Question]:
    by_outcome: dict[str, list[Analysis]] = {}
    for analysis in (analysis for analysis in analyses if analysis.spec.role in (None, "main")):
        by_outcome.setdefault(analysis.model.outcome.name, []).append(analysis)
    mains = [main for candidates in by_outcome.values() for main in _mains(candidates)]
    questions = {main: Question(main, {}) for main in mains}
    for position, analysis in enumerate(analyses):
        main = analysis if analysis in mains else max(mains, key=lambda main: _kinship(analyses, analysis, main))
        default: Role = "main" if analysis is main else "step" if position < analyses.index(main) else "check"
        questions[main].roles[analysis] = analysis.spec.role or default
    return list(questions.values())


def _mains(candidates: list[Analysis]) -> list[Analysis]:
    """Those named so, or else the last of the opening run in which each only adds to the one before."""
    if named := [analysis for analysis in candidates if analysis.spec.role == "main"]:
        return named
    candidates = [analysis for analysis in candidates if analysis.spec.causal] or candidates
    run = list(takewhile(lambda pair: nests(pair[0].model, pair[1].model), pairwise(candidates)))
    return [candidates[len(run)]]


def _kinship(analyses: Sequence[Analysis], analysis: Analysis, main: Analysis) -> tuple[bool, bool, bool, bool, int]:
    """A placebo or a check may have another outcome, and then goes with the main model of its predictors."""
    distance = analyses.index(analysis) - analyses.index(main)
    return (
        analysis.model.outcome.name == main.model.outcome.name,
        not set(analysis.focus).isdisjoint(main.focus),
        analysis.spec.filter == main.spec.filter,
        distance > 0 or nests(analysis.model, main.model),
        -abs(distance),
    )
