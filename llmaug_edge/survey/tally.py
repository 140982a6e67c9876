"""Count what each emitter sent in a span of time: by the hour where hours will do, and from the log at the edge."""

import math
from collections import defaultdict
from dataclasses import dataclass, field
from sqlite3 import Connection

import numpy as np

from llmaug_edge.survey.database import HOUR_S
from llmaug_edge.survey.log import UNDER_WAY

# Beyond these, a timeline is drawn from the hours and not from the log.
_MOST_LOGGED, _LONGEST_LOGGED_S = 100_000, 48 * HOUR_S
_AIRTIME_WITHIN = "airtime_s * (MIN(start_s + duration_s, :stop) - MAX(start_s, :since)) / MAX(duration_s, 1e-9)"


@dataclass
class Tally:
    """`by_hour` counts transmissions by the hour of the day, in UTC."""

    airtime_s: float = 0.0
    by_hour: list[int] = field(default_factory=lambda: [0] * 24)

    @property
    def transmissions(self) -> int:
        return sum(self.by_hour)


def hoppers_by_channel(db: Connection) -> dict[int, int]:
    """The numbers that were given to a hopper's channels before it was known for one."""
    return dict(db.execute("SELECT id, emitter FROM merged").fetchall())


def countable_since_s(db: Connection, since_s: float) -> float:
    """Where the log has been trimmed, counts can begin only on the hour."""
    oldest = db.execute("SELECT (SELECT MIN(id) FROM log), (SELECT MIN(start_s) FROM log)").fetchone()
    return since_s // HOUR_S * HOUR_S if oldest[0] and oldest[0] > 1 and oldest[1] > since_s else since_s


def tally(db: Connection, since_s: float) -> dict[int, Tally]:
    """A transmission that was under way at the start counts too."""
    tallies, hoppers = defaultdict[int, Tally](Tally), hoppers_by_channel(db)
    hour = math.ceil(since_s / HOUR_S)
    edge = f"SELECT emitter, :hour_of_day, COUNT(*), TOTAL({_AIRTIME_WITHIN}) FROM"
    queries = (
        "SELECT emitter, hour % 24, SUM(transmissions), SUM(airtime_s) FROM hours WHERE hour >= :hour GROUP BY 1, 2",
        f"{edge} log WHERE start_s >= :since AND start_s < :stop GROUP BY 1",
        f"{edge} ({UNDER_WAY}) GROUP BY 1",
    )
    values = {"hour": hour, "since": since_s, "stop": hour * HOUR_S, "hour_of_day": int(since_s // HOUR_S % 24)}
    for query in queries:
        for number, hour_of_day, count, airtime_s in db.execute(query, values):
            own = tallies[hoppers.get(number, number)]
            own.by_hour[hour_of_day] += count
            own.airtime_s += airtime_s
    return tallies


@dataclass(frozen=True)
class Timeline:
    """Each emitter's airtime, and everyone's transmissions, between consecutive `edges_s`."""

    edges_s: np.ndarray
    airtimes_s: dict[int, np.ndarray]
    transmissions: np.ndarray


def timeline(db: Connection, numbers: list[int], span_s: tuple[float, float], steps: int, count: int) -> Timeline:
    """`count` is about how many transmissions the span holds."""
    first_s, last_s = span_s
    if count <= _MOST_LOGGED and last_s - first_s <= _LONGEST_LOGGED_S and countable_since_s(db, first_s + 1) > first_s:
        edges_s = np.linspace(first_s, max(last_s, first_s + 1e-3), steps + 1)
        rows = f"{UNDER_WAY} UNION ALL SELECT * FROM log WHERE start_s >= :since"
        query = f"SELECT emitter, start_s, duration_s, airtime_s, 1 FROM ({rows})"
    else:
        first_s = first_s // HOUR_S * HOUR_S
        step_s = math.ceil((last_s - first_s + 1) / steps / HOUR_S) * HOUR_S
        edges_s = np.arange(first_s, last_s + step_s, step_s)
        query = (
            f"SELECT emitter, :since + (hour * {HOUR_S} - {first_s:.0f}) / {step_s} * {step_s}, {step_s},"
            f" SUM(airtime_s), SUM(transmissions) FROM hours WHERE hour * {HOUR_S} >= :since GROUP BY 1, 2"
        )
    hoppers, spans = hoppers_by_channel(db), {number: list[list[float]]() for number in numbers}
    for number, *figures in db.execute(query, {"since": first_s}):
        spans.get(hoppers.get(number, number), []).append(figures)
    tables = {number: np.array(own).reshape(-1, 4).T for number, own in spans.items()}
    starts_s, _, _, counts = np.concatenate([np.empty((4, 0)), *tables.values()], axis=1)
    transmissions = np.histogram(np.clip(starts_s, edges_s[0], edges_s[-1]), edges_s, weights=counts)[0]
    return Timeline(edges_s, {number: spread(edges_s, *table[:3]) for number, table in tables.items()}, transmissions)


def spread(edges_s: np.ndarray, starts_s: np.ndarray, lengths_s: np.ndarray, amounts: np.ndarray) -> np.ndarray:
    """Each amount lies evenly over its time; this gives their sums between the edges."""
    places = np.clip(np.searchsorted(edges_s, starts_s, "right") - 1, 0, len(edges_s) - 2)
    is_within = (starts_s >= edges_s[places]) & (starts_s + lengths_s <= edges_s[places + 1])
    shares = (edges_s - starts_s[~is_within, None]) / np.maximum(lengths_s[~is_within, None], 1e-9)
    crossing = amounts[~is_within] @ np.diff(np.clip(shares, 0, 1))
    return np.bincount(places[is_within], amounts[is_within], len(edges_s) - 1) + crossing
