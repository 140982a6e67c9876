"""Interleaved samples in a file, an archive member or a pipe."""

import logging
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager
from functools import partial
from pathlib import Path
from typing import IO

import numpy as np

from llmaug_edge.core.errors import InputError
from llmaug_edge.formats.options import ReadOptions
from llmaug_edge.formats.recording import ENDLESS, Annotation, Recording, Segment
from llmaug_edge.formats.sample_types import SampleType
from llmaug_edge.formats.type_check import WINDOW_BYTES, likelier_type

log = logging.getLogger(__name__)

type Opener = Callable[[], AbstractContextManager[IO[bytes]]]
_CHECKED_WINDOWS = 32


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
        _, channel_count = self._channel
        with self._opener() as file:
            if position := segment.position + skip * self._stride:
                file.seek(position)
            while count > 0 and (raw := file.read(min(count, segment.block_samples // channel_count) * self._stride)):
                if not skip and segment.sample_count >= ENDLESS:
                    warn_of_wrong_type(self.source, raw, self._type)
                whole = len(raw) // self._stride
                count, skip = count - whole, skip + whole
                if whole:
                    yield self.clean.decode(self._type, memoryview(raw)[: whole * self._stride], self._channel)

    @property
    def _stride(self) -> int:
        return self._type.byte_count * self._channel[1]

    def check_type(self, options: ReadOptions, stated: SampleType | None) -> None:
        """Refuse samples that are clearly of another type, unless the user confirms the one that the file `stated`."""
        if options.sample_type and self._type == stated:
            return
        if likely := likelier_type(self._windows(), self._type):
            raise InputError(f"{self.source} {_wrong_type(likely, self._type)}")

    def _windows(self) -> Iterator[bytes]:
        segment = max(self.segments, key=lambda each: each.sample_count)
        size = min(segment.sample_count * self._stride, ENDLESS if self.can_seek else _CHECKED_WINDOWS * WINDOW_BYTES)
        step = max(size // _CHECKED_WINDOWS // WINDOW_BYTES, 1) * WINDOW_BYTES
        with self._opener() as file:
            for offset in range(0, size, step):
                file.seek(segment.position + offset)
                yield file.read(min(WINDOW_BYTES, size - offset))


def _wrong_type(likely: str, declared: SampleType) -> str:
    # Spelt as `likely` is, and as file names are: cs16 for SigMF's ci16_le.
    usual_name = declared.sigmf_name.removesuffix("_le").replace("ci", "cs")
    return f"seems to hold {likely} samples, not {usual_name}; give --sample-type {likely}"


def warn_of_wrong_type(source: str, first_bytes: bytes | memoryview, declared: SampleType) -> None:
    """A stream's first moments, while its radio settles, are too little to refuse it on."""
    windows = (bytes(first_bytes[at : at + WINDOW_BYTES]) for at in range(0, len(first_bytes), WINDOW_BYTES))
    if likely := likelier_type(windows, declared):
        log.warning("%s %s", source, _wrong_type(likely, declared))
