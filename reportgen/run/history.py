"""Which earlier results `--since` means. An unchanged rerun needs this too, so it imports no data library."""

import json
import re
from contextlib import suppress
from pathlib import Path

from reportgen.errors import InputError
from reportgen.publish.manifest import MANIFEST

RESULTS = "results.json"


def earlier_files(since: Path | None, out: Path | None, grouped: bool) -> dict[str, Path]:
    """By each group's folder, or by "" with no groups. In a folder of runs, each one's last good file."""
    if since is None:
        return {}
    if _is_one_run(since, out, grouped):
        found = _files(since, grouped) if grouped else {"": since / RESULTS if since.is_dir() else since}
        if not found:
            raise InputError(f"--since: {since} holds no groups' results. Give an earlier run, or the folder of runs.")
        return found
    found = {}
    for run in _runs(since, out):
        found |= {name: path for name, path in _files(run, grouped).items() if name not in found and _is_good(path)}
    return found


def last_groups(since: Path | None, out: Path | None) -> dict[str, Path]:
    """The results of the last run that had any, by their group's folder."""
    runs = [] if since is None else [since] if _is_one_run(since, out, True) else _runs(since, out)
    return next(filter(None, (_files(run, True) for run in runs)), {})


def _files(run: Path, grouped: bool) -> dict[str, Path]:
    paths = sorted(run.glob(f"*/{RESULTS}" if grouped else RESULTS))
    return {path.parent.name if grouped else "": path for path in paths}


def _is_one_run(since: Path, out: Path | None, grouped: bool) -> bool:
    """A folder of runs need not exist yet, if this run is to make it."""
    if not since.is_dir():
        return since.exists() or not (out and since.resolve() in out.resolve().parents)
    groups = (path for path in since.glob(f"*/{RESULTS}") if not (path.parent / MANIFEST).exists())
    return (since / MANIFEST).exists() or (since / RESULTS).exists() or (grouped and any(groups))


def _runs(folder: Path, out: Path | None) -> list[Path]:
    """The newest first, by the numbers in their names, or by their age if they have none. A rerun of an old month
    leaves out itself and those after it."""
    own = out.resolve() if out else None
    runs = [path for path in folder.glob("[!.]*") if path.is_dir() and path.resolve() != own]
    if not all(re.search(r"\d", run.name) for run in runs):
        return sorted(runs, key=lambda run: -run.stat().st_mtime_ns)
    if own and own.parent == folder.resolve() and re.search(r"\d", own.name):
        runs = [run for run in runs if _in_order(run) < _in_order(own)]
    return sorted(runs, key=_in_order, reverse=True)


def _in_order(run: Path) -> str:
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), run.name)


def _is_good(path: Path) -> bool:
    with suppress(OSError, ValueError, KeyError, TypeError):
        notes = (note for model in json.loads(path.read_bytes())["models"] for note in model["notes"])
        return all(note["code"] != "unusual_latest" for note in notes)
    return False
