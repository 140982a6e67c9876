"""Signals kept for review, in groups of like kind. The pool is capped, and gives up its commonest kinds first."""

import json
from collections import Counter
from collections.abc import Callable, Collection, Sequence
from sqlite3 import Connection, Row

import numpy as np

from llmaug_edge.bits.outline import Outline, outlines_of
from llmaug_edge.core.dsp import unit_rows
from llmaug_edge.core.errors import SiteError
from llmaug_edge.core.events import Signal
from llmaug_edge.learn.grouping import Groups
from llmaug_edge.store.cache import as_blob, from_blob
from llmaug_edge.store.cutouts import digest_of, release_cutouts, save_cutout
from llmaug_edge.store.journal import Action

# A model: it gives the label and the nearest class of each signal.
type Judge = Callable[[np.ndarray, Sequence[Outline | None]], list[tuple[str, str | None]]]

GROUP_SIZE, MAX_GROUPS, MAX_SIGNALS = 16, 2000, 10_000
# A full group takes in one newcomer in this many: it follows the band, yet holds still to be looked at.
_TURNOVER = 100
# A signal that has been labelled is out of sight, and comes back if the label is undone.
_UNLABELLED = "NOT EXISTS (SELECT 1 FROM examples e WHERE e.digest = pool_signals.digest AND class_name NOT NULL)"
_NEW_GROUP = (
    "INSERT INTO pool_groups (label, encoder, centre, heard_count, last_heard_s) VALUES (?, ?, x'', 0, 0) RETURNING id"
)


def collect(
    db: Connection, signals: Sequence[Signal], encoder: str, max_bytes: float, later_pieces: Collection[int] = ()
) -> None:
    """Put each signal in the nearest group of the same label, or in a new one.

    `later_pieces` has the places of those that go on with a transmission which is counted already.
    """
    rows = db.execute(
        "SELECT id, label, centre, heard_count, outline FROM pool_groups WHERE encoder = ?", (encoder,)
    ).fetchall()
    ids, labels, counts = ([row[key] for row in rows] for key in ("id", "label", "heard_count"))
    centres = np.array([from_blob(row["centre"]) for row in rows], np.float32).reshape(-1, len(signals[0].embedding))
    known = Groups(labels, centres, counts, [group_outline(row) for row in rows])
    latest: dict[int, Signal] = {}
    later_counts: Counter[int] = Counter()
    for place, outline in enumerate(outlines_of(signal.packet for signal in signals)):
        signal = signals[place]
        index = known.add(signal.label, signal.embedding, outline)
        later_counts[index] += place in later_pieces
        if index == len(ids):
            ids.append(db.execute(_NEW_GROUP, (signal.label, encoder)).fetchone()[0])
        latest[index] = signal
        kept = db.execute(f"SELECT COUNT(*) FROM pool_signals WHERE group_id = ? AND {_UNLABELLED}", (ids[index],))
        if kept.fetchone()[0] < GROUP_SIZE or known.counts[index] % _TURNOVER == 0:
            _keep(db, ids[index], signal)
    for index, signal in latest.items():
        figures = (as_blob(known.centres[index]), known.counts[index], _text(known.outlines[index]), signal.heard_s)
        db.execute(
            "UPDATE pool_groups SET centre = ?, heard_count = ?, outline = ?, last_heard_s = MAX(last_heard_s, ?),"
            " latest = ?, latest_embedding = ?, later_pieces = later_pieces + ? WHERE id = ?",
            (*figures, _event(signal), as_blob(signal.embedding), later_counts[index], ids[index]),
        )
    _trim(db, max_bytes)


def _text(outline: Outline | None) -> str:
    return json.dumps(outline) if outline else ""


def group_outline(group: Row) -> Outline | None:
    return Outline._make(json.loads(group["outline"])) if group["outline"] else None


def _event(signal: Signal) -> str:
    start_s = signal.sample_start / signal.rate_hz if signal.rate_hz else None
    return json.dumps(signal.as_dict() | {"duration_s": signal.duration_s, "start_s": start_s})


def set_embeddings(
    db: Connection, group_id: int, embeddings: np.ndarray, outline: Outline | None, encoder: str
) -> None:
    """Those of some members, the newest first."""
    row = (as_blob(unit_rows(embeddings.mean(axis=0))), as_blob(embeddings[0]), _text(outline), encoder, group_id)
    db.execute("UPDATE pool_groups SET centre = ?, latest_embedding = ?, outline = ?, encoder = ? WHERE id = ?", row)


