"""Spreads the groups' jobs over processes or a Dask cluster."""

import sys
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import BrokenExecutor, CancelledError, Executor, Future, ProcessPoolExecutor
from contextlib import contextmanager
from multiprocessing import get_context
from typing import TypeVar

from reportgen.errors import InputError, OutputError
from reportgen.run.workers import follow_parent

CONNECT_SECONDS = 10
WORKER_WAIT_SECONDS = 300
Job = TypeVar("Job")
Output = TypeVar("Output")


def spread(
    build: Callable[[Job], Output], jobs: Iterable[Job], processes: int, scheduler: str | None
) -> Generator[Output, None, None]:
    """In order, with only a few jobs waiting at a time, so that memory does not grow with the number of groups."""
    if not scheduler and processes == 1:
        yield from map(build, jobs)
        return
    with _cluster(scheduler) if scheduler else _pool(processes) as (executor, workers):
        waiting: deque[Future[Output]] = deque()
        try:
            for job in jobs:
                waiting.append(executor.submit(build, job))
                if len(waiting) > 2 * workers:
                    yield waiting.popleft().result()
            while waiting:
                yield waiting.popleft().result()
        finally:
            for future in waiting:
                future.cancel()


@contextmanager
def _pool(processes: int) -> Iterator[tuple[Executor, int]]:
    # The threads that absorb fixed effects do not survive a fork, and a child would wait for them for ever.
    context = get_context("spawn" if "within" in sys.modules else None)
    try:
        with ProcessPoolExecutor(processes, context, follow_parent) as pool:
            yield pool, processes
    except BrokenExecutor:
        raise OutputError("a worker process died, most likely for lack of memory. Lower --jobs.") from None


@contextmanager
def _cluster(address: str) -> Iterator[tuple[Executor, int]]:
    try:
        from distributed import Client, KilledWorker
    except ImportError:
        raise InputError("--scheduler needs Dask. In reportgen's folder, run: pip install '.[dask]'") from None
    try:
        client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError):
        raise InputError(f"--scheduler: no Dask scheduler answers at {address}. Check its address.") from None
    with client, client.get_executor(pure=False) as executor:
        try:
            client.wait_for_workers(1, timeout=WORKER_WAIT_SECONDS)
            yield executor, max(sum(client.nthreads().values()), 1)
        except TimeoutError:
            raise OutputError(f"no worker has joined the cluster at {address}. Start one.") from None
        except (KilledWorker, CancelledError):
            raise OutputError(f"the cluster at {address} lost a group. See its workers' logs.") from None
