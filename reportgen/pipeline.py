"""Config → Dataset → Study → Report → files. The command and the Python interface both come this way."""

from collections.abc import Callable, Mapping
from concurrent.futures import Executor
from dataclasses import replace

import pandas as pd

from reportgen.compose.result_fields import Json
from reportgen.compose.titles import unfilled
from reportgen.config.schema import Config
from reportgen.data.digest import file_digest
from reportgen.publish.manifest import is_current
from reportgen.publish.staging import publishing
from reportgen.report import Report
from reportgen.run import terminal
from reportgen.run.checks import advice, data_failures, enforce, group_failures, study_failures
from reportgen.run.earlier import read_earlier
from reportgen.run.fingerprint import fingerprint
from reportgen.run.groups import GroupJob, Made, write_groups
from reportgen.run.history import earlier_files
from reportgen.run.request import Request, RunSummary
from reportgen.study.analysis import Study, study
from reportgen.study.loading import Dataset, load
from reportgen.wording.catalogue import is_retired


def read_data(
    config: Config,
    parameters: Mapping[str, str],
    warn: Callable[[str], None],
    frame: pd.DataFrame | None = None,
    to_score: pd.DataFrame | None = None,
) -> Dataset:
    dataset = load(config, frame, parameters, to_score)
    for remark in (*dataset.remarks, *unfilled(config, dataset)):
        warn(remark)
    for key in (key for key, text in config.wording.items() if is_retired(key, text)):
        warn(f"{config.place('wording', key)}: this sentence has been rewritten, so ours is used. See CHANGELOG.md.")
    return dataset


def make_report(
    config: Config,
    dataset: Dataset,
    previous: Json | None = None,
    group: str | None = None,
    progress: Callable[[str], None] = lambda _: None,
    fitted: Study | None = None,
) -> Report:
    enforce(data_failures(config, dataset))
    fitted = fitted or study(config, dataset, progress)
    enforce(study_failures(fitted))
    return Report(fitted, group, previous)


def run(config: Config, request: Request, helper: Executor | None = None, last: Study | None = None) -> RunSummary:
    """Build into a folder. A `helper` shares the writing, and the `last` study may save reading and fitting."""
    terminal.progress("Reading the data")
    kept = replace(last, config=config) if last and _still_holds(last, config) else None
    dataset = kept.dataset if kept else read_data(config, request.parameters, terminal.warn)
    enforce(data_failures(config, dataset))  # before any skip, since unchanged data can grow too old
    failing = list(group_failures(config, dataset))
    enforce(failing if config.checks.withhold == "all" else [])
    mark = fingerprint(config, request, dataset.digest, dataset.source)
    if not (request.force or failing) and is_current(request.out, mark):
        return RunSummary()
    if config.by:
        return write_groups(config, dataset, request, mark, _group_files)
    previous = read_earlier(earlier_files(request.since, request.out, False).get(""))
    report = make_report(config, dataset, previous, progress=terminal.progress, fitted=kept)
    terminal.progress("Writing the report")
    (files, failures), scores = report.files(request.formats, helper), report.score_files(request.formats)
    with publishing(request.out, "" if failures else mark) as stage:
        stage.add(files | scores)
    for warning in report.warnings:
        terminal.warn(warning)
    for line in advice(report.results):
        terminal.tell(line)
    return RunSummary([name for name in sorted([*files, *scores]) if "/" not in name], failures, report.study)


def _group_files(job: GroupJob) -> Made:
    report = make_report(job.config, job.dataset, job.previous, job.group)
    (files, failures), scores = report.files(job.formats), report.score_files(job.formats)
    return Made(
        report.results, files | {name: b"".join(pieces) for name, pieces in scores.items()}, failures, report.warnings
    )


def _still_holds(last: Study, config: Config) -> bool:
    """Whether reading and fitting again would certainly give the same."""
    if not config.data.path or last.dataset.new_rows or config.computed_from() != last.config.computed_from():
        return False
    if config.variables.keys() - {*last.dataset.rows.columns, *last.config.variables}:
        return False  # a column is newly named, and only reading the file tells whether it has one
    return file_digest(config.data.path) == last.dataset.digest
