"""The command line. It imports nothing heavy, so that --help and a config error are instant."""

import argparse
import os
import re
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from reportgen.errors import InputError, ReportError, listing
from reportgen.run import terminal
from reportgen.run.request import DEFAULT_FORMATS, FORMATS, Request, checked_formats
from reportgen.version import VERSION

if TYPE_CHECKING:
    from reportgen.config.schema import Config

MADE_UP = re.compile(
    r"config \(models\[1\]\), model 'model-1': |config \((models\[1\]|data)\.(?P<key>\w+)\S*\)"
    r"| Paths are relative to the config file\."
)


def _pair(text: str) -> tuple[str, str]:
    name, equals, value = text.partition("=")
    if not (name and equals):
        raise argparse.ArgumentTypeError(f"'{text}' must be written as name=value")
    return name, value


def _data_keys(pairs: list[tuple[str, str]]) -> dict[str, Any]:
    """Lists and mappings are written as in a config. Any other value is taken as typed."""
    from reportgen.config.reader import read_yaml

    keys: dict[str, Any] = dict(pairs)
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
    add("--format", default=",".join(DEFAULT_FORMATS), help=f"any of {','.join(FORMATS)} (default: %(default)s)")
    add("--template", choices=["appendix", "brief", "update"], help="use this template, whatever the config says")
    add("--set", help="a value for a :name in the query; may be repeated", **pairs)
    add("--since", type=Path, metavar="RESULTS", help="an earlier run's results.json or folder, for an update")
    add("--jobs", type=_count, metavar="N", help="processes to spread groups over (default: all cores)")
    add("--scheduler", metavar="ADDRESS", help="spread groups over this Dask cluster")
    add("--force", action="store_true", help="build even if nothing has changed")
    add("--watch", action="store_true", help="rebuild whenever an input is saved")
    add("--open", action="store_true", help="show the result")
    add = command(_init, "init", "write a starter config for a data file")
    add("data", type=Path, metavar="DATA", help="a CSV, Excel, Parquet, Stata or SPSS file")
    add("--outcome", metavar="COLUMN", help="the column to explain (default: a guess)")
    add("--out", type=Path, metavar="FILE", help="the config to write (default: <data name>.yaml)")
    add("--read", help="a key of the config's data section, such as sheet=Sales", **pairs)
    add = command(_explain, "explain", "print one model's table and sentences")
    add("data", type=Path, metavar="DATA", help="a CSV, Excel, Parquet, Stata or SPSS file")
    add("formula", metavar="FORMULA", help='such as "log(wage) ~ education + gender"')
    add("--family", default="ols", help="ols, logit, probit, poisson or negative_binomial")
    add("--se", help="classical, or HC0 to HC3")
    add("--read", help="a key of the config's data section, such as sheet=Sales", **pairs)
    command(_schema, "schema", "print the config's JSON Schema, for an editor")
    return parser


def _reported(action: Callable[[], int]) -> int:
    try:
        return action()
    except ReportError as error:
        terminal.warn(str(error))
        return error.status
    except MemoryError:
        terminal.warn("the machine ran out of memory. Use fewer rows or levels, or lower --jobs.")
        return 2


def _build(args: argparse.Namespace) -> int:
    from reportgen.config.loader import load_config
    from reportgen.pipeline import Memory, run

    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    out, formats = args.out or Path("reports", args.config.stem), checked_formats(args.format)
    force = args.force or args.watch  # so that the libraries and the fit are ready before the first save
    request = Request(
        out,
        formats,
        dict(args.set),
        args.since,
        args.jobs or cores,
        args.scheduler,
        force,
        terminal.progress,
        terminal.warn,
    )
    memory, configs = Memory(), list["Config"]()

    def once() -> int:
        config = load_config(args.config)
        configs[:] = [config.model_copy(update={"template": args.template or config.template})]
        outcome = run(configs[0], request, memory, own_process=not args.watch and cores > 1)
        for problem in (*outcome.warnings, *outcome.failures):
            terminal.warn(problem)
        terminal.tell(f"{out} is up to date" if outcome.unchanged else f"Wrote {out}: {listing(outcome.files, 6)}")
        if args.open:
            _show(out)
            args.open = False
        return 1 if outcome.failures else 0

    if not args.watch:
        return _reported(once)
    from reportgen.run.watch import inputs, watch_files

    def rebuild() -> set[Path]:
        _reported(once)
        return {args.config, *(inputs(configs[0]) if configs else ())}

    terminal.tell(f"Watching {args.config}. Press Ctrl-C to stop.")
    watch_files({args.config}, out, rebuild)
    return 0


def _show(out: Path) -> None:
    import webbrowser

    pages = (out / name for name in ("index.html", "report.html", "report.pdf", "."))
    webbrowser.open(next(page for page in pages if page.exists()).resolve().as_uri())


@contextmanager
def _without_config() -> Iterator[None]:
    """Errors in terms of the command line, for the commands that make up their own config."""
    try:
        yield
    except InputError as error:
        message = MADE_UP.sub(lambda found: found["key"] or "", str(error)).replace("the config has", "there are")
        hint = " Here, give a key of `data` as --read KEY=VALUE." * bool(re.search(r"`(data|\w+: [^`]+)`", message))
        raise InputError(message + hint) from None


def _init(args: argparse.Namespace) -> int:
    from shlex import quote

    from reportgen.start.starter import write_starter

    path = args.out or Path(args.data.name.removesuffix(".gz")).with_suffix(".yaml")
    with _without_config():
        write_starter(args.data, _data_keys(args.read), args.outcome, path)
    terminal.tell(f"Wrote {path}. Build it with: reportgen build {quote(str(path))}")
    return 0


def _explain(args: argparse.Namespace) -> int:
    from shutil import get_terminal_size

    from reportgen.api import build
    from reportgen.render.text import write_text

    model = {"formula": args.formula, "family": args.family, "se": args.se}
    with _without_config(), warnings.catch_warnings():
        warnings.showwarning = lambda message, *_: terminal.warn(str(message))
        data = {"path": args.data, **_data_keys(args.read)}
        report = build({"data": data, "models": [model], "sections": ["models"]})
    terminal.print_result(write_text(report.document, min(get_terminal_size().columns, 100)))
    return 0


def _schema(_: argparse.Namespace) -> int:
    import json

    from reportgen.config.reference import json_schema

    terminal.print_result(json.dumps(json_schema(), indent=2))
    return 0


def main(arguments: Sequence[str] | None = None) -> int:
    args = _parser().parse_args(arguments)
    try:
        return _reported(lambda: args.action(args))
    except KeyboardInterrupt:
        terminal.progress("")
        return 130


def launch() -> None:
    """The installed command, which owns its process."""
    import gc

    # Our matrices are tall and thin, so BLAS threads only fight our own processes. One thread also makes the last
    # digits the same on any number of cores.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    gc.set_threshold(100_000)  # importing makes many objects and no garbage
    terminal.prepare_streams()
    try:
        status = main()
    except SystemExit as stop:  # argparse has printed the help or a mistake
        status = int(stop.code or 0)
    terminal.flush()
    os._exit(status)  # everything is written and flushed, and taking the libraries apart would cost a tenth of the run
