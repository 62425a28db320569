"""The `variables` section."""

from typing import Annotated, Literal

from pydantic import Field

from reportgen.config.fields import ConfigSection, ExpressionText, OneOrMore, Value


class VariableConfig(ConfigSection):
    label: str | None = None
    """The name used in sentences, as it would stand in the middle of one."""
    unit: str | None = None
    """A singular word (`year`), a symbol (`mpg`, `%`) or a currency code (`USD`), after any multiple (`1000 lb`)."""
    unit_plural: str | None = None
    """The unit's plural, where the usual rule gets it wrong."""
    plural: bool | None = None
    """Whether the label takes a plural verb. By default its ending decides."""
    step: Annotated[float, Field(gt=0)] = 1
    """The change spoken of when the variable enters in its own units. For dates that span years, a year by default."""
    percent: Annotated[float, Field(gt=0)] = 1
    """The change spoken of when the variable enters only as a log."""
    at: Annotated[tuple[Value, ...], OneOrMore, Field(max_length=20)] = ()
    """The values at which curves and interactions are read. By default, round values near the quartiles."""
    type: Literal["numeric", "categorical", "date"] | None = None
    """The column's kind, where its values don't settle it."""
    missing: Annotated[tuple[Value, ...], OneOrMore] | None = None
    """Markers of a missing value in this column alone. `[]` says that `NA` and its like are names here."""
    case: Literal["keep", "merge"] | None = None
    """Whether levels that differ only by case stay apart. By default only restylings of a word are merged."""
    decimal: Literal["point", "comma"] | None = None
    """The decimal mark in this column alone."""
    clock: Literal["h:mm", "m:ss"] | None = None
    """Whether `1:30` is hours and minutes, or minutes and seconds."""
    percent_cells: Literal["shown", "stored"] | None = None
    """Whether a workbook's 12% is read as shown (12) or as stored (0.12). By default as shown if `unit` is `%`."""
    order: Annotated[tuple[Value, ...], OneOrMore] = ()
    """Every level of a category, in the order in which to show and model them."""
    reference: Value | None = None
    """The level that the others are compared with. By default the first."""
    levels: dict[Value, str] = {}
    """A label for each value: "when transmission is *manual*"."""
    groups: dict[Value, str] = {}
    """A plural name for the cases at each value: "higher for *union members*"."""
    total: bool | None = None
    """Whether its values add up over rows, as sales do and prices don't. By default its name and unit decide."""
    stands_for: ExpressionText | None = Field(None, alias="is")
    """What a stored column stands for, such as `log(wage)`. Its own name stops it being read as another."""

    @property
    def has_step(self) -> bool:
        return bool(self.model_fields_set & {"step", "percent"})

    @property
    def has_levels(self) -> bool:
        """Whether the config speaks of the column's levels, which makes it a category."""
        return bool(self.order or self.reference or self.levels or self.groups)


UNDESCRIBED = VariableConfig.model_construct()
