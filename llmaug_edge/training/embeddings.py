"""A site's examples as lessons. Embeddings come from the cache where they can, else from the stored IQ."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from llmaug_edge.augment.impair import impaired_copies
from llmaug_edge.augment.request import SCARCE_BELOW
from llmaug_edge.core.progress import progress
from llmaug_edge.core.samples import Cutout
from llmaug_edge.encoder.encoder import encode
from llmaug_edge.encoder.version import encoder_id
from llmaug_edge.learn.lessons import Lesson
from llmaug_edge.store import cache
from llmaug_edge.store.cutouts import load_cutout
from llmaug_edge.store.database import Database

KEY_PREFIX = "example/"
# Short transactions leave the site free for other commands.
_EXAMPLES_PER_READ = 256
_SAMPLES_PER_BATCH = 2**21


@dataclass
class Embedded:
    """`keys` names every cache entry in use, and `fresh` holds those that are not stored yet."""

    lessons: list[Lesson]
    keys: set[str] = field(default_factory=set)
    fresh: dict[str, np.ndarray] = field(default_factory=dict)


def embed_examples(database: Database, digests: dict[str, list[str]], heard_snrs_db: Sequence[float]) -> Embedded:
    # Past the first few examples of a class, real variety does the work of impaired copies.
    copied = {digest for members in digests.values() for digest in members[:SCARCE_BELOW]}
    keys = {
        d: f"{KEY_PREFIX}{encoder_id()}/{d}/{list(heard_snrs_db) if d in copied else ''}"
        for members in digests.values()
        for d in members
    }
    rows, fresh, pending = {}, {}, list(keys)[::-1]
    with progress("encoding", len(pending), " examples") as advance:
        while pending:
            count, sample_count, groups = len(pending), 0, {}
            with database.reading() as db:
                while pending and count - len(pending) < _EXAMPLES_PER_READ and sample_count < _SAMPLES_PER_BATCH:
                    digest = pending.pop()
                    if (cached := cache.load_rows(db, keys[digest])) is not None:
                        rows[digest] = cached
                        continue
                    cutout = load_cutout(db, digest)
                    rng = np.random.default_rng(int(digest, 16))
                    groups[digest] = [
                        cutout,
                        *(impaired_copies(cutout, rng, heard_snrs_db) if digest in copied else []),
                    ]
                    sample_count += len(cutout.iq) * len(groups[digest])
            for digest, embeddings in zip(groups, encode_groups(list(groups.values())), strict=True):
                rows[digest] = fresh[keys[digest]] = embeddings
            advance(count - len(pending))
    lessons = [Lesson(name, [rows[digest] for digest in members]) for name, members in digests.items()]
    return Embedded(lessons, set(keys.values()), fresh)


def encode_groups(groups: list[list[Cutout]]) -> list[np.ndarray]:
    embeddings = cache.as_stored(encode([cutout for group in groups for cutout in group]).embeddings)
    return np.split(embeddings, np.cumsum([len(group) for group in groups]))[:-1]
