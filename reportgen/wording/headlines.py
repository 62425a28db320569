"""The short form of each finding, and the choice of those that lead a report."""

from dataclasses import dataclass

import numpy as np

from reportgen.design.variables import standard_deviation
from reportgen.effects.did import TwoByTwo
from reportgen.effects.engine import Effect
from reportgen.effects.findings import Finding, Interaction
from reportgen.study.analysis import Analysis
from reportgen.wording.catalogue import capitalised
from reportgen.wording.effects import is_causal
from reportgen.wording.findings import extremes, rejects
from reportgen.wording.names import Names
from reportgen.wording.notes import note_title
from reportgen.wording.numbers import places_for, places_of
from reportgen.wording.speaker import Speaker

# Notes that could change what a reader takes from a headline, so they travel with it.
SERIOUS = {
    *("masked_subgroups", "influential_rows", "unequal_variance", "sign_change", "suspected_missing_code"),
    *("weak_instrument", "few_treated_clusters", "pre_trend", "perfect_fit", "serial_correlation"),
}


@dataclass(frozen=True, eq=False)
class Lead:
    """A finding that may lead the report. A difference-in-differences has no single predictor, so no `finding`."""

    analysis: Analysis
    speaker: Speaker
    finding: Finding | None
    effect: Effect  # its largest realistic comparison
    pair: Interaction | None = None  # an interaction that the headline is about

    @property
    def size(self) -> float:
        """In standard deviations of the outcome, so that outcomes on different scales can be ranked together."""
        model, value = self.analysis.model, self.effect.estimate.value
        spread = standard_deviation(model.outcome.values, model.problem.weights)
        if self.effect.scale == "percent":
            logged = model.outcome.kind == "log"
            spread = spread * model.outcome.log_unit if logged else spread / model.outcome.values.mean()
            value = np.log1p(value / 100)
        return float(abs(value) / spread / (100 if self.effect.scale == "points" else 1))


def leads(names: Names, analyses: list[Analysis]) -> list[Lead]:
    """One for each outcome, sample and predictor, from the last model that speaks of it."""
    chosen: dict[tuple[object, ...], Lead] = {}
    for analysis in analyses:
        speaker, scope = Speaker(names, analysis.model), (analysis.model.outcome.name, analysis.spec.filter)
        designed: set[str] = set()
        if did := analysis.did:
            designed = {move.variable for move in did.effect.moves}
            if did.effect.estimate.estimable:
                chosen[*scope, *sorted(designed)] = Lead(analysis, speaker, None, did.effect)
        pairs = [pair for pair in analysis.interactions if rejects(pair.test)]
        for finding in (analysis.findings[name] for name in analysis.focus if name not in designed):
            effects = [effect for effect in finding.jumps or finding.realistic if effect.estimate.std_error > 0]
            if not effects:
                continue
            pair = next((pair for pair in pairs if finding.variable in (pair.first, pair.second)), None)
            if pair and (finding.curved or len(finding.moves) > 1):
                pair = None
            pairs = [other for other in pairs if other is not pair]
            largest = max(effects, key=lambda effect: abs(effect.estimate.value))
            chosen[*scope, finding.variable] = Lead(analysis, speaker, finding, largest, pair)
    return list(chosen.values())


def _moderator(lead: Lead) -> str:
    assert lead.pair
    return lead.pair.second if lead.pair.first == lead.effect.variable else lead.pair.first


def _scoped(lead: Lead, key: str, **slots: object) -> str:
    speaker, finding = lead.speaker, lead.finding
    averaged = bool(finding and finding.moderators)
    slots = speaker.slots(lead.effect) | {"plural": speaker.topic_plural, "averaged": averaged} | slots
    text = speaker.say(f"headline.{key}", **slots)
    scope = speaker.names.filter(speaker.spec.filter)
    return speaker.say("headline.scoped", headline=text, filter=scope) if scope else text


