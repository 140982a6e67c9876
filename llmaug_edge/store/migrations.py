"""The site's schema, as the ordered steps that make it. A new site takes them all, and an old one those that it lacks.

To change the schema, add a step at the end of `STEPS`; never edit one that a release has run. A step is SQL, or a
function of the connection where SQL will not do. It runs in one transaction, and its number is the site's format.
"""

from collections.abc import Callable
from sqlite3 import Connection

APPLICATION_ID = int.from_bytes(b"LLMA")

_FIRST_TABLES = """
CREATE TABLE examples (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    digest TEXT NOT NULL UNIQUE,
    class_name TEXT, -- NULL once forgotten, for as long as that can be undone
    source TEXT NOT NULL,
    sample_start INTEGER NOT NULL,
    added_s REAL NOT NULL
);
CREATE INDEX examples_by_class ON examples (class_name);
CREATE TABLE cutouts (
    digest TEXT PRIMARY KEY,
    rate_hz REAL,
    passband REAL NOT NULL,
    noise_power REAL NOT NULL,
    iq BLOB NOT NULL
);
CREATE TABLE cached_rows (key TEXT PRIMARY KEY, row_count INTEGER NOT NULL, rows BLOB NOT NULL);
CREATE TABLE models (
    version INTEGER PRIMARY KEY AUTOINCREMENT,
    active INTEGER NOT NULL,
    record TEXT NOT NULL,
    arrays BLOB NOT NULL
);
CREATE TABLE edits (id INTEGER PRIMARY KEY AUTOINCREMENT, description TEXT NOT NULL, earlier_names TEXT NOT NULL);
CREATE TABLE pool_groups (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    label TEXT NOT NULL,
    encoder TEXT NOT NULL,
    centre BLOB NOT NULL,
    heard_count INTEGER NOT NULL,
    last_heard_s REAL NOT NULL
);
CREATE TABLE pool_signals (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    group_id INTEGER NOT NULL,
    digest TEXT NOT NULL UNIQUE,
    byte_count INTEGER NOT NULL,
    event TEXT NOT NULL
);
CREATE INDEX pool_signals_by_group ON pool_signals (group_id);
CREATE TABLE ignored (id INTEGER PRIMARY KEY AUTOINCREMENT, lower_hz REAL NOT NULL, upper_hz REAL NOT NULL);
CREATE TABLE activity (
    hour INTEGER NOT NULL,
    label TEXT NOT NULL, -- empty for the listening itself
    heard_count INTEGER NOT NULL,
    seconds REAL NOT NULL,
    hertz_seconds REAL NOT NULL,
    last_heard_s REAL NOT NULL,
    PRIMARY KEY (hour, label)
);
CREATE TABLE notices (id INTEGER PRIMARY KEY AUTOINCREMENT, event TEXT NOT NULL);
"""

STEPS: list[str | Callable[[Connection], None]] = [
    _FIRST_TABLES,
]


def latest_format() -> int:
    return len(STEPS)


def take_step(db: Connection, site_format: int) -> None:
    """From `site_format` to the next, inside the caller's transaction."""
    if callable(step := STEPS[site_format]):
        step(db)
    else:
        # One by one, because executescript would commit the open transaction.
        for statement in step.split(";"):
            db.execute(statement)
    db.execute(f"PRAGMA application_id = {APPLICATION_ID}")
    db.execute(f"PRAGMA user_version = {site_format + 1}")
