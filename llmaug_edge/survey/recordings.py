"""Know a recording again by its samples, under any name, so that it counts once."""

import hashlib
from collections.abc import Iterable
from dataclasses import astuple, dataclass
from sqlite3 import Connection

from llmaug_edge.core.samples import Block
from llmaug_edge.formats.recording import Recording

_WINDOWS, _WINDOW_SAMPLES = 64, 2**14


@dataclass(eq=False)
class Progress:
    """The samples before `counted_stop` are in the survey. `head` is the same for one that has since grown.

    `origin_s` is the time that its sample 0 was taken to have, where it does not say.
    """

    head: str
    digest: str
    sample_count: int
    origin_s: float
    counted_stop: int = 0


def _digest(recording: Recording, sample_count: int) -> str:
    """Of windows spread over the first so many samples; of all of them, if they are few."""
    first = recording.segments[0]
    digest = hashlib.sha256(repr((first.tuning.rate_hz, first.tuning.centre_hz, first.time_s)).encode())
    stop = first.sample_start + (sample_count if recording.can_seek else min(sample_count, _WINDOWS * _WINDOW_SAMPLES))
    step = max((stop - first.sample_start) // _WINDOWS, _WINDOW_SAMPLES) if recording.can_seek else stop
    for start in range(first.sample_start, stop, step):
        for item in recording.read(start, min(start + _WINDOW_SAMPLES, stop) if recording.can_seek else stop):
            digest.update(item.iq.tobytes() if isinstance(item, Block) else b"")
    return digest.hexdigest()[:32]


def known_recordings(db: Connection) -> dict[str, list[Progress]]:
    by_head: dict[str, list[Progress]] = {}
    for row in db.execute("SELECT head, digest, sample_count, origin_s, counted_stop FROM recordings"):
        by_head.setdefault(row["head"], []).append(Progress(*row))
    return by_head


def progress_of(recording: Recording, origin_s: float, known: dict[str, list[Progress]]) -> Progress:
    """How far it has been counted, itself or when it was shorter. It joins `known`."""
    count = recording.sample_count
    head = _digest(recording, min(count, _WINDOW_SAMPLES))
    progress = Progress(head, _digest(recording, count), count, origin_s)
    for earlier in known.setdefault(head, []):
        if earlier.sample_count <= count and earlier.counted_stop > progress.counted_stop:
            digest = progress.digest if earlier.sample_count == count else _digest(recording, earlier.sample_count)
            if digest == earlier.digest:
                progress.origin_s, progress.counted_stop = earlier.origin_s, earlier.counted_stop
    known[head].append(progress)
    return progress


def save_progress(db: Connection, progress: Iterable[Progress], day: int) -> None:
    db.executemany("REPLACE INTO recordings VALUES (?, ?, ?, ?, ?, ?)", ((*astuple(each), day) for each in progress))
