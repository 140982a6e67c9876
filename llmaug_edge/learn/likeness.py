"""Whether signals are of the same kind as a few others, where no class has been taught."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from llmaug_edge.bits.outline import Outline, outlines_of
from llmaug_edge.core.dsp import unit_rows
from llmaug_edge.core.samples import Cutout
from llmaug_edge.learn.grouping import Groups

# Two sets are different things if they lie this many times further apart than their own members do.
_APART = 4.0
# Members that are nearer to one another than this show their receiver's steadiness, not their sender's.
_LEAST_SPREAD = 0.01


@dataclass(frozen=True)
class Specimens:
    """Signals as they are compared: an embedding for each, and an outline for each that is a packet."""

    embeddings: np.ndarray
    outlines: Sequence[Outline | None]

    @classmethod
    def of(cls, cutouts: Sequence[Cutout]) -> Self:
        from llmaug_edge.encoder.encoder import encode

        encoded = encode(cutouts)
        return cls(encoded.embeddings, outlines_of(encoded.packets))

    @property
    def outline(self) -> Outline | None:
        """That of the first sure packet, or else of the first packet."""
        return max(filter(None, self.outlines), key=lambda each: each.is_firm, default=None)

    @cached_property
    def _group(self) -> Groups:
        return Groups([""], unit_rows(self.embeddings.mean(axis=0, keepdims=True)), [1], [self.outline])

    def are_like(self, others: Specimens) -> np.ndarray:
        """For each of the others: whether the pool would put it in one group with these."""
        pairs = zip(others.embeddings, others.outlines, strict=True)
        return np.array([self._group.find("", *pair) is not None for pair in pairs], bool)

    def are_inseparable_from(self, others: Specimens) -> np.ndarray:
        """For each of the others: it is like these, and not as a relative that stands clear of them."""
        if not (alike := self.are_like(others)).any():
            return alike
        rows = others.embeddings[alike]
        distance = np.median(1 - (rows @ self.embeddings.T).max(axis=1))
        return alike & (distance <= _APART * max(_spread(rows), _spread(self.embeddings), _LEAST_SPREAD))


def _spread(rows: np.ndarray) -> float:
    """The usual distance from a row to its nearest fellow."""
    cosines = rows @ rows.T
    np.fill_diagonal(cosines, -1)
    return float(np.median(1 - cosines.max(axis=1))) if len(rows) > 1 else 0.0
