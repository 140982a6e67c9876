"""A few signals of each emitter: its picture, its name under any model, and the examples to teach from it."""

import json
from collections.abc import Iterable, Sequence
from itertools import groupby, islice, repeat
from operator import itemgetter
from sqlite3 import Connection, Row

import numpy as np

from llmaug_edge.bits.outline import Outline, outlines_of
from llmaug_edge.core.events import Signal
from llmaug_edge.core.names import UNKNOWN
from llmaug_edge.core.samples import Cutout
from llmaug_edge.learn.likeness import Specimens
from llmaug_edge.store.cache import as_blob, from_blob
from llmaug_edge.store.pool import Judge

KEPT_SPECIMENS = 5


def save_specimens(db: Connection, specimens: Iterable[tuple[int, Signal]], encoder: str) -> None:
    """Each pushes out its emitter's oldest. A worker may have kept the samples to itself."""
    for emitter, signal in specimens:
        event, cutout = json.dumps(signal.as_dict() | {"duration_s": signal.duration_s}), signal.cutout
        row = (emitter, event, encoder, json.dumps(*outlines_of([signal.packet])), as_blob(signal.embedding))
        number = db.execute("INSERT INTO specimens VALUES (NULL, ?, ?, ?, ?, ?)", row).lastrowid
        if len(cutout.iq):
            samples = (number, cutout.rate_hz, cutout.passband, cutout.noise_power, cutout.iq.astype("<c8").tobytes())
            db.execute("INSERT INTO specimen_cutouts VALUES (?, ?, ?, ?, ?)", samples)
        surplus = f"SELECT id FROM specimens WHERE emitter = ? ORDER BY id DESC LIMIT -1 OFFSET {KEPT_SPECIMENS}"
        remove_specimens(db, db.execute(surplus, (emitter,)).fetchall())


def remove_specimens(db: Connection, numbers: list[Row]) -> None:
    for table in ("specimens", "specimen_cutouts"):
        db.executemany(f"DELETE FROM {table} WHERE id = ?", numbers)


def specimens_of(db: Connection, emitter: int, count: int = KEPT_SPECIMENS) -> list[tuple[Row, Cutout]]:
    """Those that have their samples, the newest first."""
    query = "SELECT * FROM specimens JOIN specimen_cutouts USING (id) WHERE emitter = ? ORDER BY id DESC LIMIT ?"
    return [
        (row, Cutout(np.frombuffer(row["iq"], "<c8"), row["rate_hz"], row["passband"], row["noise_power"]))
        for row in db.execute(query, (emitter, count))
    ]


def emitters_to_embed(db: Connection, encoder: str) -> list[int]:
    """Those with specimens that another encoder embedded."""
    query = "SELECT DISTINCT emitter FROM specimens JOIN specimen_cutouts USING (id) WHERE encoder != ?"
    return [number for (number,) in db.execute(query, (encoder,))]


def stored_looks(db: Connection, encoder: str) -> dict[int, Specimens]:
    """By emitter."""
    query = "SELECT emitter, embedding, outline FROM specimens WHERE encoder = ? ORDER BY emitter"
    looks = {}
    for number, own in groupby(db.execute(query, (encoder,)), itemgetter(0)):
        _, blobs, texts = zip(*own, strict=True)
        outlines = [Outline._make(figures) if figures else None for figures in map(json.loads, texts)]
        looks[number] = Specimens(from_blob(b"".join(blobs)).reshape(len(blobs), -1), outlines)
    return looks


def set_looks(db: Connection, numbers: Sequence[int], looks: Specimens, encoder: str) -> None:
    rows = zip(map(as_blob, looks.embeddings), map(json.dumps, looks.outlines), repeat(encoder), numbers)
    db.executemany("UPDATE specimens SET embedding = ?, outline = ?, encoder = ? WHERE id = ?", rows)


def labels_of(looks: dict[int, Specimens], judge: Judge) -> dict[int, str]:
    """An emitter has the class that at least half of its specimens are given."""
    if not looks:
        return {}
    outlines = [outline for each in looks.values() for outline in each.outlines]
    verdicts = iter(judge(np.concatenate([each.embeddings for each in looks.values()]), outlines))
    votes = {number: [label for label, _ in islice(verdicts, len(each.outlines))] for number, each in looks.items()}
    return {
        number: label
        for number, labels in votes.items()
        for label in dict.fromkeys(labels)
        if label != UNKNOWN and 2 * labels.count(label) >= len(labels)
    }
