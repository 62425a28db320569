"""Numbers that look like undeclared markers of missing data, such as −200 or 999."""

import re
from collections.abc import Iterator
from itertools import takewhile

import numpy as np

from reportgen.data.table import SuspectCode, ValueLabels
from reportgen.data.values import number_text

_CODE = re.compile(r"-?(9+[6-9](\.9+)?|77+|88+)|-[1-9]|-[1-9]00+|-9\.9+")
_MISSING_LABEL = re.compile(
    r"(?i)missing|refus|know|no (answer|response)|not (applicable|asked|stated|available)|\b(n/?a|dk|iap|niu)\b"
    r"|keine angabe|weiß nicht|verweigert|fehlend"
)
_MOST_CODES = 3  # at each end: surveys use runs such as 97, 98 and 99


def suspect_codes(name: str, values: np.ndarray, labels: ValueLabels) -> Iterator[SuspectCode]:
    for code in sorted({*_outlying_codes(values), *_labelled_codes(values, labels)}):
        yield SuspectCode(name, float(code), int((values == code).sum()))


def _is_code(value: float) -> bool:
    return _CODE.fullmatch(f"{value:.7g}" if value % 1 else number_text(value)) is not None


def _labelled_codes(values: np.ndarray, labels: ValueLabels) -> list[float]:
    """Among plain measurements, a labelled value is either the end of a scale or no measurement at all."""
    named = {float(code): label for code, label in labels.items() if label.strip() != number_text(float(code))}
    rest = values[~np.isin(values, list(named)) & ~np.isnan(values)] if named else values[:0]
    if not len(rest):
        return []
    margin = max(1, (rest.max() - rest.min()) / 100)
    low, high = rest.min() - margin, rest.max() + margin
    # Any two of three signs: its digits, its label, and its distance from the rest.
    return [
        code
        for code, label in named.items()
        if (values == code).any()
        and _is_code(code) + bool(_MISSING_LABEL.search(label)) + (not low <= code <= high) >= 2
    ]


def _outlying_codes(values: np.ndarray) -> list[float]:
    if not len(values) or not (_is_code(np.fmin.reduce(values)) or _is_code(np.fmax.reduce(values))):
        return []
    distinct, counts = np.unique(values[~np.isnan(values)], return_counts=True)
    low = _run(distinct[distinct < 0])
    high = _run(distinct[distinct > 0][::-1])
    rest = distinct[low : len(distinct) - high]
    if len(rest) < 2:
        return []
    found = []
    span, spacing = rest[-1] - rest[0], np.median(np.diff(rest))
    if low:
        gap = rest[0] - distinct[low - 1]
        repeats = counts[:low].max() > (2 if distinct[0] > -10 else 1)  # small negatives also come by chance
        only_negative = rest[0] >= 0 and gap > 3 * spacing and (repeats or gap > span / 4)
        if only_negative or _stands_apart(gap, span, counts[:low].sum()):
            found += list(distinct[:low])
    is_price_list = np.mean(rest % 10 == 9) > 0.5
    if high and not is_price_list and _stands_apart(distinct[-high] - rest[-1], span, counts[-high:].sum()):
        found += list(distinct[-high:])
    return found


def _run(inwards: np.ndarray) -> int:
    """How many values, from the outside in, look like codes."""
    return len(list(takewhile(_is_code, inwards[:_MOST_CODES])))


def _stands_apart(gap: float, span: float, rows: int) -> bool:
    return gap > span * (0.3 if rows > 2 else 1.0)
