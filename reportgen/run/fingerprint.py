"""A hash of all that decides a run's output, found without loading any data library."""

import hashlib
import json
import os
from collections.abc import Iterator
from importlib.resources import files
from pathlib import Path

from reportgen.config.schema import Config
from reportgen.run.request import Request
from reportgen.version import library_versions


def fingerprint(config: Config, request: Request, data_digest: str) -> str:
    code = Path(__file__).parent.parent.rglob("*.py")
    folders = [Path(str(files("reportgen.templates"))), config.templates]
    templates = [path for folder in folders if folder for path in files_below(folder, request.out)]
    earlier = earlier_files(config, request.since) if request.since else []
    read = [*sorted(code), *sorted(templates), *filter(None, [config.brand.logo]), *config.brand.font, *earlier]
    settings = [
        config.model_dump(mode="json"),
        request.formats,
        dict(request.parameters),
        data_digest,
        library_versions(),
    ]
    digest = hashlib.sha256(json.dumps([*settings, os.environ.get("SOURCE_DATE_EPOCH")]).encode())
    for path in read:
        if path.is_file() and os.access(path, os.R_OK):
            digest.update(os.fsencode(path.name) + hashlib.sha256(path.read_bytes()).digest())
    return digest.hexdigest()


def files_below(folder: Path, out: Path) -> Iterator[Path]:
    """Without hidden files, caches and the report itself, which may lie in a `templates` folder."""
    if folder.is_dir() and os.access(folder, os.R_OK | os.X_OK):
        for path in folder.iterdir():
            if not path.name.startswith((".", "__pycache__")) and path.resolve() != out.resolve():
                yield from files_below(path, out) if path.is_dir() else [path]


def earlier_results(since: Path, folder: str = "") -> Path:
    """`since` is a results.json or the folder of a run. A group's results lie in its own folder."""
    return since / folder / "results.json" if since.is_dir() else since


def earlier_files(config: Config, since: Path) -> list[Path]:
    return sorted(since.glob("*/results.json")) if config.by else [earlier_results(since)]
