"""Rebuild whenever a file that the report is made from is saved."""

from collections.abc import Callable
from contextlib import suppress
from itertools import chain
from pathlib import Path

from watchfiles import watch

from reportgen.config.schema import Config


def inputs(config: Config) -> set[Path]:
    return {path for path in (config.data.path, config.templates, config.brand.logo, *config.brand.font) if path}


def watch_files(first: set[Path], rebuild: Callable[[], set[Path]]) -> None:
    """`rebuild` returns the paths that it depends on. Editors save by renaming, so their folders are watched."""
    paths, built = first, None
    while True:
        before = paths
        folders = {path.parent for path in paths if path.parent.is_dir()}
        folders |= {inner for path in paths if path.is_dir() for inner in (path, *path.rglob("*")) if inner.is_dir()}
        # Times are taken before each build and compared at each event or timeout, so a save during a build counts.
        for _ in chain([None], watch(*folders, recursive=False, step=15, rust_timeout=500, yield_on_timeout=True)):
            if (now := _stamps(paths)) != built:
                paths = rebuild()
                built = {path: now.get(path, stamp) for path, stamp in _stamps(paths).items()}
                if paths != before:
                    break


def _stamps(paths: set[Path]) -> dict[Path, int]:
    stamps = {}
    for path in (inner for outer in paths for inner in (outer, *outer.rglob("*"))):
        with suppress(OSError):
            stamps[path] = path.stat().st_mtime_ns
    return stamps
