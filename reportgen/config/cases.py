"""A model's `score` and `what_if`."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Annotated, Literal

from pydantic import Field

from reportgen.config.fields import ConfigSection, ExpressionText, Value
from reportgen.config.source import SourceConfig
from reportgen.errors import InputError
from reportgen.syntax.parser import parse
from reportgen.syntax.tree import names


class ScoreConfig(SourceConfig):
    id: str | None = None
    """The column that names each row. By default its row number."""
    sort: Literal["highest", "lowest"] = "highest"
    """Which estimates the report lists first."""
    top: Annotated[int, Field(ge=1, le=200)] | None = None
    """How many rows the report lists. By default all of up to 40, and otherwise 20."""

    @property
    def has_source(self) -> bool:
        return bool(self.path or self.query)


def as_section(value: object) -> object:
    """`true` scores the model's own rows, and a path alone will do."""
    if not isinstance(value, str | bool):
        return value
    return {"true": {}, "yes": {}, "false": None, "no": None}.get(str(value).lower(), {"path": value})


class WhatIfConfig(ConfigSection):
    set: Annotated[dict[str, Value], Field(min_length=1)]
    """The columns to change, each to a level, a number or an expression."""
    name: str = ""
    """What to call the change."""
    rows: ExpressionText | None = None
    """The rows to change and to add up. By default all that the model uses."""
    worth: ExpressionText | None = None
    """What one unit of a row's outcome is worth, such as its price. By default 1."""
    label: str | None = None
    """What the total is, as it would stand in the middle of a sentence: `revenue`."""
    unit: str | None = None
    """The total's unit, as under `variables`. With no `worth`, that of the outcome."""

    @property
    def columns(self) -> tuple[str, ...]:
        """Those of `rows` and `worth`."""
        return names(parse(self.rows or "1"), parse(self.worth or "1"))

    @property
    def mentioned(self) -> Iterator[str]:
        """What would be columns in the values of `set`, unless those are levels."""
        for text in self.set.values():
            with suppress(InputError):
                yield from names(parse(text))
