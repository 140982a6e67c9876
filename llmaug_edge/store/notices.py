"""The latest drift and silence events. Each is open until it ends or the user dismisses it."""

import json
from collections.abc import Collection, Mapping
from sqlite3 import Connection
from typing import Any

from llmaug_edge.core.errors import SiteError
from llmaug_edge.store.journal import Action

KEPT_NOTICES = 500


def add_notice(db: Connection, event: Mapping[str, Any], anchor: int | None, is_over: bool) -> None:
    """`anchor` is that of the class which it is about, if any."""
    db.execute("INSERT INTO notices (event, anchor, ended) VALUES (?, ?, ?)", (json.dumps(event), anchor, is_over))
    db.execute("DELETE FROM notices WHERE id <= (SELECT MAX(id) FROM notices) - ?", (KEPT_NOTICES,))


def end_drift(db: Connection, cause: str, anchor: int | None) -> None:
    db.execute(
        "UPDATE notices SET ended = 1 WHERE json_extract(event, '$.cause') = ? AND anchor IS ? AND NOT ended",
        (cause, anchor),
    )


def end_silences(db: Connection, anchors: Collection[int]) -> None:
    """These classes have been heard."""
    db.execute(
        "UPDATE notices SET ended = 1 WHERE NOT ended AND json_extract(event, '$.type') = 'silence' AND"
        " (SELECT class_name FROM examples WHERE id = anchor) IN"
        " (SELECT class_name FROM examples WHERE id IN (SELECT value FROM json_each(?)))",
        (json.dumps(list(anchors)),),
    )


def dismiss(action: Action, numbers: Collection[int]) -> None:
    for number in numbers:
        if not action.db.execute("SELECT 1 FROM notices WHERE id = ? AND NOT dismissed", (number,)).fetchone():
            raise SiteError(f"there is no open notice {number}")
        action.set("notices", number, dismissed=True)


def latest_notices(db: Connection, count: int) -> list[dict[str, Any]]:
    """Under their classes' present names. One about a class that has gone is no longer open."""
    rows = db.execute(
        "SELECT n.id, event, class_name, NOT (ended OR dismissed OR anchor NOT NULL AND class_name IS NULL)"
        " FROM notices n LEFT JOIN examples e ON e.id = anchor ORDER BY n.id DESC LIMIT ?",
        (count,),
    )
    return [
        json.loads(event) | {"id": number, "open": bool(is_open)} | ({"label": name} if name else {})
        for number, event, name, is_open in rows
    ]
