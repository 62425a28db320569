"""Rows that people add to a table and that are not data: units, gaps, notes, totals and second headers."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from reportgen.config.source import DataConfig
from reportgen.data.categories import fold
from reportgen.data.countries import MOST_PLACES, aggregates
from reportgen.data.raw import BATCH_ROWS, Cells, Column, RawRows, Reader, among, is_filled, matches, text_at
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
_MOST_TEXTS = 20_000  # a text column with more is not added up
SMALLEST_PIECE = 2 * _LONGEST_FOOT


@dataclass
class Labels:
    """What one row shows of how others are labelled, above it or below. All are by column."""

    totalled: set[int] = field(default_factory=set)  # "North total" is a total only beside a plain Total
    places: dict[int, pa.Array] = field(default_factory=dict)
    grouped: set[int] = field(default_factory=set)  # Africa is a group of countries only beside World


@dataclass
class Progress:
    """What a source's earlier rows have shown, where it is screened a block at a time."""

    labels: Labels = field(default_factory=Labels)
    is_first: bool = True
    is_last: bool = True
    ends_in_gap: bool = False
    full_rows: list[int] = field(default_factory=list)  # the numbers of the first and last with several cells
    sums: dict[int, np.ndarray] = field(default_factory=dict)
    last_words: set[tuple[int, str]] = field(default_factory=set)


def is_note(text: str) -> bool:
    return _NOTE.match(text) is not None


def label_columns(sample: dict[int, Column]) -> list[int]:
    """Where a totals row would have its label: the first column in use, and the first that holds words."""
    first = next((position for position, column in sample.items() if is_filled(column).any()), None)
    worded = next((position for position, column in sample.items() if _holds_words(column)), None)
    return [position for position in (first, worded) if position is not None]


def blocks(pieces: Iterator[RawRows], reader: Reader, spec: DataConfig) -> Iterator[tuple[RawRows, bool]]:
    """Pieces, joined so that one holds the whole foot of the table, each with whether no data follows it."""
    if (held := next(pieces, None)) is None:
        return
    last_row = spec.last_row or np.inf
    for piece in pieces:
        is_beyond = piece.rows[0] > last_row + _LONGEST_FOOT
        if reader.laid_out and not is_beyond:
            least = 2 if len(held.rows) <= BATCH_ROWS else 1  # a lone cell may be a note, but notes are not so long
            if np.count_nonzero((piece.filled() >= least) & (piece.rows <= last_row)) <= _LONGEST_FOOT:
                held = held.followed_by(piece)
                continue
        yield held, is_beyond
        held = piece
    yield held, True


def screen(
    block: RawRows, wider: RawRows, sample: RawRows, reader: Reader, spec: DataConfig, progress: Progress | None = None
) -> tuple[np.ndarray, list[str]]:
    """Which rows are data, and the questions that the config must answer before they can be used.

    `wider` has the rows of `block`, with enough more columns to tell a gap or a note from missing data.
    """
    keep, progress = np.ones(len(block.rows), bool), progress or Progress()
    questions: list[str] = []
    if spec.first_row or spec.last_row:
        keep &= (block.rows >= (spec.first_row or 0)) & (block.rows <= (spec.last_row or np.inf))
    if reader.laid_out:
        filled = wider.filled()
        keep &= filled > 0
        if progress.is_first and not spec.first_row:
            keep[: extra_header_rows(block, sample, reader.names)] = False
        questions += _repeated_headers(block, reader, spec, keep)
        if len(reader.names) > 1:
            questions += _notes(block, spec, filled, keep, progress)
        if spec.totals != "keep":
            questions += _totals(block, spec, keep, progress)
        if progress.is_last:
            questions += _numbered_notes(wider, spec, keep)
        progress.ends_in_gap = not filled[-1:].all()
    if spec.totals != "keep" and reader.source != FRAME_SOURCE:
        questions += _aggregates(block, reader, spec, keep, progress.labels)
    progress.is_first = False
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


