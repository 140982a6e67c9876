"""A band over a stretch of frames, which may be a signal, one part of one, or a by-product of one."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from llmaug_edge.core.clipping import is_clipped
from llmaug_edge.detect.grid import SLOT_FRAMES, TILE_SLOTS, WIDE_HZ
from llmaug_edge.detect.history import History
from llmaug_edge.detect.parts.dissection import LOBE, ON_SHARE, dissect
from llmaug_edge.detect.parts.lobes import Lobe, Span, lobe_from, on_level
from llmaug_edge.detect.parts.patches import Patch

# Whether a candidate starts or stops is judged from this many frames beyond it, and no fewer than that.
_BEYOND_FRAMES, _LEAST_BEYOND_FRAMES = 14, 4
# Beyond an edge in time, its band has less than this share of its power.
_EDGE_SHARE = 0.1
# Rare bursts light less than this share of the frames.
_SPARSE_SHARE = 0.25
# How often what a patch's parts leave unexplained is taken apart again.
PEELS = 2


@dataclass(eq=False)
class Candidate:
    """`lobe` is its strongest part and `edges` bound all of it. `territory` is all of the patch's bins that it owns.

    `energy` is its power above the floor, summed over bins and frames. `lit_count` of its frames hold that energy.
    `hole` is the band of another signal, which was on the air within its own. With `has_tones`, its parts were
    shown to be one FM or FSK signal's. `followed_count` pieces in a row have gone on from one that the rules judged.
    """

    history: History
    patch: Patch
    start: int
    stop: int
    lobe: Lobe
    edges: Span
    core: slice
    territory: slice
    energy: float
    lit_count: int
    hole: Span | None = None
    is_zoomed: bool = False
    has_tones: bool = False
    continues: bool = False
    followed_count: int = 0
    # Its edges before any closer look, by which its next piece is known.
    coarse_edges: Span | None = None

    def __post_init__(self) -> None:
        """The figures that every rule reads are kept up to date, not worked out each time.

        `strength` is its mean power, in units of the floor of one bin. `density` is the peak of its mean spectrum,
        pauses included.
        """
        self.frame_count, self.width = self.stop - self.start, self.edges.width
        self.strength = self.energy / self.frame_count
        self.density = self.lobe.peak * min(self.lit_count / self.frame_count, 1)

    @property
    def is_wide(self) -> bool:
        return self.width * self.history.grid.bin_hz >= WIDE_HZ

    @property
    def is_sparse(self) -> bool:
        return self.lit_count < _SPARSE_SHARE * self.frame_count

    def overlap(self, other: Candidate) -> int:
        """In frames."""
        return min(self.stop, other.stop) - max(self.start, other.start)

    @cached_property
    def keying(self) -> np.ndarray:
        """The power in its core, frame by frame."""
        return self.history.excess(self.start, self.stop, self.core)

    @property
    def _many_slots(self) -> tuple[int, int] | None:
        """The bounds of its whole slots, if they are so many that they may stand in for its frames."""
        first, stop = -(-self.start // SLOT_FRAMES), self.stop // SLOT_FRAMES
        return (first, stop) if stop - first >= TILE_SLOTS else None

    @property
    def _mean_keying(self) -> float:
        if slots := self._many_slots:
            return self.history.slot_ratios.band_mean(*slots, self.core) - 1
        return self.history.mean_excess(self.start, self.stop, self.core)

    @cached_property
    def loudness(self) -> np.ndarray:
        """Like `keying`, but over its whole band: a swing in frequency does not look like a pause."""
        return self.history.excess(self.start, self.stop, self.edges.bins)

    @cached_property
    def usual_loudness(self) -> float:
        """While it is on."""
        return on_level(self.loudness)

    @property
    def lit(self) -> np.ndarray:
        return self.loudness > ON_SHARE * self.usual_loudness

    @cached_property
    def clipped(self) -> bool:
        if slots := self._many_slots:
            return _is_clipped_in(self.history, *slots, self.core)
        return _is_clipped_near(self.history, self.start + int(self.keying.argmax()))

    @cached_property
    def band_share(self) -> float:
        """Of all the power above the floor during its time."""
        bins = self.history.grid.bins
        return self.strength / max((self.excess_in(Span(0, bins)) or 0) * bins, self.strength)

    @cached_property
    def levels_beyond(self) -> list[float]:
        """Its core's power just before and just after it, where known, as shares of its own."""
        history, own = self.history, max(self._mean_keying, 1e-3)
        before = (max(self.start - 1 - _BEYOND_FRAMES, history.first_frame), self.start - 1)
        after = (self.stop + 1, min(self.stop + 1 + _BEYOND_FRAMES, history.settled_frame))
        known = [(first, stop) for first, stop in (before, after) if stop - first >= _LEAST_BEYOND_FRAMES]
        return [history.mean_excess(first, stop, self.core) / own for first, stop in known]

    @cached_property
    def has_edge(self) -> bool:
        """It was seen to start or to stop, unlike a piece from the middle of a signal."""
        return min(self.levels_beyond, default=1) < _EDGE_SHARE

    def excess_in(self, span: Span) -> float | None:
        """The mean power above the floor in another band during its time, or None beyond the receiver's band."""
        if span.low < 0 or span.high > self.history.grid.bins:
            return None
        return self.history.mean_excess(self.start, self.stop, span.bins)

    def keep_measurements(self) -> None:
        """Take now what the rules ask of a parent, since its frames will be forgotten."""
        _ = self.loudness, self.levels_beyond, self.clipped and self.band_share

    def narrow_to(self, lobe: Lobe) -> None:
        """Take the figures of a closer look."""
        self.lobe, self.edges, self.is_zoomed = lobe, lobe.edges, True
        self.__post_init__()

    def widen(self, edges: Span) -> None:
        self.edges = self.edges.union(edges)
        for stale in ("keying", "loudness", "usual_loudness"):
            self.__dict__.pop(stale, None)
        self.__post_init__()

    def absorb(self, other: Candidate) -> None:
        self.start, self.stop = min(self.start, other.start), max(self.stop, other.stop)
        self.energy += other.energy
        self.widen(other.edges)
        if other.patch is self.patch:
            low, high = min(self.territory.start, other.territory.start), max(self.territory.stop, other.territory.stop)
            self.territory = slice(low, high)


