"""Worker processes that never outlive their run."""

import atexit
import gc
import os
import signal
import sys
import tempfile
import threading
from collections.abc import Iterator
from concurrent.futures import Executor, ProcessPoolExecutor
from contextlib import contextmanager
from multiprocessing import active_children, get_context, parent_process

from reportgen.render.formats import Writer, warm_up
from reportgen.run.request import usable_cores


def follow_parent() -> None:
    """Leave Ctrl-C to the parent, and exit if it is killed."""

    def wait() -> None:
        if parent := parent_process():
            parent.join()
            os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=wait, daemon=True).start()


def _prepare(scratch: str) -> None:
    follow_parent()
    # This process sets one PDF and ends, so it tidies nothing up. Its parent removes WeasyPrint's copies of the fonts.
    gc.disable()
    atexit.register(os._exit, 0)
    tempfile.tempdir = scratch
    warm_up()


def draw_with_twin(writer: Writer) -> dict[str, bytes]:
    """The PDF waits for its charts, so the second process shares them with a fork, which has matplotlib loaded."""
    if sys.platform != "linux" or len(writer.document.charts()) < 2:  # elsewhere a fork is unsafe or unknown
        return writer.draw("svg")
    with ProcessPoolExecutor(1, get_context("fork"), follow_parent) as twin:
        theirs = twin.submit(Writer(writer.document).draw, "svg", slice(1, None, 2))
        return writer.draw("svg", slice(0, None, 2)) | theirs.result()


def may_fork() -> bool:
    """Whether a program that only calls us can be forked. Its other threads could hold a lock at that moment."""
    return sys.platform == "linux" and threading.active_count() == 1 and not parent_process() and usable_cores() > 1


@contextmanager
def second_process(method: str | None = None) -> Iterator[Executor]:
    """A process that loads matplotlib and WeasyPrint on the second core while this one works on the first."""
    others = active_children()
    # A pool releases its semaphores only if it is waited for, as leaving this block does.
    with (
        tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch,
        ProcessPoolExecutor(1, get_context(method), _prepare, (scratch,)) as pool,
    ):
        pool.submit(int)  # a pool starts its process only when given work
        try:
            yield pool
        except KeyboardInterrupt:
            for process in {*active_children()}.difference(others):
                process.kill()
            raise
