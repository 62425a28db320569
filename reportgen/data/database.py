"""One query, on a connection that cannot write, with credentials kept out of every message."""

import hashlib
import os
import re
import sqlite3
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from functools import partial
from itertools import chain
from pathlib import Path
from urllib.parse import quote, unquote

import numpy as np
from sqlalchemy import URL, CursorResult, Engine, NullPool, create_engine, make_url, text
from sqlalchemy.exc import ArgumentError, NoSuchModuleError, SQLAlchemyError

from reportgen.config.source import DataConfig
from reportgen.data.failures import raise_if_out_of_memory
from reportgen.data.query import checked_query, with_sqlite_numbers
from reportgen.data.raw import BATCH_ROWS, Column, Reader, from_objects, joined, widened
from reportgen.data.stored import InMemory
from reportgen.errors import InputError, listing

CONNECT_SECONDS = 15
_REFERENCE = re.compile(r"\$\{(\w+)\}")
_WHOLE_VARIABLE = re.compile(r"\$?([A-Z_][A-Z0-9_]*)")
_FILE_BACKENDS = ("sqlite", "duckdb")
_SECRET_KEY = re.compile(r"(?i)pass|pwd|secret|token|key|user|connect$")


def run_query(spec: DataConfig, parameters: Mapping[str, str], streams: bool) -> Reader:
    run = partial(_results, spec, parameters, streams)
    return Streamed(run) if streams else list(run()).pop()


class Streamed(Reader):
    """A query whose rows are fetched as they are needed. To go through them twice is to run it twice."""

    def __init__(self, run: Callable[[], Iterator[InMemory]]) -> None:
        self._run, self._digest = run, ""
        self._held: list[InMemory] = []
        first = next(running := run())
        self._begun: Iterator[InMemory] | None = chain([first], running)
        self.source, self.names, self.sample = first.source, first.names, first.sample

    def hold(self) -> None:
        self._held = self._held or list(self._parts())

    def read(self, positions: Sequence[int], verbatim: Collection[int] = ()) -> dict[int, Column]:
        self.hold()
        return {position: joined([part.read([position])[position] for part in self._held]) for position in positions}

    def pieces(self, positions: Sequence[int], verbatim: Collection[int], size: int) -> Iterator[dict[int, Column]]:
        for part in self._held or self._parts():
            yield from part.pieces(positions, verbatim, size)

    def digest(self) -> str:
        if not self._digest:
            self.hold()
        return self._digest

    def _parts(self) -> Iterator[InMemory]:
        parts, self._begun, digest = self._begun or self._run(), None, hashlib.sha256()
        for part in parts:
            digest.update(part.digest().encode())
            yield part
        self._digest = digest.hexdigest()


def _results(spec: DataConfig, parameters: Mapping[str, str], streams: bool) -> Iterator[InMemory]:
    query = checked_query(spec.query or "", parameters)
    url = _address(spec.url.get_secret_value() if spec.url else "")
    file = _database_file(url, spec.folder)
    source = file.name if file else f"{url.database or ''} ({url.get_backend_name()})".strip()
    place, advice = f"data.url: can't connect to {source}", "Check the address and credentials, and that it is running."
    try:
        with _engine(url, file).connect() as connection:  # closing rolls back
            place, advice = f"data.query failed on {source}", "It must be one statement that only reads rows."
            if url.get_backend_name() == "sqlite":
                query = with_sqlite_numbers(query, parameters, connection)
            statement = text(query).execution_options(stream_results=streams)
            with connection.execute(statement, dict(parameters)) as result:
                yield from _fetched(result, source, streams)
    except NoSuchModuleError:
        failure = (
            f"data.url: '{url.drivername}' is not a kind of database that SQLAlchemy knows. "
            "Check the spelling, or install its dialect."
        )
    except ImportError as error:
        package = "reportgen[postgres]" if error.name == "psycopg" else error.name
        failure = f"data.url: the driver for {source} is not installed. Install {package}."
    except (SQLAlchemyError, ValueError, TypeError, OverflowError) as error:
        cause = getattr(error, "orig", None) or error
        raise_if_out_of_memory(cause)
        failure = f"{place}: {_without_credentials(' '.join(str(cause).split()).rstrip('.'), url)}. {advice}"
    else:
        return
    raise InputError(failure)  # raised out here so that the driver's error, which may quote the URL, is not chained


def _fetched(result: CursorResult, source: str, streams: bool) -> Iterator[InMemory]:
    names = list(result.keys())
    # DuckDB hands over its single-precision FLOAT already widened.
    is_single = [result.dialect.name == "duckdb" and str(kind) == "FLOAT" for _, kind, *_ in result.cursor.description]
    while True:
        rows = result.fetchmany(BATCH_ROWS) if streams else result.fetchall()
        columns = zip(([row[position] for row in rows] for position in range(len(names))), is_single, strict=True)
        yield InMemory(
            source,
            names,
            [widened(np.array(values, np.float32)) if single else from_objects(values) for values, single in columns],
        )
        if not streams or len(rows) < BATCH_ROWS:
            return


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
    if url is None or (url.get_backend_name() not in _FILE_BACKENDS and "@" in f"{url.host}{url.database}"):
        raise InputError(
            "data.url is not a database URL. Write it like sqlite:///sales.db or "
            "postgresql://reader:${PASSWORD}@host/sales, with %40 for any @ in a typed password."
        )
    return url.set(drivername="postgresql+psycopg") if url.drivername in ("postgres", "postgresql") else url


def _database_file(url: URL, folder: Path) -> Path | None:
    backend, name = url.get_backend_name(), url.database or ""
    # DuckDB can also work in memory, or on a server under a name such as md:sales.
    if backend not in _FILE_BACKENDS or (backend == "duckdb" and re.match(r"$|:memory:|\w\w+:", name)):
        return None
    file = folder / Path(name).expanduser()
    if not file.is_file():
        raise InputError(f"data.url: the database file {file} does not exist. Paths are relative to the config file.")
    return file


def _engine(url: URL, file: Path | None) -> Engine:
    engine = partial(create_engine, poolclass=NullPool, hide_parameters=True)
    if file and url.get_backend_name() == "sqlite":
        return engine("sqlite://", creator=partial(_sqlite_connection, file))
    if file:
        return engine(url.set(database=str(file.resolve())), connect_args={"read_only": True})
    if url.get_backend_name() != "postgresql":
        return engine(url)
    if url.get_driver_name().startswith("psycopg") and "connect_timeout" not in url.query:
        url = url.update_query_dict({"connect_timeout": str(CONNECT_SECONDS)})
    return engine(url).execution_options(postgresql_readonly=True)


def _sqlite_connection(file: Path) -> sqlite3.Connection:
    connection = sqlite3.connect(f"{file.resolve().as_uri()}?mode=ro", uri=True)
    # Even a read-only connection may write another file with ATTACH or VACUUM INTO, both of which attach it.
    connection.setlimit(sqlite3.SQLITE_LIMIT_ATTACHED, 0)
    return connection


def _without_credentials(message: str, url: URL) -> str:
    options = [value for key, values in url.normalized_query.items() for value in values if _SECRET_KEY.search(key)]
    given = filter(None, (url.password, *options))
    secrets = {form for secret in given for form in (secret, quote(secret, safe=""), unquote(secret))}
    for secret in sorted(secrets, key=len, reverse=True):
        message = message.replace(secret, "***")
    return re.sub(rf"(?<!\w){re.escape(url.username)}(?!\w)", "***", message) if url.username else message
