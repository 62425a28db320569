"""The short form of each finding, and the choice of those that lead a report."""

from dataclasses import dataclass

import numpy as np

from reportgen.design.variables import standard_deviation
from reportgen.diagnostics.nested import comparable
from reportgen.effects.curves import Turn
from reportgen.effects.engine import Effect
from reportgen.effects.findings import Finding, Interaction, largest_change, predicted_levels
from reportgen.effects.moves import anchored
from reportgen.study.analysis import Analysis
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
        if self.effect.scale.is_percent:
            spread *= model.meaning.log_unit or 1 / model.outcome.values.mean()
            value = np.log1p(value / 100)
        return float(abs(value) / spread / (100 if model.meaning.is_chance else 1))


def leads(names: Names, analyses: list[Analysis]) -> list[Lead]:
    """One for each outcome, sample and predictor, from the last model that speaks of it."""
    chosen: dict[tuple[object, ...], Lead] = {}
    for analysis in analyses:
        speaker, spec = Speaker(names, analysis.model), analysis.spec
        scope = (analysis.model.outcome.name, spec.filter, bool(spec.instruments))
        if (did := analysis.did) and did.effect.estimate.estimable:
            chosen[*scope, *sorted(analysis.designed)] = Lead(analysis, speaker, None, did.effect)
        pairs = [pair for pair in analysis.interactions if rejects(pair.test)]
        for finding in analysis.spoken:
            if not (largest := largest_change(finding)):
                continue
            pair = next((pair for pair in pairs if finding.variable in (pair.first, pair.second)), None)
            if pair and (finding.curved or len(finding.moves) > 1):
                pair = None
            pairs = [other for other in pairs if other is not pair]
            chosen[*scope, finding.variable] = Lead(analysis, speaker, finding, largest, pair)
    return list(chosen.values())


def _moderator(lead: Lead) -> str:
    assert lead.pair
    return lead.pair.second if lead.pair.first == lead.effect.variable else lead.pair.first


def _scoped(lead: Lead, key: str, **slots: object) -> str:
    speaker, finding = lead.speaker, lead.finding
    averaged = bool(finding and finding.moderators)
    slots = speaker.slots(lead.effect) | {"plural": speaker.topic_plural, "averaged": averaged} | slots
    treated, control = speaker.named_groups(lead.effect.moves[-1])
    text = speaker.say(f"headline.{key}", treated=treated, control=control, **slots)
    text = speaker.say("headline.instrumented", headline=text) if speaker.spec.instruments else text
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
        stretches = finding.slope.solid
        directions = [stretch.direction for stretch in stretches]
        if len(stretches) == 1:
            ends = speaker.span(finding.variable, stretches[0].low, stretches[0].high)
            return _scoped(lead, "partly", up=directions[0] > 0, **ends)
        if directions in ([1, -1], [-1, 1]):
            return _scoped(lead, "turns", up=directions[0] > 0)
        return _scoped(lead, "uneven" if stretches else "unclear")
    if not clear:
        return _scoped(lead, "unclear")
    if is_causal(speaker, finding.variable):
        return _scoped(lead, "causal", action=speaker.action(_stated(lead).moves[0]))
    return _scoped(lead, "level" if speaker.variables[finding.variable].levels or finding.jumps else "number")


def sized_headline(lead: Lead) -> str:
    """The realistic comparison itself, with its number."""
    if lead.finding is None:
        return _scoped(lead, "did_sized" if lead.effect.estimate.direction else "did_open")
    turn, move = _turn(lead.finding), lead.effect.moves[0]
    if turn and abs(turn.value - (move.start + move.end) / 2) < 0.75 * (move.end - move.start):
        # A comparison that spans the turn, or nearly, would hide it.
        names = lead.speaker.names
        value = names.value(lead.speaker.variables[turn.variable], turn.value)
        return _scoped(lead, "peak", peak=turn.peak, value=value, variable_plural=names.is_plural(turn.variable))
    return _scoped(lead, "sized" if lead.effect.estimate.direction else "open", subject=lead.speaker.subject)


