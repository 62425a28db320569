"""How much a mixed model's groups differ, in the outcome's own terms."""

from collections.abc import Iterator, Sequence

from scipy import special

from reportgen.answers.answer import Answer
from reportgen.effects.groups import Spread, intraclass_correlations, spreads
from reportgen.models.estimate import Estimate
from reportgen.models.scales import Scale
from reportgen.wording.numbers import PERCENT, places_for
from reportgen.wording.speaker import Speaker


def many(speaker: Speaker, grouping: str) -> str:
    """The groups, in the plural. Those of a:b are named for b, unless b has a part of its own in the model."""
    columns = [grouping] if grouping in speaker.model.setup.sample.columns else grouping.split(":")
    alone = {*speaker.variables, *(":".join(each.columns) for each in speaker.model.problem.random)}
    if columns[1:] and columns[-1] in alone:
        return speaker.phrase("spread.pairs", groups=speaker.names.labels(columns))
    return speaker.names.many(columns[-1])


def spreads_of(speaker: Speaker, answers: Sequence[Answer]) -> list[Spread]:
    """Without those that are estimated at zero, of which a caution tells."""
    steps = {
        answer.variable: answer.effect.moves for answer in answers if answer.shape != "did" and not answer.effect.at
    }
    noise = speaker.model.fit.groups.noise**0.5 if speaker.model.fit.groups else 0
    return [
        spread
        for spread in spreads(speaker.model, steps)
        if spread.sd > 1e-4 * (abs(spread.centre) if spread.moves else noise)
    ]


def on_scale(speaker: Speaker, spread: Spread, index: Estimate | None = None) -> Estimate:
    """One group's estimate, or else the centre of them all with the range that holds most."""
    index = index or Estimate(spread.centre, *spread.ends, spread.sd, 1.0)
    return speaker.model.meaning.reading.of(index) if spread.moves else speaker.model.meaning.level(index)


def spread_sentence(speaker: Speaker, spread: Spread) -> str:
    found = on_scale(speaker, spread)
    slots: dict[str, object] = {"groups": many(speaker, spread.grouping)}
    if not spread.moves:
        ends = speaker.levels_apart(found.low, found.high)
        return speaker.say(
            "spread.level",
            low=ends["start_level"],
            high=ends["end_level"],
            predictors=bool(speaker.variables),
            **slots,
            **speaker.as_level,
        )
    scale: Scale = speaker.model.meaning.reading
    places = 2 if scale.is_ratio else max(places_for(found.high - found.low, 2), places_for(found.value, 2))
    low, high = (
        speaker.numbers.amount(end, places, speaker.unit(scale), signed=not scale.is_ratio, bare=bare)
        for end, bare in ((found.low, True), (found.high, False))
    )
    slots |= {"difference": speaker.comparison(spread.moves[0]), "ratio": scale.is_ratio}
    opposite = speaker.numbers.amount(100 * float(special.ndtr(-abs(spread.centre) / spread.sd)), 0, PERCENT)
    slots["opposite"] = opposite if found.low < found.null < found.high else ""
    return speaker.say("spread.slope", low=low, high=high, **slots)


def of_finding(speaker: Speaker, answer: Answer, technical: bool) -> Iterator[str]:
    """An average slope says little if the groups' own lie on both sides of zero. Odds are for technical readers."""
    if answer.model.fit.groups and (technical or not answer.model.meaning.reading.is_ratio):
        own = (spread for spread in spreads_of(speaker, [answer]) if spread.moves == answer.effect.moves)
        yield from (spread_sentence(speaker, spread) for spread in own)


def shares(speaker: Speaker) -> str:
    if not (found := intraclass_correlations(speaker.model)):
        return ""
    each = [
        speaker.phrase("spread.share", share=speaker.numbers.share(round(share, 3)), groups=many(speaker, name))
        for name, share in found.items()
    ]
    return speaker.say(
        "spread.shares",
        shares=speaker.words.joined(each),
        one=len(each) == 1,
        latent=bool(speaker.model.fit.response),
        adjusted=bool(speaker.variables),
    )
