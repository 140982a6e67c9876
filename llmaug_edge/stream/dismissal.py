"""The kinds of signal that a site has dismissed, ready to compare signals with."""

from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from llmaug_edge.core.errors import SiteError
from llmaug_edge.encoder.encoder import encode
from llmaug_edge.encoder.version import encoder_id
from llmaug_edge.learn.likeness import are_alike
from llmaug_edge.store import cache
from llmaug_edge.store.cutouts import load_cutout
from llmaug_edge.store.database import Database
from llmaug_edge.store.dismissed import dismissed_digests

_KEY_PREFIX = "dismissed/"


@dataclass(frozen=True)
class Dismissal:
    """Each kind is the embeddings of its members."""

    kinds: list[np.ndarray]

    def covers(self, embeddings: np.ndarray) -> np.ndarray:
        return np.any([np.zeros(len(embeddings), bool), *(are_alike(embeddings, kind) for kind in self.kinds)], axis=0)


def embed_dismissed(database: Database) -> Dismissal:
    """Embeddings that are not in the cache are made, and saved if the site can be written."""
    with database.reading() as db:
        digests = {f"{_KEY_PREFIX}{encoder_id()}/{number}": each for number, each in dismissed_digests(db).items()}
        cached = {key: rows for key in digests if (rows := cache.load_rows(db, key)) is not None}
        cutouts = {key: [load_cutout(db, digest) for digest in digests[key]] for key in digests if key not in cached}
    if fresh := {key: cache.as_stored(encode(members).embeddings) for key, members in cutouts.items()}:
        with suppress(SiteError), database.writing() as db:
            cache.keep_only(db, _KEY_PREFIX, digests)
            cache.save_rows(db, fresh)
    return Dismissal([rows.astype(np.float32) for rows in (cached | fresh).values()])
