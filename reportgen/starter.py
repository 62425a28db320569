"""A short, commented config that builds as it is."""

import json
import os
import re
from collections.abc import Iterator, Mapping
from pathlib import Path

import numpy as np
import pandas as pd

from reportgen.config.loader import load_config
from reportgen.data.reading import open_source
from reportgen.data.table import DataTable, Wanted
from reportgen.data.values import number_text
from reportgen.design.columns import thinned
from reportgen.errors import InputError, OutputError, listing
from reportgen.study.analysis import study
from reportgen.study.loading import load
from reportgen.syntax.tree import quote
from reportgen.wording.catalogue import capitalised

MOST_PREDICTORS = 5
MOST_LEVELS = 12
TRIAL_ROWS = 5000
UNITS = {unit.lower(): unit for unit in ("mm", "cm", "km", "mg", "g", "kg", "lb", "ml", "kWh", "USD", "EUR", "GBP")}
UNITS |= {"pct": "%", "percent": "%"}
NOT_MEASURES = re.compile(r"(^|[_ .])(id|idcode|key|index|rownames?|no|nr|code|zip|phone)$|^unnamed|^$", re.IGNORECASE)
USUAL_OUTCOMES = ("^(y|outcome|target|response)$", "wage|salary|earnings", "revenue|sales|claims", "price")
SELDOM_OUTCOMES = re.compile(r"year|date|time|month|(^|[_ .])(age|sex|gender)$", re.IGNORECASE)


def write_starter(data: Path, reading: Mapping[str, object], outcome: str | None, path: Path) -> None:
    if os.path.lexists(path):
        raise InputError(f"{path} already exists, and init never overwrites. Choose another name with --out.")
    spec = load_config({"data": {"path": data, **reading}, "models": [{"formula": "y ~ 1"}]}).data
    names = open_source(spec, Wanted({})).names
    required = {outcome: "--outcome"} if outcome else {}
    others = tuple(name for name in names if name and "`" not in name and name.casefold() != (outcome or "").casefold())
    table = open_source(spec, Wanted(required, others)).read()
    frame = table.frame.iloc[thinned(len(table.frame), TRIAL_ROWS)]
    usable = [name for name in frame if _is_usable(name, frame[name])]
    if len(measures := [name for name in usable if not _counts_rows(name, table.frame[name])]) > 1:
        usable = measures
    outcome = outcome or _likely_outcome(frame[usable], table)
    family = "logit" if frame[outcome].nunique() == 2 else "ols"
    predictors = _predictors(frame, outcome, [name for name in usable if name != outcome], family)
    # Resolved, because ".." leads elsewhere from a folder that is reached through a link.
    relative = Path(os.path.relpath(data.parent.resolve() / data.name, path.parent.resolve()))
    source = {"path": (data if data.is_absolute() and ".." in relative.parts else relative).as_posix(), **reading}
    text = "".join(_lines(table, source, outcome, predictors, family))
    if unread := [name for name in others if name not in table.frame]:
        text += f"\n# These columns can't be read as they stand. Use one, and the build says why: {_listed(unread)}\n"
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("x", encoding="utf-8") as file:
            file.write(text)
    except OSError as error:
        raise OutputError(f"could not write {path} ({error.strerror}). Choose another --out.") from None


