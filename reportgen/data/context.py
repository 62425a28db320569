"""What is known about a column besides its values, and how to refuse some of them."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from reportgen.config.source import DataConfig
from reportgen.config.variable import VariableConfig
from reportgen.data.raw import Cells, Column, Reader, among, text_at
from reportgen.data.table import Kind
from reportgen.data.values import ALWAYS_MISSING, USUALLY_MISSING, quoted
from reportgen.errors import InputError

MANY_LEVELS = 12


@dataclass(frozen=True)
class ColumnContext:
    name: str
    position: int
    kind: Kind | None
    settings: VariableConfig
    rows: pd.Index
    spec: DataConfig
    reader: Reader
    used_among_numbers: Callable[[str], bool]  # whether the file uses a marker in some column of numbers
    strays: np.ndarray | None = None  # in a batch, where to flag the rows that can't be read, which then stop no other

    @property
    def forgives(self) -> bool:
        return self.strays is not None

    @property
    def is_declared_numeric(self) -> bool:
        """A batch's kinds come from earlier data, and only the config's own word lets a unit be dropped."""
        return self.kind == "numeric" and (not self.forgives or self.settings.type == "numeric")

    @property
    def is_category(self) -> bool:
        return self.kind in ("categorical", "identifier")

    @property
    def is_measure(self) -> bool:
        return self.kind in ("numeric", "date")

    @property
    def markers(self) -> tuple[str, ...]:
        """What the config lists as missing, for the whole file or for this column."""
        return tuple(marker.strip() for marker in (*(self.spec.missing or ()), *(self.settings.missing or ())))

    def listed_as_missing(self, texts: pa.Array) -> np.ndarray:
        return among(pc.utf8_lower(texts), [marker.lower() for marker in self.markers])

    def gaps(self, texts: pa.Array) -> np.ndarray:
        """The texts that stand for a missing number or date."""
        markers = (*ALWAYS_MISSING, *USUALLY_MISSING, *self.markers)
        return among(pc.utf8_lower(texts), [marker.lower() for marker in markers])

    def setting(self, key: str) -> str:
        return f"`{self.name}: {{{key}}}`"

    def either(self, first: str, first_if: str, second: str, second_if: str) -> str:
        """Advice to choose between two settings."""
        return f"Under `variables`, set {self.setting(first)} if {first_if}, or {self.setting(second)} if {second_if}."

    def refuse(self, cells: Cells, texts: np.ndarray, cause: str, advice: str) -> None:
        """Stop at the first row that holds one of the flagged texts."""
        if texts.any():
            self.refuse_rows(cells, texts[cells.codes], cause, advice)

    def refuse_strays(self, cells: Cells, texts: np.ndarray, cause: str) -> None:
        advice = (
            f"Correct it, or list it under `variables.{self.name}.missing`. "
            f"Under `variables`, set {self.setting('type: categorical')} if these are categories."
        )
        if texts.any() and self.reader.laid_out and texts[cells.codes[-1]]:
            advice += " If the data ends above it, set `data.last_row`."
        if texts.any():
            self.reject(cells, texts[cells.codes], cause, advice)

    def reject(self, column: Column, faulty: np.ndarray, cause: str, advice: str) -> None:
        """Refuse rows for a fault that is theirs alone, and casts no doubt on the others."""
        if self.strays is None or not self.is_measure:
            self.refuse_rows(column, faulty, cause, advice)
        else:
            self.strays[faulty] = True

    def refuse_rows(self, column: Column, faulty: np.ndarray, cause: str, advice: str) -> None:
        if faulty.any():
            first, others = int(faulty.argmax()), int(faulty.sum()) - 1
            more = f" (and {others:,} more {'row' if others == 1 else 'rows'})" if others and not self.forgives else ""
            place = f"{self.reader.source}, row {self.rows[first]}{more}"
            raise InputError(f"{place}: {quoted(text_at(column, first))} in '{self.name}' {cause}. {advice}")


def mostly(cells: Cells, good: np.ndarray, missing: np.ndarray) -> bool:
    """Whether the good texts make up the column, so that the rest are strays."""
    bad = ~good & ~missing
    if not good.any() or (cells.weights is None and good.sum() > MANY_LEVELS * bad.sum()):
        return bool(good.any())
    counts = cells.counts()
    return bool(counts[good].sum() >= counts[bad].sum())


def is_disputed(votes: Iterable[int]) -> bool:
    """Whether so many rows speak against the commonest reading that they are more than strays."""
    *others, most = sorted(votes)
    return MANY_LEVELS * sum(others) > most
