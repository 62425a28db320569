"""Folder names for groups that are safe and distinct on Linux, macOS and Windows."""

import hashlib
import re
import unicodedata
from collections import Counter
from collections.abc import Sequence

MAX_BYTES = 80
DEVICE = re.compile(r"(con|prn|aux|nul|(com|lpt)[0-9¹²³]) *(\.|$)", re.IGNORECASE)
OUR_FILES = re.compile(r"(index|report|results)\.\w+", re.IGNORECASE)
HASHED = re.compile(r".*--[0-9a-f]{12}", re.IGNORECASE)


def folder_names(values: Sequence[str]) -> dict[str, str]:
    """A plain value is its own name, unless another differs from it only by case or Unicode form.

    Any other gets a hash of itself after its safe part, so no name depends on the order of the values.
    """
    distinct = dict.fromkeys(values)
    spellings = Counter(map(_folded, distinct))
    return {
        value: value if _is_plain(value) and spellings[_folded(value)] == 1 else _hashed(value) for value in distinct
    }


def _folded(value: str) -> str:
    return unicodedata.normalize("NFKD", unicodedata.normalize("NFKD", value).upper().casefold())


def _safe_part(value: str) -> str:
    kept = "".join(sign if unicodedata.category(sign)[0] in "LMN" or sign in " ._-+,&()'" else "_" for sign in value)
    return kept.encode()[:MAX_BYTES].decode(errors="ignore").strip(" .")


def _is_plain(value: str) -> bool:
    reserved = DEVICE.match(value) or OUR_FILES.fullmatch(value) or HASHED.fullmatch(_folded(value))
    return bool(value) and value == _safe_part(value) and not reserved


def _hashed(value: str) -> str:
    stem = _safe_part(value).replace(".", "_").strip("_- ") or "group"
    return f"{stem}--{hashlib.sha256(value.encode(errors='surrogatepass')).hexdigest()[:12]}"
