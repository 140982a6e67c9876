"""The two shapes of file: a stream of samples, and a dataset of frames."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from llmaug_edge.samples import Block, Frames, Gap, Tuning

BLOCK_SAMPLES = 2**17


@dataclass(frozen=True)
class Segment:
    """A stretch at one tuning. `position` is where it begins in the file, in the reader's own unit."""

    sample_start: int
    sample_count: int
    tuning: Tuning
    position: int = 0
    time_s: float | None = None
    samples_lost_before: int = 0

    @property
    def sample_stop(self) -> int:
        return self.sample_start + self.sample_count


@dataclass(frozen=True)
class Annotation:
    """A named part of a recording. Its edges, if it has any, are as the file gives them."""

    name: str
    sample_start: int
    sample_count: int
    edges_hz: tuple[float, float] | None


class Recording(ABC):
    def __init__(self, source: str, segments: Sequence[Segment], annotations: Sequence[Annotation] = ()) -> None:
        self.source, self.segments, self.annotations = source, segments, annotations

    @property
    def sample_count(self) -> int:
        return sum(segment.sample_count for segment in self.segments)

    def read(self) -> Iterator[Block | Gap]:
        for segment in self.segments:
            if segment.samples_lost_before:
                yield Gap(segment.sample_start, segment.samples_lost_before)
            yield from self.read_part(segment, segment.sample_start, segment.sample_stop)

    def read_part(self, segment: Segment, start: int, stop: int) -> Iterator[Block]:
        for iq in self._samples(segment, start - segment.sample_start, stop - start):
            elapsed_s = (start - segment.sample_start) / segment.tuning.rate_hz
            yield Block(iq, start, segment.tuning, None if segment.time_s is None else segment.time_s + elapsed_s)
            start += len(iq)

    @abstractmethod
    def _samples(self, segment: Segment, skip: int, count: int) -> Iterator[np.ndarray]:
        """`count` samples from `skip` samples into the segment, in blocks."""


class Dataset(ABC):
    source: str
    sample_count: int

    @abstractmethod
    def read(self) -> Iterator[Frames]: ...
