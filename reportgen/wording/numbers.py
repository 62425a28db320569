"""One formatter for every number. Digits follow the uncertainty, and nothing prints as 0.000, -0.00 or 1e-05."""

import math
import re
from dataclasses import dataclass

from babel.numbers import get_currency_symbol, get_decimal_symbol, get_group_symbol, is_currency

from reportgen.models.estimate import Estimate, JointTest
from reportgen.wording.catalogue import Catalogue

MINUS = "−"
SUPERSCRIPTS = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")
MOST_DIGITS = 6


@dataclass(frozen=True)
class Unit:
    """How an amount is written. A value of 2.6 in "1000 lb" has the multiple 1000 and reads as 2,600 lb."""

    singular: str = ""
    plural: str = ""
    symbol: str = ""  # of a currency
    multiple: float = 1.0
    is_word: bool = False
    grouping: bool = True
    is_points: bool = False
    is_chance: bool = False

    @property
    def name(self) -> str:
        return " ".join(f"{self.symbol} {self.plural}".split())


PLAIN, PERCENT, POINTS = Unit(), Unit("%", "%"), Unit(is_points=True)
CHANCE = Unit("%", "%", multiple=100, is_chance=True)
SCALES = {12: "number.trillion", 9: "number.billion", 6: "number.million"}


def places_for(value: float, digits: int) -> int:
    """The decimal places that show this many significant digits. Negative places round to tens, hundreds and so on."""
    return digits - 1 - math.floor(math.log10(abs(value))) if value and math.isfinite(value) else 0


def places_of(estimate: Estimate) -> int:
    """Two significant digits of the interval's width, within what the estimate can bear."""
    width, size = estimate.high - estimate.low, abs(estimate.value)
    if not width > 1e-9 * size or not math.isfinite(width):
        return places_for(size, 2 if estimate.unbounded else 4)
    places = places_for(width, 2)
    if places < 0:
        places = min(places + 1, 0)
    return min(places, places_for(size, MOST_DIGITS + 2)) if size > width else places


def effect_places(estimate: Estimate, least: int | None = None, precise: bool = False) -> tuple[int, int]:
    """For a difference and for the ends of its interval. It keeps two digits, unless it is lost in that interval."""
    places = places_of(estimate)
    # A very narrow interval does not make a fourth digit worth reading, so long as its ends stay apart.
    places = min(places, max(places_for(estimate.value, 3), places - 1))
    negligible = abs(estimate.value) < (estimate.high - estimate.low) / 10 and not precise
    own = max(places, places_for(estimate.value, 1 if negligible else 2), places if least is None else least)
    return own, min(own, places + 1)


def level_places(estimate: Estimate) -> int:
    """For a predicted value, whose size matters as well as its distance from zero."""
    return max(
        places_of(estimate), min(places_for(estimate.value, 3), places_of(estimate) + 1), places_for(estimate.value, 2)
    )


