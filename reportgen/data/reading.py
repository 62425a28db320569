"""The way in: open a file, query or DataFrame, and read the columns that the config wants."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace
from functools import cache, partial
from typing import IO

import numpy as np
import pandas as pd

from reportgen.config.source import DataConfig
from reportgen.data.categories import fold, value_categories
from reportgen.data.census import Census
from reportgen.data.columns import measurements, typed
from reportgen.data.context import ColumnContext
from reportgen.data.countries import names_countries
from reportgen.data.formats import open_reader
from reportgen.data.raw import (
    BATCH_ROWS,
    SAMPLE_ROWS,
    Cells,
    Column,
    RawRows,
    Reader,
    Restart,
    cell_text,
    is_filled,
    matches,
    restarting,
    row_texts,
)
from reportgen.data.rows import SMALLEST_PIECE, Labels, Progress, blocks, label_columns, screen
from reportgen.data.spool import set_aside, spool, taken_back
from reportgen.data.suspects import suspect_codes
from reportgen.data.table import Batch, DataTable, Kind, SuspectCode, TypedColumn, ValueLabels, Wanted
from reportgen.data.values import EUROSTAT_FLAGS, is_figure, is_word, number_text
from reportgen.data.zones import ZONED, in_zone, share_a_zone
from reportgen.errors import InputError, listing, suggestion

_COLUMNS_TO_TELL_EMPTY_ROWS = 4
_COLUMNS_AT_ONCE = 40
_Columns = dict[str, tuple[Column, ColumnContext]]


def open_source(
    spec: DataConfig, wanted: Wanted, *, frame: pd.DataFrame | None = None, parameters: Mapping[str, str] = {}
) -> "Source":
    return Source(open_reader(spec, wanted, frame, parameters), spec, wanted)


class Source:
    """An opened table, whose header is known and whose rows are not yet read."""

    def __init__(self, reader: Reader, spec: DataConfig, wanted: Wanted) -> None:
        self._reader, self._spec, self._wanted = reader, spec, wanted
        self._names = self._renamed(reader.names)
        self._positions: dict[str, list[int]] = {}
        for position, name in enumerate(self._names):
            if name:
                self._positions.setdefault(fold(name), []).append(position)
        if not self._positions:
            raise InputError(f"{reader.source} has no columns. Check the export or query behind it.")
        self._sample = self._block(dict(reader.sample))
        self._among_numbers = cache(partial(_among_numbers, reader))
        self._spare: list[int] = []  # more columns that batches turned out to need, to tell which rows are empty
        self.names = tuple(dict.fromkeys(filter(None, self._names)))

    def preview(self) -> pd.DataFrame:
        """The first rows of every column that plainly holds numbers."""
        keep, _ = screen(self._sample, self._sample, self._sample, self._reader, self._spec)
        block = self._sample.take(keep)
        wanted = {tuple(self._find(name)): name for name in (*self._wanted.optional, *self._wanted.columns)}
        numbers = {}
        for position, column in block.columns.items():
            name = wanted.get((position,), self._names[position])
            if self._find(name) == [position]:
                with suppress(InputError):
                    values = measurements(column, replace(self._context(name, position, block.rows), kind=None))
                    if values is not None and not self._is_coded(position, values):
                        numbers[name] = values
        return pd.DataFrame(numbers, index=block.rows)

    def read(self, extra: Iterable[str] = ()) -> DataTable:
        """The required columns, with those of the optional and `extra` ones that are present and usable."""
        positions = self._in_use(extra)
        self._reader.hold()
        with ThreadPoolExecutor(1) as beside:  # hashing and parsing both release the interpreter's lock
            digest = beside.submit(self._reader.digest)
            block = self._data_rows(positions)
            columns = {name: (block.columns[at], self._context(name, at, block.rows)) for name, at in positions.items()}
            found = self._typed_columns(columns)
        table = self._table(found, positions, block.rows, *self._one_zone(found, columns))
        value_labels = {name: self._reader.value_labels.get(position, {}) for name, position in positions.items()}
        return replace(table, digest=digest.result(), suspects=_suspects(found, value_labels))

    def batches(self, id_column: str | None = None, size: int = BATCH_ROWS) -> Iterator[Batch]:
        """The rows of `read`, about `size` at a time, for columns whose kinds are all given.

        The source is gone through before the first batch, so any fault of the whole is raised by then.
        """
        positions = self._in_use()
        id_position = self._required({id_column: "id"})[id_column] if id_column else None
        with spool() as file:
            censuses = restarting(partial(self._set_aside, positions, id_position, size, Labels(), file))
            examples = {name: census.whole for name, census in censuses.items()}
            found = self._typed_columns(examples)
            zone = self._one_zone(found, examples)
            for rows, ids, kept in taken_back(file):
                read = {name: censuses[name].batch(kept[name], rows, whole) for name, whole in found.items()}
                table = self._table({name: column for name, (column, _) in read.items()}, positions, rows, *zone)
                yield Batch(table, ids, {name: strays for name, (_, strays) in read.items() if strays})

    def digest(self) -> str:
        """The SHA-256 of the data. Of a query, ask once its batches are exhausted."""
        return self._reader.digest()

    def _renamed(self, names: list[str]) -> list[str]:
        taken = set(map(fold, self._spec.columns))
        renamed = ["" if fold(name) in taken else name for name in names]
        for name, number in self._spec.columns.items():
            if number > len(names):
                raise InputError(
                    f"data.columns: '{name}' is column {number}, but {self._reader.source} has {len(names)}."
                )
            renamed[number - 1] = name
        return renamed

    def _find(self, name: str) -> list[int]:
        alike = self._positions.get(fold(name), [])
        return [position for position in alike if self._names[position] == name] or alike

    def _in_use(self, extra: Iterable[str] = ()) -> dict[str, int]:
        positions = self._required(self._wanted.columns)
        for name in (*self._wanted.optional, *extra):
            if len(places := self._find(name)) == 1:
                positions.setdefault(name, places[0])
        return positions

    def _required(self, columns: dict[str, str]) -> dict[str, int]:
        source, faults = self._reader.source, []
        for name, place in columns.items():
            found = self._find(name)
            if not found:
                faults.append(f"{place}: {source} has no column '{name}'. {suggestion(name, self.names)}".strip())
            elif len(found) > 1:
                faults.append(
                    f"{place}: the header of {source} repeats '{name}', in columns {listing(at + 1 for at in found)}. "
                    f"Rename one, or choose under `data` with `columns: {{{name}: {found[0] + 1}}}`."
                )
        if faults:
            raise InputError("\n".join(faults))
        return {name: self._find(name)[0] for name in columns}

    def _block(self, columns: dict[int, Column], first: int | None = None) -> RawRows:
        first = first or self._reader.first_row
        return RawRows(pd.RangeIndex(first, first + len(next(iter(columns.values()), ()))), columns)

    def _to_read(self, positions: dict[str, int], ids: Collection[int] = ()) -> tuple[list[int], set[int]]:
        """The columns in use with those that may label a row, and which of them must keep their spelling."""
        reader = self._reader
        verbatim = {at for name, at in positions.items() if self._kind(name) in ("categorical", "identifier")}
        verbatim |= {at for name, at in positions.items() if self._wanted.settings_of(name).decimal}
        labels = label_columns(self._sample.columns) if reader.laid_out else []
        labels += [position for position, name in enumerate(reader.names) if names_countries(name)][:2]
        return sorted({*positions.values(), *labels, *ids}) or [0], {*verbatim, *ids}

    def _data_rows(self, positions: dict[str, int]) -> RawRows:
        block = self._block(self._reader.read(*self._to_read(positions)))
        more = self._to_tell_empty_rows(block)
        block = self._screened(block, self._reader.read(more) if more else {}, Progress())
        if not len(block.rows):
            raise self._no_rows()
        return block

    def _set_aside(
        self, positions: dict[str, int], id_position: int | None, size: int, labels: Labels, file: IO[bytes]
    ) -> dict[str, Census]:
        """Write the rows of data to a file, and take a census of each column on the way."""
        among_numbers = cache(partial(_among_numbers, self._reader, in_pieces=True))
        censuses = {
            name: Census(replace(self._context(name, position, pd.Index([])), used_among_numbers=among_numbers))
            for name, position in positions.items()
        }
        file.seek(0)
        for block in self._data_blocks(
            *self._to_read(positions, [] if id_position is None else [id_position]), size, labels
        ):
            ids = None if id_position is None else row_texts(block.columns[id_position])
            kept = {name: censuses[name].add(block.columns[at], block.rows) for name, at in positions.items()}
            set_aside((block.rows, ids, kept), file)
        if not file.tell():
            raise self._no_rows()
        return censuses

    def _data_blocks(self, in_use: list[int], verbatim: set[int], size: int, labels: Labels) -> Iterator[RawRows]:
        progress, judged_by = Progress(labels), set()
        pieces = self._pieces(sorted({*in_use, *self._spare}), verbatim, max(size, SMALLEST_PIECE))
        for wide, progress.is_last in blocks(pieces, self._reader, self._spec):
            block = RawRows(wide.rows, {position: wide.columns[position] for position in in_use})
            if not self._spare and (spare := self._to_tell_empty_rows(block)):
                self._spare = spare
                raise Restart
            block = self._screened(block, wide.columns, progress)
            judged_by.add((frozenset(labels.totalled), frozenset(labels.grouped)))
            if len(block.rows) > size * 1.1:
                yield from (block[start : start + size] for start in range(0, len(block.rows), size))
            elif len(block.rows):
                yield block
        if len(judged_by) > 1:
            raise Restart

    def _pieces(self, positions: list[int], verbatim: set[int], size: int) -> Iterator[RawRows]:
        first = self._reader.first_row
        for columns in self._reader.pieces(positions, verbatim, size):
            yield (piece := self._block(columns, first))
            first += len(piece.rows)

    def _screened(self, block: RawRows, more: dict[int, Column], progress: Progress) -> RawRows:
        wider = RawRows(block.rows, block.columns | more)
        keep, questions = screen(block, wider, self._sample, self._reader, self._spec, progress)
        if questions:
            raise InputError(f"{self._reader.source}, {questions[0]}")
        return block.take(keep)

    def _no_rows(self) -> InputError:
        limited = self._spec.first_row or self._spec.last_row
        advice = "Check `data.first_row` and `data.last_row`." if limited else "Check the export or query behind it."
        return InputError(f"{self._reader.source} has column names but no rows of data. {advice}")

    def _to_tell_empty_rows(self, block: RawRows) -> list[int]:
        """A row that is empty here may have values elsewhere, and then it counts as a row with missing data."""
        unread = [at for at in self._sample.columns if at not in block.columns] if self._reader.laid_out else []
        if not unread or (block.filled() > 1).all():
            return []
        fullest = sorted(unread, key=lambda position: -is_filled(self._sample.columns[position]).sum())
        return fullest[:_COLUMNS_TO_TELL_EMPTY_ROWS]

    def _typed_columns(self, stored: _Columns) -> dict[str, TypedColumn]:
        columns, faults = {}, []
        for name, (cells, context) in stored.items():
            try:
                column = typed(cells, context)
            except InputError as error:
                faults += [str(error)] if name in self._wanted.columns else []
                continue
            values, position = column.values, context.position
            is_coded = context.kind is None and isinstance(values, np.ndarray) and self._is_coded(position, values)
            columns[name] = TypedColumn(value_categories(values)) if is_coded else column
        if faults:
            raise InputError("\n".join(faults))
        return columns

    def _one_zone(self, found: dict[str, TypedColumn], stored: _Columns) -> tuple[str | None, list[str]]:
        """The zone for all times that state their own, or None to keep their clock readings, and what to say of it."""
        stated = {name: np.asarray(column.values) for name, column in found.items() if column.values.dtype == ZONED}
        if not stated or self._spec.time_zone or share_a_zone(stated.values()):
            return self._spec.time_zone, []
        for name, moments in stated.items():
            zoneless = np.isnat(moments["offset"]) & is_filled(moments)
            advice = "Under `data`, name its zone, such as `time_zone: Europe/Berlin`."
            stored[name][1].refuse_rows(moments, zoneless, "has no time zone, and other times are in several", advice)
        remark = (
            f"The times in {listing(map(repr, stated))} are in several zones, so they were converted to UTC. "
            "For the days and hours of another zone, set `data.time_zone`."
        )
        return "UTC", [remark]

    def _table(
        self,
        found: dict[str, TypedColumn],
        positions: dict[str, int],
        rows: pd.Index,
        zone: str | None,
        remarks: list[str],
    ) -> DataTable:
        reader, columns = self._reader, {name: column.values for name, column in found.items()}
        columns |= {
            name: in_zone(np.asarray(values), zone) for name, values in columns.items() if values.dtype == ZONED
        }
        categories = [name for name, values in columns.items() if isinstance(values, pd.Categorical)]
        return DataTable(
            frame=pd.DataFrame(columns, index=rows, copy=False),
            source=reader.source,
            digest="",
            labels={name: label for name in columns if (label := reader.labels.get(positions[name]))},
            value_labels={name: held for name in categories if (held := reader.value_labels.get(positions[name]))},
            merged={name: column.merged for name, column in found.items() if column.merged},
            remarks=(*reader.remarks, *(each.remark for each in found.values() if each.remark), *remarks),
        )

    def _kind(self, name: str) -> Kind | None:
        return self._wanted.kinds.get(name) or ("categorical" if self._wanted.settings_of(name).order else None)

    def _context(self, name: str, position: int, rows: pd.Index) -> ColumnContext:
        settings, labels = self._wanted.settings_of(name), self._reader.value_labels.get(position, {})
        if name in self._wanted.case_sensitive or len({fold(str(code)) for code in labels}) < len(labels):
            settings = settings.model_copy(update={"case": settings.case or "keep"})
        if settings.missing:  # a code may be listed by its label
            codes = [cell_text(code) for code, label in labels.items() if fold(label) in map(fold, settings.missing)]
            settings = settings.model_copy(update={"missing": (*settings.missing, *codes)})
        kind = self._kind(name)
        return ColumnContext(name, position, kind, settings, rows, self._spec, self._reader, self._among_numbers)

    def _is_coded(self, position: int, values: np.ndarray) -> bool:
        """Whether every value present has a label that is more than the number itself."""
        labels = self._reader.value_labels.get(position)
        if not labels or values.dtype.kind != "f":
            return False
        present = pd.unique(values[~np.isnan(values)])
        return all(labels.get(code, "").strip() not in ("", number_text(code), str(code)) for code in present)


def _among_numbers(reader: Reader, marker: str, in_pieces: bool = False) -> bool:
    """Whether the file uses a marker in any column of numbers, wanted or not."""
    numeric = [position for position, column in reader.sample.items() if _holds_figures(column)]
    if any(_holds(reader.sample[position], marker) for position in numeric):
        return True
    if all(len(column) != SAMPLE_ROWS for column in reader.sample.values()):
        return False
    if in_pieces and numeric:
        pieces = partial(reader.pieces, numeric, numeric, BATCH_ROWS)
        return restarting(lambda: any(_holds(column, marker) for piece in pieces() for column in piece.values()))
    batches = (numeric[at : at + _COLUMNS_AT_ONCE] for at in range(0, len(numeric), _COLUMNS_AT_ONCE))
    return any(_holds(column, marker) for batch in batches for column in reader.read(batch, batch).values())


def _holds_figures(column: Column) -> bool:
    if not isinstance(column, Cells):
        return column.dtype.kind == "f"
    texts = column.texts.unique()[:50].to_pylist()
    return sum(map(is_figure, texts)) > sum(map(is_word, texts))


def _holds(column: Column, marker: str) -> bool:
    pattern = f":(?: {EUROSTAT_FLAGS})?" if marker == ":" else re.escape(marker)
    return isinstance(column, Cells) and bool(matches(column.texts, pattern).any())


def _suspects(columns: dict[str, TypedColumn], labels: dict[str, ValueLabels]) -> tuple[SuspectCode, ...]:
    return tuple(
        suspect
        for name, column in columns.items()
        if isinstance(values := column.values, np.ndarray) and values.dtype.kind == "f"
        for suspect in suspect_codes(name, values, labels[name])
    )
