"""Sources whose columns already have types: DataFrames, Parquet, Stata and SPSS."""

import hashlib
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa

from reportgen.data.digest import file_digest
from reportgen.data.failures import as_damage
from reportgen.data.raw import SAMPLE_ROWS, Cells, Column, Reader, cell_text, from_arrow, from_objects, from_series
from reportgen.data.table import FRAME_SOURCE
from reportgen.errors import InputError


class Held(Reader):
    """Columns that are already in memory."""

    def __init__(self, source: str, names: Sequence[object], columns: Sequence[Column]) -> None:
        super().__init__(source, [cell_text(name) for name in names])
        self._columns = columns

    def read(self, positions: Sequence[int], verbatim: Collection[int] = ()) -> dict[int, Column]:
        return {position: self._columns[position] for position in positions}

    def sample(self) -> dict[int, Column]:
        return {position: column[:SAMPLE_ROWS] for position, column in enumerate(self._columns)}

    def digest(self) -> str:
        digest = hashlib.sha256(repr(self.names).encode())
        for column in self._columns:
            if isinstance(column, Cells):
                digest.update(repr(column.texts.to_pylist()).encode())
            digest.update((column.codes if isinstance(column, Cells) else column).tobytes())
        return digest.hexdigest()


def hold_frame(frame: pd.DataFrame) -> Held:
    """A named index counts among the columns."""
    if not isinstance(frame, pd.DataFrame):
        raise InputError(f"The data must be a pandas DataFrame, not a {type(frame).__name__}. Convert it first.")
    levels = [name for name in frame.index.names if name is not None and name not in frame.columns]
    named = [*((name, pd.Series(frame.index.get_level_values(name))) for name in levels), *frame.items()]
    return Held(FRAME_SOURCE, [name for name, _ in named], [from_series(series) for _, series in named])


class Parquet(Reader):
    def __init__(self, path: Path) -> None:
        from pyarrow import parquet

        self._path = path
        with as_damage(path.name, pa.ArrowException, OSError):
            self._file = parquet.ParquetFile(path)
            self._fields = self._file.schema_arrow.names
        super().__init__(path.name, [cell_text(name) for name in self._fields])

    def read(self, positions: Sequence[int], verbatim: Collection[int] = ()) -> dict[int, Column]:
        with as_damage(self._path.name, pa.ArrowException, OSError):
            return {position: from_arrow(self._file.read([self._fields[position]])[0]) for position in positions}

    def sample(self) -> dict[int, Column]:
        with as_damage(self._path.name, pa.ArrowException, OSError):
            first = next(self._file.iter_batches(SAMPLE_ROWS), None)
            table = self._file.schema_arrow.empty_table() if first is None else pa.table(first)
            return dict(enumerate(map(from_arrow, table.columns)))

    def digest(self) -> str:
        return file_digest(self._path)


class Labelled(Reader):
    """A Stata or SPSS file. Its declared missing codes arrive as missing, and its labels apart from its codes."""

    def __init__(self, path: Path, encoding: str | None) -> None:
        self._path, self._encoding = path, encoding
        self._head, about = self._load(row_limit=SAMPLE_ROWS)
        self._fields = about.column_names
        super().__init__(path.name, [cell_text(name) for name in self._fields])
        for position, name in enumerate(self._fields):
            if label := cell_text(about.column_names_to_labels.get(name)):
                self.labels[position] = " ".join(label.split())
            # Stata's own missing values, .a to .z, can be labelled too.
            holds_text = about.readstat_variable_types[name] == "string"
            if labels := {
                code.strip() if holds_text else float(code): " ".join(label.split())
                for code, label in about.variable_value_labels.get(name, {}).items()
                if isinstance(code, str) == holds_text and label.strip()
            }:
                self.value_labels[position] = labels

    def read(self, positions: Sequence[int], verbatim: Collection[int] = ()) -> dict[int, Column]:
        values, _ = self._load(usecols=[self._fields[position] for position in positions])
        return {position: _column(values[self._fields[position]]) for position in positions}

    def sample(self) -> dict[int, Column]:
        return {position: _column(self._head[name]) for position, name in enumerate(self._fields)}

    def digest(self) -> str:
        return file_digest(self._path)

    def _load(self, **options: Any) -> tuple[Any, Any]:
        import pyreadstat

        load: Any = pyreadstat.read_dta if self._path.suffix.lower() == ".dta" else pyreadstat.read_sav
        failures = (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, ValueError, OverflowError)
        with as_damage(self._path.name, *failures, advice=" If its text is in an older encoding, set `data.encoding`."):
            return load(self._path, encoding=self._encoding, output_format="dict", **options)


def _column(values: Any) -> Column:
    return from_objects(values if isinstance(values, list) else values.tolist())
