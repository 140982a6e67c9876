"""When each frequency was listened to."""

import secrets
from collections.abc import Iterable
from dataclasses import dataclass, field
from sqlite3 import Connection
from typing import NamedTuple, Self

import numpy as np

from llmaug_edge.core.events import Tick
from llmaug_edge.survey.emitter import Profile
from llmaug_edge.survey.sighting import axis_of
from llmaug_edge.survey.tally import spread


class Band(NamedTuple):
    """What one tuning hears."""

    axis: float
    lower_hz: float
    upper_hz: float

    @classmethod
    def of(cls, tick: Tick) -> Self:
        centre_hz = tick.centre_hz or 0.0
        return cls(axis_of(tick.centre_hz, tick.rate_hz), centre_hz - tick.rate_hz / 2, centre_hz + tick.rate_hz / 2)

    def hears(self, profile: Profile) -> bool:
        """Half of one of its channels; or the band lies in a channel that is wider still."""
        if self.axis != profile.axis or self.upper_hz < profile.lower_hz or profile.upper_hz < self.lower_hz:
            return False
        half_hz = profile.width_hz / 2
        least_hz = min(half_hz, (self.upper_hz - self.lower_hz) / 2)
        return any(
            min(self.upper_hz, middle_hz + half_hz) - max(self.lower_hz, middle_hz - half_hz) >= least_hz
            for middle_hz in profile.channels_hz
        )


@dataclass(eq=False)
class Visit:
    """`seconds` of listening to one band, spread from `first_s` to `last_s`: a scan is elsewhere in between."""

    band: Band
    first_s: float
    last_s: float
    seconds: float = 0.0
    number: int = field(default_factory=lambda: secrets.randbits(62))


def save_visits(db: Connection, visits: Iterable[Visit], day: int) -> None:
    rows = ((each.number, *each.band, each.first_s, each.last_s, each.seconds, day) for each in visits)
    db.executemany("REPLACE INTO listening VALUES (?, ?, ?, ?, ?, ?, ?, ?)", rows)


def listened_by_band(db: Connection) -> dict[Band, float]:
    rows = db.execute("SELECT axis, lower_hz, upper_hz, SUM(seconds) FROM listening GROUP BY 1, 2, 3")
    return {Band(*band): seconds for *band, seconds in rows}


class Coverage:
    """Every visit that the survey knows of."""

    def __init__(self, db: Connection) -> None:
        grouped: dict[Band, list[list[float]]] = {}
        for axis, lower_hz, upper_hz, *times in db.execute(
            "SELECT axis, lower_hz, upper_hz, first_s, last_s, seconds FROM listening ORDER BY 1, 2, 3"
        ):
            grouped.setdefault(Band(axis, lower_hz, upper_hz), []).append(times)
        self._visits = {band: np.array(rows).T for band, rows in grouped.items()}
        self.bands = list(grouped)

    def hearing(self, profile: Profile) -> list[Band]:
        return [band for band in self.bands if band.hears(profile)]

    def seconds_after(self, bands: Iterable[Band], time_s: float) -> float:
        total_s = 0.0
        for first_s, last_s, seconds in map(self._visits.__getitem__, bands):
            total_s += seconds @ np.clip((last_s - time_s) / np.maximum(last_s - first_s, 1e-9), 0, 1)
        return float(total_s)

    def seconds_between(self, bands: Iterable[Band], edges_s: np.ndarray) -> np.ndarray:
        first_s, last_s, seconds = self._joined(bands)
        return spread(edges_s, first_s, last_s - first_s, seconds)

    def span_s(self, since_s: float) -> tuple[float, float] | None:
        """From the first to the last moment of listening since then."""
        first_s, last_s, _ = self._joined(self.bands)
        is_since = last_s > since_s
        return (max(float(first_s[is_since].min()), since_s), float(last_s.max())) if is_since.any() else None

    def _joined(self, bands: Iterable[Band]) -> np.ndarray:
        return np.concatenate([np.empty((3, 0)), *map(self._visits.__getitem__, bands)], axis=1)
