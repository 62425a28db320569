"""Rows that people add to a table and that are not data: units, gaps, notes, totals and second headers."""

import re
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from reportgen.config.source import DataConfig
from reportgen.data.categories import fold
from reportgen.data.raw import Block, Cells, Column, Reader, is_filled, matches, text_at
from reportgen.data.values import is_figure, is_word, quoted

_TOTAL = r"(?i)\W*(?:(?:grand|sub|overall)[- ]?)?(?:totals?|totale|sum|(?:gesamt|zwischen)?summe|(?:ins)?gesamt)\W*"
# These are ordinary categories too, so they count only where they occur once, at the foot of the table.
_LAST_WORD = re.compile(r"(?i)(average|avg|mean|median|mittelwert|durchschnitt|overall|world|all|total .*|.* total)\W*")
_NOTE = re.compile(r"(?i)(sources?|notes?|quelle|anmerkung(en)?)\s*:|(generated|exported|copyright) |[*©†]|# |```")
_GLANCE = 30
_MOST_SUBHEADERS = 3
_FOOT = 3
_ENOUGH_COLUMNS = 8


def is_note(text: str) -> bool:
    return _NOTE.match(text) is not None


@dataclass
class Screening:
    """Which rows are data, and the questions that the config must answer before they can be used."""

    keep: np.ndarray
    questions: list[str] = field(default_factory=list)


def label_columns(sample: dict[int, Column]) -> list[int]:
    """Where a totals row would have its label: the first column in use, and the first that holds words."""
    first = next((position for position, column in sample.items() if is_filled(column).any()), None)
    worded = next((position for position, column in sample.items() if _holds_words(column)), None)
    return [position for position in (first, worded) if position is not None]


def screen(block: Block, reader: Reader, spec: DataConfig, filled: np.ndarray) -> Screening:
    """`filled` is the number of cells that are not empty in each row."""
    found = Screening(np.ones(len(block.rows), bool))
    if spec.first_row or spec.last_row:
        found.keep &= (block.rows >= (spec.first_row or 0)) & (block.rows <= (spec.last_row or np.inf))
    if not reader.laid_out:
        return found
    found.keep &= filled > 0
    _repeated_headers(block, reader, spec, found)
    if not spec.first_row:
        found.keep[_subheaders(block, np.flatnonzero(found.keep)[:_GLANCE])] = False
    if len(reader.names) > 1:
        _notes(block, reader, spec, filled, found)
    if spec.totals != "keep":
        _totals(block, reader, spec, found)
    return found


def _texts(block: Block, row: int) -> list[str]:
    return [text_at(column, row) for column in block.columns.values()]


def _holds_words(column: Column) -> bool:
    texts = [text_at(column, row) for row in range(min(len(column), _GLANCE))] if isinstance(column, Cells) else []
    return sum(map(is_word, texts)) > sum(map(is_figure, texts))


def _subheaders(block: Block, top: np.ndarray) -> np.ndarray:
    """Rows of units or questions beneath the header: no figures, and words above the columns of figures."""
    count = 0
    for row in top[:_MOST_SUBHEADERS]:
        if any(map(is_figure, _texts(block, row))):
            break
        words = [
            text
            for column in block.columns.values()
            if is_word(text := text_at(column, row))
            and 2 * sum(is_figure(text_at(column, later)) for later in top[count + 1 :]) > len(top) - count - 1
        ]
        # With a name or category beside it, one word is more likely a stray value in a row of data.
        alone = len(words) == sum(map(is_word, _texts(block, row)))
        unit = r"[(\[].*[)\]]" + (r"|\D{1,12}" if alone and len(block.columns) > 1 else "")
        if len(set(words)) < 2 and not any(re.fullmatch(unit, word) for word in words):
            break
        count += 1
    return top[:count]


