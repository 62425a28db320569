"""Rows that people add to a table and that are not data: units, gaps, notes, totals and second headers."""

import re
from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from reportgen.config.source import DataConfig
from reportgen.data.categories import fold
from reportgen.data.countries import aggregates
from reportgen.data.raw import Cells, Column, RawRows, Reader, is_filled, matches, text_at
from reportgen.data.subheaders import MOST_EXTRA_HEADERS, extra_header_rows
from reportgen.data.table import FRAME_SOURCE
from reportgen.data.values import is_figure, is_word, quoted
from reportgen.errors import listing

_TOTAL = r"(?i)\W*(?:(?:grand|sub|overall)[- ]?)?(?:totals?|totale|sum|(?:gesamt|zwischen)?summe|(?:ins)?gesamt)\W*"
# These are ordinary categories too, so they count only where they occur once, at the foot of the table.
_LAST_WORD = re.compile(r"(?i)(average|avg|mean|median|mittelwert|durchschnitt|overall|world|all|total .*|.* total)\W*")
_NOTE = re.compile(r"(?i)(sources?|notes?|quelle|anmerkung(en)?)\s*:|(generated|exported|copyright) |[*©†]|# |```")
_DROP_OR_KEEP = "Under `data`, set `totals: drop` to leave out such rows, or `totals: keep` if they are data."
_GLANCE = 30
_FOOT = 3
_LONGEST_FOOT = 200
_ENOUGH_COLUMNS = 8


def is_note(text: str) -> bool:
    return _NOTE.match(text) is not None


def label_columns(sample: dict[int, Column]) -> list[int]:
    """Where a totals row would have its label: the first column in use, and the first that holds words."""
    first = next((position for position, column in sample.items() if is_filled(column).any()), None)
    worded = next((position for position, column in sample.items() if _holds_words(column)), None)
    return [position for position in (first, worded) if position is not None]


def screen(
    block: RawRows, wider: RawRows, sample: RawRows, reader: Reader, spec: DataConfig
) -> tuple[np.ndarray, list[str]]:
    """Which rows are data, and the questions that the config must answer before they can be used.

    `wider` has the rows of `block`, with enough more columns to tell a gap or a note from missing data.
    """
    keep = np.ones(len(block.rows), bool)
    questions: list[str] = []
    if spec.first_row or spec.last_row:
        keep &= (block.rows >= (spec.first_row or 0)) & (block.rows <= (spec.last_row or np.inf))
    if reader.laid_out:
        filled = wider.filled()
        keep &= filled > 0
        if not spec.first_row:
            keep[: extra_header_rows(block, sample, reader.names)] = False
        questions += _repeated_headers(block, reader, spec, keep)
        if len(reader.names) > 1:
            questions += _notes(block, spec, filled, keep)
        if spec.totals != "keep":
            questions += _totals(block, spec, keep)
        questions += _numbered_notes(wider, spec, keep)
    if spec.totals != "keep" and reader.source != FRAME_SOURCE:
        questions += _aggregates(block, reader, spec, keep)
    return keep, questions


def _holds_words(column: Column) -> bool:
    texts = [text_at(column, row) for row in range(min(len(column), _GLANCE))] if isinstance(column, Cells) else []
    return sum(map(is_word, texts)) > sum(map(is_figure, texts))


def _repeated_headers(block: RawRows, reader: Reader, spec: DataConfig, keep: np.ndarray) -> Iterator[str]:
    repeats = keep.copy()
    named = {position: column for position, column in block.columns.items() if reader.names[position]}
    if len(named) < 2 or not all(isinstance(column, Cells) for column in named.values()):
        return
    for position, column in named.items():
        if isinstance(column, Cells) and repeats.any():
            repeats &= matches(column.texts, "(?i)" + re.escape(reader.names[position]))[column.codes]
    keep &= ~repeats
    if repeats.any() and not spec.repeated_header:
        yield (
            f"row {block.rows[repeats.argmax()]}: the header is repeated. Under `data`, set "
            "`repeated_header: drop` to read on as one table, or `last_row` to stop above it."
        )


def _notes(block: RawRows, spec: DataConfig, filled: np.ndarray, keep: np.ndarray) -> Iterator[str]:
    """Footnotes are dropped, and a lone heading that starts another table is asked about."""
    keep[_footnotes_start(block, keep, filled) :] = False
    lone = np.flatnonzero(keep & (filled == 1))
    full = np.flatnonzero(keep & (filled > 1)) if len(lone) else lone
    if not len(full):
        return
    for row in lone[lone > full[-1]][:_LONGEST_FOOT]:
        text = max(block.texts(row))
        if is_note(text) or (is_word(text) and (not filled[row - 1] or text.count(" ") > 3)):
            keep[row:] = False
            break
    inside = lone[lone < full[-1]]
    after_gap = inside[(inside > full[0]) & (filled[inside - 1] == 0)]
    heading = next((row for row in after_gap[:_LONGEST_FOOT] if is_word(max(block.texts(row)))), None)
    if heading is not None and not spec.last_row:
        opening = inside[inside < full[0] + MOST_EXTRA_HEADERS]
        first, last = full[full > opening[0]][0] if len(opening) else full[0], full[full < heading][-1]
        keep[:first] = keep[heading:] = False
        yield (
            f"row {block.rows[heading]}: {quoted(max(block.texts(heading)))} starts another part of "
            f"the table, which may hold summaries. Under `data`, say where the data is, such as "
            f"`first_row: {block.rows[first]}` and `last_row: {block.rows[last]}`."
        )


