"""Batches wait on disk until the last row has been seen, since it may change how the first is read."""

import pickle
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO, Any

from reportgen.errors import OutputError


@contextmanager
def spool() -> Iterator[IO[bytes]]:
    """A file that only this process can reach, and that goes with it."""
    try:
        with tempfile.TemporaryFile() as file:
            yield file
    except OSError as error:
        raise OutputError(
            f"The rows can't be kept in a temporary file: {error.strerror or error}. "
            "Make room, or set the environment variable TMPDIR to another folder."
        ) from None


def set_aside(item: object, file: IO[bytes]) -> None:
    pickle.dump(item, file, protocol=5)


def taken_back(file: IO[bytes]) -> Iterator[Any]:
    """All that was written before the file's present position."""
    end = file.tell()
    file.seek(0)
    while file.tell() < end:
        yield pickle.load(file)