def _is_clipped_near(history: History, frame: int) -> bool:
    return is_clipped(history.samples.get(max(frame - SLOT_FRAMES // 2, history.first_frame), frame + SLOT_FRAMES // 2))


def _is_clipped_in(history: History, first_slot: int, stop_slot: int, bins: slice) -> bool:
    """In the slot where these bins are loudest."""
    loudest = first_slot + int(history.slot_ratios.band_means(first_slot, stop_slot, bins).argmax())
    return _is_clipped_near(history, loudest * SLOT_FRAMES + SLOT_FRAMES // 2)


def find_candidates(patch: Patch, history: History, peels: int = PEELS) -> list[Candidate]:
    top, left = patch.first_slot * SLOT_FRAMES, patch.bins.start
    clipped = _is_clipped_in(history, patch.first_slot, patch.stop_slot, patch.bins)
    rings = history.ratios.rows, history.slot_ratios.rows, history.spur_excess
    corner = patch.first_slot, left, history.samples.stop - top
    pauses = history.grid.short_pause_slots, history.grid.pause_slots
    candidates = []
    for row in dissect(rings, patch.owners.copy(), patch.number, corner, pauses, clipped, peels).tolist():
        start, stop, lit_count, core_low, core_high, low, high, hole_low, hole_high = map(int, row[:LOBE])
        lobe, hole = lobe_from(row[LOBE:], left + low), Span(left + hole_low, left + hole_high) if hole_high else None
        bands = lobe, lobe.edges, slice(left + core_low, left + core_high), slice(left + low, left + high)
        candidates.append(
            Candidate(history, patch, top + start, top + stop, *bands, lobe.power * lit_count, lit_count, hole)
        )
    return candidates
