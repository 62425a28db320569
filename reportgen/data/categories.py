"""Categories in order, with the spellings of each merged."""

import unicodedata

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from reportgen.data.raw import Cells
from reportgen.data.zones import ZONED, in_zone, share_a_zone

_NO_THEN_YES = (("no", "yes"), ("n", "y"), ("false", "true"), ("nein", "ja"))


def fold(name: str) -> str:
    """What two spellings of one name have in common."""
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())


def text_categories(
    cells: Cells, missing: np.ndarray, spellings: pa.DictionaryArray, merge_case: bool
) -> pd.Categorical:
    """`spellings` holds the texts that are not missing, tidied."""
    spelling_of = spellings.indices.to_numpy()
    groups = (pc.utf8_lower(spellings.dictionary) if merge_case else spellings.dictionary).dictionary_encode()
    group_of, names = groups.indices.to_numpy(), spellings.dictionary
    if len(groups.dictionary) < len(names):
        uses = np.bincount(spelling_of, cells.counts()[~missing])
        # Ties go by the spelling itself, so that the order of rows never matters.
        commonest_first = np.lexsort((pc.rank(names).to_numpy(), -uses, group_of))
        names = names.take(commonest_first[np.unique(group_of[commonest_first], return_index=True)[1]])
    order = _order(names, cells.categorical)
    codes = np.full(len(cells.texts), -1, np.min_scalar_type(-len(names) - 2))  # as narrow as pandas would make it
    codes[~missing] = np.argsort(order)[group_of[spelling_of]]
    levels = pd.Index(names.take(order), dtype="str")
    return pd.Categorical.from_codes(codes.take(cells.codes), levels, cells.ordered, validate=False)


def value_categories(values: np.ndarray, in_order: bool = True) -> pd.Categorical:
    """Numbers or dates as categories. Dates become ISO text, which sorts as time does."""
    if values.dtype == ZONED:
        values = in_zone(values, None if share_a_zone([values]) else "UTC")
    codes, levels = pd.factorize(values + 0.0 if values.dtype.kind == "f" else values, sort=in_order)  # -0 is 0
    categories = pd.Index(levels)
    return pd.Categorical.from_codes(codes, categories if levels.dtype.kind == "f" else categories.astype("str"))


def tidied(texts: pa.Array) -> pa.Array:
    if not pc.all(pc.string_is_ascii(texts)).as_py():
        texts = pa.array([unicodedata.normalize("NFC", text) for text in texts.to_pylist()], pa.string())
    elif pc.all(pc.ascii_is_alnum(texts)).as_py():
        return texts
    return pc.replace_substring_regex(texts, r"[\s\p{Zs}]{2,}|[\t\r\n\x{a0}\x{202f}]", " ")


def _order(names: pa.Array, as_given: bool) -> np.ndarray:
    lowered = pc.utf8_lower(names)
    if len(lowered) == 2:
        pair = tuple(lowered.to_pylist())
        if pair in _NO_THEN_YES or pair[::-1] in _NO_THEN_YES:
            return np.array([0, 1] if pair in _NO_THEN_YES else [1, 0])
    if as_given:
        return np.arange(len(lowered))
    return pc.sort_indices(
        pa.table({"letters": _collation_keys(lowered), "accents": lowered, "case": names}),
        [("letters", "ascending"), ("accents", "ascending"), ("case", "descending")],
    ).to_numpy()


def _collation_keys(lowered: pa.Array) -> pa.Array:
    """As R sorts: spaces and punctuation, then symbols, then digits, then letters without regard to accents."""
    keys = lowered
    if not pc.all(pc.string_is_ascii(keys)).as_py():
        keys = pc.replace_substring_regex(pc.utf8_normalize(keys, "NFKD"), r"\p{Mn}", "")
        for letter, plain in (("ß", "ss"), ("ø", "o"), ("ł", "l"), ("đ", "d"), ("æ", "ae"), ("œ", "oe")):
            keys = pc.replace_substring(keys, letter, plain)
    keys = pc.replace_substring_regex(keys, r"\p{S}", "\x02\\0")
    return pc.replace_substring_regex(keys, r"[\p{P} ]", "\x01\\0")
