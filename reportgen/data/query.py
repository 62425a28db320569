"""A query and the values of its parameters, made ready for SQLAlchemy."""

import re
from collections.abc import Collection, Mapping

from sqlalchemy import Connection, text

from reportgen.errors import InputError, listing, suggestion

_QUOTED_OR_COMMENT = re.compile(r"""'[^']*'|"[^"]*"|--[^\n]*|/\*.*?\*/""", re.DOTALL)
_PARAMETER = r"(?<![:\w\\]):(?P<parameter>\w+)\b"
_NUMBER = re.compile(r"[-+]?(?!0\d)(\d{1,18}(\.\d*)?|\.\d+)([eE][-+]?\d+)?")  # 007 is a code
_OPERAND = r"""(?:\w+\.)?(?P<name>\w+|"[^"]*"|\[[^\]]*\]|`[^`]*`)"""
_OPERATOR = r"[<>=!]+|\b(?:not\s+)?(?:like|glob|between(?:\s+\S+\s+and)?)"
_COMPARED_WITH_LEFT = re.compile(rf"(?:{_OPERAND})?\s*(?:{_OPERATOR})\s*$", re.IGNORECASE)
_COMPARED_WITH_RIGHT = re.compile(rf"\s*(?:[<>=!]+|(?:not\s+)?between\b)\s*(?:{_OPERAND}(?![\w(]))?", re.IGNORECASE)
_IN_LIST = re.compile(rf"(?:{_OPERAND})?\s*\b(?:not\s+)?in\s*\((?!\s*select\b)(?:[^()]*,)?\s*$", re.IGNORECASE)
_TEXT_COLUMNS = """
    select lower(field.name) from sqlite_master as item, pragma_table_info(item.name) as field
    where item.type = 'table' and item.rootpage > 0 and (field.type like '%char%' or field.type like '%text%')
"""


def checked_query(query: str, parameters: Mapping[str, str]) -> str:
    """One statement that uses just the parameters given, written so that SQLAlchemy finds them all and no others."""
    if ";" in _QUOTED_OR_COMMENT.sub(" ", query).rstrip("; \t\r\n"):
        raise InputError("data.query holds more than one statement. Keep only the SELECT.")
    # SQLAlchemy would take ':b' within a string or a comment for a parameter, and would miss :start::date.
    query = _QUOTED_OR_COMMENT.sub(lambda found: re.sub(r"(?<!\\):", r"\\:", found[0]), query)
    query = re.sub(rf"{_PARAMETER}(?=::)", r"(\g<0>)", query)
    used = list(text(query).compile().params)
    faults = [
        f"data.query uses :{name}, which has no value. Give it with --set {name}=VALUE."
        for name in used
        if name not in parameters
    ]
    if unused := [name for name in parameters if name not in used]:
        hint = suggestion(unused[0], used) or "Remove it."
        faults.append(f"--set gives {listing(unused)}, which data.query does not use. {hint}")
    if faults:
        raise InputError("\n".join(faults))
    return query


def with_sqlite_numbers(query: str, parameters: Mapping[str, str], connection: Connection) -> str:
    """SQLite converts a parameter to the type of a stored column, but beside a computed value any text outranks any
    number. A cast makes it compare as numbers both sum(amount) and the digits of strftime('%Y', day)."""
    text_columns = set(connection.exec_driver_sql(_TEXT_COLUMNS).scalars()) if parameters else set()

    def typed(found: re.Match[str]) -> str:
        value, before, after = parameters[found["parameter"]], query[: found.start()], query[found.end() :]
        number = f"cast({found[0]} as numeric)"
        if not _NUMBER.fullmatch(value) or before.rstrip().endswith("||") or after.lstrip().startswith("||"):
            return found[0]
        if comparison := _COMPARED_WITH_LEFT.search(before[-200:]) or _COMPARED_WITH_RIGHT.match(after):
            return found[0] if _is_among(comparison["name"], text_columns) else number
        if listed := _IN_LIST.search(before):  # a cast has no say in a list, so the list gets both forms
            return found[0] if _is_among(listed["name"], text_columns) else f"{found[0]}, {number}"
        return number

    return re.sub(_PARAMETER, typed, query)


def _is_among(name: str | None, names: Collection[str]) -> bool:
    return name is not None and name.strip('"[]`').lower() in names
