import shlex
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
import yaml

from reportgen.data.stored import from_frame
from reportgen.starter.origin import without_secrets
from tests.run.project import shops

QUERY = "select sales, spend, kind -- the year's\nfrom takings\nwhere spend > :least"


@pytest.fixture
def database(project):
    with closing(sqlite3.connect("shops.db")) as connection:
        shops().to_sql("takings", connection, index=False)


def follow(project, done):
    """Runs the command that init printed."""
    assert done.status == 0, done.err
    return project.run(*shlex.split(done.out.partition("with: reportgen ")[2]), "--format", "json")


@pytest.mark.parametrize("out", [[], ["--out", "configs/first one.yaml"]])
def test_a_query_with_a_parameter(project, database, out):
    done = project.run("init", "--url", "sqlite:///shops.db", "--query", QUERY, "--set", "least=2", *out)
    assert follow(project, done).status == 0
    config = yaml.safe_load(Path(out[-1] if out else "takings.yaml").read_text(encoding="utf-8"))
    assert config["data"]["query"] == QUERY and config["models"][0]["formula"] == "sales ~ spend + kind"


def test_a_url_from_the_environment_stays_there(project, database, monkeypatch):
    monkeypatch.setenv("SHOPS_URL", "sqlite:///shops.db")
    assert follow(project, project.run("init", "--url", "SHOPS_URL", "--query", "select * from takings")).status == 0
    assert "shops.db" not in Path("takings.yaml").read_text(encoding="utf-8")


@pytest.mark.parametrize("columns", [["sales", "spend"], ["spend", "kind"]])
def test_a_typed_password_is_used_and_never_shown(project, monkeypatch, columns):
    used = []

    def run_query(spec, parameters, **_):
        used.append(spec.url.get_secret_value())
        return from_frame(shops()[columns])

    monkeypatch.setattr("reportgen.data.database.run_query", run_query)
    url = "postgresql://reader:hunter2@db.invalid/shops"
    done = project.run("init", "--url", url, "--query", "select * from takings")
    assert used == [url] and "hunter2" not in done.out + done.err
    if "sales" in columns:
        text = Path("takings.yaml").read_text(encoding="utf-8")
        assert "hunter2" not in text and "reader:${DB_PASSWORD}@" in text and "DB_PASSWORD" in done.out


@pytest.mark.parametrize(
    ("typed", "saved"),
    [
        ("mysql://me:a%40b/c:d@host:3306/db", "mysql://me:${DB_PASSWORD}@host:3306/db"),
        (
            "postgresql://host/db?password=abc&sslmode=require",
            "postgresql://host/db?password=${DB_PASSWORD}&sslmode=require",
        ),
        ("duckdb:///md:db?motherduck_token=abc", "duckdb:///md:db?motherduck_token=${DB_MOTHERDUCK_TOKEN}"),
        ("mssql+pyodbc:///?odbc_connect=UID%3Dme%3BPWD%3Dabc", "mssql+pyodbc:///?odbc_connect=${DB_ODBC_CONNECT}"),
        ("postgresql://me:${MINE}@host/db?connect_timeout=5", None),
        ("postgresql://me@host:5432/db", None),
    ],
)
def test_each_secret_in_a_url_becomes_a_reference(typed, saved):
    assert without_secrets(typed)[0] == (saved or typed)


@pytest.mark.parametrize(
    "arguments",
    [
        [],
        ["--url", "sqlite:///shops.db"],
        ["shops.csv", "--query", "select 1"],
        ["shops.csv", "--set", "a=1"],
        ["postgresql://reader:hunter2@db.invalid/shops"],
        ["shops.csv", "--read", "url=postgresql://reader:hunter2@db.invalid/shops"],
        ["--url", "reader:hunter2@shops", "--query", "select 1"],
        ["--url", "sqlite:///shops.db", "--query", QUERY],
    ],
)
def test_a_source_that_is_given_wrongly(project, database, arguments):
    done = project.run("init", *arguments, "--out", "a.yaml")
    assert done.status == 2 and "hunter2" not in done.err and not Path("a.yaml").exists()
