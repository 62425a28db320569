"""What one report is made from, and what a worker sends back of a group's."""

from dataclasses import dataclass, field
from typing import Self

from reportgen.compose.index import GroupResult, group_result
from reportgen.compose.results import Json
from reportgen.config.schema import Config
from reportgen.errors import InputError
from reportgen.run.checks import data_warnings
from reportgen.study.loading import Dataset


@dataclass(frozen=True)
class Job:
    config: Config
    dataset: Dataset  # for a group, its rows alone
    previous: Json | None = None  # the results that an update is compared with
    group: str | None = None
    folder: str = ""

    @property
    def title(self) -> str:
        return f"{self.config.by} '{self.group}'"


@dataclass(frozen=True)
class GroupOutput:
    result: GroupResult
    failures: list[str]
    files: dict[str, bytes] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)

    @classmethod
    def built(cls, job: Job, results: Json, files: dict[str, bytes], failures: list[str]) -> Self:
        page = next(name for name in ("report.html", "report.pdf", *files) if name in files and "/" not in name)
        warnings = [f"{job.title}: {warning}" for warning in data_warnings(results)]
        return cls(group_result(f"{job.folder}/{page}", results), failures, files, warnings)

    @classmethod
    def failed(cls, job: Job, error: InputError) -> Self:
        reason = str(error)  # the index page's readers have no use for a line of the config
        for index in range(len(job.config.models)):
            reason = reason.removeprefix(f"{job.config.place('models', index)}, ")
        return cls(GroupResult(failure=reason), [f"{job.title}: {error}"])
