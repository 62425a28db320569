"""Numbers as people write them: either decimal mark, grouped digits, currencies, percents and accountants' signs."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from reportgen.data.raw import among, flags, matches

MARKS = {"point": ".", "comma": ","}
OPTIONS = r"(?:1?\d|20)(?:, ?(?:1?\d|20))*"  # the boxes that someone ticked
_CURRENCY = r"(?:[A-Z]{0,2}\p{Sc}|USD|EUR|GBP|CHF|JPY|CNY|INR|CAD|AUD|SEK|NOK|DKK|PLN|BRL|Fr\.|kr\.?|zł)"
_PARTS = (
    rf"^(?P<lead>[-+(]? ?)(?P<before>{_CURRENCY}?) *(?P<inner>[-(]?)(?P<digits>[.,]?\d(?:[\d.,' ]*[\d.,])?)"
    rf"(?P<exponent>(?:[eE][-+]?\d+)?)(?P<after> ?%| ?{_CURRENCY}| ?°[CF]?| [\pL/][\pL/.]*|)(?P<tail>[-)]?)$"
)
_EVIDENCE = 3000
# What stands before the currency, between it and the digits, and at the end.
_PLUS, _MINUS = ("||", "+||"), ("-||", "|-|", "||-", "(||)", "|(|)")


def _digits(mark: str) -> str:
    group = "[,' ]" if mark == "." else "[.' ]"
    whole = rf"\d*|[1-9]\d{{0,2}}(?:{group}\d{{3}})+"
    lakhs = r"|[1-9]\d?(?:,\d\d)+,\d{3}" if mark == "." else ""
    return rf"(?:{whole}{lakhs})(?:[{mark}]\d*)?"


@dataclass(frozen=True)
class Numerals:
    """Texts taken apart. Each array has one entry for each text."""

    digits: pa.Array
    exponents: pa.Array
    signs: np.ndarray
    symbols: pa.Array  # the currency, percent sign or unit
    fits: dict[str, np.ndarray]  # for each decimal mark, the texts that are numbers under it

    def only(self, mark: str) -> np.ndarray:
        return self.fits[mark] & ~self.fits[other_mark(mark)]

    def ambiguous(self, mark: str) -> np.ndarray:
        """The texts in which a mark could be the decimal mark or could group thousands."""
        return self.fits["."] & self.fits[","] & flags(pc.match_substring(self.digits, mark))

    def has_unit(self) -> np.ndarray:
        return ~matches(self.symbols, f"%|{_CURRENCY}|")

    def values(self, mark: str) -> np.ndarray:
        digits = self.digits
        for old, new in ((other_mark(mark), ""), (" ", ""), ("'", ""), (mark, ".")):
            digits = pc.replace_substring(digits, old, new)
        plain = pc.if_else(self.fits[mark], pc.binary_join_element_wise(digits, self.exponents, ""), None)
        return plain.cast(pa.float64()).to_numpy(zero_copy_only=False) * self.signs


def other_mark(mark: str) -> str:
    return "," if mark == "." else "."


def take_apart(texts: pa.Array) -> Numerals:
    if not pc.all(pc.string_is_ascii(texts)).as_py():
        # Normalising would make 102 of 10², so raised digits are spoilt first.
        texts = pc.utf8_normalize(pc.replace_substring_regex(texts, r"\p{No}", "^"), "NFKC")
        texts = pc.replace_substring(pc.replace_substring_regex(texts, "[−–]", "-"), "’", "'")
    if pc.any(pc.ends_with(texts, "-")).as_py():
        texts = pc.replace_substring_regex(texts, f"^({_CURRENCY}) *-$", r"\1 0")  # an accountant's zero
    # Capturing is slow, and one stray word should not put a column of bare numbers through it.
    is_bare = matches(texts, r"-?\d+(?:[.,]\d+)?")
    found = pc.extract_regex(pc.if_else(is_bare, None, texts), _PARTS)
    part = {field.name: array.fill_null("") for field, array in zip(found.type, found.flatten(), strict=True)}
    part["digits"] = pc.if_else(is_bare, pc.ascii_ltrim(texts, "-"), part["digits"])
    part["lead"] = pc.if_else(is_bare & flags(pc.starts_with(texts, "-")), "-", part["lead"])
    signing = pc.binary_join_element_wise(pc.utf8_rtrim(part["lead"], " "), part["inner"], part["tail"], "|")
    signed = (flags(found.is_valid()) | is_bare) & among(signing, _PLUS + _MINUS)
    return Numerals(
        digits=part["digits"],
        exponents=part["exponent"],
        signs=np.where(among(signing, _MINUS), -1.0, 1.0),
        symbols=pc.binary_join_element_wise(part["before"], pc.utf8_ltrim(part["after"], " "), ""),
        fits={mark: signed & matches(part["digits"], _digits(mark)) for mark in ".,"},
    )


def plain_numbers(texts: pa.Array, missing: np.ndarray) -> np.ndarray | None:
    """The values, if every text is written as a program would write it."""
    try:
        return pc.if_else(missing, None, texts).cast(pa.float64()).to_numpy(zero_copy_only=False)
    except pa.ArrowInvalid:
        return None


def marks_seen(texts: pa.Array) -> frozenset[str]:
    """The decimal marks of those texts that can be read in only one way."""
    numerals = take_apart(texts.filter(matches(texts, r".{0,30}\d[.,]\d.{0,30}")).unique()[:_EVIDENCE])
    marks = frozenset(mark for mark in ".," if numerals.only(mark).any())
    with_comma = numerals.digits.filter(numerals.only(","))
    if matches(with_comma, OPTIONS).all():
        pairs = [tuple(map(int, text.split(","))) for text in with_comma.to_pylist()]
        if all(0 < first < second for first, second in pairs) and any(second != 5 for _, second in pairs):
            return marks - {","}
    return marks
