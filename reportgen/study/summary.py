"""The variables that a study's tables describe."""

from reportgen.design.columns import categorical
from reportgen.design.panel import TREATMENT
from reportgen.design.variables import Variable
from reportgen.effects.engine import Model
from reportgen.study.analysis import Study
from reportgen.study.description import part
from reportgen.syntax.tree import show


def described_variables(study: Study) -> list[Variable]:
    """Outcomes first, each over the largest sample that uses it."""
    outcomes: dict[str, Variable] = {}
    predictors: dict[str, Variable] = {}
    for analysis in study.analyses:
        model, name = analysis.model, analysis.model.outcome.name
        name = show(model.outcome.fitted, str) if model.outcome.trials else name
        if name not in outcomes or len(outcomes[name].values) < model.count:
            column = model.outcome.levels or model.outcome.observed
            column = categorical(model.setup.sample.columns.get(name, column)) if model.outcome.durations else column
            outcomes[name] = _observed(
                model, Variable(name, column, model.problem.weights, study.config.variable(name))
            )
        if model.outcome.durations:
            outcomes.setdefault(model.outcome.durations.end.name, model.outcome.durations.end)
        instruments = model.problem.instruments.variables if model.problem.instruments else {}
        for name, variable in (model.variables | instruments).items():
            if name != TREATMENT and (name not in predictors or len(predictors[name].values) < model.count):
                predictors[name] = _observed(model, variable)
    return [*outcomes.values(), *(variable for name, variable in predictors.items() if name not in outcomes)]


def _observed(model: Model, variable: Variable) -> Variable:
    gaps = model.setup.sample.gaps
    return part(variable, ~gaps[variable.name]) if variable.name in gaps else variable
