"""What a reader is asked for, and what it returns."""

from dataclasses import dataclass, field
from typing import Literal, TypeAlias

import numpy as np
import pandas as pd
import pyarrow as pa

from reportgen.config.variable import UNDESCRIBED, VariableConfig

# `identifier` is for clusters, fixed effects and `by`: any mix of numbers and words, with 01 and 1 kept apart.
Kind = Literal["numeric", "categorical", "date", "identifier"]
Values: TypeAlias = np.ndarray | pd.Categorical
ValueLabels = dict[float | str, str]  # by code, which in SPSS may be text
FRAME_SOURCE = "the DataFrame"  # the source of rows passed in from Python


@dataclass(frozen=True)
class Wanted:
    columns: dict[str, str]  # each required column, and the place in the config that asks for it
    optional: tuple[str, ...] = ()  # read if present and usable, otherwise left out
    kinds: dict[str, Kind] = field(default_factory=dict)  # where the config settles it
    case_sensitive: tuple[str, ...] = ()  # columns in which "AB" and "ab" may be different clients
    settings: dict[str, VariableConfig] = field(default_factory=dict)  # the config's `variables`

    def settings_of(self, name: str) -> VariableConfig:
        alike = (settings for other, settings in self.settings.items() if other.casefold() == name.casefold())
        return self.settings.get(name) or next(alike, UNDESCRIBED)


@dataclass(frozen=True)
class TypedColumn:
    values: Values
    merged: dict[str, tuple[str, ...]] = field(default_factory=dict)  # the other spellings of each level
    remark: str = ""  # for the terminal


@dataclass(frozen=True)
class SuspectCode:
    """A value that looks like an undeclared marker of missing data."""

    column: str
    value: float
    rows: int


@dataclass(frozen=True)
class DataTable:
    """Columns under the config's spelling of their names, indexed by the row number that a user sees in the file.

    A column is float64 with NaN for missing, a datetime64, or a categorical. Categories are in order: all floats for
    numbers (Stata and SPSS codes too), otherwise all strings.
    """

    frame: pd.DataFrame
    source: str  # a file name, or a database with no credentials
    digest: str  # SHA-256 of the data
    labels: dict[str, str] = field(default_factory=dict)  # variable labels stored in the file
    value_labels: dict[str, ValueLabels] = field(default_factory=dict)
    suspects: tuple[SuspectCode, ...] = ()
    merged: dict[str, dict[str, tuple[str, ...]]] = field(default_factory=dict)  # by column and level: other spellings
    remarks: tuple[str, ...] = ()  # what the terminal should say of how the source was read


@dataclass(frozen=True)
class Batch:
    """Some of a source's rows, read as they would be among all the others."""

    table: DataTable  # with no digest or suspects
    ids: pa.Array | None  # each row's, as the source shows it
    unreadable: dict[str, dict[int, str]]  # by column and row: texts not of the column's kind, missing in the table
