"""The last part of an embedding: the signal's kind, if the catalogue knows it.

It holds most of the row's energy. Two signals of one kind are therefore close whatever their form, and look-alikes
that only a sync word tells apart are not. The rest of the row still tells two classes of one kind from each other.
"""

import hashlib
from functools import cache

import numpy as np

from llmaug_edge.core.dsp import unit_rows

EMBEDDING_SIZE, KIND_SIZE, _KIND_SHARE = 496, 40, 0.8
_KIND = slice(EMBEDDING_SIZE - KIND_SIZE, EMBEDDING_SIZE)
# Two signals of one kind are this far apart if they have nothing else in common.
KIND_REACH = 1 - _KIND_SHARE


@cache
def _kind_vector(name: str) -> np.ndarray:
    """From the name alone, so that a new kind needs no training and moves no other."""
    bits = np.unpackbits(np.frombuffer(hashlib.sha256(name.encode()).digest(), np.uint8))[:KIND_SIZE]
    return (bits - np.float32(0.5)) * np.float32(2 / KIND_SIZE**0.5)


def add_kind(embedding: np.ndarray, name: str) -> None:
    """In place, to a unit row that has none."""
    embedding *= (1 - _KIND_SHARE) ** 0.5
    embedding[_KIND] = _KIND_SHARE**0.5 * _kind_vector(name)


def has_kind(embeddings: np.ndarray) -> np.ndarray:
    return np.square(embeddings[..., _KIND]).sum(axis=-1) > _KIND_SHARE / 2


def without_kind(embeddings: np.ndarray) -> np.ndarray:
    """The rows as they would be had no kind been recognised."""
    rows = embeddings.copy()
    rows[..., _KIND] = 0
    return unit_rows(rows)
