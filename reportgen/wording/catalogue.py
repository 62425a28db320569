"""Sentences by key, with named slots. A slot's value is never read as a pattern, so users' text stays text."""

import re
from collections.abc import Iterator, Mapping
from datetime import date
from functools import cache
from importlib.resources import files
from typing import Any

import yaml
from babel.dates import format_date

from reportgen.errors import InputError, listing, suggestion

TOKEN = re.compile(r"\\(.)|\{(\w+)([?}])|([\[\]|}])|([^\\{}\[\]|]+|.)", re.DOTALL)
# A pattern is a list of literal texts, ("slot", name), ("choice", name, this, that) and ("optional", pattern).
Pattern = list[Any]
HINT = "Write a slot as {name}, and put a backslash before a bracket or brace that is text."
MOST_BRACKETS = 100


@cache
def built_in(language: str) -> dict[str, str]:
    text = files("reportgen.templates").joinpath("wording", f"{language}.yaml").read_text(encoding="utf-8")
    # Every value is text, so the nodes serve as they are, in a third of the time.
    return dict(_flattened(yaml.compose(text, getattr(yaml, "CBaseLoader", yaml.BaseLoader))))


def _flattened(tree: Any, prefix: str = "") -> Iterator[tuple[str, str]]:
    for name, node in tree.value:
        key = prefix + name.value
        yield from _flattened(node, f"{key}.") if isinstance(node, yaml.MappingNode) else [(key, node.value)]


@cache
def parsed(text: str) -> Pattern:
    tokens = iter(TOKEN.findall(text))

    def until(*closers: str) -> tuple[Pattern, str]:
        pattern: Pattern = []
        for escaped, name, after, sign, literal in tokens:
            if sign and sign in closers:
                return pattern, sign
            if after == "?":
                this, closer = until("|", "}")
                pattern.append(("choice", name, this, until("}")[0] if closer == "|" else []))
            elif sign == "[":
                pattern.append(("optional", until("]")[0]))
            elif sign in ("]", "}") or literal == "{":
                raise InputError(f"a {sign or literal} has no partner. {HINT}")
            else:
                pattern.append(("slot", name) if name else escaped or sign or literal)
        if closers:
            raise InputError(f"a closing {closers[-1]} is missing. {HINT}")
        return pattern, ""

    return until()[0]


def slots_of(pattern: Pattern) -> set[str]:
    parts = [part for part in pattern if not isinstance(part, str)]
    inner = [slots_of(branch) for part in parts for branch in part[1:] if isinstance(branch, list)]
    return {part[1] for part in parts if part[0] != "optional"}.union(*inner)


def _filled(pattern: Pattern, slots: Mapping[str, object]) -> str:
    text = ""
    for part in pattern:
        if isinstance(part, str):
            text += part
        elif part[0] == "slot":
            text += str(slots[part[1]])
        elif part[0] == "choice":
            text += _filled(part[2] if slots[part[1]] else part[3], slots)
        elif all(slots[inner[1]] for inner in part[1] if not isinstance(inner, str) and inner[0] == "slot"):
            text += _filled(part[1], slots)
    return text


def capitalised(text: str) -> str:
    """A name such as pH, β, x_1 or log(x) keeps its case."""
    is_word = (
        re.match(r"[^\W\d_]+(?:[-' ,:]|\.?$)", text) and text.split()[0].islower() and not re.match(r"[α-ω]\b", text)
    )
    return text[0].upper() + text[1:] if is_word else text


class Catalogue:
    def __init__(self, language: str, template: str = "appendix", overrides: Mapping[str, str] | None = None) -> None:
        own = built_in(language)
        variant = {
            key.removeprefix(f"{template}_template."): text
            for key, text in own.items()
            if key.startswith(f"{template}_template.")
        }
        self.texts = own | variant
        self.common: dict[str, object] = {}  # slots that every sentence may use
        for key, text in (overrides or {}).items():
            self.texts[key.removeprefix(f"{template}_template.")] = text

    def phrase(self, key: str, /, **slots: object) -> str:
        return _filled(parsed(self.texts[key]), self.common | slots)

    def sentence(self, key: str, /, **slots: object) -> str:
        return capitalised(self.phrase(key, **slots).strip())

    def listed(self, key: str) -> list[str]:
        return self.phrase(key).split()

    def counted(self, count: int) -> str:
        """A small count as a word."""
        numerals = self.listed("grammar.numerals")
        return numerals[count] if count < len(numerals) else str(count)

    def either(self, items: list[str]) -> str:
        *first, last = items
        return self.phrase("grammar.either", first=", ".join(first), last=last) if first else last

    def joined(self, items: list[str], most: int = 8) -> str:
        if len(items) > most:
            return self.phrase("grammar.more", first=", ".join(items[: most - 1]), count=len(items) - most + 1)
        if len(items) < 2:
            return "".join(items)
        return self.phrase(
            "grammar.pair" if len(items) == 2 else "grammar.series", first=", ".join(items[:-1]), last=items[-1]
        )


def known_slots(key: str) -> set[str]:
    """Those that the key's sentence uses in any language or template."""
    key = key.partition("_template.")[2] or key
    forms = (key, f"brief_template.{key}", f"update_template.{key}")
    texts = (built_in(language).get(form, "") for language in ("en", "de") for form in forms)
    return set().union(*(slots_of(parsed(text)) for text in texts))


def is_retired(key: str, text: str) -> bool:
    """Whether a replacement is for a sentence of an earlier release that has gone or has lost a slot that it uses."""
    retired = built_in("retired")
    lost = retired.get(f"slots.{key}", "").split()
    return key in retired["keys"].split() or any(re.search(rf"\{{{slot}[?}}]", text) for slot in lost)


def check_override(key: str, text: str) -> None:
    if key not in built_in("en"):
        raise InputError(f"'{key}' is not a key of the wording. {suggestion(key, built_in('en'))}")
    if text.count("{") + text.count("[") > MOST_BRACKETS:
        raise InputError(f"a sentence may have at most {MOST_BRACKETS} slots and brackets. Shorten it.")
    if unknown := slots_of(parsed(text)) - (known := known_slots(key)) - {"confidence"}:
        raise InputError(
            f"this sentence has no slot {{{min(unknown)}}}. Its slots are: {listing(sorted(known), 20) or 'none'}."
        )
    if key == "number.date":
        try:
            format_date(date(2000, 1, 1), text, "en")
        except (AttributeError, KeyError, ValueError, NotImplementedError):
            raise InputError(f"'{text}' is not a date pattern. Use d, M and y, as in 'd MMM y'.") from None
