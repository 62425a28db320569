import os
import shutil
import socket
import sqlite3
import subprocess
import tempfile
import traceback
from contextlib import closing
from datetime import datetime
from pathlib import Path

import pytest
from pydantic import ValidationError

from reportgen.config.source import DataConfig
from reportgen.data import database
from reportgen.data.reading import open_source
from reportgen.data.table import Wanted
from reportgen.errors import InputError
from tests.data.helpers import cells, levels, opened, read, refusal

PASSWORD = "p@ss/w:rd%7"
SALES = """
    create table sales (day date, region text, amount numeric, units integer);
    insert into sales values ('2024-01-05', 'north', 10.5, 1), ('2024-02-05', 'south', null, 2),
        ('2024-03-05', 'it''s :x', 30, 3);
"""


@pytest.fixture
def sqlite(tmp_path):
    with closing(sqlite3.connect(tmp_path / "sales.db")) as connection:
        connection.executescript(SALES)
    return f"sqlite:///{tmp_path}/sales.db"


@pytest.fixture(scope="module")
def server():
    """The port of a PostgreSQL server of our own, on loopback."""
    psycopg = pytest.importorskip("psycopg", reason="the postgres extra is not installed")
    initdb = shutil.which("initdb") or max(Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None)
    if not initdb:
        pytest.skip("no PostgreSQL server is installed")
    programs, user = Path(initdb).parent, "postgres" if os.geteuid() == 0 else None  # it refuses to run as root
    with tempfile.TemporaryDirectory() as folder, socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
        probe.close()
        Path(folder, "password").write_text(PASSWORD)
        if user:
            shutil.chown(folder, user)

        def run(program, *arguments):
            command = [programs / program, "-D", "data", *arguments]
            subprocess.run(command, cwd=folder, user=user, check=True, capture_output=True, timeout=60)

        run("initdb", "-U", "analyst", "--pwfile=password", "-A", "scram-sha-256", "-E", "UTF8", "--no-sync")
        run("pg_ctl", "-l", "log", "-w", "-o", f"-h 127.0.0.1 -p {port} -k {folder} -F", "start")
        try:
            with psycopg.connect(
                host="127.0.0.1", port=port, user="analyst", password=PASSWORD, dbname="postgres"
            ) as db:
                db.execute(SALES)
            yield port
        finally:
            run("pg_ctl", "-m", "immediate", "stop")


@pytest.fixture
def postgres(server, monkeypatch):
    monkeypatch.setenv("SALES_PASSWORD", PASSWORD)
    return f"postgresql://analyst:${{SALES_PASSWORD}}@127.0.0.1:{server}/postgres"


@pytest.fixture(params=["sqlite", "postgres"])
def url(request):
    return request.getfixturevalue(request.param)


def test_a_query_is_typed_like_a_file(url):
    query = "select * from sales where day < :before and units >= :least order by day; -- see :notes"
    table = read("day region amount", url=url, query=query, parameters={"before": "2024-03-01", "least": "1"})
    assert cells(table.frame["day"]) == [datetime(2024, 1, 5), datetime(2024, 2, 5)]
    assert levels(table.frame["region"]) == ["north", "south"]
    assert cells(table.frame["amount"]) == [10.5, None]
    assert "analyst" not in table.source and PASSWORD not in table.source
    assert table.digest != read("day", url=url, query="select * from sales").digest


def test_a_query_streams_where_every_kind_is_given(url, monkeypatch):
    monkeypatch.setattr(database, "BATCH_ROWS", 2)
    options = {"url": url, "kinds": {"amount": "numeric"}, "parameters": {"least": "1"}}
    query = "select * from sales where units >= :least order by day; -- see :notes"
    source = opened("amount", query=query, **options)
    batches = [(batch.ids.to_pylist(), cells(batch.table.frame["amount"])) for batch in source.batches("units")]
    assert batches == [(["1", "2"], [10.5, None]), (["3"], [30])]
    assert source.digest() == read("amount", query=query, **options).digest
    assert "data.query" in refusal(opened, "amount", query="delete from sales where units >= :least", **options)
    assert "no rows" in refusal(next, opened("amount", query=query.replace(">=", "<"), **options).batches())


def test_parameters_are_values_and_never_sql(url):
    query = "select units from sales where region = :region"
    assert cells(read("units", url=url, query=query, parameters={"region": "it's :x"}).frame["units"]) == [3]
    assert "no rows" in refusal(read, "units", url=url, query=query, parameters={"region": "' or ''='"})
    literal = "select units from sales where region = 'it''s :x' and region like '%s%'"
    assert cells(read("units", url=url, query=literal).frame["units"]) == [3]
    message = refusal(read, "units", url=url, query=query, parameters={"regoin": "north"})
    assert "--set region=VALUE" in message and "Did you mean 'region'?" in message


@pytest.mark.parametrize(
    "query", ["delete from sales returning units", "drop table sales", "commit; delete from sales returning units"]
)
def test_reads_never_write(url, query):
    assert "data.query" in refusal(read, "units", url=url, query=query)
    assert len(read("units", url=url, query="select units from sales").frame) == 3


