"""What is wrong with a config, in the user's terms."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from pydantic import ValidationError

from reportgen.config.keys import KeyPath, choices_at, homes_of, keys_at
from reportgen.errors import suggestion

MAX_LISTED = 50
QUOTE = "Put the whole value in quotes."
NO_BREAK = "this line has a no-break space, as text pasted from a web page does. Retype its spaces."
WANTED = {
    **dict.fromkeys(("model_type", "dict_type"), "lines of 'key: value', with a space after each colon"),
    **dict.fromkeys(("int_type", "int_parsing", "int_from_float", "int_parsing_size"), "a whole number, such as 12"),
    **dict.fromkeys(("float_type", "float_parsing", "finite_number"), "a plain number, such as 2.5"),
    **dict.fromkeys(("bool_type", "bool_parsing"), "true or false"),
    "tuple_type": "a list, with '- ' before each item",
    "string_type": "one value, in quotes if it has brackets or a colon",
    "path_type": "a file's path",
    "string_pattern_mismatch": 'a colour of six hex digits in quotes, such as "#1a2b3c"',
    "greater_than": "a number above {gt:g}",
    "greater_than_equal": "a number of {ge:g} or more",
    "less_than": "a number below {lt:g}",
    "less_than_equal": "a number of {le:g} or less",
    "string_too_long": "at most {max_length} characters",
    "string_too_short": "some text",
    "too_long": "at most {max_length} items",
    "too_short": "at least one item",
}
EXAMPLES = {"data": "data: wages.csv", "models": "models: [{formula: y ~ x}]", "formula": "formula: y ~ x"}


@dataclass(frozen=True)
class Mistake:
    path: KeyPath
    message: str
    line: int | None = None  # by default, the line of the path


def explain(failure: ValidationError) -> Iterator[Mistake]:
    errors = failure.errors(include_url=False)
    paths = [tuple(part for part in error["loc"] if part != "[key]") for error in errors]
    unknown = [path for path, error in zip(paths, errors, strict=True) if error["type"] == "extra_forbidden"]
    guesses = {path: _unknown_key(path) for path in unknown[:MAX_LISTED]}
    for path, error in zip(paths, errors, strict=True):
        # A misspelt key is also a missing one, and a list of bad items is also an empty one: say each once.
        if error["type"] == "too_short" and error["input"]:
            continue
        if error["type"] == "missing" and any(
            other[:-1] == path[:-1] and f"'{path[-1]}'?" in guess for other, guess in guesses.items()
        ):
            continue
        yield Mistake(path, _message(path, error))


def _message(path: KeyPath, error: Mapping[str, Any]) -> str:
    given, context = error["input"], error.get("ctx", {})
    match error["type"]:
        case "value_error":
            return str(context["error"])
        case "extra_forbidden" if "\xa0" in str(path[-1]):
            return NO_BREAK
        case "extra_forbidden" if given is None and " " in str(path[-1]):
            return f"{_shown(path[-1])} is not a key. If it follows a comma, it was cut from a value. {QUOTE}"
        case "extra_forbidden" | "invalid_key":
            return f"{_shown(path[-1])} is not a key here. {_unknown_key(path)}"
        case "missing":
            example = f", as in '{EXAMPLES[key]}'" if (key := str(path[-1])) in EXAMPLES else ""
            return f"'{key}' is required and has no value. Add it{example}."
        case "literal_error":
            return f"{_shown(given)} is not one of the choices. {suggestion(str(given)[:60], choices_at(path))}"
        case _ if given is None:
            return "this has no value. Give it one or remove it. Inside { }, a value with a comma needs quotes."
        case "model_type" if path[:1] == ("models",) and len(path) == 2 and isinstance(given, str):
            return f"a model is a set of keys. Write '- formula: {given[:60]}'."
        case kind if kind in WANTED:
            return f"found {_shown(given)}. Write {WANTED[kind].format(**context)}."
    return f"{_shown(given)} can't be used here. {error['msg']}."


def _unknown_key(path: KeyPath) -> str:
    key, allowed = str(path[-1])[:60], keys_at(path[:-1])
    guess = suggestion(key, allowed)
    if homes := homes_of(key):
        nearest = max(homes, key=lambda home: home[:1] == path[:1])
        where = "under " + ".".join(map(str, nearest)).replace(".0", "[…]") if nearest else "at the top, not indented"
        if f"'{key}s'" not in guess and f"'{key[:-1]}'" not in guess:
            return f"It belongs {where}."
    if key.partition(":")[0] in allowed:
        return "Put a space after the colon."
    return guess


def _shown(value: object) -> str:
    if isinstance(value, dict):
        return "a set of keys"
    if isinstance(value, list | tuple):
        return f"a list of {len(value)}" if value else "an empty list"
    text = str(value)
    if len(text) > 60:
        return f"'{text[:60]}…'"
    return f"'{text}'" if text else "nothing"
