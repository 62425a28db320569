"""Words in a formula whose meaning depends on the columns that the data turn out to have."""

import re
from collections.abc import Collection, Iterable, Mapping

from reportgen.config.model import ModelConfig
from reportgen.config.schema import Config
from reportgen.errors import InputError
from reportgen.syntax.formula import parse_formula
from reportgen.syntax.parser import TOKEN
from reportgen.syntax.tree import names, quote

_STATA = re.compile(r"(?:(?P<number>c)|i|ib(?P<base>\d+))\.(?P<column>.+)")
_BEFORE_A_VALUE = ("==", "!=", ",")


def spelled_out(config: Config, header: Collection[str]) -> Config:
    """With `.` as all other columns, and R's T and F as TRUE and FALSE unless a column has that name.

    A survey's weights become each model's.
    """
    columns = [*header, *config.data.derive]
    truths = {word[0]: word for word in ("TRUE", "FALSE") if word[0].casefold() not in map(str.casefold, columns)}

    survey, designed = config.data.survey, config.data.survey.columns if config.data.survey else ()

    def spelled(text: str, others: str = ".") -> str:
        def word(token: re.Match[str]) -> str:
            if token[0] in truths and text[: token.start()].rstrip().endswith(_BEFORE_A_VALUE):
                return truths[token[0]]
            return others if token[0] == "." else token[0]

        return TOKEN.sub(word, text)

    def model(spec: ModelConfig) -> ModelConfig:
        others = (
            " + ".join(
                map(
                    quote,
                    _other_columns(spec, (config.by or "", (spec.score and spec.score.id) or "", *designed), columns),
                )
            )
            or "."
        )
        keys = {"formula": spelled(spec.formula, f"({others})"), "filter": spec.filter and spelled(spec.filter)}
        what_if = (each.model_copy(update={"rows": each.rows and spelled(each.rows)}) for each in spec.what_if)
        asked = {"holdout": spec.holdout and spelled(spec.holdout), "what_if": tuple(what_if)}
        return spec.model_copy(update=keys | asked | ({"weights": survey.weights} if survey else {}))

    derive = {name: spelled(text) for name, text in config.data.derive.items()}
    data = config.data.model_copy(
        update={"derive": derive, "filter": config.data.filter and spelled(config.data.filter)}
    )
    return config.model_copy(update={"data": data, "models": tuple(map(model, config.models))})


def _other_columns(spec: ModelConfig, reserved: Iterable[str], columns: Iterable[str]) -> list[str]:
    """Those that have no other job in the model."""
    formula = parse_formula(spec.formula)
    employed = {*names(formula.outcome, *formula.times), *(set(spec.columns) - set(formula.predictors)), *reserved}
    taken = set(map(str.casefold, employed))
    typed = {name.casefold(): name for name in formula.predictors}  # so that `. - ID` removes the column `id`
    free = (name for name in columns if name.casefold() not in taken and "`" not in name)
    return list(dict.fromkeys(typed.get(name.casefold(), name) for name in free))


def refuse_stata(wanted: Mapping[str, str], header: Collection[str]) -> None:
    """`wanted` gives the place in the config that asks for each column."""
    known = set(map(str.casefold, header))
    for name, place in wanted.items():
        if (found := _STATA.fullmatch(name)) and name.casefold() not in known and found["column"].casefold() in known:
            column = quote(found["column"])
            ours = column if found["number"] else f"factor({column}) or C({column})"
            ours = f"relevel({column}, ref={found['base']})" if found["base"] else ours
            raise InputError(f"{place}: {name} is Stata's spelling. Write {ours}.")
