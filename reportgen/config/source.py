"""The `data` section."""

import codecs
from pathlib import Path
from typing import Annotated, Literal, Self
from zoneinfo import ZoneInfo

from pydantic import AfterValidator, BeforeValidator, Field, PrivateAttr, SecretStr, ValidationInfo, model_validator

from reportgen.config.fields import ConfigSection, ExpressionText, OneOrMore, RelativePath, Value, beside_config

BOTH_KEYS = "a database needs both `url` and `query`."
Position = Annotated[int, Field(ge=1, le=10**12)]


def _known_encoding(name: str) -> str:
    try:
        "a".encode(name)
    except (LookupError, ValueError):
        raise ValueError(f"'{name}' is not a known encoding. Try utf-8, cp1252, cp1251 or shift_jis.") from None
    return codecs.lookup(name).name


def _known_zone(name: str) -> str:
    try:
        return ZoneInfo(name).key
    except (KeyError, ValueError, OSError):
        raise ValueError(f"'{name}' is not a known time zone. Try UTC, Europe/Berlin or America/New_York.") from None


def _one_character(text: str) -> str:
    character = {"tab": "\t", "\\t": "\t", "space": " "}.get(text.lower(), text)
    if len(character) != 1 or not character.isascii() or character in '"\r\n\0':
        raise ValueError("the delimiter must be one character in quotes, such as ';', or the word tab.")
    return character


class SurveyConfig(ConfigSection):
    weights: str | None = None
    """The column of sampling weights. By default they are equal."""
    strata: str | None = None
    """The column of strata."""
    clusters: str | None = None
    """The column of first-stage clusters. The same value in two strata means two clusters."""
    population: str | None = None
    """The column with the number of clusters, or of cases, in each stratum's population, or the share sampled."""
    lone_cluster: Literal["center", "certain"] | None = None
    """For a stratum with one cluster: `center` measures it from the overall mean; `certain` gives it no variance."""

    @model_validator(mode="after")
    def _says_something(self) -> Self:
        if not self.columns:
            raise ValueError("give at least one of weights, strata, clusters and population.")
        if self.population and self.strata and not self.weights:
            raise ValueError("strata that are sampled at different rates need weights. Add their column.")
        return self

    @property
    def columns(self) -> tuple[str, ...]:
        return tuple(filter(None, (self.weights, self.strata, self.clusters, self.population)))


class SourceConfig(ConfigSection):
    model_config = ConfigSection.model_config | {"hide_input_in_errors": True}  # the input may hold a password

    path: RelativePath | None = None
    """The data file: CSV or TSV (also gzipped), Excel, OpenDocument, Parquet, Stata or SPSS."""
    url: SecretStr | None = None
    """A SQLAlchemy database URL, which may hold `${NAME}` references to the environment, or one variable's name."""
    query: str | None = None
    """The SQL that selects the rows. Each `:name` in it is bound to the value of `--set name=value`."""
    sheet: str | None = None
    """The workbook's sheet. By default the one that holds the columns in use."""
    encoding: Annotated[str, AfterValidator(_known_encoding)] | None = None
    """The file's text encoding, if it is not UTF-8, UTF-16 or Windows Western."""
    delimiter: Annotated[str, AfterValidator(_one_character)] | None = None
    """The character between fields, `tab` or `space`. By default a comma, semicolon, tab, bar or space."""
    header: Annotated[int, Field(ge=1, le=100_000)] | Literal["none"] | None = None
    """The number of the row that holds the column names, or `none`. By default it is sought in the first 100 rows."""
    first_row: Position | None = None
    """The number of the first row of data, as a spreadsheet shows it."""
    last_row: Position | None = None
    """The number of the last row of data."""
    columns: dict[str, Position] = {}
    """Names for columns by position, counting from 1, where the header's own are repeated, absent or awkward."""
    decimal: Literal["point", "comma"] | None = None
    """The decimal mark of numbers written as text. Needed only where `1.234` or `1,234` could be read both ways."""
    date_order: Literal["dmy", "mdy", "ymd"] | None = None
    """The order of day, month and year. Needed only where `01/02/2024` could be read both ways."""
    earliest_year: Annotated[int, Field(ge=1000, le=9000)] | None = None
    """The first of the hundred years that a two-digit year can mean. Needed only where one would be in the future."""
    date_system: Annotated[Literal["1900", "1904"], BeforeValidator(str)] | None = None
    """The year from which a spreadsheet's serial dates count. By default the workbook says, and otherwise 1900."""
    time_zone: Annotated[str, AfterValidator(_known_zone)] | None = None
    """The zone, such as `Europe/Berlin`, for times that state their own. By default theirs, or UTC if they differ."""
    totals: Literal["drop", "keep"] | None = None
    """What to do with rows that look like totals, or like World among countries. By default they stop the build."""
    repeated_header: Literal["drop"] | None = None
    """`drop` leaves out rows that repeat the header, as in joined files. By default they stop the build."""
    missing: Annotated[tuple[Value, ...], OneOrMore] | None = None
    """More markers of a missing value, in every column."""
    derive: dict[str, ExpressionText] = {}
    """New columns, each computed from the columns before it."""
    filter: ExpressionText | None = None
    """Keep only the rows where this holds."""

    _folder: Path = PrivateAttr(Path())

    @model_validator(mode="after")
    def _one_source(self, info: ValidationInfo) -> Self:
        if self.path and self.url:
            raise ValueError("give either `path` or `url`, not both.")
        if self.url and not self.query:
            raise ValueError(BOTH_KEYS)
        if self.first_row and self.last_row and self.first_row > self.last_row:
            raise ValueError("`first_row` comes after `last_row`. Swap them.")
        self._folder = beside_config(Path(), info)
        return self

    @property
    def folder(self) -> Path:
        """The config's folder. A database's path is known only once the environment is read, so it is resolved late."""
        return self._folder


class DataConfig(SourceConfig):
    time: str | None = None
    """The column that orders rows in time: for `lag()`, an update's latest period, and the checks that need it."""
    unit: str | None = None
    """With `time`, the column that names each series, such as a store. `lag()` and `diff()` stay within it."""
    period: Literal["day", "week", "month", "quarter", "year"] | None = None
    """What the dates in `time` are gathered into. By default each date is a period."""
    survey: SurveyConfig | None = None
    """The design of a sample survey, which gives every model its weights and standard errors."""

    @model_validator(mode="after")
    def _has_database(self) -> Self:
        if self.query and not self.url:
            raise ValueError(BOTH_KEYS)
        if (self.unit or self.period) and not self.time:
            raise ValueError(f"{'unit' if self.unit else 'period'} goes with time. Name the column of dates or years.")
        return self
