"""What each column is: a measure, a category, or something that only looks like one."""

from dataclasses import dataclass
from enum import Enum, auto

import numpy as np
import pandas as pd

from reportgen.data.raw import LARGEST_EXACT
from reportgen.starter import names
from reportgen.starter.names import says

MOST_LEVELS = 12
FEWEST_CLUSTERS = 10
ENOUGH_CLUSTERS = 30


class Role(Enum):
    MEASURE = auto()
    CATEGORY = auto()
    ID = auto()  # of a row, or of the unit that several rows belong to
    CODE = auto()  # a few codes are categories
    COORDINATE = auto()
    TIME = auto()  # a date, a year or a numbered period
    SEASON = auto()  # comes round again, as a month does
    WEIGHT = auto()
    FREQUENCY = auto()
    CONSTANT = auto()


@dataclass(frozen=True)
class Layout:
    roles: dict[str, Role]
    time: str | None
    cluster: str | None

    def having(self, *roles: Role) -> list[str]:
        return [name for name, role in self.roles.items() if role in roles]


def layout_of(frame: pd.DataFrame, sample: pd.DataFrame, outcome: str | None = None) -> Layout:
    """Ids are judged on the whole `frame`, since a sample hides that they repeat."""
    roles = {name: _role(name, frame[name], sample[name]) for name in frame if name != outcome}
    if frame.shape[1] == 2:  # beside the outcome alone, 1, 2, 3… is what was varied
        roles |= {name: Role.MEASURE for name in roles if roles[name] is Role.ID and _is_unnamed_number(frame[name])}
    roles |= dict.fromkeys(_coordinates(sample, roles), Role.COORDINATE)
    for name in [name for name in roles if says(names.FREQUENCY, name)]:
        if is_whole(frame[name]) and frame[name].ge(0).all() and _is_table(frame, roles, name):
            roles[name] = Role.FREQUENCY
    time = _time(sample, roles)
    if time:
        roles |= {name: Role.ID for name in roles if name != time and _is_panel_unit(frame, name, roles[name], time)}
    cluster = _cluster(frame, [name for name, role in roles.items() if role is Role.ID])
    if cluster and not time and (time := _occasion(frame, roles, cluster)):
        roles[time] = Role.TIME
    return Layout(roles, time, cluster)


def is_number(column: pd.Series) -> bool:
    return bool(column.dtype.kind == "f")


def is_whole(column: pd.Series) -> bool:
    return is_number(column) and not np.any(column.to_numpy() % 1 > 0)


def _role(name: str, column: pd.Series, sample: pd.Series) -> Role:
    present = sample.dropna()
    levels = present.nunique()
    if levels < 2:
        return Role.CONSTANT
    if column.dtype.kind == "M":
        return Role.TIME
    is_glued = says(names.GLUED_ID, name) and (is_whole(present) or not is_number(present))
    if says(names.ID, name) or (is_glued and levels > 2):
        return Role.ID
    if says(names.CODE, name) and not says(names.UNIT, name):
        return Role.CODE
    if not is_number(column):
        if says(names.SEASON, name) or says(names.PERIOD, name):
            return Role.SEASON
        is_unit = any(says(pattern, name) for pattern in (names.UNIT, names.MAYBE_UNIT, names.MAYBE_ID))
        is_label = levels == len(present) > 2
        return Role.ID if is_label or (is_unit and levels >= FEWEST_CLUSTERS) else Role.CATEGORY
    if says(names.COORDINATE, name):
        return Role.COORDINATE
    if says(names.SAMPLING_WEIGHT, name) or (says(names.WEIGHT, name) and _could_weigh_rows(present)):
        return Role.WEIGHT
    if says(names.PERIOD, name) or _holds_years(name, present):
        return Role.TIME
    if not is_whole(present):
        return Role.MEASURE
    if says(names.SEASON, name):
        return Role.SEASON
    if levels > 2 and _is_numbered(name, column.dropna().to_numpy(), levels):
        return Role.TIME if says(names.MAYBE_PERIOD, name) else Role.ID
    if levels > 2 and (says(names.NOMINAL, name) or says(names.UNIT, name)):
        return Role.CODE
    return Role.MEASURE


def _is_unnamed_number(column: pd.Series) -> bool:
    patterns = (names.ID, names.GLUED_ID, names.MAYBE_ID, names.UNIT, names.MAYBE_UNIT)
    return is_number(column) and not any(says(pattern, str(column.name)) for pattern in patterns)


def _could_weigh_rows(values: pd.Series) -> bool:
    """Sampling weights average one or stand for thousands of people. Bodies and goods seldom do either."""
    return bool(values.min() >= 0 and (abs(values.mean() - 1) < 0.05 or values.median() > 5000))


def _holds_years(name: str, values: pd.Series) -> bool:
    if says(names.YEAR, name):
        return bool(values.between(1500, 2100).mean() > 0.95)
    return is_whole(values) and bool(values.between(1900, 2040).all())


