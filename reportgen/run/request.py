"""What a run is asked for, beyond its config."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from reportgen.errors import InputError, suggestion

FORMATS = ("html", "pdf", "json", "docx", "tex", "xlsx")
DEFAULT_FORMATS = FORMATS[:3]


@dataclass(frozen=True)
class Request:
    out: Path
    formats: tuple[str, ...] = DEFAULT_FORMATS
    parameters: Mapping[str, str] = field(default_factory=dict)  # bound to a query's :names
    since: Path | None = None
    jobs: int = 1
    scheduler: str | None = None
    force: bool = False
    progress: Callable[[str], None] = lambda message: None
    warn: Callable[[str], None] = lambda message: None


@dataclass(frozen=True)
class RunSummary:
    """What a run wrote. Any `failures` were left out of an otherwise whole report."""

    files: tuple[str, ...] = ()
    failures: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()
    unchanged: bool = False


def checked_formats(formats: str | Iterable[str]) -> tuple[str, ...]:
    asked = [name.strip().lower() for name in (formats.split(",") if isinstance(formats, str) else formats)]
    for name in asked or [""]:
        if name not in FORMATS:
            raise InputError(f"'{name}' is not an output format. {suggestion(name, FORMATS)}")
    return tuple(name for name in FORMATS if name in asked)
