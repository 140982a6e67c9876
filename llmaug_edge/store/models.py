"""Numbered models, as arrays and a JSON record."""

import io
import json
from collections.abc import Mapping
from sqlite3 import Connection
from typing import Any

import numpy as np

Record = dict[str, Any]

KEPT_MODELS = 30


def save_model(db: Connection, record: Record, arrays: Mapping[str, np.ndarray]) -> int:
    packed = io.BytesIO()
    np.savez(packed, allow_pickle=False, **arrays)
    row = (json.dumps(record), packed.getvalue())
    version = db.execute("INSERT INTO models VALUES (NULL, 0, ?, ?) RETURNING version", row).fetchone()[0]
    db.execute("DELETE FROM models WHERE version <= ? AND NOT active", (version - KEPT_MODELS,))
    return version


def activate(db: Connection, version: int) -> None:
    db.execute("UPDATE models SET active = (version = :new) WHERE active OR version = :new", {"new": version})


def active_version(db: Connection) -> int | None:
    return db.execute("SELECT MAX(version) FROM models WHERE active").fetchone()[0]


def active_record(db: Connection) -> Record:
    """Empty if there is no model."""
    row = db.execute("SELECT record FROM models WHERE active").fetchone()
    return json.loads(row["record"]) if row else {}


def model_records(db: Connection) -> dict[int, Record]:
    return {row[0]: json.loads(row[1]) for row in db.execute("SELECT version, record FROM models ORDER BY version")}


def load_model(db: Connection, version: int) -> tuple[Record, dict[str, np.ndarray]]:
    record, packed = db.execute("SELECT record, arrays FROM models WHERE version = ?", (version,)).fetchone()
    return json.loads(record), dict(np.load(io.BytesIO(packed)))
