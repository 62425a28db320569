import re

import numpy as np
import pytest

from reportgen.wording.catalogue import Catalogue
from reportgen.wording.numbers import Numbers

EN, DE = (Numbers(Catalogue(language), language) for language in ("en", "de"))
DIGITS = str.maketrans("⁻⁰¹²³⁴⁵⁶⁷⁸⁹−", "-0123456789-")


def test_any_number_reads_back_and_never_looks_like_zero():
    rng = np.random.default_rng(1)
    for _ in range(3000):
        value, places = rng.normal() * 10.0 ** rng.integers(-12, 18), int(rng.integers(-2, 6))
        text = EN.fixed(value, places)
        assert not re.search(r"[a-z-]", text)
        read = float(text.replace(",", "").replace("×10", "e").translate(DIGITS))
        assert np.sign(read) == np.sign(value)
        assert abs(read - value) <= max(0.5001 * 10.0**-places, 1e-6 * abs(value))
        assert DE.fixed(value, places) == text.translate(str.maketrans(".,", ",."))


@pytest.mark.parametrize(
    ("value", "text"), [(0.0, "0"), (-0.0, "0"), (np.nan, "–"), (-1e-5, "−0.00001"), (2.5e-9, "2.5×10⁻⁹")]
)
def test_edge_values(value, text):
    assert EN.fixed(value, 3) == text


def test_p_values():
    apa = Numbers(Catalogue("en"), "en", "apa")
    assert [EN.p_value(p) for p in (0, 0.0004, 0.0312)] == ["< 0.001", "< 0.001", "0.031"]
    assert [apa.p_value(p) for p in (0.0004, 0.0312, 1)] == ["< .001", ".031", "1.000"]
    assert DE.p_value(0.0312) == "0,031"


@pytest.mark.parametrize(
    ("numbers", "value", "unit", "text"),
    [
        (EN, 1234.5, "USD", "$1,234.50"),
        (EN, -5, "EUR", "−€5"),
        (EN, 5, "CHF", "CHF 5"),
        (EN, 5, "GBP per hour", "£5 per hour"),
        (EN, 2.5, "1000 USD", "$2,500"),
        (EN, 2.6, "1,000 lb", "2,600 lb"),
        (EN, 5, "percent", "5%"),
        (EN, 1, "years", "1 year"),
        (EN, 2, "year", "2 years"),
        (EN, 2, "day", "2 days"),
        (EN, 2, "delivery", "2 deliveries"),
        (EN, 1, "calories", "1 calorie"),
        (EN, 2, "glass", "2 glasses"),
        (EN, 2, "square foot", "2 square feet"),
        (EN, 2, "hour per week", "2 hours per week"),
        (EN, 2, "per cent", "2 per cent"),
        (EN, 2, "mpg", "2 mpg"),
        (EN, 2, "min", "2 min"),
        (DE, 1234.5, None, "1.234,5"),
        (DE, 5, "%", "5 %"),
        (DE, 5, "Prozent", "5 %"),
        (DE, -5, "USD", "−5 $"),
        (DE, 2.5, "1.000 EUR", "2.500 €"),
        (DE, 2, "Schuljahr", "2 Schuljahre"),
        (DE, 1, "Stunden pro Woche", "1 Stunde pro Woche"),
        (DE, 2, "Meter", "2 Meter"),
    ],
)
def test_units(numbers, value, unit, text):
    assert numbers.exact(value, numbers.unit(unit)).replace("\u00a0", " ") == text


def test_a_declared_plural_wins():
    assert EN.exact(2, EN.unit("mouse", "mice")) == "2 mice"