def _is_usable(name: str, column: pd.Series) -> bool:
    present = column.dropna()
    if NOT_MEASURES.search(name) or len(present) < 0.7 * len(column) or present.nunique() < 2:
        return False
    few_levels = present.nunique() <= min(MOST_LEVELS, max(len(present) // 4, 2))
    return column.dtype.kind == "f" or (column.dtype == "category" and few_levels)


def _counts_rows(name: str, column: pd.Series) -> bool:
    if column.dtype.kind != "f" or len(column) <= 10:
        return False
    gaps = np.diff(np.sort(column.dropna()))
    return bool(np.all(gaps >= 1 if name.casefold().endswith("id") else gaps == 1))


def _likely_outcome(frame: pd.DataFrame, table: DataTable) -> str:
    """A column with a usual name. Otherwise files tend to start with what they are about, or end with a verdict."""
    names = [name for name in frame if not SELDOM_OUTCOMES.search(name)]
    measures = [name for name in names if frame[name].dtype.kind == "f"]
    varied = [name for name in measures if frame[name].nunique() > min(10, len(frame) / 2)]
    binary = [name for name in names if frame[name].nunique() == 2]
    usual = [name for words in USUAL_OUTCOMES for name in (*measures, *binary) if re.search(words, name, re.I)]
    first = [name for name in binary if name == table.frame.columns[0] and len(frame.columns) > 8]
    if not (choices := [*usual, *first, *varied, *binary[::-1], *measures]):
        raise InputError(
            f"{table.source} has no column of numbers or of two values to explain. Name one with --outcome."
        )
    return str(choices[0])


def _formula(outcome: str, predictors: list[str]) -> str:
    return f"{quote(outcome)} ~ {' + '.join(map(quote, predictors)) or '1'}"


def _predictors(frame: pd.DataFrame, outcome: str, candidates: list[str], family: str) -> list[str]:
    """The first few that can be fitted together, and that are not the outcome or each other in disguise."""

    def codes(predictors: list[str]) -> set[str]:
        config = load_config(
            {"data": {"missing": []}, "models": [{"formula": _formula(outcome, predictors), "family": family}]}
        )
        return {note.code for note in study(config, load(config, frame[[outcome, *predictors]])).analyses[0].notes}

    def echoes(name: str) -> bool:
        numeric = [other for other in (outcome, *chosen) if frame[other].dtype.kind == frame[name].dtype.kind == "f"]
        return any(abs(frame[name].rank().corr(frame[other].rank())) > 0.97 for other in numeric if len(candidates) > 1)

    codes([])  # an outcome that can't be modelled is refused here, with its own message
    chosen: list[str] = []
    unwanted = {"near_collinearity", "id_as_category"}
    if len(candidates) > 1:
        unwanted.add("perfect_fit")
    for name in candidates[: 6 * MOST_PREDICTORS]:
        try:
            if not echoes(name) and not codes([*chosen, name]) & unwanted:
                chosen.append(name)
        except InputError:
            continue  # redundant, constant or separating, so not for a first model
        if len(chosen) == min(MOST_PREDICTORS, max(len(frame) // 8, 1)):
            break
    return chosen


def _yaml(value: object) -> str:
    plain = isinstance(value, str) and re.fullmatch(r"[\w./]([\w./ ~+-]*\w)?", value) and value.lower() != "null"
    return str(value) if plain else json.dumps(value, ensure_ascii=False)


def _listed(names: list[str]) -> str:
    """For a comment, which must stay on one line."""
    return listing((" ".join(name.split()) for name in names), 15)


def _described(name: str) -> list[str]:
    """A name such as body_mass_g gives a label and a unit."""
    *words, last = re.split(r"_|(?<=[^\W\d])\.(?=[^\W\d])", name)
    if words and last.lower() in UNITS:
        return [f"label: {_yaml(' '.join(words))}", f"unit: {_yaml(UNITS[last.lower()])}"]
    return [f"label: {_yaml(' '.join([*words, last]))}"]


def _lines(
    table: DataTable, data: Mapping[str, object], outcome: str, predictors: list[str], family: str
) -> Iterator[str]:
    used = [outcome, *predictors]
    yield f"title: {_yaml(capitalised(Path(str(data['path'])).name.split('.')[0].replace('_', ' ')))}\n"
    yield "# cases: customers       # what one row is, in the plural\n"
    yield "# template: brief        # a client brief in place of the journal appendix\n\ndata:\n"
    yield from (f"  {key}: {_yaml(value)}\n" for key, value in data.items())
    yield "\n# Sentences use these labels. Add a unit to each: {label: hourly wage, unit: USD}\nvariables:\n"
    for name in used:
        suspects = [found.value for found in table.suspects if found.column == name]
        column = table.frame[name][~table.frame[name].isin(suspects)]
        settings = [] if name in table.labels else _described(name)
        if name != outcome and column.dtype.kind == "f" and column.nunique() > 2 and not 0.7 < column.std() < 30:
            settings.append(f"step: {10 ** np.floor(np.log10(column.std())):.12g}")
        codes = ", ".join(map(number_text, suspects))
        hint = f"   # add `missing: [{codes}]` if that marks a missing value" if suspects else ""
        yield f"  {_yaml(name)}: {{{', '.join(settings)}}}{hint}\n"
    yield "\nmodels:\n  - name: main\n"
    yield "    # A first guess. Formulas are R's: log(y) ~ x * group + I(x^2)\n"
    if rest := [name for name in table.frame if name not in used]:
        yield f"    # Other columns: {_listed(rest)}\n"
    yield f"    formula: {_yaml(_formula(outcome, predictors))}\n"
    yield f"    family: {family}\n" if family != "ols" else "    # se: HC1              # robust standard errors\n"
