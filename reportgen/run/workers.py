"""Worker processes that never outlive their run."""

import gc
import os
import signal
import threading
from collections.abc import Iterator
from concurrent.futures import Executor, ProcessPoolExecutor
from contextlib import contextmanager
from multiprocessing import parent_process

from reportgen.render.formats import warm_up


def follow_parent() -> None:
    """Leave Ctrl-C to the parent, and exit if it is killed."""

    def wait() -> None:
        if parent := parent_process():
            parent.join()
            os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=wait, daemon=True).start()


def _prepare() -> None:
    follow_parent()
    gc.disable()  # this process sets one PDF and ends
    warm_up()


@contextmanager
def second_process() -> Iterator[Executor]:
    """A process that loads WeasyPrint on the second core while the models fit on the first."""
    pool = ProcessPoolExecutor(1, initializer=_prepare)
    pool.submit(int)  # a pool starts its process only when given work
    try:
        yield pool
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
