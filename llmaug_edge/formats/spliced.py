"""Samples that a file keeps in several runs, between headers, read as if they lay end to end."""

import io
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import IO, Any

import numpy as np

from llmaug_edge.formats.binary import Opener


def spliced_opener(path: Path, starts: Sequence[int], sizes: Sequence[int]) -> Opener:
    """`starts` and `sizes` place the runs in the file, in bytes."""
    return partial(_open, path.absolute(), np.array(starts, np.int64), np.cumsum([0, *sizes]))


def _open(path: Path, starts: np.ndarray, bounds: np.ndarray) -> IO[bytes]:
    return io.BufferedReader(_Runs(path, starts, bounds))


class _Runs(io.RawIOBase):
    def __init__(self, path: Path, starts: np.ndarray, bounds: np.ndarray) -> None:
        self._starts, self._bounds, self._position = starts, bounds, 0
        self._file = path.open("rb")

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        self._position = offset + (0, self._position, int(self._bounds[-1]))[whence]
        return self._position

    def readinto(self, buffer: Any) -> int:
        run = int(self._bounds.searchsorted(self._position, "right")) - 1
        if run >= len(self._starts):
            return 0
        self._file.seek(self._starts[run] + self._position - self._bounds[run])
        count = self._file.readinto(memoryview(buffer)[: self._bounds[run + 1] - self._position])
        self._position += count
        return count

    def close(self) -> None:
        super().close()
        if hasattr(self, "_file"):  # It is missing if opening failed.
            self._file.close()
