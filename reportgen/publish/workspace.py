"""The hidden folder in which one run at a time prepares a report. It is gone once the run ends."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from reportgen.errors import OutputError
from reportgen.publish.manifest import WORKSPACE

MAX_WAIT_MINUTES = 30
RETRIES = 50


@contextmanager
def workspace(out: Path) -> Iterator[Path]:
    """Inside `out`, so that files get its group and access lists, and a rename never crosses disks."""
    work = out / WORKSPACE
    if work.is_symlink():
        raise OutputError(f"{work} is a link, and reportgen needs that name for a folder of its own. Remove it.")
    created = [work, *(folder for folder in work.parents if not folder.exists())]
    lock = FileLock(work / "lock", timeout=60 * MAX_WAIT_MINUTES)
    try:
        for _ in range(RETRIES):
            with suppress(FileNotFoundError, FileExistsError):  # another run removed the folder at that very moment
                lock.acquire()
                break
        else:
            lock.acquire()
        yield work
    except Timeout:
        raise OutputError(f"another run has held {out} for {MAX_WAIT_MINUTES} minutes. Wait, or stop it.") from None
    finally:
        if lock.is_locked:
            with suppress(OSError):  # filelock retries when the file that it locked has been deleted
                (work / "lock").unlink()
            lock.release()
        for folder in created:
            with suppress(OSError):
                folder.rmdir()
