"""Stored IQ, keyed by its own digest."""

import hashlib
from collections.abc import Iterable
from sqlite3 import Connection

import numpy as np

from llmaug_edge.core.errors import SiteError
from llmaug_edge.core.samples import Cutout


def _bytes(cutout: Cutout) -> bytes:
    return cutout.iq.astype("<c8", copy=False).tobytes()


def digest_of(cutout: Cutout) -> str:
    digest = hashlib.sha256(_bytes(cutout))
    digest.update(repr(float(cutout.rate_hz or 0)).encode())
    return digest.hexdigest()[:32]


def save_cutout(db: Connection, cutout: Cutout) -> str:
    digest = digest_of(cutout)
    row = (digest, cutout.rate_hz, cutout.passband, cutout.noise_power, _bytes(cutout))
    db.execute("INSERT OR IGNORE INTO cutouts VALUES (?, ?, ?, ?, ?)", row)
    return digest


def load_cutout(db: Connection, digest: str) -> Cutout:
    row = db.execute("SELECT * FROM cutouts WHERE digest = ?", (digest,)).fetchone()
    if row is None:
        raise SiteError("an example was removed while it was being read; try again")
    return Cutout(np.frombuffer(row["iq"], "<c8"), row["rate_hz"], row["passband"], row["noise_power"])


def release_cutouts(db: Connection, digests: Iterable[str]) -> None:
    """Delete those that nothing uses any more."""
    db.executemany(
        "DELETE FROM cutouts WHERE digest = :digest"
        " AND NOT EXISTS (SELECT 1 FROM examples WHERE digest = :digest)"
        " AND NOT EXISTS (SELECT 1 FROM dismissed_signals WHERE digest = :digest)"
        " AND NOT EXISTS (SELECT 1 FROM pool_signals WHERE digest = :digest)",
        ({"digest": digest} for digest in digests),
    )
