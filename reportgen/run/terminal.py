"""The command's output. Nobody may be reading it, and that must not stop a build."""

import os
import sys
from typing import TextIO

from reportgen.errors import OutputError, ReportError


def prepare_streams() -> None:
    """Python gives None for a stream that was closed at the start."""
    sys.stdout, sys.stderr = (stream or open(os.devnull, "w") for stream in (sys.stdout, sys.stderr))  # noqa: SIM115
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(errors="replace")  # type: ignore[union-attr]


def tell(message: str) -> None:
    progress("")
    _write(sys.stdout, f"{message}\n")


def warn(message: str) -> None:
    progress("")
    _write(sys.stderr, f"reportgen: {message}\n")


def report_failure(error: ReportError | MemoryError) -> int:
    """Returns the exit status."""
    if isinstance(error, MemoryError):
        error = ReportError("the machine ran out of memory. Use fewer rows or levels, or lower --jobs.")
    warn(str(error))
    return error.status


def progress(message: str) -> None:
    """One line that rewrites itself on a terminal. A log gets none."""
    if sys.stderr.isatty():
        _write(sys.stderr, f"\r\x1b[K{message}")


def print_result(text: str) -> None:
    """Text that is the command's whole product. A reader such as `head` may leave, but a full disk is a failure."""
    error = _write(sys.stdout, f"{text}\n")
    if error and not isinstance(error, BrokenPipeError):
        raise OutputError(f"could not write to standard output ({error.strerror}). Send it elsewhere.")


def _write(stream: TextIO, text: str) -> OSError | None:
    try:
        print(text, end="", file=stream, flush=True)
    except OSError as error:
        # The text stays in the buffer, and would fail each later flush, such as the one before a worker starts.
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
        return error
    return None
