"""Labelled examples, and the edits to them."""

import json
import logging
import time
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from sqlite3 import Connection, Row
from typing import Any, Literal, get_args

from llmaug_edge.core.errors import SiteError
from llmaug_edge.core.names import printable
from llmaug_edge.core.samples import Cutout
from llmaug_edge.core.wording import likely
from llmaug_edge.store import activity
from llmaug_edge.store.cutouts import save_cutout
from llmaug_edge.store.journal import Action, acting
from llmaug_edge.store.twins import Twins

log = logging.getLogger(__name__)

type Outcome = Literal["added", "already_there", "relabelled"]
OUTCOMES: tuple[str, ...] = get_args(Outcome.__value__)


@dataclass(frozen=True)
class Example:
    """With `unit`, its class is one transmitter. `about` says what was taken, for people to read.

    One that was rendered has its `recipe` there.
    """

    class_name: str
    cutout: Cutout
    source: str
    sample_start: int
    unit: bool = False
    about: Mapping[str, Any] = field(default_factory=dict)
    confirmed: bool = False


class Edit:
    """An action on examples. New ones wait for the next retrain, unless they are wanted `at_once`."""

    def __init__(self, action: Action, at_once: bool) -> None:
        self.action, self._db, self._at_once = action, action.db, at_once
        self.left: dict[int, str] = {}

    @cached_property
    def _twins(self) -> Twins:
        return Twins(self._db)

    def add(self, example: Example) -> Outcome:
        """The same samples count once, under the name that they were given last."""
        place = example.sample_start, example.source, example.class_name
        twin = None if "recipe" in example.about else self._twins.find(self._db, example.cutout, *place)
        digest = twin or save_cutout(self._db, example.cutout)
        self._db.execute(
            "INSERT INTO examples (digest, source, sample_start, added_s, about) SELECT :digest, :source, :start, :now,"
            " :about WHERE NOT EXISTS (SELECT 1 FROM examples WHERE digest = :digest)",
            {
                "digest": digest,
                "source": printable(example.source),
                "start": example.sample_start,
                "now": time.time(),
                "about": json.dumps(example.about),
            },
        )
        row = self._db.execute("SELECT * FROM examples WHERE digest = ?", (digest,)).fetchone()
        if row["class_name"] == example.class_name:
            self.mark(row, unit=example.unit or row["unit"], confirmed=example.confirmed or row["confirmed"])
            return "already_there"
        self.set_name(row, example.class_name)
        self.mark(row, unit=example.unit, confirmed=example.confirmed)
        return "added" if row["class_name"] is None else "relabelled"

    def drop_other_recipes(self, name: str, kept: Collection[str]) -> bool:
        """Forget what was rendered for a class from any other recipe, and say if there was any."""
        rows = [row for row in rendered_rows(self._db) if row["class_name"] == name and row["recipe"] not in kept]
        for row in rows:
            self.set_name(row, None)
        return bool(rows)

    def set_name(self, example: Row, name: str | None) -> None:
        """None forgets the example."""
        if example["class_name"] not in (None, name):
            self.left.setdefault(example["id"], example["class_name"])
        elif name and not example["class_name"]:
            self.mark(example, added_by=0 if self._at_once else self.action.number)
        self.mark(example, class_name=name, aside_from=None)

    def mark(self, example: Row, **columns: object) -> None:
        """Set columns such as `unit` or `confirmed`."""
        self.action.set("examples", example["id"], **{key: new for key, new in columns.items() if example[key] != new})


@contextmanager
def editing(db: Connection, description: str, at_once: bool = False) -> Iterator[Edit]:
    before = class_counts(db)
    with acting(db, description) as action:
        yield (edit := Edit(action, at_once))
        activity.leave_with_classes(db, edit.left)
    spellings: dict[str, str] = {}
    for name in sorted(class_counts(db), key=lambda name: name not in before):
        if (other := spellings.setdefault(name.casefold(), name)) != name and name not in before:
            log.warning("%r and %r differ only in case, and are two classes; `rename` can merge them", other, name)


def examples_of(db: Connection, name: str) -> list[Row]:
    if rows := db.execute("SELECT * FROM examples WHERE class_name = ? ORDER BY id", (name,)).fetchall():
        return rows
    raise SiteError(f"there is no class {name!r}; {class_hint(name, class_counts(db))}")


def class_hint(mistyped: str, names: Iterable[str]) -> str:
    return likely(mistyped, names) or "`llmaug-edge status` lists them"


def rendered_rows(db: Connection) -> list[Row]:
    """The examples that were made from a `recipe`, with whether it allows `any_length`."""
    query = (
        "SELECT *, json_extract(about, '$.recipe') AS recipe, json_extract(about, '$.any_length') AS any_length"
        " FROM examples WHERE class_name NOT NULL AND about LIKE '%recipe%' AND recipe NOT NULL ORDER BY id"
    )
    return db.execute(query).fetchall()


def is_unit(db: Connection, name: str) -> bool:
    return bool(db.execute("SELECT 1 FROM examples WHERE class_name = ? AND unit", (name,)).fetchone())


def example_numbered(db: Connection, number: int) -> Row:
    if row := db.execute("SELECT * FROM examples WHERE id = ? AND class_name IS NOT NULL", (number,)).fetchone():
        return row
    raise SiteError(f"there is no example {number}; `llmaug-edge examples CLASS` lists them")


def examples_with(db: Connection, digests: list[str]) -> list[Row]:
    query = "SELECT * FROM examples WHERE digest IN (SELECT value FROM json_each(?)) ORDER BY id"
    return db.execute(query, (json.dumps(digests),)).fetchall()


def every_example(db: Connection) -> list[Row]:
    """With those that are set aside, and the forgotten ones that `undo` can still reach."""
    return db.execute("SELECT * FROM examples").fetchall()


def set_aside(db: Connection, name: str | None = None) -> list[Row]:
    """What rollbacks took out of a class, or out of any."""
    return db.execute("SELECT * FROM examples WHERE aside_from = COALESCE(?, aside_from)", (name,)).fetchall()


def digests_by_class(db: Connection) -> dict[str, list[str]]:
    """In an order that does not depend on the order of labelling."""
    classes: dict[str, list[str]] = {}
    for name, digest in db.execute("SELECT class_name, digest FROM examples WHERE class_name NOT NULL ORDER BY 1, 2"):
        classes.setdefault(name, []).append(digest)
    return classes


def class_counts(db: Connection) -> dict[str, int]:
    return dict(db.execute("SELECT class_name, COUNT(*) FROM examples WHERE class_name NOT NULL GROUP BY 1").fetchall())


def taught_frequencies_hz(db: Connection) -> dict[str, list[float]]:
    """Where each class's examples were taken, as far as they say."""
    query = (
        "SELECT class_name, json_group_array(hz) FROM (SELECT class_name, json_extract(about, '$.freq_hz') AS hz"
        " FROM examples WHERE class_name NOT NULL AND hz NOT NULL) GROUP BY 1"
    )
    return {name: sorted(json.loads(found)) for name, found in db.execute(query)}
