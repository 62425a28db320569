"""A hash of all that decides a run's output, found without loading any data library."""

import hashlib
import json
import os
import re
import sys
from collections.abc import Iterator
from importlib.metadata import distributions
from importlib.resources import files
from pathlib import Path

from reportgen.config.schema import Config
from reportgen.data.digest import file_digest
from reportgen.publish.manifest import is_current
from reportgen.run.history import earlier_files
from reportgen.run.request import Request


def is_plainly_current(config: Config, request: Request) -> bool:
    """Whether the data file's bytes alone show that the report is current. Its rows' age would need them read."""
    if request.force or not config.data.path or config.checks.max_age_days is not None or not request.out.exists():
        return False
    return is_current(request.out, fingerprint(config, request, file_digest(config.data.path)))


def fingerprint(config: Config, request: Request, data_digest: str, source: str = "") -> str:
    """Empty where a query gives the rows to score, since they are not known until they are scored."""
    if any(model.score and model.score.query for model in config.models):
        return ""
    code = Path(__file__).parent.parent
    folders = filter(None, [Path(str(files("reportgen.templates"))), config.templates])
    earlier = earlier_files(request.since, request.out, bool(config.by)).values()
    inputs = [
        config.model_dump(mode="json", exclude_unset=True),  # `step: 1` is the default, yet differs from no step
        request.formats,
        request.parameters,
        data_digest,
        list(map(_digest, scored_files(config))),
        source if config.data.url else None,  # a report names its database, and the URL is dumped as asterisks
        os.environ.get("SOURCE_DATE_EPOCH"),
        sys.version,
        _dependency_versions(),
        [_digest(path) for path in (*sorted(code.rglob("*.py")), *brand_files(config))],
        {str(path): _digest(path) for path in earlier},
        [_digests_below(folder, request.out) for folder in folders],
    ]
    return hashlib.sha256(json.dumps(inputs).encode()).hexdigest()


def _dependency_versions() -> dict[str, str]:
    """Of all that reportgen requires, directly or not."""
    versions: dict[str, str] = {}
    waiting = ["reportgen"]
    while waiting:
        name = waiting.pop()
        if name not in versions and (installed := next(iter(distributions(name=name)), None)):
            metadata = installed.metadata  # which is parsed anew each time that it is asked for
            versions[name], needs = metadata["Version"], metadata.get_all("Requires-Dist") or ()
            waiting += [re.split(r"[^\w.-]", line)[0] for line in needs if "extra ==" not in line]
    return versions


def _digests_below(folder: Path, out: Path) -> dict[str, str | None]:
    return {path.relative_to(folder).as_posix(): _digest(path) for path in sorted(files_below(folder, out))}


def _digest(path: Path) -> str | None:
    """None for a file that can't be read, which the stage that needs it will report."""
    return file_digest(path) if os.path.isfile(path) and os.access(path, os.R_OK) else None


def scored_files(config: Config) -> list[Path]:
    return [model.score.path for model in config.models if model.score and model.score.path]


def brand_files(config: Config) -> list[Path]:
    return [path for path in (config.brand.logo, config.brand.style_file, *config.brand.font) if path]


def files_below(folder: Path, out: Path) -> Iterator[Path]:
    """Without hidden files, caches and the report itself, which may lie in a `templates` folder."""
    if folder.is_dir() and os.access(folder, os.R_OK | os.X_OK):
        for path in folder.iterdir():
            if not path.name.startswith((".", "__pycache__")) and path.resolve() != out.resolve():
                yield from files_below(path, out) if path.is_dir() else [path]
