"""One report for each group, from data that were read once, and the page that links them."""

from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass
from functools import partial

from reportgen.compose.index import GroupResult, compose_index, group_result
from reportgen.compose.result_fields import Json
from reportgen.config.schema import Config
from reportgen.errors import CheckError, InputError
from reportgen.publish.names import folder_names
from reportgen.publish.staging import publishing
from reportgen.render.formats import write
from reportgen.run import terminal
from reportgen.run.checks import data_warnings
from reportgen.run.earlier import read_earlier
from reportgen.run.fingerprint import earlier_files
from reportgen.run.parallel import spread
from reportgen.run.request import Request, RunSummary
from reportgen.study.loading import Dataset
from reportgen.wording.names import Names


@dataclass(frozen=True)
class GroupJob:
    config: Config
    dataset: Dataset  # this group's rows alone
    group: str
    folder: str
    formats: tuple[str, ...]
    previous: Json | None


@dataclass(frozen=True)
class GroupOutput:
    result: GroupResult
    files: dict[str, bytes]
    failures: list[str]
    warnings: list[str]


MakeFiles = Callable[[GroupJob], tuple[Json, dict[str, bytes], list[str]]]  # the results, files and failed formats


def write_groups(config: Config, dataset: Dataset, request: Request, fingerprint: str, make: MakeFiles) -> RunSummary:
    assert config.by
    positions = dataset.split(config.by)
    if not positions:
        raise InputError(f"{config.place('by')}: '{config.by}' is missing in every row. Choose another column.")
    if request.since and not earlier_files(config, request.since):
        raise InputError(f"--since: {request.since} holds no groups' results. Give the folder of an earlier run.")
    if ungrouped := len(dataset.rows) - sum(map(len, positions.values())):
        terminal.warn(f"{ungrouped:,} rows have no '{config.by}' and are in no report.")
    folders = folder_names(list(positions))

    def job(group: str) -> GroupJob:
        earlier = request.since / folders[group] / "results.json" if request.since else None
        previous = read_earlier(earlier) if earlier and earlier.exists() else None
        return GroupJob(config, dataset.only(positions[group]), group, folders[group], request.formats, previous)

    processes = min(request.jobs, len(positions))
    outputs = spread(partial(_build, make), map(job, positions), processes, request.scheduler)
    results: dict[str, GroupResult] = {}
    failures: list[str] = []
    with publishing(request.out) as stage, closing(outputs):
        for group, output in zip(positions, outputs, strict=True):
            stage.add(output.files, folders[group])
            results[group] = output.result
            failures += output.failures
            for warning in output.warnings:
                terminal.warn(warning)
            terminal.progress(f"Built {len(results)} of {len(positions)} groups")
        written = [f"{folders[group]}/" for group, result in results.items() if not result.failure]
        if not written:
            raise InputError(f"no group could be built. The first failed as follows.\n{failures[0]}")
        index = compose_index(Names(config, dataset.labels), results, ungrouped)
        stage.add({"index.html": write(index, "html")["report.html"]})
        stage.manifest.fingerprint = "" if failures else fingerprint
    return RunSummary(["index.html", *written], list(dict.fromkeys(failures)))


def _build(make: MakeFiles, job: GroupJob) -> GroupOutput:
    """Returns the files and writes none, so that a worker on another machine needs no shared disk."""
    about = f"{job.config.by} '{job.group}'"
    try:
        results, files, failures = make(job)
    except InputError as error:
        reason = str(error)  # the index page's readers have no use for a line of the config
        for index in range(len(job.config.models)):
            reason = reason.removeprefix(f"{job.config.place('models', index)}, ")
        return GroupOutput(GroupResult(failure=reason), {}, [f"{about}: {error}"], [])
    except CheckError as error:
        raise CheckError(f"{about}: {error}") from None
    page = next(name for name in ("report.html", "report.pdf", *files) if name in files and "/" not in name)
    warnings = [f"{about}: {warning}" for warning in data_warnings(results)]
    return GroupOutput(group_result(f"{job.folder}/{page}", results), files, failures, warnings)
