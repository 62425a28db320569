"""A note's facts as text. Each fact is written according to its type, so a new check needs only its sentence."""

from reportgen.config.model import ModelConfig
from reportgen.design.sample import Dropped
from reportgen.diagnostics.form import Subgroups
from reportgen.diagnostics.note import Amount, Average, DesignColumn, Labels, Levels, Note, Period, Share, Value
from reportgen.effects.engine import Effect
from reportgen.effects.moves import Move
from reportgen.effects.predictions import Outside
from reportgen.models.estimate import JointTest
from reportgen.wording.models import stage_label
from reportgen.wording.names import Names
from reportgen.wording.numbers import places_for
from reportgen.wording.scope import scope
from reportgen.wording.speaker import Speaker


def note_title(speaker: Speaker, note: Note) -> str:
    return speaker.phrase(f"note.{note.code}.title")


def note_text(speaker: Speaker, note: Note) -> str:
    """What bears on belief."""
    return _said(speaker, note, f"note.{note.code}.{note.variant or 'text'}")


def note_advice(speaker: Speaker, note: Note) -> str:
    """What the author might do, which no reader needs."""
    keys = (f"note.{note.code}.{note.variant}_advice", f"note.{note.code}.advice")
    return next((_said(speaker, note, key) for key in keys if key in speaker.words.texts), "")


def _said(speaker: Speaker, note: Note, key: str) -> str:
    slots: dict[str, object] = {key: _fact(speaker, fact) for key, fact in note.facts.items()}
    if isinstance(low := note.facts.get("low"), Value):
        slots["low"] = speaker.names.value(low.variable, low.value, bare=True)
    if "meaning" in slots:
        slots["meaning"] = speaker.names.expression(speaker.model.setup.definitions[note.facts["column"]])
    by_row = "time" in slots and (not speaker.names.calendar or speaker.names.calendar.gathers)
    counted = next((note.facts[key] for key in ("count", "rows", "events") if key in note.facts), None)
    slots |= {
        "one": counted == 1,
        "none": counted == 0,
        "about_plural": speaker.names.is_plural(note.about),
        "level_subject": speaker.level_subject,
        "period": slots["time"] if by_row else speaker.names.periods(1),
        "same": note.facts.get("other_rows") == counted,
    }
    # A column's own name keeps its case.
    return (
        speaker.phrase(key, **slots) if speaker.words.texts[key].startswith("{column}") else speaker.say(key, **slots)
    )


def cause_text(names: Names, drop: Dropped) -> str:
    subject = scope(names, drop.subject) if drop.cause == "filter" else names.label(drop.subject)
    return names.words.phrase(f"cause.{drop.cause}", subject=subject)


def _fact(speaker: Speaker, fact: object) -> str | bool:
    names, numbers = speaker.names, speaker.numbers
    match fact:
        case None:
            return ""
        case bool() | str():
            return fact
        case int():
            return numbers.count(fact)
        case float():
            return numbers.significant(fact, 2)
        case list():
            return speaker.words.joined([str(_fact(speaker, item)) for item in fact])
        case Share(value):
            return numbers.share(value)
        case Labels(columns, either=True):
            return speaker.words.either([names.labels([name]) for name in columns])
        case Labels(columns):
            return names.mention(speaker.outcome) if columns == (speaker.model.outcome.name,) else names.labels(columns)
        case Value(variable, value):
            return names.value(variable, value, quoted=True)
        case DesignColumn(name):
            return stage_label(speaker, name)
        case Average(value):
            return speaker.rough(value, value)
        case Amount(column, value):
            return numbers.exact(value, names.unit(column), max(places_for(value, 3), 0))
        case Period(number):
            return names.when(number)
        case Levels(name, column, codes):
            return names.members(name, column, codes)
        case Move():
            return speaker.comparison(fact, steady=False)
        case Effect(scale=scale) if scale.is_ratio:
            slots = speaker.amounts(fact.estimate, scale)
            return f"{slots['ratio']} ({slots['ratio_interval']})"
        case Effect():
            return speaker.signed(fact)
        case JointTest():
            return numbers.test(fact)
        case ModelConfig():
            return names.model(fact)
        case Dropped():
            return speaker.phrase("cause.counted", rows=numbers.count(fact.rows), cause=cause_text(names, fact))
        case Subgroups(model, _, slopes):
            wider = Speaker(names, model)
            clear = sorted((s for s in slopes if s.estimate.direction), key=lambda slope: slope.estimate.value)
            return speaker.words.joined([f"{wider.signed(s)} {wider.where(s.at)}" for s in clear[:1] + clear[-1:]])
    assert isinstance(fact, Outside)
    values = speaker.span(fact.variable, fact.low, fact.high)
    values["value"] = names.value(speaker.variables[fact.variable], fact.value)
    return speaker.phrase(
        "note.outside", variable=names.label(fact.variable), among=speaker.where(fact.among), **values
    )
