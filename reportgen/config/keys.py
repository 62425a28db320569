"""Which keys and choices the schema allows at a place in a config."""

from collections.abc import Iterator
from functools import cache
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin

from reportgen.config.fields import ConfigSection
from reportgen.config.schema import Config

KeyPath = tuple[str | int, ...]


def keys_at(path: KeyPath) -> dict[str, object]:
    """The type of each key, where the path leads to a section."""
    return _fields(_type_at(path))


def choices_at(path: KeyPath) -> tuple[str, ...]:
    kind = _type_at(path)
    return tuple(map(str, get_args(kind))) if get_origin(kind) is Literal else ()


def homes_of(key: str) -> list[KeyPath]:
    """The sections that have this key."""
    return [path for path, _ in sections() if key in own_keys(path)]


def own_keys(path: KeyPath) -> list[str]:
    """Without those that `score` shares with `data`."""
    return [key for key in keys_at(path) if path[-1:] != ("score",) or key not in keys_at(("data",))]


def is_code(path: KeyPath) -> bool:
    own = path[-1:] in (("formula",), ("filter",), ("is",), ("holdout",), ("worth",))
    return own or bool({"derive", "instruments"} & set(path[:-1])) or ("what_if" in path and path[-1] == "rows")


def texts(value: object, path: KeyPath = ()) -> Iterator[tuple[KeyPath, str]]:
    """Every text in a config that is not yet validated, with its path."""
    if isinstance(value, dict | list):
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            yield from texts(item, (*path, key))
    elif isinstance(value, str):
        yield path, value


def sections(path: KeyPath = ()) -> Iterator[tuple[KeyPath, type[ConfigSection]]]:
    """Every section, parents first. In a path, 0 stands for any item and NAME for any of the user's own names."""
    kind = _type_at(path)
    if fields := _fields(kind):
        yield path, kind
    inner: dict[object, KeyPath] = {tuple: (0,), dict: ("NAME",)}
    for part in inner.get(get_origin(kind), tuple(fields)):
        yield from sections((*path, part))


@cache
def _fields(kind: object) -> dict[str, object]:
    return {field.alias or name: field.annotation for name, field in getattr(kind, "model_fields", {}).items()}


def _type_at(path: KeyPath) -> Any:
    kind: Any = Config
    for part in path:
        if get_origin(kind) is tuple:
            kind = get_args(kind)[0]
        elif get_origin(kind) is dict:
            kind = get_args(kind)[1]
        else:
            kind = _fields(kind).get(str(part))
        while get_origin(kind) in (Annotated, Union, UnionType):
            kind = next(option for option in get_args(kind) if option is not NoneType)
    return kind