def split_off(action: Action, group_id: int, strays: Sequence[Row]) -> int:
    """Give some members, the newest first, a group of their own."""
    number = action.db.execute(
        "INSERT INTO pool_groups (label, encoder, centre, heard_count, last_heard_s, latest)"
        " SELECT label, '', x'', ?, last_heard_s, ? FROM pool_groups WHERE id = ? RETURNING id",
        (len(strays), strays[0]["event"], group_id),
    ).fetchone()[0]
    for row in strays:
        action.set("pool_signals", row["id"], group_id=number)
    return number


def relabel(db: Connection, encoder: str, judge: Judge) -> None:
    """A signal joins only a group of its own label, so each takes the one that `judge` gives its latest signal."""
    query = "SELECT id, latest_embedding, outline FROM pool_groups WHERE encoder = ? AND latest_embedding NOT NULL"
    if rows := db.execute(query, (encoder,)).fetchall():
        embeddings = np.array([from_blob(row["latest_embedding"]) for row in rows], np.float32)
        verdicts = judge(embeddings, [group_outline(row) for row in rows])
        changes = ((label, row["id"]) for (label, _), row in zip(verdicts, rows, strict=True))
        db.executemany("UPDATE pool_groups SET label = ?1 WHERE id = ?2 AND label != ?1", changes)


def _keep(db: Connection, group_id: int, signal: Signal) -> None:
    if not db.execute("SELECT 1 FROM pool_signals WHERE digest = ?", (digest_of(signal.cutout),)).fetchone():
        row = (group_id, save_cutout(db, signal.cutout), signal.cutout.iq.nbytes, _event(signal))
        db.execute("INSERT INTO pool_signals VALUES (NULL, ?, ?, ?, ?)", row)


def _trim(db: Connection, max_bytes: float) -> None:
    """The oldest signals of the largest groups go first, then groups heard only once, then the stalest."""
    count, size, deepest = db.execute(
        "SELECT TOTAL(n), TOTAL(size), MAX(n) FROM"
        " (SELECT COUNT(*) AS n, SUM(byte_count) AS size FROM pool_signals GROUP BY group_id)"
    ).fetchone()
    group_count = db.execute("SELECT COUNT(*) FROM pool_groups").fetchone()[0]
    if (deepest or 0) > GROUP_SIZE or count > MAX_SIGNALS or size > max_bytes or group_count > MAX_GROUPS:
        evicted = db.execute(
            "WITH worth AS (SELECT id, ROW_NUMBER() OVER (ORDER BY heard_count > 1 DESC, last_heard_s DESC) AS place"
            " FROM pool_groups),"
            " ranked AS (SELECT s.id, byte_count, place,"
            " ROW_NUMBER() OVER (PARTITION BY group_id ORDER BY s.id DESC) AS depth"
            " FROM pool_signals s JOIN worth ON worth.id = group_id),"
            " queued AS (SELECT id, depth, place, ROW_NUMBER() OVER queue AS position,"
            " SUM(byte_count) OVER queue AS size"
            " FROM ranked WINDOW queue AS (ORDER BY depth, place))"
            " SELECT id FROM queued WHERE depth > ? OR place > ? OR position > ? OR size > ?",
            (GROUP_SIZE, MAX_GROUPS, MAX_SIGNALS, max_bytes),
        )
        remove(db, [signal_id for (signal_id,) in evicted.fetchall()])
    db.execute(
        "DELETE FROM pool_groups WHERE id NOT IN (SELECT group_id FROM pool_signals)"
        " AND id NOT IN (SELECT value FROM changes WHERE table_name = 'pool_signals')"
    )


def remove(db: Connection, signal_ids: Sequence[int]) -> None:
    removed = db.execute(
        "DELETE FROM pool_signals WHERE id IN (SELECT value FROM json_each(?)) RETURNING digest",
        (json.dumps(signal_ids),),
    )
    release_cutouts(db, [digest for (digest,) in removed.fetchall()])


def groups(db: Connection) -> list[Row]:
    """Each with its size and its newest signal."""
    return db.execute(
        "SELECT g.*, kept, newest FROM pool_groups g JOIN"
        f" (SELECT group_id, COUNT(*) AS kept, MAX(id) AS newest FROM pool_signals WHERE {_UNLABELLED}"
        " GROUP BY group_id) ON group_id = g.id"
    ).fetchall()


def members(db: Connection, group_id: int) -> list[Row]:
    query = f"SELECT * FROM pool_signals WHERE group_id = ? AND {_UNLABELLED} ORDER BY id DESC"
    if rows := db.execute(query, (group_id,)).fetchall():
        return rows
    raise SiteError(f"there is no group {group_id}; `llmaug-edge groups` lists them")


def signal_digest(db: Connection, signal_id: int) -> str | None:
    row = db.execute("SELECT digest FROM pool_signals WHERE id = ?", (signal_id,)).fetchone()
    return row and row["digest"]
