"""One report for each group, from data that were read once, and the page that links them."""

from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

from reportgen.compose.index import Absence, GroupResult, compose_index, group_result
from reportgen.compose.result_fields import Json
from reportgen.config.schema import Config
from reportgen.design.columns import Array
from reportgen.errors import CheckError, InputError
from reportgen.publish.names import folder_names
from reportgen.publish.staging import publishing
from reportgen.render.formats import write
from reportgen.run import terminal
from reportgen.run.checks import CLOSING
from reportgen.run.earlier import read_earlier
from reportgen.run.history import earlier_files, last_groups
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


class Made(NamedTuple):
    results: Json
    files: dict[str, bytes]
    failures: list[str]  # of formats
    warnings: list[str]


MakeFiles = Callable[[GroupJob], Made]


def write_groups(config: Config, dataset: Dataset, request: Request, fingerprint: str, make: MakeFiles) -> RunSummary:
    assert config.by
    positions = dataset.split(config.by)
    if not positions:
        raise InputError(f"{config.place('by')}: '{config.by}' is missing in every row. Choose another column.")
    earlier, names = earlier_files(request.since, request.out, True), Names(config, dataset.labels, dataset.calendar)
    if ungrouped := len(dataset.rows) - sum(map(len, positions.values())):
        terminal.warn(f"{ungrouped:,} rows have no '{config.by}' and are in no report.")
    folders = folder_names(list(positions))

    absent = dict(_absent(names, dataset, positions, folders, request))
    positions = {group: rows for group, rows in positions.items() if group not in absent}

    def job(group: str) -> GroupJob:
        previous = read_earlier(earlier.get(folders[group]))
        return GroupJob(config, dataset.only(positions[group]), group, folders[group], request.formats, previous)

    processes = min(request.jobs, len(positions))
    outputs = spread(partial(_build, make), map(job, positions), processes, request.scheduler)
    results: dict[str, GroupResult] = {}
    arrived = list(_arrived(dataset, positions, folders, earlier)) if config.template == "update" else []
    for group in arrived:
        terminal.warn(f"{config.by} '{group}' is new.")
    failures: list[str] = []
    for group, absence in absent.items():
        rows = f"no rows after {absence.last}" if absence.last else "no rows, though the last run had some"
        (failures.append if absence.is_new else terminal.warn)(
            f"{config.by} '{group}' has {rows}, so it has no report."
        )
    with publishing(request.out) as stage, closing(outputs):
        for group, output in zip(positions, outputs, strict=True):
            stage.add(output.files, folders[group])
            results[group] = replace(output.result, is_new=group in arrived)
            failures += output.failures
            for warning in output.warnings:
                terminal.warn(warning)
            terminal.progress(f"Built {len(results)} of {len(positions)} groups")
        written = [f"{folders[group]}/" for group, result in results.items() if result.link]
        if not written and any(result.checks for result in results.values()):
            raise CheckError("\n".join([*failures, CLOSING]))
        if not written:
            raise InputError(f"no group could be built. The first failed as follows.\n{failures[-len(results)]}")
        index = compose_index(
            names, dataset, results | {group: GroupResult(absence=a) for group, a in absent.items()}, ungrouped
        )
        stage.add({"index.html": write(index, "html")["report.html"]})
        stage.manifest.fingerprint = "" if failures else fingerprint
    return RunSummary(["index.html", *written], list(dict.fromkeys(failures)))


def _absent(
    names: Names, dataset: Dataset, positions: dict[str, Array], folders: dict[str, str], request: Request
) -> Iterator[tuple[str, Absence]]:
    """An update's groups that stop before the latest period, or that the last run had and the data now lack."""
    last_run = last_groups(request.since, request.out)
    if names.config.follows_latest and dataset.calendar and len(every := dataset.periods):
        periods = np.where(dataset.observed, dataset.calendar.periods(dataset.rows), np.nan)
        for group, rows in positions.items():
            if (last := np.fmax.reduce(periods[rows])) < every[-1]:
                yield group, Absence(names.period(last), is_new=bool(last == every[-2]) or folders[group] in last_run)
    for folder in (folder for folder in last_run if folder not in folders.values()):
        yield (read_earlier(last_run[folder]) or {}).get("group") or folder, Absence("", is_new=True)


def _arrived(
    dataset: Dataset, positions: dict[str, Array], folders: dict[str, str], earlier: dict[str, Path]
) -> Iterator[str]:
    """Those whose rows begin in the latest period, or with no periods, that no earlier run had."""
    if dataset.calendar and len(every := dataset.periods) > 1:
        periods = dataset.calendar.periods(dataset.rows)
        yield from (group for group, rows in positions.items() if np.fmin.reduce(periods[rows]) == every[-1])
    elif earlier:
        yield from (group for group in positions if folders[group] not in earlier)


def _build(make: MakeFiles, job: GroupJob) -> GroupOutput:
    """Returns the files and writes none, so that a worker on another machine needs no shared disk."""
    about, rows = f"{job.config.by} '{job.group}'", len(job.dataset.rows)
    try:
        made = make(job)
    except InputError as error:
        return GroupOutput(GroupResult(rows=rows), {}, [f"{about}: {error}"], [])
    except CheckError as error:
        if job.config.checks.withhold == "all":
            raise CheckError(f"{about}: {error}") from None
        message = f"{about} is withheld: {str(error).removesuffix(CLOSING).strip()}"
        return GroupOutput(GroupResult(rows=rows, checks=tuple(error.checks)), {}, [message], [])
    page = next(name for name in ("report.html", "report.pdf", *made.files) if name in made.files and "/" not in name)
    warnings = [f"{about}: {warning}" for warning in made.warnings]
    return GroupOutput(group_result(f"{job.folder}/{page}", made.results), made.files, made.failures, warnings)