class Numbers:
    def __init__(self, words: Catalogue, language: str, style: str = "plain") -> None:
        self.words, self.language, self.style = words, language, style
        self.decimal_mark, self.group_mark = get_decimal_symbol(language), get_group_symbol(language)
        self._marks = str.maketrans({".": self.decimal_mark, ",": self.group_mark, "-": MINUS})

    def fixed(self, value: float, places: int, *, signed: bool = False, grouping: bool = True) -> str:
        if math.isnan(value):
            return "–"
        if math.isinf(value):
            return "∞" if value > 0 else MINUS + "∞"
        if value and not round(value, places):
            places = places_for(value, 1)
        sign = "+" if signed and value else ""
        if value and not 1e-6 <= abs(value) < 1e15:
            digits = min(max(places - places_for(value, 1), 1), MOST_DIGITS)
            mantissa, exponent = f"{value:{sign}.{digits}e}".split("e")
            return f"{mantissa.translate(self._marks)}×10{str(int(exponent)).translate(SUPERSCRIPTS)}"
        text = f"{round(value, places) + 0.0:{sign}{',' * grouping}.{max(places, 0) if value else 0}f}"
        return text.translate(self._marks)

    def count(self, value: float) -> str:
        return self.fixed(value, 0)

    def significant(self, value: float, digits: int = 3) -> str:
        return self.fixed(value, max(places_for(value, digits), 0))

    def decimal(self, value: float, places: int) -> str:
        """With exactly these places, even if that leaves only zeros."""
        return self.fixed(value, places) if round(value, places) else "0" + self.decimal_mark + "0" * places

    def bounded(self, value: float, places: int = 3) -> str:
        """A number that can't exceed 1, which APA style writes with no leading zero."""
        text = self.decimal(value, places)
        return re.sub(r"^(−?)0(?=\D)", r"\1", text) if self.style == "apa" else text

    def p_value(self, p: float) -> str:
        if math.isnan(p):
            return "–"
        if p < 0.001:
            return self.words.phrase("number.less_than", number=self.bounded(0.001))
        if p >= 0.995 and self.style == "medical":
            return self.words.phrase("number.more_than", number=self.bounded(0.99, 2))
        # Medical journals give two places, unless the third tells on which side of a usual threshold it lies.
        return self.bounded(p, 2 if self.style == "medical" and p >= 0.01 and round(p, 2) != 0.05 else 3)

    def p_phrase(self, p: float) -> str:
        return self.words.phrase(
            "test.p_small" if p < 0.001 else "test.p",
            value=self.p_value(max(p, 0.001)) if p < 0.995 else self.bounded(p, 2),
        )

    def degrees(self, df: float) -> str:
        return self.fixed(df, 1 if df % 1 and df < 100 else 0, grouping=False)

    def test(self, test: JointTest | None) -> str:
        if test is None or not self.words.texts["test.f"]:
            return ""
        p = self.p_phrase(test.p_value)
        slots = {
            "df": test.df,
            "statistic": self.fixed(test.statistic, 2 if test.statistic < 100 or self.style == "apa" else 0),
            "p": p,
        }
        if math.isfinite(test.df_denominator):
            return self.words.phrase("test.f", df_denominator=self.degrees(test.df_denominator), **slots)
        return self.words.phrase("test.chi_squared", **slots)

    def share(self, value: float) -> str:
        return self.amount(
            100 * value, 0 if 0.1 <= value <= 0.99 or value == 1 else max(places_for(100 * value, 2), 1), PERCENT
        )

    def amount(
        self, value: float, places: int, unit: Unit, *, signed: bool = False, bare: bool = False, spoken: bool = False
    ) -> str:
        """A number with its unit. `bare` leaves off a unit that is a word, and `spoken` allows "8 billion"."""
        value, places = value * unit.multiple, places - round(math.log10(unit.multiple))
        if unit.symbol and places == 1:
            places = 2
        if unit.is_chance and (0 < value < 0.01 or 99.99 < value < 100):
            bound = self.amount(0.01 if value < 1 else 99.99, 2, PERCENT)
            return self.words.phrase("number.less_than" if value < 1 else "number.more_than", number=bound)
        if unit.is_chance:  # and a near certainty does not round to 100%
            places = max(min(places, max(2, places_for(value, 2))), places_for(100 - value, 1) if value < 100 else 0)
        text = self.fixed(value, places, signed=signed, grouping=unit.grouping)
        if spoken and (power := next((power for power in SCALES if 10**power <= abs(value) < 1e15), 0)):
            short = f"{round(value, places) / 10**power:{'+' * signed}.4g}"
            if math.isclose(float(short) * 10**power, round(value, places)):
                text = self.words.phrase(SCALES[power], number=short.translate(self._marks))
        one = text.lstrip("+" + MINUS) == "1"
        if unit.symbol:
            digits = text.lstrip("+" + MINUS)
            text = text[: -len(digits)] + self.money(unit.symbol, digits)
        if unit.plural == "%":
            return self.words.phrase("number.percent", number=text)
        if unit.is_points and not bare:
            return self.words.phrase("number.points", number=text, one=one)
        if bare or not unit.plural:
            return text
        return self.words.phrase("number.with_unit", number=text, unit=unit.singular if one else unit.plural)

    def exact(self, value: float, unit: Unit, most_places: int | None = None, *, bare: bool = False) -> str:
        """A chosen value, with no more places than it needs."""
        most = places_for(value, 10) if most_places is None else most_places
        start = min(round(math.log10(unit.multiple)), most)
        places = next((p for p in range(start, most) if round(value, p) == round(value, most)), most)
        return self.amount(round(value, most), places, unit, bare=bare, spoken=True)

    def money(self, symbol: str, number: str) -> str:
        return self.words.phrase("number.money", symbol=symbol, number=number, code=symbol.isalpha())

    def unit(self, text: str | None, plural: str | None = None) -> Unit:
        thousands = f"1(?:{re.escape(self.group_mark)}000)+"
        found = re.fullmatch(rf"(?:(10+|{thousands})\s+)?(\S*)\s*(.*)", (text or "").strip(), re.DOTALL)
        assert found
        multiple, first, rest = float((found[1] or "1").replace(self.group_mark, "")), found[2], found[3]
        if first in ("%", *self.words.listed("grammar.percent")) and not rest:
            return Unit("%", "%", multiple=multiple)
        if first in ("$", "€", "£", "¥") or (re.fullmatch("[A-Z]{3}", first) and is_currency(first)):
            return Unit(rest, rest, get_currency_symbol(first, self.language) if len(first) == 3 else first, multiple)
        words, links = [first, *rest.split()], self.words.listed("grammar.unit_links")
        head = next((index for index, word in enumerate(words) if word in links), len(words)) - 1
        name, noun = " ".join(words), words[head] if head >= 0 else ""
        is_word = bool(re.fullmatch(r"[^\W\d_]{3,}", noun) and re.search("[aeiouyäöü]", noun) and noun[1:].islower())
        is_word &= noun not in self.words.listed("grammar.symbols")
        if plural or not is_word:
            return Unit(name, plural or name, "", multiple, is_word)
        singular, plural = (" ".join([*words[:head], form, *words[head + 1 :]]) for form in self._forms(noun))
        return Unit(singular, plural, "", multiple, True)

    def _forms(self, noun: str) -> tuple[str, str]:
        """The singular and the plural, from either."""
        for one, _, many in (pair.partition(":") for pair in self.words.listed("grammar.plurals")):
            for ending in (ending for ending in (many, one) if noun.lower().endswith(ending)):
                stem = noun.lower().removesuffix(ending)
                return noun[0] + (stem + one)[1:], noun[0] + (stem + many)[1:]
        return noun, noun
