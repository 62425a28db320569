"""Scored rows, kept on disk until the report is saved, so that memory does not grow with their number."""

import weakref
from collections.abc import Iterator
from tempfile import SpooledTemporaryFile

import pyarrow as pa

from reportgen.errors import OutputError

IN_MEMORY = 4_000_000  # bytes


class Spool:
    def __init__(self) -> None:
        self._file, self._sizes = SpooledTemporaryFile(IN_MEMORY), list[int]()  # noqa: SIM115 (closed with this object)
        weakref.finalize(self, self._file.close)

    def add(self, table: pa.Table) -> None:
        with pa.ipc.new_stream(sink := pa.BufferOutputStream(), table.schema) as writer:
            writer.write_table(table)
        try:
            self._sizes.append(self._file.write(sink.getvalue()))
        except OSError as error:
            raise OutputError(
                f"the scores could not be kept in a temporary file ({error.strerror}). Free some space, or set TMPDIR."
            ) from None

    def __iter__(self) -> Iterator[pa.Table]:
        start = 0
        for size in self._sizes:
            self._file.seek(start)
            yield pa.ipc.open_stream(self._file.read(size)).read_all()
            start += size
