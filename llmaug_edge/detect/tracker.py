"""Follow patches of activity until they end, or until they have gone on for a whole piece."""

from typing import NamedTuple

import numpy as np

from llmaug_edge.detect.grid import SLOT_FRAMES, TILE_SLOTS
from llmaug_edge.detect.history import History
from llmaug_edge.detect.parts.activity import CELL_BINS
from llmaug_edge.detect.parts.candidates import Candidate, find_candidates
from llmaug_edge.detect.parts.patches import Patch, find_patches
from llmaug_edge.detect.parts.tracing import traced
from llmaug_edge.detect.parts.zoom import Zoom
from llmaug_edge.detect.reports.crowds import channels_in
from llmaug_edge.detect.reports.edges import has_carrier, inherit_edges, refine_edges
from llmaug_edge.detect.rules.folding import fold, without_remnants
from llmaug_edge.detect.rules.following import follow

# So many unfinished patches, and twice as many of their parts, are examined as parents or neighbours of finished ones.
_ONGOING_EXAMINED = 3
# A band that has fallen to this share of its power has lost its signal. Noise alone stays under that much.
_SUBSIDED_SHARE, _NOISE_EXCESS = 0.03, 0.1
# A patch that fills less than this share of its bounds may hold several signals, and is looked into that often.
_RAGGED_FILL, _LOOK_S = 0.6, 0.08
# The latest slots stay pending, as the next flags may overlap them.
_OVERLAP_SLOTS = 4


class _Due(NamedTuple):
    """What is to be examined now: patches that have `ended`, and the fronts of those that are `ongoing`.

    `pieces` are cut at `cut_slot` because they are overlong; `looks` are only searched for signals that have ended.
    """

    ended: list[Patch]
    pieces: list[Patch]
    looks: list[Patch]
    ongoing: list[Patch]
    cut_slot: int


