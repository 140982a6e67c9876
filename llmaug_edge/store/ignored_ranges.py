"""Frequency ranges whose signals are not reported."""

from sqlite3 import Connection
from typing import Any, NamedTuple

from llmaug_edge.core.errors import SiteError
from llmaug_edge.store.journal import Action


class IgnoredRange(NamedTuple):
    id: int
    lower_hz: float
    upper_hz: float

    def covers(self, lower_hz: float, upper_hz: float) -> bool:
        """Most of the signal lies inside, so a wide signal over an ignored spur is still reported."""
        return min(upper_hz, self.upper_hz) - max(lower_hz, self.lower_hz) > 0.5 * (upper_hz - lower_hz)


def is_ignored(event: dict[str, Any], ranges: list[IgnoredRange]) -> bool:
    """`event` is in its JSON form. A dataset frame has no frequency."""
    is_tuned = event["type"] == "signal" and "frame" not in event
    return is_tuned and any(each.covers(event["freq_lower_hz"], event["freq_upper_hz"]) for each in ranges)


def ignored_ranges(db: Connection) -> list[IgnoredRange]:
    rows = db.execute("SELECT id, lower_hz, upper_hz FROM ignored WHERE active ORDER BY lower_hz")
    return [IgnoredRange(*row) for row in rows]


def ignore(action: Action, lower_hz: float, upper_hz: float) -> None:
    if all(each[1:] != (lower_hz, upper_hz) for each in ignored_ranges(action.db)):
        added = action.db.execute("INSERT INTO ignored VALUES (NULL, ?, ?, 0) RETURNING id", (lower_hz, upper_hz))
        action.set("ignored", added.fetchone()[0], active=True)


def stop_ignoring(action: Action, number: int) -> IgnoredRange:
    for each in ignored_ranges(action.db):
        if each.id == number:
            action.set("ignored", number, active=False)
            return each
    raise SiteError(f"there is no ignored range {number}; `llmaug-edge status` lists them")
