"""Embeddings that are slow to make again. Deleting them loses nothing."""

from collections.abc import Collection, Mapping
from sqlite3 import Connection

import numpy as np


def as_stored(rows: np.ndarray) -> np.ndarray:
    """Rounded as the cache rounds them, so that a model is the same with and without it."""
    return rows.astype("<f2")


def as_blob(embeddings: np.ndarray) -> bytes:
    return as_stored(embeddings).tobytes()


def from_blob(blob: bytes) -> np.ndarray:
    return np.frombuffer(blob, "<f2").astype(np.float32)


def load_rows(db: Connection, key: str) -> np.ndarray | None:
    found = db.execute("SELECT row_count, rows FROM cached_rows WHERE key = ?", (key,)).fetchone()
    return None if found is None else np.frombuffer(found["rows"], "<f2").reshape(found["row_count"], -1)


def save_rows(db: Connection, fresh: Mapping[str, np.ndarray]) -> None:
    entries = ((key, len(rows), as_blob(rows)) for key, rows in fresh.items() if len(rows))
    db.executemany("INSERT OR REPLACE INTO cached_rows VALUES (?, ?, ?)", entries)


def keep_only(db: Connection, prefix: str, keys: Collection[str]) -> None:
    """Delete the other entries whose keys begin with `prefix`."""
    stored = [key for (key,) in db.execute("SELECT key FROM cached_rows") if key.startswith(prefix)]
    db.executemany("DELETE FROM cached_rows WHERE key = ?", ((key,) for key in stored if key not in keys))
