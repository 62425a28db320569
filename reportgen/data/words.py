"""A column of words: which of them mark a missing value, and which are one level in different capitals."""

import re
from collections.abc import Sequence
from typing import Literal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from reportgen.data.categories import text_categories, tidied
from reportgen.data.context import ColumnContext
from reportgen.data.raw import Cells, among, matches
from reportgen.data.table import TypedColumn
from reportgen.data.values import ALWAYS_MISSING, quoted

_REGIONS = r"(?i)eu|europe|asia.*|emea|apac|latam"
_SHORT_WORDS = {"no", "ja", "si", "sí", "ok", "да", "of", "in", "on", "or", "to", "up", "de"}
_INITIALS = ({"m", "f"}, {"m", "w"}, {"m", "w", "d"}, {"y", "n"}, {"j", "n"}, {"t", "f"})
_GENOTYPE = re.compile(r"(?:([a-z])(?:/?\1)+[ /;_-]?)+")
_TOKEN = re.compile(r"[^\W_]+")
_ORDINAL = re.compile(r"\d+(st|nd|rd|th)")


def word_categories(cells: Cells, context: ColumnContext) -> TypedColumn:
    missing = _missing(cells, context)
    spellings = tidied(cells.texts.filter(~missing)).dictionary_encode()
    twins = _twins(spellings.dictionary)
    case = context.settings.case or (_case(twins, spellings.dictionary, context) if twins else "keep")
    if case is None and not context.forgives:  # in a batch, a doubtful spelling is a level of its own
        advice = context.either("case: merge", "they are one level", "case: keep", "they are two")
        doubtful = next((group for group in twins if not _is_restyled_word(group)), twins[0])
        cause = f"differs from {quoted(doubtful[0])} only in its capitals"
        context.refuse(cells, among(tidied(cells.texts), doubtful[1:2]), cause, advice)
    categories = text_categories(cells, missing, spellings, merge_case=case == "merge")
    if case == "merge":
        kept = set(categories.categories) if twins else set()
        merged = {name: tuple(sorted(set(group) - {name})) for group in twins for name in group if name in kept}
        return TypedColumn(categories, merged)
    if not twins or context.settings.case:
        return TypedColumn(categories)
    remark = (
        f"'{context.name}' keeps {quoted(twins[0][0])} and {quoted(twins[0][1])} apart. "
        f"If capitals mean nothing there, set {context.setting('case: merge')} under `variables`."
    )
    return TypedColumn(categories, remark=remark)


def _named_levels(context: ColumnContext) -> list[str]:
    return [*context.settings.order, *context.settings.levels, *context.settings.groups]


def _missing(cells: Cells, context: ColumnContext) -> np.ndarray:
    missing = among(cells.texts, ALWAYS_MISSING) | context.listed_as_missing(cells.texts)
    gaps, own = context.gaps(cells.texts), context.settings.missing
    for marker in cells.texts.filter(gaps & ~missing).unique().to_pylist():
        if own == () or marker.lower() == "none" or marker in _named_levels(context):
            continue
        found = among(cells.texts, [marker])
        if context.used_among_numbers(marker) and not (marker == "NA" and _are_codes(cells.texts.filter(~gaps))):
            missing |= found
        elif marker == "NA" and own is None and context.spec.missing != () and not context.forgives:
            advice = context.either("missing: [NA]", "it is missing", "missing: []", "it is a name")
            context.refuse(cells, found, "could mean a missing value or a name such as North America", advice)
    return missing


def _are_codes(texts: pa.Array) -> bool:
    """Whether NA would be at home among these, as North America or Namibia."""
    distinct = texts.unique()
    codes = matches(distinct, r"[A-Z][A-Z&-]{1,4}") & ~among(distinct, ["TRUE", "FALSE", "YES", "NO"])
    lacks_america = matches(distinct, _REGIONS).any() and not matches(distinct, r"(?i)(north )?americas?").any()
    return bool(2 * codes.sum() > len(distinct) or lacks_america)


def _twins(spellings: pa.Array) -> list[list[str]]:
    """The groups of spellings that differ only by case."""
    keys = pc.utf8_lower(spellings).dictionary_encode().indices.to_numpy()
    shared = np.bincount(keys)[keys] > 1
    groups: dict[int, list[str]] = {}
    for key, spelling in zip(keys[shared].tolist(), spellings.filter(shared).to_pylist(), strict=True):
        groups.setdefault(key, []).append(spelling)
    return sorted(map(sorted, groups.values()))


def _case(twins: list[list[str]], spellings: pa.Array, context: ColumnContext) -> Literal["keep", "merge"] | None:
    """One answer for the whole column, or None where only the author can say."""
    named = set(_named_levels(context))
    is_random = 3 * matches(spellings, r".*\p{Ll}\p{Lu}.*").sum() > len(spellings)
    if is_random or any(_case_tells_apart(group) or len(named.intersection(group)) > 1 for group in twins):
        return "keep"
    distinct = pc.utf8_lower(spellings).unique()
    if len(distinct) <= 3 and set(distinct.to_pylist()) in _INITIALS:
        return "merge"
    # Words vary in length, and codes don't.
    is_one_width = len(pc.utf8_length(distinct).unique()) == 1 and matches(distinct, r"\S+").all()
    if all(map(_is_restyled_word, twins)) and not (is_one_width and len(distinct) > 5):
        return "merge"
    return "keep" if context.kind == "identifier" else None


def _differing_tokens(group: Sequence[str]) -> list[set[str]]:
    return [set(tokens) for tokens in zip(*map(_TOKEN.findall, group), strict=False) if len(set(tokens)) > 1]


def _is_plain(token: str) -> bool:
    return token in (token.lower(), token.upper(), token.capitalize())


def _case_tells_apart(group: Sequence[str]) -> bool:
    """Genotypes, codes that mix letters with digits, and capitals that follow no style."""
    return _GENOTYPE.fullmatch(group[0].lower()) is not None or any(
        sum(not _is_plain(token) for token in tokens) > 1
        or any(re.search(r"\d", token) and not _ORDINAL.fullmatch(token.lower()) for token in tokens)
        for tokens in _differing_tokens(group)
    )


def _is_restyled_word(group: Sequence[str]) -> bool:
    tokens = set().union(*_differing_tokens(group))
    return all(map(_is_plain, tokens)) and any(len(token) > 2 or token.lower() in _SHORT_WORDS for token in tokens)
