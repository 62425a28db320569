"""A draft as the keys of a config, and as commented YAML."""

import json
import re
import textwrap
from collections.abc import Iterator, Mapping

import numpy as np

from reportgen.data.table import DataTable
from reportgen.data.values import number_text
from reportgen.errors import listing
from reportgen.families import FAMILIES
from reportgen.starter.origin import Origin
from reportgen.starter.outcome import Outcome
from reportgen.starter.predictors import Selection, Term
from reportgen.starter.roles import Layout, Role, is_number
from reportgen.syntax.tree import quote
from reportgen.wording.catalogue import capitalised

UNITS = {unit.lower(): unit for unit in ("mm", "cm", "km", "mg", "g", "kg", "lb", "ml", "kWh", "USD", "EUR", "GBP")}
UNITS |= {"pct": "%", "percent": "%"}
Keys = dict[str, object]


def model_keys(outcome: Outcome, terms: list[Term], layout: Layout) -> Keys:
    keys = {
        "formula": f"{outcome.text} ~ {' + '.join(term.text for term in terms) or '1'}",
        "family": outcome.family != "ols" and outcome.family,
        "se": layout.cluster and {"cluster": layout.cluster},
        "frequency": next(iter(layout.having(Role.FREQUENCY)), None),
    }
    return {key: value for key, value in keys.items() if value}


def variable_keys(table: DataTable, outcome: Outcome, terms: list[Term]) -> dict[str, Keys]:
    # Where most names have capitals, they are a habit and not proper nouns.
    lower = np.mean([name[0].isupper() for name in table.frame]) > 0.5
    used = (*outcome.columns, *(term.name for term in terms))
    keys = {name: {} if name in table.labels else _described(name, bool(lower)) for name in used}
    if outcome.order:
        keys[outcome.name]["order"] = list(outcome.order)
    for term in (term for term in terms if is_number(table.frame[term.name])):
        column = table.frame[term.name]
        if term.logged:
            keys[term.name]["percent"] = 10
        elif term.levels:
            keys[term.name] |= {} if column.dropna().isin((0, 1)).all() else {"type": "categorical"}
        elif (spread := column[~column.isin(_suspects(table, term.name))].std()) > 0 and not 0.7 < spread < 30:
            keys[term.name]["step"] = 10 ** np.floor(np.log10(spread))
    return keys


def config_text(
    origin: Origin, table: DataTable, layout: Layout, outcome: Outcome, selection: Selection, unread: list[str]
) -> str:
    lines = [
        f"title: {_yaml(capitalised(origin.name.replace('_', ' ')) or 'Report')}",
        "# cases: customers       # what one row is, in the plural",
        "# template: brief        # a client brief in place of the journal appendix",
        "",
        *_data(origin, layout),
        "",
        "# Sentences use these labels. Add a unit to each: {label: hourly wage, unit: USD}",
        "variables:",
    ]
    for name, keys in variable_keys(table, outcome, selection.terms).items():
        codes = ", ".join(map(number_text, _suspects(table, name)))
        hint = f"   # add `missing: [{codes}]` if that marks a missing value" if codes else ""
        lines.append(f"  {_yaml(name)}: {_yaml(keys)}{hint}")
    lines += ["", "models:", "  - name: main"]
    for remark in _remarks(layout, selection):
        lines += textwrap.wrap(
            remark, 120, initial_indent="    # ", subsequent_indent="    #   ", break_on_hyphens=False
        )
    lines += [f"    {line}" for line in _model(origin, layout, outcome, selection)]
    if unread:
        lines += [
            "",
            f"# These columns can't be read as they stand. Use one, and the build says why: {_listed(unread)}",
        ]
    return "\n".join(lines) + "\n"


def _data(origin: Origin, layout: Layout) -> Iterator[str]:
    yield "data:"
    for key, value in origin.keys.items():
        if key == "query" and "\n" in str(value) and str(value).replace("\n", "").isprintable():
            yield f"  query: |-\n{textwrap.indent(str(value), '    ')}"
        else:
            yield f"  {key}: {_yaml(value)}"
    if layout.time and "time" not in origin.keys:
        yield f"  time: {_yaml(layout.time)}"


def _remarks(layout: Layout, selection: Selection) -> Iterator[str]:
    if selection.terms:
        yield "The predictors were chosen for how well they fit these data, which makes their p-values too small."
        yield "If you have a hypothesis, replace them. Formulas are R's: log(y) ~ x * group + I(x^2)"
    else:
        yield "No column could be fitted as a predictor. Formulas are R's: log(y) ~ x * group + I(x^2)"
    if selection.terms and not selection.stands_out:
        yield "No column predicts the outcome clearly better than chance would."
    lists = {
        "Next best": selection.next_best,
        "Left out, as they seem to restate the outcome": selection.leaks,
        "Left out, as they would lose many rows": selection.gappy,
        "Left out, as a level has one row or lacks one of the outcomes": selection.separating,
        "Left out, as ids, codes, coordinates or long lists of names": selection.labels,
    }
    yield from (f"{title}: {_listed(names)}" for title, names in lists.items() if names)


def _model(origin: Origin, layout: Layout, outcome: Outcome, selection: Selection) -> Iterator[str]:
    reasons = {
        "se": "rows that share it may be alike",
        "frequency": "each row stands for this many cases",
        "family": {"poisson": "for counts", "cox": "a time to an event, which 1 marks"}.get(outcome.family),
    }
    for key, value in model_keys(outcome, selection.terms, layout).items():
        yield f"{key}: {_yaml(value)}" + (f"   # {reasons[key]}" if reasons.get(key) else "")
    takes = FAMILIES[outcome.family].takes
    if layout.cluster and "absorb" in takes:
        yield f"# absorb: {_yaml(layout.cluster)}   # compares rows only within each"
    elif layout.cluster and "random" in takes:
        yield f"# For a mixed model, remove `se` and add (1 | {_listed([quote(layout.cluster)])}) to the formula"
    elif outcome.family == "ols" and not origin.spec.survey:
        yield "# se: HC1   # robust standard errors"
    for name in layout.having(Role.WEIGHT)[:1]:
        yield f"# weights: {_yaml(name)}   # if these are sampling weights"


def _suspects(table: DataTable, name: str) -> list[float]:
    return [found.value for found in table.suspects if found.column == name]


def _yaml(value: object) -> str:
    if isinstance(value, Mapping):
        return "{" + ", ".join(f"{_yaml(key)}: {_yaml(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list):
        return f"[{', '.join(map(_yaml, value))}]"
    if isinstance(value, float):
        return f"{value:.12g}"
    plain = isinstance(value, str) and re.fullmatch(r"[\w./]([\w./ ~+()*^-]*[\w)])?", value) and value.lower() != "null"
    return str(value) if plain else json.dumps(value, ensure_ascii=not "".join(str(value).split()).isprintable())


def _listed(names: list[str]) -> str:
    """For a comment, which a line break in a name would end."""
    return listing(("".join(filter(str.isprintable, " ".join(name.split()))) for name in names), 8)


def _described(name: str, lower: bool) -> Keys:
    """A name such as body_mass_g gives a label and a unit."""
    parts = re.split(r"_|(?<=[^\W\d])\.(?=[^\W\d])|(?<=[a-z]{2})(?=[A-Z][a-z])", name)
    *words, last = [part for part in parts if part] or [name]
    unit = UNITS.get(last.lower()) if words else None
    words += [] if unit else [last]
    lower |= len(words) > 1
    label = " ".join(word.lower() if lower and word.istitle() and len(word) > 1 else word for word in words)
    return {"label": label, "unit": unit} if unit else {"label": label}
