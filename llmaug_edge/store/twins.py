"""The same samples, overlapping in time and frequency, are one example, however a detector cut them."""

import heapq
from collections import defaultdict
from collections.abc import Callable
from pathlib import PurePath
from sqlite3 import Connection, Row

from llmaug_edge.core.events import Signal
from llmaug_edge.core.samples import Cutout
from llmaug_edge.store.cutouts import digest_of, load_cutout
from llmaug_edge.store.database import Database
from llmaug_edge.store.overlap import are_same_samples

# Comparing takes milliseconds, so only the likeliest few are tried.
_COMPARED = 4


def _rank(row: Row, signal: Signal) -> tuple[bool, int]:
    is_elsewhere = PurePath(row["source"]).parent.name != PurePath(signal.source).parent.name
    return is_elsewhere, abs(row["sample_start"] - signal.sample_start)


class Twins:
    """It knows the examples that the site held when it was made. Each is the twin of at most one other cutout.

    Only the samples decide, since files are copied, moved and overwritten. Names and starts say where to look.
    """

    def __init__(self, db: Connection) -> None:
        self._by_file: dict[str, list[Row]] = defaultdict(list)
        self._by_class: dict[str, list[Row]] = defaultdict(list)
        rows = db.execute("SELECT digest, class_name, source, sample_start FROM examples WHERE class_name NOT NULL")
        self._found: dict[str, str | None] = {}
        for row in rows:
            self._by_file[PurePath(row["source"]).name].append(row)
            self._by_class[row["class_name"]].append(row)
            self._found[row["digest"]] = row["digest"]
        self._taken: set[str | None] = set()

    def find(self, db: Connection, cutout: Cutout, sample_start: int, source: str, name: str) -> str | None:
        """The digest of the stored example that this one repeats. `name` is the class that it is said to have."""
        if (digest := digest_of(cutout)) not in self._found:
            likeliest = self._likeliest(sample_start, PurePath(source), name) if cutout.rate_hz else []
            self._found[digest] = next((d for d in likeliest if are_same_samples(cutout, load_cutout(db, d))), None)
        self._taken.add(self._found[digest])
        return self._found[digest]

    def holds(self, db: Connection, signal: Signal) -> bool:
        """Whether it was taught already, from a file of the same name."""
        rows = self._by_file[PurePath(signal.source).name]
        near = (row for row in rows if abs(row["sample_start"] - signal.sample_start) < signal.sample_count / 2)
        nearest = heapq.nsmallest(_COMPARED, near, key=lambda row: _rank(row, signal))
        digest = digest_of(signal.cutout)
        return any(digest == d or are_same_samples(signal.cutout, load_cutout(db, d)) for d, *_ in nearest)

    def _likeliest(self, sample_start: int, path: PurePath, name: str) -> list[str]:
        """By a file of the same name and class, of the same name, or of the same class; then by the nearest start."""
        ranks: dict[str, tuple[int, int]] = {}
        for rows, weight in ((self._by_file[path.name], 2), (self._by_class[name], 1)):
            for digest, _, source, start in rows:
                likeness = ranks.get(digest, (-(source == str(path)),))[0] - weight
                ranks[digest] = likeness, abs(start - sample_start)
        return heapq.nsmallest(_COMPARED, ranks.keys() - self._taken, key=lambda digest: (ranks[digest], digest))


def taught_already(database: Database) -> Callable[[Signal], bool]:
    """A test that holds the site only while it compares."""
    with database.reading() as db:
        twins = Twins(db)
    if not database.path.exists():  # Each test would build an empty site afresh.
        return lambda _: False

    def is_taught(signal: Signal) -> bool:
        with database.reading() as db:
            return twins.holds(db, signal)

    return is_taught
