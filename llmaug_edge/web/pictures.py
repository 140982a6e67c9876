"""Small pictures of one signal, and a map of a model's embeddings."""

import base64
from dataclasses import replace
from typing import Any

import numpy as np

from llmaug_edge.core.dsp import TINY, stretched_means
from llmaug_edge.core.samples import Cutout
from llmaug_edge.core.spectra import levels_db
from llmaug_edge.store import models
from llmaug_edge.store.database import Database
from llmaug_edge.stream.model import load_or_revise
from llmaug_edge.training.embeddings import embed_examples
from llmaug_edge.training.revision import synthetic_rows

_COLUMNS, _BINS, _ENVELOPE_POINTS = 120, 48, 360
_RANGE_DB, _LARGE_SCALE = 40, 4
_MAPPED_IN_ALL, _MAPPED_PER_CLASS = 1200, 20


def _packed(shares: np.ndarray) -> str:
    return base64.b64encode((np.clip(shares, 0, 1) * 255).astype(np.uint8).tobytes()).decode()


def signal_picture(cutout: Cutout, is_large: bool = False) -> dict[str, Any]:
    """Bytes in base64: the spectrogram from its highest frequency down, and the envelope."""
    scale = _LARGE_SCALE if is_large else 1
    levels = levels_db(cutout.iq, _BINS, scale * _COLUMNS)
    envelope = stretched_means(np.abs(cutout.iq), scale * _ENVELOPE_POINTS)
    return {
        "columns": scale * _COLUMNS,
        "spectrogram": _packed(1 + (levels - levels.max()) / _RANGE_DB),
        "envelope": _packed(envelope / max(envelope.max(), TINY)),
    }


def embedding_map(database: Database) -> list[dict[str, Any]]:
    """Real examples and the active model's synthetic rows, on the two principal axes of the real ones."""
    load_or_revise(database)
    with database.reading() as db:
        force = models.in_force(db)
        if not (fitted := models.load_fitted(db, force)):
            return []
    (record, arrays), digests = fitted, force.roster.digests
    each = int(np.clip(_MAPPED_IN_ALL // len(digests), 2, _MAPPED_PER_CLASS))
    chosen = {name: members[:each] for name, members in digests.items()}
    lessons = embed_examples(database, replace(force.roster, digests=chosen), record["heard_snrs_db"]).lessons
    points = [(each.name, n in each.rendered, rows[0]) for each in lessons for n, rows in enumerate(each.examples)]
    real = np.array([row for _, _, row in points], np.float32)
    for entry, rows in zip(record["classes"], synthetic_rows(record, arrays), strict=True):
        points += [(entry["name"], True, row) for row in rows[:each]]
    centred = real - real.mean(axis=0)
    axes = np.linalg.eigh(centred.T @ centred).eigenvectors[:, [-1, -2]]
    places = (np.array([row for _, _, row in points], np.float32) @ axes).astype(float).round(4).tolist()
    return [
        {"name": name, "synthetic": made, "x": x, "y": y}
        for (name, made, _), (x, y) in zip(points, places, strict=True)
    ]
