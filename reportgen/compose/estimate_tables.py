"""An outcome's tables of estimates, each with the words that say what it shows."""

from typing import NamedTuple

from reportgen.answers.answer import Question
from reportgen.compose import apa_table
from reportgen.compose.builder import Builder, Pointer
from reportgen.compose.comparison import comparison, scale_name
from reportgen.compose.content import Content
from reportgen.compose.table_plan import plans
from reportgen.document.blocks import Block


class Tables(NamedTuple):
    pointers: list[Pointer]
    blocks: list[Block]


def estimate_tables(build: Builder, content: Content, *questions: Question) -> Tables:
    found = Tables([], [])
    for plan in (plan for question in questions for plan in plans(content, question)):
        tables = list((apa_table.apa_tables if apa_table.suits(build, plan) else comparison)(build, plan))
        specs = sorted(
            {analysis.spec.name: analysis.spec for analysis in plan.analyses}.values(), key=build.names.number
        )
        slots = {
            "scale": scale_name(build, plan),
            "variables": build.names.labels(plan.first, 4) if plan.folded else "",
            "models": build.names.models(specs)
            if len(content.study.analyses) > 1 and build.names.numbers_models
            else "",
            "crude": plan.crude,
        }
        found.pointers.append(build.pointer("pointer.coefficients", tables, **slots))
        found.blocks.extend(tables)
    return found


def tables_section(build: Builder, content: Content) -> list[Block]:
    pointers, tables = estimate_tables(build, content, *content.questions)
    return [*build.paragraph(pointers), *tables]
