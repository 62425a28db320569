"""The base of every config section, and the kinds of value that several share."""

from collections.abc import Callable
from pathlib import Path
from typing import Annotated

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, ValidationInfo

from reportgen.errors import InputError
from reportgen.syntax.formula import parse_formula, parse_terms
from reportgen.syntax.parser import parse_expression


class ConfigSection(BaseModel):
    """A field's docstring is its entry in the JSON Schema and the config reference."""

    model_config = ConfigDict(
        frozen=True,
        extra="forbid",
        allow_inf_nan=False,
        coerce_numbers_to_str=True,
        use_attribute_docstrings=True,
        defer_build=True,
    )


def _parsed_by(parser: Callable[[str], object]) -> AfterValidator:
    def check(text: str) -> str:
        try:
            parser(text)
        except InputError as error:
            raise ValueError(str(error)) from None
        return text

    return AfterValidator(check)


def beside_config(path: Path, info: ValidationInfo) -> Path:
    return (info.context or {}).get("folder", Path()) / path.expanduser()


def _listed(value: object) -> object:
    return [value] if isinstance(value, str | int | float) else value


FormulaText = Annotated[str, _parsed_by(parse_formula)]
TermText = Annotated[str, _parsed_by(lambda text: parse_terms([text]))]
ExpressionText = Annotated[str, _parsed_by(parse_expression)]
RelativePath = Annotated[Path, AfterValidator(beside_config)]
# A data value stays as typed until its column's kind is known, so `no` and `010` can be levels.
Value = Annotated[str, BeforeValidator(lambda value: str(value) if isinstance(value, bool) else value)]
OneOrMore = BeforeValidator(_listed)
Names = Annotated[tuple[str, ...], OneOrMore]
