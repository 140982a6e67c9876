"""The ways to find signals in samples: by detection, or in fixed windows."""

from dataclasses import dataclass
from typing import ClassVar, NamedTuple, Protocol

import numpy as np

from llmaug_edge.core.samples import Detection, Tuning
from llmaug_edge.detect.detector import Detector
from llmaug_edge.detect.grid import TILE_FRAMES, TILE_SLOTS, Grid
from llmaug_edge.detect.noise.floor import KnownFloor
from llmaug_edge.detect.windows import MIN_WINDOW_SAMPLES, Windower


class Finder(Protocol):
    """Finds the signals in one unbroken stretch of samples: `feed` it blocks, then `finish`.

    While `skipping` is set, signals are only counted, in `skipped_count`.
    """

    skipping: bool
    skipped_count: int

    @property
    def settled_sample(self) -> int:
        """No signal that is still to come starts before this."""

    @property
    def known(self) -> KnownFloor | None:
        """What the next finder at this tuning may start from."""

    def feed(self, iq: np.ndarray) -> list[Detection]: ...

    def finish(self) -> list[Detection]: ...


class Seams(NamedTuple):
    """A recording may be divided at any multiple of `step`, if each part also reads `margin` samples past its ends."""

    step: int
    margin: int


class Method(Protocol):
    """Makes a finder for each stretch. With `takes_everything`, its signals cover all of the samples and the band."""

    takes_everything: ClassVar[bool]

    def finder(self, tuning: Tuning, first_sample: int, known: KnownFloor | None) -> Finder: ...

    def seams(self, rate_hz: float) -> Seams: ...


@dataclass(frozen=True)
class ByDetection:
    takes_everything: ClassVar[bool] = False

    def finder(self, tuning: Tuning, first_sample: int, known: KnownFloor | None) -> Finder:
        return Detector(tuning, first_sample, known)

    def seams(self, rate_hz: float) -> Seams:
        grid = Grid(rate_hz)
        tile = TILE_FRAMES * grid.bins
        return Seams(tile, (grid.piece_slots // TILE_SLOTS + 2) * tile)


@dataclass(frozen=True)
class ByWindows:
    takes_everything: ClassVar[bool] = True
    window_s: float

    def finder(self, tuning: Tuning, first_sample: int, known: KnownFloor | None) -> Finder:
        return Windower(tuning, first_sample, self.window_s)

    def seams(self, rate_hz: float) -> Seams:
        return Seams(max(round(self.window_s * rate_hz), MIN_WINDOW_SAMPLES), 0)


def method_for(window_s: float | None) -> Method:
    return ByWindows(window_s) if window_s else ByDetection()
