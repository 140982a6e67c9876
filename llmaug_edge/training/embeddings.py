"""A site's examples as lessons. Embeddings come from the cache where they can, else from the stored IQ."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from llmaug_edge.augment.impairments import impaired_copies
from llmaug_edge.augment.relatives import relative
from llmaug_edge.augment.request import SCARCE_BELOW
from llmaug_edge.bits.outline import Outline, are_one_model, outlines_of
from llmaug_edge.core.progress import progress
from llmaug_edge.core.samples import Cutout
from llmaug_edge.encoder.encoder import encode
from llmaug_edge.encoder.version import encoder_id
from llmaug_edge.learn.lessons import Lesson
from llmaug_edge.learn.noise import is_noise
from llmaug_edge.store import cache
from llmaug_edge.store.cutouts import load_cutout
from llmaug_edge.store.database import Database
from llmaug_edge.store.roster import Roster

KEY_PREFIX = "example/"
# Short transactions leave the site free for other commands.
_EXAMPLES_PER_READ = 256
_SAMPLES_PER_BATCH = 2**18
# The columns of a cache entry's last row, which holds notes in place of an embedding.
_IS_NOISE, _IS_TIMED, _HAS_OUTLINE, _OUTLINE_START = range(4)


@dataclass
class Embedded:
    """`keys` names every cache entry in use, and `fresh` holds those that are not stored yet.

    `noisy` holds the digests of the examples that are mere noise.
    """

    lessons: list[Lesson]
    keys: set[str] = field(default_factory=set)
    fresh: dict[str, np.ndarray] = field(default_factory=dict)
    noisy: set[str] = field(default_factory=set)


def embed_examples(database: Database, roster: Roster, heard_snrs_db: Sequence[float]) -> Embedded:
    # Past the first few examples of a class, real variety does the work of impaired copies.
    # Rendered ones have been through channels of their own.
    real = ([each for each in members if each not in roster.rendered] for members in roster.digests.values())
    copied = {digest for members in real for digest in members[:SCARCE_BELOW]}
    keys = {d: f"{KEY_PREFIX}{encoder_id()}/{d}/{list(heard_snrs_db) if d in copied else ''}" for d in roster.names}
    entries, fresh, pending = {}, {}, list(keys)[::-1]
    with progress("encoding", len(pending), " examples") as advance:
        while pending:
            count, sample_count, cutouts = len(pending), 0, {}
            with database.reading() as db:
                while pending and count - len(pending) < _EXAMPLES_PER_READ and sample_count < _SAMPLES_PER_BATCH:
                    digest = pending.pop()
                    if (cached := cache.load_rows(db, keys[digest])) is not None:
                        entries[digest] = cached
                    else:
                        cutouts[digest] = load_cutout(db, digest)
                        sample_count += len(cutouts[digest].iq)
            for digest, entry in _entries(cutouts, copied, heard_snrs_db).items():
                entries[digest] = fresh[keys[digest]] = entry
            advance(count - len(pending))
    lessons = [_lesson(name, roster, entries) for name in roster.digests]
    return Embedded(
        lessons, set(keys.values()), fresh, {digest for digest in entries if entries[digest][-1, _IS_NOISE]}
    )


def _entries(cutouts: dict[str, Cutout], copied: set[str], heard_snrs_db: Sequence[float]) -> dict[str, np.ndarray]:
    """For each example: its embedding, those of its copies and its relative, and a last row of notes."""
    own, entries = encode(list(cutouts.values())), {}
    for (digest, cutout), embedding, family, packet, outline in zip(
        cutouts.items(), own.embeddings, own.families, own.packets, outlines_of(own.packets), strict=True
    ):
        rows, rng = [embedding], np.random.default_rng(int(digest, 16))
        if digest in copied:
            rows += list(encode(impaired_copies(cutout, rng, heard_snrs_db)).embeddings)
        if digest in copied and packet and outline and (rendered := relative(cutout, packet, rng)):
            # A recipe cannot describe every packet, and then what it renders is no relative.
            kin = encode([rendered])
            rows += list(kin.embeddings[are_one_model(outlines_of(kin.packets), outline)])
        notes = np.append(
            [is_noise(cutout, family), bool(cutout.rate_hz), bool(outline)], outline.row() if outline else []
        )
        entries[digest] = cache.as_stored(np.array([*rows, np.pad(notes, (0, len(embedding) - len(notes)))]))
    return entries


def _lesson(name: str, roster: Roster, entries: dict[str, np.ndarray]) -> Lesson:
    members = roster.digests[name]
    notes = [entries[digest][-1] for digest in members]
    outlines = [Outline.from_row(row[_OUTLINE_START:]) if row[_HAS_OUTLINE] else None for row in notes]
    return Lesson(
        name,
        [entries[digest][:-1] for digest in members],
        outlines=[
            outline.of_any_length() if outline and roster.rendered.get(digest) else outline
            for digest, outline in zip(members, outlines, strict=True)
        ],
        is_timed=any(row[_IS_TIMED] for row in notes),
        is_unit=not roster.units.isdisjoint(members),
        confirmed={number for number, digest in enumerate(members) if digest in roster.confirmed},
        rendered=[number for number, digest in enumerate(members) if digest in roster.rendered],
    )