def headline(lead: Lead) -> str:
    """The direction or shape, with no number."""
    speaker, finding, clear = lead.speaker, lead.finding, lead.effect.estimate.direction
    if finding is None:
        return _scoped(lead, "did" if clear else "did_unclear")
    if lead.pair:
        return _scoped(lead, "depends", moderator=speaker.names.label(_moderator(lead)))
    if len(finding.moves) > 1:
        return _scoped(lead, "category" if rejects(finding.test) else "unclear")
    if finding.slope and (len(finding.slope.stretches) > 1 or not finding.slope.clear):
        stretches, variable = finding.slope.clear, speaker.variables[finding.variable]
        directions = [stretch.direction for stretch in stretches]
        if len(stretches) == 1:
            ends = {"low": speaker.names.value(variable, stretches[0].low, bare=True)}
            return _scoped(
                lead, "partly", up=directions[0] > 0, high=speaker.names.value(variable, stretches[0].high), **ends
            )
        if directions in ([1, -1], [-1, 1]):
            return _scoped(lead, "turns", up=directions[0] > 0)
        return _scoped(lead, "uneven" if stretches else "unclear")
    if not clear:
        return _scoped(lead, "unclear")
    if is_causal(speaker, finding.variable):
        return _scoped(lead, "causal")
    return _scoped(lead, "level" if speaker.variables[finding.variable].levels or finding.jumps else "number")


def sized_headline(lead: Lead) -> str:
    """The realistic comparison itself, with its number."""
    if lead.finding is None:
        return _scoped(lead, "did_sized")
    return _scoped(lead, "sized" if lead.effect.estimate.direction else "open", subject=lead.speaker.subject)


def support(lead: Lead, in_levels: bool = False) -> str:
    """The numbers behind a headline. `in_levels` gives the predictions on both sides, in the outcome's own units."""
    speaker, finding, effect = lead.speaker, lead.finding, lead.effect
    if finding is None:
        sentences = [speaker.say("support.did", **speaker.slots(effect))]
    elif lead.pair:
        first, *rest = extremes(finding.changes(_moderator(lead)))
        sentences = [speaker.say("support.estimate", **speaker.slots(first))] if first.estimate.estimable else []
        sentences += [
            speaker.say("support.again", **speaker.slots(other))
            for other in rest[-1:]
            if other.estimate.estimable and sentences
        ]
    elif in_levels and not speaker.model.fit.absorbed and not finding.jumps and (text := _levels(speaker, effect)):
        sentences = [text]
    else:
        stepwise = len(finding.moves) == 1 and not finding.curved and not in_levels
        sentences = [speaker.say("support.estimate", **speaker.slots(finding.changes()[0] if stepwise else effect))]
    if finding and finding.slope and len(finding.slope.clear) == 2:
        for turn in (turn for turn in finding.turns if turn.inside and not turn.at):
            value = speaker.names.value(speaker.variables[turn.variable], turn.value)
            sentences.append(speaker.say("support.turn", peak=turn.peak, value=value))
    about = {"", effect.variable, *([lead.analysis.did.group] if isinstance(lead.analysis.did, TwoByTwo) else [])}
    serious = [note for note in lead.analysis.notes if note.code in SERIOUS and note.about in about]
    if titles := list(dict.fromkeys(note_title(speaker, note, mid_sentence=True) for note in serious)):
        sentences.append(
            speaker.say(
                "support.caution", titles=speaker.words.joined(titles), variable=speaker.names.label(effect.variable)
            )
        )
    return " ".join(sentences)


def _levels(speaker: Speaker, effect: Effect) -> str:
    move = effect.moves[0]
    lowered = dict.fromkeys(speaker.model.design.siblings.get(move.variable, ()), 0)
    sides = {"start": lowered | {move.variable: move.start}, "end": {move.variable: move.end}}
    levels = {side: speaker.model.level(at) for side, at in sides.items()}
    if not all(level.estimable for level in levels.values()):
        return ""
    gap = levels["end"].value - levels["start"].value
    places = max(min(places_for(gap, 2), places_of(levels["end"]) + 1), places_for(levels["end"].value, 2))
    slots = {f"{side}_level": speaker.level(levels[side], places)["value"] for side in sides}
    slots |= {f"{side}_where": speaker.where(at) for side, at in sides.items()}
    return capitalised(speaker.say("support.levels", **speaker.slots(effect) | slots | {"subject": speaker.subject}))
