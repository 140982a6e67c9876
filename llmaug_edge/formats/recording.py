"""The two shapes of file: a stream of samples, and a dataset of frames."""

import copy
from abc import ABC, abstractmethod
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from math import inf
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np

from llmaug_edge.core.samples import Block, Frames, Gap, Tuning
from llmaug_edge.formats.sample_types import Cleaner

# A block lasts at least this long, within these bounds: then the detector need not join blocks to make its tiles.
_BLOCK_S, _LEAST_BLOCK_SAMPLES, _MOST_BLOCK_SAMPLES = 0.06, 2**16, 2**20
# A file, unlike a pipe, keeps nobody waiting: its blocks may last this long, if that gives no more than so many.
_FILE_BLOCK_S, _FILE_BLOCK_SAMPLES = 1.0, 2**18
# The length of a pipe, which is read until it closes.
ENDLESS = 2**62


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

    @property
    def block_samples(self) -> int:
        rate_hz = self.tuning.rate_hz
        in_file = min(rate_hz * _FILE_BLOCK_S, _FILE_BLOCK_SAMPLES - 1) * (self.sample_count < ENDLESS)
        return min(
            max(1 << int(max(rate_hz * _BLOCK_S, in_file)).bit_length(), _LEAST_BLOCK_SAMPLES), _MOST_BLOCK_SAMPLES
        )


def segment_at(segments: Sequence[Segment], sample: int) -> Segment:
    """The one that holds the sample, or else the nearest."""
    return segments[max(bisect_right(segments, sample, key=lambda segment: segment.sample_start) - 1, 0)]


class ReadyCut(NamedTuple):
    """Marks samples that this program cut out itself, which need no detection."""

    timed: bool
    passband: float
    noise_power: float


@dataclass(frozen=True)
class Annotation:
    """A named part of a recording. Its edges are offsets from the centre.

    `is_guess` means that the name is a model's, which nobody has corrected. An exported example says whether its
    class `is_unit`, and whether the user has vouched for it. One with a `recipe` was rendered, and stands for it.
    """

    name: str
    sample_start: int
    sample_count: int
    edges_hz: tuple[float, float] | None
    is_guess: bool = False
    ready_cut: ReadyCut | None = None
    is_unit: bool = False
    is_confirmed: bool = False
    recipe: str = ""


class Recording(ABC):
    """`as_sigmf` is set when the samples fill a plain file: that file, and the metadata that describes it.

    Without `can_seek`, a late sample cannot be reached but by way of all those before it.
    """

    can_seek = True
    as_sigmf: tuple[Path, dict[str, Any]] | None = None
    original_annotations: Sequence[dict[str, Any]] = ()

    def __init__(self, source: str, segments: Sequence[Segment], annotations: Sequence[Annotation] = ()) -> None:
        self.source, self.segments, self.annotations = source, segments, annotations
        self.clean = Cleaner(source)

    @property
    def sample_count(self) -> int:
        return sum(segment.sample_count for segment in self.segments)

    def segment_at(self, sample: int) -> Segment:
        return segment_at(self.segments, sample)

    def excerpt(self, start: int, stop: int) -> Self:
        """A light copy, for reading only this range."""
        part = copy.copy(self)
        part.segments = [each for each in self.segments if each.sample_start <= stop and each.sample_stop >= start]
        part.annotations, part.original_annotations, part.as_sigmf = (), (), None
        return part

    def read(self, start: int = 0, stop: float = inf) -> Iterator[Block | Gap]:
        for segment in self.segments:
            if segment.samples_lost_before and start <= segment.sample_start <= stop:
                yield Gap(segment.sample_start, segment.samples_lost_before)
            first, last = max(start, segment.sample_start), int(min(stop, segment.sample_stop))
            if first < last:
                yield from self.read_part(segment, first, last)

    def read_part(self, segment: Segment, start: int, stop: int) -> Iterator[Block]:
        for iq in self._samples(segment, start - segment.sample_start, stop - start):
            elapsed_s = (start - segment.sample_start) / segment.tuning.rate_hz
            yield Block(iq, start, segment.tuning, None if segment.time_s is None else segment.time_s + elapsed_s)
            start += len(iq)

    @abstractmethod
    def _samples(self, segment: Segment, skip: int, count: int) -> Iterator[np.ndarray]:
        """`count` samples from `skip` samples into the segment, in blocks."""


class Dataset(ABC):
    """`recordings` tells, where that is known, from which recording each frame was cut."""

    source: str
    sample_count: int
    is_labelled: bool
    has_snrs: bool
    recordings: np.ndarray | None = None

    @abstractmethod
    def names_of(self, indices: np.ndarray) -> list[str]: ...

    @abstractmethod
    def read(self) -> Iterator[Frames]: ...
