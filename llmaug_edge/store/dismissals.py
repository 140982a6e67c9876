"""Kinds of unknown signal that the user does not want to hear of, each kept as the samples of a few signals."""

import json
from collections.abc import Iterable, Mapping
from sqlite3 import Connection
from typing import Any

from llmaug_edge.core.errors import SiteError
from llmaug_edge.store.journal import Action


def dismiss(action: Action, group_id: int, digests: Iterable[str], about: Mapping[str, Any]) -> None:
    db, row = action.db, (group_id, json.dumps(about))
    number = db.execute("INSERT INTO dismissed VALUES (NULL, ?, ?, 0) RETURNING id", row).fetchone()[0]
    db.executemany("INSERT INTO dismissed_signals VALUES (?, ?)", ((number, digest) for digest in digests))
    action.set("dismissed", number, active=True)


def readmit(action: Action, group_id: int) -> None:
    if not (row := action.db.execute("SELECT id FROM dismissed WHERE group_id = ? AND active", (group_id,)).fetchone()):
        raise SiteError(f"group {group_id} is not ignored; `llmaug-edge status` lists those that are")
    action.set("dismissed", row["id"], active=False)


def dismissed_groups(db: Connection) -> list[dict[str, Any]]:
    rows = db.execute("SELECT group_id, about FROM dismissed WHERE active ORDER BY id")
    return [json.loads(about) | {"group": group_id} for group_id, about in rows]


def dismissed_digests(db: Connection) -> dict[int, list[str]]:
    """By kind."""
    query = "SELECT id, json_group_array(digest) FROM dismissed JOIN dismissed_signals ON kind_id = id WHERE active"
    return {number: json.loads(digests) for number, digests in db.execute(f"{query} GROUP BY id")}
