"""World, Euro area and the like, which statistical offices list among the countries that they sum."""

import re
from functools import cache

import numpy as np
import pyarrow as pa

from reportgen.data.raw import among, matches

_COUNTRY_COLUMN = re.compile(r"(?i)(countr(y|ies)|geo|entity|economy|land|ref.area)([ _.]?(name|code)| \(labels\))?")
# One of these shows that a table has groups at all: "High income" or "Europe" alone may be an ordinary category.
_SURE = (
    r"(?i:world|welt|(euro ?(area|zone|raum)|european union|europäische union|oecd)\b.*)"
    r"|(.*,)?(EU|EA)\d\d(_\d{4})?|WLD|OWID_WRL"
)
_LIKELY = (
    r"(?i:.*\b(world|income|countries|economies|small states|dividend|ibrd|ida|fragile|asia|europe|oceania|americas"
    r"|(north|south|latin|central) america|middle east|saharan|(north|east|west)(ern)? africa|southern africa)\b.*"
    r"|africa\b.*)|(.*,)?(EU|EA|EEA|EFTA|G7|G20)"
    # The World Bank's codes.
    r"|AF[EW]|ARB|CEB|CSS|EA[PRS]|EC[AS]|EMU|EUU|FCS|HIC|HPC|IB[DT]|ID[ABX]|INX|LAC|LCN|LDC|LIC|LM[CY]|LTE|MEA|MIC"
    r"|MNA|NAC|OED|OSS|PRE|PSS|PST|SAS|SS[AFT]|TE[AC]|TLA|TMN|TS[AS]|UMC"
)
_QUOTED = re.compile("'([^']*)'|\"([^\"]*)\"")
MOST_PLACES = 2000


def names_countries(name: str) -> bool:
    return _COUNTRY_COLUMN.fullmatch(name) is not None or "geo\\" in name.lower()


def aggregates(name: str, texts: pa.Array, row_filter: str) -> np.ndarray:
    """Which texts are groups in a column of countries. Those that the filter names are left to it."""
    places = texts.to_pylist() if len(texts) <= MOST_PLACES else []
    if not any(map(re.compile(_SURE).fullmatch, places)):
        return np.zeros(len(texts), bool)
    is_group = matches(texts, f"{_SURE}|{_LIKELY}")
    has_countries = (names_countries(name) and not is_group.all()) or among(texts, _countries()).sum() > 1
    return is_group & has_countries & ~among(texts, ["".join(quoted) for quoted in _QUOTED.findall(row_filter)])


@cache
def _countries() -> list[str]:
    from babel import Locale

    territories = (pair for language in ("en", "de") for pair in Locale(language).territories.items())
    return [text for code, name in territories if code.isalpha() and code not in ("EU", "EZ") for text in (code, name)]
