"""Follow patches of activity until they end, or until they have gone on for a whole piece."""

import numpy as np

from llmaug_edge.detect.activity import CELL_BINS
from llmaug_edge.detect.artefacts import is_remnant
from llmaug_edge.detect.candidates import Candidate, find_candidates
from llmaug_edge.detect.crowds import channels_in
from llmaug_edge.detect.edges import inherit_edges, refine_edges
from llmaug_edge.detect.faint import traced
from llmaug_edge.detect.folding import fold
from llmaug_edge.detect.grid import SLOT_FRAMES, TILE_SLOTS
from llmaug_edge.detect.history import History
from llmaug_edge.detect.patches import Patch, find_patches
from llmaug_edge.detect.zoom import Zoom

# Unfinished patches examined as the parents or neighbours of finished ones.
_ONGOING_EXAMINED = 3
_SUBSIDED_SHARE = 0.03
_LOOK_S, _RAGGED_FILL = 0.08, 0.6


class Tracker:
    def __init__(self, history: History) -> None:
        self._history, self._grid = history, history.grid
        self._pending = np.zeros((0, self._grid.bins // CELL_BINS), bool)
        self.first_slot = 0
        # Signals already reported, whose by-products or next pieces may still be pending.
        self._reported: list[Candidate] = []

    def add(self, first_slot: int, active: np.ndarray) -> None:
        """Take in flags from `first_slot` on; they may overlap those already in."""
        stop = first_slot + len(active) - self.first_slot
        pending = np.zeros((stop, active.shape[1]), bool)
        pending[: len(self._pending)] = self._pending
        pending[-len(active) :] |= active[-stop:]
        self._pending = pending

    def collect(self, final: bool) -> tuple[list[Candidate], list[Candidate]]:
        """The signals that are complete, and others that were on the air with them."""
        now, pause, piece = self.first_slot + len(self._pending), self._grid.pause_slots, self._grid.piece_slots
        if not (patches := find_patches(self._pending, self.first_slot, pause)):
            self._drop_slots(len(self._pending))
            return [], []
        ended = [p for p in patches if final or p.stop_slot < now - pause]
        ongoing = [p for p in patches if not final and p.stop_slot >= now - pause]
        # The other tone of an FSK signal may end a moment later, and must be judged with it.
        fading = any(p.stop_slot < now - 1 for p in ongoing)
        if fading:
            ongoing += [p for p in ended if p.stop_slot >= now - 2 * pause]
            ended = [p for p in ended if p.stop_slot < now - 2 * pause]
        # A piece stops well short of the present, so that the last one is never a sliver.
        cut, overlong = now - piece // 6, any(now - p.first_slot >= piece for p in ongoing)
        pieces = [p.before(cut) for p in ongoing if overlong and p.first_slot < cut - piece // 3]
        # A signal that has ended must not wait for another that merely touches it.
        looks = [p.before(now - pause // 2) for p in ongoing if not overlong and self._may_hold_an_end(p, now)]
        zoom = Zoom(self._history)
        signals, others = self._examine(ended + pieces + looks, ongoing, zoom)
        for patch in ended + pieces + looks:
            self._flags(patch)[patch.cells] = False

        def is_unfinished(signal: Candidate) -> bool:
            if any(signal.patch is p for p in looks):
                return signal.stop >= (now - pause - 1) * SLOT_FRAMES
            began_late = signal.start > (cut - piece // 2) * SLOT_FRAMES
            return began_late and signal.stop >= (cut - pause) * SLOT_FRAMES and any(signal.patch is p for p in pieces)

        unfinished = list(filter(is_unfinished, signals))
        for signal in unfinished:
            self._restore(signal)
        for signal in signals:
            if signal.stop >= (cut - pause) * SLOT_FRAMES and any(signal.patch is p for p in pieces):
                signal.continues = self._goes_on(signal, cut)
        busy_cells = self._pending.ravel()
        first_busy = int(busy_cells.argmax())
        self._drop_slots(first_busy // self._pending.shape[1] if busy_cells[first_busy] else len(self._pending))
        finished = [s for s in signals if s not in unfinished]
        for signal in finished:
            refine_edges(signal, signals + others, zoom)
            for earlier in self._reported:
                if earlier.continues and abs(signal.start - earlier.stop) <= SLOT_FRAMES:
                    inherit_edges(signal, earlier.edges)
        self._remember(finished)
        return finished, others + unfinished

    def _remember(self, finished: list[Candidate]) -> None:
        self._reported = [s for s in self._reported + finished if s.stop >= (self.first_slot - 1) * SLOT_FRAMES]
        for signal in self._reported:
            signal.keep_measurements()

    def _may_hold_an_end(self, patch: Patch, now: int) -> bool:
        """Its strongest signal has gone; or it is ragged, and tiles are short enough for a look to save time."""
        since_slot, ratios = now - self._grid.pause_slots - 1, self._history.slot_ratios
        if not patch.first_slot < since_slot < patch.stop_slot - self._grid.pause_slots // 2:
            return False
        tiles_per_look = self._grid.slots_in(_LOOK_S) // TILE_SLOTS
        if tiles_per_look and now // TILE_SLOTS % tiles_per_look == 0 and patch.cells.mean() < _RAGGED_FILL:
            return True
        recent = ratios.band_peak(since_slot, now, patch.bins)
        return recent < _SUBSIDED_SHARE * ratios.band_peak(patch.first_slot, since_slot, patch.bins)

    def _examine(self, ready: list[Patch], ongoing: list[Patch], zoom: Zoom) -> tuple[list[Candidate], list[Candidate]]:
        found = (c for patch in ready for c in find_candidates(patch, self._history))
        candidates = [traced(c) for c in found if not is_remnant(c)]
        if not candidates:
            return [], []
        last_slot = max(c.stop for c in candidates) // SLOT_FRAMES
        concurrent = [p for p in ongoing if p.first_slot <= last_slot]
        concurrent.sort(key=lambda p: -self._history.slot_ratios.band_peak(p.first_slot, p.stop_slot, p.bins))
        others = []
        for other in (c for patch in concurrent[:_ONGOING_EXAMINED] for c in find_candidates(patch, self._history, 0)):
            during = [c for c in candidates if c.overlap(other) > 0]
            if during and not any(c.is_piece_of(other) for c in during):
                others.append(other)
        others = sorted(others, key=lambda c: -c.energy)[: 2 * _ONGOING_EXAMINED]
        return [
            each for signal in fold(candidates, others + self._reported, zoom) for each in channels_in(signal, zoom)
        ], others

    def _goes_on(self, signal: Candidate, cut: int) -> bool:
        """Its band is as loud within a pause of its end as it was before."""
        stop = min(signal.stop // SLOT_FRAMES + self._grid.pause_slots + 1, self._history.settled_slot)
        later = self._history.slot_ratios.band_means(cut, max(stop, cut + 1), signal.edges.bins) - 1
        return bool(later.max() > _SUBSIDED_SHARE * signal.strength / signal.width + 0.1)

    def _flags(self, patch: Patch) -> np.ndarray:
        slots = slice(patch.first_slot - self.first_slot, patch.stop_slot - self.first_slot)
        return self._pending[slots, patch.first_cell : patch.first_cell + patch.cells.shape[1]]

    def _restore(self, signal: Candidate) -> None:
        patch = signal.patch
        low = min(signal.territory.start, signal.edges.bins.start) // CELL_BINS - patch.first_cell
        high = max(signal.territory.stop, signal.edges.bins.stop) // CELL_BINS - patch.first_cell + 1
        part = np.s_[max(signal.start // SLOT_FRAMES - patch.first_slot, 0) :, max(low, 0) : high]
        self._flags(patch)[part] |= patch.cells[part]

    def _drop_slots(self, quiet: int) -> None:
        """The latest few stay, as the next flags may overlap them."""
        quiet = max(min(quiet, len(self._pending) - 4), 0)
        self._pending = self._pending[quiet:]
        self.first_slot += quiet
