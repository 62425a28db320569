"""The usual spellings of dates. Times keep the clock as written; a zone is dropped."""

import re
from contextlib import suppress
from datetime import date

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from reportgen.data.raw import matches

MOMENT = "datetime64[us]"
ORDERS = ("dmy", "mdy", "ymd")
_MONTH_NAMES = (
    "january januar jänner", "february februar", "march märz mrz", "april", "may mai", "june juni", "july juli",
    "august", "september sept", "october oktober", "november", "december dezember",
)  # fmt: skip
_MONTHS = {
    spelling: number
    for number, names in enumerate(_MONTH_NAMES, 1)
    for name in names.split()
    for spelling in (name, name[:3])
}
_CLOCK = (
    r"(?i)^(?P<day>.*?)(?:(?:T|,? +|:)(?P<hour>\d\d?):(?P<minute>[0-5]\d)(?::(?P<second>[0-6]\d(?:\.\d+)?))?"
    r" ?(?P<half>[ap]m)? ?(?:Z|UTC|GMT|[-+]\d\d(?::?\d\d)?)?)?$"
)
_NUMERIC_DAY = re.compile(r"(\d{1,4})([-/.]) ?(\d\d?)\2 ?(\d{1,4})")
_WEEKDAY = re.compile(r"^(mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? ")
_SPREADSHEET_EPOCH = np.datetime64("1899-12-30", "us")


def might_be_dates(texts: pa.Array) -> np.ndarray:
    """A quick first look, which spares ordinary text the work of parsing."""
    numeric = r"\d{1,4}[-/.] ?\d\d?[-/.] ?\d\d.*|\d{4}[-/.]\d\d?[-/.]\d.*"
    return matches(texts, rf"(?i){numeric}|.{{0,16}}(?:{'|'.join(_MONTHS)}).{{0,9}}\d\d.*")


def readings(texts: pa.Array, periods: bool) -> dict[str, np.ndarray]:
    """The texts' moments under each order of day, month and year. `periods` lets a month or quarter be a date."""
    if matches(texts, r"\d{4}-\d\d-\d\d.*").all():
        with suppress(pa.ArrowInvalid):
            return dict.fromkeys(ORDERS, texts.cast(pa.timestamp("us")).to_numpy(zero_copy_only=False))
    days, hour, minute, second, half = (part.fill_null("") for part in pc.extract_regex(texts, _CLOCK).flatten())
    hours, half = _number(hour), pc.utf8_lower(half).to_numpy(zero_copy_only=False)
    hours = np.where(half == "", hours, hours % 12 + 12 * (half == "pm"))
    clock = np.round((hours * 3600 + _number(minute) * 60 + _number(second)) * 1e6).astype("timedelta64[us]")
    distinct = days.dictionary_encode()
    spellings = distinct.dictionary.to_pylist()
    return {
        order: np.array([_day(text, order, periods) for text in spellings], MOMENT)[distinct.indices.to_numpy()] + clock
        for order in ORDERS
    }


def likely_orders(texts: pa.Array) -> tuple[str, ...]:
    """Nobody puts the month first in 01.02.2024, or a two-digit year first in 01/02/24."""
    return ("dmy",) if matches(texts, r"\d\d?\..*").all() else ("dmy", "mdy")


def from_numbers(numbers: np.ndarray) -> np.ndarray:
    """Numbers that are declared to be dates: years, 20240131, or a spreadsheet's count of days."""
    moments = np.full(len(numbers), "NaT", MOMENT)
    serial = (numbers >= 10_000) & (numbers < 100_000)
    moments[serial] = _SPREADSHEET_EPOCH + np.round(numbers[serial] * 86_400).astype("timedelta64[s]")
    written = (numbers == np.floor(numbers)) & ~serial & (numbers >= 1000) & (numbers < 1e8)
    distinct, codes = np.unique(numbers[written], return_inverse=True)
    moments[written] = np.array([_day(f"{number:.0f}", "ymd", True) for number in distinct], MOMENT)[codes]
    return moments


def _number(digits: pa.Array) -> np.ndarray:
    return pc.binary_join_element_wise("0", digits, "").cast(pa.float64()).to_numpy()


def _day(text: str, order: str, periods: bool) -> date | None:
    fields = _numeric_fields(text, order) or _named_fields(text.lower(), periods)
    if not fields and periods:
        fields = _period_fields(text.upper())
    if not fields or len(fields["y"]) not in (2, 4) or len(fields["d"]) > 2:
        return None
    year = int(fields["y"])
    if len(fields["y"]) == 2:
        year += 2000 if year < 69 else 1900  # the POSIX rule
    try:
        return date(year, int(fields["m"]), int(fields["d"]))
    except ValueError:
        return None


def _numeric_fields(text: str, order: str) -> dict[str, str] | None:
    found = _NUMERIC_DAY.fullmatch(text)
    return found and dict(zip("ymd" if len(found[1]) == 4 else order, found.group(1, 3, 4), strict=True))


def _named_fields(text: str, periods: bool) -> dict[str, str] | None:
    text = re.sub(r"(?<=\d)(st|nd|rd|th)\b( of)?", "", _WEEKDAY.sub("", text))
    words, numbers = re.findall(r"[^\W\d]+", text), re.findall(r"\d+", text)
    if len(words) != 1 or words[0] not in _MONTHS:
        return None
    if len(numbers) == 1 and periods:
        numbers = ["1", *numbers]
    if len(numbers) != 2:
        return None
    day, year = reversed(numbers) if len(numbers[0]) == 4 else numbers
    return {"y": year, "m": str(_MONTHS[words[0]]), "d": day}


def _period_fields(text: str) -> dict[str, str] | None:
    for pattern in (
        r"(?P<y>\d{4})(?:[-/M]?(?P<m>\d\d)(?P<d>\d\d)?|[- ]?Q(?P<q>[1-4]))?",
        r"(?:(?P<m>\d\d?)[-/.]|Q(?P<q>[1-4])[-/ ]?)(?P<y>\d{4})",
    ):
        if found := re.fullmatch(pattern, text):
            month = found["m"] or str(3 * int(found["q"] or 1) - 2)
            return {"y": found["y"], "m": month, "d": found.groupdict().get("d") or "1"}
    return None
