"""Work on many rows, shared between two cores. numpy leaves the interpreter free while it computes."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from reportgen.collector import release_freed_memory

FEWEST_ROWS = 50_000  # with fewer, threads mostly wait for the interpreter
THREADS = 2  # each holds a model's matrices, so more would cost memory
Item = TypeVar("Item")
Output = TypeVar("Output")


def in_threads(work: Callable[[Item], Output], items: Sequence[Item], rows: int) -> list[Output]:
    """In order. An error or Ctrl-C does not wait for the rest."""
    if rows < FEWEST_ROWS:
        return list(map(work, items))
    pool = ThreadPoolExecutor(THREADS)
    try:
        return list(pool.map(work, items[::-1]))[::-1]  # the last tends to be the slowest, and must not end up alone
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
        release_freed_memory()
