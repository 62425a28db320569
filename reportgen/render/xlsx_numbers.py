"""Excel number formats that show a full-precision value as the report prints it."""

import math
import re

from reportgen.document.blocks import Look

GENERAL = "General"


class Exact(float):
    """XlsxWriter formats numbers to 16 digits, and a double needs up to 17."""

    def __format__(self, _: str) -> str:
        return repr(float(self)).upper()


def number_formats(text: str, values: tuple[float, ...], look: Look, stars: int = 0) -> list[str]:
    """A format for each of the numbers printed in `text`, leaving room for `stars` stars so that decimals line up."""
    point, group = re.escape(look.decimal_mark), re.escape(look.group_mark)
    number = rf"(?=(?:{point})?\d)(?P<whole>(?:\d+(?:{group}\d{{3}})*)?)(?:{point}(?P<fraction>\d+))?"
    pattern = rf"(?P<before>[^\d\s(\[;]*?\s?){number}(?P<power>[eE][-−+]?\d+|\s?×\s?10\S*)?(?P<after>\s?[%€£$]?[*†‡]*)"
    printed = list(re.finditer(pattern, text))
    if len(printed) != len(values):
        return [GENERAL] * len(values)
    return [_format(match, value, stars) for match, value in zip(printed, values, strict=True)]


def _format(printed: re.Match[str], value: float, stars: int) -> str:
    whole, fraction, before, after = printed["whole"], printed["fraction"] or "", printed["before"], printed["after"]
    decimals = "." + "0" * len(fraction) if fraction else ""
    tail = _literal(after) + "_*" * (stars - after.count("*"))
    if printed["power"]:
        return f"0{decimals}E+00{tail}"
    digits = ("" if not whole else "0" if whole.isdecimal() else "#,##0") + decimals
    shown = float(re.sub(r"\D", "", whole) + "." + fraction)
    if (bound := before.strip()) in ("<", ">"):
        limit = f"{shown:.{len(fraction)}f}"
        return f"[{bound}{limit}]{_literal(before + (limit if whole else limit[1:]))}{tail};{digits}{tail}"
    if not math.isclose(abs(value), shown, abs_tol=10.0 ** -len(fraction), rel_tol=0.05):
        return GENERAL  # printed in other units, as in "1.2 million"
    body = _literal("".join(re.findall("[$¢-¥₠-₿]", before))) + digits + tail
    return f"+{body};-{body}" if "+" in before else body


def _literal(text: str) -> str:
    # Quoted, a percent sign does not multiply by 100.
    return f'"{text}"' if text else ""
