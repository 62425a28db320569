"""One report for each group, from data that were read once."""

from collections import deque
from collections.abc import Iterator
from concurrent.futures import BrokenExecutor, CancelledError, Executor, Future, ProcessPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, field

from reportgen.compose.index import GroupResult, compose_index, group_result
from reportgen.compose.results import Json
from reportgen.config.schema import Config
from reportgen.errors import CheckError, InputError, OutputError
from reportgen.publish.names import folder_names
from reportgen.publish.staging import Stage
from reportgen.render.formats import write
from reportgen.run.earlier import read_earlier
from reportgen.run.fingerprint import earlier_files, earlier_results
from reportgen.run.report import Report, checked_study, data_warnings
from reportgen.run.request import Request, RunSummary
from reportgen.run.workers import follow_parent
from reportgen.study.loading import Dataset
from reportgen.wording.names import Names

CONNECT_SECONDS = 10
WORKER_WAIT_SECONDS = 300


@dataclass(frozen=True)
class Job:
    config: Config
    dataset: Dataset  # this group's rows alone
    group: str
    folder: str
    formats: tuple[str, ...]
    previous: Json | None


@dataclass(frozen=True)
class Built:
    result: GroupResult
    files: dict[str, bytes] = field(default_factory=dict)
    failures: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()


def build_group(job: Job) -> Built:
    """Returns the files and writes none, so that a worker on another machine needs no shared disk."""
    about = f"{job.config.by} '{job.group}'"
    try:
        report = Report(checked_study(job.config, job.dataset), job.group, job.previous)
        files, failures = report.files(job.formats)
    except InputError as error:
        reason = str(error)  # the index page's readers have no use for a line of the config
        for index in range(len(job.config.models)):
            reason = reason.removeprefix(f"{job.config.place('models', index)}, ")
        return Built(GroupResult(failure=reason), failures=(f"{about}: {error}",))
    except CheckError as error:
        raise CheckError(f"{about}: {error}") from None
    main = next(name for name in ("report.html", "report.pdf", *files) if name in files and "/" not in name)
    warnings = tuple(f"{about}: {warning}" for warning in data_warnings(report.results))
    return Built(group_result(f"{job.folder}/{main}", report.results), files, tuple(failures), warnings)


def write_groups(config: Config, dataset: Dataset, request: Request, stage: Stage) -> RunSummary:
    assert config.by
    positions = dataset.split(config.by)
    if not positions:
        raise InputError(f"{config.place('by')}: '{config.by}' is missing in every row. Choose another column.")
    if request.since and not earlier_files(config, request.since):
        raise InputError(f"--since: {request.since} holds no groups' results. Give the folder of an earlier run.")
    folders = folder_names(list(positions))

    def job(group: str) -> Job:
        earlier = earlier_results(request.since, folders[group]) if request.since else None
        previous = read_earlier(earlier) if earlier and earlier.exists() else None
        return Job(config, dataset.only(positions[group]), group, folders[group], request.formats, previous)

    results: dict[str, GroupResult] = {}
    failures: list[str] = []
    warnings: list[str] = []
    for group, built in zip(positions, _built(map(job, positions), len(positions), request), strict=True):
        request.progress(f"Built {len(results) + 1} of {len(positions)} groups")
        stage.add(built.files, folders[group])
        results[group] = built.result
        failures += built.failures
        warnings += built.warnings
    if all(result.failure for result in results.values()):
        raise InputError(f"no group could be built. The first failed as follows.\n{failures[0]}")
    ungrouped = len(dataset.rows) - sum(map(len, positions.values()))
    index = compose_index(Names(config, dataset.labels), results, ungrouped)
    stage.add({"index.html": write(index, "html")["report.html"]})
    warnings += [f"{ungrouped:,} rows have no '{config.by}' and are in no report."] * bool(ungrouped)
    written = (f"{folders[group]}/" for group, result in results.items() if not result.failure)
    return RunSummary(("index.html", *written), tuple(dict.fromkeys(failures)), tuple(warnings))


def _built(jobs: Iterator[Job], count: int, request: Request) -> Iterator[Built]:
    """In order, with only a few jobs waiting at a time, so that memory does not grow with the number of groups."""
    if not request.scheduler and min(request.jobs, count) == 1:
        yield from map(build_group, jobs)
        return
    with _executor(request, count) as (executor, workers):
        waiting: deque[Future[Built]] = deque()
        try:
            for job in jobs:
                waiting.append(executor.submit(build_group, job))
                if len(waiting) > 2 * workers:
                    yield waiting.popleft().result()
            while waiting:
                yield waiting.popleft().result()
        except BrokenExecutor:
            raise OutputError("a worker process died, most likely for lack of memory. Lower --jobs.") from None
        finally:
            for future in waiting:
                future.cancel()


@contextmanager
def _executor(request: Request, count: int) -> Iterator[tuple[Executor, int]]:
    if not request.scheduler:
        with ProcessPoolExecutor(workers := min(request.jobs, count), initializer=follow_parent) as pool:
            yield pool, workers
        return
    try:
        from distributed import Client, KilledWorker
    except ImportError:
        raise InputError("--scheduler needs Dask. In reportgen's folder, run: pip install '.[dask]'") from None
    try:
        client = Client(request.scheduler, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError):
        raise InputError(f"--scheduler: no Dask scheduler answers at {request.scheduler}. Check its address.") from None
    with client, client.get_executor(pure=False) as executor:
        try:
            client.wait_for_workers(1, timeout=WORKER_WAIT_SECONDS)
            yield executor, max(sum(client.nthreads().values()), 1)
        except TimeoutError:
            raise OutputError(f"no worker has joined the cluster at {request.scheduler}. Start one.") from None
        except (KilledWorker, CancelledError):
            raise OutputError(f"the cluster at {request.scheduler} lost a group. See its workers' logs.") from None