def support(lead: Lead, in_levels: bool = False) -> str:
    """The numbers behind a headline. `in_levels` gives the predictions on both sides, in the outcome's own units."""
    speaker, finding, effect = lead.speaker, lead.finding, lead.effect
    if finding is None:
        sentences = [speaker.say("support.did", **speaker.slots(effect))]
    elif lead.pair and (sides := [e for e in finding.changes(_moderator(lead)) if e.estimate.std_error > 0]):
        # The clearer side goes first, so that the other can lean on its subject.
        ends = (
            extremes(sides) if len(sides) == 2 else [pick(sides, key=lambda e: e.estimate.value) for pick in (max, min)]
        )
        first, last = sorted(ends, key=lambda end: not end.estimate.direction)
        again = "support.again" if last.estimate.direction else "support.again_unclear"
        sentences = [
            _estimate(speaker, first, named=True),
            speaker.say(again, **speaker.slots(last)) * (last is not first),
        ]
    elif in_levels and (text := _levels(speaker, finding, effect)):
        sentences = [text]
    else:
        named = (
            bool(speaker.spec.filter or speaker.spec.causal or speaker.spec.instruments)
            or not effect.estimate.direction
        )
        named |= not rejects(finding.test) or bool(finding.slope and len(finding.slope.solid) not in (1, 2))
        sentences = [_estimate(speaker, effect if in_levels else _stated(lead), named)]
    if finding and (turn := _turn(finding)):
        value = speaker.names.value(speaker.variables[turn.variable], turn.value)
        sentences.append(speaker.say("support.turn", peak=turn.peak, value=value))
    if finding:
        sentences.append(_before_controls(lead, effect if in_levels else _stated(lead)))
    if speaker.spec.causal and is_causal(speaker, effect.variable):
        sentences.append(
            speaker.say(
                "support.assumption", variable=speaker.names.label(effect.variable), assumption=speaker.spec.assumption
            )
        )
    about = {"", *(move.variable for move in effect.moves)}
    serious = [note for note in lead.analysis.notes if note.code in SERIOUS and note.about in about]
    if titles := list(dict.fromkeys(note_title(speaker, note, mid_sentence=True) for note in serious)):
        label = speaker.names.label(effect.moves[-1].variable)
        sentences.append(
            speaker.say("support.caution", titles=speaker.words.joined(titles), one=len(titles) == 1, variable=label)
        )
    return " ".join(filter(None, sentences))


def _stated(lead: Lead) -> Effect:
    """One step where every step does the same, and otherwise the realistic change."""
    finding = lead.finding
    return finding.changes()[0] if finding and len(finding.moves) == 1 and not finding.curved else lead.effect


def _turn(finding: Finding) -> Turn | None:
    """A turning point that the slopes on both sides confirm."""
    confirmed = finding.slope is not None and len(finding.slope.solid) == 2
    return next((turn for turn in finding.turns if confirmed and turn.inside and not turn.at), None)


def _before_controls(lead: Lead, effect: Effect) -> str:
    """A clear result in the smallest nested model, where this one loses or reverses it."""
    first, model, name = lead.analysis, lead.analysis.model, effect.variable
    while first.extends and name in first.extends.findings:
        first = first.extends
    added = [other for other in model.variables if other not in first.model.variables]
    added += [other for other in model.fixed_effects if other not in first.model.fixed_effects]
    if not added or lead.pair or not comparable(first.model, model, name):
        return ""
    before = first.model.effect({}, effect.moves)
    if before.estimate.direction in (0, effect.estimate.direction):
        return ""
    return lead.speaker.say("support.earlier", added=lead.speaker.names.labels(added, 5), **lead.speaker.slots(before))


def _estimate(speaker: Speaker, effect: Effect, named: bool) -> str:
    """Unless it is `named`, the outcome is the "it" of the headline just before."""
    slots = speaker.slots(effect) | {"subject": speaker.subject, "where": speaker.where(effect.at)}
    key = "support.estimate" if effect.estimate.direction else "support.unclear"
    if not named and len(speaker.variables[effect.variable].levels) == 2:
        key = "support.gap"  # the headline has already said between whom
    return speaker.say(
        key, named=named, topic_plural=speaker.topic_plural, averaged=effect.averaged and not effect.at, **slots
    )


def _levels(speaker: Speaker, finding: Finding, effect: Effect) -> str:
    move, levels = effect.moves[0], predicted_levels(speaker.model, finding)
    if move.kind == "jump" or not {move.start, move.end} <= levels.keys():
        return ""
    start, end = levels[move.start], levels[move.end]
    places = max(min(places_for(end.value - start.value, 1), places_of(end) + 1), places_for(end.value, 3))
    slots = {
        "start_level": speaker.level(start, places)["value"],
        "end_level": speaker.level(end, places)["value"],
        "start_where": speaker.where(anchored(speaker.model.design, {move.variable: move.start}, (move,))),
        "end_where": speaker.where({move.variable: move.end}),
    }
    return speaker.say("support.levels", **speaker.slots(effect) | slots | {"subject": speaker.subject})
