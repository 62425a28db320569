"""The `models` section."""

import pkgutil
import re
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal, Self

from pydantic import BeforeValidator, Field, field_validator, model_validator

from reportgen.config.cases import ScoreConfig, WhatIfConfig, as_section
from reportgen.config.fields import ConfigSection, ExpressionText, FormulaText, Names, OneOrMore, TermText, Value
from reportgen.errors import suggestion
from reportgen.syntax.formula import Factors, parse_formula, parse_terms
from reportgen.syntax.parser import parse
from reportgen.syntax.tree import names

# Listed and not imported, so that a mistake in a config is reported before any heavy library loads.
FAMILY_NAMES = tuple(module.name for module in pkgutil.iter_modules([str(Path(__file__).parents[1] / "families")]))
if TYPE_CHECKING:
    FamilyName = str
else:
    FamilyName = Literal[FAMILY_NAMES]
# As in binomial(link = "probit"), without the punctuation.
R_SPELLINGS = {"binomial": "logit", "binomial_logit": "logit", "binomial_probit": "probit"}
R_SPELLINGS |= {"gaussian": "ols", "poisson_log": "poisson", "gamma_log": "gamma"}
R_SPELLINGS |= dict.fromkeys(("ordered", "ordinal", "ologit", "polr", "clm"), "ordered_logit") | {
    "oprobit": "ordered_probit"
}
R_SPELLINGS |= dict.fromkeys(("multinomial_logit", "multinom", "mlogit", "mnlogit"), "multinomial") | {"coxph": "cox"}
FITTING_KEYS = {"family", "filter", "did", "weights", "frequency", "impute", "exposure", "absorb", "instruments"}


class StandardErrors(ConfigSection):
    kind: Literal["classical", "HC0", "HC1", "HC2", "HC3", "CR1", "CR2"] | None = None
    """The same as writing the word straight after `se`. With `cluster`, `CR1` or `CR2`; by default the data choose."""
    cluster: Annotated[Names, Field(max_length=2)] = ()
    """One column to cluster by, or two."""
    newey_west: str | None = None
    """The time column, for Newey–West errors."""
    lags: Annotated[int, Field(ge=0)] | None = None
    """Newey–West lags. By default 4·(n/100)^(2/9), rounded down."""

    @model_validator(mode="after")
    def _one_kind(self) -> Self:
        corrects_clusters = self.kind in ("CR1", "CR2")
        if corrects_clusters and not self.cluster:
            raise ValueError(f"{self.kind} is for clusters. Write {{cluster: COLUMN, kind: {self.kind}}}.")
        if sum(map(bool, (self.kind and not corrects_clusters, self.cluster, self.newey_west))) != 1:
            raise ValueError("give one of: classical, HC0 to HC3, {cluster: COLUMN} or {newey_west: TIME_COLUMN}.")
        if self.lags is not None and not self.newey_west:
            raise ValueError("lags goes with newey_west. Add the time column or remove lags.")
        return self


def _named_errors(value: object) -> object:
    keys = {"kind": value} if isinstance(value, str) else value
    if isinstance(keys, dict) and isinstance(kind := keys.get("kind"), str):
        return keys | {"kind": kind.upper() if kind.lower().startswith(("hc", "cr")) else kind.lower()}
    return keys


def _usual_number(value: object) -> object:
    return {"true": 20, "yes": 20, "false": None, "no": None}.get(str(value).lower(), value)


class DidConfig(ConfigSection):
    group: str | None = None
    """The two-valued column that marks the treated group. Its `reference` is the untreated one."""
    period: str | None = None
    """For two periods: the two-valued column that marks the period after. Its `reference` is the earlier one."""
    unit: str | None = None
    """For many periods: the column that identifies a unit."""
    time: str | None = None
    """For many periods: the time column."""
    start: Value | None = None
    """For many periods: the first treated time; or a column with each unit's (empty if none) or 1 once treated."""

    @model_validator(mode="after")
    def _one_design(self) -> Self:
        panel = (self.unit, self.time, self.start)
        if not ((self.group and self.period and not any(panel)) or (all(panel) and not self.period)):
            raise ValueError("give group and period for two periods, or group, unit, time and start for many.")
        return self


