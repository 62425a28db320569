"""What single values mean: markers of missing data, and first impressions of a cell."""

import re

import pandas as pd

# Missing in any column: only programs write these.
ALWAYS_MISSING = (
    *("", "NaN", "nan", "NaT", "<NA>", "NULL", "null", "\\N"),
    *("#N/A", "#NV", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#NULL!"),
)
# Missing among numbers and dates, in any case. Among words each might be a category.
USUALLY_MISSING = (
    *("na", "n/a", "n.a.", "nan", "null", "none", "missing"),
    *(".", "..", "...", "…", "-", "--", "–", "—", "?", ":"),
)
EUROSTAT_FLAGS = "[bcdefinprsuz]{1,4}"  # as in "16.6 b", a break in the series

_FIGURE = re.compile(rf"[-+−(\s$€£¥]*[.,]?\d[\d.,:/'’\s-]*([eE][-+]?\d+)?[\s%$€£)]*|(:|-?[\d.,]+) {EUROSTAT_FLAGS}")
_ISO_DATE = re.compile(r"\d{4}-\d\d(-\d\d([T ].+)?)?")


def is_figure(text: str) -> bool:
    """Whether a cell looks like a number or a date, which is enough to tell data from headings."""
    return len(text) < 60 and _FIGURE.fullmatch(text) is not None


def is_word(text: str) -> bool:
    return text not in ALWAYS_MISSING and text.lower() not in USUALLY_MISSING and not is_figure(text)


def number_text(number: float) -> str:
    return repr(float(number)).removesuffix(".0")


def quoted(text: str) -> str:
    """A cell's text, fit to stand in a one-line message."""
    return repr(text if len(text) <= 60 else text[:57] + "...")


def parse_moment(text: str) -> pd.Timestamp | None:
    """An ISO date typed in a config. Its clock time is kept and any zone is dropped."""
    if not _ISO_DATE.fullmatch(text.strip()):
        return None
    moment = pd.to_datetime(text.strip(), format="ISO8601", errors="coerce")
    return None if pd.isna(moment) else moment.tz_localize(None)
