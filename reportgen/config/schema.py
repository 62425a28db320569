"""The whole config."""

import json
import re
from pathlib import Path
from typing import Annotated, Literal

from pydantic import BeforeValidator, Field, PrivateAttr, ValidationInfo, field_validator

from reportgen.config.fields import ConfigSection, Names, OneOrMore, RelativePath, Value, beside_config
from reportgen.config.model import ModelConfig
from reportgen.config.source import DataConfig
from reportgen.config.tables import DescribeConfig, TableConfig
from reportgen.config.variable import UNDESCRIBED, VariableConfig
from reportgen.errors import suggestion
from reportgen.syntax.parser import parse
from reportgen.syntax.timing import timed
from reportgen.syntax.tree import names

Colour = Annotated[str, Field(pattern=r"^#[0-9a-fA-F]{6}$")]
SectionKey = Literal[
    "summary", "commentary", "data", "comparison", "models", "findings", "predictions", "caveats", "centering",
    "residuals", "changes", "methods", "what_if", "scores", "accuracy",
]  # fmt: skip
QUOTATION = re.compile(r"\{\{(.*?)\}\}")
INHERITED = {"growth": {"percent"}, "diff": {"unit", "unit_plural", "step", "total"}}
INHERITED["lag"] = {*INHERITED["diff"], "percent", "at", "type", "order", "reference", "levels"}


class BrandConfig(ConfigSection):
    logo: RelativePath | None = None
    """A PNG, JPEG or SVG file."""
    colors: Annotated[tuple[Colour, ...], OneOrMore] = ()
    """Quoted hex colours. The first is for headings and rules, and charts use them in order."""
    font: Annotated[tuple[RelativePath, ...], OneOrMore] = ()
    """TrueType or OpenType files: the regular face, then any bold and italic ones."""
    footer: str | None = None
    """A line at the foot of every page."""
    style: str | None = None
    """For charts: one of matplotlib's styles, such as `ggplot`, or a `.mplstyle` file."""

    @field_validator("style")
    @classmethod
    def _file_beside_config(cls, style: str | None, info: ValidationInfo) -> str | None:
        if style and "://" in style:
            raise ValueError("a report fetches nothing. Save the style beside the config, and give its file name")
        if style and style.endswith(".mplstyle"):
            return str(beside_config(Path(style), info))
        return style

    @property
    def style_file(self) -> Path | None:
        return Path(self.style) if self.style and self.style.endswith(".mplstyle") else None


class EffectCheck(ConfigSection):
    variable: str
    """The predictor whose average change is checked, or `did` for a difference-in-differences."""
    model: str | None = None
    """The model's name. By default every model that has the variable."""
    level: Value | None = None
    """For a category, the level. By default every level."""
    min: float | None = None
    """The least estimate allowed, on the scale of the report's sentence."""
    max: float | None = None
    """The greatest estimate allowed."""


class ChecksConfig(ConfigSection):
    min_rows: Annotated[int, Field(ge=0)] | None = None
    """The fewest rows that any model may use."""
    max_dropped: Annotated[float, Field(ge=0, le=1)] | None = None
    """The largest share of rows, from 0 to 1, that a model may lose after filters."""
    max_age_days: Annotated[float, Field(ge=0)] | None = None
    """The greatest age of the newest row, by `data.time`."""
    effects: tuple[EffectCheck, ...] = ()
    """Ranges that effects must stay within."""
    forbid_notes: Names = ()
    """Note codes that must not occur."""
    withhold: Literal["all", "group"] = "all"
    """With `by`, what a group's failed check holds back: every report, or that group's alone."""


def _just_path(value: object) -> object:
    return value if isinstance(value, dict | list | DataConfig) else {"path": value}


def _share(value: object) -> object:
    """90% and 90 mean 0.9."""
    found = re.fullmatch(r"(\d\d(?:\.\d+)?) ?%?", str(value))
    return float(f"{found[1]}e-2") if found else value


def _method(name: object) -> object:
    word = re.sub(r"\W|_", "", str(name).lower())
    return {"benjaminihochberg": "bh", "fdr": "bh"}.get(word, word)


