"""Regroup blocks of any size into blocks of one size."""

from collections.abc import Iterator

import numpy as np


class Reblocker:
    def __init__(self, size: int) -> None:
        self._size = size
        self._held: list[np.ndarray] = []
        self._held_count = 0

    def feed(self, iq: np.ndarray) -> Iterator[np.ndarray]:
        """Whole blocks, as views of `iq` where they can be: the caller must not change it later."""
        while len(iq) >= (needed := self._size - self._held_count):
            block = np.concatenate([*self._held, iq[:needed]]) if self._held else iq[:needed]
            iq, self._held, self._held_count = iq[needed:], [], 0
            yield block
        if len(iq):
            self._held.append(iq)
            self._held_count += len(iq)

    def rest(self) -> np.ndarray:
        return np.concatenate([np.empty(0, np.complex64), *self._held])