def _footnotes_start(block: RawRows, keep: np.ndarray, filled: np.ndarray) -> int:
    """Below the last row of figures, the first row with a sentence where figures belong."""
    upwards = range(len(keep))[:-_LONGEST_FOOT:-1]
    last = next((row for row in upwards if keep[row] and any(map(is_figure, block.texts(row)))), len(keep))
    for row in range(last + 1, len(keep)):
        texts = [text for text, above in zip(block.texts(row), block.texts(last), strict=True) if is_figure(above)]
        spaces = max(text.count(" ") for text in texts)
        if any(map(is_note, texts)) or spaces > 3 or (spaces > 1 and not filled[row - 1]):
            return row
    return len(keep)


def _numbered_notes(block: RawRows, spec: DataConfig, keep: np.ndarray) -> Iterator[str]:
    """After a gap, closing rows such as "1, Provisional" each have a word where figures belong."""
    rows = np.flatnonzero(keep[-_LONGEST_FOOT:]) + max(len(keep) - _LONGEST_FOOT, 0)
    gaps = np.flatnonzero(np.diff(rows) > 1)
    if len(gaps) != 1 or spec.last_row:
        return
    last, notes = rows[gaps[0]], rows[gaps[0] + 1 :]
    figures = [position for position, text in enumerate(block.texts(last)) if is_figure(text)]
    if all(any(is_word(block.texts(row)[position]) for position in figures) for row in notes):
        keep[notes] = False
        yield (
            f"row {block.rows[notes[0]]}: this follows a gap and has words where figures belong, as a "
            f"footnote would. Under `data`, say where the data ends, such as `last_row: {block.rows[last]}`."
        )


def _aggregates(block: RawRows, reader: Reader, spec: DataConfig, keep: np.ndarray) -> Iterator[str]:
    for position, column in block.columns.items():
        if not isinstance(column, Cells):
            continue
        groups = aggregates(reader.names[position], column.texts, spec.filter or "")
        if not groups.any():
            continue
        rows = column.rows_where(groups) & keep
        keep &= ~rows
        if rows.any() and spec.totals is None:
            labels = listing(map(quoted, column[rows].texts.unique().to_pylist()), 5)
            yield (
                f"row {block.rows[rows.argmax()]}: groups of countries ({labels}) stand among single "
                f"ones. {_DROP_OR_KEEP}"
            )


def _totals(block: RawRows, spec: DataConfig, keep: np.ndarray) -> Iterator[str]:
    totals = np.zeros(len(block.rows), bool)
    foot = np.flatnonzero(keep)[-_FOOT:]
    for column in block.columns.values():
        if isinstance(column, Cells):
            totals |= _labelled_totals(column, foot)
    if len(foot) and not totals[foot[-1]]:
        totals[foot[-1]] = _adds_up(block, keep & ~totals, foot[-1])
    totals &= keep
    keep &= ~totals
    if totals.any() and spec.totals is None:
        row, others = int(totals.argmax()), int(totals.sum()) - 1
        labels = [
            text for text in block.texts(row) if re.search("(?i)total|sum|gesamt", text) or _LAST_WORD.fullmatch(text)
        ]
        cause = f"{quoted(labels[0])} looks like a row of totals" if labels else "it holds the totals of the rows above"
        yield f"row {block.rows[row]}{f' (and {others:,} more)' if others else ''}: {cause}. {_DROP_OR_KEEP}"


def _labelled_totals(column: Cells, foot: np.ndarray) -> np.ndarray:
    named = matches(column.texts, _TOTAL)
    if named.any():
        named |= matches(column.texts, r"(?i).+ (?:sub)?(?:total|summe|ergebnis)|(?:sub)?total .+")
    totals = column.rows_where(named)
    for row in foot[::-1]:
        text = text_at(column, row)
        if not totals[row] and not (_LAST_WORD.fullmatch(text) and _is_unique(column, text)):
            break
        totals[row] = True
    return totals


def _is_unique(column: Cells, text: str) -> bool:
    return column.counts()[matches(column.texts, "(?i)" + re.escape(fold(text)))].sum() == 1


def _adds_up(block: RawRows, keep: np.ndarray, last: int) -> bool:
    """Whether the last row, with no label to say so, is the sum of the others."""
    sums = others = 0
    for column in block.columns.values():
        if others > _ENOUGH_COLUMNS:
            break
        if not is_figure(text_at(column, last)):
            others += is_word(text_at(column, last))
            continue
        if isinstance(column, Cells):
            if len(column.texts) > 20_000:
                continue
            # A rough reading will do: without its commas, a column of one format still adds up.
            texts = pc.replace_substring_regex(column.texts, r"[^\d.-]", "")
            numbers = pc.if_else(matches(texts, r"-?\d*\.?\d+"), texts, None).cast(pa.float64())
            column = numbers.to_numpy(zero_copy_only=False).take(column.codes)
        if column.dtype.kind == "f":
            with np.errstate(all="ignore"):
                counted = keep & ~np.isnan(column)
                total = (column if counted.all() else column[counted]).sum() - column[last]
                is_sum = abs(total - column[last]) < 1e-4 * abs(total) and np.count_nonzero(column[keep]) > 4
            sums, others = sums + bool(is_sum), others + (not is_sum)
    return sums >= 2 or (sums == 1 and others == 0)
