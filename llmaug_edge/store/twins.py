"""Recognise an example that another release or processor cut from the same samples, with other rounding."""

from collections import defaultdict
from sqlite3 import Connection

import numpy as np

from llmaug_edge.core.samples import Cutout
from llmaug_edge.store.cutouts import load_cutout

_HEAD_SAMPLES = 16
# Of the largest sample: far above rounding, and below any receiver's noise.
_TOLERANCE = 1e-4


def _head(cutout: Cutout) -> np.ndarray:
    return np.resize(cutout.iq[:_HEAD_SAMPLES], _HEAD_SAMPLES)


def _are_close(rows: np.ndarray, iq: np.ndarray, scale: float) -> np.ndarray:
    return np.abs(rows - iq).max(axis=-1) <= _TOLERANCE * scale


class Twins:
    """It knows the examples that the site held when it was made."""

    def __init__(self, db: Connection) -> None:
        self._by_start: dict[int, list[str]] = defaultdict(list)
        for digest, sample_start in db.execute("SELECT digest, sample_start FROM examples"):
            self._by_start[sample_start].append(digest)
        self._heads: dict[int, np.ndarray] = {}

    def find(self, db: Connection, cutout: Cutout, sample_start: int) -> str | None:
        """The twin's digest. A dataset frame is stored as it stands, and so needs none."""
        if not cutout.rate_hz or not (digests := self._by_start.get(sample_start)):
            return None
        if sample_start not in self._heads:
            self._heads[sample_start] = np.array([_head(load_cutout(db, digest)) for digest in digests])
        scale = float(np.abs(cutout.iq).max())
        for index in _are_close(self._heads[sample_start], _head(cutout), scale).nonzero()[0]:
            stored = load_cutout(db, digests[index])
            is_alike = (stored.rate_hz, len(stored.iq)) == (cutout.rate_hz, len(cutout.iq))
            if is_alike and _are_close(stored.iq, cutout.iq, scale):
                return digests[index]
        return None
