"""A report is written to a hidden folder, and then changes places with the last one by renames alone.

The old files move out, the new ones move in, and the new manifest comes last. Until it does, the renames can be
undone: by this run after an error, or by the next one after a kill.
"""

import errno
import hashlib
import os
import shutil
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from reportgen.errors import OutputError
from reportgen.publish.manifest import MANIFEST, Manifest, read_manifest
from reportgen.publish.workspace import workspace

MOST_NAMED = 10


@dataclass(frozen=True)
class Stage:
    folder: Path
    manifest: Manifest

    def add(self, files: Mapping[str, bytes | Iterable[bytes]], subfolder: str = "") -> None:
        """A large file comes in pieces."""
        for name, content in files.items():
            path = Path(subfolder, name)
            (self.folder / path).parent.mkdir(parents=True, exist_ok=True)
            digest = hashlib.sha256()
            with (self.folder / path).open("wb") as file:
                for piece in [content] if isinstance(content, bytes) else content:
                    file.write(piece)
                    digest.update(piece)
            self.manifest.files[path.as_posix()] = digest.hexdigest()


@contextmanager
def publishing(out: Path, fingerprint: str = "") -> Iterator[Stage]:
    """The files added to the stage are published to `out` unless the block raises."""
    try:
        target = Path(os.path.realpath(out))
        if os.path.lexists(target) and not target.is_dir():
            raise OutputError(f"{out} is not a folder. Move it, or choose another --out.")
        with workspace(target) as work:
            new, old = work / "new", work / "old"
            _tidy_up(target, new, old)
            try:
                new.mkdir()
                stage = Stage(new, Manifest(fingerprint))
                yield stage
                _replace(target, stage, old)
            finally:
                with suppress(OSError):  # the next run tries again
                    _tidy_up(target, new, old)
    except OSError as error:
        full = error.errno in (errno.ENOSPC, errno.EDQUOT)
        fix = "Free some space" if full else "Check its permissions and that no program has its files open"
        cause = f"{error.strerror}: {error.filename}" if error.filename else error.strerror or error
        raise OutputError(f"could not write to {out} ({cause}). {fix}, or choose another --out.") from None


def _replace(out: Path, stage: Stage, old: Path) -> None:
    last = read_manifest(out)
    ours = last.intact_in(out)
    if obstacles := _obstacles(out, stage.manifest, ours):
        raise OutputError(_refusal(out, obstacles, last))
    stage.manifest.write(stage.folder)
    for name in ours:
        _move(name, out, old)
    for name in stage.manifest.files:
        _move(name, stage.folder, out)
    (stage.folder / MANIFEST).replace(out / MANIFEST)


def _tidy_up(out: Path, new: Path, old: Path) -> None:
    """Safe to stop at any point and to begin again."""
    if (new / MANIFEST).exists():
        _undo(out, new, old)
    _remove_emptied(out, old)
    for side in filter(Path.exists, (new, old)):
        shutil.rmtree(side)


def _undo(out: Path, new: Path, old: Path) -> None:
    for name in read_manifest(new).intact_in(out):
        with suppress(FileExistsError):  # it never left
            _move(name, out, new)
    for path in list(filter(Path.is_file, old.rglob("*"))):
        with suppress(FileExistsError):  # someone has since saved a file of their own there
            _move(path.relative_to(old), old, out)
    _remove_emptied(out, new)
    (new / MANIFEST).unlink()


def _remove_emptied(out: Path, taken: Path) -> None:
    """Remove the folders that were left empty when their files went to `taken`."""
    for folder in sorted(filter(Path.is_dir, taken.rglob("*")), reverse=True):
        with suppress(OSError):
            (out / folder.relative_to(taken)).rmdir()


def _move(name: str | Path, source: Path, target: Path) -> None:
    if os.path.lexists(target / name):
        raise FileExistsError(errno.EEXIST, os.strerror(errno.EEXIST), str(target / name))
    (target / name).parent.mkdir(parents=True, exist_ok=True)
    (source / name).rename(target / name)


def _obstacles(out: Path, new: Manifest, ours: list[str]) -> list[str]:
    """What other people have at the names that the new report needs."""
    folders = {parent.as_posix() for name in new.files for parent in Path(name).parents[:-1]}
    unusable = [name for name in folders if (out / name).is_symlink() or not (out / name).is_dir()]
    leaving = {name.casefold() for name in ours}  # on some disks, a file also answers to its name in another case
    needed = [name for name in new.files if name.casefold() not in leaving]
    return sorted(name for name in (*needed, *unusable) if os.path.lexists(out / name))


def _refusal(out: Path, obstacles: list[str], last: Manifest) -> str:
    causes = [
        f"{out / name} has been changed since reportgen wrote it"
        if name in last.files
        else f"{out / name} was not written by reportgen"
        for name in obstacles[:MOST_NAMED]
    ]
    if len(obstacles) > MOST_NAMED:
        causes.append(f"and {len(obstacles) - MOST_NAMED:,} more are in the way")
    them = "them" if len(obstacles) > 1 else "it"
    return f"{'; '.join(causes)}. Nothing was written. Move or delete {them}, or choose another --out."
