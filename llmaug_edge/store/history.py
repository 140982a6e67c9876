"""What has been heard, hour by hour, and the latest notices; both are bounded."""

import json
import time
from collections.abc import Mapping, Sequence
from dataclasses import astuple, dataclass
from sqlite3 import Connection
from typing import Any

KEPT_HOURS, KEPT_NOTICES = 30 * 24, 500
# The label under which the listening itself is counted.
LISTENING = ""


@dataclass
class Activity:
    heard_count: int = 0
    seconds: float = 0.0
    hertz_seconds: float = 0.0
    last_heard_s: float = 0.0


def add_activity(db: Connection, by_label: Mapping[str, Activity]) -> None:
    hour = int(time.time() // 3600)
    db.executemany(
        "INSERT INTO activity VALUES (?, ?, ?, ?, ?, ?) ON CONFLICT DO UPDATE SET"
        " heard_count = heard_count + excluded.heard_count, seconds = seconds + excluded.seconds,"
        " hertz_seconds = hertz_seconds + excluded.hertz_seconds, last_heard_s = excluded.last_heard_s",
        ((hour, label, *astuple(activity)) for label, activity in by_label.items()),
    )
    db.execute("DELETE FROM activity WHERE hour < ?", (hour - KEPT_HOURS,))


def activity_by_label(db: Connection) -> dict[str, Activity]:
    query = (
        "SELECT label, SUM(heard_count), SUM(seconds), SUM(hertz_seconds), MAX(last_heard_s) FROM activity GROUP BY 1"
    )
    return {label: Activity(*figures) for label, *figures in db.execute(query)}


def add_notices(db: Connection, events: Sequence[Mapping[str, Any]]) -> None:
    db.executemany("INSERT INTO notices VALUES (NULL, ?)", ((json.dumps(event),) for event in events))
    db.execute("DELETE FROM notices WHERE id <= (SELECT MAX(id) FROM notices) - ?", (KEPT_NOTICES,))


def latest_notices(db: Connection, count: int) -> list[dict[str, Any]]:
    return [
        json.loads(event) for (event,) in db.execute("SELECT event FROM notices ORDER BY id DESC LIMIT ?", (count,))
    ]