class ModelConfig(ConfigSection):
    formula: FormulaText
    """The model, as in R."""
    name: str = ""
    """The model's name in `results.json`. By default `model-1`, `model-2` and so on."""
    title: str | None = None
    """The model's heading. By default its name."""
    role: Literal["main", "check", "placebo"] | None = None
    """The model's part in the report. By default the last of the models that build on the first is the main one."""
    detail: bool = False
    """Give this model's findings, figures, readings, predictions and centering, as the main model's are."""
    family: FamilyName = "ols"
    """The kind of model. `ols` of two values is a linear probability model. `binomial` means `logit`."""
    se: Annotated[StandardErrors, BeforeValidator(_named_errors)] | None = None
    """`classical`, `HC0` to `HC3`, `{cluster: …}` or `{newey_west: …}`. The default depends on the model."""
    filter: ExpressionText | None = None
    """Fit this model only to the rows where this holds."""
    focus: Names = ()
    """The predictors to report on. The rest are controls, shown in tables only."""
    did: DidConfig | None = None
    """Read the model as a difference-in-differences."""
    weights: str | None = None
    """The column of sampling or precision weights. For a share under `logit` or `probit`, its number of trials."""
    frequency: str | None = None
    """The column that says how many identical cases each row stands for."""
    impute: Annotated[Annotated[int, Field(ge=2, le=200)] | None, BeforeValidator(_usual_number)] = None
    """Keep incomplete rows, by imputing their missing values this many times. `true` means 20."""
    exposure: str | None = None
    """For a count: the column that measures the time or population at risk."""
    absorb: Names = ()
    """Columns whose fixed effects are absorbed."""
    instruments: dict[str, Annotated[tuple[TermText, ...], OneOrMore, Field(min_length=1)]] = {}
    """The instruments of each endogenous predictor, for two-stage least squares."""
    predict: Annotated[tuple[dict[str, Value], ...], Field(max_length=200)] = ()
    """Scenarios to predict, each giving values of predictors and optionally a `name`."""
    score: Annotated[ScoreConfig | None, BeforeValidator(as_section)] = None
    """New rows to estimate, from a source with the keys of `data`. With no source, or `true`, the model's own rows."""
    what_if: Annotated[tuple[WhatIfConfig, ...], Field(max_length=20)] = ()
    """Changes to some rows, each with the total outcome before and after."""
    category: Value | None = None
    """Which of an outcome's categories scores, changes and updates speak of. By default the top, or the second."""
    holdout: ExpressionText | None = None
    """The rows on which to measure accuracy, from a fit to the others. By default it is cross-validated."""
    accuracy: bool | None = None
    """Whether to measure accuracy. By default with `holdout` or `score`, and in a brief with `predict`."""
    subgroups: Annotated[Names, Field(max_length=12)] = ()
    """Columns within whose groups the model is fitted again, with a test of whether the `focus` findings differ."""
    sensitivity: bool = True
    """Whether to say how strong a confounder would have to be to erase each `focus` finding."""
    causal: str | None = None
    """The assumption under which the `focus` predictors' effects are causal. It is printed with them."""
    commentary: str | None = None
    """Your own Markdown for this model's section."""

    @field_validator("family", mode="before")
    @classmethod
    def _as_spelt_here(cls, family: object) -> object:
        if not isinstance(family, str):
            return family
        words = "_".join(word for word in re.findall(r"\w+", family.lower()) if word != "link")
        return R_SPELLINGS.get(words, words)

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if conflicts := list(self._conflicts()):
            raise ValueError(" Also, ".join(conflicts))
        return self

    def _conflicts(self) -> Iterator[str]:
        formula = parse_formula(self.formula)
        predictors = formula.predictors
        if self.exposure and formula.offset:
            yield "exposure is itself an offset. Remove it, or the offset() in the formula."
        if self.weights and formula.trials:
            yield "the trials of cbind(hits, misses) are the rows' weights. Remove weights."
        if formula.random and (self.absorb or self.instruments or (self.did and self.did.unit)):
            yield "random effects don't go with absorb, instruments or a did over many periods. Remove one of them."
        if self.impute and (formula.random or self.absorb or (self.did and self.did.unit)):
            yield "impute would ignore the groups of random effects, absorb or a did, and so bias them. Remove it."
        if self.impute and self.instruments:
            yield "tests of instruments can't be pooled over imputations. Remove impute."
        if self.instruments and self.did:
            yield "instruments don't go with did. Remove one of them."
        asked = [key for key in ("score", "holdout", "accuracy") if getattr(self, key)]
        if asked and self.instruments:
            yield f"instruments estimate an effect, and not what a case will do. Move {asked[0]} to a model with none."
        if (asked or self.what_if) and self.did and self.did.unit:
            yield f"a did over many periods makes no predictions. Move {[*asked, 'what_if'][0]} to a model with absorb."
        if self.holdout and self.accuracy is False:
            yield "holdout is only for measuring accuracy. Remove it, or accuracy: false."
        lone = len(predictors) == 1 and "." not in predictors
        if self.causal and not (self.focus or self.did or self.instruments or lone):
            yield "causal needs focus, to say which predictors the claim is about."
        if self.subgroups and not (self.focus or self.did or self.instruments or lone):
            yield "subgroups needs focus, to say which findings to compare."
        for name in (name for name in self.subgroups if name in self.focus and len(self.focus) == 1):
            yield f"'{name}' is the focus, so it can't vary within its own subgroups. Remove it from subgroups."
        for name in (name for name in self.instruments if not {name, "."} & set(predictors)):
            yield f"'{name}' has instruments but is not a predictor's column. {suggestion(name, predictors)}"

    @property
    def instrument_terms(self) -> tuple[Factors, ...]:
        return parse_terms(text for texts in self.instruments.values() for text in texts)

    @property
    def assumption(self) -> str:
        """`causal` as a sentence."""
        return (self.causal or "").strip().rstrip(".") + "."

    @property
    def grouping_columns(self) -> tuple[str, ...]:
        """Columns that only tell rows apart, so their values may be anything."""
        unit = (self.did.unit,) if self.did and self.did.unit else ()
        return (*self.absorb, *unit, *parse_formula(self.formula).groupings, *(self.se.cluster if self.se else ()))

    @property
    def columns(self) -> tuple[str, ...]:
        """Every column that must be present in a row for the model to use it."""
        did = (self.did.group, self.did.period, self.did.time) if self.did else ()
        others = (
            self.weights,
            self.frequency,
            self.exposure,
            self.se.newey_west if self.se else None,
            *did,
            *self.grouping_columns,
        )
        used = (*parse_formula(self.formula).columns, *names(*sum(self.instrument_terms, ())), *filter(None, others))
        return tuple(dict.fromkeys(used))

    @property
    def conditions(self) -> tuple[str, ...]:
        """Every expression that picks some of the model's own rows."""
        scored = self.score.filter if self.score and not self.score.has_source else None
        return tuple(filter(None, (self.filter, self.holdout, scored, *(asked.rows for asked in self.what_if))))

    @property
    def filter_columns(self) -> tuple[str, ...]:
        return names(parse(self.filter)) if self.filter else ()
