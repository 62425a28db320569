"""The command line. It imports nothing heavy, so that --help and a config error are instant."""

import argparse
import gc
import json
import os
import re
import shlex
import shutil
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from reportgen.errors import InputError, ReportError, listing
from reportgen.run import terminal
from reportgen.run.request import DEFAULT_FORMATS, FORMATS, Request, checked_formats, usable_cores
from reportgen.version import VERSION

# What an error says of a config, for the commands whose user never wrote one.
CONFIG_WORDS = re.compile(
    r"config \(models\[1\]\), model 'model-1': |config \((models\[1\]|data)\.(?P<key>\w+)\S*\)"
    r"| Paths are relative to the config file\."
)


def _pair(text: str) -> tuple[str, str]:
    name, equals, value = text.partition("=")
    if not (name and equals):
        raise argparse.ArgumentTypeError(f"'{text}' must be written as name=value")
    return name, value


def _data_keys(pairs: list[tuple[str, str]]) -> dict[str, object]:
    """Lists and mappings are written as in a config. Any other value is taken as typed."""
    from reportgen.config.reader import read_yaml

    keys: dict[str, object] = dict(pairs)
    for name, text in pairs:
        if text.startswith(("[", "{")):
            if (parsed := read_yaml(text)).mistakes:
                raise InputError(f"--read {name}: {parsed.mistakes[0].message}")
            keys[name] = parsed.content
    return keys


def _count(text: str) -> int:
    if not text.isdecimal() or not int(text):
        raise argparse.ArgumentTypeError(f"'{text}' must be a whole number, 1 or more")
    return int(text)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="reportgen", description="Regression reports that say what every coefficient means."
    )
    parser.add_argument("--version", action="version", version=f"reportgen {VERSION}")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    def command(action: Callable[[argparse.Namespace], int], name: str, summary: str) -> Callable[..., object]:
        sub = commands.add_parser(name, help=summary, description=f"{summary[0].upper()}{summary[1:]}.")
        sub.set_defaults(action=action)
        return sub.add_argument

    pairs = {"type": _pair, "action": "append", "default": [], "metavar": "NAME=VALUE"}
    add = command(_build, "build", "build the report that a config describes")
    add("config", type=Path, metavar="CONFIG", help="a YAML file")
    add("--out", type=Path, metavar="DIR", help="the folder to write (default: reports/<config name>)")
    add("--format", action="append", help=f"any of {','.join(FORMATS)} (default: {','.join(DEFAULT_FORMATS)})")
    add("--template", choices=["appendix", "brief", "update"], help="use this template, whatever the config says")
    add("--set", help="a value for a :name in the query or a {{ name }} in the title; may be repeated", **pairs)
    add("--since", type=Path, metavar="RUNS", help="for an update: the folder of runs, or one earlier run")
    add("--jobs", type=_count, default=usable_cores(), metavar="N", help="processes for groups (default: all cores)")
    add("--scheduler", metavar="ADDRESS", help="spread groups over this Dask cluster")
    add("--force", action="store_true", help="build even if nothing has changed")
    add("--watch", action="store_true", help="rebuild whenever an input is saved")
    add("--open", action="store_true", help="show the result")
    add = command(_init, "init", "write a starter config for a data file or a query")
    add("data", type=Path, nargs="?", metavar="DATA", help="a CSV, Excel, Parquet, Stata or SPSS file")
    add("--url", help="in place of DATA: a database URL, or the name of an environment variable that holds one")
    add("--query", metavar="SQL", help="the query that selects the rows")
    add("--set", help="a value for a :name in the query; may be repeated", **pairs)
    add("--outcome", metavar="COLUMN", help="the column to explain (default: ask, unless it is evident)")
    add("--out", type=Path, metavar="FILE", help="the config to write (default: <data or table name>.yaml)")
    add("--read", help="a key of the config's data section, such as sheet=Sales", **pairs)
    add = command(_explain, "explain", "print one model's table and sentences")
    add("data", type=Path, metavar="DATA", help="a CSV, Excel, Parquet, Stata or SPSS file")
    add("formula", metavar="FORMULA", help='such as "log(wage) ~ education + gender"')
    add("--family", default="ols", help="any family that a config takes, such as logit (default: %(default)s)")
    add("--se", help="classical, or HC0 to HC3")
    add("--read", help="a key of the config's data section, such as sheet=Sales", **pairs)
    command(_schema, "schema", "print the config's JSON Schema, for an editor")
    return parser


