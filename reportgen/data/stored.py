"""Sources whose columns already have types: DataFrames, query results and Parquet."""

import hashlib
from collections.abc import Collection, Iterator, Sequence
from itertools import islice
from pathlib import Path

import pandas as pd
import pyarrow as pa

from reportgen.data.failures import as_damage
from reportgen.data.raw import (
    SAMPLE_ROWS,
    Cells,
    Column,
    FileReader,
    Reader,
    cell_text,
    from_arrow,
    from_series,
    is_mostly_distinct,
    text_cells,
)
from reportgen.data.table import FRAME_SOURCE


class InMemory(Reader):
    """Columns that are already in memory."""

    def __init__(self, source: str, names: Sequence[object], columns: Sequence[Column]) -> None:
        self.source, self.names, self._columns = source, [cell_text(name) for name in names], columns
        self.sample = {position: column[:SAMPLE_ROWS] for position, column in enumerate(columns)}

    def read(self, positions: Sequence[int], verbatim: Collection[int] = ()) -> dict[int, Column]:
        return {position: self._columns[position] for position in positions}

    def digest(self) -> str:
        digest = hashlib.sha256(repr(self.names).encode())
        for column in self._columns:
            if isinstance(column, Cells):
                digest.update(repr(column.texts.to_pylist()).encode())
            digest.update((column.codes if isinstance(column, Cells) else column).tobytes())
        return digest.hexdigest()


def from_frame(frame: pd.DataFrame) -> InMemory:
    """A named index counts among the columns."""
    levels = [name for name in frame.index.names if name is not None and name not in frame.columns]
    named = [*((name, pd.Series(frame.index.get_level_values(name))) for name in levels), *frame.items()]
    return InMemory(FRAME_SOURCE, [name for name, _ in named], [from_series(series) for _, series in named])


class Parquet(FileReader):
    def __init__(self, path: Path) -> None:
        from pyarrow import parquet

        super().__init__(path)
        pa.array(pd.PeriodIndex([], freq="D"))  # has pandas register its periods, or Arrow would read them as integers
        with as_damage(self.source, pa.ArrowException, OSError):
            self._file = parquet.ParquetFile(path)
            head = pa.Table.from_batches(islice(self._file.iter_batches(SAMPLE_ROWS), 1), self._file.schema_arrow)
            self.sample = dict(enumerate(map(_parquet_column, head.columns)))
        self._fields = head.column_names
        self.names = [cell_text(name) for name in self._fields]

    def read(self, positions: Sequence[int], verbatim: Collection[int] = ()) -> dict[int, Column]:
        with as_damage(self.source, pa.ArrowException, OSError):
            return {position: _parquet_column(self._file.read([self._fields[position]])[0]) for position in positions}

    def pieces(self, positions: Sequence[int], verbatim: Collection[int], size: int) -> Iterator[dict[int, Column]]:
        from pyarrow import parquet

        # With a buffer, Arrow takes a row group a page at a time.
        with (
            as_damage(self.source, pa.ArrowException, OSError),
            parquet.ParquetFile(self.path, buffer_size=1 << 20, pre_buffer=False) as file,
        ):
            for batch in file.iter_batches(size, columns=[self._fields[position] for position in positions]):
                table = pa.Table.from_batches([batch])
                yield {position: self._piece(position, table[self._fields[position]]) for position in positions}

    def _piece(self, position: int, array: pa.ChunkedArray) -> Column:
        head = self.sample[position]
        if array.type in (pa.string(), pa.large_string()) and isinstance(head, Cells) and is_mostly_distinct(head):
            return text_cells(array.combine_chunks())
        return _parquet_column(array)


def _parquet_column(array: pa.ChunkedArray) -> Column:
    is_period = getattr(array.type, "extension_name", "") == "pandas.period"
    return from_series(array.to_pandas()) if is_period else from_arrow(array)
