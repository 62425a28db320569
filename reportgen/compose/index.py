"""The page that links the groups' reports and compares their key estimates."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple
from urllib.parse import quote

from reportgen.compose import cells, plotting
from reportgen.compose.builder import Builder, Drawing
from reportgen.compose.result_fields import Json, estimate_of
from reportgen.compose.standings import Standing, most_surprising_first, standing_blocks, standing_of, takeaway
from reportgen.compose.titles import titles
from reportgen.document.blocks import Block, Cell, Column, Document, Items, Row, Span
from reportgen.document.charts import Chart
from reportgen.models.estimate import Estimate
from reportgen.study.dataset import Dataset
from reportgen.wording.catalogue import capitalised
from reportgen.wording.names import Names
from reportgen.wording.numbers import PERCENT, POINTS, Unit, places_for, places_of

MOST_COMPARISONS = 4
MOST_ROWS = 30
CHECKS = {"min_rows": "groups.check.rows", "max_dropped": "groups.check.dropped", "max_age_days": "groups.check.age"}
CHECKS |= {"effects": "groups.check.effects", "unusual_latest": "groups.check.unusual"}


class Comparison(NamedTuple):
    model: str
    outcome: str
    scale: str
    label: str
    variable: str


class Absence(NamedTuple):
    last: str  # the last period that it has rows for, if it has any
    is_new: bool


@dataclass(frozen=True)
class GroupResult:
    """All that is kept of a group once its report is written, so that memory stays flat in the number of groups."""

    link: str = ""  # none if it has no report
    rows: int = 0
    estimates: dict[Comparison, Estimate] = field(default_factory=dict)
    standing: Standing | None = None
    checks: tuple[str, ...] = ()  # that withheld it
    absence: Absence | None = None
    is_new: bool = False


def group_result(link: str, results: Json) -> GroupResult:
    """The findings. A group may have quoted a step that fits only its own data, so each one's plain change follows."""
    estimates: dict[Comparison, Estimate] = {}
    models = {model["name"]: model for model in results["models"]}
    for found in results["findings"]:
        same = ("kind", "variable", "scale", "at")
        plain = [row for row in models[found["model"]]["effects"] if all(row.get(key) == found[key] for key in same)]
        for row in (row for row in (found, *plain[:MOST_COMPARISONS]) if row["estimate"] is not None):
            key = Comparison(found["model"], found["outcome"], found["scale"], row["label"], found["variable"])
            estimates.setdefault(key, estimate_of(row))
    return GroupResult(
        link, rows=max(model["n"] for model in results["models"]), estimates=estimates, standing=standing_of(results)
    )


def compose_index(names: Names, dataset: Dataset, groups: Mapping[str, GroupResult], ungrouped: int) -> Document:
    build, variable, count = Builder(names), names.label(names.config.by or ""), names.numbers.count
    written = {names.group_title(group): result for group, result in groups.items() if result.link}
    standings = most_surprising_first({title: result.standing for title, result in written.items() if result.standing})
    new = [names.group_title(group) for group, result in groups.items() if result.is_new]
    opening = [
        *takeaway(build, standings),
        build.say("groups.new", groups=build.words.joined(new), one=len(new) == 1) if new else "",
        build.say(
            "groups.lead", written=len(written), count=len(groups), all=len(written) == len(groups), variable=variable
        )
        if len(written) < len(groups) or not standings
        else "",
        build.say("groups.ungrouped", count=count(ungrouped), one=ungrouped == 1, variable=variable)
        if ungrouped
        else "",
    ]
    failures = tuple(
        (Span(f"{names.group_title(group)}: ", bold=True), Span(_failure(build, result)))
        for group, result in groups.items()
        if not result.link
    )
    links = Items(tuple((Span(title, link=quote(written[title].link)),) for title in {**standings, **written}))
    failed = build.section(build.say("groups.failed"), [Items(failures)] if failures else [])
    lead, title = build.paragraph(opening, "lead"), build.say("groups.title", variable=variable)
    if standings:
        period = capitalised(next(iter(standings.values())).period)
        sections = [*build.section(period, [*lead, *standing_blocks(build, variable, standings)]), *failed]
        sections += build.section(title, [links])
    else:
        sections = [*build.section(title, [*lead, links] if written else lead), *failed]
        sections += build.section(build.say("groups.compare"), _comparisons(build, variable, written))
    return build.document(titles(names, dataset, build.say("title.default", outcome=""), None), sections, "index")


