"""The time-frequency grid: samples make frames, frames make slots, slots make tiles."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

SLOT_FRAMES = 8
TILE_SLOTS = 32
TILE_FRAMES = SLOT_FRAMES * TILE_SLOTS
# A pause longer than this ends a signal. It spans the gaps between a remote's repeats, and DMR's idle slot.
PAUSE_S = 0.04
_LINE_PAUSE_S, _LINE_BIN_HZ = 0.6, 400.0
# A signal that goes on is reported in pieces of about this length, and of at most this many samples.
PIECE_S = 1.2
PIECE_SAMPLES = 9_000_000
# No remote control or sensor is this wide. What is has bursts too short for the grid, and gets a closer look in time.
WIDE_HZ = 280e3
# The grid measures a signal of this many bins well enough, and parts channels so far apart by itself.
RESOLVED_BINS = 14
# Bins this narrow part voice channels 12.5 kHz apart. Wider ones get a closer look in frequency.
_FINE_BIN_HZ = 1250.0
_LEAST_BINS, _LEAST_FRAMES = 64, 96
# The share of a frame at each end over which its window rises.
_TAPER_SHARE = 0.125


@dataclass(frozen=True)
class Grid:
    """`sample_count` is given for a recording shorter than a tile, which needs shorter frames."""

    rate_hz: float
    sample_count: float = math.inf

    @cached_property
    def bins(self) -> int:
        """256 at 250 kS/s. A higher rate is shared between finer time and more bins."""
        bins = 2 ** min(max(round(8 + math.log2(self.rate_hz / 240e3) / 2), 7), 12)
        while bins > _LEAST_BINS and self.sample_count < _LEAST_FRAMES * bins:
            bins //= 2
        return bins

    @cached_property
    def bin_hz(self) -> float:
        return self.rate_hz / self.bins

    @cached_property
    def zoom(self) -> int:
        """How many frames make one transform of the closer look in frequency."""
        return 2 ** min(max(math.ceil(math.log2(self.bin_hz / _FINE_BIN_HZ)), 0), 4)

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
        """The longest pause of any signal. Bins that are fine enough to show Morse must also wait for its next word."""
        slots = self.slots_in(_LINE_PAUSE_S) if self.bin_hz < _LINE_BIN_HZ else 0
        return max(min(slots, self.piece_slots // 6), self.short_pause_slots)

    @cached_property
    def short_pause_slots(self) -> int:
        """The most empty slots that a pause holds: it begins and ends within slots that are not empty."""
        return min(max(round(self.frames_in(PAUSE_S) / SLOT_FRAMES) - 1, 2), self.piece_slots // 4)

    def offset_hz(self, place: float) -> float:
        """Of a place along the bins: bin k reaches from k to k + 1."""
        return (place - 0.5 - self.bins / 2) * self.bin_hz

    @cached_property
    def taper(self) -> np.ndarray:
        """A Tukey window, flat in the middle so that frames need not overlap to catch pulses.

        Its alternating sign puts zero frequency in the middle bin. Its scale makes the bins of a
        frame sum to the frame's mean power.
        """
        position = (np.arange(self.bins) + 0.5) / self.bins
        window = np.sin(np.pi / 2 * np.minimum(np.minimum(position, 1 - position) / _TAPER_SHARE, 1)) ** 2
        return (window / np.linalg.norm(window) * (-1) ** np.arange(self.bins)).astype(np.complex64)

    @cached_property
    def dc_weights(self) -> np.ndarray:
        """A frame's product with these is its mean, with little leakage from carriers."""
        window = np.abs(self.taper)
        return window / window.sum()