def _build(args: argparse.Namespace) -> int:
    from reportgen.build_command import build, watch

    out = args.out or Path("reports", args.config.stem)
    formats = checked_formats(",".join(args.format or DEFAULT_FORMATS))
    request = Request(out, formats, dict(args.set), args.since, args.jobs, args.scheduler, args.force)
    return (watch if args.watch else build)(args.config, args.template, request, args.open)


@contextmanager
def _without_config() -> Iterator[None]:
    """Errors in terms of the command line, for the commands that make up their own config."""
    try:
        yield
    except InputError as error:
        message = CONFIG_WORDS.sub(lambda found: found["key"] or "", str(error)).replace("the config has", "there are")
        if re.search(r"`(data|\w+: [^`]+)`", message) and "`variables" not in message:
            message += " Here, give a key of `data` as --read KEY=VALUE."
        raise InputError(message) from None


def _check_source(args: argparse.Namespace) -> None:
    # Nothing typed is quoted, since it may hold a password.
    if re.match(r"[\w+]{2,}:[/\\]", str(args.data)) or {"path", "url", "query"} & set(dict(args.read)):
        raise InputError("give a file as DATA, and a database as --url URL --query SQL.")
    if bool(args.data) == bool(args.url) or bool(args.url) != bool(args.query):
        raise InputError("init needs either a data file, or both --url and --query.")
    if args.data and args.set:
        raise InputError("--set is for the parameters of a --query. Remove it.")


def _init(args: argparse.Namespace) -> int:
    _check_source(args)
    from reportgen.starter.draft import write_starter
    from reportgen.starter.origin import from_file, from_query

    with _without_config():
        if args.data:
            origin = from_file(args.data, _data_keys(args.read), args.out)
        else:
            origin = from_query(args.url, args.query, dict(args.set), _data_keys(args.read), args.out)
        write_starter(origin, args.outcome)
    values = [part for name, value in origin.parameters.items() for part in ("--set", f"{name}={value}")]
    if origin.secrets:
        terminal.tell(
            f"The config holds no password. Before you build, set {listing(origin.secrets)} to what you typed."
        )
    terminal.tell(f"Wrote {origin.config}. Build it with: reportgen build {shlex.join([str(origin.config), *values])}")
    return 0


def _explain(args: argparse.Namespace) -> int:
    from reportgen.config.loader import load_config
    from reportgen.pipeline import make_report, read_data
    from reportgen.render.text import write_text

    model = {"formula": args.formula, "family": args.family, "se": args.se}
    with _without_config():
        data = {"path": args.data, **_data_keys(args.read)}
        config = load_config({"data": data, "models": [model], "sections": ["models"]})
        report = make_report(config, read_data(config, {}, terminal.warn))
    terminal.print_result(write_text(report.document, min(shutil.get_terminal_size().columns, 100)))
    return 0


def _schema(_: argparse.Namespace) -> int:
    from reportgen.config.reference import json_schema

    terminal.print_result(json.dumps(json_schema(), indent=2))
    return 0


def main(arguments: Sequence[str] | None = None) -> int:
    args = _parser().parse_args(arguments)
    try:
        return args.action(args)
    except (ReportError, MemoryError) as error:
        return terminal.report_failure(error)
    except KeyboardInterrupt:
        terminal.progress("")
        return 130


def launch() -> None:
    """The installed command, which owns its process."""
    # Our matrices are tall and thin, so BLAS threads only fight our own processes. One thread also makes the last
    # digits the same on any number of cores.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    gc.set_threshold(100_000)  # a run makes many objects and little garbage
    terminal.prepare_streams()
    try:
        status = main()
    except SystemExit as stop:  # argparse has printed the help or a mistake
        status = int(stop.code or 0)
    with suppress(OSError):
        sys.stdout.flush()
    os._exit(status)  # everything is written and flushed, and taking the libraries apart would cost a tenth of the run
