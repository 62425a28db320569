"""One query, on a connection that cannot write, with credentials kept out of every message."""

import os
import re
import sqlite3
from collections.abc import Mapping
from pathlib import Path
from urllib.parse import quote, unquote

from sqlalchemy import URL, Engine, NullPool, TextClause, create_engine, event, make_url, text
from sqlalchemy.exc import ArgumentError, NoSuchModuleError, SQLAlchemyError

from reportgen.config.source import DataConfig
from reportgen.data.raw import from_objects
from reportgen.data.stored import Held
from reportgen.errors import InputError, listing, suggestion

CONNECT_SECONDS = 15
_REFERENCE = re.compile(r"\$\{(\w+)\}")
_WHOLE_VARIABLE = re.compile(r"\$?([A-Z_][A-Z0-9_]*)")
_QUOTED_OR_COMMENT = re.compile(r"""'[^']*'|"[^"]*"|--[^\n]*|/\*.*?\*/""", re.DOTALL)
_SECRET_KEY = re.compile(r"(?i)pass|pwd|secret|token|key|user|connect$")


def run_query(spec: DataConfig, parameters: Mapping[str, str]) -> Held:
    statement = _statement(spec.query or "", parameters)
    url = _address(spec.url.get_secret_value() if spec.url else "")
    is_sqlite = url.get_backend_name() == "sqlite"
    file = spec.folder / Path(url.database or "").expanduser()
    source = file.name if is_sqlite else f"{url.database or ''} ({url.get_backend_name()})".strip()
    place, advice = f"data.url: can't connect to {source}", "Check the address and credentials, and that it is running."
    try:
        with (_sqlite(file) if is_sqlite else _server(url)).connect() as connection:  # closing rolls back
            place, advice = f"data.query failed on {source}", "It must be one statement that only reads rows."
            result = connection.execute(statement, dict(parameters))
            names, rows = list(result.keys()), result.fetchall()
    except NoSuchModuleError:
        failure = f"data.url: '{url.drivername}' is not a kind of database that SQLAlchemy knows. Check the spelling."
    except ImportError as error:
        package = "reportgen[postgres]" if error.name == "psycopg" else error.name
        failure = f"data.url: the driver for {source} is not installed. Install {package}."
    except (SQLAlchemyError, ValueError, TypeError, OverflowError) as error:
        cause = " ".join(str(getattr(error, "orig", None) or error).split()).rstrip(".")
        failure = f"{place}: {_without_credentials(cause, url)}. {advice}"
    else:
        return Held(source, names, [from_objects([row[at] for row in rows]) for at in range(len(names))])
    raise InputError(failure)  # raised out here so that the driver's error, which may quote the URL, is not chained


def _statement(query: str, parameters: Mapping[str, str]) -> TextClause:
    # SQLAlchemy would take ':b' within a string or a comment for a parameter.
    statement = text(_QUOTED_OR_COMMENT.sub(lambda found: re.sub(r"(?<!\\):", r"\\:", found[0]), query))
    if ";" in _QUOTED_OR_COMMENT.sub(" ", query).rstrip("; \t\r\n"):
        raise InputError("data.query holds more than one statement. Keep only the SELECT.")
    used = list(statement.compile().params)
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
    return statement


def _address(template: str) -> URL:
    template = _WHOLE_VARIABLE.sub(r"${\1}", template) if _WHOLE_VARIABLE.fullmatch(template) else template.strip()
    if unset := [name for name in _REFERENCE.findall(template) if name not in os.environ]:
        raise InputError(f"data.url needs the environment variable {listing(unset)}, which is not set. Set it.")

    def value(reference: re.Match[str]) -> str:
        # A password may hold @ or /, which mean something in a URL.
        is_credential = "://" in template[: reference.start()] and "@" in template[reference.end() :]
        return quote(os.environ[reference[1]], safe="") if is_credential else os.environ[reference[1]]

    try:
        url = make_url(_REFERENCE.sub(value, template))
    except (ArgumentError, ValueError):
        url = None
    if url is None or (url.get_backend_name() != "sqlite" and "@" in f"{url.host}{url.database}"):
        raise InputError(
            "data.url is not a database URL. Write it like sqlite:///sales.db or "
            "postgresql://reader:${PASSWORD}@host/sales, with %40 for any @ in a typed password."
        )
    return url.set(drivername="postgresql+psycopg") if url.drivername in ("postgres", "postgresql") else url


def _sqlite(file: Path) -> Engine:
    if not file.is_file():
        raise InputError(f"data.url: the SQLite file {file} does not exist. Paths are relative to the config file.")

    def connect() -> sqlite3.Connection:
        return sqlite3.connect(f"{file.resolve().as_uri()}?mode=ro", uri=True)

    engine = create_engine("sqlite://", creator=connect, poolclass=NullPool, hide_parameters=True)
    # Even a read-only connection may write another file with ATTACH or VACUUM INTO, both of which attach it.
    event.listen(engine, "connect", lambda connection, _: connection.setlimit(sqlite3.SQLITE_LIMIT_ATTACHED, 0))
    return engine


def _server(url: URL) -> Engine:
    if url.get_backend_name() != "postgresql":
        return create_engine(url, poolclass=NullPool, hide_parameters=True)
    if url.get_driver_name().startswith("psycopg") and "connect_timeout" not in url.query:
        url = url.update_query_dict({"connect_timeout": str(CONNECT_SECONDS)})
    return create_engine(url, poolclass=NullPool, hide_parameters=True).execution_options(postgresql_readonly=True)


def _without_credentials(message: str, url: URL) -> str:
    options = [value for key, values in url.normalized_query.items() for value in values if _SECRET_KEY.search(key)]
    secrets = {
        form
        for secret in (url.password, *options)
        if secret
        for form in (secret, quote(secret, safe=""), unquote(secret))
    }
    for secret in sorted(secrets, key=len, reverse=True):
        message = message.replace(secret, "***")
    return re.sub(rf"(?<!\w){re.escape(url.username)}(?!\w)", "***", message) if url.username else message
