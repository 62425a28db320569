"""What the writers have in common, above all those of Word, LaTeX and Excel."""

import os
import re
import unicodedata
from collections.abc import Callable
from datetime import UTC, datetime
from itertools import groupby
from urllib.parse import quote

from reportgen.document.blocks import Table
from reportgen.errors import InputError

# Zip files can hold no date outside these.
FIRST_DATE, LAST_DATE = datetime(1980, 1, 1, tzinfo=UTC), datetime(2107, 12, 31, tzinfo=UTC)
_BREAKS = re.compile("[\t-\r\x85\u2028\u2029]+")
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\ud800-\udfff\ufeff\ufffe\uffff]")


def printable(text: str) -> str:
    """One line with composed accents and no control characters, which XML and TeX both forbid."""
    return unicodedata.normalize("NFC", _UNPRINTABLE.sub("", _BREAKS.sub(" ", text)))


def quoted(link: str) -> str:
    return quote(printable(link), safe="%/:?#&=@+,;")


def file_date() -> datetime:
    """The date stamped inside a file. It is never the clock's, so that a rebuild gives the same bytes."""
    epoch = os.environ.get("SOURCE_DATE_EPOCH") or "0"
    if not epoch.isdecimal():
        raise InputError(
            f"SOURCE_DATE_EPOCH is '{epoch}'. Set it to a whole number of seconds since 1970, or unset it."
        )
    return max(FIRST_DATE, datetime.fromtimestamp(min(int(epoch), LAST_DATE.timestamp()), UTC))


def header_groups(table: Table) -> list[tuple[str, range]]:
    """Each spanning header with its columns, and "" for a column under none. Empty if the table has no such row."""
    if not any(column.group for column in table.columns):
        return []
    groups: list[tuple[str, range]] = []
    for name, members in groupby(range(len(table.columns)), key=lambda index: table.columns[index].group):
        indexes = list(members)
        groups += [(name, range(indexes[0], indexes[-1] + 1))] if name else [("", range(i, i + 1)) for i in indexes]
    return groups


def header_words(table: Table, measure: Callable[[str], float]) -> list[float]:
    """The width that each column needs for no word of its header, or of the header that spans it, to break."""

    def longest(text: str) -> float:
        return max(map(measure, text.split(" ")))

    shares = {place: longest(name) / len(places) for name, places in header_groups(table) for place in places}
    headers = (f"{column.header} {column.below}" for column in table.columns)
    return [max(longest(header), shares.get(place, 0)) for place, header in enumerate(headers)]


def has_second_header(table: Table) -> bool:
    """Its headers then hang from the top, so that their first lines stay level however the second ones wrap."""
    return any(column.below for column in table.columns)


def first_summary(table: Table) -> int | None:
    return next((index for index, row in enumerate(table.rows) if row.role == "summary"), None)
