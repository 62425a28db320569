"""A scheduled update: any sign of broken data, then the latest period, and then only what is news."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from reportgen.answers.questions import CAUTIONS, is_caution
from reportgen.compose import latest, movements
from reportgen.compose.builder import Builder, Outline
from reportgen.compose.commentary import all_commentary
from reportgen.compose.content import Content
from reportgen.compose.movements import Movement
from reportgen.compose.requests import requested
from reportgen.compose.result_fields import Json
from reportgen.compose.summary import item
from reportgen.design.columns import days
from reportgen.document.blocks import Block, Items
from reportgen.study.analysis import Analysis
from reportgen.study.breaks import SIGNS_OF_A_BREAK
from reportgen.wording import latest as words
from reportgen.wording.evidence import overall_level
from reportgen.wording.notes import note_text, note_title
from reportgen.wording.point import Point
from reportgen.wording.speaker import Speaker

MOST_ROWS, MOST_SENTENCES, MOST_BESIDE_TWO_CHARTS = 8, 3, 3
ALWAYS_TOLD = ("perfect_fit", "suspected_missing_code", "rows_dropped")


@dataclass(frozen=True, eq=False)
class Run:
    """One model, now and as it was stored."""

    speaker: Speaker
    analysis: Analysis
    row: Json
    before: Json | None
    is_main: bool

    @cached_property
    def movements(self) -> list[Movement]:
        return list(movements.movements(self.analysis, self.row, self.before))

    @property
    def followed(self) -> list[Movement]:
        return [movement for movement in self.movements if movement.then]

    @property
    def news(self) -> list[Movement]:
        return sorted((each for each in self.movements if each.is_news), key=lambda each: -each.size)

    @cached_property
    def figures(self) -> words.Figures | None:
        return words.Figures(self.speaker, self.analysis.latest) if self.is_main and self.analysis.latest else None


def has_no_new_rows(results: Json, previous: Json | None) -> bool:
    """With no dates, only the same data prove it, since a window of rows may have moved on."""
    if not previous:
        return False

    def reach(run: Json) -> object:
        return run.get("period"), [(model["n"], (model.get("latest") or {}).get("period")) for model in run["models"]]

    same_data = previous["provenance"]["data_sha256"] == results["provenance"]["data_sha256"]
    dated = results["period"] or any("latest" in model for model in results["models"])
    return same_data or bool(dated and reach(results) == reach(previous))


def update(build: Builder, content: Content, results: Json, previous: Json | None) -> Outline:
    earlier = {model["name"]: model for model in previous["models"]} if previous else {}
    runs = [
        Run(Speaker(build.names, analysis.model), analysis, row, earlier.get(row["name"]), row["role"] == "main")
        for analysis, row in zip(content.study.analyses, results["models"], strict=True)
    ]
    return {
        "summary": lambda: _summary(build, content, results, previous, runs),
        "commentary": lambda: all_commentary(build, content.study),
        **requested(build, content),
        "changes": lambda: _drivers(build, content, runs),
    }


def _summary(
    build: Builder, content: Content, results: Json, previous: Json | None, runs: list[Run]
) -> Iterator[Block]:
    alarms = defaultdict(list)
    for speaker, note in ((run.speaker, note) for run in runs for note in run.analysis.notes):
        if note.code in SIGNS_OF_A_BREAK:
            alarms[note_title(speaker, note)].append(note_text(speaker, note))
    yield from (block for title, texts in alarms.items() for block in build.callout(title, texts))
    stale, figures = has_no_new_rows(results, previous), [run.figures for run in runs if run.figures]
    levels = [overall_level(run.speaker, counted=True) for run in runs if run.is_main and not run.figures]
    yield from build.paragraph([build.say("update.same_data") if stale else "", *levels], "lead")
    points = [point for each in figures for point in words.points(each)]
    points += [point for each in content.replies for point in each.points]
    points += [point for run in runs for point in _news(run)]
    if points:
        yield Items(tuple(item(build, point.headline, build.again(point.sentences)) for point in points), "findings")
    yield from build.paragraph(_standing(build, previous, runs))
    cautions = [block for run in runs for block in _cautions(build, run)]
    drawings = [latest.over_time(each) for each in figures]
    # The sentences give these shares too, so their chart comes only if the page has room.
    if len(figures) == 1 and len(points) + len(alarms) + len(cautions) <= MOST_BESIDE_TWO_CHARTS and runs[0].followed:
        changes = filter(figures[0].is_explained, figures[0].latest.changes[:1])
        drawings += [latest.drivers(figures[0], change) for change in changes]
    yield from (*build.figures(drawings), *cautions)
    basis = [*(sentence for run in runs for sentence in _basis(run)), *_period(build, results, previous)]
    explained = any(each.latest.expected for each in figures)
    closing = [build.say("latest.range") if explained else "", build.say("model.association", mixed=False)]
    yield from build.paragraph([*basis, *closing], "aside")


def _news(run: Run) -> Iterator[Point]:
    for movement in run.news[:MOST_SENTENCES]:
        assert movement.then
        speaker, without = run.speaker.of(movement.model), movement.without_unusual
        slots = speaker.slots(movement.now) | {
            "then": speaker.signed(movement.then),
            "now": speaker.signed(movement.now),
        }
        slots |= {"did": len(movement.now.moves) > 1, "several": bool(speaker.names.config.models[1:])}
        sentences = [speaker.say("update.moved_did" if slots["did"] else "update.moved", **slots)]
        if without:
            sentences.append(
                speaker.say("update.without_unusual", without=speaker.signed(without), rests=movement.rests_on_unusual)
            )
        yield Point(speaker.say("update.rests" if movement.rests_on_unusual else "update.news", **slots), sentences)


def _standing(build: Builder, previous: Json | None, runs: list[Run]) -> Iterator[str]:
    """One line for all that has not moved, and any change in the models themselves."""
    followed, news = (sum(len(getattr(run, kind)) for run in runs) for kind in ("followed", "news"))
    if followed > news:
        yield build.say("update.steady", others=news)
    elif not followed:
        yield build.say("update.no_overlap" if previous else "update.first")
    for run in (run for run in runs if run.before):
        now, then = run.row["specification"], (run.before or {})["specification"]
        if keys := [
            key for key in now | then if "".join(str(now.get(key)).split()) != "".join(str(then.get(key)).split())
        ]:
            yield run.speaker.say("update.model_changed", keys=", ".join(keys))
    current = {run.row["name"] for run in runs}
    gone = [model["name"] for model in previous["models"] if model["name"] not in current] if previous else []
    yield from (build.say("update.model_gone", name=name) for name in gone)


def _cautions(build: Builder, run: Run) -> Iterator[Block]:
    """Those that are new or bear on an estimate that is told. A broken value sets off many, which would bury it."""
    if any(note.code in ("unusual_latest", "unusual_earlier") for note in run.analysis.notes):
        return
    speaker, notes = run.speaker, run.before["notes"] if run.before else []
    known = {(note["code"], note["variable"]) for note in notes}
    moved = {name for movement in run.news for name in ("", movement.now.variable)}
    moved |= {""} if run.is_main and not run.followed else set()  # its findings are told, with the cautions on each
    for note, stored in zip(run.analysis.notes, run.row["notes"], strict=True):
        new, title = run.before and (stored["code"], stored["variable"]) not in known, note_title(speaker, note)
        told = new or note.code in ALWAYS_TOLD or note.about in moved
        if (is_caution(note) and told) or (new and note.code == "rows_dropped"):
            yield from build.callout(
                speaker.say("update.new_note", title=title) if new else title, [note_text(speaker, note)]
            )
    codes = dict.fromkeys(note["code"] for note in notes if note["code"] in CAUTIONS)
    if cleared := [code for code in codes if code not in {note["code"] for note in run.row["notes"]}]:
        titles = [speaker.phrase("grammar.quoted", text=speaker.phrase(f"note.{code}.title")) for code in cleared]
        yield from build.paragraph([speaker.say("update.gone_notes", titles=speaker.words.joined(titles))])


def _basis(run: Run) -> Iterator[str]:
    speaker, now = run.speaker, run.speaker.numbers.count(run.row["n"])
    if not run.before:
        yield speaker.say("update.model_new", now=now, first=True)
    else:
        key = "update.rows" if run.row["n"] != run.before["n"] else "update.same_rows"
        yield speaker.say(key, now=now, then=speaker.numbers.count(run.before["n"]))


def _period(build: Builder, results: Json, previous: Json | None) -> Iterator[str]:
    """Where no latest period says it."""
    if results["period"] and not any("latest" in model for model in results["models"]):
        before = previous["period"][1:] if previous and previous.get("period") else ()
        first, last, *ended = (build.names.date(day) for day in days([*results["period"], *before]))
        yield build.say("update.period", first=first, last=last, before="".join(ended))


def _drivers(build: Builder, content: Content, runs: list[Run]) -> Iterator[Block]:
    """The findings of a model that has not been seen before, and the estimates that moved if sentences won't do."""
    unseen = [run.analysis for run in runs if not run.followed]
    if new := [found for found in content.findings if found.answer.analysis in unseen]:
        yield Items(tuple(item(build, found.headline, build.fresh(found.sentences)) for found in new), "findings")
    for run in (run for run in runs if len(run.news) > (MOST_SENTENCES if run.figures else 0)):
        table = movements.table(build, run.speaker, run.news[:MOST_ROWS], cut=len(run.news) > MOST_ROWS)
        figures = build.figures([movements.then_and_now(run.speaker, run.news[:MOST_ROWS])])
        yield from (*build.paragraph([build.pointer("update.pointer", [table, *figures])]), table, *figures)
        yield from build.paragraph([build.say("update.no_test")], "aside")
