"""Sentences by key, with named slots. A slot's value is never read as a pattern, so users' text stays text."""

import re
from collections.abc import Iterator, Mapping
from functools import cache
from importlib.resources import files
from typing import Any

import yaml

from reportgen.errors import InputError, listing, suggestion

TOKEN = re.compile(r"\\(.)|\{(\w+)([?}])|([\[\]|}])|([^\\{}\[\]|]+|.)", re.DOTALL)
# A pattern is a list of literal texts, ("slot", name), ("choice", name, this, that) and ("optional", pattern).
Pattern = list[Any]


@cache
def built_in(language: str) -> dict[str, str]:
    text = files("reportgen.templates").joinpath("wording", f"{language}.yaml").read_text(encoding="utf-8")
    return dict(_flattened(yaml.load(text, getattr(yaml, "CBaseLoader", yaml.BaseLoader))))


def _flattened(tree: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, str]]:
    for key, value in tree.items():
        yield from _flattened(value, f"{prefix}{key}.") if isinstance(value, dict) else [(prefix + key, value)]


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
            else:
                pattern.append(("slot", name) if name else escaped or sign or literal)
        if closers:
            raise InputError(f"a closing {closers[-1]} is missing. Write a literal bracket as \\[ or \\{{.")
        return pattern, ""

    return until()[0]


def slots_of(pattern: Pattern) -> set[str]:
    parts = [part for part in pattern if not isinstance(part, str)]
    inner = [slots_of(branch) for part in parts for branch in part[1:] if isinstance(branch, list)]
    return {part[1] for part in parts if part[0] != "optional"}.union(*inner)


def _filled(pattern: Pattern, slots: Mapping[str, Any]) -> str:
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
    """A name such as pH, x_1 or log(x) keeps its case."""
    return (
        text[0].upper() + text[1:]
        if re.match(r"[^\W\d_]+(?:[-' ,:]|\.?$)", text) and text.split()[0].islower()
        else text
    )


class Catalogue:
    def __init__(self, language: str, template: str = "appendix", overrides: Mapping[str, str] | None = None) -> None:
        own = built_in(language)
        variant = {
            key.removeprefix(f"{template}_template."): text
            for key, text in own.items()
            if key.startswith(f"{template}_template.")
        }
        self.texts = own | variant
        for key, text in (overrides or {}).items():
            self.texts[key.removeprefix(f"{template}_template.")] = text

    def phrase(self, key: str, /, **slots: Any) -> str:
        return _filled(parsed(self.texts[key]), slots)

    def sentence(self, key: str, /, **slots: Any) -> str:
        return capitalised(self.phrase(key, **slots).strip())

    def joined(self, items: list[str], most: int = 8) -> str:
        if len(items) > most:
            return self.phrase("grammar.more", first=", ".join(items[: most - 1]), count=len(items) - most + 1)
        if len(items) < 2:
            return "".join(items)
        return self.phrase(
            "grammar.pair" if len(items) == 2 else "grammar.series", first=", ".join(items[:-1]), last=items[-1]
        )


def check_override(language: str, key: str, text: str) -> None:
    own = built_in(language)
    if key not in own or key.startswith("grammar.plural_label"):
        raise InputError(f"'{key}' is not a key of the wording. {suggestion(key, own)}")
    known = slots_of(parsed(own[key])) | slots_of(parsed(built_in("en")[key]))
    if unknown := slots_of(parsed(text)) - known:
        raise InputError(
            f"this sentence has no slot {{{min(unknown)}}}. Its slots are: {listing(sorted(known)) or 'none'}."
        )
