"""Times that state their zone. All of a table's are put on one clock."""

from collections.abc import Collection
from datetime import UTC
from zoneinfo import ZoneInfo, available_timezones

import numpy as np
import pandas as pd

# The reading of the local clock, and how far that is ahead of UTC. The offset is NaT where a value states none.
ZONED = np.dtype([("clock", "datetime64[us]"), ("offset", "timedelta64[us]")])
_MOST_PROBES = 400


def zoned(clock: np.ndarray, offset: np.ndarray) -> np.ndarray:
    moments = np.empty(len(clock), ZONED)
    moments["clock"], moments["offset"] = clock, offset
    return moments


def in_zone(moments: np.ndarray, zone: str | None) -> np.ndarray:
    """What a zone's clock read at each moment. With no zone, and for a value with none, the clock as written."""
    if zone is None:
        return moments["clock"].copy()
    universal = pd.DatetimeIndex(moments["clock"] - moments["offset"], tz=UTC)
    local = universal.tz_convert(ZoneInfo(zone)).tz_localize(None).to_numpy()
    return np.where(np.isnat(moments["offset"]), moments["clock"], local)


def share_a_zone(columns: Collection[np.ndarray]) -> bool:
    """Whether the clocks of some one place, with its daylight saving, read like all of these."""
    moments = np.concatenate(list(columns))
    moments = moments[~np.isnat(moments["clock"]) & ~np.isnat(moments["offset"])]
    if (moments["offset"] == moments["offset"][:1]).all():
        return True
    universal = moments["clock"] - moments["offset"]
    in_time = np.argsort(universal)
    changes = np.flatnonzero(np.diff(moments["offset"][in_time]))[:_MOST_PROBES]
    probes = [
        (universal[row].item().replace(tzinfo=UTC), moments["offset"][row].item())
        for row in in_time[np.union1d(changes, changes + 1)]
    ]
    zones = map(ZoneInfo, available_timezones())
    return any(all(moment.astimezone(zone).utcoffset() == offset for moment, offset in probes) for zone in zones)
