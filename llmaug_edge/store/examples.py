"""Labelled examples, and the edits to them, each of which can be undone."""

import hashlib
import json
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from sqlite3 import Connection, Row
from typing import Literal

from llmaug_edge.core.errors import SiteError
from llmaug_edge.core.names import printable
from llmaug_edge.core.samples import Cutout
from llmaug_edge.store.cutouts import release_cutouts, save_cutout
from llmaug_edge.store.twins import Twins

Outcome = Literal["added", "already_there", "relabelled"]
KEPT_EDITS = 50


@dataclass(frozen=True)
class Example:
    class_name: str
    cutout: Cutout
    source: str
    sample_start: int


class Edit:
    """Changes to examples that one `undo` reverses."""

    def __init__(self, db: Connection) -> None:
        self._db = db
        self.earlier_names: dict[int, str | None] = {}

    @cached_property
    def _twins(self) -> Twins:
        return Twins(self._db)

    def add(self, example: Example) -> Outcome:
        """The same samples count once, under the name that they were given last."""
        twin = self._twins.find(self._db, example.cutout, example.sample_start)
        digest = twin or save_cutout(self._db, example.cutout)
        self._db.execute(
            "INSERT INTO examples (digest, source, sample_start, added_s) SELECT :digest, :source, :start, :now"
            " WHERE NOT EXISTS (SELECT 1 FROM examples WHERE digest = :digest)",
            {
                "digest": digest,
                "source": printable(example.source),
                "start": example.sample_start,
                "now": time.time(),
            },
        )
        row = self._db.execute("SELECT id, class_name FROM examples WHERE digest = ?", (digest,)).fetchone()
        if row["class_name"] == example.class_name:
            return "already_there"
        self.set_name(row, example.class_name)
        return "added" if row["class_name"] is None else "relabelled"

    def set_name(self, example: Row, name: str | None) -> None:
        """None forgets the example."""
        self.earlier_names.setdefault(example["id"], example["class_name"])
        self._db.execute("UPDATE examples SET class_name = ? WHERE id = ?", (name, example["id"]))


@contextmanager
def editing(db: Connection, description: str) -> Iterator[Edit]:
    yield (edit := Edit(db))
    if not edit.earlier_names:
        return
    db.execute("INSERT INTO edits VALUES (NULL, ?, ?)", (description, json.dumps(edit.earlier_names)))
    db.execute("DELETE FROM edits WHERE id NOT IN (SELECT id FROM edits ORDER BY id DESC LIMIT ?)", (KEPT_EDITS,))
    unreachable = db.execute(
        "DELETE FROM examples WHERE class_name IS NULL"
        " AND id NOT IN (SELECT CAST(key AS INTEGER) FROM edits, json_each(earlier_names)) RETURNING digest"
    )
    release_cutouts(db, [digest for (digest,) in unreachable.fetchall()])


def last_edit(db: Connection) -> Row | None:
    return db.execute("SELECT * FROM edits ORDER BY id DESC LIMIT 1").fetchone()


def undo(db: Connection) -> str:
    """Reverse the last edit, and give its description."""
    if (edit := last_edit(db)) is None:
        raise SiteError("there is nothing to undo")
    names = json.loads(edit["earlier_names"])
    db.executemany("UPDATE examples SET class_name = ? WHERE id = ?", ((name, key) for key, name in names.items()))
    db.execute("DELETE FROM edits WHERE id = ?", (edit["id"],))
    return edit["description"]


def examples_of(db: Connection, name: str) -> list[Row]:
    if rows := db.execute("SELECT * FROM examples WHERE class_name = ? ORDER BY id", (name,)).fetchall():
        return rows
    raise SiteError(f"there is no class {name!r}; `llmaug-edge status` lists them")


def example_numbered(db: Connection, number: int) -> Row:
    if row := db.execute("SELECT * FROM examples WHERE id = ? AND class_name IS NOT NULL", (number,)).fetchone():
        return row
    raise SiteError(f"there is no example {number}; `llmaug-edge examples CLASS` lists them")


def digests_by_class(db: Connection) -> dict[str, list[str]]:
    """In an order that does not depend on the order of labelling."""
    classes: dict[str, list[str]] = {}
    for name, digest in db.execute("SELECT class_name, digest FROM examples WHERE class_name NOT NULL ORDER BY 1, 2"):
        classes.setdefault(name, []).append(digest)
    return classes


def fingerprint(digests: dict[str, list[str]]) -> str:
    """Changes whenever an example is added, renamed or forgotten."""
    return hashlib.sha256(json.dumps(digests).encode()).hexdigest()[:16]


def class_counts(db: Connection) -> dict[str, int]:
    return dict(db.execute("SELECT class_name, COUNT(*) FROM examples WHERE class_name NOT NULL GROUP BY 1").fetchall())
