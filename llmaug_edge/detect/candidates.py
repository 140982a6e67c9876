"""Take a connected patch of activity apart, first at valleys in frequency, then at pauses in time."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from llmaug_edge.detect.activity import CELL_BINS
from llmaug_edge.detect.grid import SLOT_FRAMES
from llmaug_edge.detect.history import History
from llmaug_edge.dsp import is_clipped, moving_mean, power, runs

# A valley parts two signals when both sides stand this many times higher.
_VALLEY_RATIO = 15.0
# A signal's edges are where its spectrum falls to this share of its peak, or into the noise.
_EDGE_SHARE = 0.02


@dataclass(frozen=True)
class Patch:
    """Connected active cells, as flags over (slot, cell) from `first_slot` and `first_cell`."""

    first_slot: int
    first_cell: int
    cells: np.ndarray

    @property
    def stop_slot(self) -> int:
        return self.first_slot + len(self.cells)

    @property
    def bins(self) -> slice:
        return slice(self.first_cell * CELL_BINS, (self.first_cell + self.cells.shape[1]) * CELL_BINS)


@dataclass(eq=False)
class Candidate:
    """A band over a stretch of frames: a signal, one tone of one, or a by-product of one.

    `core` is its strongest part, `territory` all of the patch that it owns, and `density` the
    peak of its mean spectrum in units of the floor.
    """

    history: History
    patch: Patch
    start: int
    stop: int
    bins: slice
    core: slice
    territory: slice
    peak_bin: int
    density: float
    energy: float

    @property
    def centre_bin(self) -> float:
        return (self.bins.start + self.bins.stop - 1) / 2

    @property
    def width(self) -> int:
        return self.bins.stop - self.bins.start

    @property
    def strength(self) -> float:
        """Mean power, in units of the floor of one bin."""
        return self.energy / (self.stop - self.start)

    def overlap(self, other: "Candidate") -> int:
        return min(self.stop, other.stop) - max(self.start, other.start)

    @cached_property
    def keying(self) -> np.ndarray:
        return self.history.excess(self.start, self.stop, self.core)

    @cached_property
    def has_edge(self) -> bool:
        """It was seen to start or to stop, unlike a piece from the middle of a signal."""
        ratios = self.history.ratios
        beyond = [frame for frame in (self.start - 2, self.stop + 1) if ratios.start <= frame < ratios.stop]
        return any(self.history.excess(f, f + 1, self.core)[0] < 0.1 * self.density for f in beyond)

    @cached_property
    def clipped(self) -> bool:
        loudest = self.start + int(self.keying.argmax())
        return is_clipped(self.history.samples.get(max(loudest - 4, self.start), min(loudest + 4, self.stop)))

    @property
    def is_dc(self) -> bool:
        """A steady value at zero frequency: the receiver's own offset, moved by a gain step."""
        middle = self.history.grid.bins // 2
        if self.peak_bin != middle or self.width > 7:
            return False
        stop = min(self.stop, self.start + 256)
        means = self.history.samples.get(self.start, stop).mean(axis=1) - self.history.dc_offset(self.start)
        noise = self.history.floor(self.start, slice(middle, middle + 1))[0]
        keyed = 0.5 * np.mean(power(np.diff(means, prepend=means[0]))) - 1.5 * noise
        return bool(keyed < 0.02 * np.mean(power(means)) and self.keying.std() < self.keying.mean() + 1)

    def absorb(self, other: "Candidate") -> None:
        self.bins = slice(min(self.bins.start, other.bins.start), max(self.bins.stop, other.bins.stop))
        self.start, self.stop = min(self.start, other.start), max(self.stop, other.stop)
        self.energy += other.energy
        self.__dict__.pop("keying", None)


def find_candidates(patch: Patch, history: History) -> list[Candidate]:
    active = patch.cells.repeat(CELL_BINS, axis=1)
    excess = history.slot_ratios.get(patch.first_slot, patch.stop_slot, patch.bins) - 1
    smoothing = 3 if len(excess) > 2 else _smoothing_bins(patch, history)
    profile = moving_mean((excess * active).max(axis=0), smoothing)
    found = []
    for low, high in _between_valleys(profile):
        peak = profile[low:high].max()
        core = low + np.flatnonzero(profile[low:high] >= 0.25 * peak)
        if peak <= 0:
            continue
        core_bins = slice(int(core[0]), int(core[-1]) + 1)
        level = excess[:, core_bins].sum(axis=1) * active[:, core_bins].any(axis=1)
        # Beside a stronger signal, its splatter must not lengthen this one.
        least = level.max() * (0.01 if peak == profile.max() else 0.06)
        for first, stop in zip(*runs(level > max(least, 0), history.grid.pause_slots), strict=True):
            part = np.s_[first:stop, low:high]
            spectrum = moving_mean(excess[part].mean(axis=0), smoothing if stop - first <= 2 else 1)
            spectrum *= active[part].any(axis=0)
            slots = slice(patch.first_slot + int(first), patch.first_slot + int(stop))
            if spectrum.max() > 0.5:
                found.append(_measure(history, patch, slots, patch.bins.start + low, spectrum))
    return found


def _smoothing_bins(patch: Patch, history: History) -> int:
    """The spectrum of a few frames is ragged, and needs more bins averaged."""
    level = history.excess(patch.first_slot * SLOT_FRAMES, patch.stop_slot * SLOT_FRAMES, patch.bins).clip(1e-3)
    frames_lit = level.sum() ** 2 / (level @ level)
    return max(3, min(int(16 / frames_lit), patch.cells.shape[1] // 2)) | 1


def _between_valleys(profile: np.ndarray) -> list[tuple[int, int]]:
    pending, pieces = [(0, len(profile))], []
    while pending:
        low, high = pending.pop()
        part = profile[low:high]
        walls = np.minimum(np.maximum.accumulate(part), np.maximum.accumulate(part[::-1])[::-1])
        depth = walls / np.maximum(part, 0.2)
        deepest = int(depth.argmax())
        if depth[deepest] > _VALLEY_RATIO:
            pending += [(low, low + deepest), (low + deepest, high)]
        else:
            pieces.append((low, high))
    return pieces


def _measure(history: History, patch: Patch, slots: slice, first_bin: int, spectrum: np.ndarray) -> Candidate:
    peak = float(spectrum.max())

    def above(level: float) -> slice:
        found = np.flatnonzero(spectrum >= level)
        return slice(first_bin + int(found[0]), first_bin + int(found[-1]) + 1)

    slot_count = slots.stop - slots.start
    bins = above(min(max(_EDGE_SHARE * peak, 0.5 + slot_count**-0.5), 0.3 * peak))
    core = above(0.25 * peak)
    level = history.excess(slots.start * SLOT_FRAMES, slots.stop * SLOT_FRAMES, core)
    noise_reach = 3.5 * (core.stop - core.start) ** -0.5
    lit = np.flatnonzero(level >= min(max(0.02 * level.max(), noise_reach), level.max()))
    start, stop = slots.start * SLOT_FRAMES + int(lit[0]), slots.start * SLOT_FRAMES + int(lit[-1]) + 1
    frame_count = slot_count * SLOT_FRAMES
    return Candidate(
        history,
        patch,
        start,
        stop,
        bins,
        core,
        territory=slice(first_bin, first_bin + len(spectrum)),
        peak_bin=first_bin + int(spectrum.argmax()),
        density=peak * frame_count / (stop - start),
        energy=max(float(spectrum[bins.start - first_bin : bins.stop - first_bin].sum()), peak) * frame_count,
    )
