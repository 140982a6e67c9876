"""The log of transmissions."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from sqlite3 import Connection, Row
from typing import Any

from llmaug_edge.core.events import Signal
from llmaug_edge.core.names import printable
from llmaug_edge.core.packet import short_code
from llmaug_edge.survey.database import LONG_S, SurveyDatabase

# Read a page at a time, so that a slow reader never keeps a writer waiting.
_PAGE_ROWS = 20_000
# SQL for the transmissions that began before :since and had not ended.
UNDER_WAY = (
    f"SELECT * FROM log WHERE duration_s > {LONG_S} AND start_s < :since AND start_s + duration_s > :since UNION ALL"
    f" SELECT * FROM log WHERE start_s >= :since - {LONG_S} AND start_s < :since AND start_s + duration_s > :since"
    f" AND NOT duration_s > {LONG_S}"
)


class Entry:
    """One transmission, with the place and level of its first piece. It grows while more pieces come."""

    __slots__ = ("airtime_s", "duration_s", "emitter", "figures", "kind", "row_id", "source", "start_s")

    def __init__(self, signal: Signal) -> None:
        self.source, self.start_s, self.kind = signal.source, signal.heard_s, signal.kind
        self.duration_s = self.airtime_s = 0.0
        self.emitter: int | None = None
        self.row_id: int | None = None
        self.figures = (
            *(round(signal.freq_lower_hz), round(signal.freq_upper_hz)),
            *(round(10 * signal.snr_db), round(10 * signal.power_dbfs)),
            *(signal.code and short_code(signal.code), signal.sample_start),
        )

    def extend(self, signal: Signal) -> None:
        self.duration_s = max(signal.heard_s + signal.duration_s - self.start_s, self.duration_s, signal.duration_s)
        self.kind = self.kind or signal.kind


def save_entries(db: Connection, entries: Sequence[Entry], day: int) -> list[int]:
    """It gives their rows, for the caller to note once they are committed."""
    sources = {name: _source_id(db, printable(name)) for name in {entry.source for entry in entries}}
    free = iter(range(db.execute("SELECT COALESCE(MAX(id), 0) + 1 FROM log").fetchone()[0], 2**62))
    row_ids = [entry.row_id or next(free) for entry in entries]
    db.executemany(
        "REPLACE INTO log (id, start_s, duration_s, airtime_s, emitter, kind, source, added_day, lower_hz, upper_hz,"
        " snr_tenth_db, power_tenth_dbfs, code, sample_start) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
        (
            (row_id, e.start_s, e.duration_s, e.airtime_s, e.emitter, e.kind, sources[e.source], day, *e.figures)
            for row_id, e in zip(row_ids, entries, strict=True)
        ),
    )
    return row_ids


def _source_id(db: Connection, name: str) -> int:
    query = "INSERT INTO sources (name) VALUES (?) ON CONFLICT DO UPDATE SET name = name RETURNING id"
    return db.execute(query, (name,)).fetchone()[0]


@dataclass(frozen=True)
class Search:
    """Transmissions that touch this time and band. With `emitters`, only theirs."""

    since_s: float
    until_s: float
    lower_hz: float
    upper_hz: float
    emitters: Collection[int] | None


def search_log(database: SurveyDatabase, search: Search) -> Iterator[Row]:
    """In order of their starts."""
    where = "upper_hz >= :lower AND lower_hz <= :upper AND start_s < :until"
    if search.emitters is not None:
        where += f" AND emitter IN ({', '.join(map(str, search.emitters))})"
    select = "SELECT *, (SELECT name FROM sources WHERE id = source) AS source_name FROM"
    values: dict[str, Any] = {"lower": search.lower_hz, "upper": search.upper_hz, "until": search.until_s}
    values |= {"since": search.since_s, "id": 0}
    with database.reading() as db:
        rows = db.execute(f"{select} ({UNDER_WAY}) AS log WHERE {where} ORDER BY start_s", values).fetchall()
    yield from rows
    page = f"{select} log WHERE (start_s, id) > (:since, :id) AND {where} ORDER BY start_s, id LIMIT {_PAGE_ROWS}"
    while True:
        with database.reading() as db:
            rows = db.execute(page, values).fetchall()
        yield from rows
        if len(rows) < _PAGE_ROWS:
            return
        values |= {"since": rows[-1]["start_s"], "id": rows[-1]["id"]}
