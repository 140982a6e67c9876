"""What has been heard, hour by hour, for a bounded time.

A class's figures are filed under one of its examples, its anchor, and not under its name. They then follow it through
every rename, merge, rollback and undo.
"""

import time
from collections.abc import Iterable, Mapping
from dataclasses import astuple, dataclass
from sqlite3 import Connection

from llmaug_edge.core.names import UNKNOWN

KEPT_HOURS = 30 * 24
# The label under which the listening itself is counted.
LISTENING = ""
# Anchors for the labels that have no examples.
_OWN_ANCHORS = {LISTENING: 0, UNKNOWN: -1}


@dataclass
class Activity:
    """`heard_count` is of transmissions. The edges are those of the signal that was heard last."""

    heard_count: int = 0
    seconds: float = 0.0
    hertz_seconds: float = 0.0
    last_heard_s: float = 0.0
    lower_hz: float | None = None
    upper_hz: float | None = None

    def add(self, later: Activity) -> None:
        self.heard_count += later.heard_count
        self.seconds += later.seconds
        self.hertz_seconds += later.hertz_seconds
        self.last_heard_s = max(self.last_heard_s, later.last_heard_s)
        self.lower_hz, self.upper_hz = later.lower_hz, later.upper_hz


def anchors(db: Connection) -> dict[str, int]:
    oldest = db.execute("SELECT class_name, MIN(id) FROM examples WHERE class_name NOT NULL GROUP BY 1")
    return dict(oldest.fetchall()) | _OWN_ANCHORS


def leave_with_classes(db: Connection, left: Mapping[int, str]) -> None:
    """These examples have left these classes. Where the class lives on, it keeps its figures and its notices."""
    staying = anchors(db) if left else {}
    moves = [(staying[name], example_id) for example_id, name in left.items() if name in staying]
    for table in ("activity", "notices"):
        db.executemany(f"UPDATE {table} SET anchor = ? WHERE anchor = ?", moves)


def add_activity(db: Connection, by_anchor: Iterable[tuple[int, Activity]]) -> None:
    hour = int(time.time() // 3600)
    for anchor, heard in by_anchor:
        added = db.execute(
            "UPDATE activity SET heard_count = heard_count + ?, seconds = seconds + ?,"
            " hertz_seconds = hertz_seconds + ?, last_heard_s = MAX(last_heard_s, ?), lower_hz = ?, upper_hz = ?"
            " WHERE rowid = (SELECT MAX(rowid) FROM activity WHERE anchor = ? AND hour = ?)",
            (*astuple(heard), anchor, hour),
        )
        if not added.rowcount:
            db.execute("INSERT INTO activity VALUES (?, ?, ?, ?, ?, ?, ?, ?)", (anchor, hour, *astuple(heard)))
    db.execute("DELETE FROM activity WHERE hour < ?", (hour - KEPT_HOURS,))


def listening_since_taught(db: Connection) -> dict[str, Activity]:
    """For each class, the listening from the hour of its first example on."""
    rows = db.execute(
        "SELECT class_name, TOTAL(seconds), TOTAL(hertz_seconds) FROM activity JOIN (SELECT class_name,"
        " CAST(MIN(added_s) / 3600 AS INTEGER) AS taught FROM examples WHERE class_name NOT NULL GROUP BY 1)"
        " ON hour >= taught WHERE anchor = ? GROUP BY 1",
        (_OWN_ANCHORS[LISTENING],),
    )
    return {name: Activity(0, seconds, hertz_seconds) for name, seconds, hertz_seconds in rows}


def activity_by_label(db: Connection) -> dict[str, Activity]:
    # SQLite takes the bare edges from the row that has the maximum.
    rows = db.execute(
        "SELECT COALESCE(class_name, CASE anchor WHEN ? THEN ? WHEN ? THEN ? END) AS label, SUM(heard_count),"
        " SUM(seconds), SUM(hertz_seconds), MAX(last_heard_s), lower_hz, upper_hz"
        " FROM activity LEFT JOIN examples ON id = anchor WHERE label NOT NULL GROUP BY 1",
        [part for label, anchor in _OWN_ANCHORS.items() for part in (anchor, label)],
    )
    return {label: Activity(*figures) for label, *figures in rows}
