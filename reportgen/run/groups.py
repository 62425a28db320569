"""One report for each group, from data that were read once, and the page that links them."""

from collections.abc import Callable
from contextlib import closing
from functools import partial

from reportgen.compose.index import GroupResult, compose_index
from reportgen.config.schema import Config
from reportgen.errors import InputError
from reportgen.publish.names import folder_names
from reportgen.publish.staging import publishing
from reportgen.render.formats import write
from reportgen.run.earlier import read_earlier
from reportgen.run.fingerprint import earlier_files
from reportgen.run.job import GroupOutput, Job
from reportgen.run.parallel import spread
from reportgen.run.request import Request, RunSummary
from reportgen.study.loading import Dataset
from reportgen.wording.names import Names


def write_groups(
    config: Config,
    dataset: Dataset,
    request: Request,
    fingerprint: str,
    build: Callable[[tuple[str, ...], Job], GroupOutput],
) -> RunSummary:
    assert config.by
    positions = dataset.split(config.by)
    if not positions:
        raise InputError(f"{config.place('by')}: '{config.by}' is missing in every row. Choose another column.")
    if request.since and not earlier_files(config, request.since):
        raise InputError(f"--since: {request.since} holds no groups' results. Give the folder of an earlier run.")
    if ungrouped := len(dataset.rows) - sum(map(len, positions.values())):
        request.warn(f"{ungrouped:,} rows have no '{config.by}' and are in no report.")
    folders = folder_names(list(positions))

    def job(group: str) -> Job:
        earlier = request.since / folders[group] / "results.json" if request.since else None
        previous = read_earlier(earlier) if earlier and earlier.exists() else None
        return Job(config, dataset.only(positions[group]), previous, group, folders[group])

    processes = min(request.jobs, len(positions))
    outputs = spread(partial(build, request.formats), map(job, positions), processes, request.scheduler)
    results: dict[str, GroupResult] = {}
    failures: list[str] = []
    with publishing(request.out) as stage, closing(outputs):
        for group, output in zip(positions, outputs, strict=True):
            stage.add(output.files, folders[group])
            results[group] = output.result
            failures += output.failures
            for warning in output.warnings:
                request.warn(warning)
            request.progress(f"Built {len(results)} of {len(positions)} groups")
        written = [f"{folders[group]}/" for group, result in results.items() if not result.failure]
        if not written:
            raise InputError(f"no group could be built. The first failed as follows.\n{failures[0]}")
        index = compose_index(Names(config, dataset.labels), results, ungrouped)
        stage.add({"index.html": write(index, "html")["report.html"]})
        stage.manifest.fingerprint = "" if failures else fingerprint
    return RunSummary(["index.html", *written], list(dict.fromkeys(failures)))