def test_sqlite_makes_no_files(sqlite, tmp_path):
    assert "does not exist" in refusal(read, "x", url=f"sqlite:///{tmp_path}/absent.db", query="select 1 as x")
    refusal(read, "x", url=sqlite, query=f"vacuum into '{tmp_path}/copy.db'")
    assert [path.name for path in tmp_path.iterdir()] == ["sales.db"]


@pytest.mark.parametrize("address", ["sqlite:///sales.db", "SALES_URL", "${SALES_URL}"])
def test_sqlite_is_beside_the_config(sqlite, tmp_path, monkeypatch, address):
    monkeypatch.setenv("SALES_URL", "sqlite:///sales.db")
    spec = DataConfig.model_validate({"url": address, "query": "select * from sales"}, context={"folder": tmp_path})
    assert open_source(spec, Wanted({"units": "here"})).read().source == "sales.db"


def test_an_unset_variable_is_named(monkeypatch):
    monkeypatch.delenv("SALES_URL", raising=False)
    assert "SALES_URL" in refusal(read, "x", url="${SALES_URL}", query="select 1")


@pytest.mark.parametrize(
    "address",
    [
        "postgresql://analyst:hunter2@127.0.0.1:{port}/postgres",
        "postgresql://analyst:x@hunter2@127.0.0.1:{port}/postgres",
        "postgresql://127.0.0.1:{port}/postgres?user=analyst&password=hunter2",
        "postgersql://analyst:hunter2@127.0.0.1:{port}/postgres",
        "postgresql:analyst:hunter2",
    ],
)
def test_credentials_reach_no_error(server, address):
    with pytest.raises(InputError) as caught:
        read("x", url=address.format(port=server), query="select 1 as x")
    shown = "".join(traceback.format_exception(caught.value))
    assert "data.url" in shown and "hunter2" not in shown and "analyst" not in shown
    assert caught.value.__context__ is None


def test_credentials_reach_no_dump():
    address = "postgresql://analyst:hunter2@127.0.0.1/sales"
    spec = DataConfig(url=address, query="select 1")
    with pytest.raises(ValidationError) as caught:
        DataConfig(url=address)
    assert "hunter2" not in f"{spec!r} {spec.model_dump()} {spec.model_dump_json()} {caught.value}"


@pytest.mark.parametrize(
    ("condition", "value", "units"),
    [
        ("units * 10 >= :p", "20", [2, 3]),
        ("units * 10 < :p", "15", [1]),
        (":p > units / 4.0", "0.50", [1]),
        ("units + 0 between 1 and :p", "2", [1, 2]),
        ("units + 0 in (:p, 3)", "1", [1, 3]),
        ("doubled <= :p", "4", [1, 2]),
        ("max(units, :p) = 2", "2", [1, 2]),
        ("strftime('%Y', day) = :p", "2024", [1, 2, 3]),
        ("strftime('%Y', day) not in (:p) or units = 1", "2024", [1]),
        ("year >= :p or units = 1", "2025", [1]),
        ("strftime('%m', day) = :p", "02", [2]),
        ("code = :p", "007", [1]),
        ("code = :p", "7", [2]),
        (':p = "code"', "7", [2]),
        ("code in (:p)", "7.10", [3]),
        ("code not like :p", "7.10", [1, 2]),
        ("'v' || code = 'v' || :p", "7.10", [3]),
    ],
)
def test_a_sqlite_parameter_takes_the_type_of_what_it_is_compared_with(sqlite, tmp_path, condition, value, units):
    with closing(sqlite3.connect(tmp_path / "sales.db")) as connection:
        connection.executescript("""
            alter table sales add code varchar(5);
            update sales set code = case units when 1 then '007' when 2 then '7' else '7.10' end;
            create view more as select *, units * 2 as doubled, strftime('%Y', day) as year from sales;
        """)
    query = f"select units from more where {condition}"
    assert cells(read("units", url=sqlite, query=query, parameters={"p": value}).frame["units"]) == units


def test_a_parameter_can_be_cast(postgres):
    query = "select units, '1'::int as one from sales where day >= :start::date and region <> 'a:b::c'"
    assert cells(read("units", url=postgres, query=query, parameters={"start": "2024-02-01"}).frame["units"]) == [2, 3]


def test_duckdb_is_beside_the_config_and_only_read(tmp_path, monkeypatch):
    duckdb = pytest.importorskip("duckdb")
    (tmp_path / "elsewhere").mkdir()
    monkeypatch.chdir(tmp_path / "elsewhere")
    with duckdb.connect(tmp_path / "sales.duckdb") as connection:
        connection.execute(SALES)

    def run(query, file="sales.duckdb", **parameters):
        spec = DataConfig.model_validate({"url": f"duckdb:///{file}", "query": query}, context={"folder": tmp_path})
        return cells(open_source(spec, Wanted({"x": "here"}), parameters=parameters).read().frame["x"])

    assert run("select units as x from sales where day >= :start::date", start="2024-02-01") == [2, 3]
    assert run("select 0.2::float as x", ":memory:") == [0.2]
    assert "read-only" in refusal(run, "delete from sales returning units as x")
    assert "does not exist" in refusal(run, "select 1 as x", "absent.duckdb")
    assert sorted(path.name for path in tmp_path.rglob("*")) == ["elsewhere", "sales.duckdb"]
