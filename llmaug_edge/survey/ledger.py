"""What a stream has heard and not yet saved, and the saving of it."""

import time
from collections import defaultdict
from collections.abc import Iterable
from copy import copy
from dataclasses import dataclass, field
from sqlite3 import Connection, Row

from llmaug_edge.core.events import Signal
from llmaug_edge.store.cache import as_blob, from_blob
from llmaug_edge.survey.coverage import Visit, save_visits
from llmaug_edge.survey.database import DAY_S, HOUR_S
from llmaug_edge.survey.emitter import Emitter, Profile
from llmaug_edge.survey.log import Entry, save_entries
from llmaug_edge.survey.recordings import Progress, save_progress
from llmaug_edge.survey.specimens import save_specimens

# While the disk fails, the counts are kept, and no more than this of the rest.
_MOST_ENTRIES, _MOST_SPECIMEN_BYTES = 100_000, 32 * 2**20


def today() -> int:
    return int(time.time() // DAY_S)


def load_emitter(row: Row, encoder: str | None = None) -> Emitter:
    centre = from_blob(row["centre"]) if row["encoder"] == encoder and row["centre"] else None
    figures = (row["first_s"], row["last_s"], row["transmissions"], centre)
    return Emitter(row["id"], Profile.from_json(row["profile"]), *figures)


@dataclass(eq=False)
class Ledger:
    """`hours` has transmissions and airtime by emitter and hour. `merged` gives the hopper that a number now means."""

    emitters: dict[int, tuple[object, ...]] = field(default_factory=dict)
    merged: dict[int, int] = field(default_factory=dict)
    hours: dict[tuple[int, int], list[float]] = field(default_factory=lambda: defaultdict(lambda: [0, 0.0]))
    entries: dict[Entry, None] = field(default_factory=dict)
    specimens: list[tuple[int, Signal]] = field(default_factory=list)
    specimen_bytes: int = 0
    visits: dict[int, Visit] = field(default_factory=dict)
    progress: dict[str, Progress] = field(default_factory=dict)

    @property
    def is_full(self) -> bool:
        return len(self.entries) > _MOST_ENTRIES / 2 or self.specimen_bytes > _MOST_SPECIMEN_BYTES / 2

    def log(self, entry: Entry) -> None:
        if len(self.entries) < _MOST_ENTRIES:
            self.entries[entry] = None

    def count(self, number: int, start_s: float, duration_s: float, airtime_s: float, is_first: bool) -> None:
        """A piece that crosses the hour is shared out."""
        hour = int(start_s // HOUR_S)
        late_share = max(start_s + duration_s - (hour + 1) * HOUR_S, 0) / duration_s if duration_s else 0.0
        figures = self.hours[number, hour]
        figures[0], figures[1] = figures[0] + is_first, figures[1] + airtime_s * (1 - late_share)
        if late_share:
            self.hours[number, hour + 1][1] += airtime_s * late_share

    def keep(self, number: int, signal: Signal) -> bool:
        if has_room := self.specimen_bytes < _MOST_SPECIMEN_BYTES:
            self.specimens.append((number, signal))
            self.specimen_bytes += signal.cutout.iq.nbytes
        return has_room

    def close(self, changed: Iterable[Emitter], encoder: str) -> None:
        """Take the state of whatever the stream goes on changing, so that it can be saved from another thread."""
        for each in changed:
            look = (encoder, as_blob(each.centre)) if each.centre is not None else ("", b"")
            self.emitters[each.number] = (each.first_s, each.last_s, each.transmissions, each.profile.as_json(), *look)
        self.visits = {number: copy(visit) for number, visit in self.visits.items()}
        self.progress = {digest: copy(each) for digest, each in self.progress.items()}

    def absorb(self, later: Ledger) -> None:
        self.emitters |= later.emitters
        self.merged |= later.merged
        self.visits |= later.visits
        self.progress |= later.progress
        for key, figures in later.hours.items():
            self.hours[key] = [ours + theirs for ours, theirs in zip(self.hours[key], figures, strict=True)]
        for entry in later.entries:
            self.log(entry)
        for specimen in later.specimens:
            self.keep(*specimen)

    def save(self, db: Connection, encoder: str) -> list[int]:
        """It gives the rows of its entries."""
        day = today()
        db.executemany(
            "INSERT INTO emitters (id, added_day, first_s, last_s, transmissions, profile, encoder, centre)"
            " VALUES (?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO UPDATE SET added_day = excluded.added_day,"
            " first_s = MIN(first_s, excluded.first_s), last_s = MAX(last_s, excluded.last_s),"
            " transmissions = MAX(transmissions, excluded.transmissions), profile = excluded.profile,"
            " encoder = excluded.encoder, centre = excluded.centre",
            ((number, day, *row) for number, row in self.emitters.items()),
        )
        db.executemany(
            "INSERT INTO hours VALUES (?, ?, ?, ?, ?) ON CONFLICT DO UPDATE SET added_day = excluded.added_day,"
            " transmissions = transmissions + excluded.transmissions, airtime_s = airtime_s + excluded.airtime_s",
            ((*key, *figures, day) for key, figures in self.hours.items()),
        )
        save_specimens(db, self.specimens, encoder)
        for pair in self.merged.items():
            db.execute("REPLACE INTO merged VALUES (?, ?)", pair)
            db.execute("UPDATE specimens SET emitter = ?2 WHERE emitter = ?1", pair)
            db.execute("DELETE FROM emitters WHERE id = ?", pair[:1])
        save_visits(db, self.visits.values(), day)
        save_progress(db, self.progress.values(), day)
        return save_entries(db, list(self.entries), day)
