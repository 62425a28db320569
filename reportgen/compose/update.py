"""What has changed since an earlier run. Runs share rows, so movement is described and never tested."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from reportgen.answers.questions import CAUTIONS, is_caution
from reportgen.compose import cells, plotting
from reportgen.compose.builder import Builder, Drawing, Outline
from reportgen.compose.commentary import all_commentary
from reportgen.compose.model_tables import difference_header
from reportgen.compose.observations import may_compare
from reportgen.compose.result_fields import Json, estimate_of, move_fields, part_fields
from reportgen.design.columns import days
from reportgen.document.blocks import Block, Cell, Column, Row
from reportgen.document.charts import Chart
from reportgen.effects.engine import Effect
from reportgen.study.analysis import Analysis, Study
from reportgen.wording.notes import note_text, note_title
from reportgen.wording.speaker import Speaker

MOST_ROWS = 12
MOST_SENTENCES = 4
MOST_CHARTED = 8
DIRECTIONS = ("update.direction.none", "update.direction.up", "update.direction.down")


@dataclass(frozen=True)
class Movement:
    now: Effect
    then: Effect | None

    @property
    def flipped(self) -> bool:
        return self.then is not None and self.then.estimate.direction != self.now.estimate.direction

    @property
    def size(self) -> float:
        """In earlier standard errors, only to put the movements in order."""
        then = (self.then or self.now).estimate
        return abs(self.now.estimate.value - then.value) / (then.std_error or 1)


def update(build: Builder, study: Study, results: Json, previous: Json | None) -> Outline:
    earlier = {model["name"]: model for model in previous["models"]} if previous else {}
    runs = [
        (analysis, row, earlier.get(row["name"]), _movements(analysis, row, earlier.get(row["name"])))
        for analysis, row in zip(study.analyses, results["models"], strict=True)
    ]
    return {
        "summary": lambda: _summary(build, results, previous, runs),
        "commentary": lambda: all_commentary(build, study),
        "changes": lambda: _estimates(build, runs),
    }


Run = tuple[Analysis, Json, Json | None, list[Movement]]


def _movements(analysis: Analysis, row: Json, before: Json | None) -> list[Movement]:
    model, earlier = analysis.model, before if before and before["outcome"] == row["outcome"] else {}
    rows = [old for old in earlier.get("effects", ()) if old["kind"] == "change" and not old["at"]]
    found = [(analysis.did.effect, earlier.get("did"))] if analysis.did else []
    for effect in (effect for finding in analysis.spoken for effect in finding.changes()):
        question = move_fields(model, effect.moves[0]) | part_fields(model) | {"scale": effect.scale.name}
        found.append((effect, next((old for old in rows if question.items() <= old.items()), None)))
    return [
        Movement(effect, replace(effect, estimate=estimate_of(old)) if old and old["estimate"] is not None else None)
        for effect, old in found
        if effect.estimate.estimable
    ]


def _summary(build: Builder, results: Json, previous: Json | None, runs: list[Run]) -> Iterator[Block]:
    followed = [movement for *_, movements in runs for movement in movements if movement.then]
    flipped = sum(movement.flipped for movement in followed)
    key = "update.lead" if followed else "update.no_overlap" if previous else "update.first"
    opening = [build.say(key, count=len(followed), one=len(followed) == 1, changed=flipped, one_changed=flipped == 1)]
    if previous and previous["provenance"]["data_sha256"] == results["provenance"]["data_sha256"]:
        opening.append(build.say("update.same_data"))
    if results["period"]:
        before = previous["period"][1:] if previous and previous.get("period") else ()
        first, last, *ended = (build.names.date(day) for day in days([*results["period"], *map(str, before)]))
        opening.append(build.say("update.period", first=first, last=last, before="".join(ended)))
    yield from build.paragraph(opening, "lead")
    for analysis, row, before, movements in runs:
        speaker = Speaker(build.names, analysis.model)
        yield from build.paragraph(_model_sentences(speaker, row, before, movements, first=previous is None))
        known = {(note["code"], note["variable"]) for note in before["notes"]} if before else set()
        for note, stored in zip(analysis.notes, row["notes"], strict=True):
            new, title = before and (stored["code"], stored["variable"]) not in known, note_title(speaker, note)
            if is_caution(note) or (new and note.code == "rows_dropped"):
                heading = speaker.say("update.new_note", title=title) if new else title
                yield from build.callout(heading, [note_text(speaker, note)])
    current = {row["name"] for _, row, *_ in runs}
    gone = [model["name"] for model in previous["models"] if model["name"] not in current] if previous else []
    yield from build.paragraph(build.say("update.model_gone", name=name) for name in gone)


def _model_sentences(
    speaker: Speaker, row: Json, before: Json | None, movements: list[Movement], first: bool
) -> Iterator[str]:
    count = speaker.numbers.count
    if before is None:
        yield speaker.say("update.model_new", now=count(row["n"]), first=first)
        return
    yield speaker.say(
        "update.rows" if row["n"] != before["n"] else "update.same_rows", now=count(row["n"]), then=count(before["n"])
    )
    now, then = row["specification"], before["specification"]
    if keys := [key for key in now | then if _unspaced(now.get(key)) != _unspaced(then.get(key))]:
        yield speaker.say("update.model_changed", keys=", ".join(keys))
    ordered = _newsworthy_first([movement for movement in movements if movement.size])
    for movement in [m for m in ordered if m.flipped or m is ordered[0]][:MOST_SENTENCES]:
        assert movement.then
        values = {"then": speaker.signed(movement.then), "now": speaker.signed(movement.now)}
        paired = len(movement.now.moves) > 1
        text = speaker.say("update.moved_did" if paired else "update.moved", **speaker.slots(movement.now) | values)
        yield f"{text} {speaker.say('update.became', **_directions(speaker, movement))}" if movement.flipped else text
    codes = dict.fromkeys(note["code"] for note in before["notes"] if note["code"] in CAUTIONS)
    if cleared := [code for code in codes if code not in {note["code"] for note in row["notes"]}]:
        titles = [speaker.phrase("grammar.quoted", text=speaker.phrase(f"note.{code}.title")) for code in cleared]
        yield speaker.say("update.gone_notes", titles=speaker.words.joined(titles))


def _unspaced(setting: object) -> str:
    return "".join(str(setting).split())


def _newsworthy_first(movements: list[Movement]) -> list[Movement]:
    return sorted(movements, key=lambda movement: (not movement.flipped, -movement.size))


def _directions(speaker: Speaker, movement: Movement) -> dict[str, str]:
    def word(effect: Effect | None) -> str:
        return speaker.phrase(DIRECTIONS[effect.estimate.direction]) if effect else ""

    return {"was": word(movement.then), "is": word(movement.now)}


def _label(speaker: Speaker, movement: Movement) -> str:
    return speaker.say("section.did") if len(movement.now.moves) > 1 else speaker.short(movement.now.moves[0])


def _estimates(build: Builder, runs: list[Run]) -> Iterator[Block]:
    charted = max(runs, key=lambda run: sum(movement.size + 100 * movement.flipped for movement in run[3]))
    for run in (run for run in runs if run[3]):
        speaker, movements = Speaker(build.names, run[0].model), run[3]
        unit = speaker.unit(speaker.model.scale)
        kept = _newsworthy_first(movements)[:MOST_ROWS]
        rows = []
        for movement in (movement for movement in movements if any(movement is other for other in kept)):
            words = _directions(speaker, movement)
            verdict = speaker.phrase("update.shift", **words) if movement.flipped else words["is"]
            sides = [effect.estimate for effect in (movement.then, movement.now) if effect]
            both = [] if movement.then else [Cell("–")]
            both += [cells.stacked(build.names, side, "intervals", unit, beside=sides) for side in sides]
            rows.append(Row((Cell(_label(speaker, movement)), *both, Cell(verdict))))
        header = difference_header(build, speaker)
        columns = [
            Column(build.say("column.comparison"), "label"),
            *(Column(build.say(key), group=header) for key in ("column.then", "column.now")),
        ]
        notes = [
            build.say("table.beneath", intervals=True),
            build.say("update.cut") if len(kept) < len(movements) else "",
        ]
        yield build.table(
            speaker.say("update.table"), [*columns, Column(build.say("column.conclusion"), "label")], rows, notes
        )
        if run is charted:
            yield from build.figures(
                [_then_and_now(speaker, [movement for movement in kept if movement.then][:MOST_CHARTED])]
            )
    if any(movement.then for run in runs for movement in run[3]):
        yield from build.paragraph([build.say("update.no_test")], "aside")


def _then_and_now(speaker: Speaker, movements: list[Movement]) -> Drawing | None:
    if not (movements := [movement for movement in movements if may_compare(speaker, movement.now.moves)]):
        return None
    multiple, positions = speaker.unit(speaker.model.scale).multiple, range(len(movements))
    sides = {
        "column.then": [m.then.estimate for m in movements if m.then],
        "column.now": [m.now.estimate for m in movements],
    }
    marks = (
        plotting.whiskers(positions, found, multiple, horizontal=True, label=speaker.say(side), series=series)
        for series, (side, found) in zip((1, 0), sides.items(), strict=True)
    )
    panel = plotting.forest(plotting.difference_axis(speaker), (_label(speaker, m) for m in movements), *marks)
    largest = max(movements, key=lambda movement: movement.size)
    caption = speaker.say("update.figure" if largest.size else "update.figure_still", label=_label(speaker, largest))
    return caption, Chart((panel,)), speaker.say("update.figure_note")
