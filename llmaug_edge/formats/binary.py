"""Interleaved samples in a file, an archive member or a pipe."""

import logging
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager
from functools import partial
from pathlib import Path
from typing import IO

import numpy as np

from llmaug_edge.core.errors import InputError
from llmaug_edge.formats.recording import BLOCK_SAMPLES, Annotation, Recording, Segment
from llmaug_edge.formats.sample_types import SampleType

log = logging.getLogger(__name__)

Opener = Callable[[], AbstractContextManager[IO[bytes]]]


def file_opener(path: Path) -> Opener:
    """One that another process can use too."""
    return partial(_open, path.absolute())


def _open(path: Path) -> IO[bytes]:
    return path.open("rb")


def whole_samples(source: str, byte_count: int, bytes_per_sample: int) -> int:
    if byte_count < bytes_per_sample:
        raise InputError(f"{source} holds no samples; check that the recording was saved")
    if byte_count % bytes_per_sample:
        log.warning("%s ends in part of a sample, which is left out", source)
    return byte_count // bytes_per_sample


class BinaryRecording(Recording):
    """A segment's `position` is a byte offset. `channel` is (which, of how many interleaved)."""

    def __init__(
        self,
        source: str,
        opener: Opener,
        sample_type: SampleType,
        segments: Sequence[Segment],
        annotations: Sequence[Annotation] = (),
        channel: tuple[int, int] = (0, 1),
    ) -> None:
        super().__init__(source, segments, annotations)
        self._opener, self._type, self._channel = opener, sample_type, channel

    def _samples(self, segment: Segment, skip: int, count: int) -> Iterator[np.ndarray]:
        channel, channel_count = self._channel
        stride = self._type.byte_count * channel_count
        with self._opener() as file:
            if position := segment.position + skip * stride:
                file.seek(position)
            while count > 0 and (raw := file.read(min(count, BLOCK_SAMPLES // channel_count) * stride)):
                whole = len(raw) // stride
                count -= whole
                if whole:
                    iq = self._type.decode(memoryview(raw)[: whole * stride])
                    iq = np.ascontiguousarray(iq[channel::channel_count])
                    yield iq if self._type.step else self.clean(iq)
