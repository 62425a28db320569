"""When memory is tidied up."""

import gc
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress


@contextmanager
def collector_paused() -> Iterator[None]:
    """Importing, drawing and typesetting make a great many objects that stay alive, so searching them is time lost."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


def release_freed_memory() -> None:
    """glibc keeps what each thread has freed for that thread, even once it has ended."""
    if sys.platform == "linux":
        import ctypes

        with suppress(AttributeError):  # musl has no such function
            ctypes.CDLL(None).malloc_trim(0)
