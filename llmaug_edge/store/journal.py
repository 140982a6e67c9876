"""The site's one history: every action of the user's, so that `undo` and `redo` can walk it.

An action is a list of cells, each with the value that it held before. Undoing swaps those values with the present ones,
and so does redoing. An action therefore never deletes a row: it switches the row off, to be swept up later.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from sqlite3 import Connection, Row

from llmaug_edge.core.errors import SiteError
from llmaug_edge.store.cutouts import release_cutouts

KEPT_ACTIONS = 50


class Action:
    """Changes that one `undo` reverses. `description` is in the past tense, and may be set until the action ends."""

    def __init__(self, db: Connection, description: str) -> None:
        self.db, self.description = db, description
        self._number: int | None = None

    @property
    def number(self) -> int:
        """Asking for it puts the action in the history. Later actions have higher numbers."""
        if self._number is None:
            self._number = self.db.execute("INSERT INTO actions VALUES (NULL, '', 0) RETURNING id").fetchone()[0]
        return self._number

    def set(self, table: str, row_id: int, **values: object) -> None:
        for column, value in values.items():
            self.db.execute(
                f"INSERT OR IGNORE INTO changes SELECT ?, ?, ?, rowid, {column} FROM {table} WHERE rowid = ?",
                (self.number, table, column, row_id),
            )
            self.db.execute(f"UPDATE {table} SET {column} = ? WHERE rowid = ?", (value, row_id))

    def close(self) -> None:
        """An action that changed nothing leaves no trace. Any other is the end of what could be redone."""
        if self._number is not None:
            describe(self.db, self._number, self.description)
            _drop(
                self.db,
                f"undone OR id NOT IN (SELECT id FROM actions WHERE NOT undone ORDER BY id DESC LIMIT {KEPT_ACTIONS})",
            )
            _sweep(self.db)
            touch(self.db)


@contextmanager
def acting(db: Connection, description: str) -> Iterator[Action]:
    yield (action := Action(db, description))
    action.close()


def describe(db: Connection, number: int, description: str) -> None:
    db.execute("UPDATE actions SET description = ? WHERE id = ?", (description, number))


def withdraw(db: Connection, number: int) -> None:
    """For an action that was announced, but failed before it changed anything."""
    _drop(db, f"id = {number:d}")


def _drop(db: Connection, condition: str) -> None:
    dropped = db.execute(f"DELETE FROM actions WHERE {condition} RETURNING id").fetchall()
    db.executemany("DELETE FROM changes WHERE action_id = ?", dropped)


def out_of_reach(table: str) -> str:
    """SQL for the rows of a table that no `undo` or `redo` would touch."""
    return f"rowid NOT IN (SELECT row_id FROM changes WHERE table_name = '{table}')"


def _sweep(db: Connection) -> None:
    db.execute(f"DELETE FROM ignored WHERE NOT active AND {out_of_reach('ignored')}")
    db.execute(f"DELETE FROM dismissed WHERE NOT active AND {out_of_reach('dismissed')}")
    for statement in (
        "DELETE FROM dismissed_signals WHERE kind_id NOT IN (SELECT id FROM dismissed)",
        f"DELETE FROM examples WHERE class_name IS NULL AND aside_from IS NULL AND {out_of_reach('examples')}",
    ):
        release_cutouts(db, [digest for (digest,) in db.execute(f"{statement} RETURNING digest").fetchall()])


def touch(db: Connection) -> None:
    db.execute("UPDATE state SET stamp = stamp + 1")


def stamp(db: Connection) -> int:
    """It changes with every action, undo, redo and new model, so a running sensor need watch nothing else."""
    return db.execute("SELECT stamp FROM state").fetchone()[0]


def latest_number(db: Connection) -> int:
    return db.execute("SELECT COALESCE(MAX(id), 0) FROM actions").fetchone()[0]


def next_undo(db: Connection) -> Row | None:
    return db.execute("SELECT * FROM actions WHERE NOT undone ORDER BY id DESC LIMIT 1").fetchone()


def next_redo(db: Connection) -> Row | None:
    return db.execute("SELECT * FROM actions WHERE undone ORDER BY id LIMIT 1").fetchone()


def reverse(db: Connection, verb: str, expected: int | None = None) -> str:
    """`verb` is "undo" or "redo". With `expected`, only that action is taken. Gives its description."""
    if (action := next_undo(db) if verb == "undo" else next_redo(db)) is None:
        raise SiteError(f"there is nothing to {verb}")
    if expected not in (None, action["id"]):
        raise SiteError(f"the site has changed meanwhile; the next to {verb} is now: {action['description']}")
    columns = db.execute("SELECT DISTINCT table_name, column_name FROM changes WHERE action_id = ?", (action["id"],))
    for table, column in columns.fetchall():
        _swap(db, action["id"], table, column)
    db.execute("UPDATE actions SET undone = NOT undone WHERE id = ?", (action["id"],))
    touch(db)
    return action["description"]


def _swap(db: Connection, number: int, table: str, column: str) -> None:
    cells = db.execute(
        f"SELECT row_id, value, {table}.{column} FROM changes JOIN {table} ON {table}.rowid = row_id"
        " WHERE action_id = ? AND table_name = ? AND column_name = ?",
        (number, table, column),
    ).fetchall()
    db.executemany(f"UPDATE {table} SET {column} = ? WHERE rowid = ?", ((kept, row_id) for row_id, kept, _ in cells))
    db.executemany(
        "REPLACE INTO changes VALUES (?, ?, ?, ?, ?)",
        ((number, table, column, row_id, present) for row_id, _, present in cells),
    )
