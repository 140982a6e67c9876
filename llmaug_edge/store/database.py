"""The site's database: its schema, its version and its transactions."""

import sqlite3
from collections.abc import Iterator
from contextlib import AbstractContextManager, closing, contextmanager
from pathlib import Path

from llmaug_edge.core.errors import SiteError

FORMAT_VERSION = 1
FILE_NAME = "site.db"
_APPLICATION_ID = int.from_bytes(b"LLMA")
_BUSY_WAIT_S = 60

_SCHEMA = """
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

_CURES = {
    "SQLITE_FULL": "free some disk space",
    "SQLITE_IOERR": "check the disk's space and health",
    "SQLITE_READONLY": "make the folder writable, or choose another with --site",
    "SQLITE_CANTOPEN": "check the folder's permissions, or choose another with --site",
    "SQLITE_BUSY": "try again when the other command has finished",
}


class Database:
    """Each use opens its own connection, so threads and processes share a site safely.

    It keeps SQLite's rollback journal: with a write-ahead log, reading would need a writable folder.
    """

    def __init__(self, site: Path) -> None:
        self.site, self.path = site, site / FILE_NAME

    @contextmanager
    def reading(self) -> Iterator[sqlite3.Connection]:
        """One consistent view. A site that does not exist reads as empty, and is not created."""
        if self.site.is_file():
            raise SiteError(f"{self.site} is a file; give --site a folder")
        with self._errors("read"):
            if self.path.exists():
                with self._connect(self.path) as db:
                    db.execute("BEGIN")
                    if self._has_schema(db):
                        yield db
                        return
            with self._connect(":memory:") as db:
                _create_schema(db)
                yield db

    @contextmanager
    def writing(self) -> Iterator[sqlite3.Connection]:
        """All of the changes or none. It creates the site if need be."""
        with self._errors("change"):
            try:
                self.site.mkdir(parents=True, exist_ok=True)
            except OSError as error:
                raise SiteError(f"cannot create {self.site}: {error.strerror}; choose another --site") from error
            with self._connect(self.path) as db:
                db.execute("BEGIN IMMEDIATE")
                if not self._has_schema(db):
                    _create_schema(db)
                yield db
                db.execute("COMMIT")

    def amending(self) -> AbstractContextManager[sqlite3.Connection]:
        """For changes to what is already there: on a site that does not exist, they find nothing and create nothing."""
        return self.writing() if self.path.exists() else self.reading()

    @staticmethod
    def _connect(path: Path | str) -> closing[sqlite3.Connection]:
        db = sqlite3.connect(path, _BUSY_WAIT_S, isolation_level=None)
        db.row_factory = sqlite3.Row
        return closing(db)

    def _has_schema(self, db: sqlite3.Connection) -> bool:
        if not db.execute("SELECT 1 FROM sqlite_master").fetchone():
            return False
        if db.execute("PRAGMA application_id").fetchone()[0] != _APPLICATION_ID:
            raise SiteError(f"{self.path} belongs to another program; choose another --site")
        if (version := db.execute("PRAGMA user_version").fetchone()[0]) > FORMAT_VERSION:
            raise SiteError(f"{self.site} has format {version}, newer than this release reads; upgrade llmaug-edge")
        return True

    @contextmanager
    def _errors(self, action: str) -> Iterator[None]:
        try:
            yield
        except sqlite3.DatabaseError as error:
            code = "_".join(getattr(error, "sqlite_errorname", "").split("_")[:2])
            cure = _CURES.get(code, "restore it from a backup")
            raise SiteError(f"cannot {action} {self.path}: {error}; {cure}") from error


def _create_schema(db: sqlite3.Connection) -> None:
    # One by one, because executescript would commit the open transaction.
    for statement in _SCHEMA.split(";"):
        db.execute(statement)
    db.execute(f"PRAGMA application_id = {_APPLICATION_ID}")
    db.execute(f"PRAGMA user_version = {FORMAT_VERSION}")
