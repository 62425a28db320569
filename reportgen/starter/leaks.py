"""Columns that restate the outcome, and so would predict it well and explain nothing."""

import numpy as np
import pandas as pd

from reportgen.starter import names
from reportgen.starter.names import says, words
from reportgen.starter.outcome import Outcome
from reportgen.starter.roles import is_number
from reportgen.starter.search import Search, standardised

# Rank correlations with the outcome. The more alike the names, the less is needed.
SAME, SHARED_WORD, NAMESAKE = 0.995, 0.9, 0.3
EXACT = 0.0005  # the share of variance that rounding leaves
NEARLY_EXACT = 0.03  # is enough for a column that is named as a ratio
MOST_PARTS = 6


def leaks(sample: pd.DataFrame, outcome: Outcome, candidates: list[str]) -> list[str]:
    y = sample[outcome.name]
    found = [name for name in candidates if says(names.FROM_A_MODEL, name) or _restates(sample[name], y)]
    # How long a case was followed depends on how it ended.
    follow_up = f"{names.EVENT}|{names.DURATION}|{names.FOLLOW_UP}"
    if says(follow_up, outcome.name):
        found += [name for name in candidates if says(follow_up, name) and name not in found]
    if is_number(y) and y.nunique() > 2:
        for logged in (False, True):
            numbers = [name for name in candidates if name not in found and is_number(sample[name])]
            found += _parts(sample, y, numbers, logged)
    return found


def rank_correlation(one: pd.Series, other: pd.Series) -> float:
    """Its size, over the rows that have both."""
    both = one.notna().to_numpy() & other.notna().to_numpy()
    first, second = (standardised(_numbers(column)[both].rank()) for column in (one, other))
    return abs(float(np.sum(first * second)))


def _numbers(column: pd.Series) -> pd.Series:
    return column.cat.codes if column.dtype == "category" else column


def _restates(x: pd.Series, y: pd.Series) -> bool:
    correlation = rank_correlation(x, y)
    if correlation > SAME or (correlation > NAMESAKE and _is_namesake(str(x.name), str(y.name))):
        return True
    if correlation > SHARED_WORD and any(len(word) > 3 and word in words(str(y.name)) for word in words(str(x.name))):
        return True
    return _is_banding(x, y) or _is_banding(y, x)


def _is_namesake(name: str, outcome: str) -> bool:
    """As lwage, wage_1 and wage_per_hour are of wage, and as wage is of each of them."""
    short, long = sorted((words(name), words(outcome)), key=lambda parts: len("".join(parts)))
    glued, whole = "".join(short), "".join(long)
    # The age in wage and the rate in moderate are chance.
    is_inside = len(glued) > 4 or (len(glued) == 4 and len(whole) < 8) or whole in (f"l{glued}", f"log{glued}")
    return bool(short) and (set(short) <= set(long) or (is_inside and glued in whole))


def _is_banding(bands: pd.Series, values: pd.Series) -> bool:
    """Whether each level holds a range of the values that no other does, as "low" does of a birth weight."""
    if len(bands) < 20 or not 2 <= bands.nunique() <= min(12, len(bands) / 5):
        return False
    rows = pd.DataFrame({"band": bands, "value": _numbers(values).where(values.notna())}).dropna()
    ranges = rows.groupby("band", observed=True)["value"].agg(["min", "max"]).sort_values("min")
    return len(ranges) > 1 and bool(np.all(ranges["min"].to_numpy()[1:] > ranges["max"].to_numpy()[:-1]))


def _parts(sample: pd.DataFrame, y: pd.Series, numbers: list[str], logged: bool) -> list[str]:
    """The columns of which the outcome is a sum, or with `logged` a product or a ratio."""
    columns = sample[[y.name, *numbers]]
    if logged:
        columns = np.log(columns.where(columns > 0))
    columns = columns[columns[y.name].notna()]
    columns = columns.loc[:, columns.notna().mean() > 0.9]
    if len(complete := columns.dropna()) >= len(columns) / 2:
        columns = complete
    if len(columns) < 20:
        return []
    blocks = {name: standardised(columns[name]) for name in numbers if name in columns}
    target = standardised(columns[y.name])
    search = Search(target, blocks)
    taken: list[str] = []
    while search.unexplained > EXACT and len(taken) < min(MOST_PARTS, len(blocks)):
        gains = search.gains()
        taken.append(max(gains, key=gains.__getitem__))
        search.take(taken[-1])
    if search.unexplained > (NEARLY_EXACT if logged else EXACT) or not taken:
        return []
    slopes = np.linalg.lstsq(np.hstack([blocks[name] for name in taken]), target)[0]
    parts = [name for name, slope in zip(taken, slopes[:, 0], strict=True) if abs(slope) > 0.03]
    # Of a price per foot and an area, only the first is made from the price.
    ratios = [name for name in parts if says(names.RATIO, name)]
    if search.unexplained > EXACT:
        return ratios if len(parts) > 1 else []
    return (ratios or parts[:1]) if logged else parts
