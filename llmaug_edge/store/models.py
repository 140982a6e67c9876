"""Numbered models, as arrays and a JSON record, and which of them is in force.

The sensor never uses a model as it was stored, but as the examples stand now: under their present names, and without
those that have gone. So the two cannot disagree. Only new examples wait for a retrain. Where more than the names
differ, the model is fitted again; that is a revision, and keeps its number.
"""

import io
import json
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import islice
from sqlite3 import Connection
from typing import Any

import numpy as np

from llmaug_edge.encoder.version import encoder_id
from llmaug_edge.store import journal
from llmaug_edge.store.roster import Roster, whole_roster

type Record = dict[str, Any]
type Arrays = Mapping[str, np.ndarray]

KEPT_MODELS = 30
# Enough for a few steps of undo and redo to need no fitting.
_KEPT_REVISIONS = 4


def _packed(arrays: Arrays) -> bytes:
    packed = io.BytesIO()
    np.savez(packed, allow_pickle=False, **arrays)
    return packed.getvalue()


def _named(record: Record, names: list[str]) -> Record:
    return record | {"classes": [each | {"name": name} for each, name in zip(record["classes"], names, strict=True)]}


def save_model(db: Connection, record: Record, arrays: Arrays, roster: Roster) -> int:
    members = {"digests": roster.names, "units": sorted(roster.units), "confirmed": sorted(roster.confirmed)}
    packed = _packed({**arrays, **{key: np.array(list(digests), "S") for key, digests in members.items()}})
    version = db.execute(
        "INSERT INTO models (record, arrays, names, through) VALUES (?, ?, ?, ?) RETURNING version",
        (json.dumps(record), packed, json.dumps(list(roster.digests)), roster.through),
    ).fetchone()[0]
    db.execute(
        "DELETE FROM models WHERE version <= ? AND version NOT IN (SELECT model FROM state WHERE model NOT NULL"
        " UNION SELECT value FROM changes WHERE table_name = 'state' AND column_name = 'model' AND value NOT NULL)",
        (version - KEPT_MODELS,),
    )
    return version


def active_version(db: Connection) -> int | None:
    return db.execute("SELECT model FROM state").fetchone()[0]


def activate(db: Connection, version: int) -> None:
    db.execute("UPDATE state SET model = ?", (version,))
    journal.touch(db)


def roll_back(action: journal.Action, version: int) -> None:
    action.set("state", 1, model=version, rollback=action.number)


def announce_retrain(db: Connection) -> int:
    """A retrain enters the history as it starts, so that `undo` during a slow one means the retrain itself."""
    with journal.acting(db, "started a retrain") as action:
        action.set("state", 1, model=active_version(db))
    return action.number


def conclude_retrain(db: Connection, number: int, version: int) -> bool:
    """Activate the model, unless the retrain was undone or a rollback came after it; say which."""
    journal.describe(db, number, f"retrained, which made model {version}")
    stands = db.execute("SELECT 1 FROM actions a, state WHERE a.id = ? AND NOT undone AND rollback < a.id", (number,))
    if stands.fetchone():
        activate(db, version)
        return True
    # For `redo`.
    db.execute(
        "UPDATE changes SET value = ? WHERE action_id = (SELECT id FROM actions WHERE id = ? AND undone)",
        (version, number),
    )
    return False


def rename_class(action: journal.Action, name: str, new_name: str) -> None:
    """In every kept model, so that a rollback does not bring the old name back."""
    for version, listed in action.db.execute("SELECT version, names FROM models").fetchall():
        if name in (names := json.loads(listed)) and new_name not in names:
            action.set("models", version, names=json.dumps([new_name if each == name else each for each in names]))


def model_records(db: Connection) -> dict[int, Record]:
    rows = db.execute("SELECT version, record, names FROM models ORDER BY version")
    return {version: _named(json.loads(record), json.loads(names)) for version, record, names in rows}


def load_record(db: Connection, version: int) -> Record:
    record, names = db.execute("SELECT record, names FROM models WHERE version = ?", (version,)).fetchone()
    return _named(json.loads(record), json.loads(names))


def taken_through(db: Connection, version: int) -> int:
    """The last action that a model takes in."""
    return db.execute("SELECT through FROM models WHERE version = ?", (version,)).fetchone()[0]


def load_arrays(db: Connection, version: int) -> Arrays:
    return np.load(io.BytesIO(db.execute("SELECT arrays FROM models WHERE version = ?", (version,)).fetchone()[0]))


def trained_roster(db: Connection, version: int) -> Roster:
    """What a model was made from."""
    arrays = load_arrays(db, version)
    digests, units, confirmed = (
        list[str](arrays[key].astype(str).tolist() if key in arrays else ())
        for key in ("digests", "units", "confirmed")
    )
    rest = iter(digests)
    classes = {each["name"]: list(islice(rest, each["examples"])) for each in load_record(db, version)["classes"]}
    return Roster(classes, frozenset(units), frozenset(confirmed))


@dataclass(frozen=True)
class InForce:
    """The active model's number, and the examples that it stands for now. `waiting` counts those that it does not.

    Examples that were wanted at once are in force even before the first model is made.
    """

    version: int | None
    roster: Roster
    waiting: int

    @property
    def key(self) -> str:
        return f"{encoder_id()}/{self.version}/{self.roster.key}"


def in_force(db: Connection) -> InForce:
    roster, version = whole_roster(db), active_version(db)
    later = db.execute(
        "SELECT digest FROM examples WHERE class_name NOT NULL"
        " AND added_by > COALESCE((SELECT through FROM models WHERE version = ?), 0)",
        (version,),
    )
    if (waiting := {digest for (digest,) in later}) and version:
        waiting -= set(trained_roster(db, version).names)
    return InForce(version, roster.without(waiting) if waiting else roster, len(waiting))


def fitted_record(db: Connection, force: InForce) -> Record | None:
    """Under the present names. None if there is no class, or if the model has yet to be revised."""
    revision = db.execute("SELECT record FROM revisions WHERE key = ?", (force.key,)).fetchone()
    record = json.loads(revision["record"]) if revision else load_record(db, force.version) if force.version else {}
    if (record.get("encoder"), record.get("examples_digest")) != (encoder_id(), force.roster.key):
        return None
    names = {key: name for name, key in force.roster.keys.items()}
    return _named(record, [names[each["key"]] for each in record["classes"]])


def fitted_classes(db: Connection, force: InForce) -> dict[str, Record]:
    """Until a model has been revised, what it says of the classes that have not changed."""
    record = fitted_record(db, force) or (load_record(db, force.version) if force.version else {"classes": []})
    by_key = {each.get("key"): each for each in record["classes"]}
    return {name: by_key[key] for name, key in force.roster.keys.items() if key in by_key}


def load_fitted(db: Connection, force: InForce) -> tuple[Record, Arrays] | None:
    if (record := fitted_record(db, force)) is None:
        return None
    revision = db.execute("SELECT arrays FROM revisions WHERE key = ?", (force.key,)).fetchone()
    return record, np.load(io.BytesIO(revision["arrays"])) if revision else load_arrays(db, force.version or 0)


def save_revision(db: Connection, force: InForce, record: Record, arrays: Arrays) -> None:
    db.execute("REPLACE INTO revisions VALUES (NULL, ?, ?, ?)", (force.key, json.dumps(record), _packed(arrays)))
    db.execute("DELETE FROM revisions WHERE id <= (SELECT MAX(id) FROM revisions) - ?", (_KEPT_REVISIONS,))