def _notes(block: RawRows, spec: DataConfig, filled: np.ndarray, keep: np.ndarray, progress: Progress) -> Iterator[str]:
    """Footnotes are dropped, and a lone heading that starts another table is asked about."""
    if progress.is_last:
        keep[_footnotes_start(block, keep, filled) :] = False
    lone = np.flatnonzero(keep & (filled == 1))
    if progress.is_last and not len(lone):
        return
    top = block.rows[0]  # rows of earlier blocks have negative places
    full = np.r_[np.array(progress.full_rows, int) - top, np.flatnonzero(keep & (filled > 1))]
    if not len(full):
        return
    progress.full_rows = [top + full[0], top + full[-1]]
    end = full[-1] if progress.is_last else len(keep)
    for row in lone[lone > end][:_LONGEST_FOOT]:
        text = max(block.texts(row))
        if is_note(text) or (is_word(text) and (not filled[row - 1] or text.count(" ") > 3)):
            keep[row:] = False
            break
    inside = lone[lone < end]
    after_gap = inside[(inside > full[0]) & np.where(inside, filled[inside - 1] == 0, progress.ends_in_gap)]
    heading = next((row for row in after_gap[:_LONGEST_FOOT] if is_word(max(block.texts(row)))), None)
    if heading is not None and not spec.last_row:
        opening = inside[inside < full[0] + MOST_EXTRA_HEADERS]
        first, last = (
            next(iter(full[full > opening[0]]), full[0]) if len(opening) else full[0],
            full[full < heading][-1],
        )
        keep[:first] = keep[heading:] = False
        yield (
            f"row {block.rows[heading]}: {quoted(max(block.texts(heading)))} starts another part of "
            f"the table, which may hold summaries. Under `data`, say where the data is, such as "
            f"`first_row: {top + first}` and `last_row: {top + last}`."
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

    def is_footnote(texts: Sequence[str]) -> bool:
        return any(is_word(texts[position]) for position in figures) and not any(map(is_figure, texts[1:]))

    if all(is_footnote(block.texts(row)) for row in notes):
        keep[notes] = False
        yield (
            f"row {block.rows[notes[0]]}: this follows a gap and has words where figures belong, as a "
            f"footnote would. Under `data`, say where the data ends, such as `last_row: {block.rows[last]}`."
        )


def _aggregates(block: RawRows, reader: Reader, spec: DataConfig, keep: np.ndarray, seen: Labels) -> Iterator[str]:
    for position, column in block.columns.items():
        if not isinstance(column, Cells):
            continue
        places = seen.places.setdefault(position, column.texts)
        if places is not column.texts and len(places) <= MOST_PLACES:
            places = seen.places[position] = pa.concat_arrays([places, column.texts]).unique()
        groups = aggregates(reader.names[position], places, spec.filter or "")
        if not groups.any():
            seen.grouped.discard(position)
            continue
        seen.grouped.add(position)
        rows = column.rows_where(among(column.texts, places.filter(groups).to_pylist())) & keep
        keep &= ~rows
        if rows.any() and spec.totals is None:
            labels = listing(map(quoted, column[rows].texts.unique().to_pylist()), 5)
            yield (
                f"row {block.rows[rows.argmax()]}: groups of countries ({labels}) stand among single "
                f"ones. {_DROP_OR_KEEP}"
            )


def _totals(block: RawRows, spec: DataConfig, keep: np.ndarray, progress: Progress) -> Iterator[str]:
    totals = np.zeros(len(block.rows), bool)
    foot = np.flatnonzero(keep)[-_FOOT:] if progress.is_last else np.zeros(0, int)
    for position, column in block.columns.items():
        if isinstance(column, Cells):
            totals |= _labelled_totals(column, position, foot, progress)
    if len(foot) and not totals[foot[-1]]:
        totals[foot[-1]] = _adds_up(block, keep & ~totals, foot[-1], progress.sums)
    if not progress.is_last:
        _carry_forward(block, keep & ~totals, progress)
    totals &= keep
    keep &= ~totals
    if totals.any() and spec.totals is None:
        row, others = int(totals.argmax()), int(totals.sum()) - 1
        labels = [
            text for text in block.texts(row) if re.search("(?i)total|sum|gesamt", text) or _LAST_WORD.fullmatch(text)
        ]
        cause = f"{quoted(labels[0])} looks like a row of totals" if labels else "it holds the totals of the rows above"
        yield f"row {block.rows[row]}{f' (and {others:,} more)' if others else ''}: {cause}. {_DROP_OR_KEEP}"


def _carry_forward(block: RawRows, keep: np.ndarray, progress: Progress) -> None:
    """What the foot of the table will be judged against."""
    for position, column in block.columns.items():
        numbers = _rough_numbers(column)
        sums = np.full(2, np.nan) if numbers is None else _sums(numbers, keep)
        progress.sums[position] = progress.sums.get(position, 0) + sums
        if isinstance(column, Cells) and len(column.texts) <= _MOST_TEXTS:
            words = column.texts.filter(matches(column.texts, _LAST_WORD.pattern)).to_pylist()
            progress.last_words |= {(position, fold(word)) for word in words}


def _labelled_totals(column: Cells, position: int, foot: np.ndarray, progress: Progress) -> np.ndarray:
    named = matches(column.texts, _TOTAL)
    if named.any() or position in progress.labels.totalled:
        progress.labels.totalled.add(position)
        named |= matches(column.texts, r"(?i).+ (?:sub)?(?:total|summe|ergebnis)|(?:sub)?total .+")
    totals = column.rows_where(named)
    for row in foot[::-1]:
        text = text_at(column, row)
        is_last_word = _LAST_WORD.fullmatch(text) and (position, fold(text)) not in progress.last_words
        if not totals[row] and not (is_last_word and _is_unique(column, text)):
            break
        totals[row] = True
    return totals


def _is_unique(column: Cells, text: str) -> bool:
    return column.counts()[matches(column.texts, "(?i)" + re.escape(fold(text)))].sum() == 1


def _adds_up(block: RawRows, keep: np.ndarray, last: int, above: dict[int, np.ndarray]) -> bool:
    """Whether the last row, with no label to say so, is the sum of the others."""
    sums = others = 0
    for position, column in block.columns.items():
        if others > _ENOUGH_COLUMNS:
            break
        if not is_figure(text_at(column, last)):
            others += is_word(text_at(column, last))
            continue
        earlier = above.get(position, np.zeros(2))
        if not np.isnan(earlier).all() and (numbers := _rough_numbers(column)) is not None:
            with np.errstate(all="ignore"):
                total, count = earlier + _sums(numbers, keep)
                total -= numbers[last]
                is_sum = abs(total - numbers[last]) < 1e-4 * abs(total) and count > 4
            sums, others = sums + bool(is_sum), others + (not is_sum)
    return sums >= 2 or (sums == 1 and others == 0)


def _rough_numbers(column: Column) -> np.ndarray | None:
    """A rough reading will do: without its commas, a column of one format still adds up."""
    if not isinstance(column, Cells):
        return column if column.dtype.kind == "f" else None
    if len(column.texts) > _MOST_TEXTS:
        return None
    texts = pc.replace_substring_regex(column.texts, r"[^\d.-]", "")
    numbers = pc.if_else(matches(texts, r"-?\d*\.?\d+"), texts, None).cast(pa.float64())
    return numbers.to_numpy(zero_copy_only=False).take(column.codes)


def _sums(numbers: np.ndarray, keep: np.ndarray) -> np.ndarray:
    """The total of some rows, and how many of them are not zero."""
    kept = numbers if keep.all() else numbers[keep]
    with np.errstate(all="ignore"):
        return np.array([kept.sum(where=~np.isnan(kept)), np.count_nonzero(kept != 0)])
