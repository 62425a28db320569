"""The journal appendix."""

from collections.abc import Iterator

from reportgen.compose import design_charts, model_tables
from reportgen.compose.builder import Builder, Outline
from reportgen.compose.centering import centering_section
from reportgen.compose.commentary import commentary
from reportgen.compose.content import Content
from reportgen.compose.data_section import data_section
from reportgen.compose.estimate_tables import tables_section
from reportgen.compose.methods import methods_section
from reportgen.compose.outcome_section import outcome_section
from reportgen.compose.predictions import predictions_section
from reportgen.compose.requests import requested
from reportgen.compose.summary import summary_section
from reportgen.document.blocks import Block
from reportgen.wording.speaker import Speaker


def appendix(build: Builder, content: Content) -> Outline:
    study, detailed = content.study, content.detailed
    predicted = [analysis for analysis in study.analyses if analysis in detailed or analysis.spec.predict]
    outline: Outline = {
        "summary": lambda: summary_section(build, content),
        "commentary": lambda: commentary(build, study),
        "data": lambda: data_section(build, content),
        "models": lambda: _models(build, content),
        **requested(build, content),
        "predictions": lambda: predictions_section(build, predicted),
        "centering": lambda: centering_section(build, detailed),
        "residuals": lambda: _residuals(build, content),
        "methods": lambda: methods_section(build, content),
    }
    # Each outcome's section holds its own table, unless the config places the sections itself.
    return outline | ({"comparison": lambda: tables_section(build, content)} if build.config.sections else {})


def _models(build: Builder, content: Content) -> Iterator[Block]:
    for number, question in enumerate(content.questions, 1):
        yield from outcome_section(build, content, question, "models" if number == 1 else f"outcome-{number}")
    readings = (block for analysis in content.detailed for block in model_tables.readings(build, analysis))
    yield from build.section(build.say("section.models"), readings, anchor="coefficients")


def _residuals(build: Builder, content: Content) -> Iterator[Block]:
    speakers = [Speaker(build.names, analysis.model) for analysis in content.detailed]
    figures = build.figures([design_charts.residual_chart(speakers)])
    yield from build.paragraph([build.pointer("pointer.residuals", figures)])
    yield from figures
