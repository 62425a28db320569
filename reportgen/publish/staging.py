"""A report is written to a staging folder and then takes the place of the last one.

Everywhere: runs take turns, an error changes nothing, old and new files never stand together, and files that we
did not write stay where they are. A kill at any moment leaves a whole report if the folder is new or can be
exchanged, which takes Linux or macOS and a local disk. The working directory, a mount point and a folder with
very many other files are instead changed in place, by renames alone: a kill among those leaves part of one
report, until the next run. Nothing is forced to disk, so a power cut is not covered.
"""

import errno
import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from reportgen.errors import OutputError
from reportgen.publish.exchange import copy_access, discard, exchange
from reportgen.publish.in_place import replace_in_place
from reportgen.publish.manifest import MANIFEST, Manifest, digest, entries, our_files, read_manifest
from reportgen.publish.workspace import workspace

SPARE = "spare"  # the one folder in the workspace that may hold other people's files
MOST_NAMED = 10


@dataclass
class Stage:
    folder: Path
    fingerprint: str  # left empty if the run is incomplete, so that the next one is not skipped


@contextmanager
def publishing(out: Path, fingerprint: str = "") -> Iterator[Stage]:
    """A folder to write into. Its files are published to `out` unless the block raises."""
    try:
        target = Path(os.path.realpath(out))
        if os.path.lexists(target) and not target.is_dir():
            raise OutputError(f"{out} is not a folder. Move it, or choose another --out.")
        with workspace(target) as work:
            _clean(work, target)
            try:
                # A new name each time, in case the workers of a killed run are still writing.
                stage = work / f"stage-{os.urandom(4).hex()}"
                stage.mkdir()
                with suppress(OSError):  # new files inherit the group and access lists that they would in `out`
                    copy_access(target, stage)
                staged = Stage(stage, fingerprint)
                yield staged
                _publish(stage, target, staged.fingerprint)
            finally:
                with suppress(OSError):  # the next run tries again
                    _clean(work, target)
    except OSError as error:
        full = error.errno in (errno.ENOSPC, errno.EDQUOT)
        fix = "Free some space" if full else "Check its permissions and that no program has its files open"
        cause = (error.strerror or str(error)) + (f": {error.filename}" if error.filename else "")
        raise OutputError(f"could not write to {out} ({cause}). {fix}, or choose another --out.") from None


def _publish(stage: Path, out: Path, fingerprint: str) -> None:
    new = Manifest(fingerprint, {name: digest(stage / name) for name, is_folder in entries(stage) if not is_folder})
    new.write(stage / MANIFEST)
    if not out.exists():
        stage.rename(out)
        return
    ours = our_files(out)
    _refuse_obstacles(out, new, ours)
    spare = stage.rename(stage.with_name(SPARE))
    if not exchange(spare, out, ours):
        replace_in_place(spare, out, Path(tempfile.mkdtemp(prefix="stage-", dir=spare.parent)), ours, new)


def _refuse_obstacles(out: Path, new: Manifest, ours: dict[str, str]) -> None:
    folded = {name.casefold(): name for name in ours}

    def is_foreign(name: str) -> bool:
        """On some disks, one of our files also answers to its name in another case."""
        if name in ours or not os.path.lexists(out / name):
            return False
        twin = folded.get(name.casefold())
        return not (twin and os.path.samestat((out / name).lstat(), (out / twin).lstat()))

    folders = {parent.as_posix() for name in new.files for parent in Path(name).parents[:-1]}
    blocked = [name for name in folders if (out / name).is_symlink() or not (out / name).is_dir()]
    blocked += [MANIFEST] if (out / MANIFEST).is_symlink() or not (out / MANIFEST).is_file() else []
    if obstacles := sorted(filter(is_foreign, [*new.files, *blocked])):
        listed = read_manifest(out).files
        causes = [
            f"{out / name} "
            + ("has been changed since reportgen wrote it" if name in listed else "was not written by reportgen")
            for name in obstacles[:MOST_NAMED]
        ]
        more = f", and {len(obstacles) - MOST_NAMED:,} more are in the way" if len(obstacles) > MOST_NAMED else ""
        them = "them" if len(obstacles) > 1 else "it"
        raise OutputError(
            f"{'; '.join(causes)}{more}. Nothing was written. Move or delete {them}, or choose another --out."
        )


def _clean(work: Path, out: Path) -> None:
    if (work / SPARE).is_dir() and not (work / SPARE).is_symlink():
        discard(work / SPARE, out)
    for leftover in work.glob("stage-*"):
        shutil.rmtree(leftover, ignore_errors=True)
