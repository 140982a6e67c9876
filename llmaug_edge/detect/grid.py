"""The time-frequency grid: samples make frames, frames make slots, slots make tiles."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from llmaug_edge.core.fourier import fft

SLOT_FRAMES = 8
TILE_SLOTS = 32
TILE_FRAMES = SLOT_FRAMES * TILE_SLOTS
# A pause longer than this ends a signal.
PAUSE_S = 0.03
# A signal that goes on is reported in pieces of about this length, and of at most this many samples.
PIECE_S = 1.2
PIECE_SAMPLES = 9_000_000


@dataclass(frozen=True)
class Grid:
    rate_hz: float

    @cached_property
    def bins(self) -> int:
        """256 at 250 kS/s. A higher rate is shared between finer time and more bins."""
        return 2 ** min(max(round(8 + math.log2(self.rate_hz / 240e3) / 2), 7), 12)

    @property
    def bin_hz(self) -> float:
        return self.rate_hz / self.bins

    def frames_in(self, seconds: float) -> int:
        return math.ceil(seconds * self.bin_hz)

    def slots_in(self, seconds: float) -> int:
        return math.ceil(self.frames_in(seconds) / SLOT_FRAMES)

    @cached_property
    def piece_slots(self) -> int:
        limit = PIECE_SAMPLES // (self.bins * SLOT_FRAMES)
        return max(min(self.slots_in(PIECE_S), limit), 2 * TILE_SLOTS)

    @cached_property
    def pause_slots(self) -> int:
        return min(self.slots_in(PAUSE_S), self.piece_slots // 4)

    def offset_hz(self, bin_index: float) -> float:
        return (bin_index - self.bins / 2) * self.bin_hz

    @cached_property
    def taper(self) -> np.ndarray:
        """A Tukey window, flat in the middle so that frames need not overlap to catch short pulses.

        Its alternating sign puts zero frequency in the middle bin. Its scale makes the bins of a
        frame sum to the frame's mean power.
        """
        position = (np.arange(self.bins) + 0.5) / self.bins
        window = np.sin(np.pi / 2 * np.minimum(np.minimum(position, 1 - position) / 0.125, 1)) ** 2
        window /= np.linalg.norm(window)
        return (window * (-1) ** np.arange(self.bins)).astype(np.float32)

    @cached_property
    def paired_taper(self) -> np.ndarray:
        """The taper for interleaved I and Q."""
        return np.repeat(self.taper, 2)

    @cached_property
    def dc_spectrum(self) -> np.ndarray:
        """What a constant 1 becomes."""
        return fft(self.taper.astype(np.complex64))
