"""The kinds of signal that a site has dismissed, ready to compare signals with."""

from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from llmaug_edge.bits.outline import Outline
from llmaug_edge.core.errors import SiteError
from llmaug_edge.encoder.version import encoder_id
from llmaug_edge.learn.likeness import Specimens
from llmaug_edge.store import cache
from llmaug_edge.store.cutouts import load_cutout
from llmaug_edge.store.database import Database
from llmaug_edge.store.dismissals import dismissed_digests

_KEY_PREFIX = "dismissed/"


@dataclass(frozen=True)
class Dismissal:
    kinds: list[Specimens]

    def covers(self, signals: Specimens) -> np.ndarray:
        return np.any([np.zeros(len(signals.embeddings), bool), *(kind.are_like(signals) for kind in self.kinds)], 0)


def _entry(kind: Specimens) -> np.ndarray:
    """For the cache: the embeddings, and under them the outline, or zeros."""
    notes = np.append(1, kind.outline.row()) if kind.outline else np.zeros(1)
    return cache.as_stored(np.vstack([kind.embeddings, np.pad(notes, (0, kind.embeddings.shape[1] - len(notes)))]))


def _kind(entry: np.ndarray) -> Specimens:
    outline = Outline.from_row(entry[-1, 1:]) if entry[-1, 0] else None
    return Specimens(entry[:-1].astype(np.float32), [outline] * (len(entry) - 1))


def embed_dismissed(database: Database) -> Dismissal:
    """What is not in the cache is made, and saved if the site can be written."""
    with database.reading() as db:
        digests = {f"{_KEY_PREFIX}{encoder_id()}/{number}": each for number, each in dismissed_digests(db).items()}
        cached = {key: rows for key in digests if (rows := cache.load_rows(db, key)) is not None}
        cutouts = {key: [load_cutout(db, digest) for digest in digests[key]] for key in digests if key not in cached}
    if fresh := {key: _entry(Specimens.of(members)) for key, members in cutouts.items()}:
        with suppress(SiteError), database.writing() as db:
            cache.keep_only(db, _KEY_PREFIX, digests)
            cache.save_rows(db, fresh)
    return Dismissal([_kind(entry) for entry in (cached | fresh).values()])
