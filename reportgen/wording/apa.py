"""A model's statistics as the APA's manual has them written."""

from collections.abc import Iterator

import numpy as np

from reportgen.answers.answer import Answer
from reportgen.effects.engine import Model
from reportgen.effects.findings import Interaction
from reportgen.effects.moves import Move
from reportgen.models.estimate import Estimate, JointTest
from reportgen.study.analysis import Analysis
from reportgen.wording.numbers import places_for
from reportgen.wording.speaker import Speaker


def places(estimate: Estimate) -> int:
    """Two decimals, or as many as the standard error needs."""
    return (
        max(places_for(estimate.std_error, 2), 2)
        if estimate.std_error < 1
        else max(places_for(estimate.std_error, 3), 0)
    )


def statistics(speaker: Speaker, estimate: Estimate, named: bool = True) -> str:
    numbers, df = speaker.numbers, estimate.df
    if not 0 < estimate.std_error < np.inf:
        return ""
    return speaker.phrase(
        "apa.statistics",
        named=named,
        b=numbers.fixed(estimate.value, places(estimate)),
        error=numbers.fixed(estimate.std_error, places(estimate)),
        df=numbers.degrees(df) if np.isfinite(df) else "",
        score=numbers.fixed(estimate.value / estimate.std_error, 2),
        p=numbers.p_phrase(estimate.p_value),
    )


def coefficient(speaker: Speaker, answer: Answer) -> str:
    """The one behind a finding, or that of its interaction."""
    wanted = {answer.variable, answer.moderator} if answer.pair else {move.variable for move in answer.effect.moves}
    design, move = answer.model.design, answer.effect.moves[0]
    own = [r for r in answer.analysis.readings if set(design.column_terms[r.column][0].variables) == wanted]
    own = own if len(own) == 1 else [reading for reading in own if reading.moves == (move,)]
    if len(own) != 1 or own[0].view or (len(wanted) == 1 and design.partners(answer.variable)):
        return ""
    found = statistics(speaker, own[0].coefficient)
    return found and speaker.say("apa.coefficient", statistics=found, interaction=len(wanted) > 1)


def overall_test(model: Model) -> JointTest | None:
    """That every coefficient but the intercept is zero."""
    slopes = np.eye(model.design.width)[1:]
    return model.fit.joint_test(slopes) if model.design.has_intercept and len(slopes) else None


def fit_sentence(speaker: Speaker, analysis: Analysis) -> str:
    numbers, r_squared = speaker.numbers, analysis.model.fit.statistics.get("r_squared")
    slots: dict[str, object] = {
        "test": numbers.test(overall_test(analysis.model)),
        "share": "",
        "r_squared": "",
        "change": "",
    }
    pseudo = analysis.model.fit.statistics.get("pseudo_r_squared")
    slots["pseudo"] = "" if pseudo is None else numbers.bounded(pseudo, _places(pseudo))
    if r_squared is not None:
        slots |= {"share": numbers.share(r_squared), "r_squared": numbers.bounded(r_squared, _places(r_squared))}
    if not (analysis.extends and (gain := analysis.gain)):
        return speaker.say("apa.fit", **slots) if slots["test"] else ""
    slots |= {"change": "" if gain.r_squared is None else numbers.bounded(gain.r_squared, _places(gain.r_squared))}
    slots |= {"clear": analysis.model.rejects(gain.test), "gain": numbers.test(gain.test)}
    slots |= {
        "earlier": speaker.names.model(analysis.extends.spec),
        "same_rows": analysis.extends.model.count == analysis.model.count,
    }
    return speaker.say("apa.gain", **slots)


def _places(share: float) -> int:
    return 2 if share >= 0.01 else 3


def simple_slopes(model: Model, name: str, pair: Interaction) -> Iterator[tuple[float, Estimate]]:
    """Per unit, or between two groups, at each value of the moderator."""
    variable, moderator = model.variables[name], model.variables[pair.second if name == pair.first else pair.first]
    move = Move(name, "between", start=0, end=1) if variable.levels else Move(name, "slope")
    if len(variable.levels) <= 2 and len(moderator.levels) <= 6:
        slopes = ((value, model.index({moderator.name: value}, (move,))) for value in moderator.around_mean)
        yield from ((value, slope) for value, slope in slopes if slope.std_error > 0)


def slopes_sentence(speaker: Speaker, answer: Answer) -> str:
    if not answer.pair or answer.shape == "curve" or answer.view:
        return ""
    found = list(simple_slopes(answer.model, answer.variable, answer.pair))
    if not speaker.variables[answer.moderator].levels:  # at the mean it is the coefficient
        found = found[:1] + found[1:][-1:]
    wheres = [
        speaker.sides(answer.moderator, value, found[0][0])["start_where" if place else "end_where"]
        for place, (value, _) in enumerate(found)
    ]
    slopes = [
        speaker.phrase(
            "apa.slope",
            b=speaker.numbers.fixed(slope.value, places(slope)),
            where=where,
            statistics=statistics(speaker, slope, named=False),
        )
        for where, (_, slope) in zip(wheres, found, strict=True)
        if not slope.unbounded
    ]
    listed = speaker.words.joined(slopes)
    return listed and speaker.say("apa.slopes", variable=speaker.names.noun(answer.variable), slopes=listed)
