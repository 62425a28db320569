"""What a library's failure to read a file means to the user."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

from reportgen.errors import InputError

# ReadStat, DuckDB and Arrow's decompressors and thread pool have no MemoryError, and say so only in words.
_NO_MEMORY = re.compile(r"(?i)(out of|allocate|not enough) memory|bad_alloc|failed to launch worker thread")


def raise_if_out_of_memory(error: BaseException) -> None:
    if isinstance(error, MemoryError) or _NO_MEMORY.search(str(error)):
        raise MemoryError from None


@contextmanager
def as_damage(source: str, *failures: type[Exception], advice: str = "") -> Iterator[None]:
    try:
        yield
    except failures as error:
        raise_if_out_of_memory(error)
        cause = str(error).strip().rstrip(".")
        raise InputError(f"{source} is damaged or of another format: {cause}. Save it again.{advice}") from None
