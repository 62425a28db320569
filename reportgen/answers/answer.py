"""What the summary, headlines, charts, captions, index page and `findings` all read, so that they can't disagree."""

from dataclasses import dataclass, field
from typing import Literal

from reportgen.diagnostics.note import Note
from reportgen.effects.curves import Stretch
from reportgen.effects.engine import Effect, Model
from reportgen.effects.findings import Finding, Interaction
from reportgen.effects.long_run import LongRun
from reportgen.effects.sensitivity import Fragility
from reportgen.effects.subgroups import Split
from reportgen.models.estimate import Estimate, JointTest
from reportgen.study.analysis import Analysis

Role = Literal["main", "step", "check", "placebo"]
Direction = Literal["up", "down", "mixed", "unclear"]
Shape = Literal["line", "curve", "jump", "groups", "levels", "did"]


@dataclass(frozen=True)
class Contribution:
    """What one control accounts for of the raw estimate less the adjusted, on the scale of the linear predictor."""

    names: tuple[str, ...]  # one variable, those of an interaction, or the absorbed columns
    estimate: Estimate
    absorbed: bool = False


@dataclass(frozen=True)
class Variation:
    """Under fixed effects only the groups within which a predictor varies bear on its estimate."""

    column: str
    varying: int
    groups: int


@dataclass(frozen=True, eq=False)
class Rival:
    """The same comparison in another model."""

    analysis: Analysis
    role: Role
    effect: Effect


@dataclass(frozen=True, eq=False)
class Answer:
    analysis: Analysis
    effect: Effect
    shape: Shape
    direction: Direction
    # A curve's clear stretches, and where it turns.
    stretches: tuple[Stretch, ...] = ()
    turn: float | None = None
    landmarks: dict[float, Estimate] = field(default_factory=dict)  # chances that show an uneven rise or fall
    # A category's supported comparisons from highest to lowest, and the levels that are too small for one.
    levels: tuple[Effect, ...] = ()
    thin: tuple[int, ...] = ()
    test: JointTest | None = None  # that its levels are alike on average
    # A clear interaction, and the comparison at its two extremes.
    pair: Interaction | None = None
    sides: tuple[Effect, ...] = ()
    is_uniform: bool = True  # the direction is the same at both
    tied: tuple[str, ...] = ()  # predictors that can't be held constant, because only one of the groups has any
    raw: Effect | None = None
    complete: Effect | None = None  # in the rows in which nothing was imputed
    contributions: tuple[Contribution, ...] = ()
    variation: Variation | None = None
    rivals: tuple[Rival, ...] = ()
    view: Analysis | None = None  # the category that it speaks of, where findings choose among them
    parts: tuple[tuple[Model, Effect], ...] = ()  # the same comparison for each category, or at each time
    splits: tuple[Split, ...] = ()
    long_run: LongRun | None = None
    fragility: Fragility | None = None
    adjusted_p: float | None = None  # for the number of findings, on request
    cautions: tuple[Note, ...] = ()

    @property
    def model(self) -> Model:
        return (self.view or self.analysis).model

    @property
    def finding(self) -> Finding:
        return (self.view or self.analysis).findings[self.variable]

    @property
    def interactions(self) -> list[Interaction]:
        return (self.view or self.analysis).interactions

    @property
    def variable(self) -> str:
        return self.effect.moves[-1].variable

    @property
    def moderator(self) -> str:
        return ({self.pair.first, self.pair.second} - {self.variable}).pop() if self.pair else ""

    @property
    def quotes_two_values(self) -> bool:
        """Of a number, and not a step from every row."""
        return self.shape in ("line", "curve") and self.effect.moves[0].kind == "between"

    @property
    def opposite(self) -> Effect | None:
        """A category's comparison at the other extreme."""
        ends = (level for level in self.levels[:1] + self.levels[-1:] if level is not self.effect)
        return max(ends, key=lambda end: abs(end.estimate.value - self.effect.estimate.value), default=None)

    @property
    def as_ratio(self) -> Effect:
        """The same comparison as an odds or risk ratio, if the model has one that holds for every row."""
        effect, scale = self.effect, next((each for each in self.model.meaning.companions if each.is_ratio), None)
        steady = scale and (scale.pooled or self.model.is_constant(effect.at, effect.moves))
        return self.model.effect(effect.at, effect.moves, scale) if steady else effect

    @property
    def p_value(self) -> float:
        """Of any link at all, where the quoted comparison was picked from several."""
        test = self.finding.test if self.shape == "curve" or self.view else self.test
        return test.p_value if test else self.effect.estimate.p_value

    @property
    def is_undone(self) -> bool:
        """Whether it is clear alone, and not once the other findings are counted."""
        return self.direction != "unclear" and (self.adjusted_p or 0) >= 1 - self.model.setup.confidence

    @property
    def is_causal(self) -> bool:
        """Whether the config claims so, and no caution undoes the claim."""
        doubted = {note.code for note in self.cautions} & {"staggered_timing", "pre_trend", "weak_instrument"}
        return self.model.is_causal(self.variable) and not doubted and not self.is_undone

    @property
    def is_adjusted(self) -> bool:
        return len(self.model.variables) > 1 or bool(self.model.fixed_effects or self.analysis.spec.instruments)

    @property
    def adjustment_matters(self) -> bool:
        """Whether the raw estimate is over a quarter larger or smaller, and by more than a standard error."""
        if self.raw is None:
            return False
        raw, adjusted = self.raw.estimate, self.effect.estimate
        return abs(raw.value - adjusted.value) > max(abs(adjusted.value) / 4, min(adjusted.std_error, raw.std_error))

    @property
    def is_explained(self) -> bool:
        """Whether there is a difference from the raw estimate, and more than one control to share it."""
        return self.adjustment_matters and len(self.contributions) > 1

    @property
    def main_control(self) -> Contribution | None:
        """The one that accounts for most of the difference from the raw estimate, if one does by a clear margin."""
        total = sum(part.estimate.value for part in self.contributions)
        largest = max(self.contributions, key=lambda part: part.estimate.value * total, default=None)
        if not (largest and largest.estimate.direction and largest.estimate.value / total > 0.6):
            return None
        rivals = (part.estimate.value / largest.estimate.value for part in self.contributions if part is not largest)
        return largest if max(rivals, default=0) < 2 / 3 else None


@dataclass(frozen=True, eq=False)
class Question:
    """One outcome: its models in the config's order, and what they say of it."""

    main: Analysis
    roles: dict[Analysis, Role]
    answers: list[Answer] = field(default_factory=list)  # those that get prose, in the order of the formulas
    lesser: list[Answer] = field(default_factory=list)
    unsupported: list[str] = field(default_factory=list)  # predictors with no comparison that the data support
    details: dict[Analysis, list[Answer]] = field(default_factory=dict)  # of other models that ask for them

    @property
    def detailed(self) -> list[Analysis]:
        return [analysis for analysis in self.roles if analysis is self.main or analysis in self.details]
