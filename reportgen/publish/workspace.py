"""The hidden folder in which one run at a time prepares a report. It is gone once the run ends."""

import errno
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import takewhile
from pathlib import Path

from reportgen.errors import OutputError

MAX_WAIT_MINUTES = 30


@contextmanager
def workspace(out: Path) -> Iterator[Path]:
    from filelock import FileLock  # slow to import, and a run that finds its report current needs no lock

    work = out / ".reportgen-work" if _stands_apart(out) else out.with_name(f".{out.name}.reportgen-work")
    if work.is_symlink():
        raise OutputError(f"{work} is a link, and reportgen needs that name for a folder of its own. Remove it.")
    created = {work}
    lock, deadline = FileLock(work / "lock"), time.monotonic() + 60 * MAX_WAIT_MINUTES
    try:
        while not lock.is_locked:
            if time.monotonic() > deadline:
                raise OutputError(f"another run has held {out} for {MAX_WAIT_MINUTES} minutes. Let it end, or stop it.")
            # The run before us takes its folders with it when it ends.
            created.update(takewhile(lambda folder: not os.path.lexists(folder), work.parents))
            try:
                work.mkdir(parents=True, exist_ok=True)
                lock.acquire(timeout=0)
            except (TimeoutError, FileNotFoundError):
                time.sleep(0.05)
        yield work
    finally:
        if lock.is_locked:
            with suppress(OSError):  # filelock retries when the file that it locked has been deleted
                (work / "lock").unlink()
            lock.release()
        for folder in sorted(created, reverse=True):
            with suppress(OSError):
                folder.rmdir()


def _stands_apart(out: Path) -> bool:
    """Whether nothing can be prepared beside the folder and then moved into it."""
    if not out.is_dir():
        return False
    if os.path.ismount(out) or not os.access(out.parent, os.W_OK):
        return True
    # ismount misses a bind mount, but Linux reports a rename across mounts even of a name that doesn't exist.
    absent = f".reportgen-{os.urandom(8).hex()}"
    try:
        os.rename(out / absent, out.parent / absent)
    except OSError as error:
        return error.errno == errno.EXDEV
    return False
