"""The way in: open a file, query or DataFrame, and read the columns that the config wants."""

import re
from collections.abc import Iterable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace
from functools import cache, partial

import numpy as np
import pandas as pd

from reportgen.config.source import DataConfig
from reportgen.data.categories import fold, value_categories
from reportgen.data.columns import measurements, typed
from reportgen.data.context import ColumnContext
from reportgen.data.countries import names_countries
from reportgen.data.formats import open_reader
from reportgen.data.raw import SAMPLE_ROWS, Cells, Column, RawRows, Reader, cell_text, is_filled, matches, row_texts
from reportgen.data.rows import label_columns, screen
from reportgen.data.suspects import suspect_codes
from reportgen.data.table import Batch, DataTable, Kind, SuspectCode, TypedColumn, ValueLabels, Values, Wanted
from reportgen.data.values import EUROSTAT_FLAGS, is_figure, is_word, number_text
from reportgen.data.zones import ZONED, in_zone, share_a_zone
from reportgen.errors import InputError, listing, suggestion

_COLUMNS_TO_TELL_EMPTY_ROWS = 4
_COLUMNS_AT_ONCE = 40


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
                    values = measurements(column, replace(self._context(name, position, block), kind=None))
                    if values is not None and not self._is_coded(position, values):
                        numbers[name] = values
        return pd.DataFrame(numbers, index=block.rows)

    def read(self, extra: Iterable[str] = ()) -> DataTable:
        """The required columns, with those of the optional and `extra` ones that are present and usable."""
        positions = self._in_use(extra)
        with ThreadPoolExecutor(1) as beside:  # hashing and parsing both release the interpreter's lock
            digest = beside.submit(self._reader.digest)
            block = self._data_rows(positions)
            found = self._typed_columns(positions, block)
        columns = {name: column.values for name, column in found.items()}
        on_one_clock, zone_remarks = self._on_one_clock(columns, block)
        labels = {name: label for name in columns if (label := self._reader.labels.get(positions[name]))}
        value_labels = {name: held for name in columns if (held := self._reader.value_labels.get(positions[name]))}
        categories = {name: values for name, values in columns.items() if isinstance(values, pd.Categorical)}
        return DataTable(
            frame=pd.DataFrame(columns | on_one_clock, index=block.rows, copy=False),
            source=self._reader.source,
            digest=digest.result(),
            labels=labels,
            value_labels={name: held for name, held in value_labels.items() if name in categories},
            suspects=_suspects(columns, value_labels),
            merged={name: column.merged for name, column in found.items() if column.merged},
            remarks=(*self._reader.remarks, *(each.remark for each in found.values() if each.remark), *zone_remarks),
        )

    def batches(self, id_column: str | None = None) -> Iterator[Batch]:
        positions = self._in_use()
        ids = self._required({id_column: "id"}) if id_column else {}
        block = self._data_rows(positions | ids, ids.values())
        columns, unreadable = {}, {}
        for name, position in positions.items():
            strays = np.zeros(len(block.rows), bool)
            values = typed(block.columns[position], replace(self._context(name, position, block), strays=strays)).values
            if strays.any():
                values = values.copy()
                values[strays] = None
                texts = row_texts(block.columns[position][strays]).to_pylist()
                unreadable[name] = dict(zip(block.rows[strays].tolist(), texts, strict=True))
            columns[name] = values
        columns |= self._on_one_clock(columns, block)[0]
        held = {name: self._reader.value_labels.get(at) for name, at in positions.items()}
        labels = {name: each for name, each in held.items() if each and isinstance(columns[name], pd.Categorical)}
        table = DataTable(pd.DataFrame(columns, index=block.rows), self._reader.source, "", value_labels=labels)
        yield Batch(table, row_texts(block.columns[ids[id_column]]) if id_column else None, unreadable)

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

    def _block(self, columns: dict[int, Column]) -> RawRows:
        first = self._reader.first_row
        return RawRows(pd.RangeIndex(first, first + len(next(iter(columns.values()), ()))), columns)

    def _data_rows(self, positions: dict[str, int], ids: Iterable[int] = ()) -> RawRows:
        reader = self._reader
        verbatim = {at for name, at in positions.items() if self._kind(name) in ("categorical", "identifier")}
        verbatim |= {at for name, at in positions.items() if self._wanted.settings_of(name).decimal} | set(ids)
        labels = label_columns(self._sample.columns) if reader.laid_out else []
        labels += [position for position, name in enumerate(reader.names) if names_countries(name)][:2]
        block = self._block(reader.read(sorted({*positions.values(), *labels}) or [0], verbatim))
        keep, questions = screen(block, self._widened(block), self._sample, reader, self._spec)
        if questions:
            raise InputError(f"{reader.source}, {questions[0]}")
        if not keep.any():
            limited = self._spec.first_row or self._spec.last_row
            advice = (
                "Check `data.first_row` and `data.last_row`." if limited else "Check the export or query behind it."
            )
            raise InputError(f"{reader.source} has column names but no rows of data. {advice}")
        return block.take(keep)

    def _widened(self, block: RawRows) -> RawRows:
        """A row that is empty here may have values elsewhere, and then it counts as a row with missing data."""
        unread = [at for at in self._sample.columns if at not in block.columns] if self._reader.laid_out else []
        if not unread or (block.filled() > 1).all():
            return block
        fullest = sorted(unread, key=lambda position: -is_filled(self._sample.columns[position]).sum())
        return RawRows(block.rows, block.columns | self._reader.read(fullest[:_COLUMNS_TO_TELL_EMPTY_ROWS]))

    def _typed_columns(self, positions: dict[str, int], block: RawRows) -> dict[str, TypedColumn]:
        columns, faults = {}, []
        for name, position in positions.items():
            context = self._context(name, position, block)
            try:
                column = typed(block.columns[position], context)
            except InputError as error:
                faults += [str(error)] if name in self._wanted.columns else []
                continue
            values = column.values
            is_coded = context.kind is None and isinstance(values, np.ndarray) and self._is_coded(position, values)
            columns[name] = TypedColumn(value_categories(values)) if is_coded else column
        if faults:
            raise InputError("\n".join(faults))
        return columns

    def _on_one_clock(self, columns: dict[str, Values], block: RawRows) -> tuple[dict[str, np.ndarray], list[str]]:
        """The columns whose times state their zone, and what to say of them."""
        stated = {name: values for name, values in columns.items() if values.dtype == ZONED}
        if not stated or self._spec.time_zone or share_a_zone(stated.values()):
            return {name: in_zone(moments, self._spec.time_zone) for name, moments in stated.items()}, []
        for name, moments in stated.items():
            zoneless = np.isnat(moments["offset"]) & is_filled(moments)
            advice = "Under `data`, name its zone, such as `time_zone: Europe/Berlin`."
            cause = "has no time zone, and other times are in several"
            self._context(name, -1, block).refuse_rows(moments, zoneless, cause, advice)
        remark = (
            f"The times in {listing(map(repr, stated))} are in several zones, so they were converted to UTC. "
            "For the days and hours of another zone, set `data.time_zone`."
        )
        return {name: in_zone(moments, "UTC") for name, moments in stated.items()}, [remark]

    def _kind(self, name: str) -> Kind | None:
        return self._wanted.kinds.get(name) or ("categorical" if self._wanted.settings_of(name).order else None)

    def _context(self, name: str, position: int, block: RawRows) -> ColumnContext:
        settings, labels = self._wanted.settings_of(name), self._reader.value_labels.get(position, {})
        if name in self._wanted.case_sensitive or len({fold(str(code)) for code in labels}) < len(labels):
            settings = settings.model_copy(update={"case": settings.case or "keep"})
        if settings.missing:  # a code may be listed by its label
            codes = [cell_text(code) for code, label in labels.items() if fold(label) in map(fold, settings.missing)]
            settings = settings.model_copy(update={"missing": (*settings.missing, *codes)})
        kind = self._kind(name)
        return ColumnContext(name, position, kind, settings, block.rows, self._spec, self._reader, self._among_numbers)

    def _is_coded(self, position: int, values: np.ndarray) -> bool:
        """Whether every value present has a label that is more than the number itself."""
        labels = self._reader.value_labels.get(position)
        if not labels or values.dtype.kind != "f":
            return False
        present = pd.unique(values[~np.isnan(values)])
        return all(labels.get(code, "").strip() not in ("", number_text(code), str(code)) for code in present)


def _among_numbers(reader: Reader, marker: str) -> bool:
    """Whether the file uses a marker in any column of numbers, wanted or not."""
    numeric = [position for position, column in reader.sample.items() if _holds_figures(column)]
    if any(_holds(reader.sample[position], marker) for position in numeric):
        return True
    if all(len(column) != SAMPLE_ROWS for column in reader.sample.values()):
        return False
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


def _suspects(columns: dict[str, Values], labels: dict[str, ValueLabels]) -> tuple[SuspectCode, ...]:
    return tuple(
        suspect
        for name, values in columns.items()
        if isinstance(values, np.ndarray) and values.dtype.kind == "f"
        for suspect in suspect_codes(name, values, labels.get(name, {}))
    )
