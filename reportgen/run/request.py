"""What a run is asked for, beyond its config, and what came of it."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from reportgen.errors import InputError, suggestion

if TYPE_CHECKING:
    from reportgen.study.analysis import Study

FORMATS = ("html", "pdf", "json", "docx", "tex", "xlsx", "pptx")
DEFAULT_FORMATS = FORMATS[:3]


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@dataclass(frozen=True)
class Request:
    out: Path
    formats: tuple[str, ...]
    parameters: dict[str, str]  # bound to a query's :names
    since: Path | None
    jobs: int
    scheduler: str | None
    force: bool


@dataclass(frozen=True)
class RunSummary:
    files: Sequence[str] = ()  # none if the report was up to date
    failures: Sequence[str] = ()  # of groups or formats, left out of an otherwise whole report
    study: "Study | None" = None


def checked_formats(formats: str | Iterable[str]) -> tuple[str, ...]:
    asked = [name.strip().lower() for name in (formats.split(",") if isinstance(formats, str) else formats)]
    for name in asked or [""]:
        if name not in FORMATS:
            raise InputError(f"'{name}' is not an output format. {suggestion(name, FORMATS)}")
    return tuple(name for name in FORMATS if name in asked)