def _failure(build: Builder, result: GroupResult) -> str:
    """For a reader. The cause and its fix are on the terminal, for whoever runs the job."""
    if result.absence:
        return build.say("groups.absent", last=result.absence.last)
    if not result.checks:
        return build.say("groups.unfitted", count=build.numbers.count(result.rows), one=result.rows == 1)
    reasons = [
        build.words.phrase(CHECKS[check])
        if check in CHECKS
        else build.words.phrase("groups.check.note", title=build.words.phrase(f"note.{check}.title"))
        for check in result.checks
    ]
    return build.say("groups.withheld", reasons=build.words.joined(reasons))


def _unit(names: Names, question: Comparison) -> Unit:
    return {"percent": PERCENT, "points": POINTS}.get(question.scale) or names.difference_unit(
        names.unit(question.outcome)
    )


def _comparisons(build: Builder, variable: str, written: Mapping[str, GroupResult]) -> Iterator[Block]:
    names = build.names
    made = Counter(question for result in written.values() for question in result.estimates)
    commonest: dict[tuple[str, str], Comparison] = {}
    for question, _ in made.most_common():
        commonest.setdefault((question.outcome, question.variable), question)
    questions = list(commonest.values())[:MOST_COMPARISONS]
    if not questions:
        return
    yield from build.figures(_drawing(build, variable, question, written) for question in questions)
    columns = [Column(capitalised(variable), "label"), Column(build.say("column.rows"))]
    columns += [Column(question.label, group=capitalised(names.label(question.outcome))) for question in questions]
    # A column is given the places of its median estimate, so that one odd group does not stretch the rest.
    known = {
        q: sorted((r.estimates[q] for r in written.values() if q in r.estimates), key=places_of) for q in questions
    }
    rows = []
    for title, result in written.items():
        found = (
            cells.stacked(
                names, result.estimates[q], "intervals", _unit(names, q), beside=[known[q][len(known[q]) // 2]]
            )
            if q in result.estimates
            else Cell("–")
            for q in questions
        )
        rows.append(Row((Cell(title), cells.count(names, result.rows), *found)))
    yield build.table(
        build.say("groups.table", variable=variable), columns, rows, [build.say("table.beneath", intervals=True)]
    )


def _drawing(build: Builder, variable: str, question: Comparison, written: Mapping[str, GroupResult]) -> Drawing:
    names, unit = build.names, _unit(build.names, question)
    ranked = sorted(
        ((t, r.estimates[question]) for t, r in written.items() if question in r.estimates),
        key=lambda row: -row[1].value,
    )
    shown = ranked if len(ranked) <= MOST_ROWS else ranked[: MOST_ROWS // 2] + ranked[-MOST_ROWS // 2 :]
    marks = plotting.whiskers(range(len(shown)), [found for _, found in shown], unit.multiple, horizontal=True)
    outcome = names.label(question.outcome)
    x = plotting.axis(names, build.say("figure.difference", topic=outcome), unit)
    highest, lowest = (
        build.numbers.amount(e.value, places_for(e.value, 2), unit, signed=True) for _, e in (ranked[0], ranked[-1])
    )
    caption = build.say(
        "groups.caption", comparison=question.label, lowest=lowest, highest=highest, variable=variable, outcome=outcome
    )
    note = build.say("groups.note", outcome=outcome, name=question.model, cut=len(shown) < len(ranked))
    return caption, Chart((plotting.forest(x, dict(shown), marks),)), note
