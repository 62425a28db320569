"""Rebuild whenever a file that the report is made from is saved."""

from collections.abc import Callable
from contextlib import suppress
from itertools import chain
from pathlib import Path

from watchfiles import watch

from reportgen.config.schema import Config
from reportgen.run.fingerprint import brand_files, files_below, scored_files


def inputs(config: Config) -> set[Path]:
    return {path for path in (config.data.path, config.templates, *brand_files(config), *scored_files(config)) if path}


def watch_files(first: set[Path], out: Path, rebuild: Callable[[], set[Path]]) -> None:
    """`rebuild` returns the paths that it depends on. Editors save by renaming, so their folders are watched."""
    paths, built = first, None
    while True:
        before = paths
        folders = {path.parent for path in _stamps(paths, out)}
        # Times are taken before each build and compared at each event or timeout, so a save during a build counts.
        for _ in chain([None], watch(*folders, recursive=False, step=15, rust_timeout=500, yield_on_timeout=True)):
            if (now := _stamps(paths, out)) != built:
                paths = rebuild()
                built = {path: now.get(path, stamp) for path, stamp in _stamps(paths, out).items()}
                if paths != before:
                    break


def _stamps(paths: set[Path], out: Path) -> dict[Path, int]:
    stamps = {}
    for path in (inner for outer in paths for inner in (files_below(outer, out) if outer.is_dir() else [outer])):
        with suppress(OSError):
            stamps[path] = path.stat().st_mtime_ns
    return stamps