def _switched_on(value: object) -> object:
    """A column's name alone is the one to group by."""
    return {} if str(value).lower() in ("true", "yes") else {"by": value} if isinstance(value, str) else value


class Config(ConfigSection):
    data: Annotated[DataConfig, BeforeValidator(_just_path)]
    """Where the rows come from. A path alone will do."""
    models: Annotated[tuple[ModelConfig, ...], Field(min_length=1, max_length=200)]
    """The models to fit."""
    variables: dict[str, VariableConfig] = {}
    """How to read and speak of each column."""
    title: str | None = None
    """The report's title. It, `subtitle` and `date` can quote `{{ period }}`, `{{ group }}` and any `--set` name."""
    subtitle: str | None = None
    """A line beneath the title."""
    authors: Names = ()
    """Who wrote the report."""
    date: str | None = None
    """The date to print, as typed. By default none is printed."""
    cases: str | None = None
    """What the rows are, in the plural: `workers`, `cars`."""
    template: Literal["appendix", "brief", "update"] = "appendix"
    """The kind of document."""
    style: Literal["plain", "apa", "aea", "medical"] = "plain"
    """A journal's conventions for numbers and tables."""
    confidence: Annotated[float, BeforeValidator(_share), Field(ge=0.5, le=0.9999)] = 0.95
    """The level of every interval, and so of every statement that a direction is clear."""
    multiplicity: Annotated[Literal["holm", "bh"], BeforeValidator(_method)] | None = None
    """Adjust p-values across the findings, and across the tests of subgroups, by Holm or Benjamini–Hochberg."""
    describe: Annotated[DescribeConfig, BeforeValidator(_switched_on)] | None = None
    """A table that describes the main model's rows, overall and by group. `true`, or the `by` column, will do."""
    tables: Annotated[tuple[TableConfig, ...], Field(max_length=50)] = ()
    """Your own tables of estimates, in place of the one for each outcome."""
    stars: bool | None = None
    """Whether to mark p-values with stars. By default only `apa` does."""
    uncertainty: Literal["errors", "intervals"] | None = None
    """What goes with each estimate in a table. By default intervals for ratios, `apa` and `medical`."""
    standardized: bool = False
    """Add standardised coefficients."""
    dots: Literal["rows", "averages"] | None = None
    """What charts show of the data: each row, or averages of five or more. By default only an appendix shows rows."""
    prefix: Annotated[str, Field(max_length=10)] = ""
    """Put before table and figure numbers: `A` gives "Table A1"."""
    paper: Annotated[Literal["a4", "letter"], BeforeValidator(lambda name: str(name).lower())] = "a4"
    """The page size."""
    language: Literal["en", "de"] = "en"
    """The language of sentences and number formats."""
    brand: BrandConfig = Field(default_factory=BrandConfig)
    """A logo, colours, font and footer for pages, tables and charts."""
    commentary: str | None = None
    """Your own Markdown for the report. It can quote computed numbers by name."""
    sections: tuple[SectionKey, ...] | None = None
    """The sections to print, in order. By default all of the template's."""
    templates: RelativePath | None = None
    """A folder of your own templates, which extend the built-in ones."""
    wording: dict[str, str] = {}
    """Replacement sentences, by key."""
    by: str | None = None
    """Write one report for each value of this column."""
    checks: ChecksConfig = Field(default_factory=ChecksConfig)
    """Conditions that must hold for anything to be published."""

    # Set by the loader: the config's file name, and the line of each key path.
    _source: str = PrivateAttr("config")
    _lines: dict[tuple[str | int, ...], int] = PrivateAttr(default_factory=dict)

    @field_validator("models")
    @classmethod
    def _named(cls, models: tuple[ModelConfig, ...]) -> tuple[ModelConfig, ...]:
        given = [model.name or f"model-{number}" for number, model in enumerate(models, 1)]
        if repeated := [name for name in given if given.count(name) > 1]:
            raise ValueError(f"two models are named '{repeated[0]}'. Rename one.")
        if all(model.role in ("check", "placebo") for model in models):
            raise ValueError("every model is a check or a placebo. Give one `role: main`.")
        return tuple(model.model_copy(update={"name": name}) for model, name in zip(models, given, strict=True))

    @field_validator("tables")
    @classmethod
    def _of_known_models(cls, tables: tuple[TableConfig, ...], info: ValidationInfo) -> tuple[TableConfig, ...]:
        known = [model.name for model in info.data.get("models", ())]
        wanted = (name for table in tables for models in table.stacked.values() for name in models)
        for name in (name for name in wanted if known and name not in known):
            raise ValueError(f"no model has the name '{name}'. {suggestion(name, known)}")
        return tables

    @property
    def speaks_in_ratios(self) -> bool:
        """A medical paper does, and a client's brief never."""
        return self.style == "medical" and self.template == "appendix"

    @property
    def shows_rows(self) -> bool:
        return self.dots == "rows" or (self.dots is None and self.template == "appendix")

    @property
    def follows_latest(self) -> bool:
        return bool(self.data.time) and (self.template == "update" or "unusual_latest" in self.checks.forbid_notes)

    @property
    def quoted(self) -> list[str]:
        """The names that the title, subtitle and date quote."""
        return [
            name.strip() for text in (self.title, self.subtitle, self.date) for name in QUOTATION.findall(text or "")
        ]

    @property
    def counts_periods(self) -> bool:
        """Whether anything needs the calendar of `data.time`."""
        used = (
            *(name for model in self.models for name in model.columns),
            *names(*map(parse, self.data.derive.values())),
        )
        looks_back = any(made.looks_back for name in used if (made := timed(name)))
        asked = self.data.unit or self.data.period or looks_back or "period" in self.quoted
        return self.follows_latest or bool(self.data.time and asked)

    def measures_accuracy(self, model: ModelConfig) -> bool:
        predicts = self.template == "brief" and model.predict and not (model.instruments or model.did)
        return bool(model.holdout or model.score or predicts) if model.accuracy is None else model.accuracy

    def scores_file(self, model: str) -> str:
        """With no ending. A model whose name would be unsafe on some disk, or clash there, goes by its number."""
        every = [each.name for each in self.models]
        alone = [name.casefold() for name in every].count(model.casefold()) == 1
        safe = re.fullmatch(r"[\w-][\w .-]{0,59}", model, re.ASCII) and alone
        return f"scores-{model}" if safe else f"scores-({every.index(model) + 1})"

    def variable(self, name: str) -> VariableConfig:
        """A lag or a difference is spoken of as its column is, unless it has an entry of its own."""
        if name in self.variables or not (made := timed(name)):
            return self.variables.get(name) or UNDESCRIBED
        source = self.variable(made.column)
        return VariableConfig.model_construct(
            **source.model_dump(include=INHERITED.get(made.function, set()), exclude_unset=True)
        )

    def computed_from(self) -> str:
        """The settings as typed, less those that are known to change only words and looks."""
        looks = {
            "title", "subtitle", "authors", "date", "cases", "template", "style", "stars", "uncertainty", "prefix",
            "paper", "language", "brand", "commentary", "sections", "templates", "wording", "tables", "multiplicity",
        }  # fmt: skip
        words = {"label", "unit_plural", "plural"}  # not `unit`, which can decide how a cell is read
        settings = self.model_dump(mode="json", exclude={*looks, "variables"}, exclude_unset=True)
        variables = {name: spec.model_dump(exclude=words, exclude_unset=True) for name, spec in self.variables.items()}
        measured = [*map(self.measures_accuracy, self.models), self.follows_latest, self.quoted]
        return json.dumps([settings, {name: spec for name, spec in variables.items() if spec}, measured])

    def is_place(self, message: str) -> bool:
        """Whether a message begins by saying where in the config."""
        return message.startswith((f"{self._source}, line ", f"{self._source} ("))

    def place(self, *path: str | int) -> str:
        """Where a key stands, for an error message."""
        key = "".join(f"[{part + 1}]" if isinstance(part, int) else f".{part}" for part in path).lstrip(".")
        line = next(filter(None, (self._lines.get(path[:end]) for end in range(len(path), 0, -1))), None)
        return f"{self._source}, line {line} ({key})" if line else f"{self._source} ({key})"