class Tracker:
    def __init__(self, history: History) -> None:
        self._history, self._grid = history, history.grid
        self._pending = np.zeros((0, self._grid.bins // CELL_BINS), bool)
        self.first_slot = 0
        # Signals already reported, whose by-products or next pieces may still be pending.
        self._reported: list[Candidate] = []

    @property
    def _now(self) -> int:
        return self.first_slot + len(self._pending)

    def add(self, first_slot: int, active: np.ndarray) -> None:
        """Take in flags from `first_slot` on; they may overlap those already in."""
        stop = first_slot + len(active) - self.first_slot
        pending = np.zeros((stop, active.shape[1]), bool)
        pending[: len(self._pending)] = self._pending
        pending[-len(active) :] |= active[-stop:]
        self._pending = pending

    def collect(self, final: bool) -> tuple[list[Candidate], list[Candidate]]:
        """The signals that are complete, and others that were on the air with them."""
        busy_slot = self._first_busy_slot()
        due = self._due(final) if busy_slot < len(self._pending) else None
        is_due = bool(due and (due.ended or due.pieces or due.looks))
        finished, others = self._settle(due) if due and is_due else ([], [])
        self._drop_slots(self._first_busy_slot() if is_due else busy_slot)
        self._reported = [s for s in self._reported + finished if s.stop >= (self.first_slot - 1) * SLOT_FRAMES]
        for signal in self._reported if is_due else ():
            signal.keep_measurements()
        return finished, others

    def _settle(self, due: _Due) -> tuple[list[Candidate], list[Candidate]]:
        zoom = Zoom(self._history)
        signals, others = self._examine(due, zoom)
        for patch in due.ended + due.pieces + due.looks:
            self._flags(patch)[patch.cells] = False
        finished = []
        for signal in signals:
            if self._is_unfinished(signal, due):
                self._restore(signal)
                others.append(signal)
            else:
                finished.append(signal)
        for signal in finished:
            self._complete(signal, due, finished + others, zoom)
        return finished, others

    def _due(self, final: bool) -> _Due:
        now, pause, piece = self._now, self._grid.pause_slots, self._grid.piece_slots
        patches = find_patches(self._pending, self.first_slot, pause)
        # The other tone of an FSK signal may end a moment later, and must be judged with it.
        wait = 2 * pause if any(now - pause <= p.stop_slot < now - 1 for p in patches) else pause
        ended = [p for p in patches if final or p.stop_slot < now - wait]
        ongoing = [p for p in patches if not final and p.stop_slot >= now - wait]
        # A piece stops well short of the present, so that the last one is never a sliver.
        cut, overlong = now - piece // 6, any(now - p.first_slot >= piece for p in ongoing)
        pieces = [p.before(cut) for p in ongoing if overlong and p.first_slot < cut - piece // 3]
        # A signal that has ended must not wait for another that merely touches it.
        looks = [p.before(now - pause // 2) for p in ongoing if not overlong and self._may_hold_an_end(p)]
        return _Due(ended, pieces, looks, ongoing, cut)

    def _may_hold_an_end(self, patch: Patch) -> bool:
        """Its strongest signal has gone; or it is ragged, and tiles are short enough for a look to save time."""
        now, ratios = self._now, self._history.slot_ratios
        since_slot = now - self._grid.pause_slots - 1
        if not patch.first_slot < since_slot < patch.stop_slot - self._grid.pause_slots // 2:
            return False
        tiles_per_look = self._grid.slots_in(_LOOK_S) // TILE_SLOTS
        if tiles_per_look and now // TILE_SLOTS % tiles_per_look == 0 and patch.cells.mean() < _RAGGED_FILL:
            return True
        recent = ratios.band_peak(since_slot, now, patch.bins)
        return recent < _SUBSIDED_SHARE * ratios.band_peak(patch.first_slot, since_slot, patch.bins)

    def _examine(self, due: _Due, zoom: Zoom) -> tuple[list[Candidate], list[Candidate]]:
        found = (c for patch in due.ended + due.pieces + due.looks for c in find_candidates(patch, self._history))
        candidates = [traced(c) for c in without_remnants(found)]
        # A look may find nothing that has ended, and then none of it need be judged yet.
        if all(c.patch in due.looks and self._is_unfinished(c, due) for c in candidates):
            return candidates, []
        others = self._unfinished_beside(candidates, due.ongoing)
        follow(candidates, self._reported)
        signals = fold(candidates, others + self._reported, zoom)
        return [
            each for s in signals for each in ([s] if self._is_unfinished(s, due) else channels_in(s, zoom))
        ], others

    def _unfinished_beside(self, candidates: list[Candidate], ongoing: list[Patch]) -> list[Candidate]:
        last_slot, taken = max(c.stop for c in candidates) // SLOT_FRAMES, {c.patch.number for c in candidates}
        concurrent = [p for p in ongoing if p.first_slot <= last_slot and p.number not in taken]
        concurrent.sort(key=lambda p: -self._history.slot_ratios.band_peak(p.first_slot, p.stop_slot, p.bins))
        found = (c for patch in concurrent[:_ONGOING_EXAMINED] for c in find_candidates(patch, self._history, peels=0))
        others = [other for other in found if any(c.overlap(other) > 0 for c in candidates)]
        return sorted(others, key=lambda c: -c.energy)[: 2 * _ONGOING_EXAMINED]

    def _reaches_cut(self, signal: Candidate, due: _Due) -> bool:
        return signal.patch in due.pieces and signal.stop >= (due.cut_slot - self._grid.pause_slots) * SLOT_FRAMES

    def _is_unfinished(self, signal: Candidate, due: _Due) -> bool:
        if signal.patch in due.looks:
            return signal.stop >= (self._now - self._grid.pause_slots - 1) * SLOT_FRAMES
        began_late = signal.start > (due.cut_slot - self._grid.piece_slots // 2) * SLOT_FRAMES
        return began_late and self._reaches_cut(signal, due)

    def _complete(self, signal: Candidate, due: _Due, neighbours: list[Candidate], zoom: Zoom) -> None:
        signal.continues = self._reaches_cut(signal, due) and self._goes_on(signal, due.cut_slot)
        signal.coarse_edges = None if signal.is_zoomed else signal.edges
        refine_edges(signal, neighbours, zoom)
        for earlier in self._reported if has_carrier(signal) else ():
            is_beneath = earlier.edges.low < signal.edges.high and signal.edges.low < earlier.edges.high
            if is_beneath and earlier.continues and abs(signal.start - earlier.stop) <= SLOT_FRAMES:
                inherit_edges(signal, earlier.edges)

    def _goes_on(self, signal: Candidate, cut_slot: int) -> bool:
        """Its band is loud again after the cut, within a pause of its end."""
        stop = min(signal.stop // SLOT_FRAMES + self._grid.pause_slots + 1, self._now)
        later = self._history.slot_ratios.band_means(cut_slot, max(stop, cut_slot + 1), signal.edges.bins) - 1
        return bool(later.max() > _SUBSIDED_SHARE * signal.strength / signal.width + _NOISE_EXCESS)

    def _flags(self, patch: Patch) -> np.ndarray:
        slots = slice(patch.first_slot - self.first_slot, patch.stop_slot - self.first_slot)
        return self._pending[slots, patch.first_cell : patch.first_cell + patch.owners.shape[1]]

    def _restore(self, signal: Candidate) -> None:
        patch = signal.patch
        low = min(signal.territory.start, signal.edges.bins.start) // CELL_BINS - patch.first_cell
        high = max(signal.territory.stop, signal.edges.bins.stop) // CELL_BINS - patch.first_cell + 1
        part = np.s_[max(signal.start // SLOT_FRAMES - patch.first_slot, 0) :, max(low, 0) : high]
        self._flags(patch)[part] |= patch.owners[part] == patch.number

    def _first_busy_slot(self) -> int:
        """Among the pending ones; or their number."""
        first = int(self._pending.argmax())
        return first // self._pending.shape[1] if self._pending.item(first) else len(self._pending)

    def _drop_slots(self, count: int) -> None:
        count = max(min(count, len(self._pending) - _OVERLAP_SLOTS), 0)
        self._pending = self._pending[count:]
        self.first_slot += count
