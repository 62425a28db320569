"""The `describe` and `tables` sections."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from reportgen.config.fields import ConfigSection, Names, OneOrMore

MOST_COLUMNS = 12
Statistic = Literal[
    "mean", "observations", "events", "r_squared", "adjusted_r_squared", "within_r_squared", "pseudo_r_squared",
    "sigma", "log_likelihood", "dispersion", "alpha", "first_stage",
]  # fmt: skip


class DescribeConfig(ConfigSection):
    by: str | None = None
    """Describe each group of this column too, with standardised differences between them."""
    variables: Names = ()
    """The columns to describe, in order. By default the main model's."""
    medians: Names | None = None
    """The numbers to give as a median and quartiles. By default those with a long tail."""
    correlations: bool | None = None
    """Add a correlation matrix. By default only `apa` does."""

    @property
    def columns(self) -> tuple[str, ...]:
        return (*self.variables, *(self.medians or ()), *filter(None, [self.by]))


class TableConfig(ConfigSection):
    models: Annotated[Names, Field(max_length=MOST_COLUMNS)] = ()
    """The names of the models, one for each column."""
    panels: dict[str, Annotated[Names, Field(min_length=1, max_length=MOST_COLUMNS)]] = {}
    """In place of `models`: each panel's heading, and its models."""
    titles: Names = ()
    """The column heads. By default the models' titles."""
    caption: str | None = None
    """By default it names the scale and the models."""
    rows: Names = ()
    """The predictors to show, in order. The others are folded into rows of Yes and No."""
    controls: dict[str, Names] = {}
    """A name for each group of predictors that is folded into one row."""
    scale: Literal["coefficients", "ratios", "effects"] | None = None
    """Coefficients; odds, risk or rate ratios; or average effects. By default ratios only under `medical`."""
    crude: bool = False
    """Start with a column of each predictor's estimate before any adjustment."""
    statistics: Annotated[tuple[Statistic, ...], OneOrMore] | None = None
    """The rows at the foot. By default the outcome's mean, the observations and the main measures of fit."""
    note: str | None = None
    """Your own words, at the start of the table's note."""
    landscape: bool | None = None
    """Whether to turn the page. By default only a table too wide to stand upright is turned."""

    @model_validator(mode="after")
    def _has_columns(self) -> Self:
        if bool(self.models) == bool(self.panels):
            raise ValueError("give either models, or panels that each list their models.")
        if len(widths := {len(models) for models in self.stacked.values()}) > 1:
            raise ValueError("the panels share their columns, so each must list as many models.")
        if len(set(self.models)) < len(self.models):
            raise ValueError("a model is listed twice. Remove one.")
        if both := set(self.rows) & {name for names in self.controls.values() for name in names}:
            raise ValueError(f"'{min(both)}' is under both rows and controls. Remove one.")
        if self.titles and {len(self.titles)} != widths:
            raise ValueError(f"there are {len(self.titles)} titles for {min(widths)} columns. Give one for each.")
        return self

    @property
    def stacked(self) -> dict[str, tuple[str, ...]]:
        """The models of each panel."""
        return self.panels or {"": self.models}
