"""Take a connected patch of activity apart, first at valleys in frequency, then at pauses in time."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from llmaug_edge.core.dsp import is_clipped, mean, moving_mean, power, runs
from llmaug_edge.detect.activity import CELL_BINS
from llmaug_edge.detect.grid import SLOT_FRAMES
from llmaug_edge.detect.history import History
from llmaug_edge.detect.patches import Patch

# A valley parts two signals when both sides stand this many times higher.
_VALLEY_RATIO = 15.0
# A signal's edges are where its spectrum falls to this share of its peak, or into the noise.
_EDGE_SHARE = 0.02
_LEAST_EXCESS = 0.5
_BEYOND_FRAMES = 14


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

    def is_piece_of(self, other: "Candidate") -> bool:
        """It was cut from the front of `other`, so it is neither that one's by-product nor its neighbour."""
        same_patch = (self.patch.first_slot, self.patch.first_cell) == (other.patch.first_slot, other.patch.first_cell)
        return same_patch and self.bins.start < other.bins.stop and other.bins.start < self.bins.stop

    @cached_property
    def keying(self) -> np.ndarray:
        return self.history.excess(self.start, self.stop, self.core)

    @cached_property
    def loudness(self) -> np.ndarray:
        """Like `keying`, but over its whole band: a swing in frequency does not look like a pause."""
        return self.history.excess(self.start, self.stop, self.bins)

    @cached_property
    def _levels_beyond(self) -> list[float]:
        """Its band's power just before and just after it, where known, as shares of its own."""
        ratios, own = self.history.ratios, max(float(mean(self.keying)), 1e-3)
        spans = (
            (self.start - 1 - _BEYOND_FRAMES, self.start - 1),
            (self.stop + 1, self.stop + 1 + _BEYOND_FRAMES),
        )
        known = [(max(first, ratios.start), min(stop, self.history.settled_frame)) for first, stop in spans]
        return [(float(mean(ratios.get(a, b, self.core))) - 1) / own for a, b in known if b - a >= 4]

    @property
    def has_edge(self) -> bool:
        """It was seen to start or to stop, unlike a piece from the middle of a signal."""
        return min(self._levels_beyond, default=1) < 0.1

    @property
    def is_flicker(self) -> bool:
        """A moment in which something faint and steady rose over the threshold."""
        is_short = self.stop - self.start < self.history.grid.piece_slots * SLOT_FRAMES // 8
        return is_short and self.density < 60 and min(self._levels_beyond, default=0) > 0.25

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
        for stale in ("keying", "loudness"):
            self.__dict__.pop(stale, None)


def find_candidates(patch: Patch, history: History) -> list[Candidate]:
    return _in_brief_patch(patch, history) if len(patch.cells) <= 2 else _in_long_patch(patch, history)


def _in_brief_patch(patch: Patch, history: History) -> list[Candidate]:
    """Only the frames that are lit count, and their ragged spectrum is smoothed the more the fewer they are."""
    slots = slice(patch.first_slot, patch.stop_slot)
    ratios = history.ratios.get(slots.start * SLOT_FRAMES, slots.stop * SLOT_FRAMES, patch.bins)
    level = mean(ratios, 1) - 1
    lit = ratios[level >= min(0.35 * level.max(), level.max())]
    spectrum = moving_mean(mean(lit, 0) - 1, min(16 // len(lit), ratios.shape[1] // 4) | 1)
    spectrum *= (patch.cells.sum(axis=0) > patch.foreign.sum(axis=0)).repeat(CELL_BINS)
    return [
        _measure(history, patch, slots, len(lit), patch.bins.start + low, spectrum[low:high])
        for low, high in _between_valleys(spectrum)
        if spectrum[low:high].max() > _LEAST_EXCESS
    ]


def _in_long_patch(patch: Patch, history: History) -> list[Candidate]:
    active = patch.cells.repeat(CELL_BINS, axis=1)
    excess = history.slot_ratios.get(patch.first_slot, patch.stop_slot, patch.bins) - 1
    excess[patch.foreign.repeat(CELL_BINS, axis=1)] = 0
    profile = moving_mean((excess * active).max(axis=0), 3)
    summit, found = profile.max(), []
    for low, high in _between_valleys(profile) if summit > 0 else []:
        peak = profile[low:high].max()
        core = (profile[low:high] >= 0.25 * peak).nonzero()[0]
        core_bins = slice(low + int(core[0]), low + int(core[-1]) + 1)
        level = excess[:, core_bins].sum(axis=1) * active[:, core_bins].any(axis=1)
        # Beside a stronger signal, its splatter must not lengthen this one.
        least = max(level.max() * (0.01 if peak == summit else 0.06), 0)
        for first, stop in zip(*runs(level > least, history.grid.pause_slots), strict=True):
            part = np.s_[first:stop, low:high]
            spectrum = moving_mean(mean(excess[part], 0), 3 if stop - first <= 2 else 1) * active[part].any(axis=0)
            slots = slice(patch.first_slot + int(first), patch.first_slot + int(stop))
            # A moment's splatter can fill the valleys between signals that last much longer.
            outlasts = stop - first > 8 and spectrum.max() < 0.4 * peak and peak < summit
            for left, right in _between_valleys(moving_mean(spectrum, 2)) if outlasts else [(0, high - low)]:
                if spectrum[left:right].max() > _LEAST_EXCESS:
                    frame_count, first_bin = int(stop - first) * SLOT_FRAMES, patch.bins.start + low + left
                    found.append(_measure(history, patch, slots, frame_count, first_bin, spectrum[left:right]))
    return found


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


def _measure(
    history: History, patch: Patch, slots: slice, frame_count: int, first_bin: int, spectrum: np.ndarray
) -> Candidate:
    """`spectrum` is the mean power above the floor over `frame_count` frames within `slots`."""
    summit = int(spectrum.argmax())
    peak = float(spectrum[summit])
    edge_level = min(max(_EDGE_SHARE * peak, _LEAST_EXCESS + 3 * frame_count**-0.5), 0.25 * peak)
    starts, stops = runs(spectrum >= edge_level, max_gap=2)
    tall = (np.maximum.reduceat(spectrum, starts) >= 0.08 * peak).nonzero()[0]
    bins = slice(first_bin + int(starts[tall[0]]), first_bin + int(stops[tall[-1]]))
    strong = (spectrum >= 0.25 * peak).nonzero()[0]
    core = slice(first_bin + int(strong[0]), first_bin + int(strong[-1]) + 1)
    level = history.excess(slots.start * SLOT_FRAMES, slots.stop * SLOT_FRAMES, core)
    noise_reach = 3.5 * (core.stop - core.start) ** -0.5
    loudest = float(level.max())
    lit = (level >= min(max(0.02 * loudest, noise_reach), loudest)).nonzero()[0]
    start, stop = slots.start * SLOT_FRAMES + int(lit[0]), slots.start * SLOT_FRAMES + int(lit[-1]) + 1
    return Candidate(
        history,
        patch,
        start,
        stop,
        bins,
        core,
        territory=slice(first_bin, first_bin + len(spectrum)),
        peak_bin=first_bin + summit,
        density=peak * frame_count / (stop - start),
        energy=max(float(spectrum[bins.start - first_bin : bins.stop - first_bin].sum()), peak) * frame_count,
    )
