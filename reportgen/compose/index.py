"""The page that links the groups' reports and compares their key estimates."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from urllib.parse import quote

from reportgen.compose import cells, plotting
from reportgen.compose.builder import Builder, Drawing
from reportgen.compose.results import Json, estimate_of
from reportgen.document.blocks import Block, Cell, Column, Document, Items, Row, Span
from reportgen.document.charts import Axis, Chart, Panel, Rule
from reportgen.models.estimate import Estimate
from reportgen.wording.catalogue import capitalised
from reportgen.wording.names import Names
from reportgen.wording.numbers import PERCENT, POINTS, Unit, places_for, places_of

MOST_COMPARISONS = 4
MOST_ROWS = 30

Question = tuple[str, str, str, str]  # a model, its outcome, its scale and a comparison


@dataclass(frozen=True)
class GroupResult:
    """All that is kept of a group once its report is written, so that memory stays flat in the number of groups."""

    link: str = ""
    failure: str = ""
    rows: int = 0
    estimates: dict[Question, Estimate] = field(default_factory=dict)


def group_result(link: str, results: Json) -> GroupResult:
    """The key estimates are those of the last model of each outcome."""
    estimates: dict[Question, Estimate] = {}
    for model in {model["outcome"]["name"]: model for model in results["models"]}.values():
        about = (model["name"], model["outcome"]["name"], model["outcome"]["scale"])
        rows = [
            row
            for row in model["effects"]
            if not row["at"] and row["scale"] == about[2] and row["estimate"] is not None
        ]
        wanted = [row for row in rows if row["kind"] == "interaction" and "did" in model]
        wanted = wanted or [row for row in rows if row["kind"] == "change" and row["variable"] in model["focus"]]
        estimates |= {(*about, row["label"]): estimate_of(row) for row in wanted[: 3 * MOST_COMPARISONS]}
    return GroupResult(link, rows=max(model["n"] for model in results["models"]), estimates=estimates)


def compose_index(names: Names, groups: Mapping[str, GroupResult], ungrouped: int) -> Document:
    build, variable = Builder(names), names.label(names.config.by or "")
    written = {names.group_title(group): result for group, result in groups.items() if not result.failure}
    left_out = build.say(
        "groups.ungrouped", count=build.numbers.count(ungrouped), one=ungrouped == 1, variable=variable
    )
    opening = build.say(
        "groups.lead", written=len(written), count=len(groups), all=len(written) == len(groups), variable=variable
    )
    lead = build.paragraph([opening, left_out * bool(ungrouped)], "lead")
    links = tuple((Span(title, link=quote(result.link)),) for title, result in written.items())
    failures = tuple(
        (Span(f"{names.group_title(g)}: ", bold=True), Span(r.failure)) for g, r in groups.items() if r.failure
    )
    sections = build.section(build.say("groups.title", variable=variable), [*lead, *[Items(links)] * bool(links)])
    sections += build.section(build.say("groups.failed"), [Items(failures)] * bool(failures))
    sections += build.section(build.say("groups.compare"), _comparisons(build, variable, written))
    return build.document(
        names.config.title or build.say("title.default", outcome=""), names.config.subtitle or "", sections, "index"
    )


def _unit(names: Names, question: Question) -> Unit:
    return {"percent": PERCENT, "points": POINTS}.get(question[2]) or names.difference_unit(names.unit(question[1]))


def _comparisons(build: Builder, variable: str, written: Mapping[str, GroupResult]) -> Iterator[Block]:
    names = build.names
    questions = list(dict.fromkeys(question for result in written.values() for question in result.estimates))[
        :MOST_COMPARISONS
    ]
    if not questions:
        return
    yield from build.figures(_drawing(build, variable, question, written) for question in questions)
    columns = [Column(capitalised(variable), "label"), Column(build.say("column.rows"))]
    columns += [Column(question[3], group=capitalised(names.label(question[1]))) for question in questions]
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


def _drawing(build: Builder, variable: str, question: Question, written: Mapping[str, GroupResult]) -> Drawing:
    names, unit = build.names, _unit(build.names, question)
    ranked = sorted(
        ((t, r.estimates[question]) for t, r in written.items() if question in r.estimates),
        key=lambda row: -row[1].value,
    )
    shown = ranked if len(ranked) <= MOST_ROWS else ranked[: MOST_ROWS // 2] + ranked[-MOST_ROWS // 2 :]
    marks = plotting.whiskers(range(len(shown)), [found for _, found in shown], unit.multiple, horizontal=True)
    rows = Axis(ticks=tuple((float(row), title) for row, (title, _) in enumerate(shown)))
    outcome = names.label(question[1])
    x = plotting.axis(names, build.say("figure.difference", topic=outcome), unit)
    highest, lowest = (
        build.numbers.amount(e.value, places_for(e.value, 2), unit, signed=True) for _, e in (ranked[0], ranked[-1])
    )
    caption = build.say(
        "groups.caption", comparison=question[3], lowest=lowest, highest=highest, variable=variable, outcome=outcome
    )
    note = build.say("groups.note", outcome=outcome, name=question[0], cut=len(shown) < len(ranked))
    return caption, Chart((Panel(x, rows, (Rule(x=0), marks)),)), note
