"""The streaming detector. It works in tiles of its own, so the size of the input blocks changes nothing."""

import numpy as np

from llmaug_edge.core.samples import Detection, Tuning
from llmaug_edge.detect.grid import SLOT_FRAMES, TILE_FRAMES, Grid
from llmaug_edge.detect.history import History
from llmaug_edge.detect.noise.floor import KnownFloor, NoiseFloor
from llmaug_edge.detect.parts.activity import active_cells
from llmaug_edge.detect.reblocker import Reblocker
from llmaug_edge.detect.reports.figures import detections_of
from llmaug_edge.detect.spectrogram import dc_offset, spectrogram
from llmaug_edge.detect.tracker import Tracker

# Slots examined again with the next tile, so that a burst across the seam is seen whole.
_SEAM_SLOTS = 2
# Slots kept from before the first mark, in which a faint signal may have begun.
_LEAD_SLOTS = 10


class Detector:
    """Finds the signals in one unbroken stretch of samples: `feed` it blocks, then `finish`.

    While `skipping` is set, signals are only counted, in `skipped_count`, which saves cutting them out.
    `known` is what another detector learnt at the same tuning.
    """

    def __init__(self, tuning: Tuning, first_sample: int = 0, known: KnownFloor | None = None) -> None:
        self._tuning, self._known = tuning, known
        self._first_sample = self._stop_sample = first_sample
        self._use(Grid(tuning.rate_hz))
        self._tiles = Reblocker(TILE_FRAMES * self._grid.bins)
        self.skipping, self.skipped_count = False, 0

    def _use(self, grid: Grid) -> None:
        self._grid, self._history, self._stop_slot = grid, History(grid, self._tuning.step), 0
        self._floor, self._tracker = NoiseFloor(self._history, self._known), Tracker(self._history)

    @property
    def known(self) -> KnownFloor | None:
        return self._floor.known or self._known

    @property
    def settled_sample(self) -> int:
        """No signal that is still to come starts before this."""
        return self._first_sample + self._history.first_frame * self._grid.bins

    def feed(self, iq: np.ndarray) -> list[Detection]:
        self._stop_sample += len(iq)
        found = []
        for tile in self._tiles.feed(iq):
            self._take(tile)
            found += self._settle(self._stop_slot - self._floor.level.lookahead_slots, final=False)
        return found

    def finish(self) -> list[Detection]:
        rest = self._tiles.rest()
        if not self._stop_slot:
            self._use(Grid(self._tuning.rate_hz, len(rest)))
        if whole := len(rest) // self._grid.bins * self._grid.bins:
            self._take(rest[:whole])
        return self._settle(self._stop_slot, final=True)

    def _take(self, tile: np.ndarray) -> None:
        frames, history, first = tile.reshape(-1, self._grid.bins), self._history, self._stop_slot
        count = -(-len(frames) // SLOT_FRAMES)
        is_short = len(frames) < SLOT_FRAMES and first > 0
        history.add(
            frames, dc := history.dc_offset(first * SLOT_FRAMES - 1) if is_short else dc_offset(frames, self._grid)
        )
        if missing := count * SLOT_FRAMES - len(frames):  # Earlier frames stand in for those that the last slot lacks.
            earlier = history.samples.get(max(history.samples.stop - SLOT_FRAMES, 0), history.samples.stop)
            frames = np.concatenate([frames, np.resize(earlier, (missing, self._grid.bins))])
        slot_powers = history.slot_ratios.tile(first, count)
        spectrogram(frames, self._grid, dc, history.ratios.tile(first * SLOT_FRAMES, count * SLOT_FRAMES), slot_powers)
        history.floors.tile(first, count)[:] = self._floor.update(first, slot_powers)
        self._stop_slot += count

    def _settle(self, stop_slot: int, final: bool) -> list[Detection]:
        """Judge the slots up to `stop_slot`, whose floor is now known."""
        history, first_slot = self._history, self._history.settled_slot
        if stop_slot <= first_slot:
            return []
        history.settle(self._floor.level.latest(self._stop_slot - first_slot)[: stop_slot - first_slot])
        seam = max(first_slot - _SEAM_SLOTS, 0)
        self._tracker.add(seam, active_cells(history, seam, stop_slot, self._floor.spurs.next_weights()))
        signals, others = self._tracker.collect(final)
        if self.skipping:
            self.skipped_count, signals = self.skipped_count + len(signals), []
        found = detections_of(signals, others, self._first_sample, self._stop_sample) if signals else []
        history.forget_before(self._tracker.first_slot - _LEAD_SLOTS)
        return found


def detect(iq: np.ndarray, tuning: Tuning) -> list[Detection]:
    """Every signal in a whole recording."""
    detector = Detector(tuning)
    return detector.feed(iq) + detector.finish()
