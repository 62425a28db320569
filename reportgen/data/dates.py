"""The usual spellings of dates."""

import re
from collections.abc import Callable
from contextlib import suppress
from datetime import date, timedelta
from functools import lru_cache, partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from reportgen.data.raw import MOMENT, SPAN, matches, span

USUAL_EARLIEST_YEAR = 1969  # the POSIX rule for two-digit years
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
_ZONE_HOURS = {
    "Z": 0, "UTC": 0, "GMT": 0, "WET": 0, "WEST": 1, "BST": 1, "CET": 1, "MEZ": 1, "CEST": 2, "MESZ": 2, "EET": 2,
    "EEST": 3, "JST": 9, "AEST": 10, "AEDT": 11, "EDT": -4, "EST": -5, "CDT": -5, "CST": -6, "MDT": -6, "MST": -7,
    "PDT": -7, "PST": -8,
}  # fmt: skip
_CLOCK = (
    r"(?i)^(?P<day>.*?)(?:(?:T|,? +|:)(?P<hour>\d\d?):(?P<minute>[0-5]\d)(?::(?P<second>[0-6]\d(?:\.\d+)?))?"
    rf" ?(?P<half>[ap]m)? ?(?P<zone>(?:{'|'.join(_ZONE_HOURS)})? ?(?:[-+]\d\d?(?::?\d\d)?)?))?$"
)
_NUMERIC_DAY = re.compile(r"(\d{1,4})([-/.]) ?(\d\d?)\2 ?(\d{1,4})")
_WEEKDAY = re.compile(r"^(mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? ")
_SPREADSHEET_EPOCHS = {"1900": np.datetime64("1899-12-30", "us"), "1904": np.datetime64("1904-01-01", "us")}


def might_be_dates(texts: pa.Array) -> np.ndarray:
    """A quick first look, which spares ordinary text the work of parsing."""
    numeric = r"\d{1,4}[-/.] ?\d\d?[-/.] ?\d\d.*|\d{4}[-/.]\d\d?[-/.]\d.*"
    return matches(texts, rf"(?i){numeric}|.{{0,16}}(?:{'|'.join(_MONTHS)}).{{0,9}}\d\d.*")


def readings(texts: pa.Array, periods: bool, earliest_year: int) -> tuple[dict[str, np.ndarray], np.ndarray]:
    """The texts' clock times under each order of day, month and year, and their offsets from UTC.

    `periods` lets a month or quarter be a date.
    """
    if matches(texts.drop_null(), r"\d{4}-\d\d-\d\d.*").all():
        with suppress(pa.ArrowInvalid):  # it refuses a zone
            moments = texts.cast(pa.timestamp("us")).to_numpy(zero_copy_only=False)
            return dict.fromkeys(ORDERS, moments), np.full(len(texts), "NaT", SPAN)
    day, hour, minute, second, half, zone = (part.fill_null("") for part in pc.extract_regex(texts, _CLOCK).flatten())
    clock = span(clock_seconds(hour, minute, second, half))
    days = {
        order: _each_distinct(day, partial(_day, order=order, periods=periods, earliest_year=earliest_year), MOMENT)
        for order in ORDERS
    }
    return {order: days[order] + clock for order in ORDERS}, _each_distinct(zone, _offset, SPAN)


def _each_distinct(texts: pa.Array, parse: Callable[[str], object], dtype: str) -> np.ndarray:
    distinct = texts.dictionary_encode()
    return np.array([parse(text) for text in distinct.dictionary.to_pylist()], dtype)[distinct.indices.to_numpy()]


def likely_orders(texts: pa.Array) -> tuple[str, ...]:
    """Nobody puts the month first in 01.02.2024, or a two-digit year first in 01/02/24."""
    return ("dmy",) if matches(texts, r"\d\d?\..*").all() else ("dmy", "mdy")


def is_serial(numbers: np.ndarray) -> np.ndarray:
    return (numbers >= 10_000) & (numbers < 100_000)


def from_numbers(numbers: np.ndarray, date_system: str) -> np.ndarray:
    """Numbers that are declared to be dates: years, 20240131, or a spreadsheet's count of days."""
    moments = np.full(len(numbers), "NaT", MOMENT)
    serial = is_serial(numbers)
    moments[serial] = _SPREADSHEET_EPOCHS[date_system] + np.round(numbers[serial] * 86_400).astype("timedelta64[s]")
    written = (numbers == np.floor(numbers)) & ~serial & (numbers >= 1000) & (numbers < 1e8)
    parse = partial(_day, order="ymd", periods=True, earliest_year=USUAL_EARLIEST_YEAR)
    moments[written] = _each_distinct(pa.array(numbers[written].astype(int)).cast(pa.string()), parse, MOMENT)
    return moments


def clock_seconds(hour: pa.Array, minute: pa.Array, second: pa.Array, half: pa.Array) -> np.ndarray:
    """`half` is am, pm or empty."""
    hours = digits_or_zero(hour)
    hours = np.where(matches(half, ""), hours, hours % 12 + 12 * matches(half, "(?i)pm"))
    return hours * 3600 + digits_or_zero(minute) * 60 + digits_or_zero(second)


def digits_or_zero(digits: pa.Array) -> np.ndarray:
    return pc.binary_join_element_wise("0", digits, "").cast(pa.float64()).to_numpy()


def _offset(zone: str) -> timedelta | None:
    if found := re.search(r"([-+])(\d\d??):?(\d\d)?$", zone):
        return timedelta(hours=int(found[2]), minutes=int(found[3] or 0)) * (-1 if found[1] == "-" else 1)
    return timedelta(hours=_ZONE_HOURS[zone.strip().upper()]) if zone.strip() else None


@lru_cache(1 << 16)  # each batch meets the same days again
def _day(text: str, order: str, periods: bool, earliest_year: int) -> date | None:
    fields = _numeric_fields(text, order) or _named_fields(text.lower(), periods)
    if not fields and periods:
        fields = _period_fields(text.upper())
    if not fields or len(fields["y"]) not in (2, 4) or len(fields["d"]) > 2:
        return None
    year = int(fields["y"])
    if len(fields["y"]) == 2:
        year = earliest_year + (year - earliest_year) % 100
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
    if week := re.fullmatch(r"(\d{4})[- ]?W(\d\d?)", text):  # an ISO week, as its Monday
        with suppress(ValueError):
            monday = date.fromisocalendar(int(week[1]), int(week[2]), 1)
            return {"y": str(monday.year), "m": str(monday.month), "d": str(monday.day)}
    for pattern in (
        r"(?P<y>\d{4})(?:[-/M]?(?P<m>\d\d)(?P<d>\d\d)?|[- ]?Q(?P<q>[1-4]))?",
        r"(?:(?P<m>\d\d?)[-/.]|Q(?P<q>[1-4])[-/ ]?)(?P<y>\d{4})",
    ):
        if found := re.fullmatch(pattern, text):
            month = found["m"] or str(3 * int(found["q"] or 1) - 2)
            return {"y": found["y"], "m": month, "d": found.groupdict().get("d") or "1"}
    return None
