"""Estimates beside those of an earlier run. Runs share rows, so movement is described and never tested."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from reportgen.compose import cells, plotting
from reportgen.compose.builder import Builder, Drawing
from reportgen.compose.model_tables import difference_header
from reportgen.compose.observations import may_compare
from reportgen.compose.result_fields import Json, estimate_of, move_fields, part_fields
from reportgen.diagnostics.nested import comparable
from reportgen.document.blocks import Cell, Column, Row, Table
from reportgen.document.charts import Chart
from reportgen.effects.engine import Effect, Model
from reportgen.study.analysis import Analysis
from reportgen.wording.speaker import Speaker

# News is a move of this many of the larger standard error, and this share of the larger estimate.
ERRORS, SHARE = 1.5, 0.1


@dataclass(frozen=True, eq=False)
class Movement:
    model: Model  # for unranked categories, the view of one
    now: Effect
    then: Effect | None
    without_unusual: Effect | None = None

    def _is_material(self, now: Effect) -> bool:
        if not self.then:
            return False
        old, new = self.then.estimate, now.estimate
        errors = ERRORS * max(old.std_error, min(new.std_error, 2 * old.std_error))
        return bool(abs(new.value - old.value) > max(errors, SHARE * max(abs(old.value), abs(new.value))))

    @property
    def is_news(self) -> bool:
        return self._is_material(self.now)

    @property
    def rests_on_unusual(self) -> bool:
        return self.is_news and self.without_unusual is not None and not self._is_material(self.without_unusual)

    @property
    def size(self) -> float:
        """In earlier standard errors, only to put the movements in order."""
        then = (self.then or self.now).estimate
        return abs(self.now.estimate.value - then.value) / (then.std_error or 1)


def movements(analysis: Analysis, row: Json, before: Json | None) -> Iterator[Movement]:
    earlier = before if before and before["outcome"] == row["outcome"] else {}
    rows = [old for old in earlier.get("effects", ()) if old["kind"] == "change" and not old["at"]]
    found = [(analysis.model, analysis.did.effect, earlier.get("did"))] if analysis.did else []
    for own in analysis.parts if analysis.model.is_one_of_many else [analysis]:
        for effect in (effect for finding in own.spoken for effect in finding.changes()):
            question = move_fields(own.model, effect.moves[0]) | {"scale": effect.scale.name}
            question |= part_fields(own.model) if effect.scale.form == "points" else {}
            found.append((own.model, effect, next((old for old in rows if question.items() <= old.items()), None)))
    sound = analysis.latest and analysis.latest.without_unusual
    for model, effect, old in (each for each in found if each[1].estimate.estimable):
        then = replace(effect, estimate=estimate_of(old)) if old and old["estimate"] is not None else None
        view = sound.like(model) if sound and then else None
        alike = view and all(comparable(model, view, move.variable) for move in effect.moves)
        yield Movement(model, effect, then, view.effect(effect.at, effect.moves) if view and alike else None)


def label(speaker: Speaker, movement: Movement) -> str:
    name = speaker.say("section.did") if len(movement.now.moves) > 1 else speaker.short(movement.now.moves[0])
    category = speaker.of(movement.model).category(quoted=False) if movement.model.is_one_of_many else ""
    return speaker.phrase("brief_label.at", variable=category, value=name) if category else name


def table(build: Builder, speaker: Speaker, shown: list[Movement], cut: bool) -> Table:
    unit, header, rows = speaker.unit(speaker.model.scale), difference_header(build, speaker), []
    for movement in shown:
        sides = [effect.estimate for effect in (movement.then, movement.now) if effect]
        both = (cells.stacked(build.names, side, "intervals", unit, beside=sides) for side in sides)
        rows.append(Row((Cell(label(speaker, movement)), *both)))
    columns = [Column(build.say(key), group=header) for key in ("column.then", "column.now")]
    notes = [build.say("table.beneath", intervals=True), build.say("update.cut") if cut else ""]
    caption = speaker.say("update.table", several=bool(build.config.models[1:]))
    return build.table(caption, [Column(build.say("column.comparison"), "label"), *columns], rows, notes)


def then_and_now(speaker: Speaker, shown: list[Movement]) -> Drawing | None:
    if not (shown := [movement for movement in shown if movement.then and may_compare(speaker, movement.now.moves)]):
        return None
    multiple, positions = speaker.unit(speaker.model.scale).multiple, range(len(shown))
    sides = {"column.then": [m.then.estimate for m in shown if m.then], "column.now": [m.now.estimate for m in shown]}
    marks = (
        plotting.whiskers(positions, found, multiple, horizontal=True, label=speaker.say(side), series=series)
        for series, (side, found) in zip((1, 0), sides.items(), strict=True)
    )
    panel = plotting.forest(plotting.difference_axis(speaker), (label(speaker, m) for m in shown), *marks)
    caption = speaker.say("update.figure", label=label(speaker, max(shown, key=lambda movement: movement.size)))
    return caption, Chart((panel,)), speaker.say("update.figure_note")
