"""Regroup blocks of any size into blocks of one size."""

from collections.abc import Iterator

import numpy as np


class Reblocker:
    def __init__(self, size: int) -> None:
        self._size, self._held_count = size, 0
        self._block = np.empty(0, np.complex64)

    def feed(self, iq: np.ndarray) -> Iterator[np.ndarray]:
        """Whole blocks, as views of `iq` where they can be: the caller must not change it later."""
        while len(iq):
            part, iq = iq[: self._size - self._held_count], iq[self._size - self._held_count :]
            if len(part) == self._size:
                yield part
                continue
            if not self._held_count:
                self._block = np.empty(self._size, np.complex64)
            # Each is copied as it comes, while it is still in the processor's cache.
            self._block[self._held_count :][: len(part)] = part
            self._held_count = (self._held_count + len(part)) % self._size
            if not self._held_count:
                yield self._block

    def rest(self) -> np.ndarray:
        return self._block[: self._held_count]
