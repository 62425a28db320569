"""The journal appendix."""

from reportgen.compose.builder import Builder, Outline
from reportgen.compose.centering import centering_section
from reportgen.compose.commentary import commentary
from reportgen.compose.comparison import comparison
from reportgen.compose.data_section import data_section
from reportgen.compose.methods import methods_section
from reportgen.compose.model_section import model_section
from reportgen.compose.predictions import predictions_section
from reportgen.compose.results import Json
from reportgen.compose.summary import largest, summary_section
from reportgen.study.analysis import Study
from reportgen.wording.headlines import leads

MOST_KEY_FINDINGS = 8


def appendix(build: Builder, study: Study, results: Json) -> Outline:
    analyses, every = study.analyses, leads(build.names, study.analyses)
    top = largest(every, MOST_KEY_FINDINGS)
    return {
        "summary": lambda: summary_section(
            build, study, [lead for lead in every if lead in top], len(top) < len(every)
        ),
        "commentary": lambda: commentary(build, study),
        "data": lambda: data_section(build, study),
        "comparison": lambda: comparison(build, analyses),
        "models": lambda: (section for analysis in analyses for section in model_section(build, study, analysis)),
        "predictions": lambda: predictions_section(build, analyses),
        "centering": lambda: centering_section(build, analyses),
        "methods": lambda: methods_section(build, study, results),
    }
