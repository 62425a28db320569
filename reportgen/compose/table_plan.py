"""What each table of estimates holds: the author's choices, and for the rest what a journal would expect."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from reportgen.answers.answer import Answer, Question
from reportgen.compose.cells import Beneath
from reportgen.compose.content import Content
from reportgen.compose.estimate_rows import Steps, TableScale
from reportgen.config.schema import Config
from reportgen.config.tables import TableConfig
from reportgen.errors import InputError, located, suggestion
from reportgen.study.analysis import Analysis

# The most models that a page holds, upright and turned.
UPRIGHT, TURNED = {"errors": 8, "intervals": 5}, {"errors": 12, "intervals": 9}
MOST_CONTROL_ROWS = 10


@dataclass(frozen=True, eq=False)
class Plan:
    settings: TableConfig
    panels: dict[str, list[Analysis]]
    scale: TableScale
    beneath: Beneath
    crude: bool
    first: list[str]  # the variables whose rows come first
    folded: list[str]  # those that have no rows of their own
    controls: dict[str, tuple[str, ...]]  # the author's names for groups of those
    answers: list[Answer]  # that its models give
    is_authors: bool

    @property
    def analyses(self) -> list[Analysis]:
        return [analysis for panel in self.panels.values() for analysis in panel]

    @property
    def width(self) -> int:
        return len(next(iter(self.panels.values())))

    @property
    def landscape(self) -> bool:
        wide = self.width + self.crude > UPRIGHT[self.beneath]
        return wide if self.settings.landscape is None else self.settings.landscape

    @property
    def steps(self) -> Steps:
        return {a.variable: a.effect.moves[0] for a in self.answers if a.shape in ("line", "curve", "jump")}


def plans(content: Content, question: Question) -> Iterator[Plan]:
    """An author's table stands with its first model. An outcome that none of them shows has a table of its own."""
    config, by_name = content.study.config, {analysis.spec.name: analysis for analysis in content.study.analyses}
    shown = [[by_name[name] for names in table.stacked.values() for name in names] for table in config.tables]
    for index, table in enumerate(config.tables):
        if shown[index][0] in question.roles:
            with located(config.place("tables", index)):
                plan = _plan(content, table, is_authors=True)
            yield plan
    if question.roles.keys().isdisjoint(analysis for analyses in shown for analysis in analyses):
        own = [analysis.spec.name for analysis in question.roles]
        count = -(-len(own) // TURNED[_beneath(config, _default_scale(config, list(question.roles)))])
        size = -(-len(own) // count)
        for start in range(0, len(own), size):
            yield _plan(content, TableConfig(models=tuple(own[start : start + size])), is_authors=False)


def _default_scale(config: Config, analyses: Sequence[Analysis]) -> TableScale:
    if config.style != "medical":
        return "coefficients"
    meanings = [analysis.model.meaning for analysis in analyses]
    return "ratios" if all(meaning.ratio and not meaning.additive for meaning in meanings) else "effects"


def _beneath(config: Config, scale: TableScale) -> Beneath:
    return config.uncertainty or ("intervals" if config.style in ("apa", "medical") or scale == "ratios" else "errors")


def _plan(content: Content, table: TableConfig, is_authors: bool) -> Plan:
    config, by_name = content.study.config, {analysis.spec.name: analysis for analysis in content.study.analyses}
    panels = {heading: [by_name[name] for name in names] for heading, names in table.stacked.items()}
    analyses = [analysis for panel in panels.values() for analysis in panel]
    scale = table.scale or _default_scale(config, analyses)
    for analysis in (analysis for analysis in analyses if scale == "ratios" and not analysis.model.meaning.ratio):
        raise InputError(f"the model '{analysis.spec.name}' has no odds, risk or rate ratios. Use scale: effects.")
    if table.crude and any(len({a.model.outcome.name for a in panel}) > 1 for panel in panels.values()):
        raise InputError("one crude column can't serve several outcomes. Give each its own table or panel.")
    every = list(dict.fromkeys(name for analysis in analyses for name in analysis.model.variables))

    def known(typed: Sequence[str]) -> tuple[str, ...]:
        raw = {name: [r for a in analyses for r in a.model.setup.raw((name,)) if r in every] for name in typed}
        for name in (name for name in typed if not raw[name]):
            raise InputError(f"none of this table's models has the predictor '{name}'. {suggestion(name, every)}")
        return tuple(dict.fromkeys(variable for variables in raw.values() for variable in variables))

    controls = {heading: known(names) for heading, names in table.controls.items()}
    first = list(known(table.rows) or _focus(analyses))
    if table.rows or (first and not controls and _folds(config, analyses, first)):
        partners = (
            other for a in analyses for name in first if name in a.findings for other in a.model.design.partners(name)
        )
        kept = {*first, *(() if table.rows else partners)}
        folded = [name for name in every if name not in kept]
    else:
        folded = [name for names in controls.values() for name in names]
    answers = [a for q in content.questions if q.roles.keys() & set(analyses) for a in (*q.lesser, *q.answers)]
    lone = not is_authors and config.style == "medical" and not any(a.extends for a in analyses)
    crude = table.crude or (lone and any(answer.raw for answer in answers))
    return Plan(table, panels, scale, _beneath(config, scale), crude, first, folded, controls, answers, is_authors)


def _focus(analyses: Sequence[Analysis]) -> tuple[str, ...]:
    """Only where the config singles some predictors out."""
    chosen = (a for a in analyses if a.spec.focus or a.spec.did or a.spec.instruments)
    return tuple(dict.fromkeys(name for analysis in chosen for name in analysis.focus))


def _folds(config: Config, analyses: Sequence[Analysis], focus: Sequence[str]) -> bool:
    """A control's coefficient is not adjusted for its own confounders, so medical journals would rather not see it."""
    designs = [analysis.model.design for analysis in analyses]
    rows = {
        name
        for design in designs
        for name, (term, _) in zip(design.column_names, design.column_terms, strict=True)
        if term.factors and set(term.variables).isdisjoint(focus)
    }
    return config.style == "medical" or len(rows) > MOST_CONTROL_ROWS
