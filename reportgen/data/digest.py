"""A file's fingerprint. An unchanged rerun needs only this, so it imports no data library."""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from reportgen.data.failures import raise_if_out_of_memory
from reportgen.errors import InputError, suggestion


@contextmanager
def opening(path: Path) -> Iterator[None]:
    """Turn the system's failure to read a data file into advice."""
    try:
        yield
    except FileNotFoundError:
        beside = [other.name for other in path.parent.glob(f"*{path.suffix}") if other.is_file()]
        advice = f"Paths are relative to the config file. {suggestion(path.name, sorted(beside))}"
        raise InputError(f"The data file {path} does not exist. {advice}".strip()) from None
    except OSError as error:
        raise_if_out_of_memory(error)
        raise InputError(f"The data file {path} can't be read: {error.strerror or error}. Check `data.path`.") from None


def file_digest(path: Path) -> str:
    """The SHA-256 of a file's bytes, in hexadecimal."""
    with opening(path), path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
