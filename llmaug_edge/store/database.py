"""The site's database: its transactions, and bringing it up to date."""

import sqlite3
import tempfile
import threading
from collections.abc import Iterator
from contextlib import AbstractContextManager, closing, contextmanager
from pathlib import Path

from llmaug_edge.core.errors import SiteError
from llmaug_edge.store import migrations
from llmaug_edge.store.migrations import APPLICATION_ID, Step, take_step

_BUSY_WAIT_S = 60
# The first release with RETURNING.
_LEAST_SQLITE = (3, 35)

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

    file_name = "site.db"

    def __init__(self, site: Path) -> None:
        self.site, self.path = site, site / self.file_name
        self._copy_lock = threading.Lock()
        self._copy: tuple[int, tempfile.TemporaryDirectory[str]] | None = None

    def steps(self) -> list[Step]:
        return migrations.STEPS

    @contextmanager
    def reading(self) -> Iterator[sqlite3.Connection]:
        """One consistent view. A site that does not exist reads as empty, and is not created."""
        if self.site.is_file():
            raise SiteError(f"{self.site} is a file; give --site a folder")
        with self._errors("read"):
            site_format = 0
            if self.path.exists():
                with _connect(self.path) as db:
                    db.execute("BEGIN")
                    if (site_format := self._format(db)) == len(self.steps()):
                        yield db
                        return
            with _connect(self._updated() if site_format else ":memory:") as db:
                self._begin(db, "BEGIN")
                yield db

    @contextmanager
    def writing(self) -> Iterator[sqlite3.Connection]:
        """All of the changes or none. It creates the site if need be."""
        with self._errors("change"):
            try:
                self.site.mkdir(parents=True, exist_ok=True)
            except OSError as error:
                raise SiteError(f"cannot create {self.site}: {error.strerror}; choose another --site") from error
            with _connect(self.path) as db:
                self._begin(db)
                yield db
                db.execute("COMMIT")

    def amending(self) -> AbstractContextManager[sqlite3.Connection]:
        """For changes to what is already there: on a site that does not exist, they find nothing and create nothing."""
        return self.writing() if self.path.exists() else self.reading()

    def _begin(self, db: sqlite3.Connection, begin: str = "BEGIN IMMEDIATE") -> None:
        """Open a transaction on the latest format. It is read under the lock, so no two processes take one step."""
        db.execute(begin)
        is_new = not self._format(db)
        while (site_format := self._format(db)) < len(self.steps()):
            take_step(db, self.steps(), site_format)
            if not is_new:
                db.execute("COMMIT")
                db.execute(begin)

    def _updated(self) -> Path:
        """The site, migrated; or if it cannot be written, a migrated copy that lasts until the site changes."""
        try:
            self._migrate(self.path)
        except sqlite3.OperationalError:
            with self._copy_lock:
                changed_ns = self.path.stat().st_mtime_ns
                if self._copy is None or self._copy[0] != changed_ns:
                    self._copy = changed_ns, self._migrated_copy()
                return Path(self._copy[1].name, self.file_name)
        return self.path

    def _migrate(self, path: Path) -> None:
        with _connect(path) as db:
            self._begin(db)

    def _migrated_copy(self) -> tempfile.TemporaryDirectory[str]:
        folder = tempfile.TemporaryDirectory(prefix="llmaug-edge-")
        with _connect(self.path) as original, _connect(Path(folder.name, self.file_name)) as copy:
            original.backup(copy)
        self._migrate(Path(folder.name, self.file_name))
        return folder

    def _format(self, db: sqlite3.Connection) -> int:
        """0 for an empty database."""
        if not db.execute("SELECT 1 FROM sqlite_master").fetchone():
            return 0
        if db.execute("PRAGMA application_id").fetchone()[0] != APPLICATION_ID:
            raise SiteError(f"{self.path} belongs to another program; choose another --site")
        if (version := db.execute("PRAGMA user_version").fetchone()[0]) > len(self.steps()):
            raise SiteError(f"{self.site} has format {version}, newer than this release reads; upgrade llmaug-edge")
        return version

    @contextmanager
    def _errors(self, action: str) -> Iterator[None]:
        try:
            yield
        except sqlite3.DatabaseError as error:
            code = "_".join(getattr(error, "sqlite_errorname", "").split("_")[:2])
            cure = _CURES.get(code, "restore it from a backup")
            raise SiteError(f"cannot {action} {self.path}: {error}; {cure}") from error


def _connect(path: Path | str) -> closing[sqlite3.Connection]:
    if sqlite3.sqlite_version_info < _LEAST_SQLITE:
        least = ".".join(map(str, _LEAST_SQLITE))
        raise SiteError(
            f"this Python has SQLite {sqlite3.sqlite_version}, and a site needs {least} or later; "
            "upgrade the system's SQLite, or use a Python that brings its own, such as conda's"
        )
    db = sqlite3.connect(path, timeout=_BUSY_WAIT_S, isolation_level=None)
    db.row_factory = sqlite3.Row
    return closing(db)
