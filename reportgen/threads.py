"""Work on many rows, shared between two cores. numpy leaves the interpreter free while it computes."""

from collections.abc import Callable, Generator, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

FEWEST_ROWS = 50_000  # with fewer, threads mostly wait for the interpreter
THREADS = 2  # each holds a model's matrices, so more would cost memory
Item = TypeVar("Item")
Output = TypeVar("Output")


def in_threads(work: Callable[[Item], Output], items: Iterable[Item], rows: int) -> Generator[Output, None, None]:
    """In order. An error or Ctrl-C does not wait for the rest."""
    if rows < FEWEST_ROWS:
        yield from map(work, items)
        return
    pool = ThreadPoolExecutor(THREADS)
    try:
        yield from pool.map(work, items)
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
