"""A warning as numbers. The wording turns each fact into text by its type."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from reportgen.design.columns import Coded
from reportgen.design.variables import Variable
from reportgen.effects.engine import Model


@dataclass(frozen=True)
class Share:
    value: float


@dataclass(frozen=True)
class Value:
    variable: Variable
    value: float


@dataclass(frozen=True)
class Labels:
    """Columns, to be named by their labels."""

    names: tuple[str, ...]
    either: bool = False


@dataclass(frozen=True)
class DesignColumn:
    name: str


@dataclass(frozen=True)
class Average:
    """Of the outcome."""

    value: float


@dataclass(frozen=True)
class Amount:
    """Of any column, to three digits."""

    column: str
    value: float


@dataclass(frozen=True)
class Period:
    number: float


@dataclass(frozen=True, eq=False)
class Levels:
    name: str
    column: Coded
    codes: Sequence[int]


@dataclass(frozen=True, eq=False)
class Note:
    code: str
    facts: dict[str, Any] = field(default_factory=dict)
    about: str = ""  # the predictor whose finding it affects, or none for the whole model
    variant: str = ""  # where one code has several sentences
    refit: Model | None = None  # behind the effect among its facts, so that it can be told for another comparison


def labels(*names: str) -> Labels:
    return Labels(tuple(dict.fromkeys(names)))
