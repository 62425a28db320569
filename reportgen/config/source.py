"""The `data` section."""

from typing import Annotated

from reportgen.config.fields import ExpressionText, OneOrMore, RelativePath, Section, Value


class DataConfig(Section):
    path: RelativePath | None = None
    """The data file."""
    missing: Annotated[tuple[Value, ...], OneOrMore] | None = None
    """More markers of a missing value."""
    derive: dict[str, ExpressionText] = {}
    """New columns, each computed from the columns before it."""
    filter: ExpressionText | None = None
    """Keep only the rows where this holds."""
    time: str | None = None
    """The column that orders rows in time, for the serial-correlation note and `checks.max_age_days`."""
