"""Replaces a report in one step, by exchanging its folder with one that also holds everyone else's files."""

import ctypes
import errno
import os
import shutil
import sys
from collections.abc import Collection
from itertools import count
from pathlib import Path

from reportgen.publish.manifest import MANIFEST, entries, our_files

MAX_CARRIED = 1000
AT_FDCWD, EXCHANGE = -100, 2  # RENAME_EXCHANGE on Linux and RENAME_SWAP on macOS are both 2


def exchange(stage: Path, out: Path, ours: Collection[str]) -> bool:
    """False, with `out` as it was, where an exchange is impossible or would disturb someone."""
    try:
        if stage.is_relative_to(out) or Path.cwd().is_relative_to(out) or not _carry(out, stage, ours):
            return False
        _swap(stage, out)
    except OSError:
        return False
    return True


def _carry(out: Path, stage: Path, ours: Collection[str]) -> bool:
    """Hard links put other people's files in both folders at once, so they are never away."""
    our_folders = {parent.as_posix() for name in ours for parent in Path(name).parents}
    foreign: list[tuple[str, bool]] = []
    folders = ["."]
    for name, is_folder in entries(out):
        if is_folder:
            folders.append(name)
        if name != MANIFEST and name not in ours and name not in our_folders:
            foreign.append((name, is_folder))
        if len(foreign) > MAX_CARRIED or (is_folder and os.path.ismount(out / name)):
            return False
    for name, is_folder in foreign:
        (stage / name if is_folder else (stage / name).parent).mkdir(parents=True, exist_ok=True)
        if not is_folder:
            os.link(out / name, stage / name, follow_symlinks=False)
    twins = [name for name in folders if (stage / name).is_dir()]
    if not all(os.access(out / name, os.W_OK) for name in folders):
        return False
    for name in twins:
        copy_access(out / name, stage / name)
    return True


def copy_access(folder: Path, twin: Path) -> None:
    """Owner, group, permissions and access lists."""
    wanted, found = folder.stat(), twin.stat()
    if (wanted.st_uid, wanted.st_gid) != (found.st_uid, found.st_gid):
        shutil.chown(twin, wanted.st_uid, wanted.st_gid)
    shutil.copystat(folder, twin)


def _swap(first: Path, second: Path) -> None:
    library = None if sys.platform == "win32" else ctypes.CDLL(None, use_errno=True)
    if renameat2 := getattr(library, "renameat2", None):
        failed = renameat2(AT_FDCWD, bytes(first), AT_FDCWD, bytes(second), EXCHANGE)
    elif renamex_np := getattr(library, "renamex_np", None):
        failed = renamex_np(bytes(first), bytes(second), EXCHANGE)
    else:
        raise OSError(errno.ENOSYS, "this system can't exchange folders")
    if failed:
        raise OSError(ctypes.get_errno(), "the folders were not exchanged")


def discard(spare: Path, out: Path) -> None:
    """Delete the folder left on the other side of an exchange, handing back whatever was saved in it meanwhile."""
    ours = our_files(spare)
    for name, is_folder in entries(spare):
        path, home = spare / name, out / name
        if is_folder or name == MANIFEST or name in ours:
            continue
        if not (os.path.lexists(home) and os.path.samestat(path.lstat(), home.lstat())):
            homes = (home.with_name(f"{home.name}.recovered-{number}") if number else home for number in count())
            home.parent.mkdir(parents=True, exist_ok=True)
            path.rename(next(free for free in homes if not os.path.lexists(free)))
    # The manifest goes last: without it, the next run would take what a kill left here for someone else's.
    for name in ours:
        (spare / name).unlink()
    shutil.rmtree(spare)
