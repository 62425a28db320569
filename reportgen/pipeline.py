"""Config → Dataset → Study → Report → files. The command and the Python interface both come this way."""

from collections.abc import Callable, Mapping
from concurrent.futures import Executor

import pandas as pd

from reportgen.config.schema import Config
from reportgen.errors import CheckError, InputError
from reportgen.publish.manifest import is_current
from reportgen.publish.staging import publishing
from reportgen.report import Report
from reportgen.run.checks import data_failures, data_warnings, enforce, group_failures, study_failures
from reportgen.run.earlier import read_earlier
from reportgen.run.fingerprint import fingerprint
from reportgen.run.groups import write_groups
from reportgen.run.job import GroupOutput, Job
from reportgen.run.request import Request, RunSummary, ignore
from reportgen.run.reuse import reusable
from reportgen.study.analysis import Study, study
from reportgen.study.loading import Dataset, load


def read_data(
    config: Config, parameters: Mapping[str, str], warn: Callable[[str], None], frame: pd.DataFrame | None = None
) -> Dataset:
    dataset = load(config, frame, parameters)
    for remark in dataset.remarks:
        warn(remark)
    return dataset


def make_report(job: Job, progress: Callable[[str], None] = ignore, fitted: Study | None = None) -> Report:
    enforce(data_failures(job.config, job.dataset))
    fitted = fitted or study(job.config, job.dataset, progress)
    enforce(study_failures(fitted))
    return Report(fitted, job.group, job.previous)


def run(config: Config, request: Request, helper: Executor | None = None, last: Study | None = None) -> RunSummary:
    """Build into a folder. A `helper` shares the writing, and the `last` study may save reading and fitting."""
    request.progress("Reading the data")
    kept = reusable(last, config) if last else None
    dataset = kept.dataset if kept else read_data(config, request.parameters, request.warn)
    enforce(data_failures(config, dataset))  # before any skip, since unchanged data can grow too old
    enforce(group_failures(config, dataset))
    mark = fingerprint(config, request, dataset.digest, dataset.source)
    if not request.force and is_current(request.out, mark):
        return RunSummary(unchanged=True)
    if config.by:
        return write_groups(config, dataset, request, mark, _build_group)
    report = make_report(Job(config, dataset, read_earlier(request.since)), request.progress, kept)
    request.progress("Writing the report")
    files, failures = report.files(request.formats, helper)
    with publishing(request.out, "" if failures else mark) as stage:
        stage.add(files)
    for warning in data_warnings(report.results):
        request.warn(warning)
    return RunSummary([name for name in sorted(files) if "/" not in name], failures, report.study)


def _build_group(formats: tuple[str, ...], job: Job) -> GroupOutput:
    """Returns the files and writes none, so that a worker on another machine needs no shared disk."""
    try:
        report = make_report(job)
        return GroupOutput.built(job, report.results, *report.files(formats))
    except InputError as error:
        return GroupOutput.failed(job, error)
    except CheckError as error:
        raise CheckError(f"{job.title}: {error}") from None