def _repeated_headers(block: Block, reader: Reader, spec: DataConfig, found: Screening) -> None:
    repeats = found.keep.copy()
    named = {position: column for position, column in block.columns.items() if reader.names[position]}
    if len(named) < 2 or not all(isinstance(column, Cells) for column in named.values()):
        return
    for position, column in named.items():
        if isinstance(column, Cells) and repeats.any():
            repeats &= matches(column.texts, "(?i)" + re.escape(reader.names[position]))[column.codes]
    found.keep &= ~repeats
    if repeats.any() and not spec.repeated_header:
        found.questions.append(
            f"{reader.source}, row {block.rows[repeats.argmax()]}: the header is repeated. Under `data`, set "
            "`repeated_header: drop` to read on as one table, or `last_row` to stop above it."
        )


def _notes(block: Block, reader: Reader, spec: DataConfig, filled: np.ndarray, found: Screening) -> None:
    """Lone cells of text: footnotes are dropped, and a heading that starts another table is asked about."""
    lone = np.flatnonzero(found.keep & (filled == 1))
    full = np.flatnonzero(found.keep & (filled > 1))
    if not len(lone) or not len(full):
        return
    for row in lone[lone > full[-1]][:200]:
        text = max(_texts(block, row))
        if is_note(text) or (is_word(text) and (not filled[row - 1] or text.count(" ") > 3)):
            found.keep[row:] = False
            break
    inside = lone[lone < full[-1]]
    after_gap = inside[(inside > full[0]) & (filled[inside - 1] == 0)]
    heading = next((row for row in after_gap[:200] if is_word(max(_texts(block, row)))), None)
    if heading is not None and not spec.last_row:
        opening = inside[inside < full[0] + _MOST_SUBHEADERS]
        first, last = full[full > opening[0]][0] if len(opening) else full[0], full[full < heading][-1]
        found.keep[:first] = found.keep[heading:] = False
        found.questions.append(
            f"{reader.source}, row {block.rows[heading]}: {quoted(max(_texts(block, heading)))} starts another part of "
            f"the table, which may hold summaries. Under `data`, say where the data is, such as "
            f"`first_row: {block.rows[first]}` and `last_row: {block.rows[last]}`."
        )


def _totals(block: Block, reader: Reader, spec: DataConfig, found: Screening) -> None:
    totals = np.zeros(len(block.rows), bool)
    foot = np.flatnonzero(found.keep)[-_FOOT:]
    for column in block.columns.values():
        if isinstance(column, Cells):
            totals |= _labelled_totals(column, foot)
    if len(foot) and not totals[foot[-1]]:
        totals[foot[-1]] = _adds_up(block, found.keep & ~totals, foot[-1])
    totals &= found.keep
    found.keep &= ~totals
    if totals.any() and spec.totals is None:
        row, others = int(totals.argmax()), int(totals.sum()) - 1
        labels = [
            text for text in _texts(block, row) if re.search("(?i)total|sum|gesamt", text) or _LAST_WORD.fullmatch(text)
        ]
        cause = f"{quoted(labels[0])} looks like a row of totals" if labels else "it holds the totals of the rows above"
        found.questions.append(
            f"{reader.source}, row {block.rows[row]}{f' (and {others:,} more)' if others else ''}: {cause}. "
            "Under `data`, set `totals: drop` to leave out such rows, or `totals: keep` if they are data."
        )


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


def _adds_up(block: Block, keep: np.ndarray, last: int) -> bool:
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
            texts = pd.Series(column.texts, dtype="str").str.replace(r"[^\d.-]", "", regex=True)
            column = pd.to_numeric(texts, errors="coerce").to_numpy(float, na_value=np.nan)[column.codes]
        if column.dtype.kind == "f":
            with np.errstate(all="ignore"):
                total = np.sum(column, where=keep & ~np.isnan(column)) - column[last]
                is_sum = abs(total - column[last]) < 1e-4 * abs(total) and np.count_nonzero(column[keep]) > 4
            sums, others = sums + bool(is_sum), others + (not is_sum)
    return sums >= 2 or (sums == 1 and others == 0)
