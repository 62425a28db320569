"""YAML → Config → Dataset → Study → Document → files.

Heavy libraries are imported only once it is known that there is work to do.
"""

from concurrent.futures import Executor
from contextlib import nullcontext
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from reportgen.config.schema import Config
from reportgen.data.digest import file_digest
from reportgen.errors import InputError
from reportgen.publish.manifest import is_current
from reportgen.run.fingerprint import earlier_results, fingerprint
from reportgen.run.preflight import preflight
from reportgen.run.request import Request, RunSummary

if TYPE_CHECKING:
    from reportgen.study.analysis import Study


@dataclass
class Memory:
    """The last study, kept under --watch so that a change of wording needs no refit."""

    key: object = None
    study: "Study | None" = None


def run(config: Config, request: Request, memory: Memory | None = None, own_process: bool = False) -> RunSummary:
    """`own_process` allows a second process for the PDF, which a library call must not start unasked."""
    if request.since and config.template != "update":
        raise InputError("--since is for updates. Set template: update in the config, or pass --template update.")
    if request.since and config.by and request.since.name == "results.json":
        request = replace(request, since=request.since.parent)  # a run of groups has no such file, only folders
    preflight(config)
    digest = file_digest(config.data.path) if config.data.path else ""
    # Data that have not changed may still have grown too old, so that check needs them read.
    if digest and config.checks.max_age_days is None and _is_current(config, request, digest):
        return RunSummary(unchanged=True)
    from reportgen.run.workers import second_process

    helped = own_process and "pdf" in request.formats and not config.by
    with second_process() if helped else nullcontext() as executor:
        return _build(config, request, digest, memory or Memory(), executor)


def _is_current(config: Config, request: Request, digest: str) -> bool:
    return not request.force and request.out.exists() and is_current(request.out, fingerprint(config, request, digest))


def _build(config: Config, request: Request, digest: str, memory: Memory, helper: Executor | None) -> RunSummary:
    request.progress("Reading the data")
    from reportgen.publish.staging import publishing
    from reportgen.run.checks import data_failures, enforce, group_failures
    from reportgen.run.earlier import read_earlier
    from reportgen.run.report import Report, checked_study, data_warnings
    from reportgen.study.loading import load

    key = (digest, config.computed_from())
    known = memory.study if digest and memory.key == key else None
    if known and not config.variables.keys() <= {*known.dataset.rows.columns, *known.config.variables}:
        known = None  # a column is newly named, and only reading the file tells whether it has one
    dataset = known.dataset if known else load(config, parameters=request.parameters)
    for remark in dataset.remarks:
        request.warn(remark)
    enforce(data_failures(config, dataset))
    enforce(group_failures(config, dataset))
    # A report names its database. The URL itself is secret, and the environment may hold it.
    identity = dataset.digest if config.data.path else f"{dataset.source} {dataset.digest}"
    if _is_current(config, request, identity):
        return RunSummary(unchanged=True)
    mark = fingerprint(config, request, identity)
    if config.by:
        from reportgen.run.groups import write_groups

        with publishing(request.out) as stage:
            outcome = write_groups(config, dataset, request, stage)
            stage.manifest.fingerprint = "" if outcome.failures else mark
        return outcome
    previous = read_earlier(earlier_results(request.since)) if request.since else None
    study = replace(known, config=config) if known else checked_study(config, dataset, request.progress)
    memory.key, memory.study = key, study
    request.progress("Writing the report")
    report = Report(study, previous=previous)
    files, failures = report.files(request.formats, helper)
    with publishing(request.out, "" if failures else mark) as stage:
        stage.add(files)
    written = tuple(name for name in sorted(files) if "/" not in name)
    return RunSummary(written, tuple(failures), data_warnings(report.results))
