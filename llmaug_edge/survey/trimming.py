"""Keep the survey within its size and age."""

from sqlite3 import Connection

from llmaug_edge.survey.ledger import today
from llmaug_edge.survey.register import MAX_EMITTERS
from llmaug_edge.survey.specimens import remove_specimens

_SPECIMEN_SHARE = 0.25
# Room is made ahead of need, so that new emitters find some.
_KEPT_EMITTERS = int(0.9 * MAX_EMITTERS)
# The log gives up about this share of its rows at a time.
_STEP_SHARE = 0.02
_WORTH = "transmissions > 1 DESC, added_day DESC, last_s DESC"


def trim_by_age(db: Connection, days: float) -> None:
    oldest = today() - days
    for table in ("emitters", "hours", "listening", "recordings"):
        db.execute(f"DELETE FROM {table} WHERE added_day < ?", (oldest,))
    first_kept = "SELECT COALESCE((SELECT id FROM log WHERE added_day >= ? ORDER BY id LIMIT 1), 1 << 62)"
    db.execute(f"DELETE FROM log WHERE id < ({first_kept})", (oldest,))
    _drop_orphans(db)


def trim_by_size(db: Connection, max_bytes: float) -> None:
    """Emitters that were heard once go first, and so do their specimens. Of the log, the oldest rows go."""
    surplus = f"SELECT id FROM emitters ORDER BY {_WORTH} LIMIT -1 OFFSET {_KEPT_EMITTERS}"
    if db.execute("SELECT COUNT(*) FROM emitters").fetchone()[0] > _KEPT_EMITTERS:
        db.execute(f"DELETE FROM emitters WHERE id IN ({surplus})")
        _drop_orphans(db)
    if _used_bytes(db) > _SPECIMEN_SHARE * max_bytes:
        _trim_samples(db, _SPECIMEN_SHARE * max_bytes)
    step = f"SELECT (SELECT MIN(id) FROM log) * {1 - _STEP_SHARE} + (SELECT MAX(id) FROM log) * {_STEP_SHARE}"
    # The newest row stays, since rows are numbered on from it.
    oldest_rows = f"DELETE FROM log WHERE id < MIN(({step}) + 1, (SELECT MAX(id) FROM log))"
    while _used_bytes(db) > max_bytes and db.execute(oldest_rows).rowcount:
        pass


def _used_bytes(db: Connection) -> int:
    pages, free, size = (
        db.execute(f"PRAGMA {key}").fetchone()[0] for key in ("page_count", "freelist_count", "page_size")
    )
    return (pages - free) * size


def _drop_orphans(db: Connection) -> None:
    db.execute("DELETE FROM merged WHERE emitter NOT IN (SELECT id FROM emitters)")
    remove_specimens(
        db, db.execute("SELECT id FROM specimens WHERE emitter NOT IN (SELECT id FROM emitters)").fetchall()
    )


def _trim_samples(db: Connection, max_bytes: float) -> None:
    """Every emitter keeps one specimen's samples before any keeps two."""
    if db.execute("SELECT TOTAL(LENGTH(iq)) FROM specimen_cutouts").fetchone()[0] > max_bytes:
        db.execute(
            "WITH ranked AS (SELECT s.id, LENGTH(iq) AS size, transmissions, added_day, last_s,"
            " ROW_NUMBER() OVER (PARTITION BY emitter ORDER BY s.id DESC) AS depth"
            " FROM specimens s JOIN specimen_cutouts USING (id) JOIN emitters e ON e.id = emitter),"
            f" queued AS (SELECT id, SUM(size) OVER (ORDER BY depth, {_WORTH}, id) AS total FROM ranked)"
            " DELETE FROM specimen_cutouts WHERE id IN (SELECT id FROM queued WHERE total > ?)",
            (max_bytes,),
        )
