"""Which group of a difference-in-differences is untreated, and which period is earlier.

The wrong choice reverses the sign, so it is known or asked, and never taken from the order of the levels.
"""

import re

from reportgen.config.variable import VariableConfig
from reportgen.design.columns import TRUTH, Coded, Column, categorical, level_text
from reportgen.errors import InputError

_UNTREATED = re.compile(
    r"(controls?|ctr?l|placebo|sham|comparison|(un|non ?|not |never )(treated|exposed)|no (treatment|intervention)"
    r"|kontroll(e|gruppe)|vergleichsgruppe|unbehandelt)( (group|arm|units?|sites?|states?))?"
)
_EARLIER = re.compile(r"(before|pre|prä|vor|vorher)( .*)?|baseline|pre(test|treatment|period)")
_DENIAL = re.compile(r"\b(no|not|non|without|ohne)\b")
_YEAR = re.compile(r"\b[^\W\d]*((?:19|20)\d\d)(-\d\d-\d\d.*)?(?!\d)")


def with_untreated(name: str, column: Column, spec: VariableConfig) -> VariableConfig:
    """The group's settings, with the untreated level as the reference."""
    levels = categorical(column)
    return _settled(name, levels, spec, _first_side(name, levels, _UNTREATED), "the untreated group")


def with_earlier(name: str, column: Column, spec: VariableConfig) -> VariableConfig:
    """The period's settings, with the earlier level as the reference."""
    levels = categorical(column)
    first = _first_side(name, levels, _EARLIER)
    if first is None and levels.levels != (0.0, 1.0) and not _says_yes_or_no(levels):
        first = _first_in_time(levels)
    return _settled(name, levels, spec, first, "the earlier period")


def _settled(name: str, levels: Coded, spec: VariableConfig, first: int | None, side: str) -> VariableConfig:
    if spec.reference or spec.order or len(levels.levels) != 2:
        return spec
    if first is None:
        one, other = levels.texts
        raise InputError(
            f"did can't tell whether '{one}' or '{other}' is {side} in '{name}', and the wrong choice would reverse "
            f"the sign. Under `variables`, name {side} as the reference: `{name}: {{reference: …}}`."
        )
    return spec.model_copy(update={"reference": level_text(levels.levels[first])}) if first else spec


def _words(text: str) -> str:
    return " ".join(re.findall(r"[^\W_]+", text.casefold()))


def _says_yes_or_no(levels: Coded) -> bool:
    return all(_words(text) in TRUTH for text in levels.texts)


def _first_side(name: str, levels: Coded, pattern: re.Pattern[str]) -> int | None:
    """The code of the level that a word marks, or the "no" of a flag."""
    words = [_words(text) for text in levels.texts]
    marked = [code for code, word in enumerate(words) if pattern.fullmatch(word)]
    if len(marked) == 1 and not any(_DENIAL.search(word) for word in words if word != words[marked[0]]):
        return marked[0]
    # In a column named `control` or `pre`, it may be the "yes" that marks the first side.
    parts = _words(name).split()
    if any(map(pattern.fullmatch, parts)) and not {"post", "after"} & set(parts):
        return None
    if _says_yes_or_no(levels):
        return next((code for code, word in enumerate(words) if not TRUTH[word]), None)
    return 0 if levels.levels == (0.0, 1.0) else None


def _first_in_time(levels: Coded) -> int | None:
    """Of plain numbers or dates, or of two texts that hold different years."""
    if not levels.labels and not isinstance(levels.levels[0], str):
        return levels.levels.index(min(levels.levels))
    times = [found[1] + (found[2] or "") for text in levels.texts if (found := _YEAR.search(text))]
    return times.index(min(times)) if len(set(times)) == 2 else None