def _runs(values: np.ndarray) -> int:
    return 1 + int(np.count_nonzero(values[1:] != values[:-1]))


def _is_numbered(name: str, values: np.ndarray, levels: int) -> bool:
    """Whether whole numbers tell rows or units apart."""
    span = values.max() - values.min() + 1
    if values.min() < 0 or says(names.TREATMENT, name) or says(r"\bage\b", name):
        return False
    is_long = len(values) > (50 if 1 < values.min() < 100 else 10)  # heights may run from 58 to 72
    if is_long and span == len(values) and len(pd.unique(values)) == len(values):
        return True
    if says(names.UNIT, name):
        return levels >= FEWEST_CLUSTERS
    if says(names.MAYBE_ID, name) or says(names.MAYBE_UNIT, name):
        # A count bunches around a usual value, and its values are scattered through the file.
        counts = np.unique(values, return_counts=True)[1]
        is_even = counts.min() == counts.max() or (levels > 20 and pd.Series(values).kurt() < -0.8)
        return _runs(values) == len(counts) or bool(is_even) or values.min() >= 100
    if says(names.BACKGROUND, name) or says(names.USUAL_OUTCOME, name):
        return False
    if values.min() >= 1e5 and span < values.min() / 10 and len(values) > 20 and not says(names.LIKELY_OUTCOME, name):
        return len(pd.unique(values)) == len(values)  # serial numbers
    return values[0] == 1 and span >= 20 and bool(np.isin(np.diff(values), (0, 1)).all())


def _coordinates(sample: pd.DataFrame, roles: dict[str, Role]) -> list[str]:
    """Those whose names mean something else when they are alone."""
    numbers = {name.casefold(): name for name in roles if is_number(sample[name])}
    found = [name for name in numbers.values() if Role.COORDINATE in roles.values() and says(r"\blong\b", name)]
    pair = [numbers[name] for name in "xy" if name in numbers]
    if len(pair) == 2 and len(numbers) > 2:
        is_grid = all(sample[name].abs().min() > 10 * sample[name].std() for name in pair)
        found += pair if is_grid else []
    return found


def _is_table(frame: pd.DataFrame, roles: dict[str, Role], count: str) -> bool:
    """Whether each row is one combination of the other columns' few values."""
    others = [name for name in frame if name != count and roles.get(name) is not Role.ID]
    few = all(frame[name].nunique() <= len(frame) / 2 for name in others)
    return len(others) > 1 and few and not frame.duplicated(others).any()


def _time(sample: pd.DataFrame, roles: dict[str, Role]) -> str | None:
    """When a row was observed, which a date of birth or a year of building is not."""

    def is_when(name: str) -> bool:
        plain = says(names.PERIOD, name) or says(names.MAYBE_PERIOD, name) or says(r"\b(sold|sale|survey|census)", name)
        return (plain or sample[name].dtype.kind == "M") and not says(r"birth|\b(dob|born)\b", name)

    times = [name for name, role in roles.items() if role is Role.TIME and is_when(name)]
    times = [name for name in times if sample[name].notna().mean() > 0.95]
    return min(times, key=lambda name: sample[name].dtype.kind != "M", default=None)


def _is_panel_unit(frame: pd.DataFrame, name: str, role: Role, time: str) -> bool:
    """Whatever its name: it comes back in most periods, and never twice in one."""
    column = frame[name]
    if role is Role.MEASURE:
        head = column.to_numpy()[:1000]
        if _runs(head) > len(head) / 2 or not is_whole(column) or _runs(column.to_numpy()) != column.nunique():
            return False
    elif role not in (Role.CATEGORY, Role.CODE):
        return False
    return FEWEST_CLUSTERS <= column.nunique() <= len(column) / 2 and not frame.duplicated([name, time]).any()


def _cluster(frame: pd.DataFrame, ids: list[str]) -> str | None:
    """The widest grouping that leaves enough clusters: schools rather than pupils, but pupils rather than ten towns."""
    levels = {
        name: count
        for name in ids
        if frame[name].notna().mean() > 0.95 and not (is_number(frame[name]) and frame[name].max() >= LARGEST_EXACT)
        if FEWEST_CLUSTERS <= (count := frame[name].nunique()) <= len(frame) / 1.2
    }
    enough = [name for name in levels if levels[name] >= ENOUGH_CLUSTERS]
    return min(enough, key=levels.__getitem__) if enough else max(levels, key=levels.__getitem__, default=None)


def _occasion(frame: pd.DataFrame, roles: dict[str, Role], unit: str) -> str | None:
    """A column such as days, if units are measured once at each of its values. Otherwise it is a duration."""
    for name in roles:
        column = frame[name]
        if (says(names.MAYBE_PERIOD, name) or says(names.SEASON, name)) and is_number(column):
            is_shared = column.nunique() <= 2 * len(frame) / frame[unit].nunique()
            if is_shared and not frame.duplicated([unit, name]).any():
                return name
    return None
